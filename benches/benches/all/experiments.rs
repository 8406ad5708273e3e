//! Whole experiments from their text, on one thread, and their figures. The size is the horizon.

use std::path::Path;

use anyhow::Result;
use bco_lab::{DataFolder, Experiment, Registry, Results, RunOptions};

use crate::harness::{Topic, gaussians};

const CONTROL: &str = "set = 'ball'\nadversary = { name = 'control', transition = [[1, 1], [0, 1]], input = [[0], [1]] }";

pub fn all(topic: &mut Topic<'_>) {
    let games = [
        (
            "table",
            "set = 'arms'\nadversary = { name = 'table', file = 'table.csv' }",
            "learner = 'ucb'",
        ),
        (
            "portfolio",
            "set = 'simplex'\nadversary = { name = 'portfolio', file = 'table.csv' }",
            "learner = 'fkm'",
        ),
        ("control", CONTROL, "learner = { name = 'affine-newton', window = 4 }"),
        ("linear-feedback", CONTROL, "learner = 'lqr'\nregret = 'linear-feedback'"),
    ];
    for horizon in [1_000, 10_000] {
        for (name, game, keys) in games {
            topic.call(name, horizon, horizon, || {
                let folder = folder_with(horizon, &format!("{game}\n{keys}"))?;
                Ok(move || run(folder.path()).expect("the experiment runs"))
            });
        }
    }

    let folder = || folder_with(1_000, &format!("{CONTROL}\nlearner = ['lqr', 'ogd', 'fkm']"));
    let results = || run(folder()?.path());
    topic.call("svg", 1_000, 1, || results().map(|results| move || results.figure()));
    topic.call("png", 1_000, 1, || {
        results().map(|results| results.figure()).map(|figure| move || figure.png().ok())
    });
    topic.call("pdf", 1_000, 1, || results().map(|results| move || results.pdf()));
}

/// An experiment file, beside a table of ten columns of price relatives.
fn folder_with(horizon: usize, keys: &str) -> Result<tempfile::TempDir> {
    let (folder, changes) = (tempfile::tempdir()?, gaussians(10 * horizon, 0.02));
    let row = |row: &[f64]| {
        Vec::from_iter(row.iter().map(|change| format!("{:.5}", change.exp()))).join(",") + "\n"
    };
    std::fs::write(
        folder.path().join("table.csv"),
        String::from_iter(changes.chunks(10).map(row)),
    )?;
    std::fs::write(
        folder.path().join("game.toml"),
        format!("horizon = {horizon}\nseeds = 1\n{keys}"),
    )?;
    Ok(folder)
}

fn run(folder: &Path) -> Result<Results> {
    let experiment =
        Experiment::read(folder.join("game.toml"), &Registry::builtin(), &DataFolder::new(folder))?;
    Ok(experiment.run(RunOptions { threads: Some(1), ..RunOptions::default() })?)
}
