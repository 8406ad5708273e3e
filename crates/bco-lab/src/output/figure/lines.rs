//! The lines of a figure: each series' curve, or its final value against a swept parameter.

use bco_report::{Point, Series, Style};
use toml::Value;

use crate::Results;
use crate::analysis::{self, Estimate, RAW_EXPONENT};
use crate::outline::{SHARE_OUTSIDE, swept, swept_word, without_words};
use crate::results::SeriesResults;

/// The series that one line is drawn from.
pub(super) struct Line<'a> {
    pub panel: String,
    /// What its look follows from, and the look that it asks for.
    pub name: String,
    pub look: Option<usize>,
    pub metric: &'a str,
    is_tuned: bool,
    /// Each with the place of the metric among its own, and its value of the parameter that is plotted against.
    pub members: Vec<(SeriesResults<'a>, usize, Option<Value>)>,
}

/// The lines of `results`, in the order of the file. Series that differ only in the parameter `against` make one.
pub(super) fn lines<'a>(results: &'a Results, against: Option<&str>) -> Vec<Line<'a>> {
    let mut lines: Vec<Line<'a>> = Vec::new();
    for (series, table) in results.series().zip(results.outline.tables()) {
        let (outline, place) =
            (series.outline, swept(&table).find(|(name, _)| Some(name.as_str()) == against));
        let word = place.map_or(String::new(), |(name, value)| swept_word(name, value));
        let panel = without_words(&outline.panel, &word);
        let name = match table.get("legend").and_then(Value::as_str) {
            Some(legend) => swept(&table).fold(legend.to_owned(), |name, (key, value)| {
                format!("{name} {}", swept_word(key, value))
            }),
            None => outline.label.clone(),
        };
        let name = without_words(&name, &word);
        let name =
            Some(without_words(&name, &panel)).filter(|short| !short.is_empty()).unwrap_or(name);
        for (index, metric) in
            outline.metrics.iter().enumerate().take(outline.regrets().len().max(1))
        {
            let member = (series, index, place.map(|(_, value)| value.clone()));
            let is_same = |line: &&mut Line<'_>| {
                (&line.panel, &line.name, line.metric) == (&panel, &name, metric.as_str())
            };
            match lines.iter_mut().rev().filter(|_| place.is_some()).find(is_same) {
                Some(line) => line.members.push(member),
                None => lines.push(Line {
                    panel: panel.clone(),
                    name: name.clone(),
                    look: table.get("look").and_then(Value::as_integer).map(|look| look as usize),
                    metric,
                    is_tuned: table.contains_key("chosen"),
                    members: vec![member],
                }),
            }
        }
    }
    lines
}

/// The horizontal axis of a plot against a swept parameter.
pub(super) struct SweptAxis {
    /// The names of its values, unless all are numbers.
    pub categories: Vec<String>,
    pub least: f64,
    pub most: f64,
}

