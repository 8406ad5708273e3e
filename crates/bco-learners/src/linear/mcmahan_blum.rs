use bco_core::{
    Derived, Learner, LinearOracle, LossRange, Recipe, RegretBound, Result, Stream, Turn, Validate,
    check,
};
use serde::{Deserialize, Serialize};

use super::spanner::{COEFFICIENT_LIMIT, Spanner, SpannerSource, check_dimension};
use crate::scaling;

bco_core::with_parameters! {
    /// The geometric bandit (McMahan and Blum 2004), for any set that a linear oracle can search.
    ///
    /// With probability γ it plays one of the d points of a [`Spanner`] and adds to that point's estimated
    /// loss. Otherwise it perturbs the estimates by up to 1/ε each, plays the oracle's best answer to them,
    /// and ignores the loss. The set need not be convex or of full dimension.
    ///
    /// For affine losses in the declared range, fixed in advance, the defaults have expected regret at most
    /// 4.8·d·T^(2/3) times the range's width. A loss outside the range counts as its nearer end. A round
    /// costs one call of the oracle and O(d) vector operations.
    ///
    /// ```
    /// use bco_core::{Learner, LossRange, Recipe, set::DagPaths, vector};
    /// use bco_learners::McMahanBlumRecipe;
    ///
    /// let roads = DagPaths::new(3, [(0, 1), (1, 2), (0, 2)])?;
    /// let mut learner = McMahanBlumRecipe::new(roads, LossRange::UNIT)?.build(20_000, 1)?;
    /// let mut total = 0.0;
    /// for _ in 0..20_000 {
    ///     let delay = vector::dot(learner.decide(&()), &[0.1, 0.1, 0.9]);
    ///     learner.observe(delay)?;
    ///     total += delay;
    /// }
    /// assert!(total / 20_000.0 < 0.3);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct McMahanBlumRecipe<O, S = Spanner> {
        /// The set.
        pub oracle: O,
        /// The points that are explored: a spanner of that set, or a [`LazySpanner`](crate::LazySpanner).
        pub spanner: S,
        /// The range of the losses on the set.
        pub losses: LossRange,
    }
    parameters {
        /// The share γ of rounds that explore. Default: min(1, 2^(2/3)·d·T^(−1/3)).
        exploration: Option<f64> = None,
        /// Step size ε, for losses scaled to [−1, 1]. Default: √(γ/(dT)).
        step: Option<f64> = None,
    }
}

impl<O: LinearOracle> McMahanBlumRecipe<O> {
    /// The worst-case tuning for the set behind `oracle`. This finds the spanner.
    pub fn new(mut oracle: O, losses: LossRange) -> Result<Self> {
        Spanner::new(&mut oracle).map(|spanner| Self::with_spanner(oracle, spanner, losses))
    }
}

impl<O, S> McMahanBlumRecipe<O, S> {
    /// The same, with a spanner that is already found or is found when it is first needed.
    pub fn with_spanner(oracle: O, spanner: S, losses: LossRange) -> Self {
        Self::with_defaults(oracle, spanner, losses)
    }

    fn rates(&self, points: usize, rounds: f64) -> Rates {
        let points = points as f64;
        let balanced = points * (COEFFICIENT_LIMIT.powi(2) / rounds).cbrt();
        let exploration = self.exploration.unwrap_or(balanced.min(1.0));
        Rates { exploration, step: self.step.unwrap_or((exploration / (points * rounds)).sqrt()) }
    }
}

impl<O: LinearOracle + Clone, S: SpannerSource> Recipe for McMahanBlumRecipe<O, S> {
    type Learner = McMahanBlum<O>;

