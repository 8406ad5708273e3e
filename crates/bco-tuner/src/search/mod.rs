//! The default strategy: Bayesian optimisation in a trust region. `docs/learner.md` gives the model.

mod acquisition;
mod backlog;
mod buffer;
mod constants;
mod evidence;
mod gain;
mod hazard;
mod model;
mod pace;
mod process;
mod propose;
mod recommend;
mod record;
mod replica;
mod summary;
mod surprise;

use bco_core::{Result, Validate, check};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

use crate::strategy::{Axis, Domain, Interval, Outcome, Problem, Recommendation, Round, Strategy};
use acquisition::Acquisition;
use backlog::Backlog;
use buffer::Buffer;
pub use constants::{Constants, Mechanism};
use evidence::{Evidence, Layout};
use gain::{Baseline, Difference};
use hazard::Hazard;
use model::Model;
use pace::{Allowance, Pace};
use process::{LANES, Process};
use record::Waiting;
use replica::Replica;
use surprise::Streak;

/// The most knobs, or coordinates of a decision, that can be tuned.
pub const KNOB_LIMIT: usize = 10_000;

pub(crate) fn check_knobs(knobs: usize) -> Result<usize> {
    check::count("the number of knobs", knobs, 1, KNOB_LIMIT)
}

/// The default [`Strategy`]: a Gaussian process for the lasting loss, probed within a trust region
/// around the best point measured.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct LocalSearch {
    start: Vec<f64>,
    horizon: Option<u64>,
    seed: u64,
    model: Model,
    pace: Pace,
    baseline: Baseline,
    streak: Streak,
    backlog: Backlog,
    replicas: Vec<Replica>,
    /// The rounds that have begun and not ended, and their rows one after another.
    waiting: Buffer<Waiting>,
    waiting_values: Buffer<f64>,
    /// The time of the latest round.
    now: f64,
    decisions: u64,
    /// The best point measured, which is the centre of the trust region.
    centre: Vec<f64>,
    /// The least point of the posterior mean.
    incumbent: Vec<f64>,
    /// The rest is scratch space.
    #[serde(skip)]
    acquisition: Acquisition,
    #[serde(skip)]
    row_values: Buffer<f64>,
}

impl LocalSearch {
    /// A strategy with other constants than the fitted ones.
    pub fn with_constants(problem: Problem, constants: Constants) -> Result<Self> {
        let Problem { knobs, context, limits, start, earlier_best, memory, horizon, period, seed } =
            problem;
        let (mut layout, wait) = layout(knobs, memory.as_ref())?;
        (layout.context, layout.metrics) = (context, limits.len());
        if !constants.uses(Mechanism::MemoryFilters) {
            layout.filters = 0;
        }
        let (knobs, first) = (layout.knobs.len(), earlier_best.unwrap_or_else(|| start.clone()));
        [&start, &first]
            .into_iter()
            .try_for_each(|point| check::vector("the start", point, knobs))?;
        let evidence = Evidence::new(layout.clone());
        let is_declared = memory.is_some() && layout.filters > 0;
        let process = |metric| Process::new(&evidence, metric, constants, is_declared, period);
        let limits = limits
            .into_iter()
            .enumerate()
            .map(|(index, limit)| (limit, process(Some(index))))
            .collect();
        Self {
            horizon,
            seed,
            model: Model {
                constants,
                loss: process(None),
                limits,
                evidence,
                hazard: Hazard::default(),
                may_be_inert: false,
                pair: Buffer::with_capacity(2 * knobs),
            },
            pace: Pace::new(wait, memory.is_some()),
            baseline: Baseline::new(&start, &first),
            streak: Streak::default(),
            backlog: Backlog::default(),
            replicas: vec![Replica::new(&layout, &first)],
            waiting: Buffer::with_capacity(1),
            waiting_values: Buffer::with_capacity(layout.width()),
            now: 0.0,
            decisions: 0,
            centre: first.clone(),
            incumbent: first,
            acquisition: Acquisition::with_capacity(knobs),
            row_values: Buffer::with_capacity(layout.width()),
            start,
        }
        .validated()
    }

    /// The bytes of the tables for so many numeric knobs.
    pub(crate) fn footprint(knobs: usize, memory: Option<&Memory>) -> Result<usize> {
        let (layout, _) = layout(vec![Axis::Number; check_knobs(knobs)?], memory)?;
        let values = layout.capacity() * layout.width() + LANES * knobs;
        Ok(size_of::<f64>() * values + Process::footprint(&layout, layout.capacity()))
    }

