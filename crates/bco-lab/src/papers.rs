//! The experiments of the two papers. They are ordinary experiment files, embedded in the library.

use bco_registry::unknown;

use crate::{Error, Result};

/// The heading of the report on them.
pub const TITLE: &str = "Bandit optimisation with memory: the papers, measured";

macro_rules! embed {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../experiments/", $name, ".toml")))),+]
    };
}

/// The name and text of each, in the order of the report.
pub const EXPERIMENTS: &[(&str, &str)] = embed![
    "figure1",
    "figure2",
    "figure3-movielens",
    "figure3-criteo",
    "figure4",
    "learning-movielens",
    "learning-criteo",
    "learning-logistic",
    "learning-latest-small",
    "learning-terabyte",
    "frank-wolfe",
    "general-convex",
    "matrix-memory",
    "rates",
    "unknown-memory",
    "convex-switching",
    "phi-regret",
    "experts",
    "myopic-trap",
    "theorem1",
    "mimic",
    "known-memory",
    "lower-bound",
];

/// The experiments called `names`, or all of them if there are no names. A name such as `figure3` stands
/// for all that continue it after a hyphen.
pub fn select(names: &[impl AsRef<str>]) -> Result<Vec<(&'static str, &'static str)>> {
    let matches = |wanted: &str, name: &str| {
        let wanted = wanted.strip_suffix("-synthetic").unwrap_or(wanted);
        name.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    let wanted = || names.iter().map(AsRef::as_ref);
    if let Some(stray) =
        wanted().find(|wanted| !EXPERIMENTS.iter().any(|(name, _)| matches(wanted, name)))
    {
        return Err(Error::Refused(unknown(
            "experiment",
            stray,
            EXPERIMENTS.iter().map(|&(name, _)| name),
        )));
    }
    Ok(EXPERIMENTS
        .iter()
        .copied()
        .filter(|(name, _)| names.is_empty() || wanted().any(|wanted| matches(wanted, name)))
        .collect())
}
