use std::iter::zip;

use bco_core::set::Ball;
use bco_core::{ConvexSet, Gradient, LossRange, Result, check, vector};
use bco_memory::{HistorySum, Memory};

use crate::cost::Cost;
use crate::noise::Noise;
use crate::{Adversary, Shape};

/// A [`Cost`] on the state that the decisions drive, under any [`Memory`], with noise.
///
/// The state is the [`HistorySum`]: Σ ρᵏ·xₜ₋ₖ, say, or the h of h = Ah + Bx. The loss range is the
/// cost's on a ball that holds every state, so it may be wider than the losses are. A round costs one
/// step of the memory for each coordinate, which keeps the response to constant play up to date.
///
/// ```
/// use bco_adversaries::{Adversary, Driven, cost::Linear};
/// use bco_core::{matrix::Matrix, set::Ball};
/// use bco_memory::Memory;
///
/// // A decision takes a round to reach the coordinate that is charged for.
/// let shift = Matrix::from_rows(&[[0.0, 0.0], [1.0, 0.0]])?;
/// let delay = Memory::linear(shift, Matrix::from_rows(&[[1.0], [0.0]])?)?;
/// let cost = |states: &Ball| Linear::new(states, vec![0.0, 1.0]);
/// let mut adversary = Driven::new(&Ball::new(1, 1.0)?, &delay, cost, 0.0, 1)?;
/// assert_eq!([adversary.play(&[0.5]), adversary.play(&[0.0])], [0.0, 0.5]);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Driven<C> {
    cost: C,
    history: HistorySum,
    /// For each coordinate, the state after this round had its unit vector always been played.
    responses: Vec<HistorySum>,
    unit: Vec<f64>,
    gradient: Vec<f64>,
    state_gradient: Vec<f64>,
    noise: Noise,
    round: u64,
    window: Option<usize>,
    gain: f64,
    losses: LossRange,
}

impl<C: Cost<Decision = [f64]>> Driven<C> {
    /// Decisions come from `set`. `cost` builds the cost on the ball of states; `seed` draws the noise.
    pub fn new(
        set: &impl ConvexSet,
        memory: &Memory,
        cost: impl FnOnce(&Ball) -> Result<C>,
        noise: f64,
        seed: u64,
    ) -> Result<Self> {
        let (dimension, gain) = (set.dimension(), memory.total_gain());
        let stored = dimension.saturating_pow(2).saturating_mul(memory.span().unwrap_or(1));
        check::dimension("the squared dimension times the window", stored)?;
        let history = HistorySum::new(memory, dimension)?;
        let radius = gain * (set.outer_radius() + vector::norm(&set.centre()));
        let cost = cost(&Ball::new(history.sum().len(), radius)?)?;
        check::number("the cost of the empty state", cost.value(history.sum()))?;
        let noise = Noise::new(noise, seed)?;
        let mut driven = Self {
            losses: noise.around(cost.range().low(), cost.range().high())?,
            cost,
            responses: vec![history.clone(); dimension],
            history,
            unit: vec![0.0; dimension],
            gradient: vec![0.0; dimension],
            state_gradient: Vec::new(),
            noise,
            round: 0,
            window: memory.span(),
            gain,
        };
        driven.advance_responses();
        Ok(driven)
    }

    fn advance_responses(&mut self) {
        for (coordinate, response) in self.responses.iter_mut().enumerate() {
            self.unit[coordinate] = 1.0;
            response.push(&self.unit);
            self.unit[coordinate] = 0.0;
        }
    }

    fn constant_state(&self, decision: &[f64]) -> Vec<f64> {
        let mut state = vec![0.0; self.history.sum().len()];
        zip(decision, &self.responses)
            .for_each(|(&weight, response)| vector::add_scaled(&mut state, weight, response.sum()));
        state
    }
}

impl<C: Cost<Decision = [f64]>> Adversary for Driven<C> {
    type Decision = [f64];
    no_context!();

    fn play(&mut self, decision: &[f64]) -> f64 {
        if decision.len() != self.unit.len() {
            return f64::NAN;
        }
        let loss = self.cost.value(self.history.push(decision)) + self.noise.at(self.round);
        self.round += 1;
        self.advance_responses();
        loss
    }

    fn footprint(&self) -> usize {
        (1 + self.responses.len()) * self.history.footprint()
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn peek(&self, decision: &[f64]) -> f64 {
        if decision.len() != self.unit.len() {
            return f64::NAN;
        }
        self.cost.value(self.history.clone().push(decision)) + self.noise.at(self.round)
    }

    fn window(&self) -> Option<usize> {
        self.window
    }

    fn lipschitz(&self) -> Option<f64> {
        Some(self.cost.lipschitz()? * self.gain.max(1.0))
    }

    fn constant_loss(&self, decision: &[f64]) -> Option<f64> {
        Some(self.cost.value(&self.constant_state(decision)) + self.noise.at(self.round))
    }

    fn constant_gradient(&mut self, decision: &[f64]) -> Option<Gradient<'_>> {
        self.cost.write_gradient(&self.constant_state(decision), &mut self.state_gradient)?;
        for (slope, response) in zip(&mut self.gradient, &self.responses) {
            *slope = vector::dot(response.sum(), &self.state_gradient);
        }
        Some(Gradient::Dense(&self.gradient))
    }

    fn constant_shape(&self) -> Shape {
        self.cost.shape()
    }

    fn peek_shape(&self) -> Shape {
        self.cost.shape()
    }
}
