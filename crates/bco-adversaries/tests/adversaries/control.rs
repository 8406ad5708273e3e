//! Control, against its recursion written out and the Riccati equation iterated.

use std::sync::Arc;

use bco_adversaries::conformance::check_vectors;
use bco_adversaries::{Adversary, Control, Disturbance, Plant, Recording};
use bco_core::matrix::Matrix;
use bco_core::set::Ball;
use bco_core::{Result, Stream};

use crate::{matrix, plant, points};

fn scalar_plant(transition: f64, input: f64, input_cost: f64) -> Plant {
    let [transition, input, state_cost, input_cost] =
        [transition, input, 1.0, input_cost].map(|value| matrix(&[[value]]));
    Plant::new(transition, input, &state_cost, &input_cost).unwrap()
}

fn recording(rounds: usize, columns: usize) -> Arc<Recording> {
    let mut values = vec![0.0; rounds * columns];
    Stream::new(4).fill_gaussian(&mut values);
    Recording::new(values, columns).unwrap().into()
}

#[test]
fn the_loss_follows_the_recursion() -> Result<()> {
    let (table, set) = (recording(30, 1), Ball::new(2, 1.0)?);
    let w = [&[0.0, 0.0], table.values()].concat();
    let mut control = Control::new(
        &set,
        scalar_plant(1.2, 2.0, 0.3),
        matrix(&[[0.4]]),
        Disturbance::Recorded(table),
        3,
    )?;
    let (mut state, mut stream) = (0.0, Stream::new(1));
    for round in 0..30 {
        let policy = [stream.uniform() - 0.5, stream.uniform() - 0.5];
        let input = -0.4 * state + policy[0] * w[round + 1] + policy[1] * w[round];
        assert!((control.play(&policy) - state * state - 0.3 * input * input).abs() < 1e-9);
        state = 1.2 * state + 2.0 * input + w[round + 2];
    }
    assert_eq!(control.rounds_left(), Some(0));
    Ok(())
}

#[test]
fn every_disturbance_conforms() -> Result<()> {
    let set = Ball::new(8, 1.0)?;
    for disturbance in [
        Disturbance::Gaussian { size: 0.3, persistence: 0.5 },
        Disturbance::Sinusoidal { size: 2.0, period: 7.5 },
        Disturbance::RandomWalk { size: 1.0, rounds: 20 },
        Disturbance::Recorded(recording(400, 2)),
    ] {
        check_vectors(
            &Control::new(&set, plant(), plant().lqr_gain()?, disturbance, 1)?,
            &points(&set),
        )?;
    }
    Ok(())
}

/// With no dynamics, each loss is the square of the last disturbance.
fn squares(disturbance: Disturbance, rounds: usize, seed: u64) -> Vec<f64> {
    let (set, mut losses) = (Ball::new(1, 1.0).unwrap(), vec![0.0; rounds + 1]);
    let mut control =
        Control::new(&set, scalar_plant(0.0, 1.0, 0.0), matrix(&[[0.0]]), disturbance, seed)
            .unwrap();
    control.play_block(&[0.0], &mut losses);
    losses.split_off(1)
}

#[test]
fn disturbances_have_their_stated_size() {
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    for persistence in [0.0, 0.7] {
        let variance = mean(squares(Disturbance::Gaussian { size: 2.0, persistence }, 50_000, 1));
        assert!((variance - 4.0).abs() < 0.2, "{variance}");
    }
    let wave = squares(Disturbance::Sinusoidal { size: 3.0, period: 10.0 }, 20, 1);
    assert!((0..10).all(|round| (wave[round] - wave[round + 10]).abs() < 1e-12));
    assert!((mean(wave) - 4.5).abs() < 1e-12);
    let walk = |seed| squares(Disturbance::RandomWalk { size: 2.0, rounds: 50 }, 50, seed)[49];
    assert!((mean((0..2_000).map(walk).collect()) - 4.0).abs() < 0.5);
}

#[test]
fn the_lqr_gain_is_the_limit_of_the_riccati_recursion() -> Result<()> {
    let (a, b) = (
        matrix(&[[1.0, 1.0, 0.0], [0.0, 1.0, 0.3], [0.2, 0.0, -1.3]]),
        matrix(&[[0.0, 0.1], [1.0, 0.0], [0.0, 0.5]]),
    );
    let (q, r) = (
        matrix(&[[2.0, 0.5, 0.0], [0.5, 1.0, 0.0], [0.0, 0.0, 0.1]]),
        matrix(&[[1.0, 0.2], [0.2, 3.0]]),
    );
    let found = Plant::new(a.clone(), b.clone(), &q, &r)?.lqr_gain()?;
    let (a, b, mut value, mut gain) =
        (a.view(), b.view(), q.view().to_owned(), b.view().transpose().to_owned());
    for _ in 0..2_000 {
        let curvature = Matrix::from_view((r.view() + b.transpose() * &value * b).as_ref())?;
        gain = curvature.inverse()?.view() * b.transpose() * &value * a;
        let closed = a - b * &gain;
        value =
            q.view() + gain.transpose() * r.view() * &gain + closed.transpose() * &value * &closed;
    }
    assert!((found.view() - gain).norm_max() < 1e-9);

    // For A = B = Q = R = 1 the value is the golden ratio, and the gain its inverse.
    let golden = scalar_plant(1.0, 1.0, 1.0).lqr_gain()?.by_rows()[0];
    assert!((golden - (5f64.sqrt() - 1.0) / 2.0).abs() < 1e-12);
    Ok(())
}

#[test]
fn the_context_is_the_jacobian_of_the_outputs_of_a_constant_policy() -> Result<()> {
    let set = Ball::new(8, 1.0)?;
    let start = crate::control(&set)?;
    for policy in points(&set) {
        // The loss is ‖y + J·M‖², so its second difference about the policy 0 is 2‖J·M‖².
        let opposite = Vec::from_iter(policy.iter().map(|entry| -entry));
        let [mut ahead, mut idle, mut behind] = [(); 3].map(|()| start.clone());
        for _ in 0..20 {
            let mut moved = [0.0; 4];
            for &(index, slope) in idle.context() {
                moved[index as usize / 8] += slope * policy[index as usize % 8];
            }
            let difference =
                ahead.play(&policy) + behind.play(&opposite) - 2.0 * idle.play(&[0.0; 8]);
            assert!(
                (difference - 2.0 * moved.iter().map(|output| output * output).sum::<f64>()).abs()
                    < 1e-10
            );
        }
    }
    Ok(())
}

#[test]
fn linear_feedback_meets_the_same_disturbances() -> Result<()> {
    let mut control = crate::control(&Ball::new(4, 1.0)?)?;
    let (mut feedback, gain) = (control.linear_feedback()?, control.gain().by_rows());
    assert!((0..100).all(|_| (control.play(&[0.0; 4]) - feedback.play(&gain)).abs() < 1e-12));
    Ok(())
}
