#![doc = include_str!("../README.md")]

mod analysis;
mod builtin;
mod catalogue;
mod checksum;
mod error;
mod file;
mod outline;
mod output;
pub mod papers;
mod registry;
mod results;
mod run;

pub use analysis::{Estimate, SummaryRow};
pub use error::{Error, Result};
pub use file::{Experiment, Size};
pub use output::{check_folder, check_outputs, write_report};
#[doc(hidden)]
pub use registry::Shelf;
pub use registry::{
    AnyAdversary, AnyLearner, AnyRecipe, Arguments, Component, Data, DataFolder, Key,
    ParameterType, Problem, Registry, Setting, SharedRecipe, Space, Vectors,
};
pub use results::Results;
pub use run::{Progress, RunOptions, Shard, merge};
