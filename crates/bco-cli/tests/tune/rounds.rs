//! Creating a run, and asking and telling by command or through a pipe.

use std::fs;

use serde_json::{Value, json};

use crate::{Folder, KNOBS, losses};

#[test]
fn ask_repeats_itself_until_told() {
    let folder = Folder::started("--knob z=0:1 --knob a=1:9:int");
    let first = "{\"round\":1,\"decision\":{\"z\":0.5,\"a\":5}}\n";
    assert_eq!([folder.run("ask s"), folder.run("ask s")], [first; 2]);
    for (round, ending) in
        (2..).zip(["tell s -3.5", "tell s -1e-3 --round 2", "skip s", "tell s -.5"])
    {
        assert_eq!(folder.run(ending), "");
        assert_eq!(folder.json("ask s")["round"], round);
    }
    assert_eq!(folder.json("status s --json")["measured"], 3);
}

#[test]
fn a_retry_is_harmless_and_a_wrong_round_is_refused() {
    let folder = Folder::started(KNOBS);
    folder.run("tell s 1 --round 1");
    folder.refuses("tell s 1", "", "ask first");
    folder.run("ask s");
    let before = folder.read("s");
    folder.run("tell s 1 --round 1");
    folder.run("skip s --round 1");
    assert_eq!(folder.read("s"), before);
    folder.refuses("tell s 1 --round 3", "", "this is round 2");
    folder.refuses("tell s 1 --round 0", "", "this is round 2");
}

#[test]
fn every_way_of_running_gives_the_same_decisions() {
    let folder = Folder::started(KNOBS);
    let straight = folder.feed(&format!("pipe {KNOBS}"), &losses(0..40));

    let mut by_command = folder.run("ask s");
    for loss in losses(0..40).lines() {
        folder.run(&format!("tell s {loss}"));
        by_command += &folder.run("ask s");
    }
    assert_eq!(by_command, straight);

    let resume = format!("pipe {KNOBS} --state t");
    folder.feed(&resume, &losses(0..15));
    folder.feed(&resume, &losses(15..25));
    assert!(straight.ends_with(&folder.feed("pipe --state t", &losses(25..40))));
    assert_eq!(folder.run("status t --json"), folder.run("status s --json"));
    folder.refuses("pipe --state s --knob a=0:1", "", "other options");
    folder.refuses("pipe --state s --maximize", "", "or none");
    folder.refuses("pipe --state new --maximize", "", "give --knob");
}

#[test]
fn bad_options_are_refused_and_create_nothing() {
    let folder = Folder::new();
    for (options, cause) in [
        ("--seed 1", "--knob"),
        ("--knob a=2:1", "above the low bound"),
        ("--knob a=1:1", "above the low bound"),
        ("--knob a=0:inf", "inf"),
        ("--knob a=nan:1", "NaN"),
        ("--knob a=0:x", "\"x\" is not a number"),
        ("--knob a", "NAME=LOW:HIGH"),
        ("--knob a=1-5", "not of the form NAME=LOW:HIGH"),
        ("--knob =0:1", "name"),
        ("--knob a=0:1:log", "above 0 on a log scale"),
        ("--knob a=0:1.5:int", "whole number"),
        ("--knob a=0:1:lin", "\"lin\""),
        ("--knob a=0:1 --knob a=0:2", "duplicate knob name \"a\""),
        ("--knob a=0:1 --start a=2", "within the bounds"),
        ("--knob a=0:1 --start b=0", "no knob named \"b\""),
        ("--knob a=0:1 --max-move a=0", "greatest move"),
        ("--knob a=0:1 --memory discounted:1", "below 1"),
        ("--knob a=0:1 --memory window:0", "window"),
        ("--knob a=0:1 --memory 0.5", "discounted:RHO"),
        ("--knob a=0:1 --horizon 0", "horizon"),
        ("--knob a=0:1 --log ./s", "same file"),
        ("--knob a=0:1 --require a>=2", "no setting keeps every relation"),
        ("--knob a=0:1 --limit p99<200", "METRIC<=NUMBER"),
        ("--knob a=0:1 --context load --context load", "duplicate context"),
        ("--knob a=0:1 --period 0", "period"),
    ] {
        folder.refuses(&format!("init s {options}"), "", cause);
    }
    folder.refuses("ask s", "", "cannot open s");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 0);
}

