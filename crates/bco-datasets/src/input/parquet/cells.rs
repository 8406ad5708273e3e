//! An Arrow array to cells, whichever type its writer chose.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int32Type, Int64Type, UInt32Type};
use arrow_array::{Array, ArrayAccessor, ArrayRef};
use arrow_cast::display::array_value_to_string;
use arrow_schema::{ArrowError, DataType, TimeUnit};

use crate::Place;
use crate::cell::{Cell, CellType};
use crate::error::Fault;
use crate::schema::Column;

/// The values of `array` as `column` takes them. `rows_before` precede them in the file.
pub(super) fn read(
    column: &Column,
    array: &dyn Array,
    rows_before: u64,
) -> Result<Vec<Cell>, Fault> {
    let (Column { name, cell_type, .. }, stored) = (column, array.data_type());
    let values = Values { array, cell_type: *cell_type };
    let integers = |array: &dyn Array, unit: i64| {
        let accept = |ticks: i64| cell_type.accept_integer(ticks.div_euclid(unit));
        cast(array, &DataType::Int64)
            .map(|integers| values.accept(integers.as_primitive::<Int64Type>(), accept))
    };
    let is_time = *cell_type == CellType::Timestamp;
    let cells = match stored {
        DataType::Timestamp(unit, _) if is_time => integers(array, ticks_per_second(*unit))?,
        DataType::Date32 | DataType::Date64 if is_time => {
            integers(&cast(array, &DataType::Timestamp(TimeUnit::Second, None))?, 1)?
        }
        _ if stored.is_integer() || matches!(stored, DataType::Null | DataType::Boolean) => {
            let integers = cast(array, &DataType::Int64)?;
            values.accept(integers.as_primitive::<Int64Type>(), |value| {
                cell_type.accept_integer(value)
            })
        }
        _ if stored.is_floating() => {
            let floats = cast(array, &DataType::Float64)?;
            values
                .accept(floats.as_primitive::<Float64Type>(), |value| cell_type.accept_float(value))
        }
        // A cast to floats would round a long id, and one to integers would cut a rating.
        _ if stored.is_decimal() => {
            let texts = cast(array, &DataType::Utf8)?;
            values.accept(texts.as_string::<i32>(), |text| accept_decimal(*cell_type, text))
        }
        _ if stored.is_string() || stored.is_binary() => {
            let texts = cast(array, &DataType::Binary)?;
            values.accept(texts.as_binary::<i32>(), |text| cell_type.accept_text(text))
        }
        _ => {
            return Err(Fault::new(format!(
                "{name} is stored as {stored}, which is not read; store plain numbers in it"
            )));
        }
    };
    cells.map_err(|row| {
        let refusal = cell_type.refusal(name, shown(array, row).as_bytes());
        Fault::new(refusal).at(Place::Row(rows_before + row as u64 + 1))
    })
}

/// Arrow's cast, which is built without optimisation to save a minute. The usual widenings are done here instead.
pub(super) fn cast(array: &dyn Array, to: &DataType) -> Result<ArrayRef, ArrowError> {
    Ok(match (array.data_type(), to) {
        (DataType::Int32, DataType::Int64) => {
            Arc::new(array.as_primitive::<Int32Type>().unary::<_, Int64Type>(i64::from))
        }
        (DataType::UInt32, DataType::Int64) => {
            Arc::new(array.as_primitive::<UInt32Type>().unary::<_, Int64Type>(i64::from))
        }
        (DataType::Float32, DataType::Float64) => {
            Arc::new(array.as_primitive::<Float32Type>().unary::<_, Float64Type>(f64::from))
        }
        _ => arrow_cast::cast(array, to)?,
    })
}

struct Values<'a> {
    array: &'a dyn Array,
    cell_type: CellType,
}

impl Values<'_> {
    /// The cells of `cast`, which is the array in another type, or the first row that is refused.
    fn accept<A: ArrayAccessor>(
        &self,
        cast: A,
        accept: impl Fn(A::Item) -> Option<Cell>,
    ) -> Result<Vec<Cell>, usize> {
        let (missing, lost) = (self.array.logical_nulls(), cast.logical_nulls());
        let mut cells = Vec::with_capacity(cast.len());
        for row in 0..cast.len() {
            let cell = if lost.as_ref().is_none_or(|lost| lost.is_valid(row)) {
                accept(cast.value(row))
            } else {
                // A cast gives null for a value that overflows, which must not pass for missing.
                let is_missing = missing.as_ref().is_some_and(|missing| missing.is_null(row));
                self.cell_type.accept_missing().filter(|_| is_missing)
            };
            cells.push(cell.ok_or(row)?);
        }
        Ok(cells)
    }
}

fn ticks_per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}

fn accept_decimal(cell_type: CellType, text: &str) -> Option<Cell> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if fraction.bytes().all(|digit| digit == b'0') {
        cell_type.accept_integer(whole.parse().ok()?)
    } else {
        cell_type.accept_float(text.parse().ok()?)
    }
}

/// A value as a message quotes it. Arrow alone would show text that is stored as bytes in hexadecimal.
pub(super) fn shown(array: &dyn Array, row: usize) -> String {
    let text = cast(&array.slice(row, 1), &DataType::Utf8);
    text.and_then(|text| array_value_to_string(&text, 0)).unwrap_or_default()
}
