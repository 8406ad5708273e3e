//! Chooses the next point, and plans its hold.

use std::cmp::Ordering;
use std::iter::zip;

use bco_core::{Stream, child_seed};

use super::acquisition::Goal;
use super::evidence::{Row, is_same};
use super::model::{Criterion, Model};
use super::process::{LANES, MOST_AWAITED, Situation};
use super::record::Waiting;
use super::replica::{Forecast, Hold, Normal};
use super::summary::{Event, Mean, Summary};
use super::{LocalSearch, Mechanism};
use crate::strategy::{Domain, Round};

/// While no gain is clear, the start is measured again after this many decisions.
const START_INTERVAL: u64 = 20;
/// It is also measured again if this many first losses only fall, or only rise.
const WARM_UP_ROWS: usize = 6;

/// The expected loss, with the benefit of the doubt for places where spikes may be rarer.
const EXPECTED: Criterion = Criterion { optimism: 0.0, spike_optimism: 1.5, noise: 0.0 };

/// The most rounds that are measured to see whether a surprise lasts.
const CHECK: u64 = 2;

impl LocalSearch {
    pub(crate) fn is_holding(&self, round: Round<'_>) -> bool {
        let replica = &self.replicas[round.replica];
        replica.hold.rounds_left > 0
            && (is_same(&replica.context, round.context) || replica.age <= replica.hold.wait)
    }

    /// Begins a hold, and sets `point` to its point.
    pub(super) fn decide(&mut self, domain: &mut impl Domain, round: Round<'_>, point: &mut [f64]) {
        let situation =
            Situation { time: round.time as f64, replica: round.replica, context: round.context };
        self.watch_for_backlog();
        point.copy_from_slice(&self.centre);
        if domain.project(point) {
            self.centre.copy_from_slice(point);
        }
        self.model.for_each_process(|process, _| process.note_spacing(domain, &self.centre));
        let has_fitted = self.update_model();
        self.pace.plan(&self.model, self.model.loss.filter_weights(), self.now.max(situation.time));

        // A replay leaves the centre where it was at first.
        if self.decisions == 0 {
            self.acquisition.best_measured(
                &mut self.model,
                domain,
                (&situation, EXPECTED),
                0,
                &mut self.centre,
            );
            point.copy_from_slice(&self.centre);
        }
        let most_rounds = self.point_to_repeat(domain, &situation, point);
        if most_rounds.is_none() {
            // Older rows need ranking again only under a new fit or a new context.
            let recent = self.model.evidence.len().saturating_sub(LANES - 1);
            let first_row = if has_fitted || !round.context.is_empty() { 0 } else { recent };
            self.acquisition.best_measured(
                &mut self.model,
                domain,
                (&situation, EXPECTED),
                first_row,
                &mut self.centre,
            );
            self.await_waiting_rounds();
            self.probe(domain, &situation, point);
        }
        self.decisions = self.decisions.wrapping_add(1);
        self.plan_hold(&situation, self.pace.span.min(most_rounds.unwrap_or(u64::MAX)), point);
        self.model.loss.forget_awaited();
    }

    /// Takes in the new rows, and fits the processes that are stale. Returns whether any was.
    pub(super) fn update_model(&mut self) -> bool {
        if let Some(miss) = self.model.loss.take_in(&self.model.evidence) {
            self.note_miss(miss);
        }
        // A fit would explain a suspicious row away before it had been checked.
        let (may_fit, mut has_fitted) = (self.streak.suspicion.is_none(), false);
        self.model.for_each_process(|process, evidence| {
            has_fitted |= process.update(evidence, &self.centre, may_fit);
        });
        has_fitted
    }

