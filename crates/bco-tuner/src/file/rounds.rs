//! The ledger as the table `rounds`. Names and options stand in it as text, so no edit rewrites a row.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use bco_core::Error;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::database::Database;
use super::{FileError, Result};
use crate::ledger::{Ending, Entry, Ledger, Record, Store};
use crate::session::Definition;
use crate::space::{Columns, Fields};
use crate::{Space, Value};

pub(super) struct Rounds<'a> {
    database: &'a Database,
    columns: Columns,
    /// The values of knobs that were added after a row was written.
    backfill: Vec<f64>,
}

impl<'a> Rounds<'a> {
    pub fn new(database: &'a Database, definition: &Definition, space: &Space) -> Self {
        Self { database, columns: space.columns.clone(), backfill: definition.backfill.clone() }
    }

    fn select(&self, first: i64, last: i64, mut take: impl FnMut(Record)) -> Result<()> {
        let select = "SELECT round, import, replica, turn, context, setting, asked, outcome,
            coalesce(loss, undone_loss), metrics, asked_at, ended_at
            FROM rounds WHERE round BETWEEN ? AND ?";
        let fault = self.database.sql(|connection| {
            let mut statement = connection.prepare_cached(select)?;
            let mut rows = statement.query([first, last])?;
            while let Some(row) = rows.next()? {
                match self.record(row) {
                    Ok(record) => take(record),
                    Err(cause) => {
                        return Ok(Some(format!("round {}: {cause}", row.get::<_, i64>(0)?)));
                    }
                }
            }
            Ok(None)
        })?;
        fault.map_or(Ok(()), |fault| Err(self.database.damaged(fault)))
    }

    fn record(&self, row: &Row<'_>) -> std::result::Result<Record, Box<dyn std::error::Error>> {
        let text = |column| row.get_ref(column).map(|value| value.as_str().ok());
        let setting = |json| numbers(&self.columns.knobs, self.backfill.clone(), json);
        let no_context = vec![f64::NAN; self.columns.context.list.len()];
        let metrics: BTreeMap<String, f64> = from_json(text(9)?.unwrap_or("{}"))?;
        let entry = Entry {
            round: row.get(0)?,
            import: row.get::<_, Option<_>>(1)?.unwrap_or(0),
            turn: row.get(3)?,
            ending: text(7)?.and_then(Ending::from_word).ok_or("its outcome is unknown")?,
            told: row.get::<_, Option<_>>(8)?.unwrap_or(f64::NAN),
            asked_at: row.get::<_, Option<_>>(10)?.unwrap_or(0),
            ended_at: row.get::<_, Option<_>>(11)?.unwrap_or(0),
        };
        entry.loss().map(|loss| bco_core::LossRange::ANY.check(loss)).transpose()?;
        Ok(Record {
            entry,
            replica: text(2)?.map(str::to_owned),
            context: numbers(&self.columns.context, no_context, text(4)?.unwrap_or("{}"))?,
            applied: setting(text(5)?.unwrap_or_default())?,
            overridden: text(6)?.map(setting).transpose()?,
            metrics: metrics.into_iter().collect(),
        })
    }
}

fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> bco_core::Result<T> {
    serde_json::from_str(json).map_err(|cause| Error::refused(cause.to_string()))
}

/// `absent`, with the values that `json` names.
fn numbers(fields: &Fields, mut absent: Vec<f64>, json: &str) -> bco_core::Result<Vec<f64>> {
    for (name, value) in from_json::<BTreeMap<String, Value>>(json)? {
        let (place, number) = fields.read(&name, &value)?;
        absent[place] = number;
    }
    Ok(absent)
}

/// An empty map is left out.
fn to_json(map: &impl Serialize) -> Option<String> {
    serde_json::to_string(map).ok().filter(|json| json != "{}")
}

impl Store for Rounds<'_> {
    type Error = FileError;

    fn get(&self, round: i64) -> Result<Option<Record>> {
        let mut found = None;
        self.select(round, round, |record| found = Some(record))?;
        Ok(found)
    }

    fn put(&mut self, record: &Record) -> Result<()> {
        let (entry, Columns { knobs, context }) = (&record.entry, &self.columns);
        let json =
            |fields: &Arc<Fields>, numbers: &Vec<f64>| to_json(&fields.named(numbers.clone()));
        let known = |number: i64| Some(number).filter(|&number| number != 0);
        let values = params![
            entry.round,
            known(entry.import.into()),
            record.replica,
            entry.turn,
            json(context, &record.context),
            json(knobs, &record.applied),
            record.overridden.as_ref().and_then(|asked| json(knobs, asked)),
            entry.ending.word(),
            entry.loss(),
            entry.undone_loss(),
            to_json(&BTreeMap::from_iter(record.metrics.iter().cloned())),
            known(entry.asked_at),
            known(entry.ended_at),
        ];
        let replace = "REPLACE INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.database
            .sql(|connection| connection.prepare_cached(replace)?.execute(values))
            .map(drop)
    }

    fn all(&self) -> Result<Cow<'_, Ledger>> {
        let mut ledger = Ledger::default();
        self.select(i64::MIN, i64::MAX, |record| ledger.insert(&record))?;
        Ok(Cow::Owned(ledger))
    }
}
