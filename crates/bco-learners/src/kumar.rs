use std::f64::consts::FRAC_1_SQRT_2;

use bco_core::{
    ConvexSet, Derived, Gradient, GradientLearner, RegretBound, Result, Validate, check, vector,
};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

use crate::adaptive_step::{AdaptiveStep, StepRule};
use crate::step::{Schedule, Steps};

bco_core::with_parameters! {
    /// Online convex optimisation with unbounded memory (Kumar, Dean and Kleinberg 2023), with full
    /// information: the floor that bandit learners are compared with.
    ///
    /// It follows the regularised leader on the linearised losses under constant play: it plays the
    /// projection of the set's centre less η times the sum of the gradients. A small η keeps the real
    /// history close to that of constant play, so nothing is truncated.
    ///
    /// Let the losses be convex and L-Lipschitz in the history, and fixed in advance. Under constant play
    /// they are then L̃-Lipschitz, where L̃ = L·[`Memory::tail`]`(0)`. With H the memory's
    /// [capacity](Memory::capacity) and R the set's outer radius, the worst-case step has policy regret at most
    /// R·√(2T·(L̃² + L·L̃·H)). The default step has the gradients seen so far in place of T·L̃², so it loses
    /// nothing if L is overstated; its bound is larger by a factor of order √ln T. A round costs O(d) and one
    /// projection.
    ///
    /// ```
    /// use bco_core::{Gradient, GradientLearner, set::Ball};
    /// use bco_learners::KumarRecipe;
    /// use bco_memory::Memory;
    ///
    /// let recipe = KumarRecipe::new(Ball::new(2, 1.0)?, Memory::discounted(0.5)?, 5.0);
    /// let mut learner = recipe.build(100)?;
    /// for _ in 0..100 {
    ///     learner.observe_gradient(Gradient::Dense(&[3.0, 4.0]))?;
    /// }
    /// assert!((learner.decision()[0] + 0.6).abs() < 1e-12);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct KumarRecipe<S> {
        /// The decision set.
        pub set: S,
        /// How past decisions persist.
        pub memory: Memory,
        /// L: how much a loss can change per unit of distance between histories.
        pub lipschitz: f64,
    }
    parameters {
        /// Step size η. Default: adaptive, or else R/√(2T·(L̃² + L·L̃·H)).
        step: Option<f64> = None,
        /// Whether a step that is left out follows the gradients seen, rather than the worst case.
        adaptive: bool = true,
    }
}

impl<S: ConvexSet> KumarRecipe<S> {
    /// The adaptive step, under `memory`.
    pub fn new(set: S, memory: Memory, lipschitz: f64) -> Self {
        Self::with_defaults(set, memory, lipschitz)
    }

    /// Builds the learner, tuned for `horizon` rounds.
    pub fn build(&self, horizon: u64) -> Result<Kumar<S>> {
        check::positive("the Lipschitz constant", self.lipschitz)?;
        self.memory.check_dimension(self.set.dimension())?;
        let (rounds, dimension) = (check::horizon(horizon)?, self.set.dimension());
        let steps = if self.adapts() {
            let (scale, squares, _) = self.adaptive_tuning(rounds);
            StepRule::Adaptive(AdaptiveStep::new(scale, squares, dimension))
        } else {
            StepRule::Planned(Steps::new(Schedule::Fixed, self.tuning(rounds).0, rounds)?)
        };
        let (gradients, point) = (vec![0.0; dimension], self.set.centre());
        Kumar { set: self.set.clone(), steps, gradients, point }.validated()
    }

    /// The values that follow from `horizon`, for the record.
    pub fn derived(&self, horizon: u64) -> Result<Derived> {
        let (step, _) = self.tuning(check::horizon(horizon)?);
        Ok(Vec::from_iter((!self.adapts()).then_some(("step", step))))
    }

    /// The policy regret after `horizon` rounds.
    pub fn regret_bound(&self, horizon: u64) -> RegretBound {
        match self.adapts() {
            true => {
                RegretBound::proved(self.adaptive_tuning(horizon as f64).2, 0.5).with_log_power(0.5)
            }
            false => RegretBound::proved(self.tuning(horizon as f64).1, 0.5),
        }
    }

    fn adapts(&self) -> bool {
        self.adaptive && self.step.is_none()
    }

    /// α and S₀ of the step α/√S, where S = S₀ + Σ‖g‖², and the bound.
    ///
    /// A round moves the decision by at most η‖g‖ + R(1 − η/η′), where η′ is the step before. With
    /// Λ = ln(S/S₀), the squares of the two parts sum to at most α²Λ and R²Λ/2. The leader's own regret is
    /// R²/(2η) + Σ‖g‖·move, and the history lags by at most H·√(T·Σ move²) in all.
    fn adaptive_tuning(&self, rounds: f64) -> (f64, f64, f64) {
        let (radius, steepest) = (self.set.outer_radius(), self.lipschitz * self.memory.tail(0));
        let lag = self.lipschitz * self.memory.capacity();
        let scale = radius / (2.0 * (1.0 + lag / steepest)).sqrt();
        let (root, growth) =
            (steepest * (rounds + rounds.recip()).sqrt(), (rounds * rounds).ln_1p());
        let leading = (radius * radius / (2.0 * scale) + 2.0 * scale) * root
            + steepest * radius * growth / 2.0;
        let lagging = lag * (rounds * growth).sqrt() * (scale + radius * FRAC_1_SQRT_2);
        (scale, steepest * steepest / rounds, leading + lagging)
    }

    /// The fixed step and its bound.
    fn tuning(&self, rounds: f64) -> (f64, f64) {
        let constant_play = self.lipschitz * self.memory.tail(0);
        let moving =
            rounds * constant_play * (constant_play + self.lipschitz * self.memory.capacity());
        let staying = self.set.outer_radius().powi(2) / 2.0;
        let step = self.step.unwrap_or((staying / moving).sqrt());
        (step, staying / step + step * moving)
    }
}

/// The learner of a [`KumarRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Kumar<S> {
    set: S,
    steps: StepRule,
    /// Their sum so far.
    gradients: Vec<f64>,
    point: Vec<f64>,
}

impl<S: ConvexSet> GradientLearner for Kumar<S> {
    fn decision(&self) -> &[f64] {
        &self.point
    }

    fn observe_gradient(&mut self, gradient: Gradient<'_>) -> Result<()> {
        gradient.check(self.point.len())?;
        gradient.add_to(&mut self.gradients, 1.0);
        self.set.write_centre(&mut self.point);
        vector::add_scaled(&mut self.point, -self.steps.take(gradient), &self.gradients);
        self.set.project(&mut self.point);
        Ok(())
    }
}

impl<S: ConvexSet> Validate for Kumar<S> {
    fn validate(&self) -> Result<()> {
        check::vector("the sum of gradients", &self.gradients, self.set.dimension())?;
        check::vector("the decision", &self.point, self.set.dimension())?;
        self.steps.check(self.point.len())
    }
}
bco_core::validate_on_load!(Kumar<S>);
