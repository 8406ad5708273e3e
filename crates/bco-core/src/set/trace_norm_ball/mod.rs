mod block;
mod factors;
mod fingerprint;
mod lanczos;
mod row_change;
mod scratch;
mod secular;
mod spectrum;
mod update;

use serde::{Deserialize, Serialize};

use super::{ConvexSet, L1Ball, LinearOracle};
use crate::{Error, Gradient, Result, check, vector};
use factors::Factors;
use fingerprint::fingerprint;
use scratch::Scratch;

/// A step of more entries than this is no cheaper as updates than as a new decomposition.
const ENTRY_LIMIT: usize = 8;
/// Updated factors are computed afresh after this many entries, before rounding errors add up.
const UPDATE_LIMIT: usize = 256;

/// The matrices, stored by rows, whose singular values sum to at most a radius.
///
/// Every operation is exact to rounding and ignores rows and columns of zeros. For p by q entries that
/// remain, with p ≤ q:
///
/// | Operation | Method | Cost |
/// |---|---|---|
/// | projecting a point whose rows' lengths sum to at most the radius | none: it is inside | one pass |
/// | a run of [steps](ConvexSet::descend) on a few entries each | updates the factors of the last result, of rank r | O(pqr) |
/// | any other projection, and the gauge | the Gram matrix where it is well conditioned, else an SVD | O(p²q) |
/// | the linear oracle | Lanczos iteration | some tens of passes |
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct TraceNormBall {
    /// Where the singular values must lie.
    spectra: L1Ball,
    factors: Box<Factors>,
    /// Present if the factors are those of the point that the last call left.
    last_point: Option<LastPoint>,
    scratch: Box<Scratch>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct LastPoint {
    /// Shows whether the caller has changed the point since.
    fingerprint: u64,
    updates: usize,
}

impl TraceNormBall {
    /// The ball of `radius` among matrices of this shape.
    pub fn new(rows: usize, columns: usize, radius: f64) -> Result<Self> {
        check::dimension("the number of matrix entries", rows.saturating_mul(columns))?;
        Ok(Self {
            spectra: L1Ball::new(rows.min(columns), radius)?,
            factors: Box::new(Factors::new(rows, columns)),
            last_point: None,
            scratch: Box::new(Scratch::new(rows, columns)),
        })
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.factors.shape()
    }

    /// Takes a dense step, and returns the sum of the rows' lengths, which bounds the trace norm.
    fn step_rows(&self, point: &mut [f64], step: f64, slopes: &[f64]) -> f64 {
        let columns = self.shape().1;
        let step_row = |(row, slopes): (&mut [f64], _)| {
            vector::add_scaled(row, -step, slopes);
            vector::norm(row)
        };
        point.chunks_exact_mut(columns).zip(slopes.chunks_exact(columns)).map(step_row).sum()
    }

    fn is_plainly_inside(&self, point: &[f64]) -> bool {
        point.chunks_exact(self.shape().1).map(vector::norm).sum::<f64>() <= self.outer_radius()
    }

    fn project_afresh(&mut self, point: &mut [f64], keep: bool) {
        self.last_point = None;
        spectrum::project(point, &mut self.spectra, &mut self.factors, keep, &mut self.scratch);
    }

    fn descend_sparse(&mut self, point: &mut [f64], step: f64, entries: &[(u32, f64)]) {
        let last_point = self.last_point.take().filter(|last_point| {
            last_point.updates < UPDATE_LIMIT
                && entries.len() <= ENTRY_LIMIT
                && last_point.fingerprint == fingerprint(point)
        });
        Gradient::Sparse(entries).add_to(point, -step);
        match last_point {
            Some(_) => {
                for &(index, slope) in entries {
                    self.factors.add_to_entry(index as usize, -step * slope, &mut self.scratch);
                }
                self.factors.shrink(point, &mut self.spectra, self.scratch.space());
            }
            None if self.is_plainly_inside(point) => return,
            None => self.project_afresh(point, true),
        }
        let updates = last_point.map_or(0, |last_point| last_point.updates + entries.len());
        self.last_point = Some(LastPoint { fingerprint: fingerprint(point), updates });
    }
}

impl LinearOracle for TraceNormBall {
    fn dimension(&self) -> usize {
        self.shape().0 * self.shape().1
    }

    fn minimise_linear(&mut self, cost: &[f64], out: &mut [f64]) {
        self.last_point = None;
        lanczos::find_leading_pair(cost, &mut self.factors, &mut self.scratch);
        self.factors.values.fill(-self.spectra.outer_radius());
        out.fill(0.0);
        self.factors.write(out, self.scratch.space());
    }
}

impl ConvexSet for TraceNormBall {
    fn write_centre(&self, out: &mut [f64]) {
        out.fill(0.0);
    }

    fn inner_radius(&self) -> f64 {
        self.spectra.inner_radius()
    }

    fn outer_radius(&self) -> f64 {
        self.spectra.outer_radius()
    }

    fn shrink_from(&mut self, original: &Self, factor: f64) {
        self.spectra.shrink_from(&original.spectra, factor);
    }

    fn gauge(&mut self, point: &[f64]) -> f64 {
        self.last_point = None;
        spectrum::trace_norm(point, &mut self.factors, &mut self.scratch) / self.outer_radius()
    }

    fn project(&mut self, point: &mut [f64]) {
        if !self.is_plainly_inside(point) {
            self.project_afresh(point, false);
        }
    }

    fn descend(&mut self, point: &mut [f64], step: f64, gradient: Gradient<'_>) {
        match gradient {
            Gradient::Sparse(entries) => self.descend_sparse(point, step, entries),
            Gradient::Dense(slopes) => {
                if self.step_rows(point, step, slopes) > self.outer_radius() {
                    self.project_afresh(point, false);
                }
            }
        }
    }
}

impl Clone for TraceNormBall {
    fn clone(&self) -> Self {
        let (rows, columns) = self.shape();
        let mut factors = Box::new(Factors::new(rows, columns));
        if self.last_point.is_some() {
            factors.copy_from(&self.factors);
        }
        let scratch = Box::new(Scratch::new(rows, columns));
        Self { spectra: self.spectra.clone(), factors, last_point: self.last_point, scratch }
    }
}

/// Updated factors differ from fresh ones in their last bits, so a loaded ball needs them to carry on exactly.
#[derive(Serialize, Deserialize)]
struct Saved {
    radius: f64,
    factors: Factors,
    last_point: Option<LastPoint>,
}

impl From<TraceNormBall> for Saved {
    fn from(ball: TraceNormBall) -> Self {
        Self { radius: ball.outer_radius(), factors: *ball.factors, last_point: ball.last_point }
    }
}

impl TryFrom<Saved> for TraceNormBall {
    type Error = Error;

    fn try_from(Saved { radius, factors, last_point }: Saved) -> Result<Self> {
        let (rows, columns) = factors.shape();
        let mut ball = Self { last_point, ..Self::new(rows, columns, radius)? };
        factors.check()?;
        ball.factors.copy_from(&factors);
        Ok(ball)
    }
}
