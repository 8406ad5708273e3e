//! Runs the tuning examples of the README and the guide as they are printed. They need `sh` and `python3`;
//! without Python they are skipped, except in CI.
#![cfg(unix)]

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

fn is_skipped() -> bool {
    let skipped =
        env::var_os("CI").is_none() && Command::new("python3").arg("-V").output().is_err();
    if skipped {
        // Written directly, since the test harness hides what a passing test prints.
        let _ = writeln!(io::stderr(), "skipped: the tuning guide's examples need python3");
    }
    skipped
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The section of the guide that has this heading.
fn section(heading: &str) -> String {
    let guide = fs::read_to_string(root().join("docs/tuning.md")).unwrap();
    guide.split("\n## ").find(|section| section.starts_with(heading)).expect(heading).to_owned()
}

/// Runs the text's blocks in this `language` as one script in a new folder, and returns the output.
fn run(text: &str, language: &str, interpreter: &[&str]) -> String {
    let opening = format!("{language}\n");
    let script: String =
        text.split("```").filter_map(|block| block.strip_prefix(&opening)).collect();

    let folder = tempfile::tempdir().unwrap();
    fs::copy(root().join("docs/tuning/cache.py"), folder.path().join("cache.py")).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_bco")).parent().unwrap();
    let output = Command::new(interpreter[0])
        .args(&interpreter[1..])
        .arg(script)
        .current_dir(&folder)
        .env("PATH", format!("{}:{}", binaries.display(), env::var("PATH").unwrap()))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// On a grid of fixed settings, the cache costs least with 1,500 to 3,000 pages and 2 to 7 read ahead.
fn assert_tuned(setting: &Value) {
    let within = |name, low, high| (low..=high).contains(&setting[name].as_u64().unwrap());
    assert!(within("pages", 1200, 3500) && within("read_ahead", 2, 7), "{setting}");
}

fn last_json(output: &str) -> Value {
    serde_json::from_str(output.lines().next_back().unwrap()).unwrap()
}

#[test]
fn the_readmes_first_run_finds_the_best_setting() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let output = run(&readme, "sh", &["sh", "-ec"]);
    for (name, best) in [("x = ", 3.0), ("y = ", 7.0)] {
        let line = output.lines().find_map(|line| line.strip_prefix(name)).expect(&output);
        let value: f64 = line.split(',').next().unwrap().parse().unwrap();
        assert!((value - best).abs() < 0.5, "{output}");
    }
}

#[test]
fn each_task_of_the_guide_runs_by_itself() {
    for (heading, printed) in [
        ("Tune a program", "after 60 measured"),
        ("Limits and crashes", r#"{"machines":30}"#),
        ("Load and cycles", "when region is us"),
        ("Replicas and late numbers", r#"{"round":3,"#),
        ("Correct, widen", "imported 2 rounds"),
        ("Read the result", "Wrote trial.html"),
    ] {
        let output = run(&section(heading), "sh", &["sh", "-ec"]);
        assert!(output.contains(printed), "{heading}: {output}");
    }
}

#[test]
fn the_shell_loop_tunes_the_cache() {
    if is_skipped() {
        return;
    }
    let status = last_json(&run(&section("Tune a running service"), "sh", &["sh", "-ec"]));
    assert_eq!(status["round"], 153);
    assert_tuned(&status["best"]);
}

#[test]
fn python_tunes_the_cache_through_a_pipe() {
    if is_skipped() {
        return;
    }
    assert_tuned(
        &last_json(&run(&section("Tune from Python"), "python", &["python3", "-c"]))["decision"],
    );
}
