use bco_core::{Learner, LossRange, Result, Turn, Validate, check};
use serde::{Deserialize, Serialize};

/// For how long a decision is held, and which of those rounds its base hears about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// The number of rounds.
    pub length: u64,
    /// How many of the first rounds are left out of the report.
    pub dropped: u64,
    /// How many rounds after those are averaged: at least 1, and no more than remain.
    pub averaged: u64,
}

/// Chooses the blocks of a [`Holding`] learner.
pub trait BlockPlan {
    /// The next block.
    fn next_block(&mut self) -> Block;
}

/// Holds each decision of a base learner for a block of rounds, then reports one average loss to it.
///
/// The base sees the context of a block's first round, and hears nothing of an unfinished block.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Holding<L, P> {
    base: L,
    plan: P,
    block: Block,
    elapsed: u64,
    sum: f64,
    accepted: LossRange,
    /// What the base takes.
    reported: LossRange,
    turn: Turn,
}

impl<L, P: BlockPlan> Holding<L, P> {
    /// Wraps `base`, which takes the losses in `accepted` and has no decision waiting.
    pub fn new(base: L, mut plan: P, accepted: LossRange) -> Result<Self> {
        Self {
            base,
            block: plan.next_block(),
            plan,
            elapsed: 0,
            sum: 0.0,
            accepted,
            reported: accepted,
            turn: Turn::default(),
        }
        .validated()
    }

    /// For a base that takes only `reported`. An average beyond that is reported as its nearer end.
    pub(crate) fn reporting(self, reported: LossRange) -> Self {
        Self { reported, ..self }
    }

    /// The learner inside.
    pub fn base(&self) -> &L {
        &self.base
    }

    /// Begins a new block, once `prepare` has restarted the base and the plan.
    pub(crate) fn restart(
        &mut self,
        prepare: impl FnOnce(&mut L, &mut P) -> Result<()>,
    ) -> Result<()> {
        prepare(&mut self.base, &mut self.plan)?;
        (self.block, self.elapsed, self.sum, self.turn) =
            (self.plan.next_block(), 0, 0.0, Turn::default());
        Ok(())
    }
}

impl<L: Learner, P: BlockPlan> Learner for Holding<L, P> {
    type Decision = L::Decision;
    type Context = L::Context;
    const PROBES_OUTSIDE: bool = L::PROBES_OUTSIDE;

    #[inline]
    fn decide(&mut self, context: &L::Context) -> &L::Decision {
        self.turn.open();
        // The base repeats itself until the end of the block tells it a loss.
        self.base.decide(context)
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        self.observe_block(&[loss])
    }

    #[inline]
    fn hold(&self) -> u64 {
        self.block.length - self.elapsed
    }

    #[inline]
    fn observe_block(&mut self, losses: &[f64]) -> Result<()> {
        let mut turn = self.turn;
        turn.close_block(losses, self.hold(), self.accepted)?;
        let Block { length, dropped, averaged } = self.block;
        let place =
            |round: u64| round.saturating_sub(self.elapsed).min(losses.len() as u64) as usize;
        let sum = losses[place(dropped)..place(dropped + averaged)]
            .iter()
            .fold(self.sum, |sum, loss| sum + loss);
        let elapsed = self.elapsed + losses.len() as u64;
        if elapsed < length {
            (self.elapsed, self.sum) = (elapsed, sum);
        } else {
            // Rounding can carry an average just outside the range of its terms.
            self.base.observe(
                (sum / averaged as f64).max(self.reported.low()).min(self.reported.high()),
            )?;
            (self.block, self.elapsed, self.sum) = (self.plan.next_block(), 0, 0.0);
        }
        self.turn = turn;
        Ok(())
    }
}

impl<L, P> Validate for Holding<L, P> {
    fn validate(&self) -> Result<()> {
        let Block { length, dropped, averaged } = self.block;
        check::within("the length of a block", length, 1, u64::MAX)?;
        check::within("the rounds dropped from a block", dropped, 0, length - 1)?;
        check::within("the rounds averaged in a block", averaged, 1, length - dropped)?;
        check::within("the rounds played of a block", self.elapsed, 0, length - 1)?;
        check::vector("the sum of a block's losses", &[self.sum], 1)
    }
}
bco_core::validate_on_load!(Holding<L, P>);
