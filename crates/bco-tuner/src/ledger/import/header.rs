//! Finds the header of a table, and which column holds what.

use std::collections::{BTreeSet, HashMap};

use bco_core::{Error, Result};
use csv::{Reader, ReaderBuilder, StringRecord, Trim};

use crate::Limit;
use crate::space::{Columns, Fields};

/// How many rows of titles and notes may stand above the header.
const PREAMBLE_ROWS: usize = 100;

/// The column of each part of a round.
pub(super) struct Header {
    separator: u8,
    /// How many rows there are up to and including the header.
    rows: usize,
    pub names: StringRecord,
    pub loss: usize,
    pub knobs: Vec<usize>,
    pub context: Vec<Option<usize>>,
    pub metrics: Vec<(String, usize)>,
    pub round: Option<usize>,
    pub outcome: Option<usize>,
    pub replica: Option<usize>,
    pub ignored: Vec<String>,
}

impl Header {
    /// The header is the first row that, under some separator, names the loss and every knob.
    pub fn find(text: &str, columns: &Columns, limits: &[Limit]) -> Result<Self> {
        let mut nearest: Option<(usize, Error)> = None;
        for separator in *b",;\t|" {
            let mut reader = reader(text, separator);
            for (rows, names) in (1..=PREAMBLE_ROWS).zip(reader.records().map_while(Result::ok)) {
                let mut unclaimed = Unclaimed::new(&names);
                let error = match unclaimed.header(columns, limits) {
                    Ok(header) => return Ok(Self { separator, rows, ..header }),
                    Err(error) => error,
                };
                let is_known = |name: &&str| {
                    fold(name) == "loss"
                        || name.starts_with("knob:")
                        || columns.knobs.find(name).is_some()
                };
                let known = names.iter().filter(is_known).count();
                if known > nearest.as_ref().map_or(0, |(most, _)| *most) {
                    nearest = Some((known, error));
                }
            }
        }
        let absent = || Error::refused("found no header: a row must name `loss` and each knob");
        Err(nearest.map_or_else(absent, |(_, error)| error))
    }

    /// The rows under the header, but for empty ones and the header again, as in logs that were joined.
    pub fn body(&self, text: &str) -> impl Iterator<Item = csv::Result<StringRecord>> {
        let is_data =
            |row: &StringRecord| *row != self.names && row.iter().any(|cell| !cell.is_empty());
        let rows = reader(text, self.separator).into_records().skip(self.rows);
        rows.filter(move |row| row.as_ref().map_or(true, is_data))
    }
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    builder.from_reader(text.as_bytes())
}

/// A name without the differences that typing it again brings.
pub(super) fn fold(name: &str) -> String {
    let words = name.split(|sign: char| sign.is_whitespace() || "_-".contains(sign));
    words.collect::<String>().to_lowercase()
}

/// The columns that have no meaning yet, by their folded names.
struct Unclaimed<'a> {
    names: &'a StringRecord,
    by_name: HashMap<String, Vec<usize>>,
}

impl<'a> Unclaimed<'a> {
    fn new(names: &'a StringRecord) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (column, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            by_name.entry(fold(name)).or_default().push(column);
        }
        Self { names, by_name }
    }

    fn header(&mut self, columns: &Columns, limits: &[Limit]) -> Result<Header> {
        let absent = |what: String| Error::refused(format!("the header has no column for {what}"));
        let loss = self.claim("loss")?.ok_or_else(|| absent("`loss`".into()))?;
        let knobs = self.claim_fields("knob", &columns.knobs)?.into_iter().zip(&columns.knobs.list);
        let knobs = knobs
            .map(|(column, knob)| column.ok_or_else(|| absent(format!("knob {:?}", knob.name))))
            .collect::<Result<_>>()?;
        let context = self.claim_fields("context", &columns.context)?;
        let mut metrics = Vec::new();
        for name in BTreeSet::from_iter(limits.iter().map(|limit| &limit.metric)) {
            metrics.extend(self.claim_either("metric", name)?.map(|column| (name.clone(), column)));
        }
        let (round, outcome, replica) =
            (self.claim("round")?, self.claim("outcome")?, self.claim("replica")?);

        let mut ignored = Vec::new();
        for &column in BTreeSet::from_iter(self.by_name.values().flatten()) {
            let name = &self.names[column];
            match name.split_once(':') {
                Some((prefix, metric)) if fold(prefix) == "metric" => {
                    metrics.push((metric.trim().to_owned(), column));
                }
                // The rest of a history says nothing about the system.
                Some(("asked", _)) => {}
                None if ["undone_loss", "asked_at", "ended_at"].contains(&name) => {}
                _ => ignored.push(name.to_owned()),
            }
        }
        let (separator, rows, names) = (b',', 1, self.names.clone());
        Ok(Header {
            separator,
            rows,
            names,
            loss,
            knobs,
            context,
            metrics,
            round,
            outcome,
            replica,
            ignored,
        })
    }

    fn claim_fields(&mut self, prefix: &str, fields: &Fields) -> Result<Vec<Option<usize>>> {
        fields.list.iter().map(|field| self.claim_either(prefix, &field.name)).collect()
    }

    fn claim_either(&mut self, prefix: &str, name: &str) -> Result<Option<usize>> {
        self.claim(&format!("{prefix}:{name}"))?.map_or_else(|| self.claim(name), |at| Ok(Some(at)))
    }

    /// The column of exactly this name, or else the only one whose name folds to the same.
    fn claim(&mut self, name: &str) -> Result<Option<usize>> {
        let Some(alike) = self.by_name.get_mut(&fold(name)) else { return Ok(None) };
        let exact: Vec<usize> =
            (0..alike.len()).filter(|&at| self.names[alike[at]] == *name).collect();
        match (&exact[..], alike.len()) {
            (&[at], _) => Ok(Some(alike.remove(at))),
            ([], 0 | 1) => Ok(alike.pop()),
            _ => Err(Error::refused(format!("the header has several columns for {name:?}"))),
        }
    }
}
