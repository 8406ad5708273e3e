use std::f64::consts::{PI, SQRT_2};
use std::iter::zip;

use bco_core::{Learner, LossRange, Recipe, RegretBound, Result, Validate, check};
use serde::{Deserialize, Serialize};

use super::pulls::Pulls;

bco_core::with_parameters! {
    /// UCB1 (Auer, Cesa-Bianchi and Fischer 2002), for losses.
    ///
    /// It plays each arm once, and then the arm whose mean loss less c·√(ln t/n) is least, where n
    /// counts that arm's plays. If each arm's losses are **independent draws from one distribution**,
    /// pseudo-regret with the default c is at most the range's width times √(8kT·ln T) + (1 + π²/3)·k,
    /// and grows like ln T for fixed gaps. Against other losses it can be linear. A round costs O(k).
    ///
    /// ```
    /// use bco_learners::{UcbRecipe, prelude::*};
    ///
    /// let mut learner = UcbRecipe::new(3, LossRange::UNIT).build(1, 1)?;
    /// let mut plays = [0; 3];
    /// for _ in 0..5_000 {
    ///     let arm = *learner.decide(&());
    ///     learner.observe([0.6, 0.2, 0.9][arm])?;
    ///     plays[arm] += 1;
    /// }
    /// assert!(plays[1] > 4_800);
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct UcbRecipe {
        /// k: the number of arms.
        pub arms: usize,
        /// The range of the losses.
        pub losses: LossRange,
    }
    parameters {
        /// The weight c of the confidence width √(ln t/n), for losses scaled to [0, 1].
        exploration: f64 = SQRT_2,
    }
}

impl UcbRecipe {
    /// The published index.
    pub fn new(arms: usize, losses: LossRange) -> Self {
        Self::with_defaults(arms, losses)
    }
}

impl Recipe for UcbRecipe {
    type Learner = Ucb;

    fn build(&self, horizon: u64, seed: u64) -> Result<Ucb> {
        check::horizon(horizon)?;
        let zeros = vec![0.0; check::dimension("arms", self.arms)?];
        Ucb {
            exploration: self.exploration,
            rounds: 0,
            plays: zeros.clone(),
            means: zeros.clone(),
            widths: zeros,
            pulls: Pulls::new(self.losses, seed),
        }
        .validated()
    }

    fn restart(&self, learner: &mut Ucb, horizon: u64) -> Result<()> {
        check::horizon(horizon)?;
        learner.rounds = 0;
        learner.plays.fill(0.0);
        learner.pulls.drop_waiting();
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (arms, rounds) = (self.arms as f64, horizon as f64);
        let regret = (8.0 * arms * rounds * rounds.ln()).sqrt() + (1.0 + PI * PI / 3.0) * arms;
        RegretBound::proved(self.losses.width() * regret, 0.5)
            .with_log_power(0.5)
            .provided(self.exploration == SQRT_2)
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn accepted_losses(&self) -> LossRange {
        self.losses
    }
}

/// The learner of a [`UcbRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Ucb {
    exploration: f64,
    rounds: u64,
    /// For each arm: n, its mean scaled loss, and c/√n.
    plays: Vec<f64>,
    means: Vec<f64>,
    widths: Vec<f64>,
    pulls: Pulls,
}

impl Learner for Ucb {
    type Decision = usize;
    type Context = ();

    #[inline]
    fn decide(&mut self, (): &()) -> &usize {
        self.pulls.decide(|_| {
            if self.rounds < self.plays.len() as u64 {
                return self.rounds as usize;
            }
            let root = (self.rounds as f64).ln().sqrt();
            let indices = zip(&self.means, &self.widths).map(|(mean, width)| mean - root * width);
            indices.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(arm, _)| arm)
        })
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        let arm = self.pulls.close(loss)?;
        self.rounds = self.rounds.saturating_add(1);
        self.plays[arm] += 1.0;
        self.means[arm] += (self.pulls.losses.to_unit(loss) - self.means[arm]) / self.plays[arm];
        self.widths[arm] = self.exploration / self.plays[arm].sqrt();
        Ok(())
    }
}

impl Validate for Ucb {
    fn validate(&self) -> Result<()> {
        self.pulls.check(self.plays.len())?;
        check::non_negative("exploration", self.exploration)?;
        [&self.plays, &self.means, &self.widths]
            .into_iter()
            .try_for_each(|values| check::vector("the arms' statistics", values, self.plays.len()))
    }
}
bco_core::validate_on_load!(Ucb);
