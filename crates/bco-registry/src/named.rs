//! A learner that is chosen by name and played outside any experiment.

use std::path::Path;

use bco_core::{Arms, Error, Features, Learner, LossRange, Result, Subsets, check};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

use crate::codec::{from_bytes, to_bytes};
use crate::spec::{Mistake, Setup, Stack, Table};
use crate::{AnyLearner, Component, Problem, Registry, Role, Space, SpaceKind, Vectors};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Any learner of a [`Registry`] under any reductions, whatever the type of its decisions.
#[derive(Serialize, Deserialize)]
pub struct NamedLearner {
    label: String,
    derived: Vec<(String, f64)>,
    learner: InSpace,
}

#[derive(Serialize, Deserialize)]
enum InSpace {
    Vectors(AnyLearner<[f64]>),
    Arms(AnyLearner<usize>),
    Subsets(AnyLearner<[bool]>),
}

/// A decision of a [`NamedLearner`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decision<'a> {
    /// A point of a set of vectors.
    Vector(&'a [f64]),
    /// An arm, counted from 0.
    Arm(usize),
    /// Whether each element is a member.
    Subset(&'a [bool]),
}

macro_rules! in_any_space {
    ($named:expr, $learner:ident => $call:expr) => {
        match &mut $named.learner {
            InSpace::Vectors($learner) => $call,
            InSpace::Arms($learner) => $call,
            InSpace::Subsets($learner) => $call,
        }
    };
}

impl NamedLearner {
    /// This round's decision. Most learners ignore the `context`, which may be empty.
    #[inline]
    pub fn decide(&mut self, context: &Features) -> Decision<'_> {
        match &mut self.learner {
            InSpace::Vectors(learner) => Decision::Vector(learner.decide(context)),
            InSpace::Arms(learner) => Decision::Arm(*learner.decide(context)),
            InSpace::Subsets(learner) => Decision::Subset(learner.decide(context)),
        }
    }

    /// Tells a bandit learner this round's loss.
    #[inline]
    pub fn observe(&mut self, loss: f64) -> Result<()> {
        in_any_space!(self, learner => learner.observe(loss))
    }

    /// Tells a full-information learner this round's gradient, or on arms the loss of every arm.
    pub fn observe_fully(&mut self, feedback: &[f64]) -> Result<()> {
        in_any_space!(self, learner => learner.inner.observe_fully(feedback))
    }

    /// Its name and those of its reductions, such as `fkm + batching`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// See [`Recipe::derived`](bco_core::Recipe::derived).
    pub fn derived(&self) -> &[(String, f64)] {
        &self.derived
    }

    /// Its whole state, from which this version of bco continues bit for bit. Only a stack of built-in
    /// components can be saved.
    pub fn save(&self) -> Result<Vec<u8>> {
        to_bytes(&(VERSION, self))
    }

    /// The learner that was [saved](Self::save).
    pub fn load(bytes: &[u8]) -> Result<Self> {
        match from_bytes::<String>(bytes)?.as_str() {
            VERSION => from_bytes::<(String, Self)>(bytes).map(|(_, learner)| learner),
            other => Err(Error::refused(format!(
                "this learner was saved by bco {other:.20}, and only that version loads it"
            ))),
        }
    }

    /// A copy that goes on by itself.
    pub fn try_clone(&self) -> Result<Self> {
        Self::load(&self.save()?)
    }
}

impl Registry {
    /// The learner of a TOML `description`: a `[[learner]]` table of an experiment file, with its `set`,
    /// `horizon` and any `memory`. In place of an adversary it has these keys:
    ///
    /// | Key | Meaning | Default |
    /// |---|---|---|
    /// | `losses` | the least and the greatest loss | `[0, 1]` |
    /// | `lipschitz` | how much a loss can change per unit of distance | their span over the set's inner radius |
    /// | `seed` | the seed of its random stream | 0 |
    ///
    /// Without `memory`, a learner that needs one is told that there is none.
    pub fn learner(&self, description: &str) -> Result<NamedLearner, Mistake> {
        Table::parse(description, Path::new(""), |table| {
            let set = table
                .table("set")?
                .ok_or_else(|| Mistake::new(&table.span, "`set` is missing: the decisions"))?;
            match self.space_of(&set)? {
                SpaceKind::Vectors => self.learner_in::<Vectors>(table, &set, InSpace::Vectors),
                SpaceKind::Arms => self.learner_in::<Arms>(table, &set, InSpace::Arms),
                SpaceKind::Subsets => self.learner_in::<Subsets>(table, &set, InSpace::Subsets),
            }
        })
    }

    fn learner_in<S: Space>(
        &self,
        table: &Table<'_>,
        set: &Table<'_>,
        in_space: fn(AnyLearner<S::Decision>) -> InSpace,
    ) -> Result<NamedLearner, Mistake> {
        let mut keys = Component::new("learner", "");
        let horizon = keys.required::<u64>("horizon", "the number of rounds to tune for");
        let losses = keys.parameter("losses", vec![0.0, 1.0], "");
        let (lipschitz, seed) =
            (keys.optional::<f64>("lipschitz", "", ""), keys.parameter::<u64>("seed", 0, ""));
        let unconstrained = keys.parameter("unconstrained", false, "");
        let (arguments, other_keys) =
            (table.arguments(&keys)?, Vec::from_iter(keys.keys().chain(["set", "memory"])));

        let stack = Stack::<S>::read(self, table, &other_keys, arguments.get(&unconstrained))?;
        let set = self.part(set, (Role::Set, S::KIND, &S::components(self).sets), &[])?;
        let memory = table.table("memory")?;
        let memory = memory
            .map(|memory| self.part(&memory, (Role::Memory, S::KIND, &self.memories), &[]))
            .transpose()?;
        stack
            .setups()
            .chain([&set.setup])
            .chain(memory.iter().map(|part| &part.setup))
            .try_for_each(refuse_sweep)?;

        let (horizon, losses) = (arguments.get(&horizon), arguments.get(&losses));
        check::horizon(horizon).map_err(|error| Mistake::new(&table.span_of("horizon"), error))?;
        let losses =
            check::length("losses", &losses, 2).and_then(|()| LossRange::new(losses[0], losses[1]));
        let losses = losses.map_err(|error| Mistake::new(&table.span_of("losses"), error))?;
        let set = &set.make(|build, arguments| build(None, arguments))?;
        let lipschitz = arguments.get(&lipschitz).or(set.typical_slope(losses));
        let memory =
            memory.map(|part| part.make(|build, arguments| build(arguments))).transpose()?;
        let build =
            |memory| stack.build(&Problem { set, horizon, losses, lipschitz, memory }, None, None);
        let player = match memory {
            None => build(None).or_else(|_| build(Some(Memory::none()))),
            memory => build(memory),
        }?;
        let learner =
            player.learner(horizon, arguments.get(&seed)).map_err(|error| stack.blame(&error))?;
        let derived = player.derived(horizon).map_err(|error| stack.blame(&error))?;
        let derived = derived.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Ok(NamedLearner { label: stack.label(), derived, learner: in_space(learner) })
    }
}

fn refuse_sweep(setup: &Setup) -> Result<(), Mistake> {
    match setup.component.keys().zip(setup.slots.iter()).find(|(_, slot)| slot.is_swept) {
        Some((key, _)) => {
            Err(Mistake::new(&setup.span, format!("`{key}` takes one value, not a list")))
        }
        None => Ok(()),
    }
}
