//! `bco data`: download the public data sets, and convert data to Parquet.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use bco_datasets::{Dataset, Error, Kind, Progress, Stage};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::count;

/// The subcommands of `bco data`.
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Download a public data set and verify it
    Fetch(Fetch),
    /// Convert ratings or click logs to Parquet
    Convert(Convert),
}

impl Command {
    /// Runs the subcommand.
    pub fn run(self) -> Result<()> {
        match self {
            Self::Fetch(fetch) => fetch.run(),
            Self::Convert(convert) => convert.run(),
        }
    }
}

/// The arguments of `bco data fetch`.
#[derive(Debug, clap::Args)]
pub struct Fetch {
    /// The data set
    #[arg(value_name = "NAME", ignore_case = true, value_parser = dataset_names())]
    pub dataset: Dataset,
    /// Take the same file from a mirror or from this computer
    #[arg(long, value_name = "URL_OR_FILE")]
    pub from: Option<String>,
    /// The folder to put it in
    #[arg(long, value_name = "DIR", env = "BCO_DATA", default_value = "datasets")]
    pub data: PathBuf,
}

impl Fetch {
    /// Shows the licence, then downloads and verifies the data set.
    pub fn run(self) -> Result<()> {
        let Self { dataset, from, data } = self;
        let mut download = dataset.download();
        if let Some(from) = from {
            download.sources = vec![from];
        }
        writeln!(
            io::stdout(),
            "{dataset} is by {}.\nLicence: {}.",
            dataset.credit(),
            dataset.licence()
        )?;

        let bar = byte_bar()?;
        let fetched = download.fetch(&data, move |stage, progress| {
            let activity = match stage {
                Stage::Receiving => "Fetching",
                Stage::Verifying => "Verifying",
            };
            show(&bar, activity, progress);
        });
        let is_remote = download.sources.iter().any(|source| source.starts_with("http"));
        let fetched = fetched.map_err(|error| match error {
            // Hosts move, and their certificates lapse.
            Error::Fetch { .. } if is_remote => anyhow!(
                "{error}\nIf a browser or a mirror can get the file, give it to \
                 `{} --data {} --from URL_OR_FILE`, which verifies it too.",
                dataset.fetch_command(),
                data.display()
            ),
            other => other.into(),
        })?;
        let outcome = if fetched.was_present { "Already have" } else { "Fetched" };
        Ok(writeln!(io::stdout(), "{outcome} {}: {}.", fetched.path.display(), download.expected)?)
    }
}

/// The arguments of `bco data convert`.
#[derive(Debug, clap::Args)]
pub struct Convert {
    /// What the rows are
    #[arg(ignore_case = true)]
    format: Format,
    /// Delimited text, plain or in gzip, zip or tar.gz; or Parquet, as a file or a folder of parts
    input: PathBuf,
    /// The Parquet file to write
    output: PathBuf,
    /// Convert only the first N rows
    #[arg(long, value_name = "N", value_parser = count::parse::<NonZeroU64>)]
    limit: Option<NonZeroU64>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    /// User, item, rating and timestamp
    Movielens,
    /// A label, 13 integers and 26 hashes
    Criteo,
}

impl Convert {
    /// Converts the input, and prints what it held.
    pub fn run(self) -> Result<()> {
        let Self { format, input, output, limit } = self;
        let limit = limit.map(NonZeroU64::get);
        let kind = match format {
            Format::Movielens => Kind::Ratings,
            Format::Criteo => Kind::Clicks,
        };
        let bar = byte_bar()?;
        let summary = bco_datasets::convert(kind, input, &output, limit, move |progress| {
            show(&bar, "Converting", progress)
        })?;
        Ok(writeln!(io::stdout(), "Read {summary}.\nWrote {}.", output.display())?)
    }
}

fn dataset_names() -> impl TypedValueParser<Value = Dataset> {
    PossibleValuesParser::new(Dataset::ALL.map(Dataset::name))
        .try_map(|name| name.parse::<Dataset>())
}

/// A bar on a terminal's standard error, which clears itself when dropped.
fn byte_bar() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(
        "{msg:10} {wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left",
    )?;
    Ok(ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear))
}

fn show(bar: &ProgressBar, activity: &'static str, Progress { done, total }: Progress) {
    if bar.message() != activity || bar.length() != Some(total) {
        bar.set_message(activity);
        bar.set_length(total);
        bar.set_position(done);
        // What an earlier run downloaded must not count towards the speed.
        bar.reset_eta();
    }
    bar.set_position(done);
}
