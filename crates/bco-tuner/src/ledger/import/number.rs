//! Reads numbers as spreadsheets write them, with a decimal point or comma and grouped digits.

use bco_core::{Error, Result};

/// Signs that only ever group digits.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// Which decimal marks the cells of a table have been seen to use.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Notation {
    has_point: bool,
    has_comma: bool,
}

impl Notation {
    pub fn observe(&mut self, cell: &str) {
        match readings(cell) {
            (Some(_), None) => self.has_point = true,
            (None, Some(_)) => self.has_comma = true,
            _ => {}
        }
    }

    /// A cell such as `1,234` is read as the rest of the table says, and `1.234` is a decimal
    /// unless the table has decimal commas.
    pub fn read(self, cell: &str) -> Result<f64> {
        match (readings(cell), self.has_point, self.has_comma) {
            ((Some(number), None) | (None, Some(number)), ..) => Ok(number),
            ((Some(a), Some(b)), ..) if a == b => Ok(a),
            ((Some(number), _), has_point, false) if has_point || !cell.contains(',') => Ok(number),
            ((_, Some(number)), false, true) => Ok(number),
            ((Some(a), Some(b)), ..) => Err(Error::refused(format!(
                "{cell:?} may be {a} or {b}: save the numbers with a decimal point and no grouping"
            ))),
            _ => Err(Error::refused(format!("{:?} is not a number", format!("{cell:.80}")))),
        }
    }
}

/// The number that a cell is with a decimal point, and with a decimal comma.
fn readings(cell: &str) -> (Option<f64>, Option<f64>) {
    // Only a point with three digits after it can be anything but what Rust reads.
    match (cell.parse().ok(), cell.split_once('.')) {
        (Some(number), None) => (Some(number), Some(number)),
        (Some(number), Some((_, fraction))) if fraction.len() != 3 => (Some(number), None),
        _ => (reading(cell, '.', ','), reading(cell, ',', '.')),
    }
}

fn reading(cell: &str, decimal: char, grouping: char) -> Option<f64> {
    let cell = cell.replace('−', "-");
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((&cell, ""));
    let groups: Vec<&str> =
        whole.split(|sign| sign == grouping || SPACERS.contains(&sign)).collect();
    let first = groups[0].trim_start_matches(['+', '-']);
    let is_digits = |group: &str| group.bytes().all(|sign| sign.is_ascii_digit());
    let is_well_grouped = groups.len() == 1
        || ((1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3 && is_digits(group)));
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{}{point}{fraction}", groups.concat()).parse().ok().filter(|_| is_well_grouped)
}
