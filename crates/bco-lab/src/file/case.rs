//! A series with its set, memory and data built: all that it takes to run one draw.

use std::iter::zip;
use std::sync::Arc;

use bco_adversaries::Adversary;
use bco_core::{Derived, Error, Recipe};
use bco_game::{Checkpoints, Seeds, Stopped, Trial, TrialError, runs_at_once};
use bco_memory::Memory;
use bco_registry::interrupt::Cancellation;
use bco_registry::spec::{Mistake, WithoutCharge};
use bco_registry::{
    AnyAdversary, AnyComparator, Data, Implied, Inputs, PendingTrial, PlayerSource, Problem,
    Setting, Space,
};

use super::benchmarks::Benchmarks;
use super::outside::OutsideCount;
use super::relay::{Listener, Relay};
use super::series::Series;
use super::size::Footprint;
use crate::outline::Bound;
use crate::results::Record;

/// The most coordinates, arms or elements of a decision. A run keeps several decisions on each thread.
const SIZE_LIMIT: usize = 20_000_000;

/// A learner with larger tables is not built just to be checked.
const TRIED_BYTES: usize = 1 << 20;

/// A series, whatever the type of its decisions.
pub(crate) trait Case: Send + Sync {
    /// Builds everything for the first draw and plays one round, so that mistakes show at once. A large
    /// learner is only asked about its parameters. Returns the memory that a run takes.
    fn check(&self, horizon: u64, seeds: Seeds) -> Result<Footprint, Mistake>;

    /// The learner's regret bound, which can differ from draw to draw, as a mean over the first few.
    fn bound(&self, horizon: u64, seed: u64) -> Result<Bound, Mistake>;

    fn run(
        &self,
        checkpoints: &Checkpoints,
        seeds: Seeds,
        listener: &mut dyn Listener,
        cancellation: Option<&Cancellation>,
    ) -> Result<Record, Mistake>;
}

pub(crate) struct Built<S: Space> {
    series: Series<S>,
    set: S,
    /// The file's, or else what the adversary implies.
    memory: Option<Memory>,
    data: Option<Arc<Data>>,
    inputs: Arc<Inputs>,
    /// One for each kind of regret.
    benchmarks: Vec<Arc<Benchmarks>>,
    ignores_seed: bool,
    counts_outside: bool,
}

/// The two sides of one draw, and what the learner is compared with.
struct Draw<D: ?Sized + ToOwned> {
    adversary: AnyAdversary<D>,
    player: Box<dyn PlayerSource<D>>,
    comparators: Vec<AnyComparator<D>>,
}

impl<S: Space> Built<S> {
    pub(super) fn new(
        series: Series<S>,
        implied: Implied,
        data: Option<Arc<Data>>,
        inputs: Arc<Inputs>,
        benchmarks: Vec<Arc<Benchmarks>>,
    ) -> Result<Self, Mistake> {
        let set = series.set.make(|build, arguments| {
            let set = build(data.as_deref(), arguments)?;
            bco_core::check::count("the size of the set", set.size(), 1, SIZE_LIMIT).map(|_| set)
        })?;
        let memory = series
            .memory
            .as_ref()
            .map(|part| part.make(|build, arguments| build(arguments)))
            .transpose()?;
        Ok(Self {
            ignores_seed: implied.ignores_seed && series.wrappers.is_empty(),
            series,
            set,
            memory: memory.or(implied.memory),
            data,
            inputs,
            benchmarks,
            counts_outside: false,
        })
    }

    pub fn decision_size(&self) -> usize {
        self.set.decision_length()
    }

    /// Has each run count its plays outside the set, if the learner may make any, and says whether it may.
    pub fn count_plays_outside(&mut self, horizon: u64, seeds: Seeds) -> Result<bool, Mistake> {
        self.counts_outside = self.series.learner.is_unconstrained() && {
            let adversary = self.adversary(horizon, seeds)?;
            let base =
                self.series.learner.base(&self.problem(&adversary, horizon), Some(&adversary))?;
            base.recipe().is_some_and(|recipe| recipe.probes_outside())
        };
        Ok(self.counts_outside)
    }

