//! The chance of a failure, a skip, a spike or a dip, as it depends on the point.
//!
//! Three models compete for each kind of event, weighted by how well they have forecast: the chance is
//! the same everywhere, it is that of the nearest rows, or it varies smoothly.

use std::iter::zip;

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::summary::{Event, Mean, Summary};
use super::{Constants, Mechanism};

/// The most evidence, in nats, that counts for a model, so that it can still be overturned.
const MOST_EVIDENCE: f64 = 12.0;
/// The most that counts against the smooth model: rows from one place say little of the others.
const MOST_AGAINST_SMOOTH: f64 = 2.0;
/// Spikes that add over this many ranges of the ordinary losses to the mean look like faulty readings,
const PLAUSIBLE_RANGES: f64 = 15.0;
/// and need up to this much evidence before they are taken to depend on the point.
const MOST_SUSPICION: f64 = 7.0;

/// A number for the nearest and for the smooth model.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct ByModel {
    nearest: f64,
    smooth: f64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Hazard {
    /// For each kind of event, the models' log likelihoods less that of the uniform one.
    log_odds: [ByModel; 4],
}

/// What events add to the mean loss at a point, less what they add everywhere.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Risk {
    pub cost: f64,
    /// The part of the cost that is due to the chance of spikes and dips, and its standard deviation.
    pub spikes: f64,
    pub deviation: f64,
    /// What the spikes of the nearest rows would add, if the point shared them.
    pub spikes_nearby: f64,
    /// How much less the cost may turn out to be.
    pub upside: f64,
    /// The chance of trouble that the point itself brings about.
    pub chance: f64,
}

/// What is believed of one kind of event.
#[derive(Debug, Clone, Copy, Default)]
struct Belief {
    count: f64,
    rate: f64,
    weight: ByModel,
    cost: ByModel,
}

/// The hazards as they stand, ready to be evaluated at many points.
pub(super) struct Risks<'a> {
    evidence: &'a Evidence,
    beliefs: [Belief; 4],
}

impl Hazard {
    /// Scores the models on a row that is not yet in the evidence.
    pub fn score(
        &mut self,
        evidence: &Evidence,
        constants: &Constants,
        point: &[f64],
        row: &Summary,
    ) {
        // Until something has worked, trouble everywhere fits every model.
        let Some(risks) = self.risks(evidence, constants).filter(|_| evidence.loss_rows > 0) else {
            return;
        };
        let (chances, _) = risks.chances(point);
        for (kind, odds) in self
            .log_odds
            .iter_mut()
            .enumerate()
            .filter(|&(kind, _)| risks.beliefs[kind].count > 0.0)
        {
            let (rate, events) = (risks.beliefs[kind].rate, row.events[kind].count);
            let likelihood =
                |chance: f64| events * chance.ln() + (row.trials - events) * (1.0 - chance).ln();
            // Even a sure model is allowed an accident.
            let gain = |chance: f64| likelihood(0.9 * chance + 0.1 * rate) - likelihood(rate);
            odds.nearest =
                (odds.nearest + gain(chances[kind].nearest)).clamp(-MOST_EVIDENCE, MOST_EVIDENCE);
            odds.smooth = (odds.smooth + gain(chances[kind].smooth))
                .clamp(-MOST_AGAINST_SMOOTH, MOST_EVIDENCE);
        }
    }

    /// Whether skips have been shown to come wherever the point is.
    pub fn are_skips_random(&self) -> bool {
        self.log_odds[Event::Skip as usize].nearest < -MOST_EVIDENCE / 2.0
    }

