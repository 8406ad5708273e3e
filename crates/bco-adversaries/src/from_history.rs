use std::borrow::Borrow;
use std::sync::Arc;

use bco_core::{Gradient, LossRange, Result, check};

use crate::{Adversary, Shape};

type Rule<D> = dyn Fn(u64, &[<D as ToOwned>::Owned], &D) -> f64 + Send + Sync;
type Slopes<D> = dyn Fn(u64, &D) -> Vec<f64> + Send + Sync;

/// An adversary made from a closure: `loss(round, past, decision)`, where rounds count from 0 and
/// `past` holds the earlier decisions, oldest first.
///
/// The closure must give the same loss for the same arguments; derive any randomness from the round.
///
/// ```
/// use bco_adversaries::{Adversary, FromHistory};
/// use bco_core::LossRange;
///
/// // An arm is tired if it was played in either of the last two rounds.
/// let tired = |_round, past: &[usize], arm: &usize| f64::from(past.contains(arm));
/// let mut adversary = FromHistory::windowed(3, LossRange::UNIT, tired)?;
/// assert_eq!([0, 1, 0, 2, 1].map(|arm| adversary.play(&arm)), [0.0, 0.0, 1.0, 0.0, 0.0]);
/// # Ok::<(), bco_core::Error>(())
/// ```
pub struct FromHistory<D: ?Sized + ToOwned> {
    loss: Arc<Rule<D>>,
    /// Under a window, stale decisions are dropped in bulk, so the front may hold some.
    past: Vec<D::Owned>,
    round: u64,
    rounds: Option<u64>,
    window: Option<usize>,
    losses: LossRange,
    shape: Shape,
    lipschitz: Option<f64>,
    gradient: Option<Arc<Slopes<D>>>,
    slopes: Vec<f64>,
}

impl<D: ?Sized + ToOwned> FromHistory<D> {
    /// The closure sees every earlier decision, so all are kept.
    pub fn unbounded(
        losses: LossRange,
        loss: impl Fn(u64, &[D::Owned], &D) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let (past, round, window, lipschitz, gradient, slopes) = Default::default();
        Self {
            loss: Arc::new(loss),
            past,
            round,
            rounds: None,
            window,
            losses,
            shape: Shape::Unknown,
            lipschitz,
            gradient,
            slopes,
        }
    }

    /// The closure sees up to `window` − 1 earlier decisions.
    pub fn windowed(
        window: usize,
        losses: LossRange,
        loss: impl Fn(u64, &[D::Owned], &D) -> f64 + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Self { window: Some(check::window(window)?), ..Self::unbounded(losses, loss) })
    }

    /// Declares the shape of the loss as a function of all its vector decisions together. A convex one gets
    /// policy regret with a certified gap, and needs no gradient for that.
    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// Declares that the closure has losses for only so many rounds.
    pub fn with_rounds(self, rounds: u64) -> Self {
        Self { rounds: Some(rounds), ..self }
    }

    /// Declares a Lipschitz constant, which most learners on vectors need.
    pub fn with_lipschitz(self, lipschitz: f64) -> Result<Self> {
        Ok(Self { lipschitz: Some(check::positive("lipschitz", lipschitz)?), ..self })
    }

    /// Offers `gradient(round, decision)` of the loss under constant play, which full-information learners need.
    pub fn with_gradient(
        self,
        gradient: impl Fn(u64, &D) -> Vec<f64> + Send + Sync + 'static,
    ) -> Self {
        Self { gradient: Some(Arc::new(gradient)), ..self }
    }

    fn visible(&self) -> &[D::Owned] {
        let stale = self.window.map_or(0, |window| self.past.len().saturating_sub(window - 1));
        &self.past[stale..]
    }
}

impl<D: ?Sized + ToOwned> Clone for FromHistory<D> {
    fn clone(&self) -> Self {
        let past = self.visible().iter().map(|owned| D::to_owned(owned.borrow())).collect();
        Self {
            loss: self.loss.clone(),
            past,
            gradient: self.gradient.clone(),
            slopes: Vec::new(),
            ..*self
        }
    }
}

impl<D: ?Sized + ToOwned> Adversary for FromHistory<D> {
    type Decision = D;
    no_context!();

    fn play(&mut self, decision: &D) -> f64 {
        let loss = self.peek(decision);
        if let Some(window) = self.window.filter(|window| self.past.len() == 2 * window) {
            self.past.drain(..window);
        }
        self.past.push(decision.to_owned());
        self.round += 1;
        loss
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn peek(&self, decision: &D) -> f64 {
        (self.loss)(self.round, self.visible(), decision)
    }

    fn rounds_left(&self) -> Option<u64> {
        Some(self.rounds?.saturating_sub(self.round))
    }

    fn window(&self) -> Option<usize> {
        self.window
    }

    fn constant_loss(&self, decision: &D) -> Option<f64> {
        let past: Vec<_> = self.visible().iter().map(|_| decision.to_owned()).collect();
        Some((self.loss)(self.round, &past, decision))
    }

    fn lipschitz(&self) -> Option<f64> {
        self.lipschitz
    }

    fn constant_gradient(&mut self, decision: &D) -> Option<Gradient<'_>> {
        self.slopes = self.gradient.as_ref()?(self.round, decision);
        Some(Gradient::Dense(&self.slopes))
    }

    fn constant_shape(&self) -> Shape {
        self.shape
    }

    fn peek_shape(&self) -> Shape {
        self.shape
    }
}
