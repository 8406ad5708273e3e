//! A Gaussian process for the loss, or for one metric, over the rows of the evidence.

mod cholesky;
mod cycle;
mod fit;
mod frame;
mod hyperparameters;
mod kernel;
mod lanes;
mod posterior;
mod terms;
#[cfg(test)]
mod tests;
mod warp;

use bco_core::{Result, check};
use serde::{Deserialize, Serialize};

use super::buffer::Buffer;
use super::evidence::{Evidence, Layout, Row};
use super::summary::Mean;
use super::{Constants, Mechanism};
use crate::strategy::Domain;
use frame::Frame;
use hyperparameters::{Hyperparameters, Name};
use kernel::{Kernel, Site};
pub(super) use lanes::{LANES, Lanes};
use posterior::Posterior;
pub(super) use posterior::Prediction;
pub(super) use terms::Prior;
use terms::Terms;
use warp::Warp;

/// A fit is due when this share of the rows is new.
const STALE_SHARE: f64 = 0.15;
/// The most rows without a value that the variances allow for.
pub(super) const MOST_AWAITED: usize = 32;

/// The time, replica and context that a prediction is for.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a> {
    pub time: f64,
    pub replica: usize,
    pub context: &'a [f64],
}

/// How far a row lay above its forecast: in standard deviations, and in the units of its value.
#[derive(Debug, Clone, Copy)]
pub(super) struct Miss {
    pub score: f64,
    pub size: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Process {
    /// The metric that is modelled, or none for the loss.
    metric: Option<usize>,
    constants: Constants,
    period_hint: Option<f64>,
    expected: Hyperparameters,
    hyper: Hyperparameters,
    frame: Frame,
    /// What the frame will take as its coarseness at the next fit.
    coarseness: Vec<f64>,
    pub warp: Warp,
    /// How many rows of the evidence have been taken in, and how many of those since the last fit.
    seen: usize,
    unfitted: usize,
    is_fitted: bool,
    /// The rest follows from the above and the evidence, once it is current.
    #[serde(skip)]
    is_current: bool,
    #[serde(skip)]
    prior: Prior,
    #[serde(skip)]
    posterior: Posterior,
    #[serde(skip)]
    log_jacobian: f64,
    #[serde(skip)]
    scratch: Buffer<f64>,
}

impl Process {
    pub fn new(
        evidence: &Evidence,
        metric: Option<usize>,
        constants: Constants,
        is_memory_declared: bool,
        period_hint: Option<f64>,
    ) -> Self {
        let layout = &evidence.layout;
        let expected =
            Hyperparameters::expected(&constants, layout.knobs.len(), is_memory_declared);
        Self {
            metric,
            constants,
            period_hint,
            expected,
            hyper: expected,
            frame: Frame::new(layout),
            coarseness: vec![0.0; layout.knobs.len()],
            warp: Warp::default(),
            seen: 0,
            unfitted: 0,
            is_fitted: false,
            is_current: false,
            prior: Prior::default(),
            posterior: Posterior::with_capacity(layout, evidence.capacity + MOST_AWAITED),
            log_jacobian: 0.0,
            scratch: Buffer::with_capacity(cycle::SUMS_PER_ROW * evidence.capacity),
        }
    }

    /// The bytes of its tables.
    pub fn footprint(layout: &Layout, rows: usize) -> usize {
        let (inputs, width) =
            (rows + MOST_AWAITED + LANES, Kernel::widths(layout).iter().sum::<usize>());
        size_of::<f64>() * ((inputs + LANES) * width + inputs * inputs / 2)
    }

    pub fn check(&self, evidence: &Evidence) -> Result<()> {
        check::count("the number of rows modelled", self.seen, 0, evidence.len())?;
        check::count("the number of rows since a fit", self.unfitted, 0, self.seen)?;
        let needed = self.metric.map_or(0, |index| index.saturating_add(1));
        check::count("the number of metrics", evidence.layout.metrics, needed, usize::MAX)?;
        check::length("the knobs' steps", &self.coarseness, evidence.layout.knobs.len())?;
        self.frame.check(&evidence.layout)
    }

