//! The learners of Appendix A.2's problems: linear models, and matrices.

use bco_core::set::AnySet;
use bco_core::{Error, Result};
use bco_game::Informed;
use bco_learners::{
    BanditPredictorRecipe, FrankWolfeRecipe, InterceptSearchRecipe, LinearModels,
    NewtonPredictorRecipe,
};

use crate::registry::FullInformation;
use crate::{Arguments, Component, Problem, Registry, Vectors};

pub(super) fn register(registry: &mut Registry) {
    let mut blind = Component::new(
        "intercept-search",
        "Learns a linear model's intercept, coordinate 0, from the loss alone.",
    );
    let recipe = search(&mut blind, InterceptSearchRecipe::BOLDNESS);
    registry.add_learner(blind, recipe);

    let mut sighted = Component::new(
        "bandit-predictor",
        "Learns a linear model from the loss and each row's features, without the label.",
    );
    let recipe = search(&mut sighted, BanditPredictorRecipe::BOLDNESS);
    registry.add_learner(sighted, move |problem: &Problem<'_, Vectors>, arguments| {
        Ok(BanditPredictorRecipe { search: recipe(problem, arguments)? })
    });

    add_newton(registry);
    add_frank_wolfe(registry);
}

/// Declares the `unit` parameter, and returns the function that reads the models.
fn models(
    component: &mut Component,
) -> impl Fn(&Problem<'_, Vectors>, &Arguments) -> Result<LinearModels> + use<> {
    let unit = component.parameter(
        "unit",
        1.0,
        "a change of score that matters; 1 suits stars and log-odds",
    );
    move |problem, arguments| match problem.set {
        Vectors::Convex(AnySet::Box(set)) => {
            Ok(LinearModels { set: set.clone(), unit: arguments.get(&unit) })
        }
        _ => Err(Error::refused(
            "this learner changes a few weights at a time, so its set must be a box or intervals",
        )),
    }
}

/// Declares the parameters of a search for the intercept, and returns the function that reads them.
fn search(
    component: &mut Component,
    boldness: f64,
) -> impl Fn(&Problem<'_, Vectors>, &Arguments) -> Result<InterceptSearchRecipe> + use<> {
    let models = models(component);
    let boldness = component.parameter(
        "boldness",
        boldness,
        "the width of a probe, in standard errors of the intercept",
    );
    let window = component.optional::<usize>(
        "window",
        "what the memory implies",
        "the number of rounds over which a decision's effect is spread",
    );
    move |problem, arguments| {
        let memory = match arguments.get(&window) {
            Some(window) => &bco_memory::Memory::window(window)?,
            None => problem.known_memory()?,
        };
        let recipe = InterceptSearchRecipe::new(models(problem, arguments)?, memory);
        Ok(InterceptSearchRecipe { boldness: arguments.get(&boldness), ..recipe })
    }
}

fn add_newton(registry: &mut Registry) {
    let mut newton = Component::new(
        "newton-predictor",
        "Learns a linear model with full information, with a step of its own for each weight.",
    );
    let models = models(&mut newton);
    let joint = newton.parameter(
        "joint",
        NewtonPredictorRecipe::JOINT,
        "how many of the first weights share a full covariance",
    );
    registry.add_entrant(newton, move |problem: &Problem<'_, Vectors>, _, arguments| {
        let recipe = NewtonPredictorRecipe {
            models: models(problem, arguments)?,
            joint: arguments.get(&joint),
        };
        Ok(FullInformation {
            footprint: recipe.footprint()?,
            build: move |_| recipe.build().map(Informed::new),
        })
    });
}

fn add_frank_wolfe(registry: &mut Registry) {
    let mut frank_wolfe = Component::new(
        "frank-wolfe",
        "Online Frank–Wolfe, with full information and no projections (Hazan and Kale 2012).",
    )
    .guarantee("regret 3.3·DG·T^(3/4), for convex G-Lipschitz losses without memory");
    let step = frank_wolfe.optional("step", "D/(2G·T^(3/4))", "η: the weight of each gradient");
    registry.add_gradient_learner(frank_wolfe, move |problem, arguments| {
        let recipe =
            FrankWolfeRecipe::new(problem.set.convex()?.clone(), problem.known_lipschitz()?);
        FrankWolfeRecipe { step: arguments.get(&step), ..recipe }.build(problem.horizon)
    });
}
