#![doc = include_str!("../README.md")]

mod analysis;
pub mod catalogue;
mod checksum;
mod error;
mod file;
mod outline;
mod output;
pub mod papers;
mod results;
mod run;

pub use analysis::{Estimate, SummaryRow};
pub use bco_registry::{
    AnyAdversary, AnyLearner, AnyRecipe, Arguments, Component, Data, DataFolder, Key,
    ParameterType, Problem, Registry, Setting, SharedRecipe, Space, Vectors,
};
pub use error::{Error, Result};
pub use file::{Experiment, Size};
pub use output::{Cell, ColumnType, Table, check_folder, check_outputs, write_report};
pub use results::Results;
pub use run::{Progress, RunOptions, Shard, Workers, merge, play_shard};
