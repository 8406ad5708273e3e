//! One column of a user's table, and whether it holds numbers or labels the rows.

use crate::Place;
use crate::cell::{is_missing_mark, thousands_mark};
use crate::error::Fault;
use crate::time_order::TimeOrder;

/// The most cells of a [`NumberTable`](crate::NumberTable), which is held in memory.
pub const CELL_LIMIT: u64 = 200_000_000;

/// What a column that numbers or dates the rows is called, in lower case and without punctuation.
const INDEX_NAMES: [&str; 22] = [
    "t",
    "i",
    "n",
    "id",
    "idx",
    "index",
    "row",
    "round",
    "step",
    "period",
    "time",
    "timestamp",
    "date",
    "datetime",
    "day",
    "week",
    "month",
    "year",
    "hour",
    "unnamed0",
    "level0",
    "indexlevel0",
];

/// So many whole numbers that count up by one, or that only rise or only fall, are no losses or prices.
const LEAST_COUNTED: usize = 5;
const LEAST_MONOTONE: usize = 8;

/// A table as it was read, with the place of each row in its file.
pub(crate) struct Columns {
    pub columns: Vec<Column>,
    pub places: Vec<Place>,
}

pub(crate) fn check_cells(rows: u64, columns: usize) -> Result<(), Fault> {
    match rows.saturating_mul(columns as u64) <= CELL_LIMIT {
        true => Ok(()),
        false => {
            Err(Fault::new(format!("the table has more than the limit of {CELL_LIMIT} cells")))
        }
    }
}

pub(crate) struct Column {
    /// Its place in the file, from 0, and its header, which may be empty.
    position: usize,
    header: String,
    /// NaN where a cell is no number.
    pub values: Vec<f64>,
    /// The row and text of the first cell that is neither a number nor missing.
    first_word: Option<(usize, String)>,
    pub times: TimeOrder,
}

impl Column {
    pub fn new(position: usize, header: String) -> Self {
        Self { position, header, values: Vec::new(), first_word: None, times: TimeOrder::default() }
    }

    pub fn name(&self) -> String {
        if self.header.is_empty() {
            format!("column {}", self.position + 1)
        } else {
            self.header.clone()
        }
    }

    /// Adds a cell that has this `number`, if any. Its `text` may be asked for if it has none.
    #[inline]
    pub fn push(&mut self, number: Option<f64>, text: impl FnOnce() -> String) {
        let number = number.filter(|number| number.is_finite());
        if number.is_none() && self.first_word.is_none() {
            self.first_word =
                Some((self.values.len(), text())).filter(|(_, text)| !is_missing_mark(text));
        }
        self.values.push(number.unwrap_or(f64::NAN));
    }

    fn has_numbers(&self) -> bool {
        self.values.iter().any(|value| !value.is_nan())
    }

    /// Whether it is only a spreadsheet's margin.
    pub fn is_unused(&self) -> bool {
        self.header.is_empty() && self.first_word.is_none() && !self.has_numbers()
    }

    /// Its header in lower case, without punctuation.
    fn key(&self) -> String {
        self.header.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
    }

    fn steps(&self) -> impl Iterator<Item = f64> {
        self.values.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| !step.is_nan())
    }

    /// Whether it numbers, dates or names the rows of a table in which other columns may have headers.
    pub fn labels_rows(&self, is_first: bool, has_headers: bool) -> bool {
        if !self.has_numbers() {
            let is_text = self.first_word.as_ref().is_some_and(|(_, word)| !may_be_an_amount(word));
            return is_text || INDEX_NAMES.contains(&self.key().as_str());
        }
        let (key, rows) = (self.key(), self.values.len());
        let is_whole = self.values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
        let is_monotone =
            self.steps().all(|step| step > 0.0) || self.steps().all(|step| step < 0.0);
        // pandas stores an index last, and a table that it has read and saved again has two.
        let is_named_so = INDEX_NAMES.contains(&key.as_str()) && (is_first || key.len() > 3);
        let counts = rows >= LEAST_COUNTED && self.steps().all(|step| step == 1.0);
        let is_sequence = is_whole && (counts || (is_monotone && rows >= LEAST_MONOTONE));
        (is_named_so && (is_whole || is_monotone))
            || (is_first && (is_sequence || (has_headers && self.header.is_empty())))
    }

    pub fn has_header(&self) -> bool {
        !self.header.is_empty()
    }

    /// For a label of the rows: whether it is a time that runs backwards.
    pub fn is_newest_first(&self) -> bool {
        // Years, and dates or seconds since 1970 in one number. A mere index says nothing of time.
        let least = if self.key() == "year" { 0.0 } else { 1e7 };
        let is_number = self.values.len() > 1 && self.values.iter().all(|&value| value >= least);
        self.times.is_newest_first() || (is_number && self.steps().all(|step| step < 0.0))
    }

    /// The text in `row`, if that is the first that is no number.
    pub fn word_in(&self, row: usize) -> Option<&str> {
        self.first_word.as_ref().filter(|(first, _)| *first == row).map(|(_, word)| word.as_str())
    }

    /// Why the cell in `row` cannot be read.
    pub fn refusal(&self, row: usize) -> Fault {
        let name = format!("{:.40}", self.name());
        Fault::new(match self.word_in(row) {
            Some(word) => format!(
                "{name:?} is {:?}, which is not a plain, finite number",
                format!("{word:.40}")
            ),
            None => format!("{name:?} has no value; fill it in, or leave the column out"),
        })
    }
}

/// Whether `text` is a number in a form that is not read, such as `$1.50`, so that its column must not be dropped.
fn may_be_an_amount(text: &str) -> bool {
    let digits = text.trim_matches(|letter: char| !letter.is_alphanumeric());
    digits.starts_with(|letter: char| letter.is_ascii_digit())
        && digits.chars().all(|letter| letter.is_ascii_digit() || ".,' ".contains(letter))
        && (digits.matches('.').count() <= 1 || digits.contains(','))
}

/// The number that `text` spells, where the mark between units and decimals is `decimal_mark`. It may have
/// marks between thousands, or a percent sign.
#[inline]
pub(crate) fn spelled_number(text: &str, decimal_mark: char) -> Option<f64> {
    if decimal_mark == '.'
        && let Ok(number) = text.parse()
    {
        return Some(number);
    }
    if let Some(percent) = text.strip_suffix('%').filter(|percent| !percent.contains('%')) {
        return spelled_number(percent.trim_end(), decimal_mark).map(|number| number / 100.0);
    }
    let (units, decimals) = text.split_once(decimal_mark).unwrap_or((text, ""));
    let units = thousands_mark(units).map_or(units.to_owned(), |mark| units.replace(mark, ""));
    if decimals.is_empty() && !units.contains('.') { units } else { format!("{units}.{decimals}") }
        .parse()
        .ok()
}
