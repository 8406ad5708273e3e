//! `bco new`, `list`, `run` and `merge`.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bco_lab::{DataFolder, Experiment, Registry, Results, RunOptions, Shard, catalogue};

use crate::progress::with_bar;
use crate::{count, show};

#[derive(clap::Args)]
pub struct New {
    /// The file to write, which must not exist
    #[arg(value_name = "EXPERIMENT.toml")]
    file: PathBuf,
}

impl New {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let name = self.file.display();
        let written = File::create_new(&self.file)
            .and_then(|mut file| file.write_all(catalogue::starter(registry).as_bytes()));
        written.with_context(|| format!("cannot write {name}"))?;
        Ok(writeln!(io::stdout(), "Wrote {name}; `bco run` runs it.")?)
    }
}

#[derive(clap::Args)]
pub struct List {
    /// Only this component, or this role: keys, set, memory, data, adversary, wrapper, learner, reduction or regret
    #[arg(value_name = "NAME")]
    only: Option<String>,
}

impl List {
    pub fn run(self, registry: &Registry) -> Result<()> {
        Ok(io::stdout().write_all(catalogue::list(registry, self.only.as_deref())?.as_bytes())?)
    }
}

/// The options that `run` and `reproduce` share.
#[derive(clap::Args)]
pub struct Resources {
    /// The folder under which the data sets lie
    #[arg(long, value_name = "DIR", env = "BCO_DATA", default_value = "datasets")]
    pub data: PathBuf,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count::parse::<usize>)]
    pub threads: Option<usize>,
}

#[derive(clap::Args)]
pub struct Run {
    /// The experiment file
    #[arg(value_name = "EXPERIMENT.toml")]
    file: PathBuf,
    /// The folder for the report, plots and tables [default: results/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    resources: Resources,
    /// Run only part I of N, counted from 1; `bco merge` joins the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Check the file and say how large the run is, without running it
    #[arg(long)]
    check: bool,
}

impl Run {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let Resources { data, threads } = self.resources;
        let experiment = Experiment::read(&self.file, registry, &DataFolder::new(data))?;
        show::plan(&experiment)?;
        let out = self.out.unwrap_or_else(|| Path::new("results").join(experiment.name()));
        if self.check {
            return Ok(experiment.check_out(&out)?);
        }
        let options = RunOptions { threads, out: Some(&out), ..RunOptions::default() };
        let Some(shard) = self.shard else {
            return finish(
                with_bar(experiment.name(), options, |options| experiment.run(options))?,
                &out,
            );
        };
        with_bar(experiment.name(), options, |options| experiment.run_shard(shard, options))?;
        Ok(writeln!(
            io::stdout(),
            "Shard {shard} is in {}; `bco merge` joins the shards.",
            out.display()
        )?)
    }
}

#[derive(clap::Args)]
pub struct Merge {
    /// The folders that the shards were run into
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the report, plots and tables [default: the first folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Merge {
    pub fn run(self) -> Result<()> {
        let results = bco_lab::merge(&self.folders)?;
        writeln!(
            io::stdout(),
            "{}: merged the shards of the experiment that ran last",
            results.name()
        )?;
        finish(results, self.out.as_ref().unwrap_or(&self.folders[0]))
    }
}

fn finish(results: Results, out: &Path) -> Result<()> {
    show::headline(&results)?;
    show::report(results.title(), std::slice::from_ref(&results), out)
}
