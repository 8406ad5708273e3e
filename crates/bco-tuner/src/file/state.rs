use std::io::Read;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use bco_core::Error;

use super::database::{Access, Database};
use super::paths::resolve;
use super::{FileError, Log, Result, cannot, migrate, owner};
use crate::ledger::{Import, Store};
use crate::session::Session;
use crate::strategy::{DefaultStrategy, Strategy};
use crate::{Ask, Edit, Imported, Receipt, Report, Request, Settings, Status, Tuner, Value};

/// A [`Tuner`] that lives in an SQLite file, and continues bit for bit from one process to the next.
///
/// Each call is one transaction that is flushed to the disk. So a call that succeeded is never lost,
/// and one that fails or is killed changes nothing. An ordinary round reads none of the earlier ones.
/// A file of format 1 is read as it is, and migrated by the first call that may change it
/// and is not refused.
///
/// ```
/// use bco_tuner::{Knob, Settings, StateFile, Tuner};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("bids.state");
/// let settings = Settings { knobs: vec![Knob::new("bid", 0.5, 3.0)], ..Settings::default() };
/// StateFile::create(&path, Tuner::new(settings)?, None)?.ask()?;
///
/// let later = StateFile::open(&path)?;
/// later.tell(0.7)?;
/// assert_eq!(later.status()?.round, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct StateFile<S = DefaultStrategy> {
    /// With links resolved, so that every name of the file has one journal and one log.
    path: PathBuf,
    strategy: PhantomData<fn() -> S>,
}

/// What a file holds.
enum Contents<S> {
    Current(Database),
    Format1(Box<Tuner<S>>, Option<Log>),
}

impl<S: Strategy> Tuner<S> {
    /// The bytes of a state file that holds this tuner. Unlike its serde form, they open in every later version.
    pub fn to_state_bytes(&self) -> Result<Vec<u8>> {
        let database = Database::in_memory(None)?;
        database.create(self, None)?;
        database.into_bytes()
    }

    /// The tuner in the bytes that [`to_state_bytes`](Self::to_state_bytes) gave.
    pub fn from_state_bytes(bytes: &[u8]) -> Result<Self> {
        Database::in_memory(Some(bytes))?.tuner()
    }
}

impl StateFile {
    /// Checks the state file at `path`. Each later call reads it afresh.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with_strategy(path)
    }
}

impl<S: Strategy> StateFile<S> {
    /// [`open`](StateFile::open) for the strategy `S`, whichever one has played the rounds so far.
    pub fn open_with_strategy(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = Self::at(path.canonicalize().map_err(cannot("open", path))?);
        if !file.path.is_file() {
            return Err(FileError::Foreign(path.into()));
        }
        file.read().map(|_| file)
    }

    /// Saves `tuner` at `path`, where there must be no file or an empty one. With a `log`, every
    /// report is written there too.
    pub fn create(path: impl AsRef<Path>, tuner: Tuner<S>, log: Option<&Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = Self::at(resolve(path).map_err(cannot("create", path))?);
        if file.is_taken() {
            return Err(FileError::Exists(path.into()));
        }
        let log = log.map(|log| resolve(log).map_err(cannot("create", log))).transpose()?;
        if log.as_ref() == Some(&file.path) {
            return Err(Error::refused("the log and the state cannot be the same file").into());
        }
        tuner.ledger.all()?;
        let log = log.map(Log::create).transpose()?;
        let database = Database::begin(&file.path, Access::Create)?;
        if !database.is_blank()? {
            return Err(FileError::Exists(path.into()));
        }
        database.create(&tuner, log.as_ref())?;
        database.commit().map(|()| file)
    }

    /// Creates the file, or opens it if it was made with these settings and this log, whatever edits
    /// came later. Several processes may do so at once.
    pub fn open_or_create(
        path: impl AsRef<Path>,
        settings: Settings,
        log: Option<&Path>,
    ) -> Result<Self> {
        let path = path.as_ref();
        match Self::create(path, Tuner::with_strategy(settings.clone())?, log) {
            Err(FileError::Exists(_)) if path.metadata().is_ok_and(|file| file.len() > 0) => {}
            created => return created,
        }
        let file = Self::open_with_strategy(path)?;
        let is_known = match file.read()? {
            Contents::Current(database) => {
                database.definitions(u32::MAX)?.iter().any(|known| known.settings == settings)
            }
            Contents::Format1(tuner, _) => *tuner.settings() == settings,
        };
        if is_known && file.logs_to(log)? {
            Ok(file)
        } else {
            Err(FileError::OtherSettings(path.into()))
        }
    }

    fn at(path: PathBuf) -> Self {
        Self { path, strategy: PhantomData }
    }

