use bco_core::{Error, Result, Validate, check};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

use crate::space::{Columns, Withdrawn};
use crate::{Context, Knob, Limit, METRIC_LIMIT, Space, Value};

/// All that a [`Tuner`](crate::Tuner) is told in advance. Only the knobs are needed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The knobs, each with a name of its own.
    pub knobs: Vec<Knob>,
    /// Linear relations that every setting asked for keeps, such as `low <= high` or `a + 2*b = 1`.
    pub require: Vec<String>,
    /// Limits on metrics.
    pub limits: Vec<Limit>,
    /// What is known before each round.
    pub context: Vec<Context>,
    /// How long a setting goes on affecting the loss, if that is known.
    pub memory: Option<Memory>,
    /// How many rounds are expected. The tuner carries on past them.
    pub horizon: Option<u64>,
    /// The length in rounds of a cycle in the loss, if one is known.
    pub period: Option<f64>,
    /// The seed of the probes.
    pub seed: u64,
    /// Whether the number told is to be made large rather than small.
    pub maximize: bool,
}

/// A change to [`Settings`]. What it does not name stays as it is.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Edit {
    /// New knobs, and new values for knobs of the same names.
    pub knobs: Vec<Knob>,
    /// The starts of knobs. Earlier rounds count as played at a new knob's start.
    pub start: Vec<(String, Value)>,
    /// The greatest moves of knobs.
    pub max_move: Vec<(String, f64)>,
    /// Knobs to hold at a value.
    pub freeze: Vec<(String, Value)>,
    /// Frozen knobs to tune again.
    pub thaw: Vec<String>,
    /// Further relations.
    pub require: Vec<String>,
    /// Relations to drop, as they were written.
    pub drop_require: Vec<String>,
    /// Limits, each in place of any on the same side of the same metric.
    pub limits: Vec<Limit>,
    /// Metrics whose limits are dropped.
    pub drop_limits: Vec<String>,
    /// A new memory.
    pub memory: Option<Memory>,
    /// A new horizon.
    pub horizon: Option<u64>,
    /// A new period.
    pub period: Option<f64>,
}

impl Settings {
    /// These settings after an edit. A tuner that is given them checks the rest.
    pub fn edited(mut self, edit: &Edit) -> Result<Self> {
        self.edit_knobs(edit)?;
        let squeezed = |text: &String| text.replace(' ', "");
        for relation in &edit.drop_require {
            let is_named = |own: &String| squeezed(own) == squeezed(relation);
            remove(&mut self.require, is_named, || format!("there is no relation {relation:?}"))?;
        }
        for relation in &edit.require {
            self.require.retain(|own| squeezed(own) != squeezed(relation));
            self.require.push(relation.clone());
        }
        for metric in &edit.drop_limits {
            let is_named = |own: &Limit| own.metric == *metric;
            remove(&mut self.limits, is_named, || format!("there is no limit on {metric:?}"))?;
        }
        self.limits.retain(|own| {
            !edit
                .limits
                .iter()
                .any(|new| (&new.metric, new.is_upper) == (&own.metric, own.is_upper))
        });
        self.limits.extend_from_slice(&edit.limits);
        self.memory = edit.memory.clone().or(self.memory);
        self.horizon = edit.horizon.or(self.horizon);
        self.period = edit.period.or(self.period);
        Ok(self)
    }

    fn edit_knobs(&mut self, edit: &Edit) -> Result<()> {
        let fields = |knobs: &[Knob]| {
            let settings = Self { knobs: knobs.to_vec(), ..Self::default() };
            Columns::new(&settings, &Withdrawn::new()).map(|columns| columns.knobs)
        };
        let (before, given) = (fields(&self.knobs)?, fields(&edit.knobs)?);
        for name in &edit.thaw {
            let knob = &mut self.knobs[before.place(name)?];
            knob.frozen.take().ok_or_else(|| knob.refuse("it is not frozen"))?;
        }
        for (new, field) in edit.knobs.iter().zip(&given.list) {
            let Some(place) = before.find(&new.name) else {
                self.knobs.push(new.clone());
                continue;
            };
            let old = &self.knobs[place];
            if old.options().is_empty() != new.options().is_empty() {
                return Err(new.refuse("a choice and a number cannot replace each other"));
            }
            let is_frozen_anew = edit.freeze.iter().any(|(name, _)| *name == new.name);
            let held = old.frozen.filter(|_| !is_frozen_anew);
            let held = held.and_then(|number| before.list[place].value(number));
            let frozen = held.map(|value| field.number(&value)).transpose();
            let frozen = frozen.map_err(|cause| new.refuse(format!("its frozen value {cause}")))?;
            let (max_move, frozen) = (new.max_move.or(old.max_move), new.frozen.or(frozen));
            self.knobs[place] = Knob { max_move, frozen, ..new.clone() };
        }

        let after = fields(&self.knobs)?;
        for (place, start) in after.read_all(&edit.start)? {
            self.knobs[place].start = Some(start);
        }
        for (place, value) in after.read_all(&edit.freeze)? {
            self.knobs[place].frozen = Some(value);
        }
        for (name, most) in &edit.max_move {
            self.knobs[after.place(name)?].max_move = Some(*most);
        }
        Ok(())
    }

    /// The factor that turns the number told into a loss.
    pub(crate) fn sign(&self) -> f64 {
        if self.maximize { -1.0 } else { 1.0 }
    }

    /// Checks all that is no part of the [`Space`].
    pub(crate) fn check_objective(&self) -> Result<()> {
        check::count("the number of limits", self.limits.len(), 0, METRIC_LIMIT)?;
        self.limits.iter().try_for_each(Limit::validate)?;
        for upper in self.limits.iter().filter(|limit| limit.is_upper) {
            let mut lower =
                self.limits.iter().filter(|own| !own.is_upper && own.metric == upper.metric);
            if let Some(lower) = lower.find(|lower| lower.bound > upper.bound) {
                return Err(Error::refused(format!("no value keeps both {lower} and {upper}")));
            }
        }
        self.horizon.map(check::horizon).transpose()?;
        let check_period = |period: f64| {
            check::that("the period", period, (2.0..=1e9).contains(&period), "from 2 to 1e9 rounds")
        };
        self.period.map(check_period).transpose().map(drop)
    }
}

fn remove<T>(
    items: &mut Vec<T>,
    is_named: impl Fn(&T) -> bool,
    absence: impl Fn() -> String,
) -> Result<()> {
    let count = items.len();
    items.retain(|item| !is_named(item));
    if items.len() < count { Ok(()) } else { Err(Error::refused(absence())) }
}

impl Validate for Settings {
    fn validate(&self) -> Result<()> {
        self.check_objective()?;
        Space::new(self).map(drop)
    }
}
