//! All that a tuner knows besides its rounds, and how an edit changes it.

use std::iter::zip;

use bco_core::{Result, check};
use serde::{Deserialize, Serialize};

use crate::space::{Columns, Withdrawn};
use crate::strategy::Problem;
use crate::{Context, Edit, Settings, Space};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub settings: Settings,
    /// The setting against which the gain is measured. An edit may leave it outside the space.
    pub start: Vec<f64>,
    /// The value of each knob in the rounds from before it was added.
    pub backfill: Vec<f64>,
    pub withdrawn: Withdrawn,
    pub inherited: Option<Inherited>,
}

/// What a state file of format 1 knew. Its rounds are in the ledger only if its log was at hand.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inherited {
    /// How many rounds had ended, and how many of them are not in the ledger.
    pub rounds: u64,
    pub unlogged_measured: u64,
    pub unlogged_skipped: u64,
    pub recent_loss: f64,
    pub loss_has_varied: bool,
    pub best: Vec<f64>,
}

impl Definition {
    pub fn new(settings: Settings) -> Result<Self> {
        let start = Space::new(&settings)?.start().to_vec();
        Ok(Self {
            settings,
            backfill: start.clone(),
            start,
            withdrawn: Withdrawn::new(),
            inherited: None,
        })
    }

    /// Checks the definition, and returns its space.
    pub fn space(&self) -> Result<Space> {
        self.settings.check_objective()?;
        let space = Space::with_withdrawn(&self.settings, &self.withdrawn)?;
        let knobs = self.settings.knobs.len();
        check::vector("the start", &self.start, knobs)?;
        check::vector("the values of added knobs", &self.backfill, knobs)?;
        if let Some(Inherited { rounds, unlogged_measured, unlogged_skipped, best, .. }) =
            &self.inherited
        {
            check::vector("the earlier best setting", best, knobs)?;
            for count in [rounds, unlogged_measured, unlogged_skipped] {
                check::within("a count of rounds", *count, 0, check::HORIZON_LIMIT)?;
            }
        }
        Ok(space)
    }

    pub fn problem(&self, space: &Space) -> Problem {
        let Settings { context, limits, memory, horizon, period, seed, .. } = &self.settings;
        Problem {
            knobs: space.axes(),
            context: context.iter().map(Context::axis).collect(),
            limits: limits.iter().map(|limit| limit.sign() * limit.bound).collect(),
            start: space.point(&self.start),
            earlier_best: self.inherited.as_ref().map(|inherited| space.point(&inherited.best)),
            memory: memory.clone(),
            horizon: *horizon,
            period: *period,
            seed: *seed,
        }
    }

    /// The definition after an edit, and the way from its old settings to new ones.
    pub fn edited(&self, edit: &Edit, has_played: bool) -> Result<(Self, Translation)> {
        let before = Columns::new(&self.settings, &self.withdrawn)?.knobs;
        let mut settings = self.settings.clone();
        // They live on in `start`, which need not fit the new space.
        settings.knobs.iter_mut().for_each(|knob| knob.start = None);
        let settings = settings.edited(edit)?;

        let mut withdrawn = Withdrawn::new();
        for (old, new) in zip(&before.list, &settings.knobs) {
            for label in old.labels.iter().filter(|label| !new.options().contains(label)) {
                withdrawn.entry(new.name.clone()).or_default().push(label.clone());
            }
        }
        let mut space = Space::with_withdrawn(&settings, &withdrawn)?;
        let indices = zip(&before.list, &space.columns.knobs.list).map(|(old, new)| {
            old.labels.iter().map(|label| new.number(&label.as_str().into())).collect()
        });
        let added = zip(&settings.knobs, space.start()).skip(before.list.len());
        let translation = Translation {
            indices: indices.collect::<Result<_>>()?,
            added: added.map(|(knob, &start)| knob.start.unwrap_or(start)).collect(),
        };

        let mut start = translation.apply(&self.start);
        zip(&mut start, &settings.knobs).for_each(|(old, knob)| *old = knob.start.unwrap_or(*old));
        if !has_played && !space.conform(&mut start) {
            start = space.start().to_vec();
        }
        let inherited = self
            .inherited
            .clone()
            .map(|old| Inherited { best: translation.apply(&old.best), ..old });
        let backfill = translation.apply(&self.backfill);
        Ok((Self { settings, start, backfill, withdrawn, inherited }, translation))
    }
}

/// Rewrites a setting from before an edit.
pub(crate) struct Translation {
    /// For each old knob, the new index of each of its options.
    indices: Vec<Vec<f64>>,
    /// The values of the new knobs.
    added: Vec<f64>,
}

impl Translation {
    pub fn apply(&self, setting: &[f64]) -> Vec<f64> {
        let translate =
            |(&value, indices): (&f64, &Vec<f64>)| *indices.get(value as usize).unwrap_or(&value);
        zip(setting, &self.indices).map(translate).chain(self.added.iter().copied()).collect()
    }
}
