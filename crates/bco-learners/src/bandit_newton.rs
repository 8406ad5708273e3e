use std::f64::consts::SQRT_2;
use std::iter::zip;

use bco_core::matrix::Factor;
use bco_core::set::NormScratch;
use bco_core::{
    Baseline, ConvexProblem, ConvexSet, Derived, Learner, LossRange, Recipe, RegretBound, Result,
    Stream, Turn, Validate, check, vector,
};
use serde::{Deserialize, Serialize};

use crate::probing::unit_factor;

/// Below ½ the precision stays positive definite; ¼ leaves a margin.
const WEIGHT_LIMIT: f64 = 0.25;
/// Longer probes raise the loss, which lengthens them further. The proof keeps them within √2.
const PROBE_GROWTH_LIMIT: f64 = 4.0;

bco_core::with_parameters! {
    /// Bandit Newton Step (Suggala, Sun, Netrapalli and Hazan 2024): the base of Cha's Algorithm 2.
    ///
    /// It plays x + ½A^(−1/2)(v + w) for random unit vectors v and w, estimates the gradient and the
    /// Hessian from the loss, adds η/κ times the Hessian to A, and takes a Newton step, projected in the
    /// A-norm. **It probes outside the set**, so the loss must be defined there; on a bounded domain wrap it
    /// in the Minkowski extension of `bco-reductions`.
    ///
    /// The losses must be κ-convex: quadratic up to a factor κ in their Hessians, which rules out kinks.
    /// With the [`cautious`](Self::cautious) step, expected regret is Õ(d^2.5·κ²·√T). The default step
    /// is larger by 24√ln(dT²) and has no proof; it relies on a guard that keeps A positive definite and
    /// the probes short. A round costs O(d²), on a factor of A⁻¹, with no matrix root or inverse.
    ///
    /// ```
    /// use bco_core::{ConvexProblem, Learner, LossRange, Recipe, set::Ball};
    /// use bco_learners::BanditNewtonRecipe;
    ///
    /// let problem = ConvexProblem::new(Ball::new(2, 1.0)?, LossRange::new(0.0, 4.0)?, 4.0)?;
    /// let mut learner = BanditNewtonRecipe::new(problem).build(50_000, 1)?;
    /// for _ in 0..50_000 {
    ///     let x = learner.decide(&());
    ///     let loss = (x[0] - 0.5).powi(2) + 2.0 * x[1].powi(2);
    ///     learner.observe(loss)?;
    /// }
    /// assert!((learner.centre()[0] - 0.5).abs() < 0.02);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct BanditNewtonRecipe<S> {
        /// The set, the range of the losses on it and their Lipschitz constant.
        pub problem: ConvexProblem<S>,
    }
    parameters {
        /// The ratio κ by which a loss's Hessian may vary. It is 1 for quadratics.
        kappa: f64 = 1.0,
        /// A bound on the losses' second derivative, which the guarantee needs. Default: not smooth.
        smoothness: Option<f64> = None,
        /// Radius of the first probes, which sets the unit of length. Default: the set's inner radius.
        probe: Option<f64> = None,
        /// Step size η. Default: 1/(d^1.5·B·√T), for losses that span B.
        step: Option<f64> = None,
        /// Whether the default step is the one that the proof needs, some 100 times smaller.
        cautious: bool = false,
        /// The rate of the running mean that is subtracted from each loss: 0 turns it off, and 1 subtracts
        /// the last loss.
        baseline: Baseline = Baseline::default(),
    }
}

impl<S: ConvexSet> BanditNewtonRecipe<S> {
    /// The tuning for quadratic losses on `problem`, with a running baseline.
    pub fn new(problem: ConvexProblem<S>) -> Self {
        Self::with_defaults(problem)
    }

    fn unit(&self) -> f64 {
        self.probe.unwrap_or(self.problem.set.inner_radius())
    }

    /// The Hessians' bound, with lengths measured in probes.
    fn curvature(&self) -> f64 {
        self.smoothness.unwrap_or(0.0) * self.unit().powi(2)
    }

    /// A bound on |loss − baseline| that also holds where the probes reach, outside the set.
    fn outer_residual_bound(&self) -> f64 {
        let overshoot = SQRT_2 * (self.problem.lipschitz * self.unit() + SQRT_2 * self.curvature());
        let widened = LossRange::new(
            self.problem.losses.low() - overshoot,
            self.problem.losses.high() + overshoot,
        );
        self.baseline.residual_bound(widened.unwrap_or(LossRange::ANY))
    }

