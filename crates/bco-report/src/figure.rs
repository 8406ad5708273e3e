//! Panels in a grid, under one title and over one legend.

use crate::canvas::{Anchor, Area, Canvas, LEADING};
use crate::legend::Legend;
use crate::plot::{Margins, Plot};
use crate::{Panel, Series, Style, font};

const POINTS_PER_INCH: f64 = 72.0;

/// The size of a [`Figure`]. What is left out follows from its panels.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Layout {
    /// The whole width, in inches.
    pub width: Option<f64>,
    /// The whole height, in inches.
    pub height: Option<f64>,
    /// The size of the text, in points. The default is 9.
    pub font_size: Option<f64>,
    /// The panels in a row.
    pub columns: Option<usize>,
}

/// A drawing of some panels.
#[derive(Debug, Clone)]
pub struct Figure {
    svg: String,
}

impl Figure {
    /// Draws `panels` under `title`, which may be empty. Series with the same text and look share one entry of
    /// the legend.
    pub fn new(title: &str, panels: &[Panel], layout: Layout) -> Self {
        let (count, size) = (panels.len().max(1), layout.font_size.unwrap_or(9.0));
        let columns = layout.columns.unwrap_or(if count == 4 { 2 } else { 3 }).clamp(1, count);
        let rows = count.div_ceil(columns) as f64;
        let usual_width = size * if columns == 1 { 40.0 } else { 29.0 * columns as f64 };
        let width = layout.width.map_or(usual_width, |inches| inches * POINTS_PER_INCH);

        let (title_size, padding) = (1.2 * size, 0.3 * size);
        let title = font::wrap(title, title_size, width - 2.0 * padding);
        let legend = Legend::new(&entries(panels), 0.9 * size, width - 2.0 * padding, usize::MAX);
        let around = title.len() as f64 * LEADING * title_size + legend.height() + 2.0 * padding;
        let cell_width = width / columns as f64;
        let usual_height = (cell_width * if columns == 1 { 0.66 } else { 0.78 }).max(12.0 * size);
        let height =
            layout.height.map_or(around + rows * usual_height, |inches| inches * POINTS_PER_INCH);
        let cell_height = ((height - around) / rows).max(1.0);

        let mut canvas = Canvas::default();
        let top = canvas.paragraph(&title, (width / 2.0, padding), title_size, Anchor::Middle);
        let plots: Vec<_> =
            panels.iter().map(|panel| Plot::new(panel, (cell_width, cell_height), size)).collect();
        // Equal margins align the frames.
        let margins = plots.iter().map(Plot::margins).fold(Margins::default(), Margins::max);
        for (place, plot) in plots.iter().enumerate() {
            let (left, top) = (
                (place % columns) as f64 * cell_width,
                top + (place / columns) as f64 * cell_height,
            );
            let cell = Area { left, top, width: cell_width, height: cell_height };
            plot.draw(&mut canvas, cell, margins, |series| {
                !series.note.is_empty() && !has_common_note(panels, series)
            });
        }
        legend.draw(&mut canvas, ((width - legend.width()) / 2.0, top + rows * cell_height));
        Self { svg: canvas.into_svg(width, height) }
    }

    /// The figure as SVG. In a page it scales to the room that it is given.
    pub fn svg(&self) -> &str {
        &self.svg
    }
}

fn all_series(panels: &[Panel]) -> impl Iterator<Item = &Series> {
    panels.iter().flat_map(|panel| &panel.series)
}

/// A reference line has the look of the series that it is for, and one entry for them all.
fn share_an_entry(a: &Series, b: &Series) -> bool {
    a.legend == b.legend && a.style == b.style && (a.look == b.look || a.style == Style::Reference)
}

/// Whether the note of `series` is the same in every panel, and so can stand in the legend.
fn has_common_note(panels: &[Panel], series: &Series) -> bool {
    !series.legend.is_empty()
        && all_series(panels)
            .all(|other| !share_an_entry(series, other) || other.note == series.note)
}

fn entries(panels: &[Panel]) -> Vec<(&Series, String)> {
    let mut entries: Vec<(&Series, String)> = Vec::new();
    for series in all_series(panels).filter(|series| !series.legend.is_empty()) {
        if !entries.iter().any(|(listed, _)| share_an_entry(listed, series)) {
            let Series { legend, note, .. } = series;
            let has_note = !note.is_empty() && has_common_note(panels, series);
            entries.push((
                series,
                if has_note { format!("{legend} ({note})") } else { legend.clone() },
            ));
        }
    }
    entries
}
