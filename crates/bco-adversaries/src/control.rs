use std::iter::zip;

use bco_core::matrix::Matrix;
use bco_core::{ConvexSet, Error, Gradient, LossRange, Result, Stream, check, vector};
use bco_memory::Memory;

use crate::{Adversary, Shape};

/// A linear system sₜ₊₁ = F·sₜ + G·aₜ + wₜ from s₁ = 0, its cost, and its disturbances w.
#[derive(Debug, Clone, PartialEq)]
pub struct Plant {
    /// F.
    pub transition: Matrix,
    /// G.
    pub input: Matrix,
    /// A gain K for which F − GK is stable.
    pub feedback: Matrix,
    /// λ in the cost ‖s‖² + λ‖a‖².
    pub effort: f64,
    /// The greatest size of a coordinate of a disturbance.
    pub disturbance: f64,
    /// The share of a disturbance that carries over to the next; the rest is drawn uniformly.
    pub persistence: f64,
}

/// Linear control under disturbances, as a game with unbounded memory (Kumar, Dean and Kleinberg 2023).
///
/// A decision is a matrix M, stored by rows, with a row for each input. It acts on the last few
/// disturbances, newest first: aₜ = −K·sₜ + M·(wₜ₋₁, wₜ₋₂, …). So the dimension of the decision set is
/// inputs × states × the number of disturbances used. The loss is a convex quadratic in the decisions.
/// Its range is a worst-case bound, well above the usual loss.
///
/// ```
/// use bco_adversaries::{Adversary, Control, Plant};
/// use bco_core::{matrix::Matrix, set::Ball};
///
/// let scalar = |value| Matrix::scaled_identity(1, value);
/// let (transition, input, feedback) = (scalar(1.1)?, scalar(1.0)?, scalar(0.6)?);
/// let plant = Plant { transition, input, feedback, effort: 0.1, disturbance: 1.0, persistence: 0.9 };
/// let adversary = Control::new(&Ball::new(1, 1.0)?, &plant, 1)?;
/// let total = |gain: f64| {
///     let mut copy = adversary.clone();
///     (0..1_000).map(|_| copy.play(&[gain])).sum::<f64>()
/// };
/// assert!(total(-0.8) < total(0.0)); // Pushing against the last disturbance pays.
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Control {
    plant: Plant,
    state: Vec<f64>,
    /// The state had every decision been zero, and what each unit vector, always played, adds to it.
    free_state: Vec<f64>,
    responses: Vec<Vec<f64>>,
    /// The last disturbances, newest first.
    recent: Vec<f64>,
    stream: Stream,
    action: Vec<f64>,
    next: Vec<f64>,
    gradient: Vec<f64>,
    losses: LossRange,
    lipschitz: f64,
}

impl Control {
    /// Controls `plant` with decisions from `set`. `seed` draws the disturbances.
    pub fn new(set: &impl ConvexSet, plant: &Plant, seed: u64) -> Result<Self> {
        let (states, inputs, dimension) =
            (plant.input.rows(), plant.input.columns(), set.dimension());
        plant.transition.check_shape("the transition matrix", states, states)?;
        plant.feedback.check_shape("the feedback gain", inputs, states)?;
        check::non_negative("effort", plant.effort)?;
        check::positive("disturbance", plant.disturbance)?;
        check::fraction("persistence", plant.persistence)?;
        check::dimension("the dimension times the states", dimension.saturating_mul(states))?;
        if !dimension.is_multiple_of(inputs * states) {
            return Err(Error::refused(format!(
                "the dimension must be a multiple of {inputs} inputs times {states} states, but is {dimension}"
            )));
        }
        let closed_loop = plant.transition.view() - plant.input.view() * plant.feedback.view();
        let gain = Memory::linear(
            Matrix::from_view(closed_loop.as_ref())?,
            Matrix::scaled_identity(states, 1.0)?,
        )
        .map_err(|cause| Error::refused(format!("the feedback must stabilise the plant: {cause}")))?
        .total_gain();

        // Bounds on the norms of the disturbances used, of M times them, of the state and of the action.
        let (input_norm, feedback_norm) =
            (plant.input.operator_norm()?, plant.feedback.operator_norm()?);
        let recent = plant.disturbance * ((dimension / inputs) as f64).sqrt();
        let push = recent * (set.outer_radius() + vector::norm(&set.centre()));
        let state = gain * (input_norm * push + plant.disturbance * (states as f64).sqrt());
        let action = feedback_norm * state + push;
        let state_slope = gain * input_norm * recent;
        let action_slope = feedback_norm * state_slope + recent;
        Ok(Self {
            plant: plant.clone(),
            state: vec![0.0; states],
            free_state: vec![0.0; states],
            responses: vec![vec![0.0; states]; dimension],
            recent: vec![0.0; dimension / inputs],
            stream: Stream::new(seed),
            action: vec![0.0; inputs],
            next: vec![0.0; states],
            gradient: vec![0.0; dimension],
            losses: LossRange::new(0.0, state.powi(2) + plant.effort * action.powi(2))?,
            lipschitz: 2.0 * (state * state_slope + plant.effort * action * action_slope),
        })
    }

