//! Turns rounds into rows of evidence.

use std::iter::zip;

use bco_core::LOSS_LIMIT;
use serde::{Deserialize, Serialize};

use super::LocalSearch;
use super::evidence::{Row, is_same};
use super::summary::{Event, Extent, Mean, Summary};
use crate::strategy::{Outcome, Round};

/// A round that has begun.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Waiting {
    id: u64,
    pub replica: usize,
    pub time: f64,
    /// Whether the point had been in force for long enough.
    is_settled: bool,
    ends_hold: bool,
}

impl Waiting {
    pub fn summary(&self) -> Summary {
        Summary {
            replica: self.replica,
            time: Mean::of(self.time),
            trials: 1.0,
            ..Summary::default()
        }
    }
}

impl LocalSearch {
    pub(super) fn open_round(&mut self, round: Round<'_>, point: &[f64]) {
        let (layout, replica) = (&self.model.evidence.layout, &mut self.replicas[round.replica]);
        let (time, is_planned) = (round.time as f64, replica.hold.rounds_left > 0);
        if !is_planned {
            // A replay follows holds that were planned by another model, and a log may have had none.
            replica.hold.wait = if round.time < 0 { 0 } else { self.pace.least_wait };
            replica.hold.forecast = None;
        }
        replica.advance(layout, point);
        let at = self.waiting_values.len();
        self.waiting_values.resize(at + layout.width(), 0.0);
        let values = &mut self.waiting_values[at..];
        values[..point.len()].copy_from_slice(point);
        replica.write_lags(layout, values);
        let context = round.context.iter().map(|value| value.clamp(-LOSS_LIMIT, LOSS_LIMIT));
        zip(&mut values[layout.context_at()..], context).for_each(|(slot, value)| *slot = value);
        let (is_settled, ends_hold) =
            (replica.age > replica.hold.wait, is_planned && replica.hold.rounds_left == 0);
        self.waiting.push(Waiting {
            id: round.id,
            replica: round.replica,
            time,
            is_settled,
            ends_hold,
        });
        self.now = self.now.max(time);
    }

    pub(super) fn close_round(&mut self, id: u64, applied: &[f64], outcome: Outcome<'_>) {
        let Some(index) = self.waiting.iter().rposition(|round| round.id == id) else { return };
        let (round, layout) = (self.waiting.remove(index), &self.model.evidence.layout);
        let mut values = std::mem::take(&mut self.row_values);
        values.clear();
        values.extend(
            self.waiting_values.drain(index * layout.width()..(index + 1) * layout.width()),
        );
        if applied != &values[..applied.len()] {
            let rounds_ago =
                self.waiting[index..].iter().filter(|later| later.replica == round.replica).count()
                    as f64;
            self.replicas[round.replica].correct(layout, rounds_ago, applied, &mut values);
        }
        match outcome {
            Outcome::Measured { loss, metrics } => {
                for (pair, &metric) in
                    zip(values[layout.metrics_at()..].chunks_exact_mut(2), metrics)
                {
                    let Mean { value, count } = Mean::of(metric);
                    pair.copy_from_slice(&[value, count]);
                }
                self.gather(round, self.screen(applied, loss), loss, &values);
            }
            Outcome::Skipped => self.gather(round, Some(Event::Skip), 0.0, &values),
            Outcome::Failed => self.gather(round, Some(Event::Failure), 0.0, &values),
            Outcome::Withdrawn => {}
        }
        if round.ends_hold {
            self.close_row(round.replica);
        }
        self.row_values = values;
    }

