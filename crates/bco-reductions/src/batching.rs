use bco_core::{Derived, LossRange, Recipe, RegretBound, Result, Validate, check};
use serde::{Deserialize, Serialize};

use crate::block_length::{self, Base, batch_size};
use crate::{Block, BlockPlan, Holding};

bco_core::with_parameters! {
    /// Mini-batching (Arora, Dekel and Tewari 2012): hold each decision for τ rounds and report their
    /// average loss.
    ///
    /// Let the losses depend on the last H = m + 1 decisions and span a range of 1, and let the base have
    /// regret R(J) over J rounds. Policy regret is then at most τ·R(T/τ) + Tm/τ + τ, and s·τ more against
    /// sequences with s switches; the same holds for internal, swap and Φ-regret. A base with regret of
    /// order J^q gives T^(1/(2−q)).
    ///
    /// - With the window [`known`](Self::known), the first m losses of a batch are dropped. The base needs
    ///   its guarantee only against losses fixed in advance, and only the loss under constant play must
    ///   have the structure (convex, linear, submodular) that it assumes.
    /// - With the window [`unknown`](Self::unknown), the base needs its guarantee against adaptive losses,
    ///   and the structure must also hold while the window is partly refilled. The bound says nothing until
    ///   τ exceeds H, which can take a very long horizon.
    /// - With a switching [`price`](Self::price), the base is made for the losses without it. The round that pays
    ///   it is dropped, and the bound gains the price for each batch. A price too small to be worth batches leaves
    ///   single rounds, whose losses the base hears with the charge, cut off at the range that it accepts.
    ///
    /// ```
    /// use bco_core::{ConvexProblem, LossRange, Recipe, set::Ball};
    /// use bco_learners::FkmRecipe;
    /// use bco_reductions::BatchingRecipe;
    ///
    /// let base = FkmRecipe::new(ConvexProblem::new(Ball::new(2, 1.0)?, LossRange::UNIT, 0.5)?);
    /// let recipe = BatchingRecipe::known(base, 5);
    /// assert!(recipe.size_for(1_000_000)? > 5);
    /// assert_eq!(recipe.regret_bound(1_000_000).exponent, 0.8);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct BatchingRecipe<R> {
        /// The learner to wrap.
        pub base: R,
        /// H: how many decisions a loss depends on.
        pub window: usize,
        /// What a change of decision is charged on top of the base's losses, in the round of the change.
        pub price: f64,
    }
    parameters {
        /// Whether the window and any switching price are used, to size a batch and drop its first losses.
        /// If not, the window enters the stated bound alone.
        known: bool = true,
        /// Rounds in a batch, τ. Default: the best for the base's regret bound, or for √J if it has none.
        size: Option<u64> = None,
    }
}

impl<R: Recipe> BatchingRecipe<R> {
    /// Batches for losses that depend on the last `window` decisions.
    pub fn known(base: R, window: usize) -> Self {
        Self::with_defaults(base, window, 0.0)
    }

    /// Batches that serve any finite window in the long run. Their stated bound allows for the longest
    /// window there can be, and so says nothing until [`window`](Self::window) is set to the real one.
    pub fn unknown(base: R) -> Self {
        Self { known: false, ..Self::known(base, check::WINDOW_LIMIT) }
    }

    /// The batch size τ for `horizon` rounds.
    pub fn size_for(&self, horizon: u64) -> Result<u64> {
        check::horizon(horizon)?;
        check::window(self.window)?;
        check::non_negative("price", self.price)?;
        let base = Base::of(&self.base);
        let size = match (self.size, self.known) {
            (Some(size), _) => size,
            (None, true) => {
                let losses = self.base.loss_range();
                let size = batch_size(base.bound, losses, horizon, self.window, self.price)?;
                if self.window > 1 || self.is_worth_holding(size, horizon) { size } else { 1 }
            }
            (None, false) => base.balanced(horizon, 1.0, |_| 1.0).round() as u64,
        };
        check::within("the batch size", size, self.filling() + 1, check::HORIZON_LIMIT)
    }