    fn constant_state(&self, decision: &[f64]) -> Vec<f64> {
        let mut state = self.free_state.clone();
        zip(decision, &self.responses)
            .for_each(|(&weight, response)| vector::add_scaled(&mut state, weight, response));
        state
    }

    /// The action in `state`; none for a decision of the wrong size.
    fn action(&self, state: &[f64], decision: &[f64]) -> Option<Vec<f64>> {
        let mut action = self.action.clone();
        (decision.len() == self.responses.len()).then(|| {
            self.plant.act(state, pushes(decision, &self.recent), &mut action);
            action
        })
    }

    fn loss_in(&self, state: &[f64], decision: &[f64]) -> f64 {
        self.action(state, decision).map_or(f64::NAN, |action| self.plant.cost(state, &action))
    }

    fn disturb(&mut self) {
        let Plant { disturbance, persistence, .. } = self.plant;
        let (states, kept) = (self.state.len(), self.recent.len() - self.state.len());
        self.recent.copy_within(..kept, states);
        for value in &mut self.recent[..states] {
            let fresh = disturbance * (2.0 * self.stream.uniform() - 1.0);
            *value = persistence * *value + (1.0 - persistence) * fresh;
        }
        vector::add_scaled(&mut self.state, 1.0, &self.recent[..states]);
        vector::add_scaled(&mut self.free_state, 1.0, &self.recent[..states]);
    }
}

/// The decision's matrix times the recent disturbances.
fn pushes(decision: &[f64], recent: &[f64]) -> impl Iterator<Item = f64> {
    decision.chunks_exact(recent.len()).map(|row| vector::dot(row, recent))
}

impl Plant {
    fn act(&self, state: &[f64], pushes: impl Iterator<Item = f64>, action: &mut [f64]) {
        self.feedback.apply(state, action);
        zip(action, pushes).for_each(|(action, push)| *action = push - *action);
    }

    fn cost(&self, state: &[f64], action: &[f64]) -> f64 {
        vector::dot(state, state) + self.effort * vector::dot(action, action)
    }
}

impl Adversary for Control {
    type Decision = [f64];
    no_context!();

    fn play(&mut self, decision: &[f64]) -> f64 {
        if decision.len() != self.responses.len() {
            return f64::NAN;
        }
        let Self { plant, recent, action, next, .. } = self;
        let mut step = |state: &mut Vec<f64>, pushes: &mut dyn Iterator<Item = f64>| {
            plant.act(state, pushes, action);
            let cost = plant.cost(state, action);
            plant.transition.apply(state, next);
            plant.input.add_applied(action, next);
            std::mem::swap(state, next);
            cost
        };
        let loss = step(&mut self.state, &mut pushes(decision, recent));
        step(&mut self.free_state, &mut std::iter::repeat(0.0));
        for (entry, response) in self.responses.iter_mut().enumerate() {
            let (row, push) = (entry / recent.len(), recent[entry % recent.len()]);
            step(response, &mut (0..).map(|input| if input == row { push } else { 0.0 }));
        }
        self.disturb();
        loss
    }

    fn footprint(&self) -> usize {
        (self.responses.len() + self.state.len()) * size_of_val(self.state.as_slice())
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn peek(&self, decision: &[f64]) -> f64 {
        self.loss_in(&self.state, decision)
    }

    fn lipschitz(&self) -> Option<f64> {
        Some(self.lipschitz)
    }

    fn constant_loss(&self, decision: &[f64]) -> Option<f64> {
        Some(self.loss_in(&self.constant_state(decision), decision))
    }

    fn constant_gradient(&mut self, decision: &[f64]) -> Option<Gradient<'_>> {
        let state = self.constant_state(decision);
        let mut by_action = self.action(&state, decision)?;
        vector::scale(&mut by_action, 2.0 * self.plant.effort);
        // The state counts in the cost itself, and through the action −K·s.
        let by_state = &mut self.next;
        self.plant.feedback.apply_transposed(&by_action, by_state);
        vector::update(by_state, &state, |through_action, state| 2.0 * state - through_action);
        let columns = self.recent.len();
        for (entry, (slope, response)) in zip(&mut self.gradient, &self.responses).enumerate() {
            *slope = vector::dot(by_state, response)
                + by_action[entry / columns] * self.recent[entry % columns];
        }
        Some(Gradient::Dense(&self.gradient))
    }

    fn constant_shape(&self) -> Shape {
        Shape::Quadratic
    }

    fn peek_shape(&self) -> Shape {
        Shape::Quadratic
    }
}
