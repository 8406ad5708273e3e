//! Dense matrices, their roots, and factors that are updated in place.

mod factor;
mod products;
mod roots;

use aligned_vec::{AVec, CACHELINE_ALIGN};
use faer::{MatMut, MatRef};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Validate, check};
pub use factor::Factor;

/// A dense matrix that can be saved, stored by columns. [`view`](Self::view) lends it to faer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Matrix {
    rows: usize,
    columns: usize,
    /// A vector load that straddles two cache lines costs double.
    entries: AVec<f64>,
}

impl Matrix {
    /// The matrix whose entries are `entry(row, column)`.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Result<Self> {
        let size = check::dimension("the number of matrix entries", rows.saturating_mul(columns))?;
        Self {
            rows,
            columns,
            entries: AVec::from_iter(
                CACHELINE_ALIGN,
                (0..size).map(|index| entry(index % rows, index / rows)),
            ),
        }
        .validated()
    }

    /// The matrix with these rows.
    pub fn from_rows(rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        rows.iter().try_for_each(|row| check::length("each matrix row", row.as_ref(), columns))?;
        Self::from_fn(rows.len(), columns, |row, column| rows[row].as_ref()[column])
    }

    /// A copy of a faer matrix.
    pub fn from_view(view: MatRef<'_, f64>) -> Result<Self> {
        Self::from_fn(view.nrows(), view.ncols(), |row, column| view[(row, column)])
    }

    /// The identity matrix times `diagonal`.
    pub fn scaled_identity(size: usize, diagonal: f64) -> Result<Self> {
        Self::from_fn(size, size, |row, column| if row == column { diagonal } else { 0.0 })
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The entries, one row after another.
    pub fn by_rows(&self) -> Vec<f64> {
        let entry = |index| self.view()[(index / self.columns, index % self.columns)];
        (0..self.entries.len()).map(entry).collect()
    }

    /// The matrix as faer sees it.
    #[inline]
    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.entries, self.rows, self.columns)
    }

    /// The matrix as faer changes it.
    #[inline]
    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut self.entries, self.rows, self.columns)
    }

    #[inline]
    pub(crate) fn each_column(&self) -> impl Iterator<Item = &[f64]> {
        self.entries.chunks_exact(self.rows)
    }

    /// Refuses a matrix of another shape.
    pub fn check_shape(&self, name: &str, rows: usize, columns: usize) -> Result<()> {
        if (self.rows, self.columns) == (rows, columns) {
            return Ok(());
        }
        Err(Error::refused(format!(
            "{name} must be {rows} by {columns}, but is {} by {}",
            self.rows, self.columns
        )))
    }

    /// The largest singular value.
    pub fn operator_norm(&self) -> Result<f64> {
        let values = self
            .view()
            .singular_values()
            .map_err(|_| Error::refused("the singular values did not converge"))?;
        Ok(values[0])
    }
}

impl Validate for Matrix {
    fn validate(&self) -> Result<()> {
        let size = check::dimension(
            "the number of matrix entries",
            self.rows.saturating_mul(self.columns),
        )?;
        check::vector("the matrix", &self.entries, size)
    }
}
crate::validate_on_load!(Matrix);
