//! Learners for linear and submodular losses.

use bco_core::{ConvexSet, Subsets};
use bco_learners::{HazanKaleRecipe, LazySpanner, McMahanBlumRecipe, ScribleRecipe};

use crate::{Component, Problem, Registry, Vectors};

const STEP: &str = "the step size, for losses scaled to [-1, 1]";

pub(super) fn register(registry: &mut Registry) {
    let mut geometric = Component::new(
        "mcmahan-blum",
        "Explores a spanner and follows the perturbed leader (McMahan and Blum 2004).",
    )
    .guarantee(
        "regret O(d·T^(2/3)), for affine losses without memory, on any set with a linear oracle",
    );
    let exploration = geometric.optional(
        "exploration",
        "of order d·T^(-1/3)",
        "γ: the share of rounds that explore",
    );
    let step = geometric.optional("step", "√(γ/(dT))", STEP);
    registry.add_learner(geometric, move |problem: &Problem<'_, Vectors>, arguments| {
        Ok(McMahanBlumRecipe {
            oracle: problem.set.clone(),
            spanner: LazySpanner::new(match problem.set {
                Vectors::Convex(set) => set.free_dimension(),
                Vectors::Paths(paths) => paths.free_dimension(),
            }),
            losses: problem.losses,
            exploration: arguments.get(&exploration),
            step: arguments.get(&step),
        })
    });

    let mut scrible = Component::new("scrible", "Probes a barrier's ellipsoid (Abernethy, Hazan and Rakhlin 2008).")
        .guarantee("regret O(d·√(ϑT·ln T)), for affine losses without memory, on a ball, box, simplex or polytope");
    let step = scrible.optional("step", "√(ϑ·ln T/(2d²T))", STEP);
    registry.add_learner(scrible, move |problem: &Problem<'_, Vectors>, arguments| {
        Ok(ScribleRecipe {
            step: arguments.get(&step),
            ..ScribleRecipe::new(problem.set.convex()?.clone(), problem.losses)?
        })
    });

    let mut lovasz = Component::new(
        "hazan-kale",
        "Gradient descent on the Lovász extension (Hazan and Kale 2012).",
    )
    .guarantee("regret O(n·T^(2/3)), for submodular losses without memory");
    let exploration =
        lovasz.optional("exploration", "n·T^(-1/3)", "δ: the share of rounds that explore");
    let step = lovasz.optional("step", "1/(4·T^(2/3))", STEP);
    registry.add_learner(lovasz, move |problem: &Problem<'_, Subsets>, arguments| {
        let (exploration, step) = (arguments.get(&exploration), arguments.get(&step));
        Ok(HazanKaleRecipe { elements: problem.set.0, losses: problem.losses, exploration, step })
    });
}
