use std::iter::zip;
use std::sync::{Arc, OnceLock};

use bco_core::{Error, LinearOracle, Result, Validate, check, vector};
use serde::{Deserialize, Serialize};

use crate::basis::{Basis, coordinate_axis, extremes};

/// No point of the set has a coefficient larger than this.
pub(super) const COEFFICIENT_LIMIT: f64 = 2.0;
/// Building takes O(d³·log d) operations.
const DIMENSION_LIMIT: usize = 2_000;
/// A set this much thinner in some direction than its longest side counts as flat there.
const FLATNESS: f64 = 1e-9;

/// A barycentric spanner (Awerbuch and Kleinberg 2004): a few points of a set, of which every other
/// is an affine combination with coefficients from −2 to 2.
///
/// The losses of these points fix those of all others, for any affine loss, and errors in them are not
/// magnified much. The set may be flat, as the paths of a graph are: there is one point more than its
/// affine hull has dimensions. It may have at most 2000 coordinates.
///
/// ```
/// use bco_core::set::DagPaths;
/// use bco_learners::Spanner;
///
/// // Ten paths stand for the twenty that cross this grid.
/// assert_eq!(Spanner::new(&mut DagPaths::grid(4, 4)?)?.points().len(), 10);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Spanner {
    points: Vec<Vec<f64>>,
    /// The gradient of each point's coefficient, which is 1 at that point and 0 at the others.
    slopes: Vec<Vec<f64>>,
}

/// How much the linear function `slope` rises from `start` to `end`.
fn rise(slope: &[f64], start: &[f64], end: &[f64]) -> f64 {
    zip(slope, zip(start, end)).map(|(slope, (start, end))| slope * (end - start)).sum()
}

/// The value furthest from zero of the affine function that is `value` at `start`, and where it is.
fn furthest(
    oracle: &mut impl LinearOracle,
    slope: &[f64],
    value: f64,
    start: &[f64],
) -> (f64, Vec<f64>) {
    let [low, high] =
        extremes(oracle, slope).map(|point| (value + rise(slope, start, &point), point));
    if low.0.abs() > high.0.abs() { low } else { high }
}

impl Spanner {
    /// Finds a spanner of the set behind `oracle`, in O(d²·log d) calls at worst.
    pub fn new(oracle: &mut impl LinearOracle) -> Result<Self> {
        let dimension = check_dimension(oracle.dimension())?;
        let mut longest_side = 0.0_f64;
        for coordinate in 0..dimension {
            let [low, high] = extremes(oracle, &coordinate_axis(dimension, coordinate));
            let side =
                check::non_negative("each side of the set", high[coordinate] - low[coordinate]);
            longest_side = longest_side.max(side?);
        }
        let [first, _] = extremes(oracle, &coordinate_axis(dimension, 0));
        let mut spanner = Self { points: vec![first], slopes: vec![vec![0.0; dimension]] };
        spanner.span(oracle, FLATNESS * longest_side);
        spanner.widen(oracle)?;
        spanner.validated()
    }

    /// The points.
    pub fn points(&self) -> &[Vec<f64>] {
        &self.points
    }

    /// The weights, summing to 1, with which the spanner's points combine into `point` of the set.
    pub fn coefficients(&self, point: &[f64]) -> Result<Vec<f64>> {
        check::vector("the point", point, self.points[0].len())?;
        Ok((0..self.points.len()).map(|index| self.coefficient(index, point)).collect())
    }

    /// Sets `cost` to the gradient of the affine loss under which the points have these `losses`.
    pub(super) fn interpolate(&self, losses: impl Iterator<Item = f64>, cost: &mut [f64]) {
        cost.fill(0.0);
        zip(losses, &self.slopes).for_each(|(loss, slope)| vector::add_scaled(cost, loss, slope));
    }

    fn coefficient(&self, index: usize, point: &[f64]) -> f64 {
        1.0 + rise(&self.slopes[index], &self.points[index], point)
    }

