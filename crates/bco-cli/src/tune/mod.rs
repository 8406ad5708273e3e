//! `bco tune`: tune a live system, a round at a time.

mod input;
mod interrupt;
mod options;
mod pipe;
mod run;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bco_tuner::{Edit, Imported, Receipt, Report, Request, StateFile, Tuner};
use serde::Serialize;

use options::{Changes, ContextValues, Replica, Round, Setup};

/// Tunes the knobs of a live system from one noisy number per period.
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run a program once a round with the knobs in its arguments, and make the number it prints small
    ///
    /// {NAME} in an argument is that knob's value. The last line that the program prints is the loss,
    /// or any line that `pipe` reads. A non-zero exit or a timeout counts as `fail`.
    Run(run::Run),
    /// Create a state file; an existing file is never overwritten
    #[command(mut_arg("knobs", |knobs| knobs.required(true)))]
    Init {
        /// The state file
        state: PathBuf,
        #[command(flatten)]
        setup: Setup,
    },
    /// Print this round's setting as JSON; it is repeated until the round ends
    Ask {
        /// The state file
        state: PathBuf,
        #[command(flatten)]
        context_values: ContextValues,
        #[command(flatten)]
        replica: Replica,
        /// Open the next round, and leave earlier ones waiting for their reports
        #[arg(long)]
        advance: bool,
    },
    /// End the round with its loss
    Tell {
        /// The state file
        state: PathBuf,
        /// The number measured in this round
        #[arg(allow_hyphen_values = true, value_parser = options::loss)]
        loss: f64,
        #[command(flatten)]
        round: Round,
    },
    /// End the round with no measurement
    Skip {
        /// The state file
        state: PathBuf,
        #[command(flatten)]
        round: Round,
    },
    /// End the round with the news that its setting broke the system
    Fail {
        /// The state file
        state: PathBuf,
        #[command(flatten)]
        round: Round,
    },
    /// Show the best setting, its gain over the start, and anything to look into
    Status {
        /// The state file
        state: PathBuf,
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        context_values: ContextValues,
    },
    /// Write one offline page for deciding whether to deploy, carry on or stop
    Report {
        /// The state file
        state: PathBuf,
        /// The page; only an earlier report is replaced
        #[arg(long, value_name = "FILE.html")]
        out: PathBuf,
        #[command(flatten)]
        context_values: ContextValues,
    },
    /// Print every round as CSV
    History {
        /// The state file
        state: PathBuf,
    },
    /// Learn from earlier rounds in a CSV file with the column `loss` and one for each knob
    Import {
        /// The state file
        state: PathBuf,
        /// The CSV file; all of it is taken, or none
        file: PathBuf,
    },
    /// Strike out a wrong report; the round may then be told again
    Undo {
        /// The state file
        state: PathBuf,
        /// The round, as `history` shows it
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        round: i64,
    },
    /// Change ranges, knobs, relations or limits, and keep what was learnt
    Edit {
        /// The state file
        state: PathBuf,
        #[command(flatten)]
        changes: Changes,
    },
    /// Print a setting, read a line holding its loss, and repeat until the input ends
    ///
    /// A line may also be `skip`, `fail`, or JSON such as {"loss":0.5,"metrics":{"p99":180}} or
    /// {"loss":0.5,"applied":{"NAME":3}}. With --context, a line such as {"context":{"load":1430}}
    /// is read before each setting. Blank lines are passed over. At the end the status is written
    /// to standard error.
    Pipe(pipe::Pipe),
}

impl Command {
    /// Carries the command out.
    pub fn run(self) -> Result<()> {
        match self {
            Self::Run(command) => command.run(),
            Self::Init { state, setup } => {
                StateFile::create(state, Tuner::new(setup.settings()?)?, setup.log.as_deref())?;
                Ok(())
            }
            Self::Ask { state, context_values, replica, advance } => {
                let request =
                    Request { context: context_values.context, replica: replica.name, advance };
                print_json(&StateFile::open(state)?.ask_with(&request)?)
            }
            Self::Tell { state, loss, round } => {
                tell(&StateFile::open(state)?, round.of(loss.into()))
            }
            Self::Skip { state, round } => {
                tell(&StateFile::open(state)?, round.of(Report::default()))
            }
            Self::Fail { state, round } => {
                tell(&StateFile::open(state)?, round.of(Report::failure()))
            }
            Self::Status { state, json, context_values } => {
                let status = StateFile::open(state)?.status_in(&context_values.context)?;
                if json { print_json(&status) } else { print(&status.to_string()) }
            }
            Self::Report { state, out, context_values } => {
                let title =
                    format!("Tuning of {}", state.file_name().unwrap_or_default().display());
                let tuner = StateFile::open(state)?.load()?;
                let saved = tuner.review(&context_values.context)?.save(&title, &out);
                saved.with_context(|| format!("cannot write {}", out.display()))?;
                print(&format!("Wrote {}", out.display()))
            }
            Self::History { state } => {
                Ok(StateFile::open(state)?.load()?.history()?.write_csv(io::stdout().lock())?)
            }
            Self::Import { state, file } => import(&StateFile::open(state)?, &file),
            Self::Undo { state, round } => match StateFile::open(state)?.undo(round)? {
                Receipt::Recorded => Ok(()),
                Receipt::Repeated => note("that round had already been undone"),
            },
            Self::Edit { state, changes } => {
                let edit = changes.edit();
                ensure!(
                    edit != Edit::default(),
                    "nothing to change: give --knob, --freeze or another option"
                );
                Ok(StateFile::open(state)?.edit(&edit)?)
            }
            Self::Pipe(command) => command.run(),
        }
    }
}

fn tell(state: &StateFile, report: Report) -> Result<()> {
    match state.tell(report)? {
        Receipt::Recorded => Ok(()),
        Receipt::Repeated => note("that round had already ended, and its first report stands"),
    }
}

fn import(state: &StateFile, path: &Path) -> Result<()> {
    let import = || anyhow::Ok(state.import(File::open(path)?)?);
    let Imported { rounds, ignored, absent } =
        import().with_context(|| format!("nothing was imported from {}", path.display()))?;
    if !ignored.is_empty() {
        note(&format!("these columns were not used: {ignored:?}"))?;
    }
    if !absent.is_empty() {
        note(&format!("these have no column, and count as not recorded: {absent:?}"))?;
    }
    match rounds {
        0 => note("these rounds had already been imported"),
        1 => print("imported 1 round"),
        _ => print(&format!("imported {rounds} rounds")),
    }
}

fn note(text: &str) -> Result<()> {
    Ok(writeln!(io::stderr(), "note: {text}")?)
}

fn print(line: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{line}").and_then(|()| out.flush()).context("cannot write to standard output")
}

fn print_json(value: &impl Serialize) -> Result<()> {
    print(&serde_json::to_string(value)?)
}
