//! Every round as it happened. All that a tuner has learnt can be rebuilt from it.

mod history;
mod import;
mod table;

use std::borrow::Cow;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

pub use history::History;
#[cfg(feature = "sqlite")]
pub(crate) use history::csv_cell;
pub(crate) use import::Import;
pub use import::{IMPORT_LIMIT, Imported};
pub(crate) use table::Ledger;

/// Where a round stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ending {
    /// It was asked for, and has no report yet.
    #[default]
    Waiting,
    /// Its loss was told.
    Measured,
    /// Nothing was measured.
    Skipped,
    /// The setting broke the system.
    Failed,
    /// Its report was struck out.
    Undone,
}

impl Ending {
    /// The word for it in the history and in the state file.
    pub fn word(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Measured => "measured",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::Undone => "undone",
        }
    }

    pub(crate) fn from_word(word: &str) -> Option<Self> {
        let all = [Self::Waiting, Self::Measured, Self::Skipped, Self::Failed, Self::Undone];
        all.into_iter().find(|ending| ending.word().eq_ignore_ascii_case(word))
    }
}

/// The parts of a round whose size is fixed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// Rounds that were played count up from 1, and imported ones down from −1.
    pub round: i64,
    /// How many rounds its replica had played before. Each import counts on from the one before.
    pub turn: i64,
    /// Which import it came with, counted from 1, or 0 if it was played.
    pub import: u32,
    pub ending: Ending,
    /// The number last told, or NaN. It counts only while the round stands as measured.
    pub told: f64,
    /// Milliseconds since 1970, or 0 if unknown.
    pub asked_at: i64,
    pub ended_at: i64,
}

impl Entry {
    pub fn loss(&self) -> Option<f64> {
        (self.ending == Ending::Measured).then_some(self.told)
    }

    pub fn undone_loss(&self) -> Option<f64> {
        (self.ending != Ending::Measured && !self.told.is_nan()).then_some(self.told)
    }
}

/// One round.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Record {
    pub entry: Entry,
    pub replica: Option<String>,
    /// NaN where it was not recorded.
    pub context: Vec<f64>,
    /// The setting in force.
    pub applied: Vec<f64>,
    /// The setting asked for, if it was another.
    pub overridden: Option<Vec<f64>>,
    pub metrics: Vec<(String, f64)>,
}

impl Record {
    pub fn asked(&self) -> &[f64] {
        self.overridden.as_ref().unwrap_or(&self.applied)
    }

    pub fn metric(&self, name: &str) -> Option<f64> {
        self.metrics.iter().find(|(own, _)| own == name).map(|&(_, value)| value)
    }
}

/// Where the rounds are kept. An ordinary round needs only `get` and `put`.
pub(crate) trait Store {
    type Error: From<bco_core::Error>;

    fn get(&self, round: i64) -> Result<Option<Record>, Self::Error>;

    /// Adds a round, or replaces the one of that number.
    fn put(&mut self, record: &Record) -> Result<(), Self::Error>;

    fn all(&self) -> Result<Cow<'_, Ledger>, Self::Error>;
}

pub(crate) fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}
