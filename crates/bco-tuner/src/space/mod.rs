//! Knobs, the relations between them and the context, to and from a strategy's coordinates.
//!
//! A *setting* has a number for each knob in the knob's own units, and a *point* has their positions.

mod constraints;
mod context;
mod fields;
mod knob;
mod polytope;
mod relation;
mod scale;

use std::collections::BTreeMap;
use std::iter::zip;
use std::sync::Arc;

use bco_core::{Error, Result, Validate, check};

use crate::strategy::{Axis, Domain};
use crate::{KNOB_LIMIT, Settings};
pub use constraints::RELATION_LIMIT;
use constraints::{Constraints, Search};
pub use context::Context;
pub(crate) use fields::{Field, Fields, check_name};
pub use fields::{NAME_LIMIT, Named, Value};
pub use knob::{Kind, Knob, OPTION_LIMIT};
use scale::Scale;

/// The most contexts.
pub const CONTEXT_LIMIT: usize = 100;

/// How often a search may backtrack: in a round, and to find a first setting.
const ROUND_EFFORT: usize = 64;
const FIRST_EFFORT: usize = 100_000;

/// The options that each choice once had and has no longer.
pub(crate) type Withdrawn = BTreeMap<String, Vec<String>>;

/// The names of the numbers in a round.
#[derive(Debug, Clone)]
pub(crate) struct Columns {
    pub knobs: Arc<Fields>,
    pub context: Arc<Fields>,
}

impl Columns {
    pub fn new(settings: &Settings, withdrawn: &Withdrawn) -> Result<Self> {
        let field = |knob: &Knob| Field {
            name: knob.name.clone(),
            labels: [knob.options(), withdrawn.get(&knob.name).map_or(&[], Vec::as_slice)].concat(),
            is_whole: knob.is_whole(),
        };
        Ok(Self {
            knobs: Fields::new("knob", settings.knobs.iter().map(field).collect())?,
            context: Fields::new("context", settings.context.iter().map(Context::field).collect())?,
        })
    }
}

/// The settings that may be asked for, as the [`Domain`] of a strategy.
///
/// ```
/// use bco_tuner::strategy::Domain;
/// use bco_tuner::{Settings, Space};
///
/// let knobs = vec!["low=0:10:int".parse()?, "high=0:10:int".parse()?];
/// let require = vec!["low + 2 <= high".into()];
/// let mut space = Space::new(&Settings { knobs, require, ..Settings::default() })?;
/// let mut point = space.point(&[7.0, 3.0]);
/// assert!(space.project(&mut point));
/// assert_eq!(point, space.point(&[4.0, 6.0]));
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Space {
    pub(crate) columns: Columns,
    knobs: Vec<Knob>,
    scales: Vec<Scale>,
    constraints: Constraints,
    /// Whether a knob's position is valid once it is clamped.
    is_plain: Vec<bool>,
    start: Vec<f64>,
}

impl Space {
    /// The space of the knobs and relations of `settings`. It is refused if it has no setting.
    pub fn new(settings: &Settings) -> Result<Self> {
        Self::with_withdrawn(settings, &Withdrawn::new())
    }

    pub(crate) fn with_withdrawn(settings: &Settings, withdrawn: &Withdrawn) -> Result<Self> {
        let Settings { knobs, context, require, .. } = settings;
        check::count("the number of knobs", knobs.len(), 1, KNOB_LIMIT)?;
        check::count("the number of contexts", context.len(), 0, CONTEXT_LIMIT)?;
        knobs.iter().try_for_each(Knob::validate)?;
        context.iter().try_for_each(Context::validate)?;
        let columns = Columns::new(settings, withdrawn)?;
        let scales: Vec<Scale> = knobs.iter().map(Scale::new).collect();

        let mut relations = Vec::new();
        for text in require {
            relations.extend(relation::parse(text, &columns.knobs)?);
        }
        let mut related = relations.iter().flat_map(|relation| relation.terms.keys());
        if let Some(&choice) = related.find(|&&knob| !knobs[knob].options().is_empty()) {
            return Err(knobs[choice].refuse("a choice cannot be part of a relation"));
        }
        let constraints = Constraints::new(&relations, &scales)?;
        let is_plain = (0..knobs.len())
            .map(|at| {
                scales[at].is_continuous() && knobs[at].frozen.is_none() && !constraints.names(at)
            })
            .collect();
        let knobs = knobs.clone();
        let mut space = Self { columns, knobs, scales, constraints, is_plain, start: Vec::new() };
        space.start = space.find_start()?;
        Ok(space)
    }

