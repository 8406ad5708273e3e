//! Files that are written under a temporary name and renamed once whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that takes its name only when it is [published](Self::publish), so that a failure or a kill
/// leaves what was there. Dropping it deletes it.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// An empty draft of `path`, hidden in the same folder, which is created if need be.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written.
    pub fn new(path: &Path) -> io::Result<Self> {
        // A link is written through, not replaced.
        let target = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let folder =
            target.parent().ok_or_else(|| io::Error::other("this is not the name of a file"))?;
        fs::create_dir_all(folder)?;
        // `make_in` leaves the permissions to the umask, where a plain temporary file would be private.
        let file = tempfile::Builder::new()
            .prefix(".bco-")
            .suffix(".part")
            .make_in(folder, |draft| File::create_new(draft))?;
        Ok(Self { file, target })
    }

    /// Gives it its name, in place of any file there, whose permissions it takes.
    ///
    /// # Errors
    ///
    /// If it cannot be renamed, as on Windows while another program holds the old file open.
    pub fn publish(self) -> io::Result<()> {
        if let Ok(replaced) = self.target.metadata() {
            // Some file systems have no permissions to set.
            let _ = self.file.as_file().set_permissions(replaced.permissions());
        }
        Ok(self.file.into_temp_path().persist(&self.target)?)
    }

    /// Where it lies until then.
    pub fn path(&self) -> &Path {
        self.file.path()
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_file_mut().flush()
    }
}
