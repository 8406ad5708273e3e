//! Downloads that resume, and get their name only once verified.

mod http;
mod part;
mod releases;
mod tls;
mod verify;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::part::Part;
pub use self::verify::Expected;
use crate::{Draft, Error, Kind, Progress, Result, input};

/// A file to fetch: where from, and how to know it. [`Dataset::download`](crate::Dataset::download)
/// gives the published ones.
///
/// ```no_run
/// use bco_datasets::Dataset;
///
/// let fetched = Dataset::MovieLens100K.download().fetch("datasets", |_, _| ())?;
/// println!("{}", fetched.path.display());
/// # Ok::<(), bco_datasets::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Download {
    /// What the file holds.
    pub kind: Kind,
    /// HTTP or HTTPS addresses, `file://` addresses or local paths, tried in turn.
    pub sources: Vec<String>,
    /// The name to give it.
    pub file_name: String,
    /// What it must be.
    pub expected: Expected,
    /// How long a server may stay silent before the request is made again. A server that asks for a
    /// pause gets it, up to ten times as long.
    pub patience: Duration,
}

/// What a fetch is busy with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Downloading or copying.
    Receiving,
    /// Hashing or counting rows.
    Verifying,
}

/// A verified file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fetched {
    /// Where it is.
    pub path: PathBuf,
    /// Whether it was there already.
    pub was_present: bool,
}

type Reporter<'a> = dyn FnMut(Stage, Progress) + 'a;

impl Download {
    /// Puts the verified file in `folder`, unless it is there already.
    ///
    /// A download gathers in `NAME.part`. It follows redirects and resumes after a dropped or
    /// silent connection, in this call or a later one.
    ///
    /// # Errors
    ///
    /// [`Error::Fetch`] if no source gives the expected file. [`Error::Write`] if `folder` cannot
    /// be written or holds a different file of that name, which is left alone.
    pub fn fetch(
        &self,
        folder: impl AsRef<Path>,
        mut progress: impl FnMut(Stage, Progress),
    ) -> Result<Fetched> {
        let path = folder.as_ref().join(&self.file_name);
        if path.exists() {
            let opened = input::open(&path).map_err(|fault| fault.cause);
            opened.and_then(|(file, _)| self.verify(&file, &mut progress)).map_err(|cause| {
                Error::write(
                    &path,
                    format!("a different file is there ({cause}); move it away to fetch a new one"),
                )
            })?;
            return Ok(Fetched { path, was_present: true });
        }
        let mut failures = Vec::new();
        for source in &self.sources {
            let outcome = match source.split_once("://") {
                None => self.copy(Path::new(source), &path, &mut progress),
                Some(("file", local)) => self.copy(Path::new(local), &path, &mut progress),
                Some(_) => self.download(source, &path, &mut progress),
            };
            match outcome {
                Ok(()) => return Ok(Fetched { path, was_present: false }),
                Err(Failure::Output(error)) => return Err(error),
                Err(Failure::Passing { cause, .. } | Failure::Lasting(cause)) => {
                    failures.push(format!("{source}: {cause}"))
                }
            }
        }
        Err(Error::Fetch { file_name: self.file_name.clone(), failures })
    }

    fn verify(&self, file: &File, progress: &mut Reporter<'_>) -> Result<(), String> {
        self.expected.check(self.kind, file, &mut |position| progress(Stage::Verifying, position))
    }

    fn copy(&self, source: &Path, path: &Path, progress: &mut Reporter<'_>) -> Result<(), Failure> {
        let (source, _) = input::open(source).map_err(|fault| Failure::Lasting(fault.cause))?;
        let draft = Draft::new(path).map_err(|error| Error::write(path, error))?;
        let total = source.metadata().map_or(0, |metadata| metadata.len());
        let mut part = Part::resume(draft.path(), *self.expected.bytes.end())?;
        part.append(source, total, progress)?;
        self.verify(part.file(), progress).map_err(Failure::Lasting)?;
        part.rename(path)
    }

    fn download(
        &self,
        address: &str,
        path: &Path,
        progress: &mut Reporter<'_>,
    ) -> Result<(), Failure> {
        let part_path = path.with_added_extension("part");
        let mut part = Part::resume(&part_path, *self.expected.bytes.end())?;
        loop {
            let began_earlier = part.bytes() > 0;
            if let Err(failure) = http::complete(self, &mut part, address, progress) {
                if part.bytes() == 0 {
                    part.remove()?;
                }
                return Err(failure);
            }
            match self.verify(part.file(), progress) {
                Ok(()) => return part.rename(path),
                // The fault may lie in what an earlier run left.
                Err(_) if began_earlier => part.clear()?,
                Err(cause) => return part.remove().and(Err(Failure::Lasting(cause))),
            }
        }
    }
}

enum Failure {
    /// Asking the same source again may work, though not before the server's `Retry-After`.
    Passing { cause: String, retry_after: Duration },
    /// Another source may work.
    Lasting(String),
    /// No source would help.
    Output(Error),
}

impl Failure {
    fn passing(cause: impl ToString) -> Self {
        Self::Passing { cause: cause.to_string(), retry_after: Duration::ZERO }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Output(error)
    }
}
