//! A Python class with `decide` and `observe`, as a learner. The protocol's checks are made on this side.

use std::borrow::Borrow;
use std::fmt::Debug;
use std::sync::Arc;

use bco_core::{
    Features, Learner, LossRange, Recipe, Result, Turn, check, child_seed, conformance,
};
use bco_registry::{Arguments, Problem, Registry};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::object::Object;
use super::problem::ProblemFields;
use super::{Registered, call};
use crate::convert::{Decision, Owned, PythonSpace};
use crate::error::value_error;

/// The checks play past short horizons, which an experiment never does. So a class is told at least this one.
const CHECKED_HORIZON: u64 = 1_000;

pub fn register<S>(registry: &mut Registry, own: &Arc<Registered>)
where
    S: PythonSpace,
    Decision<S>: Debug + Serialize,
    Owned<S>: Clone + Default + Serialize + DeserializeOwned,
{
    let own = own.clone();
    registry.add_learner(own.component.clone(), move |problem: &Problem<'_, S>, arguments| {
        let (fields, set) = (ProblemFields::of(problem), problem.set.clone());
        let recipe = OwnRecipe {
            own: own.clone(),
            arguments: arguments.clone(),
            fields,
            set,
            is_under_check: false,
        };
        own.check_once(
            arguments,
            || {
                conformance::check(
                    &OwnRecipe { is_under_check: true, ..recipe.clone() },
                    problem.set.clone(),
                    &[],
                )
            },
            "Keep all its state in the instance, and draw at random only from its `seed`",
        )?;
        Ok(recipe)
    });
}

#[derive(Clone)]
struct OwnRecipe<S> {
    own: Arc<Registered>,
    arguments: Arguments,
    fields: ProblemFields,
    set: S,
    is_under_check: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "Owned<S>: Serialize + DeserializeOwned")]
struct OwnLearner<S: PythonSpace>
where
    Owned<S>: Clone,
{
    instance: Object,
    takes_features: bool,
    set: S,
    accepted: LossRange,
    seed: u64,
    decision: Owned<S>,
    turn: Turn,
}

impl<S: PythonSpace> Recipe for OwnRecipe<S>
where
    Owned<S>: Clone + Default,
{
    type Learner = OwnLearner<S>;

    fn build(&self, horizon: u64, seed: u64) -> Result<OwnLearner<S>> {
        check::horizon(horizon)?;
        let mut fields = self.fields.clone();
        fields.horizon =
            if self.is_under_check { fields.horizon.max(CHECKED_HORIZON) } else { horizon };
        Ok(OwnLearner {
            instance: Object(self.own.build(&fields, seed, &self.arguments)),
            takes_features: self.own.own.takes_features,
            set: self.set.clone(),
            accepted: self.accepted_losses(),
            seed,
            decision: Default::default(),
            turn: Turn::default(),
        })
    }

    fn restart(&self, learner: &mut OwnLearner<S>, horizon: u64) -> Result<()> {
        self.build(horizon, child_seed(learner.seed, 0)).map(|fresh| *learner = fresh)
    }

    fn loss_range(&self) -> LossRange {
        self.fields.losses
    }

    /// A small class need not survive the checks' extreme losses.
    fn accepted_losses(&self) -> LossRange {
        if self.is_under_check { self.fields.losses } else { LossRange::ANY }
    }
}

impl<S: PythonSpace> Learner for OwnLearner<S>
where
    Owned<S>: Clone,
{
    type Decision = Decision<S>;
    type Context = Features;

    fn decide(&mut self, features: &Features) -> &Decision<S> {
        if self.turn.open() {
            self.decision = call(|py| {
                let (instance, method) = (self.instance.0.bind(py), intern!(py, "decide"));
                let answer = match self.takes_features {
                    true => {
                        instance.call_method1(method, (features.iter().copied().into_py_dict(py)?,))
                    }
                    false => instance.call_method0(method),
                }?;
                let class = || instance.get_type().name();
                match S::from_python(&answer) {
                    Ok(decision) if self.set.contains(decision.borrow()) => Ok(decision),
                    other => Err(value_error(format!(
                        "{}.decide returned {answer:?}, which is not in the decision set{}",
                        class()?,
                        other.err().map_or(String::new(), |cause| format!(": {}", cause.value(py))),
                    ))),
                }
            });
        }
        self.decision.borrow()
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, self.accepted)?;
        call(|py| self.instance.0.call_method1(py, intern!(py, "observe"), (loss,)).map(drop));
        Ok(())
    }
}
