use bco_core::{Baseline, ConvexProblem, ConvexSet, LossRange, Recipe, RegretBound, Result};
use serde::{Deserialize, Serialize};

use super::gaussian_search::{GaussianSearch, Method, Tuning};

/// The online Newton method for bandit convex optimisation (Fokkema, van der Hoeven, Lattimore and Mayo
/// 2024), without its restarts and bonus terms.
///
/// It plays a Gaussian X of mean μ and covariance Σ, and estimates the gradient and the Hessian at μ of
/// the convex lower surrogate z ↦ E[(1 − 1/λ)·f(X) + f((1 − λ)X + λz)/λ]. It adds η/2 times the Hessian
/// to Σ⁻¹ and takes a Newton step, projected onto the set in the Σ⁻¹-norm. A round costs O(d²) and that
/// projection.
///
/// The paper proves regret from Õ(d^1.5·√T) to Õ(d^1.75·√T) for a **fixed** convex loss with noise, on a
/// well-rounded set, with other constants than the practical ones used here. So the stated bound is a
/// guide. Its bound for losses that change needs the parts left out, and is not claimed.
///
/// **It probes outside the set**, so the loss must be defined there; on a bounded domain wrap it in the
/// Minkowski extension of `bco-reductions`.
///
/// ```
/// use bco_core::{ConvexProblem, Learner, LossRange, Recipe, set::Ball};
/// use bco_learners::OnlineNewtonRecipe;
///
/// let problem = ConvexProblem::new(Ball::new(2, 1.0)?, LossRange::new(0.0, 3.0)?, 1.5)?;
/// let mut learner = OnlineNewtonRecipe::new(problem).build(20_000, 1)?;
/// for _ in 0..20_000 {
///     let x = learner.decide(&());
///     let loss = (x[0] - 1.5).abs() + x[1].abs();
///     learner.observe(loss)?;
/// }
/// assert!((learner.centre()[0] - 1.0).abs() < 0.05);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OnlineNewtonRecipe<S> {
    /// The set, of outer radius R, the range of the losses on it and their Lipschitz constant L.
    pub problem: ConvexProblem<S>,
    /// The standard deviation of the first plays along each axis, in place of R/d.
    pub probe: Option<f64>,
    /// λ, above 0 and below 1, in place of 1/(d + 1).
    pub blend: Option<f64>,
    /// η, in place of √(d/T)/(B·(1 + max(1, RL/B)/d)), where B is half the width of the range.
    pub step: Option<f64>,
    /// What is subtracted from each loss. The paper has [`Baseline::PREVIOUS`].
    pub baseline: Baseline,
}

impl<S: ConvexSet> OnlineNewtonRecipe<S> {
    /// The practical tuning for `problem`, with a running baseline.
    pub fn new(problem: ConvexProblem<S>) -> Self {
        Self { problem, probe: None, blend: None, step: None, baseline: Baseline::default() }
    }

    fn tuning(&self, horizon: u64) -> Result<Tuning> {
        Tuning::new(
            Method::OnlineNewton,
            &self.problem,
            [self.probe, self.blend, self.step],
            horizon,
        )
    }
}

impl<S: ConvexSet> Recipe for OnlineNewtonRecipe<S> {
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
