use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use bco_datasets::Dataset;
use bco_lab::{DataFolder, Experiment, Registry, RunOptions, papers};

use crate::data::Fetch;
use crate::experiment::Resources;
use crate::progress::with_bar;
use crate::show;

#[derive(clap::Args)]
#[command(after_help = names())]
pub struct Reproduce {
    /// The experiments to run, such as figure1 or rates [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The folder for the report, plots and tables
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    #[command(flatten)]
    resources: Resources,
    /// First download MovieLens 100K and Criteo's sample, 14 MB in all, unless they are there
    #[arg(long)]
    fetch: bool,
    /// Use Criteo's Terabyte logs, as Cha did, rather than its Kaggle sample
    #[arg(long)]
    terabyte: bool,
}

impl Reproduce {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let (out, Resources { data, threads }) = (self.out, self.resources);
        let selected = papers::select(&self.names)?;
        // Whether a stand-in renames an experiment shows only once its data is read.
        let names =
            selected.iter().flat_map(|(name, _)| [(*name).to_owned(), format!("{name}-synthetic")]);
        bco_lab::check_outputs(&out, names.collect::<Vec<_>>().iter().map(String::as_str))?;
        let clicks = if self.terabyte { Dataset::CriteoTerabyte } else { Dataset::CriteoSample };
        for dataset in [Dataset::MovieLens100K, clicks] {
            if self.fetch && dataset.locate(&data)?.is_none() {
                Fetch { dataset, from: None, data: data.clone() }.run()?;
            }
        }

        let folder = DataFolder { path: data, terabyte: self.terabyte };
        let mut all = Vec::new();
        for (name, text) in selected {
            let start = Instant::now();
            let experiment = Experiment::parse(name, text, registry, &folder)?;
            show::plan(&experiment)?;
            let results = with_bar(
                experiment.name(),
                RunOptions { threads, ..RunOptions::default() },
                |options| experiment.run(options),
            )?;
            show::headline(&results)?;
            writeln!(io::stdout(), "  took {:.2} s", start.elapsed().as_secs_f64())?;
            all.push(results);
        }
        show::report(papers::TITLE, &all, &out)
    }
}

fn names() -> String {
    let names: Vec<&str> = papers::EXPERIMENTS.iter().map(|&(name, _)| name).collect();
    format!("Experiments:\n  {}", names.join("\n  "))
}
