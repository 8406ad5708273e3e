//! A series with its set, memory and data built: all that it takes to run one draw.

use std::sync::Arc;

use bco_adversaries::Adversary;
use bco_core::{Error, Recipe};
use bco_game::{Checkpoints, Seeds, Stopped, Trial, TrialError, runs_at_once};
use bco_memory::Memory;

use super::outside::OutsideCount;
use super::part::{Part, blame};
use super::relay::{Listener, Relay};
use super::series::Series;
use super::size::Footprint;
use crate::error::Mistake;
use crate::outline::Bound;
use crate::registry::{
    AnyAdversary, AnyComparator, AnyRecipe, BuildReduction, Contest, Data, Entrant, Problem,
    Setting, Space, Uncharged,
};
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
    ) -> Result<Record, Mistake>;
}

pub(crate) struct Built<S: Space> {
    series: Series<S>,
    set: S,
    memory: Memory,
    data: Option<Arc<Data>>,
    counts_outside: bool,
}

/// The two sides of one draw, and what the learner is compared with.
struct Draw<D: ?Sized + ToOwned> {
    adversary: AnyAdversary<D>,
    entrant: Box<dyn Entrant<D>>,
    comparators: Vec<AnyComparator<D>>,
}

impl<S: Space> Built<S> {
    pub fn new(series: Series<S>, data: Option<Arc<Data>>) -> Result<Self, Mistake> {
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
            series,
            set,
            memory: memory.unwrap_or_else(Memory::none),
            data,
            counts_outside: false,
        })
    }

    pub fn decision_size(&self) -> usize {
        if S::WORDS == bco_core::Arms::WORDS { 1 } else { self.set.size() }
    }

    /// Has each run count its plays outside the set, if the learner may make any, and says whether it may.
    pub fn count_plays_outside(&mut self, horizon: u64, seeds: Seeds) -> Result<bool, Mistake> {
        self.counts_outside = self.series.is_unconstrained && {
            let adversary = self.adversary(horizon, seeds)?;
            let base = self.base(&self.problem(&adversary, horizon), &adversary)?;
            base.recipe().is_some_and(|recipe| recipe.probes_outside())
        };
        Ok(self.counts_outside)
    }

    fn adversary(&self, horizon: u64, seeds: Seeds) -> Result<AnyAdversary<S::Decision>, Mistake> {
        let Series { adversary: part, wrappers, memory, data, horizon_span, .. } = &self.series;
        let setting =
            Setting::new(&self.set, horizon, seeds.adversary(), &self.memory, self.data.as_deref());
        let mut adversary = part.make(|build, arguments| build(&setting, arguments))?;
        for wrapper in wrappers {
            adversary = wrapper.make(|build, arguments| build(adversary, &setting, arguments))?;
        }
        let sections = [
            // Where the adversary states no bound, [memory] is what the learners are told.
            (
                "memory",
                memory.as_ref().map(|part| &part.setup),
                setting.read_memory.get() || adversary.window().is_none(),
            ),
            ("data", data.as_ref().map(|part| &part.setup), setting.read_data.get()),
        ];
        for (section, setup, was_read) in sections {
            if let Some(setup) = setup.filter(|setup| !was_read && setup.component.name != "none") {
                let name = part.setup.component.name;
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
        match (self.memory.span(), window) {
            (Some(span), Some(window)) if window > span => Memory::window(window).ok(),
            (_, None) if self.series.memory.is_none() => None,
            _ => Some(self.memory.clone()),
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

    fn base(
        &self,
        problem: &Problem<'_, S>,
        adversary: &AnyAdversary<S::Decision>,
    ) -> Result<Box<dyn Entrant<S::Decision>>, Mistake> {
        self.series.learner.make(|build, arguments| build(problem, adversary, arguments))
    }

    /// The learner under its reductions. Each is also offered what lies below it as made for the game
    /// without its switching price.
    fn entrant(
        &self,
        problem: &Problem<'_, S>,
        adversary: &AnyAdversary<S::Decision>,
    ) -> Result<Box<dyn Entrant<S::Decision>>, Mistake> {
        let mut entrant = self.base(problem, adversary)?;
        let mut free = adversary.switching_charge().and_then(|charge| {
            let memory = self.memory_for_learner(charge.window);
            let problem = Problem { losses: charge.losses, memory, ..*problem };
            Some((self.base(&problem, adversary).ok()?.recipe()?, problem, charge.price))
        });
        let leaves = entrant.recipe().is_some_and(|recipe| recipe.probes_outside());
        let confinement = self.series.confinement.as_ref().filter(|_| leaves);
        for reduction in confinement.into_iter().chain(&self.series.reductions) {
            let base = entrant.recipe().map(|mut base| {
                base.uncharged = free.as_ref().map(|(recipe, problem, price)| {
                    let (recipe, memory) = (recipe.clone(), problem.memory.clone());
                    Arc::new(Uncharged { recipe, price: *price, memory })
                });
                base
            });
            entrant = Box::new(wrap(reduction, base, problem)?);
            free = free.and_then(|(recipe, problem, price)| {
                Some((wrap(reduction, Some(recipe), &problem).ok()?, problem, price))
            });
        }
        Ok(entrant)
    }

    fn draw(&self, horizon: u64, seeds: Seeds) -> Result<Draw<S::Decision>, Mistake> {
        let adversary = self.adversary(horizon, seeds)?;
        let problem = self.problem(&adversary, horizon);
        let entrant = self.entrant(&problem, &adversary)?;
        let regrets = self
            .series
            .regrets
            .iter()
            .map(|part| part.make(|build, arguments| build(&adversary, &problem, arguments)));
        Ok(Draw { comparators: regrets.collect::<Result<_, _>>()?, adversary, entrant })
    }

    fn blame_learner(&self, error: &Error) -> Mistake {
        let reductions = self.series.reductions.iter().map(|part| &part.setup);
        blame([&self.series.learner.setup].into_iter().chain(reductions), error)
    }
}

fn wrap<S: Space>(
    reduction: &Part<BuildReduction<S>>,
    base: Option<AnyRecipe<S::Decision>>,
    problem: &Problem<'_, S>,
) -> Result<AnyRecipe<S::Decision>, Mistake> {
    reduction.make(|build, arguments| {
        let base =
            base.ok_or_else(|| Error::refused("a reduction can wrap only a bandit learner"))?;
        build(base, problem, arguments)
    })
}

impl<S: Space> Case for Built<S> {
    fn check(&self, horizon: u64, seeds: Seeds) -> Result<Footprint, Mistake> {
        let Draw { adversary, entrant, .. } = self.draw(horizon, seeds)?;
        let learner = entrant.footprint(horizon).map_err(|error| self.blame_learner(&error))?;
        let entry_bytes = if S::WORDS == bco_core::Subsets::WORDS { 1 } else { 8 };
        let games = runs_at_once(self.series.repeats, self.decision_size() * entry_bytes);
        let footprint = Footprint::new(learner, adversary.footprint(), &self.set, games);
        if learner > TRIED_BYTES {
            return Ok(footprint);
        }
        let checkpoints = Checkpoints::last(1).map_err(|error| self.blame_learner(&error))?;
        let trial = Trial { adversary: &adversary, checkpoints: &checkpoints, repeats: 1 };
        if let Err(
            TrialError::Refused(error)
            | TrialError::Stopped(Stopped { cause: error @ Error::Refused(_), .. }),
        ) = entrant.compete(Contest {
            trial,
            horizon,
            seeds,
            comparators: &mut [],
            observer: &mut (),
        }) {
            return Err(self.blame_learner(&error));
        }
        Ok(footprint)
    }

    fn bound(&self, horizon: u64, seed: u64) -> Result<Bound, Mistake> {
        const MOST_DRAWS: u64 = 100;
        let of_draw = |draw| {
            let Draw { adversary, entrant, comparators } =
                self.draw(horizon, Seeds::new(seed, draw))?;
            let recipe = entrant.recipe().filter(|_| !comparators.is_empty());
            let recipe = recipe.ok_or_else(|| {
                self.blame_learner(&Error::refused(
                    "`bound` needs a bandit learner and a kind of regret",
                ))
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
    ) -> Result<Record, Mistake> {
        let horizon = checkpoints.horizon();
        let Draw { adversary, entrant, mut comparators } = self.draw(horizon, seeds)?;
        let trial = Trial { adversary: &adversary, checkpoints, repeats: self.series.repeats };
        let outside = self.counts_outside.then(|| OutsideCount::new(&self.set, checkpoints));
        let observer = &mut Relay::new(listener, outside);
        let result = match entrant.compete(Contest {
            trial,
            horizon,
            seeds,
            comparators: &mut comparators,
            observer,
        }) {
            Ok(outcome) => Ok(outcome),
            Err(TrialError::Stopped(stopped)) => Err(stopped),
            Err(TrialError::Refused(error)) => return Err(self.blame_learner(&error)),
        };
        let shares =
            observer.outside.as_ref().map(|count| count.shares(checkpoints, self.series.repeats));
        Ok(Record::new(result, checkpoints.rounds(), shares))
    }
}
