//! The files of a table that was written as a folder, as Spark, Dask, pyarrow and DuckDB do.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::Fault;
use crate::input::format::{self, Format};

/// Subfolders whose presence means that the Parquet files are not simply the table's rows.
const SIGNS_OF_OTHER_ROWS: [(&str, &str); 3] = [
    ("_temporary", "the job that writes this folder has not finished"),
    ("_delta_log", "a Delta table keeps deleted rows in its files; export it as plain Parquet"),
    (".hoodie", "a Hudi table keeps deleted rows in its files; export it as plain Parquet"),
];

pub(super) struct Part {
    pub path: PathBuf,
    /// Its path within the folder.
    pub name: String,
}

impl Part {
    /// The columns that are named by its folders, as in `rating=5/part-0.parquet`, with their values.
    pub fn partition(&self) -> Vec<(String, String)> {
        let folders = Path::new(&self.name).parent().into_iter().flatten();
        let pairs = folders.filter_map(|folder| folder.to_str()?.split_once('='));
        let unescaped = |value: &str| match value {
            "__HIVE_DEFAULT_PARTITION__" => String::new(),
            _ => percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned(),
        };
        pairs.map(|(key, value)| (key.to_owned(), unescaped(value))).collect()
    }
}

/// The parts under `folder`, in the order of their names, with `part-2` before `part-10`.
pub(super) fn list(folder: &Path) -> Result<Vec<Part>, Fault> {
    if let Some((_, cause)) =
        SIGNS_OF_OTHER_ROWS.iter().find(|(sign, _)| folder.join(sign).is_dir())
    {
        return Err(Fault::new(cause));
    }
    // Markers, checksums and summaries have names such as `_SUCCESS` and `.part-0.crc`.
    let entries = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let visible = entries.filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with(['_', '.']) || (name.starts_with('_') && name.contains('='))
    });
    let mut parts = Vec::new();
    for entry in visible {
        let entry = entry.map_err(Fault::new)?;
        if entry.file_type().is_dir() {
            continue;
        }
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).display().to_string();
        let (_, format) = format::open(entry.path()).map_err(|fault| fault.in_member(&name))?;
        let file_name = entry.file_name().to_string_lossy().to_lowercase();
        if format == Format::Parquet {
            parts.push(Part { path: entry.into_path(), name });
        } else if file_name.starts_with("part") || file_name.ends_with(".parquet") {
            let cause =
                "this part is damaged or not Parquet, and only Parquet is read from a folder";
            return Err(Fault::new(cause).in_member(&name));
        }
    }
    if parts.is_empty() {
        return Err(Fault::new("this folder holds no Parquet files; name the file to read"));
    }
    parts.sort_by_cached_key(|part| (with_padded_numbers(&part.name), part.name.clone()));
    Ok(parts)
}

fn with_padded_numbers(name: &str) -> Vec<u8> {
    const DIGITS: usize = 20;
    let mut padded = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let zeros = if run[0].is_ascii_digit() { DIGITS.saturating_sub(run.len()) } else { 0 };
        padded.extend(std::iter::repeat_n(&b'0', zeros).chain(run));
    }
    padded
}
