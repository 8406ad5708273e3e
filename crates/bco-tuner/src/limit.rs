use std::fmt::{self, Display};
use std::str::FromStr;

use bco_core::{Error, Result, Validate, check};
use serde::{Deserialize, Serialize};

use crate::Value;
use crate::space::check_name;

/// The most metrics that a tuner records, and the most limits on them.
pub const METRIC_LIMIT: usize = 100;

/// A limit on the lasting value of a metric that is reported with each loss.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// The name of the metric.
    pub metric: String,
    /// Whether the metric must stay at or below the bound, rather than at or above it.
    pub is_upper: bool,
    /// The bound.
    pub bound: f64,
}

impl Limit {
    /// The factor that makes it an upper limit.
    pub(crate) fn sign(&self) -> f64 {
        if self.is_upper { 1.0 } else { -1.0 }
    }
}

impl Validate for Limit {
    fn validate(&self) -> Result<()> {
        check_name("a metric's name", &self.metric)?;
        check::number("a limit", self.bound).map(drop)
    }
}

/// Reads `METRIC<=NUMBER` or `METRIC>=NUMBER`.
impl FromStr for Limit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let split = |sign, is_upper| text.rsplit_once(sign).map(|sides| (sides, is_upper));
        let ((metric, bound), is_upper) =
            split("<=", true).or(split(">=", false)).ok_or_else(|| {
                Error::refused(format!(
                    "{text:?} is not of the form METRIC<=NUMBER or METRIC>=NUMBER"
                ))
            })?;
        if metric.contains(['<', '>']) {
            return Err(Error::refused(format!("{text:?} has two signs: give each limit apart")));
        }
        Self { metric: metric.trim().into(), is_upper, bound: Value::from(bound).number()? }
            .validated()
    }
}

impl Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", self.metric, if self.is_upper { "<=" } else { ">=" }, self.bound)
    }
}
