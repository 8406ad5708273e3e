use arrow_array::{ArrayRef, RecordBatch};
use bco_datasets::Draft;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;

use super::Table;

/// A Snappy Parquet file that takes its schema from its first batch.
pub(crate) struct ParquetFile(ArrowWriter<Draft>);

impl ParquetFile {
    pub fn new<'a>(
        draft: Draft,
        columns: impl IntoIterator<Item = (&'a str, ArrayRef)>,
    ) -> Result<Self> {
        Self::starting_with(draft, &batch(columns)?)
    }

    /// Writes the whole of `table`.
    pub fn whole(draft: Draft, table: Table<'_>) -> Result<Draft> {
        Self::starting_with(draft, &table.into_arrow()?)?.finish()
    }

    fn starting_with(draft: Draft, batch: &RecordBatch) -> Result<Self> {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut file = Self(ArrowWriter::try_new(draft, batch.schema(), Some(properties))?);
        file.write_group(batch).map(|()| file)
    }

    pub fn write<'a>(
        &mut self,
        columns: impl IntoIterator<Item = (&'a str, ArrayRef)>,
    ) -> Result<()> {
        self.write_group(&batch(columns)?)
    }

    pub fn finish(self) -> Result<Draft> {
        self.0.into_inner()
    }

    /// Each batch is a row group, so that no more than one is ever held in memory.
    fn write_group(&mut self, batch: &RecordBatch) -> Result<()> {
        self.0.write(batch).and_then(|()| self.0.flush())
    }
}

fn batch<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> Result<RecordBatch> {
    let nullable = columns.into_iter().map(|(name, column)| (name, column, true));
    Ok(RecordBatch::try_from_iter_with_nullable(nullable)?)
}
