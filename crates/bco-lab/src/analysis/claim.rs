use bco_registry::unknown;
use serde::{Deserialize, Serialize};

use super::Sample;
use super::summary::{DIVERGED_RUNS, metric_names};
use crate::Results;
use crate::outline::SeriesOutline;

/// A statement that the report sets beside what was measured.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub text: String,
    pub note: String,
    pub tests: Vec<Test>,
}

/// `lesser < greater`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Test {
    pub text: String,
    lesser: Side,
    greater: Side,
}

/// `factor * metric(series) + offset`, or the offset alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Side {
    factor: f64,
    measured: Option<(String, String)>,
    offset: f64,
}

/// From the best to the worst: a claim gets the worst verdict among its tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Confirmed,
    /// The 95% interval of the sides' difference holds zero, or one of them could not be measured.
    Undecided,
    Contradicted,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Undecided => "undecided",
            Self::Contradicted => "contradicted",
        }
    }
}

impl Claim {
    pub fn verdict(&self, results: &Results) -> Verdict {
        self.tests.iter().map(|test| test.judge(results).0).max().unwrap_or(Verdict::Undecided)
    }
}

impl Results {
    /// The text of each claim, and whether it is `confirmed`, `undecided` or `contradicted`.
    pub fn verdicts(&self) -> Vec<(&str, &'static str)> {
        self.outline
            .claims
            .iter()
            .map(|claim| (claim.text.as_str(), claim.verdict(self).word()))
            .collect()
    }
}

const GRAMMAR: &str = "a test is written `A < B`, where each side is a number or `[FACTOR *] metric(series) [+ NUMBER]`";

impl Test {
    pub fn parse(text: &str, series: &[SeriesOutline]) -> Result<Self, String> {
        let (lesser, greater) = text.split_once(" < ").ok_or(GRAMMAR)?;
        Ok(Self {
            text: text.to_owned(),
            lesser: Side::parse(lesser, series)?,
            greater: Side::parse(greater, series)?,
        })
    }

    /// The verdict, and the two sides as measured.
    pub fn judge(&self, results: &Results) -> (Verdict, String) {
        let (Some(lesser), Some(greater)) =
            (self.lesser.measure(results), self.greater.measure(results))
        else {
            return (Verdict::Undecided, "not measured".to_owned());
        };
        let lead = greater.minus(&lesser);
        let are_both_sampled = !lesser.influences.is_empty() && !greater.influences.is_empty();
        let (lesser, greater) = (lesser.estimate(), greater.estimate());
        let Some(margin) = lead.margin() else {
            return (
                Verdict::Undecided,
                format!("{lesser} against {greater}, from one draw alone"),
            );
        };
        let verdict = match lead.value {
            lead if lead > margin => Verdict::Confirmed,
            lead if lead <= -margin => Verdict::Contradicted,
            _ => Verdict::Undecided,
        };
        let lead = if are_both_sampled { format!(", a lead of {lead}") } else { String::new() };
        (verdict, format!("{lesser} against {greater}{lead}"))
    }
}

impl Side {
    fn parse(text: &str, all: &[SeriesOutline]) -> Result<Self, String> {
        let number = |text: &str| {
            text.trim().parse::<f64>().ok().filter(|number| number.is_finite()).ok_or(GRAMMAR)
        };
        let Some((before, rest)) = text.split_once('(') else {
            return Ok(Self { factor: 1.0, measured: None, offset: number(text)? });
        };
        let (label, after) = rest.rsplit_once(')').ok_or(GRAMMAR)?;
        let (factor, metric) = before.split_once('*').unwrap_or(("1", before));
        let offset = if after.trim().is_empty() {
            "0"
        } else {
            after.trim().strip_prefix('+').ok_or(GRAMMAR)?
        };

        let exact = all.iter().find(|series| series.label == label);
        let series =
            exact.or_else(|| all.iter().find(|series| is_same_label(&series.label, label)));
        let series = series.ok_or_else(|| {
            unknown("series", label, all.iter().map(|series| series.label.as_str()))
        })?;
        let (metric, known) = (metric.trim().to_owned(), metric_names(series));
        if !known.contains(&metric) {
            return Err(unknown("metric", &metric, known.iter().map(String::as_str)));
        }
        Ok(Self {
            factor: number(factor)?,
            measured: Some((series.label.clone(), metric)),
            offset: number(offset)?,
        })
    }

    fn measure(&self, results: &Results) -> Option<Sample> {
        let Some((series, metric)) = &self.measured else {
            return Some(Sample::exact(self.offset));
        };
        let is_omitted_at_zero = metric == DIVERGED_RUNS || metric.ends_with("_gap");
        let sample = match results.sample(series, metric) {
            None if is_omitted_at_zero => Sample::exact(0.0),
            // A mean over the runs that survived proves nothing about the series.
            _ if !is_omitted_at_zero && results.get(series, DIVERGED_RUNS).is_some() => {
                return None;
            }
            sample => sample?,
        };
        Some(sample.affine(self.factor, self.offset))
    }
}

/// Whether two labels differ only in how their numbers are written, as `step=1e-4` and `step=0.0001` do.
fn is_same_label(a: &str, b: &str) -> bool {
    let words = |label| {
        let words = str::split(label, [' ', '=', '[', ']', ',']).filter(|word| !word.is_empty());
        words.map(|word| word.replace('_', "").parse::<f64>().map_err(|_| word))
    };
    words(a).eq(words(b))
}
