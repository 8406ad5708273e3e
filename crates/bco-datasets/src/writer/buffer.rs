//! One column of the row group being filled.

use bytes::Bytes;
use parquet::basic::Type as PhysicalType;
use parquet::column::writer::{ColumnCloseResult, ColumnWriterImpl};
use parquet::data_type::{DataType, DoubleType, Int32Type, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterPropertiesPtr;
use parquet::schema::types::ColumnDescPtr;

use super::checksums::ChecksummedPages;
use crate::cell::Cell;
use crate::vectorised::vectorised;

pub(super) struct Buffer {
    column: ColumnDescPtr,
    /// Parquet's definition levels: 1 for each row that has a value, and 0 for each that does not.
    levels: Vec<i16>,
    values: Values,
}

enum Values {
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Double(Vec<f64>),
}

impl Buffer {
    pub fn new(column: &ColumnDescPtr) -> Self {
        let values = match column.physical_type() {
            PhysicalType::DOUBLE => Values::Double(Vec::new()),
            PhysicalType::INT64 => Values::Int64(Vec::new()),
            _ => Values::Int32(Vec::new()),
        };
        Self { column: column.clone(), levels: Vec::new(), values }
    }

    pub fn extend(&mut self, cells: &[Cell]) {
        vectorised(
            #[inline(always)]
            || self.extend_inline(cells),
        );
    }

    #[inline(always)]
    fn extend_inline(&mut self, cells: &[Cell]) {
        self.levels.extend(cells.iter().map(|&cell| i16::from(cell != Cell::MISSING)));
        match &mut self.values {
            // This keeps the bits of an unsigned hash, which is how Parquet stores one.
            Values::Int32(values) => extend_with_present(values, cells, |cell| cell.0 as i32),
            Values::Int64(values) => extend_with_present(values, cells, |cell| cell.0),
            Values::Double(values) => extend_with_present(values, cells, Cell::rating),
        }
    }

    /// Empties the buffer into a column chunk in memory, so that columns can be encoded side by
    /// side.
    pub fn encode(
        &mut self,
        properties: &WriterPropertiesPtr,
    ) -> Result<(Bytes, ColumnCloseResult)> {
        let Self { column, levels, values } = self;
        match values {
            Values::Int32(values) => encode::<Int32Type>(column, properties, levels, values),
            Values::Int64(values) => encode::<Int64Type>(column, properties, levels, values),
            Values::Double(values) => encode::<DoubleType>(column, properties, levels, values),
        }
    }
}

#[inline(always)]
fn extend_with_present<T: Copy + Default>(
    values: &mut Vec<T>,
    cells: &[Cell],
    stored: impl Fn(Cell) -> T,
) {
    if !cells.iter().fold(false, |found, &cell| found | (cell == Cell::MISSING)) {
        return values.extend(cells.iter().map(|&cell| stored(cell)));
    }
    let mut end = values.len();
    values.resize(end + cells.len(), T::default());
    let slots = values.as_mut_slice();
    for &cell in cells {
        // Overwriting a missing value with the next is faster than branching on it.
        slots[end] = stored(cell);
        end += usize::from(cell != Cell::MISSING);
    }
    values.truncate(end);
}

fn encode<T: DataType>(
    column: &ColumnDescPtr,
    properties: &WriterPropertiesPtr,
    levels: &mut Vec<i16>,
    values: &mut Vec<T::T>,
) -> Result<(Bytes, ColumnCloseResult)> {
    let mut bytes = Vec::new();
    let pages = Box::new(ChecksummedPages(&mut bytes));
    let mut writer = ColumnWriterImpl::<T>::new(column.clone(), properties.clone(), pages);
    writer.write_batch(values, Some(levels), None)?;
    let closed = writer.close()?;
    levels.clear();
    values.clear();
    Ok((bytes.into(), closed))
}
