//! The one way in which an output is written, so that no other file is ever replaced.
//!
//! A folder lists the checksum and name of each file that bco has put there. Lines are only appended,
//! and before their files are renamed into place, so neither a kill nor another shard needs a lock.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use bco_datasets::Draft;

use super::{Output, unlisted};
use crate::Result;
use crate::checksum::of_file;
use crate::error::InFile;

const LIST: &str = ".bco-outputs";

pub(crate) struct OutputFolder {
    path: PathBuf,
    /// Every checksum that each name has had.
    listed: HashMap<String, Vec<u32>>,
}

impl OutputFolder {
    /// Reads the list of the folder at `path`, which need not exist.
    pub fn open(path: &Path) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err("this is not a folder").in_file(path);
        }
        let list = match fs::read(path.join(LIST)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            list => list.in_file(&path.join(LIST))?,
        };
        let mut listed: HashMap<_, Vec<_>> = HashMap::new();
        for (checksum, name) in
            String::from_utf8_lossy(&list).lines().filter_map(|line| line.split_once(' '))
        {
            listed.entry(name.to_owned()).or_default().extend(u32::from_str_radix(checksum, 16));
        }
        Ok(Self { path: path.to_owned(), listed })
    }

    pub fn path(&self, output: &Output<'_>) -> PathBuf {
        self.path.join(output.name())
    }

    /// Refuses if writing `output` would replace a file that is not as bco wrote it under that name.
    pub fn check(&self, output: &Output<'_>) -> Result<()> {
        let path = self.path(output);
        let existing = match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => {
                return Ok(());
            }
            existing => existing.in_file(&path)?,
        };
        let objection = match self.listed.get(&output.name()) {
            _ if !existing.is_file() => "this is not a file, and bco",
            _ if existing.permissions().readonly() => "this file is read-only, and bco",
            _ if existing.len() == 0 => return Ok(()),
            Some(checksums) if checksums.contains(&of_file(&path)?) => return Ok(()),
            Some(_) => "this file is no longer what bco wrote, and bco",
            None if unlisted::is_output(&self.path, output) => return Ok(()),
            None => "bco did not write this file and",
        };
        Err(format!("{objection} will not replace it; move it, or choose another output folder"))
            .in_file(&path)
    }

    /// An empty file that [`publish`](Self::publish) can turn into `output`.
    pub fn draft(&self, output: &Output<'_>) -> Result<Draft> {
        let path = self.path(output);
        Draft::new(&path).in_file(&path)
    }

    /// Gives each draft its name, or none of them if that would replace another file.
    pub fn publish(&self, drafts: Vec<(Output<'_>, Draft)>) -> Result<()> {
        let mut lines = String::new();
        for (output, draft) in &drafts {
            let (name, path, new) = (output.name(), self.path(output), of_file(draft.path())?);
            let old = path.is_file().then(|| of_file(&path)).transpose()?;
            if old != Some(new) {
                self.check(output)?;
            }
            // The old file is listed too, since it stays if the renaming fails.
            for checksum in old.filter(|&old| old != new).into_iter().chain([new]) {
                if !self.listed.get(&name).is_some_and(|listed| listed.contains(&checksum)) {
                    lines += &format!("{checksum:08x} {name}\n");
                }
            }
        }
        let list = self.path.join(LIST);
        append(&list, &lines).in_file(&list)?;
        drafts
            .into_iter()
            .try_for_each(|(output, draft)| draft.publish().in_file(&self.path(&output)))
    }
}

fn append(path: &Path, lines: &str) -> io::Result<()> {
    File::options().create(true).append(true).open(path)?.write_all(lines.as_bytes())
}
