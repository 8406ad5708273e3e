use bco_core::{Learner, LossRange, Recipe, Result, Turn, Validate, check};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

use super::INTERCEPT;
use super::dither::{Dither, reach};
use super::weights::{LinearModels, Weights};

bco_core::with_parameters! {
    /// Learns a linear model's intercept from the loss alone, and leaves the other weights at the centre.
    ///
    /// Without seeing the features, a probe of any other weight is wasted on the rows that lack it. So this
    /// holds the intercept a little above its estimate, then a little below, and takes a Newton step on the
    /// difference. It knows nothing of the loss's form or range: scaling or shifting the losses changes its
    /// decisions by rounding error only.
    ///
    /// No regret bound is proved. A round costs O(1).
    ///
    /// ```
    /// use bco_core::{Learner, Recipe, set::BoxSet};
    /// use bco_learners::{InterceptSearchRecipe, LinearModels};
    /// use bco_memory::Memory;
    ///
    /// let models = LinearModels::new(BoxSet::cube(1_000, -10.0, 10.0)?);
    /// let mut learner = InterceptSearchRecipe::new(models, &Memory::none()).build(10_000, 1)?;
    /// for rating in [5.0, 3.0, 4.0, 1.0, 4.0].into_iter().cycle().take(10_000) {
    ///     let loss = (learner.decide(&())[0] - rating).powi(2);
    ///     learner.observe(loss)?;
    /// }
    /// assert!((learner.decide(&())[0] - 3.4).abs() < 0.5);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct InterceptSearchRecipe {
        /// The models to choose from.
        pub models: LinearModels,
        /// The number of rounds over which a decision's effect is spread: 1/(1 − ρ) for a discount.
        pub reach: f64,
    }
    parameters {
        /// Probe width in standard errors of the intercept, up to one unit. At the default, probing costs
        /// about as much as the error that it leaves.
        boldness: f64 = 1.5,
    }
}

impl InterceptSearchRecipe {
    /// The defaults for `models`, under `memory`.
    pub fn new(models: LinearModels, memory: &Memory) -> Self {
        Self::with_defaults(models, reach(memory))
    }
}

impl Recipe for InterceptSearchRecipe {
    type Learner = InterceptSearch;

    fn build(&self, horizon: u64, seed: u64) -> Result<InterceptSearch> {
        check::horizon(horizon)?;
        let weights = Weights::new(&self.models)?;
        let dither = Dither::new(self.reach, self.boldness, weights.radius(INTERCEPT), seed)?;
        Ok(InterceptSearch { weights, dither, turn: Turn::default() })
    }

    fn restart(&self, learner: &mut InterceptSearch, horizon: u64) -> Result<()> {
        check::horizon(horizon).map(|_| learner.reset())
    }

    fn loss_range(&self) -> LossRange {
        LossRange::ANY
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { reach: self.reach.min(check::window(window)? as f64), ..self.clone() })
    }
}

/// The learner of an [`InterceptSearchRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct InterceptSearch {
    pub(super) weights: Weights,
    pub(super) dither: Dither,
    pub(super) turn: Turn,
}

impl InterceptSearch {
    pub(super) fn reset(&mut self) {
        self.weights.reset();
        self.dither.reset();
        self.turn = Turn::default();
    }
}

impl Learner for InterceptSearch {
    type Decision = [f64];
    type Context = ();

    #[inline]
    fn decide(&mut self, (): &()) -> &[f64] {
        self.turn.open();
        self.weights.place(INTERCEPT, self.dither.intercept());
        self.weights.values()
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        self.dither.observe(loss, 0.0);
        Ok(())
    }
}

impl Validate for InterceptSearch {
    fn validate(&self) -> Result<()> {
        self.weights.validate()?;
        self.dither.validate()
    }
}
bco_core::validate_on_load!(InterceptSearch);
