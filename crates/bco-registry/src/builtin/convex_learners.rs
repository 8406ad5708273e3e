use bco_learners::{
    BanditNewtonRecipe, FkmRecipe, FrankWolfeRecipe, GraduRecipe, KumarRecipe, OgdRecipe,
};
use bco_tuner::AutoRecipe;

use super::{Informing, window};
use crate::{Component, Problem, Registry, Vectors};

pub(super) fn register(registry: &mut Registry) {
    let mut auto = Component::new(
        "auto",
        "The default learner of `bco tune`. It needs no tuning, and has no proved bound.",
    );
    let declared =
        auto.parameter("knows_memory", true, "Whether it is told how long decisions last.");
    registry.add_saved(auto, move |problem: &Problem<'_, Vectors>, _, arguments| {
        let memory = problem.memory.clone().filter(|_| arguments.get(&declared));
        Ok(AutoRecipe { set: problem.set.convex()?.clone(), memory, losses: problem.losses })
    });

    let fkm = Component::new(
        "fkm",
        "Gradient descent from one probe a round (Flaxman, Kalai and McMahan 2005).",
    )
    .guarantee("regret O(√d·T^(3/4)), for convex Lipschitz losses without memory");
    registry
        .add_recipe(fkm, |problem: &Problem<'_, Vectors>, _| problem.convex().map(FkmRecipe::new));

    let mut gradu = Component::new("gradu", "Delayed descent for losses with memory (Gradu, Hallman and Hazan 2020): Cha's Algorithm 1.")
        .guarantee("policy regret O(T^(3/4)), for smooth convex losses of the last H decisions");
    let window = window(&mut gradu);
    registry.add_recipe(gradu, move |problem: &Problem<'_, Vectors>, arguments| {
        Ok(GraduRecipe::new(problem.convex()?, problem.window(arguments.get(&window))?))
    });

    let summary = "Bandit Newton Step (Suggala et al. 2024): the base of Cha's Algorithm 2. It probes outside the set.";
    let newton = Component::new("bandit-newton", summary).guarantee(
        "regret Õ(d^2.5·κ²·√T) with the cautious step, for κ-convex losses without memory",
    );
    registry.add_recipe(newton, |problem: &Problem<'_, Vectors>, _| {
        problem.convex().map(BanditNewtonRecipe::new)
    });

    add_full_information(registry);
}

fn add_full_information(registry: &mut Registry) {
    registry.add_informed(
        Component::new("ogd", "Online gradient descent, with full information (Zinkevich 2003).")
            .guarantee("regret O(DG√T), for convex G-Lipschitz losses without memory"),
        |problem: &Problem<'_, Vectors>, _, _| {
            Ok(OgdRecipe::new(problem.set.convex()?.clone(), problem.known_lipschitz()?))
        },
        |recipe, problem, _, _| {
            Ok(Informing::copies_of(
                recipe.build(problem.horizon)?,
                recipe.derived(problem.horizon)?,
            ))
        },
    );

    let summary = "Follows the regularised leader with full information, under unbounded memory (Kumar et al. 2023).";
    registry.add_informed(
        Component::new("kumar", summary)
            .guarantee("policy regret Õ(√T), for convex Lipschitz losses of the history"),
        |problem: &Problem<'_, Vectors>, _, _| {
            let (set, memory) = (problem.set.convex()?.clone(), problem.known_memory()?.clone());
            Ok(KumarRecipe::new(set, memory, problem.known_lipschitz()?))
        },
        |recipe, problem, _, _| {
            Ok(Informing::copies_of(
                recipe.build(problem.horizon)?,
                recipe.derived(problem.horizon)?,
            ))
        },
    );

    let summary =
        "Online Frank–Wolfe, with full information and no projections (Hazan and Kale 2012).";
    registry.add_informed(
        Component::new("frank-wolfe", summary)
            .guarantee("regret 3.3·DG·T^(3/4), for convex G-Lipschitz losses without memory"),
        |problem: &Problem<'_, Vectors>, _, _| {
            Ok(FrankWolfeRecipe::new(problem.set.convex()?.clone(), problem.known_lipschitz()?))
        },
        |recipe, problem, _, _| {
            Ok(Informing::copies_of(
                recipe.build(problem.horizon)?,
                recipe.derived(problem.horizon)?,
            ))
        },
    );
}
