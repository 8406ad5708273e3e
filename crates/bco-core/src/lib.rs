#![doc = include_str!("../README.md")]

mod baseline;
pub mod check;
#[cfg(feature = "conformance")]
pub mod conformance;
mod context;
mod domain;
mod error;
mod gradient;
mod learner;
mod loss;
pub mod matrix;
pub mod parameter;
mod random;
mod recipe;
pub mod set;
mod validate;
pub mod vector;

pub use baseline::Baseline;
pub use context::{Features, Sees};
pub use domain::{Arms, Domain, Subsets};
pub use error::{Error, Result};
pub use gradient::{Gradient, GradientLearner};
pub use learner::{ArmLearner, Learner, Turn};
pub use loss::{LOSS_LIMIT, LossRange};
pub use random::{Stream, child_seed};
pub use recipe::{ConvexProblem, Derived, Recipe, RegretBound};
pub use set::{ConvexSet, LinearOracle};
pub use validate::Validate;
