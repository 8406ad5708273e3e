//! Adversaries over arms and subsets.

use bco_adversaries::cost::HiddenSubset;
use bco_adversaries::{Bernoulli, Lingering, SwitchingTarget};
use bco_core::{Arms, Subsets, check, child_seed};

use super::difficulty::{Gap, NoisyGap};
use crate::{Component, Registry, Setting};

pub(super) fn register(registry: &mut Registry) {
    let mut bernoulli = Component::new(
        "bernoulli",
        "Arms that lose 1 with a fixed chance each. There is no memory.",
    );
    let chances = bernoulli.optional::<Vec<f64>>(
        "chances",
        "around 1/2, with one random arm better by the gap",
        "each arm's chance",
    );
    let gap = Gap::declare(&mut bernoulli, 0.2);
    registry.add_adversary(
        bernoulli,
        move |setting: &Setting<'_, Arms>, arguments| match arguments.get(&chances) {
            Some(chances) => check::length("chances", &chances, setting.set.0)
                .and_then(|()| Bernoulli::new(chances, setting.seed)),
            None => Bernoulli::with_gap(
                setting.set.0,
                gap.at(setting.horizon, arguments)?,
                setting.seed,
            ),
        },
    );

    let mut target = Component::new(
        "switching-target",
        "One arm is best until the target moves to another, with memory and noise.",
    );
    let switches = target.parameter("switches", 0, "how often the target moves");
    let difficulty = NoisyGap::declare(&mut target);
    registry.add_adversary(target, move |setting: &Setting<'_, Arms>, arguments| {
        let (gap, noise) = difficulty.at(setting.horizon, arguments)?;
        let switches = arguments.get(&switches);
        SwitchingTarget::new(
            setting.set.0,
            gap,
            switches,
            setting.horizon,
            setting.memory(),
            noise,
            setting.seed,
        )
    });

    let mut hidden = Component::new(
        "hidden-subset",
        "A submodular cost that is least at a random subset, with memory and noise.",
    );
    let difficulty = NoisyGap::declare(&mut hidden);
    registry.add_adversary(hidden, move |setting: &Setting<'_, Subsets>, arguments| {
        let (gap, noise) = difficulty.at(setting.horizon, arguments)?;
        let cost = HiddenSubset::random(setting.set.0, gap, setting.seed)?;
        Lingering::new(cost, setting.memory(), noise, child_seed(setting.seed, 1))
    });
}
