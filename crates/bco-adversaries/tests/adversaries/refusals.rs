use bco_adversaries::cost::{Bowl, HiddenSubset, Linear};
use bco_adversaries::*;
use bco_core::set::{Ball, Simplex};
use bco_core::{LossRange, Recipe, Result};
use bco_learners::Exp3Recipe;
use bco_memory::Memory;

use crate::{all_memories, control, matrix, plant};

#[track_caller]
fn refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("it must be refused").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn bad_parameters_are_refused_with_their_cause() -> Result<()> {
    let (ball, none) = (Ball::new(4, 1.0)?, Memory::none());
    let cost = Linear::random(&ball, 1.0, 1)?;
    refused(Bernoulli::new(vec![0.5, f64::NAN], 1), "each chance");
    refused(Bernoulli::with_gap(0, 0.1, 1), "number of arms");
    refused(Linear::new(&Simplex::new(2)?, vec![1.0, 1.0]), "same cost");
    refused(Bowl::kinked(&ball, vec![1.0; 4], 1.0), "target must lie");
    refused(HiddenSubset::random(usize::MAX, 1.0, 1), "number of elements");
    refused(Lingering::new(cost.clone(), &none, -1.0, 1), "noise");
    refused(Lingering::new(cost, &all_memories()[6], 0.0, 1), "Driven");
    refused(SwitchingTarget::new(2, 0.1, 10, 10, &none, 0.0, 1), "number of switches");
    refused(SwitchingCost::new(MyopicArms::default(), -1.0), "switching cost");
    refused(WalkScale::hardest(8, 7), "horizon");
    refused(FirstMoveTrap::new(|_: &usize| true, &0), "escape");
    refused(Mimic::new(Exp3Recipe::loss_form(2, LossRange::new(1.0, 2.0)?).build(9, 0)?), "0 to 1");
    refused(control(&Ball::new(5, 1.0)?), "multiple of");
    let wave = Disturbance::Sinusoidal { size: 1.0, period: 9.0 };
    refused(Control::new(&ball, plant(), matrix(&[[0.0; 2]; 2]), wave, 1), "stabilise");
    let narrow = Disturbance::Recorded(Recording::new(vec![1.0; 3], 1)?.into());
    refused(Control::new(&ball, plant(), plant().lqr_gain()?, narrow, 1), "each of the 2 states");
    let (one, unreached) = (matrix(&[[1.0]]), matrix(&[[0.0]]));
    refused(
        Plant::new(matrix(&[[2.0]]), unreached, &one, &one)?.lqr_gain(),
        "no feedback stabilises",
    );
    refused(Plant::new(one.clone(), one.clone(), &matrix(&[[-1.0]]), &one), "the state cost Q");
    refused(Recording::new(vec![1.0; 3], 2), "whole rows");
    refused(Portfolio::new(Recording::new(vec![1.0, 0.0], 2)?.into(), 0.0), "price relative");
    refused(Portfolio::new(Recording::new(vec![1.0, 1.0], 2)?.into(), 1.0), "cost");
    Ok(())
}

#[test]
fn a_decision_that_does_not_exist_loses_nan() -> Result<()> {
    let (ball, none, scale) = (Ball::new(4, 1.0)?, Memory::none(), WalkScale::hardest(2, 100)?);
    let losses = [
        Bernoulli::with_gap(2, 0.1, 1)?.play(&2),
        MyopicArms::default().play(&2),
        WalkArms::new(2, scale, 1)?.play(&2),
        SwitchingTarget::new(2, 0.1, 1, 10, &none, 0.0, 1)?.play(&2),
        Mimic::new(Exp3Recipe::loss_form(2, LossRange::UNIT).build(9, 0)?)?.play(&2),
        MyopicInterval::default().play(&[]),
        WalkInterval::new(scale, 1)?.play(&[0.0; 2]),
        Lingering::new(Linear::random(&ball, 1.0, 1)?, &none, 0.0, 1)?.play(&[0.0]),
        Lingering::new(HiddenSubset::random(2, 1.0, 1)?, &none, 0.0, 1)?.play(&[true]),
        Driven::new(&ball, &none, |states| Linear::random(states, 1.0, 1), 0.0, 1)?.play(&[0.0]),
        control(&ball)?.play(&[0.0]),
        LossTable::new(Recording::new(vec![1.0; 2], 2)?.into())?.play(&2),
        Portfolio::new(Recording::new(vec![1.0; 2], 2)?.into(), 0.1)?.play(&[1.0]),
    ];
    assert!(losses.iter().all(|loss| loss.is_nan()), "{losses:?}");
    Ok(())
}
