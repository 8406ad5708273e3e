//! The plots of a review.

use std::collections::BTreeSet;

use bco_report::{Axis, CATEGORY_LIMIT, Panel, Point, Series, Style};

use super::{EFFECT_LIMIT, Effect, Review};
use crate::ledger::{Ending, Record};
use crate::session::RECENT_ROUNDS;
use crate::strategy::{Interval, Strategy};
use crate::{Kind, Knob, Value};

/// The most dots in a series. A longer run is thinned evenly.
pub(super) const DOT_LIMIT: usize = 1000;

/// A value more than so many times the spread of the bulk away from it would flatten the rest.
const OUTLIER_SPREADS: f64 = 5.0;

/// The looks of the series, which are the same in every plot.
const MEASURED: usize = 0;
const TROUBLE: usize = 1;
const BEST: usize = 2;
const OUTLIER: usize = 3;
const PLAIN: usize = 4;

/// The rounds that have a report, each with its place along the horizontal axis.
pub(super) struct Timeline(pub Vec<(f64, Record)>);

impl Timeline {
    pub fn new<S>(review: &Review<'_, S>) -> Self {
        // Imported rounds are numbered downwards, and lead up to round 0 here.
        let before = review.status.imported as i64;
        let x = |round: i64| if round < 0 { -round - before } else { round } as f64;
        let records = review.tuner.ledger.records();
        let reported = records
            .filter(|record| !matches!(record.entry.ending, Ending::Waiting | Ending::Undone));
        Self(reported.map(|record| (x(record.entry.round), record)).collect())
    }

    fn points(&self, value: impl Fn(&Record) -> Option<f64>) -> Vec<Point> {
        self.0.iter().filter_map(|(x, record)| Some(Point::new(*x, value(record)?))).collect()
    }

    /// Dots for the rounds that broke the system.
    fn failures(&self, value: impl Fn(&Record) -> f64) -> Series {
        dots(
            "failed",
            TROUBLE,
            self.points(|record| (record.entry.ending == Ending::Failed).then(|| value(record))),
        )
    }

    fn level(&self, legend: &str, look: usize, y: f64) -> Series {
        let ends = [self.0.first(), self.0.last()].into_iter().flatten();
        Series::new(legend, look, Style::Reference, ends.map(|(x, _)| Point::new(*x, y)))
    }

    fn panel(&self, title: &str, y: Axis, mut series: Vec<Series>) -> Panel {
        series.retain(|series| !series.points.is_empty());
        let has_imports = self.0.first().is_some_and(|(_, record)| record.entry.import > 0);
        let x = Axis::new(if has_imports { "round (imported up to 0)" } else { "round" });
        Panel { title: shortened(title), x, y, series }
    }
}

fn shortened(name: &str) -> String {
    if name.chars().count() > 45 { format!("{name:.44}…") } else { name.to_owned() }
}

fn thinned(points: Vec<Point>) -> impl Iterator<Item = Point> {
    let step = points.len().div_ceil(DOT_LIMIT).max(1);
    points.into_iter().step_by(step)
}

fn dots(legend: &str, look: usize, points: Vec<Point>) -> Series {
    Series::new(legend, look, Style::Dots, thinned(points))
}

