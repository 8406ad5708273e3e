//! Experiment files from text to outputs.

mod broken_learners;
mod components;
mod defaults;
mod fairness;
mod figures;
mod large_learners;
mod mistakes;
mod outputs;
mod own_tables;
mod papers;
mod replacing;
mod resuming;
mod running;
mod tuning;

use bco_lab::{DataFolder, Experiment, Registry, Results, RunOptions};

const SMALL: &str = r#"horizon = 300
seeds = 6
set = { name = "box", dimension = 2 }
memory = { name = "discounted", rho = [0.3, 0.7] }
adversary = "tracking"

[[learner]]
name = "fkm"
reductions = ["batching"]

[[learner]]
name = "centre"
"#;

fn no_data() -> DataFolder {
    DataFolder::new("no such folder")
}

fn parse(text: &str) -> bco_lab::Result<Experiment> {
    Experiment::parse("test", text, &Registry::builtin(), &no_data())
}

fn run(text: &str) -> Results {
    parse(text)
        .and_then(|experiment| experiment.run(RunOptions::default()))
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn value(results: &Results, series: &str, metric: &str) -> f64 {
    results.get(series, metric).unwrap_or_else(|| panic!("no {metric} for {series}")).value
}
