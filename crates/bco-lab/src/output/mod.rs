//! The files that an experiment leaves.

mod folder;
mod panel;
mod parquet_file;
mod report;
mod tables;
mod unlisted;

use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::error::InFile;
use crate::{Result, Results};
pub(crate) use folder::OutputFolder;
pub(crate) use parquet_file::ParquetFile;

/// A file of an output folder. Four belong to the experiment of the name that they hold.
pub(crate) enum Output<'a> {
    Report,
    Table(&'a str),
    Svg(&'a str),
    Png(&'a str),
    Curves(&'a str),
    Resolved(&'a str),
    /// The rounds of one run, at this path within the folder.
    Rounds(String),
}

impl<'a> Output<'a> {
    /// All that [`write_report`] writes for the experiments with these `names`.
    pub fn of_report(names: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = Self> {
        let tables = tables::FILES.map(|(name, ..)| Self::Table(name));
        let own =
            |name| [Self::Resolved, Self::Svg, Self::Png, Self::Curves].map(|output| output(name));
        tables.into_iter().chain([Self::Report]).chain(names.into_iter().flat_map(own))
    }

    fn name(&self) -> String {
        match self {
            Self::Report => "report.html".to_owned(),
            Self::Table(name) => (*name).to_owned(),
            Self::Svg(name) => format!("{name}.svg"),
            Self::Png(name) => format!("{name}.png"),
            Self::Curves(name) => format!("{name}.parquet"),
            Self::Resolved(name) => format!("{name}.resolved.toml"),
            Self::Rounds(path) => path.clone(),
        }
    }
}

/// Writes the outputs of `experiments` into `out`, and returns the path of the report.
///
/// | File | Holds |
/// |---|---|
/// | `report.html` | every plot, table and claim, in one file that works offline |
/// | `summary.csv` | the final value of each metric of each series |
/// | `comparisons.csv` | each series against the best of its panel, on paired draws |
/// | `runs.csv` | each draw's final values, or why it diverged |
/// | `NAME.svg`, `NAME.png` | the plot |
/// | `NAME.parquet` | the curves behind it |
/// | `NAME.resolved.toml` | an experiment file that repeats the runs exactly |
///
/// It writes none of them if one would replace a file that is not as bco wrote it.
pub fn write_report(
    title: &str,
    experiments: &[Results],
    out: impl AsRef<Path>,
) -> Result<PathBuf> {
    let folder = OutputFolder::open(out.as_ref())?;
    let draft_of = |output, contents: &[u8]| {
        let mut draft = folder.draft(&output)?;
        draft.write_all(contents).in_file(&folder.path(&output))?;
        Ok((output, draft))
    };
    let draft_experiment = |number: usize| {
        let results = &experiments[number];
        let (name, panels) = (results.name(), panel::panels(results));
        let figure = bco_report::Figure::new(&results.outline.title, &panels.shown);
        let png = figure.png().in_file(&folder.path(&Output::Png(name)))?;
        let drafts = [
            draft_of(Output::Resolved(name), results.outline.resolved.as_bytes())?,
            draft_of(Output::Svg(name), figure.svg().as_bytes())?,
            draft_of(Output::Png(name), &png)?,
            tables::draft_curves(results, &folder)?,
        ];
        Ok((drafts, report::section(results, &panels, number)))
    };
    let (own, tables) = rayon::join(
        || (0..experiments.len()).into_par_iter().map(draft_experiment).collect::<Result<Vec<_>>>(),
        || tables::draft_csv_files(experiments, &folder),
    );
    let (own, sections): (Vec<_>, Vec<_>) = own?.into_iter().unzip();
    let page = draft_of(Output::Report, report::page(title, experiments, &sections).as_bytes())?;
    folder.publish(own.into_iter().flatten().chain(tables?).chain([page]).collect())?;
    Ok(folder.path(&Output::Report))
}

/// Refuses a folder in which the report on the experiments with these `names` would replace a file that
/// is not as bco wrote it.
pub fn check_outputs<'a>(out: &Path, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let folder = OutputFolder::open(out)?;
    Output::of_report(names).try_for_each(|output| folder.check(&output))
}

/// [`check_outputs`] for only the files that every report has.
pub fn check_folder(out: &Path) -> Result<()> {
    check_outputs(out, [])
}
