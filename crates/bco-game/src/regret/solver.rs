//! Minimises a function over a set, and bounds the minimum from below where convexity allows.

use bco_core::matrix::Matrix;
use bco_core::{ConvexSet, LinearOracle, Result, vector};

/// The ellipsoid method takes about 30·d² evaluations, so it is of no use above this dimension.
const ELLIPSOID_LIMIT: usize = 20;

/// Evaluates a point, and writes a subgradient.
pub(super) type Objective<'a> = dyn FnMut(&[f64], &mut [f64]) -> Result<Evaluation> + 'a;

#[derive(Clone, Copy)]
pub(super) struct Evaluation {
    pub value: f64,
    /// A bound on the distance from the vector that was written to a true subgradient.
    pub error: f64,
}

impl Evaluation {
    pub fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }
}

pub(super) struct Solver<'a> {
    pub objective: &'a mut Objective<'a>,
    pub convex: bool,
    /// The gap at which to stop.
    pub target: f64,
    pub evaluations: u64,
}

#[derive(Clone)]
pub(super) struct Solution {
    pub point: Vec<f64>,
    pub value: f64,
    /// A lower bound on the minimum: minus infinity unless the function is convex.
    pub bound: f64,
}

impl Solver<'_> {
    pub fn run(self, region: &dyn Region) -> Result<Solution> {
        let point = region.start();
        let (gradient, vertex) = (point.clone(), point.clone());
        let best = Solution { point, value: f64::INFINITY, bound: f64::NEG_INFINITY };
        let mut search =
            Search { solver: self, best, gradient, vertex, diameter: region.diameter() };
        region.explore(&mut search)?;
        let bound = if search.solver.convex { search.best.bound } else { f64::NEG_INFINITY };
        Ok(Solution { bound, ..search.best })
    }
}

/// A set of vectors, with the way to search it.
pub(super) trait Region: Send + Sync {
    /// A point of the set.
    fn start(&self) -> Vec<f64>;

    /// A positive length of the order of the set's width along `axis`.
    fn extent(&self, axis: usize) -> f64;

    /// A bound on the distance between two of its points.
    fn diameter(&self) -> f64;

    /// A point of the set that lies furthest along `axis`, in the direction of `sign`.
    fn extreme(&self, axis: usize, sign: f64) -> Vec<f64>;

    /// If the set is convex: the longest multiple of the axis, within the affine hull, that the set holds on
    /// both sides of the start. It comes with that multiple.
    fn chord(&self, _axis: usize) -> Option<(Vec<f64>, f64)> {
        None
    }

    fn explore(&self, search: &mut Search<'_>) -> Result<()>;
}

fn extreme(set: &mut impl LinearOracle, axis: usize, sign: f64) -> Vec<f64> {
    let (mut cost, mut end) = (vec![0.0; set.dimension()], vec![0.0; set.dimension()]);
    cost[axis] = -sign;
    set.minimise_linear(&cost, &mut end);
    end
}

pub(super) struct Search<'a> {
    solver: Solver<'a>,
    /// Its bound is what convexity would give. Without convexity, meeting it marks a stationary point.
    best: Solution,
    /// The gradient at the last point visited.
    gradient: Vec<f64>,
    vertex: Vec<f64>,
    diameter: f64,
}

impl Search<'_> {
    fn is_done(&self) -> bool {
        self.solver.evaluations == 0 || self.best.value - self.best.bound <= self.solver.target
    }

    /// Evaluates `point`, which lies in `set`.
    fn visit(&mut self, set: &mut impl LinearOracle, point: &[f64]) -> Result<Evaluation> {
        self.solver.evaluations = self.solver.evaluations.saturating_sub(1);
        let Evaluation { value, error } = (self.solver.objective)(point, &mut self.gradient)?;
        let improves = value < self.best.value;
        if improves {
            self.best.value = value;
            self.best.point.copy_from_slice(point);
        }
        // A convex function lies above its tangent plane, and the oracle finds the plane's lowest point.
        set.minimise_linear(&self.gradient, &mut self.vertex);
        let plane =
            value + vector::dot(&self.gradient, &self.vertex) - vector::dot(&self.gradient, point);
        if self.solver.convex {
            self.raise_bound(if error > 0.0 { plane - error * self.diameter } else { plane });
        } else if improves {
            self.best.bound = plane;
        }
        Ok(Evaluation { value, error })
    }

    fn raise_bound(&mut self, bound: f64) {
        self.best.bound = self.best.bound.max(bound);
    }
}

