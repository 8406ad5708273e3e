//! The interface between a tuner and the algorithm that it runs.
//!
//! A strategy works on points, with one coordinate for each knob. It knows nothing of names, units or
//! files, and always makes the loss small.

use bco_core::Result;
use bco_memory::Memory;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The strategy that a tuner runs unless it is given another.
pub type DefaultStrategy = crate::search::LocalSearch;

/// How one coordinate of a point, or of a context, is to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    /// A number. A knob's range runs from −1 to 1, though a round may have been played outside it.
    /// A context is in its own units.
    Number,
    /// The index of an option. Options have no order, and one that was withdrawn has an index of
    /// `options` or more.
    Choice {
        /// How many options may be asked for.
        options: usize,
    },
}

/// The points that may be asked for.
pub trait Domain {
    /// Moves `point` to a nearby one that keeps every bound, step, frozen value and relation.
    /// Returns `false` if it found none. It is called many times a round, and does not allocate.
    fn project(&mut self, point: &mut [f64]) -> bool;

    /// The distance from `position` to the next value up or down a numeric axis, whichever is
    /// further, or 0 if the axis takes any value.
    fn spacing(&self, _axis: usize, _position: f64) -> f64 {
        0.0
    }

    /// Whether an axis is held at one value.
    fn is_frozen(&self, _axis: usize) -> bool {
        false
    }
}

/// All that a strategy is told in advance.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// The coordinates of a point.
    pub knobs: Vec<Axis>,
    /// The coordinates of a context.
    pub context: Vec<Axis>,
    /// The greatest lasting value of each limited metric. A lower limit is negated, with its metric.
    pub limits: Vec<f64>,
    /// The first point played, against which the gain is measured. After an edit it may lie outside the domain.
    pub start: Vec<f64>,
    /// A point found earlier, from rounds that may be lost. It is the best until evidence favours another.
    pub earlier_best: Option<Vec<f64>>,
    /// How long a point goes on affecting the loss, if that is known.
    pub memory: Option<Memory>,
    /// How many rounds each replica is expected to play.
    pub horizon: Option<u64>,
    /// The length in rounds of a cycle in the loss, if one is known.
    pub period: Option<f64>,
    /// The seed of the probes.
    pub seed: u64,
}

/// When and where a round is played.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Round<'a> {
    /// A number that no other round has.
    pub id: u64,
    /// The copy of the system, counted from 0 in order of appearance. Each has its own memory.
    pub replica: usize,
    /// How many rounds that replica has played before. Imported rounds have negative times, and
    /// replicas of their own.
    pub time: i64,
    /// A value for each coordinate of the context. One that was not recorded is NaN.
    pub context: &'a [f64],
}

/// How a round ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome<'a> {
    /// The loss was measured.
    Measured {
        /// The number to be made small.
        loss: f64,
        /// A value for each limit. One that was not recorded is NaN.
        metrics: &'a [f64],
    },
    /// There was no measurement, perhaps because of the point.
    Skipped,
    /// The point broke the system.
    Failed,
    /// The report was struck out. The point was in force, and nothing else is known.
    Withdrawn,
}

/// An estimate with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// The estimate.
    pub estimate: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// What a strategy would deploy.
#[derive(Debug, Clone, PartialEq)]
pub struct Recommendation {
    /// A point of the domain.
    pub best: Vec<f64>,
    /// How much lower the lasting loss is at `best` than at the start, once that can be said.
    pub gain: Option<Interval>,
    /// How much lower than at `best` the lasting loss can be expected to get with more rounds.
    pub further_gain: Option<f64>,
    /// About how far from `best` each numeric coordinate is probed.
    pub spread: Option<Vec<f64>>,
}

/// An algorithm that chooses points.
///
/// All that it learns comes through [`begin`](Self::begin) and [`end`](Self::end), so a new strategy
/// catches up when it is given a ledger's rounds in order of time. Both calls are cheap.
pub trait Strategy: Clone + Serialize + DeserializeOwned {
    /// Names the serialised layout. A snapshot under another name is dropped, and the ledger replayed.
    const SNAPSHOT: &'static str;

    /// A strategy that has seen no round.
    fn new(problem: Problem) -> Result<Self>;

    /// Sets `point` to what should be played in `round`, a point of the domain.
    fn propose(&mut self, domain: &mut impl Domain, round: Round<'_>, point: &mut [f64]);

    /// Learns that `point` was asked for in `round`. It may fall short of the proposal, where knobs
    /// may move only so far in a round.
    fn begin(&mut self, round: Round<'_>, point: &[f64]);

    /// Learns how a round ended, and which point was really in force. Rounds end once, in any order.
    fn end(&mut self, id: u64, applied: &[f64], outcome: Outcome<'_>);

    /// What to deploy in `context`.
    fn recommend(&self, domain: &mut impl Domain, context: &[f64]) -> Recommendation;

    /// How much higher the lasting loss in `context` is at each of `points` than at `base`, once that can be said.
    fn compare(&self, context: &[f64], base: &[f64], points: &[Vec<f64>]) -> Option<Vec<Interval>>;
}
