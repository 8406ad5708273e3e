//! A recipe's parameters, declared once. Experiment files, `bco list` and Python read this declaration.

use crate::{Baseline, Error, Result};

/// The type of a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// True or false.
    Flag,
    /// A whole number, zero or more.
    Count,
    /// Any number.
    Number,
    /// One of these names.
    Choice(&'static [&'static str]),
}

/// The value of a parameter, with a variant for each [`Kind`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "the variants are those of `Kind`")]
pub enum Value<'a> {
    Flag(bool),
    Count(u64),
    Number(f64),
    Choice(&'a str),
}

/// One parameter of a recipe.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Parameter {
    /// The name of its field.
    pub name: &'static str,
    /// The field's docs. Those of one without a default value end in `Default: ` and a rule.
    pub docs: &'static str,
    /// Its type.
    pub kind: Kind,
    /// Its default, unless that is derived from the problem and the horizon.
    pub default: Option<Value<'static>>,
}

/// A type whose parameters can be listed, and set by name. [`with_parameters!`](crate::with_parameters)
/// implements it.
pub trait Parameters {
    /// The parameters, in the order of their fields.
    fn parameters() -> Vec<Parameter>;

    /// Sets one. Its range is checked when a learner is built.
    fn set(&mut self, name: &str, value: Value<'_>) -> Result<()>;
}

/// A type that the field of a parameter can have.
pub trait Field: Sized {
    /// The type of its values.
    const KIND: Kind;

    /// Its value, if it has one.
    fn to_value(&self) -> Option<Value<'static>>;

    /// The field with this value, or none if that is of another kind.
    fn from_value(value: Value<'_>) -> Option<Result<Self>>;
}

macro_rules! plain_fields {
    ($($type:ty: $kind:ident),+) => {$(
        impl Field for $type {
            const KIND: Kind = Kind::$kind;

            fn to_value(&self) -> Option<Value<'static>> {
                (*self).try_into().ok().map(Value::$kind)
            }

            fn from_value(value: Value<'_>) -> Option<Result<Self>> {
                let Value::$kind(value) = value else { return None };
                value.try_into().ok().map(Ok)
            }
        }
    )+};
}
plain_fields!(bool: Flag, u64: Count, usize: Count, f64: Number);

impl<T: Field> Field for Option<T> {
    const KIND: Kind = T::KIND;

    fn to_value(&self) -> Option<Value<'static>> {
        self.as_ref()?.to_value()
    }

    fn from_value(value: Value<'_>) -> Option<Result<Self>> {
        Some(T::from_value(value)?.map(Some))
    }
}

/// A baseline is given by its rate.
impl Field for Baseline {
    const KIND: Kind = Kind::Number;

    fn to_value(&self) -> Option<Value<'static>> {
        Some(Value::Number(self.rate()))
    }

    fn from_value(value: Value<'_>) -> Option<Result<Self>> {
        Some(f64::from_value(value)?.and_then(Self::running))
    }
}

#[doc(hidden)]
pub fn misfit(name: &str, value: Value<'_>) -> Error {
    Error::refused(format!("there is no parameter `{name}` that can be {value:?}"))
}

/// Defines a struct, and [`Parameters`] for the fields of its `parameters` block.
///
/// It also gives the struct a private `with_defaults`, which takes the other fields.
///
/// ```
/// use bco_core::parameter::{Parameters, Value};
///
/// bco_core::with_parameters! {
///     pub struct GreedyRecipe {
///         pub arms: usize,
///     }
///     parameters {
///         /// The chance of a random arm.
///         explore: f64 = 0.05,
///     }
/// }
///
/// let mut recipe = GreedyRecipe::with_defaults(3);
/// assert_eq!(GreedyRecipe::parameters()[0].default, Some(Value::Number(recipe.explore)));
/// recipe.set("explore", Value::Number(0.2))?;
/// assert_eq!(recipe.explore, 0.2);
/// assert!(recipe.set("arms", Value::Count(4)).is_err());
/// # Ok::<(), bco_core::Error>(())
/// ```
#[macro_export]
macro_rules! with_parameters {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(<$($generic:ident $(= $usual:ty)?),+>)? {
            $($(#[$given_attribute:meta])* pub $given:ident: $given_type:ty,)*
        }
        parameters {
            $($(#[doc = $docs:literal])+ $field:ident: $type:ty = $default:expr,)+
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name $(<$($generic $(= $usual)?),+>)? {
            $($(#[$given_attribute])* pub $given: $given_type,)*
            $($(#[doc = $docs])+ pub $field: $type,)+
        }

        impl $(<$($generic),+>)? $name $(<$($generic),+>)? {
            fn with_defaults($($given: $given_type),*) -> Self {
                Self { $($given,)* $($field: $default,)+ }
            }
        }

        impl $(<$($generic),+>)? $crate::parameter::Parameters for $name $(<$($generic),+>)? {
            fn parameters() -> Vec<$crate::parameter::Parameter> {
                vec![$($crate::parameter::Parameter {
                    name: stringify!($field),
                    docs: concat!($($docs),+).trim(),
                    kind: <$type as $crate::parameter::Field>::KIND,
                    default: <$type as $crate::parameter::Field>::to_value(&$default),
                }),+]
            }

            fn set(&mut self, name: &str, value: $crate::parameter::Value<'_>) -> $crate::Result<()> {
                let misfit = || $crate::parameter::misfit(name, value);
                match name {
                    $(stringify!($field) => {
                        self.$field = $crate::parameter::Field::from_value(value).ok_or_else(misfit)??;
                    })+
                    _ => return Err(misfit()),
                }
                Ok(())
            }
        }
    };
}

/// Names the variants of an enum, so that a parameter can have it as its type.
#[macro_export]
macro_rules! choice_names {
    ($type:ty { $($variant:ident: $name:literal),+ $(,)? }) => {
        impl $crate::parameter::Field for $type {
            const KIND: $crate::parameter::Kind = $crate::parameter::Kind::Choice(&[$($name),+]);

            fn to_value(&self) -> Option<$crate::parameter::Value<'static>> {
                Some($crate::parameter::Value::Choice(match self {
                    $(Self::$variant => $name),+
                }))
            }

            fn from_value(value: $crate::parameter::Value<'_>) -> Option<$crate::Result<Self>> {
                match value {
                    $($crate::parameter::Value::Choice($name) => Some(Ok(Self::$variant)),)+
                    _ => None,
                }
            }
        }
    };
}
