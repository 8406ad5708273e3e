use bco_core::{Gradient, LossRange, Result, vector};
use bco_memory::Memory;

use crate::cost::Cost;
use crate::fade::Fade;
use crate::noise::Noise;
use crate::{Adversary, Shape};

/// A fixed [`Cost`] that is paid over the following rounds, with noise.
///
/// The loss is Σ wₖ·cost(xₜ₋ₖ) plus a uniform number from −`noise` to `noise`. The weights follow the
/// memory's window or discount and add up to 1; rounds before the first cost nothing. The loss keeps the
/// cost's structure (linear, convex, submodular) in each decision and under constant play.
///
/// A held decision is costed once a block, and the loss range is tight up to a margin for rounding.
/// Moving is free: add a [`SwitchingCost`](crate::SwitchingCost) to charge for it.
///
/// ```
/// use bco_adversaries::{Adversary, Lingering, cost::Linear};
/// use bco_core::set::Ball;
/// use bco_memory::Memory;
///
/// let cost = Linear::new(&Ball::new(2, 1.0)?, vec![0.0, 1.0])?;
/// let mut adversary = Lingering::new(cost, &Memory::window(2)?, 0.0, 1)?;
/// assert_eq!(adversary.play(&[0.0, 1.0]), 0.5);
/// assert_eq!(adversary.play(&[0.0, 0.0]), 0.5); // The other half of the first cost.
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Lingering<C> {
    cost: C,
    fade: Fade,
    gradient: Vec<f64>,
}

impl<C: Cost> Lingering<C> {
    /// Spreads `cost` over a window, a discount or both. `seed` draws the noise.
    pub fn new(cost: C, memory: &Memory, noise: f64, seed: u64) -> Result<Self> {
        let fade = Fade::new(memory, cost.range(), Noise::new(noise, seed)?)?;
        Ok(Self { cost, fade, gradient: Vec::new() })
    }

    fn filled_weight(&self) -> f64 {
        self.fade.weight_of(self.fade.round + 1)
    }
}

impl<C: Cost> Adversary for Lingering<C> {
    type Decision = C::Decision;
    no_context!();

    #[inline(always)]
    fn play(&mut self, decision: &C::Decision) -> f64 {
        self.fade.play(self.cost.value(decision))
    }

    fn loss_range(&self) -> LossRange {
        self.fade.losses
    }

    #[inline]
    fn play_block(&mut self, decision: &C::Decision, losses: &mut [f64]) {
        self.fade.play_block(self.cost.value(decision), losses);
    }

    #[inline]
    fn peek(&self, decision: &C::Decision) -> f64 {
        self.fade.peek(self.cost.value(decision))
    }

    fn spread(&self) -> f64 {
        self.cost.range().width()
    }

    fn window(&self) -> Option<usize> {
        self.fade.window
    }

    fn lipschitz(&self) -> Option<f64> {
        self.cost.lipschitz()
    }

    fn constant_loss(&self, decision: &C::Decision) -> Option<f64> {
        Some(self.filled_weight() * self.cost.value(decision) + self.fade.noise())
    }

    fn constant_gradient(&mut self, decision: &C::Decision) -> Option<Gradient<'_>> {
        let weight = self.filled_weight();
        self.cost.write_gradient(decision, &mut self.gradient)?;
        vector::scale(&mut self.gradient, weight);
        Some(Gradient::Dense(&self.gradient))
    }

    fn best_constant(&self, _horizon: u64) -> Option<<C::Decision as ToOwned>::Owned> {
        self.cost.best()
    }

    fn constant_shape(&self) -> Shape {
        self.cost.shape()
    }

    fn peek_shape(&self) -> Shape {
        self.cost.shape()
    }
}
