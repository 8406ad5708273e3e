//! Projection in the norm of a precision A, from its covariance P = A⁻¹ alone.
//!
//! The projection of z is z − Pν, where the multiplier ν minimises ½νᵀPν − νᵀz + σ(ν) and σ is the
//! set's support function.

use std::iter::zip;

use serde::{Deserialize, Serialize};

use super::interval::clamp;
use crate::matrix::Factor;
use crate::{Result, check, vector};

const VECTORS: usize = 6;
const TOLERANCE: f64 = 1e-13;
const SWEEP_LIMIT: usize = 200;
const STEP_LIMIT: usize = 20_000;

/// Working space for [`ConvexSet::project_in_norm`](super::ConvexSet::project_in_norm).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NormScratch([Vec<f64>; VECTORS]);

impl NormScratch {
    /// Space for points of `dimension` coordinates.
    pub fn new(dimension: usize) -> Self {
        Self(std::array::from_fn(|_| vec![0.0; dimension]))
    }

    /// Refuses space made for another dimension.
    pub fn check(&self, dimension: usize) -> Result<()> {
        self.0.iter().try_for_each(|vector| check::length("the scratch space", vector, dimension))
    }
}

/// Accelerated proximal gradient on the multiplier, restarted whenever the momentum misleads. The
/// proximal step is one Euclidean projection, so this serves any set. `radius` is its outer radius.
pub(super) fn by_dual_descent(
    mut project: impl FnMut(&mut [f64]),
    radius: f64,
    point: &mut [f64],
    factor: &Factor,
    scratch: &mut NormScratch,
) {
    let [multiplier, ahead, primal, feasible, whitened, _] = &mut scratch.0;
    feasible.copy_from_slice(point);
    project(feasible);
    let tolerance = TOLERANCE * (radius + vector::norm(point));
    let is_outside = vector::squared_distance(point, feasible).sqrt() > tolerance;
    let curvature = if is_outside { eigenvalue_bound(factor, whitened) } else { 0.0 };
    if curvature.is_normal() {
        // Multipliers are stored times the curvature, in the units of a point.
        multiplier.fill(0.0);
        ahead.fill(0.0);
        let mut momentum = 1.0_f64;
        for _ in 0..STEP_LIMIT {
            factor.apply_covariance(ahead, whitened, primal);
            vector::update(primal, point, |pull, start| start - pull / curvature);
            vector::combine(feasible, primal, ahead, |primal, ahead| primal + ahead);
            project(feasible);
            let descent = &mut *primal;
            vector::update(descent, feasible, |primal, feasible| primal - feasible);
            if vector::norm(descent) <= tolerance {
                break;
            }
            vector::add_scaled(ahead, 1.0, descent);
            if vector::dot(descent, ahead) < vector::dot(descent, multiplier) {
                momentum = 1.0;
            }
            let next_momentum = 0.5 + (0.25 + momentum * momentum).sqrt();
            let carry = (momentum - 1.0) / next_momentum;
            for (ahead, multiplier) in zip(&mut *ahead, &mut *multiplier) {
                (*multiplier, *ahead) = (*ahead, *ahead + carry * (*ahead - *multiplier));
            }
            momentum = next_momentum;
        }
    }
    point.copy_from_slice(feasible);
}

/// A bound on the largest eigenvalue of P = SSᵀ, which sets the step. The trace is tight when one
/// direction dominates, and the largest row sum times the largest column sum of |S| when none does.
fn eigenvalue_bound(factor: &Factor, row_sums: &mut [f64]) -> f64 {
    row_sums.fill(0.0);
    let mut column_sum = 0.0_f64;
    for column in factor.matrix().each_column() {
        vector::update(row_sums, column, |sum, entry| sum + entry.abs());
        column_sum = column_sum.max(vector::l1_norm(column));
    }
    factor.norm().powi(2).min(column_sum * row_sums.iter().copied().fold(0.0, f64::max))
}

/// Exact minimisation over one multiplier at a time. Only coordinates at a bound cost anything, and
/// one such coordinate takes one step. Strongly coupled ones are left to [`by_dual_descent`].
pub(super) fn onto_box(
    side: impl Fn(usize) -> (f64, f64),
    radius: f64,
    point: &mut [f64],
    factor: &Factor,
    scratch: &mut NormScratch,
) {
    let project = |point: &mut [f64]| {
        point.iter_mut().enumerate().for_each(|(index, value)| *value = clamp(*value, side(index)))
    };
    let [multipliers, row, column, _, _, start] = &mut scratch.0;
    start.copy_from_slice(point);
    multipliers.fill(0.0);
    let tolerance = TOLERANCE * (radius + vector::norm(point));
    for _ in 0..SWEEP_LIMIT {
        let mut settled = true;
        for (index, side) in (0..point.len()).map(&side).enumerate() {
            if multipliers[index] == 0.0 && clamp(point[index], side) == point[index] {
                continue;
            }
            zip(&mut *row, factor.matrix().view().row(index).iter())
                .for_each(|(out, &entry)| *out = entry);
            let variance = vector::dot(row, row);
            let released = point[index] + variance * multipliers[index];
            let shift = point[index] - clamp(released, side);
            if shift.abs() > tolerance && variance.is_normal() {
                settled = false;
                factor.matrix().apply(row, column);
                vector::add_scaled(point, -shift / variance, column);
                multipliers[index] = (released - clamp(released, side)) / variance;
            }
        }
        if settled {
            return project(point);
        }
    }
    point.copy_from_slice(start);
    by_dual_descent(project, radius, point, factor, scratch);
}
