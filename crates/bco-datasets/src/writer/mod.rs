//! Tables to a Snappy Parquet file that appears whole or not at all.

mod buffer;
mod checksums;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use rayon::prelude::*;

use self::buffer::Buffer;
use crate::cell::CellType;
use crate::schema::Column;
use crate::table::Table;
use crate::workers::WORKERS;
use crate::{Draft, Error, Kind, Result, input};

/// Row groups have exactly this many rows, so that the same rows give the same bytes however they
/// arrive.
const GROUP_ROWS: usize = 1 << 18;

pub(crate) struct Writer {
    file: SerializedFileWriter<Draft>,
    path: PathBuf,
    buffers: Vec<Buffer>,
    buffered_rows: usize,
}

impl Writer {
    pub fn create(kind: Kind, path: &Path) -> Result<Self> {
        check_replaceable(path)?;
        let file = Draft::new(path).map_err(|error| Error::write(path, error))?;
        let file = schema(kind)
            .and_then(|schema| {
                SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties()))
            })
            .map_err(|error| Error::write(path, error))?;
        let buffers = file.schema_descr().columns().iter().map(Buffer::new).collect();
        Ok(Self { file, path: path.to_owned(), buffers, buffered_rows: 0 })
    }

    pub fn push(&mut self, table: &Table) -> Result<()> {
        let mut start = 0;
        while start < table.rows() {
            let end = table.rows().min(start + GROUP_ROWS - self.buffered_rows);
            let columns = self.buffers.par_iter_mut().zip(&table.columns);
            WORKERS
                .install(|| columns.for_each(|(buffer, cells)| buffer.extend(&cells[start..end])));
            self.buffered_rows += end - start;
            if self.buffered_rows == GROUP_ROWS {
                self.write_group().map_err(|error| Error::write(&self.path, error))?;
            }
            start = end;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        let written = if self.buffered_rows > 0 { self.write_group() } else { Ok(()) };
        let draft = written.and_then(|()| self.file.into_inner());
        let draft = draft.map_err(|error| Error::write(&self.path, error))?;
        check_replaceable(&self.path)?;
        draft.publish().map_err(|error| Error::write(&self.path, error))
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let properties = self.file.properties();
        let chunks =
            self.buffers.par_iter_mut().with_max_len(1).map(|buffer| buffer.encode(properties));
        let chunks: Vec<_> = WORKERS.install(|| chunks.collect::<Result<_, _>>())?;
        self.buffered_rows = 0;
        let mut group = self.file.next_row_group()?;
        chunks.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))?;
        group.close().map(drop)
    }
}

/// Swapped arguments must not cost anyone their data, so only an earlier conversion is replaced.
fn check_replaceable(path: &Path) -> Result<()> {
    let Ok(existing) = path.metadata() else { return Ok(()) };
    if existing.permissions().readonly() {
        return Err(Error::write(path, "it is read-only"));
    }
    if (existing.is_file() && existing.len() == 0) || is_conversion(path) {
        return Ok(());
    }
    Err(Error::write(
        path,
        "it exists and is not a Parquet file that bco converted, so it is not replaced",
    ))
}

/// Other programs that save the same columns sign the file differently, or add notes of their own.
fn is_conversion(path: &Path) -> bool {
    let Ok((file, _)) = input::open(path) else { return false };
    ParquetMetaDataReader::new().parse_and_finish(&file).is_ok_and(|footer| {
        let about = footer.file_metadata();
        let has_schema = |kind| schema(kind).is_ok_and(|schema| schema == *about.schema());
        about.created_by().is_some_and(|program| program.starts_with("parquet-rs"))
            && about.key_value_metadata().is_none_or(Vec::is_empty)
            && [Kind::Ratings, Kind::Clicks].into_iter().any(has_schema)
    })
}

fn schema(kind: Kind) -> Result<Type, ParquetError> {
    let field = |column: &Column| {
        let (physical, logical) = match column.cell_type {
            CellType::Id | CellType::Timestamp => (PhysicalType::INT64, None),
            CellType::Rating => (PhysicalType::DOUBLE, None),
            CellType::Label | CellType::Integer => (PhysicalType::INT32, None),
            CellType::Hash => (PhysicalType::INT32, Some(LogicalType::integer(32, false))),
        };
        let repetition = if column.cell_type.may_be_missing() {
            Repetition::OPTIONAL
        } else {
            Repetition::REQUIRED
        };
        let builder = Type::primitive_type_builder(&column.name, physical);
        builder.with_logical_type(logical).with_repetition(repetition).build().map(Arc::new)
    };
    Type::group_type_builder("schema")
        .with_fields(kind.columns().iter().map(field).collect::<Result<_, _>>()?)
        .build()
}

fn properties() -> WriterProperties {
    WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_data_page_row_count_limit(GROUP_ROWS)
        .set_write_batch_size(1 << 14)
        // Page indexes and statistics would stay in memory until the end, and streams read every
        // row anyway.
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true)
        .build()
}
