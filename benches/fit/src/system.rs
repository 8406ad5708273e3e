//! A simulated system. Its losses are in units of what the start loses against the target.

use std::f64::consts::TAU;
use std::iter::zip;

use bco_core::{Stream, vector};

use crate::draw::{Draw, direction};
use crate::knobs::Knob;
use crate::landscape::{Landscape, Shape};
use crate::response::Response;

const MOST_SPIKED_LOSS: f64 = 2.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Noise {
    Gaussian(f64),
    /// Student's t with three degrees of freedom.
    HeavyTailed(f64),
    /// Log-normal with this spread, as a factor on the loss plus a floor.
    Proportional {
        spread: f64,
        floor: f64,
    },
    /// Log-normal with this spread, as a factor on a reward that is small at the start and capped.
    Capped(f64),
    /// The loss is 0 or 1, with a chance that runs from the first number at the target to the second at the start.
    Binary(f64, f64),
}

/// What happens whatever the point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Background {
    Still,
    /// A sine wave, or a square one with a short peak.
    Cycle {
        period: f64,
        size: f64,
        is_square: bool,
    },
    /// A level of this size that fades over so many rounds.
    WarmUp(f64, f64),
    /// A level that is drawn anew in each round, and shared by the replicas.
    Shocks(f64),
    /// The target moves by about this much in each round.
    Wander(f64),
    /// Each coordinate of the target swings this far, with about this period.
    Orbit(f64, f64),
    /// The target is drawn anew in this round.
    Jump(u64),
    /// The level moves by this much in this round.
    Shift(u64, f64),
}

/// What can go wrong in a round.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Trouble {
    None,
    /// Past an edge that lies this far beyond the target, the round fails, is skipped or has a large loss.
    Crash(f64, Crash),
    /// Past that edge a metric breaks its limit, and the loss goes on falling.
    Limit,
    /// The loss goes on falling past the target, but a queue then grows at this rate and adds to it.
    Overload(f64),
    /// With this chance the loss is off by this much.
    Glitch(f64, f64),
    /// With this chance there is no measurement.
    Gap(f64),
    /// Most of the loss comes as spikes of this size, and the ordinary losses slope the other way.
    Spikes(f64),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Crash {
    Fails,
    Skips,
    Costs(f64),
}

/// A simulated system, and how it is run.
#[derive(Debug, Clone)]
pub struct System {
    pub(crate) knobs: Vec<Knob>,
    pub(crate) start: Vec<f64>,
    pub(crate) target: Vec<f64>,
    /// For a last knob that is a choice, what each option adds.
    pub(crate) option_costs: Vec<f64>,
    landscape: Landscape,
    unit: f64,
    /// The direction in which an edge is crossed, and in which the target follows a load.
    pub(crate) outward: Vec<f64>,
    pub(crate) response: Response,
    pub(crate) noise: Noise,
    pub(crate) background: Background,
    /// The step of a random walk of the level.
    pub(crate) walk: f64,
    /// The rise of the level in each round.
    pub(crate) trend: f64,
    /// Whether the knobs do nothing.
    pub(crate) is_inert: bool,
    pub(crate) trouble: Trouble,
    pub(crate) rounds: u64,
    /// Whether the memory and the horizon are declared.
    pub(crate) is_declared: bool,
    /// Whether the system comes from another state than that of the start.
    pub(crate) is_cold: bool,
    /// What a round of never moving counts as at least.
    pub(crate) least_yardstick: f64,
    /// If there is a load, its effect on the level.
    pub(crate) load: Option<f64>,
    pub(crate) replicas: usize,
    pub(crate) replica_spread: f64,
    pub(crate) delay: usize,
    pub(crate) imported: usize,
}