    /// The given starts, with the other knobs as near to their middles as the relations allow.
    fn find_start(&mut self) -> Result<Vec<f64>> {
        let Self { knobs, scales, constraints, .. } = self;
        let given = |at: usize| knobs[at].frozen.or(knobs[at].start);
        let mut start: Vec<f64> = (0..knobs.len())
            .map(|at| given(at).unwrap_or_else(|| scales[at].nearest(scales[at].unrounded(0.0))))
            .collect();
        let own = |at: usize| bounds(&knobs[at], &scales[at]);
        let held = |at| given(at).map_or_else(|| own(at), |value| (value, value));
        if constraints.enforce(&mut start, held, FIRST_EFFORT) == Search::Found {
            return Ok(start);
        }
        Err(Error::refused(match constraints.enforce(&mut start, own, FIRST_EFFORT) {
            Search::Found => "the start breaks a relation",
            Search::Infeasible => "no setting keeps every relation within the knobs' values",
            Search::GaveUp => {
                "found no setting that keeps every relation: if there is one, start there"
            }
        }))
    }

    /// The setting of the first round.
    pub fn start(&self) -> &[f64] {
        &self.start
    }

    /// How a strategy is to read each coordinate.
    pub fn axes(&self) -> Vec<Axis> {
        self.scales.iter().map(Scale::axis).collect()
    }

    /// The point of a setting.
    pub fn point(&self, setting: &[f64]) -> Vec<f64> {
        zip(&self.scales, setting).map(|(scale, &value)| scale.position(value)).collect()
    }

    /// A setting of the space near `point`, or failing that near a `known` one, or the start. A value
    /// of a known setting comes back exactly from its position.
    pub fn setting(&mut self, point: &[f64], known: &[&[f64]]) -> Vec<f64> {
        let value = |(at, (scale, &position)): (usize, (&Scale, &f64))| {
            let value = scale.unrounded(position);
            let mut known = known.iter().map(|setting| setting[at]);
            known.find(|&known| scale.coincide(value, known)).unwrap_or(value)
        };
        let mut setting: Vec<f64> = zip(&self.scales, point).enumerate().map(value).collect();
        let mut fallbacks = known.iter();
        while !self.conform(&mut setting) {
            let Some(fallback) = fallbacks.next() else { return self.start.clone() };
            setting.copy_from_slice(fallback);
        }
        setting
    }

    /// Whether a setting keeps every bound, step, frozen value and relation, to within rounding.
    pub(crate) fn contains(&mut self, setting: &[f64]) -> bool {
        let is_taken = |(value, (knob, scale)): (&f64, (&Knob, &Scale))| {
            scale.takes(*value) && knob.frozen.is_none_or(|frozen| frozen == *value)
        };
        zip(setting, zip(&self.knobs, &self.scales)).all(is_taken) && self.constraints.hold(setting)
    }

    /// Moves a setting into the space, and returns whether it could.
    pub(crate) fn conform(&mut self, setting: &mut [f64]) -> bool {
        let Self { knobs, scales, constraints, .. } = self;
        confine(scales, constraints, setting, |at| bounds(&knobs[at], &scales[at]))
    }

    /// Takes `setting` back to within each greatest move of the value that `origin` gives its knob.
    /// Bounds, frozen values and relations come first, where not all can be kept.
    pub(crate) fn limit_moves(&mut self, setting: &mut [f64], origin: impl Fn(usize) -> f64) {
        let Self { knobs, scales, constraints, .. } = self;
        for stretch in [1.0, 2.0, 4.0, 16.0] {
            let reach = |at: usize| {
                let (scale, (low, high)) = (&scales[at], bounds(&knobs[at], &scales[at]));
                let Some(most) = knobs[at].max_move else { return (low, high) };
                let least = scale.at_least(origin(at) - stretch * most).max(low).min(high);
                (least, scale.at_most(origin(at) + stretch * most).max(least).min(high))
            };
            let mut at_origin: Vec<f64> = (0..setting.len()).map(&origin).collect();
            if confine(scales, constraints, setting, reach) {
                return;
            } else if confine(scales, constraints, &mut at_origin, reach) {
                return setting.copy_from_slice(&at_origin);
            }
        }
    }

