use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use bco_lab::{DataFolder, RunOptions, Workers};
use bco_registry::interrupt::{Cancellation, catch};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::background::in_background;
use crate::convert::json_to_toml;
use crate::error::{from_lab, from_lab_without_line, into_lab};
use crate::own::{Own, registry_with};
use crate::results::Results;

#[pyclass(frozen, module = "bco._bco")]
pub struct Experiment {
    experiment: Arc<bco_lab::Experiment>,
    to_exception: fn(bco_lab::Error) -> PyErr,
}

#[pymethods]
impl Experiment {
    /// Reads the file at `path`, or else `json`. If `checks_own`, the user's components must pass the conformance checks.
    #[new]
    fn new(
        py: Python<'_>,
        path: Option<PathBuf>,
        json: &str,
        own: Vec<Own>,
        data: PathBuf,
        checks_own: bool,
    ) -> PyResult<Self> {
        let (registry, text, data) =
            (registry_with(py, own, checks_own)?, json_to_toml(json)?, DataFolder::new(data));
        let to_exception = if path.is_some() { from_lab } else { from_lab_without_line };
        let read = move |_: &Cancellation| match path {
            Some(path) => bco_lab::Experiment::read(path, &registry, &data).map_err(to_exception),
            None => bco_lab::Experiment::parse("experiment", &text, &registry, &data)
                .map_err(to_exception),
        };
        Ok(Self { experiment: in_background(py, || Ok(()), read)?.into(), to_exception })
    }

    fn name(&self) -> &str {
        self.experiment.name()
    }

    fn size(&self) -> String {
        self.experiment.size().to_string()
    }

    fn data_origins(&self) -> &[String] {
        self.experiment.data_origins()
    }

    /// `progress` is called with the rounds played and the rounds in all. `workers` is a number of shards, and the
    /// generator function that has them played.
    fn run(
        &self,
        progress: &Bound<'_, PyAny>,
        out: Option<PathBuf>,
        threads: Option<usize>,
        workers: Option<(usize, Py<PyAny>)>,
    ) -> PyResult<Results> {
        let (experiment, to_exception, news) =
            (self.experiment.clone(), self.to_exception, Arc::new(Mutex::new(None)));
        let latest = news.clone();
        let tick = || {
            let latest = latest.lock().unwrap_or_else(PoisonError::into_inner).take();
            latest.map_or(Ok(()), |bco_lab::Progress { done, total }| {
                progress.call1((done, total)).map(drop)
            })
        };
        in_background(progress.py(), tick, move |cancellation| {
            let executor =
                workers.map(|(shards, dispatch)| Executor { shards, dispatch, cancellation });
            let options = RunOptions {
                threads,
                out: out.as_deref(),
                progress: &|progress| {
                    *news.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress)
                },
                cancellation: Some(cancellation),
                workers: executor.as_ref().map(|executor| executor as _),
            };
            experiment.run(options).map(|results| Results(results.into())).map_err(to_exception)
        })
    }
}

struct Executor<'a> {
    shards: usize,
    /// Given the experiment and its shards, it yields each answer, and `None` while it waits.
    dispatch: Py<PyAny>,
    cancellation: &'a Cancellation,
}

impl Workers for Executor<'_> {
    fn shards(&self) -> usize {
        self.shards
    }

    fn play(
        &self,
        experiment: &[u8],
        shards: Vec<Vec<u8>>,
        finished: &mut dyn FnMut(&[u8]) -> bco_lab::Result<()>,
    ) -> bco_lab::Result<()> {
        Python::attach(|py| {
            let answers = self.dispatch.bind(py).call1((experiment, shards)).map_err(into_lab)?;
            let outcome = answers.try_iter().map_err(into_lab)?.try_for_each(|answer| {
                catch(|| self.cancellation.check())?;
                answer
                    .map_err(into_lab)?
                    .cast::<PyBytes>()
                    .map_or(Ok(()), |answer| finished(answer.as_bytes()))
            });
            outcome.and(answers.call_method0("close").map(drop).map_err(into_lab))
        })
    }
}

#[pyfunction]
pub fn play_shard(
    py: Python<'_>,
    experiment: &[u8],
    shard: &[u8],
    own: Vec<Own>,
    threads: usize,
) -> PyResult<Vec<u8>> {
    let (registry, experiment, shard) =
        (registry_with(py, own, false)?, experiment.to_vec(), shard.to_vec());
    in_background(
        py,
        || Ok(()),
        move |cancellation| {
            let options = RunOptions {
                threads: Some(threads),
                cancellation: Some(cancellation),
                ..RunOptions::default()
            };
            bco_lab::play_shard(&experiment, &shard, &registry, options)
                .map_err(from_lab_without_line)
        },
    )
}
