use bco_core::{Derived, Error, Result};
use bco_game::regret::Comparator;
use bco_game::{Observer, Outcome, Player, Seeds, Trial, TrialError};

use crate::{AnyAdversary, AnyLearner, AnyRecipe};

/// A comparator chosen at run time.
pub type AnyComparator<D> = Box<dyn Comparator<AnyAdversary<D>>>;

/// One trial, waiting for its player.
pub struct PendingTrial<'a, D: ?Sized + ToOwned> {
    /// The adversary, the checkpoints and the number of runs.
    pub trial: Trial<'a, AnyAdversary<D>>,
    /// What the player is tuned for. A trial that only checks the player ends sooner.
    pub horizon: u64,
    /// The seeds of the draw.
    pub seeds: Seeds,
    /// What the player is compared with.
    pub comparators: &'a mut [AnyComparator<D>],
    /// What watches the runs.
    pub observer: &'a mut dyn Observer<AnyAdversary<D>>,
}

impl<D: ?Sized + ToOwned> PendingTrial<'_, D> {
    /// Plays it with the players that `build` makes from a horizon and a seed.
    pub(crate) fn run<P: Player<AnyAdversary<D>>>(
        self,
        build: impl Fn(u64, u64) -> Result<P>,
    ) -> Result<Outcome, TrialError> {
        let build = |repeat| build(self.horizon, self.seeds.learner(repeat));
        self.trial.run(build, self.comparators, self.observer)
    }
}

/// Whatever an experiment lists as a learner: a bandit learner, a full-information one or a baseline.
pub trait PlayerSource<D: ?Sized + ToOwned> {
    /// Plays `trial`, in a game loop that is compiled for this player.
    fn play(&self, trial: PendingTrial<'_, D>) -> Result<Outcome, TrialError>;

    /// See [`Recipe::footprint`](bco_core::Recipe::footprint).
    fn footprint(&self, _horizon: u64) -> Result<usize> {
        Ok(0)
    }

    /// See [`Recipe::derived`](bco_core::Recipe::derived).
    fn derived(&self, _horizon: u64) -> Result<Derived> {
        Ok(Derived::new())
    }

    /// A learner to play outside any game.
    fn learner(&self, _horizon: u64, _seed: u64) -> Result<AnyLearner<D>> {
        Err(needs_a_game())
    }

    /// The recipe that reductions can wrap, which only a bandit learner has.
    fn recipe(&self) -> Option<AnyRecipe<D>> {
        None
    }
}

pub(crate) fn needs_a_game() -> Error {
    Error::refused("this learner plays only in an experiment, where it sees the adversary")
}

/// A full-information player, made for one horizon.
pub(crate) struct FullInformation<P, D: ?Sized> {
    /// Makes it from the seed of a run.
    pub build: Box<dyn Fn(u64) -> Result<P>>,
    pub footprint: usize,
    pub derived: Derived,
    /// Makes it a learner outside any game.
    pub hide: Box<dyn Fn(P) -> Result<AnyLearner<D>>>,
}

impl<D: ?Sized + ToOwned, P: Player<AnyAdversary<D>>> PlayerSource<D> for FullInformation<P, D> {
    fn play(&self, trial: PendingTrial<'_, D>) -> Result<Outcome, TrialError> {
        trial.run(|_, seed| (self.build)(seed))
    }

    fn footprint(&self, _: u64) -> Result<usize> {
        Ok(self.footprint)
    }

    fn derived(&self, _: u64) -> Result<Derived> {
        Ok(self.derived.clone())
    }

    fn learner(&self, _: u64, seed: u64) -> Result<AnyLearner<D>> {
        (self.hide)((self.build)(seed)?)
    }
}
