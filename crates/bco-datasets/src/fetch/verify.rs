//! Checking a file against what is known of it.

use std::fmt;
use std::fs::File;
use std::io::{self, Seek};
use std::ops::{ControlFlow, RangeInclusive};

use sha2::{Digest, Sha256};

use crate::input::{self, Watched};
use crate::{Kind, Progress};

const SHA256_DIGITS: usize = 64;

/// What is known of a file. It displays as what a match proves.
///
/// Without a whole checksum, every row is read too, which checks an archive's own CRC.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expected {
    /// The sizes that it may have.
    pub bytes: RangeInclusive<u64>,
    /// Its SHA-256 in lower-case hexadecimal, or as much of the beginning as is known.
    pub sha256: String,
    /// Its rows, checked only without a whole checksum.
    pub rows: Option<u64>,
    /// The size of its text once unpacked, checked only without a whole checksum.
    pub text_bytes: Option<u64>,
}

impl Expected {
    /// It takes an open file because on Windows and SMB only the handle that holds a lock may read.
    pub(super) fn check(
        &self,
        kind: Kind,
        file: &File,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<(), String> {
        let bytes = file.metadata().map_err(|error| error.to_string())?.len();
        if !self.bytes.contains(&bytes) {
            let (least, most) = self.bytes.clone().into_inner();
            let sizes = if least == most { most.to_string() } else { format!("{least} to {most}") };
            return Err(format!("its size in bytes is {bytes}, not {sizes}"));
        }
        let sha256 = digest(file, progress).map_err(|error| error.to_string())?;
        compare(
            "SHA-256",
            Some(self.sha256.as_str()),
            sha256.get(..self.sha256.len()).unwrap_or(&sha256),
        )?;
        if self.sha256.len() == SHA256_DIGITS {
            return Ok(());
        }
        let mut rows = 0;
        let file = file.try_clone().map_err(|error| error.to_string())?;
        let found = input::read_file(kind, file, progress, &mut |table| {
            rows += table.rows() as u64;
            ControlFlow::Continue(())
        });
        let text_bytes = found.map_err(|fault| fault.to_string())?.text_bytes;
        compare("number of rows", self.rows, rows)?;
        compare("unpacked size in bytes", self.text_bytes, text_bytes.unwrap_or(bytes))
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sha256.len() {
            SHA256_DIGITS => write!(formatter, "its size and SHA-256 match"),
            0 => write!(
                formatter,
                "no checksum is published, so only its sizes and rows were checked"
            ),
            known => write!(
                formatter,
                "only the first {known} digits of its SHA-256 are known; they match, and every row reads"
            ),
        }
    }
}

fn digest(mut file: &File, progress: &mut dyn FnMut(Progress)) -> io::Result<String> {
    let mut hasher = Sha256::new();
    file.rewind()?;
    io::copy(&mut Watched::new(file.try_clone()?, progress)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

fn compare<T: PartialEq + fmt::Display>(
    what: &str,
    expected: Option<T>,
    found: T,
) -> Result<(), String> {
    match expected {
        Some(expected) if expected != found => {
            Err(format!("its {what} is {found}, not {expected}"))
        }
        _ => Ok(()),
    }
}