    fn adversary(&self, horizon: u64, seeds: Seeds) -> Result<AnyAdversary<S::Decision>, Mistake> {
        let Series { adversary: part, wrappers, memory, data, horizon_span, .. } = &self.series;
        let none = Memory::none();
        let (seed, declared) = (seeds.adversary(), self.memory.as_ref().unwrap_or(&none));
        let setting =
            Setting::new(&self.set, horizon, seed, &self.inputs, declared, self.data.as_deref());
        let mut adversary = part.make(|build, arguments| build(&setting, arguments))?;
        for wrapper in wrappers {
            adversary = wrapper.make(|build, arguments| build(adversary, &setting, arguments))?;
        }
        let [read_memory, read_data] = setting.was_read();
        let sections = [
            // Where the adversary states no bound, [memory] is what the learners are told.
            (
                "memory",
                memory.as_ref().map(|part| &part.setup),
                read_memory || adversary.window().is_none(),
            ),
            ("data", data.as_ref().map(|part| &part.setup), read_data),
        ];
        for (section, setup, was_read) in sections {
            if let Some(setup) = setup.filter(|setup| !was_read && setup.component.name() != "none")
            {
                let name = part.setup.component.name();
                return Err(Mistake::new(
                    &setup.span,
                    format!(
                        "the adversary `{name}` takes no [{section}], so it would have no effect"
                    ),
                ));
            }
        }
        match adversary.rounds_left().filter(|&left| left < horizon) {
            Some(left) => Err(Mistake::new(
                horizon_span,
                format!("the horizon is {horizon}, but the adversary has only {left} rounds"),
            )),
            None => Ok(adversary),
        }
    }

    /// The file's memory, unless the adversary's losses reach further back than that.
    fn memory_for_learner(&self, window: Option<usize>) -> Option<Memory> {
        let declared = self.memory.clone().or(window.map(|_| Memory::none()))?;
        match (declared.span(), window) {
            (Some(span), Some(window)) if window > span => Memory::window(window).ok(),
            _ => Some(declared),
        }
    }

    fn problem(&self, adversary: &AnyAdversary<S::Decision>, horizon: u64) -> Problem<'_, S> {
        Problem {
            set: &self.set,
            horizon,
            losses: adversary.loss_range(),
            lipschitz: adversary.lipschitz(),
            memory: self.memory_for_learner(adversary.window()),
        }
    }

    fn player(
        &self,
        adversary: &AnyAdversary<S::Decision>,
        horizon: u64,
    ) -> Result<Box<dyn PlayerSource<S::Decision>>, Mistake> {
        let problem = self.problem(adversary, horizon);
        let free = adversary.switching_charge().map(|charge| {
            let memory = self.memory_for_learner(charge.window);
            WithoutCharge {
                problem: Problem { losses: charge.losses, memory, ..problem },
                price: charge.price,
            }
        });
        self.series.learner.build(&problem, Some(adversary), free)
    }

    fn draw(
        &self,
        horizon: u64,
        seeds: Seeds,
        cancellation: Option<&Cancellation>,
    ) -> Result<Draw<S::Decision>, Mistake> {
        let adversary = self.adversary(horizon, seeds)?.cancelled_by(cancellation.cloned());
        let (player, problem) =
            (self.player(&adversary, horizon)?, self.problem(&adversary, horizon));
        let seed = Some(seeds.adversary()).filter(|_| !self.ignores_seed);
        let regrets = zip(&self.series.regrets, &self.benchmarks).map(|(part, benchmarks)| {
            Ok(benchmarks
                .share(part.make(|build, arguments| build(&adversary, &problem, arguments))?, seed))
        });
        Ok(Draw { comparators: regrets.collect::<Result<_, _>>()?, adversary, player })
    }

    /// The learner's derived parameters on one draw.
    pub fn derived(&self, horizon: u64, seeds: Seeds) -> Result<Derived, Mistake> {
        let player = self.player(&self.adversary(horizon, seeds)?, horizon)?;
        player.derived(horizon).map_err(|error| self.series.learner.blame(&error))
    }
}

