//! `cargo xtask`: a dispatcher over cargo and the `bco` command. It has no dependencies, so that it
//! builds at once and each task compiles only what it needs.

#![expect(clippy::print_stdout, clippy::print_stderr, reason = "this is a command")]

mod bench;
mod ci;
mod layering;
mod python;

use std::process::{Command, ExitCode};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
cargo xtask reproduce [NAME…] [--data DIR] [--out DIR] [--fetch]   run the papers' experiments
cargo xtask fetch NAME [--from URL_OR_FILE]                        download a data set
cargo xtask bench [FILTER] [--save-baseline NAME | --baseline NAME]  run criterion
cargo xtask bench --throughput [WORKLOAD…]                         time the workloads of the numba peer
cargo xtask fit (constants | score | ablation)                     fit and examine the default learner
cargo xtask python                                                 check and test the Python code alone
cargo xtask ci                                                     format, lints, layering, tests and docs, in Rust and Python";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    // Tasks name files from the root of the checkout, but the command takes the user's own paths.
    let in_root = |task: fn() -> Result| {
        std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
        task()
    };
    let outcome = match arguments.as_slice() {
        ["reproduce", ..] => bco(&arguments),
        ["fetch", ..] => bco(&[&["data"], arguments.as_slice()].concat()),
        ["bench", rest @ ..] => bench::run(rest),
        ["fit", rest @ ..] => run(cargo("run --release --package bco-fit --").args(rest)),
        ["python"] => in_root(python::check),
        ["ci"] => in_root(ci::run),
        [] | ["help" | "--help" | "-h"] => {
            return {
                println!("{USAGE}");
                ExitCode::SUCCESS
            };
        }
        _ => Err(format!("unknown task; the tasks are:\n{USAGE}").into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn bco(arguments: &[&str]) -> Result {
    run(cargo("run --release --package bco-cli --bin bco --").args(arguments))
}

/// The cargo that runs this task, with these space-separated arguments.
fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments.split(' '));
    // Build scripts that watch this package's variables would rebuild whenever cargo is next run directly.
    for (name, _) in std::env::vars_os().filter(|(name, _)| {
        ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|start| name.to_string_lossy().starts_with(start))
    }) {
        command.env_remove(name);
    }
    command
}

fn run(command: &mut Command) -> Result {
    let program = command.get_program().to_string_lossy().into_owned();
    let status = command.status().map_err(|error| format!("cannot start {program}: {error}"))?;
    if status.success() {
        return Ok(());
    }
    let words: Vec<_> = command.get_args().map(|word| word.to_string_lossy()).collect();
    Err(format!("`{program} {}` failed", words.join(" ")).into())
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if output.status.success() {
        Ok(String::from_utf8(output.stdout)?)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}
