#![doc = include_str!("../README.md")]

mod checkpoints;
mod experts;
mod game;
mod player;
pub mod regret;
mod trial;

pub use checkpoints::Checkpoints;
pub use experts::Experts;
pub use game::{Observer, Stopped, play, play_interleaved, play_observed};
pub use player::{Informed, Player};
pub use trial::{Outcome, Seeds, Trial, TrialError, in_parallel, runs_at_once};
