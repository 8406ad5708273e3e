//! The options that several of the commands share, and how their values are read.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use bco_memory::Memory;
use bco_tuner::{Context, Edit, Knob, Limit, Report, Settings, StateFile, Value};

use crate::count;

/// The options that both create a run and edit it.
#[derive(Debug, Default, PartialEq, clap::Args)]
struct Editable {
    /// A knob: NAME=LOW:HIGH, followed by :log for a log scale, :int for whole numbers or :step=SIZE;
    /// or NAME=A,B,C for a choice or a list of numbers
    #[arg(long = "knob", value_name = "NAME=VALUES")]
    knobs: Vec<Knob>,
    /// A knob's value in the first round [default: the middle of its range, or its first option]
    #[arg(long, value_name = "NAME=VALUE", value_parser = value)]
    start: Vec<(String, Value)>,
    /// The most that a knob may move in one round, in its own units
    #[arg(long, value_name = "NAME=AMOUNT", value_parser = amount)]
    max_move: Vec<(String, f64)>,
    /// Hold a knob at a value
    #[arg(long, value_name = "NAME=VALUE", value_parser = value)]
    freeze: Vec<(String, Value)>,
    /// A linear relation that every setting keeps, such as 'low<=high' or 'a+b+c=1'
    #[arg(long, value_name = "RELATION", allow_hyphen_values = true)]
    require: Vec<String>,
    /// A limit on a metric that is reported with each loss, such as 'p99<=200'
    #[arg(long = "limit", value_name = "METRIC<=NUMBER")]
    limits: Vec<Limit>,
    /// How long effects last: discounted:RHO if each round keeps the share RHO of the past, or
    /// window:H if only the last H settings count (window:1 is no memory) [default: unknown]
    #[arg(long, value_name = "KIND:NUMBER")]
    memory: Option<Memory>,
    /// How many rounds you expect; tuning carries on past them
    #[arg(long, value_name = "T", value_parser = count::parse::<u64>)]
    horizon: Option<u64>,
    /// The length in rounds of a cycle in the loss, such as 24 for hourly rounds
    #[arg(long, value_name = "ROUNDS")]
    period: Option<f64>,
}

impl Editable {
    fn edit(&self) -> Edit {
        Edit {
            knobs: self.knobs.clone(),
            start: self.start.clone(),
            max_move: self.max_move.clone(),
            freeze: self.freeze.clone(),
            require: self.require.clone(),
            limits: self.limits.clone(),
            memory: self.memory.clone(),
            horizon: self.horizon,
            period: self.period,
            ..Edit::default()
        }
    }
}

/// The options that describe a run.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct Setup {
    #[command(flatten)]
    editable: Editable,
    /// Something known before each round that the best setting may depend on: NAME for a number, or
    /// NAME=A,B,C
    #[arg(long, value_name = "NAME")]
    context: Vec<Context>,
    /// Make the number told large rather than small
    #[arg(long)]
    maximize: bool,
    /// The seed of the probes [default: 0]
    #[arg(long, value_name = "N", value_parser = count::parse::<u64>)]
    seed: Option<u64>,
    /// Write every report to this new CSV file too
    #[arg(long, value_name = "FILE")]
    pub(super) log: Option<PathBuf>,
}

impl Setup {
    pub(super) fn settings(&self) -> Result<Settings> {
        let (context, seed) = (self.context.clone(), self.seed.unwrap_or_default());
        let bare = Settings { context, seed, maximize: self.maximize, ..Settings::default() };
        Ok(bare.edited(&self.editable.edit())?)
    }

    /// Resumes the state at `path`, or creates it.
    pub(super) fn state(&self, path: &Path) -> Result<StateFile> {
        if !self.editable.knobs.is_empty() {
            return Ok(StateFile::open_or_create(path, self.settings()?, self.log.as_deref())?);
        }
        ensure!(path.exists(), "{} does not exist: give --knob to create it", path.display());
        ensure!(*self == Self::default(), bco_tuner::FileError::OtherSettings(path.into()));
        Ok(StateFile::open(path)?)
    }
}

/// The options of `edit`.
#[derive(Debug, clap::Args)]
pub struct Changes {
    #[command(flatten)]
    editable: Editable,
    /// Tune a frozen knob again
    #[arg(long, value_name = "NAME")]
    thaw: Vec<String>,
    /// Drop a relation
    #[arg(long, value_name = "RELATION", allow_hyphen_values = true)]
    drop_require: Vec<String>,
    /// Drop the limits on a metric
    #[arg(long, value_name = "METRIC")]
    drop_limit: Vec<String>,
}

impl Changes {
    pub(super) fn edit(self) -> Edit {
        let Self { editable, thaw, drop_require, drop_limit } = self;
        Edit { thaw, drop_require, drop_limits: drop_limit, ..editable.edit() }
    }
}

#[derive(Debug, clap::Args)]
pub struct ContextValues {
    /// The value of a context that was declared with `init --context`
    #[arg(long, value_name = "NAME=VALUE", value_parser = value)]
    pub(super) context: Vec<(String, Value)>,
}

#[derive(Debug, clap::Args)]
pub struct Replica {
    /// Which copy of the system this is; each has its own open round
    #[arg(id = "replica", long, value_name = "NAME")]
    pub(super) name: Option<String>,
}

/// The options that describe the round being ended.
#[derive(Debug, clap::Args)]
pub struct Round {
    /// The round that `ask` printed; a second report changes nothing, so a retry is harmless
    #[arg(long, value_name = "N", value_parser = count::parse::<u64>)]
    round: Option<u64>,
    #[command(flatten)]
    replica: Replica,
    /// Another number measured in this round
    #[arg(long = "metric", value_name = "NAME=NUMBER", value_parser = amount)]
    metrics: Vec<(String, f64)>,
    /// The value that a knob really had, if it was not set as asked
    #[arg(long, value_name = "NAME=VALUE", value_parser = value)]
    applied: Vec<(String, Value)>,
}

impl Round {
    pub(super) fn of(self, outcome: Report) -> Report {
        let Self { round, replica, metrics, applied } = self;
        Report { round, replica: replica.name, metrics, applied, ..outcome }
    }
}

pub(super) fn loss(text: &str) -> Result<f64> {
    number(text).map_err(|cause| anyhow!("{cause}; use `skip` for a round with no measurement"))
}

pub(super) fn number(text: &str) -> Result<f64> {
    Ok(Value::from(text).number()?)
}

fn value(text: &str) -> Result<(String, Value)> {
    let (name, value) = text.rsplit_once('=').context("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.into()))
}

fn amount(text: &str) -> Result<(String, f64)> {
    let (name, value) = value(text)?;
    Ok((name, value.number()?))
}
