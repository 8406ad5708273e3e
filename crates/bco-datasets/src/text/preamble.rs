//! Telling titles, the header and rows apart at the top of a file.

use super::blocks;
use super::fields::Separator;
use crate::cell::CellType;
use crate::error::Fault;
use crate::{Kind, Place};

/// How many non-empty lines are examined.
const SAMPLE_LINES: usize = 100;

/// The fewest fields in a row of either kind.
pub(super) const MIN_FIELDS: usize = 3;

/// A non-empty line of the sample.
pub(super) struct Line<'a> {
    /// The lines and the bytes that come before it.
    pub index: u64,
    pub offset: usize,
    pub text: &'a [u8],
}

impl Line<'_> {
    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::new(cause).at(Place::Line(self.index + 1))
    }
}

/// The first non-empty lines of `head`, of which there is at least one.
pub(super) fn sample(head: &[u8]) -> Result<Vec<Line<'_>>, Fault> {
    let sample: Vec<_> = (blocks::lines(head).zip(0..))
        .map(|(span, index)| Line { index, offset: span.start, text: &head[span] })
        .filter(|line| !blocks::is_blank(line.text))
        .take(SAMPLE_LINES)
        .collect();
    let Some(first) = sample.first() else {
        return Err(Fault::new("the file is empty, or begins with nothing but empty lines"));
    };
    if first.text.contains(&0) {
        let cause = "this is not text, Parquet, gzip, zip or tar; unpack it or export it as CSV";
        return Err(Fault::new(cause));
    }
    // A long line among the rows is refused when its turn comes, since a row limit may stop sooner.
    let above_rows = sample.iter().take_while(|line| row_separator(line.text).is_none());
    for line in above_rows.chain([first]) {
        blocks::check_length(line.text).map_err(|cause| line.fault(cause))?;
    }
    Ok(sample)
}

/// Whether `head` is text in which fewer than half of the first lines look like rows.
pub(super) fn is_mostly_words(head: &[u8]) -> bool {
    sample(head).is_ok_and(|lines| {
        2 * lines.iter().filter(|line| row_separator(line.text).is_some()).count() < lines.len()
    })
}

/// The header, or else the first row.
pub(super) struct Start {
    /// The lines of the sample above it.
    pub titles: usize,
    pub separator: Separator,
    pub is_header: bool,
}

impl Start {
    pub fn find(kind: Kind, sample: &[Line<'_>]) -> Option<Self> {
        let first_row = sample.iter().enumerate().find_map(|(titles, line)| {
            Some(Self { titles, separator: row_separator(line.text)?, is_header: false })
        });
        let above = &sample[..first_row.as_ref().map_or(sample.len(), |row| row.titles)];
        let headers = above.iter().enumerate().filter_map(|(titles, line)| {
            Some(Self { titles, separator: header_separator(kind, line.text)?, is_header: true })
        });
        // A title may list a few of the names, so a line that has them all comes first.
        let is_incomplete = |header: &Self| {
            kind.match_names(&header.separator.split(above[header.titles].text)).is_err()
        };
        headers.min_by_key(is_incomplete).or(first_row)
    }
}

/// Checks the `fields` of a line above rows that have `width` fields and no header.
///
/// It must not be skipped if it may be a row, or a header that puts the columns in another order.
pub(super) fn check_title(kind: Kind, fields: &[String], width: usize) -> Result<(), String> {
    let is_as_wide = fields.len() == width;
    let holds_only_values = |field: &String| {
        Separator::SPACES.split(field.as_bytes()).iter().all(|word| is_value(word))
    };
    if is_as_wide && is_column_numbers(fields) {
        // A fourth would be a timestamp of 3, which no real row has.
        if width == MIN_FIELDS {
            return Err("0, 1, 2 could be a row or column numbers; give the file a header".into());
        }
    } else if fields.iter().any(holds_only_values) {
        return Err("this may be a damaged row; if it is a title, put a header below it".into());
    } else if is_as_wide && count_filled(fields) >= MIN_FIELDS {
        kind.match_names(fields).map_err(|cause| format!("taken as a header, {cause}"))?;
    }
    Ok(())
}

/// The separator under which `line` names columns. A sentence that only mentions some is a title.
fn header_separator(kind: Kind, line: &[u8]) -> Option<Separator> {
    Separator::ALL.into_iter().find(|&separator| {
        let names = separator.split(line);
        let known = kind.count_known(&names);
        known >= 2 && (separator != Separator::SPACES || known == names.len())
    })
}

/// The separator under which `line` looks like a row, valid or not.
fn row_separator(line: &[u8]) -> Option<Separator> {
    let mut splits = Separator::ALL.into_iter().map(|separator| (separator, separator.split(line)));
    let (separator, fields) = splits.find(|(_, fields)| fields.len() >= MIN_FIELDS)?;
    let values = fields.iter().filter(|field| is_value(field)).count();
    (2 * values > count_filled(&fields) && !is_column_numbers(&fields)).then_some(separator)
}

fn count_filled(fields: &[String]) -> usize {
    fields.iter().filter(|field| !field.is_empty()).count()
}

fn is_value(field: &str) -> bool {
    let accepts = |cell_type: CellType| cell_type.accept_text(field.as_bytes()).is_some();
    field.contains(|letter: char| letter.is_ascii_digit())
        && (field.parse::<f64>().is_ok() || accepts(CellType::Hash) || accepts(CellType::Rating))
}

/// Whether this is the `0,1,2,3` that pandas writes above unnamed columns.
pub(super) fn is_column_numbers(fields: &[String]) -> bool {
    fields.iter().enumerate().all(|(position, field)| field.parse() == Ok(position))
}
