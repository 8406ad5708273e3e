//! A Cholesky factor that grows by rows. It has the same bits however the rows were grouped.

use bco_core::vector;

use super::lanes::{LANES, Lanes, lanes, weighted_sum};
use crate::search::buffer::Buffer;

#[derive(Debug, Clone, Default)]
pub(super) struct Cholesky {
    /// The rows below the diagonal, one after another.
    lower: Buffer<f64>,
    inverse_diagonal: Buffer<f64>,
}

impl Cholesky {
    pub fn with_capacity(rows: usize) -> Self {
        let lower = Buffer::with_capacity(start(rows));
        Self { lower, inverse_diagonal: Buffer::with_capacity(rows) }
    }

    pub fn len(&self) -> usize {
        self.inverse_diagonal.len()
    }

    pub fn truncate(&mut self, rows: usize) {
        self.lower.truncate(start(rows));
        self.inverse_diagonal.truncate(rows);
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[f64] {
        &self.lower[start(index)..][..index]
    }

    #[inline(always)]
    fn eliminate(&self, index: usize, columns: &mut [Lanes]) {
        let known = weighted_sum(self.row(index), columns);
        let (entry, scale) = (columns[index], self.inverse_diagonal[index]);
        columns[index] = lanes(|lane| (entry[lane] - known[lane]) * scale);
    }

    /// Multiplies each lane of the first rows of `columns` by the factor's inverse.
    #[inline(always)]
    pub fn solve_lanes(&self, columns: &mut [Lanes]) {
        for index in 0..self.len() {
            self.eliminate(index, columns);
        }
    }

    /// Adds a row for each `noise`, which goes on its diagonal. The lanes of `columns` hold the new
    /// rows' covariances with all rows, old and new.
    pub fn extend(&mut self, columns: &mut [Lanes], noise: &[f64]) {
        vector::dispatch(
            LANES,
            #[inline(always)]
            || {
                self.solve_lanes(columns);
                for (lane, &noise) in noise.iter().enumerate() {
                    let index = self.len();
                    self.lower.extend(columns[..index].iter().map(|column| column[lane]));
                    let explained = vector::dot(self.row(index), self.row(index));
                    let variance = (columns[index][lane] - explained).max(0.0) + noise;
                    self.inverse_diagonal.push(variance.sqrt().recip());
                    self.eliminate(index, columns);
                }
            },
        );
    }

    /// The next entry of the factor's inverse times a vector, given the `earlier` ones.
    pub fn solve_next(&self, earlier: &[f64], entry: f64) -> f64 {
        let index = earlier.len();
        (entry - vector::dot(self.row(index), earlier)) * self.inverse_diagonal[index]
    }

    /// Multiplies `values` by the inverse of the factor's transpose.
    pub fn solve_transposed(&self, values: &mut [f64]) {
        for index in (0..values.len()).rev() {
            values[index] *= self.inverse_diagonal[index];
            let solved = values[index];
            vector::add_scaled(&mut values[..index], -solved, self.row(index));
        }
    }

    /// The standard deviation of a row, given those before it.
    pub fn deviation(&self, index: usize) -> f64 {
        self.inverse_diagonal[index].recip()
    }

    /// The logarithm of the factor's determinant.
    pub fn log_determinant(&self) -> f64 {
        -self.inverse_diagonal.chunks(8).map(|some| some.iter().product::<f64>().ln()).sum::<f64>()
    }
}

const fn start(row: usize) -> usize {
    row * row.saturating_sub(1) / 2
}
