use bco_core::{Result, Validate, check};
use serde::{Deserialize, Serialize};

/// How a gradient method's step changes over the rounds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Schedule {
    /// The same step η in every round.
    #[default]
    Fixed,
    /// The step η·√(T/t) in round t, which comes down to η at the horizon T.
    Decreasing,
}

bco_core::choice_names!(Schedule { Fixed: "fixed", Decreasing: "decreasing" });

impl Schedule {
    /// The regret of projected descent from within `distance` of the comparator, in a set of this
    /// `diameter`, when the gradients' mean squared norm is at most `second_moment`.
    pub(crate) fn descent_regret(
        self,
        distance: f64,
        diameter: f64,
        step: f64,
        second_moment: f64,
        rounds: f64,
    ) -> f64 {
        match self {
            Self::Fixed => distance * distance / (2.0 * step) + step * second_moment * rounds / 2.0,
            Self::Decreasing => diameter * diameter / (2.0 * step) + step * second_moment * rounds,
        }
    }
}

/// The steps of a [`Schedule`], one by one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(crate) struct Steps {
    first: f64,
    /// Counted only when the step decreases.
    taken: Option<u64>,
}

impl Steps {
    pub fn new(schedule: Schedule, step: f64, rounds: f64) -> Result<Self> {
        check::positive("step", step)?;
        match schedule {
            Schedule::Fixed => Self { first: step, taken: None },
            Schedule::Decreasing => Self { first: step * rounds.sqrt(), taken: Some(0) },
        }
        .validated()
    }

    #[inline]
    pub fn take(&mut self) -> f64 {
        let Some(taken) = &mut self.taken else { return self.first };
        *taken = taken.saturating_add(1);
        self.first / (*taken as f64).sqrt()
    }
}

impl Validate for Steps {
    fn validate(&self) -> Result<()> {
        check::positive("step", self.first).map(drop)
    }
}
bco_core::validate_on_load!(Steps);
