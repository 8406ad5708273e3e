//! One copy of the system: what it still feels of past points, the point that it holds, and the row
//! that its rounds are being gathered into.

use std::iter::zip;

use bco_core::{Result, check};
use serde::{Deserialize, Serialize};

use super::evidence::{Layout, is_same_point};
use super::summary::Summary;
use crate::strategy::Axis;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Replica {
    /// For each filter in turn, its average of past points. For a choice it is instead the share of
    /// the average that other options have.
    felt: Vec<f64>,
    /// The point last asked for, and for how many rounds in a row.
    pub point: Vec<f64>,
    pub age: u64,
    /// The plan, the point that it is for, and the context in which that was chosen.
    pub hold: Hold,
    pub target: Vec<f64>,
    pub context: Vec<f64>,
    /// The row that is still open.
    pub row: Summary,
    pub row_values: Vec<f64>,
    /// The rounds since the last move that were left out, as the point had not yet taken effect.
    pub unsettled: Summary,
    /// Whether the last round gave no ordinary loss.
    pub is_disturbed: bool,
    /// The time and the loss of the last ordinary round.
    pub last_loss: Option<(f64, f64)>,
    /// The same for the last row.
    pub last_row: Option<(f64, f64)>,
}

/// The plan for the rounds at one point.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Hold {
    pub rounds_left: u64,
    /// The rounds after a move that are left out.
    pub wait: u64,
    pub forecast: Option<Forecast>,
}

/// A hold ends once its mean loss is this many standard deviations out of bounds.
const STOPPING_SCORE: f64 = 3.5;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Normal {
    pub mean: f64,
    pub deviation: f64,
}

/// The bounds on a hold's mean warped loss.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Forecast {
    pub expected: Normal,
    /// What the best point would lose in its place, and a negligible amount more.
    pub tolerated: Normal,
    /// The standard deviation of one round about the hold's mean.
    pub scatter: f64,
}

impl Forecast {
    /// Whether so many rounds with this mean show that the forecast was wrong, or that the point is
    /// worse than the best. Either way, more of them would teach little.
    pub fn is_decided_by(&self, loss: f64, rounds: f64) -> bool {
        let score = |Normal { mean, deviation }| {
            (loss - mean) / (deviation * deviation + self.scatter.powi(2) / rounds).sqrt()
        };
        score(self.expected).abs() > STOPPING_SCORE || score(self.tolerated) > STOPPING_SCORE
    }
}

impl Replica {
    /// A replica that has long been at `start`.
    pub fn new(layout: &Layout, start: &[f64]) -> Self {
        let mut replica = Self {
            felt: vec![0.0; layout.filters * start.len()],
            point: start.to_vec(),
            age: 0,
            hold: Hold::default(),
            target: start.to_vec(),
            context: vec![0.0; layout.context.len()],
            row: Summary::default(),
            row_values: vec![0.0; layout.width()],
            unsettled: Summary::default(),
            is_disturbed: false,
            last_loss: None,
            last_row: None,
        };
        replica.restart(layout, start);
        replica
    }

    pub fn restart(&mut self, layout: &Layout, start: &[f64]) {
        let settled = zip(&layout.knobs, start)
            .map(|(axis, &at)| if *axis == Axis::Number { at } else { 0.0 });
        zip(&mut self.felt, settled.cycle()).for_each(|(felt, settled)| *felt = settled);
        self.point.copy_from_slice(start);
        (self.age, self.hold, self.row, self.unsettled) = Default::default();
        (self.is_disturbed, self.last_loss, self.last_row) = Default::default();
    }

    pub fn check(&self, layout: &Layout) -> Result<()> {
        let knobs = layout.knobs.len();
        check::length("a replica's memory", &self.felt, layout.filters * knobs)?;
        check::vector("a replica's point", &self.point, knobs)?;
        check::vector("a replica's target", &self.target, knobs)?;
        check::length("a replica's context", &self.context, layout.context.len())?;
        check::length("a replica's row", &self.row_values, layout.width())
    }

    /// Plays `point` for a round.
    pub fn advance(&mut self, layout: &Layout, point: &[f64]) {
        let has_moved = point != self.point;
        for (felt, discount) in zip(self.felt.chunks_exact_mut(point.len()), layout.discounts) {
            for (felt, (axis, (at, before))) in
                zip(felt, zip(&layout.knobs, zip(point, &self.point)))
            {
                *felt = match axis {
                    Axis::Number => at + discount * (*felt - at),
                    Axis::Choice { .. } => discount * if at == before { *felt } else { 1.0 },
                };
                // A subnormal number would slow every later round.
                *felt = if felt.abs() < 1e-100 { 0.0 } else { *felt };
            }
        }
        let has_arrived = is_same_point(point, &self.target);
        if has_arrived || !has_moved || self.hold.rounds_left == 1 {
            self.hold.rounds_left = self.hold.rounds_left.saturating_sub(1);
        }
        self.age = if has_moved { 1 } else { self.age.saturating_add(1) };
        self.point.copy_from_slice(point);
    }

    /// Sets the lags of a row to the filters' averages less its point.
    pub fn write_lags(&self, layout: &Layout, values: &mut [f64]) {
        let (point, lags) = values[..layout.context_at()].split_at_mut(self.point.len());
        let origins = zip(&layout.knobs, &*point)
            .map(|(axis, &at)| if *axis == Axis::Number { at } else { 0.0 });
        for (lag, (felt, origin)) in zip(lags, zip(&self.felt, origins.cycle())) {
            *lag = felt - origin;
        }
    }

    /// Sets the lags of a row to their means over the rounds `after` a move to its point.
    pub fn plan_lags(&self, layout: &Layout, after: std::ops::Range<u64>, values: &mut [f64]) {
        self.write_lags(layout, values);
        let (point, lags) = values[..layout.context_at()].split_at_mut(self.point.len());
        for (lags, discount) in zip(lags.chunks_exact_mut(point.len()), layout.discounts) {
            let left = |rounds: u64| discount.powf(rounds as f64 + 1.0);
            let share = (left(after.start) - left(after.end))
                / ((1.0 - discount) * (after.end - after.start) as f64);
            for (lag, (axis, (at, before))) in
                zip(lags, zip(&layout.knobs, zip(&*point, &self.point)))
            {
                *lag = share * if *axis != Axis::Number && at != before { 1.0 } else { *lag };
            }
        }
    }

    /// Turns the row of a round into that of the point really `applied`, `rounds_ago`, and corrects the filters.
    pub fn correct(
        &mut self,
        layout: &Layout,
        rounds_ago: f64,
        applied: &[f64],
        values: &mut [f64],
    ) {
        let knobs = applied.len();
        for (knob, _) in layout.knobs.iter().enumerate().filter(|(_, axis)| **axis == Axis::Number)
        {
            let change = applied[knob] - values[knob];
            for (filter, discount) in layout.discounts[..layout.filters].iter().enumerate() {
                self.felt[filter * knobs + knob] +=
                    (1.0 - discount) * discount.powf(rounds_ago) * change;
                values[(1 + filter) * knobs + knob] -= discount * change;
            }
        }
        values[..knobs].copy_from_slice(applied);
    }
}
