//! Telling a format from its first bytes.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use crate::error::Fault;

/// Opens a file and tells its outermost format.
pub(crate) fn open(path: &Path) -> Result<(File, Format), Fault> {
    if !path.metadata()?.is_file() {
        return Err(Fault::new("this is a folder, pipe or device, not a file"));
    }
    let mut file = File::open(path)?;
    let format = Format::of_file(&mut file)?;
    Ok((file, format))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Gzip,
    Zip,
    Tar,
    Parquet,
    /// What it is, and what to do about it.
    Unsupported(&'static str, &'static str),
    Text,
}

impl Format {
    /// Leaves `file` at its beginning.
    pub(super) fn of_file(file: &mut File) -> io::Result<Self> {
        file.rewind()?;
        let head = read_head(&mut *file)?;
        file.rewind().map(|()| Self::of(&head))
    }

    pub(super) fn of(head: &[u8]) -> Self {
        let packed = |name| Self::Unsupported(name, "unpack it first");
        let foreign = |name| Self::Unsupported(name, "save it as CSV or plain Parquet");
        match head {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [b'P', b'A', b'R', b'1', ..] => Self::Parquet,
            [b'B', b'Z', b'h', ..] => packed("bzip2 compression"),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => packed("xz compression"),
            [0x5d, 0, 0, ..] => packed("LZMA compression"),
            [b'L', b'Z', b'I', b'P', 1, ..] => packed("lzip compression"),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => packed("Zstandard compression"),
            [4, 0x22, 0x4d, 0x18, ..] => packed("LZ4 compression"),
            [0xff, 6, 0, 0, b's', b'N', ..] => packed("Snappy compression"),
            [0x1f, 0x9d, ..] => packed("LZW (.Z) compression"),
            [b'7', b'z', 0xbc, 0xaf, ..] => packed("a 7z archive"),
            [b'R', b'a', b'r', b'!', 0x1a, ..] => packed("a RAR archive"),
            [b'P', b'K', 7, 8, ..] => packed("a zip archive in several files"),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => foreign("an Arrow or Feather file"),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => foreign("an Excel 97 workbook"),
            _ if head.get(257..262) == Some(b"ustar") => Self::Tar,
            _ => Self::Text,
        }
    }
}

/// Enough of a stream to tell its format: one tar block.
pub(super) fn read_head(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.take(512).read_to_end(&mut head)?;
    Ok(head)
}