#[test]
fn bad_losses_are_refused() {
    let folder = Folder::started(KNOBS);
    for (loss, cause) in
        [("NaN", "NaN"), ("-inf", "-inf"), ("1e300", "1e300"), ("fast", "not a number")]
    {
        folder.refuses(&format!("tell s {loss}"), "", cause);
        folder.refuses("pipe --state s", &format!("{loss}\n"), cause);
    }
    folder.refuses("pipe --state s", "none\n", "`skip`");
    folder.refuses("pipe --state s", "{}\n", "missing field `loss`");
    folder.refuses("pipe --state s", &"1".repeat(17 << 20), "longer than the limit");
    folder.refuses("tell s 1 --applied b=0", "", "no knob named");
    folder.refuses("tell s 1 --applied n=0", "", "above 0");
    folder.refuses("tell s 1 --applied a=50", "", "width of the bounds");
}

#[test]
fn blank_lines_and_a_byte_order_mark_are_passed_over() {
    let (folder, pipe) = (Folder::new(), format!("pipe {KNOBS}"));
    assert_eq!(folder.feed(&pipe, "\u{feff}1\r\n\r\n \n2\n\n"), folder.feed(&pipe, "1\n2\n"));
}

#[test]
fn status_says_when_the_loss_has_never_varied() {
    let folder = Folder::new();
    folder.feed("pipe --knob x=0:1 --state s", &"0\n".repeat(20));
    assert!(folder.run("status s").contains("the loss has never varied"));
    folder.feed("pipe --state s", "1\n");
    assert!(folder.run("status s").contains("no effect of the knobs has been detected"));
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::started(KNOBS);
    folder.refuses("init s --knob b=0:1", "", "already exists");
    folder.refuses("init t --knob b=0:1 --log s", "", "already exists");
    folder.refuses("pipe --knob b=0:1 --log s", "1\n", "already exists");
}

#[test]
fn a_damaged_or_newer_state_is_named() {
    let folder = Folder::started(KNOBS);
    let good = folder.read("s");
    let with = |place: usize, byte| [&good[..place], &[byte], &good[place + 1..]].concat();
    for (bytes, cause) in [
        (b"notes".to_vec(), "not a bco state file"),
        (b"bco-tune\x01".to_vec(), "cut short"),
        (good[..good.len() / 2].to_vec(), "damaged"),
        (with(100, 0), "damaged"),
        // The last byte of SQLite's `user_version`.
        (with(63, 3), "newer"),
    ] {
        folder.write("s", bytes);
        for command in ["ask s", "tell s 1", "status s", "pipe --state s --knob a=0:1"] {
            folder.refuses(command, "", cause);
        }
    }
}

#[test]
fn the_log_holds_what_was_applied_and_names_stay_text() {
    let folder = Folder::new();
    let options = "--knob ==1+1,\"x\"=0:1 --knob loss=0:8:int --log log.csv --state s";
    let options = format!("{options} --freeze ==1+1,\"x\"=0.5 --freeze loss=4");
    let input = "2.5\nskip\n{\"loss\":-1,\"applied\":{\"loss\":7}}\n";
    let asked = folder.feed(&format!("pipe {options}"), input);
    let first: Value = serde_json::from_str(asked.lines().next().unwrap()).unwrap();
    assert_eq!(first["decision"], json!({"==1+1,\"x\"": 0.5, "loss": 4}));
    folder.run("tell s 3 --applied loss=2");
    assert_eq!(
        folder.text("log.csv"),
        "round,loss,\"knob:==1+1,\"\"x\"\"\",knob:loss\n1,2.5,0.5,4\n2,,0.5,4\n3,-1.0,0.5,7\n4,3.0,0.5,2\n"
    );
}

