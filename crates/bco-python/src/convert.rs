//! Plain values between Python and Rust.

use bco_adversaries::conformance;
use bco_core::{Arms, Domain, Subsets};
use bco_registry::{AnyAdversary, Space, Vectors};
use numpy::{AllowTypeChange, Element, PyArray1, PyArrayLikeDyn, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Value;

use crate::error::value_error;

/// A JSON object as the text of an experiment file.
pub fn json_to_toml(json: &str) -> PyResult<String> {
    Ok(serde_json::from_str::<toml::Table>(json).map_err(value_error)?.to_string())
}

pub fn toml_to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::String(text) => text.into_bound_py_any(py),
        Value::Integer(whole) => whole.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Boolean(flag) => flag.into_bound_py_any(py),
        Value::Datetime(time) => time.to_string().into_bound_py_any(py),
        Value::Array(items) => {
            let items = items.iter().map(|item| toml_to_python(py, item));
            Ok(PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any())
        }
        Value::Table(table) => {
            let dict = PyDict::new(py);
            table
                .iter()
                .try_for_each(|(key, value)| dict.set_item(key, toml_to_python(py, value)?))?;
            Ok(dict.into_any())
        }
    }
}

/// The numbers of an array, a sequence or a single number, by rows.
pub fn numbers(values: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    Ok(values
        .extract::<PyArrayLikeDyn<'_, f64, AllowTypeChange>>()?
        .as_array()
        .iter()
        .copied()
        .collect())
}

/// A space whose decisions Python code can make and be given.
pub trait PythonSpace:
    Space + Domain<Decision = <Self as Space>::Decision> + Serialize + DeserializeOwned
{
    fn to_python<'py>(py: Python<'py>, decision: &Decision<Self>) -> PyResult<Bound<'py, PyAny>>;

    /// An array with a row for each of `decisions`.
    fn rows_to_python<'py>(
        &self,
        py: Python<'py>,
        decisions: &[Owned<Self>],
    ) -> PyResult<Bound<'py, PyAny>>;

    fn from_python(decision: &Bound<'_, PyAny>) -> PyResult<Owned<Self>>;

    /// The conformance checks that an adversary on it must pass.
    fn check_adversary(
        adversary: &AnyAdversary<Decision<Self>>,
        decisions: &[Owned<Self>],
    ) -> bco_core::Result<()> {
        conformance::check(adversary, decisions)
    }

    /// The set, if it is one of vectors.
    fn vectors(&self) -> Option<&Vectors> {
        None
    }
}

pub type Decision<S> = <S as Space>::Decision;
pub type Owned<S> = <Decision<S> as ToOwned>::Owned;

fn matrix<'py, T: Element + Clone>(
    py: Python<'py>,
    rows: &[Vec<T>],
    columns: usize,
) -> PyResult<Bound<'py, PyAny>> {
    Ok(PyArray1::from_vec(py, rows.concat()).reshape([rows.len(), columns])?.into_any())
}

impl PythonSpace for Vectors {
    fn to_python<'py>(py: Python<'py>, point: &[f64]) -> PyResult<Bound<'py, PyAny>> {
        Ok(PyArray1::from_slice(py, point).into_any())
    }

    fn rows_to_python<'py>(
        &self,
        py: Python<'py>,
        points: &[Vec<f64>],
    ) -> PyResult<Bound<'py, PyAny>> {
        matrix(py, points, self.size())
    }

    fn from_python(point: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        numbers(point)
    }

    fn check_adversary(
        adversary: &AnyAdversary<[f64]>,
        points: &[Vec<f64>],
    ) -> bco_core::Result<()> {
        conformance::check_vectors(adversary, points)
    }

    fn vectors(&self) -> Option<&Vectors> {
        Some(self)
    }
}

impl PythonSpace for Arms {
    fn to_python<'py>(py: Python<'py>, arm: &usize) -> PyResult<Bound<'py, PyAny>> {
        arm.into_bound_py_any(py)
    }

    fn rows_to_python<'py>(&self, py: Python<'py>, arms: &[usize]) -> PyResult<Bound<'py, PyAny>> {
        Ok(PyArray1::from_iter(py, arms.iter().map(|&arm| arm as i64)).into_any())
    }

    fn from_python(arm: &Bound<'_, PyAny>) -> PyResult<usize> {
        // A negative arm is one that the set lacks, and is refused as such.
        Ok(arm.extract::<i64>()?.try_into().unwrap_or(usize::MAX))
    }
}

impl PythonSpace for Subsets {
    fn to_python<'py>(py: Python<'py>, members: &[bool]) -> PyResult<Bound<'py, PyAny>> {
        Ok(PyArray1::from_slice(py, members).into_any())
    }

    fn rows_to_python<'py>(
        &self,
        py: Python<'py>,
        subsets: &[Vec<bool>],
    ) -> PyResult<Bound<'py, PyAny>> {
        matrix(py, subsets, self.size())
    }

    fn from_python(members: &Bound<'_, PyAny>) -> PyResult<Vec<bool>> {
        let is_member = |flag| match flag {
            0.0 | 1.0 => Ok(flag == 1.0),
            _ => Err(value_error(
                "a subset has a boolean for each element, not the indices of its members",
            )),
        };
        numbers(members)?.into_iter().map(is_member).collect()
    }
}

/// A number. In one dimension, arithmetic on a decision gives it as an array.
pub fn number(value: &Bound<'_, PyAny>) -> PyResult<f64> {
    if value.is_instance_of::<numpy::PyUntypedArray>() {
        value.call_method0("item")?.extract()
    } else {
        value.extract()
    }
}
