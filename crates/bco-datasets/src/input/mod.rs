//! Opening a file by its content, whatever its name says.

mod archive;
mod content;
mod format;
mod gzip;
mod parquet;
mod watched;

use std::fs::File;
use std::path::Path;

use self::archive::Archive;
use self::content::Content;
use self::format::Format;
pub(crate) use self::format::open;
pub(crate) use self::parquet::ParquetTables;
pub(crate) use self::watched::Watched;
use crate::column::Columns;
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

/// The columns of the text or Parquet file at `path`, whatever they mean.
pub(crate) fn read_columns(path: &Path) -> Result<Columns, Fault> {
    match open(path)? {
        (file, Format::Parquet) => parquet::columns::read(file),
        (_, Format::Zip | Format::Tar) => Err(Fault::new(
            "an archive or an Excel workbook is not read as a table; save it as CSV or Parquet",
        )),
        (file, _) => text::columns::read(Content::unwrap(file)?.into_text()?),
    }
}

/// Whether the file at `path` is plain text about something else than rows of `kind`, as a README is.
pub(crate) fn is_prose(kind: Kind, path: &Path) -> bool {
    matches!(open(path), Ok((file, Format::Text)) if text::is_prose(kind, &file))
}
