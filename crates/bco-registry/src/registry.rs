//! The components that experiment files can name.

use std::path::PathBuf;
use std::sync::Arc;

use bco_adversaries::Adversary;
use bco_core::{Arms, Derived, Features, GradientLearner, Result, Sees, Subsets};
use bco_game::Informed;
use bco_game::regret::Comparator;
use bco_memory::Memory;

use crate::codec::Codecs;
use crate::player::{FullInformation, needs_a_game};
use crate::{
    AnyAdversary, AnyComparator, AnyRecipe, Arguments, Component, Data, DataFolder, PlayerSource,
    Problem, Setting, SharedRecipe, Space, SpaceKind, Vectors,
};

type Decision<S> = <S as Space>::Decision;

/// Builds examples.
pub type BuildData = dyn Fn(&DataFolder, &Arguments) -> Result<Data> + Send + Sync;
/// Builds a memory.
pub type BuildMemory = dyn Fn(&Arguments) -> Result<Memory> + Send + Sync;
/// Builds a decision set.
pub type BuildSet<S> = dyn Fn(Option<&Data>, &Arguments) -> Result<S> + Send + Sync;
/// Builds an adversary.
pub type BuildAdversary<S> =
    dyn Fn(&Setting<'_, S>, &Arguments) -> Result<AnyAdversary<Decision<S>>> + Send + Sync;
/// Builds an adversary around another.
pub type BuildWrapper<S> = dyn Fn(AnyAdversary<Decision<S>>, &Setting<'_, S>, &Arguments) -> Result<AnyAdversary<Decision<S>>>
    + Send
    + Sync;
pub(crate) type BuildLearner<S> = dyn Fn(
        &Problem<'_, S>,
        Option<&AnyAdversary<Decision<S>>>,
        &Arguments,
    ) -> Result<Box<dyn PlayerSource<Decision<S>>>>
    + Send
    + Sync;
pub(crate) type BuildReduction<S> = dyn Fn(AnyRecipe<Decision<S>>, &Problem<'_, S>, &Arguments) -> Result<AnyRecipe<Decision<S>>>
    + Send
    + Sync;
/// Builds a comparator.
pub type BuildRegret<S> = dyn Fn(
        &AnyAdversary<Decision<S>>,
        &Problem<'_, S>,
        &Arguments,
    ) -> Result<AnyComparator<Decision<S>>>
    + Send
    + Sync;

/// A component and the function that builds it.
pub(crate) struct Entry<F: ?Sized> {
    pub component: Arc<Component>,
    pub build: Arc<F>,
}

/// The components of one role. A later one replaces an earlier one of the same name.
pub struct Entries<F: ?Sized>(pub(crate) Vec<Entry<F>>);

impl<F: ?Sized> Entries<F> {
    fn add(&mut self, component: Component, build: Arc<F>) {
        self.0.retain(|entry| entry.component.name() != component.name());
        self.0.push(Entry { component: Arc::new(component), build });
    }

    fn components(&self) -> Vec<&Component> {
        self.0.iter().map(|entry| &*entry.component).collect()
    }
}

impl<F: ?Sized> Default for Entries<F> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The part that a component plays in an experiment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the table of that name")]
pub enum Role {
    Set,
    Memory,
    Data,
    Adversary,
    Wrapper,
    Learner,
    Reduction,
    Regret,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 8] = [
        Self::Set,
        Self::Memory,
        Self::Data,
        Self::Adversary,
        Self::Wrapper,
        Self::Learner,
        Self::Reduction,
        Self::Regret,
    ];

    /// Its name in files and messages.
    pub fn word(self) -> &'static str {
        ["set", "memory", "data", "adversary", "wrapper", "learner", "reduction", "regret"]
            [self as usize]
    }
}

/// The components for one kind of decision.
pub struct SpaceComponents<S: Space> {
    /// The decision sets.
    pub sets: Entries<BuildSet<S>>,
    /// The adversaries.
    pub adversaries: Entries<BuildAdversary<S>>,
    /// The wrappers of adversaries.
    pub wrappers: Entries<BuildWrapper<S>>,
    /// The kinds of regret.
    pub regrets: Entries<BuildRegret<S>>,
    pub(crate) learners: Entries<BuildLearner<S>>,
    pub(crate) reductions: Entries<BuildReduction<S>>,
    pub(crate) codecs: Codecs<S::Decision>,
}

impl<S: Space> SpaceComponents<S> {
    fn new() -> Self {
        let (sets, adversaries, wrappers, learners, reductions, regrets) = Default::default();
        Self { sets, adversaries, wrappers, learners, reductions, regrets, codecs: Codecs::new() }
    }

    fn components(&self, role: Role) -> impl Iterator<Item = (Option<SpaceKind>, &Component)> {
        let components = match role {
            Role::Set => self.sets.components(),
            Role::Adversary => self.adversaries.components(),
            Role::Wrapper => self.wrappers.components(),
            Role::Learner => self.learners.components(),
            Role::Reduction => self.reductions.components(),
            Role::Regret => self.regrets.components(),
            Role::Memory | Role::Data => Vec::new(),
        };
        components.into_iter().map(|component| (Some(S::KIND), component))
    }
}

/// Everything that experiment files can name. The built-in components are added as yours are.
///
/// Each `add_` method takes a [`Component`] and the function that builds it from its [`Arguments`].
/// An error that the function returns is reported at the component's line, before anything runs.
pub struct Registry {
    /// The sources of examples.
    pub data: Entries<BuildData>,
    /// The models of memory.
    pub memories: Entries<BuildMemory>,
    /// Where the components' code is.
    pub program: Program,
    pub(crate) vectors: SpaceComponents<Vectors>,
    pub(crate) arms: SpaceComponents<Arms>,
    pub(crate) subsets: SpaceComponents<Subsets>,
}

/// The code behind a [`Registry`]. A stopped experiment carries on only under the same code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Program {
    /// The running executable.
    Running,
    /// This library, which the running executable has loaded.
    Library(PathBuf),
    /// Code that may change unseen, such as a script's. No runs are kept for later.
    Unknown,
}

