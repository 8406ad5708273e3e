//! Random simulated systems for fitting and testing the default learner.
//!
//! A [`Family`] draws [`System`]s from a seed, and [`play`] tunes one. None is taken from a benchmark.

mod cost;
mod draw;
mod family;
mod knobs;
mod landscape;
mod play;
mod response;
mod system;

pub use family::{FAMILIES, Family};
pub use play::{Run, play};
pub use system::System;
