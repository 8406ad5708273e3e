//! Earlier rounds from CSV, as people and spreadsheets save it.

mod header;
mod number;

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::iter::zip;

use bco_core::{Error, LossRange, Result, check};
use csv::StringRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Ending, Entry, Ledger, Record};
use crate::space::{Field, check_name};
use crate::{Limit, Space, Value};
use header::{Header, fold};
use number::Notation;

/// The largest table that can be imported at once, in bytes.
pub const IMPORT_LIMIT: usize = 256 << 20;

/// The most rows of such a table.
const ROW_LIMIT: usize = 2_000_000;

/// What tables hold where there is no value, in lower case.
const BLANKS: [&str; 9] = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none", "skip"];

/// What an import took in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Imported {
    /// How many rounds were added. It is 0 if the same rounds had been imported before.
    pub rounds: u64,
    /// The columns that meant nothing to the tuner.
    pub ignored: Vec<String>,
    /// The contexts and limited metrics that had no column, and so count as not recorded.
    pub absent: Vec<String>,
}

/// The text of a table.
pub(crate) struct Import(String);

impl Import {
    pub fn new(csv: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(csv);
        let read = decoded.take(IMPORT_LIMIT as u64 + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| Error::refused(cause.to_string()))? > IMPORT_LIMIT {
            return Err(Error::refused(format!(
                "it is larger than the limit of {IMPORT_LIMIT} bytes"
            )));
        }
        Ok(Self(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// The rounds that the table adds to `ledger`.
    pub fn records(
        &self,
        space: &Space,
        limits: &[Limit],
        ledger: &Ledger,
    ) -> Result<(Vec<Record>, Imported)> {
        let header = Header::find(&self.0, &space.columns, limits)?;
        let mut records = self.read(&header, space)?;
        if is_repeat(&records, ledger) {
            records.clear();
        }
        number_after(&mut records, ledger);

        let contexts = zip(&space.columns.context.list, &header.context);
        let contexts =
            contexts.filter(|(_, column)| column.is_none()).map(|(field, _)| &field.name);
        let metrics = limits.iter().map(|limit| &limit.metric);
        let metrics = metrics.filter(|&name| header.metrics.iter().all(|(own, _)| own != name));
        let absent = contexts.chain(metrics).cloned().collect();
        let imported = Imported { rounds: records.len() as u64, ignored: header.ignored, absent };
        Ok((records, imported))
    }

    fn read(&self, header: &Header, space: &Space) -> Result<Vec<Record>> {
        let mut reader = RowReader { header, space, notation: Notation::default() };
        let numeric = reader.numeric_columns();
        for (count, row) in (1..).zip(header.body(&self.0).map_while(Result::ok)) {
            if count > ROW_LIMIT {
                return Err(Error::refused(format!(
                    "it has more than the limit of {ROW_LIMIT} rows"
                )));
            }
            numeric
                .iter()
                .filter_map(|&at| row.get(at))
                .for_each(|cell| reader.notation.observe(cell));
        }
        let (mut records, mut rows) = (Vec::new(), header.body(&self.0).peekable());
        while let Some(row) = rows.next() {
            let row = row.map_err(|cause| Error::refused(cause.to_string()))?;
            let swallows_rest = rows.peek().is_none()
                && row.iter().next_back().is_some_and(|cell| cell.contains('\n'))
                && !self.0.trim_end().ends_with('"');
            let record = match swallows_rest {
                true => Err(Error::refused("a quotation mark is never closed")),
                false => reader.record(&row),
            };
            let refuse = |cause| Error::refused(format!("line {}: {cause}", self.line_of(&row)));
            records.push(record.map_err(refuse)?);
        }
        if records.is_empty() {
            return Err(Error::refused("there are no rows under the header"));
        }
        // The order matters to a system with memory, and a table may have been sorted by its losses.
        let mut seen = HashSet::new();
        if records.iter().all(|record| record.entry.round != 0 && seen.insert(record.entry.round)) {
            records
                .sort_by_key(|record| (record.entry.round > 0, record.entry.round.unsigned_abs()));
        }
        Ok(records)
    }

    /// The reader places a row at the end of the one before, ahead of any blank lines.
    fn line_of(&self, row: &StringRecord) -> usize {
        let rest = &self.0[row.position().map_or(0, |position| position.byte() as usize)..];
        let before = &self.0[..self.0.len() - rest.trim_start_matches(['\r', '\n']).len()];
        1 + before.matches('\n').count().max(before.matches('\r').count())
    }
}

struct RowReader<'a> {
    header: &'a Header,
    space: &'a Space,
    notation: Notation,
}

impl RowReader<'_> {
    fn numeric_columns(&self) -> Vec<usize> {
        let (header, columns) = (self.header, &self.space.columns);
        let knobs = zip(&columns.knobs.list, header.knobs.iter().copied().map(Some));
        let fields = knobs.chain(zip(&columns.context.list, header.context.iter().copied()));
        let numbers =
            fields.filter_map(|(field, column)| column.filter(|_| field.labels.is_empty()));
        numbers.chain(header.metrics.iter().map(|&(_, at)| at)).chain([header.loss]).collect()
    }

    /// The record's round is the table's own number for it, or 0.
    fn record(&self, row: &StringRecord) -> Result<Record> {
        let (header, columns) = (self.header, &self.space.columns);
        if row.iter().skip(header.names.len()).any(|cell| !cell.is_empty()) {
            let (found, expected) = (row.len(), header.names.len());
            return Err(Error::refused(format!("it has {found} cells, and the header {expected}")));
        }
        let text = |column: Option<usize>| column.and_then(|at| row.get(at)).unwrap_or_default();
        let mut record = Record::default();
        for (place, (field, &column)) in zip(&columns.knobs.list, &header.knobs).enumerate() {
            record.applied.push(self.cell(row, column, |cell| {
                let value =
                    self.value(field, cell)?.ok_or_else(|| Error::refused("it has no value"))?;
                self.space.check_applied(place, value).map(|()| value)
            })?);
        }
        for (field, column) in zip(&columns.context.list, &header.context) {
            let value = column.map(|at| self.cell(row, at, |cell| self.value(field, cell)));
            record.context.push(value.transpose()?.flatten().unwrap_or(f64::NAN));
        }
        for (name, column) in &header.metrics {
            let value = self.cell(row, *column, |cell| self.number(cell))?;
            record.metrics.extend(value.map(|value| (name.clone(), value)));
        }
        let (ending, told) =
            self.cell(row, header.loss, |cell| self.ending(cell, text(header.outcome)))?;
        let round = text(header.round).parse().unwrap_or(0);
        record.entry = Entry { round, ending, told, ..Entry::default() };
        let replica = Some(unquoted(text(header.replica))).filter(|name| !name.is_empty());
        replica.map(|name| check_name("a replica's name", name)).transpose()?;
        record.replica = replica.map(str::to_owned);
        Ok(record)
    }

    fn cell<T>(
        &self,
        row: &StringRecord,
        column: usize,
        read: impl Fn(&str) -> Result<T>,
    ) -> Result<T> {
        read(row.get(column).unwrap_or_default()).map_err(|cause| {
            Error::refused(format!("column {:?}: {cause}", &self.header.names[column]))
        })
    }

    fn ending(&self, loss: &str, outcome: &str) -> Result<(Ending, f64)> {
        let word = |cell: &str| match cell.eq_ignore_ascii_case("fail") {
            true => Some(Ending::Failed),
            false => Ending::from_word(cell).filter(|&ending| ending != Ending::Measured),
        };
        Ok(match word(outcome).or(word(loss)) {
            Some(Ending::Waiting) => (Ending::Undone, f64::NAN),
            Some(ending) => (ending, f64::NAN),
            None => self
                .number(loss)?
                .map_or((Ending::Skipped, f64::NAN), |loss| (Ending::Measured, loss)),
        })
    }

    fn number(&self, cell: &str) -> Result<Option<f64>> {
        if is_blank(cell) {
            return Ok(None);
        }
        let number = self.notation.read(unquoted(cell))?;
        check::that("it", number, LossRange::ANY.contains(number), "from -1e100 to 1e100").map(Some)
    }

    fn value(&self, field: &Field, cell: &str) -> Result<Option<f64>> {
        if field.labels.is_empty() {
            return self.number(cell)?.map(|number| field.number(&number.into())).transpose();
        }
        let exact =
            field.number(&Value::from(unquoted(cell))).or_else(|_| field.number(&cell.into()));
        exact.map(Some).or_else(|unknown| {
            let mut alike =
                (0..field.labels.len()).filter(|&at| fold(&field.labels[at]) == fold(cell));
            match (alike.next(), alike.next()) {
                (Some(index), None) => Ok(Some(index as f64)),
                _ if is_blank(cell) => Ok(None),
                _ => Err(unknown),
            }
        })
    }
}

fn is_blank(cell: &str) -> bool {
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell))
}

