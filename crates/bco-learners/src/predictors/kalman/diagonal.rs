use bco_core::{Features, Result, check};
use serde::{Deserialize, Serialize};

use super::measurement::Measurement;

/// An independent Gaussian estimate of each weight of a linear model: a diagonal Kalman filter.
///
/// The prior is on a whole score and is shared among a row's features, so one setting serves rows of
/// two features and of forty.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DiagonalFilter {
    score_variance: f64,
    weights: Vec<Estimate>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Estimate {
    mean: f64,
    /// The precision gained over the prior's.
    precision: f64,
}

impl DiagonalFilter {
    pub fn new(dimension: usize, score_variance: f64) -> Self {
        Self { score_variance, weights: vec![Estimate::default(); dimension] }
    }

    pub fn reset(&mut self) {
        self.weights.fill(Estimate::default());
    }

    #[inline]
    pub fn mean(&self, coordinate: u32) -> f64 {
        self.weights[coordinate as usize].mean
    }

    #[inline]
    pub fn predict(&self, row: &Features) -> f64 {
        row.iter().map(|&(coordinate, value)| value * self.mean(coordinate)).sum()
    }

    /// Learns from a reading of `row`'s score, keeping each mean within its `radius` of zero.
    ///
    /// Weights kept elsewhere add `other_variance` to the score. Returns the variance of the whole.
    #[inline]
    pub fn update(
        &mut self,
        row: impl Iterator<Item = (u32, f64)> + Clone,
        measurement: Measurement,
        other_variance: f64,
        radius: impl Fn(usize) -> f64,
    ) -> f64 {
        let squared_length: f64 = row.clone().map(|(_, value)| value * value).sum();
        let prior = squared_length.max(1.0) / self.score_variance;
        let variance = row.clone().fold(other_variance, |sum, (coordinate, value)| {
            sum + value * value / (prior + self.weights[coordinate as usize].precision)
        });
        let (pull, precision) = measurement.weigh(variance);
        for (coordinate, value) in row {
            let (estimate, radius) =
                (&mut self.weights[coordinate as usize], radius(coordinate as usize));
            estimate.mean = (estimate.mean + pull * value / (prior + estimate.precision))
                .clamp(-radius, radius);
            estimate.precision += precision * value * value;
        }
        variance
    }

    pub fn check(&self, dimension: usize) -> Result<()> {
        check::positive("the prior variance", self.score_variance)?;
        check::length("the estimates", &self.weights, dimension)?;
        self.weights.iter().try_for_each(|&Estimate { mean, precision }| {
            check::vector("an estimate", &[mean, precision], 2)?;
            check::that("an estimate's precision", precision, precision >= 0.0, "zero or more")
                .map(drop)
        })
    }
}
