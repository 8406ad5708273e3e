use bco_adversaries::Adversary;
use bco_core::Arms;
use bco_game::Experts;
use bco_learners::{
    BlumMansourRecipe, Exp3Recipe, Exp3SRecipe, HedgeRecipe, TsallisInfRecipe, TsallisSwitchRecipe,
    UcbRecipe,
};
use bco_reductions::batch_size;

use super::{Informing, Seen};
use crate::{Component, Problem, Registry};

pub(super) fn register(registry: &mut Registry) {
    let exp3 = Component::new(
        "exp3",
        "Exponential weights (Auer, Cesa-Bianchi, Freund and Schapire 2002).",
    )
    .guarantee("standard regret O(√(kT·ln k)), against any losses");
    registry.add_recipe(exp3, |problem: &Problem<'_, Arms>, _| {
        Ok(Exp3Recipe::loss_form(problem.set.0, problem.losses))
    });

    let exp3s = Component::new("exp3s", "EXP3.S: exponential weights for a best arm that changes.")
        .guarantee("standard regret O(√(kT·(s + 1)·ln(kT))) against sequences with s switches");
    registry.add_recipe(exp3s, |problem: &Problem<'_, Arms>, _| {
        Ok(Exp3SRecipe::new(problem.set.0, problem.losses, 0))
    });

    let tsallis = Component::new(
        "tsallis-inf",
        "Tsallis-INF (Zimmert and Seldin 2021). It needs no horizon.",
    )
    .guarantee("standard regret O(√(kT)) against any losses, and O(log T) on independent ones");
    registry.add_recipe(tsallis, |problem: &Problem<'_, Arms>, _| {
        Ok(TsallisInfRecipe::new(problem.set.0, problem.losses))
    });

    let summary = "Tsallis-INF in growing blocks, for switching costs (Rouyer, Seldin and Cesa-Bianchi 2021).";
    let mut switch = Component::new("tsallis-switch", summary)
        .guarantee("policy regret O((λk)^(1/3)·T^(2/3) + √(kT)) at the price λ, against losses fixed in advance");
    let keys = switch.parameters_of();
    registry.add_saved(switch, move |problem: &Problem<'_, Arms>, adversary, arguments| {
        let charge = adversary
            .and_then(Adversary::switching_charge)
            .filter(|charge| charge.losses != problem.losses);
        let (losses, price) =
            charge.map_or((problem.losses, 0.0), |charge| (charge.losses, charge.price));
        arguments.apply(&keys, TsallisSwitchRecipe::new(problem.set.0, losses, price))
    });

    let ucb = Component::new(
        "ucb",
        "UCB1: the arm whose mean loss may be least (Auer, Cesa-Bianchi and Fischer 2002).",
    )
    .guarantee(
        "standard regret O(√(kT·ln T)), and O(log T) for fixed gaps, on independent losses alone",
    );
    registry.add_recipe(ucb, |problem: &Problem<'_, Arms>, _| {
        Ok(UcbRecipe::new(problem.set.0, problem.losses))
    });

    let summary =
        "One EXP3 for each arm, mixed by their stationary distribution (Blum and Mansour 2007).";
    let mut swap = Component::new("blum-mansour", summary)
        .guarantee("internal and swap regret O(k·√(T·ln k)), against any losses");
    let keys = swap.parameters_of();
    registry.add_saved(swap, move |problem: &Problem<'_, Arms>, _, arguments| {
        arguments
            .apply(&keys, Exp3Recipe::loss_form(problem.set.0, problem.losses))
            .map(BlumMansourRecipe::new)
    });

    add_hedge(registry);
}

fn add_hedge(registry: &mut Registry) {
    let summary = "Exponential weights in batches, told every arm's loss under constant play (Merhav et al. 2002).";
    let mut hedge = Component::new("hedge", summary).guarantee(
        "policy regret O(T^(2/3)·(ln k)^(1/3)) for losses of the last H decisions, and O(√(T·ln k)) without memory",
    );
    let size = hedge.optional("size", "as batching chooses it", "Rounds in a batch, τ.");
    let charge = |adversary: Seen<'_, Arms>| adversary.and_then(Adversary::switching_charge);
    registry.add_informed(
        hedge,
        move |problem: &Problem<'_, Arms>, adversary, _| {
            Ok(HedgeRecipe::new(
                problem.set.0,
                charge(adversary).map_or(problem.losses, |charge| charge.losses),
            ))
        },
        move |recipe: HedgeRecipe, problem, adversary, arguments| {
            let derived_size = || {
                let window = problem.window(charge(adversary).and_then(|charge| charge.window))?;
                let price = charge(adversary).map_or(0.0, |charge| charge.price);
                batch_size(
                    |batches| recipe.regret_bound(batches),
                    recipe.losses,
                    problem.horizon,
                    window,
                    price,
                )
            };
            let size = arguments.get(&size).map_or_else(derived_size, Ok)?;
            let batches = (problem.horizon / size.max(1)).max(1);
            let (learner, derived) = (
                recipe.build(batches)?,
                [recipe.derived(batches)?, vec![("size", size as f64)]].concat(),
            );
            Ok(Informing {
                build: Box::new(move |seed| Experts::new(learner.clone(), size, seed)),
                footprint: 0,
                derived,
            })
        },
    );
}
