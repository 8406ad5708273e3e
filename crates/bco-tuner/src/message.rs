//! What a tuner is asked and told in a round. The serialised forms are those of `bco tune`.

use std::collections::BTreeMap;
use std::str::FromStr;

use bco_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::{Named, Value};

/// For whom and when a setting is wanted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Request {
    /// The value of each context. A round that is asked for again needs none.
    pub context: Vec<(String, Value)>,
    /// The copy of the system, if there are several. Each has its own open round and memory.
    pub replica: Option<String>,
    /// Whether to open a new round even though the last one is still waiting for its report.
    pub advance: bool,
}

/// Reads a line such as `{"context":{"load":1430}}`.
impl FromStr for Request {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = r#"a line such as {"context":{"load":1430}}"#)]
        struct Line {
            context: BTreeMap<String, Value>,
        }
        let Line { context } = from_json(line)?;
        Ok(Self { context: context.into_iter().collect(), ..Self::default() })
    }
}

/// The setting to apply in a round.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Ask {
    /// The round, counted from 1 over all replicas.
    pub round: u64,
    /// The value of each knob.
    pub decision: Named,
}

/// How a round went. The default says that nothing was measured.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// The number measured, or none if there was no measurement.
    pub loss: Option<f64>,
    /// Whether the setting broke the system. There is then no loss.
    pub failed: bool,
    /// Other numbers measured. With a loss, each one that has a limit must be here.
    pub metrics: Vec<(String, f64)>,
    /// The knobs that were not set as asked, by name, with the values that they really had.
    pub applied: Vec<(String, Value)>,
    /// The round that this is about. With it, sending the report twice does no harm.
    pub round: Option<u64>,
    /// The replica that this is about.
    pub replica: Option<String>,
}

impl Report {
    /// The report that the setting broke the system.
    pub fn failure() -> Self {
        Self { failed: true, ..Self::default() }
    }
}

impl From<f64> for Report {
    fn from(loss: f64) -> Self {
        Self { loss: Some(loss), ..Self::default() }
    }
}

/// Reads a number, `skip`, `fail`, or JSON such as `{"loss":0.5,"metrics":{"p99":180},"applied":{"n":3}}`.
impl FromStr for Report {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        /// The loss must be there, if only as `null`.
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Line {
            #[serde(deserialize_with = "Option::deserialize")]
            loss: Option<f64>,
            #[serde(default)]
            failed: bool,
            #[serde(default)]
            metrics: BTreeMap<String, f64>,
            #[serde(default)]
            applied: BTreeMap<String, Value>,
        }
        match line.trim() {
            "skip" => Ok(Self::default()),
            "fail" => Ok(Self::failure()),
            json if json.starts_with('{') => {
                let Line { loss, failed, metrics, applied } = from_json(json)?;
                let (metrics, applied) = (Vec::from_iter(metrics), Vec::from_iter(applied));
                Ok(Self { loss, failed, metrics, applied, ..Self::default() })
            }
            loss => Value::from(loss).number().map(Self::from).map_err(|cause| {
                Error::refused(format!("{cause}; use `skip` for a round with no measurement"))
            }),
        }
    }
}

fn from_json<'a, T: Deserialize<'a>>(line: &'a str) -> Result<T> {
    serde_json::from_str(line)
        .map_err(|cause| Error::refused(format!("{:.300}", cause.to_string())))
}

/// What became of a report or an undo that was not refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Receipt {
    /// It is in the ledger.
    Recorded,
    /// Its round had ended so already, and nothing changed.
    Repeated,
}
