use bco_core::parameter::Parameters;
use bco_core::{Arms, ConvexSet, Result, Subsets, check, vector};
use bco_reductions::{
    BatchingRecipe, DoublingRecipe, MinkowskiRecipe, RandomSwitchingRecipe, TruncationRecipe,
};

use super::window;
use crate::codec::Saved;
use crate::{
    AnyLearner, AnyRecipe, Arguments, Component, Problem, Registry, SharedRecipe, Space, Vectors,
};

pub(super) fn register(registry: &mut Registry) {
    for_any_decision::<Vectors>(registry);
    for_any_decision::<Arms>(registry);
    for_any_decision::<Subsets>(registry);

    let truncation = Component::new("truncation", "Gives the learner below the window that an unbounded memory needs (Cha, Theorem 3.3).")
        .guarantee("the inner bound plus twice the error, if the learner tolerates feedback that is off by that much");
    add(registry, truncation, |base, problem: &Problem<'_, Vectors>, _| {
        let set = problem.set.convex()?;
        let sensitivity =
            problem.known_lipschitz()? * (set.outer_radius() + vector::norm(&set.centre()));
        Ok(TruncationRecipe::new(base, problem.known_memory()?.clone(), sensitivity))
    });

    let minkowski = Component::new(
        "minkowski",
        "Keeps a learner that probes outside the set inside it (Fokkema et al. 2024).",
    )
    .guarantee("every play is feasible, and convex losses stay convex");
    add(registry, minkowski, |base, problem: &Problem<'_, Vectors>, _| {
        Ok(MinkowskiRecipe {
            lipschitz: problem.lipschitz,
            ..MinkowskiRecipe::new(base, problem.set.convex()?.clone())
        })
    });
}

/// Adds a reduction that can be saved, with the parameters that its recipe declares.
fn add<S: Space, R: SharedRecipe<S::Decision, Learner: Saved> + Saved + Parameters>(
    registry: &mut Registry,
    mut component: Component,
    with_defaults: impl Fn(AnyRecipe<S::Decision>, &Problem<'_, S>, &Arguments) -> Result<R>
    + Send
    + Sync
    + 'static,
) {
    let (keys, hide) = (component.parameters_of(), S::components_mut(registry).codecs.add_recipe());
    registry.add_reduction(component, move |base, problem, arguments| {
        arguments.apply(&keys, with_defaults(base, problem, arguments)?).map(hide)
    });
}

fn for_any_decision<S: Space>(registry: &mut Registry)
where
    AnyRecipe<S::Decision>: Saved,
    AnyLearner<S::Decision>: Saved,
{
    let summary =
        "Holds each decision for a batch and reports the mean loss (Arora, Dekel and Tewari 2012).";
    let mut batching = Component::new("batching", summary).guarantee(
        "regret O(T^q) becomes policy regret O(T^(1/(2-q))), for losses of the last H decisions",
    );
    let (span, keys) = (window(&mut batching), batching.parameters_of());
    let hide = S::components_mut(registry).codecs.add_recipe();
    registry.add_reduction(batching, move |base, problem: &Problem<'_, S>, arguments| {
        let mut recipe = arguments.apply(&keys, BatchingRecipe::known(base, 1))?;
        let mut memory = problem.memory.clone();
        if let Some(free) = recipe.base.uncharged.clone().filter(|_| recipe.known) {
            (recipe.base, recipe.price, memory) =
                (free.recipe.clone(), free.price, free.memory.clone());
        }
        // A window that the learner does not use only enters the bound, which is then vacuous.
        recipe.window = Problem { memory, ..*problem }
            .window(arguments.get(&span))
            .or_else(|error| if recipe.known { Err(error) } else { Ok(check::WINDOW_LIMIT) })?;
        Ok(hide(recipe))
    });

    let mut switching = Component::new("random-switching", "Holds each decision until a coin succeeds: the reduction of Cha's Algorithm 2.")
        .guarantee("regret O(√T) becomes policy regret O(T^(2/3)), for losses of the last H decisions fixed in advance");
    let span = window(&mut switching);
    add(registry, switching, move |base, problem: &Problem<'_, S>, arguments| {
        Ok(RandomSwitchingRecipe::new(base, problem.window(arguments.get(&span))?))
    });

    let doubling = Component::new(
        "doubling",
        "Restarts the learner on epochs that double, so that it needs no horizon.",
    )
    .guarantee("the inner rate, with a larger constant");
    add(registry, doubling, |base, _: &Problem<'_, S>, _| Ok(DoublingRecipe::new(base)));
}
