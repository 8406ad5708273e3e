//! What an experiment measures and how it is shown: all that a report needs besides the results.

use bco_core::{LossRange, RegretBound};
use bco_game::Checkpoints;
use serde::{Deserialize, Serialize};

use crate::analysis::Claim;

pub(crate) const MEAN_LOSS: &str = "mean_loss";
pub(crate) const SHARE_OUTSIDE: &str = "share_outside";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub name: String,
    pub title: String,
    pub description: String,
    /// Where each data set came from.
    pub origins: Vec<String>,
    pub seed: u64,
    pub checkpoints: usize,
    pub log_x: bool,
    pub log_y: bool,
    pub save_rounds: bool,
    pub series: Vec<SeriesOutline>,
    pub claims: Vec<Claim>,
    /// An experiment file that gives the same runs, with no sweep or default left to work out.
    pub resolved: String,
    /// Everything that decides the runs' results, and nothing that only changes how they are shown.
    pub identity: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SeriesOutline {
    pub label: String,
    pub panel: String,
    /// The regrets, the mean loss, then any share of plays outside the set. The first is the one by
    /// which series are compared.
    pub metrics: Vec<String>,
    pub horizons: Vec<u64>,
    /// The bound at each horizon, if it is shown.
    pub bounds: Vec<Bound>,
    pub seeds: u64,
    pub repeats: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bound {
    pub value: f64,
    pub exponent: f64,
    pub log_power: f64,
    pub is_proved: bool,
    /// Whether it allows the whole range of the losses to be lost in every round.
    pub is_vacuous: bool,
}

impl Bound {
    pub fn new(bound: RegretBound, losses: LossRange, horizon: u64) -> Self {
        let RegretBound { value, exponent, log_power, proved, .. } = bound;
        let is_vacuous = value >= RegretBound::trivial(losses, horizon).value;
        Self { value, exponent, log_power, is_proved: proved, is_vacuous }
    }
}

/// One series at one horizon against one draw of its adversary.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Job {
    pub series: usize,
    pub horizon: u64,
    pub draw: u64,
}

impl SeriesOutline {
    pub fn has_rate(&self) -> bool {
        self.horizons.len() > 1
    }

    pub fn regrets(&self) -> &[String] {
        self.metrics.split(|metric| metric == MEAN_LOSS).next().unwrap_or_default()
    }

    pub fn may_play_outside(&self) -> bool {
        self.metrics.iter().any(|metric| metric == SHARE_OUTSIDE)
    }

    /// The same series as it plays while it is tuned: on `seeds` draws, at its longest horizon.
    pub fn tried_on(&self, seeds: u64) -> Self {
        let horizons = Vec::from_iter(self.horizons.last().copied());
        Self { horizons, bounds: Vec::new(), seeds, ..self.clone() }
    }

    pub fn has_proved_bound(&self) -> bool {
        self.bounds.iter().all(|bound| bound.is_proved)
    }

    pub fn jobs(&self) -> usize {
        self.horizons.len() * self.seeds as usize
    }
}

impl Outline {
    /// Every job, in the order in which their results are kept.
    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        self.series.iter().enumerate().flat_map(|(series, outline)| {
            let draws =
                move |&horizon| (0..outline.seeds).map(move |draw| Job { series, horizon, draw });
            outline.horizons.iter().flat_map(draws)
        })
    }

    /// The resolved file.
    pub fn file(&self) -> toml::Table {
        self.resolved.parse().unwrap_or_default()
    }

    /// The `[[learner]]` table of each series, from the resolved file.
    pub fn tables(&self) -> Vec<toml::Table> {
        self.file().remove("learner").and_then(|tables| tables.try_into().ok()).unwrap_or_default()
    }

    pub fn rounds(&self, job: Job) -> u64 {
        job.horizon * self.series[job.series].repeats
    }

    /// Whether the plots show final values against the horizon, rather than curves over the rounds.
    pub fn has_rates(&self) -> bool {
        self.series.iter().any(SeriesOutline::has_rate)
    }

    pub fn checkpoints(&self, horizon: u64) -> bco_core::Result<Checkpoints> {
        match (self.has_rates(), self.log_x) {
            (true, _) => Checkpoints::last(horizon),
            (false, true) => Checkpoints::geometric(horizon, self.checkpoints),
            (false, false) => Checkpoints::even(horizon, self.checkpoints),
        }
    }

    /// A short name for [`identity`](Self::identity), for files.
    pub fn fingerprint(&self) -> String {
        format!("{:08x}", crc32fast::hash(self.identity.as_bytes()))
    }
}

impl Outline {
    /// Where a job's rounds are saved, within the output folder.
    pub fn rounds_file(&self, Job { series, horizon, draw }: Job) -> String {
        format!(
            "rounds-{}/series{}-horizon{horizon}-draw{draw}.parquet",
            self.fingerprint(),
            series + 1
        )
    }
}

/// The swept parameters of the series that a resolved `table` gives, each with its value.
pub(crate) fn swept(table: &toml::Table) -> impl Iterator<Item = (&String, &toml::Value)> {
    table.get("swept").and_then(toml::Value::as_table).into_iter().flatten()
}

/// A swept value as it stands in a label, such as `rho=0.5`.
pub(crate) fn swept_word(name: &str, value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => format!("{name}={text}"),
        // A computed grid holds numbers such as 0.30000000000000004.
        &toml::Value::Float(number) => {
            format!(
                "{name}={}",
                toml::Value::Float(format!("{number:.12e}").parse().unwrap_or(number))
            )
        }
        other => format!("{name}={other}"),
    }
}

/// `label` without `words`, which it may hold between spaces.
pub(crate) fn without_words(label: &str, words: &str) -> String {
    match format!(" {label} ").rsplit_once(&format!(" {words} ")) {
        Some((before, after)) => format!("{before} {after}").trim().to_owned(),
        None => label.to_owned(),
    }
}
