use bco_adversaries::Adversary;
use bco_core::{Error, Gradient, GradientLearner, Learner, LossRange, Result, Sees};
use serde::{Deserialize, Serialize};

/// One side of the game: any bandit [`Learner`], or a full-information one wrapped in [`Informed`].
pub trait Player<A: Adversary> {
    /// For how many rounds the coming decision stands.
    fn holds_for(&self) -> u64;

    /// Makes the coming decision ahead of its round, which changes no result, and returns its size in
    /// bytes. A player that has nothing to make ahead returns `None`.
    #[inline(always)]
    fn decide_early(&mut self, _adversary: &A) -> Option<usize> {
        None
    }

    /// Plays one round, showing the decision and the adversary to `before` ahead of the move.
    fn play_round(
        &mut self,
        adversary: &mut A,
        before: impl FnOnce(&A, &A::Decision),
    ) -> Result<f64>;

    /// Plays one round for each entry of `losses`, of which there are at most [`holds_for`](Self::holds_for).
    fn play_held(&mut self, adversary: &mut A, losses: &mut [f64]) -> Result<()> {
        losses
            .iter_mut()
            .try_for_each(|loss| self.play_round(adversary, |_, _| ()).map(|value| *loss = value))
    }
}

impl<A: Adversary, L: Learner<Decision = A::Decision, Context: Sees<A::Context>>> Player<A> for L {
    #[inline(always)]
    fn holds_for(&self) -> u64 {
        self.hold()
    }

    #[inline(always)]
    fn decide_early(&mut self, adversary: &A) -> Option<usize> {
        Some(size_of_val(self.decide(Sees::see(adversary.context()))))
    }

    #[inline(always)]
    fn play_round(
        &mut self,
        adversary: &mut A,
        before: impl FnOnce(&A, &A::Decision),
    ) -> Result<f64> {
        let decision = self.decide(Sees::see(adversary.context()));
        before(adversary, decision);
        let loss = adversary.play(decision);
        self.observe(loss).map(|()| loss)
    }

    #[inline(always)]
    fn play_held(&mut self, adversary: &mut A, losses: &mut [f64]) -> Result<()> {
        adversary.play_block(self.decide(Sees::see(adversary.context())), losses);
        self.observe_block(losses)
    }
}

/// Lets a full-information learner play: after each round it is told the gradient of that round's loss
/// under constant play.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Informed<L> {
    learner: L,
    // The adversary's gradient is gone once it moves on, and the learner must not move before that.
    dense: Vec<f64>,
    sparse: Vec<(u32, f64)>,
}

impl<L: GradientLearner> Informed<L> {
    /// Wraps `learner`.
    pub fn new(learner: L) -> Self {
        Self { learner, dense: Vec::new(), sparse: Vec::new() }
    }

    /// The learner inside.
    pub fn learner(&self) -> &L {
        &self.learner
    }

    /// Tells the learner a gradient from outside a game.
    pub fn observe(&mut self, gradient: &[f64]) -> Result<()> {
        self.learner.observe_gradient(Gradient::Dense(gradient))
    }
}

impl<A: Adversary<Decision = [f64]>, L: GradientLearner> Player<A> for Informed<L> {
    fn holds_for(&self) -> u64 {
        1
    }

    fn play_round(&mut self, adversary: &mut A, before: impl FnOnce(&A, &[f64])) -> Result<f64> {
        let decision = self.learner.decision();
        before(adversary, decision);
        let gradient = match adversary.constant_gradient(decision) {
            Some(Gradient::Dense(slopes)) => {
                slopes.clone_into(&mut self.dense);
                Gradient::Dense(&self.dense)
            }
            Some(Gradient::Sparse(entries)) => {
                entries.clone_into(&mut self.sparse);
                Gradient::Sparse(&self.sparse)
            }
            None => {
                return Err(Error::refused(
                    "a full-information learner needs an adversary that offers gradients",
                ));
            }
        };
        let loss = adversary.play(decision);
        LossRange::ANY.check(loss)?;
        self.learner.observe_gradient(gradient).map(|()| loss)
    }
}
