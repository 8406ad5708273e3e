//! Learners with √T regret for general convex losses, kinked ones included.

use bco_learners::{GridKernelRecipe, LineKernelRecipe, OnlineNewtonRecipe, SecondOrderRecipe};

use super::baseline;
use crate::{Component, Key, Problem, Registry, Vectors};

pub(super) fn register(registry: &mut Registry) {
    let mut line = Component::new(
        "line-kernel",
        "The kernel method in one dimension (Bubeck, Eldan and Lee 2017).",
    )
    .guarantee("regret O(√T·ln T), for convex Lipschitz losses without memory");
    let atoms =
        line.optional("atoms", "L√T, at most 4096", "n: the number of points that carry weights");
    let step =
        line.optional("step", "about 1/√T", "η: the learning rate, for losses scaled to [0, 1]");
    registry.add_learner(line, move |problem: &Problem<'_, Vectors>, arguments| {
        Ok(LineKernelRecipe {
            problem: problem.convex()?,
            atoms: arguments.get(&atoms),
            step: arguments.get(&step),
        })
    });

    let summary = "The kernel method on a grid, in up to three dimensions: a heuristic. It probes outside the set.";
    let mut grid = Component::new("grid-kernel", summary);
    let reach = grid.optional(
        "reach",
        "64, 16 or 6 by dimension",
        "the grid steps from the centre to the edge",
    );
    let blend = grid.optional("blend", "1/(2d)", "λ: the drawn point's share of a play");
    let step =
        grid.optional("step", "√(2·ln n/T)", "η: the learning rate, for losses scaled to [0, 1]");
    registry.add_learner(grid, move |problem: &Problem<'_, Vectors>, arguments| {
        let (reach, blend, step) =
            (arguments.get(&reach), arguments.get(&blend), arguments.get(&step));
        Ok(GridKernelRecipe {
            set: problem.set.convex()?.clone(),
            losses: problem.losses,
            reach,
            blend,
            step,
        })
    });

    const ONE_LOSS: &str = "regret Õ(√T) for one fixed convex loss with noise, with more cautious constants than these";
    let summary =
        "Gaussian Newton steps (Lattimore and György 2023). It can leave the set for good.";
    let mut second_order = Component::new("second-order", summary).guarantee(ONE_LOSS);
    let (keys, subtracted) = (gaussian_keys(&mut second_order, "1/d"), baseline(&mut second_order));
    registry.add_learner(second_order, move |problem: &Problem<'_, Vectors>, arguments| {
        let [probe, blend, step] = keys.each_ref().map(|key| arguments.get(key));
        Ok(SecondOrderRecipe {
            problem: problem.convex()?,
            probe,
            blend,
            step,
            baseline: subtracted(arguments)?,
        })
    });

    let summary = "The online Newton method (Fokkema et al. 2024), without restarts. It probes outside the set.";
    let mut newton = Component::new("online-newton", summary).guarantee(ONE_LOSS);
    let (keys, subtracted) = (gaussian_keys(&mut newton, "1/(d + 1)"), baseline(&mut newton));
    registry.add_learner(newton, move |problem: &Problem<'_, Vectors>, arguments| {
        let [probe, blend, step] = keys.each_ref().map(|key| arguments.get(key));
        Ok(OnlineNewtonRecipe {
            problem: problem.convex()?,
            probe,
            blend,
            step,
            baseline: subtracted(arguments)?,
        })
    });
}

fn gaussian_keys(component: &mut Component, blend: &'static str) -> [Key<Option<f64>>; 3] {
    [
        component.optional(
            "probe",
            "R/d",
            "the standard deviation of the first plays along each axis",
        ),
        component.optional("blend", blend, "λ: the share of the Hessian that is estimated"),
        component.optional("step", "of order √(d/T)", "η: the step size"),
    ]
}
