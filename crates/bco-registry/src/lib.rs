#![doc = include_str!("../README.md")]

mod adversary;
mod builtin;
mod codec;
mod component;
mod inputs;
pub mod interrupt;
mod learner;
mod named;
mod parameter;
mod player;
mod recipe;
mod registry;
mod setting;
mod space;
pub mod spec;
mod suggest;

pub use adversary::AnyAdversary;
pub use component::{Arguments, Component, Implied, Key, Keys};
pub use inputs::{Data, DataFolder, Inputs};
pub use learner::AnyLearner;
pub use named::{Decision, NamedLearner};
pub use parameter::{Fallback, Kind, Parameter, ParameterType};
pub use player::{AnyComparator, PendingTrial, PlayerSource};
pub use recipe::{AnyRecipe, SharedRecipe};
pub use registry::{
    BuildAdversary, BuildData, BuildMemory, BuildRegret, BuildSet, BuildWrapper, Entries, Program,
    Registry, Role, SpaceComponents,
};
pub use setting::{Problem, Setting};
pub use space::{Space, SpaceKind, Vectors};
pub use suggest::unknown;
