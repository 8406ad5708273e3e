//! How long a point is held, and how many of those rounds are left out while it takes effect.

use std::iter::zip;

use bco_core::{Result, check};
use bco_memory::{Memory, Model as MemoryModel};
use serde::{Deserialize, Serialize};

use super::Mechanism;
use super::evidence::MANY_KNOBS;
use super::model::Model;
use super::summary::Mean;

/// A hold lasts at least this multiple of the cube root of the round.
const LEAST_HOLD: f64 = 0.45;
/// Up to this share of a hold is left out, in case the filters have the memory wrong.
const WAIT_SHARE: f64 = 0.2;

/// How a declared memory, or the lack of one, is allowed for.
pub(super) struct Allowance {
    /// The discounts of the memory filters, if they are to be used.
    pub discounts: Option<[f64; 3]>,
    /// The rounds after a move that are always left out.
    pub wait: u64,
}

impl Allowance {
    pub fn new(memory: Option<&Memory>, knobs: usize) -> Result<Self> {
        let is_filtered = knobs <= MANY_KNOBS;
        let Some(memory) = memory else {
            return Ok(Self { discounts: is_filtered.then_some([0.1, 0.55, 0.85]), wait: 0 });
        };
        memory.check_dimension(knobs)?;
        let rho = match (memory.span(), memory.model()) {
            // Within a window the past may count in any way at all.
            (Some(span), _) => return Ok(Self { discounts: None, wait: span as u64 - 1 }),
            (None, &MemoryModel::Fading { rho, .. }) => rho,
            (None, _) => {
                const LEFT: f64 = 0.05;
                LEFT.powf((memory.truncation_length(LEFT * memory.tail(0))? as f64).recip())
            }
        };
        Ok(match is_filtered {
            true => {
                Self { discounts: Some([rho.powi(3), rho, rho.cbrt().min(1.0 - 1e-12)]), wait: 0 }
            }
            false => Self {
                discounts: None,
                wait: (2.0 * rho / (1.0 - rho)).min(check::HORIZON_LIMIT as f64) as u64,
            },
        })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Pace {
    pub least_wait: u64,
    is_memory_declared: bool,
    /// The wait that backlogs have shown to be needed.
    learnt_wait: u64,
    /// The rounds of a hold that are left out, and those that are then measured as one row.
    pub wait: u64,
    pub span: u64,
    /// The time from which holds lengthen.
    pub since: f64,
    /// The span past which drift outweighs noise.
    longest_span: f64,
    /// Recent means of what a wait loses beyond the settled loss, of its size, and of what a probe
    /// loses in a round.
    switching_cost: Mean,
    switching_size: Mean,
    probing_cost: Mean,
}

impl Pace {
    pub fn new(least_wait: u64, is_memory_declared: bool) -> Self {
        let (switching_cost, switching_size, probing_cost) = Default::default();
        Self {
            least_wait,
            is_memory_declared,
            learnt_wait: 0,
            wait: least_wait,
            span: 1,
            since: 0.0,
            longest_span: f64::MAX,
            switching_cost,
            switching_size,
            probing_cost,
        }
    }

    /// Short holds from `time` on.
    pub fn restart(&mut self, time: f64) {
        let fresh = Self::new(self.least_wait, self.is_memory_declared);
        *self = Self { since: time, learnt_wait: self.learnt_wait, ..fresh };
    }

    /// Drops all that was learnt.
    pub fn forget(&mut self) {
        *self = Self::new(self.least_wait, self.is_memory_declared);
    }

    /// Doubles the holds, as those so far were too short to show what their points brought about.
    pub fn note_backlog(&mut self, time: f64) {
        let wait = self.learnt_wait.max(self.least_wait);
        self.learnt_wait = wait.saturating_mul(2).saturating_add(1).min(time.sqrt() as u64);
    }

    pub fn check(&self) -> Result<()> {
        check::within("the span of a hold", self.span, 1, check::HORIZON_LIMIT)?;
        check::within("the wait after a backlog", self.learnt_wait, 0, check::HORIZON_LIMIT)?;
        check::within("the wait of a hold", self.wait, self.least_wait, check::HORIZON_LIMIT)
            .map(drop)
    }

    /// Shortens the spans if the last row missed its forecast by more than its noise explains, as
    /// under drift, and otherwise lets them grow.
    pub fn note_miss(&mut self, model: &Model, miss: f64, negligible: f64) {
        let Some(row) = model.evidence.summaries.last().filter(|row| row.loss.count > 1.0) else {
            self.longest_span = self.longest_span.max(2.0);
            return;
        };
        let noise = (model.evidence.jitter() / row.loss.count.sqrt()).hypot(negligible);
        let factor = if miss.abs() > model.constants.drift_tolerance * noise { 0.93 } else { 1.07 };
        self.longest_span = (factor * self.longest_span.min(1.5 * self.span as f64 + 1.0)).max(1.0);
    }

    /// Notes what a wait lost beyond the losses around it.
    pub fn note_switch(&mut self, cost: f64) {
        remember(&mut self.switching_cost, cost);
        remember(&mut self.switching_size, cost.abs());
    }

    pub fn note_probe(&mut self, cost: f64) {
        remember(&mut self.probing_cost, cost.max(0.0));
    }

    /// Sets the wait and the span for a hold that begins at `time`, under these weights of the memory filters.
    pub fn plan(&mut self, model: &Model, filter_weights: [f64; 3], time: f64) {
        let (constants, layout, time) = (&model.constants, &model.evidence.layout, time.max(0.0));
        let filters = zip(filter_weights, layout.discounts).take(layout.filters);
        let mean_lag = filters
            .map(|(weight, discount)| weight * discount / (1.0 - discount))
            .sum::<f64>()
            .max(0.0);
        // Growing in step with time keeps a fixed share of the past in the table. Many knobs slow the clock.
        let capacity = model.evidence.capacity as f64;
        let slowness = (12.0 * layout.knobs.len() as f64 / capacity).max(1.0);
        let growing =
            1.0 + constants.hold_growth * (time - self.since).max(0.0) / (slowness * capacity);
        let least = LEAST_HOLD * (time / slowness).cbrt();
        let repaying =
            constants.if_used(Mechanism::SwitchingHolds, self.rounds_to_repay_a_switch());
        let hold = (growing.min(1.0 + self.longest_span) + constants.settling * mean_lag)
            .max(repaying.min(2.0 * time.sqrt()))
            .max(least)
            .min(check::HORIZON_LIMIT as f64);
        let unsettled = if layout.filters > 0 {
            (WAIT_SHARE * hold).min(1.0 + 2.0 * mean_lag.max(least / 2.0))
        } else {
            WAIT_SHARE * least
        };
        // No filter fits a long delay, so the wait must outgrow any memory that was not declared.
        let unknown = if self.is_memory_declared { 0.0 } else { (time / slowness).cbrt() - 6.0 };
        self.wait = self
            .least_wait
            .max(self.learnt_wait)
            .max(unsettled.max(unknown.min(hold / 2.0)) as u64);
        self.span = (hold as u64).saturating_sub(unsettled as u64).max(1);
    }

    /// The rounds in which a probe costs as much as the switch to it, once switching clearly costs something.
    fn rounds_to_repay_a_switch(&self) -> f64 {
        let Mean { value: cost, count } = self.switching_cost;
        let is_clear = cost * count.sqrt() > 2.5 * self.switching_size.value;
        if is_clear { (cost / self.probing_cost.value).min(2.0 * self.span as f64) } else { 0.0 }
    }
}

/// Updates a mean of about the last dozen values.
fn remember(mean: &mut Mean, value: f64) {
    mean.count = mean.count.min(11.0);
    mean.merge(Mean::of(value));
}
