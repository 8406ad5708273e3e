//! The ledger in memory, in columns: about 80 bytes a round and 8 for each number in it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bco_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Ending, Entry, Record, Store};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// The row of each round.
    rows: BTreeMap<i64, u32>,
    entries: Vec<Entry>,
    /// The rows of these two lie end to end.
    applied: Vec<f64>,
    context: Vec<f64>,
    /// The rest is rare or absent in many runs, and so is kept by row.
    overridden: BTreeMap<u32, Vec<f64>>,
    replicas: BTreeMap<u32, String>,
    /// A column may end early, and has NaN where the metric was not reported.
    metrics: BTreeMap<String, Vec<f64>>,
    /// The number of rows at which those of rounds that have ended are dropped, if they ever are.
    forgets_at: Option<usize>,
}

impl Ledger {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn metric_names(&self) -> impl Iterator<Item = &String> {
        self.metrics.keys()
    }

    pub fn record(&self, round: i64) -> Option<Record> {
        self.rows.get(&round).map(|&row| self.row(row))
    }

    /// Imported rounds in the order of their files, and then the others by number.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.rows.range(..0).rev().chain(self.rows.range(0..)).map(|(_, &row)| self.row(row))
    }

    /// The rounds in order of time, each with its time, which is negative if it was imported.
    pub fn timeline(&self) -> impl Iterator<Item = (i64, Record)> {
        let imported_turns = self.imported_turns();
        let time =
            move |entry: &Entry| entry.turn - if entry.import > 0 { imported_turns } else { 0 };
        let mut rows: Vec<u32> = self.rows.values().copied().collect();
        rows.sort_by_key(|&row| {
            let entry = &self.entries[row as usize];
            (time(entry), entry.round.abs())
        });
        rows.into_iter().map(move |row| (time(&self.entries[row as usize]), self.row(row)))
    }

    pub fn imported_turns(&self) -> i64 {
        let imported = self.entries.iter().filter(|entry| entry.import > 0);
        imported.map(|entry| entry.turn + 1).max().unwrap_or(0)
    }

    fn row(&self, row: u32) -> Record {
        let at = row as usize;
        let part = |numbers: &[f64]| {
            let width = numbers.len() / self.entries.len();
            numbers[at * width..][..width].to_vec()
        };
        let metrics = self.metrics.iter().filter_map(|(name, column)| {
            column.get(at).filter(|value| !value.is_nan()).map(|&value| (name.clone(), value))
        });
        Record {
            entry: self.entries[at],
            replica: self.replicas.get(&row).cloned(),
            context: part(&self.context),
            applied: part(&self.applied),
            overridden: self.overridden.get(&row).cloned(),
            metrics: metrics.collect(),
        }
    }

    pub fn insert(&mut self, record: &Record) {
        let is_full = self.forgets_at.is_some_and(|most| self.entries.len() >= most);
        if is_full && record.entry.ending == Ending::Waiting {
            self.forget();
        }
        let row = *self.rows.entry(record.entry.round).or_insert(self.entries.len() as u32);
        let at = row as usize;
        write_row(&mut self.entries, at, &[record.entry]);
        write_row(&mut self.applied, at, &record.applied);
        write_row(&mut self.context, at, &record.context);
        match &record.overridden {
            Some(asked) => self.overridden.insert(row, asked.clone()),
            None => self.overridden.remove(&row),
        };
        self.replicas.extend(record.replica.clone().map(|name| (row, name)));
        self.metrics
            .values_mut()
            .filter_map(|column| column.get_mut(at))
            .for_each(|old| *old = f64::NAN);
        for (name, value) in &record.metrics {
            let column = self.metrics.entry(name.clone()).or_default();
            column.resize(column.len().max(at + 1), f64::NAN);
            column[at] = *value;
        }
    }

    /// Drops the rounds that have ended, now and every so often from now on.
    pub fn forget(&mut self) {
        let waiting = (0..).zip(&self.entries).filter(|(_, entry)| entry.ending == Ending::Waiting);
        *self = waiting.map(|(row, _)| self.row(row)).collect();
        self.forgets_at = Some(2 * self.entries.len() + 64);
    }

    /// Whether the columns are as long as so many knobs and contexts make them.
    pub fn has_shape(&self, knobs: usize, contexts: usize) -> bool {
        let count = self.entries.len();
        (self.applied.len(), self.context.len()) == (count * knobs, count * contexts)
            && self.rows.values().all(|&row| (row as usize) < count)
            && self.overridden.values().all(|asked| asked.len() == knobs)
    }
}

/// Replaces row `at` of a table whose rows lie end to end, or adds it as the last.
fn write_row<T: Copy>(table: &mut Vec<T>, at: usize, row: &[T]) {
    match table.get_mut(at * row.len()..(at + 1) * row.len()) {
        Some(old) => old.copy_from_slice(row),
        None => table.extend_from_slice(row),
    }
}

impl FromIterator<Record> for Ledger {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        let mut ledger = Self::default();
        records.into_iter().for_each(|record| ledger.insert(&record));
        ledger
    }
}

impl Store for Ledger {
    type Error = Error;

    fn get(&self, round: i64) -> Result<Option<Record>> {
        Ok(self.record(round))
    }

    fn put(&mut self, record: &Record) -> Result<()> {
        self.insert(record);
        Ok(())
    }

    fn all(&self) -> Result<Cow<'_, Self>> {
        if self.forgets_at.is_some() {
            return Err(Error::refused(
                "this needs the earlier rounds, and the tuner keeps no ledger",
            ));
        }
        Ok(Cow::Borrowed(self))
    }
}
