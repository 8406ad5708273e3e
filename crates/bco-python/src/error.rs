//! The libraries' errors as Python's own exceptions.

use std::error::Error;
use std::io;
use std::iter::successors;

use bco_registry::interrupt::Interruption;
use bco_tuner::FileError;
use pyo3::exceptions::{PyFileExistsError, PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;

pub fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// An error of the operating system, as the subclass of `OSError` for its kind.
pub fn os_error(kind: io::ErrorKind, message: String) -> PyErr {
    io::Error::new(kind, message).into()
}

pub fn from_state_file(error: FileError) -> PyErr {
    let causes = successors(Some(&error as &dyn Error), |&cause| cause.source());
    let message = Vec::from_iter(causes.map(ToString::to_string)).join(": ");
    match error {
        FileError::Io { source, .. } => os_error(source.kind(), message),
        FileError::Exists(_) => PyFileExistsError::new_err(message),
        _ => value_error(message),
    }
}

pub fn from_lab(error: bco_lab::Error) -> PyErr {
    let message = error.to_string();
    match error {
        bco_lab::Error::Interrupted(Interruption::Cancelled) => {
            PyKeyboardInterrupt::new_err(message)
        }
        // A callback's exception comes back as it was raised.
        bco_lab::Error::Interrupted(Interruption::Failed(cause)) => {
            cause.downcast().map_or_else(value_error, |own| *own)
        }
        bco_lab::Error::File { cause, .. } => match cause.downcast::<io::Error>() {
            Ok(cause) => os_error(cause.kind(), message),
            Err(_) => value_error(message),
        },
        _ => value_error(message),
    }
}

/// For an experiment that was given as a dict, whose lines the user never saw.
pub fn from_lab_without_line(error: bco_lab::Error) -> PyErr {
    match error {
        bco_lab::Error::Mistake { message, .. } => value_error(message),
        other => from_lab(other),
    }
}

/// An exception on its way through the lab.
pub fn into_lab(error: PyErr) -> bco_lab::Error {
    Interruption::Failed(error.into()).into()
}
