use bco_adversaries::Adversary;
use bco_core::{Error, Gradient, GradientLearner, LossRange, Result, Stream, check, vector};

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
#[derive(Debug, Clone)]
pub struct Experts<L> {
    learner: L,
    batch: u64,
    elapsed: u64,
    arm: usize,
    sums: Vec<f64>,
    stream: Stream,
}

impl<L: GradientLearner> Experts<L> {
    /// Wraps `learner`, which should be tuned for the number of batches of `batch` rounds.
    pub fn new(learner: L, batch: u64, seed: u64) -> Result<Self> {
        check::within("the batch size", batch, 1, check::HORIZON_LIMIT)?;
        let sums = vec![0.0; check::dimension("arms", learner.decision().len())?];
        Ok(Self { learner, batch, elapsed: 0, arm: 0, sums, stream: Stream::new(seed) })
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
        if self.elapsed == 0 {
            self.arm = self.draw();
            self.sums.fill(0.0);
        }
        before(adversary, &self.arm);
        for (arm, sum) in self.sums.iter_mut().enumerate() {
            *sum += adversary.constant_loss(&arm).ok_or_else(|| {
                Error::refused("experts need an adversary that offers the loss under constant play")
            })?;
        }
        let loss = adversary.play(&self.arm);
        LossRange::ANY.check(loss)?;
        self.elapsed += 1;
        if self.elapsed == self.batch {
            self.elapsed = 0;
            vector::scale(&mut self.sums, (self.batch as f64).recip());
            self.learner.observe_gradient(Gradient::Dense(&self.sums))?;
        }
        Ok(loss)
    }
}
