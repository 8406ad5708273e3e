//! The objective that the constants are fitted to.

use bco_core::{Result, child_seed};
use bco_tuner::search::Constants;

use crate::{Family, Run, play};

impl Family {
    /// Tunes the family's system of this `seed`, with the noise and the probes of one `repeat`.
    pub fn run(&self, constants: Constants, seed: u64, repeat: u64) -> Result<Run> {
        let seed = self.name.bytes().fold(seed, |seed, byte| child_seed(seed, byte.into()));
        play(&self.system(seed), constants, child_seed(seed, repeat))
    }

    /// About the logarithm of a system's mean regret, so that easy and hard systems count alike while a
    /// rare disaster counts in full. A tiny regret gains little more, and one near that of never moving
    /// costs extra.
    pub fn cost(&self, constants: Constants, seed: u64) -> Result<f64> {
        let (repeats, floor) = if self.is_long { (1, 0.003) } else { (3, 0.03) };
        let regrets =
            (0..repeats).map(|repeat| Ok(self.run(constants, seed, repeat)?.regret.min(5.0)));
        let regret = regrets.sum::<Result<f64>>()? / repeats as f64;
        Ok((regret + floor).ln() + regret / 2.0)
    }
}
