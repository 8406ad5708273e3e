use std::path::{Path, PathBuf};

use bco_registry::interrupt::Interruption;
use bco_registry::spec::Mistake;

/// The result of reading, running or reporting an experiment.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an experiment could not be read, run or reported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mistake in an experiment file.
    #[error("{file}:{line}: {message}\n  {line} | {excerpt}")]
    Mistake {
        /// The file's name.
        file: String,
        /// The line, counted from 1.
        line: usize,
        /// The start of that line.
        excerpt: String,
        /// What is wrong.
        message: String,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The run was cancelled, or a component's callback failed.
    #[error(transparent)]
    Interrupted(#[from] Interruption),
    /// The request cannot be met, for the reason given.
    #[error("{0}")]
    Refused(String),
}

/// Names the file in an error.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::File { path: path.to_owned(), cause: cause.into() })
    }
}

impl Error {
    /// `mistake` with its line in the `text` of `file`.
    pub(crate) fn in_text(Mistake { span, message }: Mistake, file: &str, text: &str) -> Self {
        let line = text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        let shown = text.lines().nth(line).unwrap_or_default().trim();
        let excerpt = shown.chars().filter(|letter| !letter.is_control()).take(120).collect();
        Self::Mistake { file: file.to_owned(), line: line + 1, excerpt, message }
    }

    pub(crate) fn refused(reason: impl ToString) -> Self {
        Self::Refused(reason.to_string())
    }
}
