//! Rows of typed cells, as CSV or as Arrow.

use std::borrow::Cow;
use std::io::Write;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, Int64Builder, StringBuilder, UInt64Builder};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::ArrowError;
use serde::Serialize;

/// A table whose rows are made as they are written.
pub struct Table<'a> {
    /// The name and type of each column.
    pub columns: Vec<(String, ColumnType)>,
    /// Each has a cell for each column.
    pub rows: Box<dyn Iterator<Item = Vec<Cell<'a>>> + 'a>,
}

/// The type of a column of a [`Table`]. Any cell may also be empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnType {
    /// Whole numbers, zero or more.
    Count,
    /// Whole numbers.
    Integer,
    /// Any numbers.
    Number,
    /// Anything, as text.
    Text,
}

/// One value of a [`Table`], with a variant for each [`ColumnType`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the variants are those of `ColumnType`")]
pub enum Cell<'a> {
    Empty,
    Count(u64),
    Integer(i64),
    Number(f64),
    Text(Cow<'a, str>),
}

impl ColumnType {
    /// The narrowest type that holds all of `cells`, or numbers if all are empty.
    pub fn holding<'a, 'b: 'a>(cells: impl IntoIterator<Item = &'a Cell<'b>>) -> Self {
        let narrowest = |cell: &Cell<'_>| match cell {
            Cell::Empty => None,
            Cell::Count(_) => Some(Self::Count),
            Cell::Integer(_) => Some(Self::Integer),
            Cell::Number(_) => Some(Self::Number),
            Cell::Text(_) => Some(Self::Text),
        };
        cells.into_iter().filter_map(narrowest).max().unwrap_or(Self::Number)
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<u64> for Cell<'_> {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl Cell<'_> {
    fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count as f64),
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            Self::Empty | Self::Text(_) => None,
        }
    }

    /// A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text.
    fn for_spreadsheet(self) -> Self {
        match self {
            Self::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                format!("'{text}").into()
            }
            other => other,
        }
    }
}

enum Builder {
    Count(UInt64Builder),
    Integer(Int64Builder),
    Number(Float64Builder),
    Text(StringBuilder),
}

impl Builder {
    fn new(column: ColumnType) -> Self {
        match column {
            ColumnType::Count => Self::Count(UInt64Builder::new()),
            ColumnType::Integer => Self::Integer(Int64Builder::new()),
            ColumnType::Number => Self::Number(Float64Builder::new()),
            ColumnType::Text => Self::Text(StringBuilder::new()),
        }
    }

    fn push(&mut self, cell: Cell<'_>) {
        match (self, cell) {
            (Self::Count(column), Cell::Count(count)) => column.append_value(count),
            (Self::Count(column), _) => column.append_null(),
            (Self::Integer(column), Cell::Integer(integer)) => column.append_value(integer),
            (Self::Integer(column), other) => {
                column.append_option(other.number().map(|count| count as i64))
            }
            (Self::Number(column), cell) => column.append_option(cell.number()),
            (Self::Text(column), Cell::Text(text)) => column.append_value(text),
            (Self::Text(column), other) => {
                column.append_option(other.number().map(|number| number.to_string()))
            }
        }
    }

    fn finish(self) -> ArrayRef {
        match self {
            Self::Count(mut column) => Arc::new(column.finish()),
            Self::Integer(mut column) => Arc::new(column.finish()),
            Self::Number(mut column) => Arc::new(column.finish()),
            Self::Text(mut column) => Arc::new(column.finish()),
        }
    }
}

impl Table<'_> {
    /// The whole table in memory.
    pub fn into_arrow(self) -> Result<RecordBatch, ArrowError> {
        let mut builders: Vec<_> =
            self.columns.iter().map(|&(_, column)| Builder::new(column)).collect();
        for row in self.rows {
            builders.iter_mut().zip(row).for_each(|(builder, cell)| builder.push(cell));
        }
        let columns = self
            .columns
            .into_iter()
            .zip(builders)
            .map(|((name, _), builder)| (name, builder.finish(), true));
        RecordBatch::try_from_iter_with_nullable(columns)
    }

    pub(super) fn write_csv(self, out: impl Write) -> csv::Result<()> {
        let mut file = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        let header = self.columns.into_iter().map(|(name, _)| name.into()).collect();
        for row in std::iter::once(header).chain(self.rows) {
            file.serialize(Vec::from_iter(row.into_iter().map(Cell::for_spreadsheet)))?;
        }
        Ok(file.flush()?)
    }
}
