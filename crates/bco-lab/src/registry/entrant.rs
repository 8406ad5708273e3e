use bco_core::Result;
use bco_game::regret::Comparator;
use bco_game::{Observer, Outcome, Player, Seeds, Trial, TrialError};

use super::{AnyAdversary, AnyRecipe};

/// A comparator chosen at run time.
pub type AnyComparator<D> = Box<dyn Comparator<AnyAdversary<D>>>;

/// One trial, waiting for its player.
pub(crate) struct Contest<'a, D: ?Sized + ToOwned> {
    pub trial: Trial<'a, AnyAdversary<D>>,
    /// What the player is tuned for. A trial that only checks the player ends sooner.
    pub horizon: u64,
    pub seeds: Seeds,
    pub comparators: &'a mut [AnyComparator<D>],
    pub observer: &'a mut dyn Observer<AnyAdversary<D>>,
}

impl<D: ?Sized + ToOwned> Contest<'_, D> {
    pub fn run<P: Player<AnyAdversary<D>>>(
        self,
        build: impl Fn(u64, u64) -> Result<P>,
    ) -> Result<Outcome, TrialError> {
        self.trial.run(
            |repeat| build(self.horizon, self.seeds.learner(repeat)),
            self.comparators,
            self.observer,
        )
    }
}

/// Whatever an experiment file lists as a learner.
pub(crate) trait Entrant<D: ?Sized + ToOwned> {
    fn compete(&self, contest: Contest<'_, D>) -> Result<Outcome, TrialError>;

    /// See [`Recipe::footprint`](bco_core::Recipe::footprint).
    fn footprint(&self, horizon: u64) -> Result<usize>;

    /// The recipe that reductions can wrap, which only a bandit learner has.
    fn recipe(&self) -> Option<AnyRecipe<D>> {
        None
    }
}

/// Makes a full-information player from the seed of each run.
pub(crate) struct FullInformation<F> {
    pub build: F,
    pub footprint: usize,
}

impl<D, P, F> Entrant<D> for FullInformation<F>
where
    D: ?Sized + ToOwned,
    P: Player<AnyAdversary<D>>,
    F: Fn(u64) -> Result<P>,
{
    fn compete(&self, contest: Contest<'_, D>) -> Result<Outcome, TrialError> {
        contest.run(|_, seed| (self.build)(seed))
    }

    fn footprint(&self, _: u64) -> Result<usize> {
        Ok(self.footprint)
    }
}
