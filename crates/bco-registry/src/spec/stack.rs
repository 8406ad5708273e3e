//! A learner under its reductions.

use std::iter::once;
use std::sync::Arc;

use bco_core::Error;

use super::{Mistake, Part, Setup, Table, blame};
use crate::recipe::Uncharged;
use crate::registry::{BuildLearner, BuildReduction};
use crate::{AnyAdversary, AnyRecipe, PlayerSource, Problem, Registry, Role, Space};

/// The name of the reduction that keeps plays in the set.
const CONFINEMENT: &str = "minkowski";

/// A learner and its reductions, as one table sets them up.
#[derive(Clone)]
pub struct Stack<S: Space> {
    learner: Part<BuildLearner<S>>,
    reductions: Vec<Part<BuildReduction<S>>>,
    /// The reduction that keeps a learner in the set, unless the table lists it or does without.
    confinement: Option<Part<BuildReduction<S>>>,
    is_unconstrained: bool,
}

/// A game as it would be without its price for switching.
pub struct WithoutCharge<'a, S> {
    /// What a learner would be told.
    pub problem: Problem<'a, S>,
    /// The price.
    pub price: f64,
}

impl<S: Space> Stack<S> {
    /// Reads the learner that `table` names and its `reductions`. The table may also hold `other_keys`.
    /// Unless it `is_unconstrained`, a learner that probes outside the set is kept inside.
    pub fn read(
        registry: &Registry,
        table: &Table<'_>,
        other_keys: &[&str],
        is_unconstrained: bool,
    ) -> Result<Self, Mistake> {
        let (own, other_keys) = (S::components(registry), [other_keys, &["reductions"]].concat());
        let learner = registry.part(table, (Role::Learner, S::KIND, &own.learners), &other_keys)?;
        let reductions =
            registry.parts(table, "reductions", (Role::Reduction, S::KIND, &own.reductions))?;
        let is_confined = reductions.iter().any(|part| part.setup.component.name() == CONFINEMENT);
        let confinement = own.reductions.with_defaults(CONFINEMENT, &learner.setup.span);
        Ok(Self {
            learner,
            reductions,
            confinement: confinement.filter(|_| !is_unconstrained && !is_confined),
            is_unconstrained: is_unconstrained && !is_confined,
        })
    }

    /// Whether a learner that probes outside the set may play there.
    pub fn is_unconstrained(&self) -> bool {
        self.is_unconstrained
    }

    /// The learner.
    pub fn learner(&self) -> &Setup {
        &self.learner.setup
    }

    /// The learner, and then the reductions that were listed, from the inside out.
    pub fn setups(&self) -> impl Iterator<Item = &Setup> + Clone {
        once(&self.learner.setup).chain(self.reductions.iter().map(|part| &part.setup))
    }

    /// The same, to move them along a sweep.
    pub fn setups_mut(&mut self) -> impl Iterator<Item = &mut Setup> {
        once(&mut self.learner.setup).chain(self.reductions.iter_mut().map(|part| &mut part.setup))
    }

    /// Their names, such as `fkm + batching`.
    pub fn label(&self) -> String {
        Vec::from_iter(self.setups().map(|setup| setup.component.name())).join(" + ")
    }

    /// Points an error of the learner at the text.
    pub fn blame(&self, error: &Error) -> Mistake {
        blame(self.setups(), error)
    }

    /// The learner without its reductions.
    pub fn base(
        &self,
        problem: &Problem<'_, S>,
        adversary: Option<&AnyAdversary<S::Decision>>,
    ) -> Result<Box<dyn PlayerSource<S::Decision>>, Mistake> {
        self.learner.make(|build, arguments| build(problem, adversary, arguments))
    }

    /// The learner under its reductions. Each is also offered what lies below it as made for the `free` game.
    pub fn build(
        &self,
        problem: &Problem<'_, S>,
        adversary: Option<&AnyAdversary<S::Decision>>,
        free: Option<WithoutCharge<'_, S>>,
    ) -> Result<Box<dyn PlayerSource<S::Decision>>, Mistake> {
        let mut player = self.base(problem, adversary)?;
        let free = free.filter(|_| !self.reductions.is_empty());
        let mut free =
            free.and_then(|free| Some((self.base(&free.problem, adversary).ok()?.recipe()?, free)));
        let leaves = player.recipe().is_some_and(|recipe| recipe.probes_outside());
        for reduction in self.confinement.iter().filter(|_| leaves).chain(&self.reductions) {
            let base = player.recipe().map(|mut base| {
                base.uncharged = free.as_ref().map(|(recipe, WithoutCharge { problem, price })| {
                    Arc::new(Uncharged {
                        recipe: recipe.clone(),
                        price: *price,
                        memory: problem.memory.clone(),
                    })
                });
                base
            });
            player = Box::new(wrap(reduction, base, problem)?);
            free = free.and_then(|(recipe, free)| {
                Some((wrap(reduction, Some(recipe), &free.problem).ok()?, free))
            });
        }
        Ok(player)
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
