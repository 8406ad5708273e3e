use std::f64::consts::E;

use bco_core::{
    ArmLearner, Derived, Learner, LossRange, Recipe, RegretBound, Result, Validate, check, vector,
};
use serde::{Deserialize, Serialize};

use super::ArmRecipe;
use super::exp3::gain_tuning;
use super::growth::Step;
use super::pulls::Pulls;
use super::weights::{GROWTH_LIMIT, Weights};

/// A round's step is at most 1. An outside update is cut here, where a weight is still finite.
const STEP_LIMIT: f64 = 500.0;

bco_core::with_parameters! {
    /// EXP3.S (Auer, Cesa-Bianchi, Freund and Schapire 2002): EXP3 for a best arm that changes.
    ///
    /// It is the [gain form](crate::Exp3Form::Gain) of EXP3, but after each round every arm also gains
    /// eα/k of the total weight, so none falls far behind. Against sequences of arms with at most s
    /// switches, pseudo-regret with the defaults is at most the range's width times
    /// 2√((e − 1)·kT·((s + 1)·ln(kT) + e)). A loss outside the declared range is refused.
    ///
    /// What all the arms gain is kept as one number, so a round costs O(log k), amortised as in EXP3.
    ///
    /// ```
    /// use bco_core::{ArmLearner, Learner, LossRange, Recipe};
    /// use bco_learners::Exp3SRecipe;
    ///
    /// let mut learner = Exp3SRecipe::new(2, LossRange::UNIT, 1).build(10_000, 1)?;
    /// for round in 0..10_000 {
    ///     let best = usize::from(round >= 8_000);
    ///     let loss = f64::from(*learner.decide(&()) != best);
    ///     learner.observe(loss)?;
    /// }
    /// assert!(learner.probability(1) > 0.9);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct Exp3SRecipe {
        /// k: the number of arms.
        pub arms: usize,
        /// The range of the losses.
        pub losses: LossRange,
    }
    parameters {
        /// How often the sequences that it is tuned against may switch.
        switches: u64 = 1,
        /// Share of exploration γ. Default: the best for the bound.
        rate: Option<f64> = None,
        /// Share α of the weight that is spread over all arms in each round. With 0 there is no guarantee.
        /// Default: 1/T.
        share: Option<f64> = None,
    }
}

impl Exp3SRecipe {
    /// The tuning against sequences with at most `switches` changes of arm.
    pub fn new(arms: usize, losses: LossRange, switches: u64) -> Self {
        Self { switches, ..Self::with_defaults(arms, losses) }
    }

    /// γ, α and the regret on losses in [0, 1].
    fn tuning(&self, rounds: f64) -> (f64, f64, f64) {
        let (arms, segments) = (self.arms as f64, self.switches as f64 + 1.0);
        let share = self.share.unwrap_or(rounds.recip());
        let complexity = match share {
            0.0 => arms * arms.ln(),
            _ => arms * (segments * (arms / share).ln() + E * share * rounds),
        };
        let (exploration, regret) = gain_tuning(self.rate, complexity, rounds);
        (exploration, share, regret)
    }

    fn rates(&self, horizon: u64) -> Result<Rates> {
        check::dimension("arms", self.arms)?;
        let (exploration, share, _) = self.tuning(check::horizon(horizon)?);
        Rates { exploration, share }.validated()
    }
}

impl Recipe for Exp3SRecipe {
    type Learner = Exp3S;

    fn build(&self, horizon: u64, seed: u64) -> Result<Exp3S> {
        Ok(Exp3S {
            rates: self.rates(horizon)?,
            own: Weights::new(self.arms)?,
            shared: 0.0,
            pulls: Pulls::new(self.losses, seed),
        })
    }

