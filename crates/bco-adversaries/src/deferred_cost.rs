use bco_core::{LossRange, Result, check};

use crate::noise::padded_range;
use crate::previous::Previous;
use crate::{Adversary, Shape};

/// Any adversary, made misleading: a round loses w times the previous decision's cost, less w − 1 times
/// the present one's.
///
/// Constant play costs what it did before, so the best constant is the same. But a worse decision looks
/// better in the round in which it is made, and a learner that does not allow for memory seeks the worst.
/// Both costs are this round's, so noise that is the same for every decision is not amplified.
///
/// ```
/// use bco_adversaries::{Adversary, Bernoulli, DeferredCost};
///
/// let mut adversary = DeferredCost::new(Bernoulli::new(vec![0.0, 1.0], 1)?, 2.0)?;
/// assert_eq!([0, 1, 1, 0].map(|arm| adversary.play(&arm)), [0.0, -1.0, 1.0, 2.0]);
/// # Ok::<(), bco_core::Error>(())
/// ```
pub struct DeferredCost<A: Adversary> {
    inner: A,
    previous: Previous<A::Decision>,
    weight: f64,
    losses: LossRange,
}

impl<A: Adversary<Decision: PartialEq>> DeferredCost<A> {
    /// Gives the previous decision's cost the `weight` w, which is at least 1.
    pub fn new(inner: A, weight: f64) -> Result<Self> {
        check::that("weight", check::number("weight", weight)?, weight >= 1.0, "at least 1")?;
        let (range, overshoot) = (inner.loss_range(), (weight - 1.0) * inner.spread());
        let losses = padded_range(range.low() - overshoot, range.high() + overshoot)?;
        Ok(Self { inner, previous: Previous::NONE, weight, losses })
    }

    /// This round's cost of the previous decision, if `decision` differs from it.
    #[inline(always)]
    fn previous_cost(&self, decision: &A::Decision) -> Option<f64> {
        let previous = self.previous.get()?;
        (previous != decision).then(|| self.inner.peek(previous))
    }

    #[inline(always)]
    fn blend(&self, previous: Option<f64>, present: f64) -> f64 {
        previous.map_or(present, |previous| present + self.weight * (previous - present))
    }
}

impl<A: Adversary> Clone for DeferredCost<A> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), previous: self.previous.clone(), ..*self }
    }
}

impl<A: Adversary<Decision: PartialEq>> Adversary for DeferredCost<A> {
    type Decision = A::Decision;
    forward_constant_play!();

    #[inline(always)]
    fn play(&mut self, decision: &A::Decision) -> f64 {
        let (previous, present) = (self.previous_cost(decision), self.inner.play(decision));
        self.previous.set(decision);
        self.blend(previous, present)
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    #[inline]
    fn play_block(&mut self, decision: &A::Decision, losses: &mut [f64]) {
        let previous = self.previous_cost(decision);
        self.inner.play_block(decision, losses);
        if let Some(first) = losses.first_mut() {
            *first = self.blend(previous, *first);
            self.previous.set(decision);
        }
    }

    #[inline]
    fn peek(&self, decision: &A::Decision) -> f64 {
        self.blend(self.previous_cost(decision), self.inner.peek(decision))
    }

    fn spread(&self) -> f64 {
        (2.0 * self.weight - 1.0) * self.inner.spread()
    }

    fn lipschitz(&self) -> Option<f64> {
        let (past, present) = (self.weight, self.weight - 1.0);
        // Without memory the two costs depend on different decisions, so their slopes are orthogonal.
        let gain =
            if self.inner.window() == Some(1) { past.hypot(present) } else { past + present };
        Some(gain * self.inner.lipschitz()?)
    }

    fn peek_shape(&self) -> Shape {
        // The present cost is subtracted, which no other shape survives.
        if self.inner.peek_shape() == Shape::Affine { Shape::Affine } else { Shape::Unknown }
    }
}
