//! From a state file of format 1, and its log, to a ledger.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use bco_core::matrix::Matrix;
use bco_memory::{Memory, Model};

use super::database::{Access, Database};
use super::format1::{self, Fault, State};
use super::{FileError, Log, Result, cannot, owner, paths};
use crate::ledger::{Ending, Entry, Ledger, Record};
use crate::session::{Definition, Inherited};
use crate::strategy::Strategy;
use crate::{Knob, Settings, Tuner};

/// Converts the file of format 1 at `path`, applies `change`, and replaces the file in one step if both
/// succeed. It returns none if another process has just migrated the file.
pub(super) fn migrate<S: Strategy, T>(
    path: &Path,
    change: impl Fn(&Database) -> Result<T>,
) -> Result<Option<T>> {
    // Format 1 had this lock, so a process of the old version cannot slip a round in.
    let (lock_path, draft_path) = (beside(path, ".lock"), beside(path, ".draft"));
    let lock = File::options().read(true).append(true).create(true).open(&lock_path);
    let _lock = lock.and_then(|file| file.lock().map(|()| file)).map_err(cannot("lock", path))?;
    let convert = |(tuner, log): (Tuner<S>, Option<Log>)| {
        // A killed process may have left one.
        let _ = fs::remove_file(&draft_path);
        let database = Database::begin(&draft_path, Access::Create)?;
        database.create(&tuner, log.as_ref())?;
        let answer = change(&database)?;
        database.commit()?;
        replace(path, &draft_path).map_err(cannot("replace", path)).map(|()| answer)
    };
    let answer =
        read(path)?.map(convert).transpose().inspect_err(|_| drop(fs::remove_file(&draft_path)))?;
    let _ = fs::remove_file(lock_path);
    Ok(answer)
}

fn replace(path: &Path, draft_path: &Path) -> io::Result<()> {
    let draft = File::options().write(true).open(draft_path)?;
    owner::inherit(&draft, path);
    draft.set_permissions(path.metadata()?.permissions())?;
    draft.sync_all()?;
    drop(draft);
    fs::rename(draft_path, path)?;
    // Only Unix lets a folder be opened, to make the rename last through a loss of power.
    if cfg!(unix) { File::open(paths::folder(path))?.sync_all() } else { Ok(()) }
}

/// The hidden file beside `path` that has this ending.
fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.extend([path.file_name().unwrap_or_default(), ending.as_ref()]);
    path.with_file_name(name)
}

/// The contents of a file of format 1, or none if it is an SQLite file.
fn read_state(path: &Path) -> Result<Option<State>> {
    if Database::begin(path, Access::Read).and_then(|database| database.is_blank()).is_ok() {
        return Ok(None);
    }
    let (file, mut bytes) = (File::open(path).map_err(cannot("read", path))?, Vec::new());
    (&file)
        .take(format1::SIZE_LIMIT as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(cannot("read", path))?;
    if bytes.starts_with(b"SQLite format 3\0") {
        // It was migrated a moment ago. Closing it would drop the locks that other threads hold.
        std::mem::forget(file);
        return Ok(None);
    }
    State::read(&bytes).map(Some).map_err(|fault| match fault {
        Fault::Foreign => FileError::Foreign(path.into()),
        Fault::Version(version) => FileError::Version { path: path.into(), version },
        Fault::Damaged(reason) => FileError::Damaged { path: path.into(), reason: reason.into() },
    })
}

/// The tuner and the log of a file of format 1, or none if it is an SQLite file.
pub(super) fn read<S: Strategy>(path: &Path) -> Result<Option<(Tuner<S>, Option<Log>)>> {
    let Some(state) = read_state(path)? else { return Ok(None) };
    let log = state.log.as_ref().map(|(way, length)| Log {
        path: paths::follow(path, way.as_ref()),
        length: *length,
        knobs: state.knobs.len(),
    });
    let mut ledger = Ledger::default();
    if let Some(Log { path, .. }) = &log {
        read_log(path, &state, &mut ledger).map_err(cannot("read the log", path))?;
    }
    let damaged = |cause: bco_core::Error| FileError::Damaged {
        path: path.into(),
        reason: cause.to_string(),
    };
    Ok(Some((tuner(&state, ledger).map_err(damaged)?, log)))
}

fn read_log(path: &Path, state: &State, ledger: &mut Ledger) -> io::Result<()> {
    let file = match File::open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
        file => file?,
    };
    for line in BufReader::new(file).split(b'\n') {
        let row = state.log_row(&String::from_utf8_lossy(&line?));
        let is_sound =
            |(_, _, applied): &format1::LogRow| applied.iter().all(|value| value.abs() <= 1e50);
        row.into_iter().filter(is_sound).for_each(|row| ledger.insert(&record(row)));
    }
    Ok(())
}

fn record((round, loss, applied): format1::LogRow) -> Record {
    let (round, told) = (round as i64, loss.unwrap_or(f64::NAN));
    let ending = if loss.is_some() { Ending::Measured } else { Ending::Skipped };
    let entry = Entry { round, turn: round - 1, ending, told, ..Entry::default() };
    Record { entry, applied, ..Record::default() }
}

fn tuner<S: Strategy>(state: &State, mut ledger: Ledger) -> bco_core::Result<Tuner<S>> {
    if state.finished > 0 {
        ledger.insert(&record((state.finished, state.last_loss, state.applied.clone())));
    }
    let logged = ledger.entries().len() as u64;
    let logged_measured = ledger.entries().iter().filter_map(Entry::loss).count() as u64;
    let inherited = Inherited {
        rounds: state.finished,
        unlogged_measured: state.measured.saturating_sub(logged_measured),
        unlogged_skipped: (state.finished - state.measured)
            .saturating_sub(logged - logged_measured),
        recent_loss: state.recent_loss,
        loss_has_varied: state.has_varied,
        best: state.best.clone(),
    };
    if let Some(setting) = &state.pending {
        let mut pending = record((state.finished + 1, None, setting.clone()));
        pending.entry.ending = Ending::Waiting;
        ledger.insert(&pending);
    }
    let settings = Settings {
        knobs: state.knobs.iter().map(knob).collect(),
        memory: state.memory.as_ref().map(memory).transpose()?,
        horizon: state.horizon,
        seed: state.seed,
        maximize: state.maximize,
        ..Settings::default()
    };
    let inherited = Some(inherited).filter(|_| state.finished > 0);
    Tuner::replay(Definition { inherited, ..Definition::new(settings)? }, ledger)
}

fn knob(old: &format1::Knob) -> Knob {
    let format1::Knob { ref name, low, high, log, integer, start, max_move } = *old;
    Knob { log, integer, start, max_move, ..Knob::new(name, low, high) }
}

fn memory(old: &format1::Memory) -> bco_core::Result<Memory> {
    let matrix = |old: &format1::Matrix| {
        Matrix::from_fn(old.rows, old.columns, |row, column| old.entries[column * old.rows + row])
    };
    match old {
        &format1::Memory::Fading { rho, window } => {
            Model::Fading { rho, window: window.map(|window| window as usize) }.try_into()
        }
        format1::Memory::PerLag(operators) => {
            Memory::per_lag(operators.iter().map(matrix).collect::<bco_core::Result<_>>()?)
        }
        format1::Memory::Linear { transition, input } => {
            Memory::linear(matrix(transition)?, matrix(input)?)
        }
    }
}
