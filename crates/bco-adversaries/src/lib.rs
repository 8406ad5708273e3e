#![doc = include_str!("../README.md")]

#[macro_use]
mod macros;

mod adversary;
mod bernoulli;
#[cfg(feature = "conformance")]
pub mod conformance;
mod control;
pub mod cost;
mod deferred_cost;
mod driven;
mod examples;
mod fade;
mod first_move_trap;
mod from_history;
mod lingering;
mod loss_table;
mod mimic;
mod myopic;
mod noise;
mod phases;
mod portfolio;
mod prediction;
mod prediction_loss;
mod previous;
mod random_walk;
mod recording;
mod shape;
mod switching_cost;
mod switching_target;
mod tracking;

pub use adversary::Adversary;
pub use bernoulli::Bernoulli;
pub use control::{Control, Disturbance, LinearFeedback, Plant};
pub use deferred_cost::DeferredCost;
pub use driven::Driven;
pub use examples::Examples;
pub use first_move_trap::FirstMoveTrap;
pub use from_history::FromHistory;
pub use lingering::Lingering;
pub use loss_table::LossTable;
pub use mimic::Mimic;
pub use myopic::{MyopicArms, MyopicInterval};
pub use phases::Phases;
pub use portfolio::Portfolio;
pub use prediction::Prediction;
pub use prediction_loss::PredictionLoss;
pub use random_walk::{WalkArms, WalkInterval, WalkScale};
pub use recording::Recording;
pub use shape::Shape;
pub use switching_cost::{Charge, SwitchingCost};
pub use switching_target::SwitchingTarget;
pub use tracking::Tracking;
