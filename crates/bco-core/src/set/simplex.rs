use serde::{Deserialize, Serialize};

use super::threshold::Threshold;
use super::{ConvexSet, LinearOracle};
use crate::{Result, Validate, check, vector};

/// The probability simplex: non-negative coordinates that sum to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Simplex {
    dimension: usize,
    /// The mass that is free to move. Shrinking spreads the rest evenly.
    scale: f64,
}

impl Simplex {
    /// The distributions over `dimension` outcomes, of which there must be at least two.
    pub fn new(dimension: usize) -> Result<Self> {
        Self { dimension, scale: 1.0 }.validated()
    }

    fn floor(&self) -> f64 {
        (1.0 - self.scale) / self.dimension as f64
    }
}

impl LinearOracle for Simplex {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn minimise_linear(&mut self, cost: &[f64], out: &mut [f64]) {
        out.fill(self.floor());
        out[(0..cost.len()).min_by(|&a, &b| cost[a].total_cmp(&cost[b])).unwrap_or(0)] +=
            self.scale;
    }
}

impl ConvexSet for Simplex {
    fn write_centre(&self, out: &mut [f64]) {
        out.fill(1.0 / self.dimension as f64);
    }

    fn inner_radius(&self) -> f64 {
        let count = self.dimension as f64;
        self.scale / (count * (count - 1.0)).sqrt()
    }

    fn outer_radius(&self) -> f64 {
        self.scale * (1.0 - 1.0 / self.dimension as f64).sqrt()
    }

    fn shrink_from(&mut self, original: &Self, factor: f64) {
        self.scale = factor * original.scale;
    }

    fn gauge(&mut self, point: &[f64]) -> f64 {
        let least = point.iter().copied().fold(f64::INFINITY, f64::min);
        ((1.0 - self.dimension as f64 * least) / self.scale).max(0.0)
    }

    fn project(&mut self, point: &mut [f64]) {
        let (cut, floor) = (Threshold::find(point, |value| value, self.scale), self.floor());
        vector::map(point, move |value| floor + cut.excess(value));
    }

    fn diameter(&self) -> f64 {
        self.scale * std::f64::consts::SQRT_2
    }

    fn free_dimension(&self) -> usize {
        self.dimension - 1
    }

    fn align(&self, direction: &mut [f64]) {
        let mean = vector::sum(direction) / self.dimension as f64;
        vector::map(direction, move |value| value - mean);
    }
}

impl Validate for Simplex {
    fn validate(&self) -> Result<()> {
        check::count("the dimension of a simplex", self.dimension, 2, check::DIMENSION_LIMIT)?;
        check::positive_fraction("the scale of a simplex", self.scale).map(drop)
    }
}
crate::validate_on_load!(Simplex);
