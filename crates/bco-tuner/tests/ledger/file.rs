//! The state file and the log. The command's tests cover crashes and processes at once.

use std::fs;
use std::path::{Path, PathBuf};

use bco_tuner::{Edit, KNOB_LIMIT, Knob, NAME_LIMIT, Report, Request, Settings, StateFile, Tuner};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::{Scripted, assert_refused, column, play, settings, tuner, values};

/// A tuner that stays at its start.
fn fresh() -> Tuner<Scripted> {
    let edit = Edit { freeze: values("gain=0 workers=8"), ..Edit::default() };
    Tuner::with_strategy(settings("gain=-1:1 workers=1:64:log:int").edited(&edit).unwrap()).unwrap()
}

fn place(name: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    (folder, path)
}

fn open(path: impl AsRef<Path>) -> StateFile<Scripted> {
    StateFile::open_with_strategy(path).unwrap()
}

fn sql(path: &Path, statement: &str) {
    Connection::open(path).unwrap().execute_batch(statement).unwrap();
}

#[test]
fn a_file_and_a_tuner_in_memory_go_through_everything_alike() {
    let context = vec!["region=eu,us".parse().unwrap()];
    let settings = Settings { context, ..settings("x=0:1 n=1:99:log:int \"';--=a\"b,c'd") };
    let mut memory = Tuner::<Scripted>::with_strategy(settings).unwrap();
    let (_folder, path) = place("s");
    let file = StateFile::create(&path, memory.clone(), None).unwrap();
    let table = "x,n,\"\"\"';--\",loss\n0.1,7,c'd,3\n".as_bytes();
    let lines = ["0.1", "skip", r#"{"loss":-0.0,"metrics":{"m":1e-7},"applied":{"n":3}}"#, "fail"];
    for step in 0..40_usize {
        let replica = (step % 3 > 0).then(|| format!("r{}", step % 3));
        let request = Request { context: values("region=us"), replica, advance: step % 5 == 0 };
        let ask = memory.ask_with(&request).unwrap();
        assert_eq!(open(&path).ask_with(&request).unwrap(), ask);
        let round = Some(ask.round.saturating_sub(step as u64 % 4).max(1));
        let report = Report { round, ..lines[step / 2 % 4].parse().unwrap() };
        assert_eq!(file.tell(report.clone()).unwrap(), memory.tell(report).unwrap());
        match step {
            10 => assert_eq!(file.import(table).unwrap(), memory.import(table).unwrap()),
            20 => assert_eq!(file.undo(1).unwrap(), memory.undo(1).unwrap()),
            _ => assert_eq!(file.status().unwrap(), memory.status()),
        }
    }
    let loaded = file.load().unwrap();
    assert_eq!(loaded.strategy().calls, memory.strategy().calls);
    for name in memory.history().unwrap().header().iter().filter(|name| !name.ends_with("_at")) {
        assert_eq!(column(&loaded, name), column(&memory, name), "{name}");
    }
}

#[test]
fn an_unknown_or_damaged_snapshot_is_rebuilt_from_the_ledger() {
    for change in [
        "UPDATE snapshot SET layout = 'of another version'",
        "UPDATE snapshot SET state = zeroblob(length(state))",
        "DELETE FROM snapshot",
    ] {
        let ((_folder, path), mut tuner) = (place("s"), tuner("x=0:1"));
        play(&mut tuner, [3.0, 1.0, 2.0]);
        let ask = tuner.ask();
        let file = StateFile::create(&path, tuner.clone(), None).unwrap();
        // A snapshot that was used would not know of this.
        sql(&path, &format!("UPDATE rounds SET loss = 5 WHERE round = 3; {change}"));
        assert_eq!((file.ask().unwrap(), file.status().unwrap().recent_loss), (ask, Some(3.0)));
        assert_eq!(StateFile::open(&path).unwrap().status().unwrap().measured, 3);
    }
}

#[test]
fn an_ordinary_round_reads_no_earlier_one_and_a_bad_row_is_named() {
    let ((_folder, path), mut tuner) = (place("s"), tuner("x=0:1"));
    play(&mut tuner, [1.0, 2.0]);
    let file = StateFile::create(&path, tuner, None).unwrap();
    sql(&path, "UPDATE rounds SET setting = '{\"y\":1}' WHERE round = 2");
    file.ask().unwrap();
    file.tell(3.0).unwrap();
    assert_eq!(file.status().unwrap().measured, 3);
    assert_refused(file.load(), "damaged: round 2: there is no knob named \"y\"");
}

#[test]
fn another_database_or_a_newer_format_is_left_alone() {
    let (_folder, path) = place("s");
    sql(&path, "CREATE TABLE rounds (mine)");
    assert_refused(StateFile::open(&path), "not a bco state file");
    assert_refused(StateFile::create(&path, fresh(), None), "already exists");
    fs::write(&path, "").unwrap();
    let file = StateFile::create(&path, fresh(), None).unwrap();
    sql(&path, "PRAGMA user_version = 3");
    assert_refused(file.ask(), "format version 3");
}

#[test]
fn the_first_options_resume_a_file_that_has_been_edited() {
    let (_folder, path) = place("s");
    let resume = |knobs| StateFile::<Scripted>::open_or_create(&path, settings(knobs), None);
    resume("x=0:1")
        .unwrap()
        .edit(&Edit { knobs: settings("x=0:2").knobs, ..Edit::default() })
        .unwrap();
    assert_eq!(resume("x=0:1").unwrap().settings().unwrap(), settings("x=0:2"));
    assert_refused(resume("x=0:3"), "other options");
}

#[test]
fn the_largest_tuner_fits() {
    let (_folder, path) = place("s");
    let knob = |index| Knob::new(format!("{index:0NAME_LIMIT$}"), 0.0, 1.0);
    let settings = Settings { knobs: (0..KNOB_LIMIT).map(knob).collect(), ..Settings::default() };
    let file = StateFile::<Scripted>::open_or_create(&path, settings, None).unwrap();
    assert_eq!(file.ask().unwrap().decision.iter().count(), KNOB_LIMIT);
}

#[test]
fn a_log_keeps_its_columns_until_it_is_rotated() {
    let (folder, path) = place("s");
    let log = folder.path().join("log.csv");
    let file = StateFile::create(path, fresh(), Some(&log)).unwrap();
    let tell = || {
        file.ask().and_then(|_| file.tell(1.0)).map(|_| fs::read_to_string(&log).unwrap()).unwrap()
    };
    let first = tell();
    file.edit(&Edit { knobs: settings("p=-a,b").knobs, freeze: values("p=-a"), ..Edit::default() })
        .unwrap();
    assert_eq!(tell(), first + "2,1.0,0.0,8\n");
    fs::remove_file(&log).unwrap();
    assert_eq!(tell(), "round,loss,knob:gain,knob:workers,knob:p\n3,1.0,0.0,8,'-a\n");
}

#[test]
fn the_log_can_be_rotated_and_keeps_what_others_wrote() {
    let (folder, path) = place("s");
    let log = folder.path().join("log.csv");
    let file = StateFile::create(path, fresh(), Some(&log)).unwrap();
    let tell = |loss: f64| {
        file.ask().unwrap();
        file.tell(loss).unwrap();
        fs::read_to_string(&log).unwrap()
    };
    tell(1.0);
    fs::remove_file(&log).unwrap();
    let rotated = tell(2.0);
    assert_eq!(rotated, "round,loss,knob:gain,knob:workers\n2,2.0,0.0,8\n");

    fs::write(&log, rotated.clone() + "3,9.").unwrap();
    let mended = tell(3.0);
    assert_eq!(mended, rotated + "3,3.0,0.0,8\n");

    fs::write(&log, mended.clone() + "deployed version 2\n").unwrap();
    assert!(tell(4.0).starts_with(&(mended + "deployed version 2\n4,4.0,")));
}

#[test]
fn the_log_goes_with_a_folder_that_is_moved_or_copied() {
    for (state, log) in [("s", "log.csv"), ("inner/s", "log.csv"), ("s", "inner/log.csv")] {
        let (folder, first) = place("first");
        let [moved, copy] = ["moved", "copy"].map(|name| folder.path().join(name));
        for run in [&first, &copy] {
            fs::create_dir_all(run.join("inner")).unwrap();
        }
        let file = StateFile::create(first.join(state), fresh(), Some(&first.join(log))).unwrap();
        file.ask().unwrap();
        fs::copy(first.join(state), copy.join(state)).unwrap();
        fs::rename(&first, &moved).unwrap();
        for (run, loss) in [(&moved, 1.5), (&copy, 2.5)] {
            let file = open(run.join(state));
            file.tell(loss).unwrap();
            assert!(file.logs_to(Some(&run.join(log))).unwrap());
            let rows = format!("round,loss,knob:gain,knob:workers\n1,{loss},0.0,8\n");
            assert_eq!(fs::read_to_string(run.join(log)).unwrap(), rows);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_change_keeps_the_owner_and_gives_it_a_new_log() {
    use std::os::unix::fs::{MetadataExt, chown};

    let (folder, path) = place("s");
    let log = folder.path().join("log.csv");
    let file = StateFile::create(&path, fresh(), Some(&log)).unwrap();
    // Only root can give a file away. For anyone else the owner stays their own.
    let _ = chown(&path, Some(4321), Some(8765));
    let owner = |path: &Path| fs::metadata(path).map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner(&path);
    fs::remove_file(&log).unwrap();
    file.ask().unwrap();
    file.tell(1.0).unwrap();
    assert_eq!([owner(&path), owner(&log)], [before; 2]);
}

#[cfg(unix)]
#[test]
fn a_change_keeps_symbolic_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, path) = place("s");
    StateFile::create(&path, fresh(), None).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let link = folder.path().join("link");
    symlink(&path, &link).unwrap();
    open(&link).ask().unwrap();
    open(&path).tell(1.0).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
}
