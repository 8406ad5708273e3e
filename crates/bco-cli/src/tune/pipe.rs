//! `bco tune pipe`: rounds over standard output and input.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use bco_tuner::{Ask, Log, Report, Request, Settings, StateFile, Tuner};

use super::input::Input;
use super::interrupt::Guarded;
use super::options::{Replica, Setup};

#[derive(Debug, clap::Args)]
pub struct Pipe {
    /// Keep the state in this file, which is resumed if it exists
    #[arg(long, required_unless_present = "knobs")]
    state: Option<PathBuf>,
    #[command(flatten)]
    replica: Replica,
    #[command(flatten)]
    setup: Setup,
}

impl Pipe {
    pub(super) fn run(self) -> Result<()> {
        let storage = match &self.state {
            Some(path) => Storage::File(self.setup.state(path)?),
            None => {
                let tuner = Tuner::new(self.setup.settings()?)?.without_ledger();
                Storage::Memory(Box::new(tuner), self.setup.log.map(Log::create).transpose()?)
            }
        };
        let input = Input::new(&storage.settings()?, self.replica.name);
        let storage = Guarded::new(storage, Storage::show_status)?;
        let played = play(&storage, input);
        storage.lock().show_status();
        played
    }
}

fn play(storage: &Guarded<Storage>, mut input: Input) -> Result<()> {
    while let Some(request) = input.request()? {
        let ask = storage.lock().ask(&request)?;
        let printed = super::print_json(&ask);
        // A caller that has finished need not stay for the next setting.
        let Some(line) = input.line()? else { break };
        printed?;
        let tell = || storage.lock().tell(Report { round: Some(ask.round), ..line.parse()? });
        tell().with_context(|| format!("cannot end round {}", ask.round))?;
    }
    Ok(())
}

/// Where the tuner lives between rounds.
enum Storage {
    Memory(Box<Tuner>, Option<Log>),
    File(StateFile),
}

impl Storage {
    fn settings(&self) -> Result<Settings> {
        match self {
            Self::Memory(tuner, _) => Ok(tuner.settings().clone()),
            Self::File(file) => Ok(file.settings()?),
        }
    }

    fn ask(&mut self, request: &Request) -> Result<Ask> {
        match self {
            Self::Memory(tuner, _) => Ok(tuner.ask_with(request)?),
            Self::File(file) => Ok(file.ask_with(request)?),
        }
    }

    fn tell(&mut self, report: Report) -> Result<()> {
        match self {
            Self::Memory(tuner, log) => {
                tuner.tell(report)?;
                Ok(log.as_mut().map_or(Ok(()), |log| log.append(tuner))?)
            }
            Self::File(file) => super::tell(file, report),
        }
    }

    /// A failure here must not hide the reason for which the run ended.
    fn show_status(&mut self) {
        let status = match self {
            Self::Memory(tuner, _) => Some(tuner.status()),
            Self::File(file) => file.status().ok(),
        };
        let _ = status.map(|status| writeln!(io::stderr(), "{status}"));
    }
}