impl System {
    /// A noisy system with no memory or trouble.
    pub(crate) fn draw(knobs: Vec<Knob>, shape: Shape, rounds: u64, stream: &mut Stream) -> Self {
        let (start, target, landscape, unit) = loop {
            let (is_central, reach) =
                (stream.chance(0.6), stream.pick(&[0.35, 0.7, 1.2, 1.2, 2.0]));
            let start: Vec<f64> = knobs
                .iter()
                .map(|knob| {
                    knob.nearest(if is_central { 0.0 } else { stream.between(-0.85, 0.85) })
                })
                .collect();
            // Knobs of one kind tend to be wrong in the same way.
            let (likeness, shared) = (stream.pick(&[0.0, 0.0, 0.0, 0.6]), stream.uniform());
            let near = |(knob, start): (&Knob, &f64)| {
                let reach = f64::max(reach, 2.0 * knob.spacing());
                let (low, high) = ((start - reach).max(-0.85), (start + reach).min(0.85));
                let at =
                    low + (high - low) * (likeness * shared + (1.0 - likeness) * stream.uniform());
                knob.nearest(if stream.chance(if shape == Shape::Multiplied { 0.5 } else { 0.1 }) {
                    at.signum()
                } else {
                    at
                })
            };
            let target: Vec<f64> = zip(&knobs, &start).map(near).collect();
            let offset = difference(&start, &target);
            let landscape = Landscape::draw(shape, &offset, stream);
            let unit = landscape.at(&offset);
            // A start that is nearly as good as its neighbours are bad would swamp every mean.
            let around = (0..8).map(|_| {
                let mut probe = offset.clone();
                vector::add_scaled(
                    &mut probe,
                    0.1 * (offset.len() as f64).sqrt(),
                    &direction(offset.len(), stream),
                );
                landscape.at(&probe)
            });
            if vector::norm(&offset) > 0.15 && around.sum::<f64>() < 8.0 * 1.6 * unit {
                break (start, target, landscape, unit);
            }
        };
        let mut outward = difference(&target, &start);
        let length = vector::norm(&outward);
        vector::add_scaled(&mut outward, 0.5 * length, &direction(knobs.len(), stream));
        let length = vector::norm(&outward);
        vector::scale(&mut outward, length.recip());
        let noise = match stream.index(10) {
            0..4 => Noise::Gaussian(stream.scale(0.04, 1.2)),
            4 => Noise::Gaussian(stream.pick(&[0.0, 0.003])),
            5 => Noise::HeavyTailed(stream.scale(0.02, 0.4)),
            _ => Noise::Proportional {
                spread: stream.scale(0.04, 0.6),
                floor: stream.scale(0.02, 3.0),
            },
        };
        Self {
            knobs,
            start,
            target,
            option_costs: Vec::new(),
            landscape,
            unit,
            outward,
            response: Response::Immediate,
            noise,
            background: Background::Still,
            walk: 0.0,
            trend: 0.0,
            is_inert: false,
            trouble: Trouble::None,
            rounds,
            is_declared: stream.chance(0.6),
            is_cold: stream.chance(0.4),
            least_yardstick: 0.0,
            load: None,
            replicas: 1,
            replica_spread: 0.0,
            delay: 0,
            imported: 0,
        }
    }

    /// The lasting loss of the numeric knobs, when the target has moved by `shift`.
    pub(crate) fn lasting(&self, numbers: &[f64], shift: &[f64]) -> f64 {
        let offset = difference(&difference(numbers, &self.target), shift);
        let loss = if self.is_inert { 0.0 } else { self.landscape.at(&offset) / self.unit };
        // A chance must stay between 0 and 1.
        if matches!(self.trouble, Trouble::Spikes(_)) { loss.min(MOST_SPIKED_LOSS) } else { loss }
    }

    /// How far `numbers` lie beyond the target, towards an edge.
    pub(crate) fn overshoot(&self, numbers: &[f64]) -> f64 {
        vector::dot(&difference(numbers, &self.target), &self.outward)
    }

    pub(crate) fn level(&self, time: u64) -> f64 {
        let background = match self.background {
            Background::Cycle { period, size, is_square } => {
                let wave = (TAU * time as f64 / period).sin();
                size * if is_square { f64::from(wave > 0.5) } else { wave }
            }
            Background::WarmUp(size, rounds) => size * (-(time as f64) / rounds).exp(),
            Background::Shift(from, size) if time >= from => size,
            _ => 0.0,
        };
        background + self.trend * time as f64
    }

    /// What is measured when the loss has this mean.
    pub(crate) fn measure(&self, mut loss: f64, stream: &mut Stream) -> f64 {
        let mut extra = 0.0;
        match self.trouble {
            Trouble::Glitch(chance, size) if stream.chance(chance) => extra = size,
            Trouble::Spikes(size) => {
                let carried = if size > 0.0 { loss } else { loss - MOST_SPIKED_LOSS };
                extra = size * f64::from(stream.chance(1.3 * carried / size));
                loss *= -0.3;
            }
            _ => {}
        }
        extra
            + match self.noise {
                Noise::Gaussian(spread) => loss + spread * stream.gaussian(),
                Noise::HeavyTailed(spread) => {
                    let squares: f64 = (0..3).map(|_| stream.gaussian().powi(2)).sum();
                    loss + spread * stream.gaussian() * (3.0 / squares).sqrt()
                }
                Noise::Proportional { spread, floor } => {
                    (loss + floor) * (spread * (stream.gaussian() - spread / 2.0)).exp() - floor
                }
                Noise::Capped(spread) => {
                    let reward = 0.03 + 1.3 * (1.0 - loss).max(0.0);
                    1.0 - (reward * (spread * stream.gaussian()).exp()).min(1.0)
                }
                Noise::Binary(least, first) => {
                    f64::from(stream.chance(least + (first - least) * loss)) / (first - least)
                }
            }
    }
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    zip(a, b).map(|(a, b)| a - b).collect()
}