pub(super) struct Convex<S>(pub S);

impl<S: ConvexSet + Send + Sync> Region for Convex<S> {
    fn start(&self) -> Vec<f64> {
        self.0.centre()
    }

    fn extent(&self, axis: usize) -> f64 {
        self.0.half_width(axis)
    }

    fn diameter(&self) -> f64 {
        self.0.diameter()
    }

    fn extreme(&self, axis: usize, sign: f64) -> Vec<f64> {
        extreme(&mut self.0.clone(), axis, sign)
    }

    fn chord(&self, axis: usize) -> Option<(Vec<f64>, f64)> {
        let (mut set, unit) = (self.0.clone(), self.0.inner_radius());
        let mut chord = vec![0.0; set.dimension()];
        chord[axis] = unit;
        set.align(&mut chord);
        let [below, above] = [-1.0, 1.0].map(|sign| {
            let mut end = set.centre();
            vector::add_scaled(&mut end, sign, &chord);
            set.gauge(&end)
        });
        // The hull may hold this coordinate fixed, and leave only rounding error of the axis.
        let stretch =
            if vector::norm(&chord) > 1e-9 * unit { below.max(above).recip() } else { 1.0 };
        vector::scale(&mut chord, stretch);
        Some((chord, stretch * unit))
    }

    fn explore(&self, search: &mut Search<'_>) -> Result<()> {
        let mut set = self.0.clone();
        let can_cut = search.solver.convex && set.dimension() <= ELLIPSOID_LIMIT;
        let kept_for_cuts = if can_cut { search.solver.evaluations / 4 * 3 } else { 0 };
        descend(&mut set, search, kept_for_cuts)?;
        if can_cut { cut_ellipsoids(&mut set, search) } else { Ok(()) }
    }
}

/// Projected gradient descent with Barzilai–Borwein steps. It is quick on a smooth function, and stalls
/// at a kink.
fn descend(set: &mut impl ConvexSet, search: &mut Search<'_>, kept: u64) -> Result<()> {
    let mut point = set.centre();
    let mut value = search.visit(set, &point)?.value;
    let (mut gradient, mut next) = (search.gradient.clone(), point.clone());
    let radius = set.outer_radius();
    let mut step = radius / vector::norm(&gradient);
    while !search.is_done() && search.solver.evaluations > kept {
        step = step.min(1e6 * radius / vector::norm(&gradient));
        vector::combine(&mut next, &point, &gradient, |point, slope| point - step * slope);
        set.project(&mut next);
        let moved = vector::squared_distance(&next, &point);
        if moved.sqrt() <= 1e-10 * radius {
            break;
        }
        let next_value = search.visit(set, &next)?.value;
        if next_value >= value {
            step = (step / 4.0).min(moved.sqrt() / vector::norm(&gradient));
            continue;
        }
        vector::add_scaled(&mut point, -1.0, &next);
        let bend = vector::dot(&point, &gradient) - vector::dot(&point, &search.gradient);
        step = if bend > 0.0 { moved / bend } else { 10.0 * step };
        value = next_value;
        point.copy_from_slice(&next);
        gradient.copy_from_slice(&search.gradient);
    }
    Ok(())
}

