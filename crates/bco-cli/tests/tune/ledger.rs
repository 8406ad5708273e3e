//! The commands that read or change the past.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::{Folder, KNOBS, losses};

#[test]
fn the_history_has_the_columns_of_the_log_and_more() {
    let folder = Folder::started(&format!("{KNOBS} --log log.csv"));
    folder.run("tell s 2.5 --applied n=7");
    folder.feed("pipe --state s", &losses(0..5));
    let (history, log) = (folder.run("history s"), folder.text("log.csv"));
    assert_eq!((history.lines().count(), log.lines().count()), (8, 7));
    assert!(
        history.lines().zip(log.lines()).all(|(row, start)| row.starts_with(&format!("{start},")))
    );
    assert_eq!([&folder.column("knob:n")[0], &folder.column("asked:n")[0]], ["7", "32"]);
    let (asked, ended) = (&folder.column("asked_at")[0], &folder.column("ended_at")[0]);
    assert!(asked.len() == "2030-01-01T00:00:00.000Z".len() && asked <= ended, "{asked} {ended}");
}

#[test]
fn a_log_is_imported_whole_or_not_at_all() {
    let folder = Folder::started(KNOBS);
    folder.feed(&format!("pipe {KNOBS} --log log.csv"), &losses(0..30));
    folder.write("bad.csv", folder.text("log.csv") + "31,slow,0,1\n");
    folder.refuses("import s bad.csv", "", "nothing was imported from bad.csv: line 32");
    folder.refuses("import s absent.csv", "", "absent.csv");
    assert_eq!(folder.run("import s log.csv"), "imported 30 rounds\n");
    folder.run("import s log.csv");
    folder.run("undo s --round -30");
    let status = folder.json("status s --json");
    assert_eq!([&status["round"], &status["imported"], &status["measured"]], [1, 30, 29]);
}

#[test]
fn a_wrong_number_is_undone_and_told_again() {
    let folder = Folder::started(KNOBS);
    folder.feed("pipe --state s", "1\n4170\n3\n");
    folder.run("undo s --round 2");
    assert_eq!(folder.json("status s --json")["recent_loss"], 2.0);
    folder.refuses("undo s --round 9", "", "no round 9");
    folder.run("tell s 41.7 --round 2");
    assert_eq!(folder.column("loss"), ["1.0", "41.7", "3.0", ""]);
}

#[test]
fn an_edit_keeps_the_rounds_and_holds_from_the_next_ask() {
    let folder = Folder::started(KNOBS);
    folder.feed("pipe --state s", &losses(0..10));
    folder.refuses("edit s", "", "nothing to change");
    folder.refuses("edit s --thaw a", "", "not frozen");
    folder.run("edit s --knob a=2:3 --knob p=x,y --start p=y --freeze n=5 --limit p99<=200");
    let ask = folder.json("ask s");
    assert_eq!(ask, json!({"round": 11, "decision": {"a": 2.0, "n": 5, "p": "y"}}));
    folder.refuses("tell s 1", "", "p99");
    folder.run("edit s --thaw n --drop-limit p99 --require n>=900");
    assert!(folder.json("ask s")["decision"]["n"].as_u64() >= Some(900));
    folder.feed(&format!("pipe --state s {KNOBS}"), "1\n");
    assert_eq!(folder.json("status s --json")["measured"], 11);
}

#[test]
fn a_state_of_format_1_carries_on_with_its_log() {
    let folder = Folder::new();
    let fixture =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../bco-tuner/tests/fixtures/version-1-logged");
    folder.write("s", fs::read(fixture.with_extension("state")).unwrap());
    folder.write("version-1-logged.csv", fs::read(fixture.with_extension("csv")).unwrap());
    folder.refuses("pipe --state s --knob bid=0:9", "", "other options");
    folder.refuses("tell s -0.01 --round 62", "", "this is round 61");
    folder.run("tell s -0.01 --round 61");
    assert_eq!(folder.column("round").len(), 61);
    assert_eq!(folder.text("version-1-logged.csv").lines().count(), 62);
}

#[test]
fn a_report_is_one_offline_page_that_replaces_only_a_report() {
    let folder = Folder::started("--knob <script>=0:1 --knob p=<img>,b");
    folder.run("report s --out r.html");
    folder.feed("pipe --state s", &(losses(0..40) + "fail\n1e9\n"));
    assert_eq!(folder.run("report s --out r.html"), "Wrote r.html\n");
    let page = folder.text("r.html");
    assert!(
        ["41 measured, 1 failed", "&lt;script&gt;", "off the scale"]
            .iter()
            .all(|text| page.contains(text))
    );
    assert!(!["<script", "<img", "<link", "src="].iter().any(|text| page.contains(text)));
    folder.refuses("report s --out s", "", "never overwritten");
}
