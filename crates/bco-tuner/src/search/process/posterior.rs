//! Conditions a kernel on values, and predicts from them.

use std::iter::zip;

use bco_core::vector;

use super::cholesky::Cholesky;
use super::kernel::Kernel;
use super::lanes::{LANES, Lanes, lanes, weighted_sum};
use crate::search::buffer::Buffer;
use crate::search::evidence::Layout;

/// The lasting values of up to sixteen points, on the warped scale.
#[derive(Debug, Default)]
pub(crate) struct Prediction {
    pub mean: Lanes,
    /// The standard deviation of each value, and of its difference from the first.
    pub deviation: Lanes,
    pub difference_deviation: Lanes,
    /// The correlation of each value with that difference.
    pub alignment: Lanes,
}

/// The kernel's first inputs have values. Any further ones that are in the factor are still awaited.
#[derive(Debug, Clone, Default)]
pub(super) struct Posterior {
    pub kernel: Kernel,
    pub factor: Cholesky,
    /// The values and the prior means, each times the factor's inverse.
    values: Buffer<f64>,
    means: Buffer<f64>,
    /// The units of the values in one unit of the kernel.
    pub scale: f64,
    /// The covariance's inverse times the residuals.
    pub weights: Buffer<f64>,
    columns: Buffer<Lanes>,
}

impl Posterior {
    pub fn with_capacity(layout: &Layout, inputs: usize) -> Self {
        let [values, means, weights] = [inputs; 3].map(Buffer::with_capacity);
        Self {
            kernel: Kernel::with_capacity(layout, inputs + LANES),
            factor: Cholesky::with_capacity(inputs),
            values,
            means,
            scale: 1.0,
            weights,
            columns: Buffer::with_capacity(inputs + LANES),
        }
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Drops all inputs but the first.
    pub fn truncate(&mut self, inputs: usize) {
        self.kernel.truncate(inputs);
        self.factor.truncate(inputs);
        self.values.truncate(inputs);
        self.means.truncate(inputs);
    }

    /// Takes the `values` of the inputs that have been pushed, and chooses the likeliest scale.
    pub fn condition(&mut self, values: impl Iterator<Item = f64>) {
        self.extend_factor();
        for value in values {
            let value = self.factor.solve_next(&self.values, value);
            let mean = self.factor.solve_next(&self.means, self.kernel.inputs[self.len()].mean);
            self.values.push(value);
            self.means.push(mean);
        }
        // The likelihood's derivative in the scale is zero at the root of a quadratic.
        let (squares, freedom) = (vector::dot(&self.values, &self.values), self.freedom());
        let products = vector::dot(&self.values, &self.means);
        let scale =
            ((products * products + 4.0 * squares * freedom).sqrt() - products) / (2.0 * freedom);
        self.scale = if scale.is_normal() { scale } else { 1.0 };
    }

    fn extend_factor(&mut self) {
        while self.factor.len() < self.kernel.len() {
            let batch = self.factor.len()..self.kernel.len().min(self.factor.len() + LANES);
            let noise =
                lanes(|lane| self.kernel.inputs[(batch.start + lane).min(batch.end - 1)].noise);
            self.columns.resize(batch.end, [0.0; LANES]);
            self.kernel.covariances(batch.clone(), &mut self.columns);
            self.factor.extend(&mut self.columns, &noise[..batch.len()]);
        }
    }

    /// One value is spent on the level.
    fn freedom(&self) -> f64 {
        self.len().saturating_sub(1) as f64
    }

    /// The negative logarithm of the marginal likelihood under a flat prior on the level, up to a constant.
    pub fn misfit(&self) -> f64 {
        let residual = |value: f64, mean: f64| (value / self.scale - mean).powi(2);
        0.5 * vector::sum_by(&self.values, &self.means, residual)
            + self.freedom() * self.scale.ln()
            + self.factor.log_determinant()
            - 0.5 * self.kernel.terms.constant.ln()
    }

    /// By how many standard deviations the last value lay above its forecast, had the scale been `scale`.
    pub fn last_score(&self, scale: f64) -> f64 {
        self.values[self.len() - 1] / scale - self.means[self.len() - 1]
    }

    /// Prepares for predictions.
    pub fn solve_weights(&mut self) {
        self.weights.clear();
        let residuals =
            zip(&*self.values, &*self.means).map(|(value, mean)| value / self.scale - mean);
        self.weights.extend(residuals);
        self.factor.solve_transposed(&mut self.weights);
    }

    /// Lowers the variances as if the input just pushed had turned out as forecast. Returns the mean
    /// and standard deviation of that forecast.
    pub fn await_last(&mut self) -> (f64, f64) {
        let index = self.kernel.len() - 1;
        let input = self.kernel.inputs[index];
        self.columns.resize(index + 1, [0.0; LANES]);
        self.kernel.covariances(index..index + 1, &mut self.columns);
        let mean = input.mean + weighted_sum(&self.weights, &self.columns)[0];
        self.factor.extend(&mut self.columns, &[input.noise]);
        (self.scale * mean, self.scale * self.factor.deviation(index))
    }

    /// Predicts the inputs just pushed, and drops them. The deviations cost far more than the means.
    pub fn predict(&mut self, needs_deviations: bool) -> Prediction {
        let Self { kernel, factor, weights, columns, scale, .. } = self;
        let (known, last, scale) = (factor.len(), kernel.len() - 1 - factor.len(), *scale);
        columns.resize(if needs_deviations { kernel.len() } else { weights.len() }, [0.0; LANES]);
        kernel.covariances(known..kernel.len(), columns);
        let priors = lanes(|lane| kernel.inputs[known + lane.min(last)].mean);
        kernel.truncate(known);
        vector::dispatch(
            LANES,
            #[inline(always)]
            || {
                let learnt = weighted_sum(weights, columns);
                let mean = lanes(|lane| scale * (priors[lane] + learnt[lane]));
                if !needs_deviations {
                    return Prediction { mean, ..Prediction::default() };
                }
                factor.solve_lanes(columns);
                let (solved, prior) = columns.split_at(known);
                let mut own = lanes(|lane| prior[lane.min(last)][lane]);
                let mut apart = lanes(|lane| own[lane] - 2.0 * prior[0][lane] + own[0]);
                for column in solved {
                    let gap = lanes(|lane| column[lane] - column[0]);
                    own = lanes(|lane| own[lane] - column[lane] * column[lane]);
                    apart = lanes(|lane| apart[lane] - gap[lane] * gap[lane]);
                }
                let (own, apart) = (
                    own.map(|variance| variance.max(0.0)),
                    apart.map(|variance| variance.max(0.0)),
                );
                let covariance = lanes(|lane| (own[lane] - own[0] + apart[lane]) / 2.0);
                Prediction {
                    mean,
                    deviation: lanes(|lane| scale * own[lane].sqrt()),
                    difference_deviation: lanes(|lane| scale * apart[lane].sqrt()),
                    alignment: lanes(|lane| {
                        covariance[lane] / ((own[lane] * apart[lane]).sqrt() + 1e-300)
                    }),
                }
            },
        )
    }
}