impl<S: Space> Case for Built<S> {
    fn check(&self, horizon: u64, seeds: Seeds) -> Result<Footprint, Mistake> {
        let Draw { adversary, player, .. } = self.draw(horizon, seeds, None)?;
        let learner =
            player.footprint(horizon).map_err(|error| self.series.learner.blame(&error))?;
        let games = runs_at_once(self.series.repeats, self.set.decision_bytes());
        let footprint = Footprint::new(learner, adversary.footprint(), &self.set, games);
        if learner > TRIED_BYTES {
            return Ok(footprint);
        }
        let checkpoints =
            Checkpoints::last(1).map_err(|error| self.series.learner.blame(&error))?;
        let trial = Trial { adversary: &adversary, checkpoints: &checkpoints, repeats: 1 };
        if let Err(
            TrialError::Refused(error)
            | TrialError::Stopped(Stopped { cause: error @ Error::Refused(_), .. }),
        ) = player.play(PendingTrial {
            trial,
            horizon,
            seeds,
            comparators: &mut [],
            observer: &mut (),
        }) {
            return Err(self.series.learner.blame(&error));
        }
        Ok(footprint)
    }

    fn bound(&self, horizon: u64, seed: u64) -> Result<Bound, Mistake> {
        const MOST_DRAWS: u64 = 100;
        let of_draw = |draw| {
            let Draw { adversary, player, comparators } =
                self.draw(horizon, Seeds::new(seed, draw), None)?;
            let recipe = player.recipe().filter(|_| !comparators.is_empty());
            let recipe = recipe.ok_or_else(|| {
                self.series
                    .learner
                    .blame(&Error::refused("`bound` needs a bandit learner and a kind of regret"))
            })?;
            // Every proof here is for a finite window, which an unbounded memory only approaches.
            let is_covered = adversary.window().is_some_and(|window| {
                recipe.assumed_window().is_none_or(|assumed| window <= assumed)
            });
            let bound = recipe.regret_bound(horizon).provided(is_covered);
            Ok(Bound::new(bound, recipe.loss_range(), horizon))
        };
        let bounds: Vec<Bound> =
            (0..self.series.seeds.min(MOST_DRAWS)).map(of_draw).collect::<Result<_, _>>()?;
        let value = bounds.iter().map(|bound| bound.value).sum::<f64>() / bounds.len() as f64;
        Ok(Bound { value, is_proved: bounds.iter().all(|bound| bound.is_proved), ..bounds[0] })
    }

    fn run(
        &self,
        checkpoints: &Checkpoints,
        seeds: Seeds,
        listener: &mut dyn Listener,
        cancellation: Option<&Cancellation>,
    ) -> Result<Record, Mistake> {
        let horizon = checkpoints.horizon();
        let Draw { adversary, player, mut comparators } =
            self.draw(horizon, seeds, cancellation)?;
        let trial = Trial { adversary: &adversary, checkpoints, repeats: self.series.repeats };
        let outside = self.counts_outside.then(|| OutsideCount::new(&self.set, checkpoints));
        let observer = &mut Relay::new(listener, outside);
        let result = match player.play(PendingTrial {
            trial,
            horizon,
            seeds,
            comparators: &mut comparators,
            observer,
        }) {
            Ok(outcome) => Ok(outcome),
            Err(TrialError::Stopped(stopped)) => Err(stopped),
            Err(TrialError::Refused(error)) => return Err(self.series.learner.blame(&error)),
        };
        let shares =
            observer.outside.as_ref().map(|count| count.shares(checkpoints, self.series.repeats));
        Ok(Record::new(result, checkpoints.rounds(), shares))
    }
}