/// Without the mark that keeps a spreadsheet from running a cell.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}

/// Whether one earlier import had just these rounds, as after a retry.
fn is_repeat(records: &[Record], ledger: &Ledger) -> bool {
    let earlier: Vec<Record> =
        ledger.records().take_while(|record| record.entry.import > 0).collect();
    let is_same = |(a, b): (&Record, &Record)| {
        (&a.applied, a.entry.told.to_bits()) == (&b.applied, b.entry.told.to_bits())
    };
    earlier
        .chunk_by(|a, b| a.entry.import == b.entry.import)
        .any(|import| import.len() == records.len() && zip(import, records).all(is_same))
}

/// Places `records` after the earlier imports.
fn number_after(records: &mut [Record], ledger: &Ledger) {
    let entries = ledger.entries();
    let import = 1 + entries.iter().map(|entry| entry.import).max().unwrap_or(0);
    let mut round = entries.iter().map(|entry| entry.round).fold(0, i64::min);
    let (first_turn, mut turns) = (ledger.imported_turns(), HashMap::new());
    for Record { entry, replica, .. } in records {
        let turn = turns.entry(replica.clone()).and_modify(|turn| *turn += 1).or_insert(first_turn);
        round -= 1;
        *entry = Entry { round, turn: *turn, import, ..*entry };
    }
}
