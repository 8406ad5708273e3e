//! Tells a loss that the search itself is driving up, as an overloaded queue does, from a rising level.
//!
//! The process cannot: a backlog grows at every point near the centre, just as a trend does. Only a
//! return to the start shows which it is.

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Row, is_same_point};
use super::summary::{Extent, Summary};
use super::{LocalSearch, Mechanism};

/// A backlog is suspected when this many rows in a row have each been the worst so far.
const RECORDS: usize = 4;
/// Noise can hide the records, so it is also suspected when this many are all well above the first rows.
const ELEVATED: usize = 6;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Backlog {
    check: Option<Check>,
    /// False alarms come no more often than the time doubles.
    quiet_until: f64,
}

/// A return to the start.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Check {
    began: f64,
    /// The loss that the rows which raised the suspicion all exceeded.
    threshold: f64,
}

impl Backlog {
    pub fn is_suspected(&self) -> bool {
        self.check.is_some()
    }
}

/// The worst loss before the latest rows, if each of those was worse than all before it.
fn worst_before_records(evidence: &Evidence) -> Option<f64> {
    // Records among the very first rows are common, in a warm-up or on the rise of a cycle.
    let earlier_rows = evidence.len().checked_sub(RECORDS).filter(|&rows| rows >= RECORDS)?;
    let (earlier, latest) = evidence.summaries.split_at(earlier_rows);
    let earlier_worst = earlier.iter().filter_map(|row| row.loss.get()).reduce(f64::max)?;
    latest
        .iter()
        .try_fold(earlier_worst, |worst, row| row.loss.get().filter(|&loss| loss > worst))
        .map(|_| earlier_worst)
}

/// The worst of the first losses plus their range, if the latest rows all exceed that.
fn ceiling_of_first_rows(evidence: &Evidence, start: &[f64]) -> Option<f64> {
    let (first, later) = evidence.summaries.split_at_checked(RECORDS)?;
    let latest = later.last_chunk::<ELEVATED>()?;
    let losses = first.iter().filter_map(|row| row.loss.get());
    let extent = losses.map(Extent::of).reduce(Extent::join)?;
    let ceiling = extent.most + extent.width();
    let is_above = |row: &Summary| row.loss.get().is_some_and(|loss| loss > ceiling);
    (is_same_point(evidence.row(0).point(), start) && latest.iter().all(is_above))
        .then_some(ceiling)
}

impl LocalSearch {
    /// Begins or ends a check. If the loss comes back down at the start, the search begins afresh from
    /// there with longer holds, since its rows give the credit for the backlog to time.
    pub(super) fn watch_for_backlog(&mut self) {
        let evidence = &self.model.evidence;
        let Some(Check { began, threshold }) = self.backlog.check else {
            if self.now >= self.backlog.quiet_until
                && self.decisions > 0
                && self.model.constants.uses(Mechanism::BacklogCheck)
            {
                // A false alarm has shown that the level itself has risen since the first rows.
                let has_risen = self.backlog.quiet_until > 0.0;
                self.backlog.check = worst_before_records(evidence)
                    .or_else(|| ceiling_of_first_rows(evidence, &self.start).filter(|_| !has_risen))
                    .map(|threshold| Check { began: self.now, threshold });
            }
            return;
        };
        let at_start = || evidence.rows().filter(|row| is_same_point(row.point(), &self.start));
        let is_new = |row: &Row<'_>| row.summary.time.value > began;
        let usual = at_start().filter(|row| !is_new(row)).find_map(|row| row.summary.loss.get());
        let back =
            |rows| at_start().rev().take_while(is_new).nth(rows).map(|row| row.summary.loss.get());
        let (last, before) = (back(0).flatten(), back(1));
        let is_draining = match (last, before) {
            (Some(last), _) if usual.is_some_and(|usual| last <= usual) => false,
            (Some(last), Some(Some(before))) => last < before,
            (_, Some(_)) => false,
            // The start may be out of reach, or its reports lost.
            (_, None) => self.now < 2.0 * began + RECORDS as f64,
        };
        if is_draining {
            return;
        }
        if last.is_some_and(|last| last < threshold) {
            self.backlog = Backlog::default();
            self.pace.note_backlog(self.now);
            self.leave_best_point(1);
            self.centre_on_start();
        } else {
            self.backlog = Backlog { check: None, quiet_until: 2.0 * self.now };
        }
    }
}
