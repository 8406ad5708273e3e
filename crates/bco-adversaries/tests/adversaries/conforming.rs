use std::sync::Arc;

use bco_adversaries::conformance::{check, check_vectors};
use bco_adversaries::cost::{ArmCosts, Bowl, HiddenSubset, Linear};
use bco_adversaries::*;
use bco_core::set::{Ball, BoxSet, Simplex};
use bco_core::{ConvexSet, LossRange, Recipe, Result, Stream};
use bco_learners::Exp3Recipe;
use bco_memory::Memory;

use crate::{all_memories, control, fading_memories, points, subsets};

#[test]
fn arm_adversaries_conform() -> Result<()> {
    let arms = [0, 1, 2];
    check(&Bernoulli::with_gap(3, 0.3, 1)?, &arms)?;
    check(&SwitchingCost::new(Bernoulli::new(vec![0.0, 1.0, 0.5], 2)?, 0.7)?, &arms)?;
    check(&MyopicArms::default(), &[0, 1])?;
    check(&FirstMoveTrap::new(|&arm: &usize| arm != 1, &1)?, &arms)?;
    check(&WalkArms::new(3, WalkScale::hardest(3, 150)?, 1)?, &arms)?;
    check(&WalkArms::free_to_switch(3, WalkScale { gap: 0.3, step: 0.5 }, 1)?, &arms)?;
    for form in [Exp3Recipe::gain_form, Exp3Recipe::loss_form] {
        check(&Mimic::new(form(3, LossRange::UNIT).build(150, 0)?)?, &arms)?;
    }
    for memory in fading_memories() {
        for (switches, noise) in [(0, 0.0), (7, 0.2), (99, 0.0)] {
            check(&SwitchingTarget::new(3, 0.4, switches, 100, &memory, noise, 3)?, &arms)?;
        }
    }
    Ok(())
}

#[test]
fn subset_adversaries_conform() -> Result<()> {
    check(&FirstMoveTrap::new(|subset: &[bool]| subset[0], &[false; 3][..])?, &subsets(3))?;
    for memory in fading_memories() {
        let adversary = Lingering::new(HiddenSubset::random(4, 0.3, 1)?, &memory, 0.1, 2)?;
        check(&adversary, &subsets(4))?;
        check(&SwitchingCost::new(adversary, 0.5)?, &subsets(4))?;
    }
    Ok(())
}

fn lingering_costs_conform_on(set: &impl ConvexSet) -> Result<()> {
    let points = points(set);
    for (memory, noise) in fading_memories().iter().zip([0.0, 0.3].into_iter().cycle()) {
        let linear = Lingering::new(Linear::random(set, 0.4, 1)?, memory, noise, 2)?;
        check_vectors(&linear, &points)?;
        check_vectors(&SwitchingCost::new(linear.clone(), 0.2)?, &points)?;
        check_vectors(&SwitchingCost::per_distance(linear, set, 0.2)?, &points)?;
        for target in [Bowl::random_target(set, 3), points[1].clone()] {
            for cost in
                [Bowl::quadratic(set, target.clone(), 0.4)?, Bowl::kinked(set, target, 0.4)?]
            {
                check_vectors(&Lingering::new(cost, memory, noise, 2)?, &points)?;
            }
        }
    }
    Ok(())
}

#[test]
fn lingering_costs_conform() -> Result<()> {
    lingering_costs_conform_on(&Ball::new(3, 2.0)?)?;
    lingering_costs_conform_on(&BoxSet::new([(1.0, 2.0), (-3.0, -0.5)])?)?;
    lingering_costs_conform_on(&Simplex::new(4)?)
}

#[test]
fn adversaries_under_any_memory_conform() -> Result<()> {
    let set = BoxSet::new([(0.0, 1.0), (-2.0, 1.0)])?;
    let points = points(&set);
    for memory in &all_memories() {
        check_vectors(&Tracking::random(&set, memory, 1)?, &points)?;
        let linear = |states: &Ball| Linear::random(states, 1.0, 2);
        check_vectors(&Driven::new(&set, memory, linear, 0.1, 3)?, &points)?;
        for form in [Bowl::quadratic, Bowl::kinked] {
            let bowl = |states: &Ball| form(states, Bowl::random_target(states, 4), 1.0);
            check_vectors(&Driven::new(&set, memory, bowl, 0.1, 3)?, &points)?;
        }
    }
    Ok(())
}

