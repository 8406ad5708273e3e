use bco_learners::{BanditNewtonRecipe, FkmRecipe, GraduRecipe, KumarRecipe, OgdRecipe, Schedule};
use bco_tuner::AutoRecipe;

use super::{SWITCHES, baseline, window};
use crate::{Component, Key, Problem, Registry, Vectors};

const PROBE: &str = "δ: the length of a probe";
const STEP: &str = "η: the step size";
const SMOOTHNESS: &str = "a bound on the losses' second derivative, which the guarantee needs";

pub(super) fn register(registry: &mut Registry) {
    add_auto(registry);
    add_ogd(registry);
    add_kumar(registry);
    add_fkm(registry);
    add_gradu(registry);
    add_bandit_newton(registry);
}

fn schedule(component: &mut Component) -> Key<Schedule> {
    let schedules = [("fixed", Schedule::Fixed), ("decreasing", Schedule::Decreasing)];
    component.choice("schedule", &schedules, "a fixed step, or η√(T/t) in round t")
}

fn adaptive(component: &mut Component) -> Key<bool> {
    let help =
        "whether a step that is left out follows the gradients seen, rather than the worst case";
    component.parameter("adaptive", true, help)
}

fn add_auto(registry: &mut Registry) {
    let mut auto = Component::new(
        "auto",
        "The default learner of `bco tune`. It needs no tuning, and has no proved bound.",
    );
    let declared =
        auto.parameter("knows_memory", true, "whether it is told how long decisions last");
    registry.add_learner(auto, move |problem: &Problem<'_, Vectors>, arguments| {
        let memory = problem.memory.clone().filter(|_| arguments.get(&declared));
        Ok(AutoRecipe { set: problem.set.convex()?.clone(), memory, losses: problem.losses })
    });
}

fn add_ogd(registry: &mut Registry) {
    let mut ogd =
        Component::new("ogd", "Online gradient descent, with full information (Zinkevich 2003).")
            .guarantee("regret O(DG√T), for convex G-Lipschitz losses without memory");
    let (step, schedule) =
        (ogd.optional("step", "D/√(8Σ‖g‖²), or else D/(G√T)", STEP), schedule(&mut ogd));
    let adaptive = adaptive(&mut ogd);
    registry.add_gradient_learner(ogd, move |problem, arguments| {
        let recipe = OgdRecipe::new(problem.set.convex()?.clone(), problem.known_lipschitz()?);
        let (step, schedule) = (arguments.get(&step), arguments.get(&schedule));
        OgdRecipe { step, schedule, adaptive: arguments.get(&adaptive), ..recipe }
            .build(problem.horizon)
    });
}

fn add_kumar(registry: &mut Registry) {
    let summary = "Follows the regularised leader with full information, under unbounded memory (Kumar et al. 2023).";
    let mut kumar = Component::new("kumar", summary)
        .guarantee("policy regret Õ(√T), for convex Lipschitz losses of the history");
    let step = kumar.optional("step", "from the memory's capacity", STEP);
    let adaptive = adaptive(&mut kumar);
    registry.add_gradient_learner(kumar, move |problem, arguments| {
        let recipe = KumarRecipe::new(
            problem.set.convex()?.clone(),
            problem.known_memory()?.clone(),
            problem.known_lipschitz()?,
        );
        KumarRecipe { step: arguments.get(&step), adaptive: arguments.get(&adaptive), ..recipe }
            .build(problem.horizon)
    });
}

fn add_fkm(registry: &mut Registry) {
    let mut fkm = Component::new(
        "fkm",
        "Gradient descent from one probe a round (Flaxman, Kalai and McMahan 2005).",
    )
    .guarantee("regret O(√d·T^(3/4)), for convex Lipschitz losses without memory");
    let probe = fkm.optional("probe", "of order T^(-1/4)", PROBE);
    let step = fkm.optional("step", "of order δ/(d√T)", STEP);
    let (schedule, baseline) = (schedule(&mut fkm), baseline(&mut fkm));
    let switches = fkm.parameter("switches", 0, SWITCHES);
    registry.add_learner(fkm, move |problem: &Problem<'_, Vectors>, arguments| {
        Ok(FkmRecipe {
            problem: problem.convex()?,
            probe: arguments.get(&probe),
            step: arguments.get(&step),
            schedule: arguments.get(&schedule),
            baseline: baseline(arguments)?,
            switches: arguments.get(&switches),
        })
    });
}

fn add_gradu(registry: &mut Registry) {
    let mut gradu = Component::new("gradu", "Delayed descent for losses with memory (Gradu, Hallman and Hazan 2020): Cha's Algorithm 1.")
        .guarantee("policy regret O(T^(3/4)), for smooth convex losses of the last H decisions");
    let window = window(&mut gradu);
    let smoothness = gradu.optional("smoothness", "not smooth", SMOOTHNESS);
    let probe = gradu.optional("probe", "of order T^(-1/4)", PROBE);
    let step = gradu.optional("step", "of order δ/(dH√T)", STEP);
    let (schedule, baseline) = (schedule(&mut gradu), baseline(&mut gradu));
    registry.add_learner(gradu, move |problem: &Problem<'_, Vectors>, arguments| {
        Ok(GraduRecipe {
            problem: problem.convex()?,
            window: problem.window(arguments.get(&window))?,
            smoothness: arguments.get(&smoothness),
            probe: arguments.get(&probe),
            step: arguments.get(&step),
            schedule: arguments.get(&schedule),
            baseline: baseline(arguments)?,
        })
    });
}

fn add_bandit_newton(registry: &mut Registry) {
    let summary = "Bandit Newton Step (Suggala et al. 2024): the base of Cha's Algorithm 2. It probes outside the set.";
    let mut newton = Component::new("bandit-newton", summary).guarantee(
        "regret Õ(d^2.5·κ²·√T) with the cautious step, for κ-convex losses without memory",
    );
    let kappa =
        newton.parameter("kappa", 1.0, "κ: the most by which a loss's Hessian varies, as a ratio");
    let smoothness = newton.optional("smoothness", "not smooth", SMOOTHNESS);
    let probe =
        newton.optional("probe", "the set's inner radius", "the length of the first probes");
    let step = newton.optional("step", "1/(d^1.5·B·√T) for losses that span B", STEP);
    let cautious = newton.parameter(
        "cautious",
        false,
        "whether the default step is the one that the proof needs, some 100 times smaller",
    );
    let baseline = baseline(&mut newton);
    registry.add_learner(newton, move |problem: &Problem<'_, Vectors>, arguments| {
        Ok(BanditNewtonRecipe {
            problem: problem.convex()?,
            kappa: arguments.get(&kappa),
            smoothness: arguments.get(&smoothness),
            probe: arguments.get(&probe),
            step: arguments.get(&step),
            cautious: arguments.get(&cautious),
            baseline: baseline(arguments)?,
        })
    });
}
