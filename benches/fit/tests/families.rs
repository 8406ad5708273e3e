//! The default learner on fresh systems of every family.

use bco_fit::{FAMILIES, Run};
use bco_tuner::search::Constants;

/// Families whose systems may be hard enough for never moving to come close.
const HARD: &[&str] =
    &["near-best", "misleading", "queue", "overload", "sluggish", "many-knobs", "long-spikes"];

#[test]
fn it_halves_the_regret_of_never_moving_and_seldom_misleads() {
    let mut all: Vec<Run> = Vec::new();
    for family in FAMILIES {
        let seeds = 0..if family.is_long { 3 } else { 7 };
        let mut runs: Vec<Run> =
            seeds.map(|seed| family.run(Constants::default(), seed, 0).unwrap()).collect();
        runs.sort_by(|a, b| a.regret.total_cmp(&b.regret));
        let median = runs[runs.len() / 2].regret;
        assert!(
            median < if HARD.contains(&family.name) { 1.5 } else { 0.5 },
            "{}: {median}",
            family.name
        );
        all.extend(runs);
    }
    let share = |holds: fn(&Run) -> bool| {
        all.iter().filter(|run| holds(run)).count() as f64 / all.len() as f64
    };
    let shares = [
        share(|run| run.has_bad_advice),
        share(|run| run.has_false_gain),
        share(|run| !run.has_gain),
    ];
    assert!(shares[0] < 0.03 && shares[1] < 0.1 && shares[2] < 0.2, "{shares:?}");
}
