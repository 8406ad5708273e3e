use bco_core::set::BoxSet;
use bco_core::{LinearOracle, Result, Validate, check};
use serde::{Deserialize, Serialize};

bco_core::with_parameters! {
    /// The linear models that a predictor chooses from. Coordinate 0 is the intercept.
    ///
    /// The set is a box because a box alone lets a few weights change without touching the rest.
    /// A predictor starts at its centre, which should be within about ten units of the best intercept.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    pub struct LinearModels {
        /// The interval of each weight.
        pub set: BoxSet,
    }
    parameters {
        /// A change of score that matters, to within a factor of two or so. 1 suits stars and log-odds; for
        /// marks out of 100, try 20.
        unit: f64 = 1.0,
    }
}

impl LinearModels {
    /// The models in `set`, with a unit of 1.
    pub fn new(set: BoxSet) -> Self {
        Self::with_defaults(set)
    }
}

/// The model being played. Learners place its weights by their distance from the centre, in units.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Weights {
    models: LinearModels,
    values: Vec<f64>,
}

impl Weights {
    pub fn new(models: &LinearModels) -> Result<Self> {
        let values = vec![0.0; models.set.dimension()];
        let mut weights = Self { models: models.clone(), values }.validated()?;
        weights.reset();
        Ok(weights)
    }

    pub fn reset(&mut self) {
        (0..self.values.len()).for_each(|coordinate| self.place(coordinate, 0.0));
    }

    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// How far from the centre a weight can go.
    #[inline]
    pub fn radius(&self, coordinate: usize) -> f64 {
        let (low, high) = self.models.set.side(coordinate);
        (high - low) / (2.0 * self.models.unit)
    }

    /// Puts a weight as near to `offset` from the centre as the set allows.
    #[inline]
    pub fn place(&mut self, coordinate: usize, offset: f64) {
        let (low, high) = self.models.set.side(coordinate);
        self.values[coordinate] = (low.midpoint(high) + self.models.unit * offset).clamp(low, high);
    }
}

impl Validate for Weights {
    fn validate(&self) -> Result<()> {
        check::positive("unit", self.models.unit)?;
        check::vector("the weights", &self.values, self.models.set.dimension())
    }
}
