//! What each panel of a plot shows, apart from how it is drawn.

use std::collections::HashSet;

use bco_report::{Axis, Panel, Point, Series, Style};

use crate::Results;
use crate::analysis::{self, Estimate, Games, RAW_EXPONENT};
use crate::outline::{SHARE_OUTSIDE, SeriesOutline};
use crate::results::SeriesResults;

/// Beyond these a plot cannot be read. The tables hold every series regardless.
const LINE_LIMIT: usize = 14;
const PANEL_LIMIT: usize = 24;

pub(super) struct Panels {
    pub shown: Vec<Panel>,
    pub omitted: usize,
}

pub(super) fn panels(results: &Results) -> Panels {
    let (mut panels, mut names) = (Vec::new(), Vec::new());
    for (title, members) in results.panels() {
        let mut metrics: Vec<&String> = Vec::new();
        for series in &members {
            let plotted = &series.outline.metrics[..series.outline.regrets().len().max(1)];
            let new: Vec<_> = plotted.iter().filter(|metric| !metrics.contains(metric)).collect();
            metrics.extend(new);
        }
        for metric in metrics {
            let measured = members.iter().filter_map(|&series| {
                Some((series, series.outline.metrics.iter().position(|own| own == metric)?))
            });
            let measured: Vec<_> = measured.collect();
            let parts = measured.len().div_ceil(LINE_LIMIT);
            for (part, chunk) in (1..).zip(measured.chunks(measured.len().div_ceil(parts))) {
                let suffix =
                    if parts > 1 { format!(" (part {part} of {parts})") } else { String::new() };
                panels.push((title, suffix, metric, chunk.to_vec()));
            }
        }
    }
    let omitted = panels.len().saturating_sub(PANEL_LIMIT);
    let games = Games::of(&results.outline);
    let tuned: HashSet<&str> = results.chosen().into_iter().map(|(label, _)| label).collect();
    let shown = panels.into_iter().take(PANEL_LIMIT).map(|(title, mut suffix, metric, members)| {
        let unlike =
            games.unlike_tables(members.iter().map(|(series, _)| series.outline.label.as_str()));
        if !unlike.is_empty() {
            suffix += &format!(" (series differ in {})", unlike.join(", "));
        }
        let own_names: Vec<&str> =
            members.iter().map(|(series, _)| short_name(&series.outline.label, title)).collect();
        // Start again from the first colour when no name carries over, or the colours would run out.
        let new_names = own_names.iter().filter(|&name| !names.contains(name)).count();
        if new_names == own_names.len()
            || (new_names > 0 && names.len() + new_names > LINE_LIMIT / 2)
        {
            names.clear();
        }
        let lines = members.iter().zip(own_names).flat_map(|(&(series, index), name)| {
            if !names.contains(&name) {
                names.push(name);
            }
            let is_tuned = tuned.contains(series.outline.label.as_str());
            lines(
                results,
                series,
                index,
                &format!("{name}{}", if is_tuned { ", tuned" } else { "" }),
                names.iter().position(|&other| other == name).unwrap_or(0),
            )
        });
        let mut lines: Vec<Series> = lines.collect();
        for later in 1..lines.len() {
            let (earlier, line) = (&lines[..later], &lines[later]);
            if line.style == Style::Line && earlier.iter().any(|earlier| coincide(earlier, line)) {
                lines[later].style = Style::Overlay;
            }
        }
        let (outline, metric) = (&results.outline, metric.replace('_', " "));
        let (x, y) = if outline.has_rates() {
            ("horizon T", metric)
        } else {
            ("round", format!("{metric} so far"))
        };
        Panel {
            title: format!("{title}{suffix}").trim().to_owned(),
            x: Axis { is_log: outline.log_x, ..Axis::new(x) },
            y: Axis { is_log: outline.log_y, ..Axis::new(y) },
            series: lines,
        }
    });
    Panels { shown: shown.collect(), omitted }
}

fn coincide(a: &Series, b: &Series) -> bool {
    let mut later_half = a.points.iter().zip(&b.points).skip(a.points.len() / 2);
    a.points.len() == b.points.len()
        && later_half.all(|(a, b)| a.x == b.x && (a.y - b.y).abs() <= 0.01 * a.y.abs())
}

/// The label without what the panel's title already says.
fn short_name<'a>(label: &'a str, panel: &str) -> &'a str {
    label.strip_suffix(panel).and_then(|rest| rest.strip_suffix(' ')).unwrap_or(label)
}

fn bound_name(series: &SeriesOutline) -> &'static str {
    if series.has_proved_bound() { "bound" } else { "unproved bound" }
}

fn lines(
    results: &Results,
    series: SeriesResults<'_>,
    metric: usize,
    name: &str,
    look: usize,
) -> Vec<Series> {
    let (outline, curve) = (series.outline, analysis::curve(&results.outline, series, metric));
    let points = (0..curve.rounds.len()).map(|at| {
        Point::around(
            curve.rounds[at] as f64,
            curve.means[at].value,
            curve.margins[at].unwrap_or(0.0),
        )
    });
    let mut legend = name.to_owned();
    if let ([bound], 0) = (outline.bounds.as_slice(), metric) {
        legend += &format!(" ({} {})", bound_name(outline), Estimate::exact(bound.value));
    }
    if let Some(fit) = results.get(&outline.label, RAW_EXPONENT).filter(|_| metric == 0) {
        legend += &format!(": exponent {:.2}", fit.value);
        legend.extend(fit.margin().map(|margin| format!(" ± {margin:.2}")));
    }
    if let Some(share) = results.get(&outline.label, SHARE_OUTSIDE) {
        legend += &format!(" ({:.0}% outside)", 100.0 * share.value);
    }
    if let diverged @ 1.. = series.diverged().count() {
        legend += &format!(" ({diverged} of {} diverged)", series.records.len());
    }
    let points: Vec<_> = points.filter(|point| !results.outline.log_y || point.y > 0.0).collect();
    if points.len() < curve.rounds.len() {
        legend += " (not drawn where ≤ 0)";
    }
    let mut lines = vec![Series { legend, look, style: Style::Line, points }];

    let bounds = outline.horizons.iter().zip(&outline.bounds);
    let points: Vec<_> =
        bounds.clone().map(|(&horizon, bound)| Point::new(horizon as f64, bound.value)).collect();
    // The line's own slope, logarithms and all, like those of the measured lines beside it.
    if let Some(slope) = analysis::bound_slope(outline).filter(|_| metric == 0) {
        let vacuous = bounds
            .rev()
            .find(|(_, bound)| bound.is_vacuous)
            .map(|(&horizon, _)| format!(", vacuous to T = {:.0e}", horizon as f64));
        let name = bound_name(outline);
        let legend = format!("{name}: exponent {slope:.2}{}", vacuous.unwrap_or_default());
        lines.push(Series { legend, look, style: Style::Reference, points });
    }
    lines
}