    fn restart(&self, learner: &mut Exp3S, horizon: u64) -> Result<()> {
        (learner.rates, learner.shared) = (self.rates(horizon)?, 0.0);
        learner.own.settle(|weights| weights.fill(1.0));
        learner.pulls.drop_waiting();
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (_, share, regret) = self.tuning(horizon as f64);
        let bound = match share > 0.0 {
            true => RegretBound::proved(self.losses.width() * regret, 0.5).with_log_power(0.5),
            false => RegretBound::trivial(self.losses, horizon),
        };
        RegretBound { switches: self.switches, ..bound }
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let (rate, share, _) = self.tuning(check::horizon(horizon)?);
        Ok(vec![("rate", rate), ("share", share)])
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn accepted_losses(&self) -> LossRange {
        self.losses
    }
}

impl ArmRecipe for Exp3SRecipe {
    fn arms(&self) -> usize {
        self.arms
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Rates {
    exploration: f64,
    share: f64,
}

impl Validate for Rates {
    fn validate(&self) -> Result<()> {
        check::fraction("share", self.share)?;
        check::positive_fraction("rate", self.exploration).map(drop)
    }
}

/// The learner of an [`Exp3SRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Exp3S {
    rates: Rates,
    /// An arm's weight is its own plus a k-th of `shared`.
    own: Weights,
    shared: f64,
    pulls: Pulls,
}

impl Exp3S {
    #[inline]
    fn total(&self) -> f64 {
        self.own.total() + self.shared
    }

    #[inline]
    fn weight(&self, arm: usize) -> f64 {
        self.own.all()[arm] + self.shared * (self.arms() as f64).recip()
    }

    /// γ/k: both the least chance of an arm and the learning rate.
    #[inline]
    fn floor(&self) -> f64 {
        self.rates.exploration / self.arms() as f64
    }

    #[inline(always)]
    fn learn(&mut self, arm: usize, step: Step) {
        let (weight, total) = (self.weight(arm), self.total());
        let large_change = || weight * step.size().min(STEP_LIMIT).exp_m1();
        self.own.add(arm, step.small_change(weight).unwrap_or_else(large_change));
        self.shared += E * self.rates.share * total;
        if self.own.is_due() || self.shared > GROWTH_LIMIT {
            let (each, total) = (self.shared / self.arms() as f64, self.total());
            self.own.settle(|weights| vector::map(weights, |own| (own + each) / total));
            self.shared = 0.0;
        }
    }
}

impl Learner for Exp3S {
    type Decision = usize;
    type Context = ();

    #[inline(always)]
    fn decide(&mut self, (): &()) -> &usize {
        let by_own_weight = (1.0 - self.rates.exploration) * self.own.total() / self.total();
        self.pulls.decide(|stream| match stream.uniform() < by_own_weight {
            true => self.own.draw_risen(stream),
            false => stream.index(self.own.all().len()),
        })
    }

    #[inline(always)]
    fn observe(&mut self, loss: f64) -> Result<()> {
        let arm = self.pulls.close(loss)?;
        let (gain, exploration) = (1.0 - self.pulls.losses.to_unit(loss), self.rates.exploration);
        self.learn(
            arm,
            Step::of_gain(gain, self.weight(arm), self.total(), exploration, self.floor()),
        );
        Ok(())
    }
}

impl ArmLearner for Exp3S {
    #[inline]
    fn arms(&self) -> usize {
        self.own.all().len()
    }

    #[inline]
    fn probability(&self, arm: usize) -> f64 {
        if arm >= self.arms() {
            return 0.0;
        }
        let exploration = self.rates.exploration;
        (1.0 - exploration) * self.weight(arm) / self.total() + self.floor()
    }

    #[inline]
    fn decide_on(&mut self, arm: usize) -> Result<()> {
        self.pulls.choose(self.arms(), arm)
    }

    #[inline]
    fn update(&mut self, arm: usize, loss: f64, weight: f64) -> Result<()> {
        let weight = self.pulls.admit(self.arms(), arm, loss, weight)?;
        self.learn(arm, Step::of(self.floor() * (1.0 - self.pulls.losses.to_unit(loss)) * weight));
        Ok(())
    }
}

impl Validate for Exp3S {
    fn validate(&self) -> Result<()> {
        self.rates.validate()?;
        check::non_negative("the shared weight", self.shared)?;
        self.pulls.check(self.arms())
    }
}
bco_core::validate_on_load!(Exp3S);
