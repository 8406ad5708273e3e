//! The parameters that make a synthetic game easy or hard.

use bco_core::{Error, Result, check};

use crate::{Arguments, Component, Key};

/// A gap that may shrink with the horizon, so that a longer game is no easier.
pub(super) struct Gap {
    gap: Key<f64>,
    decay: Key<f64>,
}

impl Gap {
    pub fn declare(component: &mut Component, default: f64) -> Self {
        Self {
            gap: component.parameter(
                "gap",
                default,
                "by how much the worst decision costs more than the best",
            ),
            decay: component.parameter(
                "gap_decay",
                0.0,
                "the gap is multiplied by the horizon to minus this power",
            ),
        }
    }

    pub fn at(&self, horizon: u64, arguments: &Arguments) -> Result<f64> {
        Ok(arguments.get(&self.gap)
            * (horizon as f64).powf(-check::fraction("gap_decay", arguments.get(&self.decay))?))
    }
}

/// A gap, and the noise that hides it.
pub(super) struct NoisyGap {
    gap: Gap,
    noise: Key<Option<f64>>,
    width: Key<Option<f64>>,
    headroom: Key<Option<f64>>,
}

impl NoisyGap {
    pub fn declare(component: &mut Component) -> Self {
        Self {
            gap: Gap::declare(component, 1.0),
            noise: component.optional(
                "noise",
                "0",
                "the greatest size of the uniform noise on each loss",
            ),
            width: component.optional(
                "width",
                "none",
                "in place of noise: the width of the losses' range, which noise fills up",
            ),
            headroom: component.optional(
                "headroom",
                "0",
                "how many gaps of that width noise leaves for a wrapper; deferred-cost takes 2",
            ),
        }
    }

    /// The gap and the noise.
    pub fn at(&self, horizon: u64, arguments: &Arguments) -> Result<(f64, f64)> {
        let gap = self.gap.at(horizon, arguments)?;
        let headroom = arguments.get(&self.headroom);
        match (arguments.get(&self.noise), arguments.get(&self.width)) {
            (_, None) if headroom.is_some() => Err(Error::refused("`headroom` needs a `width`")),
            (noise, None) => Ok((gap, noise.unwrap_or(0.0))),
            (None, Some(width)) => {
                let taken = gap * (1.0 + check::non_negative("headroom", headroom.unwrap_or(0.0))?);
                let least = if headroom.is_some() {
                    "at least the gap and its headroom"
                } else {
                    "at least the gap"
                };
                Ok((gap, (check::that("width", width, width >= taken, least)? - taken) / 2.0))
            }
            (Some(_), Some(_)) => Err(Error::refused("give `noise` or `width`, not both")),
        }
    }
}
