use bco_core::{LossRange, Recipe, RegretBound, Result, Validate, check};
use serde::{Deserialize, Serialize};

use crate::{Block, BlockPlan, Holding, block_length};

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
    /// Whether the learner may use the window. If not, the window enters the stated bound alone.
    pub known: bool,
    /// τ, in place of the size derived from the base's regret bound, or from √J if it has none.
    pub size: Option<u64>,
}

impl<R: Recipe> BatchingRecipe<R> {
    /// Batches for losses that depend on the last `window` decisions.
    pub fn known(base: R, window: usize) -> Self {
        Self { base, window, known: true, size: None }
    }

    /// Batches that serve any finite window in the long run.
    pub fn unknown(base: R) -> Self {
        Self { base, window: 1, known: false, size: None }
    }

    /// The batch size τ for `horizon` rounds.
    pub fn size_for(&self, horizon: u64) -> Result<u64> {
        check::horizon(horizon)?;
        let window = check::window(self.window)? as f64;
        let size = self.size.unwrap_or_else(|| {
            let ideal = match self.known {
                true => block_length::optimal(&self.base, horizon, window, window - 1.0),
                false => block_length::balanced(&self.base, horizon, 1.0, |_| 1.0),
            };
            ideal.round() as u64
        });
        check::within("the batch size", size, self.dropped() + 1, check::HORIZON_LIMIT)
    }

    fn dropped(&self) -> u64 {
        if self.known { self.window as u64 - 1 } else { 0 }
    }

    /// The plan, and the horizon of the base.
    fn plan(&self, horizon: u64) -> Result<(Batches, u64)> {
        let size = self.size_for(horizon)?;
        Ok((Batches { size, dropped: self.dropped() }, (horizon / size).max(1)))
    }
}

impl<R: Recipe> Recipe for BatchingRecipe<R> {
    type Learner = Batching<R::Learner>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Self::Learner> {
        let (plan, batches) = self.plan(horizon)?;
        Holding::new(self.base.build(batches, seed)?, plan, self.accepted_losses())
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
            batches as f64 * (self.window - 1) as f64 + (base.switches as f64 + 1.0) * size as f64;
        let value = size as f64 * base.value + self.loss_range().width() * spoiled;
        let grows = self.size.is_none() && !(self.known && self.window == 1);
        match (grows, self.window) {
            (true, _) => block_length::policy_bound(base, value),
            (false, 1) => RegretBound { value, ..base },
            (false, _) => RegretBound { value, exponent: 1.0, log_power: 0.0, ..base },
        }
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
