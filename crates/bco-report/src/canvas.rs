//! Shapes and text as SVG, in points from the top left.

use std::fmt::Write;

use maud::html;

use crate::font;

pub(crate) const INK: &str = "#222";

/// The distance between two lines of text, as a multiple of their size.
pub(crate) const LEADING: f64 = 1.3;

pub(crate) type Position = (f64, f64);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn right(self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub fn contains(self, (x, y): Position) -> bool {
        (self.left..=self.right()).contains(&x) && (self.top..=self.bottom()).contains(&y)
    }

    pub fn corners(self) -> [Position; 4] {
        [
            (self.left, self.top),
            (self.right(), self.top),
            (self.right(), self.bottom()),
            (self.left, self.bottom()),
        ]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Pen<'a> {
    pub colour: &'a str,
    pub width: f64,
    /// The lengths of its dashes and gaps in turn, as multiples of the width.
    pub dashes: &'a [f64],
}

impl<'a> Pen<'a> {
    pub fn solid(colour: &'a str, width: f64) -> Self {
        Self { colour, width, dashes: &[] }
    }
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub(crate) struct Canvas(String);

impl Canvas {
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = Position>,
        Pen { colour, width, dashes }: Pen<'_>,
    ) {
        let dashes: Vec<_> = dashes.iter().map(|length| format!("{:.2}", length * width)).collect();
        let dashes = (!dashes.is_empty()).then(|| dashes.join(" "));
        let width = format!("{width:.2}");
        self.0 += &html! { path d=(path(points)) fill="none" stroke=(colour) stroke-width=(width) stroke-dasharray=[dashes] {} }.0;
    }

    pub fn polygon(
        &mut self,
        points: impl IntoIterator<Item = Position>,
        fill: &str,
        opacity: f64,
    ) {
        let opacity = (opacity < 1.0).then_some(opacity);
        self.0 += &html! { path d={ (path(points)) "Z" } fill=(fill) fill-opacity=[opacity] {} }.0;
    }

    pub fn outline(
        &mut self,
        points: impl IntoIterator<Item = Position>,
        fill: &str,
        Pen { colour, width, .. }: Pen<'_>,
    ) {
        let width = format!("{width:.2}");
        self.0 += &html! { path d={ (path(points)) "Z" } fill=(fill) stroke=(colour) stroke-width=(width) {} }.0;
    }

    pub fn dot(&mut self, (x, y): Position, radius: f64, fill: &str, opacity: f64) {
        let _ = write!(
            self.0,
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{fill}" fill-opacity="{opacity}"/>"#
        );
    }

    /// Writes `text` with the middle of its height at `at`, turned clockwise about that by `degrees`.
    pub fn text(&mut self, text: &str, (x, y): Position, size: f64, anchor: Anchor, degrees: f64) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let turn = (degrees != 0.0).then(|| format!("rotate({degrees} {x:.1} {y:.1})"));
        let [x, baseline, size] = [x, y + 0.35 * size, size].map(|length| format!("{length:.1}"));
        self.0 += &html! { text x=(x) y=(baseline) font-size=(size) text-anchor=(anchor) transform=[turn] { (text) } }.0;
    }

    /// Writes `lines` below `top`, and returns where they end.
    pub fn paragraph(
        &mut self,
        lines: &[String],
        (x, top): Position,
        size: f64,
        anchor: Anchor,
    ) -> f64 {
        for (number, line) in lines.iter().enumerate() {
            self.text(line, (x, top + (number as f64 + 0.5) * LEADING * size), size, anchor, 0.0);
        }
        top + lines.len() as f64 * LEADING * size
    }

    pub fn into_svg(self, width: f64, height: f64) -> String {
        format!(
            r#"<svg viewBox="0 0 {width:.2} {height:.2}" xmlns="http://www.w3.org/2000/svg" width="{width:.2}pt" height="{height:.2}pt" font-family="{}, Verdana, sans-serif" fill="{INK}" stroke-linejoin="round"><rect width="100%" height="100%" fill="white"/>{}</svg>"#,
            font::FAMILY,
            self.0
        )
    }
}

fn path(points: impl IntoIterator<Item = Position>) -> String {
    points.into_iter().fold(String::new(), |mut path, (x, y)| {
        let command = if path.is_empty() { 'M' } else { 'L' };
        let _ = write!(path, "{command}{x:.2} {y:.2}");
        path
    })
}
