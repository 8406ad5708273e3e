use bco_core::{
    Derived, LossRange, Recipe, RegretBound, Result, Stream, Validate, check, child_seed,
};
use serde::{Deserialize, Serialize};

use crate::block_length::Base;
use crate::{Block, BlockPlan, Holding, block_length};

/// Which round of a hold the base hears about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Timing {
    /// The last, once the held decision fills the window.
    #[default]
    Repaired,
    /// The first, as Cha's Algorithm 2 is printed. The base then learns the effect of the newest
    /// decision alone, and **policy regret can be linear**. It is here for comparison.
    Printed,
}
bco_core::choice_names!(Timing { Repaired: "repaired", Printed: "printed" });

bco_core::with_parameters! {
    /// Random switching: the reduction in Algorithm 2 of Cha (2024), repaired.
    ///
    /// It holds the base's decision. From the H-th round of holding on, it flips a coin after each round;
    /// on success it reports that round's loss to the base and asks for a new decision.
    ///
    /// Let the losses be fixed in advance, depend on the last H decisions and span a range of Δ, and let the
    /// base have regret R(n) after n reports. With a coin of probability p, expected policy regret is at
    /// most R(n)/p + (H − 1)·Δ·(pT + 1), where the base is tuned for n = pT reports. A base with regret of
    /// order √n gives T^(2/3). [Batching](crate::BatchingRecipe) has the same rate with less noise.
    ///
    /// ```
    /// use bco_core::{ConvexProblem, Learner, LossRange, Recipe, set::Ball};
    /// use bco_learners::BanditNewtonRecipe;
    /// use bco_reductions::RandomSwitchingRecipe;
    ///
    /// let problem = ConvexProblem::new(Ball::new(2, 1.0)?, LossRange::UNIT, 1.0)?;
    /// let algorithm2 = RandomSwitchingRecipe::new(BanditNewtonRecipe::new(problem), 4);
    /// assert!(algorithm2.build(5_000, 1)?.hold() >= 4);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct RandomSwitchingRecipe<R> {
        /// The learner to wrap.
        pub base: R,
        /// H: how many decisions a loss depends on.
        pub window: usize,
    }
    parameters {
        /// The coin's chance p. Default: the best for the base's bound if that is proved, or else T^(−1/3).
        probability: Option<f64> = None,
        /// Whether the last loss of a hold is reported, or the first as printed, which has no guarantee.
        timing: Timing = Timing::Repaired,
    }
}

impl<R: Recipe> RandomSwitchingRecipe<R> {
    /// Switching for losses that depend on the last `window` decisions.
    pub fn new(base: R, window: usize) -> Self {
        Self::with_defaults(base, window)
    }

    /// The coin's probability p for `horizon` rounds.
    pub fn probability_for(&self, horizon: u64) -> Result<f64> {
        let rounds = check::horizon(horizon)?;
        let memory = (check::window(self.window)? - 1) as f64;
        let derived = || match self.base.regret_bound(horizon).proved {
            true => Base::of(&self.base).optimal(horizon, 1.0, memory).recip(),
            false => rounds.cbrt().recip(),
        };
        check::positive_fraction("probability", self.probability.unwrap_or_else(derived))
    }

    fn reports(probability: f64, horizon: u64) -> u64 {
        ((probability * horizon as f64).round() as u64).max(1)
    }
}

impl<R: Recipe> Recipe for RandomSwitchingRecipe<R> {
    type Learner = RandomSwitching<R::Learner>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Self::Learner> {
        let probability = self.probability_for(horizon)?;
        let base = self.base.build(Self::reports(probability, horizon), seed)?;
        let (mean_wait, stream) = (mean_wait(probability), Stream::new(child_seed(seed, 1)));
        Holding::new(
            base,
            CoinFlips { window: self.window, timing: self.timing, mean_wait, stream },
            self.accepted_losses(),
        )
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        self.base.footprint(Self::reports(self.probability_for(horizon)?, horizon))
    }

    fn restart(&self, learner: &mut Self::Learner, horizon: u64) -> Result<()> {
        let probability = self.probability_for(horizon)?;
        learner.restart(|base, plan| {
            self.base.restart(base, Self::reports(probability, horizon))?;
            plan.mean_wait = mean_wait(probability);
            Ok(())
        })
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (Ok(probability), Timing::Repaired) = (self.probability_for(horizon), self.timing)
        else {
            return RegretBound::trivial(self.loss_range(), horizon);
        };
        let base = self.base.regret_bound(Self::reports(probability, horizon));
        let spoiled = (self.window - 1) as f64 * (probability * horizon as f64 + 1.0);
        let value = base.value / probability + self.loss_range().width() * spoiled;
        let bound = match (self.probability, self.window) {
            (None, _) if !self.base.regret_bound(horizon).proved => {
                RegretBound { value, exponent: (1.0 + 2.0 * base.exponent.max(0.5)) / 3.0, ..base }
            }
            (None, _) if probability < 1.0 || self.window > 1 => {
                block_length::policy_bound(base, value)
            }
            (_, 1) => RegretBound { value, ..base },
            _ => RegretBound { value, exponent: 1.0, log_power: 0.0, ..base },
        };
        bound.provided(base.switches == 0)
    }

    fn assumed_window(&self) -> Option<usize> {
        Some(self.window)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let probability = self.probability_for(horizon)?;
        let own = vec![("window", self.window as f64), ("probability", probability)];
        Ok([self.base.derived(Self::reports(probability, horizon))?, own].concat())
    }

    fn loss_range(&self) -> LossRange {
        self.base.loss_range()
    }

    fn accepted_losses(&self) -> LossRange {
        self.base.accepted_losses()
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { window: check::window(window)?, ..self.clone() })
    }
}

/// The learner of a [`RandomSwitchingRecipe`].
pub type RandomSwitching<L> = Holding<L, CoinFlips>;

/// Blocks that end when a coin succeeds. One geometric draw stands for all the flips of a block.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct CoinFlips {
    window: usize,
    timing: Timing,
    mean_wait: f64,
    stream: Stream,
}

/// The mean of the exponential wait whose whole part counts the failures before a success.
fn mean_wait(probability: f64) -> f64 {
    (-(-probability).ln_1p().recip()).min(check::HORIZON_LIMIT as f64)
}

impl BlockPlan for CoinFlips {
    #[inline]
    fn next_block(&mut self) -> Block {
        let failures = (-self.mean_wait * (1.0 - self.stream.uniform()).ln()) as u64;
        match self.timing {
            Timing::Repaired => {
                let length = self.window as u64 + failures;
                Block { length, dropped: length - 1, averaged: 1 }
            }
            // The base is not asked again within the block, so hearing at its end changes nothing.
            Timing::Printed => Block { length: 1 + failures, dropped: 0, averaged: 1 },
        }
    }
}

impl Validate for CoinFlips {
    fn validate(&self) -> Result<()> {
        check::window(self.window)?;
        let legal = (0.0..=check::HORIZON_LIMIT as f64).contains(&self.mean_wait);
        check::that("the mean wait for a switch", self.mean_wait, legal, "from 0 to 2^53").map(drop)
    }
}
bco_core::validate_on_load!(CoinFlips);
