use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

use super::Matrix;
use crate::{Error, Result, check};

impl Matrix {
    /// The symmetric square root of a positive semidefinite matrix.
    pub fn root(&self) -> Result<Self> {
        self.map_eigenvalues(|value, rounding| {
            check::that("each eigenvalue", value, value >= -rounding, "zero or more")?;
            Ok(value.max(0.0).sqrt())
        })
    }

    /// The symmetric square root of the inverse of a positive definite matrix.
    pub fn inverse_root(&self) -> Result<Self> {
        self.map_eigenvalues(|value, rounding| {
            check::that(
                "each eigenvalue",
                value,
                value > rounding,
                "positive beyond rounding error",
            )?;
            Ok(value.sqrt().recip())
        })
    }

    /// The inverse of a square matrix.
    pub fn inverse(&self) -> Result<Self> {
        self.check_shape("a matrix to invert", self.rows, self.rows)?;
        Self::from_view(self.view().partial_piv_lu().inverse().as_ref())
            .map_err(|_| Error::refused("the matrix has no inverse"))
    }

    /// `rule` gets each eigenvalue and the size of its rounding error.
    fn map_eigenvalues(&self, rule: impl Fn(f64, f64) -> Result<f64>) -> Result<Self> {
        let (size, view) = (self.rows, self.view());
        self.check_shape("a symmetric matrix", size, size)?;
        let rounding = size as f64 * f64::EPSILON * view.norm_max();
        if (view - view.transpose()).norm_max() > 16.0 * rounding {
            return Err(Error::refused("the matrix is not symmetric"));
        }
        let eigen = view
            .self_adjoint_eigen(Side::Lower)
            .map_err(|_| Error::refused("the eigenvalues did not converge"))?;
        let values = eigen
            .S()
            .column_vector()
            .iter()
            .map(|&value| rule(value, rounding))
            .collect::<Result<Vec<_>>>()?;
        let scaled =
            Mat::from_fn(size, size, |row, column| eigen.U()[(row, column)] * values[column]);
        Self::from_view((scaled * eigen.U().transpose()).as_ref())
    }
}
