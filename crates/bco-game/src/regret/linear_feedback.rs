use bco_adversaries::{Adversary, Control, LinearFeedback};
use bco_core::Result;

use super::limits::check_work;
use super::{Benchmark, Comparator, bfgs, replay_constant};
use crate::{Checkpoints, Observer};

/// Regret against the best linear feedback u = −Kx in hindsight, as non-stochastic control defines it.
///
/// The cost is not convex in K, so this is a local search from the LQR gain. Nothing certifies that the
/// result is the best, so its [gap](Benchmark::gap) is its whole cost.
///
/// ```
/// use bco_adversaries::{Control, Disturbance, Plant};
/// use bco_core::{matrix::Matrix, set::Ball};
/// use bco_game::Checkpoints;
/// use bco_game::regret::{BestLinearFeedback, Comparator, replay_constant};
///
/// let scalar = |value| Matrix::scaled_identity(1, value);
/// let plant = Plant::new(scalar(0.9)?, scalar(1.0)?, &scalar(1.0)?, &scalar(0.1)?)?;
/// let (gain, wave) = (plant.lqr_gain()?, Disturbance::Sinusoidal { size: 1.0, period: 40.0 });
/// let (control, end) = (Control::new(&Ball::new(1, 1.0)?, plant, gain, wave, 1)?, Checkpoints::last(500)?);
/// let best = BestLinearFeedback::new(&control, 500)?.benchmark(&control, &end)?;
/// assert!(best.totals[0] < 0.6 * replay_constant(&control, &[0.0], &end)?[0]);
/// # Ok::<(), bco_core::Error>(())
/// ```
pub struct BestLinearFeedback {
    feedback: LinearFeedback,
    start: Vec<f64>,
    /// The size of a typical entry of a gain.
    scale: f64,
}

impl BestLinearFeedback {
    /// The best gain for the plant and the disturbances of `control`, which has not played yet.
    pub fn new(control: &Control, horizon: u64) -> Result<Self> {
        let regulator = control.plant().lqr_gain().unwrap_or_else(|_| control.gain().clone());
        let largest = regulator.view().norm_max().max(control.gain().view().norm_max());
        let start = regulator.by_rows();
        let replays = bfgs::STEP_LIMIT * 2 * start.len();
        check_work("searching for the best linear feedback", replays as f64 * horizon as f64)?;
        Ok(Self {
            feedback: control.linear_feedback()?,
            start,
            scale: if largest > 0.0 { largest } else { 1.0 },
        })
    }
}

impl<A: Adversary> Observer<A> for BestLinearFeedback {
    fn is_watching(&self) -> bool {
        false
    }
}

impl<A: Adversary> Comparator<A> for BestLinearFeedback {
    fn benchmark(&mut self, _: &A, checkpoints: &Checkpoints) -> Result<Benchmark> {
        let end = Checkpoints::last(checkpoints.horizon())?;
        let total = |gain: &[f64]| Ok(replay_constant(&self.feedback, gain, &end)?[0]);
        let best = bfgs::minimise(total, self.start.clone(), self.scale)?;
        Ok(Benchmark {
            totals: replay_constant(&self.feedback, &best, checkpoints)?,
            gap: total(&best)?,
        })
    }
}
