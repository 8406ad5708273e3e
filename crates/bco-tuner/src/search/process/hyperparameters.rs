//! The hyperparameters of a process, and their prior.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::search::Constants;

/// Each is the logarithm of a standard deviation, unless it says otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Name {
    /// A factor common to the noise and the terms of the level.
    Disturbance,
    Noise,
    /// The prior mean of the curvature.
    Curvature,
    /// How far an option or a context moves the slopes.
    Coupling,
    /// The slopes of the Matérn term, and its length scale.
    Roughness,
    Length,
    /// The knee of the warp.
    Knee,
    /// The weight, not a logarithm, of each memory filter in the point that the system feels.
    FastWeight,
    MiddleWeight,
    SlowWeight,
    /// The share, not a logarithm, of each loss that carries over into the next.
    Carryover,
    /// The time scale of the season, in rounds.
    SeasonLength,
    /// How far the slopes move, in step with the season.
    SlopeDrift,
    /// The cycles a round, not a logarithm.
    Frequency,
    /// The power by which the cycle's harmonics fall.
    CycleSmoothness,
    /// A level that changes smoothly with time. This term and those after it may be [`OFF`].
    Season,
    /// A level that repeats.
    Cycle,
    /// A level that each replica keeps.
    ReplicaLevel,
    /// An effect that is linear in the lag, as when a price is paid before its benefit comes.
    LagSlope,
}

use Name::*;

pub(super) const FILTER_WEIGHTS: [Name; 3] = [FastWeight, MiddleWeight, SlowWeight];
const COUNT: usize = LagSlope as usize + 1;

/// The value of an optional term that is left out.
pub(super) const OFF: f64 = -1e3;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Hyperparameters([f64; COUNT]);

impl Index<Name> for Hyperparameters {
    type Output = f64;

    fn index(&self, name: Name) -> &f64 {
        &self.0[name as usize]
    }
}

impl IndexMut<Name> for Hyperparameters {
    fn index_mut(&mut self, name: Name) -> &mut f64 {
        &mut self.0[name as usize]
    }
}

impl Hyperparameters {
    /// The mode of the prior.
    pub fn expected(constants: &Constants, knobs: usize, is_memory_declared: bool) -> Self {
        let (mut expected, root) = (Self([0.0; COUNT]), (knobs as f64).sqrt());
        expected.0[Season as usize..].fill(OFF);
        let sizes = [
            (Noise, constants.noise * root),
            (Curvature, constants.curvature),
            (Coupling, 0.2),
            (Roughness, constants.roughness),
            (Length, constants.length_scale * root),
            (Knee, 2.0),
            (SeasonLength, 12.0),
            (SlopeDrift, constants.slope_drift),
            (CycleSmoothness, 1.5),
        ];
        sizes.into_iter().for_each(|(name, size)| expected[name] = size.ln());
        expected[MiddleWeight] = is_memory_declared.into();
        expected
    }

    pub fn is_on(&self, name: Name) -> bool {
        self[name] > OFF
    }

    pub fn optional_terms(&self) -> usize {
        self.0[Season as usize..].iter().filter(|&&value| value > OFF).count()
    }

    /// The number whose logarithm this is, or zero for a term that is left out.
    pub fn size(&self, name: Name) -> f64 {
        if self.is_on(name) { self[name].exp() } else { 0.0 }
    }

    /// The standard deviation of the noise or of a term of the level.
    pub fn disturbance(&self, name: Name) -> f64 {
        self.size(name) * self.size(Disturbance)
    }

    /// The mean lag, in rounds, that the carryover causes.
    pub fn inertia(&self) -> f64 {
        self[Carryover] / (1.0 - self[Carryover])
    }

    /// The negative logarithm of the prior density, up to a constant.
    pub fn implausibility(&self, expected: &Self, constants: &Constants, unit: f64) -> f64 {
        let gap = |name: Name| self[name] - expected[name];
        // A declared memory is seldom quite of the declared form, while most undeclared ones are absent.
        let memory_width = constants.memory_width * (1.0 + 2.0 * expected[MiddleWeight]);
        let widths: [(&[Name], f64); 4] = [
            (&[Curvature, Roughness, Length], constants.prior_width),
            (&[FastWeight, MiddleWeight, SlowWeight, Carryover], memory_width),
            (&[Coupling, SlopeDrift, CycleSmoothness], 1.0),
            (&[Knee, SeasonLength], 2.5),
        ];
        let group = |(names, width): (&[Name], f64)| -> f64 {
            names.iter().map(|&name| heavy_tailed(gap(name) / width)).sum()
        };
        // Were noise free to explain everything, the knobs would seem idle and the probes would stop.
        // It does loom larger beside the effect of a shorter `unit` of length.
        let noise = gap(Noise) + gap(Disturbance) + unit.ln();
        widths.into_iter().map(group).sum::<f64>()
            + noise * noise * if noise > 0.0 { 0.2 } else { 0.04 }
            + constants.term_penalty * self.optional_terms() as f64
    }
}

/// The negative log density of Student's t with four degrees of freedom, which data can overrule.
pub(super) fn heavy_tailed(score: f64) -> f64 {
    2.5 * (score * score / 4.0).ln_1p()
}
