//! Lasting losses. Each is zero at its target and positive elsewhere.

use std::iter::zip;

use bco_core::{Stream, vector};

use crate::draw::{Draw, direction};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// The distance to a power: a cone for 1, a bowl for 2.
    Power(f64),
    /// A sum of absolute values.
    Kinked,
    /// Each knob costs in proportion on one side, and exponentially on the other.
    Walls,
    /// The same, but only the worst of several groups of knobs counts.
    Bottleneck,
    /// A throughput that each knob multiplies, so that far from the target little is left.
    Product,
    /// A valley that curves.
    Bent,
    /// A well in a plateau.
    Well,
    /// Success within a cone of directions and failure outside it, with flat ground on both sides.
    Mesa,
    /// A bowl made of flat steps.
    Terraced,
    /// A bowl with hills and hollows.
    Rugged,
    /// A gentle slope, near which lie steep drops.
    Ledge,
    /// Knobs of very unlike importance multiply a latency, or divide a throughput.
    Multiplied,
    /// A price for capacity, and a delay that explodes as the capacity nears the load.
    Congested,
}

#[derive(Debug, Clone)]
pub(crate) struct Landscape {
    shape: Shape,
    /// The rows of the map from offsets to the shape's own coordinates.
    rows: Vec<Vec<f64>>,
    /// For each of those, a size with a random sign.
    steepness: Vec<f64>,
    waves: Vec<(Vec<f64>, f64)>,
    /// The start less the target, in the shape's coordinates.
    start: Vec<f64>,
    /// A number from 0 to 1 that each shape uses in its own way.
    severity: f64,
}

impl Landscape {
    /// `start` is the start less the target.
    pub fn draw(shape: Shape, start: &[f64], stream: &mut Stream) -> Self {
        let knobs = start.len();
        let is_separable = matches!(
            shape,
            Shape::Congested | Shape::Multiplied | Shape::Product | Shape::Bottleneck
        ) || knobs > 32;
        let coupling = if is_separable { 0.0 } else { stream.pick(&[0.0, 0.0, 0.4, 3.0]) };
        let (condition, inert) =
            (stream.pick(&[1.0, 2.0, 3.0, 8.0_f64]), stream.pick(&[0.0, 0.0, 0.0, 0.4]));
        let mut rows: Vec<Vec<f64>> = Vec::new();
        for knob in 0..knobs {
            let mut row = direction(knobs, stream);
            vector::scale(&mut row, coupling);
            row[knob] += 1.0;
            if coupling > 0.0 {
                rows.iter().for_each(|earlier| {
                    let shared = vector::dot(&row, earlier);
                    vector::add_scaled(&mut row, -shared, earlier);
                });
            }
            let length = vector::norm(&row);
            vector::scale(&mut row, length.recip());
            rows.push(row);
        }
        for (index, row) in rows.iter_mut().enumerate() {
            let is_inert = index > 0 && stream.chance(inert);
            vector::scale(
                row,
                if is_inert { 0.02 } else { condition.powf(0.5 - stream.uniform()).min(1.5) },
            );
        }
        let steepness = (0..knobs).map(|_| stream.sign() * stream.scale(1.0, 4.0)).collect();
        let frequency = stream.scale(2.0, 7.0);
        let wave = |_| {
            let mut wave = direction(knobs, stream);
            vector::scale(&mut wave, frequency * stream.scale(0.5, 2.0));
            (wave, stream.between(0.0, 7.0))
        };
        let waves = (0..8).map(wave).collect();
        let start = rows.iter().map(|row| vector::dot(row, start)).collect();
        Self { shape, rows, steepness, waves, start, severity: stream.uniform() }
    }

