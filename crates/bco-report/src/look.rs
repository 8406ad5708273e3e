//! The colour, dash and marker that tell one series from another.

use std::f64::consts::TAU;

use crate::canvas::{Canvas, Pen, Position};
use crate::{Series, Style};

/// Looks that differ by a multiple of this share a colour and a marker.
pub const COLOUR_COUNT: usize = 10;

/// Okabe and Ito's colours less the pale yellow, then two of Paul Tol's and a grey.
const COLOURS: [&str; COLOUR_COUNT] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000", "#e69f00", "#56b4e9", "#882255",
    "#332288", "#808080",
];

/// A regular polygon's corners, the angle of the first in turns from the top, and its radius. The first five
/// markers are filled, and the next five are the same shapes, hollow.
const SHAPES: [(usize, f64, f64); 5] =
    [(12, 0.0, 1.0), (4, 0.125, 1.2), (3, 0.0, 1.35), (4, 0.0, 1.25), (3, 0.5, 1.35)];

const DASHES: [&[f64]; 4] = [&[], &[4.0, 1.8], &[6.0, 1.6, 1.2, 1.6], &[2.2, 1.4]];
const DOTTED: &[f64] = &[1.0, 2.2];

impl Series {
    pub(crate) fn colour(&self) -> &'static str {
        COLOURS[self.look % COLOUR_COUNT]
    }

    /// Its pen, in a figure whose text has this `size`.
    pub(crate) fn pen(&self, size: f64) -> Pen<'static> {
        let (width, dashes) = match self.style {
            Style::Marked => {
                (0.14, DASHES[(self.look % COLOUR_COUNT + self.look / COLOUR_COUNT) % DASHES.len()])
            }
            Style::Reference => (0.11, DOTTED),
            Style::Line | Style::Dots => (0.14, DASHES[0]),
        };
        Pen { colour: self.colour(), width: width * size, dashes }
    }

    pub(crate) fn mark(&self, canvas: &mut Canvas, (x, y): Position, size: f64) {
        let (corners, first, radius) = SHAPES[self.look % SHAPES.len()];
        let corner = |number| {
            let (across, up) = (TAU * (first + number as f64 / corners as f64)).sin_cos();
            (x + 0.25 * size * radius * across, y - 0.25 * size * radius * up)
        };
        let fill = if self.look % COLOUR_COUNT < SHAPES.len() { self.colour() } else { "white" };
        canvas.outline((0..corners).map(corner), fill, Pen::solid(self.colour(), 0.1 * size));
    }

    /// Draws a short piece of it from `start`, as a legend does.
    pub(crate) fn sample(&self, canvas: &mut Canvas, (left, y): Position, length: f64, size: f64) {
        let middle = (left + length / 2.0, y);
        match self.style {
            Style::Dots => canvas.dot(middle, 0.28 * size, self.colour(), 1.0),
            _ => canvas.line([(left, y), (left + length, y)], self.pen(size)),
        }
        if self.style == Style::Marked {
            self.mark(canvas, middle, size);
        }
    }
}