    /// Adds a round to its replica's row, and ends the hold if the round calls for that.
    fn gather(&mut self, round: Waiting, event: Option<Event>, loss: f64, values: &[f64]) {
        let is_gap = self.is_gap(event);
        let replica = &mut self.replicas[round.replica];
        let was_disturbed = std::mem::replace(&mut replica.is_disturbed, event.is_some());
        let before = std::mem::replace(
            &mut replica.last_loss,
            event.is_none().then_some((round.time, loss)),
        );
        let mut summary = round.summary();
        if let Some(event) = event {
            summary.events[event as usize] = Mean::of(loss);
        } else {
            let before = before.filter(|&(time, _)| time >= 0.0 && time + 1.0 == round.time);
            let rise = before.map_or(0.0, |(_, before)| loss - before);
            (summary.loss, summary.extent) = (Mean::of(loss), Extent::of(loss));
            (summary.rise, summary.jitter) = (Mean::of(rise), Mean::of(rise.abs()));
        }
        // Before a point has taken effect, a spike may be left from the last one, and one skip may be chance.
        let is_blamed = match event {
            _ if is_gap => false,
            Some(Event::Failure) => true,
            Some(Event::Spike) => !was_disturbed,
            Some(Event::Skip) => {
                replica.unsettled.events[Event::Skip as usize].count > 0.0 && was_disturbed
            }
            Some(Event::Dip) | None => false,
        };
        if !round.is_settled && !is_blamed {
            return replica.unsettled.merge(&summary);
        }

        let layout = &self.model.evidence.layout;
        let (open, new) = (
            Row { summary: &replica.row, values: &replica.row_values, layout },
            Row { summary: &summary, values, layout },
        );
        if open.point() != new.point() || !is_same(open.context(), new.context()) {
            self.close_row(round.replica);
        }
        let (layout, replica) = (&self.model.evidence.layout, &mut self.replicas[round.replica]);
        if replica.row.time.count == 0.0 {
            replica.row = summary;
            replica.row_values.copy_from_slice(values);
        } else {
            layout.merge(
                (&mut replica.row, &mut replica.row_values),
                Row { summary: &summary, values, layout },
            );
        }

        // A late report says nothing of the point that is held now.
        let (row, is_held) =
            (replica.row, round.time == self.now || values[..replica.point.len()] == replica.point);
        let is_over = match (event, replica.hold.forecast) {
            _ if is_gap => false,
            (Some(event), _) => event == Event::Failure || was_disturbed || row.loss.count == 0.0,
            (None, Some(forecast)) if is_held => {
                forecast.is_decided_by(self.model.loss.warp.apply(row.loss.value), row.loss.count)
            }
            (None, _) => false,
        };
        if is_over && is_held {
            replica.hold.rounds_left = 0;
        }
        let has_best_point_broken = self.has_best_point_broken(event);
        let streak = self.streak.length;
        self.streak.extend(event, round.time);
        if has_best_point_broken && round.time >= 0.0 {
            self.close_row(round.replica);
            self.leave_best_point((streak as usize).saturating_add(1));
        } else if is_over || row.time.count >= self.pace.span as f64 {
            self.close_row(round.replica);
            self.accept_streak(round.time < 0.0);
        }
    }

    /// Moves a replica's row into the evidence.
    pub(super) fn close_row(&mut self, index: usize) {
        if self.replicas[index].row.time.count == 0.0 {
            return;
        }
        if self.model.evidence.len() == self.model.evidence.capacity {
            self.make_room();
        }
        let (replica, model) = (&mut self.replicas[index], &mut self.model);
        let (mut row, unsettled) =
            (std::mem::take(&mut replica.row), std::mem::take(&mut replica.unsettled));
        row.extent = row.extent.join(unsettled.extent);
        let after = row.loss.get().map(|loss| (row.time.value, loss));
        let before = std::mem::replace(&mut replica.last_row, after);
        if let (Some(after), Some(waited)) = (after, unsettled.loss.get()) {
            row.trials += unsettled.loss.count;
            // Against a line through the rows on either side, so that a trend is no cost of switching.
            let before = before.unwrap_or(after);
            let share =
                ((unsettled.time.value - before.0) / (after.0 - before.0).max(1.0)).clamp(0.0, 1.0);
            self.pace.note_switch(
                unsettled.loss.count * (waited - before.1 - share * (after.1 - before.1)),
            );
        }

        let (evidence, values) = (&mut model.evidence, &replica.row_values[..]);
        model.hazard.score(evidence, &model.constants, &values[..replica.point.len()], &row);
        evidence.push(row, values);
        // A long log is thinned, as its oldest rows say as much as its newest.
        if row.time.value < 0.0 && 4 * evidence.len() > 3 * evidence.capacity {
            evidence.merge_neighbours();
            model.for_each_process(|process, _| process.invalidate());
        }
        self.screen_early_rows();
        if self.decisions == 0 {
            self.pace.plan(&self.model, [0.0; 3], self.now);
        }
    }

    /// Drops the oldest rows, after saving what they say of the gain.
    fn make_room(&mut self) {
        self.carry_gain_forward();
        let evidence = &mut self.model.evidence;
        evidence.drop_oldest(evidence.capacity / 4);
        self.model.for_each_process(|process, _| process.invalidate());
    }
}
