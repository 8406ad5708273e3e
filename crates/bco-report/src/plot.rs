//! Draws one panel.

use crate::canvas::{Anchor, Area, Canvas, INK, LEADING, Pen, Position};
use crate::legend::Legend;
use crate::scale::{Scale, Tick};
use crate::{Panel, Point, Series, Style, font};

/// The size of tick labels, and of notes, as shares of the figure's.
const TICK_TEXT: f64 = 0.9;
const NOTE_TEXT: f64 = 0.8;
const TICK_LENGTH: f64 = 0.35;

/// A line with more points than twice this has about so many markers.
const MARKERS: usize = 6;

/// With more dots than this they overlap, and so are small and translucent.
const FEW_DOTS: usize = 20;

/// The room around a panel's frame.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Margins {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Margins {
    pub fn max(self, other: Self) -> Self {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        Self {
            left,
            top,
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

/// A panel with its scales and text fitted to a cell of the figure.
pub(crate) struct Plot<'a> {
    panel: &'a Panel,
    size: f64,
    x: Scale<'a>,
    y: Scale<'a>,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
    /// Whether the names along the horizontal axis are too long to stand side by side.
    is_slanted: bool,
    title: Vec<String>,
    x_label: Vec<String>,
    y_label: Vec<String>,
}

impl<'a> Plot<'a> {
    pub fn new(panel: &'a Panel, (width, height): (f64, f64), size: f64) -> Self {
        let points = || panel.series.iter().flat_map(|series| &series.points);
        // An interval that reaches zero would have no end on a logarithmic axis.
        let lowest =
            |point: &Point| if panel.y.is_log { point.low.max(point.y / 3.0) } else { point.low };
        let x = Scale::new(&panel.x, points().map(|point| point.x));
        let y = Scale::new(&panel.y, points().flat_map(|point| [lowest(point), point.high]));
        let (across, up) = (width - 6.0 * size, height - 4.5 * size);
        let crowding = |ticks: &[Tick]| {
            (widest_label(ticks, size) + size) * labels(ticks).count() as f64 / across
        };
        let mut choices = (3..=7).rev().map(|room| x.ticks(room));
        let x_ticks = choices.find(|ticks| crowding(ticks) <= 1.0).unwrap_or_else(|| x.ticks(3));
        Self {
            is_slanted: !panel.x.categories.is_empty() && crowding(&x_ticks) > 1.0,
            y_ticks: y.ticks(((up / (2.0 * size)) as usize).min(7)),
            title: font::wrap(&panel.title, size, across + size),
            x_label: font::wrap(&panel.x.label, size, across),
            y_label: font::wrap(&panel.y.label, size, up + 3.0 * size),
            panel,
            size,
            x,
            y,
            x_ticks,
        }
    }

    fn lines(&self, lines: &[String]) -> f64 {
        lines.len() as f64 * LEADING * self.size
    }

    /// The room below the frame that its ticks and their labels take.
    fn x_ticks_height(&self) -> f64 {
        let slant =
            if self.is_slanted { 0.7 * widest_label(&self.x_ticks, self.size) } else { 0.0 };
        1.7 * self.size + slant
    }

    pub fn margins(&self) -> Margins {
        let size = self.size;
        let overhang = if self.is_slanted { 0.0 } else { 0.35 * widest_label(&self.x_ticks, size) };
        Margins {
            left: self.lines(&self.y_label) + widest_label(&self.y_ticks, size) + 1.1 * size,
            top: self.lines(&self.title) + 0.5 * size,
            right: overhang.max(0.8 * size),
            bottom: self.x_ticks_height() + self.lines(&self.x_label) + 0.4 * size,
        }
    }

    /// Draws it in `cell`, with the notes of the series that `has_own_note`.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        cell: Area,
        margins: Margins,
        has_own_note: impl Fn(&Series) -> bool,
    ) {
        let frame = Area {
            left: cell.left + margins.left,
            top: cell.top + margins.top,
            width: (cell.width - margins.left - margins.right).max(1.0),
            height: (cell.height - margins.top - margins.bottom).max(1.0),
        };
        self.draw_axes(canvas, frame, cell.left);
        // Bands go first, so that none is painted over a line.
        self.panel.series.iter().for_each(|series| self.draw_band(canvas, frame, series));
        for (place, series) in self.panel.series.iter().enumerate() {
            self.draw_series(
                canvas,
                frame,
                series,
                (place as f64 + 0.5) / self.panel.series.len() as f64,
            );
        }
        let noted = self.panel.series.iter().filter(|series| has_own_note(series));
        self.draw_notes(
            canvas,
            frame,
            &Vec::from_iter(noted.map(|series| (series, series.note.clone()))),
        );
    }

    fn place(&self, frame: Area, x: f64, y: f64) -> Position {
        (
            frame.left + frame.width * self.x.share(x),
            frame.bottom() - frame.height * self.y.share(y),
        )
    }

    fn shown<'s>(&self, series: &'s Series) -> Vec<&'s Point> {
        series
            .points
            .iter()
            .filter(|point| self.x.shows(point.x) && self.y.shows(point.y))
            .collect()
    }

    fn draw_axes(&self, canvas: &mut Canvas, frame: Area, cell_left: f64) {
        let (size, small) = (self.size, TICK_TEXT * self.size);
        let (ink, grid) = (Pen::solid(INK, 0.06 * size), Pen::solid("#e6e6e6", 0.05 * size));
        let length =
            |tick: &Tick| TICK_LENGTH * size * if tick.label.is_some() { 1.0 } else { 0.5 };
        for tick in &self.x_ticks {
            let (x, y) = (self.place(frame, tick.value, 1.0).0, frame.bottom());
            canvas.line([(x, y), (x, y + length(tick))], ink);
            let Some(label) = &tick.label else { continue };
            canvas.line([(x, frame.top), (x, y)], grid);
            let (anchor, turn) =
                if self.is_slanted { (Anchor::End, -45.0) } else { (Anchor::Middle, 0.0) };
            canvas.text(label, (x, y + 1.1 * size), small, anchor, turn);
        }
        for tick in &self.y_ticks {
            let (x, y) = (frame.left, self.place(frame, 1.0, tick.value).1);
            canvas.line([(x, y), (x - length(tick), y)], ink);
            let Some(label) = &tick.label else { continue };
            canvas.line([(x, y), (frame.right(), y)], grid);
            canvas.text(label, (x - 0.6 * size, y), small, Anchor::End, 0.0);
        }
        canvas.outline(frame.corners(), "none", ink);

        let middle = frame.left + frame.width / 2.0;
        canvas.paragraph(
            &self.title,
            (middle, frame.top - 0.2 * size - self.lines(&self.title)),
            size,
            Anchor::Middle,
        );
        canvas.paragraph(
            &self.x_label,
            (middle, frame.bottom() + self.x_ticks_height()),
            size,
            Anchor::Middle,
        );
        for (number, line) in self.y_label.iter().enumerate() {
            let at = (
                cell_left + (number as f64 + 0.6) * LEADING * size,
                frame.top + frame.height / 2.0,
            );
            canvas.text(line, at, size, Anchor::Middle, -90.0);
        }
    }

    fn draw_band(&self, canvas: &mut Canvas, frame: Area, series: &Series) {
        let points = self.shown(series);
        if series.style != Style::Dots
            && points.len() > 1
            && points.iter().any(|point| point.high > point.low)
        {
            let upper = points.iter().map(|point| self.place(frame, point.x, point.high));
            let lower = points.iter().rev().map(|point| self.place(frame, point.x, point.low));
            canvas.polygon(upper.chain(lower), series.colour(), 0.16);
        }
    }

    /// `stagger`, from 0 to 1, shifts its markers, so that lines on one path all show.
    fn draw_series(&self, canvas: &mut Canvas, frame: Area, series: &Series, stagger: f64) {
        let (points, size) = (self.shown(series), self.size);
        let places: Vec<_> =
            points.iter().map(|point| self.place(frame, point.x, point.y)).collect();
        let is_joined = series.style != Style::Dots && points.len() > 1;
        if is_joined {
            canvas.line(places.iter().copied(), series.pen(size));
        }
        for point in points.iter().filter(|point| !is_joined && point.high > point.low) {
            let ends = [point.low, point.high].map(|end| self.place(frame, point.x, end));
            canvas.line(ends, Pen::solid(series.colour(), 0.1 * size));
        }
        match series.style {
            Style::Marked if places.len() > 2 * MARKERS => {
                let (first, last) = (places[0].0, places[places.len() - 1].0);
                let targets = (0..MARKERS).map(|number| {
                    first + (last - first) * (number as f64 + stagger) / MARKERS as f64
                });
                let nearest =
                    targets.filter_map(|target| places.iter().find(|place| place.0 >= target));
                nearest.for_each(|&place| series.mark(canvas, place, size));
            }
            Style::Marked => places.iter().for_each(|&place| series.mark(canvas, place, size)),
            _ if is_joined => {}
            _ => {
                let (radius, opacity) =
                    if places.len() > FEW_DOTS { (0.19, 0.6) } else { (0.28, 1.0) };
                places
                    .iter()
                    .for_each(|&place| canvas.dot(place, radius * size, series.colour(), opacity));
            }
        }
    }

    /// Puts the notes in the corner where they cover least.
    fn draw_notes(&self, canvas: &mut Canvas, frame: Area, notes: &[(&Series, String)]) {
        const SAMPLES_PER_SEGMENT: usize = 16;
        let inset = 0.35 * self.size;
        let legend = Legend::new(notes, NOTE_TEXT * self.size, frame.width - 2.0 * inset, 1);
        let (width, height) = (legend.width(), legend.height());
        let (left, top) = (frame.left + inset, frame.top + inset);
        let inner = Area {
            left,
            top,
            width: frame.width - 2.0 * inset - width,
            height: frame.height - 2.0 * inset - height,
        };
        let covered = |area: &Area| {
            let of_series = |series| {
                let places: Vec<_> = self
                    .shown(series)
                    .iter()
                    .map(|point| self.place(frame, point.x, point.y))
                    .collect();
                let along = places.windows(2).flat_map(|pair| {
                    let shares = (0..SAMPLES_PER_SEGMENT)
                        .map(|step| step as f64 / SAMPLES_PER_SEGMENT as f64);
                    shares.map(|share| {
                        (
                            pair[0].0 + share * (pair[1].0 - pair[0].0),
                            pair[0].1 + share * (pair[1].1 - pair[0].1),
                        )
                    })
                });
                along.filter(|&place| area.contains(place)).count()
            };
            self.panel.series.iter().map(of_series).sum::<usize>()
        };
        let corners = inner.corners().map(|(left, top)| Area { left, top, width, height });
        if let Some(area) = corners.into_iter().filter(|_| !notes.is_empty()).min_by_key(covered) {
            canvas.polygon(area.corners(), "white", 0.75);
            legend.draw(canvas, (area.left, area.top));
        }
    }
}

fn labels(ticks: &[Tick]) -> impl Iterator<Item = &str> {
    ticks.iter().filter_map(|tick| tick.label.as_deref())
}

fn widest_label(ticks: &[Tick], size: f64) -> f64 {
    labels(ticks).map(|label| font::width(label, TICK_TEXT * size)).fold(0.0, f64::max)
}
