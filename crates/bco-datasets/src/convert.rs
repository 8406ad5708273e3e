//! Any input to Parquet.

use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;

use crate::cell::Cell;
use crate::error::Fault;
use crate::table::Table;
use crate::writer::Writer;
use crate::{Error, Kind, Result, input};

/// How far a conversion or download has come, in bytes of its source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// The bytes behind it. This falls back when a source has to be read again.
    pub done: u64,
    /// The size of the source, or 0 while that is unknown.
    pub total: u64,
}

/// What [`convert`] found. It displays as a sentence.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// What the rows are.
    pub kind: Kind,
    /// The input's wrappings and layout, and anything in it that was skipped.
    pub layout: String,
    /// The rows written.
    pub rows: u64,
    /// The mean rating, or the share of rows that are clicks.
    pub mean: f64,
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, layout, rows, mean } = self;
        match kind {
            Kind::Ratings => write!(formatter, "{rows} {kind} with mean {mean:.5} ({layout})"),
            Kind::Clicks => {
                write!(formatter, "{rows} {kind} with {:.0} clicks ({layout})", mean * *rows as f64)
            }
        }
    }
}

/// Converts `input`, or only its first `limit` rows, to Snappy Parquet at `output`.
///
/// The content tells the format: delimited text, also inside gzip, zip or tar, or Parquet, also as a
/// folder of parts.
/// The same rows give the same bytes in whichever layout they come. Memory does not grow with the
/// input, and reading stops at `limit`, so the head of a huge file is cheap.
///
/// # Errors
///
/// [`Error::Read`] names the first line that cannot be read with certainty. [`Error::Write`] also
/// refuses an `output` that is the input, or an existing file other than an earlier conversion. After
/// either, `output` is as it was.
pub fn convert(
    kind: Kind,
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    limit: Option<u64>,
    mut progress: impl FnMut(Progress),
) -> Result<Summary> {
    convert_paths(kind, input.as_ref(), output.as_ref(), limit.unwrap_or(u64::MAX), &mut progress)
}

fn convert_paths(
    kind: Kind,
    input: &Path,
    output: &Path,
    limit: u64,
    progress: &mut dyn FnMut(Progress),
) -> Result<Summary> {
    check_apart(input, output)?;
    let mut writer = Writer::create(kind, output)?;
    let (mut rows, mut total, mut written) = (0, 0.0, Ok(()));
    let found = input::read(kind, input, progress, &mut |mut table| {
        table.truncate(usize::try_from(limit - rows).unwrap_or(usize::MAX));
        rows += table.rows() as u64;
        total += sum_of_targets(kind, &table);
        written = writer.push(&table);
        if written.is_err() || rows == limit {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    written?;
    let found = found.map_err(|fault| fault.in_file(input))?;
    if rows == 0 {
        return Err(Fault::new("there are no rows to convert").in_file(input));
    }
    writer.finish()?;
    Ok(Summary { kind, layout: found.notes.join(", "), rows, mean: total / rows as f64 })
}

/// Refuses an output that is the input, or that would become one of its parts.
fn check_apart(input: &Path, output: &Path) -> Result<()> {
    if !input.is_dir() {
        input::open(input).map_err(|fault| fault.in_file(input))?;
    }
    let is_input = |path: &Path| {
        (path.is_file() || path.is_dir()) && same_file::is_same_file(input, path).unwrap_or(false)
    };
    if is_input(output) {
        return Err(Error::write(output, "it is the input; choose another name"));
    }
    let absolute = std::path::absolute(output).map_err(|error| Error::write(output, error))?;
    let nearest = absolute.ancestors().find_map(|folder| folder.canonicalize().ok());
    if input.is_dir() && nearest.is_some_and(|nearest| nearest.ancestors().any(is_input)) {
        return Err(Error::write(output, "it lies inside the input; choose another folder"));
    }
    Ok(())
}

fn sum_of_targets(kind: Kind, table: &Table) -> f64 {
    match kind {
        Kind::Ratings => table.columns[2].iter().copied().map(Cell::rating).sum(),
        Kind::Clicks => table.columns[0].iter().map(|label| label.0).sum::<i64>() as f64,
    }
}
