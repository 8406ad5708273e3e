//! Learners over finitely many arms.

mod alias;
mod blum_mansour;
mod exp3;
mod exp3s;
mod growth;
mod pulls;
mod stationary;
mod tsallis_inf;
mod tsallis_switch;
mod tsallis_weights;
mod ucb;
mod weights;

use bco_core::{ArmLearner, Recipe};

pub use blum_mansour::{BlumMansour, BlumMansourRecipe};
pub use exp3::{Exp3, Exp3Form, Exp3Recipe};
pub use exp3s::{Exp3S, Exp3SRecipe};
pub(crate) use pulls::check_update;
pub use tsallis_inf::{TsallisEstimator, TsallisInf, TsallisInfRecipe};
pub use tsallis_switch::{TsallisSwitch, TsallisSwitchRecipe};
pub use ucb::{Ucb, UcbRecipe};

/// The recipe of an [`ArmLearner`], with what [Blum–Mansour](BlumMansourRecipe) asks of its base.
pub trait ArmRecipe: Recipe<Learner: ArmLearner> {
    /// The number of arms.
    fn arms(&self) -> usize;

    /// How its learners fare when each is given only a share of every observation.
    fn sharing(&self) -> Sharing {
        Sharing::Unproved
    }
}

/// What is known of k copies of a learner that split the feedback of T rounds among them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Their regrets sum to at most k times the bound for T/k rounds.
    Proved,
    /// Their estimates are unbiased, but no proof gives that bound.
    Unproved,
    /// Their estimates are biased, so they must not be used this way.
    Biased,
}
