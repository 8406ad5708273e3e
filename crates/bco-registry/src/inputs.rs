//! What an experiment reads from files. Each is read once, and can be sent to a machine that lacks it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bco_adversaries::{Examples, Recording};
use bco_core::Result;
use serde::{Deserialize, Serialize};

/// Where published data sets are looked for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DataFolder {
    /// The folder, which is searched a few levels deep and never written to.
    pub path: PathBuf,
    /// Whether Criteo's Terabyte logs replace its Kaggle sample.
    pub terabyte: bool,
}

impl DataFolder {
    /// The data sets under `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), terabyte: false }
    }
}

/// The examples of an experiment's `[data]`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Data {
    /// The examples, in the order in which they are played.
    pub examples: Arc<Examples>,
    /// The numbers of rows and columns, if a model is a matrix.
    pub shape: Option<(usize, usize)>,
    /// Where they came from, as a sentence for the user.
    pub origin: String,
    /// Whether they are a stand-in for a data set that is absent.
    pub synthetic: bool,
}

/// The examples and tables that have been read, each under a key that says how.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Inputs(Mutex<Read>);

#[derive(Debug, Default, Serialize, Deserialize)]
struct Read {
    examples: Vec<(String, Arc<Data>)>,
    /// Each with a sentence on where it came from.
    tables: BTreeMap<String, (Arc<Recording>, String)>,
}

impl Inputs {
    fn lock(&self) -> MutexGuard<'_, Read> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The examples under `key`, which `read` gives the first time.
    pub fn examples<E>(
        &self,
        key: String,
        read: impl FnOnce() -> Result<Data, E>,
    ) -> Result<Arc<Data>, E> {
        let examples = &mut self.lock().examples;
        if let Some((_, data)) = examples.iter().find(|(known, _)| *known == key) {
            return Ok(data.clone());
        }
        let data = Arc::new(read()?);
        examples.push((key, data.clone()));
        Ok(data)
    }

    /// The table under `key`. The first time, `read` gives it and a sentence on where it came from.
    pub fn table(
        &self,
        key: String,
        read: impl FnOnce() -> Result<(Recording, String)>,
    ) -> Result<Arc<Recording>> {
        let tables = &mut self.lock().tables;
        if let Some((table, _)) = tables.get(&key) {
            return Ok(table.clone());
        }
        let (table, origin) = read()?;
        Ok(tables.entry(key).or_insert((table.into(), origin)).0.clone())
    }

    /// Where each came from, as sentences.
    pub fn origins(&self) -> Vec<String> {
        let read = self.lock();
        let of_examples = read.examples.iter().map(|(_, data)| &data.origin);
        let mut origins: Vec<_> =
            of_examples.chain(read.tables.values().map(|(_, origin)| origin)).cloned().collect();
        origins.sort_unstable();
        origins.dedup();
        origins
    }

    /// Whether a stand-in replaces any data set.
    pub fn has_stand_in(&self) -> bool {
        self.lock().examples.iter().any(|(_, data)| data.synthetic)
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        let read = self.lock();
        let tables = read.tables.values().map(|(table, _)| size_of_val(table.values()));
        read.examples.iter().map(|(_, data)| data.examples.bytes()).chain(tables).sum()
    }

    /// A CRC-32 of the contents of each.
    pub fn checksums(&self) -> Vec<u32> {
        let read = self.lock();
        let tables = read.tables.values().map(|(table, _)| table_checksum(table));
        read.examples
            .iter()
            .map(|(_, data)| examples_checksum(&data.examples))
            .chain(tables)
            .collect()
    }
}

fn examples_checksum(examples: &Examples) -> u32 {
    let (mut hasher, mut bytes) = (crc32fast::Hasher::new(), Vec::new());
    for (index, label) in examples.labels().iter().enumerate() {
        bytes.clear();
        bytes.extend(label.to_le_bytes());
        for (coordinate, value) in examples.features(index) {
            bytes.extend(coordinate.to_le_bytes());
            bytes.extend(value.to_le_bytes());
        }
        hasher.update(&bytes);
    }
    hasher.finalize()
}

fn table_checksum(table: &Recording) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(table.columns() as u32);
    for block in table.values().chunks(1 << 10) {
        hasher.update(&Vec::from_iter(block.iter().flat_map(|value| value.to_le_bytes())));
    }
    hasher.finalize()
}
