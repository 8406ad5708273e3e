//! Players that do not learn, to compare learners with.

use std::borrow::Borrow;

use bco_core::{Arms, ConvexSet, Domain, Error, Subsets, check};
use bco_game::regret::BestConstant;
use bco_learners::{ConstantRecipe, UniformRecipe};

use crate::player::needs_a_game;
use crate::{AnyRecipe, Component, Problem, Registry, Space, Vectors};

pub(super) fn register(registry: &mut Registry) {
    let centre = Component::new("centre", "Plays the centre of the set and never moves.");
    registry.add_saved(centre, |problem: &Problem<'_, Vectors>, _, _| {
        Ok(ConstantRecipe::new(problem.set.convex()?.centre().as_slice(), problem.losses))
    });

    let mut constant = Component::new("constant", "Plays one given point and never moves.");
    let point = constant.required::<Vec<f64>>("point", "The decision.");
    registry.add_saved(
        constant,
        move |problem: &Problem<'_, Vectors>, _, arguments| match arguments.get(&point) {
            point if problem.set.clone().contains(&point) => {
                Ok(ConstantRecipe::new(point.as_slice(), problem.losses))
            }
            _ => Err(Error::refused("the point must lie in the decision set")),
        },
    );
    let mut constant = Component::new("constant", "Plays one given arm and never moves.");
    let arm = constant.parameter("arm", 0, "The decision.");
    registry.add_saved(constant, move |problem: &Problem<'_, Arms>, _, arguments| {
        Ok(ConstantRecipe::new(
            &check::count("arm", arguments.get(&arm), 0, problem.set.0.max(1) - 1)?,
            problem.losses,
        ))
    });

    let uniform = Component::new("uniform", "Draws every decision afresh and learns nothing.");
    let (of_points, of_vertices) =
        (registry.vectors.codecs.add_recipe(), registry.vectors.codecs.add_recipe());
    registry.add_learner(uniform.clone(), move |problem: &Problem<'_, Vectors>, _| {
        Ok(match problem.set.convex() {
            Ok(set) => of_points(UniformRecipe::points(set.clone(), problem.losses)),
            Err(_) => of_vertices(UniformRecipe::vertices(problem.set.clone(), problem.losses)),
        })
    });
    registry.add_saved(uniform.clone(), |problem: &Problem<'_, Arms>, _, _| {
        UniformRecipe::arms(problem.set.0, problem.losses)
    });
    registry.add_saved(uniform, |problem: &Problem<'_, Subsets>, _, _| {
        UniformRecipe::subsets(problem.set.0, problem.losses)
    });

    add_best_constant::<Vectors>(registry);
    add_best_constant::<Arms>(registry);
    add_best_constant::<Subsets>(registry);
}

fn add_best_constant<S: Space>(registry: &mut Registry) {
    let component =
        Component::new("best-constant", "Plays the constant that is best in hindsight.");
    registry.add_player(component, |problem: &Problem<'_, S>, adversary, _| {
        let (adversary, horizon) = (adversary.ok_or_else(needs_a_game)?, problem.horizon);
        let (best, _) = BestConstant::new(adversary, &problem.set.decisions()?, horizon)?
            .find(adversary, horizon)?;
        Ok(AnyRecipe::new(ConstantRecipe::<S::Decision>::new(best.borrow(), problem.losses)))
    });
}
