//! Every kind of regret is the learner's loss less a comparator's; they differ in the comparator.
//!
//! | Regret | Comparator |
//! |---|---|
//! | policy, against constants | [`BestConstant`] |
//! | standard (external pseudo-regret) | [`BestSubstitute`] |
//! | policy, against sequences with s switches | [`BestSwitching`] |
//! | internal and swap policy regret | [`BestSwap`] |
//! | policy Φ-regret | [`BestTransformation`] |
//! | in control, against linear feedback | [`BestLinearFeedback`] |
//!
//! A constructor plays no game, and refuses what the adversary does not support or what would pass
//! [`WORK_LIMIT`], [`TABLE_LIMIT`] or [`COPY_LIMIT`].

mod bfgs;
mod constant;
mod decisions;
mod differences;
mod limits;
mod linear_feedback;
mod polynomial;
mod replay;
mod solver;
mod substitute;
mod swap;
mod switching;
mod tally;
mod trails;
mod transformation;
mod windows;

use bco_adversaries::Adversary;
use bco_core::{Error, Result};

use crate::{Checkpoints, Observer};
pub use constant::BestConstant;
pub use decisions::Decisions;
pub use limits::{COPY_LIMIT, TABLE_LIMIT, WORK_LIMIT};
pub use linear_feedback::BestLinearFeedback;
pub use replay::replay_constant;
use replay::replay_stretches;
pub use substitute::BestSubstitute;
pub use swap::BestSwap;
pub use switching::BestSwitching;
pub use transformation::{BestTransformation, Transformation};

/// What the learner is compared with, on one draw of the adversary.
///
/// One that depends on the learner's decisions watches every run on the draw, and chooses against
/// their mean: the maximum stays outside the expectation.
pub trait Comparator<A: Adversary>: Observer<A> {
    /// A run begins against `adversary`, which has not played yet.
    fn start_run(&mut self, _adversary: &A) {}

    /// The run has reached its next checkpoint.
    fn reach_checkpoint(&mut self) {}

    /// After the last run: chooses the best member of its class for the whole horizon.
    fn benchmark(&mut self, adversary: &A, checkpoints: &Checkpoints) -> Result<Benchmark>;
}

/// The loss of the best comparator.
#[derive(Debug, Clone, PartialEq)]
pub struct Benchmark {
    /// Its total loss at each checkpoint.
    pub totals: Vec<f64>,
    /// A certified bound on how much lower the true best lies at the horizon: zero unless a solver found it.
    pub gap: f64,
}

/// The gap at which a solver stops.
fn target_gap(adversary: &impl Adversary, horizon: u64) -> f64 {
    1e-6 * adversary.loss_range().width() * horizon as f64
}

#[inline]
fn check_total(total: f64) -> Result<f64> {
    if total.is_finite() {
        return Ok(total);
    }
    Err(Error::refused(format!(
        "a comparator's loss is {total}: the adversary could not score one of its decisions"
    )))
}
