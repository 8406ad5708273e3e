//! An output replaces only what bco wrote under that name.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use bco_lab::{RunOptions, merge, write_report};
use tempfile::TempDir;

use crate::parse;

/// What the first release wrote for `EXPERIMENT`. It must never be regenerated.
const RELEASED: &str = "tests/fixtures/results-0.1.0";
const EXPERIMENT: &str = "name = 'old'\nhorizon = 4\nseeds = 1\ncheckpoints = 2\nsave_rounds = true
set = { name = 'box', dimension = 1 }\nadversary = 'tracking'\nlearner = 'centre'";

const ROUNDS: &str = "rounds-d1ce8fef/series1-horizon4-draw0.parquet";
const OUTPUTS: [&str; 11] = [
    "report.html",
    "summary.csv",
    "comparisons.csv",
    "runs.csv",
    "old.svg",
    "old.png",
    "old.pdf",
    "old.tex",
    "old.parquet",
    "old.resolved.toml",
    ROUNDS,
];

/// Runs `text` afresh into `out`. If that is refused, nothing was played.
fn run_into(text: &str, out: &Path) -> Result<(), String> {
    let _ = fs::remove_dir_all(out.join("journal"));
    let before = files(out);
    let options = RunOptions { out: Some(out), ..RunOptions::default() };
    let results = parse(text).unwrap().run(options).map_err(|error| {
        assert!(files(out) == before, "{error}");
        error.to_string()
    })?;
    write_report("Report", &[results], out).unwrap();
    Ok(())
}

/// Every file under `folder` but the journals.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    paths.filter(|path| !path.ends_with("journal")).flat_map(read).collect()
}

fn write(out: &TempDir, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
    let path = out.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn released() -> TempDir {
    let out = TempDir::new().unwrap();
    for (path, bytes) in files(Path::new(RELEASED)) {
        write(&out, path.strip_prefix(RELEASED).unwrap(), bytes);
    }
    out
}

fn current() -> TempDir {
    let out = TempDir::new().unwrap();
    run_into(EXPERIMENT, out.path()).unwrap();
    out
}

#[track_caller]
fn assert_kept(text: &str, out: &TempDir, name: &str) {
    let message = run_into(text, out.path()).unwrap_err();
    assert!(message.contains(name) && message.contains("will not replace it"), "{message}");
}

#[test]
fn a_foreign_file_stops_a_run_before_it_plays_and_a_merge_before_it_writes() {
    let merged = [merge(&[RELEASED]).unwrap()];
    for name in OUTPUTS {
        for out in [TempDir::new().unwrap(), released()] {
            write(&out, name, "mine");
            assert_kept(EXPERIMENT, &out, name);
            let before = files(out.path());
            let is_refused = write_report("Report", &merged, out.path()).is_err();
            assert!(name == ROUNDS || (is_refused && files(out.path()) == before), "{name}");
        }
    }
}

#[test]
fn an_output_that_was_edited_is_the_users() {
    for name in OUTPUTS {
        let out = current();
        write(&out, name, [fs::read(out.path().join(name)).unwrap(), b"\n".into()].concat());
        assert_kept(EXPERIMENT, &out, name);
    }
    let out = released();
    let resolved = fs::read_to_string(out.path().join("old.resolved.toml")).unwrap();
    write(&out, "old.resolved.toml", resolved + "# My notes.\n");
    assert_kept(EXPERIMENT, &out, "old.resolved.toml");
}

#[test]
fn a_copy_of_another_output_is_the_users() {
    let renamed = EXPERIMENT.replace("'old'", "'copy'");
    for ending in ["svg", "png", "parquet", "resolved.toml"] {
        for out in [current(), released()] {
            let [from, to] = ["old", "copy"].map(|name| format!("{name}.{ending}"));
            fs::copy(out.path().join(from), out.path().join(&to)).unwrap();
            assert_kept(&renamed, &out, &to);
        }
    }
    let out = released();
    fs::copy(out.path().join(ROUNDS), out.path().join("old.parquet")).unwrap();
    assert_kept(EXPERIMENT, &out, "old.parquet");
}

#[test]
fn earlier_outputs_are_replaced_whichever_release_wrote_them() {
    let killed = released();
    write(&killed, ROUNDS, "PAR1");
    for out in [released(), killed, current()] {
        for title in ["First", "Second"] {
            run_into(&format!("title = '{title}'\n{EXPERIMENT}"), out.path()).unwrap();
            assert!(fs::read_to_string(out.path().join("old.svg")).unwrap().contains(title));
        }
        assert_eq!(files(out.path()).len(), OUTPUTS.len() + 1);
    }
}

#[test]
fn a_folder_or_a_read_only_file_is_not_replaced() {
    let out = current();
    let plot = out.path().join("old.png");
    let mut permissions = plot.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&plot, permissions).unwrap();
    assert_kept(EXPERIMENT, &out, "old.png");

    let out = TempDir::new().unwrap();
    write(&out, "old.parquet/part-0.parquet", "mine");
    assert_kept(EXPERIMENT, &out, "old.parquet");
}
