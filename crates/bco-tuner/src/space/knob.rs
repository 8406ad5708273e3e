use std::collections::HashSet;
use std::fmt::Display;
use std::str::FromStr;

use bco_core::{Error, Result, Validate, check};
use serde::{Deserialize, Serialize};

use super::fields::check_name;
use super::scale::Scale;

/// The most options of a choice, or numbers of a list.
pub const OPTION_LIMIT: usize = 1000;

/// The largest size of an integer knob. Whole numbers up to it are exact in an `f64` and in JSON.
pub(super) const INTEGER_LIMIT: f64 = 9e15;

/// One named value to tune, and the values that it may take. [`Tuner::new`](crate::Tuner::new) checks it.
///
/// Wherever a choice's value is a number, as in [`start`](Self::start), it is the index of an option.
///
/// ```
/// use bco_tuner::Knob;
///
/// let cache = Knob { log: true, integer: true, ..Knob::new("cache", 64.0, 8192.0) };
/// assert_eq!("cache=64:8192:log:int".parse(), Ok(cache));
/// assert_eq!("policy=lru,lfu".parse(), Ok(Knob::choice("policy", ["lru", "lfu"])));
/// assert_eq!("ways=2,4,16".parse(), Ok(Knob::list("ways", [2.0, 4.0, 16.0])));
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Knob {
    /// Any text without control characters.
    pub name: String,
    /// The least value.
    pub low: f64,
    /// The greatest value.
    pub high: f64,
    /// Whether ratios matter rather than differences. The range must then be positive.
    pub log: bool,
    /// Whether only whole numbers are played.
    pub integer: bool,
    /// Which values between the bounds are played.
    pub kind: Kind,
    /// The value in the first round, in place of the middle of the range or the first option.
    pub start: Option<f64>,
    /// The most by which a decision may differ from the value applied in the round before.
    pub max_move: Option<f64>,
    /// The value at which the knob is held.
    pub frozen: Option<f64>,
}

/// Which values a [`Knob`] takes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// All between the bounds.
    Range,
    /// The low bound plus multiples of this step.
    Step(f64),
    /// These numbers, in rising order. Neighbours count as equally far apart.
    List(Vec<f64>),
    /// These options, which have no order.
    Choice(Vec<String>),
}

impl Knob {
    /// A knob that takes any value from `low` to `high`.
    pub fn new(name: impl Into<String>, low: f64, high: f64) -> Self {
        Self {
            name: name.into(),
            low,
            high,
            log: false,
            integer: false,
            kind: Kind::Range,
            start: None,
            max_move: None,
            frozen: None,
        }
    }

    /// A knob that takes one of `numbers`.
    pub fn list(name: impl Into<String>, numbers: impl IntoIterator<Item = f64>) -> Self {
        let mut numbers = Vec::from_iter(numbers);
        numbers.sort_by(f64::total_cmp);
        let [low, high] = [numbers.first(), numbers.last()].map(|end| *end.unwrap_or(&0.0));
        Self { kind: Kind::List(numbers), ..Self::new(name, low, high) }
    }

    /// A knob that takes one of `options`.
    pub fn choice(name: impl Into<String>, options: impl IntoIterator<Item: Into<String>>) -> Self {
        let options: Vec<String> = options.into_iter().map(Into::into).collect();
        let last = options.len() as f64 - 1.0;
        Self { kind: Kind::Choice(options), ..Self::new(name, 0.0, last) }
    }

    /// The options of a choice. Any other knob has none.
    pub fn options(&self) -> &[String] {
        if let Kind::Choice(options) = &self.kind { options } else { &[] }
    }

    /// Whether every value that it takes is a whole number.
    pub(crate) fn is_whole(&self) -> bool {
        let is_whole = |value: &f64| value.fract() == 0.0;
        match &self.kind {
            Kind::Step(step) => is_whole(&self.low) && is_whole(step),
            Kind::List(numbers) => numbers.iter().all(is_whole),
            Kind::Range | Kind::Choice(_) => self.integer,
        }
    }

    pub(crate) fn refuse(&self, cause: impl Display) -> Error {
        Error::refused(format!("knob {:?}: {cause}", self.name))
    }

    /// Refuses a value that the knob could not take even with a wider range.
    pub(super) fn check_kind(&self, name: &'static str, value: f64) -> Result<()> {
        check::number(name, value)?;
        check::that(name, value, !self.log || value > 0.0, "above 0 on a log scale")?;
        let is_whole = value.fract() == 0.0 && value.abs() <= INTEGER_LIMIT;
        check::that(name, value, !self.integer || is_whole, "a whole number up to 9e15").map(drop)
    }

