//! The ledger as a table for users.

use std::borrow::Cow;
use std::io;
use std::iter::zip;

use jiff::Timestamp;

use super::{Ledger, Record};
use crate::Value;
use crate::space::{Columns, Fields};

/// Every round of a tuner as a table, imported rounds first.
#[derive(Debug, Clone)]
pub struct History<'a> {
    pub(crate) columns: &'a Columns,
    pub(crate) ledger: Cow<'a, Ledger>,
}

impl History<'_> {
    /// The names of the columns. A user's own names have a prefix, such as `knob:`.
    pub fn header(&self) -> Vec<String> {
        let own = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        let prefixed = |prefix: &str, fields: &Fields| {
            fields.list.iter().map(|field| format!("{prefix}:{}", field.name)).collect()
        };
        let parts: [Vec<String>; 7] = [
            own(&["round", "loss"]),
            prefixed("knob", &self.columns.knobs),
            own(&["outcome", "replica"]),
            prefixed("context", &self.columns.context),
            self.ledger.metric_names().map(|name| format!("metric:{name}")).collect(),
            prefixed("asked", &self.columns.knobs),
            own(&["undone_loss", "asked_at", "ended_at"]),
        ];
        parts.concat()
    }

    /// A value, or none, for each column of each round.
    pub fn rows(&self) -> impl Iterator<Item = Vec<Option<Value>>> {
        self.ledger.records().map(|record| self.row(&record))
    }

    fn row(&self, record: &Record) -> Vec<Option<Value>> {
        let (entry, Columns { knobs, context }) = (&record.entry, self.columns);
        let values = |fields: &Fields, numbers: &[f64]| {
            zip(&fields.list, numbers).map(|(field, &number)| field.value(number)).collect()
        };
        let time = |milliseconds| {
            let time = Timestamp::from_millisecond(milliseconds).ok().filter(|_| milliseconds != 0);
            time.map(|time| Value::Text(format!("{time:.3}")))
        };
        let replica = record.replica.clone().map(Value::Text);
        let parts: [Vec<Option<Value>>; 7] = [
            vec![Some(Value::Integer(entry.round)), entry.loss().map(Value::from)],
            values(knobs, &record.applied),
            vec![Some(entry.ending.word().into()), replica],
            values(context, &record.context),
            self.ledger.metric_names().map(|name| record.metric(name).map(Value::from)).collect(),
            values(knobs, record.asked()),
            vec![entry.undone_loss().map(Value::from), time(entry.asked_at), time(entry.ended_at)],
        ];
        parts.into_iter().flatten().collect()
    }

    /// Writes the table as CSV. Text that a spreadsheet would run as a formula gets a leading `'`.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        let mut write = || {
            writer.write_record(self.header())?;
            self.rows()
                .try_for_each(|row| writer.serialize(Vec::from_iter(row.into_iter().map(csv_cell))))
        };
        // The kind of error is kept, so that a caller can tell a closed pipe.
        write().map_err(|error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })?;
        writer.flush()
    }
}

pub(crate) fn csv_cell(value: Option<Value>) -> Option<Value> {
    value.map(|value| match value {
        Value::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@', '\'']) => {
            Value::Text(format!("'{text}"))
        }
        other => other,
    })
}
