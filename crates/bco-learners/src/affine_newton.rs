use bco_core::matrix::{Factor, Matrix};
use bco_core::set::NormScratch;
use bco_core::{
    Baseline, ConvexSet, Derived, Features, Learner, LossRange, Recipe, RegretBound, Result,
    Stream, Turn, Validate, check, vector,
};
use serde::{Deserialize, Serialize};

bco_core::with_parameters! {
    /// Bandit Newton Step for affine memory (Suggala, Sun, Netrapalli and Hazan 2024), the √T learner
    /// of bandit non-stochastic control.
    ///
    /// The loss must be a strongly convex quadratic of a few *outputs* that are affine in the last H
    /// decisions, such as a linear system's state and input. Each round's context is the Jacobian J of
    /// those outputs in a decision that is played throughout: the entry for output i and coordinate j
    /// has the index i·d + j. So it estimates no Hessian. It plays x + A^(−1/2)u for a random unit
    /// vector u, adds (ηα/2)·JᵀJ to A, and takes a Newton step on a gradient estimate, both H rounds late.
    ///
    /// The paper proves policy regret Õ(√T), for a memory whose convolution has a bounded inverse, with
    /// other constants than these; the stated bound is a guide. **It probes outside the set.** A round
    /// costs O(d²) for each output.
    ///
    /// ```
    /// use bco_learners::{AffineNewtonRecipe, prelude::*};
    ///
    /// // The one output is the mean of the last two decisions, less ½.
    /// let recipe = AffineNewtonRecipe::new(Ball::new(1, 1.0)?, LossRange::UNIT, 2, 1);
    /// let (mut learner, mut previous) = (recipe.build(20_000, 1)?, 0.0);
    /// for _ in 0..20_000 {
    ///     let x = learner.decide(&[(0, 1.0)])[0];
    ///     learner.observe(((x + previous) / 2.0 - 0.5).powi(2))?;
    ///     previous = x;
    /// }
    /// assert!((learner.centre()[0] - 0.5).abs() < 0.05);
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct AffineNewtonRecipe<S> {
        /// The decision set.
        pub set: S,
        /// The range of the losses.
        pub losses: LossRange,
        /// H: how many decisions a loss depends on.
        pub window: usize,
        /// The number of outputs. Entries of the context beyond them are ignored.
        pub outputs: usize,
    }
    parameters {
        /// The least curvature α of the loss in the outputs. It is 2 for a sum of squares.
        curvature: f64 = 2.0,
        /// Radius of the first probes. Default: r/√H, for the set's inner radius r.
        probe: Option<f64> = None,
        /// Step size η. Default: 1/(B·√(dHT)), for losses that span B.
        step: Option<f64> = None,
        /// The rate of the running mean that is subtracted from each loss: 0 turns it off. It is fed H
        /// rounds late.
        baseline: Baseline = Baseline::default(),
    }
}

impl<S: ConvexSet> AffineNewtonRecipe<S> {
    /// The tuning for a sum of squares of `outputs` that depend on the last `window` decisions.
    pub fn new(set: S, losses: LossRange, window: usize, outputs: usize) -> Self {
        Self::with_defaults(set, losses, window, outputs)
    }

    fn probe(&self) -> f64 {
        self.probe.unwrap_or(self.set.inner_radius() / (self.window as f64).sqrt())
    }

    fn step_for(&self, horizon: u64) -> Result<f64> {
        let size = self.set.free_dimension() as f64 * self.window as f64 * check::horizon(horizon)?;
        let scale = self.baseline.residual_bound(self.losses);
        check::positive("step", self.step.unwrap_or((scale * size.sqrt()).recip()))
    }
}

impl<S: ConvexSet> Recipe for AffineNewtonRecipe<S> {
    type Learner = AffineNewton<S>;

    fn build(&self, horizon: u64, seed: u64) -> Result<AffineNewton<S>> {
        self.footprint(horizon)?;
        let dimension = self.set.dimension();
        let zeros = vec![0.0; dimension];
        let round = PastRound {
            jacobian: vec![0.0; self.outputs * dimension],
            unscaled: zeros.clone(),
            gradient: zeros.clone(),
            loss: None,
        };
        let mut learner = AffineNewton {
            set: self.set.clone(),
            factor: Factor::isotropic(&self.set, self.probe())?,
            precision: Matrix::scaled_identity(dimension, 0.0)?,
            past: vec![round; self.window],
            newest: 0,
            centre: zeros.clone(),
            played: zeros.clone(),
            direction: zeros.clone(),
            image: zeros,
            scratch: NormScratch::new(dimension),
            step: 0.0,
            curvature: self.curvature,
            baseline: self.baseline,
            turn: Turn::default(),
            stream: Stream::new(seed),
        };
        self.restart(&mut learner, horizon).map(|()| learner)
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        let window = check::window(self.window)?;
        self.step_for(horizon)?;
        check::positive("curvature", self.curvature)?;
        check::positive("the square of the probe", self.probe().powi(-2))?;
        let rows = check::dimension("outputs", self.outputs)? + 2;
        let stored = window.saturating_mul(rows).saturating_mul(self.set.dimension());
        let stored = check::dimension("the window times the outputs and the dimension", stored)?;
        Ok(2 * Factor::footprint(&self.set, self.probe())? + stored * size_of::<f64>())
    }

