use std::sync::Arc;

use bco_core::matrix::Matrix;
use bco_core::{Arms, ConvexSet, Domain, Error, LinearOracle, Result, Subsets, check};
use bco_game::regret::{
    BestConstant, BestSubstitute, BestSwap, BestSwitching, BestTransformation, Decisions,
    Transformation,
};

use crate::{Arguments, Component, Problem, Registry, Space, Vectors};

pub(super) fn register(registry: &mut Registry) {
    for_any_decision(registry, listed_or_all);
    for_any_decision(registry, all::<Arms>);
    for_any_decision(registry, all::<Subsets>);

    let internal = Component::new(
        "internal",
        "Policy regret against replacing one arm by another throughout.",
    );
    registry.add_regret(internal, |adversary, problem: &Problem<'_, Arms>, _| {
        BestSwap::internal(adversary, *problem.set, problem.horizon)
    });
    let swap = Component::new("swap", "Policy regret against relabelling the arms by any map.");
    registry.add_regret(swap, |adversary, problem: &Problem<'_, Arms>, _| {
        BestSwap::new(adversary, *problem.set, problem.horizon)
    });

    const PHI: &str =
        "Policy regret against applying the best of the given maps to every decision.";
    let mut phi = Component::new("phi", PHI);
    let maps = phi.required::<Vec<Vec<usize>>>(
        "maps",
        "one row for each map: the arm to which it sends each arm",
    );
    registry.add_regret(phi, move |adversary, problem: &Problem<'_, Arms>, arguments| {
        let maps = arguments.get(&maps).into_iter().map(|images| arm_map(*problem.set, images));
        BestTransformation::new(adversary, maps.collect::<Result<_>>()?, problem.horizon)
    });
    let mut phi = Component::new("phi", PHI);
    let maps = phi.required::<Vec<Vec<Vec<f64>>>>(
        "maps",
        "one matrix for each map; its images are projected onto the set",
    );
    registry.add_regret(phi, move |adversary, problem: &Problem<'_, Vectors>, arguments| {
        let maps = arguments.get(&maps).into_iter().map(|rows| linear_map(problem.set, &rows));
        BestTransformation::new(adversary, maps.collect::<Result<_>>()?, problem.horizon)
    });
}

/// Declares any parameters that narrow the comparator's choice, and returns the function that reads it.
type Choice<S> =
    Box<dyn Fn(&S, &Arguments) -> Result<Decisions<<S as Space>::Decision>> + Send + Sync>;

fn all<S: Space>(_: &mut Component) -> Choice<S> {
    Box::new(|set, _| set.decisions())
}

fn listed_or_all(component: &mut Component) -> Choice<Vectors> {
    let among = component.optional::<Vec<Vec<f64>>>(
        "among",
        "the whole set",
        "the points from which the comparator chooses",
    );
    Box::new(move |set, arguments| match (arguments.get(&among), set.clone()) {
        (None, _) => set.decisions(),
        (Some(points), mut set) => match points.iter().all(|point| set.contains(point)) {
            true => Decisions::listed(points),
            false => Err(Error::refused("every point of `among` must lie in the decision set")),
        },
    })
}

fn for_any_decision<S: Space>(registry: &mut Registry, declare: fn(&mut Component) -> Choice<S>) {
    let mut policy = Component::new(
        "policy",
        "Against the best decision played from the start, with the adversary replayed on it.",
    );
    let choice = declare(&mut policy);
    registry.add_regret(policy, move |adversary, problem: &Problem<'_, S>, arguments| {
        BestConstant::new(adversary, &choice(problem.set, arguments)?, problem.horizon)
    });

    let mut standard = Component::new(
        "standard",
        "Against the best decision put in each round alone, with the past as it was played.",
    );
    let choice = declare(&mut standard);
    registry.add_regret(standard, move |adversary, problem: &Problem<'_, S>, arguments| {
        BestSubstitute::new(adversary, &choice(problem.set, arguments)?, problem.horizon)
    });

    let mut switching =
        Component::new("switching", "Policy regret against the best sequence with a few switches.");
    let switches =
        switching.required("switches", "s: how often the sequence may change its decision");
    let choice = declare(&mut switching);
    registry.add_regret(switching, move |adversary, problem: &Problem<'_, S>, arguments| {
        BestSwitching::new(
            adversary,
            &choice(problem.set, arguments)?,
            problem.horizon,
            arguments.get(&switches),
        )
    });
}

fn arm_map(Arms(arms): Arms, images: Vec<usize>) -> Result<Transformation<usize>> {
    check::length("each of the maps", &images, arms)?;
    images.iter().try_for_each(|&image| {
        check::count("each arm of the maps", image, 0, arms - 1).map(drop)
    })?;
    Ok(Arc::new(move |&arm| images.get(arm).copied().unwrap_or(arm)))
}

fn linear_map(set: &Vectors, rows: &[Vec<f64>]) -> Result<Transformation<[f64]>> {
    let (set, matrix) = (set.convex()?.clone(), Matrix::from_rows(rows)?);
    matrix.check_shape("each of the maps", set.dimension(), set.dimension())?;
    Ok(Arc::new(move |point| {
        let mut image = vec![0.0; point.len()];
        matrix.apply(point, &mut image);
        set.clone().project(&mut image);
        image
    }))
}