    fn is_taken(&self) -> bool {
        match self.path.symlink_metadata() {
            Ok(entry) if entry.is_file() => {
                // Reading it rolls back a creation that was killed, which leaves it empty.
                let _ = Database::open(&self.path, Access::Read);
                self.path.metadata().is_ok_and(|file| file.len() > 0)
            }
            entry => entry.is_ok(),
        }
    }

    /// A copy of the tuner as it is now, with its whole ledger.
    pub fn load(&self) -> Result<Tuner<S>> {
        match self.read()? {
            Contents::Current(database) => database.tuner(),
            Contents::Format1(tuner, _) => Ok(*tuner),
        }
    }

    /// Where it is, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// See [`Tuner::settings`].
    pub fn settings(&self) -> Result<Settings> {
        Ok(self.session()?.definition.settings)
    }

    /// Whether the rounds are logged to the file `path`, or to none if that is `None`.
    pub fn logs_to(&self, path: Option<&Path>) -> Result<bool> {
        let path = path.map(|path| resolve(path).map_err(cannot("find", path))).transpose()?;
        let log = match self.read()? {
            Contents::Current(database) => database.log()?,
            Contents::Format1(_, log) => log,
        };
        Ok(log.map(|log| log.path) == path)
    }

    /// See [`Tuner::status`].
    pub fn status(&self) -> Result<Status> {
        self.status_in(&[])
    }

    /// See [`Tuner::status_in`].
    pub fn status_in(&self, context: &[(String, Value)]) -> Result<Status> {
        Ok(self.session()?.status(context)?)
    }

    /// [`ask_with`](Self::ask_with) for a tuner that has no context or replicas.
    pub fn ask(&self) -> Result<Ask> {
        self.ask_with(&Request::default())
    }

    /// See [`Tuner::ask_with`].
    pub fn ask_with(&self, request: &Request) -> Result<Ask> {
        self.change(|database, session| session.ask(&mut database.rounds(session), request, false))
    }

    /// See [`Tuner::tell`].
    pub fn tell(&self, report: impl Into<Report>) -> Result<Receipt> {
        let report = report.into();
        self.change(|database, session| {
            let mut rounds = database.rounds(session);
            let receipt = session.tell(&mut rounds, report.clone())?;
            let is_new = receipt == Receipt::Recorded;
            // The row goes first, since one without its commit is taken back by the next report.
            if is_new
                && let Some((mut log, round)) = database.log()?.zip(session.last_reported())
                && let Some(record) = rounds.get(round)?
            {
                owner::provide(&log.path, &self.path);
                log.append_record(session, &record)?;
                database.save_log(&log)?;
            }
            Ok((receipt, is_new))
        })
    }

    /// See [`Tuner::undo`].
    pub fn undo(&self, round: i64) -> Result<Receipt> {
        self.change(|database, session| {
            let receipt = session.undo(&mut database.rounds(session), round)?;
            Ok((receipt, receipt == Receipt::Recorded))
        })
    }

    /// See [`Tuner::edit`].
    pub fn edit(&self, edit: &Edit) -> Result<()> {
        self.change(|database, session| {
            (*session, _) = session.edited(&*database.rounds(session).all()?, edit)?;
            database.add_definition(&session.definition).map(|()| ((), true))
        })
    }

    /// See [`Tuner::import`].
    pub fn import(&self, csv: impl Read) -> Result<Imported> {
        let table = Import::new(csv)?;
        self.change(|database, session| {
            let imported = session.import(&mut database.rounds(session), &table)?;
            let is_new = imported.rounds > 0;
            Ok((imported, is_new))
        })
    }

    /// `act` returns its answer, and whether it changed anything.
    fn change<T>(
        &self,
        act: impl Fn(&Database, &mut Session<S>) -> Result<(T, bool)>,
    ) -> Result<T> {
        let apply = |database: &Database| {
            let mut session = database.session()?;
            let (answer, is_changed) = act(database, &mut session)?;
            if is_changed {
                database.save_snapshot(&session)?;
            }
            Ok(answer)
        };
        let open = || Database::open(&self.path, Access::Write);
        let database = match open() {
            Err(FileError::Foreign(_)) => match migrate::migrate::<S, T>(&self.path, apply)? {
                Some(answer) => return Ok(answer),
                None => open(),
            },
            opened => opened,
        }?;
        let answer = apply(&database)?;
        database.commit().map(|()| answer)
    }

    fn session(&self) -> Result<Session<S>> {
        match self.read()? {
            Contents::Current(database) => database.session(),
            Contents::Format1(tuner, _) => Ok(tuner.session),
        }
    }

    fn read(&self) -> Result<Contents<S>> {
        let open = || Database::open(&self.path, Access::Read).map(Contents::Current);
        match open() {
            Err(FileError::Foreign(_)) => match migrate::read(&self.path)? {
                Some((tuner, log)) => Ok(Contents::Format1(Box::new(tuner), log)),
                None => open(),
            },
            opened => opened,
        }
    }
}
