//! The keys at the top of a file that shape its figure.

use bco_core::check;
use bco_registry::spec::{Mistake, Table};
use bco_registry::{Component, unknown};
use bco_report::Layout;
use serde::Deserialize;

use super::plain_text;

/// How an experiment's figure is drawn. The resolved file carries it to the report.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct FigureSettings {
    pub plot_against: Option<String>,
    pub x_label: Option<String>,
    pub y_label: Option<String>,
    pub log_x: Option<bool>,
    width: Option<f64>,
    height: Option<f64>,
    font_size: Option<f64>,
    columns: Option<f64>,
}

impl FigureSettings {
    pub fn component() -> Component {
        let mut keys =
            Component::new("figure", "Keys at the top of the file that shape the figure.");
        keys.optional::<String>(
            "plot_against",
            "the round, or the horizon",
            "a swept parameter to plot the final values against",
        );
        keys.optional::<String>("x_label", "what is plotted", "the label of the horizontal axis");
        keys.optional::<String>("y_label", "the metric", "the label of the vertical axis");
        keys.optional::<f64>("width", "what the panels need", "the figure's width in inches");
        keys.optional::<f64>("height", "what the panels need", "the figure's height in inches");
        keys.optional::<f64>("font_size", "9", "the size of its text in points");
        keys.optional::<u64>("columns", "up to 3", "the panels in a row");
        keys
    }

    /// Checks the keys of `root`, whose series sweep the parameters `swept`, and returns those that it gives.
    pub fn read(root: &Table<'_>, swept: &[&str]) -> Result<toml::Table, Mistake> {
        let keys = Self::component();
        let written = keys.written(&root.arguments(&keys)?);
        let settings = Self::of(&written);
        let ranges = [
            ("width", settings.width, 1.0..=100.0, "from 1 to 100 inches"),
            ("height", settings.height, 1.0..=100.0, "from 1 to 100 inches"),
            ("font_size", settings.font_size, 3.0..=40.0, "from 3 to 40 points"),
            ("columns", settings.columns, 1.0..=24.0, "from 1 to 24"),
        ];
        for (key, value, range, expected) in ranges {
            let checked =
                value.map(|value| check::that(key, value, range.contains(&value), expected));
            checked.transpose().map_err(|error| Mistake::new(&root.span_of(key), error))?;
        }
        for (key, label) in [("x_label", settings.x_label), ("y_label", settings.y_label)] {
            plain_text(key, label.unwrap_or_default(), &root.span_of(key))?;
        }
        match settings.plot_against {
            Some(name) if !swept.contains(&name.as_str()) => Err(Mistake::new(
                &root.span_of("plot_against"),
                unknown("swept parameter", &name, swept.iter().copied()),
            )),
            _ => Ok(written),
        }
    }

    /// The settings in the top of a file that has been checked.
    pub fn of(file: &toml::Table) -> Self {
        let plain = file
            .iter()
            .filter(|(_, value)| !value.is_array())
            .map(|(key, value)| (key.clone(), value.clone()));
        toml::Table::from_iter(plain).try_into().unwrap_or_default()
    }

    pub fn layout(&self) -> Layout {
        let Self { width, height, font_size, columns, .. } = *self;
        Layout { width, height, font_size, columns: columns.map(|columns| columns as usize) }
    }
}
