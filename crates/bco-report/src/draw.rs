//! Panels drawn with kuva.

use std::sync::Arc;

use kuva::backend::raster::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::plot::{
    BandPlot, LegendEntry, LegendPosition, LegendShape, LinePlot, LineStyle, ScatterPlot,
};
use kuva::render::layout::{Layout, TickFormat};
use kuva::render::plots::Plot;
use kuva::render::render::{Scene, render_multiple};

use crate::{Axis, CATEGORY_LIMIT, Panel, Point, Series, Style};

/// Okabe and Ito's colours, which stay apart under every common colour blindness, less the pale yellow.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000", "#e69f00", "#56b4e9"];

/// Panels under one title.
pub struct Figure(Scene);

impl Figure {
    /// Lays the panels out in up to three columns.
    pub fn new(title: &str, panels: &[Panel]) -> Self {
        let count = panels.len();
        let columns = if count == 4 { 2 } else { count.clamp(1, 3) };
        let (plots, layouts) = panels.iter().map(compose).unzip();
        let for_title = (9.0 * title.chars().count() as f64).max(700.0) / columns as f64;
        let (width, height) = panels
            .iter()
            .map(size)
            .fold((for_title, 0.0), |(w, h), size| (size.0.max(w), size.1.max(h)));
        let figure = kuva::render::figure::Figure::new(count.div_ceil(columns), columns)
            .with_title(literal(title))
            .with_title_size(16)
            .with_cell_size(width, height)
            .with_plots(plots)
            .with_layouts(layouts);
        Self(figure.render())
    }

    /// The figure as SVG.
    pub fn svg(&self) -> String {
        svg(&self.0, "figure")
    }

    /// The figure as PNG, at twice the size of the SVG.
    pub fn png(&self) -> Result<Vec<u8>, String> {
        RasterBackend::new().with_scale(2.0).render_scene(&self.0)
    }
}

impl Panel {
    /// The panel alone. `id` must be unique within its page.
    pub(crate) fn svg(&self, id: &str) -> String {
        let ((plots, layout), (width, height)) = (compose(self), size(self));
        svg(&render_multiple(plots, layout.with_width(width).with_height(height)), id)
    }

    fn legend(&self) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(|series| !series.legend.is_empty())
    }
}