/// Dots, with far outliers drawn at the edge of the rest, and a running median. Also returns the
/// least and the greatest value drawn.
fn measurements(points: Vec<Point>) -> (Vec<Series>, (f64, f64)) {
    let sorted = |points: &[Point]| {
        let mut values: Vec<f64> = points.iter().map(|point| point.y).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let values = sorted(&points);
    let quantile = |share: f64| *values.get((share * values.len() as f64) as usize).unwrap_or(&0.0);
    let (low, high) = (quantile(0.15), quantile(0.85));
    // The first rounds are often the worst, and show the gain, so they stay on the scale.
    let opening = sorted(&points[..points.len().min(3)]).get(1).copied().unwrap_or(low);
    let (low, high) = (low.min(opening), high.max(opening));
    let reach = if high > low { OUTLIER_SPREADS * (high - low) } else { f64::INFINITY };
    let is_near = |y: &f64| (low - reach..=high + reach).contains(y);
    let mut near = values.iter().copied().filter(is_near);
    let least = near.next().unwrap_or(0.0);
    let most = near.next_back().unwrap_or(least);

    let at_edge = |point: Point| Point::new(point.x, point.y.clamp(least, most));
    let medians = points.windows(RECENT_ROUNDS / 2 + 1).map(|window| {
        at_edge(Point::new(window[window.len() / 2].x, sorted(window)[window.len() / 2]))
    });
    let median = Series::new("running median", PLAIN, Style::Line, thinned(medians.collect()));
    let (near, far): (Vec<_>, Vec<_>) = points.into_iter().partition(|point| is_near(&point.y));
    let far = dots("off the scale", OUTLIER, far.into_iter().map(at_edge).collect());
    (vec![dots("measured", MEASURED, near), median, far], (least, most))
}

/// The number told, and each metric that has a limit.
pub(super) fn results<S: Strategy>(review: &Review<'_, S>, timeline: &Timeline) -> Vec<Panel> {
    let settings = review.tuner.settings();
    let (mut series, (least, most)) = measurements(timeline.points(|record| record.entry.loss()));
    series.push(timeline.failures(|_| if settings.maximize { least } else { most }));
    let (title, label) =
        if settings.maximize { ("Score", "higher is better") } else { ("Loss", "lower is better") };
    let mut panels = vec![timeline.panel(title, Axis::new(label), series)];

    let metrics = BTreeSet::from_iter(settings.limits.iter().map(|limit| &limit.metric));
    for metric in metrics.into_iter().take(EFFECT_LIMIT) {
        let (mut series, _) = measurements(timeline.points(|record| record.metric(metric)));
        let limits = settings.limits.iter().filter(|limit| limit.metric == *metric);
        series.extend(limits.map(|limit| timeline.level("limit", TROUBLE, limit.bound)));
        panels.push(timeline.panel(metric, Axis::new("value"), series));
    }
    panels
}

/// The value of each knob in each round.
pub(super) fn knobs<S: Strategy>(review: &Review<'_, S>, timeline: &Timeline) -> Vec<Panel> {
    let (knobs, fields) =
        (&review.tuner.settings().knobs, &review.tuner.session.space.columns.knobs);
    let has_effect = |name: &str| review.effects.iter().any(|effect| effect.knob == name);
    let is_shown = |&at: &usize| {
        knobs.len() <= EFFECT_LIMIT || review.effects.is_empty() || has_effect(&knobs[at].name)
    };
    let panel = |at: usize| {
        let categories = fields.list[at].labels.clone();
        let offset = if categories.is_empty() { 0.0 } else { 1.0 };
        let value = |record: &Record| record.applied[at] + offset;
        let played = timeline
            .points(|record| (record.entry.ending != Ending::Failed).then(|| value(record)));
        let is_log =
            has_log_axis(&knobs[at]) && timeline.0.iter().all(|(_, record)| value(record) > 0.0);
        let best = timeline.level("best", BEST, review.status.best.numbers()[at] + offset);
        let series = vec![dots("applied", MEASURED, played), timeline.failures(value), best];
        timeline.panel(&knobs[at].name, Axis { label: "value".into(), is_log, categories }, series)
    };
    (0..knobs.len()).filter(is_shown).take(EFFECT_LIMIT).map(panel).collect()
}

fn has_log_axis(knob: &Knob) -> bool {
    knob.log
        || (matches!(knob.kind, Kind::List(_)) && knob.low > 0.0 && knob.high >= 30.0 * knob.low)
}

pub(super) fn effect<S: Strategy>(review: &Review<'_, S>, effect: &Effect) -> Panel {
    let knob = review.tuner.settings().knobs.iter().find(|knob| knob.name == effect.knob);
    let point = |x, at: &Interval| Point { x, y: at.estimate, low: at.low, high: at.high };
    let mut curve = effect.curve.clone();
    let is_choice = matches!(curve.first(), Some((Value::Text(_), _)));
    let (x, series) = if is_choice {
        curve.sort_by(|a, b| a.1.estimate.total_cmp(&b.1.estimate));
        curve.truncate(CATEGORY_LIMIT);
        let categories = curve.iter().map(|(option, _)| option.to_string()).collect();
        let points = (1..).zip(&curve).map(|(place, (_, excess))| point(f64::from(place), excess));
        (
            Axis { categories, ..Axis::new("option") },
            vec![Series::new("", MEASURED, Style::Dots, points)],
        )
    } else {
        let points =
            curve.iter().filter_map(|(value, excess)| Some(point(value.number().ok()?, excess)));
        let (best, start) = (review.status.best[&effect.knob], review.start[&effect.knob]);
        let is_log = knob.is_some_and(has_log_axis) && start > 0.0;
        let series = vec![
            Series::new("", MEASURED, Style::Line, points),
            Series::new(
                "start",
                PLAIN,
                Style::Dots,
                effect.at_start.map(|at| Point::new(start, at.estimate)),
            ),
            Series::new("best", BEST, Style::Dots, [Point::new(best, 0.0)]),
        ];
        (Axis { is_log, ..Axis::new("value") }, series)
    };
    Panel { title: shortened(&effect.knob), x, y: Axis::new("worse than the best by"), series }
}
