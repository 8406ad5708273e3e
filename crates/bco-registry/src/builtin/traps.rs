//! The adversaries behind the impossibility results and the lower bound.

use bco_adversaries::{
    FirstMoveTrap, Mimic, MyopicArms, MyopicInterval, WalkArms, WalkInterval, WalkScale,
};
use bco_core::set::AnySet;
use bco_core::{Arms, ConvexSet, Error, LinearOracle, LossRange, Recipe, Result, Subsets, check};
use bco_learners::Exp3Recipe;

use crate::{Arguments, Component, Key, Registry, Setting, Vectors};

pub(super) fn register(registry: &mut Registry) {
    add_first_move_trap(registry);

    let (myopic, lag) = myopic_trap();
    registry.add_adversary(myopic, move |setting: &Setting<'_, Arms>, arguments| {
        check::count("the number of arms", setting.set.0, 2, 2)?;
        MyopicArms::with_lag(arguments.get(&lag))
    });
    let (myopic, lag) = myopic_trap();
    registry.add_adversary(myopic, move |setting: &Setting<'_, Vectors>, arguments| {
        require_interval(setting, -1.0, 1.0)?;
        MyopicInterval::with_lag(arguments.get(&lag))
    });

    let mut mimic = Component::new(
        "mimic",
        "Runs a copy of EXP3, and charges each arm the probability that the copy gives it.",
    );
    let exp3 = mimic.parameters_of();
    registry.add_adversary(mimic, move |setting: &Setting<'_, Arms>, arguments| {
        let recipe =
            arguments.apply(&exp3, Exp3Recipe::loss_form(setting.set.0, LossRange::UNIT))?;
        Mimic::new(recipe.build(setting.horizon, setting.seed)?)
    });

    let (walk, scale) = random_walk();
    registry.add_adversary(walk, move |setting: &Setting<'_, Arms>, arguments| {
        WalkArms::new(
            setting.set.0,
            scale(setting.set.0, setting.horizon, arguments)?,
            setting.seed,
        )
    });
    let (walk, scale) = random_walk();
    registry.add_adversary(walk, move |setting: &Setting<'_, Vectors>, arguments| {
        require_interval(setting, 0.0, 1.0)?;
        WalkInterval::new(scale(2, setting.horizon, arguments)?, setting.seed)
    });
}

fn add_first_move_trap(registry: &mut Registry) {
    let trap = Component::new(
        "first-move-trap",
        "A first decision in one half of the set loses 1 in every later round (Theorem 1).",
    )
    .guarantee("a learner that starts in that half with probability p has policy regret p(T - 1)");
    registry.add_adversary(trap.clone(), |setting: &Setting<'_, Arms>, _| {
        let arms = check::count("the number of arms", setting.set.0, 2, check::DIMENSION_LIMIT)?;
        FirstMoveTrap::new(move |&arm| arm < arms.div_ceil(2), &(arms - 1))
    });
    registry.add_adversary(trap.clone(), |setting: &Setting<'_, Subsets>, _| {
        FirstMoveTrap::new(|members: &[bool]| members[0], vec![false; setting.set.0].as_slice())
    });
    registry.add_adversary(trap, |setting: &Setting<'_, Vectors>, _| {
        let mut set = setting.set.convex()?.clone();
        let (middle, mut cost, mut escape) =
            (set.centre()[0], vec![0.0; set.dimension()], set.centre());
        cost[0] = 1.0;
        set.minimise_linear(&cost, &mut escape);
        FirstMoveTrap::new(move |point: &[f64]| point[0] >= middle, escape.as_slice())
    });
}

fn myopic_trap() -> (Component, Key<usize>) {
    let mut trap =
        Component::new("myopic-trap", "The decision that is better now costs double later.");
    let lag = trap.parameter("lag", 1, "m: after how many rounds the cost comes");
    (trap, lag)
}

fn random_walk() -> (Component, impl Fn(usize, u64, &Arguments) -> Result<WalkScale>) {
    let mut walk = Component::new("random-walk", "A multi-scale random walk that hides a small gap, and a cost of 1 for switching.")
        .guarantee("on k arms every learner has policy regret of order k^(1/3)·T^(2/3)/log T or more (Dekel et al. 2014)");
    let gap = walk.optional("gap", "σ·(k/T)^(1/3)", "ε: by how much the best decision is better");
    let step =
        walk.optional("step", "1/(9·log₂T)", "σ: the standard deviation of a step of the walk");
    (walk, move |arms, horizon, arguments| {
        let hardest = WalkScale::hardest(arms, horizon)?;
        Ok(WalkScale {
            gap: arguments.get(&gap).unwrap_or(hardest.gap),
            step: arguments.get(&step).unwrap_or(hardest.step),
        })
    })
}

fn require_interval(setting: &Setting<'_, Vectors>, low: f64, high: f64) -> Result<()> {
    match setting.set.convex()? {
        AnySet::Box(set) if set.sides().eq([(low, high)]) => Ok(()),
        _ => Err(Error::refused(format!(
            "the set must be a box with dimension = 1, low = {low} and high = {high}"
        ))),
    }
}
