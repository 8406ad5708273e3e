//! Cutting a stream into blocks of whole lines, and a block into lines.

use std::io::{self, Read};
use std::ops::Range;

use memchr::{memchr2, memrchr};

/// The longest line that is read. A Criteo row takes about 250 bytes.
const MAX_LINE_BYTES: usize = 64 << 10;

const BLOCK_BYTES: usize = 256 << 10;

/// Blocks that end where a line ends, unless that line is too long to be read anyway.
pub(super) struct Blocks<R> {
    reader: R,
    unfinished_line: Vec<u8>,
    bytes: u64,
    ended: Option<io::Result<()>>,
}

impl<R: Read> Blocks<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, unfinished_line: Vec::new(), bytes: 0, ended: None }
    }

    /// The bytes in all the blocks, or the error that ended them.
    /// It waits until now because the rows before it may be all that is wanted.
    pub fn finish(self) -> io::Result<u64> {
        self.ended.transpose().map(|_| self.bytes)
    }
}

impl<R: Read> Iterator for Blocks<R> {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        if self.ended.is_some() {
            return None;
        }
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        block.append(&mut self.unfinished_line);
        let wanted = BLOCK_BYTES - block.len();
        match self.reader.by_ref().take(wanted as u64).read_to_end(&mut block) {
            Ok(read) if read < wanted => self.ended = Some(Ok(())),
            Ok(_) => {
                let end = end_of_whole_lines(&block)
                    .filter(|end| BLOCK_BYTES - end <= MAX_LINE_BYTES + "\r".len());
                self.unfinished_line = block.split_off(end.unwrap_or(BLOCK_BYTES));
            }
            Err(error) => {
                block.truncate(end_of_whole_lines(&block).unwrap_or(0));
                self.ended = Some(Err(error));
            }
        }
        self.bytes += block.len() as u64;
        Some(block)
    }
}

fn end_of_whole_lines(block: &[u8]) -> Option<usize> {
    // A carriage return in the last byte may be half of a CRLF.
    memrchr(b'\n', block).or_else(|| memrchr(b'\r', block.split_last()?.1)).map(|last| last + 1)
}

/// The lines of `block`, without their LF, CRLF or CR.
pub(super) fn lines(block: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = block.get(start..).filter(|rest| !rest.is_empty())?;
        let line = start..start + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        start = line.end + if block[line.end..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(line)
    })
}

/// Whether a line is empty, or a spreadsheet's empty row of nothing but separators.
pub(super) fn is_blank(line: &[u8]) -> bool {
    line.len() <= MAX_LINE_BYTES
        && line.iter().all(|byte| matches!(byte, b' ' | b'\t' | b',' | b';' | b'|' | b':' | b'"'))
}

pub(super) fn check_length(line: &[u8]) -> Result<(), String> {
    if line.len() > MAX_LINE_BYTES {
        return Err(format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes"));
    }
    Ok(())
}

pub(super) fn decoded(text: impl Read) -> Blocks<impl Read> {
    Blocks::new(
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(text),
    )
}
