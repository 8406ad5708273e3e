//! Non-stochastic control of a linear system.

mod disturbance;
mod linear_feedback;
mod plant;

use std::iter::{repeat, zip};

use bco_core::matrix::Matrix;
use bco_core::{ConvexSet, Error, Features, Gradient, LossRange, Result, check, vector};

use crate::{Adversary, Shape};
pub use disturbance::Disturbance;
use disturbance::Disturbances;
pub use linear_feedback::LinearFeedback;
pub use plant::Plant;

/// Non-stochastic control (Agarwal, Bullins, Hazan, Kakade and Singh 2019), as a game with unbounded memory.
///
/// A decision is a disturbance-action policy, uₜ = −K·xₜ + Σᵢ Mᵢ·wₜ₋ᵢ for i from 1 to H, over a fixed gain K
/// that stabilises the [`Plant`]. It is the matrix (M₁ … M_H) by rows, so its dimension is inputs × states × H.
/// The loss is a convex quadratic in the decisions. Its range is a worst-case bound, well above the usual loss.
///
/// The loss is the sum of squares of the outputs (√Q·x, √R·u). The context is their Jacobian in a policy that
/// is played throughout, which follows from the plant and the past disturbances: the entry for output i and
/// coordinate j has the index i·d + j.
///
/// ```
/// use bco_adversaries::{Adversary, Control, Disturbance, Plant};
/// use bco_core::{matrix::Matrix, set::Ball};
///
/// let scalar = |value| Matrix::scaled_identity(1, value);
/// let plant = Plant::new(scalar(1.1)?, scalar(1.0)?, &scalar(1.0)?, &scalar(0.1)?)?;
/// let (gain, wave) = (plant.lqr_gain()?, Disturbance::Sinusoidal { size: 1.0, period: 40.0 });
/// let adversary = Control::new(&Ball::new(1, 1.0)?, plant, gain, wave, 1)?;
/// let total = |policy: f64| {
///     let mut copy = adversary.clone();
///     (0..1_000).map(|_| copy.play(&[policy])).sum::<f64>()
/// };
/// assert!(total(-0.8) < 0.3 * total(0.0)); // LQR does not expect a disturbance to persist.
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Control {
    closed_loop: ClosedLoop,
    disturbances: Disturbances,
    /// The last H disturbances, newest first.
    recent: Vec<f64>,
    state: Vec<f64>,
    /// The state under the policy 0, and what each entry of M₁ adds to it.
    free_state: Vec<f64>,
    responses: Vec<Vec<f64>>,
    /// This round's outputs under a constant policy M are `free_outputs` + `jacobian`·M.
    free_outputs: Vec<f64>,
    jacobian: Vec<(u32, f64)>,
    gradient: Vec<f64>,
    losses: LossRange,
    lipschitz: f64,
}

/// The plant under its fixed gain, with room for one round's input and outputs.
#[derive(Debug, Clone)]
struct ClosedLoop {
    plant: Plant,
    gain: Matrix,
    input: Vec<f64>,
    outputs: Vec<f64>,
    scratch: Vec<f64>,
}

impl ClosedLoop {
    /// Sets the input to −Kx + `offsets`, and returns the cost.
    #[inline]
    fn act(&mut self, state: &[f64], offsets: impl Iterator<Item = f64>) -> f64 {
        self.gain.apply(state, &mut self.input);
        zip(&mut self.input, offsets).for_each(|(input, offset)| *input = offset - *input);
        self.plant.weigh(state, &self.input, &mut self.outputs)
    }

    #[inline]
    fn advance(&mut self, state: &mut Vec<f64>) {
        self.plant.advance(state, &self.input, &mut self.scratch);
    }
}

impl Control {
    /// Controls `plant` with policies from `set`, on top of the feedback `gain`. `seed` draws the disturbances.
    pub fn new(
        set: &impl ConvexSet,
        plant: Plant,
        gain: Matrix,
        disturbance: Disturbance,
        seed: u64,
    ) -> Result<Self> {
        let (states, inputs, dimension) = (plant.states(), plant.inputs(), set.dimension());
        let entries = dimension.saturating_mul(states + inputs);
        let entries = check::dimension("the dimension times the states and inputs", entries)?;
        if !dimension.is_multiple_of(inputs * states) {
            return Err(Error::refused(format!(
                "the dimension must be a multiple of {inputs} inputs times {states} states, but is {dimension}"
            )));
        }
        let disturbances = Disturbances::new(disturbance, states, seed)?;
        let (losses, lipschitz) = worst_case(set, &plant, &gain, disturbances.bound)?;
        let zeros = |length| vec![0.0; length];
        let [input, outputs, scratch] = [inputs, states + inputs, states].map(zeros);
        Ok(Self {
            closed_loop: ClosedLoop { plant, gain, input, outputs, scratch },
            disturbances,
            recent: zeros(dimension / inputs),
            state: zeros(states),
            free_state: zeros(states),
            responses: vec![zeros(states); inputs * states],
            free_outputs: zeros(states + inputs),
            jacobian: (0..entries as u32).map(|index| (index, 0.0)).collect(),
            gradient: zeros(dimension),
            losses,
            lipschitz,
        })
    }

    /// The plant.
    pub fn plant(&self) -> &Plant {
        &self.closed_loop.plant
    }

    /// The fixed gain K.
    pub fn gain(&self) -> &Matrix {
        &self.closed_loop.gain
    }

    /// Before the first round: the same plant and disturbances, for decisions that are gains.
    pub fn linear_feedback(&self) -> Result<LinearFeedback> {
        LinearFeedback::new(self.plant().clone(), self.disturbances.clone())
    }