    /// Whether batches of `size` cut the bound enough, where a price is the only memory. In single rounds the
    /// base hears the charge, which deters it from switching; no bound credits that. A charge near the
    /// losses' own range would drown them.
    fn is_worth_holding(&self, size: u64, horizon: u64) -> bool {
        const LEAST_GAIN: f64 = 4.0;
        let bound = |size: u64| {
            let batches = (horizon / size).max(1);
            size as f64 * self.base.regret_bound(batches).value + self.price * batches as f64
        };
        self.price > self.base.loss_range().width() / 2.0 || LEAST_GAIN * bound(size) < bound(1)
    }

    /// The rounds that are dropped while a known window fills.
    fn filling(&self) -> u64 {
        if self.known { self.window as u64 - 1 } else { 0 }
    }

    /// How many decisions a loss depends on, with its charge.
    fn reach(&self) -> usize {
        if self.price > 0.0 { self.window.max(2) } else { self.window }
    }

    fn with_price(&self, losses: LossRange) -> LossRange {
        LossRange::new(losses.low(), losses.high() + self.price).unwrap_or(losses)
    }

    /// The plan, and the horizon of the base.
    fn plan(&self, horizon: u64) -> Result<(Batches, u64)> {
        let size = self.size_for(horizon)?;
        let charged = u64::from(self.price > 0.0 && size > 1);
        Ok((Batches { size, dropped: self.filling().max(charged) }, (horizon / size).max(1)))
    }
}

impl<R: Recipe> Recipe for BatchingRecipe<R> {
    type Learner = Batching<R::Learner>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Self::Learner> {
        let (plan, batches) = self.plan(horizon)?;
        Holding::new(self.base.build(batches, seed)?, plan, self.accepted_losses())
            .map(|holding| holding.reporting(self.base.accepted_losses()))
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        self.base.footprint(self.plan(horizon)?.1)
    }

    fn restart(&self, learner: &mut Self::Learner, horizon: u64) -> Result<()> {
        let (new_plan, batches) = self.plan(horizon)?;
        learner.restart(|base, plan| self.base.restart(base, batches).map(|()| *plan = new_plan))
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let Ok((Batches { size, .. }, batches)) = self.plan(horizon) else {
            return RegretBound::trivial(self.loss_range(), horizon);
        };
        let base = self.base.regret_bound(batches);
        let spoiled =
            batches as f64 * (self.reach() - 1) as f64 + (base.switches as f64 + 1.0) * size as f64;
        let value = size as f64 * base.value
            + self.base.loss_range().width() * spoiled
            + self.price * batches as f64;
        let grows = self.size.is_none() && !(self.known && self.reach() == 1);
        match (grows, self.reach()) {
            (true, _) => block_length::policy_bound(base, value),
            (false, 1) => RegretBound { value, ..base },
            (false, _) => RegretBound { value, exponent: 1.0, log_power: 0.0, ..base },
        }
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let (Batches { size, .. }, batches) = self.plan(horizon)?;
        let window = self.known.then_some(("window", self.window as f64));
        let mut derived = self.base.derived(batches)?;
        derived.extend(window.into_iter().chain([("size", size as f64)]));
        Ok(derived)
    }

    fn assumed_window(&self) -> Option<usize> {
        Some(self.reach())
    }

    fn loss_range(&self) -> LossRange {
        self.with_price(self.base.loss_range())
    }

    fn accepted_losses(&self) -> LossRange {
        self.with_price(self.base.accepted_losses())
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { window: check::window(window)?, ..self.clone() })
    }
}

/// The learner of a [`BatchingRecipe`].
pub type Batching<L> = Holding<L, Batches>;

/// Blocks of one size.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Batches {
    size: u64,
    dropped: u64,
}

impl BlockPlan for Batches {
    #[inline]
    fn next_block(&mut self) -> Block {
        Block { length: self.size, dropped: self.dropped, averaged: self.size - self.dropped }
    }
}

impl Validate for Batches {
    fn validate(&self) -> Result<()> {
        check::within("the batch size", self.size, 1, check::HORIZON_LIMIT)?;
        check::within("the rounds dropped from a batch", self.dropped, 0, self.size - 1).map(drop)
    }
}
bco_core::validate_on_load!(Batches);
