//! Games whose best decision changes at even intervals.

use bco_adversaries::Phases;
use bco_adversaries::cost::{ArmCosts, Bowl};
use bco_core::{Arms, Result, check};

use super::difficulty::NoisyGap;
use crate::{Component, Registry, Setting, Vectors};

pub(super) fn register(registry: &mut Registry) {
    let mut arms =
        Component::new("phases", "Given costs for each equal part of the game, with noise.");
    let costs = arms.required::<Vec<Vec<f64>>>(
        "costs",
        "one row for each phase: each arm's cost, from 0 to 1, which is multiplied by the gap",
    );
    let difficulty = NoisyGap::declare(&mut arms);
    registry.add_adversary(arms, move |setting: &Setting<'_, Arms>, arguments| {
        let (gap, noise) = difficulty.at(setting.horizon, arguments)?;
        let gap = check::positive("gap", gap)?;
        let phase = |row: Vec<f64>| {
            check::length("each row of the costs", &row, setting.set.0)?;
            let scaled =
                row.into_iter().map(|cost| Ok(gap * check::fraction("each of the costs", cost)?));
            ArmCosts::new(scaled.collect::<Result<_>>()?)
        };
        let phases = arguments.get(&costs).into_iter().map(phase).collect::<Result<_>>()?;
        Phases::new(phases, setting.horizon, noise, setting.seed)
    });

    let mut points = Component::new(
        "phases",
        "The distance from a given target for each equal part of the game, with noise.",
    );
    let targets =
        points.required::<Vec<Vec<f64>>>("targets", "one row for each phase: its best decision");
    let difficulty = NoisyGap::declare(&mut points);
    registry.add_adversary(points, move |setting: &Setting<'_, Vectors>, arguments| {
        let (set, (gap, noise)) =
            (setting.set.convex()?, difficulty.at(setting.horizon, arguments)?);
        let phases =
            arguments.get(&targets).into_iter().map(|target| Bowl::kinked(set, target, gap));
        Phases::new(phases.collect::<Result<_>>()?, setting.horizon, noise, setting.seed)
    });
}
