use bco_adversaries::Adversary;
use bco_core::{
    Error, Gradient, GradientLearner, LOSS_LIMIT, LossRange, Result, Stream, Validate, check,
    vector,
};
use serde::{Deserialize, Serialize};

use crate::Player;

/// Lets a full-information learner of distributions play arms, in batches: the experts setting.
///
/// It draws an arm from the learner's decision and holds it for a batch. The learner is then told each
/// arm's mean loss over the batch under constant play. Batches of 1 give the plain game.
///
/// ```
/// use bco_adversaries::MyopicArms;
/// use bco_core::LossRange;
/// use bco_game::{Experts, play};
/// use bco_learners::HedgeRecipe;
///
/// let mut player = Experts::new(HedgeRecipe::new(2, LossRange::UNIT).build(300)?, 10, 1)?;
/// assert!(play(&mut player, &mut MyopicArms::default(), 3_000)? < 1_200.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Experts<L> {
    learner: L,
    batch: u64,
    elapsed: u64,
    arm: usize,
    sums: Vec<f64>,
    /// Room for one round's losses.
    losses: Vec<f64>,
    stream: Stream,
}

impl<L: GradientLearner> Experts<L> {
    /// Wraps `learner`, which should be tuned for the number of batches of `batch` rounds.
    pub fn new(learner: L, batch: u64, seed: u64) -> Result<Self> {
        let sums = vec![0.0; learner.decision().len()];
        let (losses, stream) = (sums.clone(), Stream::new(seed));
        let mut experts =
            Self { learner, batch, elapsed: 0, arm: 0, sums, losses, stream }.validated()?;
        experts.arm = experts.draw();
        Ok(experts)
    }

    /// This round's arm.
    pub fn arm(&self) -> &usize {
        &self.arm
    }

    /// Takes this round's loss of every arm, and ends the round.
    pub fn observe(&mut self, losses: &[f64]) -> Result<()> {
        check::length("the arms' losses", losses, self.sums.len())?;
        LossRange::ANY.check_all(losses)?;
        vector::add_scaled(&mut self.sums, 1.0, losses);
        self.elapsed += 1;
        if self.elapsed == self.batch {
            vector::map(&mut self.sums, |sum| {
                (sum / self.batch as f64).clamp(-LOSS_LIMIT, LOSS_LIMIT)
            });
            self.learner.observe_gradient(Gradient::Dense(&self.sums))?;
            self.sums.fill(0.0);
            (self.elapsed, self.arm) = (0, self.draw());
        }
        Ok(())
    }

    fn draw(&mut self) -> usize {
        let mut rest = self.stream.uniform();
        let passes = |chance: &f64| {
            rest -= chance;
            rest < 0.0
        };
        self.learner.decision().iter().position(passes).unwrap_or(self.sums.len() - 1)
    }
}

impl<A: Adversary<Decision = usize>, L: GradientLearner> Player<A> for Experts<L> {
    fn holds_for(&self) -> u64 {
        1
    }

    fn play_round(&mut self, adversary: &mut A, before: impl FnOnce(&A, &usize)) -> Result<f64> {
        before(adversary, &self.arm);
        for (arm, loss) in self.losses.iter_mut().enumerate() {
            *loss = adversary.constant_loss(&arm).ok_or_else(|| {
                Error::refused("experts need an adversary that offers the loss under constant play")
            })?;
        }
        let loss = adversary.play(&self.arm);
        LossRange::ANY.check(loss)?;
        let losses = std::mem::take(&mut self.losses);
        let observed = self.observe(&losses);
        self.losses = losses;
        observed.map(|()| loss)
    }
}

impl<L: GradientLearner> Validate for Experts<L> {
    fn validate(&self) -> Result<()> {
        let arms = check::dimension("arms", self.learner.decision().len())?;
        check::within("the batch size", self.batch, 1, check::HORIZON_LIMIT)?;
        check::within("the rounds played of a batch", self.elapsed, 0, self.batch - 1)?;
        check::count("the arm", self.arm, 0, arms - 1)?;
        check::length("the arms' losses", &self.losses, arms)?;
        check::vector("the sums of the arms' losses", &self.sums, arms)
    }
}
bco_core::validate_on_load!(Experts<L>);
