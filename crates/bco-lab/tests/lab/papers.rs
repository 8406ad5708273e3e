use bco_lab::{Experiment, Registry, papers};

use crate::{no_data, run, value};

fn text(name: &str) -> &'static str {
    papers::select(&[name]).unwrap()[0].1
}

#[test]
fn every_experiment_passes_its_checks_and_says_when_its_data_is_a_stand_in() {
    for (name, text) in papers::EXPERIMENTS {
        let experiment = Experiment::parse(name, text, &Registry::builtin(), &no_data()).unwrap();
        assert_eq!(experiment.name().ends_with("-synthetic"), text.contains("data = "), "{name}");
        assert_eq!(experiment.name().trim_end_matches("-synthetic"), *name);
        assert!(experiment.data_origins().iter().all(|origin| origin.contains("bco data fetch")));
    }
    assert_eq!(papers::select(&["figure3"]).unwrap().len(), 2);
    assert!(
        papers::select(&["figur1"]).unwrap_err().to_string().contains("did you mean `figure1`?")
    );
}

#[test]
fn figure_1_has_its_series_and_the_repaired_algorithm_learns() {
    let results = run(&text("figure1")
        .replace("seeds = 200", "seed = 1\nseeds = 20")
        .replace("[0.1, 0.3, 0.5, 0.7]\n", "[0.5]\n"));
    let [printed, algorithm2, algorithm1, centre, auto] =
        ["printed", "algorithm2", "algorithm1", "centre", "auto"]
            .map(|name| value(&results, &format!("{name} rho=0.5"), "policy_regret"));
    assert!(auto < 50.0 && algorithm2 < 2_000.0 && algorithm1 < centre && printed > 0.75 * centre);
}

/// The mimic's copy must follow the learner to the last bit: any difference grows exponentially.
#[test]
fn the_mimic_holds_exp3_at_a_loss_of_one_half_for_the_whole_game() {
    let results = run(&format!("seeds = 4\n{}", text("mimic")));
    assert!(value(&results, "loss form", "policy_regret") > 49_000.0);
    assert!(value(&results, "gain form", "policy_regret") < -45_000.0);
}
