//! A user's Python learners and losses as components of the registry.

mod learner;
mod loss;
mod object;
mod problem;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use bco_core::{Arms, Error, Subsets};
use bco_registry::interrupt::abort;
use bco_registry::{Arguments, Component, Fallback, Kind, Parameter, Program, Registry, Vectors};
use pyo3::prelude::*;
use toml::Value;

use crate::catalogue::builtin;
use crate::convert::toml_to_python;
use crate::error::value_error;
pub use problem::DecisionSet;

/// The attributes of a `bco._own.Own`.
#[derive(FromPyObject)]
pub struct Own {
    name: String,
    summary: String,
    parameters: Vec<OwnParameter>,
    /// Whether it is given the features of a round, the draw's seed, and the round's number.
    takes_features: bool,
    takes_seed: bool,
    takes_round: bool,
    /// None for a learner.
    declaration: Option<loss::Declaration>,
    /// Makes an instance, or the function of a loss, from a problem, a seed and a dict of arguments.
    build: Py<PyAny>,
}

#[derive(FromPyObject)]
struct OwnParameter {
    name: String,
    /// How deeply lists nest in one value.
    depth: usize,
    required: bool,
    /// Its default in JSON, unless only Python can say it.
    default: Option<String>,
}

/// An [`Own`] that has joined a registry.
struct Registered {
    own: Own,
    component: Component,
    /// The arguments with which it has been checked, if checks are wanted.
    checked: Option<Mutex<HashSet<String>>>,
}

/// The built-in components and `own`. If `checks`, each of those runs the conformance checks at each point
/// of its sweep.
pub fn registry_with(py: Python<'_>, own: Vec<Own>, checks: bool) -> PyResult<Registry> {
    let mut registry = builtin(py)?;
    for own in own {
        let mut component = Component::new(&own.name, &own.summary);
        for OwnParameter { name, depth, required, default } in &own.parameters {
            let fallback = match default {
                Some(json) => Fallback::Value(serde_json::from_str(json).map_err(value_error)?),
                None if *required => Fallback::Required,
                None => Fallback::Derived("its default in Python".to_owned()),
            };
            let kind = Kind::Typed {
                words: "any value",
                depth: *depth,
                is_path: false,
                accepts: |_| true,
            };
            component.add_parameter(Parameter {
                name: name.clone(),
                help: format!("an argument of {}", own.name),
                kind,
                fallback,
            });
        }
        let own = &Arc::new(Registered { own, component, checked: checks.then(Mutex::default) });
        match &own.own.declaration {
            Some(declaration) => {
                loss::register::<Vectors>(&mut registry, own, declaration);
                loss::register::<Arms>(&mut registry, own, declaration);
                loss::register::<Subsets>(&mut registry, own, declaration);
            }
            None => {
                learner::register::<Vectors>(&mut registry, own);
                learner::register::<Arms>(&mut registry, own);
                learner::register::<Subsets>(&mut registry, own);
            }
        }
        registry.program = Program::Unknown;
    }
    Ok(registry)
}

impl Registered {
    fn build(
        &self,
        problem: &problem::ProblemFields,
        seed: u64,
        arguments: &Arguments,
    ) -> Py<PyAny> {
        let arguments = Value::Table(self.component.written(arguments));
        // Some of Python's generators take no longer seed.
        call(|py| {
            self.own
                .build
                .call1(py, (problem.to_python(py)?, seed as u32, toml_to_python(py, &arguments)?))
        })
    }

    /// Runs `check` the first time for these `arguments`, if checks are wanted.
    fn check_once<E: ToString>(
        &self,
        arguments: &Arguments,
        check: impl FnOnce() -> Result<(), E>,
        advice: &str,
    ) -> Result<(), Error> {
        let is_new = |checked: &Mutex<HashSet<_>>| {
            checked
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(self.component.written(arguments).to_string())
        };
        if !self.checked.as_ref().is_some_and(is_new) {
            return Ok(());
        }
        check().map_err(|clause| {
            Error::refused(format!(
                "it fails a conformance check: {}. {advice}",
                clause.to_string()
            ))
        })
    }
}

/// Calls into Python. An exception ends the whole run, and comes back to its caller.
fn call<T>(callback: impl FnOnce(Python<'_>) -> PyResult<T>) -> T {
    Python::attach(callback).unwrap_or_else(|exception| abort(exception))
}
