//! Single values, and what each column accepts.

use std::ops::RangeInclusive;

use arrow_cast::parse::string_to_datetime;
use chrono::Utc;

/// Wide enough for any scale in use, and narrow enough to catch an id or a time in the wrong
/// column.
const MAX_RATING: f64 = 1000.0;

/// Above this a float no longer tells neighbouring integers apart.
const MAX_EXACT_FLOAT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64 - 1.0;

/// March 1973. A smaller time with a fraction is more likely a spreadsheet's count of days.
const LEAST_CLOCK_SECONDS: f64 = 1e8;

/// How R, pandas, spreadsheets and databases write a missing value.
const MISSING_MARKS: [&str; 8] = ["", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"];

/// A value that its column accepted: an integer, a rating's bits, or nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cell(pub i64);

impl Cell {
    pub const MISSING: Self = Self(i64::MIN);

    pub fn from_rating(rating: f64) -> Self {
        // Adding zero turns -0.0, whose bits are those of `MISSING`, into 0.0.
        Self((rating + 0.0).to_bits().cast_signed())
    }

    pub fn rating(self) -> f64 {
        f64::from_bits(self.0.cast_unsigned())
    }

    pub fn integer(self) -> Option<i64> {
        (self != Self::MISSING).then_some(self.0)
    }
}

impl<T: Into<i64>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::MISSING, |value| Self(value.into()))
    }
}

/// The meaning of a column. Each `accept` method gives `None` for a value that does not fit it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CellType {
    Id,
    Rating,
    Timestamp,
    Label,
    Integer,
    Hash,
}

impl CellType {
    pub fn may_be_missing(self) -> bool {
        matches!(self, Self::Timestamp | Self::Integer | Self::Hash)
    }

    fn range(self) -> RangeInclusive<i64> {
        match self {
            Self::Id | Self::Timestamp => -i64::MAX..=i64::MAX,
            Self::Rating => -MAX_RATING as i64..=MAX_RATING as i64,
            Self::Label => 0..=1,
            Self::Integer => i32::MIN.into()..=i32::MAX.into(),
            Self::Hash => 0..=u32::MAX.into(),
        }
    }

    pub fn accept_missing(self) -> Option<Cell> {
        self.may_be_missing().then_some(Cell::MISSING)
    }

    #[inline]
    pub fn accept_integer(self, value: i64) -> Option<Cell> {
        let cell = if self == Self::Rating { Cell::from_rating(value as f64) } else { Cell(value) };
        self.range().contains(&value).then_some(cell)
    }

    pub fn accept_float(self, value: f64) -> Option<Cell> {
        let is_clock_time = self == Self::Timestamp && value >= LEAST_CLOCK_SECONDS;
        let value = if is_clock_time { value.floor() } else { value };
        if value.is_nan() {
            self.accept_missing()
        } else if self == Self::Rating {
            (value.abs() <= MAX_RATING).then(|| Cell::from_rating(value))
        } else if value.fract() == 0.0 && value.abs() <= MAX_EXACT_FLOAT {
            self.accept_integer(value as i64)
        } else {
            None
        }
    }

    pub fn accept_text(self, text: &[u8]) -> Option<Cell> {
        let text = str::from_utf8(unquote(text)).ok()?;
        self.accept_spelled_value(text)
            .or_else(|| self.accept_missing().filter(|_| is_missing_mark(text)))
    }

    fn accept_spelled_value(self, text: &str) -> Option<Cell> {
        if self == Self::Hash {
            // Any other length is a cut-off line, a column in the wrong place, or a spreadsheet's
            // damage.
            let is_hash = text.len() == 8 && !text.starts_with('+');
            return u32::from_str_radix(text, 16)
                .ok()
                .filter(|_| is_hash)
                .map(|hash| Cell(hash.into()));
        }
        if let Ok(integer) = text.parse() {
            return self.accept_integer(integer);
        }
        if self == Self::Timestamp && matches!(text.as_bytes().get(4), Some(b'-' | b'/')) {
            // BigQuery and R name the zone, where ISO 8601 has `Z`.
            let iso = text.strip_suffix(" UTC").unwrap_or(text).replacen('/', "-", 2);
            return string_to_datetime(&Utc, &iso).ok().map(|time| Cell(time.timestamp()));
        }
        match thousands_mark(text) {
            Some(_) if self.is_ambiguous(text) => None,
            Some(mark) if self != Self::Rating => {
                self.accept_integer(text.replace(mark, "").parse().ok()?)
            }
            _ => self
                .accept_float(text.parse().or_else(|_| text.replacen(',', ".", 1).parse()).ok()?),
        }
    }

    /// Whether the one mark in a number such as `1,000` could as well separate decimals as
    /// thousands.
    fn is_ambiguous(self, text: &str) -> bool {
        thousands_mark(text).is_some_and(|mark| {
            text.matches(mark).count() == 1
                && (mark == ',' || (mark == '.' && self != Self::Rating))
        })
    }

    /// Why the column `name` refused `value`.
    pub fn refusal(self, name: &str, value: &[u8]) -> String {
        let value = String::from_utf8_lossy(unquote(value));
        if value.is_empty() {
            return format!("{name} is missing");
        }
        if self.is_ambiguous(&value) {
            return format!(
                "{name} is `{value}`, where the mark could separate thousands or decimals; write it plainly"
            );
        }
        let expected = match self {
            Self::Id => "a whole number of at most 64 bits".to_owned(),
            Self::Rating => format!("a number from -{MAX_RATING} to {MAX_RATING}"),
            Self::Timestamp => {
                "seconds since 1970, or a date such as 1997-12-04 15:55:49".to_owned()
            }
            Self::Label => "0 or 1 (are the rows unlabelled?)".to_owned(),
            Self::Integer => "a whole number of at most 32 bits".to_owned(),
            Self::Hash => "8 hexadecimal digits".to_owned(),
        };
        format!("{name} is `{:.40}`, but should be {expected}", value.escape_debug().to_string())
    }
}

pub(crate) fn is_missing_mark(text: &str) -> bool {
    MISSING_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

/// The mark that a spreadsheet would have put between thousands to write `number`, if it has that
/// form.
pub(crate) fn thousands_mark(number: &str) -> Option<char> {
    let digits = number.strip_prefix('-').unwrap_or(number);
    let mark = digits.chars().find(|letter| !letter.is_ascii_digit())?;
    let (first, rest) = digits.split_once(mark)?;
    let is_group =
        |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped =
        (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.split(mark).all(is_group);
    (is_grouped && (matches!(mark, ',' | '.' | '\'') || mark.is_whitespace())).then_some(mark)
}

/// A field without the spaces and quotes around it.
pub(crate) fn unquote(field: &[u8]) -> &[u8] {
    match field.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner.trim_ascii(),
        bare => bare,
    }
}
