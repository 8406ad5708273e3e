use std::iter::zip;

use bco_core::{LOSS_LIMIT, LossRange, Result, vector};

use super::Plant;
use super::disturbance::Disturbances;
use crate::Adversary;

/// An unstable gain would overflow the state. It stops here, so that such a gain is merely very bad.
const STATE_LIMIT: f64 = 1e20;

/// The plant and the disturbances of a [`Control`](super::Control), where a decision is the gain K of
/// u = −Kx, stored by rows. The loss is not convex in it.
#[derive(Debug, Clone)]
pub struct LinearFeedback {
    plant: Plant,
    disturbances: Disturbances,
    state: Vec<f64>,
    input: Vec<f64>,
    outputs: Vec<f64>,
    scratch: Vec<f64>,
    losses: LossRange,
}

impl LinearFeedback {
    pub(super) fn new(plant: Plant, disturbances: Disturbances) -> Result<Self> {
        let (states, inputs) = (plant.states(), plant.inputs());
        let [state, input, outputs, scratch] =
            [states, inputs, states + inputs, states].map(|length| vec![0.0; length]);
        let losses = LossRange::new(0.0, LOSS_LIMIT)?;
        Ok(Self { plant, disturbances, state, input, outputs, scratch, losses })
    }
}

impl Adversary for LinearFeedback {
    type Decision = [f64];
    no_context!();

    fn play(&mut self, gain: &[f64]) -> f64 {
        let Self { plant, state, input, .. } = self;
        if gain.len() != state.len() * input.len() {
            return f64::NAN;
        }
        zip(&mut *input, gain.chunks_exact(state.len()))
            .for_each(|(input, row)| *input = -vector::dot(row, state));
        let loss = plant.weigh(state, input, &mut self.outputs);
        plant.advance(state, input, &mut self.scratch);
        vector::update(state, self.disturbances.draw(), |state, disturbance| {
            (state + disturbance).clamp(-STATE_LIMIT, STATE_LIMIT)
        });
        loss.clamp(0.0, LOSS_LIMIT)
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn rounds_left(&self) -> Option<u64> {
        self.disturbances.rounds_left()
    }
}
