use bco_core::{Gradient, GradientLearner, Result, Validate, check};
use serde::{Deserialize, Serialize};

use super::kalman::FullFilter;
use super::kalman::{DiagonalFilter, Measurement};
use super::recent_mean::RecentMean;
use super::row::Row;
use super::weights::{LinearModels, Weights};

/// The curvature assumed of the loss, over its typical slope. It is about 1 for stars under the
/// squared loss, and 0.4 for a click in one row of five.
const CURVATURE: f64 = 0.85;

/// The prior variance of what the weights outside the joint ones add to a score.
const SCORE_VARIANCE: f64 = 0.55;

bco_core::with_parameters! {
    /// Learns a sparse linear model from gradients, with a step of its own for each weight.
    ///
    /// It is an approximate Kalman filter. Each slope is divided by the recent slopes' size and read as a
    /// noisy measurement of the score's error, so the scale of the loss does not matter. The first `joint`
    /// weights share a full covariance, and the rest have a variance each. Features should be at most 1 in
    /// size, with the constant first and numeric ones next.
    ///
    /// No regret bound is proved. A round costs O(features + joint²).
    ///
    /// ```
    /// use bco_core::{Gradient, GradientLearner, set::BoxSet};
    /// use bco_learners::{LinearModels, NewtonPredictorRecipe};
    ///
    /// let models = LinearModels::new(BoxSet::cube(3, -10.0, 10.0)?);
    /// let mut learner = NewtonPredictorRecipe::new(models).build()?;
    /// for (item, rating) in [(1, 4.0), (2, 3.0)].into_iter().cycle().take(2_000) {
    ///     let weights = learner.decision();
    ///     let slope = 2.0 * (weights[0] + weights[item as usize] - rating);
    ///     learner.observe_gradient(Gradient::Sparse(&[(0, slope), (item, slope)]))?;
    /// }
    /// let weights = learner.decision();
    /// assert!((weights[0] + weights[1] - 4.0).abs() < 0.05);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct NewtonPredictorRecipe {
        /// The models to choose from.
        pub models: LinearModels,
    }
    parameters {
        /// How many of the first weights share a full covariance.
        joint: usize = 16,
    }
}

impl NewtonPredictorRecipe {
    /// The defaults for `models`.
    pub fn new(models: LinearModels) -> Self {
        Self::with_defaults(models)
    }

    /// The bytes of the learner's covariance, or why [`build`](Self::build) would refuse.
    pub fn footprint(&self) -> Result<usize> {
        self.start().map(|(joint, _)| joint * joint * size_of::<f64>())
    }

    /// The number of joint weights, and all the weights.
    fn start(&self) -> Result<(usize, Weights)> {
        let joint = check::count("joint", self.joint, 1, check::SQUARE_LIMIT)?;
        let weights = Weights::new(&self.models)?;
        Ok((joint.min(weights.values().len()), weights))
    }

    /// Builds the learner. It needs no horizon.
    pub fn build(&self) -> Result<NewtonPredictor> {
        let (joint, weights) = self.start()?;
        let dimension = weights.values().len();
        Ok(NewtonPredictor {
            weights,
            joint: FullFilter::new(joint),
            separate: DiagonalFilter::new(dimension, SCORE_VARIANCE),
            squared_slope: RecentMean::default(),
            gradient: Row::new(dimension),
        })
    }
}

/// The learner of a [`NewtonPredictorRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct NewtonPredictor {
    weights: Weights,
    joint: FullFilter,
    separate: DiagonalFilter,
    squared_slope: RecentMean,
    gradient: Row,
}

impl NewtonPredictor {
    fn load(&mut self, gradient: Gradient<'_>) {
        self.gradient.clear();
        let add = |(coordinate, value)| {
            if value != 0.0 {
                self.gradient.add(coordinate, value);
            }
        };
        match gradient {
            Gradient::Dense(values) => (0..).zip(values.iter().copied()).for_each(add),
            Gradient::Sparse(entries) => entries.iter().copied().for_each(add),
        }
    }
}

impl GradientLearner for NewtonPredictor {
    fn decision(&self) -> &[f64] {
        self.weights.values()
    }

    fn observe_gradient(&mut self, gradient: Gradient<'_>) -> Result<()> {
        gradient.check(self.weights.values().len())?;
        self.load(gradient);

        // A gradient is a slope times the features, the largest of which is taken to be 1.
        let entries = self.gradient.entries();
        let slope = entries.iter().fold(0.0, |most, &(_, value)| value.abs().max(most));
        let typical_slope = self.squared_slope.push(slope * slope).sqrt();
        if slope == 0.0 || typical_slope == 0.0 {
            return Ok(());
        }
        let measurement = Measurement { gain: CURVATURE, innovation: -slope / typical_slope };
        let size = self.joint.means().len() as u32;
        let features = entries.iter().map(|&(coordinate, value)| (coordinate, value / slope));
        let joint = features.clone().filter(|&(coordinate, _)| coordinate < size);
        let separate = features.filter(|&(coordinate, _)| coordinate >= size);

        // This makes the intercept's step shrink like t^(-3/4). At 1/t it could not travel far.
        let rounds = self.squared_slope.count as f64;
        self.joint.add_intercept_variance((rounds * rounds.sqrt()).recip());
        let radius = |coordinate| self.weights.radius(coordinate);
        let joint_variance = self.joint.score_variance(joint);
        let variance = self.separate.update(separate.clone(), measurement, joint_variance, radius);
        self.joint.update(measurement.weigh(variance), radius);

        for (coordinate, &mean) in self.joint.means().iter().enumerate() {
            self.weights.place(coordinate, mean);
        }
        for (coordinate, _) in separate {
            self.weights.place(coordinate as usize, self.separate.mean(coordinate));
        }
        Ok(())
    }
}

impl Validate for NewtonPredictor {
    fn validate(&self) -> Result<()> {
        self.weights.validate()?;
        let (dimension, square) = (self.weights.values().len(), self.squared_slope.value);
        check::that("the mean squared slope", square, square >= 0.0, "zero or more")?;
        self.joint.check(dimension)?;
        self.separate.check(dimension)?;
        self.gradient.check(dimension)
    }
}
bco_core::validate_on_load!(NewtonPredictor);
