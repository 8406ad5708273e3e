//! Files of earlier releases. The `.json` or `.csv` beside a fixture comes from the version that wrote it.

use std::fs;
use std::path::{Path, PathBuf};

use bco_core::Stream;
use bco_memory::Memory;
use bco_tuner::{Edit, Settings, StateFile};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Scripted, assert_refused, column, settings, values};

/// Written by `bco tune pipe` after 300 rounds, with no log.
const VERSION_1: &[u8] = include_bytes!("../fixtures/version-1.state");
const HEADER: usize = 16;

fn fixtures() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")).unwrap()
    {
        let entry = entry.unwrap();
        fs::write(folder.path().join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
    }
    folder
}

fn open(path: impl AsRef<Path>) -> StateFile<Scripted> {
    StateFile::open_with_strategy(path).unwrap()
}

fn logged() -> (TempDir, PathBuf, PathBuf) {
    let folder = fixtures();
    let [state, log] =
        ["state", "csv"].map(|kind| folder.path().join(format!("version-1-logged.{kind}")));
    (folder, state, log)
}

#[test]
fn the_counts_the_best_and_the_pending_setting_are_as_the_old_version_had_them() {
    let folder = fixtures();
    for name in ["new", "cliff", "logged"] {
        let path = folder.path().join(format!("version-1-{name}.state"));
        let old: Value =
            serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        let file = StateFile::open(&path).unwrap();
        for magic in ["bco-tune", "SQLite format 3"] {
            let status = json!(file.status().unwrap());
            for key in ["round", "measured", "best", "loss_has_varied"] {
                assert_eq!(status[key], old["status"][key], "{name}: {key}");
            }
            assert!(
                fs::read(&path).unwrap().starts_with(magic.as_bytes()),
                "only a change migrates"
            );
            let ask = json!(file.ask().unwrap());
            assert!(old.get("ask").is_none_or(|old| *old == ask), "{name}: {ask}");
        }
    }
    assert_eq!(
        fs::read_dir(&folder).unwrap().count(),
        fs::read_dir(fixtures().path()).unwrap().count()
    );
}

#[test]
fn a_file_of_format_2_has_the_history_that_its_version_printed() {
    let folder = fixtures();
    let file = StateFile::open(folder.path().join("version-2.state")).unwrap();
    let mut history = Vec::new();
    file.load().unwrap().history().unwrap().write_csv(&mut history).unwrap();
    assert_eq!(String::from_utf8(history).unwrap(), include_str!("../fixtures/version-2.csv"));
    let Settings { knobs, require, limits, period, .. } = file.settings().unwrap();
    assert_eq!((knobs.len(), require.len(), limits.len(), period), (6, 1, 1, Some(24.0)));
    let decision = json!(file.ask().unwrap().decision);
    assert_eq!([&decision["ways"], &decision["linger"]], [2, 5]);
    assert_eq!(file.status().unwrap().measured, 301);
}

#[test]
fn the_options_and_the_log_carry_on() {
    let (_folder, state, log) = logged();
    let edit =
        Edit { start: values("bid=1"), max_move: vec![("bid".into(), 0.5)], ..Edit::default() };
    let knobs = settings("bid=0:10 pages=100:10000:log:int").edited(&edit).unwrap();
    let options = Settings {
        memory: Some(Memory::none()),
        horizon: Some(200),
        seed: 7,
        maximize: true,
        ..knobs
    };
    let rows = fs::read_to_string(&log).unwrap();
    let file = StateFile::<Scripted>::open_or_create(&state, options, Some(&log)).unwrap();
    file.tell(-1.5).unwrap();
    assert_eq!(
        fs::read_to_string(&log).unwrap(),
        rows.clone() + "61,-1.5,6.079228044711176,2765\n"
    );

    let tuner = file.load().unwrap();
    let pages: Vec<_> = rows.lines().skip(1).map(|row| row.rsplit(',').next().unwrap()).collect();
    assert_eq!(column(&tuner, "knob:pages"), pages.join(",") + ",2765");
    assert_eq!(tuner.strategy().calls[8..10], ["begin 5 r0 t4 []", "end 5 30 []"]);
    assert_eq!((tuner.status().measured, tuner.status().skipped), (58, 3));
    assert!((file.ask().unwrap().decision["bid"] - 6.079228044711176).abs() <= 0.5);
}

#[test]
fn a_log_that_was_rotated_or_written_to_gives_what_rows_it_has() {
    let (_folder, state, log) = logged();
    let rows = fs::read_to_string(&log).unwrap();
    let kept: Vec<_> = rows.lines().skip(58).collect();
    fs::write(&log, format!("deployed \"version 2\n{}\n61,9.0,1.0,100\n", kept.join("\n")))
        .unwrap();
    let tuner = open(&state).load().unwrap();
    assert_eq!(column(&tuner, "round"), "58,59,60,61");
    let status = tuner.status();
    assert_eq!((status.measured, status.skipped, status.pending), (57, 3, 1));
}