    /// If a known point should be measured, says for how many rounds at most, and sets `point` to it
    /// unless it is the centre.
    fn point_to_repeat(
        &mut self,
        domain: &mut impl Domain,
        situation: &Situation<'_>,
        point: &mut [f64],
    ) -> Option<u64> {
        let (evidence, streak) = (&self.model.evidence, self.streak);
        let last = evidence.len().checked_sub(1).map(|last| evidence.row(last));
        let mut go_to = |known: &[f64]| {
            point.copy_from_slice(known);
            domain.project(point)
        };
        let is_chance = self.is_gap(streak.event) && streak.length < self.telling_streak();
        match (streak.event.filter(|_| !is_chance), last) {
            (_, None) => self.waiting.is_empty().then_some(u64::MAX),
            _ if self.backlog.is_suspected() => go_to(&self.start).then_some(u64::MAX),
            (Some(Event::Dip), Some(last)) => {
                let dip = evidence
                    .rows()
                    .rfind(|row| row.summary.events[Event::Dip as usize].count > 0.0);
                go_to(dip.unwrap_or(last).point()).then_some(CHECK)
            }
            (Some(_), _) if evidence.loss_rows == 0 => None,
            (Some(Event::Spike), _) => Some(CHECK),
            // Trouble that goes on at the best point is not the fault of the probe. Trouble that goes on
            // at the start as well is an outage.
            (Some(_), _) => match streak.length.cmp(&self.telling_streak()) {
                Ordering::Less if streak.length < 3 => Some(CHECK),
                Ordering::Equal => go_to(&self.start).then_some(CHECK),
                _ => None,
            },
            _ if streak.suspicion.is_some() => Some(CHECK),
            _ if self.may_be_warming_up() => go_to(&self.start).then_some(CHECK),
            _ => (self.decisions.is_multiple_of(START_INTERVAL)
                && self.is_start_due(situation)
                && go_to(&self.start))
            .then_some(u64::MAX),
        }
    }

    /// Whether the first losses all moved one way, whatever was tried, as they do in a warm-up.
    fn may_be_warming_up(&self) -> bool {
        let rows = &self.model.evidence.summaries;
        let all = |order| {
            rows.windows(2)
                .all(|pair| pair[0].loss.get().partial_cmp(&pair[1].loss.get()) == Some(order))
        };
        rows.len() == WARM_UP_ROWS
            && self.decisions == WARM_UP_ROWS as u64
            && self.model.constants.uses(Mechanism::WarmUpCheck)
            && (all(Ordering::Greater) || all(Ordering::Less))
    }

    /// Keeps probes apart from those whose reports are still to come.
    fn await_waiting_rounds(&mut self) {
        let (evidence, layout) = (&self.model.evidence, &self.model.evidence.layout);
        if evidence.loss_rows == 0 && self.waiting.is_empty() {
            // Nothing has worked yet, so what matters is to try elsewhere.
            evidence.rows().rev().take(MOST_AWAITED - 1).for_each(|row| {
                self.model.loss.await_row(row);
            });
        }
        let rounds = zip(&*self.waiting, self.waiting_values.chunks_exact(layout.width()));
        // A report that is overdue by so much will not come.
        let is_expected =
            |(round, _): &(&Waiting, _)| self.now - round.time < evidence.capacity as f64;
        for (round, values) in rounds.rev().take(MOST_AWAITED - 1).filter(is_expected) {
            self.model.loss.await_row(Row { summary: &round.summary(), values, layout });
        }
    }

    pub(super) fn trust_radius(&self) -> f64 {
        let constants = &self.model.constants;
        let rows = self.model.evidence.len() as f64;
        // On a plateau, only distance can bring news.
        let widening =
            1.0 + constants.widening * if self.model.loss.is_flat() { rows } else { rows.ln_1p() };
        // A model that has zoomed in knows nothing of points many of its units away.
        let radius = (constants.radius * widening).min(3.0 * self.model.loss.unit());
        radius * (self.centre.len() as f64).sqrt()
    }

    fn optimism(&self, time: f64) -> f64 {
        let (constants, evidence) = (&self.model.constants, &self.model.evidence);
        let (knobs, rows) = (self.centre.len() as f64, evidence.len() as f64);
        // With no horizon ahead, the run is taken to be half over.
        let horizon = self.horizon.map(|horizon| horizon as f64).filter(|&horizon| time < horizon);
        let left = horizon.map_or(0.5, |horizon| 1.0 - time / horizon);
        let unexplored = knobs * knobs / (4.0 * knobs + rows);
        // Under short probes, a moving level is taken for the effect of the incumbent's own slow moves.
        let boldness = if self.model.loss.has_moving_level() { 2.2 } else { 1.0 };
        constants.optimism * unexplored.powf(0.18) * (2.0 * left).powf(constants.taper) * boldness
    }

