use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::background::in_background;
use crate::error::{from_lab, value_error};
use crate::table::Table;

#[pyclass(frozen, module = "bco._bco")]
pub struct Results(pub Arc<bco_lab::Results>);

#[pymethods]
impl Results {
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        postcard::from_bytes(saved).map(Self).map_err(value_error)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>(), (postcard::to_stdvec(&self.0).map_err(value_error)?,)))
    }

    fn data_origins(&self) -> &[String] {
        self.0.data_origins()
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn summary(&self, py: Python<'_>) -> PyResult<Table> {
        py.detach(|| Table::new(self.0.summary_table()))
    }

    fn comparisons(&self, py: Python<'_>) -> PyResult<Table> {
        py.detach(|| Table::new(self.0.comparisons_table()))
    }

    fn runs(&self, py: Python<'_>) -> PyResult<Table> {
        py.detach(|| Table::new(self.0.runs_table()))
    }

    fn curves(&self, py: Python<'_>) -> PyResult<Table> {
        py.detach(|| Table::new(self.0.curves_table()))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn verdicts(&self) -> Vec<(&str, &str)> {
        self.0.verdicts()
    }

    fn latex(&self) -> String {
        self.0.latex()
    }

    fn html(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.html())
    }

    fn svg(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.figure().svg().to_owned())
    }

    fn png(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.figure().png()).map_err(value_error)
    }

    fn pdf(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.pdf()).map_err(from_lab)
    }

    fn save(&self, py: Python<'_>, folder: PathBuf) -> PyResult<PathBuf> {
        let results = self.0.clone();
        in_background(
            py,
            || Ok(()),
            move |_| {
                bco_lab::write_report(results.title(), std::slice::from_ref(&results), folder)
                    .map_err(from_lab)
            },
        )
    }
}
