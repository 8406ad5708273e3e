//! A Parquet file to the columns of a table whose layout is not known in advance.

use std::fs::File;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_schema::DataType;

use super::batches::Footer;
use super::cells::{cast, shown};
use crate::Place;
use crate::column::{Column, Columns, check_cells};
use crate::error::Fault;
use crate::time_order::TimeOrder;

pub(crate) fn read(file: File) -> Result<Columns, Fault> {
    let footer = Footer::read(file)?;
    let mut columns: Vec<_> =
        (0..).zip(footer.names()).map(|(position, name)| Column::new(position, name)).collect();
    check_cells(footer.rows, columns.len())?;
    let mut batches = footer.select(0..columns.len())?;
    while let Some(batch) = batches.next_batch()? {
        for (column, array) in columns.iter_mut().zip(batch.columns()) {
            note_times(array, &mut column.times);
            // A cast would turn a time into its count of ticks.
            let numbers =
                cast(array, &DataType::Float64).ok().filter(|_| !array.data_type().is_temporal());
            let numbers = numbers.as_ref().map(|numbers| numbers.as_primitive::<Float64Type>());
            for row in 0..array.len() {
                let number = numbers
                    .filter(|numbers| numbers.is_valid(row))
                    .map(|numbers| numbers.value(row));
                let text = || {
                    if numbers.is_some() {
                        shown(array, row)
                    } else {
                        array.data_type().to_string()
                    }
                };
                column.push(number, text);
            }
        }
    }
    Ok(Columns { columns, places: (1..=batches.rows_read).map(Place::Row).collect() })
}

fn note_times(array: &dyn Array, times: &mut TimeOrder) {
    if array.data_type().is_temporal() {
        let ticks = cast(array, &DataType::Int64);
        ticks
            .iter()
            .flat_map(|ticks| ticks.as_primitive::<Int64Type>())
            .flatten()
            .for_each(|ticks| times.push_ticks(ticks));
    } else if !array.data_type().is_numeric() {
        let texts = cast(array, &DataType::Utf8);
        texts
            .iter()
            .flat_map(|texts| texts.as_string::<i32>())
            .flatten()
            .for_each(|text| times.push_text(text));
    }
}
