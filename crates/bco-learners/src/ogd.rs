use bco_core::{
    ConvexSet, Derived, Gradient, GradientLearner, RegretBound, Result, Validate, check,
};
use serde::{Deserialize, Serialize};

use crate::adaptive_step::{AdaptiveStep, StepRule};
use crate::step::{Schedule, Steps};

/// The adaptive step's scale, in diameters. It suits a best decision within half a diameter, as every one
/// is from the centre.
const ADAPTIVE_SCALE: f64 = 0.5 * std::f64::consts::FRAC_1_SQRT_2;

bco_core::with_parameters! {
    /// Online gradient descent (Zinkevich 2003), with full information.
    ///
    /// It plays x and moves to the projection of x − ηg. For convex losses whose gradients are at most G
    /// long, on a set of diameter D, the default η = D/√(8Σ‖g‖²), over the gradients so far, has regret at most
    /// 1.77·D√(Σ‖g‖²) ≤ 1.77·DG√T. It loses nothing if G is overstated. The worst-case η = D/(G√T) has regret at
    /// most DG√T, or 1.5·DG√T with a decreasing step. A round costs one projection.
    ///
    /// ```
    /// use bco_core::{Gradient, GradientLearner, set::Ball};
    /// use bco_learners::OgdRecipe;
    ///
    /// let mut learner = OgdRecipe::new(Ball::new(2, 1.0)?, 5.0).build(100)?;
    /// for _ in 0..100 {
    ///     learner.observe_gradient(Gradient::Dense(&[3.0, 4.0]))?;
    /// }
    /// assert!((learner.decision()[0] + 0.6).abs() < 1e-12);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct OgdRecipe<S> {
        /// The decision set.
        pub set: S,
        /// G: a bound on the length of a gradient.
        pub lipschitz: f64,
    }
    parameters {
        /// Step size η. Default: D/√(8Σ‖g‖²) if it is adaptive, or else D/(G√T).
        step: Option<f64> = None,
        /// A fixed step, or η√(T/t) in round t.
        schedule: Schedule = Schedule::Fixed,
        /// Whether a step that is left out follows the gradients seen, rather than the worst case. A
        /// decreasing schedule does not.
        adaptive: bool = true,
    }
}

impl<S: ConvexSet> OgdRecipe<S> {
    /// The adaptive step, for gradients at most `lipschitz` long.
    pub fn new(set: S, lipschitz: f64) -> Self {
        Self::with_defaults(set, lipschitz)
    }

    /// Builds the learner, tuned for `horizon` rounds.
    pub fn build(&self, horizon: u64) -> Result<Ogd<S>> {
        check::positive("the Lipschitz constant", self.lipschitz)?;
        let rounds = check::horizon(horizon)?;
        let steps = if self.adapts() {
            let scale = self.set.diameter() * ADAPTIVE_SCALE;
            StepRule::Adaptive(AdaptiveStep::new(scale, 0.0, self.set.dimension()))
        } else {
            StepRule::Planned(Steps::new(self.schedule, self.step_for(rounds), rounds)?)
        };
        Ogd { set: self.set.clone(), point: self.set.centre(), steps }.validated()
    }

    /// The values that follow from `horizon`, for the record.
    pub fn derived(&self, horizon: u64) -> Result<Derived> {
        let step = self.step_for(check::horizon(horizon)?);
        Ok(Vec::from_iter((!self.adapts()).then_some(("step", step))))
    }

    /// The regret after `horizon` rounds.
    pub fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (rounds, diameter) = (horizon as f64, self.set.diameter());
        if self.adapts() {
            let constant = 0.5 / ADAPTIVE_SCALE + ADAPTIVE_SCALE;
            return RegretBound::proved(constant * diameter * self.lipschitz * rounds.sqrt(), 0.5);
        }
        let moment = self.lipschitz.powi(2);
        RegretBound::proved(
            self.schedule.descent_regret(diameter, diameter, self.step_for(rounds), moment, rounds),
            0.5,
        )
    }

    fn adapts(&self) -> bool {
        self.adaptive && self.step.is_none() && self.schedule == Schedule::Fixed
    }

    fn step_for(&self, rounds: f64) -> f64 {
        self.step.unwrap_or(self.set.diameter() / (self.lipschitz * rounds.sqrt()))
    }
}

/// The learner of an [`OgdRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Ogd<S> {
    set: S,
    point: Vec<f64>,
    steps: StepRule,
}

impl<S: ConvexSet> GradientLearner for Ogd<S> {
    fn decision(&self) -> &[f64] {
        &self.point
    }

    fn observe_gradient(&mut self, gradient: Gradient<'_>) -> Result<()> {
        gradient.check(self.point.len())?;
        self.set.descend(&mut self.point, self.steps.take(gradient), gradient);
        Ok(())
    }
}

impl<S: ConvexSet> Validate for Ogd<S> {
    fn validate(&self) -> Result<()> {
        self.steps.check(self.point.len())?;
        check::vector("the decision", &self.point, self.set.dimension())
    }
}
bco_core::validate_on_load!(Ogd<S>);
