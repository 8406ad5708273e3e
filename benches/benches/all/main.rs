//! The criterion benchmarks. Each is named `topic/subject/size`, so a filter can pick any of the three.

mod data;
mod experiments;
mod harness;
mod learners;
mod matrices;
mod memory;
mod reductions;
mod regret;
mod sampling;
mod sets;
mod trace_norm;
mod tuner;

use harness::Topic;

/// Adds a topic's benchmarks.
type Benchmarks = fn(&mut Topic<'_>);

const TOPICS: [(&str, Benchmarks); 16] = [
    ("sampling", sampling::all),
    ("projection", sets::projections),
    ("oracle", sets::oracles),
    ("trace-norm", trace_norm::all),
    ("matrix", matrices::all),
    ("memory", memory::all),
    ("arm-learner", learners::arms),
    ("vector-learner", learners::vectors),
    ("informed-learner", learners::informed),
    ("predictor", learners::predictors),
    ("reduction", reductions::all),
    ("regret", regret::all),
    ("experiment", experiments::all),
    ("tuner", tuner::all),
    ("conversion", data::conversion),
    ("streaming", data::streaming),
];

fn main() {
    let mut criterion = harness::settings();
    for (name, benchmarks) in TOPICS {
        benchmarks(&mut Topic::new(&mut criterion, name));
    }
    criterion.final_summary();
}
