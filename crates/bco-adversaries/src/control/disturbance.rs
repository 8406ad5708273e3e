use std::f64::consts::TAU;
use std::iter::zip;
use std::sync::Arc;

use bco_core::{Error, Result, Stream, check};

use crate::Recording;

/// A Gaussian is cut off at this many standard deviations, so that the losses have a range.
const TAIL: f64 = 5.0;

/// How the disturbances wₜ of a [`Plant`](super::Plant) come about. Each coordinate is drawn on its own.
#[derive(Debug, Clone, PartialEq)]
pub enum Disturbance {
    /// wₜ = p·wₜ₋₁ + (1 − p)·εₜ, for εₜ uniform within ±`size`.
    Uniform {
        /// The greatest size of a coordinate.
        size: f64,
        /// p.
        persistence: f64,
    },
    /// wₜ = p·wₜ₋₁ + √(1 − p²)·εₜ, for Gaussian εₜ. It is cut off at five standard deviations.
    Gaussian {
        /// The standard deviation.
        size: f64,
        /// p, which is 0 for independent disturbances.
        persistence: f64,
    },
    /// wₜ = `size`·sin(2πt/`period` + φ), for a random phase φ.
    Sinusoidal {
        /// The amplitude.
        size: f64,
        /// The rounds in a cycle.
        period: f64,
    },
    /// A Gaussian random walk from 0. It is cut off at five times its `size`.
    RandomWalk {
        /// Its standard deviation at the horizon.
        size: f64,
        /// The horizon.
        rounds: u64,
    },
    /// A row for each round, and a column for each state.
    Recorded(Arc<Recording>),
}

impl Disturbance {
    /// Checks it, and returns the greatest size of a coordinate.
    fn bound(&self, states: usize) -> Result<f64> {
        let positive = |size| check::positive("disturbance", size);
        match *self {
            Self::Uniform { size, persistence } => {
                check::fraction("persistence", persistence).and(positive(size))
            }
            Self::Gaussian { size, persistence } => {
                check::fraction("persistence", persistence).and(Ok(TAIL * positive(size)?))
            }
            Self::Sinusoidal { size, period } => {
                check::positive("period", period).and(positive(size))
            }
            Self::RandomWalk { size, rounds } => {
                check::horizon(rounds).and(Ok(TAIL * positive(size)?))
            }
            Self::Recorded(ref table) if table.columns() != states => Err(Error::refused(format!(
                "the disturbances need a column for each of the {states} states, but have {}",
                table.columns()
            ))),
            Self::Recorded(ref table) => {
                let (least, most) = table.extremes();
                check::positive("the largest recorded disturbance", most.max(-least))
            }
        }
    }
}

/// One draw of a [`Disturbance`].
#[derive(Debug, Clone)]
pub(super) struct Disturbances {
    model: Disturbance,
    pub bound: f64,
    latest: Vec<f64>,
    phases: Vec<f64>,
    round: usize,
    stream: Stream,
}

impl Disturbances {
    pub fn new(model: Disturbance, states: usize, seed: u64) -> Result<Self> {
        let mut stream = Stream::new(seed);
        let cycles = if matches!(model, Disturbance::Sinusoidal { .. }) { states } else { 0 };
        let phases = (0..cycles).map(|_| TAU * stream.uniform()).collect();
        Ok(Self {
            bound: model.bound(states)?,
            model,
            latest: vec![0.0; states],
            phases,
            round: 0,
            stream,
        })
    }

    pub fn rounds_left(&self) -> Option<u64> {
        let Disturbance::Recorded(table) = &self.model else { return None };
        table.rounds_from(self.round)
    }

    pub fn draw(&mut self) -> &[f64] {
        let Self { latest, stream, bound, .. } = self;
        let mut carry = |kept: f64, fresh: &mut dyn FnMut() -> f64| {
            latest
                .iter_mut()
                .for_each(|value| *value = (kept * *value + fresh()).clamp(-*bound, *bound));
        };
        match self.model {
            Disturbance::Uniform { size, persistence } => carry(persistence, &mut || {
                (1.0 - persistence) * (size * (2.0 * stream.uniform() - 1.0))
            }),
            Disturbance::Gaussian { size, persistence } => carry(persistence, &mut || {
                (1.0 - persistence * persistence).sqrt() * size * stream.gaussian()
            }),
            Disturbance::RandomWalk { size, rounds } => {
                carry(1.0, &mut || size / (rounds as f64).sqrt() * stream.gaussian());
            }
            Disturbance::Sinusoidal { size, period } => {
                let angle = TAU * (self.round as f64 % period) / period;
                zip(&mut *latest, &self.phases)
                    .for_each(|(value, phase)| *value = size * (angle + phase).sin());
            }
            Disturbance::Recorded(ref table) => match table.row(self.round) {
                Some(row) => latest.copy_from_slice(row),
                None => latest.fill(f64::NAN),
            },
        }
        self.round += 1;
        latest
    }
}
