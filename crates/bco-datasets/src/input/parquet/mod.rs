//! Parquet, as one file or a folder of parts, to tables.

mod batches;
mod cells;
pub(super) mod columns;
mod pages;
mod parts;

use std::fs::File;
use std::path::Path;

use self::batches::{Batches, Footer};
use self::parts::Part;
use super::format::{self, Format};
use crate::cell::Cell;
use crate::error::Fault;
use crate::schema::Column;
use crate::sink::{Found, Sink};
use crate::table::Table;
use crate::{Kind, Progress};

/// Parquet rows of one kind, read a few thousand at a time.
pub(crate) struct ParquetTables {
    kind: Kind,
    current: FileTables,
    /// The name of the part that is being read, in a folder.
    current_name: Option<String>,
    later_parts: std::vec::IntoIter<Part>,
    notes: Vec<String>,
    rows: u64,
    bytes: u64,
}

impl ParquetTables {
    pub fn open(kind: Kind, path: &Path) -> Result<Self, Fault> {
        if path.is_dir() {
            return Self::of_folder(kind, path);
        }
        match format::open(path)? {
            (file, Format::Parquet) => Self::of_file(kind, file),
            _ => Err(Fault::new("this is not a Parquet file; convert it first")),
        }
    }

    pub(super) fn of_file(kind: Kind, file: File) -> Result<Self, Fault> {
        let (bytes, footer) = (file.metadata()?.len(), Footer::read(file)?);
        let (rows, current) = (footer.rows, FileTables::new(kind, footer, Vec::new())?);
        let (notes, later_parts) = (vec!["Parquet".to_owned()], Vec::new().into_iter());
        Ok(Self { kind, current, current_name: None, later_parts, notes, rows, bytes })
    }

    fn of_folder(kind: Kind, folder: &Path) -> Result<Self, Fault> {
        let all = parts::list(folder)?;
        let notes = vec![match all.len() {
            1 => "Parquet in 1 part".to_owned(),
            count => format!("Parquet in {count} parts"),
        }];
        let (mut filled, mut rows, mut bytes) = (Vec::new(), 0_u64, 0);
        for part in all {
            let part_rows = with_footer(&part, |footer| Ok(footer.rows))?;
            (rows, bytes) = (rows.saturating_add(part_rows), bytes + part.path.metadata()?.len());
            // A part without rows may lack the columns too.
            filled.extend((part_rows > 0).then_some(part));
        }
        let mut later_parts = filled.into_iter();
        let first = later_parts.next().ok_or_else(|| Fault::new("its parts have no rows"))?;
        let current = FileTables::of_part(kind, &first)?;
        Ok(Self { kind, current, current_name: Some(first.name), later_parts, notes, rows, bytes })
    }

    /// The rows in the whole file or folder.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn next_table(&mut self) -> Result<Option<Table>, Fault> {
        loop {
            let table = self.current.next_table();
            let table =
                table.map_err(|fault| Fault { member: self.current_name.clone(), ..fault })?;
            if table.is_some() {
                return Ok(table);
            }
            let Some(part) = self.later_parts.next() else { return Ok(None) };
            self.current = FileTables::of_part(self.kind, &part)?;
            self.current_name = Some(part.name);
        }
    }

    /// Passes every row to `sink`, until it wants no more.
    pub(super) fn drain(
        mut self,
        progress: &mut dyn FnMut(Progress),
        sink: &mut Sink<'_>,
    ) -> Result<Found, Fault> {
        let notes = [&self.notes[..], &self.current.notes].concat();
        let (mut rows_read, mut stopped_early, total) = (0, false, self.bytes);
        while !stopped_early && let Some(table) = self.next_table()? {
            rows_read += table.rows();
            progress(Progress {
                done: (total as f64 * rows_read as f64 / self.rows as f64) as u64,
                total,
            });
            stopped_early = sink(table).is_break();
        }
        Ok(Found { notes, stopped_early, text_bytes: None })
    }
}

fn with_footer<T>(part: &Part, read: impl FnOnce(Footer) -> Result<T, Fault>) -> Result<T, Fault> {
    let footer = File::open(&part.path).map_err(Fault::from).and_then(Footer::read);
    footer.and_then(read).map_err(|fault| fault.in_member(&part.name))
}

/// The rows of one file.
struct FileTables {
    batches: Batches,
    sources: Vec<(&'static Column, Source)>,
    notes: Vec<String>,
}

/// Where the values of a column come from.
enum Source {
    /// The array at this place in each batch.
    Stored(usize),
    /// The name of a folder, or nowhere.
    Constant(Cell),
}

impl FileTables {
    fn of_part(kind: Kind, part: &Part) -> Result<Self, Fault> {
        with_footer(part, |footer| Self::new(kind, footer, part.partition()))
    }

    fn new(
        kind: Kind,
        footer: Footer,
        mut partition: Vec<(String, String)>,
    ) -> Result<Self, Fault> {
        let mut names = footer.names();
        let stored = names.len();
        partition.retain(|(key, _)| !kind.has_column_like(&names, key));
        names.extend(partition.iter().map(|(key, _)| key.clone()));
        let mapping = kind.match_names(&names).map_err(Fault::new)?;
        let selected = || mapping.positions.iter().flatten().copied().filter(|&at| at < stored);

        let source = |column: &Column, position: Option<usize>| match position {
            None => Ok(Source::Constant(Cell::MISSING)),
            Some(at) if at < stored => {
                Ok(Source::Stored(selected().filter(|&other| other < at).count()))
            }
            Some(at) => {
                let (Column { name, cell_type, .. }, text) =
                    (column, partition[at - stored].1.as_bytes());
                cell_type
                    .accept_text(text)
                    .map(Source::Constant)
                    .ok_or_else(|| Fault::new(cell_type.refusal(name, text)))
            }
        };
        let sources = (kind.columns().iter().zip(&mapping.positions))
            .map(|(column, &position)| Ok((column, source(column, position)?)))
            .collect::<Result<_, Fault>>()?;
        Ok(Self { batches: footer.select(selected())?, sources, notes: mapping.notes().collect() })
    }

    fn next_table(&mut self) -> Result<Option<Table>, Fault> {
        let rows_before = self.batches.rows_read;
        let Some(batch) = self.batches.next_batch()? else { return Ok(None) };
        let columns = self.sources.iter().map(|(column, source)| match *source {
            Source::Stored(at) => cells::read(column, batch.column(at), rows_before),
            Source::Constant(cell) => Ok(vec![cell; batch.num_rows()]),
        });
        Ok(Some(Table { columns: columns.collect::<Result<_, _>>()? }))
    }
}
