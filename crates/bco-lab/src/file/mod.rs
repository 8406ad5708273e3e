//! Reading and checking experiment files.

mod case;
mod claims;
mod keys;
mod outside;
mod part;
mod plan;
mod planner;
mod relay;
mod series;
mod size;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::de::DeTable;

use crate::error::{InFile, Mistake, Span};
use crate::output::{Output, OutputFolder};
use crate::registry::Component;
use crate::{DataFolder, Error, Registry, Result, checksum};
use plan::Design;
pub(crate) use plan::Plan;
pub(crate) use relay::Listener;
pub(crate) use size::Footprint;
pub use size::Size;

const FILE_LIMIT: u64 = 10_000_000;
const NAME_LIMIT: usize = 300;

/// An experiment file that has passed every check, ready to [`run`](Self::run).
pub struct Experiment {
    pub(crate) design: Design,
    /// What it runs if nothing is tuned, or if each series' first candidate wins.
    plan: Plan,
    size: Size,
    file: String,
    text: String,
}

impl Experiment {
    /// Reads and checks the file at `path`, loading any data that it names. Paths in it are taken from
    /// its folder.
    pub fn read(path: impl AsRef<Path>, registry: &Registry, data: &DataFolder) -> Result<Self> {
        let path = path.as_ref();
        let mut text = String::new();
        File::open(path)
            .and_then(|file| file.take(FILE_LIMIT + 1).read_to_string(&mut text))
            .in_file(path)?;
        let absolute = std::path::absolute(path).in_file(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::check(
            &name,
            path.display().to_string(),
            text,
            absolute.parent().unwrap_or(&absolute),
            registry,
            data,
        )
    }

    /// Checks the experiment `text`, which is called `name` unless it names itself.
    pub fn parse(name: &str, text: &str, registry: &Registry, data: &DataFolder) -> Result<Self> {
        Self::check(name, name.to_owned(), text.to_owned(), Path::new(""), registry, data)
    }

    fn check(
        name: &str,
        file: String,
        text: String,
        folder: &Path,
        registry: &Registry,
        data: &DataFolder,
    ) -> Result<Self> {
        if text.len() as u64 > FILE_LIMIT {
            return Err(Error::Refused(format!(
                "{file}: an experiment file may have at most {FILE_LIMIT} bytes"
            )));
        }
        let (design, size) = DeTable::parse(&text)
            .map_err(|error| Mistake::new(&error.span().unwrap_or(0..0), error.message()))
            .and_then(|root| {
                planner::plan(name, &table::Table::root(root.get_ref(), folder), registry, data)
            })
            .map_err(|mistake| mistake.in_text(&file, &text))?;
        Ok(Self { plan: design.settle::<f64>([]), design, size, file, text })
    }

    /// Its name in the outputs, which ends in `-synthetic` if a stand-in replaces a data set.
    pub fn name(&self) -> &str {
        &self.plan.outline.name
    }

    /// Where each of its data sets came from, as sentences.
    pub fn data_origins(&self) -> &[String] {
        &self.plan.outline.origins
    }

    /// How large it is.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Refuses an output folder in which the report on this experiment would replace a file
    /// that is not as bco wrote it. [`run`](Self::run) begins with this.
    pub fn check_out(&self, out: &Path) -> Result<()> {
        let (folder, outline) = (OutputFolder::open(out)?, &self.plan.outline);
        let resolved = folder.path(&Output::Resolved(self.name()));
        let is_current = resolved.is_file()
            && checksum::of_file(&resolved)? == crc32fast::hash(outline.resolved.as_bytes());
        let is_input = resolved
            .canonicalize()
            .is_ok_and(|path| Path::new(&self.file).canonicalize().is_ok_and(|own| own == path));
        if is_input && !is_current {
            return Err("the outputs would replace this edited file; move it, or choose another output folder").in_file(&resolved);
        }
        Output::of_report([self.name()])
            .filter(|output| !(is_current && matches!(output, Output::Resolved(_))))
            .try_for_each(|output| folder.check(&output))
    }

    pub(crate) fn saves_rounds(&self) -> bool {
        self.plan.outline.save_rounds
    }

    pub(crate) fn locate(&self, mistake: Mistake) -> Error {
        mistake.in_text(&self.file, &self.text)
    }
}

/// The groups of keys that belong to no component.
pub(crate) fn own_keys() -> [Component; 3] {
    let mut series = keys::SeriesKeys::new().component;
    series.parameters.splice(0..0, keys::horizon().parameters);
    [keys::ExperimentKeys::new().component, series, claims::ClaimKeys::new().component]
}

/// Refuses a name that could not stand on one line of a plot or table.
fn plain_text(key: &str, text: String, span: &Span) -> Result<String, Mistake> {
    if text.chars().count() > NAME_LIMIT
        || text
            .chars()
            .any(|letter| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'))
    {
        return Err(Mistake::new(
            span,
            format!("`{key}` must be one line of at most {NAME_LIMIT} characters"),
        ));
    }
    Ok(text)
}

/// Refuses a name that would put the outputs in another folder.
fn file_name(name: String, span: &Span) -> Result<String, Mistake> {
    if Path::new(&name).file_name() != Some(name.as_ref()) {
        return Err(Mistake::new(span, "`name` must be fit to name a file, with no folder in it"));
    }
    plain_text("name", name, span)
}
