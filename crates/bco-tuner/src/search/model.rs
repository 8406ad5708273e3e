//! The evidence, with the models of the loss, the limited metrics and the hazards that are fitted to it.

use std::iter::{once, zip};

use bco_core::{Result, check};
use serde::{Deserialize, Serialize};

use super::buffer::Buffer;
use super::evidence::Evidence;
use super::hazard::{Hazard, Risk};
use super::process::{LANES, Lanes, Prediction, Process, Situation};
use super::{Constants, Mechanism};

/// A point is tried if each limit holds with this many standard deviations to spare.
const LIMIT_MARGIN: f64 = 3.0;
/// A point is not recommended if it has this chance of bringing trouble about.
const UNSAFE_CHANCE: f64 = 0.3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Model {
    pub constants: Constants,
    pub evidence: Evidence,
    pub loss: Process,
    /// Each limit, with the process of its metric.
    pub limits: Vec<(f64, Process)>,
    pub hazard: Hazard,
    /// Whether the rows are about as likely if the knobs do nothing. It is known only while a gain is judged.
    #[serde(skip)]
    pub may_be_inert: bool,
    /// Scratch space for two points.
    #[serde(skip)]
    pub pair: Buffer<f64>,
}

/// How points are ranked. The default ranks them by their expected loss.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Criterion {
    /// The weight of the uncertainty in the ordinary loss, and in what spikes and dips add.
    pub optimism: f64,
    pub spike_optimism: f64,
    /// The standard deviation that the next row's noise will have.
    pub noise: f64,
}

impl Model {
    pub fn check(&self) -> Result<()> {
        self.evidence.check()?;
        check::length("the limits", &self.limits, self.evidence.layout.metrics)?;
        let mut processes = once(&self.loss).chain(self.limits.iter().map(|(_, process)| process));
        processes.try_for_each(|process| process.check(&self.evidence))
    }

    /// Calls `action` with each process and the evidence.
    pub fn for_each_process(&mut self, mut action: impl FnMut(&mut Process, &Evidence)) {
        let processes =
            once(&mut self.loss).chain(self.limits.iter_mut().map(|(_, process)| process));
        processes.for_each(|process| action(process, &self.evidence));
    }

    /// Drops all rows but the newest, and what was fitted to them.
    pub fn keep_newest(&mut self, rows: usize) {
        self.evidence.drop_oldest(self.evidence.len().saturating_sub(rows));
        (self.evidence.widest, self.evidence.has_accepted_dips) = (0.0, false);
        self.for_each_process(|process, _| process.restart());
    }

    /// The ordinary loss and the risk at up to sixteen points, in the warped units of the loss.
    pub fn predict(
        &mut self,
        situation: &Situation<'_>,
        points: &[f64],
        needs_deviations: bool,
    ) -> (Prediction, [Risk; LANES]) {
        let (layout, mut risks) = (&self.evidence.layout, [Risk::default(); LANES]);
        if let Some(hazards) = self.hazard.risks(&self.evidence, &self.constants) {
            let points = points.chunks_exact(layout.knobs.len());
            zip(&mut risks, points)
                .for_each(|(risk, point)| *risk = hazards.at(point, self.loss.warp.unit));
        }
        (self.loss.predict(layout, situation, points, needs_deviations), risks)
    }

    /// The same for two points, with the deviations.
    pub fn predict_pair(
        &mut self,
        situation: &Situation<'_>,
        base: &[f64],
        point: &[f64],
    ) -> (Prediction, [Risk; LANES]) {
        let mut pair = std::mem::take(&mut self.pair);
        pair.clear();
        pair.extend(base.iter().chain(point));
        let predicted = self.predict(situation, &pair, true);
        self.pair = pair;
        predicted
    }

    /// By how many typical effects each point breaks the limits, at `margin` standard deviations.
    fn violations(&mut self, situation: &Situation<'_>, points: &[f64], margin: f64) -> Lanes {
        let mut violations = [0.0; LANES];
        // One value gives no scale for a margin.
        let least_rows = if margin > 0.0 { 2 } else { 1 };
        for (limit, process) in
            self.limits.iter_mut().filter(|(_, process)| process.len() >= least_rows)
        {
            // Nor do equal values.
            let margin = if process.is_flat() { 0.0 } else { margin };
            let metric = process.predict(&self.evidence.layout, situation, points, margin > 0.0);
            let limit = process.warp.apply(*limit);
            for (violation, (mean, deviation)) in
                zip(&mut violations, zip(metric.mean, metric.deviation))
            {
                *violation += (mean + margin * deviation - limit).max(0.0) / process.scale();
            }
        }
        violations
    }

    /// Whether `point` is expected to work and to keep the limits.
    pub fn is_safe(&mut self, situation: &Situation<'_>, point: &[f64]) -> bool {
        let risks = self.hazard.risks(&self.evidence, &self.constants);
        risks.is_none_or(|risks| risks.at(point, 1.0).chance < UNSAFE_CHANCE)
            && self.violations(situation, point, 0.0)[0] == 0.0
    }

    /// A lower confidence bound on each point's loss against the first's, with a penalty for breaking a limit.
    pub fn scores(
        &mut self,
        situation: &Situation<'_>,
        points: &[f64],
        criterion: Criterion,
    ) -> Lanes {
        let Criterion { optimism, spike_optimism, noise } = criterion;
        let (loss, risks) = self.predict(situation, points, optimism > 0.0);
        let violations = self.violations(situation, points, LIMIT_MARGIN);
        let (penalty, convexity) =
            (1e3 * self.loss.scale(), self.constants.risk_aversion / self.loss.warp.knee);
        let noise = self.constants.if_used(Mechanism::NoiseOptimism, noise);
        let least_alignment = if self.constants.uses(Mechanism::Alignment) { 0.05 } else { 1.0 };
        std::array::from_fn(|lane| {
            let (deviation, alignment) =
                (loss.difference_deviation[lane], loss.alignment[lane].clamp(least_alignment, 1.0));
            let bonus =
                (deviation * (deviation + noise.min(30.0 * deviation)) * alignment.powi(2)).sqrt();
            let ordinary = loss.mean[lane] + convexity * deviation * deviation - optimism * bonus;
            // The process never learns of a point that always goes wrong, so what it hopes for there must not count.
            let forgone = risks[lane].chance * (loss.mean[0] - ordinary).max(0.0);
            let score = ordinary
                + forgone
                + (risks[lane].cost - spike_optimism * risks[lane].upside)
                + penalty * violations[lane];
            if score.is_nan() { f64::INFINITY } else { score }
        })
    }
}