    fn cautious_step(&self, rounds: f64) -> f64 {
        let dimension = self.problem.set.free_dimension() as f64;
        let logarithm = (dimension * rounds * rounds).ln().max(1.0);
        (24.0 * dimension.powf(1.5) * self.outer_residual_bound() * (rounds * logarithm).sqrt())
            .recip()
    }

    fn step_for(&self, rounds: f64) -> f64 {
        self.step.unwrap_or_else(|| {
            if self.cautious {
                return self.cautious_step(rounds);
            }
            let dimension = self.problem.set.free_dimension() as f64;
            (dimension
                * (dimension * rounds).sqrt()
                * self.baseline.residual_bound(self.problem.losses))
            .recip()
        })
    }
}

impl<S: ConvexSet> Recipe for BanditNewtonRecipe<S> {
    type Learner = BanditNewton<S>;

    fn build(&self, horizon: u64, seed: u64) -> Result<BanditNewton<S>> {
        self.footprint(horizon)?;
        let set = &self.problem.set;
        let axis =
            Axis { direction: vec![0.0; set.dimension()], image: vec![0.0; set.dimension()] };
        BanditNewton {
            factor: Factor::isotropic(set, self.unit())?,
            set: set.clone(),
            centre: set.centre(),
            played: set.centre(),
            sum: axis.clone(),
            difference: axis,
            scratch: NormScratch::new(set.dimension()),
            step: self.step_for(check::horizon(horizon)?),
            kappa: self.kappa,
            unit: self.unit(),
            guarded: 0,
            baseline: self.baseline,
            turn: Turn::default(),
            stream: Stream::new(seed),
        }
        .validated()
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        check::non_negative("smoothness", self.smoothness.unwrap_or(0.0))?;
        let bytes = Factor::footprint(&self.problem.set, self.unit())?;
        check_parameters(self.kappa, self.step_for(check::horizon(horizon)?)).map(|()| bytes)
    }

    fn restart(&self, learner: &mut BanditNewton<S>, horizon: u64) -> Result<()> {
        learner.step = check::positive("step", self.step_for(check::horizon(horizon)?))?;
        learner.factor.reset(&self.problem.set, self.unit());
        self.problem.set.write_centre(&mut learner.centre);
        (learner.guarded, learner.baseline, learner.turn) = (0, self.baseline, Turn::default());
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (rounds, dimension) = (horizon as f64, self.problem.set.free_dimension() as f64);
        let step = self.step_for(rounds);
        let value = (self.problem.set.diameter() / self.unit()).powi(2) / (2.0 * step)
            + 3.0 * step * (dimension * self.outer_residual_bound()).powi(2) * rounds
            + 2.0
                * dimension
                * self.kappa.powi(2)
                * (step * self.curvature() * rounds / self.kappa).ln_1p()
                / step;
        RegretBound::proved(value, 0.5)
            .with_log_power(if self.cautious { 1.5 } else { 1.0 })
            .provided(self.smoothness.is_some() && step <= self.cautious_step(rounds))
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        Ok(vec![("probe", self.unit()), ("step", self.step_for(check::horizon(horizon)?))])
    }

    fn loss_range(&self) -> LossRange {
        self.problem.losses
    }
}

/// The learner of a [`BanditNewtonRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct BanditNewton<S> {
    set: S,
    /// S, where A⁻¹ = SSᵀ. The sphere is rotation invariant, so any such factor gives the same law.
    factor: Factor,
    centre: Vec<f64>,
    played: Vec<f64>,
    /// v + w and v − w, which are orthogonal: the eigenvectors of the Hessian estimate.
    sum: Axis,
    difference: Axis,
    scratch: NormScratch,
    step: f64,
    kappa: f64,
    unit: f64,
    guarded: u64,
    baseline: Baseline,
    turn: Turn,
    stream: Stream,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Axis {
    direction: Vec<f64>,
    /// S times the direction.
    image: Vec<f64>,
}

impl Axis {
    /// Whether adding `weight` to the precision along this axis stretches its probe beyond `limit`.
    #[inline(always)]
    fn outgrows(&self, weight: f64, limit: f64) -> bool {
        let length = vector::dot(&self.direction, &self.direction);
        vector::dot(&self.image, &self.image) > limit * limit * length * (1.0 + weight * length)
    }
}

impl<S: ConvexSet> BanditNewton<S> {
    /// The point x around which it probes: its estimate of the best decision.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// The factor S of A⁻¹ = SSᵀ, which shapes the probes.
    pub fn factor(&self) -> &Factor {
        &self.factor
    }

    /// In how many rounds the guard cut the Hessian estimate. Each one adds bias; many mean that the
    /// step is too large.
    pub fn guarded_rounds(&self) -> u64 {
        self.guarded
    }

