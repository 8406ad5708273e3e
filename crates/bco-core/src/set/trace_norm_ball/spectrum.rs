//! The trace norm and the projection of a matrix whose factors are not known.
//!
//! The eigenvalues of the Gram matrix cost half an SVD, but give a singular value σ with σ₁/σ times the
//! rounding error. They serve when every value that matters is large.

use faer::linalg::evd::self_adjoint_evd;
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, ColMut, MatMut, MatRef, Par};

use super::block::Block;
use super::factors::{Factors, ROUNDING};
use super::scratch::{Scratch, Space, multiply, scale_columns};
use crate::set::L1Ball;
use crate::set::threshold::Threshold;
use crate::{ConvexSet, vector};

/// The greatest σ₁/σ for which σ is taken from the Gram matrix.
const CONDITION_LIMIT: f64 = 32.0;
/// A bound on the error of a smaller one, relative to σ₁: about the root of the rounding error.
const SMALL_VALUE_ERROR: f64 = 1e-6;

/// The sum of the singular values. It spoils `factors`.
pub(super) fn trace_norm(matrix: &[f64], factors: &mut Factors, scratch: &mut Scratch) -> f64 {
    let mut space = scratch.space();
    let Some(block) = Block::gather(matrix, factors, &mut space) else { return 0.0 };
    let values = space.vector(block.wide().nrows());
    if gram_spectrum(block.wide(), values, None, space.lend()) < values.len() {
        space.svd(block.wide(), values, None);
    }
    block.unit * vector::sum(values)
}

/// Projects `point` so that its singular values lie in `spectra`. It leaves the result's factors in
/// `factors` if `keep` is set, and otherwise may spoil them.
pub(super) fn project(
    point: &mut [f64],
    spectra: &mut L1Ball,
    factors: &mut Factors,
    keep: bool,
    scratch: &mut Scratch,
) {
    let mut space = scratch.space();
    let Some(block) = Block::gather(point, factors, &mut space) else { return };
    let (wide, size) = (block.wide(), block.wide().nrows());
    let (values, mut short) = (space.vector(size), space.matrix(size, size));
    let mut long = space.matrix(wide.ncols(), size);

    let mut rank = gram_spectrum(wide, values, Some(short.rb_mut()), space.lend());
    vector::scale(values, block.unit);
    let cut = Threshold::find(values, |value| value, spectra.outer_radius());
    let doubt = SMALL_VALUE_ERROR * values[0];
    let survivors = values.partition_point(|&value| cut.excess(value + doubt) > 0.0);
    if rank == 0 || rank < survivors {
        space.svd(wide, values, Some((short.rb_mut(), long.rb_mut())));
        vector::scale(values, block.unit);
        rank = values.partition_point(|&value| value > ROUNDING * values[0]);
    } else if keep || 2 * survivors < size {
        rank = survivors;
        short = short.reverse_cols_mut();
        multiply(long.rb_mut().subcols_mut(0, rank), wide.transpose(), short.rb().subcols(0, rank));
        scale_columns(long.rb_mut(), values[..rank].iter().map(|value| block.unit / value));
    } else {
        // With most values surviving, one square matrix that shrinks the block is cheaper than its factors.
        if spectra.gauge(values) > 1.0 {
            let shares = values.iter().rev().map(|&value| {
                (cut.excess(value) / value.max(f64::MIN_POSITIVE) * block.unit).sqrt()
            });
            scale_columns(short.rb_mut(), shares);
            let mut shrinker = long.subrows_mut(0, size);
            write_gram(shrinker.rb_mut(), short.rb());
            let mut lower = short;
            lower.copy_from_triangular_lower(shrinker.rb());
            shrinker.copy_from_strict_triangular_upper(lower.rb().transpose());
            let (left, right) = block.as_left_and_right(shrinker.rb(), wide.transpose());
            factors.write_product(point, left, right, space);
        }
        return;
    }

    let [mut left, mut right] = factors.replace(&values[..rank], 1.0);
    let (of_left, of_right) = block.as_left_and_right(short, long);
    left.copy_from(of_left.subcols(0, rank));
    right.copy_from(of_right.subcols(0, rank));
    factors.shrink(point, spectra, space);
}

/// Sets the lower triangle of `out` to that of `matrix` times its transpose.
fn write_gram(out: MatMut<'_, f64>, matrix: MatRef<'_, f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    matmul(out, lower, Accum::Replace, matrix, full, matrix.transpose(), full, 1.0, Par::Seq);
}

/// Finds the singular values, falling, and the left vectors in the opposite order. Returns how many
/// of the values are accurate.
fn gram_spectrum(
    wide: MatRef<'_, f64>,
    values: &mut [f64],
    vectors: Option<MatMut<'_, f64>>,
    mut space: Space<'_>,
) -> usize {
    let mut gram = space.matrix(values.len(), values.len());
    write_gram(gram.rb_mut(), wide);
    let squares = ColMut::from_slice_mut(values).as_diagonal_mut();
    if self_adjoint_evd(gram.rb(), squares, vectors, Par::Seq, space.stack, Default::default())
        .is_err()
    {
        return 0;
    }
    values.reverse();
    vector::map(values, |square| square.max(0.0).sqrt());
    values.partition_point(|&value| CONDITION_LIMIT * value >= values[0])
}