    /// Refuses a value that cannot have been in force. It may lie somewhat out of bounds.
    pub(crate) fn check_applied(&self, at: usize, value: f64) -> Result<()> {
        let (name, knob, scale) = ("the applied value", &self.knobs[at], &self.scales[at]);
        let width = scale.high - scale.low;
        let is_near = match knob.kind {
            Kind::Choice(_) => true,
            Kind::List(_) => (scale.low - width..=scale.high + width).contains(&value),
            _ => scale.position(value).abs() <= 3.0,
        };
        knob.check_kind(name, value)
            .and_then(|()| {
                check::that(name, value, is_near, "within a range's width of the bounds")
            })
            .map(drop)
            .map_err(|cause| knob.refuse(cause))
    }

    /// The size in a knob's own units of a distance between positions near `value`.
    pub(crate) fn in_units(&self, at: usize, value: f64, distance: f64) -> f64 {
        distance * self.scales[at].slope(value)
    }

    pub(crate) fn position(&self, at: usize, value: f64) -> f64 {
        self.scales[at].position(value)
    }

    /// Whether it tells anything that a knob's best value is at a bound.
    pub(crate) fn has_interior(&self, at: usize) -> bool {
        !self.is_frozen(at) && self.scales[at].has_interior()
    }

    /// Every option of a choice, or up to `count` values evenly spread over a range.
    pub(crate) fn samples(&self, at: usize, count: usize) -> Vec<f64> {
        let scale = &self.scales[at];
        if let Axis::Choice { options } = scale.axis() {
            return (0..options).map(|index| index as f64).collect();
        }
        let position = |index| 2.0 * index as f64 / (count - 1) as f64 - 1.0;
        let mut values: Vec<f64> =
            (0..count).map(|index| scale.nearest(scale.unrounded(position(index)))).collect();
        values.dedup();
        values
    }

    /// `setting` with one knob at `value`, and others moved only as far as the relations need.
    pub(crate) fn varied(&mut self, setting: &[f64], knob: usize, value: f64) -> Option<Vec<f64>> {
        let Self { knobs, scales, constraints, .. } = self;
        let held = |at| if at == knob { (value, value) } else { bounds(&knobs[at], &scales[at]) };
        let mut varied = setting.to_vec();
        confine(scales, constraints, &mut varied, held).then_some(varied)
    }
}

fn bounds(knob: &Knob, scale: &Scale) -> (f64, f64) {
    knob.frozen.map_or((scale.low, scale.high), |value| (value, value))
}

/// Moves `setting` to one within `bounds` that keeps every step and relation, or leaves it.
fn confine(
    scales: &[Scale],
    constraints: &mut Constraints,
    setting: &mut [f64],
    bounds: impl Fn(usize) -> (f64, f64),
) -> bool {
    let is_found = constraints.enforce(setting, &bounds, ROUND_EFFORT) == Search::Found;
    for (at, (scale, value)) in zip(scales, setting).enumerate().filter(|_| is_found) {
        let (low, high) = bounds(at);
        *value = scale.nearest(*value).max(low).min(high);
    }
    is_found
}

impl Domain for Space {
    fn project(&mut self, point: &mut [f64]) -> bool {
        // The point holds values meanwhile, but for plain knobs, which need no conversion.
        let Self { knobs, scales, constraints, is_plain, .. } = self;
        for (position, (scale, &is_plain)) in zip(&mut *point, zip(&*scales, &*is_plain)) {
            if !is_plain {
                *position = scale.unrounded(*position);
            }
        }
        let own = |at: usize| bounds(&knobs[at], &scales[at]);
        let is_found = constraints.enforce(point, own, ROUND_EFFORT) == Search::Found;
        for (at, (value, scale)) in zip(point, &*scales).enumerate() {
            *value = match knobs[at].frozen {
                _ if is_plain[at] && value.is_nan() => 0.0,
                _ if is_plain[at] => value.clamp(-1.0, 1.0),
                frozen => scale.position(frozen.unwrap_or_else(|| scale.nearest(*value))),
            };
        }
        is_found
    }

    fn spacing(&self, axis: usize, position: f64) -> f64 {
        self.scales[axis].spacing(position)
    }

    fn is_frozen(&self, axis: usize) -> bool {
        self.knobs[axis].frozen.is_some()
    }
}
