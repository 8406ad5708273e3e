//! Delimited text to the columns of a table whose layout is not known in advance.

use std::io::Read;

use super::blocks;
use super::fields::Separator;
use super::preamble::{self, Line};
use crate::Place;
use crate::cell::{is_missing_mark, thousands_mark, unquote};
use crate::column::{Column, Columns, check_cells, spelled_number};
use crate::error::Fault;

pub(crate) fn read(text: impl Read) -> Result<Columns, Fault> {
    let mut blocks = blocks::decoded(text);
    let head = blocks.next().unwrap_or_default();
    let sample = preamble::sample(&head)?;
    let Layout { separator, decimal_mark, names, first_row } = Layout::detect(&sample)?;
    let mut columns: Vec<_> =
        (0..).zip(names).map(|(position, name)| Column::new(position, name)).collect();
    let (mut number, first_block) =
        (sample[first_row].index, head[sample[first_row].offset..].to_vec());
    let (mut starts, mut places) = (Vec::new(), Vec::new());
    for block in std::iter::once(first_block).chain(blocks.by_ref()) {
        for line in blocks::lines(&block).map(|span| &block[span]) {
            number += 1;
            let place = Place::Line(number);
            blocks::check_length(line).map_err(|cause| Fault::new(cause).at(place))?;
            if blocks::is_blank(line) {
                continue;
            }
            places.push(place);
            starts.clear();
            separator.find_starts(line, 0, true, &mut starts);
            let mut fields = starts.windows(2).map(|pair| {
                String::from_utf8_lossy(unquote(
                    &line[pair[0] as usize..pair[1] as usize - separator.len()],
                ))
            });
            for column in &mut columns {
                let field = fields.next().unwrap_or_default();
                let number = spelled_number(&field, decimal_mark);
                if number.is_none() {
                    column.times.push_text(&field);
                }
                column.push(number, || field.into_owned());
            }
            if fields.any(|field| !field.is_empty()) {
                return Err(Fault::new(format!(
                    "this row has more than the {} fields of the first",
                    columns.len()
                ))
                .at(place));
            }
        }
        check_cells(places.len() as u64, columns.len())?;
    }
    blocks.finish().map_err(|error| Fault::from(error).at(Place::Line(number + 1)))?;
    Ok(Columns { columns, places })
}

struct Layout {
    separator: Separator,
    decimal_mark: char,
    names: Vec<String>,
    /// Its place in the sample.
    first_row: usize,
}

impl Layout {
    fn detect(sample: &[Line<'_>]) -> Result<Self, Fault> {
        // The last line of the sample that has a number is a row, whatever stands above the table.
        let separator_of = |line: &Line<'_>| {
            Separator::ALL.into_iter().find(|separator| {
                let fields = separator.split(line.text);
                fields.len() > 1 && fields.iter().any(|field| is_number(field))
            })
        };
        let has_number = |line: &Line<'_>| {
            separator_of(line).is_some() || is_number(&Separator::ALL[0].split(line.text).concat())
        };
        let sample = &sample[..=sample.iter().rposition(has_number).unwrap_or(0)];
        let last = &sample[sample.len() - 1];
        let separator = separator_of(last).unwrap_or(Separator::ALL[0]);
        let lines: Vec<Vec<String>> =
            sample.iter().map(|line| separator.split(line.text)).collect();
        let model = &lines[lines.len() - 1];
        let numeric: Vec<usize> = (0..model.len()).filter(|&at| is_number(&model[at])).collect();
        let is_row = |fields: &Vec<String>| {
            let cells = || numeric.iter().filter_map(|&at| fields.get(at));
            let numbers = cells().filter(|cell| is_number(cell)).count();
            let words = cells().filter(|cell| !is_missing_mark(cell)).count() - numbers;
            numbers > words && !is_column_numbers(fields)
        };
        let mut first_row = lines
            .iter()
            .position(is_row)
            .ok_or_else(|| last.fault("found no row of numbers here or above"))?;
        let has_numbers_as_names = first_row == 0 && heads_an_index(&lines[0][0], &model[0]);
        first_row += usize::from(has_numbers_as_names);

        let width = lines[first_row].len();
        let header = lines[..first_row].iter().rposition(|fields| {
            let names = numeric
                .iter()
                .filter_map(|&at| fields.get(at))
                .filter(|name| !is_missing_mark(name));
            names.count() > 0
                && 2 * fields.iter().filter(|field| !field.is_empty()).count() > numeric.len()
        });
        let mut names = header.map_or(Vec::new(), |header| lines[header].clone());
        // R writes no name above the row names.
        if names.len() + 1 == width && !lines[first_row][width - 1].is_empty() {
            names.insert(0, String::new());
        }
        names.resize(width.max(names.len()), String::new());
        if let Some(header) = header
            .filter(|&header| !has_numbers_as_names && is_damaged_row(&lines[header], &numeric))
        {
            return Err(sample[header].fault(
                "this may be a damaged row; if it is a header, rename the columns that are numbers",
            ));
        }
        let decimal_mark =
            decimal_mark(&lines[first_row..], separator).map_err(|cause| last.fault(cause))?;
        Ok(Self { separator, decimal_mark, names, first_row })
    }
}

fn is_number(field: &str) -> bool {
    ['.', ','].into_iter().any(|mark| spelled_number(field, mark).is_some_and(f64::is_finite))
}

/// Whether `corner` is the name, or the lack of one, above a column of dates or row numbers such as `label`.
fn heads_an_index(corner: &str, label: &str) -> bool {
    let has_digit = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
    let is_name = corner.is_empty() || !is_missing_mark(corner);
    is_name
        && !has_digit(corner)
        && has_digit(label)
        && (!is_number(label) || label.parse::<u64>().is_ok_and(|row| row > 1))
}

/// Whether this is the `0,1,2` that pandas writes above unnamed columns, after any index.
fn is_column_numbers(fields: &[String]) -> bool {
    let after_index = fields.strip_prefix(&[String::new()]).unwrap_or(fields);
    (fields.len() > 2 || after_index.len() < fields.len())
        && preamble::is_column_numbers(after_index)
}

fn is_damaged_row(fields: &[String], numeric: &[usize]) -> bool {
    !is_column_numbers(fields)
        && numeric.iter().filter_map(|&at| fields.get(at)).any(|field| is_number(field))
}

/// The mark between units and decimals, judged by the numbers that only one mark can explain.
fn decimal_mark(rows: &[Vec<String>], separator: Separator) -> Result<char, String> {
    let fields = || rows.iter().flatten();
    let needs = |mark, other| {
        fields().any(|field| {
            spelled_number(field, mark).is_some() && spelled_number(field, other).is_none()
        })
    };
    let ambiguous = fields().find(|field| thousands_mark(field) == Some(','));
    match ambiguous {
        _ if needs('.', ',') => Ok('.'),
        _ if needs(',', '.') => Ok(','),
        Some(number) if separator != Separator::COMMAS => Err(format!(
            "the comma in `{number}` could separate thousands or decimals; write it plainly"
        )),
        _ => Ok('.'),
    }
}
