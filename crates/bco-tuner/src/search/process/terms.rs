//! The sizes of the kernel's terms, as the hyperparameters and the constants set them.

use std::f64::consts::PI;
use std::iter::zip;

use super::frame::Frame;
use super::hyperparameters::{FILTER_WEIGHTS, Hyperparameters, Name::*};
use super::lanes::matern;
use crate::search::evidence::Layout;
use crate::search::summary::Mean;
use crate::search::{Constants, Mechanism};

pub(super) const HARMONICS: usize = 12;
/// The slopes move by at most this multiple of the level, so a level that hardly moves changes nothing.
const MOST_SLOPE_DRIFT: f64 = 20.0;
/// The standard deviation of the warm-up that a sceptic allows for, and the rounds in which it fades by e.
const WARM_UP: f64 = 3.0;
const WARM_UP_ROUNDS: f64 = 1.5;

/// What is assumed before the rows are seen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Prior {
    /// Points away from the best are worse, and the level stands still until it is shown to move.
    /// That speeds up the search, but would flatter its result.
    #[default]
    Search,
    /// Neither is assumed, nor that the first rounds were like the rest.
    Sceptical,
    /// Nor do the knobs have any effect.
    Null,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Terms {
    /// The prior means of the curvature, and of the outward slope at the end of a range.
    pub curvature: f64,
    pub inward_pull: f64,
    /// Variances of the function's terms, against 1 for each knob's slope.
    pub common_slope: f64,
    pub coupling: f64,
    pub bowl: f64,
    pub separable: f64,
    pub interaction: f64,
    pub matern: f64,
    /// Variances of the level's terms.
    pub constant: f64,
    pub season: f64,
    pub replica: f64,
    pub noise: f64,
    /// The variance of the season in each slope.
    pub slope_season: f64,
    /// Standard deviations of the level's terms that are linear in some features.
    pub cycle: f64,
    pub lag_slope: f64,
    pub warm_up: f64,
    /// √5 over the length scales in space and in time.
    pub rate: f64,
    pub season_rate: f64,
    pub filter_weights: [f64; 3],
    frequency: f64,
    harmonics: [f64; HARMONICS],
}

impl Terms {
    pub fn new(
        hyper: &Hyperparameters,
        frame: &Frame,
        layout: &Layout,
        constants: &Constants,
    ) -> Self {
        let (square, knobs) = (|value: f64| value * value, layout.knobs.len() as f64);
        let variance = |name| square(hyper.disturbance(name));
        let curvature = hyper.size(Curvature);
        // The rows of many knobs can tell neither their curvatures apart, nor a prior slope wrong.
        let if_few = |value: f64| if layout.has_many_knobs() { 0.0 } else { value };
        // A best point that moves shows first as a level that does, so the slopes move with the level.
        let season_share = (hyper.size(SeasonLength) / frame.duration).min(1.0);
        let slope_drift = (season_share * hyper.size(SlopeDrift))
            .min(MOST_SLOPE_DRIFT * hyper.disturbance(Season));
        let mut terms = Self {
            curvature,
            inward_pull: if_few(constants.inward_pull),
            common_slope: constants.if_used(Mechanism::CommonSlope, 0.06),
            coupling: square(hyper.size(Coupling)),
            bowl: square(0.4 * curvature),
            separable: if_few(square(constants.separable * curvature)),
            interaction: square(constants.interaction * curvature) / knobs,
            // The slopes of a Matérn 5/2 process have 5/3 of its variance over its squared length scale.
            matern: 0.6 * square(hyper.size(Roughness) * hyper.size(Length)),
            constant: 0.0,
            season: variance(Season),
            replica: variance(ReplicaLevel),
            noise: variance(Noise) + square(constants.least_noise),
            slope_season: square(slope_drift),
            cycle: hyper.disturbance(Cycle),
            lag_slope: hyper.disturbance(LagSlope),
            warm_up: 0.0,
            rate: 5f64.sqrt() / hyper.size(Length),
            season_rate: 5f64.sqrt() / hyper.size(SeasonLength),
            filter_weights: FILTER_WEIGHTS.map(|name| hyper[name]),
            frequency: hyper[Frequency],
            harmonics: [0.0; HARMONICS],
        };
        if frame.is_flat {
            (terms.curvature, terms.inward_pull) = (0.0, 0.0);
        }
        // So large a variance leaves the level to the data alone.
        let Self { matern, noise, season, cycle, .. } = terms;
        terms.constant =
            100.0 * (1.0 + matern + square(curvature) + noise + season + square(cycle));
        if hyper.is_on(Cycle) {
            let power = -hyper.size(CycleSmoothness);
            terms.harmonics = std::array::from_fn(|index| cycle * (index as f64 + 1.0).powf(power));
        }
        // A weight of 1 on the fast filter is a delay of one round. A carryover takes the middle one's place.
        let [fast, middle, _] = layout.discounts;
        terms.filter_weights[0] /= fast.max(1e-3);
        terms.filter_weights[1] *= (1.0 - hyper[Carryover] / middle.max(1e-9)).max(0.0);
        terms
    }

