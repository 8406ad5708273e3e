//! Minimises a function that is known by its values alone.

use std::iter::zip;

use bco_core::{Result, vector};

use super::solver::{Evaluation, Region, Solution, Solver};

/// The most dimensions in which gradients are taken by finite differences.
pub(super) const DIFFERENCE_LIMIT: usize = 1_000;

/// The most dimensions in which a solution is [polled](poll).
const POLL_LIMIT: usize = 100;

/// The steps of the differences, as shares of the set's width. The second is for values with few digits.
const STEPS: [f64; 2] = [1e-7, 1e-3];

/// The relative error of a value that is put down to rounding.
const ROUNDING: f64 = 1e-15;

type Function<'a> = dyn Fn(&[f64]) -> Result<f64> + 'a;

/// The solver on central differences, which never leave the set.
pub(super) struct Differences<'a> {
    pub function: &'a Function<'a>,
    pub region: &'a dyn Region,
    pub convex: bool,
    pub target: f64,
    pub evaluations: u64,
}

impl Differences<'_> {
    pub fn run(&self) -> Result<Solution> {
        let [fine, coarse] = STEPS;
        let found = self.with_step(fine)?;
        let polled = poll(self.function, self.region, found.clone())?;
        let least_expected = if self.convex { found.bound } else { found.value - self.target };
        if polled.value >= least_expected {
            return Ok(polled);
        }
        // The fine differences misled: the values are rounded, or the function is not convex.
        let again = self.with_step(coarse)?;
        let best = if again.value < polled.value { again } else { polled };
        Ok(Solution { bound: f64::NEG_INFINITY, ..best })
    }

    /// Searches the set shrunk by the share `step`, which leaves room for a difference along every axis. Half
    /// of that room is used, since a loss such as x·ln x has no value on the boundary.
    fn with_step(&self, step: f64) -> Result<Solution> {
        let centre = self.region.start();
        let chords: Vec<_> = (0..centre.len()).filter_map(|axis| self.region.chord(axis)).collect();
        let shrink = |point: &[f64]| -> Vec<f64> {
            zip(point, &centre).map(|(at, centre)| at + step * (centre - at)).collect()
        };
        let mut objective = |point: &[f64], gradient: &mut [f64]| {
            let point = shrink(point);
            let (value, mut squared_error) = ((self.function)(&point)?, 0.0);
            for (slope, (chord, length)) in zip(gradient, &chords) {
                let [below, above] = [-step / 2.0, step / 2.0].map(|step| {
                    let mut beside = point.clone();
                    vector::add_scaled(&mut beside, step, chord);
                    (self.function)(&beside)
                });
                let (below, above, to_slope) = (below?, above?, (1.0 - step) / (step * length));
                *slope = to_slope * (above - below);
                // Every subgradient of a convex function lies between the two one-sided differences.
                let width = (above + below - 2.0 * value).abs() + 4.0 * ROUNDING * value.abs();
                squared_error += (to_slope * width).powi(2);
            }
            Ok(Evaluation { value, error: f64::sqrt(squared_error) })
        };
        let Self { convex, target, evaluations, .. } = *self;
        let found =
            Solver { objective: &mut objective, convex, target, evaluations }.run(self.region)?;
        // By convexity f(shrink(x)) ≤ (1 − step)·f(x) + step·f(centre), which carries the bound to the whole set.
        let bound = (found.bound - step * (self.function)(&centre)?) / (1.0 - step);
        Ok(Solution { point: shrink(&found.point), value: found.value, bound })
    }
}

/// The best of `found` and of some points between it and the ends of each axis. It guards a local search against
/// a better corner, and differences against a function that only seems flat.
pub(super) fn poll(
    function: &Function<'_>,
    region: &dyn Region,
    found: Solution,
) -> Result<Solution> {
    let (origin, mut best) = (found.point.clone(), found);
    let axes = if origin.len() <= POLL_LIMIT { origin.len() } else { 0 };
    for end in (0..axes).flat_map(|axis| [-1.0, 1.0].map(|sign| region.extreme(axis, sign))) {
        // The first stops just short of the boundary, where a loss such as x·ln x has no value.
        for share in [1.0 - STEPS[0], 0.1, 0.01] {
            let point: Vec<f64> =
                zip(&origin, &end).map(|(from, to)| from + share * (to - from)).collect();
            let value = function(&point)?;
            if value < best.value {
                (best.point, best.value) = (point, value);
            }
        }
    }
    Ok(best)
}
