use bco_core::{Arms, LossRange};
use bco_learners::{
    BlumMansourRecipe, Exp3Form, Exp3Recipe, Exp3SRecipe, TsallisEstimator, TsallisInfRecipe,
};

use super::SWITCHES;
use crate::{Arguments, Component, Problem, Registry};

pub(super) fn register(registry: &mut Registry) {
    let mut exp3 = Component::new(
        "exp3",
        "Exponential weights (Auer, Cesa-Bianchi, Freund and Schapire 2002).",
    )
    .guarantee("standard regret O(√(kT·ln k)), against any losses");
    let recipe = exp3_parameters(&mut exp3);
    registry.add_learner(exp3, move |problem: &Problem<'_, Arms>, arguments| {
        Ok(recipe(problem.set.0, problem.losses, arguments))
    });

    let mut exp3s =
        Component::new("exp3s", "EXP3.S: exponential weights for a best arm that changes.")
            .guarantee("standard regret O(√(kT·(s + 1)·ln(kT))) against sequences with s switches");
    let switches = exp3s.parameter("switches", 1, SWITCHES);
    let rate = exp3s.optional("rate", "the best for the bound", "γ: the share of exploration");
    let share =
        exp3s.optional("share", "1/T", "α: how much weight is spread over all arms in each round");
    registry.add_learner(exp3s, move |problem: &Problem<'_, Arms>, arguments| {
        let recipe = Exp3SRecipe::new(problem.set.0, problem.losses, arguments.get(&switches));
        Ok(Exp3SRecipe { rate: arguments.get(&rate), share: arguments.get(&share), ..recipe })
    });

    let mut tsallis = Component::new(
        "tsallis-inf",
        "Tsallis-INF (Zimmert and Seldin 2021). It needs no horizon.",
    )
    .guarantee("standard regret O(√(kT)) against any losses, and O(log T) on independent ones");
    let estimators = [
        ("plain", TsallisEstimator::Plain),
        ("reduced-variance", TsallisEstimator::ReducedVariance),
    ];
    let estimator = tsallis.choice("estimator", &estimators, "how the arms' losses are estimated");
    let rate =
        tsallis.optional("rate", "2, or 4 with reduced variance", "the learning rate times √t");
    registry.add_learner(tsallis, move |problem: &Problem<'_, Arms>, arguments| {
        let (estimator, rate) = (arguments.get(&estimator), arguments.get(&rate));
        Ok(TsallisInfRecipe { arms: problem.set.0, losses: problem.losses, estimator, rate })
    });

    let mut swap = Component::new(
        "blum-mansour",
        "One EXP3 for each arm, mixed by their stationary distribution (Blum and Mansour 2007).",
    )
    .guarantee("internal and swap regret O(k·√(T·ln k)), against any losses");
    let recipe = exp3_parameters(&mut swap);
    registry.add_learner(swap, move |problem: &Problem<'_, Arms>, arguments| {
        Ok(BlumMansourRecipe::new(recipe(problem.set.0, problem.losses, arguments)))
    });
}

/// Declares EXP3's parameters, and returns the function that makes its recipe for some arms and losses.
pub(super) fn exp3_parameters(
    component: &mut Component,
) -> impl Fn(usize, LossRange, &Arguments) -> Exp3Recipe + use<> {
    let forms = [("loss", Exp3Form::Loss), ("gain", Exp3Form::Gain)];
    let form = component.choice(
        "form",
        &forms,
        "the EXP3 with the smaller bound, or the original of 2002",
    );
    let rate = component.optional(
        "rate",
        "the best for the bound",
        "η in the loss form, γ in the gain form",
    );
    move |arms, losses, arguments| Exp3Recipe {
        arms,
        losses,
        form: arguments.get(&form),
        rate: arguments.get(&rate),
    }
}