    /// Sets `point` to the least lower confidence bound on the difference from the incumbent.
    fn probe(&mut self, domain: &mut impl Domain, situation: &Situation<'_>, point: &mut [f64]) {
        let layout = &self.model.evidence.layout;
        let (generations, further) =
            if layout.has_many_knobs() { (1, 1) } else { (3 + point.len().min(16) / 4, 2) };
        let (centre, radius) = (&self.centre[..], self.trust_radius());
        let goal = Goal { situation, criterion: EXPECTED, centre, radius, generations };
        let stream = &mut Stream::new(child_seed(self.seed, self.decisions));
        point.copy_from_slice(centre);
        self.acquisition.search(
            &mut self.model,
            domain,
            &goal,
            stream,
            Some(&self.incumbent),
            point,
        );
        self.incumbent.copy_from_slice(point);

        let noise = self.model.loss.noise() / (self.pace.span as f64).sqrt();
        let criterion = Criterion { optimism: self.optimism(situation.time), noise, ..EXPECTED };
        let goal = Goal { criterion, generations: generations + further, ..goal };
        self.acquisition.search(&mut self.model, domain, &goal, stream, None, point);
        if self.pace.wait > 0 {
            let (loss, _) = self.model.predict_pair(situation, &self.incumbent, point);
            let cost = (loss.mean[1] - loss.mean[0]).max(loss.difference_deviation[1] / 2.0);
            self.pace.note_probe(self.model.loss.warp.unit * cost);
        }
    }

    /// What to expect of `span` rounds at `point`, after a `wait`.
    fn forecast(
        &mut self,
        situation: &Situation<'_>,
        wait: u64,
        span: u64,
        point: &[f64],
    ) -> Forecast {
        let (lasting, _) = self.model.predict_pair(situation, &self.centre, point);
        let Model { evidence, loss, constants, .. } = &mut self.model;
        let (layout, values) = (&evidence.layout, &mut self.row_values);
        values.clear();
        values.extend_from_slice(point);
        values.resize(layout.width(), 0.0);
        self.replicas[situation.replica].plan_lags(layout, wait..wait + span, values);
        values[layout.context_at()..layout.metrics_at()].copy_from_slice(situation.context);
        let time = Mean {
            value: situation.time + wait as f64 + (span - 1) as f64 / 2.0,
            count: span as f64,
        };
        let summary = &Summary { time, replica: situation.replica, ..Summary::default() };
        let (mean, deviation) = loss.await_row(Row { summary, values, layout });
        // A difference carries the hold's own lags and phase of the cycle over to the centre.
        let at_centre = loss.warp.invert(mean - lasting.mean[1] + lasting.mean[0]);
        let tolerated = match constants.uses(Mechanism::EarlyStopping) {
            true => loss.warp.apply(at_centre + evidence.negligible()),
            false => f64::MAX,
        };
        Forecast {
            expected: Normal { mean, deviation },
            tolerated: Normal { mean: tolerated, deviation: lasting.deviation[0] },
            scatter: loss.scatter(span as f64),
        }
    }

    fn plan_hold(&mut self, situation: &Situation<'_>, span: u64, point: &[f64]) {
        let replica = &self.replicas[situation.replica];
        let wait =
            self.pace.wait.saturating_sub(if replica.point == point { replica.age } else { 0 });
        let forecast = (span > 1).then(|| self.forecast(situation, wait, span, point));
        let replica = &mut self.replicas[situation.replica];
        replica.target.copy_from_slice(point);
        replica.context.copy_from_slice(situation.context);
        replica.hold = Hold { rounds_left: wait + span, wait: self.pace.wait, forecast };
    }
}
