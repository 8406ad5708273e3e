//! Kills, a full disk, and many processes at once.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::iter::zip;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::{BCO, Folder, KNOBS, losses};

#[test]
fn processes_at_once_lose_no_tell() {
    let folder = Folder::started(&format!("{KNOBS} --log log.csv"));
    let tell = |_: &u32| {
        folder.run("ask s");
        folder.attempt("tell s 1.5", "").status.success()
    };
    let acknowledged: usize = thread::scope(|scope| {
        let workers = [(); 4].map(|()| scope.spawn(|| (0..15).filter(tell).count()));
        workers.map(|worker| worker.join().unwrap()).iter().sum()
    });
    assert!(acknowledged >= 15);
    assert_eq!(folder.logged_rounds(), acknowledged as u64);
}

#[test]
fn a_killed_process_loses_nothing_acknowledged() {
    let folder = Folder::started(&format!("{KNOBS} --log log.csv"));
    for attempt in 0..40 {
        let mut child = folder.command("pipe --state s").spawn().unwrap();
        child.stdin.as_ref().unwrap().write_all(losses(0..200).as_bytes()).unwrap();
        thread::sleep(Duration::from_micros(370 * attempt));
        child.kill().unwrap();
        let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        let seen =
            printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).next_back();
        let round = folder.json("ask s")["round"].as_u64();
        assert!(round >= seen.and_then(|ask| ask["round"].as_u64()));
    }
    folder.run("tell s 1");
    assert!(folder.logged_rounds() >= 1);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2, "only the state and the log");
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_can_be_retried() {
    let folder = Folder::started(&format!("{KNOBS} --log log.csv"));
    let before = folder.read("s");
    // A limit on the size of files fails a write part way, as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" tune tell s 1";
    let full =
        Command::new("sh").args(["-c", script, BCO]).current_dir(&folder.0).output().unwrap();
    assert!(
        !full.status.success() && String::from_utf8_lossy(&full.stderr).contains("cannot save")
    );
    assert_eq!(folder.read("s"), before);
    folder.run("tell s 2");
    assert_eq!(folder.logged_rounds(), 1);
    assert!(folder.text("log.csv").contains("\n1,2.0,"));
}

/// Starts a pipe, and kills it `delay` after its first setting. Each loss is its round's number,
/// and is acknowledged by the next setting. Returns the rounds that were.
fn play_until_killed(folder: &Folder, replica: u64, delay: Duration) -> Vec<u64> {
    let arguments = format!("pipe --state s {KNOBS} --log log.csv --replica r{replica}");
    let mut child = folder.command(&arguments).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (started, start) = std::sync::mpsc::channel();
    let player = thread::spawn(move || {
        let mut rounds = Vec::new();
        for line in BufReader::new(output).lines() {
            rounds.push(
                serde_json::from_str::<Value>(&line.unwrap()).unwrap()["round"].as_u64().unwrap(),
            );
            let _ = (
                started.send(()),
                input.write_all(format!("{}\n", rounds[rounds.len() - 1]).as_bytes()),
            );
        }
        rounds.pop();
        rounds
    });
    let _ = start.recv();
    thread::sleep(delay);
    child.kill().unwrap();
    assert_eq!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr), "");
    player.join().unwrap()
}

#[test]
fn eight_replicas_that_are_killed_hundreds_of_times_lose_nothing() {
    let folder = &Folder::new();
    let play = |replica: u64| {
        let delay =
            |attempt: u64| Duration::from_micros((attempt * 7919 + replica * 104_729) % 30_000);
        Vec::from_iter(
            (0..40).flat_map(|attempt| play_until_killed(folder, replica, delay(attempt))),
        )
    };
    let acknowledged: Vec<Vec<u64>> = thread::scope(|scope| {
        let players: Vec<_> = (0..8).map(|replica| scope.spawn(move || play(replica))).collect();
        players.into_iter().map(|player| player.join().unwrap()).collect()
    });

    let [rounds, losses, replicas] = ["round", "loss", "replica"].map(|name| folder.column(name));
    let ledger = BTreeMap::from_iter(zip(1_u64.., zip(&losses, &replicas)));
    assert!(rounds.iter().map(|round| round.parse()).eq(ledger.keys().copied().map(Ok)));
    for (replica, rounds) in acknowledged.iter().enumerate() {
        for round in rounds {
            assert_eq!(ledger[round], (&format!("{round}.0"), &format!("r{replica}")));
        }
    }
    assert!(acknowledged.iter().any(|rounds| !rounds.is_empty()));

    // Once every open round has ended, the snapshot and the log agree with the ledger too.
    for round in folder.json("status s --json")["pending_rounds"].as_array().unwrap() {
        folder.run(&format!("tell s {round} --round {round}"));
    }
    assert_eq!(folder.json("status s --json")["measured"], rounds.len());
    let log = folder.text("log.csv");
    let mut logged: Vec<u64> =
        log.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect();
    logged.sort_unstable();
    assert!(logged.iter().eq(ledger.keys()), "{log}");
}
