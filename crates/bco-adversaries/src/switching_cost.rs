use std::borrow::Borrow;

use bco_core::{ConvexSet, Gradient, LossRange, Result, check, vector};

use crate::noise::padded_range;
use crate::{Adversary, Shape};

type Owned<A> = <<A as Adversary>::Decision as ToOwned>::Owned;

/// Any adversary, plus a charge for changing the decision. The first decision is free, so constant play
/// costs what it did before.
///
/// ```
/// use bco_adversaries::{Adversary, Bernoulli, SwitchingCost};
///
/// let mut adversary = SwitchingCost::new(Bernoulli::new(vec![0.0, 0.0], 1)?, 0.25)?;
/// assert_eq!([0, 0, 1, 1].map(|arm| adversary.play(&arm)), [0.0, 0.0, 0.25, 0.0]);
/// # Ok::<(), bco_core::Error>(())
/// ```
pub struct SwitchingCost<A: Adversary> {
    inner: A,
    previous: Option<Owned<A>>,
    price: f64,
    /// What the price is paid for, if not for any change.
    distance: Option<Distance<A::Decision>>,
    losses: LossRange,
}

type Distance<D> = fn(&D, &D) -> f64;

impl<A: Adversary<Decision: PartialEq>> SwitchingCost<A> {
    /// Charges `price` whenever the decision differs from the one before.
    pub fn new(inner: A, price: f64) -> Result<Self> {
        check::non_negative("the switching cost", price)?;
        let range = inner.loss_range();
        let losses = LossRange::new(range.low(), range.high() + price)?;
        Ok(Self { inner, previous: None, price, distance: None, losses })
    }

    #[inline(always)]
    fn charge(&self, decision: &A::Decision) -> f64 {
        let Some(previous) = &self.previous else { return 0.0 };
        let previous: &A::Decision = previous.borrow();
        self.price
            * match self.distance {
                Some(distance) => distance(previous, decision),
                None => f64::from(previous != decision),
            }
    }

    #[inline(always)]
    fn move_to(&mut self, decision: &A::Decision) -> f64 {
        let charge = self.charge(decision);
        match &mut self.previous {
            Some(previous) => decision.clone_into(previous),
            None => self.previous = Some(decision.to_owned()),
        }
        charge
    }
}

impl<A: Adversary<Decision = [f64]>> SwitchingCost<A> {
    /// Charges `price` for each unit of Euclidean distance moved within `set`. A convex loss stays convex.
    pub fn per_distance(inner: A, set: &impl ConvexSet, price: f64) -> Result<Self> {
        let range = inner.loss_range();
        let distance: Distance<[f64]> = |from, to| {
            if from.len() == to.len() {
                vector::squared_distance(from, to).sqrt()
            } else {
                f64::NAN
            }
        };
        let flat = Self::new(inner, price)?;
        let losses = padded_range(range.low(), range.high() + price * set.diameter())?;
        Ok(Self { distance: Some(distance), losses, ..flat })
    }
}

impl<A: Adversary> Clone for SwitchingCost<A> {
    fn clone(&self) -> Self {
        let previous = self.previous.as_ref().map(|owned| A::Decision::to_owned(owned.borrow()));
        Self { inner: self.inner.clone(), previous, ..*self }
    }
}

impl<A: Adversary<Decision: PartialEq>> Adversary for SwitchingCost<A> {
    type Decision = A::Decision;
    type Context = A::Context;

    #[inline]
    fn context(&self) -> &A::Context {
        self.inner.context()
    }

    #[inline(always)]
    fn play(&mut self, decision: &A::Decision) -> f64 {
        self.inner.play(decision) + self.move_to(decision)
    }

    fn footprint(&self) -> usize {
        self.inner.footprint()
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    #[inline]
    fn play_block(&mut self, decision: &A::Decision, losses: &mut [f64]) {
        self.inner.play_block(decision, losses);
        if let Some(first) = losses.first_mut() {
            *first += self.move_to(decision);
        }
    }

    #[inline]
    fn peek(&self, decision: &A::Decision) -> f64 {
        self.inner.peek(decision) + self.charge(decision)
    }

    fn rounds_left(&self) -> Option<u64> {
        self.inner.rounds_left()
    }

    fn window(&self) -> Option<usize> {
        self.inner.window().map(|window| window.max(2))
    }

    fn lipschitz(&self) -> Option<f64> {
        self.distance?;
        Some(self.inner.lipschitz()? + std::f64::consts::SQRT_2 * self.price)
    }

    fn constant_loss(&self, decision: &A::Decision) -> Option<f64> {
        self.inner.constant_loss(decision)
    }

    fn constant_gradient(&mut self, decision: &A::Decision) -> Option<Gradient<'_>> {
        self.inner.constant_gradient(decision)
    }

    fn best_constant(&self, horizon: u64) -> Option<Owned<A>> {
        self.inner.best_constant(horizon)
    }

    fn constant_shape(&self) -> Shape {
        self.inner.constant_shape()
    }

    fn peek_shape(&self) -> Shape {
        self.inner.peek_shape().min(self.distance.map_or(Shape::Unknown, |_| Shape::Convex))
    }
}