impl Registry {
    /// Every component of the workspace.
    pub fn builtin() -> Self {
        let (data, memories) = Default::default();
        let mut registry = Self {
            data,
            memories,
            program: Program::Running,
            vectors: SpaceComponents::new(),
            arms: SpaceComponents::new(),
            subsets: SpaceComponents::new(),
        };
        crate::builtin::register(&mut registry);
        registry
    }

    /// Adds a source of examples for `[data]`.
    pub fn add_data(
        &mut self,
        component: Component,
        build: impl Fn(&DataFolder, &Arguments) -> Result<Data> + Send + Sync + 'static,
    ) {
        self.data.add(component, Arc::new(build));
    }

    /// Adds a model for `[memory]`.
    pub fn add_memory(
        &mut self,
        component: Component,
        build: impl Fn(&Arguments) -> Result<Memory> + Send + Sync + 'static,
    ) {
        self.memories.add(component, Arc::new(build));
    }

    /// Adds a decision set. It may take its size from the experiment's data.
    pub fn add_set<S: Space>(
        &mut self,
        component: Component,
        build: impl Fn(Option<&Data>, &Arguments) -> Result<S> + Send + Sync + 'static,
    ) {
        S::components_mut(self).sets.add(component, Arc::new(build));
    }

    /// Adds an adversary. It is built once for each draw.
    pub fn add_adversary<S: Space, A: Adversary<Decision = S::Decision> + Send + 'static>(
        &mut self,
        component: Component,
        build: impl Fn(&Setting<'_, S>, &Arguments) -> Result<A> + Send + Sync + 'static,
    ) where
        Features: Sees<A::Context>,
    {
        let erased = move |setting: &Setting<'_, S>, arguments: &Arguments| {
            build(setting, arguments).map(AnyAdversary::new)
        };
        S::components_mut(self).adversaries.add(component, Arc::new(erased));
    }

    /// Adds a wrapper, which takes an adversary and is one.
    pub fn add_wrapper<S: Space, A: Adversary<Decision = S::Decision> + Send + 'static>(
        &mut self,
        component: Component,
        build: impl Fn(AnyAdversary<S::Decision>, &Setting<'_, S>, &Arguments) -> Result<A>
        + Send
        + Sync
        + 'static,
    ) where
        Features: Sees<A::Context>,
    {
        let erased = move |inner, setting: &Setting<'_, S>, arguments: &Arguments| {
            build(inner, setting, arguments).map(AnyAdversary::new)
        };
        S::components_mut(self).wrappers.add(component, Arc::new(erased));
    }

    /// Adds a bandit learner, by its recipe.
    pub fn add_learner<S: Space, R: SharedRecipe<S::Decision>>(
        &mut self,
        component: Component,
        build: impl Fn(&Problem<'_, S>, &Arguments) -> Result<R> + Send + Sync + 'static,
    ) {
        self.add_player(component, move |problem: &Problem<'_, S>, _, arguments| {
            build(problem, arguments).map(AnyRecipe::new)
        });
    }

    /// Adds a full-information learner, built for the problem's horizon. No reduction can wrap it.
    pub fn add_gradient_learner<L: GradientLearner + Clone + 'static>(
        &mut self,
        component: Component,
        build: impl Fn(&Problem<'_, Vectors>, &Arguments) -> Result<L> + Send + Sync + 'static,
    ) {
        self.add_player(component, move |problem, _, arguments| {
            let learner = build(problem, arguments)?;
            Ok(FullInformation {
                build: Box::new(move |_| Ok(Informed::new(learner.clone()))),
                footprint: 0,
                derived: Derived::new(),
                hide: Box::new(|_| Err(needs_a_game())),
            })
        });
    }

    /// A learner must not reach the losses, so only the built-in ones see the adversary, if there is one.
    pub(crate) fn add_player<S: Space, E: PlayerSource<S::Decision> + 'static>(
        &mut self,
        component: Component,
        build: impl Fn(&Problem<'_, S>, Option<&AnyAdversary<S::Decision>>, &Arguments) -> Result<E>
        + Send
        + Sync
        + 'static,
    ) {
        let erased: Arc<BuildLearner<S>> = Arc::new(move |problem, adversary, arguments| {
            Ok(Box::new(build(problem, adversary, arguments)?))
        });
        S::components_mut(self).learners.add(component, erased);
    }

    /// Adds a reduction, which takes a recipe and is one.
    pub fn add_reduction<S: Space, R: SharedRecipe<S::Decision>>(
        &mut self,
        component: Component,
        build: impl Fn(AnyRecipe<S::Decision>, &Problem<'_, S>, &Arguments) -> Result<R>
        + Send
        + Sync
        + 'static,
    ) {
        let erased = move |base, problem: &Problem<'_, S>, arguments: &Arguments| {
            build(base, problem, arguments).map(AnyRecipe::new)
        };
        S::components_mut(self).reductions.add(component, Arc::new(erased));
    }

    /// Adds a kind of regret, by its comparator. It is reported as the metric `NAME_regret`.
    pub fn add_regret<S: Space, C: Comparator<AnyAdversary<S::Decision>> + 'static>(
        &mut self,
        component: Component,
        build: impl Fn(&AnyAdversary<S::Decision>, &Problem<'_, S>, &Arguments) -> Result<C>
        + Send
        + Sync
        + 'static,
    ) {
        let erased: Arc<BuildRegret<S>> = Arc::new(move |adversary, problem, arguments| {
            Ok(Box::new(build(adversary, problem, arguments)?))
        });
        S::components_mut(self).regrets.add(component, erased);
    }

    /// The components of `role`, each with the kind of decision that it serves, if only one kind.
    pub fn components(&self, role: Role) -> Vec<(Option<SpaceKind>, &Component)> {
        let for_any = match role {
            Role::Memory => self.memories.components(),
            Role::Data => self.data.components(),
            _ => Vec::new(),
        };
        let in_spaces = self
            .vectors
            .components(role)
            .chain(self.arms.components(role))
            .chain(self.subsets.components(role));
        for_any.into_iter().map(|component| (None, component)).chain(in_spaces).collect()
    }
}
