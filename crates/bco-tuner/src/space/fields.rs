//! Names and values as users see them, to and from rows of numbers.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::iter::zip;
use std::ops::Index;
use std::sync::Arc;

use bco_core::{Error, Result};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::knob::INTEGER_LIMIT;

/// The longest name of a knob, option, metric, context or replica, in bytes.
pub const NAME_LIMIT: usize = 256;

pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    if !(1..=NAME_LIMIT).contains(&name.len()) {
        let length = name.len();
        Err(Error::refused(format!("{what} must have 1 to {NAME_LIMIT} bytes, but has {length}")))
    } else if name.contains(char::is_control) {
        Err(Error::refused(format!("{what}, {name:?}, holds a control character")))
    } else {
        Ok(())
    }
}

/// The value of a knob or of a context. Where a number is wanted, text that spells one will do.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A value of a knob that takes only whole numbers.
    Integer(i64),
    /// Any other number.
    Number(f64),
    /// An option of a choice.
    Text(String),
}

impl Value {
    /// The number that it is or spells.
    pub fn number(&self) -> Result<f64> {
        match self {
            Self::Integer(number) => Ok(*number as f64),
            Self::Number(number) => Ok(*number),
            Self::Text(text) => text.trim().parse().map_err(|_| {
                Error::refused(format!("{:?} is not a number", format!("{text:.80}")))
            }),
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Scalar;
        impl Visitor<'_> for Scalar {
            type Value = Value;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a number or a string")
            }
            fn visit_i64<E: de::Error>(self, number: i64) -> Result<Value, E> {
                Ok(Value::Integer(number))
            }
            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
                Ok(number.try_into().map_or(Value::Number(number as f64), Value::Integer))
            }
            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
                Ok(number.into())
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
                Ok(text.into())
            }
        }
        input.deserialize_any(Scalar)
    }
}

/// A knob or a context, as far as reading and writing its values goes.
#[derive(Debug)]
pub(crate) struct Field {
    pub name: String,
    /// The options of a choice, followed by any that were withdrawn. Its number indexes them.
    pub labels: Vec<String>,
    pub is_whole: bool,
}

impl Field {
    /// NaN stands for no value.
    pub fn value(&self, number: f64) -> Option<Value> {
        if number.is_nan() {
            None
        } else if !self.labels.is_empty() {
            self.labels.get(number as usize).cloned().map(Value::Text)
        } else if self.is_whole && number.fract() == 0.0 && number.abs() <= INTEGER_LIMIT {
            Some(Value::Integer(number as i64))
        } else {
            Some(Value::Number(number))
        }
    }

    pub fn number(&self, value: &Value) -> Result<f64> {
        if self.labels.is_empty() {
            return bco_core::check::number("the value", value.number()?);
        }
        let text = value.to_string();
        let index = self.labels.iter().position(|label| *label == text);
        index.map(|index| index as f64).ok_or_else(|| {
            let options = self.labels.join(", ");
            Error::refused(format!("{:?} is not one of {options:.400}", format!("{text:.80}")))
        })
    }
}

/// All the knobs, or all the contexts.
#[derive(Debug)]
pub(crate) struct Fields {
    /// What a message calls one of them.
    noun: &'static str,
    pub list: Vec<Field>,
    places: HashMap<String, usize>,
}

impl Fields {
    pub fn new(noun: &'static str, list: Vec<Field>) -> Result<Arc<Self>> {
        let mut places = HashMap::with_capacity(list.len());
        for (place, Field { name, .. }) in list.iter().enumerate() {
            if places.insert(name.clone(), place).is_some() {
                return Err(Error::refused(format!("duplicate {noun} name {name:?}")));
            }
        }
        Ok(Arc::new(Self { noun, list, places }))
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    pub fn place(&self, name: &str) -> Result<usize> {
        let unknown = || Error::refused(format!("there is no {} named {name:?}", self.noun));
        self.find(name).ok_or_else(unknown)
    }

    /// The place and the number of a named value.
    pub fn read(&self, name: &str, value: &Value) -> Result<(usize, f64)> {
        // NAME=VALUE is split at its last sign, which is the wrong one if an option holds it.
        if let (None, Some((choice, head))) = (self.find(name), name.split_once('='))
            && self.find(choice).is_some()
        {
            return self.read(choice, &Value::Text(format!("{head}={value}")));
        }
        let place = self.place(name)?;
        let refuse = |cause| Error::refused(format!("{} {name:?}: {cause}", self.noun));
        Ok((place, self.list[place].number(value).map_err(refuse)?))
    }

    /// [`read`](Self::read) for several values, no two of one name.
    pub fn read_all(&self, values: &[(String, Value)]) -> Result<Vec<(usize, f64)>> {
        let read = values.iter().map(|(name, value)| self.read(name, value));
        let mut numbers = read.collect::<Result<Vec<_>>>()?;
        numbers.sort_by_key(|&(place, _)| place);
        if let Some(pair) = numbers.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let name = &self.list[pair[0].0].name;
            return Err(Error::refused(format!("{} {name:?} is given two values", self.noun)));
        }
        Ok(numbers)
    }

    pub fn named(self: &Arc<Self>, numbers: Vec<f64>) -> Named {
        Named { fields: Arc::clone(self), numbers }
    }

    /// Amounts in the fields' units, which need not be whole.
    pub fn amounts(&self, numbers: Vec<f64>) -> Named {
        let plain =
            |field: &Field| Field { name: field.name.clone(), labels: Vec::new(), is_whole: false };
        let list = self.list.iter().map(plain).collect();
        Arc::new(Self { noun: self.noun, list, places: self.places.clone() }).named(numbers)
    }
}

/// A value for each knob, or for each context. It is serialised as a map, in their order.
#[derive(Clone)]
pub struct Named {
    fields: Arc<Fields>,
    numbers: Vec<f64>,
}

impl Named {
    pub(crate) fn numbers(&self) -> &[f64] {
        &self.numbers
    }

    /// The value of this name, if there is one.
    pub fn get(&self, name: &str) -> Option<Value> {
        let place = self.fields.find(name)?;
        self.fields.list[place].value(self.numbers[place])
    }

    /// Each name with its value.
    pub fn values(&self) -> impl Iterator<Item = (&str, Value)> {
        zip(&self.fields.list, &self.numbers)
            .filter_map(|(field, &number)| Some((field.name.as_str(), field.value(number)?)))
    }

    /// Each name with its number. That of a choice is the index of its option.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        zip(&self.fields.list, &self.numbers).map(|(field, &number)| (field.name.as_str(), number))
    }
}

/// Looks a number up as [`iter`](Named::iter) gives it, and panics if there is no such name.
impl Index<&str> for Named {
    type Output = f64;

    fn index(&self, name: &str) -> &f64 {
        &self.numbers[self.fields.place(name).unwrap_or_else(|error| panic!("{error}"))]
    }
}

impl PartialEq for Named {
    fn eq(&self, other: &Self) -> bool {
        self.values().eq(other.values())
    }
}

impl fmt::Debug for Named {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_map().entries(self.values()).finish()
    }
}

impl Serialize for Named {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.values())
    }
}
