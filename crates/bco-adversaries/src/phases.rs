use std::sync::Arc;

use bco_core::{Gradient, LossRange, Result, check};

use crate::cost::Cost;
use crate::noise::Noise;
use crate::{Adversary, Shape};

/// A [`Cost`] for each of some equal parts of the game, with noise and no memory. The last goes on for ever.
///
/// The best decision changes from phase to phase, which sets regret against switching sequences, and
/// internal and swap regret, apart from regret against constants.
///
/// ```
/// use bco_adversaries::{Adversary, Phases, cost::ArmCosts};
///
/// let costs = vec![ArmCosts::new(vec![0.0, 1.0])?, ArmCosts::new(vec![0.5, 0.0])?];
/// let mut adversary = Phases::new(costs, 4, 0.0, 1)?;
/// assert_eq!([0; 4].map(|arm| adversary.play(&arm)), [0.0, 0.0, 0.5, 0.5]);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Phases<C> {
    /// Each cost, and the round before which it ends.
    phases: Arc<[(C, u64)]>,
    current: usize,
    round: u64,
    noise: Noise,
    losses: LossRange,
    gradient: Vec<f64>,
}

impl<C: Cost> Phases<C> {
    /// Divides `horizon` rounds among `costs`. `seed` draws the noise.
    pub fn new(costs: Vec<C>, horizon: u64, noise: f64, seed: u64) -> Result<Self> {
        check::horizon(horizon)?;
        let count = check::within("the number of phases", costs.len() as u64, 1, horizon)?;
        let (low, high) = costs.iter().map(C::range).fold((f64::MAX, f64::MIN), |ends, range| {
            (ends.0.min(range.low()), ends.1.max(range.high()))
        });
        let end = |phase: u64| match phase == count {
            true => u64::MAX,
            false => (u128::from(phase) * u128::from(horizon) / u128::from(count)) as u64,
        };
        let noise = Noise::new(noise, seed)?;
        Ok(Self {
            phases: costs.into_iter().zip((1..).map(end)).collect(),
            current: 0,
            round: 0,
            noise,
            losses: noise.around(low, high)?,
            gradient: Vec::new(),
        })
    }

    fn costs(&self) -> impl Iterator<Item = &C> {
        self.phases.iter().map(|(cost, _)| cost)
    }

    #[inline(always)]
    fn advance(&mut self, rounds: u64) {
        self.round += rounds;
        self.current += usize::from(self.round == self.phases[self.current].1);
    }
}

impl<C: Cost> Adversary for Phases<C> {
    type Decision = C::Decision;
    no_context!();
    oblivious!();

    #[inline]
    fn play(&mut self, decision: &C::Decision) -> f64 {
        let loss = self.peek(decision);
        self.advance(1);
        loss
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn play_block(&mut self, decision: &C::Decision, mut losses: &mut [f64]) {
        while !losses.is_empty() {
            let (cost, end) = &self.phases[self.current];
            let (cost, steady) =
                (cost.value(decision), (end - self.round).min(losses.len() as u64));
            let (now, later) = losses.split_at_mut(steady as usize);
            (self.round..).zip(now).for_each(|(round, loss)| *loss = cost + self.noise.at(round));
            self.advance(steady);
            losses = later;
        }
    }

    #[inline]
    fn peek(&self, decision: &C::Decision) -> f64 {
        self.phases[self.current].0.value(decision) + self.noise.at(self.round)
    }

    fn spread(&self) -> f64 {
        self.costs().map(|cost| cost.range().width()).fold(0.0, f64::max)
    }

    fn lipschitz(&self) -> Option<f64> {
        self.costs().try_fold(0.0, |most, cost| Some(cost.lipschitz()?.max(most)))
    }

    fn constant_gradient(&mut self, decision: &C::Decision) -> Option<Gradient<'_>> {
        self.phases[self.current].0.write_gradient(decision, &mut self.gradient)?;
        Some(Gradient::Dense(&self.gradient))
    }

    fn constant_shape(&self) -> Shape {
        self.costs().map(C::shape).min().unwrap_or(Shape::Unknown)
    }

    fn peek_shape(&self) -> Shape {
        self.constant_shape()
    }
}
