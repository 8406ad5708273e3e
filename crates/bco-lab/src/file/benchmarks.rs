//! Solving a comparator once for each draw, however many series play that game.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bco_core::Result;
use bco_game::regret::{Benchmark, Comparator};
use bco_game::{Checkpoints, Observer};
use bco_registry::{AnyAdversary, AnyComparator};

type Solved = Arc<OnceLock<Result<Benchmark>>>;

/// The adversary's seed, the horizon and the number of checkpoints.
type Draw = (Option<u64>, u64, usize);

/// The benchmarks of one kind of regret in one game.
#[derive(Default)]
pub(super) struct Benchmarks(Mutex<HashMap<Draw, Solved>>);

impl Benchmarks {
    /// `comparator` for the draw with this `seed`, or for any draw if there is none. Unless it depends on the
    /// learner's decisions, it takes the benchmark that another series has found.
    pub fn share<D: ?Sized + ToOwned + 'static>(
        self: &Arc<Self>,
        comparator: AnyComparator<D>,
        seed: Option<u64>,
    ) -> AnyComparator<D> {
        let is_wanted_again = Arc::strong_count(self) > 1 || seed.is_none();
        match is_wanted_again && !comparator.is_watching() {
            true => Box::new(Shared { comparator, benchmarks: self.clone(), seed }),
            false => comparator,
        }
    }
}

struct Shared<D: ?Sized + ToOwned> {
    comparator: AnyComparator<D>,
    benchmarks: Arc<Benchmarks>,
    seed: Option<u64>,
}

impl<D: ?Sized + ToOwned> Observer<AnyAdversary<D>> for Shared<D> {
    fn is_watching(&self) -> bool {
        false
    }
}

impl<D: ?Sized + ToOwned> Comparator<AnyAdversary<D>> for Shared<D> {
    fn start_run(&mut self, adversary: &AnyAdversary<D>) {
        self.comparator.start_run(adversary);
    }

    fn reach_checkpoint(&mut self) {
        self.comparator.reach_checkpoint();
    }

    fn benchmark(
        &mut self,
        adversary: &AnyAdversary<D>,
        checkpoints: &Checkpoints,
    ) -> Result<Benchmark> {
        let key = (self.seed, checkpoints.horizon(), checkpoints.rounds().len());
        let solved = self
            .benchmarks
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        solved.get_or_init(|| self.comparator.benchmark(adversary, checkpoints)).clone()
    }
}
