//! What can go wrong, and where.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use arrow_schema::ArrowError;
use parquet::errors::ParquetError;

use crate::{Dataset, FeatureMap};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a data set could not be read, written or fetched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input is missing, damaged, or not what it was said to be.
    #[error("{}{}{}: {cause}", .path.display(), detail(" member", .member), detail("", .place))]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// The file inside it, if it is an archive or a folder.
        member: Option<String>,
        /// The line or row, if one is at fault.
        place: Option<Place>,
        /// What is wrong.
        cause: String,
    },
    /// An output could not be written. Whatever was at its path is untouched.
    #[error("cannot write {}: {cause}", .path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong.
        cause: String,
    },
    /// A download failed, or is not the data set that was asked for.
    #[error("cannot fetch {file_name} from {}", .failures.join("; nor from "))]
    Fetch {
        /// The file that was wanted.
        file_name: String,
        /// Each source that was tried, and what went wrong with it.
        failures: Vec<String>,
    },
    /// No data set has this name.
    #[error("unknown data set `{0}`: expected one of {names}", names = dataset_names())]
    UnknownDataset(String),
    /// A hashed feature map was given too few coordinates.
    #[error(
        "a hashed feature map needs a dimension of at least {least}, not {0}",
        least = FeatureMap::MIN_HASHED_DIMENSION
    )]
    Dimension(usize),
}

impl Error {
    pub(crate) fn write(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Write { path: path.to_owned(), cause: cause.to_string() }
    }
}

fn dataset_names() -> String {
    Dataset::ALL.map(Dataset::name).join(", ")
}

fn detail(label: &str, value: &Option<impl fmt::Display>) -> String {
    value.as_ref().map_or_else(String::new, |value| format!(",{label} {value}"))
}

/// A position in an input, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A line of text, with titles, headers and empty lines counted.
    Line(u64),
    /// A row of a Parquet file.
    Row(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(formatter, "line {line}"),
            Self::Row(row) => write!(formatter, "row {row}"),
        }
    }
}

/// An [`Error::Read`] on its way up to the code that knows the file's name.
#[derive(Debug)]
pub(crate) struct Fault {
    pub member: Option<String>,
    pub place: Option<Place>,
    pub cause: String,
}

impl Fault {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { member: None, place: None, cause: cause.to_string() }
    }

    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub fn in_member(self, member: &str) -> Self {
        Self { member: Some(member.to_owned()), ..self }
    }

    pub fn in_file(self, path: &Path) -> Error {
        Error::Read {
            path: path.to_owned(),
            member: self.member,
            place: self.place,
            cause: self.cause,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = detail(" member", &self.member) + &detail("", &self.place);
        match position.strip_prefix(", ") {
            Some(position) => write!(formatter, "{position}: {}", self.cause),
            None => formatter.write_str(&self.cause),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        // Decompressors report bad data as I/O errors, but never with a code from the system.
        if error.raw_os_error().is_some() || error.kind() == io::ErrorKind::Unsupported {
            return Self::new(error);
        }
        Self::new(format!("the archive is cut off or damaged ({error})"))
    }
}

impl From<zip::result::ZipError> for Fault {
    fn from(error: zip::result::ZipError) -> Self {
        Self::new(format!(
            "the zip archive is cut off, damaged or of an unsupported kind ({error})"
        ))
    }
}

impl From<ParquetError> for Fault {
    fn from(error: ParquetError) -> Self {
        let cause = match error {
            ParquetError::General(cause) => cause,
            other => other.to_string(),
        };
        Self::new(format!(
            "the Parquet file is cut off, damaged or of an unsupported kind ({cause})"
        ))
    }
}

impl From<ArrowError> for Fault {
    fn from(error: ArrowError) -> Self {
        match error {
            ArrowError::ParquetError(cause) => {
                ParquetError::General(cause.replace("Parquet error: ", "")).into()
            }
            other => ParquetError::from(other).into(),
        }
    }
}
