#![doc = include_str!("../README.md")]

mod auto;
mod file;
mod knob;
mod message;
mod settings;
pub mod strategy;
mod tuner;

pub use auto::{Auto, AutoRecipe, KNOB_LIMIT};
pub use file::{FileError, Log, STATE_LIMIT, StateFile};
pub use knob::{Knob, NAME_LIMIT};
pub use message::{Ask, Named, Receipt, Report, Status};
pub use settings::Settings;
pub use tuner::Tuner;
