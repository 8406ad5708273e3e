mod barrier;
mod polytope;

use bco_core::set::AnySet;
use bco_core::{
    ConvexSet, Derived, Learner, LinearOracle, LossRange, Recipe, RegretBound, Result, Stream,
    Turn, Validate, check, vector,
};
use serde::{Deserialize, Serialize};

use crate::scaling;
use barrier::Barrier;

/// The centre is about 1/θ from the boundary, so beyond this its probes would drown in rounding.
const THETA_LIMIT: f64 = 1e12;

bco_core::with_parameters! {
    /// SCRiBLe (Abernethy, Hazan and Rakhlin 2008): √T regret for linear losses.
    ///
    /// Its centre x minimises the estimated losses times η plus a self-concordant barrier. It plays a random
    /// point on the barrier's Dikin ellipsoid around x, which always lies in the set.
    ///
    /// For affine losses in the declared range, fixed in advance, the default step has expected regret at
    /// most d√(2ϑT·ln T) + 1 times the range's width, once T ≥ 8ϑ·ln T. A loss outside the range counts as
    /// its nearer end.
    ///
    /// | set | ϑ | cost of a round |
    /// |---|---|---|
    /// | ball | 1 | O(d) |
    /// | box | d | O(d) |
    /// | simplex on d + 1 points | d + 1 | O(d) |
    /// | polytope with n faces | n | O(nd²) |
    ///
    /// ```
    /// use bco_core::{Learner, LossRange, Recipe, set::Ball};
    /// use bco_learners::ScribleRecipe;
    ///
    /// let recipe = ScribleRecipe::new(Ball::new(2, 1.0)?, LossRange::new(-1.0, 1.0)?)?;
    /// let mut learner = recipe.build(20_000, 1)?;
    /// for _ in 0..20_000 {
    ///     let loss = learner.decide(&())[0];
    ///     learner.observe(loss)?;
    /// }
    /// assert!(learner.centre()[0] < -0.95);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct ScribleRecipe {
        /// A ball, a box, a simplex or a polytope.
        pub set: AnySet,
        /// The range of the losses on the set.
        pub losses: LossRange,
    }
    parameters {
        /// Step size η, for losses scaled to [−1, 1]. The proof needs η ≤ 1/(4d). Default: √(ϑ·ln
        /// T/(2d²T)), capped there.
        step: Option<f64> = None,
    }
}

impl ScribleRecipe {
    /// The worst-case tuning on `set`. A set for which it has no barrier is refused.
    pub fn new(set: impl Into<AnySet>, losses: LossRange) -> Result<Self> {
        let set = set.into();
        barrier::parameter(&set)?;
        Ok(Self::with_defaults(set, losses))
    }

    /// The step, and the bound.
    fn tuning(&self, horizon: u64) -> Result<(f64, RegretBound)> {
        let (rounds, dimension) = (check::horizon(horizon)?, self.set.free_dimension() as f64);
        let depth = barrier::parameter(&self.set)? * rounds.ln().max(1.0);
        let (variance, largest) = (2.0 * dimension * dimension * rounds, 0.25 / dimension);
        let step =
            check::positive("step", self.step.unwrap_or((depth / variance).sqrt().min(largest)))?;
        let regret = self.losses.width() / 2.0 * (step * variance + depth / step + 2.0);
        Ok((step, RegretBound::proved(regret, 0.5).with_log_power(0.5).provided(step <= largest)))
    }
}

impl Recipe for ScribleRecipe {
    type Learner = Scrible;

    fn build(&self, horizon: u64, seed: u64) -> Result<Scrible> {
        let zeros = vec![0.0; self.set.dimension()];
        let mut learner = Scrible {
            step: self.tuning(horizon)?.0,
            barrier: Barrier::new(&self.set)?,
            losses: self.losses,
            theta: zeros.clone(),
            centre: zeros.clone(),
            direction: zeros.clone(),
            played: zeros,
            turn: Turn::default(),
            stream: Stream::new(seed),
        };
        self.restart(&mut learner, horizon).map(|()| learner)
    }

    fn restart(&self, learner: &mut Scrible, horizon: u64) -> Result<()> {
        (learner.step, learner.turn) = (self.tuning(horizon)?.0, Turn::default());
        learner.theta.fill(0.0);
        self.set.write_centre(&mut learner.centre);
        learner.barrier.recentre(&mut learner.theta, &mut learner.centre);
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        self.tuning(horizon).map_or(RegretBound::trivial(self.losses, horizon), |tuning| tuning.1)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        Ok(vec![("step", self.tuning(horizon)?.0)])
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }
}

/// The learner of a [`ScribleRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Scrible {
    barrier: Barrier,
    losses: LossRange,
    step: f64,
    /// η times the sum of the estimates, in the barrier's units of length.
    theta: Vec<f64>,
    centre: Vec<f64>,
    /// The waiting probe's estimate for a loss of 1.
    direction: Vec<f64>,
    played: Vec<f64>,
    turn: Turn,
    stream: Stream,
}

impl Scrible {
    /// The point x around which it probes: its estimate of the best decision.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }
}

impl Learner for Scrible {
    type Decision = [f64];
    type Context = ();

    fn decide(&mut self, (): &()) -> &[f64] {
        if self.turn.open() {
            self.stream.fill_gaussian(&mut self.direction);
            self.barrier.probe(&self.theta, &self.centre, &mut self.direction, &mut self.played);
        }
        &self.played
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        let pull = self.step * scaling::to_signed_unit(self.losses, loss);
        vector::update(&mut self.theta, &self.direction, |theta, along| {
            (theta + pull * along).clamp(-THETA_LIMIT, THETA_LIMIT)
        });
        self.barrier.recentre(&mut self.theta, &mut self.centre);
        Ok(())
    }
}

impl Validate for Scrible {
    fn validate(&self) -> Result<()> {
        self.barrier.validate()?;
        for state in [&self.theta, &self.centre, &self.direction, &self.played] {
            check::vector("each vector of the state", state, self.barrier.dimension())?;
        }
        check::positive("step", self.step).map(drop)
    }
}
bco_core::validate_on_load!(Scrible);
