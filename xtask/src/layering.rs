//! Holds each crate to the dependencies that `docs/architecture.md` allows it.

use crate::{Result, cargo, output};

/// Each library below the lab, and the workspace's crates that it may use.
const LAYERS: [(&str, &[&str]); 10] = [
    ("core", &[]),
    ("memory", &["core"]),
    ("learners", &["core", "memory"]),
    ("reductions", &["core", "memory"]),
    ("adversaries", &["core", "memory"]),
    ("game", &["core", "memory", "adversaries"]),
    ("tuner", &["core", "memory", "learners", "reductions"]),
    ("datasets", &["core"]),
    ("report", &[]),
    ("registry", &["core", "memory", "learners", "reductions", "adversaries", "game", "tuner"]),
];

/// Arrow, SQLite, plotting, HTTP, Python and command-line code, which someone who imports a learner must not
/// compile, each with the layer whose job it is.
const HEAVY: [(&str, &str); 9] = [
    ("arrow", "datasets"),
    ("parquet", "datasets"),
    ("ureq", "datasets"),
    ("rusqlite", "the tuner's feature"),
    ("resvg", "the report's feature"),
    ("krilla", "the report's feature"),
    ("pyo3", "python"),
    ("clap", "cli"),
    ("indicatif", "cli"),
];

pub fn check() -> Result {
    for (layer, allowed) in LAYERS {
        let tree = output(&mut cargo(&format!(
            "tree --locked --package bco-{layer} --no-default-features --edges normal --prefix none"
        )))?;
        if let Some(stray) = first_stray(layer, allowed, &tree) {
            return Err(format!("bco-{layer} must not depend on {stray}").into());
        }
    }
    for (package, unwanted) in [("lab", "rusqlite"), ("tuner", "bco-report")] {
        let tree = format!("tree --locked --package bco-{package} --edges normal --prefix none");
        if output(&mut cargo(&tree))?.lines().any(|line| line.starts_with(unwanted)) {
            return Err(format!("bco-{package} must not depend on {unwanted} by default").into());
        }
    }
    Ok(())
}

fn first_stray<'a>(layer: &str, allowed: &[&str], tree: &'a str) -> Option<&'a str> {
    tree.lines().filter_map(|line| line.split(' ').next()).find(|name| {
        match name.strip_prefix("bco-") {
            Some(own) => own != layer && !allowed.contains(&own),
            None => HEAVY.iter().any(|&(heavy, owner)| name.starts_with(heavy) && owner != layer),
        }
    })
}

#[test]
fn a_higher_layer_or_a_heavy_crate_is_caught() {
    let tree = "bco-learners v0.1.0\nbco-core v0.1.0\nfaer v0.24.4";
    assert_eq!(first_stray("learners", &["core"], tree), None);
    assert_eq!(first_stray("learners", &[], tree), Some("bco-core"));
    assert_eq!(
        first_stray("learners", &["core"], &format!("{tree}\narrow-array v60.0.0")),
        Some("arrow-array")
    );
    assert_eq!(first_stray("report", &[], "maud v0.27.0\nrusqlite v0.44.0"), Some("rusqlite"));
}
