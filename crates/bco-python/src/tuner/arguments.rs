//! The arguments of `bco.Tuner`, as the library takes them.

use bco_tuner::{Context, Edit, Kind, Knob, Named, Settings, Value};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::value_error;

/// A dict from names to numbers or options, in its own order.
pub struct Values(pub Vec<(String, Value)>);

impl<'py> FromPyObject<'_, 'py> for Values {
    type Error = PyErr;

    fn extract(dict: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let entry = |(name, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
            let value = if value.is_instance_of::<PyString>() {
                Value::Text(value.extract()?)
            } else {
                value.extract::<f64>()?.into()
            };
            Ok((name.extract()?, value))
        };
        dict.cast::<PyDict>()?.iter().map(entry).collect::<PyResult<_>>().map(Self)
    }
}

impl Values {
    pub fn numbers(self) -> PyResult<Vec<(String, f64)>> {
        self.0
            .into_iter()
            .map(|(name, value)| Ok((name, value.number().map_err(value_error)?)))
            .collect()
    }
}

pub fn to_dict<'py>(py: Python<'py>, named: &Named) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for (name, value) in named.values() {
        match value {
            Value::Integer(whole) => dict.set_item(name, whole),
            Value::Number(number) => dict.set_item(name, number),
            Value::Text(option) => dict.set_item(name, option),
        }?;
    }
    Ok(dict)
}

#[derive(FromPyObject)]
enum KnobValues {
    #[pyo3(from_item_all)]
    Range { low: f64, high: f64, log: bool, integer: bool, step: Option<f64> },
    #[pyo3(from_item_all)]
    List { options: Vec<f64> },
    #[pyo3(from_item_all)]
    Choice { options: Vec<String> },
}

impl KnobValues {
    fn named(self, name: String) -> Knob {
        match self {
            Self::Range { low, high, log, integer, step } => Knob {
                log,
                integer,
                kind: step.map_or(Kind::Range, Kind::Step),
                ..Knob::new(name, low, high)
            },
            Self::List { options } => Knob::list(name, options),
            Self::Choice { options } => Knob::choice(name, options),
        }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Changes {
    knobs: Vec<(String, KnobValues)>,
    start: Values,
    max_move: Values,
    freeze: Values,
    thaw: Vec<String>,
    require: Vec<String>,
    drop_require: Vec<String>,
    limits: Vec<String>,
    drop_limits: Vec<String>,
    memory: Option<String>,
    horizon: Option<u64>,
    period: Option<f64>,
}

impl Changes {
    pub fn edit(self) -> PyResult<Edit> {
        let Self {
            knobs,
            start,
            max_move,
            freeze,
            thaw,
            require,
            drop_require,
            limits,
            drop_limits,
            memory,
            horizon,
            period,
        } = self;
        Ok(Edit {
            knobs: knobs.into_iter().map(|(name, values)| values.named(name)).collect(),
            start: start.0,
            max_move: max_move.numbers()?,
            freeze: freeze.0,
            thaw,
            require,
            drop_require,
            limits: limits
                .iter()
                .map(|limit| limit.parse().map_err(value_error))
                .collect::<PyResult<_>>()?,
            drop_limits,
            memory: memory.map(|memory| memory.parse().map_err(value_error)).transpose()?,
            horizon,
            period,
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Setup {
    changes: Changes,
    /// Each as the command takes it, or its name with its options.
    context: Vec<(String, Option<Vec<String>>)>,
    seed: u64,
    maximize: bool,
}

impl Setup {
    pub fn settings(self) -> PyResult<Settings> {
        let context = self.context.into_iter().map(|(name, options)| match options {
            Some(options) => Ok(Context { name, options }),
            None => name.parse().map_err(value_error),
        });
        let bare = Settings {
            context: context.collect::<PyResult<_>>()?,
            seed: self.seed,
            maximize: self.maximize,
            ..Settings::default()
        };
        bare.edited(&self.changes.edit()?).map_err(value_error)
    }
}
