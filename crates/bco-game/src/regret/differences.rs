//! Minimises a function that is known by its values alone.

use std::iter::zip;

use bco_core::{Result, vector};

use super::solver::{Evaluation, Region, Solution, Solver};

/// The most dimensions in which gradients are taken by finite differences.
pub(super) const DIFFERENCE_LIMIT: usize = 1_000;

/// The most axes along which a solution is [polled](poll).
const POLL_LIMIT: usize = 100;

/// The steps of the differences, as shares of the set's width. The second is for values with few digits.
const STEPS: [f64; 2] = [1e-7, 1e-3];

/// The relative error of a value that is put down to rounding.
const ROUNDING: f64 = 1e-15;

/// More than that of any sum of rounds, and far less than that of single precision.
const SUMMED_ROUNDING: f64 = 1e-12;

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
        if polled.value >= least_expected && self.steps_agree(&found)? {
            return Ok(polled);
        }
        // The fine differences misled: the values are rounded, or the function is not convex.
        let again = self.with_step(coarse)?;
        let best = if again.value < polled.value { again } else { polled };
        Ok(Solution { bound: f64::NEG_INFINITY, ..best })
    }

    /// Whether the fine one-sided differences near `found` lie between the coarse ones, as those of a convex function
    /// do. If its values have few digits, the fine ones are zero or wild.
    fn steps_agree(&self, found: &Solution) -> Result<bool> {
        let point = self.shrink(&found.point, STEPS[1]);
        let value = (self.function)(&point)?;
        let slack = SUMMED_ROUNDING * value.abs() / STEPS[0];
        for (chord, _) in (0..point.len()).filter_map(|axis| self.region.chord(axis)) {
            let [fine, coarse] = STEPS.map(|step| {
                let [below, above] = self.beside(&point, &chord, step)?;
                Ok([(value - below) / step, (above - value) / step])
            });
            let ([left, right], fine): ([f64; 2], [f64; 2]) = (coarse?, fine?);
            if !fine
                .iter()
                .all(|slope| (left.min(right) - slack..=left.max(right) + slack).contains(slope))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `point`, moved towards the centre by the share `step`. That leaves room for a difference along every axis.
    fn shrink(&self, point: &[f64], step: f64) -> Vec<f64> {
        zip(point, self.region.start()).map(|(at, centre)| at + step * (centre - at)).collect()
    }

    /// The values on both sides of `point`, `step` chords apart. They use half of the room, since a loss such as
    /// x·ln x has no value on the boundary.
    fn beside(&self, point: &[f64], chord: &[f64], step: f64) -> Result<[f64; 2]> {
        let [below, above] = [-step / 2.0, step / 2.0].map(|step| {
            let mut beside = point.to_vec();
            vector::add_scaled(&mut beside, step, chord);
            (self.function)(&beside)
        });
        Ok([below?, above?])
    }

    /// Searches the set shrunk by the share `step`.
    fn with_step(&self, step: f64) -> Result<Solution> {
        let centre = self.region.start();
        let chords: Vec<_> = (0..centre.len()).filter_map(|axis| self.region.chord(axis)).collect();
        let mut objective = |point: &[f64], gradient: &mut [f64]| {
            let point = self.shrink(point, step);
            let (value, mut squared_error) = ((self.function)(&point)?, 0.0);
            for (slope, (chord, length)) in zip(gradient, &chords) {
                let [below, above] = self.beside(&point, chord, step)?;
                let to_slope = (1.0 - step) / (step * length);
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
        Ok(Solution { point: self.shrink(&found.point, step), value: found.value, bound })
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
    let axes = origin.len().min(POLL_LIMIT);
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
