use std::iter::zip;

use bco_core::{
    ArmLearner, Derived, Learner, LossRange, Recipe, RegretBound, Result, Validate, check,
};
use serde::{Deserialize, Serialize};

use super::pulls::{Pulls, importance};
use super::tsallis_weights::TsallisWeights;
use super::{ArmRecipe, Sharing};
use crate::distribution;

/// How [Tsallis-INF](TsallisInfRecipe) estimates the losses of all arms from one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TsallisEstimator {
    /// loss/p for the played arm. The rate is 2/√t, and pseudo-regret at most 4√(kT) + 1.
    #[default]
    Plain,
    /// The same, measured from ½ for arms that are played often enough. The rate is 4/√t, and
    /// pseudo-regret at most 2√(kT) + 10k·ln T + 16.
    ReducedVariance,
}
bco_core::choice_names!(TsallisEstimator { Plain: "plain", ReducedVariance: "reduced-variance" });

bco_core::with_parameters! {
    /// Tsallis-INF (Zimmert and Seldin 2021): the best of both worlds, with no horizon to tune.
    ///
    /// It plays arm j with probability 4/(η·(Λⱼ − z))², where Λ sums the loss estimates and z makes the
    /// probabilities sum to 1. The bounds of [`TsallisEstimator`], times the range's width, hold at every
    /// round against any losses in the declared range; a loss outside it is refused. On independent losses
    /// with one best arm, regret is only logarithmic. A round costs O(k).
    ///
    /// ```
    /// use bco_core::{ArmLearner, Learner, LossRange, Recipe};
    /// use bco_learners::TsallisInfRecipe;
    ///
    /// let mut learner = TsallisInfRecipe::new(3, LossRange::new(0.0, 10.0)?).build(1, 1)?;
    /// for _ in 0..5_000 {
    ///     let arm = *learner.decide(&());
    ///     learner.observe([6.0, 2.0, 9.0][arm])?;
    /// }
    /// assert!(learner.probability(1) > 0.98);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct TsallisInfRecipe {
        /// k: the number of arms.
        pub arms: usize,
        /// The range of the losses.
        pub losses: LossRange,
    }
    parameters {
        /// How the arms' losses are estimated.
        estimator: TsallisEstimator = TsallisEstimator::Plain,
        /// Learning rate times √t. The bound is proved for the default alone. Default: 2, or 4 with reduced
        /// variance.
        rate: Option<f64> = None,
    }
}

impl TsallisInfRecipe {
    /// With the [plain](TsallisEstimator::Plain) estimator.
    pub fn new(arms: usize, losses: LossRange) -> Self {
        Self::with_defaults(arms, losses)
    }

    /// With the [reduced-variance](TsallisEstimator::ReducedVariance) estimator.
    pub fn reduced_variance(arms: usize, losses: LossRange) -> Self {
        Self { estimator: TsallisEstimator::ReducedVariance, ..Self::new(arms, losses) }
    }

    fn proved_rate(&self) -> f64 {
        match self.estimator {
            TsallisEstimator::Plain => 2.0,
            TsallisEstimator::ReducedVariance => 4.0,
        }
    }
}

impl Recipe for TsallisInfRecipe {
    type Learner = TsallisInf;

    fn build(&self, horizon: u64, seed: u64) -> Result<TsallisInf> {
        let mut learner = TsallisInf {
            estimator: self.estimator,
            first_rate: check::positive("rate", self.rate.unwrap_or(self.proved_rate()))?,
            round: 1,
            weights: TsallisWeights::new(self.arms)?,
            pulls: Pulls::new(self.losses, seed),
        };
        self.restart(&mut learner, horizon).map(|()| learner)
    }

    fn restart(&self, learner: &mut TsallisInf, horizon: u64) -> Result<()> {
        check::horizon(horizon)?;
        learner.round = 1;
        learner.weights.restart(learner.rate());
        learner.pulls.drop_waiting();
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (arms, rounds) = (self.arms as f64, horizon as f64);
        let regret = match self.estimator {
            TsallisEstimator::Plain => 4.0 * (arms * rounds).sqrt() + 1.0,
            TsallisEstimator::ReducedVariance => {
                2.0 * (arms * rounds).sqrt() + 10.0 * arms * rounds.max(1.0).ln() + 16.0
            }
        };
        RegretBound::proved(self.losses.width() * regret, 0.5)
            .provided(self.rate.is_none_or(|rate| rate == self.proved_rate()))
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        check::horizon(horizon).map(|_| vec![("rate", self.rate.unwrap_or(self.proved_rate()))])
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn accepted_losses(&self) -> LossRange {
        self.losses
    }
}

impl ArmRecipe for TsallisInfRecipe {
    fn arms(&self) -> usize {
        self.arms
    }

    fn sharing(&self) -> Sharing {
        match self.estimator {
            TsallisEstimator::Plain => Sharing::Unproved,
            // The ½ is added in full but taken back only in part.
            TsallisEstimator::ReducedVariance => Sharing::Biased,
        }
    }
}

/// The learner of a [`TsallisInfRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct TsallisInf {
    estimator: TsallisEstimator,
    first_rate: f64,
    round: u64,
    weights: TsallisWeights,
    pulls: Pulls,
}

impl TsallisInf {
    fn rate(&self) -> f64 {
        self.first_rate / (self.round as f64).sqrt()
    }

    fn learn(&mut self, arm: usize, loss: f64, weight: f64) {
        let mut loss = self.pulls.losses.to_unit(loss);
        if self.estimator == TsallisEstimator::ReducedVariance {
            let often = self.rate().powi(2);
            let baseline = |chance: f64| if chance >= often { 0.5 } else { 0.0 };
            zip(&mut self.weights.estimates, &self.weights.chances)
                .for_each(|(sum, &p)| *sum += baseline(p));
            loss -= baseline(self.weights.chances[arm]);
        }
        self.weights.estimates[arm] += loss * weight;
        self.round = self.round.saturating_add(1);
        self.weights.solve(self.rate());
    }
}

impl Learner for TsallisInf {
    type Decision = usize;
    type Context = ();

    #[inline]
    fn decide(&mut self, (): &()) -> &usize {
        self.pulls.decide(|stream| distribution::draw(&self.weights.chances, stream))
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        let arm = self.pulls.close(loss)?;
        self.learn(arm, loss, importance(self.weights.chances[arm]));
        Ok(())
    }
}

impl ArmLearner for TsallisInf {
    #[inline]
    fn arms(&self) -> usize {
        self.weights.chances.len()
    }

    #[inline]
    fn probability(&self, arm: usize) -> f64 {
        self.weights.chances.get(arm).copied().unwrap_or(0.0)
    }

    #[inline]
    fn decide_on(&mut self, arm: usize) -> Result<()> {
        self.pulls.choose(self.arms(), arm)
    }

    fn update(&mut self, arm: usize, loss: f64, weight: f64) -> Result<()> {
        let weight = self.pulls.admit(self.arms(), arm, loss, weight)?;
        self.learn(arm, loss, weight);
        Ok(())
    }
}

impl Validate for TsallisInf {
    fn validate(&self) -> Result<()> {
        self.pulls.check(self.arms())?;
        self.weights.validate()?;
        check::within("the round", self.round, 1, u64::MAX)?;
        check::positive("rate", self.first_rate).map(drop)
    }
}
bco_core::validate_on_load!(TsallisInf);
