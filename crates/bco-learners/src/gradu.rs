use bco_core::{
    Baseline, ConvexProblem, ConvexSet, Derived, Learner, LossRange, Recipe, RegretBound, Result,
    Stream, Turn, Validate, check, vector,
};
use serde::{Deserialize, Serialize};

use crate::probing::{ProbingDescent, unit_factor};
use crate::step::{Schedule, Steps};

bco_core::with_parameters! {
    /// Bandit convex optimisation with memory (Gradu, Hallman and Hazan 2020): Algorithm 1 of Cha (2024).
    ///
    /// Like [FKM](crate::FkmRecipe) it probes in every round. A loss depends on the last H probes, so its
    /// estimate is (d/δ)·(loss − baseline) times their sum, and is applied H − 1 rounds late, which keeps
    /// the centres inside a loss independent of those probes. Unlike the printed algorithm, it keeps its
    /// centre in the shrunk set, so that every play is feasible.
    ///
    /// For losses that are L-Lipschitz and β-smooth in the stacked decisions, and convex under constant
    /// play, the defaults have expected policy regret at most 2√(DdChL′)·T^(3/4) + O(√T). Here
    /// h = √(H(2H − 1)), L′ = (1 + R/r)·L·√H + βD·H^(3/2), and C bounds |loss − baseline|. The stated bound
    /// leaves out the O(√T) term. A round costs O(d) and one projection.
    ///
    /// ```
    /// use bco_core::{ConvexProblem, Learner, LossRange, Recipe, set::BoxSet};
    /// use bco_learners::GraduRecipe;
    ///
    /// // The newest decision alone would pull towards +1, but the lasting effect pulls towards -1.
    /// let problem = ConvexProblem::new(BoxSet::cube(1, -1.0, 1.0)?, LossRange::new(-1.0, 1.0)?, 1.0)?;
    /// let mut learner = GraduRecipe::new(problem, 2).build(50_000, 1)?;
    /// let mut previous = 0.0;
    /// for _ in 0..50_000 {
    ///     let decision = learner.decide(&())[0];
    ///     learner.observe((2.0 * previous - decision) / 3.0)?;
    ///     previous = decision;
    /// }
    /// assert!(learner.centre()[0] < -0.7);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct GraduRecipe<S> {
        /// The set, the range of the losses and their Lipschitz constant in the stacked decisions.
        pub problem: ConvexProblem<S>,
        /// H: how many decisions a loss depends on.
        pub window: usize,
    }
    parameters {
        /// A bound β on the losses' second derivative, which the guarantee needs. Default: not smooth.
        smoothness: Option<f64> = None,
        /// Probe radius δ. Default: min(r/2, √(DdCh/L′)·T^(−1/4)).
        probe: Option<f64> = None,
        /// Step size η. Default: Dδ/(dCh√T).
        step: Option<f64> = None,
        /// A fixed step, or η√(T/t) in round t.
        schedule: Schedule = Schedule::Fixed,
        /// The rate of the running mean that is subtracted from each loss: 0 turns it off, and 1 subtracts
        /// the last loss. It is fed H rounds late.
        baseline: Baseline = Baseline::default(),
    }
}

impl<S: ConvexSet> GraduRecipe<S> {
    /// The worst-case tuning for losses that depend on the last `window` decisions.
    pub fn new(problem: ConvexProblem<S>, window: usize) -> Self {
        Self::with_defaults(problem, window)
    }

    /// The probe, the step and the bound.
    fn tuning(&self, rounds: f64) -> (f64, f64, f64) {
        let ConvexProblem { set, losses, lipschitz } = &self.problem;
        let (inner, diameter, window) = (set.inner_radius(), set.diameter(), self.window as f64);
        let delay = (window * (2.0 * window - 1.0)).sqrt();
        let estimate_scale =
            set.free_dimension() as f64 * self.baseline.residual_bound(*losses) * delay;
        let bias = (1.0 + set.outer_radius() / inner) * lipschitz * window.sqrt()
            + self.smoothness.unwrap_or(0.0) * diameter * window.powf(1.5);
        let probe = self
            .probe
            .unwrap_or((diameter * estimate_scale / bias / rounds.sqrt()).sqrt().min(inner / 2.0));
        let step = self.step.unwrap_or(diameter * probe / (estimate_scale * rounds.sqrt()));
        let descent = self.schedule.descent_regret(
            diameter,
            diameter,
            step,
            (estimate_scale / probe).powi(2),
            rounds,
        );
        (probe, step, descent + bias * probe * rounds)
    }

    fn parameters(&self, horizon: u64) -> Result<(f64, Steps)> {
        let stored = check::window(self.window)?.saturating_mul(self.problem.set.dimension());
        check::dimension("the window times the dimension", stored)?;
        check::non_negative("smoothness", self.smoothness.unwrap_or(0.0))?;
        let rounds = check::horizon(horizon)?;
        let (probe, step, _) = self.tuning(rounds);
        Ok((check::positive("probe", probe)?, Steps::new(self.schedule, step, rounds)?))
    }
}

