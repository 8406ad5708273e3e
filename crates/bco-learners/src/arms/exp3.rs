use std::f64::consts::E;

use bco_core::{
    ArmLearner, Derived, Learner, LossRange, Recipe, RegretBound, Result, Validate, check, vector,
};
use serde::{Deserialize, Serialize};

use super::growth::Step;
use super::pulls::{Pulls, WEIGHT_LIMIT};
use super::weights::Weights;
use super::{ArmRecipe, Sharing};

/// Logarithms stop here rather than reach −∞.
const LEAST_LOGARITHM: f64 = -1e300;

/// The two algorithms that go by the name EXP3. They can behave very differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exp3Form {
    /// The original. It explores uniformly with probability γ, and raises the played arm's log-weight
    /// by (γ/k)·(1 − loss)/p.
    Gain,
    /// It has no separate exploration, and lowers the played arm's log-weight by η·loss/p.
    Loss,
}
bco_core::choice_names!(Exp3Form { Loss: "loss", Gain: "gain" });

bco_core::with_parameters! {
    /// Exponential weights for exploration and exploitation (Auer, Cesa-Bianchi, Freund and Schapire 2002).
    ///
    /// Against any losses in the declared range, adaptive ones included, pseudo-regret with the default
    /// rate is at most the range's width times 2√((e − 1)·kT·ln k) in the gain form, and √(2kT·ln k) in the
    /// loss form. A loss outside the range is refused.
    ///
    /// A round costs O(log k), amortised over an O(k) step that comes about once in 2k rounds. The state
    /// is the logarithms of the weights, so nothing overflows and no arm is lost to underflow.
    ///
    /// ```
    /// use bco_core::{ArmLearner, Learner, LossRange, Recipe};
    /// use bco_learners::Exp3Recipe;
    ///
    /// let mut learner = Exp3Recipe::gain_form(3, LossRange::UNIT).build(10_000, 1)?;
    /// for _ in 0..10_000 {
    ///     let arm = *learner.decide(&());
    ///     learner.observe([0.6, 0.2, 0.9][arm])?;
    /// }
    /// assert!(learner.probability(1) > 0.95);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct Exp3Recipe {
        /// k: the number of arms.
        pub arms: usize,
        /// The range of the losses.
        pub losses: LossRange,
    }
    parameters {
        /// The variant with the smaller bound (loss), or the original of 2002 (gain).
        form: Exp3Form = Exp3Form::Loss,
        /// Learning rate η of the loss form, or exploration γ of the gain form, for losses scaled to [0,
        /// 1]. Default: √(2·ln k/(kT)), or min(1, √(k·ln k/((e − 1)T))).
        rate: Option<f64> = None,
    }
}

impl Exp3Recipe {
    /// The [original algorithm](Exp3Form::Gain).
    pub fn gain_form(arms: usize, losses: LossRange) -> Self {
        Self { form: Exp3Form::Gain, ..Self::loss_form(arms, losses) }
    }

    /// The [variant](Exp3Form::Loss) with the smaller bound.
    pub fn loss_form(arms: usize, losses: LossRange) -> Self {
        Self::with_defaults(arms, losses)
    }

    /// The rate, and the regret on losses in [0, 1].
    fn tuning(&self, rounds: f64) -> (f64, f64) {
        // A single arm is tuned like two, which keeps the rate positive.
        let arms = self.arms.max(2) as f64;
        match self.form {
            Exp3Form::Gain => gain_tuning(self.rate, arms * arms.ln(), rounds),
            Exp3Form::Loss => {
                let rate = self.rate.unwrap_or((2.0 * arms.ln() / (arms * rounds)).sqrt());
                (rate, arms.ln() / rate + rate * arms * rounds / 2.0)
            }
        }
    }

    fn rule(&self, horizon: u64) -> Result<Rule> {
        let (rate, _) = self.tuning(check::horizon(horizon)?);
        let arms = check::dimension("arms", self.arms)? as f64;
        match self.form {
            Exp3Form::Gain => Rule::Gain { exploration: rate, floor: rate / arms },
            Exp3Form::Loss => Rule::Loss { rate },
        }
        .validated()
    }
}

/// The exploration rate γ and the bound `complexity`/γ + (e − 1)·γT of the gain form.
pub(super) fn gain_tuning(exploration: Option<f64>, complexity: f64, rounds: f64) -> (f64, f64) {
    let per_unit = (E - 1.0) * rounds;
    let exploration = exploration.unwrap_or((complexity / per_unit).sqrt().min(1.0));
    (exploration, complexity / exploration + exploration * per_unit)
}

impl Recipe for Exp3Recipe {
    type Learner = Exp3;

    fn build(&self, horizon: u64, seed: u64) -> Result<Exp3> {
        Ok(Exp3 {
            rule: self.rule(horizon)?,
            logarithms: vec![0.0; self.arms],
            weights: Weights::new(self.arms)?,
            pulls: Pulls::new(self.losses, seed),
        })
    }

