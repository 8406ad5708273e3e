//! Learners for linear and submodular losses.

use bco_core::{ConvexSet, Subsets};
use bco_learners::{HazanKaleRecipe, LazySpanner, McMahanBlumRecipe, ScribleRecipe};

use crate::{Component, Problem, Registry, Vectors};

pub(super) fn register(registry: &mut Registry) {
    let geometric = Component::new(
        "mcmahan-blum",
        "Explores a spanner and follows the perturbed leader (McMahan and Blum 2004).",
    )
    .guarantee(
        "regret O(d·T^(2/3)), for affine losses without memory, on any set with a linear oracle",
    );
    registry.add_recipe(geometric, |problem: &Problem<'_, Vectors>, _| {
        let spanner = LazySpanner::new(match problem.set {
            Vectors::Convex(set) => set.free_dimension(),
            Vectors::Paths(paths) => paths.free_dimension(),
        });
        Ok(McMahanBlumRecipe::with_spanner(problem.set.clone(), spanner, problem.losses))
    });

    let scrible = Component::new("scrible", "Probes a barrier's ellipsoid (Abernethy, Hazan and Rakhlin 2008).")
        .guarantee("regret O(d·√(ϑT·ln T)), for affine losses without memory, on a ball, box, simplex or polytope");
    registry.add_recipe(scrible, |problem: &Problem<'_, Vectors>, _| {
        ScribleRecipe::new(problem.set.convex()?.clone(), problem.losses)
    });

    let lovasz = Component::new(
        "hazan-kale",
        "Gradient descent on the Lovász extension (Hazan and Kale 2012).",
    )
    .guarantee("regret O(n·T^(2/3)), for submodular losses without memory");
    registry.add_recipe(lovasz, |problem: &Problem<'_, Subsets>, _| {
        Ok(HazanKaleRecipe::new(problem.set.0, problem.losses))
    });
}
