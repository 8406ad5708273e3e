//! The file to which each finished run is appended, so that a stopped sweep can carry on.
//!
//! It is a magic number that ends in the format's version, then frames: a length and a CRC-32, both
//! little-endian `u32`, and that many bytes of postcard. The first frame is the header. A frame that is
//! cut short or damaged ends the file, and its run is played again.

use std::fs::{self, File, TryLockError};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bco_registry::Program;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Shard;
use crate::error::InFile;
use crate::outline::Outline;
use crate::results::Record;
use crate::{Result, checksum};

const MAGIC: &[u8] = b"bco runs\n";
const FORMAT: u8 = 1;
pub(super) const FOLDER: &str = "journal";
pub(super) const EXTENSION: &str = "runs";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Header {
    pub outline: Outline,
    pub shard: Shard,
    /// The program and the instruction set.
    pub machine: String,
}

/// What runs are played for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Tuning,
    Scoring,
}

/// The finished runs of a journal, each with its place among the experiment's jobs.
pub(super) type Finished = Vec<(usize, Record)>;

pub(super) struct Journal {
    path: PathBuf,
    file: Mutex<File>,
}

impl Journal {
    /// Opens the journal of these runs under `out`, and returns the runs that it already holds.
    ///
    /// Its name covers the experiment, the instruction set and the program itself, so a changed file or
    /// a rebuilt learner starts a new journal and leaves the old one alone. A program that cannot be
    /// told from another has none.
    pub fn open(
        out: &Path,
        outline: &Outline,
        shard: Shard,
        stage: Stage,
        program: &Program,
    ) -> Result<Option<(Self, Finished)>> {
        let program = match program {
            Program::Running => &std::env::current_exe().in_file(Path::new("this program"))?,
            Program::Library(path) => path,
            Program::Unknown => return Ok(None),
        };
        let folder = match stage {
            // Out of the way of a merge, which takes the journals that were written last.
            Stage::Tuning => out.join(FOLDER).join("tuning"),
            Stage::Scoring => out.join(FOLDER),
        };
        fs::create_dir_all(&folder).in_file(&folder)?;
        let machine = format!(
            "build {:08x} on {}",
            checksum::of_file(program)?,
            bco_core::vector::instruction_set()
        );
        let name = format!(
            "{}-{:08x}-{}-of-{}.{EXTENSION}",
            outline.fingerprint(),
            crc32fast::hash(machine.as_bytes()),
            shard.number,
            shard.count
        );
        let path = folder.join(name);
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .in_file(&path)?;
        // Some network file systems have no locks, and a sweep must still run on them.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err("another process is running this part of the experiment").in_file(&path);
        }

        let mut reader = Reader::new(&file);
        let (finished, end) = match reader.header().in_file(&path)? {
            Some(found) if found.outline.identity != outline.identity => {
                return Err("it belongs to another experiment").in_file(&path);
            }
            Some(_) => (reader.finished().in_file(&path)?, reader.position),
            None => (Vec::new(), 0),
        };
        file.set_len(end).and_then(|()| file.seek(SeekFrom::Start(end))).in_file(&path)?;
        let journal = Self { path, file: Mutex::new(file) };
        if end == 0 {
            journal.write(
                &[MAGIC, &[FORMAT]].concat(),
                &Header { outline: outline.clone(), shard, machine },
            )?;
        }
        Ok(Some((journal, finished)))
    }

    pub fn append(&self, job: usize, record: &Record) -> Result<()> {
        self.write(&[], &(job, record))
    }

    fn write(&self, prefix: &[u8], value: &impl Serialize) -> Result<()> {
        let body = postcard::to_stdvec(value).in_file(&self.path)?;
        let length = u32::try_from(body.len()).in_file(&self.path)?;
        let frame =
            [prefix, &length.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat();
        self.file
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
            .write_all(&frame)
            .in_file(&self.path)
    }
}

pub(super) struct Reader<R> {
    input: BufReader<R>,
    /// The end of the last whole frame.
    position: u64,
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::new(input), position: 0 }
    }

    /// The header, unless the file ends within it.
    pub fn header(&mut self) -> std::io::Result<Option<Header>> {
        let start = self.take(MAGIC.len() as u64 + 1)?;
        match start.strip_prefix(MAGIC) {
            Some([FORMAT]) => {
                self.position = start.len() as u64;
                self.frame()
            }
            Some([format]) => Err(std::io::Error::other(format!(
                "format {format} is from a newer version of bco"
            ))),
            _ if MAGIC.starts_with(&start) => Ok(None),
            _ => Err(std::io::Error::other("it is not a journal of runs")),
        }
    }

    pub fn finished(&mut self) -> std::io::Result<Finished> {
        std::iter::from_fn(|| self.frame().transpose()).collect()
    }

    fn frame<T: DeserializeOwned>(&mut self) -> std::io::Result<Option<T>> {
        let head = self.take(8)?;
        let ([length, checksum], []) = head.as_chunks() else { return Ok(None) };
        let body = self.take(u32::from_le_bytes(*length).into())?;
        let value = (crc32fast::hash(&body).to_le_bytes() == *checksum)
            .then(|| postcard::from_bytes(&body).ok())
            .flatten();
        if value.is_some() {
            self.position += 8 + body.len() as u64;
        }
        Ok(value)
    }

    /// Up to `length` bytes. A damaged length cannot make it allocate more than the file holds.
    fn take(&mut self, length: u64) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.input.by_ref().take(length).read_to_end(&mut bytes).map(|_| bytes)
    }
}
