use bco_adversaries::cost::{Bowl, Cost, Linear};
use bco_adversaries::{Driven, Lingering, Prediction, PredictionLoss, Tracking};
use bco_core::set::Ball;
use bco_core::{Result, child_seed};

use super::difficulty::NoisyGap;
use crate::{AnyAdversary, Arguments, Component, Key, Registry, Setting, Vectors};

pub(super) fn register(registry: &mut Registry) {
    add_appendix(registry);
    add_bowl(registry);
    add_linear(registry);
}

fn add_appendix(registry: &mut Registry) {
    let mut tracking = Component::new(
        "tracking",
        "The distance of the history from that of a hidden target (Cha, Appendix A.1).",
    );
    let target = tracking.optional::<Vec<f64>>(
        "target",
        "a random point for each draw",
        "the best decision",
    );
    registry.add_adversary(tracking, move |setting: &Setting<'_, Vectors>, arguments| {
        match arguments.get(&target) {
            Some(target) => Tracking::new(setting.set.convex()?, setting.memory(), target),
            None => Tracking::random(setting.set.convex()?, setting.memory(), setting.seed),
        }
    });

    let mut prediction = Component::new(
        "prediction",
        "How this and earlier models score on each example of [data] (Cha, Appendix A.2).",
    );
    let losses = [
        ("squared", PredictionLoss::Squared),
        ("squared-sigmoid", PredictionLoss::SquaredSigmoid),
        ("logistic", PredictionLoss::Logistic),
    ];
    let loss = prediction.choice(
        "loss",
        &losses,
        "the loss of a score; squared-sigmoid is the paper's for clicks, and is not convex",
    );
    registry.add_adversary(prediction, move |setting: &Setting<'_, Vectors>, arguments| {
        Prediction::new(
            setting.set.convex()?,
            setting.memory(),
            setting.data()?.examples.clone(),
            arguments.get(&loss),
        )
    });
}

/// The keys that make an adversary of a cost.
struct CostKeys {
    on_state: Key<bool>,
    difficulty: NoisyGap,
}

impl CostKeys {
    fn declare(component: &mut Component) -> Self {
        let help = "whether the memory spreads each cost over later rounds, or sums the decisions into a state that is cost_keys";
        let on_state = component.choice("lingers", &[("cost", false), ("state", true)], help);
        Self { on_state, difficulty: NoisyGap::declare(component) }
    }

    /// `cost` is given the gap, and the decision set or the set of states.
    fn build<C: Cost<Decision = [f64]> + Send + 'static>(
        &self,
        setting: &Setting<'_, Vectors>,
        arguments: &Arguments,
        cost: impl Fn(&Vectors, f64) -> Result<C>,
    ) -> Result<AnyAdversary<[f64]>> {
        let ((gap, noise), seed) =
            (self.difficulty.at(setting.horizon, arguments)?, child_seed(setting.seed, 1));
        if !arguments.get(&self.on_state) {
            return Lingering::new(cost(setting.set, gap)?, setting.memory(), noise, seed)
                .map(AnyAdversary::new);
        }
        let on_states = |states: &Ball| cost(&Vectors::Convex(states.clone().into()), gap);
        Driven::new(setting.set.convex()?, setting.memory(), on_states, noise, seed)
            .map(AnyAdversary::new)
    }
}

fn add_bowl(registry: &mut Registry) {
    let mut bowl = Component::new(
        "bowl",
        "A convex cost that grows with the distance from a target, with memory and noise.",
    );
    let kinked = bowl.choice(
        "shape",
        &[("quadratic", false), ("kinked", true)],
        "the squared distance, or the distance itself",
    );
    let target = bowl.optional::<Vec<f64>>(
        "target",
        "a random point for each draw",
        "the point of least cost",
    );
    let cost_keys = CostKeys::declare(&mut bowl);
    registry.add_adversary(bowl, move |setting: &Setting<'_, Vectors>, arguments| {
        cost_keys.build(setting, arguments, |set, gap| {
            let set = set.convex()?;
            let target =
                arguments.get(&target).unwrap_or_else(|| Bowl::random_target(set, setting.seed));
            if arguments.get(&kinked) {
                Bowl::kinked(set, target, gap)
            } else {
                Bowl::quadratic(set, target, gap)
            }
        })
    });
}

fn add_linear(registry: &mut Registry) {
    let mut linear = Component::new("linear", "A linear cost, with memory and noise.");
    let slopes = linear.optional::<Vec<f64>>(
        "slopes",
        "a random direction, scaled to the gap",
        "the cost of each coordinate, in place of the gap",
    );
    let cost_keys = CostKeys::declare(&mut linear);
    registry.add_adversary(linear, move |setting: &Setting<'_, Vectors>, arguments| {
        cost_keys.build(setting, arguments, |set, gap| match arguments.get(&slopes) {
            Some(slopes) => Linear::new(set, slopes),
            None => Linear::random(set, gap, setting.seed),
        })
    });
}
