//! The figures on which to decide whether to deploy, carry on or stop.

#[cfg(feature = "report")]
mod page;
#[cfg(feature = "report")]
mod plots;

use bco_core::Result;

use crate::ledger::{Ending, Ledger, Record, Store};
use crate::session::{RECENT_ROUNDS, Session};
use crate::strategy::{Domain, Interval, Strategy};
use crate::{Named, Status, Tuner, Value};

/// The most knobs whose effects are estimated, and at how many values of a range.
const EFFECT_LIMIT: usize = 24;
const EFFECT_SAMPLES: usize = 33;

/// The cost of a longer search is estimated from about so many of its rounds.
const COST_SAMPLES: usize = 300;

/// A further gain below this share of the gain so far is not worth more rounds.
const LEAST_FURTHER_GAIN: f64 = 0.02;

/// What a tuner has found, what that cost, and what more rounds may bring. Every amount is in the
/// units of the number told, and is the strategy's estimate of the lasting value.
#[derive(Debug, Clone)]
pub struct Review<'a, S> {
    tuner: &'a Tuner<S>,
    /// The best setting, its gain and the warnings.
    pub status: Status,
    /// The setting against which the gain is measured.
    pub start: Named,
    /// The effects of the knobs that are tuned, or of the 24 that have moved furthest from the start.
    pub effects: Vec<Effect>,
    /// What the search has cost, once that can be said.
    pub cost: Option<Cost>,
    /// Whether more rounds are likely to pay, once that can be said.
    pub further_tuning: Option<FurtherTuning>,
}

/// How much worse a round is than at the best setting when one knob differs from it.
#[derive(Debug, Clone, PartialEq)]
pub struct Effect {
    /// The name of the knob. Others move too only as far as the relations need.
    pub knob: String,
    /// Its options, or values across its range, each with how much worse it is.
    pub curve: Vec<(Value, Interval)>,
    /// How much worse its value at the start is, if the relations allow that.
    pub at_start: Option<Interval>,
}

/// What the rounds that were played and measured have cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cost {
    /// How many there were.
    pub rounds: u64,
    /// How much worse they were in all than staying at the start. It is negative once the search has paid.
    pub against_start: f64,
    /// How many rounds at the best setting make up for a positive cost, if a gain has been detected.
    pub rounds_to_repay: Option<f64>,
}

/// What more rounds are expected to gain, and to cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FurtherTuning {
    /// How much better than at the best setting a round can be expected to get.
    pub further_gain: f64,
    /// How much worse than at the best setting the recent rounds were, on average.
    pub probing_cost: f64,
    /// Whether the further gain exceeds the cost of probing, and is not negligible beside the gain so far.
    pub is_likely_to_pay: bool,
}

impl<S: Strategy> Tuner<S> {
    /// The figures of a report, for a context. What it leaves out is as last seen.
    pub fn review(&self, context: &[(String, Value)]) -> Result<Review<'_, S>> {
        let (session, status) = (&self.session, self.status_in(context)?);
        let rounds = measured_rounds(&*self.ledger.all()?);
        let records = |step: usize, from: usize| -> Vec<Record> {
            rounds[from..]
                .iter()
                .step_by(step)
                .filter_map(|&round| self.ledger.record(round))
                .collect()
        };
        let sample = records(rounds.len().div_ceil(COST_SAMPLES).max(1), 0);
        let cost =
            mean_excess(session, &sample, |_| session.definition.start.clone()).map(|mean| {
                let against_start = mean * rounds.len() as f64;
                let gain = status.gain.filter(|_| status.effect_detected && against_start > 0.0);
                let rounds_to_repay = gain.map(|gain| (against_start / gain.estimate).ceil());
                Cost { rounds: rounds.len() as u64, against_start, rounds_to_repay }
            });
        let recent = records(1, rounds.len().saturating_sub(RECENT_ROUNDS));
        let probing_cost = mean_excess(session, &recent, |context| session.recommend(context).0);
        let further_tuning = status.further_gain.zip(probing_cost).map(|(further_gain, cost)| {
            let negligible = LEAST_FURTHER_GAIN * status.gain.map_or(0.0, |gain| gain.estimate);
            let probing_cost = cost.max(0.0);
            FurtherTuning {
                further_gain,
                probing_cost,
                is_likely_to_pay: further_gain > probing_cost.max(negligible),
            }
        });
        let start = session.space.columns.knobs.named(session.definition.start.clone());
        Ok(Review {
            tuner: self,
            effects: effects(session, &status),
            status,
            start,
            cost,
            further_tuning,
        })
    }
}

impl<S: Strategy> Review<'_, S> {
    /// The tuner that is reviewed.
    pub fn tuner(&self) -> &Tuner<S> {
        self.tuner
    }
}

fn measured_rounds(ledger: &Ledger) -> Vec<i64> {
    let measured = ledger
        .entries()
        .iter()
        .filter(|entry| entry.import == 0 && entry.ending == Ending::Measured);
    measured.map(|entry| entry.round).collect()
}

/// How much worse `records` were on average than the setting that `base` gives for each one's context.
fn mean_excess<S: Strategy>(
    session: &Session<S>,
    records: &[Record],
    base: impl Fn(&[f64]) -> Vec<f64>,
) -> Option<f64> {
    let mut sum = 0.0;
    for alike in records.chunk_by(|a, b| a.context == b.context) {
        let (context, space) = (&alike[0].context, &session.space);
        let points: Vec<_> = alike.iter().map(|record| space.point(&record.applied)).collect();
        let excesses =
            session.learnt.strategy.compare(context, &space.point(&base(context)), &points)?;
        sum += excesses.iter().map(|excess| excess.estimate).sum::<f64>();
    }
    (!records.is_empty()).then(|| sum / records.len() as f64)
}

fn effects<S: Strategy>(session: &Session<S>, status: &Status) -> Vec<Effect> {
    let (mut space, best, start) =
        (session.space.clone(), status.best.numbers(), &session.definition.start);
    let base = space.point(best);
    let mut knobs: Vec<usize> = (0..best.len()).filter(|&knob| !space.is_frozen(knob)).collect();
    let distance = |knob: usize| (base[knob] - space.position(knob, start[knob])).abs();
    knobs.sort_by(|&a, &b| distance(b).total_cmp(&distance(a)));
    knobs.truncate(EFFECT_LIMIT);
    knobs.sort_unstable();

    let effect = |knob: usize| {
        let mut values = space.samples(knob, EFFECT_SAMPLES);
        values.push(best[knob]);
        values.sort_by(f64::total_cmp);
        values.dedup();
        let mut point_at =
            |value| space.varied(best, knob, value).map(|setting| space.point(&setting));
        let (values, mut points): (Vec<f64>, Vec<_>) =
            values.into_iter().filter_map(|value| Some((value, point_at(value)?))).unzip();
        points.extend(point_at(start[knob]));
        let mut excesses =
            session.learnt.strategy.compare(status.context.numbers(), &base, &points)?.into_iter();
        let field = &space.columns.knobs.list[knob];
        let curve = values
            .into_iter()
            .filter_map(|value| field.value(value))
            .zip(excesses.by_ref())
            .collect();
        Some(Effect { knob: field.name.clone(), curve, at_start: excesses.next() })
    };
    knobs.into_iter().filter_map(effect).collect()
}
