use std::iter::zip;

use bco_core::{
    ArmLearner, Derived, Error, Learner, LossRange, Recipe, RegretBound, Result, Validate, check,
    child_seed,
};
use serde::{Deserialize, Serialize};

use super::pulls::{Pulls, importance};
use super::{ArmRecipe, Sharing, stationary};
use crate::distribution;

/// A round takes about k³/3 operations.
const ARM_LIMIT: usize = 1_000;

/// From external regret to swap regret (Blum and Mansour 2007), under bandit feedback.
///
/// It keeps a base learner for each of the k arms, plays the stationary distribution p of the chain
/// whose rows are their distributions, and gives learner i the share pᵢ of each observation. Each is
/// tuned for T/k rounds.
///
/// Over either form of [EXP3](crate::Exp3Recipe), the expected regret against any fixed map from arms
/// to arms, and so internal regret too, is at most k times the base's bound for T/k rounds. For the
/// loss form that is the range's width times k√(2T·ln k). For other bases see [`Sharing`]. A round
/// costs O(k³), and there may be at most 1000 arms.
///
/// ```
/// use bco_core::{ArmLearner, Learner, LossRange, Recipe};
/// use bco_learners::{BlumMansourRecipe, Exp3Recipe};
///
/// let recipe = BlumMansourRecipe::new(Exp3Recipe::loss_form(3, LossRange::UNIT));
/// let mut learner = recipe.build(10_000, 1)?;
/// for _ in 0..10_000 {
///     let arm = *learner.decide(&());
///     learner.observe([0.6, 0.2, 0.9][arm])?;
/// }
/// assert!(learner.probability(1) > 0.95);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BlumMansourRecipe<R> {
    /// The learner to keep for each arm.
    pub base: R,
}

impl<R: ArmRecipe> BlumMansourRecipe<R> {
    /// Swap regret over the arms of `base`.
    pub fn new(base: R) -> Self {
        Self { base }
    }

    fn checked_arms(&self, horizon: u64) -> Result<usize> {
        check::horizon(horizon)?;
        let arms = check_arms(self.base.arms())?;
        if self.base.sharing() == Sharing::Biased {
            return Err(Error::refused(
                "this base's estimates are biased when it gets a share of each observation; use EXP3",
            ));
        }
        Ok(arms)
    }

    fn share_of(&self, horizon: u64) -> u64 {
        horizon.div_ceil(self.base.arms().max(1) as u64)
    }
}

fn check_arms(arms: usize) -> Result<usize> {
    check::count("the number of arms for swap regret", arms, 1, ARM_LIMIT)
}

impl<R: ArmRecipe> Recipe for BlumMansourRecipe<R> {
    type Learner = BlumMansour<R::Learner>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Self::Learner> {
        let arms = self.checked_arms(horizon)?;
        let mut learner = BlumMansour {
            bases: (0..arms as u64)
                .map(|arm| self.base.build(self.share_of(horizon), child_seed(seed, arm)))
                .collect::<Result<_>>()?,
            chain: vec![0.0; arms * arms],
            chances: vec![0.0; arms],
            pulls: Pulls::new(self.base.accepted_losses(), seed),
        };
        learner.solve();
        learner.validated()
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        /// An entry of the chain, and a base's weights and sampling tables for one arm.
        const NUMBERS_PER_PAIR: usize = 12;
        let arms = self.checked_arms(horizon)?;
        self.base.build(self.share_of(horizon), 0)?;
        Ok(NUMBERS_PER_PAIR * arms * arms * size_of::<f64>())
    }

    fn restart(&self, learner: &mut Self::Learner, horizon: u64) -> Result<()> {
        check::horizon(horizon)?;
        for base in &mut learner.bases {
            self.base.restart(base, self.share_of(horizon))?;
        }
        learner.solve();
        learner.pulls.drop_waiting();
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let each = self.base.regret_bound(self.share_of(horizon));
        RegretBound { value: self.base.arms() as f64 * each.value, switches: 0, ..each }
            .provided(self.base.sharing() == Sharing::Proved)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        self.base.derived(self.share_of(horizon))
    }

    fn loss_range(&self) -> LossRange {
        self.base.loss_range()
    }

    fn accepted_losses(&self) -> LossRange {
        self.base.accepted_losses()
    }
}

/// The learner of a [`BlumMansourRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct BlumMansour<L> {
    bases: Vec<L>,
    /// Working space for the k by k chain.
    chain: Vec<f64>,
    chances: Vec<f64>,
    pulls: Pulls,
}

impl<L: ArmLearner> BlumMansour<L> {
    /// The base learners. The i-th proposes what to play in place of arm i.
    pub fn bases(&self) -> &[L] {
        &self.bases
    }

    fn solve(&mut self) {
        for (row, base) in zip(self.chain.chunks_exact_mut(self.bases.len()), &self.bases) {
            row.iter_mut().enumerate().for_each(|(arm, chance)| *chance = base.probability(arm));
        }
        stationary::solve_destroying(&mut self.chain, &mut self.chances);
    }

    fn learn(&mut self, arm: usize, loss: f64, weight: f64) -> Result<()> {
        for (base, share) in zip(&mut self.bases, &self.chances) {
            base.update(arm, loss, share * weight)?;
        }
        self.solve();
        Ok(())
    }
}

impl<L: ArmLearner> Learner for BlumMansour<L> {
    type Decision = usize;
    type Context = ();

    #[inline]
    fn decide(&mut self, (): &()) -> &usize {
        self.pulls.decide(|stream| distribution::draw(&self.chances, stream))
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        let arm = self.pulls.close(loss)?;
        self.learn(arm, loss, importance(self.chances[arm]))
    }
}

impl<L: ArmLearner> ArmLearner for BlumMansour<L> {
    fn arms(&self) -> usize {
        self.bases.len()
    }

    fn probability(&self, arm: usize) -> f64 {
        self.chances.get(arm).copied().unwrap_or(0.0)
    }

    #[inline]
    fn decide_on(&mut self, arm: usize) -> Result<()> {
        self.pulls.choose(self.arms(), arm)
    }

    fn update(&mut self, arm: usize, loss: f64, weight: f64) -> Result<()> {
        let weight = self.pulls.admit(self.arms(), arm, loss, weight)?;
        self.learn(arm, loss, weight)
    }
}

impl<L: ArmLearner> Validate for BlumMansour<L> {
    fn validate(&self) -> Result<()> {
        let arms = check_arms(self.arms())?;
        for base in &self.bases {
            check::count("the number of arms of each base", base.arms(), arms, arms)?;
        }
        check::length("the chain", &self.chain, arms * arms)?;
        distribution::check(&self.chances, arms)?;
        self.pulls.check(arms)
    }
}
bco_core::validate_on_load!(BlumMansour<L>);
