use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use bco_lab::{Progress, Results, RunOptions, merge};

use crate::{SMALL, parse, run};

const ROUNDS: u64 = 4 * 6 * 300;

/// The results, and how many rounds had to be played for them.
fn run_into(text: &str, out: &Path) -> (Results, u64) {
    let played = AtomicU64::new(0);
    let progress = |Progress { done, .. }| _ = played.fetch_max(done, Ordering::Relaxed);
    let results = parse(text)
        .unwrap()
        .run(RunOptions { out: Some(out), progress: &progress, ..RunOptions::default() })
        .unwrap();
    (results, played.into_inner())
}

fn run_shard(text: &str, shard: &str, out: &Path) {
    parse(text)
        .unwrap()
        .run_shard(shard.parse().unwrap(), RunOptions { out: Some(out), ..RunOptions::default() })
        .unwrap();
}

fn journal(out: &Path) -> PathBuf {
    fs::read_dir(out.join("journal")).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn a_journal_cut_or_damaged_anywhere_resumes_to_the_same_results() {
    let out = tempfile::tempdir().unwrap();
    let (expected, played) = run_into(SMALL, out.path());
    assert_eq!((played, run_into(SMALL, out.path()).1), (ROUNDS, 0));

    let (path, whole) = (journal(out.path()), fs::read(journal(out.path())).unwrap());
    for cut in [0, 4, 30, whole.len() / 2, whole.len() - 1] {
        fs::write(&path, &whole[..cut]).unwrap();
        let (results, played) = run_into(SMALL, out.path());
        assert_eq!(results, expected);
        assert!(played > 0 && (cut < 100 || played < ROUNDS));
    }
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 1;
    fs::write(&path, damaged).unwrap();
    assert_eq!(run_into(SMALL, out.path()).0, expected);
    assert_eq!(run_into(SMALL, out.path()).1, 0);
}

#[test]
fn a_changed_experiment_starts_afresh_and_a_changed_title_does_not() {
    let out = tempfile::tempdir().unwrap();
    run_into(SMALL, out.path());
    let changed = SMALL.replace("0.7", "0.8");
    assert_eq!(run_into(&changed, out.path()), (run(&changed), ROUNDS));
    let (retitled, played) = run_into(&format!("title = 'new'\n{SMALL}"), out.path());
    assert_eq!((retitled.title(), played), ("new", 0));
}

#[test]
fn shards_merge_to_the_results_of_one_machine_and_a_missing_one_is_named() {
    let (here, there) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let refusal = || merge(&[here.path(), there.path()]).unwrap_err().to_string();
    run_shard(SMALL, "1/5", here.path());
    let first = journal(here.path());
    for shard in ["3/5", "5/5"] {
        run_shard(SMALL, shard, there.path());
    }
    assert_eq!(refusal(), "shard 2/5 is missing; shard 4/5 is missing");

    run_shard(&SMALL.replace("0.7", "0.8"), "2/5", there.path());
    run_shard(SMALL, "4/5", here.path());
    assert!(refusal().starts_with("shard 2/5 is missing (shards of another experiment"));

    run_shard(SMALL, "2/5", here.path());
    assert_eq!(merge(&[here.path(), there.path()]).unwrap(), run(SMALL));

    let whole = fs::read(&first).unwrap();
    fs::write(&first, &whole[..whole.len() - 1]).unwrap();
    assert!(refusal().starts_with("shard 1/5 is unfinished"));
}

#[test]
fn a_journal_of_a_newer_format_or_in_use_is_left_alone() {
    let out = tempfile::tempdir().unwrap();
    run_into(SMALL, out.path());
    let path = journal(out.path());
    let again = || {
        parse(SMALL)
            .unwrap()
            .run(RunOptions { out: Some(out.path()), ..RunOptions::default() })
            .unwrap_err()
            .to_string()
    };

    let holder = fs::File::open(&path).unwrap();
    holder.lock().unwrap();
    assert!(again().contains("another process"));
    drop(holder);

    let mut newer = fs::read(&path).unwrap();
    newer["bco runs\n".len()] = 2;
    fs::write(&path, &newer).unwrap();
    assert!(again().contains("newer version") && fs::read(&path).unwrap() == newer);
}

/// Results that users keep must open in every later release.
#[test]
fn a_journal_of_format_1_still_merges() {
    let results = merge(&["tests/fixtures/format-1"]).unwrap();
    assert_eq!(results.title(), "Format 1");
    assert_eq!(crate::value(&results, "constant", "policy_regret"), 9.0);
    assert!(bco_lab::write_report("old", &[results], tempfile::tempdir().unwrap()).is_ok());
}
