//! Writes a page without ever replacing someone else's file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{self, Path};

/// No page is larger, so a larger file need not be read.
const PAGE_LIMIT: u64 = 1 << 28;

/// Writes `page` at `path` in one step.
///
/// The file ends in a comment that holds its checksum. An existing file is replaced only if it is
/// empty or its checksum still holds, and so it is a page that nobody has changed.
pub fn save(page: &str, path: &Path) -> io::Result<()> {
    let path = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => path::absolute(path)?,
        _ => check_replaceable(path).and_then(|()| path.canonicalize())?,
    };
    let open = |path: &Path| File::create_new(path);
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), open)?;
    draft.write_all(page.as_bytes())?;
    draft.write_all(seal(page.as_bytes()).as_bytes())?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(&path).map(drop).map_err(Into::into)
}

fn seal(page: &[u8]) -> String {
    format!("<!-- bco {:08x} -->\n", crc32fast::hash(page))
}

fn check_replaceable(path: &Path) -> io::Result<()> {
    let (old, mut bytes) = (fs::metadata(path)?, Vec::new());
    if old.is_file() && old.len() <= PAGE_LIMIT && !old.permissions().readonly() {
        File::open(path)?.read_to_end(&mut bytes)?;
        let (page, end) = bytes.split_at(bytes.len().saturating_sub(seal(&[]).len()));
        if bytes.is_empty() || end == seal(page).as_bytes() {
            return Ok(());
        }
    }
    let cause = "it is read-only or not a page as bco wrote it, and is never overwritten";
    Err(io::Error::new(ErrorKind::AlreadyExists, cause))
}
