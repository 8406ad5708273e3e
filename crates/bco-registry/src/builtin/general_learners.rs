//! Learners with √T regret for general convex losses, kinked ones included.

use bco_learners::{GridKernelRecipe, LineKernelRecipe, OnlineNewtonRecipe, SecondOrderRecipe};

use crate::{Component, Problem, Registry, Vectors};

pub(super) fn register(registry: &mut Registry) {
    let line = Component::new(
        "line-kernel",
        "The kernel method in one dimension (Bubeck, Eldan and Lee 2017).",
    )
    .guarantee("regret O(√T·ln T), for convex Lipschitz losses without memory");
    registry.add_recipe(line, |problem: &Problem<'_, Vectors>, _| {
        problem.convex().map(LineKernelRecipe::new)
    });

    let summary = "The kernel method on a grid, in up to three dimensions: a heuristic. It probes outside the set.";
    registry.add_recipe(
        Component::new("grid-kernel", summary),
        |problem: &Problem<'_, Vectors>, _| {
            Ok(GridKernelRecipe::new(problem.set.convex()?.clone(), problem.losses))
        },
    );

    const ONE_LOSS: &str = "regret Õ(√T) for one fixed convex loss with noise, with more cautious constants than these";
    let summary =
        "Gaussian Newton steps (Lattimore and György 2023). It can leave the set for good.";
    let second_order = Component::new("second-order", summary).guarantee(ONE_LOSS);
    registry.add_recipe(second_order, |problem: &Problem<'_, Vectors>, _| {
        problem.convex().map(SecondOrderRecipe::new)
    });

    let summary = "The online Newton method (Fokkema et al. 2024), without restarts. It probes outside the set.";
    let newton = Component::new("online-newton", summary).guarantee(ONE_LOSS);
    registry.add_recipe(newton, |problem: &Problem<'_, Vectors>, _| {
        problem.convex().map(OnlineNewtonRecipe::new)
    });
}
