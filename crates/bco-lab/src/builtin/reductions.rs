use bco_core::{Arms, ConvexSet, Subsets, vector};
use bco_reductions::{
    BatchingRecipe, DoublingRecipe, MinkowskiRecipe, RandomSwitchingRecipe, Timing,
    TruncationRecipe,
};

use super::window;
use crate::{Component, Problem, Registry, Space, Vectors};

pub(super) fn register(registry: &mut Registry) {
    for_any_decision::<Vectors>(registry);
    for_any_decision::<Arms>(registry);
    for_any_decision::<Subsets>(registry);

    let mut truncation = Component::new("truncation", "Gives the learner below the window that an unbounded memory needs (Cha, Theorem 3.3).")
        .guarantee("the inner bound plus twice the error, if the learner tolerates feedback that is off by that much");
    let error = truncation.optional(
        "error",
        "what a whole history can matter in one round",
        "the total loss that may be ignored",
    );
    registry.add_reduction(truncation, move |base, problem: &Problem<'_, Vectors>, arguments| {
        let set = problem.set.convex()?;
        let sensitivity =
            problem.known_lipschitz()? * (set.outer_radius() + vector::norm(&set.centre()));
        Ok(TruncationRecipe {
            base,
            memory: problem.known_memory()?.clone(),
            sensitivity,
            error: arguments.get(&error),
        })
    });

    let mut minkowski = Component::new(
        "minkowski",
        "Keeps a learner that probes outside the set inside it (Fokkema et al. 2024).",
    )
    .guarantee("every play is feasible, and convex losses stay convex");
    let margin = minkowski.optional(
        "margin",
        "none for Lipschitz losses, else d²/√T",
        "ε: the share of the set that is given up",
    );
    registry.add_reduction(minkowski, move |base, problem: &Problem<'_, Vectors>, arguments| {
        Ok(MinkowskiRecipe {
            base,
            set: problem.set.convex()?.clone(),
            lipschitz: problem.lipschitz,
            margin: arguments.get(&margin),
        })
    });
}

fn for_any_decision<S: Space>(registry: &mut Registry) {
    let mut batching = Component::new(
        "batching",
        "Holds each decision for a batch and reports the mean loss (Arora, Dekel and Tewari 2012).",
    )
    .guarantee(
        "regret O(T^q) becomes policy regret O(T^(1/(2-q))), for losses of the last H decisions",
    );
    let known = batching.parameter(
        "known",
        true,
        "whether the learner uses the window and any switching price, to size the batch and drop its first losses",
    );
    let span = window(&mut batching);
    let size = batching.optional(
        "size",
        "from the base's regret bound and any switching price",
        "τ: the rounds in a batch",
    );
    registry.add_reduction(batching, move |base, problem: &Problem<'_, S>, arguments| {
        let known = arguments.get(&known);
        let (base, price, memory) = match base.uncharged.as_deref().filter(|_| known) {
            Some(free) => (free.recipe.clone(), free.price, free.memory.clone()),
            None => (base, 0.0, problem.memory.clone()),
        };
        // A window that the learner does not use only enters the bound, which is then vacuous.
        let window = Problem { memory, ..*problem }
            .window(arguments.get(&span))
            .or_else(|error| if known { Err(error) } else { Ok(bco_core::check::WINDOW_LIMIT) })?;
        Ok(BatchingRecipe { base, window, known, size: arguments.get(&size), price })
    });

    let mut switching = Component::new("random-switching", "Holds each decision until a coin succeeds: the reduction of Cha's Algorithm 2.")
        .guarantee("regret O(√T) becomes policy regret O(T^(2/3)), for losses of the last H decisions fixed in advance");
    let span = window(&mut switching);
    let probability = switching.optional(
        "probability",
        "from the base's proved bound, else T^(-1/3)",
        "p: the coin's chance",
    );
    let timings = [("repaired", Timing::Repaired), ("printed", Timing::Printed)];
    let timing = switching.choice(
        "timing",
        &timings,
        "report the last loss of a hold, or the first as printed, which has no guarantee",
    );
    registry.add_reduction(switching, move |base, problem: &Problem<'_, S>, arguments| {
        let window = problem.window(arguments.get(&span))?;
        Ok(RandomSwitchingRecipe {
            base,
            window,
            probability: arguments.get(&probability),
            timing: arguments.get(&timing),
        })
    });

    let mut doubling = Component::new(
        "doubling",
        "Restarts the learner on epochs that double, so that it needs no horizon.",
    )
    .guarantee("the inner rate, with a larger constant");
    let first_epoch =
        doubling.optional::<u64>("first_epoch", "64", "the length of the first epoch");
    registry.add_reduction(doubling, move |base, _: &Problem<'_, S>, arguments| {
        let recipe = DoublingRecipe::new(base);
        Ok(DoublingRecipe {
            first_epoch: arguments.get(&first_epoch).unwrap_or(recipe.first_epoch),
            ..recipe
        })
    });
}
