//! The columns of a converted file, and the names that they go by elsewhere.

use std::fmt;
use std::sync::LazyLock;

use crate::Click;
use crate::cell::CellType;

/// What the rows of a data set are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// MovieLens rows: `user`, `item`, `rating`, `timestamp`.
    Ratings,
    /// Criteo rows: `label`, `I1` to `I13`, `C1` to `C26`.
    Clicks,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Ratings => "ratings",
            Self::Clicks => "Criteo rows",
        })
    }
}

pub(crate) struct Column {
    pub name: String,
    pub cell_type: CellType,
    /// Accepted spellings, in the form that [`plain_name`] gives.
    aliases: Vec<String>,
}

impl Column {
    fn new(name: &str, cell_type: CellType, aliases: &[&str]) -> Self {
        let aliases = [name].iter().chain(aliases).map(|alias| plain_name(alias)).collect();
        Self { name: name.to_owned(), cell_type, aliases }
    }

    fn numbered(
        letter: char,
        count: usize,
        cell_type: CellType,
        stems: [&str; 2],
    ) -> impl Iterator<Item = Self> {
        (1..=count).map(move |number| {
            let [long, short] = stems.map(|stem| format!("{stem}{number}"));
            Self::new(&format!("{letter}{number}"), cell_type, &[&long, &short])
        })
    }

    fn is_called(&self, name: &str) -> bool {
        self.aliases.contains(&plain_name(name))
    }
}

/// A name without its case, spacing, punctuation and quotes, or the type that RecBole appends.
fn plain_name(name: &str) -> String {
    let is_type = |word: &str| ["token", "float"].contains(&&*word.trim().to_lowercase());
    let name =
        name.rsplit_once(':').filter(|(_, word)| is_type(word)).map_or(name, |(name, _)| name);
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

static RATING_COLUMNS: LazyLock<Vec<Column>> = LazyLock::new(|| {
    vec![
        Column::new("user", CellType::Id, &["user_id", "uid"]),
        Column::new("item", CellType::Id, &["item_id", "iid", "movie", "movie_id"]),
        Column::new("rating", CellType::Rating, &["ratings", "score", "stars"]),
        Column::new("timestamp", CellType::Timestamp, &["time", "ts", "unix_timestamp"]),
    ]
});

static CLICK_COLUMNS: LazyLock<Vec<Column>> = LazyLock::new(|| {
    std::iter::once(Column::new("label", CellType::Label, &["click", "clicked", "target"]))
        .chain(Column::numbered(
            'I',
            Click::INTEGERS,
            CellType::Integer,
            ["integer_feature_", "int_feature_"],
        ))
        .chain(Column::numbered(
            'C',
            Click::CATEGORIES,
            CellType::Hash,
            ["categorical_feature_", "cat_feature_"],
        ))
        .collect()
});

impl Kind {
    pub(crate) fn columns(self) -> &'static [Column] {
        match self {
            Self::Ratings => &RATING_COLUMNS,
            Self::Clicks => &CLICK_COLUMNS,
        }
    }

    /// How many of `names` name a column.
    pub(crate) fn count_known(self, names: &[String]) -> usize {
        names
            .iter()
            .filter(|name| self.columns().iter().any(|column| column.is_called(name)))
            .count()
    }

    /// Whether one of `names` stands for the same column as `name`.
    pub(crate) fn has_column_like(self, names: &[String], name: &str) -> bool {
        let mut meant = self.columns().iter().filter(|column| column.is_called(name));
        meant.any(|column| names.iter().any(|other| column.is_called(other)))
    }

    /// Finds each column among `names`. Only the timestamp may be absent.
    pub(crate) fn match_names(self, names: &[String]) -> Result<Mapping, String> {
        let find = |column: &Column| {
            let mut matches =
                (0..names.len()).filter(|&position| column.is_called(&names[position]));
            match (matches.next(), matches.next()) {
                (Some(first), Some(second)) => Err(format!(
                    "both `{}` and `{}` could be the {} column; rename one",
                    names[first], names[second], column.name
                )),
                (None, _) if column.cell_type == CellType::Label && self.count_known(names) > 0 => {
                    Err(format!("no column is called `label`: {UNLABELLED}"))
                }
                (None, _) if column.cell_type != CellType::Timestamp => {
                    Err(format!("no column is called `{}`, which {self} need", column.name))
                }
                (position, _) => Ok(position),
            }
        };
        let positions: Vec<_> = self.columns().iter().map(find).collect::<Result<_, _>>()?;
        let ignored =
            (0..names.len()).filter(|&at| !positions.contains(&Some(at)) && !names[at].is_empty());
        Ok(Mapping { ignored: ignored.map(|at| names[at].clone()).collect(), positions })
    }
}

pub(crate) const UNLABELLED: &str =
    "the rows are unlabelled, like Kaggle's test.txt, so nothing can learn from them";

/// Where an input keeps each column of its [`Kind`].
pub(crate) struct Mapping {
    pub positions: Vec<Option<usize>>,
    /// The input's other columns.
    pub ignored: Vec<String>,
}

impl Mapping {
    /// Remarks for the summary of a conversion.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let ignored =
            (!self.ignored.is_empty()).then(|| format!("ignoring {}", self.ignored.join(", ")));
        ignored
            .into_iter()
            .chain(self.positions.contains(&None).then(|| "no timestamps".to_owned()))
    }
}
