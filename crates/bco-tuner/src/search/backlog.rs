//! Tells a loss that the search itself is driving up, as an overloaded queue does, from a rising level.
//!
//! The process cannot: a backlog grows at every point near the centre, just as a trend does. Only a
//! return to the start shows which it is.

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Row, is_same_point};
use super::{LocalSearch, Mechanism};

/// A backlog is suspected when this many rows in a row have each been the worst so far.
const RECORDS: usize = 4;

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
    /// The worst loss before the rows that raised the suspicion.
    earlier_worst: f64,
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

impl LocalSearch {
    /// Begins or ends a check. If the loss comes back down at the start, the search begins afresh from
    /// there with longer holds, since its rows give the credit for the backlog to time.
    pub(super) fn watch_for_backlog(&mut self) {
        let evidence = &self.model.evidence;
        let Some(Check { began, earlier_worst }) = self.backlog.check else {
            if self.now >= self.backlog.quiet_until
                && self.decisions > 0
                && self.model.constants.uses(Mechanism::BacklogCheck)
            {
                self.backlog.check = worst_before_records(evidence)
                    .map(|earlier_worst| Check { began: self.now, earlier_worst });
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
        if last.is_some_and(|last| last < earlier_worst) {
            self.backlog = Backlog::default();
            self.pace.note_backlog(self.now);
            self.leave_best_point(1);
            self.centre_on_start();
        } else {
            self.backlog = Backlog { check: None, quiet_until: 2.0 * self.now };
        }
    }
}
