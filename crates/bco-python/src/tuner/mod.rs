//! A tuner in memory or in a state file.

mod arguments;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use bco_lab::{Cell, ColumnType};
use bco_tuner::{FileError, History, Imported, Receipt, Report, Request, StateFile, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{from_state_file, os_error, value_error};
use crate::table::Table;
use arguments::{Changes, Setup, Values, to_dict};

#[pyclass(frozen, module = "bco._bco")]
pub struct Tuner(Mutex<Storage>);

enum Storage {
    InMemory(Box<bco_tuner::Tuner>),
    InFile(StateFile),
}

/// Makes a call that a tuner and a state file both have.
macro_rules! on_either {
    ($tuner:expr, $py:expr, $inner:ident => $call:expr) => {
        $tuner.with($py, |storage| match storage {
            Storage::InMemory($inner) => Ok($call?),
            Storage::InFile($inner) => $call,
        })
    };
}

impl Tuner {
    fn made(
        py: Python<'_>,
        make: impl FnOnce() -> Result<Storage, FileError> + Send,
    ) -> PyResult<Self> {
        py.detach(make).map(|storage| Self(storage.into())).map_err(from_state_file)
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut Storage) -> Result<T, FileError> + Send,
    ) -> PyResult<T> {
        py.detach(|| call(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
            .map_err(from_state_file)
    }

    fn end_round(&self, py: Python<'_>, report: Report) -> PyResult<bool> {
        Ok(on_either!(self, py, tuner => tuner.tell(report))? == Receipt::Recorded)
    }

    /// Makes a call that needs the whole ledger.
    fn with_ledger<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&bco_tuner::Tuner) -> Result<T, FileError> + Send,
    ) -> PyResult<T> {
        self.with(py, |storage| match storage {
            Storage::InMemory(tuner) => call(tuner),
            Storage::InFile(file) => call(&file.load()?),
        })
    }
}

#[pymethods]
impl Tuner {
    #[new]
    fn new(
        py: Python<'_>,
        setup: Setup,
        path: Option<PathBuf>,
        log: Option<PathBuf>,
    ) -> PyResult<Self> {
        let settings = setup.settings()?;
        Self::made(py, || match path {
            Some(path) => {
                StateFile::open_or_create(path, settings, log.as_deref()).map(Storage::InFile)
            }
            None => Ok(Storage::InMemory(bco_tuner::Tuner::new(settings)?.into())),
        })
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Self::made(py, || StateFile::open(path).map(Storage::InFile))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        Self::made(py, || Ok(Storage::InMemory(bco_tuner::Tuner::from_state_bytes(bytes)?.into())))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.with_ledger(py, bco_tuner::Tuner::to_state_bytes)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with_ledger(py, |tuner| StateFile::create(path, tuner.clone(), None).map(drop))
    }

    fn path(&self, py: Python<'_>) -> PyResult<Option<PathBuf>> {
        self.with(py, |storage| {
            Ok(if let Storage::InFile(file) = storage {
                Some(file.path().to_owned())
            } else {
                None
            })
        })
    }

    fn ask<'py>(
        &self,
        py: Python<'py>,
        context: Values,
        replica: Option<String>,
        advance: bool,
    ) -> PyResult<(u64, Bound<'py, PyDict>)> {
        let request = Request { context: context.0, replica, advance };
        let ask = on_either!(self, py, tuner => tuner.ask_with(&request))?;
        Ok((ask.round, to_dict(py, &ask.decision)?))
    }

    fn tell(
        &self,
        py: Python<'_>,
        loss: f64,
        metrics: Values,
        applied: Values,
        round: Option<u64>,
        replica: Option<String>,
    ) -> PyResult<bool> {
        let (loss, metrics) = (Some(loss), metrics.numbers()?);
        self.end_round(
            py,
            Report { loss, failed: false, metrics, applied: applied.0, round, replica },
        )
    }

    fn tell_no_loss(
        &self,
        py: Python<'_>,
        failed: bool,
        applied: Values,
        round: Option<u64>,
        replica: Option<String>,
    ) -> PyResult<bool> {
        self.end_round(
            py,
            Report { failed, applied: applied.0, round, replica, ..Report::default() },
        )
    }

    fn undo(&self, py: Python<'_>, round: i64) -> PyResult<bool> {
        Ok(on_either!(self, py, tuner => tuner.undo(round))? == Receipt::Recorded)
    }

    fn edit(&self, py: Python<'_>, changes: Changes) -> PyResult<()> {
        let edit = changes.edit()?;
        on_either!(self, py, tuner => tuner.edit(&edit))
    }

    fn import_csv(&self, py: Python<'_>, csv: &[u8]) -> PyResult<(u64, Vec<String>, Vec<String>)> {
        let Imported { rounds, ignored, absent } =
            on_either!(self, py, tuner => tuner.import(csv))?;
        Ok((rounds, ignored, absent))
    }

    /// The status in JSON and in words, and each warning in words.
    fn status(&self, py: Python<'_>, context: Values) -> PyResult<(String, String, Vec<String>)> {
        let status = on_either!(self, py, tuner => tuner.status_in(&context.0))?;
        let warnings = status.warnings.iter().map(ToString::to_string).collect();
        Ok((serde_json::to_string(&status).map_err(value_error)?, status.to_string(), warnings))
    }

    fn history(&self, py: Python<'_>) -> PyResult<Table> {
        self.with_ledger(py, |tuner| Ok(table_of(&tuner.history()?)))?
    }

    fn report(&self, py: Python<'_>, title: &str, context: Values) -> PyResult<String> {
        self.with_ledger(py, |tuner| Ok(tuner.review(&context.0)?.html(title)))
    }
}

#[pyfunction]
pub fn save_page(page: &str, path: PathBuf) -> PyResult<()> {
    bco_report::save(page, &path).map_err(|cause| {
        os_error(cause.kind(), format!("cannot write {}: {cause}", path.display()))
    })
}

fn table_of(history: &History<'_>) -> PyResult<Table> {
    let cell = |value| match value {
        None => Cell::Empty,
        Some(Value::Integer(whole)) => Cell::Integer(whole),
        Some(Value::Number(number)) => Cell::Number(number),
        Some(Value::Text(text)) => text.into(),
    };
    let rows: Vec<Vec<_>> = history.rows().map(|row| row.into_iter().map(cell).collect()).collect();
    let columns = history
        .header()
        .into_iter()
        .enumerate()
        .map(|(at, name)| (name, ColumnType::holding(rows.iter().map(|row| &row[at]))));
    Table::new(bco_lab::Table { columns: columns.collect(), rows: Box::new(rows.into_iter()) })
}
