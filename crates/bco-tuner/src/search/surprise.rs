//! Losses far from what was expected: lone ones are spikes or dips, and lasting ones a change of the system.

use std::iter::zip;

use serde::{Deserialize, Serialize};

use super::evidence::is_same_point;
use super::hazard::Hazard;
use super::process::Miss;
use super::summary::{Event, Extent, Summary};
use super::{LocalSearch, Mechanism};

/// The rows that must be in before a loss is called a spike or a dip as it arrives.
const ROWS_BEFORE_SCREENING: usize = 6;
/// Up to this many rows are screened again in hindsight.
const EARLY_ROWS: usize = 20;
/// The first loss may be far from the rest because the search has done well, so it gets a wider fence.
const FIRST_FENCE: f64 = 100.0;
/// A streak is no chance once its chance is below e to the minus this.
const STREAK_EVIDENCE: f64 = 7.0;
/// A row this many standard deviations from its forecast is checked by a return to the best point.
const SUSPICIOUS_SCORE: f64 = 4.0;
/// If that is off by this many on the same side, the system has changed.
const CONFIRMING_SCORE: f64 = 3.0;
/// In its first rounds a search meets many surprises, and can ill afford to start again.
const ROUNDS_BEFORE_CHANGE: f64 = 100.0;

/// The latest rounds in a row that were out of the ordinary in the same way.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Streak {
    pub event: Option<Event>,
    pub length: u32,
    time: f64,
    /// The score of the last row, if it was suspicious.
    pub suspicion: Option<f64>,
}

impl Streak {
    /// Replicas that share a bad round count once.
    pub fn extend(&mut self, event: Option<Event>, time: f64) {
        self.length = if event == self.event {
            self.length.saturating_add((time != self.time).into())
        } else {
            1
        };
        (self.event, self.time) = (event, time);
        self.suspicion = self.suspicion.filter(|_| event.is_none());
    }
}

impl LocalSearch {
    /// Whether a loss lies far outside the range of the ordinary ones.
    pub(super) fn screen(&self, point: &[f64], loss: f64) -> Option<Event> {
        let (rows, mut extent) = (self.model.evidence.loss_rows, self.model.evidence.extent);
        // The start's loss was ordinary once, however closely the rows have gathered since.
        if is_same_point(point, &self.start) {
            extent.most = extent.most.max(extent.least + self.model.evidence.widest);
        }
        // What was set apart in hindsight must be known on sight, or nothing is learnt of where it happens.
        let is_wild = |row: &Summary| {
            [Event::Spike, Event::Dip].iter().any(|&event| row.events[event as usize].count > 0.0)
        };
        if rows < ROWS_BEFORE_SCREENING && !self.model.evidence.summaries.iter().any(is_wild) {
            return None;
        }
        Extent { most: extent.most + self.model.evidence.negligible(), ..extent }
            .outlier(loss, self.fence())
    }

    /// It is wider while the range is little known.
    fn fence(&self) -> f64 {
        self.model.constants.fence
            * (1.0 + ROWS_BEFORE_SCREENING as f64 / self.model.evidence.loss_rows as f64)
    }

    /// Sets apart spikes and dips that came before there was a range to hold them against.
    pub(super) fn screen_early_rows(&mut self) {
        if self.model.evidence.has_accepted_dips {
            return;
        }
        let fence = self.fence();
        let (evidence, mut losses) = (&mut self.model.evidence, [0.0; EARLY_ROWS]);
        if evidence.loss_rows > EARLY_ROWS {
            return;
        }
        // Repeats of one point would pass off their noise as the whole range.
        let rows = || evidence.rows().filter(|row| row.summary.loss.count > 0.0);
        let firsts = rows().enumerate().filter(|(index, row)| {
            !rows().take(*index).any(|earlier| is_same_point(earlier.point(), row.point()))
        });
        let count =
            zip(&mut losses, firsts).map(|(slot, (_, row))| *slot = row.summary.loss.value).count();
        if count < 4 {
            return;
        }
        let losses = &mut losses[..count];
        let (first, second) = (losses[0], losses[1]);
        losses.sort_unstable_by(f64::total_cmp);
        // The narrowest run of over half of them, widened by all that lie near it.
        let half = losses.len() / 2;
        let runs = losses.windows(half + 1).map(|run| Extent { least: run[0], most: run[half] });
        let mut ordinary = runs.min_by(|a, b| a.width().total_cmp(&b.width())).unwrap_or_default();
        // Two first losses that are alike, but no fixed penalty, are where the search began, however far it has come.
        let likeness = (second - ordinary.least) / (first - ordinary.least);
        if first != second && (fence.recip()..fence).contains(&likeness) && first > ordinary.most {
            ordinary.most = first.min(second).max(ordinary.most);
        }
        for _ in 0..losses.len() {
            let fence_for = |loss| if loss == first { FIRST_FENCE.max(fence) } else { fence };
            let near =
                losses.iter().filter(|&&loss| ordinary.outlier(loss, fence_for(loss)).is_none());
            ordinary = near.fold(ordinary, |extent, &loss| extent.join(Extent::of(loss)));
        }
        let is_wild = |extent: Extent| {
            [extent.least, extent.most].iter().any(|&loss| ordinary.outlier(loss, fence).is_some())
        };
        if !is_wild(evidence.extent) {
            return;
        }
        for row in evidence.summaries.iter_mut() {
            if let Some(event) = row.loss.get().and_then(|loss| ordinary.outlier(loss, fence)) {
                row.events[event as usize].merge(std::mem::take(&mut row.loss));
                // It may be a discovery, so it is tried again like any other dip.
                if event == Event::Dip && self.streak.event.is_none() {
                    self.streak.extend(Some(event), row.time.value);
                }
            }
            // The wild loss may have come in a wait, or in the round before.
            (row.extent, row.rise, row.jitter) = (
                row.loss.get().map_or_else(Extent::default, Extent::of),
                Default::default(),
                Default::default(),
            );
        }
        evidence.tally();
        self.model.loss.restart();
    }

