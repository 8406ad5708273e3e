//! Choosing a learner's parameters from a grid.

use std::fs;

use bco_game::Seeds;
use bco_lab::{Component, Experiment, Registry, RunOptions, Setting, merge};

use crate::{no_data, parse, run, value};

const GRID: &str = r#"horizon = 500
seeds = 6
tuning_seeds = 4
set = { name = "box", dimension = 2 }
memory = { name = "discounted", rho = [0.3, 0.7] }
adversary = "tracking"

[[learner]]
name = "fkm"
step = [1e-9, 3e-3, 10]
probe = [0.1]

[[learner]]
name = "centre"
"#;

#[test]
fn each_problem_gets_the_best_candidate_and_says_which() {
    let (tuned, swept) = (run(GRID), run(&GRID.replace("tuning_seeds = 4\n", "")));
    for rho in ["0.3", "0.7"] {
        assert_eq!(
            tuned.get(&format!("fkm rho={rho}"), "policy_regret").unwrap(),
            swept.get(&format!("fkm probe=0.1 step=0.003 rho={rho}"), "policy_regret").unwrap()
        );
    }
    let chosen = "probe=0.1 step=0.003, the best of 3 on 4 other draws".to_owned();
    assert_eq!(tuned.chosen(), [("fkm rho=0.3", chosen.clone()), ("fkm rho=0.7", chosen)]);
    let cut_short = run(&GRID.replace("1e-9, 3e-3, 10", "1e-9, 1e-6, 3e-3"));
    assert!(cut_short.chosen()[0].1.ends_with("(at an end of the list for step)"));
    assert_eq!(parse(GRID).unwrap().size().runs, (4 * 6 + 2 * 3 * 4) as f64);
}

#[test]
fn the_draws_that_are_scored_have_no_say_in_the_choice() {
    let mut registry = Registry::builtin();
    registry.add_adversary(
        Component::new("two-faced", "Arm 0 is best on the scored draws, and arm 1 on all others."),
        |setting: &Setting<'_, bco_core::Arms>, _| {
            let is_scored = (0..50).any(|draw| Seeds::new(0, draw).adversary() == setting.seed);
            bco_adversaries::Bernoulli::new(vec![f64::from(!is_scored), f64::from(is_scored)], 0)
        },
    );
    let text = "horizon = 10\nseeds = 50\ntuning_seeds = 1\nset = { name = 'arms', count = 2 }\n\
                adversary = 'two-faced'\nlearner = { name = 'constant', arm = [0, 1] }";
    let experiment = Experiment::parse("test", text, &registry, &no_data()).unwrap();
    let results = experiment.run(RunOptions::default()).unwrap();
    assert_eq!(value(&results, "constant", "policy_regret"), 10.0);
}

#[test]
fn shards_and_the_resolved_file_give_the_same_tuned_results() {
    let (out, whole) = (tempfile::tempdir().unwrap(), run(GRID));
    let options = RunOptions { out: Some(out.path()), ..RunOptions::default() };
    for shard in ["1/2", "2/2"] {
        parse(GRID).unwrap().run_shard(shard.parse().unwrap(), options).unwrap();
    }
    assert_eq!(merge(&[out.path()]).unwrap(), whole);

    bco_lab::write_report("test", std::slice::from_ref(&whole), out.path()).unwrap();
    let read = |name| fs::read_to_string(out.path().join(name)).unwrap();
    assert_eq!(run(&read("test.resolved.toml")), whole);
    assert!(read("report.html").contains("step=0.003, the best of 3"));
}
