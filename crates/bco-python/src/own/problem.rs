//! What a user's learner or loss is told in advance.

use bco_core::{ConvexSet, LinearOracle, LossRange, Stream, check};
use bco_registry::{Problem, Space, SpaceKind, Vectors};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::convert::{PythonSpace, numbers};
use crate::error::value_error;

/// The fields of a `bco.Problem`.
#[derive(Clone)]
pub struct ProblemFields {
    decisions: SpaceKind,
    size: usize,
    pub horizon: u64,
    pub losses: LossRange,
    lipschitz: Option<f64>,
    window: Option<usize>,
    set: Option<Vectors>,
}

impl ProblemFields {
    pub fn of<S: PythonSpace>(problem: &Problem<'_, S>) -> Self {
        let Problem { set, horizon, losses, lipschitz, .. } = *problem;
        let window = problem.window(None).ok();
        Self {
            decisions: S::KIND,
            size: set.size(),
            horizon,
            losses,
            lipschitz,
            window,
            set: set.vectors().cloned(),
        }
    }

    pub fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let Self { decisions, size, horizon, losses, lipschitz, window, set } = self.clone();
        let fields = (
            decisions.to_string(),
            size,
            horizon,
            (losses.low(), losses.high()),
            lipschitz,
            window,
            set.map(DecisionSet),
        );
        py.import("bco._own")?.call_method1("Problem", fields)
    }
}

#[pyclass(frozen, module = "bco._bco")]
pub struct DecisionSet(Vectors);

impl DecisionSet {
    fn point(&self, point: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        let point = numbers(point)?;
        check::vector("the point", &point, self.0.dimension()).map(|()| point).map_err(value_error)
    }
}

#[pymethods]
impl DecisionSet {
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        postcard::from_bytes(saved).map(Self).map_err(value_error)
    }

    fn centre<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(PyArray1::from_vec(py, self.0.convex().map_err(value_error)?.centre()))
    }

    fn project<'py>(&self, point: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let mut nearest = self.point(point)?;
        self.0.convex().map_err(value_error)?.clone().project(&mut nearest);
        Ok(PyArray1::from_vec(point.py(), nearest))
    }

    fn sample<'py>(&self, py: Python<'py>, seed: u64) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_vec(py, self.0.clone().sample(&mut Stream::new(seed)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>(), (postcard::to_stdvec(&self.0).map_err(value_error)?,)))
    }
}
