use bco_core::{Gradient, LossRange};

use crate::{Charge, Shape};

/// A sequence of losses, each of which may depend on every decision so far.
///
/// A clone replays it: given the same decisions it gives the same losses, and given others it gives
/// what they would have cost. So whatever it draws at random must come from its own seeded stream, and
/// must not depend on the decisions.
///
/// Only [`context`](Self::context), [`play`](Self::play) and [`loss_range`](Self::loss_range) are
/// required. The rest are offers, or faster routes to what a replay gives.
pub trait Adversary: Clone {
    /// A vector `[f64]`, an arm `usize` or a subset `[bool]`.
    type Decision: ?Sized + ToOwned;

    /// What the learner is shown before deciding: `()`, or [`Features`](bco_core::Features).
    type Context: ?Sized;

    /// What the learner is shown in this round.
    fn context(&self) -> &Self::Context;

    /// This round's loss. Moves on to the next round.
    ///
    /// A decision that it cannot score, such as an arm that does not exist, loses NaN, which stops a game.
    fn play(&mut self, decision: &Self::Decision) -> f64;

    /// The range of the losses, for decisions in the set.
    fn loss_range(&self) -> LossRange;

    /// Plays `decision` once for each entry of `losses`.
    #[inline]
    fn play_block(&mut self, decision: &Self::Decision, losses: &mut [f64]) {
        losses.fill_with(|| self.play(decision));
    }

    /// What [`play`](Self::play) would return, without moving on.
    fn peek(&self, decision: &Self::Decision) -> f64 {
        self.clone().play(decision)
    }

    /// How many more rounds it can play, if it runs out.
    fn rounds_left(&self) -> Option<u64> {
        None
    }

    /// How many decisions a loss depends on, the current one included, if that is bounded.
    fn window(&self) -> Option<usize> {
        None
    }

    /// The most by which the losses of one round can differ between plays. Noise that is the same for
    /// every play widens the range, and not this.
    fn spread(&self) -> f64 {
        self.loss_range().width()
    }

    /// What it charges for any change of decision, if that is a fixed price on top of its other losses.
    fn switching_charge(&self) -> Option<Charge> {
        None
    }

    /// The bytes that each clone holds beyond a few vectors as long as a decision.
    fn footprint(&self) -> usize {
        0
    }

    /// For vector decisions: a Lipschitz constant of each loss, both in the history and under constant play.
    fn lipschitz(&self) -> Option<f64> {
        None
    }

    /// This round's loss had `decision` been played in every round so far.
    fn constant_loss(&self, _decision: &Self::Decision) -> Option<f64> {
        None
    }

    /// For vector decisions: a subgradient of [`constant_loss`](Self::constant_loss).
    fn constant_gradient(&mut self, _decision: &Self::Decision) -> Option<Gradient<'_>> {
        None
    }

    /// Before the first round: the decision that loses least when played for `horizon` rounds, where a
    /// closed form gives it.
    fn best_constant(&self, _horizon: u64) -> Option<<Self::Decision as ToOwned>::Owned> {
        None
    }

    /// For vector decisions: the shape of every round's loss as a function of a decision that is played
    /// throughout. A solver's gap is certified by convexity, so it rests on this.
    fn constant_shape(&self) -> Shape {
        Shape::Unknown
    }

    /// For vector decisions whose loss under constant play is not convex: an adversary whose loss is, and is
    /// nowhere higher. A solver's gap can then be certified on that.
    fn convex_relaxation(&self) -> Option<Self> {
        None
    }

    /// For vector decisions: the shape of [`peek`](Self::peek) in every round, whatever was played before.
    fn peek_shape(&self) -> Shape {
        Shape::Unknown
    }
}
