use std::cell::Cell;

use bco_core::set::AnySet;
use bco_core::{ConvexProblem, Error, LossRange, Result};
use bco_memory::Memory;

use crate::{Data, Inputs, Vectors};

/// What an adversary is built from.
pub struct Setting<'a, S> {
    /// The decision set.
    pub set: &'a S,
    /// The number of rounds, by which an instance's difficulty may be scaled.
    pub horizon: u64,
    /// The seed of this draw.
    pub seed: u64,
    /// The files that the experiment has read.
    pub inputs: &'a Inputs,
    memory: &'a Memory,
    data: Option<&'a Data>,
    read_memory: Cell<bool>,
    read_data: Cell<bool>,
}

impl<'a, S> Setting<'a, S> {
    /// The setting of one draw.
    pub fn new(
        set: &'a S,
        horizon: u64,
        seed: u64,
        inputs: &'a Inputs,
        memory: &'a Memory,
        data: Option<&'a Data>,
    ) -> Self {
        Self {
            set,
            horizon,
            seed,
            inputs,
            memory,
            data,
            read_memory: Cell::new(false),
            read_data: Cell::new(false),
        }
    }

    /// The experiment's `[memory]`, or none if it has no such section.
    pub fn memory(&self) -> &'a Memory {
        self.read_memory.set(true);
        self.memory
    }

    /// Whether the memory, and the data, have been asked for. A section that nothing reads is a mistake.
    pub fn was_read(&self) -> [bool; 2] {
        [self.read_memory.get(), self.read_data.get()]
    }

    /// The experiment's `[data]`.
    pub fn data(&self) -> Result<&'a Data> {
        self.read_data.set(true);
        self.data.ok_or_else(|| Error::refused("this adversary needs a [data] section"))
    }
}

/// What a learner is told in advance. It holds no way to reach the losses themselves.
#[derive(Debug, Clone)]
pub struct Problem<'a, S> {
    /// The decision set.
    pub set: &'a S,
    /// The number of rounds.
    pub horizon: u64,
    /// The range of the losses.
    pub losses: LossRange,
    /// Their Lipschitz constant, if the adversary states one.
    pub lipschitz: Option<f64>,
    /// How decisions persist, if that is known.
    pub memory: Option<Memory>,
}

impl<S> Problem<'_, S> {
    /// The window that a learner should assume: `given`, else the memory's span, else the window beyond
    /// which the memory has faded to 1/T.
    pub fn window(&self, given: Option<usize>) -> Result<usize> {
        if let Some(window) = given {
            return Ok(window);
        }
        let memory = self.known_memory()?;
        memory.span().map_or_else(|| memory.window_within(memory.tail(0) / self.horizon as f64), Ok)
    }

    /// The memory, which must be known.
    pub fn known_memory(&self) -> Result<&Memory> {
        self.memory.as_ref().ok_or_else(|| {
            Error::refused("the adversary states no bound on its memory; declare one in [memory]")
        })
    }

    /// The Lipschitz constant, which must be known.
    pub fn known_lipschitz(&self) -> Result<f64> {
        self.lipschitz.ok_or_else(|| {
            Error::refused("this learner needs a Lipschitz constant, and the adversary states none")
        })
    }
}

impl Problem<'_, Vectors> {
    /// The problem as the convex learners take it.
    pub fn convex(&self) -> Result<ConvexProblem<AnySet>> {
        ConvexProblem::new(self.set.convex()?.clone(), self.losses, self.known_lipschitz()?)
    }
}
