//! A tuner on disk: the state file and the log of rounds.

mod database;
mod format1;
mod log;
mod migrate;
mod owner;
mod paths;
mod rounds;
mod snapshot;
mod state;

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

pub use log::Log;
pub use state::StateFile;

/// Why a call on a state file or a log failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The tuner refused the call.
    #[error(transparent)]
    Refused(#[from] bco_core::Error),
    /// The operating system or SQLite refused it.
    #[error("cannot {action} {}", path.display())]
    Io {
        /// What was being done.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A file that was to be created is there already.
    #[error("{} already exists, and is never overwritten", .0.display())]
    Exists(PathBuf),
    /// A file that was to be resumed never had the settings or the log given.
    #[error("{} was created with other options: give the same ones, or none", .0.display())]
    OtherSettings(PathBuf),
    /// The file does not begin like a state file.
    #[error("{} is not a bco state file", .0.display())]
    Foreign(PathBuf),
    /// The file is of a format that this version does not know.
    #[error(
        "{} has format version {version}, and this bco reads up to version {}: \
         it was written by a newer bco, or is damaged",
        path.display(), database::VERSION
    )]
    Version {
        /// The file.
        path: PathBuf,
        /// Its format version.
        version: u32,
    },
    /// The file has been cut short or changed.
    #[error("{} is damaged: {reason}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// How that shows.
        reason: String,
    },
}

impl FileError {
    fn from_sqlite(action: &'static str, path: &Path, cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::Foreign(path.into()),
            // The statements are fixed, so any fault in one comes from a change to the tables.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                Self::Damaged { path: path.into(), reason: cause.to_string() }
            }
            Some(_) => cannot(action, path)(io::Error::other(cause.to_string())),
        }
    }
}

type Result<T> = std::result::Result<T, FileError>;

/// Words an error of the operating system.
fn cannot(action: &'static str, path: &Path) -> impl Fn(io::Error) -> FileError {
    move |source| FileError::Io { action, path: path.to_owned(), source }
}
