//! Delimited text to tables, in parallel.

mod blocks;
pub(crate) mod columns;
mod fields;
mod layout;
mod preamble;
mod rows;
mod words;

use std::io::Read;
use std::ops::ControlFlow;

use rayon::prelude::*;

use self::blocks::Blocks;
use self::layout::Layout;
use crate::error::Fault;
use crate::sink::{Found, Sink};
use crate::workers::WORKERS;
use crate::{Kind, Place};

/// Blocks parsed at once, while as many more are read. More would not stay in the cache.
const BLOCKS_PER_BATCH: usize = 8;

/// Passes the rows of `text` to `sink` in order, until either ends.
pub(crate) fn read(kind: Kind, text: impl Read, sink: &mut Sink<'_>) -> Result<Found, Fault> {
    let (mut blocks, layout, first_rows) = open(kind, text)?;
    let mut lines = layout.preamble_lines;
    let mut batch = vec![first_rows];
    while !batch.is_empty() {
        let mut outcome = Ok(ControlFlow::Continue(()));
        let next = WORKERS.in_place_scope(|scope| {
            scope.spawn(|_| outcome = deliver(&layout, &batch, &mut lines, sink));
            blocks.by_ref().take(BLOCKS_PER_BATCH).collect()
        });
        if outcome?.is_break() {
            return Ok(Found { notes: layout.notes, stopped_early: true, text_bytes: None });
        }
        batch = next;
    }
    let bytes = blocks.finish().map_err(|error| Fault::from(error).at(Place::Line(lines + 1)))?;
    Ok(Found { notes: layout.notes, stopped_early: false, text_bytes: Some(bytes) })
}

/// Checks that `text` begins with rows of `kind`.
pub(crate) fn probe(kind: Kind, text: impl Read) -> Result<(), Fault> {
    let (_, layout, first_rows) = open(kind, text)?;
    let mut lines = layout.preamble_lines;
    deliver(&layout, &[first_rows], &mut lines, &mut |_| ControlFlow::Continue(())).map(drop)
}

/// Whether `text` holds words where rows of `kind`, sound or damaged, would be.
pub(crate) fn is_prose(kind: Kind, text: impl Read) -> bool {
    let head = blocks::decoded(text).next().unwrap_or_default();
    preamble::is_mostly_words(&head) && probe(kind, head.as_slice()).is_err()
}

/// Finds the layout in the first block, and returns that block's rows with it.
fn open(kind: Kind, text: impl Read) -> Result<(Blocks<impl Read>, Layout, Vec<u8>), Fault> {
    let mut blocks = blocks::decoded(text);
    let mut head = blocks.next().unwrap_or_default();
    match Layout::detect(kind, &head) {
        Ok(layout) => {
            head.drain(..layout.preamble_bytes);
            Ok((blocks, layout, head))
        }
        // A damaged archive explains a senseless beginning better than the beginning does.
        Err(fault) => Err(blocks.finish().map_or_else(Fault::from, |_| fault)),
    }
}

/// Parses a batch, and hands over the rows that precede its first bad one.
fn deliver(
    layout: &Layout,
    batch: &[Vec<u8>],
    lines: &mut u64,
    sink: &mut Sink<'_>,
) -> Result<ControlFlow<()>, Fault> {
    let parsed: Vec<_> =
        WORKERS.install(|| batch.par_iter().map(|block| rows::parse(layout, block)).collect());
    for block in parsed {
        if sink(block.table).is_break() {
            return Ok(ControlFlow::Break(()));
        }
        *lines += block.lines;
        if let Some(cause) = block.bad_line {
            return Err(Fault::new(cause).at(Place::Line(*lines + 1)));
        }
    }
    Ok(ControlFlow::Continue(()))
}
