use bco_core::{Error, Features, Result, Validate, check};
use serde::{Deserialize, Serialize};

/// A recorded stream of examples, each a sparse feature vector and a label.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Examples {
    dimension: usize,
    features: Vec<(u32, f64)>,
    /// Where each example's features begin, and where the last one's end.
    bounds: Vec<usize>,
    labels: Vec<f64>,
}

impl Examples {
    /// No examples yet, for models with `dimension` weights.
    pub fn new(dimension: usize) -> Result<Self> {
        let dimension = check::dimension("the number of features", dimension)?;
        Ok(Self { dimension, features: Vec::new(), bounds: vec![0], labels: Vec::new() })
    }

    /// Adds an example. Features that repeat a coordinate add up.
    pub fn push(&mut self, features: &Features, label: f64) -> Result<()> {
        self.check_example(features, label)?;
        self.features.extend_from_slice(features);
        self.bounds.push(self.features.len());
        self.labels.push(label);
        Ok(())
    }

    fn check_example(&self, features: &Features, label: f64) -> Result<()> {
        check::number("a label", label)?;
        features.iter().try_for_each(|&(index, value)| {
            check::count("a feature's index", index as usize, 0, self.dimension - 1)?;
            check::number("a feature's value", value).map(drop)
        })
    }

    /// Adds the revealed entry of a matrix that has `columns` columns and is stored by rows.
    pub fn push_entry(
        &mut self,
        row: usize,
        column: usize,
        columns: usize,
        label: f64,
    ) -> Result<()> {
        check::count("the entry's column", column, 0, columns.saturating_sub(1))?;
        let index = check::count(
            "the entry's place",
            row.saturating_mul(columns).saturating_add(column),
            0,
            self.dimension - 1,
        )?;
        self.push(&[(index as u32, 1.0)], label)
    }

    /// The number of weights of a model.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The features of the example at `index`; none past the end.
    #[inline]
    pub fn features(&self, index: usize) -> &Features {
        self.bounds.get(index..index + 2).map_or(&[], |bounds| &self.features[bounds[0]..bounds[1]])
    }

    /// The memory that the examples take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.features) + size_of_val(&*self.bounds) + size_of_val(&*self.labels)
    }

    /// Every label, in order.
    #[inline]
    pub fn labels(&self) -> &[f64] {
        &self.labels
    }
}

impl Validate for Examples {
    fn validate(&self) -> Result<()> {
        check::dimension("the number of features", self.dimension)?;
        check::length("the examples' bounds", &self.bounds, self.labels.len() + 1)?;
        self.bounds.windows(2).zip(&self.labels).try_for_each(|(bounds, &label)| {
            let features = self.features.get(bounds[0]..bounds[1]);
            self.check_example(
                features.ok_or_else(|| Error::refused("an example has no features"))?,
                label,
            )
        })
    }
}
bco_core::validate_on_load!(Examples);
