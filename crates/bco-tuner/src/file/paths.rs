//! Paths that name one file in one way, and that survive a move of their folder.

use std::io;
use std::iter::zip;
use std::path::{Component, Path, PathBuf};

/// The canonical path of a file that need not exist yet.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
    Ok(folder.canonicalize()?.join(name))
}

pub(super) fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The way from the folder of `file` to `path`, both canonical. On another drive it is `path` itself.
pub(super) fn relative(file: &Path, path: &Path) -> PathBuf {
    let folder = folder(file);
    let shared = zip(folder.components(), path.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.into();
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// The inverse of [`relative`].
pub(super) fn follow(file: &Path, way: &Path) -> PathBuf {
    let mut path = folder(file).to_owned();
    for component in way.components() {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
    }
    path
}
