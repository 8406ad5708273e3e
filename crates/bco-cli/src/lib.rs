#![doc = include_str!("../README.md")]

mod count;
mod data;
mod experiment;
mod progress;
mod reproduce;
mod show;
mod tune;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use bco_lab::Registry;
use clap::Parser;

/// Learn when today's decision changes tomorrow's loss and the only feedback is one number
#[derive(Parser)]
#[command(name = "bco", version)]
enum Command {
    /// Tune the knobs of a live system from one noisy number per period
    #[command(subcommand)]
    Tune(Box<tune::Command>),
    /// Write a starter experiment file that runs as it is
    New(experiment::New),
    /// Show the components that an experiment file can name
    List(experiment::List),
    /// Run an experiment file; the same command carries on after an interruption
    Run(experiment::Run),
    /// Join the shards of an experiment and write its report
    Merge(experiment::Merge),
    /// Run the experiments of the two papers
    Reproduce(reproduce::Reproduce),
    /// Download or convert MovieLens and Criteo data
    #[command(subcommand)]
    Data(data::Command),
}

/// Runs the command on this process's arguments, with the components of `registry`.
pub fn main(registry: &Registry) -> ExitCode {
    run(registry, std::env::args_os()).into()
}

/// The same on these `arguments`, of which the first is the program's name. It returns the exit status. If they
/// are wrong, or ask for help, it ends the process.
pub fn run(registry: &Registry, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = match Command::parse_from(arguments) {
        Command::Tune(command) => command.run(),
        Command::New(command) => command.run(registry),
        Command::List(command) => command.run(registry),
        Command::Run(command) => command.run(registry),
        Command::Merge(command) => command.run(),
        Command::Reproduce(command) => command.run(registry),
        Command::Data(command) => command.run(),
    };
    let Err(error) = outcome else { return 0 };
    // A reader such as `head` that has seen enough needs no message.
    if error
        .downcast_ref::<io::Error>()
        .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
    {
        let _ = writeln!(io::stderr(), "error: {error:#}");
    }
    1
}
