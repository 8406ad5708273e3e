use std::iter::{once, zip};

use bco_adversaries::Adversary;
use bco_core::{Error, check, child_seed};
use rayon::prelude::*;

use crate::game::check_rounds;
use crate::regret::{Benchmark, Comparator};
use crate::{Checkpoints, Observer, Player, Stopped, play_interleaved, play_observed};

/// The most runs that are [interleaved](play_interleaved), and so held in memory together.
const INTERLEAVED_RUNS: usize = 8;
/// The largest decision, in bytes, for which interleaving pays. A longer one keeps the processor busy.
const INTERLEAVED_BYTES: usize = 64;

/// How many of a [`Trial`]'s `repeats` may be in memory together, for decisions of `decision_bytes`.
pub fn runs_at_once(repeats: u64, decision_bytes: usize) -> usize {
    if decision_bytes <= INTERLEAVED_BYTES {
        repeats.min(INTERLEAVED_RUNS as u64) as usize
    } else {
        1
    }
}

/// The seeds of one draw of an experiment. Learners given the same ones face the same adversary.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seeds(u64);

impl Seeds {
    /// The seeds of the `draw`-th trial of the experiment with this `seed`.
    pub fn new(seed: u64, draw: u64) -> Self {
        Self(child_seed(seed, draw))
    }

    /// The adversary's seed.
    pub fn adversary(self) -> u64 {
        child_seed(self.0, 0)
    }

    /// The learner's seed in its `repeat`-th run against that adversary.
    pub fn learner(self, repeat: u64) -> u64 {
        child_seed(self.0, repeat + 1)
    }
}

/// Runs `trial` for `draws` draws on rayon's threads. The results, in order, do not depend on their number.
pub fn in_parallel<T: Send>(seed: u64, draws: u64, trial: impl Fn(Seeds) -> T + Sync) -> Vec<T> {
    (0..draws).into_par_iter().map(|draw| trial(Seeds::new(seed, draw))).collect()
}

/// Some runs of a learner against one draw of an adversary.
pub struct Trial<'a, A> {
    /// The adversary, which has not played yet. Each run faces a copy.
    pub adversary: &'a A,
    /// Where the curves are recorded.
    pub checkpoints: &'a Checkpoints,
    /// The number of runs.
    pub repeats: u64,
}

/// What a [`Trial`] measured.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// The learner's total loss at each checkpoint, as a mean over the runs.
    pub totals: Vec<f64>,
    /// The benchmark of each comparator.
    pub benchmarks: Vec<Benchmark>,
}

impl Outcome {
    /// The regret at each checkpoint against the comparator at `index`.
    pub fn regret(&self, index: usize) -> Vec<f64> {
        self.totals
            .iter()
            .zip(&self.benchmarks[index].totals)
            .map(|(learner, best)| learner - best)
            .collect()
    }
}

/// Why a [`Trial`] has no outcome.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum TrialError {
    /// The learner could not be built, or a comparator could not be computed.
    #[error(transparent)]
    Refused(#[from] Error),
    /// A run ended early.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl<A: Adversary> Trial<'_, A> {
    /// Plays each run with the player that `build(repeat)` makes, and finds each comparator's benchmark.
    /// `observer` watches every run.
    pub fn run<P: Player<A>>(
        &self,
        mut build: impl FnMut(u64) -> Result<P, Error>,
        comparators: &mut [Box<dyn Comparator<A> + '_>],
        observer: &mut dyn Observer<A>,
    ) -> Result<Outcome, TrialError> {
        check::within("the number of repeats", self.repeats, 1, check::HORIZON_LIMIT)?;
        let mut observers = Observers { comparators, observer };
        let mut totals = vec![0.0; self.checkpoints.rounds().len()];
        let mut repeats = 0..self.repeats;
        while let Some(repeat) = repeats.next() {
            let mut first = build(repeat)?;
            let runs =
                if !repeats.is_empty() && !observers.is_watching() && self.is_small(&mut first) {
                    let others = repeats.by_ref().take(INTERLEAVED_RUNS - 1).map(&mut build);
                    let players = once(Ok(first)).chain(others).collect::<Result<_, _>>()?;
                    self.run_interleaved(players, &mut observers)?
                } else {
                    vec![self.run_once(&mut first, &mut observers)?]
                };
            for run in runs {
                bco_core::vector::add_scaled(&mut totals, 1.0 / self.repeats as f64, &run);
            }
        }
        let benchmarks = comparators
            .iter_mut()
            .map(|comparator| comparator.benchmark(self.adversary, self.checkpoints));
        Ok(Outcome { totals, benchmarks: benchmarks.collect::<Result<_, _>>()? })
    }

    fn is_small(&self, player: &mut impl Player<A>) -> bool {
        check_rounds(self.adversary, 1).is_ok()
            && player.decide_early(self.adversary).is_some_and(|bytes| bytes <= INTERLEAVED_BYTES)
    }

    /// What [`run_once`](Self::run_once) gives for each player, when nobody watches.
    fn run_interleaved(
        &self,
        players: Vec<impl Player<A>>,
        observers: &mut Observers<'_, '_, A>,
    ) -> Result<Vec<Vec<f64>>, Stopped> {
        let mut games: Vec<_> =
            players.into_iter().map(|player| (player, self.adversary.clone())).collect();
        let (mut runs, mut played) = (vec![Vec::new(); games.len()], 0);
        for &checkpoint in self.checkpoints.rounds() {
            let totals = play_interleaved(&mut games, checkpoint - played)
                .map_err(|stopped| Stopped { rounds: played + stopped.rounds, ..stopped })?;
            for (run, total) in zip(&mut runs, totals) {
                run.push(run.last().unwrap_or(&0.0) + total);
                observers.observer.progress(checkpoint - played);
            }
            played = checkpoint;
        }
        for comparator in &mut *observers.comparators {
            for run in &runs {
                comparator.start_run(self.adversary);
                run.iter().for_each(|_| comparator.reach_checkpoint());
            }
        }
        Ok(runs)
    }

    fn run_once(
        &self,
        player: &mut impl Player<A>,
        observers: &mut Observers<'_, '_, A>,
    ) -> Result<Vec<f64>, Stopped> {
        let (mut adversary, mut played) = (self.adversary.clone(), 0);
        observers.comparators.iter_mut().for_each(|comparator| comparator.start_run(&adversary));
        self.checkpoints.accumulate(|rounds| {
            let total = play_observed(player, &mut adversary, rounds, observers)
                .map_err(|stopped| Stopped { rounds: played + stopped.rounds, ..stopped })?;
            played += rounds;
            observers.observer.progress(rounds);
            observers.comparators.iter_mut().for_each(|comparator| comparator.reach_checkpoint());
            Ok(total)
        })
    }
}

struct Observers<'a, 'b, A> {
    comparators: &'a mut [Box<dyn Comparator<A> + 'b>],
    observer: &'a mut dyn Observer<A>,
}

impl<A: Adversary> Observer<A> for Observers<'_, '_, A> {
    fn is_watching(&self) -> bool {
        self.observer.is_watching()
            || self.comparators.iter().any(|comparator| comparator.is_watching())
    }

    fn before_round(&mut self, adversary: &A, decision: &A::Decision) {
        self.observer.before_round(adversary, decision);
        self.comparators
            .iter_mut()
            .for_each(|comparator| comparator.before_round(adversary, decision));
    }

    fn after_round(&mut self, loss: f64) {
        self.observer.after_round(loss);
        self.comparators.iter_mut().for_each(|comparator| comparator.after_round(loss));
    }
}
