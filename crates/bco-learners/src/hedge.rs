use bco_core::{
    Derived, Gradient, GradientLearner, LossRange, RegretBound, Result, Validate, check, vector,
};
use serde::{Deserialize, Serialize};

bco_core::with_parameters! {
    /// Exponential weights over experts, with full information (Freund and Schapire 1997).
    ///
    /// Its decision is a distribution over the arms, and its gradient is the loss of every arm. Against any
    /// losses in the declared range, the default rate has regret at most the range's width times √(T·ln k/2).
    /// A round costs O(k).
    ///
    /// ```
    /// use bco_core::{Gradient, GradientLearner, LossRange};
    /// use bco_learners::HedgeRecipe;
    ///
    /// let mut learner = HedgeRecipe::new(3, LossRange::UNIT).build(1_000)?;
    /// for _ in 0..1_000 {
    ///     learner.observe_gradient(Gradient::Dense(&[0.6, 0.2, 0.9]))?;
    /// }
    /// assert!(learner.decision()[1] > 0.999);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct HedgeRecipe {
        /// k: the number of arms.
        pub arms: usize,
        /// The range of the losses.
        pub losses: LossRange,
    }
    parameters {
        /// Learning rate η, for losses scaled to [0, 1]. Default: √(8·ln k/T).
        rate: Option<f64> = None,
    }
}

impl HedgeRecipe {
    /// The rate that is best for the bound.
    pub fn new(arms: usize, losses: LossRange) -> Self {
        Self::with_defaults(arms, losses)
    }

    /// Builds the learner, tuned for `horizon` rounds.
    pub fn build(&self, horizon: u64) -> Result<Hedge> {
        let arms = check::dimension("arms", self.arms)?;
        let rate = check::positive("rate", self.tuning(check::horizon(horizon)?).0)?;
        let (totals, chances) = (vec![0.0; arms], vec![(arms as f64).recip(); arms]);
        Hedge { rate: rate / self.losses.width(), totals, chances }.validated()
    }

    /// The values that follow from `horizon`, for the record.
    pub fn derived(&self, horizon: u64) -> Result<Derived> {
        Ok(vec![("rate", self.tuning(check::horizon(horizon)?).0)])
    }

    /// The regret after `horizon` rounds.
    pub fn regret_bound(&self, horizon: u64) -> RegretBound {
        RegretBound::proved(self.losses.width() * self.tuning(horizon as f64).1, 0.5)
    }

    /// The rate, and the regret on losses in [0, 1].
    fn tuning(&self, rounds: f64) -> (f64, f64) {
        // A single arm is tuned like two, which keeps the rate positive.
        let entropy = (self.arms.max(2) as f64).ln();
        let rate = self.rate.unwrap_or((8.0 * entropy / rounds).sqrt());
        (rate, entropy / rate + rate * rounds / 8.0)
    }
}

/// The learner of a [`HedgeRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Hedge {
    rate: f64,
    /// Each arm's total loss, less the least.
    totals: Vec<f64>,
    chances: Vec<f64>,
}

impl GradientLearner for Hedge {
    fn decision(&self) -> &[f64] {
        &self.chances
    }

    fn observe_gradient(&mut self, losses: Gradient<'_>) -> Result<()> {
        losses.check(self.totals.len())?;
        losses.add_to(&mut self.totals, 1.0);
        let (rate, least) = (self.rate, self.totals.iter().copied().fold(f64::MAX, f64::min));
        vector::map(&mut self.totals, |total| total - least);
        vector::update(&mut self.chances, &self.totals, |_, total| (-rate * total).exp());
        let sum = vector::sum(&self.chances);
        vector::scale(&mut self.chances, sum.recip());
        Ok(())
    }
}

impl Validate for Hedge {
    fn validate(&self) -> Result<()> {
        let arms = check::dimension("arms", self.totals.len())?;
        check::vector("the total losses", &self.totals, arms)?;
        check::vector("the chances", &self.chances, arms)?;
        check::positive("rate", self.rate).map(drop)
    }
}
bco_core::validate_on_load!(Hedge);
