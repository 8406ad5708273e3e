use std::io::{self, Cursor, Read};

use super::format::{Format, read_head};
use super::gzip::Gunzip;
use crate::error::Fault;
use crate::sink::{Found, Sink};
use crate::{Kind, text};

/// A file or archive member, without its gzip if it had any.
pub(super) struct Content<'a> {
    pub format: Format,
    pub is_gzip: bool,
    pub bytes: Box<dyn Read + 'a>,
}

impl<'a> Content<'a> {
    pub fn unwrap(stream: impl Read + 'a) -> io::Result<Self> {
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

    pub fn gzip_note(&self) -> Option<String> {
        self.is_gzip.then(|| "gzip".to_owned())
    }

    pub fn into_text(self) -> Result<impl Read, Fault> {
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

    pub fn read(self, kind: Kind, sink: &mut Sink<'_>) -> Result<Found, Fault> {
        let gzip = self.gzip_note();
        Ok(text::read(kind, self.into_text()?, sink)?.inside(gzip))
    }
}
