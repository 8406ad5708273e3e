//! The arm learners, against the textbook O(k) forms of their updates and against their bounds.

mod blum_mansour;
mod exp3;
mod guarantees;
mod hedge;
mod tsallis_inf;
mod tsallis_switch;
mod ucb;

use bco_core::{ArmLearner, Stream};

fn chances(learner: &impl ArmLearner) -> Vec<f64> {
    (0..learner.arms()).map(|arm| learner.probability(arm)).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{found:?} is not {expected:?}");
}

fn softmax(logarithms: &[f64]) -> Vec<f64> {
    let largest = logarithms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = logarithms.iter().map(|value| (value - largest).exp()).sum();
    logarithms.iter().map(|value| (value - largest).exp() / total).collect()
}

/// Arm i loses 1 with a chance that rises from 0.3 towards 0.7, starting at `best`.
fn mean_loss(arm: usize, best: usize, arms: usize) -> f64 {
    0.3 + 0.4 * ((arm + arms - best) % arms) as f64 / arms as f64
}

/// Plays such rounds, and returns the pseudo-regret.
fn play(learner: &mut impl ArmLearner<Context = ()>, best: usize, rounds: u64, seed: u64) -> f64 {
    let mut coins = Stream::new(seed);
    let mut round = || {
        let mean = mean_loss(*learner.decide(&()), best, learner.arms());
        learner.observe(f64::from(coins.uniform() < mean)).unwrap();
        mean - 0.3
    };
    (0..rounds).map(|_| round()).sum()
}
