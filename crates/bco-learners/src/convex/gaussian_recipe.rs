use bco_core::{
    Baseline, ConvexProblem, ConvexSet, Derived, LossRange, Recipe, RegretBound, Result, check,
};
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
pub type SecondOrderRecipe<S> = GaussianRecipe<S, SecondOrder>;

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
pub type OnlineNewtonRecipe<S> = GaussianRecipe<S, OnlineNewton>;

/// Marks a [`SecondOrderRecipe`].
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct SecondOrder;

/// Marks an [`OnlineNewtonRecipe`].
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct OnlineNewton;

/// [`SecondOrder`] or [`OnlineNewton`].
pub trait GaussianMethod: Clone + Default {
    #[doc(hidden)]
    const METHOD: Method;
}

impl GaussianMethod for SecondOrder {
    const METHOD: Method = Method::SecondOrder;
}

impl GaussianMethod for OnlineNewton {
    const METHOD: Method = Method::OnlineNewton;
}

bco_core::with_parameters! {
    /// A [`SecondOrderRecipe`] or an [`OnlineNewtonRecipe`].
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct GaussianRecipe<S, M> {
        /// A set of outer radius R that holds a minimiser, the range of the losses on it and their
        /// Lipschitz constant L.
        pub problem: ConvexProblem<S>,
        /// Which of the two it is.
        pub method: M,
    }
    parameters {
        /// Standard deviation of the first plays along each axis. Default: R/d.
        probe: Option<f64> = None,
        /// The share λ of the Hessian that is estimated. Default: 1/d, or 1/(d + 1) in the online
        /// Newton method, where it must be below 1.
        blend: Option<f64> = None,
        /// Step size η. Default: √(d/T)/(B·(1 + max(1, RL/B)/d)), for losses that span 2B.
        step: Option<f64> = None,
        /// The rate of the running mean that is subtracted from each loss: 0 turns it off, and 1
        /// subtracts the last loss, as the papers do.
        baseline: Baseline = Baseline::default(),
    }
}

impl<S: ConvexSet, M: GaussianMethod> GaussianRecipe<S, M> {
    /// The practical tuning for `problem`, with a running baseline.
    pub fn new(problem: ConvexProblem<S>) -> Self {
        Self::with_defaults(problem, M::default())
    }

    fn tuning(&self, horizon: u64) -> Result<Tuning> {
        let ConvexProblem { set, losses, lipschitz } = &self.problem;
        let (rounds, dimension) = (check::horizon(horizon)?, set.free_dimension() as f64);
        let usual_blend = match M::METHOD {
            Method::SecondOrder => dimension.recip(),
            Method::OnlineNewton => (dimension + 1.0).recip(),
        };
        // Lattimore and György suggest this step for practice. Their unit of loss is the noise's
        // sub-Gaussian scale, which is at most half the range, and their unit of length makes L equal 1.
        let noise = losses.width() / 2.0;
        let distance = set.outer_radius() * lipschitz / noise;
        let step = (dimension / rounds).sqrt() / (noise * (1.0 + distance.max(1.0) / dimension));
        Ok(Tuning {
            method: M::METHOD,
            probe: self.probe.unwrap_or(set.outer_radius() / dimension),
            blend: self.blend.unwrap_or(usual_blend),
            step: self.step.unwrap_or(step),
        })
    }
}

impl<S: ConvexSet, M: GaussianMethod> Recipe for GaussianRecipe<S, M> {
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

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let Tuning { probe, blend, step, .. } = self.tuning(horizon)?;
        Ok(vec![("probe", probe), ("blend", blend), ("step", step)])
    }

    fn loss_range(&self) -> LossRange {
        self.problem.losses
    }
}
