//! The constants that were fitted, and the switches of the ablation study.

use serde::{Deserialize, Serialize};

/// The fitted constants of [`LocalSearch`](super::LocalSearch). `cargo xtask fit` fits them on
/// generated systems.
///
/// A knob's range runs from −1 to 1. Sizes of terms are standard deviations, as multiples of that of
/// the linear term.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Constants {
    /// The trust region's first radius, for each √knob.
    pub radius: f64,
    /// The share by which it widens each time the rows grow by a factor of e.
    pub widening: f64,
    /// The weight of the uncertainty in the lower confidence bound.
    pub optimism: f64,
    /// The power of the share of the horizon left, by which optimism falls.
    pub taper: f64,
    /// The weight of the predictive variance as a cost, where high losses have been compressed.
    pub risk_aversion: f64,

    /// The expected curvature.
    pub curvature: f64,
    /// The expected slope outwards, for a point at the end of a range.
    pub inward_pull: f64,
    /// The size of each knob's own curvature, as a multiple of the common one.
    pub separable: f64,
    /// The same for the products of two knobs.
    pub interaction: f64,
    /// The expected size of the Matérn term's slopes.
    pub roughness: f64,
    /// Its expected length scale, for each √knob.
    pub length_scale: f64,
    /// The expected noise, for each √knob.
    pub noise: f64,
    /// The noise that is assumed even of exact losses, which stands for the model's own error.
    pub least_noise: f64,
    /// The width of the prior on the logarithms of the curvature, roughness and length scale.
    pub prior_width: f64,
    /// The same for each knob's relevance.
    pub relevance_width: f64,
    /// The same for the weights of the memory filters, when no memory is declared.
    pub memory_width: f64,
    /// How far the slopes are expected to move within the rows kept, once the level is seen to move.
    pub slope_drift: f64,
    /// The evidence, in nats, that an optional term needs.
    pub term_penalty: f64,
    /// The model's unit of length is at most this multiple of the spread of the points played.
    pub zoom: f64,

    /// A hold grows by this many rounds for each table's worth of rounds played.
    pub hold_growth: f64,
    /// It also lasts this multiple of the memory's mean lag.
    pub settling: f64,
    /// Holds shorten while most rows miss their forecasts by over this multiple of their noise.
    pub drift_tolerance: f64,
    /// A loss this many ranges beyond all ordinary ones is a spike or a dip.
    pub fence: f64,
    /// What a failed round costs, in such ranges.
    pub failure_cost: f64,

    /// A mechanism to leave out, in order to measure its worth.
    pub without: Option<Mechanism>,
}

impl Default for Constants {
    fn default() -> Self {
        Self {
            radius: 0.124,
            widening: 0.382,
            optimism: 0.88,
            taper: 0.247,
            risk_aversion: 0.114,
            curvature: 1.22,
            inward_pull: 0.613,
            separable: 0.497,
            interaction: 0.515,
            roughness: 1.436,
            length_scale: 0.383,
            noise: 0.027,
            least_noise: 0.036,
            prior_width: 0.212,
            relevance_width: 0.254,
            memory_width: 0.151,
            slope_drift: 1.6,
            term_penalty: 5.294,
            zoom: 7.801,
            hold_growth: 1.782,
            settling: 0.374,
            drift_tolerance: 1.219,
            fence: 6.072,
            failure_cost: 3.71,
            without: None,
        }
    }
}

impl Constants {
    pub(super) fn uses(&self, mechanism: Mechanism) -> bool {
        self.without != Some(mechanism)
    }

    /// `value` if the mechanism is used, and otherwise zero.
    pub(super) fn if_used(&self, mechanism: Mechanism, value: f64) -> f64 {
        if self.uses(mechanism) { value } else { 0.0 }
    }
}

/// A part of the learner that no value of a constant turns off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mechanism {
    /// High losses are compressed.
    Warp,
    /// The knobs' slopes share a part.
    CommonSlope,
    /// A coarse knob's other values are not expected to be worse.
    CoarseSteps,
    /// Memory filters give the point that the system feels.
    MemoryFilters,
    /// Part of each loss carries over into the next.
    Carryover,
    /// The loss has a term that is linear in the lag.
    LagSlope,
    /// The level changes smoothly with time.
    Season,
    /// The level repeats.
    Cycle,
    /// Each replica, and each imported log, has a level of its own.
    ReplicaLevel,
    /// Probes are longer where the noise hides their effect.
    NoiseOptimism,
    /// Probes favour points whose measurement would reveal their difference from the incumbent.
    Alignment,
    /// A hold ends once it is clearly worse than the best point.
    EarlyStopping,
    /// The chance of a spike or a dip may vary smoothly with the point.
    SmoothHazard,
    /// The start is measured again if the first losses look like a warm-up.
    WarmUpCheck,
    /// A loss that keeps setting records is checked by a return to the start.
    BacklogCheck,
    /// The search begins afresh after a sudden change.
    ChangeDetection,
    /// Holds lengthen until they repay a cost of switching.
    SwitchingHolds,
}
