use bco_core::{Error, Features, Learner, LossRange, Recipe, Result, Validate, check};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

use super::difficulty::Difficulty;
use super::dither::reach;
use super::kalman::{DiagonalFilter, Measurement};
use super::row::Row;
use super::{INTERCEPT, InterceptSearch, InterceptSearchRecipe, LinearModels};

/// The curvature assumed of the loss for a feature's weight, over the loss's standard deviation.
const CURVATURE: f64 = 0.7;

/// The prior variance of what the features' own weights add to a score.
const SCORE_VARIANCE: f64 = 0.25;

/// The most standard deviations for which one loss counts.
const OUTLIER: f64 = 6.0;

bco_core::with_parameters! {
    /// Learns a sparse linear model from the loss and each row's features, without the label.
    ///
    /// It probes the score, not each weight: the probes of an [`InterceptSearchRecipe`] move every row's
    /// score alike, and each feature is credited with the slope seen on its rows. It also forecasts each
    /// row's loss from the features, which takes noise out of those slopes, and learns from the probes
    /// whether costly rows need higher or lower scores. It knows nothing of the loss's form or range:
    /// scaling or shifting the losses changes its decisions by rounding error only.
    ///
    /// A context must be empty or hold the constant feature `(0, 1.0)`, and its features should be at most
    /// 1 in size. One that cannot be used starts no round, and [`observe`](Learner::observe) says why.
    ///
    /// No regret bound is proved. A round costs O(features).
    ///
    /// ```
    /// use bco_core::{Learner, Recipe, Stream, set::BoxSet};
    /// use bco_learners::{BanditPredictorRecipe, LinearModels};
    /// use bco_memory::Memory;
    ///
    /// let models = LinearModels::new(BoxSet::cube(3, -10.0, 10.0)?);
    /// let mut learner = BanditPredictorRecipe::new(models, &Memory::none()).build(20_000, 1)?;
    /// let (mut world, mut total) = (Stream::new(2), 0.0);
    /// for _ in 0..20_000 {
    ///     let (item, quality) = [(1, 4.0), (2, 2.0)][world.index(2)];
    ///     let weights = learner.decide(&[(0, 1.0), (item, 1.0)]);
    ///     let loss = (weights[0] + weights[item as usize] - quality - world.gaussian()).powi(2);
    ///     learner.observe(loss)?;
    ///     total += loss;
    /// }
    /// assert!(total / 20_000.0 < 1.3); // The best constant loses 2.
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct BanditPredictorRecipe {
        /// The models to choose from.
        pub models: LinearModels,
        /// The number of rounds over which a decision's effect is spread: 1/(1 − ρ) for a discount.
        pub reach: f64,
    }
    parameters {
        /// Probe width in standard errors of the intercept. It is wider than for the intercept alone, since
        /// each probe serves every feature.
        boldness: f64 = 3.0,
    }
}

impl BanditPredictorRecipe {
    /// The defaults for `models`, under `memory`.
    pub fn new(models: LinearModels, memory: &Memory) -> Self {
        Self::with_defaults(models, reach(memory))
    }

    fn search(&self) -> InterceptSearchRecipe {
        let Self { models, reach, boldness } = self.clone();
        InterceptSearchRecipe { models, reach, boldness }
    }
}

impl Recipe for BanditPredictorRecipe {
    type Learner = BanditPredictor;

    fn build(&self, horizon: u64, seed: u64) -> Result<BanditPredictor> {
        let search = self.search().build(horizon, seed)?;
        let dimension = search.weights.values().len();
        Ok(BanditPredictor {
            search,
            offsets: DiagonalFilter::new(dimension, SCORE_VARIANCE),
            difficulty: Difficulty::new(dimension),
            row: Row::new(dimension),
            flaw: None,
        })
    }

    fn restart(&self, learner: &mut BanditPredictor, horizon: u64) -> Result<()> {
        check::horizon(horizon)?;
        learner.search.reset();
        learner.offsets.reset();
        learner.difficulty.reset();
        learner.flaw = None;
        Ok(())
    }

    fn loss_range(&self) -> LossRange {
        LossRange::ANY
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { reach: self.search().with_window(window)?.reach, ..self.clone() })
    }
}

/// The learner of a [`BanditPredictorRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct BanditPredictor {
    search: InterceptSearch,
    offsets: DiagonalFilter,
    difficulty: Difficulty,
    /// This round's features, without the constant.
    row: Row,
    /// What was wrong with the last context, which `decide` has no way to report.
    #[serde(skip)]
    flaw: Option<Error>,
}

impl BanditPredictor {
    fn load(&mut self, context: &Features) -> Result<()> {
        let last = self.search.weights.values().len() - 1;
        let mut constant = 0.0;
        self.row.clear();
        for &(coordinate, value) in context {
            check::number("a feature's value", value)?;
            match check::count("a feature's index", coordinate as usize, 0, last)? {
                INTERCEPT => constant += value,
                _ => self.row.add(coordinate, value),
            }
        }
        let has_intercept = constant == 1.0 || context.is_empty();
        check::that("feature 0", constant, has_intercept, "the constant 1 of an intercept")
            .map(drop)
    }

    /// Only the row's weights are brought up to date, though a change of tilt concerns them all.
    #[inline]
    fn place_row(&mut self) {
        for &(coordinate, _) in self.row.entries() {
            let offset = self.offsets.mean(coordinate) + self.difficulty.weight(coordinate);
            self.search.weights.place(coordinate as usize, offset);
        }
    }
}

impl Learner for BanditPredictor {
    type Decision = [f64];
    type Context = Features;

    fn decide(&mut self, context: &Features) -> &[f64] {
        if self.search.turn.check().is_err() {
            self.flaw = self.load(context).err();
            if self.flaw.is_none() {
                self.place_row();
                let InterceptSearch { weights, dither, turn } = &mut self.search;
                weights.place(INTERCEPT, dither.intercept() + self.difficulty.intercept());
                turn.open();
            }
        }
        self.search.weights.values()
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        if let Some(flaw) = &self.flaw {
            return Err(flaw.clone());
        }
        let InterceptSearch { weights, dither, turn } = &mut self.search;
        turn.close(loss, LossRange::ANY)?;

        let row = self.row.entries();
        let forecast = self.difficulty.forecast(row);
        let mut reading = dither.observe(loss, forecast);
        reading.residual = reading.residual.clamp(-OUTLIER, OUTLIER);
        let slope =
            Measurement { gain: CURVATURE * reading.filtered, innovation: -reading.residual };
        self.offsets
            .update(row.iter().copied(), slope, 0.0, |coordinate| weights.radius(coordinate));
        self.difficulty.update(row, forecast, reading);
        // Under memory, the decisions before these features return are scored on them too.
        self.place_row();
        Ok(())
    }
}

impl Validate for BanditPredictor {
    fn validate(&self) -> Result<()> {
        let dimension = self.search.weights.values().len();
        self.offsets.check(dimension)?;
        self.difficulty.check(dimension)?;
        self.row.check(dimension)
    }
}
bco_core::validate_on_load!(BanditPredictor);
