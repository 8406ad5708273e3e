//! Functions of one decision, which [`Lingering`](crate::Lingering) and [`Driven`](crate::Driven) give
//! a memory and noise.
//!
//! Each has a `gap`, by which its worst decision exceeds its best. To make a game as hard as its horizon
//! allows, keep the noise fixed and shrink the gap as the horizon grows.

mod arm_costs;
mod bowl;
mod hidden_subset;
mod linear;

use bco_core::LossRange;

use crate::Shape;
pub use arm_costs::ArmCosts;
pub use bowl::Bowl;
pub use hidden_subset::HiddenSubset;
pub use linear::Linear;

/// A function of one decision that stays the same from round to round.
pub trait Cost: Clone {
    /// A vector `[f64]`, an arm `usize` or a subset `[bool]`.
    type Decision: ?Sized + ToOwned;

    /// The cost; NaN for a decision of the wrong size.
    fn value(&self, decision: &Self::Decision) -> f64;

    /// The range of the cost on the decision set.
    fn range(&self) -> LossRange;

    /// The decision of least cost, if it is known.
    fn best(&self) -> Option<<Self::Decision as ToOwned>::Owned> {
        None
    }

    /// For vectors: replaces `gradient` by a subgradient, if one is offered.
    fn write_gradient(&self, _decision: &Self::Decision, _gradient: &mut Vec<f64>) -> Option<()> {
        None
    }

    /// For vectors: a Lipschitz constant on the decision set.
    fn lipschitz(&self) -> Option<f64> {
        None
    }

    /// For vectors: what is known of the function.
    fn shape(&self) -> Shape {
        Shape::Unknown
    }
}
