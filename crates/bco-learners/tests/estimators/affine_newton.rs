use bco_core::set::Ball;
use bco_core::{Baseline, Learner, LossRange, Recipe};
use bco_learners::{AffineNewton, AffineNewtonRecipe};
use faer::{Col, ColRef, Mat};

use crate::{Quadratic, moved};

const WINDOW: usize = 3;
const STEP: f64 = 0.05;

fn build(seed: u64) -> AffineNewton<Ball> {
    let recipe = AffineNewtonRecipe::new(Ball::new(2, 1e3).unwrap(), LossRange::UNIT, WINDOW, 2);
    AffineNewtonRecipe { probe: Some(0.5), step: Some(STEP), baseline: Baseline::OFF, ..recipe }
        .build(100, seed)
        .unwrap()
}

fn jacobian(round: usize) -> Mat<f64> {
    Mat::from_fn(2, 2, |row, column| {
        6.0 * ((1 + round + 3 * row) as f64 * (1 + column) as f64).sin()
    })
}

fn decide(learner: &mut AffineNewton<Ball>, round: usize) -> Vec<f64> {
    let entries = [0, 1, 2, 3].map(|index| (index as u32, jacobian(round)[(index / 2, index % 2)]));
    learner.decide(&entries).to_vec()
}

#[test]
fn the_mean_estimate_is_the_sum_of_the_partial_gradients() {
    // The probes are independent and narrow from round to round, so each must be undone by its own matrix.
    let (loss, draws) = (Quadratic::random(2 * WINDOW, 2), 40_000);
    let mut mean = Col::<f64>::zeros(2);
    for seed in 0..draws {
        let (mut learner, mut played) = (build(seed), Vec::new());
        for round in 0..2 * WINDOW {
            played.extend(decide(&mut learner, round));
            let is_last = round + 1 == 2 * WINDOW;
            learner
                .observe(if is_last { loss.at(&played[2 * WINDOW..]) - 0.7 } else { 0.0 })
                .unwrap();
        }
        mean += ColRef::from_slice(learner.last_estimate()) / draws as f64;
    }
    let partials = loss.gradient(&[0.0; 2 * WINDOW]);
    let expected =
        Col::from_fn(2, |axis| (0..WINDOW).map(|slot| partials[2 * slot + axis]).sum::<f64>());
    assert!(
        (&mean - &expected).norm_max() < 0.1 * expected.norm_max(),
        "{mean:?} is not {expected:?}"
    );
}

#[test]
fn the_step_is_a_newton_step_on_the_oldest_round() {
    let (mut learner, mut precision, mut estimates) =
        (build(1), Mat::<f64>::identity(2, 2) * 4.0, Vec::new());
    for round in 0..20 {
        let (before, played) = (learner.centre().to_vec(), decide(&mut learner, round));
        let probe = moved(&before, &played);
        assert!((probe.transpose() * &precision * &probe - 1.0).abs() < 1e-9);
        learner.observe((round as f64).cos()).unwrap();
        estimates.push(ColRef::from_slice(learner.last_estimate()).to_owned());
        if let Some(oldest) = (round + 1).checked_sub(WINDOW) {
            precision += jacobian(oldest).transpose() * jacobian(oldest) * STEP;
            let step = &precision * moved(learner.centre(), &before);
            assert!((step - &estimates[oldest] * STEP).norm_max() < 1e-9);
        }
    }
}
