use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Result;
use crate::error::InFile;

/// The CRC-32 of the file at `path`.
pub(crate) fn of_file(path: &Path) -> Result<u32> {
    let (mut file, mut block) = (File::open(path).in_file(path)?, vec![0; 1 << 16]);
    let mut hasher = crc32fast::Hasher::new();
    loop {
        match file.read(&mut block).in_file(path)? {
            0 => return Ok(hasher.finalize()),
            length => hasher.update(&block[..length]),
        }
    }
}
