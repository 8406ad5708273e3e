use bco_core::{
    Baseline, ConvexProblem, ConvexSet, Derived, Learner, LossRange, Recipe, RegretBound, Result,
    Stream, Turn, Validate, check,
};
use serde::{Deserialize, Serialize};

use crate::probing::{ProbingDescent, unit_factor};
use crate::step::{Schedule, Steps};

bco_core::with_parameters! {
    /// Gradient descent without a gradient (Flaxman, Kalai and McMahan 2005).
    ///
    /// It plays x + δu for a random unit vector u, and steps x against (d/δ)·(loss − baseline)·u within
    /// the set shrunk by δ.
    ///
    /// For convex L-Lipschitz losses, on a set between balls of radii r and R, the default parameters have
    /// expected regret at most 2√(RdCL′)·T^(3/4), where L′ = (2 + R/r)·L and C bounds |loss − baseline|.
    /// Against sequences with s [`switches`](Self::switches), the first R there becomes √(R² + sD²), for the
    /// diameter D. A round costs O(d) and one projection.
    ///
    /// ```
    /// use bco_core::{ConvexProblem, Learner, LossRange, Recipe, set::Simplex};
    /// use bco_learners::FkmRecipe;
    ///
    /// let problem = ConvexProblem::new(Simplex::new(3)?, LossRange::UNIT, 1.0)?;
    /// let mut learner = FkmRecipe { probe: Some(0.05), ..FkmRecipe::new(problem) }.build(50_000, 1)?;
    /// for _ in 0..50_000 {
    ///     let loss = 1.0 - learner.decide(&())[2];
    ///     learner.observe(loss)?;
    /// }
    /// assert!(learner.centre()[2] > 0.85);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct FkmRecipe<S> {
        /// The set, the range of the losses and their Lipschitz constant.
        pub problem: ConvexProblem<S>,
    }
    parameters {
        /// Probe radius δ. Default: min(r/2, √(RdC/L′)·T^(−1/4)).
        probe: Option<f64> = None,
        /// Step size η. Default: Rδ/(dC√T).
        step: Option<f64> = None,
        /// A fixed step, or η√(T/t) in round t.
        schedule: Schedule = Schedule::Fixed,
        /// The rate of the running mean that is subtracted from each loss: 0 turns it off, and 1 subtracts
        /// the last loss.
        baseline: Baseline = Baseline::default(),
        /// How often the sequences that it is tuned against may switch.
        switches: u64 = 0,
    }
}

struct Tuning {
    probe: f64,
    step: f64,
    bound: f64,
}

impl<S: ConvexSet> FkmRecipe<S> {
    /// The worst-case tuning for `problem`, with a running baseline.
    pub fn new(problem: ConvexProblem<S>) -> Self {
        Self::with_defaults(problem)
    }

    fn tuning(&self, rounds: f64) -> Tuning {
        let ConvexProblem { set, losses, lipschitz } = &self.problem;
        let (inner, outer) = (set.inner_radius(), set.outer_radius());
        let estimate_scale = set.free_dimension() as f64 * self.baseline.residual_bound(*losses);
        let bias = (2.0 + outer / inner) * lipschitz;
        // The descent's bound holds afresh on each stretch of the comparator, from wherever the last ended.
        let restarts = (self.switches as f64).sqrt() * set.diameter();
        let distance = outer.hypot(restarts);
        let probe = self
            .probe
            .unwrap_or((distance * estimate_scale / bias / rounds.sqrt()).sqrt().min(inner / 2.0));
        let step = self.step.unwrap_or(distance * probe / (estimate_scale * rounds.sqrt()));
        let descent = self.schedule.descent_regret(
            distance,
            set.diameter().hypot(restarts),
            step,
            (estimate_scale / probe).powi(2),
            rounds,
        );
        Tuning { probe, step, bound: descent + bias * probe * rounds }
    }

    fn parameters(&self, horizon: u64) -> Result<(f64, Steps)> {
        let rounds = check::horizon(horizon)?;
        let Tuning { probe, step, .. } = self.tuning(rounds);
        Ok((check::positive("probe", probe)?, Steps::new(self.schedule, step, rounds)?))
    }
}

impl<S: ConvexSet> Recipe for FkmRecipe<S> {
    type Learner = Fkm<S>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Fkm<S>> {
        let (probe, steps) = self.parameters(horizon)?;
        Ok(Fkm {
            descent: ProbingDescent::new(&self.problem.set, probe, steps)?,
            direction: vec![0.0; self.problem.set.dimension()],
            to_unit: 1.0,
            baseline: self.baseline,
            turn: Turn::default(),
            stream: Stream::new(seed),
        })
    }

    fn restart(&self, learner: &mut Fkm<S>, horizon: u64) -> Result<()> {
        let (probe, steps) = self.parameters(horizon)?;
        learner.descent.restart(&self.problem.set, probe, steps)?;
        (learner.baseline, learner.turn) = (self.baseline, Turn::default());
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let bound = RegretBound::proved(self.tuning(horizon as f64).bound, 0.75);
        RegretBound { switches: self.switches, ..bound }
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let Tuning { probe, step, .. } = self.tuning(check::horizon(horizon)?);
        Ok(vec![("probe", probe), ("step", step)])
    }

    fn loss_range(&self) -> LossRange {
        self.problem.losses
    }
}

/// The learner of an [`FkmRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Fkm<S> {
    descent: ProbingDescent<S>,
    direction: Vec<f64>,
    to_unit: f64,
    baseline: Baseline,
    turn: Turn,
    stream: Stream,
}

impl<S: ConvexSet> Fkm<S> {
    /// The point x around which it probes: its estimate of the best decision.
    pub fn centre(&self) -> &[f64] {
        &self.descent.centre
    }

    /// Decides by probing along `direction` rather than a random one.
    pub fn decide_along(&mut self, direction: &[f64]) -> Result<&[f64]> {
        self.to_unit = unit_factor(&self.descent.shrunk, direction)?;
        self.turn.open();
        self.direction.copy_from_slice(direction);
        self.descent.probe(&self.direction, self.to_unit);
        Ok(&self.descent.played)
    }
}

impl<S: ConvexSet> Learner for Fkm<S> {
    type Decision = [f64];
    type Context = ();

    #[inline(always)]
    fn decide(&mut self, (): &()) -> &[f64] {
        if self.turn.open() {
            self.to_unit = self.descent.shrunk.draw_gaussian(&mut self.stream, &mut self.direction);
            self.descent.probe(&self.direction, self.to_unit);
        }
        &self.descent.played
    }

    #[inline(always)]
    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        self.descent.descend(self.baseline.absorb(loss), &self.direction, self.to_unit);
        Ok(())
    }
}

impl<S: ConvexSet> Validate for Fkm<S> {
    fn validate(&self) -> Result<()> {
        self.descent.validate()?;
        check::vector("the direction", &self.direction, self.descent.centre.len())?;
        check::positive("the direction's scale", self.to_unit).map(drop)
    }
}
bco_core::validate_on_load!(Fkm<S>);
