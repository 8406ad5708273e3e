use std::iter::zip;

use serde::{Deserialize, Serialize};

use super::interval::clamp;
use super::norm_projection::{self, NormScratch};
use super::{ConvexSet, LinearOracle};
use crate::matrix::Factor;
use crate::{Gradient, Result, Stream, Validate, check, vector};

/// A box: each coordinate has its own interval.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct BoxSet {
    dimension: usize,
    /// One interval per coordinate, or a single one that all share.
    sides: Vec<(f64, f64)>,
}

impl BoxSet {
    /// The box with these `(low, high)` intervals.
    pub fn new(sides: impl Into<Vec<(f64, f64)>>) -> Result<Self> {
        let sides = sides.into();
        Self { dimension: sides.len(), sides }.validated()
    }

    /// The box in which every coordinate runs from `low` to `high`.
    pub fn cube(dimension: usize, low: f64, high: f64) -> Result<Self> {
        Self { dimension, sides: vec![(low, high)] }.validated()
    }

    /// The interval of a coordinate.
    #[inline]
    pub fn side(&self, coordinate: usize) -> (f64, f64) {
        self.sides[coordinate.min(self.sides.len() - 1)]
    }

    /// The interval of each coordinate in turn.
    #[inline]
    pub fn sides(&self) -> impl Iterator<Item = (f64, f64)> {
        (0..self.dimension).map(|coordinate| self.side(coordinate))
    }
}

impl LinearOracle for BoxSet {
    #[inline]
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn minimise_linear(&mut self, cost: &[f64], out: &mut [f64]) {
        let corner = |cost: f64, (low, high)| if cost > 0.0 { low } else { high };
        match *self.sides {
            [side] => vector::update(out, cost, move |_, cost| corner(cost, side)),
            _ => zip(out, zip(cost, &self.sides))
                .for_each(|(out, (&cost, &side))| *out = corner(cost, side)),
        }
    }
}

impl ConvexSet for BoxSet {
    fn write_centre(&self, out: &mut [f64]) {
        zip(out, self.sides()).for_each(|(out, (low, high))| *out = low.midpoint(high));
    }

    fn inner_radius(&self) -> f64 {
        self.sides.iter().map(|(low, high)| (high - low) / 2.0).fold(f64::INFINITY, f64::min)
    }

    fn outer_radius(&self) -> f64 {
        let squares: f64 = self.sides.iter().map(|(low, high)| (high - low).powi(2)).sum();
        (squares * (self.dimension / self.sides.len()) as f64).sqrt() / 2.0
    }

    fn half_width(&self, coordinate: usize) -> f64 {
        let (low, high) = self.side(coordinate);
        (high - low) / 2.0
    }

    fn shrink_from(&mut self, original: &Self, factor: f64) {
        for (side, &(low, high)) in zip(&mut self.sides, &original.sides) {
            let margin = (1.0 - factor) * (high - low) / 2.0;
            *side = (low + margin, high - margin);
        }
    }

    fn gauge(&mut self, point: &[f64]) -> f64 {
        let reach = |(value, (low, high)): (&f64, (f64, f64))| {
            2.0 * (value - low.midpoint(high)).abs() / (high - low)
        };
        zip(point, self.sides()).map(reach).fold(0.0, f64::max)
    }

    #[inline]
    fn project(&mut self, point: &mut [f64]) {
        match *self.sides {
            [side] => vector::map(point, move |value| clamp(value, side)),
            _ => vector::dispatch(
                point.len(),
                #[inline(always)]
                || zip(point, &self.sides).for_each(|(value, &side)| *value = clamp(*value, side)),
            ),
        }
    }

    fn draw_point_using(&mut self, stream: &mut Stream, _: &mut [f64], out: &mut [f64]) {
        zip(out, self.sides())
            .for_each(|(out, (low, high))| *out = low + stream.uniform() * (high - low));
    }

    #[inline(always)]
    fn descend(&mut self, point: &mut [f64], step: f64, gradient: Gradient<'_>) {
        match (gradient, &*self.sides) {
            (Gradient::Dense(slopes), &[side]) => {
                vector::update(point, slopes, move |value, slope| {
                    clamp(value - step * slope, side)
                });
            }
            (Gradient::Dense(_), _) => {
                gradient.add_to(point, -step);
                self.project(point);
            }
            (Gradient::Sparse(entries), _) => {
                gradient.add_to(point, -step);
                for index in entries.iter().map(|&(index, _)| index as usize) {
                    point[index] = clamp(point[index], self.side(index));
                }
            }
        }
    }

    #[inline]
    fn project_in_norm(&mut self, point: &mut [f64], factor: &Factor, scratch: &mut NormScratch) {
        let inside = match *self.sides {
            [side] => vector::sum_by(point, point, move |x, _| (clamp(x, side) - x).abs()) == 0.0,
            _ => zip(&*point, &self.sides).all(|(&value, &side)| clamp(value, side) == value),
        };
        if !inside {
            let side = |index| self.side(index);
            norm_projection::onto_box(side, self.outer_radius(), point, factor, scratch);
        }
    }
}

impl Validate for BoxSet {
    fn validate(&self) -> Result<()> {
        check::dimension("dimension", self.dimension)?;
        if self.sides.len() != 1 {
            check::length("the list of sides", &self.sides, self.dimension)?;
        }
        for &(low, high) in &self.sides {
            check::number("low", low)?;
            check::number("high", high)?;
            check::that("high", high, high > low, "above low")?;
        }
        Ok(())
    }
}
crate::validate_on_load!(BoxSet);
