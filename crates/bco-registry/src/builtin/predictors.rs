//! The learners of linear models, for Appendix A.2's problems.

use bco_core::set::AnySet;
use bco_core::{Derived, Error, Result};
use bco_game::Informed;
use bco_learners::{
    BanditPredictorRecipe, InterceptSearchRecipe, LinearModels, NewtonPredictorRecipe,
};
use bco_memory::Memory;

use super::Informing;
use crate::{Arguments, Component, Problem, Registry, Vectors};

pub(super) fn register(registry: &mut Registry) {
    let mut blind = Component::new(
        "intercept-search",
        "Learns a linear model's intercept, coordinate 0, from the loss alone.",
    );
    let (models, memory) = (declare_models(&mut blind), declare_memory(&mut blind));
    registry.add_recipe(blind, move |problem, arguments| {
        Ok(InterceptSearchRecipe::new(models(problem, arguments)?, &memory(problem, arguments)?))
    });

    let summary = "Learns a linear model from the loss and each row's features, without the label.";
    let mut sighted = Component::new("bandit-predictor", summary);
    let (models, memory) = (declare_models(&mut sighted), declare_memory(&mut sighted));
    registry.add_recipe(sighted, move |problem, arguments| {
        Ok(BanditPredictorRecipe::new(models(problem, arguments)?, &memory(problem, arguments)?))
    });

    let summary =
        "Learns a linear model with full information, with a step of its own for each weight.";
    let mut newton = Component::new("newton-predictor", summary);
    let models = declare_models(&mut newton);
    registry.add_informed(
        newton,
        move |problem, _, arguments| models(problem, arguments).map(NewtonPredictorRecipe::new),
        |recipe, _, _, _| {
            let footprint = recipe.footprint()?;
            Ok(Informing {
                build: Box::new(move |_| recipe.build().map(Informed::new)),
                footprint,
                derived: Derived::new(),
            })
        },
    );
}

/// Declares the models' parameters, and returns the function that reads the models.
fn declare_models(
    component: &mut Component,
) -> impl Fn(&Problem<'_, Vectors>, &Arguments) -> Result<LinearModels> + use<> {
    let keys = component.parameters_of();
    move |problem, arguments| match problem.set {
        Vectors::Convex(AnySet::Box(set)) => arguments.apply(&keys, LinearModels::new(set.clone())),
        _ => Err(Error::refused(
            "this learner changes a few weights at a time, so its set must be a box or intervals",
        )),
    }
}

/// Declares `window`, and returns the function that reads the memory.
fn declare_memory(
    component: &mut Component,
) -> impl Fn(&Problem<'_, Vectors>, &Arguments) -> Result<Memory> + use<> {
    let help = "The rounds over which a decision's effect is spread.";
    let window = component.optional::<usize>("window", "what the memory implies", help);
    move |problem, arguments| {
        arguments.get(&window).map_or_else(|| problem.known_memory().cloned(), Memory::window)
    }
}
