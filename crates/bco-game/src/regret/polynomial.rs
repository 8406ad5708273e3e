use std::iter::zip;

use bco_adversaries::Shape;
use bco_core::{Result, vector};

use super::limits::{check_table, check_work};
use super::solver::{Evaluation, Objective, Region, Solution, Solver};

/// Recovers an affine or quadratic function from its values at a few probes: a point of the set, one
/// step from it along each axis, and for a quadratic a step along each pair of axes.
///
/// The steps are as long as the set is wide. Probes far from it, or much closer together than its
/// points, would leave differences that are mostly rounding error.
#[derive(Debug, Clone)]
pub(super) struct Polynomial {
    origin: Vec<f64>,
    steps: Vec<f64>,
    quadratic: bool,
}

impl Polynomial {
    /// None unless `shape` is a polynomial; an error if probing it for `horizon` rounds is too much.
    pub fn of(shape: Shape, region: &dyn Region, horizon: u64) -> Result<Option<Self>> {
        const TASK: &str = "recovering the loss from its values at probes";
        if shape < Shape::Quadratic {
            return Ok(None);
        }
        let (origin, quadratic) = (region.start(), shape == Shape::Quadratic);
        let size = origin.len() as f64;
        let probes = 1.0 + size + f64::from(quadratic) * size * (size + 1.0) / 2.0;
        check_table(TASK, probes * size)?;
        check_work(TASK, probes * horizon as f64)?;
        let steps = (0..origin.len()).map(|axis| region.extent(axis)).collect();
        Ok(Some(Self { origin, steps, quadratic }))
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = if self.quadratic { self.origin.len() } else { 0 };
        (0..rows).flat_map(|i| (0..=i).map(move |j| (i, j)))
    }

    pub fn probes(&self) -> Vec<Vec<f64>> {
        let stepped_along = |axes: &[usize]| {
            let mut probe = self.origin.clone();
            axes.iter().for_each(|&axis| probe[axis] += self.steps[axis]);
            probe
        };
        let singles = (0..self.origin.len()).map(|i| stepped_along(&[i]));
        let pairs = self.pairs().map(|(i, j)| stepped_along(&[i, j]));
        std::iter::once(stepped_along(&[])).chain(singles).chain(pairs).collect()
    }

    /// The value and gradient at `point` of the function that has `values` at the probes.
    pub fn evaluate(&self, values: &[f64], point: &[f64], gradient: &mut [f64]) -> f64 {
        let in_steps =
            zip(point, zip(&self.origin, &self.steps)).map(|(at, (from, step))| (at - from) / step);
        let point: Vec<f64> = in_steps.collect();
        let (origin, (singles, pairs)) = (values[0], values[1..].split_at(point.len()));
        vector::update(gradient, singles, |_, single| single - origin);
        let mut value = origin + vector::dot(gradient, &point);
        for ((i, j), pair) in self.pairs().zip(pairs) {
            // Newton's forward differences: a second difference times xᵢxⱼ, or times xᵢ(xᵢ − 1)/2.
            let second = pair - singles[i] - singles[j] + origin;
            let (weight, other) =
                if i == j { (second / 2.0, point[j] - 1.0) } else { (second, point[j]) };
            value += weight * point[i] * other;
            gradient[i] += weight * other;
            gradient[j] += weight * point[i];
        }
        vector::update(gradient, &self.steps, |slope, step| slope / step);
        value
    }

    /// Minimises the function that has `values` at the probes, to within `target`.
    pub fn minimise(&self, values: &[f64], region: &dyn Region, target: f64) -> Result<Solution> {
        let mut objective = |point: &[f64], gradient: &mut [f64]| {
            Ok(Evaluation::exact(self.evaluate(values, point, gradient)))
        };
        minimise_recovered(&mut objective, region, target)
    }
}

/// Minimises a convex quadratic, which its gradients at one point and a step along each axis determine.
pub(super) fn minimise_quadratic(
    quadratic: &mut Objective<'_>,
    region: &dyn Region,
    target: f64,
) -> Result<Solution> {
    let origin = region.start();
    let mut slopes = origin.clone();
    let height = quadratic(&origin, &mut slopes)?.value;
    let hessian_column = |axis| {
        let (mut probe, mut column, step) = (origin.clone(), origin.clone(), region.extent(axis));
        probe[axis] += step;
        quadratic(&probe, &mut column)?;
        vector::update(&mut column, &slopes, |there, here| (there - here) / step);
        Ok(column)
    };
    let hessian = (0..origin.len()).map(hessian_column).collect::<Result<Vec<_>>>()?;
    let mut objective = |point: &[f64], gradient: &mut [f64]| {
        let offset: Vec<f64> = zip(point, &origin).map(|(at, from)| at - from).collect();
        gradient.copy_from_slice(&slopes);
        zip(&offset, &hessian)
            .for_each(|(&along, column)| vector::add_scaled(gradient, along, column));
        Ok(Evaluation::exact(
            height + (vector::dot(&slopes, &offset) + vector::dot(gradient, &offset)) / 2.0,
        ))
    };
    minimise_recovered(&mut objective, region, target)
}

/// An evaluation replays nothing, so many are affordable, and a far smaller gap.
fn minimise_recovered(
    objective: &mut Objective<'_>,
    region: &dyn Region,
    target: f64,
) -> Result<Solution> {
    Solver { objective, convex: true, target: 1e-4 * target, evaluations: 10_000 }.run(region)
}