    /// Turns the terms of the search into those of `prior`.
    pub fn adopt(&mut self, prior: Prior, frame: &Frame) {
        if prior == Prior::Search {
            return;
        }
        self.bowl += self.curvature * self.curvature;
        (self.curvature, self.inward_pull) = (0.0, 0.0);
        // The merged rows of a log have lost their order in time.
        if self.season == 0.0 && frame.first_time >= 0.0 {
            (self.season, self.season_rate) = (1.0, 5f64.sqrt() / (0.5 * frame.duration));
        }
        // The start is measured first, so a cold cache would pass for a gain over it.
        self.warm_up = WARM_UP;
        if prior == Prior::Null {
            // The scale is free, so the function vanishes when all else grows.
            const FACTOR: f64 = 1e3;
            let Self { constant, season, replica, noise, harmonics, warm_up, .. } = self;
            [constant, season, replica, noise]
                .into_iter()
                .for_each(|variance| *variance *= FACTOR * FACTOR);
            harmonics.iter_mut().chain([warm_up]).for_each(|size| *size *= FACTOR);
        }
    }

    /// The variance of one round about the mean of so many.
    pub fn scatter(&self, rounds: f64) -> f64 {
        let season = 2.0 * self.season * (1.0 - matern(self.season_rate * rounds));
        self.noise + season + 2.0 * self.cycle * self.cycle
    }

    /// What is left of the warm-up in a row. A lasting value has none, and nor has an imported row.
    pub fn warm_up_left(&self, time: Mean) -> f64 {
        let was_played = time.count > 0.0 && time.value >= 0.0;
        if was_played { self.warm_up * (-time.value / WARM_UP_ROUNDS).exp() } else { 0.0 }
    }

    /// Adds the sine and cosine of each of the cycle's harmonics, averaged over consecutive rounds.
    pub fn push_waves(&self, time: Mean, features: &mut Vec<f64>) {
        let turns =
            [2.0 * time.value, time.count, 1.0].map(|by| (PI * self.frequency * by).sin_cos());
        let mut waves = turns;
        let distinct = (0.5 / self.frequency + 0.25).max(1.0) as usize;
        for size in self.harmonics.iter().take(distinct) {
            let [(sine, cosine), (summed, _), (single, _)] = waves;
            let is_averaged_out = time.count == 0.0 || single.abs() < 1e-9;
            let left = if is_averaged_out { 0.0 } else { summed / (time.count * single) };
            features.extend([sine, cosine].map(|wave| wave * left * size));
            for ((sine, cosine), turn) in zip(&mut waves, turns) {
                (*sine, *cosine) =
                    (*sine * turn.1 + *cosine * turn.0, *cosine * turn.1 - *sine * turn.0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_waves_of_a_row_are_the_means_of_its_rounds() {
        let terms = Terms { frequency: 1.0 / 9.3, harmonics: [1.0; HARMONICS], ..Terms::default() };
        let mut waves = Vec::new();
        terms.push_waves((10..17).map(f64::from).collect(), &mut waves);
        assert_eq!(waves.len(), 8);
        for (index, wave) in waves.into_iter().enumerate() {
            let phase = |round| 2.0 * PI * (index / 2 + 1) as f64 * f64::from(round) / 9.3;
            let at = |round| if index % 2 == 0 { phase(round).sin() } else { phase(round).cos() };
            assert!((wave - (10..17).map(at).sum::<f64>() / 7.0).abs() < 1e-12, "{index}");
        }
    }
}
