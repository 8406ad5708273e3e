//! Parsing a block of lines into a table.

use std::ops::Range;

use super::layout::{Layout, Shape};
use super::{blocks, words};
use crate::cell::{Cell, CellType, unquote};
use crate::table::Table;
use crate::vectorised::vectorised;

/// Rows are split a batch at a time and then parsed by column, which a batch this short keeps in
/// the L1 cache.
const STRIP_ROWS: usize = u64::BITS as usize;

pub(super) struct Parsed {
    pub table: Table,
    /// The lines that were read, empty ones included.
    pub lines: u64,
    /// What is wrong with the next line, if the block goes on.
    pub bad_line: Option<String>,
}

pub(super) fn parse(layout: &Layout, block: &[u8]) -> Parsed {
    vectorised(
        #[inline(always)]
        || parse_inline(layout, block),
    )
}

#[inline(always)]
fn parse_inline(layout: &Layout, block: &[u8]) -> Parsed {
    let (mut rows, mut lines) = (Vec::new(), 0);
    for line in blocks::lines(block) {
        if !blocks::is_blank(&block[line.clone()]) {
            rows.push((line, lines));
        }
        lines += 1;
    }
    // A good row has a byte for each field, which bounds what a block of bad ones can make us
    // reserve.
    let mut table =
        Table::with_capacity(layout.kind, rows.len().min(block.len() / layout.shape.width));
    let mut batch = RowBatch {
        layout,
        block,
        has_quotes: memchr::memchr(b'"', block).is_some(),
        starts: Vec::new(),
    };
    for batch_rows in rows.chunks(STRIP_ROWS) {
        if let Err(cause) = batch.parse(batch_rows.iter().map(|(line, _)| line.clone()), &mut table)
        {
            return Parsed { lines: rows[table.rows()].1, table, bad_line: Some(cause) };
        }
    }
    Parsed { table, lines, bad_line: None }
}

struct RowBatch<'a> {
    layout: &'a Layout,
    block: &'a [u8],
    has_quotes: bool,
    /// For each row, where its fields start and where one more would.
    starts: Vec<u32>,
}

impl RowBatch<'_> {
    /// Appends the rows before the first bad one.
    #[inline(always)]
    fn parse(
        &mut self,
        lines: impl Iterator<Item = Range<usize>>,
        table: &mut Table,
    ) -> Result<(), String> {
        let Layout { kind, shape: Shape { width, mapping, .. }, .. } = self.layout;
        self.starts.clear();
        let mut outcome = Ok(());
        // `try_for_each` would not be inlined, and so not vectorised.
        for line in lines {
            outcome = self.split(line);
            if outcome.is_err() {
                break;
            }
        }
        let earlier_rows = table.rows();
        let mut rows = self.starts.len() / (width + 1);
        for ((column, &position), cells) in
            kind.columns().iter().zip(&mapping.positions).zip(&mut table.columns)
        {
            cells.resize(earlier_rows + rows, Cell::MISSING);
            let Some(position) = position else { continue };
            let (cell_type, cells) = (column.cell_type, &mut cells[earlier_rows..]);
            // Naming the two common types lets the compiler make a loop for each.
            let parsed = match cell_type {
                CellType::Hash => {
                    self.parse_column(CellType::Hash, position, cells, words::hexadecimal)
                }
                CellType::Integer => {
                    self.parse_column(CellType::Integer, position, cells, words::decimal)
                }
                _ => self.parse_column(cell_type, position, cells, words::decimal),
            };
            if let Err((row, field)) = parsed {
                rows = row;
                outcome = Err(cell_type.refusal(&column.name, &self.block[field]));
            }
        }
        table.truncate(earlier_rows + rows);
        outcome
    }

    /// Adds the fields of `line` to `starts`, if they fit the layout.
    #[inline(always)]
    fn split(&mut self, line: Range<usize>) -> Result<(), String> {
        let Layout { separator, shape: Shape { width, padding, .. }, .. } = self.layout;
        let text = &self.block[line.clone()];
        blocks::check_length(text)?;
        let row_start = self.starts.len();
        separator.find_starts(text, line.start, self.has_quotes, &mut self.starts);
        let row = &self.starts[row_start..];
        let is_filled =
            |&&position: &&usize| !unquote(&self.block[self.field(row, position)]).is_empty();
        let cause = if row.len() != width + 1 {
            let found = row.len() - 1;
            format!(
                "expected {width} fields separated by {}, missing values included, but found {found}",
                separator.name
            )
        } else if let Some(position) = padding.iter().find(is_filled) {
            format!("field {} holds a value, but belongs to no column", position + 1)
        } else {
            return Ok(());
        };
        self.starts.truncate(row_start);
        Err(cause)
    }

    #[inline]
    fn field(&self, row: &[u32], position: usize) -> Range<usize> {
        row[position] as usize..row[position + 1] as usize - self.layout.separator.len()
    }

    /// Fills `cells`, or returns the first row and field that the column refuses.
    ///
    /// Plain and missing values take two loops without branches, the second of which is vectorised.
    #[inline(always)]
    fn parse_column(
        &self,
        cell_type: CellType,
        position: usize,
        cells: &mut [Cell],
        parse_word: impl Fn(u64, u64) -> (u64, bool),
    ) -> Result<(), (usize, Range<usize>)> {
        let (mut words, mut lengths) = ([0; STRIP_ROWS], [0; STRIP_ROWS]);
        let rows = self.starts.chunks_exact(self.layout.shape.width + 1);
        for ((word, length), row) in words.iter_mut().zip(&mut lengths).zip(rows) {
            let field = self.field(row, position);
            // Near the end of the block this gives 0, which sends the field the slow way.
            let bytes = self.block.get(field.start..field.start + 8).and_then(<[u8]>::first_chunk);
            *word = bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes));
            *length = (field.end - field.start) as u64;
        }
        let mut unusual_rows = 0_u64;
        for (row, ((cell, word), length)) in cells.iter_mut().zip(&words).zip(&lengths).enumerate()
        {
            let (value, is_plain) = parse_word(*word, *length);
            let plain = cell_type.accept_integer(value.cast_signed());
            let is_missing = (*length == 0) & cell_type.may_be_missing();
            *cell = if is_missing { Cell::MISSING } else { plain.unwrap_or(Cell::MISSING) };
            unusual_rows |= u64::from(!(is_missing | is_plain & plain.is_some())) << row;
        }
        for row in words::set_bits(unusual_rows) {
            let field = self.field(&self.starts[row * (self.layout.shape.width + 1)..], position);
            cells[row] = cell_type.accept_text(&self.block[field.clone()]).ok_or((row, field))?;
        }
        Ok(())
    }
}
