//! What a plot shows, apart from how it is drawn.

/// The most categories whose names fit on an axis. With more, it shows their numbers.
pub const CATEGORY_LIMIT: usize = 16;

/// One plot.
#[derive(Debug, Clone, PartialEq)]
pub struct Panel {
    /// The text above it, if any.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What is drawn, from the back to the front.
    pub series: Vec<Series>,
}

/// An axis of a [`Panel`]. Its range follows from the points.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Axis {
    /// The text beside it.
    pub label: String,
    /// Whether it is logarithmic. Its values must then be positive.
    pub is_log: bool,
    /// The names of the values 1, 2, 3 and so on, if they are no amounts.
    pub categories: Vec<String>,
}

impl Axis {
    /// A linear axis.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }
}

/// Points that belong together.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// Its text in the legend. Without one it has no entry there.
    pub legend: String,
    /// What holds for it in this panel alone, such as a fitted slope.
    pub note: String,
    /// Series of one look have one colour, marker and dash, in every panel. Any two of the first 40 looks
    /// differ in marker or dash, and so stay apart in greyscale.
    pub look: usize,
    /// How it is drawn.
    pub style: Style,
    /// The points, from left to right.
    pub points: Vec<Point>,
}

impl Series {
    /// A series of these `points`.
    pub fn new(
        legend: impl Into<String>,
        look: usize,
        style: Style,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        Self {
            legend: legend.into(),
            note: String::new(),
            look,
            style,
            points: points.into_iter().collect(),
        }
    }
}

/// How a [`Series`] is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// A solid line, with a band for the intervals.
    Line,
    /// The same, with the dash and the marker of its look.
    Marked,
    /// A dotted line for what was not measured, such as a bound.
    Reference,
    /// A dot for each point, with a bar for its interval.
    Dots,
}

/// A value and its interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    /// Where it is along the horizontal axis.
    pub x: f64,
    /// The value.
    pub y: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

impl Point {
    /// A point with no interval.
    pub fn new(x: f64, y: f64) -> Self {
        Self::around(x, y, 0.0)
    }

    /// A point whose interval reaches `margin` to either side.
    pub fn around(x: f64, y: f64, margin: f64) -> Self {
        Self { x, y, low: y - margin, high: y + margin }
    }
}
