use std::fmt::{self, Display};
use std::iter::zip;
use std::marker::PhantomData;
use std::sync::Arc;

use bco_core::Result;
use bco_core::parameter::Parameters;
use bco_memory::Memory;
use toml::Value;

use crate::parameter::to_declared;
use crate::{Fallback, Inputs, Kind, Parameter, ParameterType};

/// The one description of a learner, adversary or other part of an experiment. The file's checks, the
/// list of components and the starter file all come from it. It displays as in `bco list`.
#[derive(Clone)]
pub struct Component {
    name: String,
    summary: String,
    guarantee: Option<String>,
    parameters: Vec<Parameter>,
    implied: Option<Arc<Imply>>,
}

type Imply = dyn Fn(&Inputs, &Arguments) -> Result<Implied> + Send + Sync;

/// What follows from an adversary's parameters, so that a file need not say it.
#[derive(Debug, Clone, Default)]
pub struct Implied {
    /// The set's dimension, or its number of arms.
    pub size: Option<usize>,
    /// The horizon.
    pub rounds: Option<u64>,
    /// The memory that learners are told of.
    pub memory: Option<Memory>,
    /// Whether every draw is the same.
    pub ignores_seed: bool,
}

type Reader<T> = dyn Fn(Option<&Value>) -> Option<T> + Send + Sync;

/// A handle on one parameter of a [`Component`], with which its builder gets the value from [`Arguments`].
pub struct Key<T> {
    index: usize,
    read: Arc<Reader<T>>,
}

/// A handle on all the [`Parameters`] of the type `T`, with which a builder [applies](Arguments::apply) them.
pub struct Keys<T> {
    first: usize,
    declared: Vec<bco_core::parameter::Parameter>,
    target: PhantomData<fn(T)>,
}

impl Component {
    /// A component called `name` in experiment files, with a one-line `summary`.
    pub fn new(name: impl Into<String>, summary: impl Into<String>) -> Self {
        let (name, summary) = (name.into(), summary.into());
        Self { name, summary, guarantee: None, parameters: Vec::new(), implied: None }
    }

    /// Adds what is proved about it, with the assumptions.
    pub fn guarantee(self, guarantee: impl Into<String>) -> Self {
        Self { guarantee: Some(guarantee.into()), ..self }
    }

    /// For an adversary: adds the function that says what its arguments imply for the rest of the game.
    pub fn implying(
        self,
        imply: impl Fn(&Inputs, &Arguments) -> Result<Implied> + Send + Sync + 'static,
    ) -> Self {
        Self { implied: Some(Arc::new(imply)), ..self }
    }

    /// Declares every parameter of a recipe that [`bco_core::with_parameters!`] defined.
    pub fn parameters_of<T: Parameters>(&mut self) -> Keys<T> {
        let keys =
            Keys { first: self.parameters.len(), declared: T::parameters(), target: PhantomData };
        self.parameters.extend(keys.declared.iter().copied().map(Parameter::from));
        keys
    }

    /// Declares a parameter that the file must give.
    pub fn required<T: ParameterType>(&mut self, name: &str, help: &str) -> Key<T> {
        self.declare(name, help, Kind::of::<T>(), Fallback::Required, |value| T::read(value?))
    }

    /// Declares a parameter with a default value.
    pub fn parameter<T>(&mut self, name: &str, default: T, help: &str) -> Key<T>
    where
        T: ParameterType + serde::Serialize,
    {
        let fallback = Value::try_from(default).map_or(Fallback::Required, Fallback::Value);
        self.declare(name, help, Kind::of::<T>(), fallback, |value| T::read(value?))
    }

    /// Declares a parameter that the builder works out when it is left out; `derived` says how.
    pub fn optional<T: ParameterType>(
        &mut self,
        name: &str,
        derived: &str,
        help: &str,
    ) -> Key<Option<T>> {
        let fallback = Fallback::Derived(derived.to_owned());
        self.declare(name, help, Kind::of::<T>(), fallback, |value| Some(value.and_then(T::read)))
    }