#[test]
fn without_a_log_the_strategy_starts_from_the_old_best() {
    let folder = fixtures();
    let file = open(folder.path().join("version-1.state"));
    let expected = Settings {
        memory: Memory::discounted(0.5).ok(),
        ..settings("gain=-1:1 workers=1:64:log:int")
    };
    assert_eq!(file.settings().unwrap(), expected);
    assert_eq!(file.ask().unwrap().round, 301);
    let (status, tuner) = (file.status().unwrap(), file.load().unwrap());
    assert_eq!(json!(status.best), json!({"gain": 0.2500128041560694, "workers": 12}));
    assert!(status.measured == 300 && status.recent_loss < Some(1e-4));
    let earlier = tuner.strategy().problem.earlier_best.as_ref().unwrap();
    assert!(
        (earlier[0] - 0.25).abs() < 1e-4
            && (earlier[1] - (12_f64.log2() / 3.0 - 1.0)).abs() < 1e-12
    );
    assert_refused(file.undo(7), "no round 7");
}

#[test]
fn threads_that_migrate_at_once_lose_no_report() {
    let (_folder, state, _) = logged();
    let play = |name: usize| {
        let request = bco_tuner::Request { replica: Some(name.to_string()), ..Default::default() };
        let file = open(&state);
        let round = Some(file.ask_with(&request).unwrap().round);
        file.tell(bco_tuner::Report { round, ..1.0.into() }).unwrap();
    };
    std::thread::scope(|scope| (0..8).for_each(|name| drop(scope.spawn(move || play(name)))));
    assert_eq!(open(&state).status().unwrap().measured, 57 + 8);
}

#[cfg(unix)]
#[test]
fn migration_keeps_the_owner_the_permissions_and_symbolic_links() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    let (folder, state, _) = logged();
    fs::set_permissions(&state, fs::Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away. For anyone else the owner stays their own.
    let _ = chown(&state, Some(4321), Some(8765));
    let traits = || fs::metadata(&state).map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let (before, link) = (traits(), folder.path().join("link"));
    symlink(&state, &link).unwrap();
    open(&link).tell(1.0).unwrap();
    assert!(link.is_symlink() && traits() == before);
    assert_eq!(open(&state).status().unwrap().round, 62);
}

fn load(path: &Path, bytes: &[u8]) -> Result<bco_tuner::Tuner<Scripted>, bco_tuner::FileError> {
    // Some file systems flush a file that is overwritten, which would take most of the time.
    let _ = fs::remove_file(path);
    fs::write(path, bytes).unwrap();
    StateFile::open_with_strategy(path)?.load()
}

#[test]
fn any_cut_or_changed_byte_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s");
    for place in 0..VERSION_1.len() {
        let mut changed = VERSION_1.to_vec();
        changed[place] ^= 1 << (place % 8);
        assert!(load(&path, &changed).is_err() && load(&path, &VERSION_1[..place]).is_err());
    }
    assert_refused(load(&path, &[VERSION_1, &vec![0; 16 << 20]].concat()), "larger than the limit");
}

#[test]
fn nonsense_behind_a_right_checksum_is_refused_or_played_within_bounds() {
    let folder = tempfile::tempdir().unwrap();
    let numbers = [0.0, -1.0, 1e-300, 1e300, f64::NAN, f64::INFINITY].map(f64::to_bits);
    let words: Vec<u64> = numbers.into_iter().chain([1, 3, 1 << 40, u64::MAX]).collect();
    let (mut stream, mut loaded) = (Stream::new(0), 0);
    for _ in 0..10_000 {
        let mut bytes = VERSION_1.to_vec();
        let place = HEADER + stream.index(bytes.len() - HEADER - 7);
        bytes[place..place + 8].copy_from_slice(&words[stream.index(words.len())].to_le_bytes());
        let checksum = crc32fast::hash(&bytes[HEADER..]);
        bytes[HEADER - 4..HEADER].copy_from_slice(&checksum.to_le_bytes());
        let Ok(mut tuner) = load(&folder.path().join("s"), &bytes) else { continue };
        loaded += 1;
        crate::play(&mut tuner, [1.0, 2.0]);
        for setting in [tuner.ask().decision, tuner.status().best] {
            let mut pairs = tuner.settings().knobs.iter().zip(setting.iter());
            assert!(pairs.all(|(knob, (_, value))| (knob.low..=knob.high).contains(&value)));
        }
    }
    assert!((1000..9500).contains(&loaded), "{loaded}");
}
