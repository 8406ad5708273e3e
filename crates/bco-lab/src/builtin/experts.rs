//! Full information on arms.

use bco_adversaries::Adversary;
use bco_core::Arms;
use bco_game::Experts;
use bco_learners::HedgeRecipe;
use bco_reductions::batch_size;

use crate::registry::FullInformation;
use crate::{Component, Problem, Registry};

pub(super) fn register(registry: &mut Registry) {
    let summary = "Exponential weights in batches, told every arm's loss under constant play (Merhav et al. 2002).";
    let mut hedge = Component::new("hedge", summary).guarantee(
        "policy regret O(T^(2/3)·(ln k)^(1/3)) for losses of the last H decisions, and O(√(T·ln k)) without memory",
    );
    let size = hedge.optional("size", "as batching chooses it", "τ: the rounds in a batch");
    let rate = hedge.optional("rate", "the best for the bound", "η: the learning rate");
    registry.add_entrant(hedge, move |problem: &Problem<'_, Arms>, adversary, arguments| {
        let charge = adversary.switching_charge();
        let losses = charge.map_or(problem.losses, |charge| charge.losses);
        let recipe = HedgeRecipe { arms: problem.set.0, losses, rate: arguments.get(&rate) };
        let derived = || {
            let window = problem.window(charge.and_then(|charge| charge.window))?;
            let price = charge.map_or(0.0, |charge| charge.price);
            batch_size(
                |batches| recipe.regret_bound(batches),
                losses,
                problem.horizon,
                window,
                price,
            )
        };
        let size = arguments.get(&size).map_or_else(derived, Ok)?;
        let learner = recipe.build((problem.horizon / size.max(1)).max(1))?;
        Ok(FullInformation {
            build: move |seed| Experts::new(learner.clone(), size, seed),
            footprint: 0,
        })
    });
}
