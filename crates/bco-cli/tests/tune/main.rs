//! `bco tune`, run as its users run it.

mod durability;
mod ledger;
mod rounds;
#[cfg(unix)]
mod run;

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const BCO: &str = env!("CARGO_BIN_EXE_bco");
const KNOBS: &str = "--knob a=-1:1 --knob n=1:1000:log:int --memory discounted:0.5 --seed 3";

/// An empty folder in which commands are run. Their arguments are split at spaces.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with the state file `s`, whose first round has been asked for.
    fn started(options: &str) -> Self {
        let folder = Self::new();
        folder.run(&format!("init s {options}"));
        folder.run("ask s");
        folder
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BCO);
        command.current_dir(&self.0).arg("tune").args(arguments.split(' '));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn attempt(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        // A command that refuses its arguments exits without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap()
    }

    fn feed(&self, arguments: &str, input: &str) -> String {
        let output = self.attempt(arguments, input);
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn run(&self, arguments: &str) -> String {
        self.feed(arguments, "")
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    /// Asserts that the command fails, names `cause`, and leaves the file `s` as it was.
    fn refuses(&self, arguments: &str, input: &str, cause: &str) {
        let state = || fs::read(self.0.path().join("s")).ok();
        let before = state();
        let output = self.attempt(arguments, input);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments}: {message}");
        assert!(message.contains(cause), "{arguments}: {message:?} does not say {cause:?}");
        assert!(state() == before, "{arguments} changed the state");
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    /// A column of the history of `s`, whose cells must hold no comma.
    fn column(&self, name: &str) -> Vec<String> {
        let history = self.run("history s");
        let mut rows = history.lines().map(|row| row.split(','));
        let at = rows.next().unwrap().position(|own| own == name).expect(name);
        rows.map(|mut row| row.nth(at).unwrap().to_owned()).collect()
    }

    /// Asserts that `log.csv` holds each finished round once, and returns their number.
    fn logged_rounds(&self) -> u64 {
        let finished = self.json("status s --json")["round"].as_u64().unwrap() - 1;
        let log = self.text("log.csv");
        let rounds = log.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().ok());
        assert!(rounds.eq((1..=finished).map(Some)), "{log}");
        finished
    }
}

fn losses(rounds: std::ops::Range<u32>) -> String {
    rounds.map(|round| format!("{}\n", f64::from(round).sin())).collect()
}
