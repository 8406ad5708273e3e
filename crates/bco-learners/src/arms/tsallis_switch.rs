use bco_core::{
    Derived, Learner, LossRange, Recipe, RegretBound, Result, Stream, Turn, Validate, check,
};
use serde::{Deserialize, Serialize};

use super::pulls::importance;
use super::tsallis_weights::TsallisWeights;
use crate::distribution;

bco_core::with_parameters! {
    /// Tsallis-INF in growing blocks, for switching costs (Rouyer, Seldin and Cesa-Bianchi 2021).
    ///
    /// Let a switch cost λ times the width of the losses' range. The n-th block holds one arm for ⌈aₙ⌉
    /// rounds, where aₙ = (3λ/2)·√(n/k). The learning rate is 2√(2/n)/(aₙ + 1), and the sum of the
    /// block's losses is one observation. It needs no horizon, and a block costs O(k).
    ///
    /// Against losses fixed in advance, regret with the charges is of order (λk)^(1/3)·T^(2/3) + √(kT),
    /// and less on independent losses. The constants of the stated bound are a guide.
    ///
    /// ```
    /// use bco_learners::{TsallisSwitchRecipe, prelude::*};
    ///
    /// let mut learner = TsallisSwitchRecipe::new(2, LossRange::UNIT, 1.0).build(1, 1)?;
    /// let (mut previous, mut total) = (*learner.decide(&()), 0.0);
    /// for _ in 0..10_000 {
    ///     let arm = *learner.decide(&());
    ///     let loss = [0.6, 0.2][arm] + f64::from(arm != previous);
    ///     learner.observe(loss)?;
    ///     (previous, total) = (arm, total + loss);
    /// }
    /// assert!(total < 0.25 * 10_000.0);
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct TsallisSwitchRecipe {
        /// k: the number of arms.
        pub arms: usize,
        /// The range of the losses without the charge.
        pub losses: LossRange,
        /// What a loss includes when the arm has just changed. The learner takes it off again.
        pub charge: f64,
    }
    parameters {
        /// The price of a switch that the blocks are sized for. Default: what the game charges.
        price: Option<f64> = None,
    }
}

impl TsallisSwitchRecipe {
    /// The blocks for a game that adds `charge` to the loss for each change of arm.
    pub fn new(arms: usize, losses: LossRange, charge: f64) -> Self {
        Self::with_defaults(arms, losses, charge)
    }

    /// λ.
    fn relative_price(&self) -> f64 {
        self.price.unwrap_or(self.charge) / self.losses.width()
    }
}

impl Recipe for TsallisSwitchRecipe {
    type Learner = TsallisSwitch;

    fn build(&self, horizon: u64, seed: u64) -> Result<TsallisSwitch> {
        check::non_negative("price", self.price.unwrap_or(self.charge))?;
        let mut learner = TsallisSwitch {
            weights: TsallisWeights::new(self.arms)?,
            losses: self.losses,
            accepted: self.accepted_losses(),
            charge: check::non_negative("the charge", self.charge)?,
            growth: check::non_negative("price", 1.5 * self.relative_price())?,
            block: 1,
            elapsed: 0,
            sum: 0.0,
            arm: 0,
            pending_charge: 0.0,
            turn: Turn::default(),
            stream: Stream::new(seed),
        };
        self.restart(&mut learner, horizon).map(|()| learner)
    }

    fn restart(&self, learner: &mut TsallisSwitch, horizon: u64) -> Result<()> {
        check::horizon(horizon)?;
        (learner.block, learner.elapsed, learner.sum) = (1, 0, 0.0);
        learner.weights.restart(learner.rate());
        learner.arm = distribution::draw(&learner.weights.chances, &mut learner.stream);
        (learner.pending_charge, learner.turn) = (0.0, Turn::default());
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (arms, rounds, price) = (self.arms as f64, horizon as f64, self.relative_price());
        let regret = 5.25 * ((price * arms * rounds * rounds).cbrt() + price)
            + 6.4 * (arms * rounds).sqrt()
            + 3.0 * (2.0 * arms).sqrt()
            + 6.25;
        let exponent = if price > 0.0 { 2.0 / 3.0 } else { 0.5 };
        RegretBound::proved(self.losses.width() * regret, exponent).provided(false)
    }

    fn derived(&self, _horizon: u64) -> Result<Derived> {
        Ok(vec![("price", self.price.unwrap_or(self.charge))])
    }

    fn loss_range(&self) -> LossRange {
        LossRange::new(self.losses.low(), self.losses.high() + self.charge).unwrap_or(self.losses)
    }

    fn accepted_losses(&self) -> LossRange {
        self.loss_range()
    }
}

/// The learner of a [`TsallisSwitchRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct TsallisSwitch {
    weights: TsallisWeights,
    losses: LossRange,
    accepted: LossRange,
    charge: f64,
    /// 3λ/2.
    growth: f64,
    /// The block's number n, its rounds so far, their scaled losses, and its arm.
    block: u64,
    elapsed: u64,
    sum: f64,
    arm: usize,
    /// What the next loss includes for a change of arm.
    pending_charge: f64,
    turn: Turn,
    stream: Stream,
}

impl TsallisSwitch {
    /// The chance with which each arm was drawn for the present block.
    pub fn chances(&self) -> &[f64] {
        &self.weights.chances
    }

    /// aₙ.
    fn scale(&self) -> f64 {
        self.growth * (self.block as f64 / self.weights.chances.len() as f64).sqrt()
    }

    fn length(&self) -> u64 {
        (self.scale().ceil() as u64).max(1)
    }

    fn rate(&self) -> f64 {
        2.0 * (2.0 / self.block as f64).sqrt() / (self.scale() + 1.0)
    }

    fn next_block(&mut self) {
        self.weights.estimates[self.arm] += self.sum * importance(self.weights.chances[self.arm]);
        (self.block, self.elapsed, self.sum) = (self.block.saturating_add(1), 0, 0.0);
        self.weights.solve(self.rate());
        let arm = distribution::draw(&self.weights.chances, &mut self.stream);
        self.pending_charge = if arm == self.arm { 0.0 } else { self.charge };
        self.arm = arm;
    }
}

impl Learner for TsallisSwitch {
    type Decision = usize;
    type Context = ();

    #[inline]
    fn decide(&mut self, (): &()) -> &usize {
        self.turn.open();
        &self.arm
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        self.observe_block(&[loss])
    }

    #[inline]
    fn hold(&self) -> u64 {
        self.length() - self.elapsed
    }

    fn observe_block(&mut self, losses: &[f64]) -> Result<()> {
        let left = self.hold();
        self.turn.close_block(losses, left, self.accepted)?;
        for loss in losses {
            let uncharged = loss - std::mem::take(&mut self.pending_charge);
            self.sum += self.losses.to_unit(uncharged).clamp(0.0, 1.0);
        }
        self.elapsed += losses.len() as u64;
        if losses.len() as u64 == left {
            self.next_block();
        }
        Ok(())
    }
}

impl Validate for TsallisSwitch {
    fn validate(&self) -> Result<()> {
        self.weights.validate()?;
        check::count("the arm", self.arm, 0, self.weights.chances.len() - 1)?;
        for value in [self.charge, self.growth, self.sum, self.pending_charge] {
            check::non_negative("each price and sum", value)?;
        }
        check::within("the block", self.block, 1, u64::MAX)?;
        check::within("the rounds played of a block", self.elapsed, 0, self.length() - 1).map(drop)
    }
}
bco_core::validate_on_load!(TsallisSwitch);
