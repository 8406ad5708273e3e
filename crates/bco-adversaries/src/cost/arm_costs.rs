use bco_core::{Error, LossRange, Result, check};

use super::Cost;

/// A given cost for each arm.
#[derive(Debug, Clone)]
pub struct ArmCosts {
    costs: Vec<f64>,
    range: LossRange,
}

impl ArmCosts {
    /// Arms with these `costs`, which must not all be the same.
    pub fn new(costs: Vec<f64>) -> Result<Self> {
        check::vector("the costs", &costs, check::dimension("the number of arms", costs.len())?)?;
        let [low, high] =
            [f64::min, f64::max].map(|pick| costs.iter().copied().fold(costs[0], pick));
        if low == high {
            return Err(Error::refused("the costs must not be the same for every arm"));
        }
        Ok(Self { range: LossRange::new(low, high)?, costs })
    }
}

impl Cost for ArmCosts {
    type Decision = usize;

    #[inline]
    fn value(&self, &arm: &usize) -> f64 {
        self.costs.get(arm).copied().unwrap_or(f64::NAN)
    }

    fn range(&self) -> LossRange {
        self.range
    }

    fn best(&self) -> Option<usize> {
        self.costs.iter().position(|&cost| cost == self.range.low())
    }
}
