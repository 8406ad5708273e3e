//! A user's own table of numbers, with a row for each round.

use std::path::Path;

use crate::column::{Column, Columns};
use crate::error::Fault;
use crate::{Result, input};

/// The columns of numbers in a file of delimited text, also inside gzip, or of Parquet.
///
/// A title above the table, empty rows and empty columns are passed over, and the header may be missing. A
/// column of dates or other text is left out. So is one that numbers the rows: it has a name such as `date` or
/// `index`, or is the first and either lacks a name or holds whole numbers that only rise or only fall.
/// A last row of totals is left out too, and rows whose dates run backwards are put in order of time.
///
/// ```
/// use bco_datasets::NumberTable;
///
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, "Losses\n\nday;left;right\n2024-01-01;0,5;1\n2024-01-02;0,25;0\n")?;
/// let table = NumberTable::read(file.path(), None)?;
/// assert_eq!((table.names, table.left_out), (vec!["left".into(), "right".into()], vec!["day".into()]));
/// assert_eq!(table.values, [0.5, 1.0, 0.25, 0.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct NumberTable {
    /// The name of each column. One that has none is called `column N`, counting from 1.
    pub names: Vec<String>,
    /// The rows, one after another. There is at least one, and every number is finite.
    pub values: Vec<f64>,
    /// The names of the columns that were taken for labels of the rows.
    pub left_out: Vec<String>,
    /// What was done to the rows, in words.
    pub notes: Vec<String>,
}

impl NumberTable {
    /// Reads the file at `path`: the columns of these `names`, in that order, or else all that hold numbers.
    ///
    /// # Errors
    ///
    /// [`Error::Read`](crate::Error::Read) names the first cell of those columns that is empty or no number.
    pub fn read(path: impl AsRef<Path>, names: Option<&[String]>) -> Result<Self> {
        let table = input::read_columns(path.as_ref()).and_then(|columns| Self::of(columns, names));
        table.map_err(|fault| fault.in_file(path.as_ref()))
    }

    fn of(
        Columns { mut columns, places }: Columns,
        names: Option<&[String]>,
    ) -> Result<Self, Fault> {
        columns.retain(|column| !column.is_unused());
        let has_headers = columns.iter().any(Column::has_header);
        let is_label = |(place, column): &(usize, &Column)| {
            column.labels_rows(*place == 0 && columns.len() > 1, has_headers)
        };
        let (labels, numbers): (Vec<_>, Vec<_>) = columns.iter().enumerate().partition(is_label);
        let is_newest_first = labels.iter().any(|(_, column)| column.is_newest_first());
        let (kept, left_out): (Vec<&Column>, _) = match names {
            Some(names) => (
                names.iter().map(|name| find(&columns, name)).collect::<Result<_, _>>()?,
                Vec::new(),
            ),
            None => (
                numbers.into_iter().map(|(_, column)| column).collect(),
                labels.into_iter().map(|(_, column)| column.name()).collect(),
            ),
        };
        let mut values = Vec::with_capacity(places.len() * kept.len());
        for (row, &place) in places.iter().enumerate() {
            // Differences of prices begin with a row that has a date and nothing else.
            let is_empty = kept
                .iter()
                .all(|column| column.values[row].is_nan() && column.word_in(row).is_none());
            match kept.iter().find(|column| column.values[row].is_nan()) {
                Some(_) if is_empty => {}
                Some(column) => return Err(column.refusal(row).at(place)),
                None => values.extend(kept.iter().map(|column| column.values[row])),
            }
        }
        if values.is_empty() {
            return Err(Fault::new("the table has no numbers besides the labels of its rows"));
        }
        let empty_rows = places.len() - values.len() / kept.len();
        let mut notes = Vec::from_iter(
            (empty_rows > 0).then(|| format!("rows without numbers left out: {empty_rows}")),
        );
        if ends_in_totals(&values, kept.len()) {
            notes.push("the last row left out as a total".to_owned());
            values.truncate(values.len() - kept.len());
        }
        if is_newest_first {
            notes.push("the rows reversed, since their dates run backwards".to_owned());
            values.reverse();
            values.chunks_exact_mut(kept.len()).for_each(<[f64]>::reverse);
        }
        Ok(Self {
            names: kept.iter().map(|column| column.name()).collect(),
            values,
            left_out,
            notes,
        })
    }
}

/// Whether each number of the last row is the sum of those above it, and one exceeds them all, which chance
/// would seldom give.
fn ends_in_totals(values: &[f64], width: usize) -> bool {
    let (rows, last) = values.split_at(values.len() - width);
    let above = |column: usize| rows.iter().skip(column).step_by(width);
    let is_sum =
        |column| (above(column).sum::<f64>() - last[column]).abs() <= 1e-3 * last[column].abs();
    let stands_out = |column| {
        rows.len() > 3 * width && above(column).all(|value: &f64| value.abs() < last[column].abs())
    };
    (0..width).all(is_sum) && (0..width).any(stands_out)
}

fn find<'a>(columns: &'a [Column], name: &str) -> Result<&'a Column, Fault> {
    let alike =
        || columns.iter().filter(|column| column.name().to_lowercase() == name.to_lowercase());
    let exact: Vec<_> = alike().filter(|column| column.name() == name).collect();
    match if exact.is_empty() { alike().collect() } else { exact }[..] {
        [column] => Ok(column),
        [] => {
            let names: Vec<_> = columns.iter().take(40).map(Column::name).collect();
            Err(Fault::new(format!("there is no column {name:?} among {names:?}")))
        }
        _ => Err(Fault::new(format!("several columns are called {name:?}"))),
    }
}
