//! Leaves out one mechanism at a time, on the families that it is meant for.

use std::collections::hash_map::{Entry, HashMap};
use std::iter::zip;

use anyhow::Result;
use bco_core::child_seed;
use bco_fit::{FAMILIES, Family};
use bco_tuner::search::Constants;
use bco_tuner::search::Mechanism::{self, *};
use rayon::prelude::*;

use crate::is_chosen;

const SHAPES: &[&str] = &[
    "bowl",
    "power",
    "kinked",
    "walls",
    "bottleneck",
    "product",
    "bent",
    "well",
    "terraced",
    "rugged",
    "ledge",
    "many-knobs",
];
const DISCRETE: &[&str] = &["coarse", "coarse-product", "configuration", "mixed"];
const MEMORY: &[&str] = &["lagging", "misleading", "queue"];

fn without(mechanism: Mechanism) -> Constants {
    Constants { without: Some(mechanism), ..Constants::default() }
}

/// What is left out, the constants that do so, and the families that show it.
fn ablations() -> Vec<(&'static str, Constants, &'static [&'static str])> {
    let fitted = Constants::default();
    vec![
        ("the Matérn term", Constants { roughness: 1e-3, ..fitted }, SHAPES),
        ("the expected curvature", Constants { curvature: 1e-2, ..fitted }, SHAPES),
        ("the inward pull", Constants { inward_pull: 0.0, ..fitted }, SHAPES),
        ("the common slope", without(CommonSlope), SHAPES),
        ("each knob's relevance", Constants { relevance_width: 1e-6, ..fitted }, &["long", "load"]),
        ("the warp", without(Warp), SHAPES),
        ("zooming in", Constants { zoom: 1e9, ..fitted }, &["long"]),
        ("ending bad holds early", without(EarlyStopping), &["long-exact"]),
        ("the trust region", Constants { radius: 2.0, ..fitted }, SHAPES),
        ("optimism that grows with noise", without(NoiseOptimism), SHAPES),
        ("alignment", without(Alignment), &["coarse", "cycle", "drift"]),
        ("risk aversion", Constants { risk_aversion: 0.0, ..fitted }, SHAPES),
        ("a flat prior over coarse steps", without(CoarseSteps), DISCRETE),
        ("the memory filters and carryover", without(MemoryFilters), MEMORY),
        ("the carryover", without(Carryover), MEMORY),
        ("the term linear in the lag", without(LagSlope), &["misleading"]),
        ("the cycle", without(Cycle), &["cycle"]),
        ("the season", without(Season), &["cycle", "drift", "long-season"]),
        ("the check for a warm-up", without(WarmUpCheck), &["warm-up"]),
        ("the check for a backlog", without(BacklogCheck), &["overload"]),
        ("the drift of the slopes", Constants { slope_drift: 1e-6, ..fitted }, &["long-moving"]),
        ("change detection", without(ChangeDetection), &["long-jump"]),
        (
            "holds that shorten under drift",
            Constants { drift_tolerance: 1e9, ..fitted },
            &["long-moving", "long-season"],
        ),
        ("holds that repay a switch", without(SwitchingHolds), &["long-misleading"]),
        ("the level of a replica or log", without(ReplicaLevel), &["replicas", "imported"]),
        ("setting spikes apart", Constants { fence: 1e30, ..fitted }, &["glitch", "crash"]),
        ("the smooth chance of a spike", without(SmoothHazard), &["long-spikes"]),
        ("the cost of a failure", Constants { failure_cost: 0.0, ..fitted }, &["crash"]),
    ]
}

pub fn run(systems: u64, seed: u64, only: &[String]) -> Result<()> {
    let costs = |family: &Family, constants, count| -> Result<Vec<f64>> {
        (0..count)
            .into_par_iter()
            .map(|index| Ok(family.cost(constants, child_seed(seed, index))?))
            .collect()
    };
    let mut fitted = HashMap::new();
    println!("| Without | Families | Regret |\n|---|---|--:|");
    for (name, constants, families) in ablations().into_iter().filter(|row| is_chosen(row.0, only))
    {
        let mut rises = Vec::new();
        for family in FAMILIES.iter().filter(|family| families.contains(&family.name)) {
            let count = (systems / families.len() as u64 / (1 + u64::from(family.is_long))).max(2);
            if let Entry::Vacant(entry) = fitted.entry((family.name, count)) {
                entry.insert(costs(family, Constants::default(), count)?);
            }
            rises.extend(
                zip(costs(family, constants, count)?, &fitted[&(family.name, count)])
                    .map(|(without, with)| without - with),
            );
        }
        let (count, mean) = (rises.len() as f64, rises.iter().sum::<f64>() / rises.len() as f64);
        let error = rises.iter().map(|rise| (rise - mean).powi(2)).sum::<f64>().sqrt() / count;
        let label = match families {
            SHAPES => "shapes".to_owned(),
            DISCRETE => "discrete".to_owned(),
            _ => families.join(", "),
        };
        println!(
            "| {name} | {label} | {:+.0}% ± {:.0} |",
            100.0 * mean.exp_m1(),
            100.0 * mean.exp() * error
        );
    }
    Ok(())
}
