use bco_core::{Result, Validate, check, vector};
use serde::{Deserialize, Serialize};

use crate::distribution;

const TOLERANCE: f64 = 1e-13;
const NEWTON_LIMIT: usize = 64;

/// The leader under the ½-Tsallis entropy: arm j has the chance 4/(η·(Λⱼ − z))², for the z that makes
/// the chances sum to 1.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct TsallisWeights {
    /// Λ: the sum of each arm's estimated losses.
    pub estimates: Vec<f64>,
    pub chances: Vec<f64>,
    /// −ηz/2, which is at least 1. Each search for it starts from the last.
    offset: f64,
}

impl TsallisWeights {
    pub fn new(arms: usize) -> Result<Self> {
        let zeros = vec![0.0; check::dimension("arms", arms)?];
        Ok(Self { estimates: zeros.clone(), chances: zeros, offset: 1.0 })
    }

    pub fn restart(&mut self, rate: f64) {
        self.offset = 1.0;
        self.estimates.fill(0.0);
        self.solve(rate);
    }

    /// Sets the chances for the learning rate η, by Newton's method on (Σp)^(−1/2), which is concave
    /// and nearly linear in the offset.
    pub fn solve(&mut self, rate: f64) {
        distribution::measure_from_least(&mut self.estimates);
        let (half_rate, roots) = (rate / 2.0, &mut self.chances);
        for _ in 0..NEWTON_LIMIT {
            let offset = self.offset;
            vector::update(roots, &self.estimates, |_, sum| (half_rate * sum + offset).recip());
            let mass = vector::dot(roots, roots);
            let slope = vector::sum_by(roots, roots, |root, _| root * root * root);
            self.offset = (offset + mass * (mass.sqrt() - 1.0) / slope).max(1.0);
            if (self.offset - offset).abs() <= TOLERANCE * offset {
                break;
            }
        }
        vector::map(roots, |root| root * root);
        distribution::normalise(roots);
    }
}

impl Validate for TsallisWeights {
    fn validate(&self) -> Result<()> {
        distribution::check(&self.chances, self.chances.len())?;
        check::vector("the loss estimates", &self.estimates, self.chances.len())?;
        check::positive("the offset", self.offset).map(drop)
    }
}
