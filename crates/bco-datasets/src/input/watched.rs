use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use crate::Progress;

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
