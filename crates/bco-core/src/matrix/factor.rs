use serde::{Deserialize, Serialize};

use super::Matrix;
use crate::{ConvexSet, Result, Validate, check, vector};

/// A square matrix S that stands for the covariance SSᵀ, and so for the precision A = (SSᵀ)⁻¹.
///
/// Second-order learners probe along Su and add low-rank terms to A. On the factor both take O(d²),
/// with no root or inverse.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Factor(Matrix);

impl Factor {
    /// The factor of a ball of `radius` within the affine hull of `set`.
    pub fn isotropic(set: &impl ConvexSet, radius: f64) -> Result<Self> {
        Self::footprint(set, radius)?;
        let mut factor = Self(Matrix::scaled_identity(set.dimension(), 0.0)?);
        factor.reset(set, radius);
        Ok(factor)
    }

    /// The bytes of that factor, or why it is refused.
    pub fn footprint(set: &impl ConvexSet, radius: f64) -> Result<usize> {
        let name = "the dimension of a second-order learner";
        let size = check::count(name, set.dimension(), 1, check::SQUARE_LIMIT)?;
        check::positive("the probe radius", radius).map(|_| size * size * size_of::<f64>())
    }

    /// The symmetric factor of a positive definite precision matrix.
    pub fn from_precision(precision: &Matrix) -> Result<Self> {
        precision.inverse_root().map(Self)
    }

    /// Returns to [`isotropic`](Self::isotropic) in place.
    pub fn reset(&mut self, set: &impl ConvexSet, radius: f64) {
        for (index, column) in self.0.entries.chunks_exact_mut(self.0.rows).enumerate() {
            column.fill(0.0);
            column[index] = radius;
            set.align(column);
        }
    }

    /// The matrix S.
    #[inline]
    pub fn matrix(&self) -> &Matrix {
        &self.0
    }

    /// Multiplies S by `factor`.
    #[inline]
    pub fn scale(&mut self, factor: f64) {
        vector::scale(&mut self.0.entries, factor);
    }

    /// The Frobenius norm of S, which bounds the length of a probe Su for a unit u.
    pub fn norm(&self) -> f64 {
        vector::norm(&self.0.entries)
    }

    /// Sets `out` to SSᵀ times `input`, using `scratch` of the same length.
    pub fn apply_covariance(&self, input: &[f64], scratch: &mut [f64], out: &mut [f64]) {
        self.0.apply_transposed(input, scratch);
        self.0.apply(scratch, out);
    }

    /// Changes the precision to S⁻ᵀ(I + `weight`·uuᵀ)S⁻¹, given `u` and its `image` Su.
    ///
    /// Returns 1 + `weight`·‖u‖², by which the precision's determinant is multiplied; the caller must
    /// keep it positive. Images of vectors orthogonal to `u` do not change.
    #[inline]
    pub fn add_precision(&mut self, weight: f64, u: &[f64], image: &[f64]) -> f64 {
        let [growth] = self.add_precisions([weight], [u], [image]);
        growth
    }

    /// [`add_precision`](Self::add_precision) along several orthogonal `axes`, in one pass over S.
    #[inline(always)]
    pub fn add_precisions<const N: usize>(
        &mut self,
        weights: [f64; N],
        axes: [&[f64]; N],
        images: [&[f64]; N],
    ) -> [f64; N] {
        let (mut growths, mut stretches) = ([0.0; N], [0.0; N]);
        for (axis, weight) in weights.into_iter().enumerate() {
            let growth = 1.0 + weight * vector::dot(axes[axis], axes[axis]);
            debug_assert!(growth > 0.0);
            // (1/√growth − 1)/‖u‖², written so that it neither cancels nor divides by zero.
            (growths[axis], stretches[axis]) = (growth, -weight / (growth.sqrt() + growth));
        }
        self.0.add_outers(stretches, images, axes);
        growths
    }
}

impl Validate for Factor {
    fn validate(&self) -> Result<()> {
        self.0.check_shape("a factor", self.0.rows, self.0.rows)
    }
}
crate::validate_on_load!(Factor);
