//! Losses that are no bowl: cliffs, switches, a warm-up, and knobs with no effect.

use bco_core::Stream;
use bco_memory::Memory;
use bco_tuner::{Settings, Status, Tuner};

const SEEDS: u64 = 20;
const SQUARE: &[&str] = &["x=0:1", "y=0:1"];

struct Run {
    settings: Vec<Vec<f64>>,
    /// Without their noise.
    losses: Vec<f64>,
    status: Status,
}

/// A run for each seed on a system without memory. `loss` is given the round and the setting.
fn runs(knobs: &[&str], rounds: u32, noise: f64, loss: impl Fn(u32, &[f64]) -> f64) -> Vec<Run> {
    let run = |seed| {
        let knobs = knobs.iter().map(|knob| knob.parse().unwrap()).collect();
        let settings =
            Settings { knobs, memory: Some(Memory::none()), seed, ..Settings::default() };
        let (mut tuner, mut stream) = (Tuner::new(settings).unwrap(), Stream::new(!seed));
        let play = |round| {
            let setting: Vec<f64> = tuner.ask().decision.iter().map(|(_, value)| value).collect();
            let loss = loss(round, &setting);
            tuner.tell(loss + noise * stream.gaussian()).unwrap();
            (setting, loss)
        };
        let (settings, losses) = (0..rounds).map(play).unzip();
        Run { settings, losses, status: tuner.status() }
    };
    (0..SEEDS).map(run).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// The mean loss of each run from this round on.
fn means_from(round: usize, runs: &[Run]) -> impl ExactSizeIterator<Item = f64> {
    runs.iter().map(move |run| mean(run.losses[round..].iter().copied()))
}

fn worst_from(round: usize, runs: &[Run]) -> f64 {
    means_from(round, runs).fold(f64::MIN, f64::max)
}

#[track_caller]
fn assert_below(value: f64, limit: f64) {
    assert!(value < limit, "{value} is not below {limit}");
}

fn bowl(at: &[f64]) -> f64 {
    4.0 * ((at[0] - 0.2).powi(2) + (at[1] - 0.7).powi(2))
}

/// It is 10 at the start, and falls all the way to the edge.
fn slope_to_cliff(at: &[f64], edge: f64, penalty: f64) -> f64 {
    if at[0].min(at[1]) < edge { penalty } else { 10.0 * (at[0] + at[1]) }
}

#[test]
fn it_stays_on_the_good_side_of_a_cliff() {
    for (noise, penalty) in [(0.3, 100.0), (0.0, 100.0), (0.3, 15.0)] {
        let runs = runs(SQUARE, 2000, noise, |_, at| slope_to_cliff(at, 0.2, penalty));
        assert_below(worst_from(1000, &runs), 9.0);
        assert_below(mean(means_from(0, &runs)), 6.5);
    }
}

#[test]
fn a_whole_number_stays_beside_a_cliff() {
    let runs = runs(&["n=1:8:int"], 2000, 0.1, |_, at| if at[0] > 5.0 { 100.0 } else { -at[0] });
    assert_below(worst_from(1000, &runs), -3.9);
}

#[test]
fn it_follows_a_cliff_that_moves_either_way() {
    for (later, limit) in [(0.3, 7.5), (0.0, 3.0)] {
        let edge = |round| if round < 300 { 0.2 } else { later };
        let runs = runs(SQUARE, 4000, 0.3, |round, at| slope_to_cliff(at, edge(round), 100.0));
        assert_below(worst_from(3000, &runs), 11.0);
        assert_below(mean(means_from(3000, &runs)), limit);
    }
}

#[test]
fn a_rise_at_every_setting_is_accepted_as_the_new_level() {
    let runs =
        runs(SQUARE, 1500, 0.1, |round, at| bowl(at) + if round < 300 { 0.0 } else { 100.0 });
    assert_below(worst_from(1000, &runs), 100.05);
}

#[test]
fn a_coarse_knob_follows_a_jump() {
    for (knob, before, after) in [("n=0:1:int", 0.0, 1.0), ("n=1:3:int", 1.0, 2.0)] {
        let best = |round| if round < 200 { before } else { after };
        let runs = runs(&[knob], 1000, 0.1, |round, at| (at[0] - best(round)).powi(2));
        assert_below(worst_from(300, &runs), 0.15);
    }
}

#[test]
fn a_switch_tries_its_bad_value_ever_more_rarely() {
    for noise in [0.0, 0.1] {
        let share = |rounds| {
            let runs = runs(&["on=0:1:int"], rounds, noise, |_, at| at[0]);
            mean(means_from(rounds as usize / 2, &runs))
        };
        assert_below(share(2000), 0.04);
        assert_below(share(20_000), 0.015);
    }
}

#[test]
fn a_warm_up_is_waited_out() {
    for size in [100.0, -100.0] {
        let warm_up = |round| size * (-f64::from(round) / 10.0).exp();
        let runs = runs(SQUARE, 300, 0.1, |round, at| bowl(at) + warm_up(round));
        let regrets = runs.iter().map(|run| mean(run.settings.iter().map(|at| bowl(at))));
        assert_below(mean(regrets), 0.4 * bowl(&[0.5, 0.5]));
    }
}

#[test]
fn a_constant_loss_keeps_it_looking_and_returning_to_the_start() {
    for Run { settings, status, .. } in runs(&["x=0:1"], 600, 0.0, |_, _| 0.0) {
        let visits = |is_there: fn(f64) -> bool| settings[300..].iter().any(|at| is_there(at[0]));
        assert!(visits(|x| x < 0.3) && visits(|x| x == 0.5) && visits(|x| x > 0.7));
        assert!(!status.loss_has_varied && !status.effect_detected);
    }
}

#[test]
#[ignore = "the adapter estimates no gain"]
fn an_effect_is_detected_in_a_bowl_and_seldom_in_noise() {
    let detections = |depth: f64| {
        let runs = runs(SQUARE, 1000, 0.05, |_, at| depth * bowl(at));
        runs.iter().filter(|run| run.status.effect_detected).count() as u64
    };
    assert_eq!(detections(1.0), SEEDS);
    assert!(detections(0.0) <= 2);
}
