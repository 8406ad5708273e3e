use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::Shard;
use super::journal::{EXTENSION, FOLDER, Header, Reader};
use crate::error::InFile;
use crate::results::Record;
use crate::{Error, Result, Results};

/// Joins the shards that were run into `folders`.
///
/// Where the folders hold shards of several experiments, or of several versions of one file, it takes
/// the one that ran last and never mixes in another. It names the shards that are missing or unfinished.
pub fn merge(folders: &[impl AsRef<Path>]) -> Result<Results> {
    let mut journals = Vec::new();
    for folder in folders {
        journals.extend(journals_in(folder.as_ref())?);
    }
    journals.sort_by_key(|(modified, _)| Reverse(*modified));

    let mut newest: Option<Header> = None;
    let (mut records, mut seen, mut machines, mut has_others) =
        (Vec::new(), BTreeSet::new(), BTreeSet::new(), false);
    for (_, path) in &journals {
        let file = File::open(path).in_file(path)?;
        let mut reader = Reader::new(&file);
        let header = match reader.header() {
            // On Windows and SMB the lock of a running shard bars readers too.
            Err(_) if matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) => {
                return Err("this shard is still running").in_file(path);
            }
            header => header.in_file(path)?,
        };
        let Some(header) = header else { continue };
        let wanted = newest.get_or_insert_with(|| header.clone());
        if header.outline.identity != wanted.outline.identity
            || header.shard.count != wanted.shard.count
        {
            has_others = true;
        } else if seen.insert(header.shard.number) {
            machines.insert(header.machine);
            records.resize(wanted.outline.series.iter().map(|series| series.jobs()).sum(), None);
            for (job, record) in reader.finished().in_file(path)? {
                *records
                    .get_mut(job)
                    .ok_or("it holds a run that the experiment does not have")
                    .in_file(path)? = Some(record);
            }
        }
    }
    let Header { outline, shard, .. } =
        newest.ok_or_else(|| Error::Refused("found no shard to merge".to_owned()))?;
    match records.iter().all(Option::is_some) {
        true => Ok(Results {
            outline,
            records: records.into_iter().flatten().collect(),
            unlike_machines: if machines.len() > 1 { Vec::from_iter(machines) } else { Vec::new() },
        }),
        false => Err(Error::Refused(what_is_lacking(&records, shard.count, &seen, has_others))),
    }
}

fn journals_in(out: &Path) -> Result<Vec<(std::time::SystemTime, PathBuf)>> {
    let folder = out.join(FOLDER);
    if !folder.is_dir() {
        return Err("this is not a folder that `bco run --out` wrote").in_file(out);
    }
    let entries = fs::read_dir(&folder)
        .and_then(Iterator::collect::<std::io::Result<Vec<_>>>)
        .in_file(&folder)?;
    let paths = entries
        .iter()
        .map(fs::DirEntry::path)
        .filter(|path| path.extension().is_some_and(|ending| ending == EXTENSION));
    paths
        .map(|path| {
            Ok((fs::metadata(&path).and_then(|about| about.modified()).in_file(&path)?, path))
        })
        .collect()
}

fn what_is_lacking(
    records: &[Option<Record>],
    count: usize,
    seen: &BTreeSet<usize>,
    has_others: bool,
) -> String {
    const NAMED: usize = 50;
    let lacking: BTreeSet<usize> = (0..records.len())
        .filter(|&job| records[job].is_none())
        .map(|job| job % count + 1)
        .collect();
    let describe = |&number: &usize| {
        format!(
            "shard {} is {}",
            Shard { number, count },
            if seen.contains(&number) { "unfinished" } else { "missing" }
        )
    };
    let mut message = lacking.iter().take(NAMED).map(describe).collect::<Vec<_>>().join("; ");
    if lacking.len() > NAMED {
        message += &format!("; and {} more", lacking.len() - NAMED);
    }
    if has_others {
        message +=
            " (shards of another experiment, or of an earlier version of this one, were left out)";
    }
    message
}
