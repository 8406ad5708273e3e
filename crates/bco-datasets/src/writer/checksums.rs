//! Pages with the CRC-32 that Parquet defines, which the `parquet` crate verifies but does not write.

use parquet::column::page::{CompressedPage, PageWriteSpec, PageWriter};
use parquet::errors::{ParquetError, Result};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};

/// In Thrift's compact protocol a field starts with one byte: how far its number lies above the last
/// field's in the high half, and its type in the low half. An integer follows as a zigzag varint.
const NEXT_NUMBER: u8 = 0x10;
const NEXT_INTEGER: u8 = NEXT_NUMBER | 5;

/// A page header begins with the page's type and its two sizes. The checksum is field 4.
const FIELDS_BEFORE_CHECKSUM: usize = 3;

/// Appends pages to a column chunk, and puts a checksum into each header.
pub(super) struct ChecksummedPages<'a>(pub &'a mut Vec<u8>);

impl PageWriter for ChecksummedPages<'_> {
    fn write_page(&mut self, page: CompressedPage) -> Result<PageWriteSpec> {
        let checksum = integer_field(crc32fast::hash(page.data()).cast_signed());
        let mut plain = TrackedWrite::new(Vec::new());
        let mut spec = SerializedPageWriter::new(&mut plain).write_page(page)?;
        let plain = plain.into_inner()?;
        let Some((before, &[next_field, ref after @ ..])) = split_at_checksum(&plain) else {
            return Err(ParquetError::General("a page header has no place for a checksum".into()));
        };
        spec.offset = self.0.len() as u64;
        spec.bytes_written += checksum.len() as u64;
        spec.compressed_size += checksum.len();
        spec.uncompressed_size += checksum.len();
        for bytes in [before, &checksum, &[next_field - NEXT_NUMBER], after] {
            self.0.extend_from_slice(bytes);
        }
        Ok(spec)
    }

    fn close(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Splits a page where its header leaves out field 4.
fn split_at_checksum(page: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut rest = page;
    for _ in 0..FIELDS_BEFORE_CHECKSUM {
        let value = rest.strip_prefix(&[NEXT_INTEGER])?;
        rest = &value[value.iter().position(|&byte| byte < 0x80)? + 1..];
    }
    (*rest.first()? >= 2 * NEXT_NUMBER).then(|| page.split_at(page.len() - rest.len()))
}

fn integer_field(value: i32) -> Vec<u8> {
    let (mut field, mut zigzag) =
        (vec![NEXT_INTEGER], ((value << 1) ^ (value >> 31)).cast_unsigned());
    while zigzag >= 0x80 {
        field.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    field.push(zigzag as u8);
    field
}