    fn check_values(&self) -> Result<()> {
        let listed = match &self.kind {
            Kind::Range => return self.check_bounds(),
            &Kind::Step(step) => {
                self.check_bounds()?;
                self.check_kind("the step", check::positive("the step", step)?)?;
                let size = self.low.abs().max(self.high.abs());
                let fits = (1e-14 * size..=(self.high - self.low) * (1.0 + 1e-12)).contains(&step);
                let expected = "at most the range, and at least 1e-14 of each bound";
                return check::that("the step", step, fits, expected).map(drop);
            }
            Kind::List(numbers) => {
                check::count("the length of the list", numbers.len(), 2, OPTION_LIMIT)?;
                numbers.iter().try_for_each(|&number| self.check_kind("each number", number))?;
                if let Some(pair) = numbers.windows(2).find(|pair| pair[0] == pair[1]) {
                    return Err(Error::refused(format!("{} is listed twice", pair[0])));
                }
                Self::list("", numbers.iter().copied())
            }
            Kind::Choice(options) => {
                check_options(options)?;
                Self::choice("", options)
            }
        };
        if (&listed.kind, listed.low, listed.high, false)
            != (&self.kind, self.low, self.high, self.log)
        {
            return Err(Error::refused("a list or a choice has no bounds or scale of its own"));
        }
        Ok(())
    }

    fn check_bounds(&self) -> Result<()> {
        self.check_kind("the low bound", self.low)?;
        self.check_kind("the high bound", self.high)?;
        let width = if self.log { self.high.ln() - self.low.ln() } else { self.high - self.low };
        check::that("the high bound", self.high, width / 2.0 > 0.0, "above the low bound").map(drop)
    }

    fn check_options_of_play(&self) -> Result<()> {
        let scale = Scale::new(self);
        for (name, value) in [("the start", self.start), ("the frozen value", self.frozen)] {
            let Some(value) = value else { continue };
            self.check_kind(name, value)?;
            check::that(name, value, (self.low..=self.high).contains(&value), "within the bounds")?;
            check::that(name, value, scale.takes(value), "one of the knob's values")?;
        }
        let Some(most) = self.max_move else { return Ok(()) };
        let name = "the greatest move";
        self.check_kind(name, check::positive(name, most)?)?;
        let widest_gap = match &self.kind {
            Kind::Range => 0.0,
            Kind::Step(step) => *step,
            Kind::List(numbers) => numbers.windows(2).map(|at| at[1] - at[0]).fold(0.0, f64::max),
            Kind::Choice(_) => return Err(Error::refused("a choice has no greatest move")),
        };
        let reaches = most * (1.0 + 1e-12) >= widest_gap;
        check::that(name, most, reaches, "enough to reach the next value").map(drop)
    }

    fn parse_range(name: &str, range: &str) -> Result<Self> {
        let number = |what: &str, field: &str| {
            let unreadable = |_| Error::refused(format!("the {what} {field:?} is not a number"));
            field.trim().parse().map_err(unreadable)
        };
        let mut fields = range.split(':');
        let mut bound = || number("bound", fields.next().unwrap_or_default());
        let mut knob = Self::new(name, bound()?, bound()?);
        for flag in fields {
            match (flag, flag.strip_prefix("step=")) {
                ("log", _) => knob.log = true,
                ("int", _) => knob.integer = true,
                (_, Some(step)) => knob.kind = Kind::Step(number("step", step)?),
                _ => return Err(knob.refuse(format!("{flag:?} is not log, int or step=SIZE"))),
            }
        }
        Ok(knob)
    }

    fn parse_list(name: &str, list: &str) -> Result<Self> {
        let items: Vec<&str> = list.split(',').map(str::trim).collect();
        let numbers: Vec<f64> = items.iter().filter_map(|item| finite(item)).collect();
        if numbers.len() == items.len() {
            return Ok(Self::list(name, numbers));
        }
        let knob = Self::choice(name, items.iter().copied());
        // As in 1:10,000 or 0,5:2.
        if !numbers.is_empty() && items.iter().any(|item| looks_like_range(item)) {
            return Err(knob.refuse("write the bounds of a range without commas"));
        }
        Ok(knob)
    }
}

pub(super) fn check_options(options: &[String]) -> Result<()> {
    check::count("the number of options", options.len(), 2, OPTION_LIMIT)?;
    let mut seen = HashSet::new();
    options.iter().try_for_each(|option| {
        check_name("an option", option)?;
        let twice = || Error::refused(format!("{option:?} is listed twice"));
        seen.insert(option).then_some(()).ok_or_else(twice)
    })
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn looks_like_range(text: &str) -> bool {
    text.split_once(':').is_some_and(|(low, _)| finite(low).is_some())
}

impl Validate for Knob {
    fn validate(&self) -> Result<()> {
        check_name("a knob's name", &self.name)?;
        let checked = self.check_values().and_then(|()| self.check_options_of_play());
        checked.map_err(|cause| self.refuse(cause))
    }
}

/// Reads `NAME=LOW:HIGH` followed by any of `:log`, `:int` and `:step=SIZE`, or `NAME=A,B,C`.
impl FromStr for Knob {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // The name of a range may hold any sign, and so may the options of a choice.
        let before_step = text.rfind(":step=").map_or(text, |at| &text[..at]);
        let range = before_step.rfind('=').map(|at| (&text[..at], &text[at + 1..]));
        let range = range.filter(|(_, range)| range.contains(':') && !range.contains(','));
        let list = text.split_once('=').filter(|(_, list)| list.contains(','));
        match (range, list) {
            (Some((name, range)), _) if list.is_none() || looks_like_range(range) => {
                Self::parse_range(name, range)
            }
            (_, Some((name, list))) => Self::parse_list(name, list),
            _ => Err(Error::refused(format!(
                "{text:?} is not of the form NAME=LOW:HIGH or NAME=A,B,C"
            ))),
        }?
        .validated()
    }
}
