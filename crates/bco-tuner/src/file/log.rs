use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::iter::zip;
use std::path::{self, Path, PathBuf};

use serde::Serialize;

use super::{FileError, Result, cannot};
use crate::ledger::{Record, csv_cell};
use crate::session::Session;
use crate::space::Field;
use crate::strategy::Strategy;
use crate::{NAME_LIMIT, Tuner};

/// A CSV file with a row for each report: `round`, `loss` (empty if there was none), and the value
/// applied to each knob under `knob:NAME`. The prefix keeps a spreadsheet from running a name.
///
/// The file may be moved away or emptied at any time. The next row then starts a new one, whose
/// header also has the knobs that were added meanwhile.
#[derive(Debug, Clone)]
pub struct Log {
    pub(super) path: PathBuf,
    /// The size of the file after the last row.
    pub(super) length: u64,
    /// How many knobs the file's header names.
    pub(super) knobs: usize,
}

impl Log {
    /// Starts a log at `path`, where there must be no file or an empty one.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.metadata().is_ok_and(|file| file.len() > 0) {
            return Err(FileError::Exists(path.into()));
        }
        let log =
            Self { path: path::absolute(path).map_err(cannot("find", path))?, length: 0, knobs: 0 };
        log.open().map_err(cannot("create", path))?;
        Ok(log)
    }

    /// Where the log is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the round that `tuner` was last told, and waits for it to reach the disk.
    pub fn append<S: Strategy>(&mut self, tuner: &Tuner<S>) -> Result<()> {
        let record = tuner.session.last_reported().and_then(|round| tuner.ledger.record(round));
        record.map_or(Ok(()), |record| self.append_record(&tuner.session, &record))
    }

    pub(super) fn append_record<S: Strategy>(
        &mut self,
        session: &Session<S>,
        record: &Record,
    ) -> Result<()> {
        (self.length, self.knobs) =
            self.write(session, record).map_err(cannot("write the log", &self.path))?;
        Ok(())
    }

    fn open(&self) -> io::Result<File> {
        File::options().read(true).write(true).create(true).truncate(false).open(&self.path)
    }

    fn write<S: Strategy>(
        &self,
        session: &Session<S>,
        record: &Record,
    ) -> io::Result<(u64, usize)> {
        let (mut file, fields) = (self.open()?, &session.space.columns.knobs.list);
        let mut end = file.metadata()?.len();
        let is_unsaved = |round| round == record.entry.round || session.is_waiting(round);
        if end > self.length && self.ends_in_attempt(&mut file, fields, is_unsaved)? {
            end = self.length;
            file.set_len(end)?;
        }
        let knobs = if end == 0 || self.knobs == 0 { fields.len() } else { self.knobs };
        let mut rows = if end == 0 { header(fields)? } else { Vec::new() };
        let values =
            zip(fields, &record.applied).map(|(field, &value)| csv_cell(field.value(value)));
        rows.extend(line((
            record.entry.round,
            record.entry.loss(),
            Vec::from_iter(values.take(knobs)),
        ))?);
        file.seek(SeekFrom::Start(end))?;
        file.write_all(&rows)?;
        file.sync_data()?;
        Ok((end + rows.len() as u64, knobs))
    }

    /// Whether all that follows the last row is one more, whole or in part, left by a process that
    /// stopped before it had saved the state.
    fn ends_in_attempt(
        &self,
        file: &mut File,
        fields: &[Field],
        is_unsaved: impl Fn(i64) -> bool,
    ) -> io::Result<bool> {
        let header = if self.length == 0 { header(fields)? } else { Vec::new() };
        let longest = header.len() + 2 * (NAME_LIMIT + 4) * (fields.len() + 1);
        let mut excess = Vec::new();
        file.seek(SeekFrom::Start(self.length))?;
        file.take(longest as u64 + 1).read_to_end(&mut excess)?;
        let Some(row) = excess.strip_prefix(&header[..]) else {
            return Ok(header.starts_with(&excess));
        };
        let row = String::from_utf8_lossy(row);
        Ok(match row.strip_suffix('\n').unwrap_or(&row).split_once(',') {
            Some((round, rest)) => {
                round.parse().is_ok_and(is_unsaved)
                    && !rest.contains('\n')
                    && excess.len() <= longest
            }
            None => row.bytes().all(|sign| sign.is_ascii_digit()),
        })
    }
}

fn line(record: impl Serialize) -> io::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    writer.serialize(record)?;
    writer.into_inner().map_err(|error| error.into_error())
}

fn header(fields: &[Field]) -> io::Result<Vec<u8>> {
    let names = fields.iter().map(|field| format!("knob:{}", field.name));
    line(("round", "loss", names.collect::<Vec<_>>()))
}
