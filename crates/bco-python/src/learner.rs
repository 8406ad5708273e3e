use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use bco_registry::{Decision, NamedLearner, Registry};
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyFloat, PyInt, PyType};

use crate::convert::{json_to_toml, numbers};
use crate::error::value_error;

static BUILTIN: LazyLock<Registry> = LazyLock::new(Registry::builtin);

/// A learner, as `bco.learner` makes it. A copy or a pickle of it continues exactly, in the same version of bco.
// A round takes well under a microsecond, so no Python code stands between the caller and this class.
#[pyclass(module = "bco._bco")]
pub struct Learner(Mutex<NamedLearner>);

#[pyfunction]
pub fn build_learner(py: Python<'_>, json: &str) -> PyResult<Learner> {
    let description = json_to_toml(json)?;
    py.detach(|| BUILTIN.learner(&description))
        .map(|learner| Learner(learner.into()))
        .map_err(value_error)
}

impl Learner {
    /// The exclusive borrow makes locking needless.
    fn inner(&mut self) -> &mut NamedLearner {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Learner {
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        NamedLearner::load(saved).map(|learner| Self(learner.into())).map_err(value_error)
    }

    /// This round's decision: an arm's number, or a new array. Asking again repeats it, until `observe`.
    ///
    /// `features` is what a contextual learner sees first: an array, or a dict from coordinates to values.
    #[pyo3(signature = (features=None))]
    fn decide<'py>(
        &mut self,
        py: Python<'py>,
        features: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let features: Vec<(u32, f64)> = match features {
            None => Vec::new(),
            Some(sparse) if sparse.is_instance_of::<PyDict>() => {
                sparse.extract::<BTreeMap<_, _>>()?.into_iter().collect()
            }
            Some(dense) => (0..).zip(numbers(dense)?).filter(|&(_, value)| value != 0.0).collect(),
        };
        match self.inner().decide(&features) {
            Decision::Vector(point) => Ok(PyArray1::from_slice(py, point).into_any()),
            Decision::Arm(arm) => arm.into_bound_py_any(py),
            Decision::Subset(members) => Ok(PyArray1::from_slice(py, members).into_any()),
        }
    }

    /// Ends the round with its loss. A full-information learner takes the gradient, or every arm's loss.
    ///
    /// A loss that is refused raises `ValueError`, and changes nothing.
    fn observe(&mut self, loss: &Bound<'_, PyAny>) -> PyResult<()> {
        let learner = self.inner();
        if loss.is_instance_of::<PyFloat>() || loss.is_instance_of::<PyInt>() || loss.len().is_err()
        {
            return learner.observe(loss.extract()?).map_err(value_error);
        }
        match numbers(loss)?[..] {
            // In one dimension, arithmetic on a decision gives a loss as an array.
            [only] => learner.observe_fully(&[only]).or_else(|_| learner.observe(only)),
            ref feedback => learner.observe_fully(feedback),
        }
        .map_err(value_error)
    }

    /// The step, probe, batch size and the like that were derived from the problem.
    #[getter]
    fn derived<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.inner().derived().iter().cloned().into_py_dict(py)
    }

    fn __reduce__<'py>(&mut self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>(), (self.inner().save().map_err(value_error)?,)))
    }

    fn __repr__(&mut self) -> String {
        format!("<bco.Learner {}>", self.inner().label())
    }
}
