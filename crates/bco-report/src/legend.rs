//! Lines of text, each beside a sample of its series.

use crate::canvas::{Anchor, Canvas, LEADING, Position};
use crate::{Series, font};

/// The length of a sample, the gap after it, and the gap between columns, as multiples of the text's size.
const SAMPLE: f64 = 2.6;
const GAP: f64 = 0.5;
const GUTTER: f64 = 1.4;

pub(crate) struct Legend<'a> {
    columns: Vec<Column<'a>>,
    size: f64,
}

struct Column<'a> {
    entries: Vec<(&'a Series, Vec<String>)>,
    width: f64,
}

impl<'a> Legend<'a> {
    /// Sets `entries` in as few rows as fit in the width `room`, in at most `most_columns`.
    pub fn new(
        entries: &[(&'a Series, String)],
        size: f64,
        room: f64,
        most_columns: usize,
    ) -> Self {
        let column = |entries: &[(&'a Series, String)]| {
            let indent = (SAMPLE + GAP) * size;
            let entries: Vec<_> = entries
                .iter()
                .map(|(series, text)| (*series, font::wrap(text, size, room - indent)))
                .collect();
            let widest = entries
                .iter()
                .flat_map(|(_, lines)| lines)
                .map(|line| font::width(line, size))
                .fold(0.0, f64::max);
            Column { entries, width: indent + widest }
        };
        let in_rows =
            |rows: usize| Self { columns: entries.chunks(rows.max(1)).map(column).collect(), size };
        let fewest_rows = entries.len().div_ceil(most_columns);
        (fewest_rows..entries.len())
            .map(in_rows)
            .find(|legend| legend.width() <= room)
            .unwrap_or_else(|| in_rows(entries.len()))
    }

    pub fn width(&self) -> f64 {
        let gutters = self.columns.len().saturating_sub(1) as f64 * GUTTER * self.size;
        self.columns.iter().map(|column| column.width).sum::<f64>() + gutters
    }

    pub fn height(&self) -> f64 {
        let lines = |column: &Column<'_>| {
            column.entries.iter().map(|(_, lines)| lines.len()).sum::<usize>()
        };
        self.columns.iter().map(lines).max().unwrap_or(0) as f64 * LEADING * self.size
    }

    pub fn draw(&self, canvas: &mut Canvas, (mut left, top): Position) {
        let size = self.size;
        for column in &self.columns {
            column.entries.iter().fold(top, |top, (series, lines)| {
                series.sample(canvas, (left, top + LEADING * size / 2.0), SAMPLE * size, size);
                canvas.paragraph(lines, (left + (SAMPLE + GAP) * size, top), size, Anchor::Start)
            });
            left += column.width + GUTTER * size;
        }
    }
}
