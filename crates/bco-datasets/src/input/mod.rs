//! Opening a file by its content, whatever its name says.

mod archive;
mod gzip;
mod parquet;

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use self::archive::Archive;
use self::gzip::Gunzip;
pub(crate) use self::parquet::ParquetTables;
use crate::error::Fault;
use crate::sink::{Found, Sink};
use crate::{Kind, Progress, text};

/// Passes the rows of the file, or the folder of Parquet files, at `path` to `sink`.
pub(crate) fn read(
    kind: Kind,
    path: &Path,
    progress: &mut dyn FnMut(Progress),
    sink: &mut Sink<'_>,
) -> Result<Found, Fault> {
    if path.is_dir() {
        return ParquetTables::open(kind, path)?.drain(progress, sink);
    }
    read_file(kind, open(path)?.0, progress, sink)
}

/// Passes the rows of `file`, from its beginning, to `sink`.
pub(crate) fn read_file(
    kind: Kind,
    mut file: File,
    progress: &mut dyn FnMut(Progress),
    sink: &mut Sink<'_>,
) -> Result<Found, Fault> {
    if Format::of_file(&mut file)? == Format::Parquet {
        return ParquetTables::of_file(kind, file)?.drain(progress, sink);
    }
    let mut file = Watched::new(file, progress)?;
    let content = Content::unwrap(&mut file)?;
    let archive = match content.format {
        Format::Zip if !content.is_gzip => Archive::Zip,
        Format::Tar => Archive::Tar,
        _ => return content.read(kind, sink),
    };
    let gzip = content.gzip_note();
    drop(content);
    Ok(archive.read(kind, &mut file, sink)?.inside(gzip))
}

/// Opens a file and tells its outermost format.
pub(crate) fn open(path: &Path) -> Result<(File, Format), Fault> {
    if !path.metadata()?.is_file() {
        return Err(Fault::new("this is a folder, pipe or device, not a file"));
    }
    let mut file = File::open(path)?;
    let format = Format::of_file(&mut file)?;
    Ok((file, format))
}

/// Whether the file at `path` is plain text about something else than rows of `kind`, as a README is.
pub(crate) fn is_prose(kind: Kind, path: &Path) -> bool {
    matches!(open(path), Ok((file, Format::Text)) if text::is_prose(kind, &file))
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
    fn of_file(file: &mut File) -> io::Result<Self> {
        file.rewind()?;
        let head = read_head(&mut *file)?;
        file.rewind().map(|()| Self::of(&head))
    }

    fn of(head: &[u8]) -> Self {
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
fn read_head(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.take(512).read_to_end(&mut head)?;
    Ok(head)
}

/// A file or archive member, without its gzip if it had any.
struct Content<'a> {
    format: Format,
    is_gzip: bool,
    bytes: Box<dyn Read + 'a>,
}

impl<'a> Content<'a> {
    fn unwrap(stream: impl Read + 'a) -> io::Result<Self> {
        let outer = Self::peek(stream, false)?;
        if outer.format == Format::Gzip {
            Self::peek(Gunzip::new(outer.bytes), true)
        } else {
            Ok(outer)
        }
    }

    fn peek(mut stream: impl Read + 'a, is_gzip: bool) -> io::Result<Self> {
        let head = read_head(&mut stream)?;
        Ok(Self {
            format: Format::of(&head),
            is_gzip,
            bytes: Box::new(Cursor::new(head).chain(stream)),
        })
    }

    fn gzip_note(&self) -> Option<String> {
        self.is_gzip.then(|| "gzip".to_owned())
    }

    fn into_text(self) -> Result<impl Read, Fault> {
        match self.format {
            Format::Text => Ok(self.bytes),
            Format::Unsupported(name, remedy) => {
                Err(Fault::new(format!("{name} is not read; {remedy}")))
            }
            _ => Err(Fault::new(
                "an archive or Parquet file inside an archive is not read; unpack the outer one first",
            )),
        }
    }

    fn read(self, kind: Kind, sink: &mut Sink<'_>) -> Result<Found, Fault> {
        let gzip = self.gzip_note();
        Ok(text::read(kind, self.into_text()?, sink)?.inside(gzip))
    }
}

/// A file that reports how far into it the reader is.
pub(crate) struct Watched<'a> {
    file: File,
    position: Progress,
    progress: &'a mut dyn FnMut(Progress),
}

impl<'a> Watched<'a> {
    pub fn new(file: File, progress: &'a mut dyn FnMut(Progress)) -> io::Result<Self> {
        Ok(Self { position: Progress { done: 0, total: file.metadata()?.len() }, file, progress })
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(buffer)?;
        self.position.done += read as u64;
        (self.progress)(self.position);
        Ok(read)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position.done = self.file.seek(target)?;
        Ok(self.position.done)
    }
}
