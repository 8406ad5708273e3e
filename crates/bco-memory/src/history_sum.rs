use std::iter::zip;

use bco_core::matrix::Matrix;
use bco_core::{Result, check, vector};

use crate::operators::Lags;
use crate::{FadingSum, Memory, Model};

/// The lingering effect of all decisions so far: the sum of the history's entries, such as
/// Σ ρᵏ·xₜ₋ₖ, or the state h of a linear system.
#[derive(Debug, Clone)]
pub struct HistorySum {
    state: State,
    sum: Vec<f64>,
}

#[derive(Debug, Clone)]
enum State {
    Discounted(f64),
    Windowed(Vec<FadingSum>),
    PerLag { lags: Lags, older: Vec<f64> },
    Linear { transition: Matrix, input: Matrix, previous: Vec<f64> },
}

impl HistorySum {
    /// An empty history of decisions with `dimension` coordinates.
    pub fn new(memory: &Memory, dimension: usize) -> Result<Self> {
        memory.check_dimension(dimension)?;
        let mut sum = vec![0.0; dimension];
        let state = match memory.model() {
            &Model::Fading { rho, window: None } => State::Discounted(rho),
            &Model::Fading { rho, window: Some(window) } => {
                check::dimension(
                    "the window times the dimension",
                    window.saturating_mul(dimension),
                )?;
                State::Windowed(vec![FadingSum::new(rho, Some(window))?; dimension])
            }
            Model::PerLag(operators) => {
                State::PerLag { lags: Lags::new(operators), older: sum.clone() }
            }
            Model::Linear { transition, input } => {
                sum = vec![0.0; input.rows()];
                State::Linear {
                    transition: transition.clone(),
                    input: input.clone(),
                    previous: sum.clone(),
                }
            }
        };
        Ok(Self { state, sum })
    }

    /// Roughly the bytes that it holds.
    pub fn footprint(&self) -> usize {
        let size = self.sum.len();
        let per_coordinate = match &self.state {
            State::Discounted(_) => 0,
            State::Windowed(sums) => sums.first().map_or(0, FadingSum::footprint),
            State::PerLag { lags, .. } => lags.operators.len() * (size + 1) * size_of::<f64>(),
            State::Linear { input, .. } => (size + input.columns()) * size_of::<f64>(),
        };
        size * (size_of::<f64>() + per_coordinate)
    }

    /// The sum so far.
    pub fn sum(&self) -> &[f64] {
        &self.sum
    }

    /// Takes this round's decision and returns the sum.
    pub fn push(&mut self, decision: &[f64]) -> &[f64] {
        let sum = &mut self.sum;
        match &mut self.state {
            &mut State::Discounted(rho) => {
                vector::update(sum, decision, move |sum, value| value + rho * sum)
            }
            State::Windowed(coordinates) => {
                zip(sum, zip(coordinates, decision))
                    .for_each(|(sum, (fading, &value))| *sum = fading.push(value));
            }
            State::PerLag { lags, older } => {
                let (operator, leaving) = lags.leaving();
                vector::add_scaled(older, 1.0, leaving);
                operator.apply(older, sum);
                older.copy_from_slice(sum);
                lags.shift().copy_from_slice(decision);
                lags.entries.iter().for_each(|entry| vector::add_scaled(sum, 1.0, entry));
            }
            State::Linear { transition, input, previous } => {
                std::mem::swap(sum, previous);
                transition.apply(previous, sum);
                input.add_applied(decision, sum);
            }
        }
        &self.sum
    }
}
