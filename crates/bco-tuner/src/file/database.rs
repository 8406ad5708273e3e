//! State format 2: an SQLite file with the tables of `schema.sql`.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use rusqlite::{Connection, MAIN_DB, OpenFlags, OptionalExtension, params};

use super::rounds::Rounds;
use super::snapshot::Snapshot;
use super::{FileError, Log, Result, paths};
use crate::Tuner;
use crate::ledger::Store;
use crate::session::{Definition, Session};
use crate::strategy::Strategy;

/// SQLite's header has a field for each. The first spells `bcot`.
const APPLICATION_ID: i32 = 0x6263_6f74;
pub(super) const VERSION: u32 = 2;

/// Another process's lock is tried this often, for about a minute. SQLite's own wait grows to a
/// tenth of a second, and can then miss every gap between the rounds of a busy process.
const LOCK_PAUSE: Duration = Duration::from_millis(2);
const LOCK_ATTEMPTS: i32 = 30_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
    Create,
}

/// One transaction. Unless it is committed, it changes nothing.
pub(super) struct Database {
    connection: Connection,
    path: PathBuf,
    access: Access,
}

impl Database {
    /// `path` is canonical. A file that is no SQLite database is [`FileError::Foreign`].
    pub fn begin(path: &Path, access: Access) -> Result<Self> {
        // Even a reader may have to roll back what a killed process left half done.
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Create);
        let begin = || {
            let mut connection = Connection::open_with_flags(path, flags)?;
            connection.busy_handler(Some(|attempts| {
                thread::sleep(LOCK_PAUSE);
                attempts < LOCK_ATTEMPTS
            }))?;
            // Deleting the journal is the commit, and only EXTRA flushes that to the disk.
            connection.execute_batch(match access {
                Access::Read => "BEGIN",
                _ => "PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE",
            })?;
            Ok(connection)
        };
        let connection = begin().map_err(|cause| FileError::from_sqlite("open", path, cause))?;
        Ok(Self { connection, path: path.into(), access })
    }

    /// [`begin`](Self::begin) on a file that must hold a tuner.
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        Self::begin(path, access)?.holding_a_tuner()
    }

    /// A database in memory: a blank one, or else the file with these `bytes`, which must hold a tuner.
    pub fn in_memory(bytes: Option<&[u8]>) -> Result<Self> {
        let path = Path::new("the saved tuner");
        let open = || {
            let mut connection = Connection::open_in_memory()?;
            bytes
                .map(|bytes| connection.deserialize_read_exact(MAIN_DB, bytes, bytes.len(), true))
                .transpose()?;
            Ok(connection)
        };
        let connection = open().map_err(|cause| FileError::from_sqlite("open", path, cause))?;
        let database = Self {
            connection,
            path: path.into(),
            access: bytes.map_or(Access::Create, |_| Access::Read),
        };
        if bytes.is_some() { database.holding_a_tuner() } else { Ok(database) }
    }

    /// The bytes of its file.
    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        let bytes = self.connection.serialize(MAIN_DB).map(|data| data.to_vec());
        bytes.map_err(|cause| FileError::from_sqlite("save", &self.path, cause))
    }

    fn holding_a_tuner(self) -> Result<Self> {
        match (self.pragma("application_id")?, self.pragma("user_version")? as u32) {
            (APPLICATION_ID, VERSION) => Ok(self),
            (APPLICATION_ID, version) => Err(FileError::Version { path: self.path, version }),
            _ => Err(FileError::Foreign(self.path)),
        }
    }

    /// The tuner with its whole ledger.
    pub fn tuner<S: Strategy>(&self) -> Result<Tuner<S>> {
        let session = self.session()?;
        let ledger = self.rounds(&session).all()?.into_owned();
        Ok(Tuner { session, ledger })
    }

    pub fn sql<T>(&self, run: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let action = if self.access == Access::Read { "read" } else { "save" };
        run(&self.connection).map_err(|cause| FileError::from_sqlite(action, &self.path, cause))
    }

    pub fn damaged(&self, reason: impl ToString) -> FileError {
        FileError::Damaged { path: self.path.clone(), reason: reason.to_string() }
    }

    fn pragma(&self, name: &str) -> Result<i32> {
        self.sql(|connection| connection.pragma_query_value(None, name, |row| row.get(0)))
    }

    /// Whether nothing was ever committed to the file.
    pub fn is_blank(&self) -> Result<bool> {
        Ok(self.pragma("schema_version")? == 0)
    }

    pub fn commit(self) -> Result<()> {
        self.sql(|connection| connection.execute_batch("COMMIT"))
    }

    /// Fills a blank file.
    pub fn create<S: Strategy>(&self, tuner: &Tuner<S>, log: Option<&Log>) -> Result<()> {
        self.sql(|connection| {
            connection.pragma_update(None, "application_id", APPLICATION_ID)?;
            connection.pragma_update(None, "user_version", VERSION)?;
            connection.execute_batch(include_str!("schema.sql"))
        })?;
        self.add_definition(&tuner.session.definition)?;
        let mut rounds = self.rounds(&tuner.session);
        tuner.ledger.all()?.records().try_for_each(|record| rounds.put(&record))?;
        log.map(|log| self.save_log(log)).transpose()?;
        self.save_snapshot(&tuner.session)
    }

    pub fn rounds<S>(&self, session: &Session<S>) -> Rounds<'_> {
        Rounds::new(self, &session.definition, &session.space)
    }

    pub fn add_definition(&self, definition: &Definition) -> Result<()> {
        let json = serde_json::to_string(definition).map_err(|cause| self.damaged(cause))?;
        let insert = "INSERT INTO definitions (definition) VALUES (?)";
        self.sql(|connection| connection.execute(insert, [json])).map(drop)
    }

    /// The `count` latest definitions, the present one first.
    pub fn definitions(&self, count: u32) -> Result<Vec<Definition>> {
        let select = "SELECT definition FROM definitions ORDER BY revision DESC LIMIT ?";
        let texts: Vec<String> = self.sql(|connection| {
            connection.prepare(select)?.query_map([count], |row| row.get(0))?.collect()
        })?;
        texts
            .iter()
            .map(|json| serde_json::from_str(json).map_err(|cause| self.damaged(cause)))
            .collect()
    }

    pub fn session<S: Strategy>(&self) -> Result<Session<S>> {
        let definition =
            self.definitions(1)?.pop().ok_or_else(|| self.damaged("it has no knobs"))?;
        let space = definition.space().map_err(|cause| self.damaged(cause))?;
        let snapshot = self.sql(|connection| {
            let read = |row: &rusqlite::Row<'_>| {
                Ok(Snapshot { layout: row.get(0)?, checksum: row.get(1)?, state: row.get(2)? })
            };
            connection
                .query_row("SELECT layout, checksum, state FROM snapshot", [], read)
                .optional()
        })?;
        let (definition, space) = match snapshot.and_then(|snapshot| snapshot.learnt()) {
            Some(learnt) => match (Session { definition, space, learnt }) {
                session if session.is_consistent() => return Ok(session),
                session => (session.definition, session.space),
            },
            None => (definition, space),
        };
        let ledger = Rounds::new(self, &definition, &space).all()?.into_owned();
        Ok(Session::replay(definition, space, &ledger)?)
    }

    pub fn save_snapshot<S: Strategy>(&self, session: &Session<S>) -> Result<()> {
        let Snapshot { layout, checksum, state } = Snapshot::new(&session.learnt)?;
        // An update of the same size writes only the pages that differ.
        let upsert = "INSERT INTO snapshot VALUES (1, ?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET layout = ?1, checksum = ?2, state = ?3";
        self.sql(|connection| connection.execute(upsert, params![layout, checksum, state]))
            .map(drop)
    }

    pub fn log(&self) -> Result<Option<Log>> {
        let read = |row: &rusqlite::Row<'_>| {
            let path = paths::follow(&self.path, row.get::<_, String>(0)?.as_ref());
            Ok(Log { path, length: row.get(1)?, knobs: row.get(2)? })
        };
        self.sql(|connection| {
            connection.query_row("SELECT path, length, knobs FROM log", [], read).optional()
        })
    }

    pub fn save_log(&self, log: &Log) -> Result<()> {
        let way = paths::relative(&self.path, &log.path);
        let way =
            way.to_str().ok_or_else(|| bco_core::Error::refused("the log's path is not UTF-8"))?;
        let replace = "REPLACE INTO log VALUES (1, ?, ?, ?)";
        self.sql(|connection| connection.execute(replace, params![way, log.length, log.knobs]))
            .map(drop)
    }
}