/// The scene as SVG that scales with its page.
fn svg(scene: &Scene, id: &str) -> String {
    let view_box = format!(r#"<svg viewBox="0 0 {} {}" "#, scene.width, scene.height);
    let mut text = SvgBackend::default().render_scene(scene).replacen("<svg ", &view_box, 1);
    // kuva numbers its clip paths from a global counter, so equal plots would differ as files.
    let ids: Vec<String> = text
        .split(r#"<clipPath id=""#)
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('"')?.0.to_owned()))
        .collect();
    for (index, old) in ids.iter().enumerate() {
        text = text.replace(&format!(r#"id="{old}""#), &format!(r#"id="{id}-{index}""#));
        text = text.replace(&format!(r#""url(#{old})""#), &format!(r#""url(#{id}-{index})""#));
    }
    text
}

/// A width and height that leave room for the title and the legend.
fn size(panel: &Panel) -> (f64, f64) {
    let longest = panel.legend().map(|series| series.legend.chars().count()).max().unwrap_or(0);
    let column = 40.0 + 7.0 * longest as f64;
    let width = (90.0 + column.max(8.0 * panel.title.chars().count() as f64)).max(480.0);
    let rows = (panel.legend().count() as f64 / ((width - 90.0) / column).floor()).ceil();
    (width, 370.0 + 18.0 * rows)
}

/// kuva reads text between dollar signs as mathematics.
fn literal(text: &str) -> String {
    text.replace('$', "\\$")
}

fn compose(panel: &Panel) -> (Vec<Plot>, Layout) {
    let Panel { title, x, y, series } = panel;
    // Bands go first, so that none is painted over a line.
    let bands = series.iter().filter_map(|series| band(series, y.is_log));
    let plots: Vec<Plot> =
        bands.chain(series.iter().flat_map(|series| strokes(series, y.is_log))).collect();
    let mut layout = if plots.is_empty() {
        Layout::new((1.0, 10.0), (1.0, 10.0))
    } else {
        Layout::auto_from_plots(&plots)
    };
    (layout.log_x, layout.log_y) = (x.is_log, y.is_log);
    if let Some((low, high)) = fixed_range(x, layout.data_x_range) {
        (layout.x_range, layout.data_x_range) = ((low, high), Some((low, high)));
        layout = layout.with_x_axis_min(low).with_x_axis_max(high);
    }
    if let Some((low, high)) = fixed_range(y, layout.data_y_range) {
        (layout.y_range, layout.data_y_range) = ((low, high), Some((low, high)));
        layout = layout.with_y_axis_min(low).with_y_axis_max(high);
    }
    (layout.x_categories, layout.y_categories) = (categories(x), categories(y));
    let longest = layout.x_categories.iter().flatten().map(|name| name.chars().count()).max();
    if longest.is_some_and(|longest| (longest + 1) * x.categories.len() > 50) {
        layout = layout.with_x_tick_rotate(-45.0);
    }
    let (x_ticks, y_ticks) =
        (ticks(x.is_log, layout.data_x_range), ticks(y.is_log, layout.data_y_range));
    layout = layout
        .with_x_label(literal(&x.label))
        .with_y_label(literal(&y.label))
        .with_title_size(14)
        .with_x_tick_format(x_ticks)
        .with_y_tick_format(y_ticks);
    if panel.legend().next().is_some() {
        layout = layout
            .with_legend_entries(panel.legend().map(legend_entry).collect())
            .with_legend_position(LegendPosition::OutsideBottomColumns)
            .with_legend_box(false);
    }
    if !title.is_empty() {
        layout = layout.with_title(literal(title));
    }
    (plots, layout)
}

/// The range of an axis of categories, or of values so close that no ticks fit between them.
fn fixed_range(axis: &Axis, data: Option<(f64, f64)>) -> Option<(f64, f64)> {
    if !axis.categories.is_empty() {
        return Some((0.5, axis.categories.len() as f64 + 0.5));
    }
    let (low, high) = data?;
    let room = if high.abs() > 1e-200 { 0.1 * high.abs() } else { 1.0 };
    (high - low <= 1e-6 * room)
        .then_some((low - if axis.is_log { 0.1 * low } else { room }, high + room))
}

fn categories(axis: &Axis) -> Option<Vec<String>> {
    const LONGEST: usize = 20;
    let shortened = |name: &String| match name.chars().count() {
        ..=LONGEST => literal(name),
        _ => literal(&format!("{name:.*}…", LONGEST - 1)),
    };
    (1..=CATEGORY_LIMIT)
        .contains(&axis.categories.len())
        .then(|| axis.categories.iter().map(shortened).collect())
}

fn legend_entry(series: &Series) -> LegendEntry {
    LegendEntry {
        label: literal(&series.legend),
        color: colour(series).to_owned(),
        shape: if series.style == Style::Dots { LegendShape::Circle } else { LegendShape::Line },
        dasharray: dashes(series).map(dash_array),
    }
}

/// One notation for a whole axis. A wide logarithmic one is labelled at powers of ten alone.
fn ticks(is_log: bool, range: Option<(f64, f64)>) -> TickFormat {
    let (low, high) = range.unwrap_or((1.0, 10.0));
    let is_wide = is_log && high >= 50.0 * low;
    let largest = high.abs().max(low.abs());
    let is_plain = (largest == 0.0 || (1e-3..=1e5).contains(&largest)) && (!is_wide || low >= 1e-3);
    TickFormat::Custom(Arc::new(move |value| {
        // Rounding first drops the dust that stepping along an axis leaves.
        let value: f64 = format!("{value:.8e}").parse().unwrap_or(value);
        match format!("{value:e}") {
            _ if !is_log && value.abs() <= 1e-9 * (high - low) => "0".to_owned(),
            text if is_wide && !text.starts_with("1e") => String::new(),
            _ if is_plain => value.to_string(),
            text => text,
        }
    }))
}

fn colour(series: &Series) -> &'static str {
    COLOURS[series.look % COLOURS.len()]
}

/// The lengths of a dash and a gap, in units of about two pixels; none for a solid line.
fn dashes(series: &Series) -> Option<(usize, usize)> {
    match series.style {
        Style::Reference => Some((2, 3)),
        Style::Overlay => Some((4, 4 + 2 * (series.look % 4))),
        Style::Line if series.look >= COLOURS.len() => Some((3, 3)),
        Style::Line | Style::Dots => None,
    }
}

fn dash_array((on, off): (usize, usize)) -> String {
    format!("{} {}", 2 * on, 2 * off)
}

/// An interval that reaches zero would have no end on a logarithmic axis.
fn lower_end(point: &Point, log_y: bool) -> f64 {
    if log_y { point.low.max(point.y / 10.0) } else { point.low }
}

fn has_intervals(points: &[Point]) -> bool {
    points.iter().any(|point| point.high > point.low)
}

fn band(series: &Series, log_y: bool) -> Option<Plot> {
    let points = series.points.iter();
    let band = BandPlot::new(
        points.clone().map(|point| point.x),
        points.clone().map(|point| lower_end(point, log_y)),
        points.clone().map(|point| point.high),
    );
    (series.style != Style::Dots && points.len() > 1 && has_intervals(&series.points))
        .then(|| band.with_color(colour(series)).with_opacity(0.2).into())
}

fn dots(series: &Series, log_y: bool) -> Plot {
    /// With more dots than this they overlap, and so are small and translucent.
    const FEW: usize = 20;
    let points = &series.points;
    let mut dots = ScatterPlot::new()
        .with_data(points.iter().map(|at| (at.x, at.y)))
        .with_color(colour(series));
    if has_intervals(points) {
        dots = dots.with_y_err_asymmetric(
            points.iter().map(|at| (at.y - lower_end(at, log_y), at.high - at.y)),
        );
    }
    if points.len() > FEW { dots.with_size(2.2).with_marker_opacity(0.6) } else { dots }.into()
}

fn strokes(series: &Series, log_y: bool) -> Vec<Plot> {
    /// With more points than this, the segments are shorter than a dash.
    const SPARSE: usize = 25;
    const UNITS_ACROSS: usize = 200;
    let stroke = |points: &[Point]| {
        LinePlot::new()
            .with_data(points.iter().map(|point| (point.x, point.y)))
            .with_color(colour(series))
            .with_stroke_width(1.8)
    };
    match (series.points.as_slice(), dashes(series)) {
        ([], _) => Vec::new(),
        (points, _) if points.len() == 1 || series.style == Style::Dots => {
            vec![dots(series, log_y)]
        }
        (points, None) => vec![stroke(points).into()],
        (points, Some(pattern)) if points.len() <= SPARSE => {
            vec![stroke(points).with_line_style(LineStyle::Custom(dash_array(pattern))).into()]
        }
        // kuva's PNG starts the pattern afresh on each segment, which would make the line solid.
        (points, Some((on, off))) => {
            let [on, off] = [on, off].map(|length| (length * points.len()).div_ceil(UNITS_ACROSS));
            points
                .chunks(on + off)
                .map(|dash| stroke(&dash[..dash.len().min(on + 1)]).into())
                .collect()
        }
    }
}
