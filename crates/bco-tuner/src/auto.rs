//! The default strategy as a learner over a convex set.

use std::iter::zip;

use bco_core::{ConvexSet, Learner, LossRange, Recipe, Result, Turn, Validate, check};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

use crate::search::{LocalSearch, check_knobs};
use crate::strategy::{Axis, Domain, Interval, Outcome, Problem, Round, Strategy};

/// A learner over any convex set that needs no step size, loss range, Lipschitz constant or horizon.
///
/// It is Bayesian optimisation in a trust region, with a model of how the past lingers, so what it
/// finds is the best *lasting* decision. Its plays do not depend on the scale or offset of the
/// losses, nor on the units of a box's sides.
///
/// No regret bound is proved for it. By construction it plays within the set, and holds each
/// decision for at least a multiple of the cube root of the round, as in Theorem 2 of Arora, Dekel
/// and Tewari (2012), unless a loss surprises it. `docs/learner.md` gives the model and its measured regret.
///
/// ```
/// use bco_core::{Learner, set::BoxSet};
/// use bco_memory::Memory;
/// use bco_tuner::Auto;
///
/// let memory = Memory::discounted(0.8)?;
/// let mut auto = Auto::new(BoxSet::new([(10.0, 30.0)])?, Some(&memory), None, 1)?;
/// let mut temperature = 15.0;
/// for _ in 0..500 {
///     temperature += 0.2 * (auto.decide(&())[0] - temperature);
///     auto.observe((temperature - 23.0).powi(2))?;
/// }
/// assert!((auto.best()[0] - 23.0).abs() < 0.1);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Auto<S> {
    search: LocalSearch,
    set: Scaled<S>,
    turn: Turn,
    rounds: i64,
    /// The decision in the strategy's coordinates, and in the set's.
    position: Vec<f64>,
    decision: Vec<f64>,
}

/// A set seen in units in which it is about as wide as the cube from −1 to 1.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Scaled<S> {
    set: S,
    origin: Vec<f64>,
    units: Vec<f64>,
}

impl<S: ConvexSet> Scaled<S> {
    /// Turns a position into the nearest point of the set.
    fn place(&mut self, position: &mut [f64]) {
        for (at, (origin, unit)) in zip(&mut *position, zip(&self.origin, &self.units)) {
            *at = origin + unit * *at;
        }
        self.set.project(position);
    }

    /// Turns a point into its position.
    fn locate(&self, point: &mut [f64]) {
        for (at, (origin, unit)) in zip(point, zip(&self.origin, &self.units)) {
            *at = (*at - origin) / unit;
        }
    }
}

impl<S: ConvexSet> Domain for Scaled<S> {
    fn project(&mut self, position: &mut [f64]) -> bool {
        self.place(position);
        self.locate(position);
        true
    }
}

impl<S: ConvexSet> Auto<S> {
    /// A learner that starts at the centre of `set`.
    ///
    /// Without a `memory` it learns one; [`Memory::none`] declares that there is none. With a
    /// `horizon` it probes less as that nears, and as before once it is past.
    pub fn new(set: S, memory: Option<&Memory>, horizon: Option<u64>, seed: u64) -> Result<Self> {
        let knobs = check_knobs(set.dimension())?;
        let (axes, position) = (vec![Axis::Number; knobs], vec![0.0; knobs]);
        let (start, memory) = (position.clone(), memory.cloned());
        let problem = Problem { knobs: axes, start, memory, horizon, seed, ..Problem::default() };
        let (origin, units) = (set.centre(), (0..knobs).map(|knob| set.half_width(knob)).collect());
        Ok(Self {
            search: LocalSearch::new(problem)?,
            turn: Turn::default(),
            rounds: 0,
            position,
            decision: origin.clone(),
            set: Scaled { set, origin, units },
        })
    }

    /// Starts from `point` instead, dropping anything learnt.
    pub fn starting_at(mut self, point: &[f64]) -> Result<Self> {
        check::vector("the starting point", point, self.position.len())?;
        self.position.copy_from_slice(point);
        self.set.set.project(&mut self.position);
        self.set.locate(&mut self.position);
        self.restart(self.search.horizon());
        Ok(self)
    }

    /// Drops all that was learnt, and starts from the present position.
    fn restart(&mut self, horizon: Option<u64>) {
        self.search.restart(&self.position, horizon);
        self.decision.copy_from_slice(&self.position);
        self.set.place(&mut self.decision);
        (self.turn, self.rounds) = (Turn::default(), 0);
    }

    /// The decision to deploy: the start, until another that has been played is clearly better.
    pub fn best(&self) -> Vec<f64> {
        let mut set = self.set.clone();
        let (mut best, _) = self.search.advice(&mut set);
        set.place(&mut best);
        best
    }

    /// How much lower the lasting loss is at [`best`](Self::best) than at the start, once they differ.
    pub fn gain(&self) -> Option<Interval> {
        self.search.advice(&mut self.set.clone()).1
    }
}

impl<S: ConvexSet> Learner for Auto<S> {
    type Decision = [f64];
    type Context = ();

    fn decide(&mut self, _: &()) -> &[f64] {
        if self.turn.open() {
            let round = Round { id: 0, replica: 0, time: self.rounds, context: &[] };
            if !self.search.is_holding(round) {
                self.search.propose(&mut self.set, round, &mut self.position);
                self.decision.copy_from_slice(&self.position);
                self.set.place(&mut self.decision);
            }
            self.search.begin(round, &self.position);
        }
        &self.decision
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        self.search.end(0, &self.position, Outcome::Measured { loss, metrics: &[] });
        self.rounds = self.rounds.saturating_add(1);
        Ok(())
    }
}

impl<S: ConvexSet> Validate for Auto<S> {
    fn validate(&self) -> Result<()> {
        let Scaled { set, origin, units } = &self.set;
        self.search.check_plain(set.dimension())?;
        units.iter().try_for_each(|&unit| check::positive("each unit", unit).map(drop))?;
        [origin, units, &self.position, &self.decision]
            .into_iter()
            .try_for_each(|values| check::vector("each point", values, set.dimension()))
    }
}
bco_core::validate_on_load!(Auto<S>);

/// Builds [`Auto`] where a [`Recipe`] is wanted, as under a reduction.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AutoRecipe<S> {
    /// The decision set.
    pub set: S,
    /// The memory, if it is known.
    pub memory: Option<Memory>,
    /// The range of the losses. The learner has no use for it; it sets the regret bound, which is
    /// the trivial one.
    pub losses: LossRange,
}

impl<S: ConvexSet> Recipe for AutoRecipe<S> {
    type Learner = Auto<S>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Auto<S>> {
        Auto::new(self.set.clone(), self.memory.as_ref(), Some(horizon), seed)
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        check::horizon(horizon)?;
        LocalSearch::footprint(self.set.dimension(), self.memory.as_ref())
    }

    fn restart(&self, learner: &mut Auto<S>, horizon: u64) -> Result<()> {
        check::horizon(horizon)?;
        learner.position.fill(0.0);
        learner.restart(Some(horizon));
        Ok(())
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { memory: Some(Memory::window(window)?), ..self.clone() })
    }
}
