use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::types::{Float64Type, Int64Type, UInt64Type};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator};
use bco_lab::{Cell, ColumnType};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PyList, PyType};

use crate::error::value_error;

#[pyclass(frozen, module = "bco._bco")]
pub struct Table(RecordBatch);

impl Table {
    pub fn new(table: bco_lab::Table<'_>) -> PyResult<Self> {
        table.into_arrow().map(Self).map_err(value_error)
    }
}

#[pymethods]
impl Table {
    /// The table that has these lists as its columns.
    #[new]
    fn of_lists(lists: &Bound<'_, PyDict>) -> PyResult<Self> {
        let cell = |value: Bound<'_, PyAny>| match value.extract::<Option<i64>>() {
            Ok(whole) => Ok(whole.map_or(Cell::Empty, Cell::Integer)),
            Err(_) => value
                .extract()
                .map(Cell::Number)
                .or_else(|_| value.extract::<String>().map(Cell::from)),
        };
        let (mut columns, mut cells) = (Vec::new(), Vec::new());
        for (name, list) in lists {
            let column: Vec<_> =
                list.cast::<PyList>()?.iter().map(cell).collect::<PyResult<_>>()?;
            columns.push((name.extract()?, ColumnType::holding(&column)));
            cells.push(column.into_iter());
        }
        let rows = std::iter::from_fn(move || {
            cells
                .iter_mut()
                .map(Iterator::next)
                .collect::<Option<Vec<_>>>()
                .filter(|row| !row.is_empty())
        });
        Self::new(bco_lab::Table { columns, rows: Box::new(rows) })
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyDict>,))> {
        Ok((py.get_type::<Self>(), (self.head(py, usize::MAX)?,)))
    }

    /// The table as the Arrow PyCapsule interface hands it over.
    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let batches = RecordBatchIterator::new([Ok(self.0.clone())], self.0.schema());
        PyCapsule::new_with_value(
            py,
            FFI_ArrowArrayStream::new(Box::new(batches)),
            c"arrow_array_stream",
        )
    }

    /// Each column's first `rows` values.
    fn head<'py>(&self, py: Python<'py>, rows: usize) -> PyResult<Bound<'py, PyDict>> {
        let (head, columns) = (self.0.slice(0, rows.min(self.0.num_rows())), PyDict::new(py));
        for (field, column) in head.schema().fields().iter().zip(head.columns()) {
            columns.set_item(field.name(), list(py, column)?)?;
        }
        Ok(columns)
    }

    fn __len__(&self) -> usize {
        self.0.num_rows()
    }
}

fn list<'py>(py: Python<'py>, column: &ArrayRef) -> PyResult<Bound<'py, PyList>> {
    if let Some(numbers) = column.as_primitive_opt::<Float64Type>() {
        PyList::new(py, numbers)
    } else if let Some(integers) = column.as_primitive_opt::<Int64Type>() {
        PyList::new(py, integers)
    } else if let Some(counts) = column.as_primitive_opt::<UInt64Type>() {
        PyList::new(py, counts)
    } else {
        PyList::new(py, column.as_string::<i32>())
    }
}
