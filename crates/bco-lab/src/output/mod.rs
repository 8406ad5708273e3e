//! The files that an experiment leaves.

mod figure;
mod folder;
mod latex;
mod parquet_file;
mod report;
mod table;
mod tables;
mod unlisted;

use std::io::Write;
use std::path::{Path, PathBuf};

use bco_report::Figure;
use rayon::prelude::*;

use crate::error::InFile;
use crate::{Error, Result, Results};
use figure::Panels;
pub(crate) use folder::OutputFolder;
pub(crate) use parquet_file::ParquetFile;
pub use table::{Cell, ColumnType, Table};

/// A file of an output folder. Those from `Svg` to `Resolved` belong to the experiment whose name they hold.
pub(crate) enum Output<'a> {
    Report,
    Table(&'a str),
    Svg(&'a str),
    Png(&'a str),
    Pdf(&'a str),
    Latex(&'a str),
    Curves(&'a str),
    Resolved(&'a str),
    /// The rounds of one run, at this path within the folder.
    Rounds(String),
}

impl<'a> Output<'a> {
    /// All that [`write_report`] writes for the experiments with these `names`.
    pub fn of_report(names: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = Self> {
        let tables = tables::FILES.map(|(name, ..)| Self::Table(name));
        let own = |name| {
            [Self::Resolved, Self::Svg, Self::Png, Self::Pdf, Self::Latex, Self::Curves]
                .map(|output| output(name))
        };
        tables.into_iter().chain([Self::Report]).chain(names.into_iter().flat_map(own))
    }

    fn name(&self) -> String {
        match self {
            Self::Report => "report.html".to_owned(),
            Self::Table(name) => (*name).to_owned(),
            Self::Svg(name) => format!("{name}.svg"),
            Self::Png(name) => format!("{name}.png"),
            Self::Pdf(name) => format!("{name}.pdf"),
            Self::Latex(name) => format!("{name}.tex"),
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
/// | `NAME.svg`, `NAME.png`, `NAME.pdf` | the figure |
/// | `NAME.tex` | the final values as a LaTeX table |
/// | `NAME.parquet` | the curves behind it |
/// | `NAME.resolved.toml` | an experiment file that repeats the runs exactly |
///
/// It writes none of them if one would replace a file that is not as bco wrote it.
pub fn write_report<'a>(
    title: &str,
    experiments: &'a [Results],
    out: impl AsRef<Path>,
) -> Result<PathBuf> {
    let folder = OutputFolder::open(out.as_ref())?;
    let draft_of = |output, contents: &[u8]| -> Result<_> {
        let mut draft = folder.draft(&output)?;
        draft.write_all(contents).in_file(&folder.path(&output))?;
        Ok((output, draft))
    };
    let draft_experiment = |(results, panels): (&'a Results, Panels)| {
        let (name, figure) = (results.name(), panels.figure(results.title()));
        let (png, pdf, curves) = (Output::Png(name), Output::Pdf(name), Output::Curves(name));
        let (image, page) = (
            figure.png().in_file(&folder.path(&png))?,
            results.for_paper(&panels).pdf().in_file(&folder.path(&pdf))?,
        );
        let parquet = ParquetFile::whole(folder.draft(&curves)?, results.curves_table())
            .in_file(&folder.path(&curves))?;
        let drafts = [
            draft_of(Output::Resolved(name), results.outline.resolved.as_bytes())?,
            draft_of(Output::Svg(name), figure.svg().as_bytes())?,
            draft_of(png, &image)?,
            draft_of(pdf, &page)?,
            draft_of(Output::Latex(name), results.latex().as_bytes())?,
            (curves, parquet),
        ];
        Ok((drafts, report::section(results, &panels)))
    };
    let draft_table = |(name, kind): (_, tables::Kind)| {
        let output = Output::Table(name);
        let mut draft = folder.draft(&output)?;
        kind.table(experiments).write_csv(&mut draft).in_file(&folder.path(&output))?;
        Ok((output, draft))
    };
    let (own, tables) = rayon::join(
        || {
            experiments
                .par_iter()
                .zip(Panels::of(experiments))
                .map(draft_experiment)
                .collect::<Result<Vec<_>>>()
        },
        || tables::FILES.into_iter().map(draft_table).collect::<Result<Vec<_>>>(),
    );
    let (own, sections): (Vec<_>, Vec<_>) = own?.into_iter().unzip();
    let page = draft_of(Output::Report, report::page(title, experiments, &sections).as_bytes())?;
    folder.publish(own.into_iter().flatten().chain(tables?).chain([page]).collect())?;
    Ok(folder.path(&Output::Report))
}

impl Results {
    /// Its figure, under its title.
    pub fn figure(&self) -> Figure {
        self.panels_alone().figure(self.title())
    }

    /// Its figure as PDF, which has no title, since a paper gives it a caption.
    pub fn pdf(&self) -> Result<Vec<u8>> {
        self.for_paper(&self.panels_alone()).pdf().map_err(Error::refused)
    }

    /// Its part of the report, as HTML without a page around it.
    pub fn html(&self) -> String {
        report::section(self, &self.panels_alone()).into_string()
    }

    fn panels_alone(&self) -> Panels {
        Panels::of(std::slice::from_ref(self)).remove(0)
    }

    /// Only a stand-in keeps its title, which says that it is one.
    fn for_paper(&self, panels: &Panels) -> Figure {
        panels.figure(if self.name().ends_with("-synthetic") { self.title() } else { "" })
    }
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