    /// Settles one direction at a time: the set is flat along it, or gives a new point.
    fn span(&mut self, oracle: &mut impl LinearOracle, least_width: f64) {
        let (dimension, first) = (self.points[0].len(), self.points[0].clone());
        let mut settled = Basis::default();
        // How much of each coordinate axis lies along the settled directions.
        let mut covered = vec![0.0; dimension];
        for _ in 0..dimension {
            if let Some(newest) = settled.0.last() {
                zip(&mut covered, newest).for_each(|(covered, part)| *covered += part.powi(2));
            }
            let freshest = zip(&covered, 0..).min_by(|a, b| f64::total_cmp(a.0, b.0));
            let mut direction =
                settled.remainder(coordinate_axis(dimension, freshest.map_or(0, |found| found.1)));
            let (height, point) = furthest(oracle, &direction, 0.0, &first);
            if height.abs() <= least_width * vector::norm(&direction) {
                settled.extend(direction);
                continue;
            }
            settled.extend(zip(&point, &first).map(|(point, first)| point - first).collect());
            vector::scale(&mut direction, height.recip());
            self.points.push(point.clone());
            self.slopes.push(direction);
            self.replace(self.points.len() - 1, point);
        }
    }

    /// Swaps in points with large coefficients. Each swap doubles the volume spanned, so few are needed.
    fn widen(&mut self, oracle: &mut impl LinearOracle) -> Result<()> {
        // An f64 has about this many doublings in it.
        for _ in 0..2_100 {
            let mut swapped = false;
            for index in 0..self.points.len() {
                let (coefficient, point) =
                    furthest(oracle, &self.slopes[index], 1.0, &self.points[index]);
                if coefficient.abs() > COEFFICIENT_LIMIT {
                    self.replace(index, point);
                    swapped = true;
                }
            }
            if !swapped {
                return Ok(());
            }
        }
        Err(Error::refused("the oracle's answers keep growing, so its set is not bounded"))
    }

    /// Puts `point` at `index`, with one pivot of Gauss–Jordan elimination on the coefficients.
    fn replace(&mut self, index: usize, point: Vec<f64>) {
        let pivot = self.coefficient(index, &point);
        vector::scale(&mut self.slopes[index], pivot.recip());
        let slope = self.slopes[index].clone();
        for other in (0..self.points.len()).filter(|&other| other != index) {
            let coefficient = self.coefficient(other, &point);
            vector::add_scaled(&mut self.slopes[other], -coefficient, &slope);
        }
        self.points[index] = point;
    }
}

/// Where a [`McMahanBlumRecipe`](crate::McMahanBlumRecipe) gets its spanner.
pub trait SpannerSource: Clone {
    /// The number of the spanner's points.
    fn size(&self) -> usize;

    /// The spanner of the set behind `oracle`.
    fn get(&self, oracle: &(impl LinearOracle + Clone)) -> Result<&Spanner>;
}

impl SpannerSource for Spanner {
    fn size(&self) -> usize {
        self.points.len()
    }

    fn get(&self, _: &(impl LinearOracle + Clone)) -> Result<&Spanner> {
        Ok(self)
    }
}

/// A spanner that is found when the first learner is built, so that its recipe costs nothing to check.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LazySpanner {
    size: usize,
    #[serde(skip)]
    found: Arc<OnceLock<Result<Spanner>>>,
}

impl LazySpanner {
    /// For a set whose affine hull has `free_dimension`.
    pub fn new(free_dimension: usize) -> Self {
        Self { size: free_dimension.saturating_add(1), found: Arc::default() }
    }
}

impl SpannerSource for LazySpanner {
    fn size(&self) -> usize {
        self.size
    }

    fn get(&self, oracle: &(impl LinearOracle + Clone)) -> Result<&Spanner> {
        self.found.get_or_init(|| Spanner::new(&mut oracle.clone())).as_ref().map_err(Error::clone)
    }
}

pub(super) fn check_dimension(dimension: usize) -> Result<usize> {
    check::count("the dimension of a spanner", dimension, 1, DIMENSION_LIMIT)
}

impl Validate for Spanner {
    fn validate(&self) -> Result<()> {
        let dimension = check_dimension(self.points.first().map_or(0, Vec::len))?;
        check::count("the number of points of a spanner", self.points.len(), 1, dimension + 1)?;
        check::length("the list of slopes", &self.slopes, self.points.len())?;
        (self.points.iter().chain(&self.slopes))
            .try_for_each(|each| check::vector("each vector of a spanner", each, dimension))
    }
}
bco_core::validate_on_load!(Spanner);
