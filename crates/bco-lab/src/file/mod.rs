//! Reading and checking experiment files.

mod benchmarks;
mod case;
mod claims;
mod figure;
mod keys;
mod outside;
mod plan;
mod planner;
mod relay;
mod series;
mod size;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bco_registry::interrupt::catch;
use bco_registry::spec::{Mistake, Span, Table};
use bco_registry::{Component, Inputs, Program};
use serde::{Deserialize, Serialize};

use crate::error::InFile;
use crate::output::{Output, OutputFolder};
use crate::{DataFolder, Error, Registry, Result, checksum};
pub(crate) use figure::FigureSettings;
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
    pub(crate) source: Source,
    pub(crate) program: Program,
}

/// All that another machine needs to make the same experiment.
#[derive(Serialize, Deserialize)]
pub(crate) struct Source {
    name: String,
    file: String,
    text: String,
    /// Where the text's paths are taken from.
    folder: PathBuf,
    data: DataFolder,
    inputs: Arc<Inputs>,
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
        let source = Source {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            file: path.display().to_string(),
            text,
            folder: absolute.parent().unwrap_or(&absolute).to_owned(),
            data: data.clone(),
            inputs: Arc::default(),
        };
        Self::check(source, registry)
    }

    /// Checks the experiment `text`, which is called `name` unless it names itself.
    pub fn parse(name: &str, text: &str, registry: &Registry, data: &DataFolder) -> Result<Self> {
        let [name, file, text] = [name, name, text].map(str::to_owned);
        let source = Source {
            name,
            file,
            text,
            folder: PathBuf::new(),
            data: data.clone(),
            inputs: Arc::default(),
        };
        Self::check(source, registry)
    }

    pub(crate) fn check(source: Source, registry: &Registry) -> Result<Self> {
        let Source { file, text, folder, .. } = &source;
        if text.len() as u64 > FILE_LIMIT {
            return Err(Error::Refused(format!(
                "{file}: an experiment file may have at most {FILE_LIMIT} bytes"
            )));
        }
        let planned =
            catch(|| Table::parse(text, folder, |root| planner::plan(root, &source, registry)))?;
        let (design, size) = planned.map_err(|mistake| Error::in_text(mistake, file, text))?;
        Ok(Self {
            plan: design.settle(&[]),
            design,
            size,
            source,
            program: registry.program.clone(),
        })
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
        let is_input = resolved.canonicalize().is_ok_and(|path| {
            Path::new(&self.source.file).canonicalize().is_ok_and(|own| own == path)
        });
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
        Error::in_text(mistake, &self.source.file, &self.source.text)
    }
}

/// The groups of keys that belong to no component.
pub(crate) fn own_keys() -> [Component; 4] {
    let mut series = keys::SeriesKeys::new().component;
    series.add_parameter(keys::horizon());
    [
        keys::ExperimentKeys::new().component,
        series,
        FigureSettings::component(),
        claims::ClaimKeys::new().component,
    ]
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