    /// Whether this is a skip, and skips have been shown to come wherever the point is.
    pub(super) fn is_gap(&self, event: Option<Event>) -> bool {
        event == Some(Event::Skip) && self.model.hazard.are_skips_random()
    }

    /// The length at which a streak of the present event is too long to be chance.
    pub(super) fn telling_streak(&self) -> u32 {
        let (rows, event) =
            (&self.model.evidence.summaries, self.streak.event.unwrap_or(Event::Failure));
        let events: f64 = rows.iter().map(|row| row.events[event as usize].count).sum();
        let length = f64::from(self.streak.length);
        let rate = (events - length)
            / (rows.iter().map(|row| row.trials).sum::<f64>() - length + 1.0).max(1.0);
        let least = if matches!(event, Event::Spike | Event::Dip) { 2.0 } else { 3.0 };
        // Where gaps are common there are many streaks, and one of them is bound to be long.
        let evidence = if self.is_gap(Some(event)) { 2.0 } else { 1.0 } * STREAK_EVIDENCE;
        (evidence / -rate.clamp(1e-9, 0.99).ln()).ceil().max(least) as u32
    }

    /// Whether a round with this `event` shows that what worked before no longer does: after a telling
    /// streak of failures or skips the start works, or else the failures go on for long.
    pub(super) fn has_best_point_broken(&self, event: Option<Event>) -> bool {
        let Streak { event: Some(trouble @ (Event::Failure | Event::Skip)), length, .. } =
            self.streak
        else {
            return false;
        };
        let needed = match event {
            None => self.telling_streak(),
            Some(Event::Failure) if trouble == Event::Failure => {
                self.telling_streak().saturating_mul(3)
            }
            Some(_) => return false,
        };
        length == needed && self.model.evidence.loss_rows > 0
    }

    /// Starts afresh from the last `rows`, in which the best point broke.
    pub(super) fn leave_best_point(&mut self, rows: usize) {
        self.follow_change(rows);
        self.model.hazard = Hazard::default();
        self.baseline.restart(&self.start);
    }

    /// Takes a streak of spikes or dips for ordinary losses, once it is too long to be chance.
    pub(super) fn accept_streak(&mut self, is_imported: bool) {
        let Some(event @ (Event::Spike | Event::Dip)) = self.streak.event else { return };
        // Spikes outlast their cause, as a backlog does, and may come from several probes over one
        // cliff. So they need more proof, and far more unless the last was at the best point.
        let (telling, last) = (self.telling_streak(), self.model.evidence.rows().next_back());
        let needed = match event {
            Event::Spike if last.is_some_and(|row| is_same_point(row.point(), &self.centre)) => {
                telling.saturating_add(1)
            }
            Event::Spike => telling.saturating_mul(5),
            _ => telling,
        };
        if self.streak.length < needed {
            return;
        }
        let evidence = &mut self.model.evidence;
        let (rows, old, kind) = (&mut evidence.summaries, evidence.extent, event as usize);
        let (mut accepted, mut is_of_another_magnitude) = (0, false);
        for row in rows
            .iter_mut()
            .rev()
            .take_while(|row| row.loss.count == 0.0 && row.events[kind].count > 0.0)
        {
            row.loss = std::mem::take(&mut row.events[kind]);
            row.extent = Extent::of(row.loss.value);
            is_of_another_magnitude |= old.outlier(row.loss.value, 1e3).is_some();
            accepted += 1;
        }
        evidence.tally();
        if event == Event::Dip {
            evidence.accept_dips();
        }
        self.model.loss.invalidate();
        self.streak = Streak::default();
        // The spikes went on at the best point, while dips are a discovery unless they dwarf all else.
        if !is_imported && (event == Event::Spike || is_of_another_magnitude) {
            self.follow_change(accepted);
            if event == Event::Spike {
                self.baseline.restart(&self.start);
            }
        }
    }

    /// Learns from how far the last row was from its forecast.
    pub(super) fn note_miss(&mut self, Miss { score, size }: Miss) {
        let earlier = self.streak.suspicion.take();
        // Forecasts are not to be trusted at first.
        if self.model.evidence.loss_rows <= 2 * self.centre.len().min(20) + 20 {
            return;
        }
        self.pace.note_miss(&self.model, size, self.model.evidence.negligible());
        let is_watching = self.now - self.pace.since >= ROUNDS_BEFORE_CHANGE
            && self.model.constants.uses(Mechanism::ChangeDetection);
        if !is_watching || size.abs() <= 10.0 * self.model.evidence.negligible() {
            return;
        }
        if earlier.is_some_and(|earlier| score * earlier.signum() > CONFIRMING_SCORE) {
            self.follow_change(2);
        } else if score.abs() > SUSPICIOUS_SCORE {
            self.streak.suspicion = Some(score);
        }
    }

    /// Starts afresh from the best point and the last `rows`, since the system has changed.
    fn follow_change(&mut self, rows: usize) {
        self.model.keep_newest(rows);
        self.pace.restart(self.now);
        self.baseline.forget_gain(&self.start);
    }
}
