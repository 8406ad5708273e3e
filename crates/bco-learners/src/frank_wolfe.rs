use std::iter::zip;

use bco_core::{
    ConvexSet, Derived, Gradient, GradientLearner, LinearOracle, RegretBound, Result, Validate,
    check, vector,
};
use serde::{Deserialize, Serialize};

bco_core::with_parameters! {
    /// Online Frank–Wolfe (Hazan and Kale 2012), with full information and no projections.
    ///
    /// Each round it takes one Frank–Wolfe step, with an exact line search, on η·⟨Σg, x⟩ + ‖x − x₁‖², where
    /// Σg sums the gradients so far and x₁ is the start. So it plays in the convex hull of any
    /// [`LinearOracle`]. Over the trace-norm ball each step blends in a matrix of rank one, which carries
    /// what was learned to entries never seen.
    ///
    /// For convex losses whose gradients are at most G long, on a set of diameter D, the regret is at most
    /// D²/η + GT·(4ηGD²)^(1/3). For the default η = D/(2G·T^(3/4)) that is under 3.3·DG·T^(3/4). A round
    /// costs O(d) and one linear minimisation.
    ///
    /// ```
    /// use bco_core::{Derived, Gradient, GradientLearner, set::TraceNormBall};
    /// use bco_learners::FrankWolfeRecipe;
    ///
    /// let mut learner = FrankWolfeRecipe::new(TraceNormBall::new(2, 2, 2.0)?, 2.0).build(1_000)?;
    /// for _ in 0..1_000 {
    ///     learner.observe_gradient(Gradient::Dense(&[-1.0; 4]))?;
    /// }
    /// assert!(learner.decision().iter().all(|entry| (entry - 1.0).abs() < 1e-9));
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct FrankWolfeRecipe<S> {
        /// The decision set.
        pub set: S,
        /// x₁: the first decision, which must lie in the set's convex hull.
        pub start: Vec<f64>,
        /// D: a bound on the distance between two points of the set.
        pub diameter: f64,
        /// G: a bound on the length of a gradient.
        pub lipschitz: f64,
    }
    parameters {
        /// The weight η of each gradient. Default: D/(2G·T^(3/4)).
        step: Option<f64> = None,
    }
}

impl<S: ConvexSet> FrankWolfeRecipe<S> {
    /// The worst-case tuning for gradients at most `lipschitz` long, starting from the centre.
    pub fn new(set: S, lipschitz: f64) -> Self {
        let (start, diameter) = (set.centre(), set.diameter());
        Self::with_defaults(set, start, diameter, lipschitz)
    }
}

impl<S: LinearOracle + Clone> FrankWolfeRecipe<S> {
    /// The same for a set known only by its oracle and `diameter`, starting from one of its vertices.
    pub fn over_hull(mut set: S, diameter: f64, lipschitz: f64) -> Self {
        let mut start = vec![0.0; set.dimension()];
        set.minimise_linear(&vec![1.0; start.len()], &mut start);
        Self::with_defaults(set, start, diameter, lipschitz)
    }

    /// Builds the learner, tuned for `horizon` rounds.
    pub fn build(&self, horizon: u64) -> Result<FrankWolfe<S>> {
        check::positive("the Lipschitz constant", self.lipschitz)?;
        check::positive("the diameter", self.diameter)?;
        let zeros = vec![0.0; self.start.len()];
        FrankWolfe {
            set: self.set.clone(),
            step: self.step_for(check::horizon(horizon)?),
            point: self.start.clone(),
            target: self.start.clone(),
            cost: zeros.clone(),
            vertex: zeros,
        }
        .validated()
    }

    /// The values that follow from `horizon`, for the record.
    pub fn derived(&self, horizon: u64) -> Result<Derived> {
        Ok(vec![("step", self.step_for(check::horizon(horizon)?))])
    }

    /// The regret after `horizon` rounds.
    pub fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (rounds, squared_diameter) = (horizon as f64, self.diameter.powi(2));
        let step = self.step_for(rounds);
        // A gradient adds at most ηG√h to the objective's gap h, and a line search removes h²/4D². So
        // √h, which bounds the distance to the objective's minimiser, never passes this lag. Playing
        // the minimisers themselves, each one round early, has regret at most D²/η.
        let lag = (4.0 * step * self.lipschitz * squared_diameter).cbrt();
        RegretBound::proved(squared_diameter / step + self.lipschitz * rounds * lag, 0.75)
    }

    fn step_for(&self, rounds: f64) -> f64 {
        self.step.unwrap_or(self.diameter / (2.0 * self.lipschitz * rounds.powf(0.75)))
    }
}

/// The learner of a [`FrankWolfeRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct FrankWolfe<S> {
    set: S,
    step: f64,
    point: Vec<f64>,
    /// x₁ − ηΣg/2. Up to a constant, the objective is the squared distance from here.
    target: Vec<f64>,
    cost: Vec<f64>,
    vertex: Vec<f64>,
}

impl<S: LinearOracle> GradientLearner for FrankWolfe<S> {
    fn decision(&self) -> &[f64] {
        &self.point
    }

    fn observe_gradient(&mut self, gradient: Gradient<'_>) -> Result<()> {
        gradient.check(self.point.len())?;
        gradient.add_to(&mut self.target, -self.step / 2.0);
        vector::combine(&mut self.cost, &self.point, &self.target, |point, target| point - target);
        self.set.minimise_linear(&self.cost, &mut self.vertex);

        let moves = zip(&self.point, &self.vertex).map(|(point, vertex)| point - vertex);
        let gap: f64 = zip(moves, &self.cost).map(|(step, cost)| step * cost).sum();
        if gap > 0.0 {
            let share = (gap / vector::squared_distance(&self.point, &self.vertex)).min(1.0);
            vector::update(&mut self.point, &self.vertex, |point, vertex| {
                point + share * (vertex - point)
            });
        }
        Ok(())
    }
}

impl<S: LinearOracle> Validate for FrankWolfe<S> {
    fn validate(&self) -> Result<()> {
        check::positive("step", self.step)?;
        [&self.point, &self.target, &self.cost, &self.vertex]
            .into_iter()
            .try_for_each(|point| check::vector("a point", point, self.set.dimension()))
    }
}
bco_core::validate_on_load!(FrankWolfe<S>);
