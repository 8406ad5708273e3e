use bco_core::{Error, Result, check};
use serde::{Deserialize, Serialize};

/// A table of numbers with a row for each round: losses, price relatives or disturbances.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Recording {
    values: Vec<f64>,
    columns: usize,
    #[serde(skip)]
    least: f64,
    #[serde(skip)]
    most: f64,
}

#[derive(Deserialize)]
struct Stored {
    values: Vec<f64>,
    columns: usize,
}

impl TryFrom<Stored> for Recording {
    type Error = Error;

    fn try_from(Stored { values, columns }: Stored) -> Result<Self> {
        Self::new(values, columns)
    }
}

impl Recording {
    /// The table whose rows of `columns` numbers lie one after another in `values`.
    pub fn new(values: Vec<f64>, columns: usize) -> Result<Self> {
        check::dimension("the number of columns", columns)?;
        if values.is_empty() || !values.len().is_multiple_of(columns) {
            return Err(Error::refused(format!("a table needs whole rows of {columns} numbers")));
        }
        let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
        for &value in &values {
            check::number("each number of the table", value)?;
            (least, most) = (least.min(value), most.max(value));
        }
        Ok(Self { values, columns, least, most })
    }

    /// The number of rows.
    #[inline]
    pub fn rounds(&self) -> usize {
        self.values.len() / self.columns
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The rows, one after another.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The least and the greatest of its numbers.
    pub fn extremes(&self) -> (f64, f64) {
        (self.least, self.most)
    }

    /// The row of `round`, counted from 0, unless the table has ended.
    #[inline]
    pub fn row(&self, round: usize) -> Option<&[f64]> {
        self.values.get(round * self.columns..)?.get(..self.columns)
    }

    pub(crate) fn rounds_from(&self, round: usize) -> Option<u64> {
        Some(self.rounds().saturating_sub(round) as u64)
    }
}
