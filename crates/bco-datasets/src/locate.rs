//! Finding a published data set in a folder of downloads.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::Fault;
use crate::{Dataset, Kind, Result, convert, input, synthetic};

/// Enough for `criteo/CriteoClickLogs/data/day=2015-02-15/part-00079.parquet` and one more folder.
const MAX_DEPTH: usize = 6;

/// The endings of data, which leave out checksums, web pages and unfinished downloads.
const TEXT_EXTENSIONS: [&str; 6] = ["data", "dat", "csv", "tsv", "txt", "inter"];
const PACKED_EXTENSIONS: [&str; 5] = ["gz", "tgz", "tar", "zip", "parquet"];

const STAND_IN_SEED: u64 = 0;

impl Dataset {
    /// Finds this set under `folder`: raw, archived as published, or converted. Nothing is written.
    ///
    /// Files are found by name, since the sets of one kind look alike inside. The published name
    /// beats a looser one, and then the shallowest and alphabetically first file wins. Notes, such as
    /// `ml-100k-README.txt`, are passed over. A folder of Parquet parts counts as a file, and a
    /// missing `folder` holds nothing.
    ///
    /// # Errors
    ///
    /// If `folder` exists but cannot be listed.
    pub fn locate(self, folder: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        let folder = folder.as_ref();
        // The folder's own name may be what tells the set, even when it is given as `.`.
        let root = match folder.read_dir().and_then(|_| folder.canonicalize()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            root => root.map_err(|error| Fault::from(error).in_file(folder))?,
        };
        let patterns = self.patterns();
        let entries = WalkDir::new(folder).max_depth(MAX_DEPTH).follow_links(true).into_iter();
        let visible = entries.filter_entry(|entry| {
            entry.depth() == 0 || !lowercase_name(entry.path()).starts_with('.')
        });
        // Broken links and unreadable subfolders are someone else's files.
        let candidates = visible.flatten().filter_map(|entry| {
            let parent = if entry.depth() == 1 { &root } else { entry.path().parent()? };
            let (parent, name) = (lowercase_name(parent), lowercase_name(entry.path()));
            let (rank, rest) =
                patterns.iter().enumerate().find_map(|(rank, &(folder, file))| {
                    Some((rank, name.strip_prefix(file).filter(|_| parent.starts_with(folder))?))
                })?;
            let is_data = if entry.file_type().is_dir() {
                entry.depth() > 0
                    && (name.ends_with(".parquet") || entry.path().join("_SUCCESS").exists())
            } else {
                entry.file_type().is_file()
                    && name.rsplit_once('.').is_none_or(|(_, ending)| is_extension(ending))
            };
            let is_loose = !rest.split('.').all(|word| word.is_empty() || is_extension(word));
            is_data.then(|| Candidate {
                rank,
                depth: entry.depth(),
                is_loose,
                path: entry.into_path(),
            })
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_unstable();
        // Words under the data's own name are damage, which is reported rather than hidden by a stand-in.
        let found = candidates.iter().find(|candidate| !candidate.is_note(self.kind()));
        let found = found.or_else(|| candidates.iter().find(|candidate| !candidate.is_loose));
        Ok(found.map(|candidate| candidate.path.clone()))
    }

    /// Writes this set, or its first `limit` rows, as Parquet at `output`, and returns the file it
    /// came from.
    ///
    /// Where `folder` does not hold the set, this writes a [`synthetic`] stand-in, always the same
    /// one, and returns `None`. Label the results so, and show [`Dataset::fetch_command`].
    ///
    /// A limit here keeps a huge file from being read to its end, but drops the users and items of
    /// later rows. To keep the whole matrix, give the limit to
    /// [`Ratings::read`](crate::Ratings::read) instead.
    ///
    /// # Errors
    ///
    /// Those of [`Dataset::locate`] and [`convert`]: a damaged file is never passed over for the
    /// stand-in.
    pub fn prepare(
        self,
        folder: impl AsRef<Path>,
        output: impl AsRef<Path>,
        limit: Option<u64>,
    ) -> Result<Option<PathBuf>> {
        let source = self.locate(folder)?;
        match (&source, self.kind()) {
            (Some(source), kind) => drop(convert(kind, source, output, limit, |_| ())?),
            (None, Kind::Ratings) => synthetic::write_ratings(output, limit, STAND_IN_SEED)?,
            (None, Kind::Clicks) => {
                synthetic::write_clicks(output, limit.unwrap_or(synthetic::ROWS), STAND_IN_SEED)?
            }
        }
        Ok(source)
    }

    /// How the names of its folder and file begin, best first.
    fn patterns(self) -> Vec<(&'static str, &'static str)> {
        const KAGGLE: [&str; 5] =
            ["train.txt", "criteo-kaggle", "dac.", "kaggle-display-advertising", "train.parquet"];
        let anywhere =
            |names: &[&'static str]| names.iter().map(|&name| ("", name)).collect::<Vec<_>>();
        match self {
            Self::MovieLens100K => anywhere(&["u.data", "u.parquet", self.name()]),
            Self::CriteoSample => {
                anywhere(&[&["dac_sample", self.name(), "kaggle_train"][..], &KAGGLE].concat())
            }
            Self::CriteoKaggle => anywhere(&KAGGLE),
            Self::CriteoTerabyte => {
                vec![("", self.name()), ("day=", "part-"), ("", "day_"), ("", "terabyte")]
            }
            _ => vec![(self.name(), "ratings."), ("", self.name())],
        }
    }
}

/// A file whose name begins like a set's. The best sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The place of that beginning among the set's patterns.
    rank: usize,
    depth: usize,
    /// Whether more than extensions follows it, as in `ml-20m-youtube.zip`.
    is_loose: bool,
    path: PathBuf,
}

impl Candidate {
    fn is_note(&self, kind: Kind) -> bool {
        let name = lowercase_name(&self.path);
        let is_packed =
            name.rsplit_once('.').is_some_and(|(_, ending)| PACKED_EXTENSIONS.contains(&ending));
        !is_packed && input::is_prose(kind, &self.path)
    }
}

fn is_extension(word: &str) -> bool {
    TEXT_EXTENSIONS.contains(&word) || PACKED_EXTENSIONS.contains(&word)
}

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
