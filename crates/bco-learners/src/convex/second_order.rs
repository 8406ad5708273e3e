use bco_core::{Baseline, ConvexProblem, ConvexSet, LossRange, Recipe, RegretBound, Result};
use serde::{Deserialize, Serialize};

use super::gaussian_search::{GaussianSearch, Method, Tuning};

/// The second-order method of Lattimore and György (2023), for one noisy convex loss with no constraint.
///
/// It plays a Gaussian of mean μ and covariance Σ, estimates the gradient and λ times the Hessian of the
/// loss smoothed by that Gaussian, adds η/4 times the latter to Σ⁻¹, and takes a Newton step. The set
/// gives only the start and the scale: μ may leave it. A round costs O(d²).
///
/// The paper proves regret Õ(d^1.5·√T + d³) for a **fixed** Lipschitz convex loss, kinked or not, under
/// sub-Gaussian noise, with far smaller constants than the practical ones used here. So the stated bound
/// is a guide, and nothing is claimed for losses that change. The probes narrow slowly: on a noisy
/// distance, [FKM](crate::FkmRecipe) is still ahead after a million rounds.
///
/// **It probes outside the set**, so the loss must be defined there; on a bounded domain wrap it in the
/// Minkowski extension of `bco-reductions`.
///
/// ```
/// use bco_core::{ConvexProblem, Learner, LossRange, Recipe, set::Ball};
/// use bco_learners::SecondOrderRecipe;
///
/// let problem = ConvexProblem::new(Ball::new(2, 1.0)?, LossRange::new(0.0, 3.0)?, 1.5)?;
/// let mut learner = SecondOrderRecipe::new(problem).build(20_000, 1)?;
/// for _ in 0..20_000 {
///     let x = learner.decide(&());
///     let loss = (x[0] - 0.5).abs() + x[1].abs();
///     learner.observe(loss)?;
/// }
/// assert!((learner.centre()[0] - 0.5).abs() < 0.05);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SecondOrderRecipe<S> {
    /// A set of outer radius R that holds a minimiser, the range of the losses on it and their
    /// Lipschitz constant L.
    pub problem: ConvexProblem<S>,
    /// The standard deviation of the first plays along each axis, in place of R/d.
    pub probe: Option<f64>,
    /// λ, above 0 and at most 1, in place of 1/d.
    pub blend: Option<f64>,
    /// η, in place of √(d/T)/(B·(1 + max(1, RL/B)/d)), where B is half the width of the range.
    pub step: Option<f64>,
    /// What is subtracted from each loss. The paper has [`Baseline::PREVIOUS`].
    pub baseline: Baseline,
}

impl<S: ConvexSet> SecondOrderRecipe<S> {
    /// The practical tuning for `problem`, with a running baseline.
    pub fn new(problem: ConvexProblem<S>) -> Self {
        Self { problem, probe: None, blend: None, step: None, baseline: Baseline::default() }
    }

    fn tuning(&self, horizon: u64) -> Result<Tuning> {
        Tuning::new(
            Method::SecondOrder,
            &self.problem,
            [self.probe, self.blend, self.step],
            horizon,
        )
    }
}

impl<S: ConvexSet> Recipe for SecondOrderRecipe<S> {
    type Learner = GaussianSearch<S>;

    fn build(&self, horizon: u64, seed: u64) -> Result<GaussianSearch<S>> {
        GaussianSearch::new(&self.problem.set, self.tuning(horizon)?, self.baseline, seed)
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        self.tuning(horizon)?.footprint(&self.problem.set)
    }

    fn restart(&self, learner: &mut GaussianSearch<S>, horizon: u64) -> Result<()> {
        learner.restart(self.tuning(horizon)?, self.baseline)
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let guide =
            |tuning: Tuning| tuning.regret_guide(self.problem.set.free_dimension(), horizon);
        self.tuning(horizon).map_or(RegretBound::trivial(self.problem.losses, horizon), guide)
    }

    fn loss_range(&self) -> LossRange {
        self.problem.losses
    }
}