    /// Forgets the hyperparameters.
    pub fn restart(&mut self) {
        (self.hyper, self.is_fitted) = (self.expected, false);
        self.frame.relevance.fill(0.0);
        self.invalidate();
    }

    /// Notes that rows have changed or gone, so that the next update is a fit.
    pub fn invalidate(&mut self) {
        (self.seen, self.unfitted, self.is_current) = (0, 0, false);
    }

    fn value(&self, row: Row<'_>) -> Mean {
        self.metric.map_or(row.summary.loss, |index| row.metric(index))
    }

    /// The number of rows with a value.
    pub fn len(&self) -> usize {
        self.posterior.len()
    }

    /// The warped units in the standard deviation of a typical effect.
    pub fn scale(&self) -> f64 {
        self.posterior.scale
    }

    /// The standard deviation of a round's noise, in warped units.
    pub fn noise(&self) -> f64 {
        self.scale() * self.posterior.kernel.terms.noise.sqrt()
    }

    /// The standard deviation of one round about the mean of so many.
    pub fn scatter(&self, rounds: f64) -> f64 {
        self.scale() * self.posterior.kernel.terms.scatter(rounds).sqrt()
    }

    /// The weight of each memory filter in the point that the system feels.
    pub fn filter_weights(&self) -> [f64; 3] {
        self.posterior.kernel.terms.filter_weights
    }

    /// The standard deviation of the level's movement within the rows, besides any cycle, in the
    /// units of the values.
    pub fn wander(&self) -> f64 {
        self.warp.unit * self.scale() * self.posterior.kernel.terms.season.sqrt()
    }

    /// Whether the level changes with time.
    pub fn has_moving_level(&self) -> bool {
        self.hyper.is_on(Name::Season) || self.hyper.is_on(Name::Cycle)
    }

    /// Whether the rows have no two values that differ.
    pub fn is_flat(&self) -> bool {
        self.frame.is_flat
    }

    /// The length in the knobs' coordinates that the model takes for one.
    pub fn unit(&self) -> f64 {
        self.frame.unit
    }

    /// Takes in new rows under the present hyperparameters, and says how far off the last of them was.
    pub fn take_in(&mut self, evidence: &Evidence) -> Option<Miss> {
        if self.seen == 0 || (self.is_current && self.seen == evidence.len()) {
            return None;
        }
        if !self.is_current {
            self.condition_afresh(evidence);
        }
        let (old, scale, seen) = (self.len(), self.scale(), self.seen);
        (self.seen, self.unfitted) = (evidence.len(), self.unfitted + evidence.len() - seen);
        self.condition(evidence, seen);
        self.posterior.solve_weights();
        (old > 0 && self.len() > old).then(|| {
            let score = self.posterior.last_score(scale);
            let warped = self.scratch[self.scratch.len() - 1];
            let forecast = warped - score * scale * self.posterior.factor.deviation(self.len() - 1);
            Miss { score, size: self.warp.invert(warped) - self.warp.invert(forecast) }
        })
    }

    /// Notes how far apart each knob's values lie around `centre`, for the next fit.
    pub fn note_spacing(&mut self, domain: &impl Domain, centre: &[f64]) {
        for (knob, coarseness) in self.coarseness.iter_mut().enumerate() {
            *coarseness = self
                .constants
                .if_used(Mechanism::CoarseSteps, domain.spacing(knob, centre[knob]).min(1.0));
        }
    }