    /// The loss at `offset` from the target.
    pub fn at(&self, offset: &[f64]) -> f64 {
        let own: Vec<f64> = self.rows.iter().map(|row| vector::dot(row, offset)).collect();
        let (distance, severity) = (vector::norm(&own) / vector::norm(&self.start), self.severity);
        let scaled = || zip(&own, &self.steepness).map(|(at, steepness)| at * steepness);
        let wall = |at: f64| at.exp() - at - 1.0;
        let ripple = || {
            self.waves
                .iter()
                .map(|(wave, phase)| (vector::dot(wave, offset) + phase).sin())
                .sum::<f64>()
                / 2.0
        };
        match self.shape {
            Shape::Power(power) => distance.powf(power),
            Shape::Kinked => {
                scaled().map(|at| at.max(0.0) + (0.2 + 0.8 * severity) * (-at).max(0.0)).sum()
            }
            Shape::Walls => scaled().map(|at| wall(1.3 * at)).sum(),
            Shape::Bottleneck => {
                let mut groups = [0.0; 3];
                scaled().enumerate().for_each(|(knob, at)| groups[knob % 3] += wall(at));
                groups.into_iter().fold(0.0, f64::max) + 0.2 * groups.iter().sum::<f64>()
            }
            Shape::Product => {
                let share = |at: f64| {
                    if at > 0.0 {
                        1.0 / (1.0 + 0.7 * at * at)
                    } else {
                        1.0 + 0.1 * severity * at.max(-5.0)
                    }
                };
                1.0 - scaled().map(share).product::<f64>().powf(1.0_f64.min(4.0 / own.len() as f64))
            }
            Shape::Bent => {
                let bend = |(pair, steepness): (&[f64], &f64)| {
                    (pair[1] - pair[0] - 0.6 * steepness * pair[0] * pair[0]).powi(2)
                };
                0.1 * 0.1_f64.powf(severity) * vector::dot(&own, &own)
                    + zip(own.windows(2), &self.steepness).map(bend).sum::<f64>()
            }
            Shape::Well => 1.0 - (-(0.7 + 2.8 * severity) * distance * distance).exp(),
            Shape::Mesa => {
                let ahead: Vec<f64> =
                    zip(&own, &self.start).map(|(at, start)| at - start).collect();
                let cosine = -vector::dot(&ahead, &self.start)
                    / ((vector::norm(&ahead) + 0.02) * vector::norm(&self.start));
                (1.0 - (12.0 * (cosine - 0.35 - 0.5 * severity)).exp().min(1.0)) * distance.min(0.1)
                    / 0.1
            }
            Shape::Terraced => {
                let step = 0.1 + 0.2 * severity;
                own.iter().map(|at| ((at / step).round() * step).powi(2) + 0.01 * at.abs()).sum()
            }
            Shape::Rugged => {
                distance.powf(1.0 + severity) * ((0.2 + 0.4 * severity) * ripple()).exp()
            }
            Shape::Ledge => {
                // The drops face away from the way to the target.
                let along = |(wave, phase): &(Vec<f64>, f64)| {
                    let edge = vector::dot(wave, &self.start).max(0.0)
                        + vector::norm(wave) * (0.05 + 0.04 * phase);
                    (2.0 + 8.0 * severity)
                        * (2.0 * (vector::dot(wave, &own) - edge)).clamp(0.0, 1.0)
                };
                distance.powf(1.5).min(1.2) + self.waves[..3].iter().map(along).sum::<f64>()
            }
            Shape::Multiplied => {
                let effect = |(at, (steepness, row)): (&f64, (&f64, &Vec<f64>))| {
                    let importance = steepness.powi(2) / 16.0 * vector::norm(row);
                    importance
                        * (at / vector::norm(row)).abs().powf(0.6 + 0.8 * severity)
                        * if at * steepness > 0.0 { 1.0 } else { 0.4 }
                };
                let total: f64 = zip(&own, zip(&self.steepness, &self.rows)).map(effect).sum();
                if self.waves[0].1 < 3.5 { total.exp_m1() } else { -(-total).exp_m1() }
            }
            Shape::Congested => {
                let spare = 0.15 + 0.3 * severity;
                let cost = |(&at, start): (&f64, &f64)| {
                    let at = at * start.signum();
                    at - spare + spare * spare / (spare + at).max(0.03 * spare)
                };
                zip(&own, &self.start).map(cost).sum()
            }
        }
    }
}
