use serde::{Deserialize, Serialize};

use crate::{LossRange, Result, Validate, check};

/// A running mean of earlier losses, subtracted from each loss before it enters an estimator.
///
/// A number fixed before the probe was drawn leaves the estimator's mean alone, and one near the
/// loss cuts its variance sharply. The first loss only starts the mean.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Baseline {
    rate: f64,
    mean: Option<f64>,
}

impl Baseline {
    /// Subtracts nothing: the estimators as published.
    pub const OFF: Self = Self { rate: 0.0, mean: Some(0.0) };

    /// Subtracts the previous loss: residual feedback (Zhang, Zhou, Ji and Zavlanos 2022).
    pub const PREVIOUS: Self = Self { rate: 1.0, mean: None };

    /// A mean that moves the fraction `rate` of the way to each new loss. Zero gives [`Self::OFF`].
    pub fn running(rate: f64) -> Result<Self> {
        if rate == 0.0 { Ok(Self::OFF) } else { Self { rate, mean: None }.validated() }
    }

    pub(crate) fn rate(&self) -> f64 {
        self.rate
    }

    /// The greatest size of a residual, for losses in `range`.
    pub fn residual_bound(&self, range: LossRange) -> f64 {
        if self.rate == 0.0 { range.magnitude() } else { range.width() }
    }

    /// `loss` less the mean so far.
    #[inline]
    pub fn residual(&self, loss: f64) -> f64 {
        self.mean.map_or(0.0, |mean| loss - mean)
    }

    /// Takes `loss` into the mean, and returns its residual against the mean before.
    #[inline]
    pub fn absorb(&mut self, loss: f64) -> f64 {
        let residual = self.residual(loss);
        self.mean = Some(self.mean.unwrap_or(loss) + self.rate * residual);
        residual
    }
}

/// A mean over about the last four losses.
impl Default for Baseline {
    fn default() -> Self {
        Self { rate: 0.25, mean: None }
    }
}

impl Validate for Baseline {
    fn validate(&self) -> Result<()> {
        check::fraction("the baseline's rate", self.rate)?;
        check::vector("the baseline's mean", &[self.mean.unwrap_or(0.0)], 1)
    }
}
crate::validate_on_load!(Baseline);
