use bco_core::{ConvexSet, LossRange, Result, check, vector};

use crate::noise::padded_range;
use crate::previous::Previous;
use crate::{Adversary, Shape};

/// A fixed price for changing the decision, and the game without it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Charge {
    /// What is added to the loss in the round of a change.
    pub price: f64,
    /// The range of the losses without it.
    pub losses: LossRange,
    /// How many decisions those depend on, if that is bounded.
    pub window: Option<usize>,
}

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
    previous: Previous<A::Decision>,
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
        Ok(Self { inner, previous: Previous::NONE, price, distance: None, losses })
    }

    #[inline(always)]
    fn charge(&self, decision: &A::Decision) -> f64 {
        let Some(previous) = self.previous.get() else { return 0.0 };
        self.price
            * match self.distance {
                Some(distance) => distance(previous, decision),
                None => f64::from(previous != decision),
            }
    }

    #[inline(always)]
    fn move_to(&mut self, decision: &A::Decision) -> f64 {
        let charge = self.charge(decision);
        self.previous.set(decision);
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
        Self { inner: self.inner.clone(), previous: self.previous.clone(), ..*self }
    }
}

impl<A: Adversary<Decision: PartialEq>> Adversary for SwitchingCost<A> {
    type Decision = A::Decision;
    forward_constant_play!();

    #[inline(always)]
    fn play(&mut self, decision: &A::Decision) -> f64 {
        self.inner.play(decision) + self.move_to(decision)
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

    fn spread(&self) -> f64 {
        self.inner.spread() + self.losses.width() - self.inner.loss_range().width()
    }

    fn switching_charge(&self) -> Option<Charge> {
        let free =
            Charge { price: 0.0, losses: self.inner.loss_range(), window: self.inner.window() };
        let inner = self.inner.switching_charge().unwrap_or(free);
        self.distance.is_none().then_some(Charge { price: inner.price + self.price, ..inner })
    }

    fn lipschitz(&self) -> Option<f64> {
        self.distance?;
        Some(self.inner.lipschitz()? + std::f64::consts::SQRT_2 * self.price)
    }

    fn peek_shape(&self) -> Shape {
        self.inner.peek_shape().min(self.distance.map_or(Shape::Unknown, |_| Shape::Convex))
    }
}
