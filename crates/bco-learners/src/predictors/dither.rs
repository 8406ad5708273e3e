use bco_core::{Result, Stream, Validate, check};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

use super::recent_mean::RecentMean;

/// The curvature assumed of the loss, over its standard deviation. It is about 1.3 for stars under the
/// squared loss and 0.3 for clicks, and an error of that size costs little.
pub(super) const CURVATURE: f64 = 0.5;

/// The first and the longest hold, in units of the memory's reach.
const FIRST_HOLD: f64 = 2.0;
const LONGEST_HOLD: f64 = 6.0;

/// A hold lengthens by one round in this many: early on, frequent steps matter more.
const ROUNDS_PER_LENGTHENING: f64 = 16.0;

/// The most that a cycle adds to the drift, what it takes away, and the drift that chance seldom gives.
const DRIFT_STEP_LIMIT: f64 = 2.5;
const DRIFT_LEAK: f64 = 0.5;
const DRIFT_ALARM: f64 = 7.0;

/// The number of rounds over which `memory` spreads a decision's effect: 1/(1 − ρ) for a discount.
pub(super) fn reach(memory: &Memory) -> f64 {
    memory.total_gain() / memory.gain(0)
}

/// A search for the best intercept, by a dither: each cycle probes one side of a centre and then the other.
///
/// Holding each side lets a probe build up in the memory. The two sides come in random order and cancel
/// any slow change in the losses' level. After each cycle the centre takes a Newton step, and the
/// probes narrow as the precision grows, like t^(-1/4).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Dither {
    reach: f64,
    /// The width of a probe, in standard errors of the centre.
    boldness: f64,
    /// How far the intercept can go from zero.
    radius: f64,
    stream: Stream,
    search: Search,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Search {
    centre: f64,
    /// The centre's precision.
    precision: f64,
    /// A leaky sum of the cycles' slopes, each in its own standard errors.
    drift: f64,
    level: RecentMean,
    variance: RecentMean,
    /// The probes so far, as the memory blends them.
    filtered: f64,
    cycle: Cycle,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Cycle {
    probe: f64,
    hold: u32,
    played: u32,
    /// The sums of filtered probe times residual loss, and of squared filtered probe.
    response: f64,
    energy: f64,
}

/// What one loss said.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reading {
    /// The probe, as the memory had filtered it.
    pub filtered: f64,
    /// The loss less its forecast, in standard deviations.
    pub residual: f64,
    pub ends_cycle: bool,
}

impl Dither {
    pub fn new(reach: f64, boldness: f64, radius: f64, seed: u64) -> Result<Self> {
        let (stream, search) = (Stream::new(seed), Search::default());
        let mut dither = Self { reach, boldness, radius, stream, search };
        dither.reset();
        dither.validated()
    }

    pub fn reset(&mut self) {
        self.search = Search::default();
        self.begin_cycle();
    }

    /// The intercept to play.
    #[inline]
    pub fn intercept(&self) -> f64 {
        self.search.centre + self.search.cycle.probe
    }

    /// Takes a loss that was `forecast` to lie so many standard deviations above the usual level.
    #[inline]
    pub fn observe(&mut self, loss: f64, forecast: f64) -> Reading {
        let Search { level, variance, filtered, cycle, .. } = &mut self.search;
        let mut excess = 0.0;
        if level.count == 0 {
            // The first decision stands in for those before it.
            *filtered = cycle.probe;
        } else {
            *filtered += (cycle.probe - *filtered) / self.reach;
            excess = loss - level.value - forecast * variance.value.sqrt();
            variance.push((loss - level.value).powi(2));
        }
        level.push(loss);
        cycle.response += *filtered * excess;
        cycle.energy += *filtered * *filtered;
        cycle.played += 1;
        if cycle.played == cycle.hold {
            cycle.probe = -cycle.probe;
        }

        let (filtered, ends_cycle) = (*filtered, cycle.played == 2 * cycle.hold);
        let reading = Reading { filtered, residual: self.search.standardise(excess), ends_cycle };
        if ends_cycle {
            self.search.step();
            self.begin_cycle();
        }
        reading
    }

    fn begin_cycle(&mut self) {
        let search = &mut self.search;
        let width = (self.boldness / search.precision.sqrt()).min(1.0).min(self.radius / 2.0);
        search.centre = search.centre.max(width - self.radius).min(self.radius - width);
        let hold = FIRST_HOLD * self.reach + search.level.count as f64 / ROUNDS_PER_LENGTHENING;
        search.cycle = Cycle {
            probe: if self.stream.index(2) == 0 { width } else { -width },
            hold: hold.min(LONGEST_HOLD * self.reach) as u32,
            ..Cycle::default()
        };
    }
}

impl Search {
    #[inline]
    fn standardise(&self, difference: f64) -> f64 {
        if self.variance.value > 0.0 { difference / self.variance.value.sqrt() } else { 0.0 }
    }

    fn step(&mut self) {
        let Cycle { probe, response, energy, .. } = self.cycle;
        let response = self.standardise(response);
        if response == 0.0 || energy == 0.0 {
            return;
        }
        self.precision += CURVATURE * CURVATURE * energy;

        // Page's cumulative sum. Slopes that keep agreeing mean that the best intercept is still far
        // off. Their signs alone would mislead: when clicks are rare, most cycles see none.
        self.drift += (response / energy.sqrt()).clamp(-DRIFT_STEP_LIMIT, DRIFT_STEP_LIMIT);
        self.drift -= self.drift.clamp(-DRIFT_LEAK, DRIFT_LEAK);
        if self.drift.abs() > DRIFT_ALARM {
            self.drift = DRIFT_ALARM.copysign(self.drift);
            self.precision /= 2.0;
        }

        // The slope is known only as far out as the probes went.
        self.centre -=
            (CURVATURE * response / (1.0 + self.precision)).clamp(-probe.abs(), probe.abs());
    }
}

impl Validate for Dither {
    fn validate(&self) -> Result<()> {
        let Search { centre, precision, drift, level, variance, filtered, cycle } = self.search;
        let reaches = 1.0..=check::WINDOW_LIMIT as f64;
        check::that("reach", self.reach, reaches.contains(&self.reach), "from 1 to 1e6 rounds")?;
        check::positive("boldness", self.boldness)?;
        check::positive("half the intercept's interval, in units,", self.radius)?;
        check::non_negative("the intercept's precision", precision)?;
        check::non_negative("the probes' energy", cycle.energy)?;
        let sums = [
            centre,
            drift,
            level.value,
            variance.value.sqrt(),
            filtered,
            cycle.probe,
            cycle.response,
        ];
        check::vector("the search's sums", &sums, sums.len())?;
        let hold =
            check::within("a hold", cycle.hold.into(), 1, (LONGEST_HOLD * self.reach) as u64)?;
        check::within("the rounds of a cycle", cycle.played.into(), 0, 2 * hold - 1).map(drop)
    }
}