impl<S: ConvexSet> Recipe for GraduRecipe<S> {
    type Learner = Gradu<S>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Gradu<S>> {
        let (probe, steps) = self.parameters(horizon)?;
        let dimension = self.problem.set.dimension();
        let zeros = vec![0.0; dimension];
        Ok(Gradu {
            descent: ProbingDescent::new(&self.problem.set, probe, steps)?,
            newer_sum: zeros.clone(),
            recent: vec![
                Round {
                    direction: zeros.clone(),
                    direction_sum: zeros,
                    loss: None,
                    residual: 0.0
                };
                self.window
            ],
            now: 0,
            baseline: self.baseline,
            turn: Turn::default(),
            stream: Stream::new(seed),
        })
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        let (set, (probe, steps)) = (&self.problem.set, self.parameters(horizon)?);
        ProbingDescent::new(set, probe, steps)?;
        Ok(self.window * (size_of::<Round>() + 2 * set.dimension() * size_of::<f64>()))
    }

    fn restart(&self, learner: &mut Gradu<S>, horizon: u64) -> Result<()> {
        let (probe, steps) = self.parameters(horizon)?;
        learner.descent.restart(&self.problem.set, probe, steps)?;
        if learner.recent.len() != self.window {
            learner.recent.resize(self.window, learner.recent[0].clone());
        }
        learner.recent.iter_mut().for_each(|round| (round.loss, round.residual) = (None, 0.0));
        (learner.now, learner.baseline, learner.turn) = (0, self.baseline, Turn::default());
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        RegretBound::proved(self.tuning(horizon as f64).2, 0.75).provided(self.smoothness.is_some())
    }

    fn assumed_window(&self) -> Option<usize> {
        Some(self.window)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let (probe, step, _) = self.tuning(check::horizon(horizon)?);
        Ok(vec![("window", self.window as f64), ("probe", probe), ("step", step)])
    }

    fn loss_range(&self) -> LossRange {
        self.problem.losses
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { window: check::window(window)?, ..self.clone() })
    }
}

/// The learner of a [`GraduRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Gradu<S> {
    descent: ProbingDescent<S>,
    /// The last H rounds, as a ring in which `now` is the current one.
    recent: Vec<Round>,
    now: usize,
    /// The sum of the last H − 1 directions. It is first needed, and first right, after one lap.
    newer_sum: Vec<f64>,
    baseline: Baseline,
    turn: Turn,
    stream: Stream,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Round {
    direction: Vec<f64>,
    /// The sum of the H directions that end with this one.
    direction_sum: Vec<f64>,
    loss: Option<f64>,
    residual: f64,
}

impl<S: ConvexSet> Gradu<S> {
    /// The point x around which it probes: its estimate of the best decision.
    pub fn centre(&self) -> &[f64] {
        &self.descent.centre
    }

    /// Decides by probing along `direction` rather than a random one.
    pub fn decide_along(&mut self, direction: &[f64]) -> Result<&[f64]> {
        let to_unit = unit_factor(&self.descent.shrunk, direction)?;
        self.turn.open();
        let unit = &mut self.recent[self.now].direction;
        vector::update(unit, direction, |_, along| to_unit * along);
        self.descent.probe(unit, 1.0);
        Ok(&self.descent.played)
    }
}

impl<S: ConvexSet> Learner for Gradu<S> {
    type Decision = [f64];
    type Context = ();

    #[inline]
    fn decide(&mut self, (): &()) -> &[f64] {
        if self.turn.open() {
            let direction = &mut self.recent[self.now].direction;
            self.descent.shrunk.draw_direction(&mut self.stream, direction);
            self.descent.probe(direction, 1.0);
        }
        &self.descent.played
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        let next = if self.now + 1 == self.recent.len() { 0 } else { self.now + 1 };
        if next == 0 {
            // Summing afresh once per lap stops rounding errors from building up.
            self.newer_sum.fill(0.0);
            self.recent
                .iter()
                .for_each(|round| vector::add_scaled(&mut self.newer_sum, 1.0, &round.direction));
        } else {
            vector::add_scaled(&mut self.newer_sum, 1.0, &self.recent[self.now].direction);
        }

        let round = &mut self.recent[self.now];
        let window_ago = round.loss.replace(loss);
        if let Some(earlier) = window_ago {
            self.baseline.absorb(earlier);
        }
        let window_is_full = window_ago.is_some() || next == 0;
        round.residual = if window_is_full { self.baseline.residual(loss) } else { 0.0 };
        round.direction_sum.copy_from_slice(&self.newer_sum);

        let oldest = &self.recent[next];
        vector::add_scaled(&mut self.newer_sum, -1.0, &oldest.direction);
        self.descent.descend(oldest.residual, &oldest.direction_sum, 1.0);
        self.now = next;
        Ok(())
    }
}

impl<S: ConvexSet> Validate for Gradu<S> {
    fn validate(&self) -> Result<()> {
        self.descent.validate()?;
        let dimension = self.descent.centre.len();
        check::count(
            "the place in the window",
            self.now,
            0,
            check::window(self.recent.len())? - 1,
        )?;
        check::vector("the sum of directions", &self.newer_sum, dimension)?;
        self.recent.iter().try_for_each(|round| {
            check::vector("a direction", &round.direction, dimension)?;
            check::vector("a sum of directions", &round.direction_sum, dimension)?;
            check::vector("a recent loss", &[round.loss.unwrap_or(0.0), round.residual], 2)
        })
    }
}
bco_core::validate_on_load!(Gradu<S>);
