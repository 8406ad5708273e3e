//! Gzip as the `gzip` program reads it.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

const BUFFER_BYTES: usize = 32 << 10;

/// Every member of a gzip stream in turn. Unlike flate2's `MultiGzDecoder` it passes over the zeros
/// with which tar programs fill their last block.
pub(super) struct Gunzip<R>(Option<GzDecoder<BufReader<R>>>);

impl<R: Read> Gunzip<R> {
    pub fn new(stream: R) -> Self {
        Self(Some(GzDecoder::new(BufReader::with_capacity(BUFFER_BYTES, stream))))
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let read = member.read(buffer)?;
            if read > 0 || buffer.is_empty() {
                return Ok(read);
            }
            let goes_on = has_another_member(member.get_mut())?;
            self.0 =
                self.0.take().filter(|_| goes_on).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}

/// Whether anything but padding follows. Zeros before more data stand where a member was lost.
fn has_another_member(rest: &mut impl BufRead) -> io::Result<bool> {
    if rest.fill_buf()?.first().is_some_and(|&byte| byte != 0) {
        return Ok(true);
    }
    match rest.bytes().find(|byte| !matches!(byte, Ok(0))).transpose()? {
        Some(_) => Err(io::Error::other("zeros stand between its members")),
        None => Ok(false),
    }
}
