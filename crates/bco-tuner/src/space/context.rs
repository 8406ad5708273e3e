use std::str::FromStr;

use bco_core::{Error, Result, Validate};
use serde::{Deserialize, Serialize};

use super::fields::{Field, check_name};
use super::knob::check_options;
use crate::strategy::Axis;

/// Something that is known before each round and is not the tuner's to set, such as the load.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Context {
    /// Any text without control characters.
    pub name: String,
    /// The values that it takes, or none if it is a number.
    pub options: Vec<String>,
}

impl Context {
    pub(crate) fn axis(&self) -> Axis {
        match self.options.len() {
            0 => Axis::Number,
            options => Axis::Choice { options },
        }
    }

    pub(super) fn field(&self) -> Field {
        Field { name: self.name.clone(), labels: self.options.clone(), is_whole: false }
    }
}

impl Validate for Context {
    fn validate(&self) -> Result<()> {
        check_name("a context's name", &self.name)?;
        if self.options.is_empty() {
            return Ok(());
        }
        check_options(&self.options)
            .map_err(|cause| Error::refused(format!("context {:?}: {cause}", self.name)))
    }
}

/// Reads `NAME` for a number, or `NAME=A,B,C`.
impl FromStr for Context {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, options) = match text.split_once('=') {
            Some((name, list)) => (name, list.split(',').map(|item| item.trim().into()).collect()),
            None => (text, Vec::new()),
        };
        Self { name: name.into(), options }.validated()
    }
}
