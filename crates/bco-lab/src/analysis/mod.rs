//! From each run's numbers to means, intervals, rates and verdicts.

mod claim;
mod comparison;
mod curve;
mod estimate;
mod games;
mod rate;
mod sample;
mod summary;

pub(crate) use claim::{Claim, Test, Verdict};
pub(crate) use comparison::comparisons;
pub(crate) use curve::curve;
pub use estimate::Estimate;
pub(crate) use games::Games;
pub(crate) use rate::bound_slope;
use sample::Sample;
pub use summary::SummaryRow;
pub(crate) use summary::{EXPONENT, RAW_EXPONENT, THEORY_EXPONENT};