/// The ellipsoid method, which kinks do not slow. The ellipsoid is centre + axes·(the unit ball), lies
/// in the set's affine hull, and with exact gradients always holds a minimiser.
fn cut_ellipsoids(set: &mut impl ConvexSet, search: &mut Search<'_>) -> Result<()> {
    let (dimension, radius) = (set.dimension(), set.outer_radius());
    let columns: Vec<Vec<f64>> = (0..dimension)
        .map(|axis| {
            let mut column: Vec<f64> =
                (0..dimension).map(|row| radius * f64::from(row == axis)).collect();
            set.align(&mut column);
            column
        })
        .collect();
    let mut axes = Matrix::from_rows(&columns)?;
    // The update for a larger dimension is valid too, and the one for a line divides by zero.
    let size = set.free_dimension().max(2) as f64;
    let growth = size / (size * size - 1.0).sqrt();
    let squeeze = ((size - 1.0) / (size + 1.0)).sqrt() - 1.0;
    let mut centre = set.centre();
    let [mut nearest, mut cut, mut direction, mut shift] = std::array::from_fn(|_| centre.clone());
    // A cut along an inexact gradient may remove a minimiser, but none that lies below this.
    let mut least_removed = f64::INFINITY;
    // Cuts that restore feasibility evaluate nothing, so the budget alone would not end the loop.
    for _ in 0..200 * (dimension + 1).pow(2) {
        if search.is_done() {
            break;
        }
        nearest.copy_from_slice(&centre);
        set.project(&mut nearest);
        vector::combine(&mut cut, &centre, &nearest, |centre, nearest| centre - nearest);
        let mut evaluation = None;
        if vector::norm(&cut) <= 1e-12 * radius {
            evaluation = Some(search.visit(set, &nearest)?);
            cut.copy_from_slice(&search.gradient);
        }
        set.align(&mut cut);
        axes.apply_transposed(&cut, &mut direction);
        let reach = vector::norm(&direction);
        if let Some(Evaluation { value, error }) = evaluation {
            let slack = error * axes.view().norm_l2().min(search.diameter);
            search.raise_bound((value - reach - slack).min(least_removed));
            least_removed = least_removed.min(value - slack);
            // No later cut can raise the bound, and this one would be led by the gradient's error.
            if slack > reach && least_removed <= search.best.bound {
                break;
            }
        }
        if !reach.is_normal() {
            break;
        }
        vector::scale(&mut direction, reach.recip());
        axes.apply(&direction, &mut shift);
        set.align(&mut shift);
        vector::add_scaled(&mut centre, -1.0 / (size + 1.0), &shift);
        axes.add_outer(squeeze, &shift, &direction);
        axes = Matrix::from_fn(dimension, dimension, |i, j| growth * axes.view()[(i, j)])?;
    }
    Ok(())
}

pub(super) struct Oracle<S>(pub S);

impl<S: LinearOracle + Clone + Send + Sync> Region for Oracle<S> {
    fn start(&self) -> Vec<f64> {
        let mut point = vec![0.0; self.0.dimension()];
        self.0.clone().minimise_linear(&vec![1.0; point.len()], &mut point);
        point
    }

    fn extent(&self, axis: usize) -> f64 {
        let [low, high] = [-1.0, 1.0].map(|sign| self.extreme(axis, sign)[axis]);
        if high > low { high - low } else { low.abs().max(1.0) }
    }

    fn diameter(&self) -> f64 {
        f64::INFINITY
    }

    fn extreme(&self, axis: usize, sign: f64) -> Vec<f64> {
        extreme(&mut self.0.clone(), axis, sign)
    }

    /// Visits only what the oracle returns, since the set need not be convex: each time, the lowest
    /// point of the mean of the tangent planes so far. That solves an affine function at the second visit.
    fn explore(&self, search: &mut Search<'_>) -> Result<()> {
        let (mut set, mut point) = (self.0.clone(), self.start());
        let (mut slopes, mut intercepts) = (vec![0.0; point.len()], 0.0);
        for planes in 1.. {
            intercepts +=
                search.visit(&mut set, &point)?.value - vector::dot(&search.gradient, &point);
            vector::add_scaled(&mut slopes, 1.0, &search.gradient);
            set.minimise_linear(&slopes, &mut point);
            if search.solver.convex {
                search.raise_bound((intercepts + vector::dot(&slopes, &point)) / f64::from(planes));
            }
            if search.is_done() || planes == PLANE_LIMIT {
                break;
            }
        }
        Ok(())
    }
}

/// The minimum over the hull may lie below every point of the set, and then no effort closes the gap.
const PLANE_LIMIT: u32 = 100;
