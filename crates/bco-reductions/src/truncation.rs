use bco_core::{Derived, LossRange, Recipe, RegretBound, Result, check};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

bco_core::with_parameters! {
    /// From unbounded memory to finite memory (Cha 2024, Theorem 3.3): run a learner for a finite window,
    /// chosen so that what lies beyond it changes the total loss by at most a given error.
    ///
    /// The window grows like ln T/(1 − ρ), so the inner bound gains logarithmic factors. The stated bound
    /// is the inner one plus twice the error. It counts as proved only when the memory fits in the window:
    /// the learner hears the real loss, not the truncated one, and must tolerate the difference.
    ///
    /// A restart chooses the window anew, and is the one restart that allocates.
    ///
    /// ```
    /// use bco_core::{ConvexProblem, LossRange, Recipe, set::Ball};
    /// use bco_learners::GraduRecipe;
    /// use bco_memory::Memory;
    /// use bco_reductions::TruncationRecipe;
    ///
    /// let problem = ConvexProblem::new(Ball::new(2, 1.0)?, LossRange::UNIT, 1.0)?;
    /// let algorithm1 = TruncationRecipe::new(GraduRecipe::new(problem, 1), Memory::discounted(0.5)?, 1.0);
    /// assert_eq!(algorithm1.window_for(5_000)?, 13);
    /// let learner = algorithm1.build(5_000, 1)?;
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct TruncationRecipe<R> {
        /// A recipe that [takes a window](Recipe::with_window). Its own window is ignored.
        pub base: R,
        /// The real memory.
        pub memory: Memory,
        /// The losses' Lipschitz constant in the history, times the greatest norm of a decision.
        pub sensitivity: f64,
    }
    parameters {
        /// The total loss that may be ignored over the horizon. Default: what a whole history can matter in
        /// one round, which for a discount ρ gives the window ⌈ln T/ln(1/ρ)⌉.
        error: Option<f64> = None,
    }
}

impl<R: Recipe> TruncationRecipe<R> {
    /// Runs `base` under `memory`.
    pub fn new(base: R, memory: Memory, sensitivity: f64) -> Self {
        Self::with_defaults(base, memory, sensitivity)
    }

    /// The window for `horizon` rounds.
    pub fn window_for(&self, horizon: u64) -> Result<usize> {
        let sensitivity = check::positive("sensitivity", self.sensitivity)?;
        let total = self.error.map_or(Ok(self.memory.tail(0)), |error| {
            check::non_negative("error", error).map(|_| error / sensitivity)
        })?;
        self.memory.window_within(total / check::horizon(horizon)?)
    }
}

impl<R: Recipe> Recipe for TruncationRecipe<R> {
    type Learner = R::Learner;

    fn build(&self, horizon: u64, seed: u64) -> Result<R::Learner> {
        self.base.with_window(self.window_for(horizon)?)?.build(horizon, seed)
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        self.base.with_window(self.window_for(horizon)?)?.footprint(horizon)
    }

    fn restart(&self, learner: &mut R::Learner, horizon: u64) -> Result<()> {
        self.base.with_window(self.window_for(horizon)?)?.restart(learner, horizon)
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let bound = self.window_for(horizon).and_then(|window| {
            let inner = self.base.with_window(window)?.regret_bound(horizon);
            let error = self.sensitivity * self.memory.tail(window) * horizon as f64;
            // The window grows like ln T, so its power in the inner bound becomes a power of ln T.
            let window_power = match (self.memory.span(), self.base.with_window(2 * window)) {
                (None, Ok(wider)) => {
                    (wider.regret_bound(horizon).value / inner.value).log2().max(0.0)
                }
                _ => 0.0,
            };
            let log_power = inner.log_power + window_power;
            Ok(RegretBound { value: inner.value + 2.0 * error, log_power, ..inner }
                .provided(error == 0.0))
        });
        bound.unwrap_or(RegretBound::trivial(self.loss_range(), horizon))
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        self.base.with_window(self.window_for(horizon)?)?.derived(horizon)
    }

    fn loss_range(&self) -> LossRange {
        self.base.loss_range()
    }

    fn accepted_losses(&self) -> LossRange {
        self.base.accepted_losses()
    }
}