    fn restart(&self, learner: &mut AffineNewton<S>, horizon: u64) -> Result<()> {
        learner.step = self.step_for(horizon)?;
        learner.factor.reset(&self.set, self.probe());
        let mut precision = learner.precision.view_mut();
        precision.fill(0.0);
        precision.diagonal_mut().fill(self.probe().powi(-2));
        for round in &mut learner.past {
            [&mut round.jacobian, &mut round.unscaled, &mut round.gradient]
                .into_iter()
                .for_each(|values| values.fill(0.0));
            round.loss = None;
        }
        self.set.write_centre(&mut learner.centre);
        (learner.baseline, learner.turn) = (self.baseline, Turn::default());
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let Ok(step) = self.step_for(horizon) else {
            return RegretBound::trivial(self.losses, horizon);
        };
        let (rounds, dimension) = (horizon as f64, self.set.free_dimension() as f64);
        let noise = (dimension * self.baseline.residual_bound(self.losses)).powi(2);
        let narrowing = (self.set.diameter() / self.probe()).powi(2) + dimension * rounds.ln();
        let value = narrowing / step + step * noise * (self.window as f64).powi(2) * rounds;
        RegretBound::proved(value, 0.5).with_log_power(1.0).provided(false)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let step = self.step_for(horizon)?;
        Ok(vec![("window", self.window as f64), ("probe", self.probe()), ("step", step)])
    }

    fn assumed_window(&self) -> Option<usize> {
        Some(self.window)
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { window: check::window(window)?, ..self.clone() })
    }
}

/// The learner of an [`AffineNewtonRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct AffineNewton<S> {
    set: S,
    /// A as it was H rounds ago: its factor S, where A⁻¹ = SSᵀ, and itself.
    factor: Factor,
    precision: Matrix,
    /// The last H rounds, as a ring.
    past: Vec<PastRound>,
    newest: usize,
    centre: Vec<f64>,
    played: Vec<f64>,
    direction: Vec<f64>,
    image: Vec<f64>,
    scratch: NormScratch,
    step: f64,
    curvature: f64,
    baseline: Baseline,
    turn: Turn,
    stream: Stream,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct PastRound {
    /// J, by rows.
    jacobian: Vec<f64>,
    /// S⁻ᵀu, for the factor S that made the probe Su.
    unscaled: Vec<f64>,
    gradient: Vec<f64>,
    loss: Option<f64>,
}

impl<S: ConvexSet> AffineNewton<S> {
    /// The point x around which it probes: its estimate of the best decision.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// The factor S of A⁻¹ = SSᵀ that shapes the next probe.
    pub fn factor(&self) -> &Factor {
        &self.factor
    }

    /// The gradient estimate of the round that ended last.
    pub fn last_estimate(&self) -> &[f64] {
        &self.past[self.newest].gradient
    }

    fn begin_round(&mut self, context: &Features) {
        self.newest = (self.newest + 1) % self.past.len();
        let round = &mut self.past[self.newest];
        round.jacobian.fill(0.0);
        for &(index, slope) in context.iter().filter(|entry| check::number("", entry.1).is_ok()) {
            if let Some(entry) = round.jacobian.get_mut(index as usize) {
                *entry = slope;
            }
        }
        self.set.draw_direction(&mut self.stream, &mut self.direction);
        self.factor.matrix().apply(&self.direction, &mut self.image);
        // A·Su = S⁻ᵀu, which needs no inverse.
        self.precision.apply(&self.image, &mut round.unscaled);
        vector::combine(&mut self.played, &self.centre, &self.image, |centre, probe| {
            centre + probe
        });
    }

    /// Takes in the Jacobian, the gradient estimate and the loss of the oldest round.
    fn learn_from_oldest(&mut self) {
        let oldest = (self.newest + 1) % self.past.len();
        let (round, weight) = (&mut self.past[oldest], self.step * self.curvature / 2.0);
        let Some(loss) = round.loss else { return };
        self.baseline.absorb(loss);
        for row in round.jacobian.chunks_exact_mut(self.centre.len()) {
            self.set.align(row);
            self.precision.add_outer(weight, row, row);
            self.factor.matrix().apply_transposed(row, &mut self.direction);
            self.factor.matrix().apply(&self.direction, &mut self.image);
            self.factor.add_precision(weight, &self.direction, &self.image);
        }
        self.factor.apply_covariance(&round.gradient, &mut self.direction, &mut self.image);
        vector::add_scaled(&mut self.centre, -self.step, &self.image);
        self.set.project_in_norm(&mut self.centre, &self.factor, &mut self.scratch);
    }
}

impl<S: ConvexSet> Learner for AffineNewton<S> {
    type Decision = [f64];
    type Context = Features;
    const PROBES_OUTSIDE: bool = true;

    fn decide(&mut self, context: &Features) -> &[f64] {
        if self.turn.open() {
            self.begin_round(context);
        }
        &self.played
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        let scale = self.set.free_dimension() as f64 * self.baseline.residual(loss);
        self.image.fill(0.0);
        self.past
            .iter()
            .for_each(|round| vector::add_scaled(&mut self.image, scale, &round.unscaled));
        let round = &mut self.past[self.newest];
        round.gradient.copy_from_slice(&self.image);
        round.loss = Some(loss);
        self.learn_from_oldest();
        Ok(())
    }
}

impl<S: ConvexSet> Validate for AffineNewton<S> {
    fn validate(&self) -> Result<()> {
        let dimension = self.set.dimension();
        self.factor.matrix().check_shape("the factor", dimension, dimension)?;
        self.precision.check_shape("the precision", dimension, dimension)?;
        self.scratch.check(dimension)?;
        check::count("the newest round", self.newest, 0, check::window(self.past.len())? - 1)?;
        let kept = self.past.iter().flat_map(|round| [&round.unscaled, &round.gradient]);
        for state in kept.chain([&self.centre, &self.played, &self.direction, &self.image]) {
            check::vector("each vector of the state", state, dimension)?;
        }
        check::positive("curvature", self.curvature)?;
        check::positive("step", self.step).map(drop)
    }
}
bco_core::validate_on_load!(AffineNewton<S>);
