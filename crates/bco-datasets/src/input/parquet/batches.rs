//! One Parquet file as Arrow arrays, whatever its columns mean.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Fields, TimeUnit};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::{CompressionCodec, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::schema::types::TypePtr;

use super::pages::CheckedGroups;
use crate::error::Fault;

const BATCH_ROWS: usize = 4096;

/// A Parquet file whose footer has been read.
pub(super) struct Footer {
    file: File,
    metadata: ArrowReaderMetadata,
    pub rows: u64,
}

impl Footer {
    pub fn read(file: File) -> Result<Self, Fault> {
        let metadata =
            without_panic(|| Ok(ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?))?;
        let rows = (metadata.metadata().row_groups().iter())
            .try_fold(0_u64, |rows, group| rows.checked_add(group.num_rows().try_into().ok()?))
            .ok_or_else(|| damaged("a row group has an impossible length"))?;
        let mut chunks = metadata.metadata().row_groups().iter().flat_map(|group| group.columns());
        if chunks.any(|chunk| chunk.compression_codec() == CompressionCodec::LZO) {
            return Err(Fault::new("LZO compression is not read; save it with Snappy"));
        }
        Ok(Self { file, metadata, rows })
    }

    pub fn names(&self) -> Vec<String> {
        self.metadata.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    /// Reads the columns at `positions`. A batch holds them in the file's order.
    pub fn select(self, positions: impl IntoIterator<Item = usize>) -> Result<Batches, Fault> {
        let Self { file, metadata, rows } = self;
        let reader = without_panic(|| {
            let schema = metadata.parquet_schema();
            let stored = metadata.schema().fields().iter().zip(schema.root_schema().get_fields());
            let types: Fields = stored.map(|(field, stored)| as_read(field, stored)).collect();
            let mask = ProjectionMask::roots(schema, positions);
            let levels = parquet_to_arrow_field_levels(schema, mask, Some(&types))?;
            let groups =
                CheckedGroups { file: file.into(), metadata: Arc::clone(metadata.metadata()) };
            Ok(ParquetRecordBatchReader::try_new_with_row_groups(
                &levels, &groups, BATCH_ROWS, None,
            )?)
        })?;
        Ok(Batches { reader, rows, rows_read: 0 })
    }
}

fn as_read(field: &Field, stored: &TypePtr) -> Field {
    let is_int96 = stored.is_primitive() && stored.get_physical_type() == PhysicalType::INT96;
    field.clone().with_data_type(match field.data_type() {
        // In the default unit, nanoseconds, a year past 2262 would wrap round.
        _ if is_int96 => DataType::Timestamp(TimeUnit::Second, None),
        DataType::Dictionary(_, values) => values.as_ref().clone(),
        other => other.clone(),
    })
}

pub(super) struct Batches {
    reader: ParquetRecordBatchReader,
    rows: u64,
    pub rows_read: u64,
}

impl Batches {
    /// The next few thousand rows. Pages that carry a checksum are held to it.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>, Fault> {
        let batch = without_panic(|| Ok(self.reader.next().transpose()?))?;
        self.rows_read += batch.as_ref().map_or(0, |batch| batch.num_rows() as u64);
        if self.rows_read > self.rows || (batch.is_none() && self.rows_read < self.rows) {
            return Err(damaged("its columns are not as long as it says"));
        }
        Ok(batch)
    }
}

/// The `parquet` crate panics on some damaged files.
fn without_panic<T>(read: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged("its decoder failed")))
}

fn damaged(cause: &str) -> Fault {
    ParquetError::General(cause.to_owned()).into()
}