    /// Brings the posterior up to date, with a fit around `centre` if one is due and allowed. Returns
    /// whether it fitted.
    pub fn update(&mut self, evidence: &Evidence, centre: &[f64], may_fit: bool) -> bool {
        let new = (self.unfitted + evidence.len() - self.seen) as f64;
        let is_due = self.seen == 0
            || self.frame.is_flat
            || (may_fit && new >= STALE_SHARE * evidence.len() as f64);
        if is_due {
            self.fit(evidence, centre);
        } else {
            self.take_in(evidence);
        }
        is_due
    }

    /// Conditions the rows under another prior. Returns their negative log likelihood, up to a constant.
    pub fn set_prior(&mut self, evidence: &Evidence, prior: Prior) -> f64 {
        self.prior = prior;
        self.condition_afresh(evidence);
        self.posterior.solve_weights();
        self.posterior.misfit()
    }

    fn condition_afresh(&mut self, evidence: &Evidence) {
        let is_warped = self.constants.uses(Mechanism::Warp);
        self.warp.bend_at(if is_warped { self.hyper.size(Name::Knee) } else { 1e12 });
        let mut terms = Terms::new(&self.hyper, &self.frame, &evidence.layout, &self.constants);
        terms.adopt(self.prior, &self.frame);
        self.posterior.truncate(0);
        self.posterior.kernel.reset(terms, &self.frame, &evidence.layout);
        (self.log_jacobian, self.is_current) = (0.0, true);
        self.condition(evidence, 0);
    }

    fn condition(&mut self, evidence: &Evidence, first_row: usize) {
        self.forget_awaited();
        self.scratch.clear();
        let inertia = self.hyper.inertia();
        for row in (first_row..self.seen).map(|index| evidence.row(index)) {
            let Mean { value, count } = self.value(row);
            if count == 0.0 {
                continue;
            }
            self.posterior.kernel.push(&self.frame, row.layout, row.into(), count);
            // Undoes the carryover: if y = φ·y′ + (1 − φ)·f, then f = y + (y − y′)·φ/(1 − φ).
            let rise = inertia * row.summary.rise.value;
            let warped = self.warp.apply(value + rise);
            self.log_jacobian += self.warp.log_slope(warped);
            if rise != 0.0 {
                self.log_jacobian += (inertia / count).ln_1p();
            }
            self.scratch.push(warped);
        }
        self.posterior.condition(self.scratch.iter().copied());
    }

    /// Lowers the variances as if this row had turned out as forecast. Returns the mean and standard
    /// deviation of that forecast.
    pub fn await_row(&mut self, row: Row<'_>) -> (f64, f64) {
        self.posterior.kernel.push(&self.frame, row.layout, row.into(), row.summary.time.count);
        self.posterior.await_last()
    }

    pub fn forget_awaited(&mut self) {
        self.posterior.truncate(self.len());
    }

    fn push_lasting(&mut self, layout: &Layout, situation: &Situation<'_>, point: &[f64]) {
        let Situation { time, replica, context } = *situation;
        let site =
            Site { point, lags: &[], context, replica, time: Mean { value: time, count: 0.0 } };
        self.posterior.kernel.push(&self.frame, layout, site, f64::INFINITY);
    }

    /// Predicts up to sixteen `points`, which lie one after another.
    pub fn predict(
        &mut self,
        layout: &Layout,
        situation: &Situation<'_>,
        points: &[f64],
        needs_deviations: bool,
    ) -> Prediction {
        points
            .chunks_exact(layout.knobs.len())
            .for_each(|point| self.push_lasting(layout, situation, point));
        self.posterior.predict(needs_deviations)
    }

    /// Sets `out` to the gradient of the predicted mean, divided by the [scale](Self::scale).
    pub fn gradient(
        &mut self,
        layout: &Layout,
        situation: &Situation<'_>,
        point: &[f64],
        out: &mut [f64],
    ) {
        self.push_lasting(layout, situation, point);
        let Posterior { kernel, weights, .. } = &mut self.posterior;
        kernel.gradient(&self.frame, layout, weights, out);
        kernel.truncate(kernel.len() - 1);
    }
}