    fn build(&self, horizon: u64, seed: u64) -> Result<McMahanBlum<O>> {
        let spanner = self.spanner.get(&self.oracle)?;
        let points = spanner.points();
        McMahanBlum {
            oracle: self.oracle.clone(),
            rates: self.rates(points.len(), check::horizon(horizon)?),
            spanner: spanner.clone(),
            losses: self.losses,
            estimates: vec![0.0; points.len()],
            explored: None,
            cost: vec![0.0; points[0].len()],
            played: points[0].clone(),
            turn: Turn::default(),
            stream: Stream::new(seed),
        }
        .validated()
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        let (dimension, points) = (check_dimension(self.oracle.dimension())?, self.spanner.size());
        self.rates(points, check::horizon(horizon)?).validate()?;
        // The spanner's points and slopes, with the basis that finds them or the learner's copy.
        Ok((2 * points + dimension.max(2 * points)) * dimension * size_of::<f64>())
    }

    fn restart(&self, learner: &mut McMahanBlum<O>, horizon: u64) -> Result<()> {
        learner.rates =
            self.rates(learner.estimates.len(), check::horizon(horizon)?).validated()?;
        learner.estimates.fill(0.0);
        learner.turn = Turn::default();
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (rounds, points) = (horizon as f64, self.spanner.size() as f64);
        let Rates { exploration, step } = self.rates(self.spanner.size(), rounds);
        let following = points / step + step * points * points * rounds / exploration;
        let regret = exploration * rounds + COEFFICIENT_LIMIT * following;
        RegretBound::proved(self.losses.width() * regret, 2.0 / 3.0)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let Rates { exploration, step } = self.rates(self.spanner.size(), check::horizon(horizon)?);
        Ok(vec![("exploration", exploration), ("step", step)])
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Rates {
    exploration: f64,
    step: f64,
}

impl Validate for Rates {
    fn validate(&self) -> Result<()> {
        check::positive_fraction("exploration", self.exploration)?;
        check::positive("step", self.step).map(drop)
    }
}

/// The learner of a [`McMahanBlumRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct McMahanBlum<O> {
    oracle: O,
    spanner: Spanner,
    losses: LossRange,
    rates: Rates,
    estimates: Vec<f64>,
    /// The spanner point that is waiting for its loss, in a round that explores.
    explored: Option<usize>,
    cost: Vec<f64>,
    played: Vec<f64>,
    turn: Turn,
    stream: Stream,
}

impl<O> McMahanBlum<O> {
    /// The estimated total loss of each of the spanner's points, with losses scaled to [−1, 1].
    pub fn estimates(&self) -> &[f64] {
        &self.estimates
    }
}

impl<O: LinearOracle> Learner for McMahanBlum<O> {
    type Decision = [f64];
    type Context = ();

    fn decide(&mut self, (): &()) -> &[f64] {
        if self.turn.open() {
            let explores = self.stream.uniform() < self.rates.exploration;
            self.explored = explores.then(|| self.stream.index(self.estimates.len()));
            if let Some(index) = self.explored {
                self.played.copy_from_slice(&self.spanner.points()[index]);
            } else {
                let perturb = |estimate| self.rates.step * estimate + self.stream.uniform();
                let perturbed = self.estimates.iter().map(perturb);
                self.spanner.interpolate(perturbed, &mut self.cost);
                self.oracle.minimise_linear(&self.cost, &mut self.played);
            }
        }
        &self.played
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        if let Some(index) = self.explored {
            let chance = self.rates.exploration / self.estimates.len() as f64;
            self.estimates[index] += scaling::to_signed_unit(self.losses, loss) / chance;
        }
        Ok(())
    }
}

impl<O: LinearOracle> Validate for McMahanBlum<O> {
    fn validate(&self) -> Result<()> {
        let points = self.spanner.points();
        self.rates.validate()?;
        check::vector("the estimates", &self.estimates, points.len())?;
        check::count("the explored point", self.explored.unwrap_or(0), 0, points.len() - 1)?;
        check::length("each point of the spanner", &points[0], self.oracle.dimension())?;
        check::length("the cost", &self.cost, points[0].len())?;
        check::vector("the decision", &self.played, points[0].len())
    }
}
bco_core::validate_on_load!(McMahanBlum<O>);