    fn restart(&self, learner: &mut Exp3, horizon: u64) -> Result<()> {
        learner.rule = self.rule(horizon)?;
        learner.logarithms.fill(0.0);
        learner.settle();
        learner.pulls.drop_waiting();
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        RegretBound::proved(self.losses.width() * self.tuning(horizon as f64).1, 0.5)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        Ok(vec![("rate", self.tuning(check::horizon(horizon)?).0)])
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn accepted_losses(&self) -> LossRange {
        self.losses
    }
}

impl ArmRecipe for Exp3Recipe {
    fn arms(&self) -> usize {
        self.arms
    }

    fn sharing(&self) -> Sharing {
        Sharing::Proved
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
enum Rule {
    /// γ, and γ/k, which is both the least chance of an arm and the learning rate.
    Gain {
        exploration: f64,
        floor: f64,
    },
    Loss {
        rate: f64,
    },
}

impl Validate for Rule {
    fn validate(&self) -> Result<()> {
        match *self {
            Self::Gain { exploration, floor } => check::positive_fraction("rate", exploration)
                .and(check::positive_fraction("the rate over the number of arms", floor)),
            Self::Loss { rate } => check::positive("rate", rate),
        }
        .map(drop)
    }
}

/// The learner of an [`Exp3Recipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Exp3 {
    rule: Rule,
    logarithms: Vec<f64>,
    weights: Weights,
    pulls: Pulls,
}

impl Exp3 {
    /// Adds `step` to the logarithm of an arm's weight.
    #[inline(always)]
    fn shift(&mut self, arm: usize, step: Step) {
        self.logarithms[arm] += step.size();
        let change = step.small_change(self.weights.all()[arm]);
        let change = change.unwrap_or_else(|| self.exact_change(arm, step.numerator));
        self.weights.add(arm, change);
        if self.weights.is_due() {
            self.settle();
        }
    }

    /// Recomputes a weight from its logarithm, which also brings back one that has underflowed.
    #[cold]
    fn exact_change(&self, arm: usize, direction: f64) -> f64 {
        let change = self.logarithms[arm].exp() - self.weights.all()[arm];
        // Rounding must not move a weight against its step.
        if direction != 0.0 && (change > 0.0) == (direction > 0.0) { change } else { 0.0 }
    }

    #[cold]
    fn settle(&mut self) {
        let largest = self.logarithms.iter().copied().fold(LEAST_LOGARITHM, f64::max);
        vector::map(&mut self.logarithms, |value| (value - largest).max(LEAST_LOGARITHM));
        self.weights.settle(|weights| vector::update(weights, &self.logarithms, |_, x| x.exp()));
    }
}

impl Learner for Exp3 {
    type Decision = usize;
    type Context = ();

    #[inline(always)]
    fn decide(&mut self, (): &()) -> &usize {
        self.pulls.decide(
            #[inline(always)]
            |stream| match self.rule {
                Rule::Gain { exploration, .. } if stream.uniform() < exploration => {
                    stream.index(self.logarithms.len())
                }
                Rule::Gain { .. } => self.weights.draw_risen(stream),
                Rule::Loss { .. } => self.weights.draw_fallen(stream),
            },
        )
    }

    #[inline(always)]
    fn observe(&mut self, loss: f64) -> Result<()> {
        let arm = self.pulls.close(loss)?;
        let loss = self.pulls.losses.to_unit(loss);
        let (weight, total) = (self.weights.all()[arm], self.weights.total());
        let step = match self.rule {
            Rule::Gain { exploration, floor } => {
                Step::of_gain(1.0 - loss, weight, total, exploration, floor)
            }
            Rule::Loss { rate } => Step {
                numerator: -rate * loss * total,
                denominator: weight + total * WEIGHT_LIMIT.recip(),
            },
        };
        self.shift(arm, step);
        Ok(())
    }
}

impl ArmLearner for Exp3 {
    #[inline]
    fn arms(&self) -> usize {
        self.logarithms.len()
    }

    #[inline]
    fn probability(&self, arm: usize) -> f64 {
        let Some(weight) = self.weights.all().get(arm) else { return 0.0 };
        let share = weight / self.weights.total();
        match self.rule {
            Rule::Gain { exploration, floor } => (1.0 - exploration) * share + floor,
            Rule::Loss { .. } => share,
        }
    }

    #[inline]
    fn decide_on(&mut self, arm: usize) -> Result<()> {
        self.pulls.choose(self.arms(), arm)
    }

    #[inline]
    fn update(&mut self, arm: usize, loss: f64, weight: f64) -> Result<()> {
        let weight = self.pulls.admit(self.arms(), arm, loss, weight)?;
        let loss = self.pulls.losses.to_unit(loss);
        let step = match self.rule {
            Rule::Gain { floor, .. } => floor * (1.0 - loss) * weight,
            Rule::Loss { rate } => -rate * loss * weight,
        };
        self.shift(arm, Step::of(step));
        Ok(())
    }
}

impl Validate for Exp3 {
    fn validate(&self) -> Result<()> {
        self.rule.validate()?;
        check::vector("the log-weights", &self.logarithms, self.weights.all().len())?;
        self.pulls.check(self.arms())
    }
}
bco_core::validate_on_load!(Exp3);
