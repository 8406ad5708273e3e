use bco_game::{Outcome, Stopped};
use serde::{Deserialize, Serialize};

use crate::Estimate;
use crate::outline::{Outline, SeriesOutline};

/// What became of one job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Record {
    Finished {
        /// Each metric at each checkpoint.
        curves: Vec<Vec<f64>>,
        /// How far each regret may be understated, because a solver found its comparator.
        gaps: Vec<f64>,
    },
    Diverged(String),
}

impl Record {
    pub fn new(
        result: Result<Outcome, Stopped>,
        rounds: &[u64],
        shares_outside: Option<Vec<f64>>,
    ) -> Self {
        let outcome = match result {
            Ok(outcome) => outcome,
            Err(stopped) => return Self::Diverged(stopped.to_string()),
        };
        let mut curves: Vec<Vec<f64>> =
            (0..outcome.benchmarks.len()).map(|index| outcome.regret(index)).collect();
        curves.push(
            outcome.totals.iter().zip(rounds).map(|(total, &round)| total / round as f64).collect(),
        );
        curves.extend(shares_outside);
        if !curves.iter().flatten().all(|value| value.is_finite()) {
            return Self::Diverged("a total loss is not a finite number".to_owned());
        }
        Self::Finished {
            curves,
            gaps: outcome.benchmarks.iter().map(|benchmark| benchmark.gap).collect(),
        }
    }

    pub fn curve(&self, metric: usize) -> Option<&[f64]> {
        match self {
            Self::Finished { curves, .. } => curves.get(metric).map(Vec::as_slice),
            Self::Diverged(_) => None,
        }
    }

    /// The metric at the horizon.
    pub fn last(&self, metric: usize) -> Option<f64> {
        self.curve(metric)?.last().copied()
    }
}

/// Every run of one experiment. [`write_report`](crate::write_report) turns it into files.
///
/// What serde saves of it is tied to this version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub(crate) outline: Outline,
    /// In the order of the outline's jobs.
    pub(crate) records: Vec<Record>,
    /// The programs and instruction sets that the shards ran on, if they were not all the same.
    pub(crate) unlike_machines: Vec<String>,
}

/// One series with its records.
#[derive(Clone, Copy)]
pub(crate) struct SeriesResults<'a> {
    pub outline: &'a SeriesOutline,
    pub records: &'a [Record],
}

impl<'a> SeriesResults<'a> {
    /// Each horizon with the record of each draw.
    pub fn by_horizon(self) -> impl Iterator<Item = (u64, &'a [Record])> {
        self.outline.horizons.iter().copied().zip(self.records.chunks(self.outline.seeds as usize))
    }

    /// The record of each draw at the longest horizon.
    pub fn at_last_horizon(self) -> &'a [Record] {
        &self.records[self.records.len() - self.outline.seeds as usize..]
    }

    /// What tuning minimises: first the runs that diverged, then the mean of the first metric.
    pub fn score(self) -> (usize, f64) {
        let finals = self.at_last_horizon().iter().filter_map(|record| record.last(0));
        (self.diverged().count(), Estimate::of(finals).map_or(f64::INFINITY, |mean| mean.value))
    }

    pub fn diverged(self) -> impl Iterator<Item = &'a str> {
        self.records.iter().filter_map(|record| {
            if let Record::Diverged(cause) = record { Some(cause.as_str()) } else { None }
        })
    }
}

impl Results {
    /// Where its data came from, and what was left out of it, in words.
    pub fn data_origins(&self) -> &[String] {
        &self.outline.origins
    }

    /// The experiment's name.
    pub fn name(&self) -> &str {
        &self.outline.name
    }

    /// Its title.
    pub fn title(&self) -> &str {
        &self.outline.title
    }

    /// The label of each series whose parameters were chosen from a grid, with the values and how they were chosen.
    pub fn chosen(&self) -> Vec<(&str, String)> {
        let series = self.outline.series.iter().zip(self.outline.tables());
        series
            .filter_map(|(series, table)| {
                Some((series.label.as_str(), table.get("chosen")?.as_str()?.to_owned()))
            })
            .collect()
    }

    /// What a reader of the numbers must know: runs that diverged, or shards from unlike programs or processors.
    pub fn warnings(&self) -> Vec<String> {
        let diverged = self.series().filter_map(|series| {
            let (count, first) = (series.diverged().count(), series.diverged().next()?);
            let (label, all) = (&series.outline.label, series.records.len());
            Some(format!("{count} of {all} runs of `{label}` diverged, and its means cover only the rest (the first: {first})"))
        });
        let mixed = (!self.unlike_machines.is_empty()).then(|| {
            format!(
                "the shards come from {}, so the results may differ from one machine's",
                self.unlike_machines.join(" and ")
            )
        });
        diverged.chain(mixed).collect()
    }

    pub(crate) fn series(&self) -> impl Iterator<Item = SeriesResults<'_>> {
        let mut rest = self.records.as_slice();
        self.outline.series.iter().map(move |outline| {
            let records;
            (records, rest) = rest.split_at(outline.jobs());
            SeriesResults { outline, records }
        })
    }

    /// The names of the panels with the series in each, in the order of the file.
    pub(crate) fn panels(&self) -> Vec<(&str, Vec<SeriesResults<'_>>)> {
        let mut panels: Vec<(&str, Vec<_>)> = Vec::new();
        for series in self.series() {
            match panels.iter_mut().find(|(name, _)| *name == series.outline.panel) {
                Some((_, members)) => members.push(series),
                None => panels.push((&series.outline.panel, vec![series])),
            }
        }
        panels
    }
}
