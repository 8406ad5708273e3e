use bco_core::{Result, check, vector};
use serde::{Deserialize, Serialize};

use crate::predictors::INTERCEPT;

/// The prior variance of the intercept, which may lie several units from the start.
const INTERCEPT_VARIANCE: f64 = 10.0;

/// The prior variance of each other weight.
const WEIGHT_VARIANCE: f64 = 0.3;

/// A Gaussian estimate of the first few weights together: a full Kalman filter.
///
/// Numeric features are in most rows and move together, which a diagonal filter learns slowly.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FullFilter {
    means: Vec<f64>,
    covariance: Vec<f64>,
    /// Each weight's covariance with the score last given to `score_variance`.
    with_score: Vec<f64>,
}

impl FullFilter {
    pub fn new(size: usize) -> Self {
        let mut covariance = vec![0.0; size * size];
        covariance.iter_mut().step_by(size + 1).for_each(|variance| *variance = WEIGHT_VARIANCE);
        covariance[INTERCEPT] = INTERCEPT_VARIANCE;
        Self { means: vec![0.0; size], covariance, with_score: vec![0.0; size] }
    }

    #[inline]
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// Process noise on the intercept, so that it keeps moving.
    #[inline]
    pub fn add_intercept_variance(&mut self, variance: f64) {
        self.covariance[INTERCEPT] += variance;
    }

    /// The variance of `row`'s score. The next update is for this row.
    #[inline]
    pub fn score_variance(&mut self, row: impl Iterator<Item = (u32, f64)> + Clone) -> f64 {
        let size = self.means.len();
        self.with_score.fill(0.0);
        for (coordinate, value) in row.clone() {
            let column = &self.covariance[coordinate as usize * size..][..size];
            vector::add_scaled(&mut self.with_score, value, column);
        }
        row.map(|(coordinate, value)| value * self.with_score[coordinate as usize]).sum()
    }

    /// Applies a weighed measurement, keeping each mean within its `radius` of zero.
    #[inline]
    pub fn update(&mut self, (pull, precision): (f64, f64), radius: impl Fn(usize) -> f64) {
        let columns = self.covariance.chunks_exact_mut(self.means.len());
        for (coordinate, (mean, column)) in self.means.iter_mut().zip(columns).enumerate() {
            let (with_score, radius) = (self.with_score[coordinate], radius(coordinate));
            *mean = (*mean + pull * with_score).clamp(-radius, radius);
            vector::add_scaled(column, -precision * with_score, &self.with_score);
        }
    }

    pub fn check(&self, dimension: usize) -> Result<()> {
        let size = check::count("the number of joint weights", self.means.len(), 1, dimension)?;
        check::vector("the joint means", &self.means, size)?;
        check::vector("the joint covariance", &self.covariance, size * size)?;
        check::length("the covariances with a score", &self.with_score, size)
    }
}