    /// None while the evidence holds no event.
    pub fn risks<'a>(&self, evidence: &'a Evidence, constants: &Constants) -> Option<Risks<'a>> {
        let has_events = |row: &Summary| row.loss.count < row.time.count;
        if !evidence.summaries.iter().any(has_events) {
            return None;
        }
        let mut all = Summary::default();
        evidence.summaries.iter().for_each(|row| all.merge(row));
        let ranges = [evidence.range(), all.loss.value.abs()];
        let range = ranges.into_iter().find(|range| range.is_normal()).unwrap_or(1.0);
        let (lost_round, knobs) =
            (constants.failure_cost * range, evidence.layout.knobs.len() as f64);
        let belief = |(event, (Mean { value, count }, log_odds)): (Event, (Mean, ByModel))| {
            let rate = count / (all.trials + 1.0);
            let (size, most) = (value - all.loss.value, PLAUSIBLE_RANGES * range / rate);
            let suspicion = (size / most).powi(2).ln_1p().min(MOST_SUSPICION);
            // A failure is blamed on its point at once. A skip or a spike may well have had another cause.
            let (prior, cost) = match event {
                Event::Failure => ([3.0, 0.0], [lost_round; 2]),
                Event::Skip => ([0.0, -3.0], [lost_round; 2]),
                Event::Spike | Event::Dip => {
                    ([-0.5, -suspicion], [lost_round, most].map(|most| size.min(most).max(-most)))
                }
            };
            let nearest = (prior[0] + log_odds.nearest).exp();
            // Few events cannot show a trend, and each knob multiplies the places to look for one.
            let enough = 1.0 / (1.0 + (0.5 * 6f64.powf(knobs.min(4.0)) / count).powi(2));
            let smooth = constants
                .if_used(Mechanism::SmoothHazard, enough * (prior[1] + log_odds.smooth).exp());
            let total = 1.0 + nearest + smooth;
            let weight = ByModel { nearest: nearest / total, smooth: smooth / total };
            Belief { count, rate, weight, cost: ByModel { nearest: cost[0], smooth: cost[1] } }
        };
        let mut beliefs = zip(Event::ALL, zip(all.events, self.log_odds)).map(belief);
        Some(Risks {
            evidence,
            beliefs: std::array::from_fn(|_| beliefs.next().unwrap_or_default()),
        })
    }
}

impl Risks<'_> {
    /// Each kind's chance, and the number of rounds that the smooth ones rest on.
    fn chances(&self, point: &[f64]) -> ([ByModel; 4], f64) {
        let knobs = point.len() as f64;
        let bandwidth = 0.4 * knobs.sqrt();
        // Shepard's interpolation, with a success imagined at a distance so that no trouble is blamed on far points.
        let mut total = ByModel { nearest: (0.1 * knobs).powi(-2), smooth: 0.0 };
        let mut sums = [ByModel::default(); 4];
        for row in self.evidence.rows() {
            let squared = self.evidence.layout.squared_distance(point, row.point());
            let (closeness, weight) =
                ((squared + 1e-18).powi(-2), (1.0 + squared / bandwidth).powi(-3));
            total.nearest += closeness;
            total.smooth += weight * row.summary.trials;
            for (sum, events) in
                zip(&mut sums, row.summary.events).filter(|(_, events)| events.count > 0.0)
            {
                sum.nearest += closeness * events.count / row.summary.trials;
                sum.smooth += weight * events.count;
            }
        }
        for (sum, Belief { rate, .. }) in zip(&mut sums, self.beliefs) {
            // The smooth estimate is drawn towards the overall rate with the weight of one event.
            let smooth = rate * (sum.smooth + 1.0) / (rate * total.smooth + 1.0);
            *sum = ByModel { nearest: sum.nearest / total.nearest, smooth };
        }
        (sums, total.smooth)
    }

    /// The risk at a point, in multiples of `unit`.
    pub fn at(&self, point: &[f64], unit: f64) -> Risk {
        let ((chances, support), mut risk) = (self.chances(point), Risk::default());
        for (event, (belief, chance)) in zip(Event::ALL, zip(self.beliefs, chances)) {
            let Belief { count, rate, weight, cost } = belief;
            if count == 0.0 {
                continue;
            }
            let smooth = weight.smooth * cost.smooth / unit * (chance.smooth - rate);
            risk.cost += weight.nearest * cost.nearest / unit * chance.nearest + smooth;
            if event != Event::Dip {
                risk.chance += weight.nearest * chance.nearest;
            }
            if matches!(event, Event::Spike | Event::Dip) {
                let deviation = weight.smooth * (cost.smooth / unit).abs() * rate
                    / (rate * support + 1.0).sqrt();
                risk.spikes += smooth;
                risk.spikes_nearby += weight.nearest * cost.smooth.max(0.0) / unit * chance.nearest;
                risk.deviation = risk.deviation.hypot(deviation);
                // A rate elsewhere may be several times as high, but can fall no lower than zero.
                let room = if event == Event::Dip { 3.0 } else { 1.0 };
                risk.upside += room * deviation;
            }
        }
        risk
    }
}
