//! What a tuner has found so far. The serialised form is that of `bco tune status --json`.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::strategy::Interval;
use crate::{Named, Value};

/// What a tuner has found so far.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Status {
    /// The round under way, or the next one.
    pub round: u64,
    /// How many rounds had a loss. Like the next two, it counts imported rounds too.
    pub measured: u64,
    /// How many rounds broke the system.
    pub failed: u64,
    /// How many rounds had no measurement.
    pub skipped: u64,
    /// How many rounds are waiting for their reports.
    pub pending: u64,
    /// The numbers of those rounds.
    pub pending_rounds: Vec<u64>,
    /// How many rounds were imported.
    pub imported: u64,
    /// The context for which `best` and `gain` hold.
    pub context: Named,
    /// The best estimate of the best lasting setting.
    pub best: Named,
    /// How much better a round is at `best` than at the start, once that can be said.
    pub gain: Option<Interval>,
    /// How much better than at `best` a round can be expected to get with more tuning.
    pub further_gain: Option<f64>,
    /// About how far from `best` each numeric knob is probed. It is no confidence interval.
    pub spread: Option<Named>,
    /// The largest spread as a share of its knob's range.
    pub relative_spread: Option<f64>,
    /// The mean of the last twenty losses told.
    pub recent_loss: Option<f64>,
    /// Whether any two losses have differed.
    pub loss_has_varied: bool,
    /// Whether the whole interval of `gain` lies above zero.
    pub effect_detected: bool,
    /// What the user should look into.
    pub warnings: Vec<Warning>,
}

/// A reason not to take the best setting as it stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Warning {
    /// Rounds keep failing.
    Failing {
        /// How many of the recent rounds failed.
        count: usize,
        /// How many rounds were looked at.
        of: usize,
    },
    /// Rounds keep being skipped.
    Skipping {
        /// How many of the recent rounds were skipped.
        count: usize,
        /// How many rounds were looked at.
        of: usize,
    },
    /// Every loss has been the same.
    ConstantLoss,
    /// It cannot yet be told whether any setting is better than the start.
    LittleEvidence,
    /// A knob's best value is at an end of its range.
    AtBound {
        /// The knob.
        knob: String,
        /// Whether it is the upper end.
        is_upper: bool,
    },
}

impl Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failing { count, of } => {
                write!(
                    out,
                    "{count} of the last {of} rounds failed: check the system and the ranges"
                )
            }
            Self::Skipping { count, of } => write!(
                out,
                "{count} of the last {of} rounds were skipped: if the setting was the cause, report `fail`"
            ),
            Self::ConstantLoss => out.write_str(
                "the loss has never varied: check that it is measured and the knobs applied",
            ),
            Self::LittleEvidence => out.write_str(
                "no effect of the knobs has been detected yet: there is too little evidence that \
                 any setting beats the start",
            ),
            Self::AtBound { knob, is_upper } => {
                let end = if *is_upper { "upper" } else { "lower" };
                write!(out, "the best {knob} is at its {end} bound: a wider range may do better")
            }
        }
    }
}

impl Status {
    /// The counts of rounds in words, such as `150 measured, 2 failed`.
    pub(crate) fn tally(&self) -> String {
        let others =
            [(self.failed, "failed"), (self.skipped, "skipped"), (self.pending, "pending")];
        let others = others.iter().filter(|(count, _)| *count > 0);
        let mut tally = format!("{} measured", self.measured);
        tally.extend(others.map(|(count, word)| format!(", {count} {word}")));
        tally.extend((self.imported > 0).then(|| format!(" ({} imported)", self.imported)));
        tally
    }
}

impl Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "round {}, after {}", self.round, self.tally())?;
        if let Some(loss) = self.recent_loss {
            write!(out, "\nrecent loss: {}", significant(loss, 6))?;
        }
        if let Some(gain) = self.gain {
            write!(out, "\ngain over the start: {}", with_interval(gain))?;
        }
        for warning in &self.warnings {
            write!(out, "\n{warning}")?;
        }
        if let Some(share) = self.relative_spread {
            write!(out, "\nprobing within about {}% of the ranges", significant(100.0 * share, 2))?;
        }
        for (name, value) in self.context.values() {
            write!(out, "\nwhen {name} is {}:", short(&value))?;
        }
        for (name, value) in self.best.values() {
            write!(out, "\n{name} = {}", short(&value))?;
            if let Some(Value::Number(spread)) = self.spread.as_ref().and_then(|all| all.get(name))
            {
                write!(out, ", probing ± {}", significant(spread, 2))?;
            }
        }
        Ok(())
    }
}

pub(crate) fn with_interval(interval: Interval) -> String {
    let [estimate, low, high] =
        [interval.estimate, interval.low, interval.high].map(|at| significant(at, 3));
    format!("{estimate} a round (95% interval {low} to {high})")
}

pub(crate) fn short(value: &Value) -> String {
    if let Value::Number(number) = value { significant(*number, 7) } else { value.to_string() }
}

pub(crate) fn significant(value: f64, digits: usize) -> String {
    let rounded = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    // Adding zero turns −0 into 0.
    format!("{:?}", rounded + 0.0).trim_end_matches(".0").to_owned()
}