#[test]
fn a_start_a_greatest_move_and_maximize_reach_the_tuner() {
    let folder =
        Folder::started("--knob a=0:10 --start a=1 --max-move a=0.5 --maximize --memory window:1");
    let mut last = 1.0;
    for round in 0..80 {
        let value = folder.json("ask s")["decision"]["a"].as_f64().unwrap();
        assert!((value - last).abs() <= if round == 0 { 0.0 } else { 0.5 + 1e-12 });
        folder.run(&format!("tell s {}", -(value - 7.0).powi(2)));
        last = value;
    }
    assert!((folder.json("status s --json")["best"]["a"].as_f64().unwrap() - 7.0).abs() < 0.3);
    assert!(folder.run("status s").contains("probing within"));
}

#[test]
fn every_kind_of_knob_keeps_its_type_and_its_relations() {
    let folder = Folder::started(
        "--knob policy=lru,lfu --knob ways=1,2,8 --knob size=64:8192:step=64 --knob a=0:1 --knob b=0:1 \
         --start policy=lfu --start size=128 --start a=0.25 --require a+b=1 --horizon 1e3 --period 24",
    );
    let first = json!({"policy": "lfu", "ways": 2, "size": 128, "a": 0.25, "b": 0.75});
    assert_eq!(folder.json("ask s")["decision"], first);
    for line in folder.feed("pipe --state s", &losses(0..60)).lines() {
        let at = &serde_json::from_str::<Value>(line).unwrap()["decision"];
        assert!((at["a"].as_f64().unwrap() + at["b"].as_f64().unwrap() - 1.0).abs() < 1e-12);
        assert!(at["policy"].is_string() && at["size"].as_u64().unwrap().is_multiple_of(64));
    }
}

#[test]
fn replicas_report_late_with_contexts_metrics_and_failures() {
    let folder = Folder::new();
    folder.run("init s --knob x=0:1 --context load --context region=eu,us --limit p99<=200");
    folder.refuses("ask s --context load=1", "", "context \"region\"");
    for (round, options) in
        (1..).zip(["--replica a", "--replica b", "--replica a --advance", "--advance"])
    {
        let ask = format!("ask s --context load={round} --context region=us {options}");
        assert_eq!(folder.json(&ask)["round"], round);
    }
    folder.refuses("tell s 1 --replica a --metric p99=1", "", "name the round");
    folder.refuses("tell s 1 --round 3", "", "\"p99\" has a limit");
    folder.run("tell s 3 --round 3 --metric p99=180");
    folder.run("fail s --replica b");
    folder.run("skip s --replica a");
    let status = folder.json("status s --json --context region=eu");
    let counts = ["measured", "failed", "skipped", "pending"].map(|key| &status[key]);
    assert_eq!(
        (counts, &status["context"]),
        ([&json!(1); 4], &json!({"load": 4.0, "region": "eu"}))
    );

    folder.run("tell s 1 --round 1 --metric p99=150");
    assert_eq!(folder.column("outcome"), ["measured", "failed", "measured", "waiting"]);
    assert_eq!(folder.column("metric:p99"), ["150.0", "", "180.0", ""]);
    assert_eq!(folder.column("replica"), ["a", "b", "a", ""]);
}

#[test]
fn a_pipe_reads_contexts_metrics_and_failures_and_ends_with_the_status() {
    let folder = Folder::new();
    let input = r#"{"context":{"load":5}}
        {"loss":41.7,"metrics":{"p99":180}}
        {"context":{"load":6}}
        fail
    "#;
    let options = "pipe --knob x=0:1 --context load --limit p99<=200";
    for (arguments, last_line, code) in [(" --state s", "", 0), ("", "", 0), ("", "7", 1)] {
        let output =
            folder.attempt(&format!("{options}{arguments}"), &format!("{input}{last_line}"));
        let (asks, status) = (String::from_utf8(output.stdout).unwrap(), output.stderr);
        assert_eq!((output.status.code(), asks.lines().count()), (Some(code), 2));
        assert!(status.starts_with(b"round 3, after 1 measured, 1 failed\n"));
    }
    assert_eq!(folder.column("context:load"), ["5.0", "6.0"]);
}
