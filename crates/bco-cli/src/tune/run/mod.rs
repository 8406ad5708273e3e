//! `bco tune run`: a round is one run of a program.

mod process;
mod template;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bco_tuner::{Ask, Report, StateFile};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;

use super::input::Input;
use super::interrupt::Guarded;
use super::options::{self, Replica, Setup};
use crate::count;
use process::{Exit, Process, Tree};

#[derive(Debug, clap::Args)]
pub struct Run {
    /// The state file, which is resumed if it exists
    state: PathBuf,
    /// How many rounds to play now
    #[arg(long, value_name = "N", value_parser = count::parse::<u64>)]
    rounds: u64,
    /// Stop the program after so many seconds, and count the round as failed
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Take the seconds that the program ran for as the loss
    #[arg(long)]
    time: bool,
    #[command(flatten)]
    replica: Replica,
    #[command(flatten)]
    setup: Setup,
    /// The program and its arguments; no shell reads them
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// What Ctrl-C must tidy up.
struct RoundInProgress {
    state: StateFile,
    bar: ProgressBar,
    running: Option<Tree>,
}

impl RoundInProgress {
    /// The open round stays waiting, and the next run plays it.
    fn interrupt(&mut self) {
        self.running.take().into_iter().for_each(Tree::stop);
        self.bar.finish_and_clear();
        let _ = self.state.status().map(|status| writeln!(io::stderr(), "{status}"));
    }
}

impl Run {
    pub(super) fn run(self) -> Result<()> {
        let state = self.setup.state(&self.state)?;
        let style = ProgressStyle::with_template("{pos}/{len} rounds {wide_bar} {msg} {eta} left")?;
        let bar = ProgressBar::new(self.rounds).with_style(style);
        let in_progress = RoundInProgress { state: state.clone(), bar: bar.clone(), running: None };
        let played =
            self.play(&state, &bar, &Guarded::new(in_progress, RoundInProgress::interrupt)?);
        bar.finish_and_clear();
        played?;
        super::print(&state.status()?.to_string())
    }

    fn play(
        &self,
        state: &StateFile,
        bar: &ProgressBar,
        in_progress: &Guarded<RoundInProgress>,
    ) -> Result<()> {
        let mut input = Input::new(&state.settings()?, self.replica.name.clone());
        bar.tick();
        for _ in 0..self.rounds {
            let request = input.request()?.context(
                r#"each round needs a line such as {"context":{"load":1430}} on standard input"#,
            )?;
            let ask = state.ask_with(&request)?;
            let play = || {
                let report = self.measure(&ask, bar, in_progress)?;
                report
                    .loss
                    .into_iter()
                    .for_each(|loss| bar.set_message(format!("last loss {loss:.4},")));
                super::tell(state, Report { round: Some(ask.round), ..report })
            };
            play().with_context(|| format!("cannot end round {}", ask.round))?;
            bar.inc(1);
        }
        Ok(())
    }

    fn measure(
        &self,
        ask: &Ask,
        bar: &ProgressBar,
        in_progress: &Guarded<RoundInProgress>,
    ) -> Result<Report> {
        let command = template::command(&self.command, ask, self.replica.name.as_deref())?;
        let process = {
            let mut in_progress = in_progress.lock();
            let process = Process::spawn(command)?;
            in_progress.running = Some(process.tree());
            process
        };
        let exit = process.wait(self.timeout);
        // After Ctrl-C this never returns, so the stopped program is not reported as a failure.
        in_progress.lock().running = None;
        match exit? {
            Exit::Success { elapsed, last_line } if self.time => {
                Ok(Report { metrics: metrics(&last_line), ..elapsed.as_secs_f64().into() })
            }
            Exit::Success { last_line, .. } => {
                ensure!(
                    !last_line.is_empty(),
                    "the program printed no loss: print one, or give --time"
                );
                last_line.parse().context("the program's last line is no report")
            }
            Exit::Failure(cause) => {
                bar.suspend(|| super::note(&format!("round {} failed: {cause}", ask.round)))?;
                Ok(Report::failure())
            }
        }
    }
}

/// The metrics in the last line of a timed program, which may as well print anything else.
fn metrics(line: &str) -> Vec<(String, f64)> {
    #[derive(Deserialize)]
    struct Line {
        metrics: BTreeMap<String, f64>,
    }
    serde_json::from_str(line).map_or(Vec::new(), |Line { metrics }| metrics.into_iter().collect())
}

fn seconds(text: &str) -> Result<Duration> {
    let time = Duration::try_from_secs_f64(options::number(text)?).ok();
    time.filter(|time| !time.is_zero()).context("expected a number of seconds above 0")
}
