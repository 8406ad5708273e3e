use bco_adversaries::{Bernoulli, Examples, Prediction, PredictionLoss, Tracking};
use bco_core::set::Ball;
use bco_core::{Arms, Subsets};
use bco_game::regret::*;
use bco_memory::Memory;

use crate::*;

#[track_caller]
fn refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("it must be refused").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn intractable_requests_are_refused_at_construction() -> Result<()> {
    let (unbounded, arms) = (arbitrary(None, 1), Decisions::arms(Arms(3))?);
    refused(BestSwitching::new(&unbounded, &arms, 1 << 50, 1 << 49), "unbounded memory");
    refused(BestSwitching::new(&arbitrary(Some(30), 1), &arms, 1_000, 20), "window of 30");
    refused(BestSwitching::new(&arbitrary(Some(2), 1), &arms, 1 << 40, 2), "steps");
    refused(BestSwap::new(&unbounded, Arms(8), 1_000), "copies of the adversary");
    refused(BestSwap::new(&arbitrary(Some(2), 1), Arms(20), 1_000), "swap regret over 20 arms");
    refused(BestSwap::internal(&unbounded, Arms(10_000_000), 9), "intractable");
    let on_subsets = FromHistory::<[bool]>::unbounded(LossRange::UNIT, |_, _, _| 0.0);
    for elements in [40, 5_000] {
        let subsets = Decisions::subsets(Subsets(elements))?;
        refused(BestConstant::new(&on_subsets, &subsets, 1_000), "intractable");
        refused(BestSubstitute::new(&on_subsets, &subsets, 1_000), "intractable");
        refused(BestSwitching::new(&on_subsets, &subsets, 1_000, 1), "intractable");
    }
    Ok(())
}

#[test]
fn unsupported_requests_are_refused_at_construction() -> Result<()> {
    let ball = Ball::new(2, 1.0)?;
    let vectors = Decisions::convex(ball.clone());
    let opaque = FromHistory::<[f64]>::unbounded(LossRange::UNIT, |_, _, _| 0.0);
    refused(
        BestConstant::new(&opaque, &Decisions::convex(Ball::new(1_001, 1.0)?), 10),
        "without a gradient",
    );
    let kinked = Tracking::random(&ball, &Memory::window(2)?, 1)?;
    refused(BestSubstitute::new(&kinked, &vectors, 10), "affine or quadratic");
    refused(BestSwitching::new(&kinked, &vectors, 10, 1), "finitely many");
    refused(BestTransformation::new(&kinked, Vec::new(), 10), "number of maps");
    refused(BestConstant::new(&kinked, &vectors, 0), "horizon");

    let mut examples = Examples::new(2)?;
    examples.push(&[(0, 1.0)], 1.0)?;
    let short = Prediction::new(&ball, &Memory::none(), examples.into(), PredictionLoss::Squared)?;
    refused(BestConstant::new(&short, &vectors, 2), "has only 1");
    refused(BestSwap::new(&Bernoulli::with_gap(2, 0.1, 1)?, Arms(3), 10), "cannot score");
    Ok(())
}

#[test]
fn a_benchmark_without_runs_or_with_a_bad_loss_is_refused() -> Result<()> {
    let (arms, checkpoints) = (Decisions::arms(Arms(2))?, Checkpoints::last(10)?);
    let spoiled =
        |round, _: &[usize], &arm: &usize| if (round, arm) == (5, 1) { f64::NAN } else { 0.5 };
    let adversary = FromHistory::windowed(2, LossRange::UNIT, spoiled)?;
    let benchmark =
        |comparator: &mut dyn Comparator<_>| comparator.benchmark(&adversary, &checkpoints);
    refused(benchmark(&mut BestSwap::new(&adversary, Arms(2), 10)?), "must watch");
    refused(benchmark(&mut BestConstant::new(&adversary, &arms, 10)?), "NaN");
    refused(benchmark(&mut BestSwitching::new(&adversary, &arms, 10, 1)?), "NaN");
    Ok(())
}
