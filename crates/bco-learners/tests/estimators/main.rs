//! Exact tests of the gradient and Newton learners.
//!
//! The 2d signed axes have the sphere's moments up to degree 3, so on a quadratic loss an estimator's
//! mean is a plain average over them.

mod affine_newton;
mod bandit_newton;
mod fkm;
mod gaussian_search;
mod gradu;
mod grid_kernel;
mod hazan_kale;
mod mcmahan_blum;
mod ogd;
mod residual_feedback;

use bco_core::set::Ball;
use bco_core::{ConvexProblem, LossRange, Stream};
use faer::{Col, ColRef, Mat};

/// ½xᵀQx + bᵀx + 0.7.
struct Quadratic {
    hessian: Mat<f64>,
    linear: Col<f64>,
}

impl Quadratic {
    fn random(size: usize, seed: u64) -> Self {
        let mut stream = Stream::new(seed);
        let root = Mat::from_fn(size, size, |_, _| stream.gaussian());
        Self {
            hessian: &root * root.transpose(),
            linear: Col::from_fn(size, |_| stream.gaussian()),
        }
    }

    fn at(&self, point: &[f64]) -> f64 {
        let point = ColRef::from_slice(point);
        0.5 * (point.transpose() * &self.hessian * point) + self.linear.transpose() * point + 0.7
    }

    fn gradient(&self, point: &[f64]) -> Col<f64> {
        &self.hessian * ColRef::from_slice(point) + &self.linear
    }
}

fn signed_axes(size: usize) -> Vec<Vec<f64>> {
    let axis = |index: usize| {
        (0..size).map(|at| if at == index / 2 { [1.0, -1.0][index % 2] } else { 0.0 }).collect()
    };
    (0..2 * size).map(axis).collect()
}

/// A problem so roomy that no step is projected.
fn roomy(size: usize) -> ConvexProblem<Ball> {
    ConvexProblem::new(Ball::new(size, 1e3).unwrap(), LossRange::UNIT, 1.0).unwrap()
}

fn moved(from: &[f64], to: &[f64]) -> Col<f64> {
    ColRef::from_slice(to) - ColRef::from_slice(from)
}
