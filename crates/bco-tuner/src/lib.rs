#![doc = include_str!("../README.md")]

mod auto;
#[cfg(feature = "sqlite")]
mod file;
mod ledger;
mod limit;
mod message;
mod review;
pub mod search;
mod session;
mod settings;
mod space;
mod status;
pub mod strategy;
mod tuner;

pub use auto::{Auto, AutoRecipe};
#[cfg(feature = "sqlite")]
pub use file::{FileError, Log, StateFile};
pub use ledger::{History, IMPORT_LIMIT, Imported};
pub use limit::{Limit, METRIC_LIMIT};
pub use message::{Ask, Receipt, Report, Request};
pub use review::{Cost, Effect, FurtherTuning, Review};
pub use search::KNOB_LIMIT;
pub use session::REPLICA_LIMIT;
pub use settings::{Edit, Settings};
pub use space::{
    CONTEXT_LIMIT, Context, Kind, Knob, NAME_LIMIT, Named, OPTION_LIMIT, RELATION_LIMIT, Space,
    Value,
};
pub use status::{Status, Warning};
pub use tuner::Tuner;
