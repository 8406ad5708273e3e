//! Checked series, and the runs that they make.

use std::sync::Arc;

use bco_core::child_seed;

use super::case::Case;
use super::keys::RECORDED_KEYS;
use super::size::Footprint;
use crate::outline::{Outline, SeriesOutline};

/// The keys of a series that only change how it is shown.
const SHOWN_KEYS: [&str; 5] = ["label", "panel", "legend", "look", "bound"];

/// Runs that are ready to play.
pub(crate) struct Plan {
    pub outline: Outline,
    pub cases: Vec<Arc<dyn Case>>,
    /// For each series, the memory of its largest run.
    pub footprints: Vec<Footprint>,
    /// The place of each series among its candidates, unless these are the runs that choose.
    pub choices: Option<Vec<usize>>,
}

/// A series with one value for each parameter.
#[derive(Clone)]
pub(super) struct Candidate {
    pub outline: SeriesOutline,
    pub case: Arc<dyn Case>,
    pub footprint: Footprint,
    /// The `[[learner]]` table that gives it alone.
    pub resolved: toml::Table,
}

/// The candidates for one series. Several are narrowed to one on `tuning_seeds` draws.
pub(super) struct Grid {
    pub candidates: Vec<Candidate>,
    pub tuning_seeds: u64,
}

/// An experiment whose series may still have to be chosen.
pub(crate) struct Design {
    /// Its outline, with no series yet. `resolved` and `identity` hold only the checksums of the data.
    pub(super) frame: Outline,
    /// The resolved file, with a place for the `learner` tables.
    pub(super) resolved: toml::Table,
    pub(super) grids: Vec<Grid>,
}

impl Design {
    /// The runs that choose among the candidates, at their longest horizon, if any series has several.
    pub fn tuning(&self) -> Option<Plan> {
        let grids = self.grids.iter().filter(|grid| grid.candidates.len() > 1);
        let candidates: Vec<Candidate> = grids
            .flat_map(|grid| {
                grid.candidates.iter().map(|candidate| candidate.tried_on(grid.tuning_seeds))
            })
            .collect();
        let frame = Outline {
            // No draw has this number, so none of these runs is among those that are scored.
            seed: child_seed(self.frame.seed, u64::MAX),
            checkpoints: 1,
            log_x: false,
            save_rounds: false,
            claims: Vec::new(),
            ..self.frame.clone()
        };
        (!candidates.is_empty()).then(|| self.assemble(frame, candidates))
    }

    /// The best candidate for each series, given the `scores` of the [tuning](Self::tuning)'s series. The least wins.
    pub fn choose<S: PartialOrd>(&self, scores: impl IntoIterator<Item = S>) -> Vec<usize> {
        let mut scores = scores.into_iter();
        let best = |Grid { candidates, .. }: &Grid| {
            let tried = if candidates.len() > 1 { candidates.len() } else { 0 };
            let scored = scores.by_ref().take(tried).enumerate();
            scored
                .reduce(|best, next| if next.1 < best.1 { next } else { best })
                .map_or(0, |(index, _)| index)
        };
        self.grids.iter().map(best).collect()
    }

    /// The runs that are scored. A series without a choice takes its first candidate.
    pub fn settle(&self, choices: &[usize]) -> Plan {
        let chosen = self.grids.iter().enumerate().map(|(series, Grid { candidates, .. })| {
            choices
                .get(series)
                .and_then(|&choice| candidates.get(choice))
                .unwrap_or(&candidates[0])
                .clone()
        });
        Plan {
            choices: Some(choices.to_vec()),
            ..self.assemble(self.frame.clone(), chosen.collect())
        }
    }

    fn assemble(&self, mut outline: Outline, series: Vec<Candidate>) -> Plan {
        let Outline { seed, checkpoints, log_x, save_rounds, .. } = outline;
        outline.identity += &format!("{seed} {checkpoints} {log_x} {save_rounds}\n");
        let (mut cases, mut footprints, mut tables) = (Vec::new(), Vec::new(), Vec::new());
        for Candidate { outline: own, case, footprint, mut resolved } in series {
            tables.push(resolved.clone());
            resolved.retain(|key, _| !SHOWN_KEYS.contains(&key) && !RECORDED_KEYS.contains(&key));
            outline.identity += &resolved.to_string();
            outline.series.push(own);
            cases.push(case);
            footprints.push(footprint);
        }
        let mut resolved = self.resolved.clone();
        resolved.insert("learner".to_owned(), tables.into());
        outline.resolved += &resolved.to_string();
        Plan { outline, cases, footprints, choices: None }
    }
}

impl Candidate {
    /// As it plays while it is tuned.
    fn tried_on(&self, seeds: u64) -> Self {
        let mut tried = Self { outline: self.outline.tried_on(seeds), ..self.clone() };
        tried.resolved.insert("seeds".to_owned(), (seeds as i64).into());
        tried
    }
}
