//! The workspace's components.

mod arm_adversaries;
mod arm_learners;
mod baselines;
mod control;
mod convex_learners;
#[cfg(feature = "data")]
mod data;
mod difficulty;
mod general_learners;
mod memories;
mod phases;
mod predictors;
mod reductions;
mod regrets;
mod sets;
mod structured_learners;
#[cfg(feature = "data")]
mod tables;
mod traps;
mod vector_adversaries;
mod wrappers;

use bco_core::parameter::Parameters;
use bco_core::{Derived, GradientLearner, Result};
use bco_game::{Informed, Player};

use crate::codec::Saved;
use crate::learner::{FullyInformed, OutsideGame};
use crate::player::FullInformation;
use crate::{AnyAdversary, Arguments, Component, Key, Problem, Registry, SharedRecipe, Space};

pub(crate) fn register(registry: &mut Registry) {
    sets::register(registry);
    memories::register(registry);
    vector_adversaries::register(registry);
    arm_adversaries::register(registry);
    #[cfg(feature = "data")]
    {
        data::register(registry);
        tables::register(registry);
    }
    phases::register(registry);
    traps::register(registry);
    wrappers::register(registry);
    convex_learners::register(registry);
    general_learners::register(registry);
    structured_learners::register(registry);
    arm_learners::register(registry);
    predictors::register(registry);
    baselines::register(registry);
    reductions::register(registry);
    regrets::register(registry);
    control::register(registry);
}

/// The adversary that a built-in learner may ask for what it declares. There is none outside an experiment.
type Seen<'a, S> = Option<&'a AnyAdversary<<S as Space>::Decision>>;

/// A full-information player's recipe, which builds it for one horizon.
struct Informing<P> {
    build: Box<dyn Fn(u64) -> Result<P>>,
    footprint: usize,
    derived: Derived,
}

impl Registry {
    /// Adds a bandit learner that can be saved.
    fn add_saved<S: Space, R: SharedRecipe<S::Decision, Learner: Saved> + Saved>(
        &mut self,
        component: Component,
        build: impl Fn(&Problem<'_, S>, Seen<'_, S>, &Arguments) -> Result<R> + Send + Sync + 'static,
    ) {
        let hide = S::components_mut(self).codecs.add_recipe();
        self.add_player(component, move |problem, adversary, arguments| {
            build(problem, adversary, arguments).map(hide)
        });
    }

    /// The same, with the parameters that its recipe declares. `with_defaults` need not set them.
    fn add_recipe<S: Space, R: SharedRecipe<S::Decision, Learner: Saved> + Saved + Parameters>(
        &mut self,
        mut component: Component,
        with_defaults: impl Fn(&Problem<'_, S>, &Arguments) -> Result<R> + Send + Sync + 'static,
    ) {
        let keys = component.parameters_of();
        self.add_saved(component, move |problem, _, arguments| {
            arguments.apply(&keys, with_defaults(problem, arguments)?)
        });
    }

    /// Adds a full-information learner that can be saved, with the parameters that its recipe `R` declares.
    fn add_informed<S: Space, R: Parameters + 'static, P>(
        &mut self,
        mut component: Component,
        with_defaults: impl Fn(&Problem<'_, S>, Seen<'_, S>, &Arguments) -> Result<R>
        + Send
        + Sync
        + 'static,
        inform: impl Fn(R, &Problem<'_, S>, Seen<'_, S>, &Arguments) -> Result<Informing<P>>
        + Send
        + Sync
        + 'static,
    ) where
        P: Player<AnyAdversary<S::Decision>> + FullyInformed<S::Decision> + Saved + Send,
    {
        let (keys, hide) =
            (component.parameters_of(), S::components_mut(self).codecs.add_learner());
        self.add_player(component, move |problem, adversary, arguments| {
            let recipe = arguments.apply(&keys, with_defaults(problem, adversary, arguments)?)?;
            let Informing { build, footprint, derived } =
                inform(recipe, problem, adversary, arguments)?;
            Ok(FullInformation {
                build,
                footprint,
                derived,
                hide: Box::new(move |player| Ok(hide(OutsideGame(player)))),
            })
        });
    }
}

impl<L: GradientLearner + Clone + 'static> Informing<Informed<L>> {
    /// For a small learner that draws nothing at random.
    fn copies_of(learner: L, derived: Derived) -> Self {
        Self { build: Box::new(move |_| Ok(Informed::new(learner.clone()))), footprint: 0, derived }
    }
}

fn window(component: &mut Component) -> Key<Option<usize>> {
    let help = "Window H: how many decisions a loss depends on.";
    component.optional("window", "the memory's span, or where it has faded to 1/T", help)
}