    /// Declares a parameter that names one of `choices`. The first is the default.
    pub fn choice<T: Clone + Send + Sync + 'static>(
        &mut self,
        name: &str,
        choices: &[(&'static str, T)],
        help: &str,
    ) -> Key<T> {
        let first = choices.first().map(|&(name, _)| Fallback::Value(name.into()));
        let (kind, choose) = chooser(choices);
        self.declare(name, help, kind, first.unwrap_or(Fallback::Required), choose)
    }

    /// Declares a parameter that names one of `choices`, or is left to the builder; `derived` says how.
    pub fn optional_choice<T: Clone + Send + Sync + 'static>(
        &mut self,
        name: &str,
        choices: &[(&'static str, T)],
        derived: &str,
        help: &str,
    ) -> Key<Option<T>> {
        let (kind, choose) = chooser(choices);
        self.declare(name, help, kind, Fallback::Derived(derived.to_owned()), move |value| {
            Some(choose(value))
        })
    }

    /// Declares a parameter whose type is known only at run time. [`written`](Self::written) gives its value.
    pub fn add_parameter(&mut self, parameter: Parameter) {
        self.parameters.push(parameter);
    }

    fn declare<T>(
        &mut self,
        name: &str,
        help: &str,
        kind: Kind,
        fallback: Fallback,
        read: impl Fn(Option<&Value>) -> Option<T> + Send + Sync + 'static,
    ) -> Key<T> {
        self.add_parameter(Parameter {
            name: name.to_owned(),
            help: help.to_owned(),
            kind,
            fallback,
        });
        Key { index: self.parameters.len() - 1, read: Arc::new(read) }
    }

    /// Its name in experiment files.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is, in a line.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Its parameters.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The names of its parameters.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    /// What these `arguments` imply for the rest of the game.
    pub fn implied(&self, inputs: &Inputs, arguments: &Arguments) -> Result<Implied> {
        self.implied.as_ref().map_or(Ok(Implied::default()), |imply| imply(inputs, arguments))
    }

    /// The keys and values that give `arguments`.
    pub fn written(&self, arguments: &Arguments) -> toml::Table {
        zip(self.keys(), &arguments.0)
            .filter_map(|(key, value)| Some((key.to_owned(), value.clone()?)))
            .collect()
    }
}

fn chooser<T: Clone + Send + Sync + 'static>(
    choices: &[(&'static str, T)],
) -> (Kind, impl Fn(Option<&Value>) -> Option<T> + Send + Sync + use<T>) {
    let choices = choices.to_vec();
    (Kind::Choice(choices.iter().map(|&(name, _)| name).collect()), move |value: Option<&Value>| {
        let chosen = value?.as_str()?;
        choices.iter().find(|(name, _)| *name == chosen).map(|(_, choice)| choice.clone())
    })
}

impl Display for Component {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "  {}", self.summary)?;
        if let Some(guarantee) = &self.guarantee {
            writeln!(out, "  Guarantee: {guarantee}")?;
        }
        let width = self.keys().map(str::len).max().unwrap_or(0);
        self.parameters.iter().try_for_each(|Parameter { name, help, kind, fallback }| {
            writeln!(out, "    {name:width$}  {help} [{}; {fallback}]", kind.words())
        })
    }
}

impl fmt::Debug for Component {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n{self}", self.name)
    }
}

/// The checked values of a component's parameters at one point of a sweep.
#[derive(Debug, Clone, PartialEq)]
pub struct Arguments(pub(crate) Vec<Option<Value>>);

impl Arguments {
    /// The value of a parameter.
    ///
    /// # Panics
    ///
    /// If `key` was declared on another component.
    pub fn get<T>(&self, key: &Key<T>) -> T {
        (key.read)(self.0[key.index].as_ref())
            .expect("the key belongs to the component being built")
    }

    /// `target` with each of its parameters that has a value here set to that.
    pub fn apply<T: Parameters>(&self, keys: &Keys<T>, mut target: T) -> Result<T> {
        for (parameter, value) in zip(&keys.declared, self.0.iter().skip(keys.first)) {
            if let Some(value) = value.as_ref().and_then(|value| to_declared(parameter.kind, value))
            {
                target.set(parameter.name, value)?;
            }
        }
        Ok(target)
    }
}
