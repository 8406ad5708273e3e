//! The space, the ledger and its file, under a strategy that follows a script.

mod edit;
mod file;
mod import;
mod migration;
mod moves;
mod review;
mod rounds;
mod scripted;
mod space;
mod status;

use std::fmt::{Debug, Display};

use bco_tuner::strategy::Strategy;
use bco_tuner::{Report, Request, Settings, Tuner, Value};

use scripted::Scripted;

/// Settings with knobs that are parted by spaces.
fn settings(knobs: &str) -> Settings {
    let knobs = knobs.split(' ').map(|knob| knob.parse().unwrap()).collect();
    Settings { knobs, ..Settings::default() }
}

fn tuner(knobs: &str) -> Tuner<Scripted> {
    Tuner::with_strategy(settings(knobs)).unwrap()
}

/// `NAME=VALUE` pairs that are parted by spaces.
fn values(pairs: &str) -> Vec<(String, Value)> {
    let pairs = pairs.split_whitespace().map(|pair| pair.rsplit_once('=').unwrap());
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

fn play(tuner: &mut Tuner<Scripted>, reports: impl IntoIterator<Item: Into<Report>>) {
    for report in reports {
        tuner.ask();
        tuner.tell(report).unwrap();
    }
}

fn in_context(pairs: &str) -> Request {
    Request { context: values(pairs), ..Request::default() }
}

/// A column of the history, with its cells parted by commas.
fn column<S: Strategy>(tuner: &Tuner<S>, name: &str) -> String {
    let history = tuner.history().unwrap();
    let at = history.header().iter().position(|own| own == name).expect(name);
    let cells =
        history.rows().map(|row| row[at].as_ref().map(Value::to_string).unwrap_or_default());
    cells.collect::<Vec<_>>().join(",")
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, impl Display>, cause: &str) {
    match result {
        Ok(value) => panic!("expected {cause:?}, but got {value:?}"),
        Err(error) => assert!(error.to_string().contains(cause), "{error} does not say {cause:?}"),
    }
}
