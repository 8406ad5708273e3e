//! The file in which a download gathers.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::{Failure, Reporter, Stage};
use crate::{Error, Progress, Result};

const CHUNK_BYTES: usize = 64 << 10;

/// The unverified beginning of a file.
pub(super) struct Part<'a> {
    file: File,
    path: &'a Path,
    bytes: u64,
    most_bytes: u64,
}

impl<'a> Part<'a> {
    /// Opens `path` with whatever it holds so far.
    pub fn resume(path: &'a Path, most_bytes: u64) -> Result<Self> {
        let open = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let file =
                File::options().create(true).read(true).write(true).truncate(false).open(path)?;
            // A file system without locks is no reason to refuse. If the name is gone, the process
            // that held the lock has just finished, and this handle is to its verified file.
            if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.exists() {
                return Err(io::Error::other("another process is fetching it"));
            }
            Ok(Self { bytes: file.metadata()?.len(), file, path, most_bytes })
        };
        open().map_err(|error| Error::write(path, error))
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= self.most_bytes
    }

    /// Appends `source` to its end, where the whole file is said to have `total` bytes.
    pub fn append(
        &mut self,
        source: impl Read,
        total: u64,
        progress: &mut Reporter<'_>,
    ) -> Result<(), Failure> {
        // Verification moves the position.
        self.file.seek(SeekFrom::Start(self.bytes)).map_err(|error| self.failure(error))?;
        let mut source = BufReader::with_capacity(CHUNK_BYTES, source);
        loop {
            progress(Stage::Receiving, Progress { done: self.bytes, total });
            let chunk = source.fill_buf().map_err(Failure::passing)?;
            let length = chunk.len();
            if length == 0 {
                return Ok(());
            }
            // An endless reply must not fill the disk.
            if self.bytes + length as u64 > self.most_bytes {
                self.clear()?;
                return Err(Failure::Lasting(format!(
                    "it is larger than the expected {} bytes",
                    self.most_bytes
                )));
            }
            self.file.write_all(chunk).map_err(|error| self.failure(error))?;
            self.bytes += length as u64;
            source.consume(length);
        }
    }

    pub fn clear(&mut self) -> Result<(), Failure> {
        self.bytes = 0;
        self.file.set_len(0).map_err(|error| self.failure(error))
    }

    pub fn remove(self) -> Result<(), Failure> {
        fs::remove_file(self.path).map_err(|error| self.failure(error))
    }

    pub fn rename(self, path: &Path) -> Result<(), Failure> {
        if path.symlink_metadata().is_ok() {
            return Err(Error::write(path, "another file took this name during the fetch").into());
        }
        self.file
            .sync_all()
            .and_then(|()| fs::rename(self.path, path))
            .map_err(|error| self.failure(error))
    }

    fn failure(&self, error: io::Error) -> Failure {
        Error::write(self.path, error).into()
    }
}