    /// Each output under a constant `policy`, with its row of the Jacobian.
    fn constant_outputs(&self, policy: &[f64]) -> impl Iterator<Item = (f64, &Features)> {
        zip(&self.free_outputs, self.jacobian.chunks_exact(policy.len())).map(move |(free, row)| {
            (free + zip(row, policy).map(|((_, slope), entry)| slope * entry).sum::<f64>(), row)
        })
    }

    /// Moves the constant policies on to the next round, whose newest disturbance is in `recent`.
    fn follow_constant_policies(&mut self) {
        let Self { closed_loop, recent, .. } = self;
        let (states, dimension) = (self.state.len(), self.gradient.len());
        vector::add_scaled(&mut self.free_state, 1.0, &recent[..states]);
        closed_loop.act(&self.free_state, repeat(0.0));
        self.free_outputs.copy_from_slice(&closed_loop.outputs);
        closed_loop.advance(&mut self.free_state);

        // An entry of Mᵢ₊₁ has the effect that the same entry of Mᵢ had a round ago.
        for lags in self.jacobian.chunks_exact_mut(recent.len()) {
            (states..lags.len()).rev().for_each(|at| lags[at].1 = lags[at - states].1);
        }
        for (entry, response) in self.responses.iter_mut().enumerate() {
            let (row, column) = (entry / states, entry % states);
            closed_loop.act(response, (0..).map(|at| if at == row { recent[column] } else { 0.0 }));
            let slopes = self.jacobian[row * recent.len() + column..].iter_mut().step_by(dimension);
            zip(slopes, &closed_loop.outputs).for_each(|(slope, &output)| slope.1 = output);
            closed_loop.advance(response);
        }
    }
}

/// Σᵢ Mᵢ·wₜ₋ᵢ.
fn offsets(policy: &[f64], recent: &[f64]) -> impl Iterator<Item = f64> {
    policy.chunks_exact(recent.len()).map(|row| vector::dot(row, recent))
}

/// The range and the Lipschitz constant of the losses, if no coordinate of a disturbance exceeds `bound`.
fn worst_case(
    set: &impl ConvexSet,
    plant: &Plant,
    gain: &Matrix,
    bound: f64,
) -> Result<(LossRange, f64)> {
    let amplification = plant.amplification(gain)?;
    let (input_norm, gain_norm) = (plant.input.operator_norm()?, gain.operator_norm()?);
    let state_cost = plant.state_weight.operator_norm()?.powi(2);
    let input_cost = plant.input_weight.operator_norm()?.powi(2);

    // Bounds on the norms of the disturbances used, of M times them, of the state and of the input.
    let recent = bound * ((set.dimension() / plant.inputs()) as f64).sqrt();
    let offset = recent * (set.outer_radius() + vector::norm(&set.centre()));
    let state = amplification * (input_norm * offset + bound * (plant.states() as f64).sqrt());
    let input = gain_norm * state + offset;
    let state_slope = amplification * input_norm * recent;
    let input_slope = gain_norm * state_slope + recent;
    Ok((
        LossRange::new(0.0, state_cost * state.powi(2) + input_cost * input.powi(2))?,
        2.0 * (state_cost * state * state_slope + input_cost * input * input_slope),
    ))
}

impl Adversary for Control {
    type Decision = [f64];
    type Context = Features;

    fn context(&self) -> &Features {
        &self.jacobian
    }

    fn play(&mut self, policy: &[f64]) -> f64 {
        if policy.len() != self.gradient.len() {
            return f64::NAN;
        }
        let loss = self.closed_loop.act(&self.state, offsets(policy, &self.recent));
        self.closed_loop.advance(&mut self.state);
        let (disturbance, length) = (self.disturbances.draw(), self.recent.len());
        vector::add_scaled(&mut self.state, 1.0, disturbance);
        self.recent.copy_within(..length - disturbance.len(), disturbance.len());
        self.recent[..disturbance.len()].copy_from_slice(disturbance);
        self.follow_constant_policies();
        loss
    }

    fn footprint(&self) -> usize {
        size_of_val(self.jacobian.as_slice())
            + self.responses.len() * size_of_val(self.state.as_slice())
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn peek(&self, policy: &[f64]) -> f64 {
        match policy.len() == self.gradient.len() {
            true => self.closed_loop.clone().act(&self.state, offsets(policy, &self.recent)),
            false => f64::NAN,
        }
    }

    fn rounds_left(&self) -> Option<u64> {
        self.disturbances.rounds_left()
    }

    fn lipschitz(&self) -> Option<f64> {
        Some(self.lipschitz)
    }

    fn constant_loss(&self, policy: &[f64]) -> Option<f64> {
        Some(match policy.len() == self.gradient.len() {
            true => self.constant_outputs(policy).map(|(output, _)| output * output).sum(),
            false => f64::NAN,
        })
    }

    fn constant_gradient(&mut self, policy: &[f64]) -> Option<Gradient<'_>> {
        if policy.len() != self.gradient.len() {
            return None;
        }
        let mut gradient = std::mem::take(&mut self.gradient);
        gradient.fill(0.0);
        for (output, row) in self.constant_outputs(policy) {
            zip(&mut gradient, row).for_each(|(sum, (_, slope))| *sum += 2.0 * output * slope);
        }
        self.gradient = gradient;
        Some(Gradient::Dense(&self.gradient))
    }

    fn constant_shape(&self) -> Shape {
        Shape::Quadratic
    }

    fn peek_shape(&self) -> Shape {
        Shape::Quadratic
    }
}
