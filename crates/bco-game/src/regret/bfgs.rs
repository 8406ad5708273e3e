//! A local minimum of a smooth, unconstrained function that is known by its values.

use bco_core::matrix::Matrix;
use bco_core::{Result, vector};

pub(super) const STEP_LIMIT: usize = 200;

/// The step of the central differences, as a share of `scale`.
const DIFFERENCE: f64 = 1e-6;

/// It stops after so many steps in a row that each gain less than this share of the value.
const LEAST_GAIN: f64 = 1e-6;
const PATIENCE: usize = 3;

const MOST_HALVINGS: i32 = 30;

/// BFGS from `point`, whose first step is at most `scale` long. Unlike gradient descent it follows a narrow valley.
pub(super) fn minimise(
    function: impl Fn(&[f64]) -> Result<f64>,
    mut point: Vec<f64>,
    scale: f64,
) -> Result<Vec<f64>> {
    let gradient_at = |point: &[f64]| -> Result<Vec<f64>> {
        let beside = |axis: usize, step: f64| {
            let mut moved = point.to_vec();
            moved[axis] += step;
            function(&moved)
        };
        let step = DIFFERENCE * scale;
        (0..point.len())
            .map(|axis| Ok((beside(axis, step)? - beside(axis, -step)?) / (2.0 * step)))
            .collect()
    };
    let (mut value, mut gradient) = (function(&point)?, gradient_at(&point)?);
    let first_step = scale / vector::norm(&gradient);
    let Ok(mut inverse_hessian) = Matrix::scaled_identity(point.len(), first_step) else {
        return Ok(point);
    };
    let (mut step, mut image, mut idle) = (point.clone(), point.clone(), 0);
    for _ in 0..STEP_LIMIT {
        inverse_hessian.apply(&gradient, &mut image);
        let mut accepted = None;
        for length in (0..MOST_HALVINGS).map(|halvings| 0.5f64.powi(halvings)) {
            vector::combine(&mut step, &image, &image, |newton, _| -length * newton);
            let mut next = point.clone();
            vector::add_scaled(&mut next, 1.0, &step);
            let next_value = function(&next)?;
            if next_value < value + 1e-4 * vector::dot(&gradient, &step).min(0.0) {
                accepted = Some((next, next_value));
                break;
            }
        }
        let Some((next, next_value)) = accepted else { break };
        idle = if value - next_value < LEAST_GAIN * value.abs() { idle + 1 } else { 0 };
        (point, value) = (next, next_value);
        if idle == PATIENCE {
            break;
        }
        let mut change = std::mem::replace(&mut gradient, gradient_at(&point)?);
        vector::update(&mut change, &gradient, |before, now| now - before);
        let curvature = vector::dot(&step, &change);
        if curvature > 0.0 {
            inverse_hessian.apply(&change, &mut image);
            inverse_hessian.add_outer(
                (1.0 + vector::dot(&change, &image) / curvature) / curvature,
                &step,
                &step,
            );
            inverse_hessian.add_outer(-curvature.recip(), &image, &step);
            inverse_hessian.add_outer(-curvature.recip(), &step, &image);
        }
    }
    Ok(point)
}
