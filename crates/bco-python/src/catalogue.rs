//! The built-in components, and the command.

use std::ffi::OsString;
use std::path::PathBuf;

use bco_registry::{Fallback, Parameter, Program, Registry, Role, unknown};
use pyo3::prelude::*;

use crate::convert::toml_to_python;
use crate::error::{from_lab, value_error};

/// The built-in components, whose code is this module and not the interpreter.
pub fn builtin(py: Python<'_>) -> PyResult<Registry> {
    let mut registry = Registry::builtin();
    registry.program =
        Program::Library(py.import("bco._bco")?.getattr("__file__")?.extract::<PathBuf>()?);
    Ok(registry)
}

#[derive(IntoPyObject)]
pub struct Described<'py> {
    name: String,
    summary: String,
    decisions: Option<String>,
    parameters: Vec<DescribedParameter<'py>>,
}

#[derive(IntoPyObject)]
struct DescribedParameter<'py> {
    name: String,
    help: String,
    values: String,
    required: bool,
    default: Option<Bound<'py, PyAny>>,
}

#[pyfunction]
pub fn components<'py>(py: Python<'py>, role: &str) -> PyResult<Vec<Described<'py>>> {
    let known = Role::ALL.into_iter().find(|known| known.word() == role);
    let role =
        known.ok_or_else(|| value_error(unknown("role", role, Role::ALL.map(Role::word))))?;
    let parameter = |Parameter { name, help, kind, fallback }: &Parameter| {
        let default = if let Fallback::Value(value) = fallback {
            Some(toml_to_python(py, value)?)
        } else {
            None
        };
        let required = matches!(fallback, Fallback::Required);
        Ok(DescribedParameter {
            name: name.clone(),
            help: help.clone(),
            values: kind.words(),
            required,
            default,
        })
    };
    let registry = Registry::builtin();
    let described = registry.components(role).into_iter().map(|(space, component)| {
        Ok(Described {
            name: component.name().to_owned(),
            summary: component.summary().to_owned(),
            decisions: space.map(|space| space.to_string()),
            parameters: component.parameters().iter().map(parameter).collect::<PyResult<_>>()?,
        })
    });
    described.collect()
}

#[pyfunction]
pub fn describe(name: Option<&str>) -> PyResult<String> {
    bco_lab::catalogue::list(&Registry::builtin(), name).map_err(from_lab)
}

#[pyfunction]
pub fn main(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
    let registry = builtin(py)?;
    Ok(py.detach(|| bco_cli::run(&registry, arguments)))
}
