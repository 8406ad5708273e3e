//! The parameters of a component, and the values that they accept.

use std::fmt;
use std::path::PathBuf;

use bco_core::parameter as declared;
use toml::Value;

use crate::unknown;

/// One parameter of a [`Component`](crate::Component).
#[derive(Debug, Clone)]
pub struct Parameter {
    /// Its key in a file.
    pub name: String,
    /// What it means.
    pub help: String,
    /// What it accepts.
    pub kind: Kind,
    /// What it is when it is left out.
    pub fallback: Fallback,
}

/// The values that a [`Parameter`] accepts.
#[derive(Debug, Clone)]
#[expect(missing_docs, reason = "the fields are the items of `ParameterType`")]
pub enum Kind {
    /// Those of a [`ParameterType`].
    Typed { words: &'static str, depth: usize, is_path: bool, accepts: fn(&Value) -> bool },
    /// One of these names.
    Choice(Vec<&'static str>),
}

/// What a [`Parameter`] is when it is left out.
#[derive(Debug, Clone)]
pub enum Fallback {
    /// It must be given.
    Required,
    /// This value.
    Value(Value),
    /// The component works it out, by this rule.
    Derived(String),
}

impl fmt::Display for Fallback {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Required => out.write_str("required"),
            Self::Value(value) => write!(out, "default {value}"),
            Self::Derived(rule) => write!(out, "default: {rule}"),
        }
    }
}

impl Kind {
    /// The values of `T`.
    pub fn of<T: ParameterType>() -> Self {
        let accepts = |value: &Value| T::read(value).is_some();
        Self::Typed { words: T::WORDS, depth: T::DEPTH, is_path: T::IS_PATH, accepts }
    }

    /// How deeply lists nest in one value. A list deeper than that is a sweep.
    pub(crate) fn depth(&self) -> usize {
        if let Self::Typed { depth, .. } = self { *depth } else { 0 }
    }

    /// The type in words, or the choices.
    pub fn words(&self) -> String {
        match self {
            Self::Typed { words, .. } => (*words).to_owned(),
            Self::Choice(names) => names.join(" | "),
        }
    }

    pub(crate) fn check(&self, name: &str, value: &Value) -> Result<(), String> {
        let negated = value.as_integer().map(|whole| Value::from(whole.saturating_neg()));
        match (self, value.as_str()) {
            (Self::Typed { accepts, .. }, _) if accepts(value) => Ok(()),
            (Self::Choice(names), Some(text)) if names.contains(&text) => Ok(()),
            (Self::Choice(names), Some(text)) => Err(unknown(name, text, names.iter().copied())),
            (Self::Typed { accepts, .. }, _) if negated.as_ref().is_some_and(accepts) => {
                Err(format!("`{name}` must not be negative"))
            }
            _ => {
                Err(format!("`{name}` must be {}, but is {:.60}", self.words(), value.to_string()))
            }
        }
    }
}

impl From<declared::Parameter> for Parameter {
    fn from(declared::Parameter { name, docs, kind, default }: declared::Parameter) -> Self {
        let (help, rule) = docs.split_once(" Default: ").unwrap_or((docs, "none"));
        let kind = match kind {
            declared::Kind::Flag => Kind::of::<bool>(),
            declared::Kind::Count => Kind::of::<u64>(),
            declared::Kind::Number => Kind::of::<f64>(),
            declared::Kind::Choice(names) => Kind::Choice(names.to_vec()),
        };
        let fallback = match default {
            None => Fallback::Derived(rule.trim_end_matches('.').to_owned()),
            Some(declared::Value::Flag(flag)) => Fallback::Value(flag.into()),
            Some(declared::Value::Count(count)) => Fallback::Value((count as i64).into()),
            Some(declared::Value::Number(number)) => Fallback::Value(number.into()),
            Some(declared::Value::Choice(name)) => Fallback::Value(name.into()),
        };
        Self { name: name.to_owned(), help: help.to_owned(), kind, fallback }
    }
}

/// A checked `value` as a recipe takes it.
pub(crate) fn to_declared(kind: declared::Kind, value: &Value) -> Option<declared::Value<'_>> {
    match kind {
        declared::Kind::Flag => bool::read(value).map(declared::Value::Flag),
        declared::Kind::Count => u64::read(value).map(declared::Value::Count),
        declared::Kind::Number => f64::read(value).map(declared::Value::Number),
        declared::Kind::Choice(_) => value.as_str().map(declared::Value::Choice),
    }
}

/// A type that a parameter can have: `f64`, `u64`, `usize`, `bool`, `String`, `PathBuf`, a list of texts, or lists
/// of numbers nested up to three deep.
pub trait ParameterType: Sized + 'static {
    /// The type in words, as in "must be a number".
    const WORDS: &'static str;
    /// How deeply lists nest in one value.
    const DEPTH: usize = 0;

    /// The words for lists of it, from one deep to three.
    const LIST_WORDS: [&'static str; 3] =
        ["a list of numbers", "a matrix (a list of rows)", "a list of matrices"];
    /// Whether it is a path, which a file gives from its own folder.
    const IS_PATH: bool = false;

    /// The value, if it has this type.
    fn read(value: &Value) -> Option<Self>;
}

impl ParameterType for f64 {
    const WORDS: &'static str = "a number";

    fn read(value: &Value) -> Option<Self> {
        value
            .as_float()
            .or(value.as_integer().map(|whole| whole as f64))
            .filter(|number| number.is_finite())
    }
}

impl ParameterType for u64 {
    const WORDS: &'static str = "a whole number";

    fn read(value: &Value) -> Option<Self> {
        // People write a million rounds as 1e6, which TOML takes for a float.
        let written_as_float = |number: &f64| number.fract() == 0.0 && (0.0..9e18).contains(number);
        value
            .as_integer()
            .or(value.as_float().filter(written_as_float).map(|number| number as i64))?
            .try_into()
            .ok()
    }
}

impl ParameterType for usize {
    const WORDS: &'static str = u64::WORDS;

    fn read(value: &Value) -> Option<Self> {
        u64::read(value)?.try_into().ok()
    }
}

impl ParameterType for bool {
    const WORDS: &'static str = "true or false";

    fn read(value: &Value) -> Option<Self> {
        value.as_bool()
    }
}

impl ParameterType for String {
    const WORDS: &'static str = "text";
    const LIST_WORDS: [&'static str; 3] = ["a list of names"; 3];

    fn read(value: &Value) -> Option<Self> {
        value.as_str().map(str::to_owned)
    }
}

impl ParameterType for PathBuf {
    const WORDS: &'static str = "a path";
    const IS_PATH: bool = true;

    fn read(value: &Value) -> Option<Self> {
        value.as_str().map(Self::from)
    }
}

impl<T: ParameterType> ParameterType for Vec<T> {
    const WORDS: &'static str = T::LIST_WORDS[T::DEPTH];
    const DEPTH: usize = T::DEPTH + 1;

    fn read(value: &Value) -> Option<Self> {
        value.as_array()?.iter().map(T::read).collect()
    }
}