#[test]
fn other_vector_adversaries_conform() -> Result<()> {
    let line = |values: [f64; 3]| values.map(|value| vec![value]);
    check_vectors(&MyopicInterval::default(), &line([-1.0, 0.2, 1.0]))?;
    check_vectors(
        &FirstMoveTrap::new(|x: &[f64]| x[0] > 0.0, &[0.0][..])?,
        &line([-1.0, 0.2, 1.0]),
    )?;
    for seed in 0..4 {
        let adversary = WalkInterval::new(WalkScale { gap: 0.2, step: 0.3 }, seed)?;
        check_vectors(&adversary, &line([0.0, 0.4, 1.0]))?;
    }
    for dimension in [4, 12] {
        let set = Ball::new(dimension, 1.5)?;
        check_vectors(&control(&set)?, &points(&set))?;
    }
    Ok(())
}

#[test]
fn phases_and_deferred_costs_conform() -> Result<()> {
    let costs = [[0.0, 0.5, 1.0], [0.2, -0.4, 0.0]].map(|row| ArmCosts::new(row.to_vec()).unwrap());
    let phases = Phases::new(costs.to_vec(), 61, 0.2, 1)?;
    check(&phases, &[0, 1, 2])?;
    check(&DeferredCost::new(phases, 2.0)?, &[0, 1, 2])?;

    let set = Ball::new(3, 2.0)?;
    let points = points(&set);
    let bowls = points.iter().map(|target| Bowl::kinked(&set, target.clone(), 0.4));
    check_vectors(&Phases::new(bowls.collect::<Result<_>>()?, 100, 0.1, 1)?, &points)?;
    for memory in fading_memories() {
        let linear = Lingering::new(Linear::random(&set, 0.4, 1)?, &memory, 0.3, 2)?;
        check_vectors(&DeferredCost::new(linear, 2.0)?, &points)?;
        let bowl = Lingering::new(Bowl::quadratic(&set, points[1].clone(), 0.4)?, &memory, 0.0, 2)?;
        check_vectors(&DeferredCost::new(bowl, 3.0)?, &points)?;
        let target = SwitchingTarget::new(3, 0.4, 7, 100, &memory, 0.1, 3)?;
        check(&DeferredCost::new(SwitchingCost::new(target, 0.5)?, 2.0)?, &[0, 1, 2])?;
    }
    Ok(())
}

#[test]
fn closures_conform() -> Result<()> {
    let share = |round, past: &[usize], arm: &usize| {
        past.iter().filter(|&earlier| earlier == arm).count() as f64 / (round + 1) as f64
    };
    check(&FromHistory::unbounded(LossRange::UNIT, share), &[0, 1, 2])?;
    [1, 2, 5].into_iter().try_for_each(|window| {
        check(&FromHistory::windowed(window, LossRange::UNIT, share)?, &[0, 1, 2])
    })
}

#[test]
fn prediction_conforms() -> Result<()> {
    let (set, mut examples, mut stream) = (Ball::new(3, 2.0)?, Examples::new(3)?, Stream::new(1));
    for _ in 0..80 {
        let features = [(); 2].map(|()| (stream.index(3) as u32, stream.uniform() - 0.3));
        examples.push(&features, stream.index(2) as f64)?;
    }
    let examples = Arc::new(examples);
    for memory in [Memory::none(), Memory::window(3)?, Memory::discounted(0.5)?] {
        for loss in
            [PredictionLoss::Squared, PredictionLoss::SquaredSigmoid, PredictionLoss::Logistic]
        {
            check_vectors(&Prediction::new(&set, &memory, examples.clone(), loss)?, &points(&set))?;
        }
    }
    Ok(())
}