    /// Decides by probing with the directions `v` and `w` rather than random ones.
    pub fn decide_along(&mut self, v: &[f64], w: &[f64]) -> Result<&[f64]> {
        let (v_to_unit, w_to_unit) = (unit_factor(&self.set, v)?, unit_factor(&self.set, w)?);
        self.turn.open();
        self.sum.direction.copy_from_slice(v);
        self.difference.direction.copy_from_slice(w);
        self.probe(v_to_unit, w_to_unit);
        Ok(&self.played)
    }

    fn probe_at_random(&mut self) {
        let v_to_unit = self.set.draw_gaussian(&mut self.stream, &mut self.sum.direction);
        let w_to_unit = self.set.draw_gaussian(&mut self.stream, &mut self.difference.direction);
        self.probe(v_to_unit, w_to_unit);
    }

    /// Plays the probe, given multiples of v and w in the two axes' directions.
    #[inline(always)]
    fn probe(&mut self, v_to_unit: f64, w_to_unit: f64) {
        let Self { sum, difference, .. } = self;
        let (vs, ws) = (&mut sum.direction[..], &mut difference.direction[..]);
        vector::dispatch(
            vs.len(),
            #[inline(always)]
            move || {
                for (sum, difference) in zip(vs, ws) {
                    let (v, w) = (v_to_unit * *sum, w_to_unit * *difference);
                    (*sum, *difference) = (v + w, v - w);
                }
            },
        );
        self.factor.matrix().apply_each(
            [&sum.direction, &difference.direction],
            [&mut sum.image, &mut difference.image],
        );
        vector::combine(&mut self.played, &self.centre, &self.sum.image, |centre, image| {
            centre + 0.5 * image
        });
    }

    /// The weight c of the Hessian estimate c·(vwᵀ + wvᵀ), cut back to where it is safe.
    #[inline]
    fn guard(&mut self, weight: f64) -> f64 {
        let clamped = weight.clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT);
        // The sign is a coin flip, so testing both axes is faster than choosing the one that widens.
        let limit = PROBE_GROWTH_LIMIT * self.unit;
        let outgrown = (clamped <= 0.0) & self.sum.outgrows(0.5 * clamped, limit)
            | (clamped > 0.0) & self.difference.outgrows(-0.5 * clamped, limit);
        if outgrown | (clamped != weight) {
            std::hint::cold_path();
            let safe = if outgrown { 0.0 } else { clamped };
            self.guarded = self.guarded.saturating_add(u64::from(safe != weight));
            return safe;
        }
        weight
    }
}

impl<S: ConvexSet> Learner for BanditNewton<S> {
    type Decision = [f64];
    type Context = ();
    const PROBES_OUTSIDE: bool = true;

    #[inline]
    fn decide(&mut self, (): &()) -> &[f64] {
        if self.turn.open() {
            self.probe_at_random();
        }
        &self.played
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        let dimension = self.set.free_dimension() as f64;
        let pull = self.step * dimension * self.baseline.absorb(loss);
        let weight = self.guard(2.0 * dimension / self.kappa * pull);
        let Self { sum, difference, .. } = self;
        let growths = self.factor.add_precisions(
            [0.5 * weight, -0.5 * weight],
            [&sum.direction, &difference.direction],
            [&sum.image, &difference.image],
        );
        vector::add_scaled(&mut self.centre, -pull / growths[0], &sum.image);
        vector::add_scaled(&mut self.centre, -pull / growths[1], &difference.image);
        self.set.project_in_norm(&mut self.centre, &self.factor, &mut self.scratch);
        Ok(())
    }
}

fn check_parameters(kappa: f64, step: f64) -> Result<()> {
    check::that("kappa", kappa, kappa >= 1.0, "at least 1")?;
    check::positive("step", step).map(drop)
}

impl<S: ConvexSet> Validate for BanditNewton<S> {
    fn validate(&self) -> Result<()> {
        let dimension = self.set.dimension();
        self.factor.matrix().check_shape("the factor", dimension, dimension)?;
        self.scratch.check(dimension)?;
        let Self { centre, played, sum, difference, .. } = self;
        for state in
            [centre, played, &sum.direction, &sum.image, &difference.direction, &difference.image]
        {
            check::vector("each vector of the state", state, dimension)?;
        }
        for axis in [sum, difference] {
            let length = vector::norm(&axis.direction);
            check::that("the length of v ± w", length, length < 2.001, "at most 2")?;
        }
        check::positive("probe", self.unit)?;
        check_parameters(self.kappa, self.step)
    }
}
bco_core::validate_on_load!(BanditNewton<S>);
