use serde::{Deserialize, Serialize};

use super::threshold::Threshold;
use super::{ConvexSet, LinearOracle};
use crate::{Result, Validate, check, vector};

/// The points whose absolute values sum to at most a radius.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct L1Ball {
    dimension: usize,
    radius: f64,
}

impl L1Ball {
    /// The ℓ1 ball of `radius` in `dimension` coordinates.
    pub fn new(dimension: usize, radius: f64) -> Result<Self> {
        Self { dimension, radius }.validated()
    }
}

impl LinearOracle for L1Ball {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn minimise_linear(&mut self, cost: &[f64], out: &mut [f64]) {
        let steepest =
            (0..cost.len()).max_by(|&a, &b| cost[a].abs().total_cmp(&cost[b].abs())).unwrap_or(0);
        out.fill(0.0);
        out[steepest] = self.radius.copysign(-cost[steepest]);
    }
}

impl ConvexSet for L1Ball {
    fn write_centre(&self, out: &mut [f64]) {
        out.fill(0.0);
    }

    fn inner_radius(&self) -> f64 {
        self.radius / (self.dimension as f64).sqrt()
    }

    fn outer_radius(&self) -> f64 {
        self.radius
    }

    fn shrink_from(&mut self, original: &Self, factor: f64) {
        self.radius = factor * original.radius;
    }

    fn gauge(&mut self, point: &[f64]) -> f64 {
        vector::l1_norm(point) / self.radius
    }

    fn project(&mut self, point: &mut [f64]) {
        if vector::l1_norm(point) > self.radius {
            let cut = Threshold::find(point, f64::abs, self.radius);
            vector::map(point, move |value| cut.excess(value.abs()).copysign(value));
        }
    }
}

impl Validate for L1Ball {
    fn validate(&self) -> Result<()> {
        check::dimension("dimension", self.dimension)?;
        check::positive("radius", self.radius).map(drop)
    }
}
crate::validate_on_load!(L1Ball);