impl SweptAxis {
    pub fn of(lines: &[Line<'_>]) -> Self {
        let values =
            || lines.iter().flat_map(|line| &line.members).filter_map(|(.., value)| value.as_ref());
        let mut axis =
            Self { categories: Vec::new(), least: f64::INFINITY, most: f64::NEG_INFINITY };
        let are_numbers = values().all(|value| number(value).is_some());
        for value in values() {
            axis.categories.extend(
                Some(text(value)).filter(|name| !are_numbers && !axis.categories.contains(name)),
            );
            (axis.least, axis.most) =
                (axis.least.min(axis.place(value)), axis.most.max(axis.place(value)));
        }
        axis
    }

    fn place(&self, value: &Value) -> f64 {
        let category = self.categories.iter().position(|name| *name == text(value));
        category.map(|index| index as f64 + 1.0).or(number(value)).unwrap_or(0.0)
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

fn text(value: &Value) -> String {
    swept_word("", value).split_off(1)
}

impl Line<'_> {
    /// What is drawn for it: the line, and then any bound.
    pub fn drawn(&self, results: &Results, swept: Option<&SweptAxis>, look: usize) -> Vec<Series> {
        let (points, mut notes, bound) = match swept {
            Some(axis) => (self.final_values(results, axis), Vec::new(), None),
            None => {
                let (series, metric, _) = self.members[0];
                let notes = if metric == 0 { fit_notes(results, series) } else { Vec::new() };
                (
                    curve(results, series, metric),
                    notes,
                    bound_line(series, look).filter(|_| metric == 0),
                )
            }
        };
        let all = || self.members.iter().map(|(series, ..)| series);
        let outside = all().filter_map(|series| results.get(&series.outline.label, SHARE_OUTSIDE));
        notes.extend(
            outside
                .map(|share| share.value)
                .reduce(f64::max)
                .map(|share| format!("{:.0}% outside", 100.0 * share)),
        );
        if let diverged @ 1.. = all().flat_map(|series| series.diverged()).count() {
            notes.push(format!(
                "{diverged} of {} diverged",
                all().map(|series| series.records.len()).sum::<usize>()
            ));
        }
        if results.outline.log_y && points.iter().any(|point| point.y <= 0.0) {
            notes.push("not drawn where ≤ 0".to_owned());
        }
        let legend =
            if self.is_tuned { format!("{}, tuned", self.name) } else { self.name.clone() };
        let line = Series { legend, note: notes.join(", "), look, style: Style::Marked, points };
        std::iter::once(line).chain(bound).collect()
    }

    /// A series that lacks the parameter is a level line.
    fn final_values(&self, results: &Results, axis: &SweptAxis) -> Vec<Point> {
        let mut points = Vec::new();
        for (series, metric, value) in &self.members {
            let places =
                value.as_ref().map_or(vec![axis.least, axis.most], |value| vec![axis.place(value)]);
            let last = curve(results, *series, *metric).pop();
            points.extend(places.into_iter().filter_map(|x| Some(Point { x, ..last? })));
        }
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        points
    }
}

fn curve(results: &Results, series: SeriesResults<'_>, metric: usize) -> Vec<Point> {
    let curve = analysis::curve(&results.outline, series, metric);
    let point = |at: usize| {
        Point::around(
            curve.rounds[at] as f64,
            curve.means[at].value,
            curve.margins[at].unwrap_or(0.0),
        )
    };
    (0..curve.rounds.len()).map(point).collect()
}

fn bound_name(series: SeriesResults<'_>) -> &'static str {
    if series.outline.has_proved_bound() { "bound" } else { "unproved bound" }
}

/// The bound at a single horizon, and the exponent over several.
fn fit_notes(results: &Results, series: SeriesResults<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    if let [bound] = series.outline.bounds[..] {
        notes.push(format!("{} {}", bound_name(series), Estimate::exact(bound.value)));
    }
    if let Some(fit) = results.get(&series.outline.label, RAW_EXPONENT) {
        let margin = fit.margin().map(|margin| format!(" ± {margin:.2}"));
        notes.push(format!("slope {:.2}{}", fit.value, margin.unwrap_or_default()));
    }
    notes
}

fn bound_line(series: SeriesResults<'_>, look: usize) -> Option<Series> {
    let bounds = series.outline.horizons.iter().zip(&series.outline.bounds);
    // The line's own slope, logarithms and all, like those of the measured lines beside it.
    let mut note = format!("slope {:.2}", analysis::bound_slope(series.outline)?);
    let vacuous = bounds.clone().rfind(|(_, bound)| bound.is_vacuous);
    note.extend(vacuous.map(|(&horizon, _)| format!(", vacuous to {:.0e}", horizon as f64)));
    let points = bounds.map(|(&horizon, bound)| Point::new(horizon as f64, bound.value)).collect();
    Some(Series {
        legend: bound_name(series).to_owned(),
        note,
        look,
        style: Style::Reference,
        points,
    })
}
