use serde::{Deserialize, Serialize};

use crate::{ConvexSet, vector};

/// The decisions that may be played.
pub trait Domain {
    /// A vector `[f64]`, an arm `usize` or a subset `[bool]`.
    type Decision: ?Sized;

    /// Whether `decision` may be played, up to rounding.
    fn contains(&mut self, decision: &Self::Decision) -> bool;
}

/// The arms `0..k`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arms(pub usize);

impl Domain for Arms {
    type Decision = usize;

    fn contains(&mut self, arm: &usize) -> bool {
        *arm < self.0
    }
}

/// The subsets of `n` elements, each written as `n` membership flags.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subsets(pub usize);

impl Domain for Subsets {
    type Decision = [bool];

    fn contains(&mut self, members: &[bool]) -> bool {
        members.len() == self.0
    }
}

impl<S: ConvexSet> Domain for S {
    type Decision = [f64];

    fn contains(&mut self, point: &[f64]) -> bool {
        const ROUNDING: f64 = 1e-9;
        if point.len() != self.dimension() || !point.iter().all(|value| value.is_finite()) {
            return false;
        }
        let mut nearest = point.to_vec();
        self.project(&mut nearest);
        vector::squared_distance(point, &nearest).sqrt() <= ROUNDING * self.outer_radius()
    }
}
