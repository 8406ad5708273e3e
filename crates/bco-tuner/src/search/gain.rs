//! The gain on the start, which must outlive the rows that measured the start.

use serde::{Deserialize, Serialize};

use super::LocalSearch;
use super::evidence::{MANY_KNOBS, is_same_point};
use super::model::{Criterion, Model};
use super::process::{Prior, Situation};
use super::summary::Mean;
use crate::strategy::{Domain, Interval};

/// The rows with a loss that are needed before any difference is stated.
const LEAST_ROWS: usize = 8;
/// The share of a difference by which the model may be wrong, however sure it is.
const MODEL_ERROR: f64 = 0.1;
/// The evidence, in nats, that the knobs have any effect, without which no gain is claimed.
const EFFECT_EVIDENCE: f64 = 4.0;
/// A gain is carried forward only while the level wanders by less than this share of it.
const STILL_SHARE: f64 = 0.02;
/// The start is measured again once the search has cost as much as this many holds there.
const START_PRICE: f64 = 15.0;

/// An estimated difference of two lasting losses, in their own units, and how far its 95% interval
/// reaches below and above it.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Difference {
    pub estimate: f64,
    below: f64,
    pub above: f64,
}

impl Difference {
    fn within(estimate: f64, reach: f64) -> Self {
        Self { estimate, below: reach, above: reach }
    }

    /// The sum of two independent ones.
    fn plus(self, other: Self) -> Self {
        let (below, above) = (self.below.hypot(other.below), self.above.hypot(other.above));
        Self { estimate: self.estimate + other.estimate, below, above }
    }

    pub fn is_positive(self) -> bool {
        self.estimate > self.below
    }

    pub fn interval(self) -> Interval {
        Interval {
            estimate: self.estimate,
            low: self.estimate - self.below,
            high: self.estimate + self.above,
        }
    }
}

impl Model {
    /// Calls `judge` with the loss under its sceptical prior, which every claim of a gain must use.
    pub(super) fn sceptically<T>(&mut self, judge: impl FnOnce(&mut Self) -> T) -> T {
        // A context moves the best point to and fro, which no slow drift can pass for.
        if !self.evidence.layout.context.is_empty() {
            return judge(self);
        }
        let [null, misfit] =
            [Prior::Null, Prior::Sceptical].map(|prior| self.loss.set_prior(&self.evidence, prior));
        self.may_be_inert = null - misfit < EFFECT_EVIDENCE;
        let verdict = judge(self);
        self.loss.set_prior(&self.evidence, Prior::Search);
        self.may_be_inert = false;
        verdict
    }

