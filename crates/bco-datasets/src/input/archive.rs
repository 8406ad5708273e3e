//! Choosing and reading the member of a zip or tar archive that holds the rows.

use std::io::{self, Read, Seek};
use std::ops::ControlFlow;

use zip::{CompressionMethod, ZipArchive};

use super::content::Content;
use crate::error::Fault;
use crate::sink::{Found, Sink};
use crate::{Kind, text};

/// How many members an error lists.
const LISTED_MEMBERS: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Archive {
    Zip,
    Tar,
}

impl Archive {
    /// Reads the member with a published name or, failing that, the only one whose content fits.
    ///
    /// Names come first here because MovieLens 100K ships fourteen splits that look just like the
    /// whole.
    pub fn read(
        self,
        kind: Kind,
        mut file: impl Read + Seek,
        sink: &mut Sink<'_>,
    ) -> Result<Found, Fault> {
        let (mut fitting, mut refusals) = (Vec::new(), Vec::new());
        let published = self.read_chosen(kind, &mut file, sink, |name, member| {
            let is_published = published_names(kind).contains(&base_name(name));
            if !is_published {
                match Content::unwrap(member)
                    .map_err(Fault::from)
                    .and_then(|content| text::probe(kind, content.into_text()?))
                {
                    Ok(()) => fitting.push(name.to_owned()),
                    Err(fault) => refusals.push(fault.in_member(name)),
                }
            }
            is_published
        })?;
        let found = match (published, &fitting[..]) {
            (None, [only]) => self.read_chosen(kind, &mut file, sink, |name, _| name == only)?,
            (None, [_, _, ..]) => return Err(several(kind, &fitting)),
            (published, _) => published,
        };
        found.ok_or_else(|| none_fits(kind, refusals))
    }

    /// Reads the one member that `choose` takes, which it must leave unread.
    fn read_chosen(
        self,
        kind: Kind,
        file: impl Read + Seek,
        sink: &mut Sink<'_>,
        mut choose: impl FnMut(&str, &mut dyn Read) -> bool,
    ) -> Result<Option<Found>, Fault> {
        let mut chosen: Option<(String, Found)> = None;
        self.for_each_member(file, &mut |name, member| {
            // macOS adds a `._` companion to each file that it archives.
            if base_name(name).starts_with('.') || !choose(name, member) {
                return Ok(ControlFlow::Continue(()));
            }
            if let Some((earlier, _)) = chosen.take() {
                return Err(several(kind, &[earlier, name.to_owned()]));
            }
            let found = Content::unwrap(member)
                .map_err(Fault::from)
                .and_then(|content| content.read(kind, sink));
            let (_, found) =
                chosen.insert((name.to_owned(), found.map_err(|fault| fault.in_member(name))?));
            Ok(if found.stopped_early { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        let format = match self {
            Self::Zip => "zip",
            Self::Tar => "tar",
        };
        Ok(chosen.map(|(name, found)| found.inside(Some(format!("{format} member {name}")))))
    }

    fn for_each_member(
        self,
        mut file: impl Read + Seek,
        visit: &mut Visitor<'_>,
    ) -> Result<(), Fault> {
        file.rewind()?;
        match self {
            Self::Zip => for_each_zip_member(file, visit),
            Self::Tar => for_each_tar_member(Content::unwrap(file)?.bytes, visit),
        }
    }
}

type Visitor<'a> = dyn FnMut(&str, &mut dyn Read) -> Result<ControlFlow<()>, Fault> + 'a;

fn for_each_zip_member(file: impl Read + Seek, visit: &mut Visitor<'_>) -> Result<(), Fault> {
    let mut archive = ZipArchive::new(file)?;
    for index in 0..archive.len() {
        let listed = archive.by_index_raw(index)?;
        let (name, is_file) = (listed.name()?.into_owned(), listed.is_file());
        let unsupported = why_unsupported(listed.compression(), listed.encrypted());
        drop(listed);
        if name == "xl/workbook.xml" {
            return Err(Fault::new("this is an Excel workbook; save the sheet as CSV first"));
        }
        let mut member: Box<dyn Read> = match unsupported {
            Some(what) => Box::new(Unsupported(what)),
            None => Box::new(archive.by_index(index)?),
        };
        if is_file && visit(&name, &mut member)?.is_break() {
            break;
        }
    }
    Ok(())
}

fn why_unsupported(method: CompressionMethod, is_encrypted: bool) -> Option<String> {
    if is_encrypted {
        return Some("a member with a password".to_owned());
    }
    (!zip::SUPPORTED_COMPRESSION_METHODS.contains(&method)).then(|| format!("{method} compression"))
}

/// A member that cannot be unpacked, which matters only if it is the one that is wanted.
struct Unsupported(String);

impl Read for Unsupported {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        let cause = format!("{} is not read; unpack it first", self.0);
        Err(io::Error::new(io::ErrorKind::Unsupported, cause))
    }
}

fn for_each_tar_member(stream: impl Read, visit: &mut Visitor<'_>) -> Result<(), Fault> {
    let mut archive = tar::Archive::new(stream);
    for entry in archive.entries()? {
        let entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let (is_file, size) = (entry.header().entry_type().is_file(), entry.size());
        if is_file && visit(&name, &mut Whole(entry.take(size)))?.is_break() {
            return Ok(());
        }
    }
    // The gzip checksum comes after the end of the tar.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(())
}

/// A member that fails if it ends before its declared size, where `tar` would only stop.
struct Whole<R>(io::Take<R>);

impl<R: Read> Read for Whole<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if self.0.limit() > 0 && !buffer.is_empty() => {
                Err(io::ErrorKind::UnexpectedEof.into())
            }
            read => Ok(read),
        }
    }
}

fn published_names(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Ratings => &["u.data", "ratings.dat", "ratings.csv"],
        Kind::Clicks => &["train.txt", "dac_sample.txt"],
    }
}

fn base_name(member: &str) -> &str {
    member.rsplit(['/', '\\']).next().unwrap_or(member)
}

fn several(kind: Kind, names: &[String]) -> Fault {
    let listed = names[..names.len().min(LISTED_MEMBERS)].join(", ");
    Fault::new(format!(
        "several members hold {kind}, among them {listed}; unpack the one that you want"
    ))
}

fn none_fits(kind: Kind, mut refusals: Vec<Fault>) -> Fault {
    if refusals.len() == 1 {
        return refusals.remove(0);
    }
    let reasons = refusals.iter().take(LISTED_MEMBERS).map(|fault| format!("; {fault}"));
    Fault::new(format!("no member of the archive holds {kind}{}", reasons.collect::<String>()))
}
