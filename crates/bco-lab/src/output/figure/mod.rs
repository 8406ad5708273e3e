//! What each experiment's figure shows, apart from how it is drawn.

mod lines;
mod looks;

use std::collections::BTreeMap;

use bco_report::{Axis, Figure, Layout, Panel};

use crate::Results;
use crate::analysis::Games;
use crate::file::FigureSettings;
use lines::{Line, SweptAxis};

/// Beyond these a plot cannot be read. The tables hold every series regardless.
const LINE_LIMIT: usize = 14;
const PANEL_LIMIT: usize = 24;

/// A swept parameter whose values are this far apart, as a ratio, gets a logarithmic axis.
const LOG_RATIO: f64 = 30.0;

/// The panels of one experiment.
pub(super) struct Panels {
    shown: Vec<Panel>,
    pub omitted: usize,
    layout: Layout,
}

impl Panels {
    /// The panels of each of `experiments`. A name has one look in them all.
    pub fn of(experiments: &[Results]) -> Vec<Self> {
        let sketches: Vec<_> = experiments.iter().map(Sketch::new).collect();
        let names = sketches
            .iter()
            .map(|sketch| sketch.lines().map(|line| (line.name.as_str(), line.look)).collect());
        let looks = looks::assign(&Vec::from_iter(names));
        sketches.iter().map(|sketch| sketch.panels(&looks)).collect()
    }

    pub fn figure(&self, title: &str) -> Figure {
        Figure::new(title, &self.shown, self.layout)
    }
}

/// An experiment's lines in their panels, before they have looks.
struct Sketch<'a> {
    results: &'a Results,
    settings: FigureSettings,
    swept: Option<SweptAxis>,
    /// The title and lines of each.
    panels: Vec<(String, Vec<Line<'a>>)>,
    omitted: usize,
}

impl<'a> Sketch<'a> {
    fn new(results: &'a Results) -> Self {
        let settings = FigureSettings::of(&results.outline.file());
        let lines = lines::lines(results, settings.plot_against.as_deref());
        let swept = settings.plot_against.as_ref().map(|_| SweptAxis::of(&lines));
        let mut groups: Vec<Vec<Line<'a>>> = Vec::new();
        for line in lines {
            match groups
                .iter_mut()
                .find(|group| (&group[0].panel, group[0].metric) == (&line.panel, line.metric))
            {
                Some(group) => group.push(line),
                None => groups.push(vec![line]),
            }
        }
        // With several metrics, each gets a run of panels.
        let metrics = Vec::from_iter(groups.iter().map(|group| group[0].metric));
        groups.sort_by_key(|group| metrics.iter().position(|&metric| metric == group[0].metric));
        let (games, mut panels) = (Games::of(&results.outline), Vec::new());
        for mut group in groups {
            let parts = group.len().div_ceil(LINE_LIMIT);
            for part in 1..=parts {
                let lines: Vec<_> = group.drain(..group.len().div_ceil(parts + 1 - part)).collect();
                let mut title = lines[0].panel.clone();
                title.extend((parts > 1).then(|| format!(" (part {part} of {parts})")));
                let unlike = games.unlike_tables(
                    lines.iter().map(|line| line.members[0].0.outline.label.as_str()),
                );
                title.extend(
                    (!unlike.is_empty())
                        .then(|| format!(" (series differ in {})", unlike.join(", "))),
                );
                panels.push((title.trim().to_owned(), lines));
            }
        }
        let omitted = panels.drain(PANEL_LIMIT.min(panels.len())..).count();
        Self { results, settings, swept, panels, omitted }
    }

    fn lines(&self) -> impl Iterator<Item = &Line<'a>> {
        self.panels.iter().flat_map(|(_, lines)| lines)
    }

    fn panels(&self, looks: &BTreeMap<&str, usize>) -> Panels {
        let Self { results, settings, swept, .. } = self;
        let outline = &results.outline;
        let mut x = match (swept, &settings.plot_against) {
            (Some(SweptAxis { categories, least, most }), Some(name)) => Axis {
                is_log: categories.is_empty()
                    && *least > 0.0
                    && settings.log_x.unwrap_or(*most >= LOG_RATIO * least),
                categories: categories.clone(),
                label: name.clone(),
            },
            _ => Axis {
                is_log: outline.log_x,
                ..Axis::new(if outline.has_rates() { "horizon T" } else { "round" })
            },
        };
        x.label = settings.x_label.clone().unwrap_or(x.label);
        let so_far = if swept.is_some() || outline.has_rates() { "" } else { " so far" };
        let panel = |(title, lines): &(String, Vec<Line<'_>>)| {
            let y_label =
                settings.y_label.clone().unwrap_or(lines[0].metric.replace('_', " ") + so_far);
            let series = lines.iter().flat_map(|line| {
                line.drawn(results, swept.as_ref(), line.look.unwrap_or(looks[line.name.as_str()]))
            });
            Panel {
                title: title.clone(),
                x: x.clone(),
                y: Axis { is_log: outline.log_y, ..Axis::new(y_label) },
                series: series.collect(),
            }
        };
        Panels {
            shown: self.panels.iter().map(panel).collect(),
            omitted: self.omitted,
            layout: settings.layout(),
        }
    }
}