    /// How much higher the lasting loss is at `point` than at `base`.
    pub(super) fn excess(
        &mut self,
        situation: &Situation<'_>,
        base: &[f64],
        point: &[f64],
    ) -> Option<Difference> {
        let rows = self.evidence.loss_rows;
        if rows < LEAST_ROWS || base == point {
            return (rows >= LEAST_ROWS).then(Difference::default);
        }
        let ((loss, [at_base, at_point, ..]), warp) =
            (self.predict_pair(situation, base, point), self.loss.warp);
        // Wider than 1.96, since the hyperparameters were fitted to these rows, and the best of many
        // points flatters itself, the more so with many knobs.
        let deviations = 2.3 + 0.15 * (base.len().min(MANY_KNOBS) as f64).ln() + 10.0 / rows as f64;
        let at = |deviations: f64| {
            warp.extrapolate(loss.mean[1] + deviations * loss.difference_deviation[1])
                - warp.extrapolate(loss.mean[0])
        };
        // However sure the model is, no more is claimed than the losses have shown.
        let shown = if self.may_be_inert { 0.0 } else { self.evidence.shown_difference() };
        let estimate = at(0.0).min(self.evidence.range()).max(-self.evidence.range());
        let ordinary = Difference {
            estimate,
            below: estimate - at(-deviations).min(shown),
            above: at(deviations).max(-shown) - estimate,
        };
        // Spikes near the better point count against it, but a cliff near the other is no gain.
        let spikes = at_point.spikes
            - at_base.spikes
            - (at_base.spikes_nearby - at_point.spikes_nearby).max(0.0);
        let events = Difference::within(
            warp.unit * spikes,
            deviations * warp.unit * at_base.deviation.hypot(at_point.deviation),
        );
        let sum = ordinary.plus(events).plus(Difference::within(0.0, MODEL_ERROR * at(0.0).abs()));
        (sum.estimate + sum.below + sum.above).is_finite().then_some(sum)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Baseline {
    /// A point that the present rows cover, and its gain on the start.
    anchor: Vec<f64>,
    gain: Difference,
    /// The point that is recommended until another beats it: the start, or one found earlier.
    pub fallback: Vec<f64>,
    /// The last point whose gain was clear.
    proven: Vec<f64>,
}

impl Baseline {
    pub fn new(start: &[f64], fallback: &[f64]) -> Self {
        Self {
            anchor: start.to_vec(),
            gain: Difference::default(),
            fallback: fallback.to_vec(),
            proven: fallback.to_vec(),
        }
    }

    /// Forgets the gain. The last point that had a clear one becomes the one to beat.
    pub fn forget_gain(&mut self, start: &[f64]) {
        self.fallback.copy_from_slice(&self.proven);
        self.anchor.copy_from_slice(start);
        self.gain = Difference::default();
    }

    /// Forgets that point too.
    pub fn restart(&mut self, start: &[f64]) {
        self.proven.copy_from_slice(start);
        self.forget_gain(start);
    }

    pub fn points(&self) -> [&Vec<f64>; 3] {
        [&self.anchor, &self.fallback, &self.proven]
    }

    /// How much lower the lasting loss is at `point` than at the start: directly, while rows of the
    /// start are left, and otherwise by way of the anchor.
    pub fn gain_at(
        &self,
        model: &mut Model,
        situation: &Situation<'_>,
        start: &[f64],
        point: &[f64],
    ) -> Option<Difference> {
        if model.evidence.has_measured(start) {
            return model.excess(situation, point, start);
        }
        model.excess(situation, point, &self.anchor).map(|gain| gain.plus(self.gain))
    }

    /// Moves the anchor to `best`, so that the rows always cover it, and the fallback too if it is beaten.
    fn advance(
        &mut self,
        model: &mut Model,
        situation: &Situation<'_>,
        start: &[f64],
        best: &[f64],
    ) {
        if self.fallback != start
            && model.excess(situation, best, &self.fallback).is_some_and(Difference::is_positive)
        {
            self.fallback.copy_from_slice(best);
        }
        let gain = self.gain_at(model, situation, start, best).filter(|gain| gain.is_positive());
        self.anchor.copy_from_slice(if gain.is_some() { best } else { start });
        self.gain = gain.unwrap_or_default();
        if gain.is_some() {
            self.proven.copy_from_slice(best);
        }
    }
}

/// The domain of the points that were played.
struct Played;

impl Domain for Played {
    fn project(&mut self, _: &mut [f64]) -> bool {
        true
    }
}

impl LocalSearch {
    /// The time and replica of the newest row, in `context`.
    pub(super) fn present<'a>(&self, context: &'a [f64]) -> Situation<'a> {
        Situation {
            time: self.now,
            replica: self.model.evidence.summaries.last().map_or(0, |row| row.replica),
            context,
        }
    }

    /// Whether the start should be measured again.
    pub(super) fn is_start_due(&mut self, situation: &Situation<'_>) -> bool {
        let Self { model, baseline, start, centre, .. } = self;
        let gain = model.sceptically(|model| baseline.gain_at(model, situation, start, centre));
        let clear_gain = gain.filter(|gain| gain.is_positive());
        if clear_gain.is_some() {
            self.baseline.proven.copy_from_slice(&self.centre);
        }
        // Even a clear gain may be a drift that the model has not noticed, until the start is seen again.
        let price = START_PRICE * (self.pace.wait + self.pace.span) as f64;
        let is_in_doubt = |gain: Difference| {
            !self.model.loss.has_moving_level() && self.cost_since_start() > price * gain.estimate
        };
        clear_gain.is_none_or(is_in_doubt) && self.model.is_safe(situation, &self.start)
    }

    /// What the rows since the start's last one have lost beyond the level of the latest few.
    fn cost_since_start(&self) -> f64 {
        let rows = self
            .model
            .evidence
            .rows()
            .rev()
            .take_while(|row| !is_same_point(row.point(), &self.start));
        let losses = rows
            .filter(|row| row.summary.time.value >= 0.0)
            .map(|row| row.summary.loss)
            .filter(|loss| loss.count > 0.0);
        let level = losses.clone().take(5).map(|loss| loss.value).collect::<Mean>().value;
        losses.map(|loss| loss.count * (loss.value - level)).sum()
    }

    /// Saves what the rows say of the gain, before the oldest of them go.
    pub(super) fn carry_gain_forward(&mut self) {
        // With a context there is no one gain to carry, so the start is measured again instead.
        if !self.model.evidence.layout.context.is_empty() {
            return;
        }
        self.model.for_each_process(|process, evidence| {
            process.update(evidence, &self.centre, true);
        });
        let situation = &self.present(&[]);
        let Self { model, baseline, start, centre, .. } = self;
        self.acquisition.best_measured(
            model,
            &mut Played,
            (situation, Criterion::default()),
            0,
            centre,
        );
        model.sceptically(|model| baseline.advance(model, situation, start, centre));
        // Where the level wanders the best point may too, so the start's loss need not stay what it was.
        if model.loss.wander() > STILL_SHARE * baseline.gain.estimate {
            baseline.forget_gain(start);
        }
    }
}