    pub(crate) fn horizon(&self) -> Option<u64> {
        self.horizon
    }

    /// Refuses a strategy for another number of knobs, or for a problem with more than knobs.
    pub(crate) fn check_plain(&self, knobs: usize) -> Result<()> {
        let layout = &self.model.evidence.layout;
        check::length("the knobs", &layout.knobs, knobs)?;
        check::length("the contexts", &layout.context, 0)?;
        check::length("the limits", &self.model.limits, 0)?;
        check::length("the replicas", &self.replicas, 1)
    }

    /// Drops all that was learnt, without allocating. The random stream goes on.
    pub(crate) fn restart(&mut self, start: &[f64], horizon: Option<u64>) {
        self.baseline.restart(start);
        self.start.copy_from_slice(start);
        self.centre_on_start();
        self.model.keep_newest(0);
        self.replicas
            .iter_mut()
            .for_each(|replica| replica.restart(&self.model.evidence.layout, start));
        self.waiting.clear();
        self.waiting_values.clear();
        (self.model.hazard, self.streak, self.backlog, self.now) = Default::default();
        self.pace.forget();
        self.horizon = horizon;
    }

    fn centre_on_start(&mut self) {
        for point in [&mut self.centre, &mut self.incumbent] {
            point.copy_from_slice(&self.start);
        }
    }

    /// Makes sure that a replica exists.
    fn meet(&mut self, replica: usize) {
        while self.replicas.len() <= replica {
            self.replicas.push(Replica::new(&self.model.evidence.layout, &self.start));
        }
    }
}

/// The layout for knobs alone, and the rounds to wait after every move.
fn layout(knobs: Vec<Axis>, memory: Option<&Memory>) -> Result<(Layout, u64)> {
    let Allowance { discounts, wait } = Allowance::new(memory, check_knobs(knobs.len())?)?;
    let (filters, discounts) =
        discounts.map_or((0, [0.0; 3]), |discounts| (discounts.len(), discounts));
    Ok((Layout { knobs, context: Vec::new(), filters, discounts, metrics: 0 }, wait))
}

impl Strategy for LocalSearch {
    const SNAPSHOT: &'static str = "local search 3";

    fn new(problem: Problem) -> Result<Self> {
        Self::with_constants(problem, Constants::default())
    }

    fn propose(&mut self, domain: &mut impl Domain, round: Round<'_>, point: &mut [f64]) {
        self.meet(round.replica);
        if self.is_holding(round) {
            point.copy_from_slice(&self.replicas[round.replica].target);
        } else {
            self.decide(domain, round, point);
        }
    }

    fn begin(&mut self, round: Round<'_>, point: &[f64]) {
        self.meet(round.replica);
        self.open_round(round, point);
    }

    fn end(&mut self, id: u64, applied: &[f64], outcome: Outcome<'_>) {
        self.close_round(id, applied, outcome);
    }

    fn recommend(&self, domain: &mut impl Domain, context: &[f64]) -> Recommendation {
        self.up_to_date().recommendation(domain, context)
    }

    fn compare(&self, context: &[f64], base: &[f64], points: &[Vec<f64>]) -> Option<Vec<Interval>> {
        let search = self.up_to_date();
        let (situation, mut model) = (search.present(context), search.model);
        let excess = |point: &Vec<f64>| model.excess(&situation, base, point);
        points.iter().map(excess).map(|excess| excess.map(Difference::interval)).collect()
    }
}

impl Validate for LocalSearch {
    fn validate(&self) -> Result<()> {
        let layout = &self.model.evidence.layout;
        let knobs = check_knobs(layout.knobs.len())?;
        self.horizon.map(check::horizon).transpose()?;
        self.model.check()?;
        self.pace.check()?;
        self.replicas.iter().try_for_each(|replica| replica.check(layout))?;
        check::length(
            "the waiting rounds",
            &self.waiting_values,
            self.waiting.len() * layout.width(),
        )?;
        let needed = self.waiting.iter().map(|round| round.replica.saturating_add(1)).max();
        check::count(
            "the number of replicas",
            self.replicas.len(),
            needed.unwrap_or(1),
            usize::MAX,
        )?;
        [&self.start, &self.centre, &self.incumbent]
            .into_iter()
            .chain(self.baseline.points())
            .try_for_each(|point| check::vector("each point", point, knobs))
    }
}
bco_core::validate_on_load!(LocalSearch);
