//! Cutting a line into fields.

use super::words;
use crate::cell::unquote;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Separator {
    bytes: &'static [u8],
    pub name: &'static str,
}

impl Separator {
    /// One space or a run of them.
    pub const SPACES: Self = Self { bytes: b" ", name: "spaces" };

    pub const COMMAS: Self = Self { bytes: b",", name: "commas" };

    /// In order of precedence: commas and spaces also occur inside fields that the others separate.
    pub const ALL: [Self; 6] = [
        Self { bytes: b"\t", name: "tabs" },
        Self { bytes: b"::", name: "`::`" },
        Self { bytes: b";", name: "semicolons" },
        Self { bytes: b"|", name: "`|`" },
        Self::COMMAS,
        Self::SPACES,
    ];

    pub fn len(self) -> usize {
        self.bytes.len()
    }

    /// Appends where each field of `line` starts, and where one more would, counting from `offset`.
    #[inline(always)]
    pub fn find_starts(
        self,
        line: &[u8],
        offset: usize,
        may_have_quotes: bool,
        starts: &mut Vec<u32>,
    ) {
        let shifted = |start: usize| (offset + start) as u32;
        starts.push(shifted(0));
        match *self.bytes {
            [byte] if self != Self::SPACES && !may_have_quotes => {
                let (chunks, tail) = line.as_chunks();
                let mut padded_tail = [0; 64];
                padded_tail[..tail.len()].copy_from_slice(tail);
                for (index, chunk) in chunks.iter().chain([&padded_tail]).enumerate() {
                    starts.extend(
                        words::set_bits(words::matches(byte, chunk))
                            .map(|at| shifted(64 * index + at + 1)),
                    );
                }
            }
            _ => self.for_each_start_outside_quotes(line, |start| starts.push(shifted(start))),
        }
        starts.push(shifted(line.len() + self.len()));
    }

    fn for_each_start_outside_quotes(self, line: &[u8], mut visit: impl FnMut(usize)) {
        let line = if self == Self::SPACES { line.trim_ascii_end() } else { line };
        let (mut at, mut field_is_blank, mut field_is_quoted, mut inside_quotes) =
            (0, true, false, false);
        while let Some(&byte) = line.get(at) {
            let is_padding = field_is_blank && byte == b' ';
            if byte == self.bytes[0]
                && !inside_quotes
                && !is_padding
                && line[at..].starts_with(self.bytes)
            {
                at += self.len();
                visit(at);
                (field_is_blank, field_is_quoted) = (true, false);
                continue;
            }
            // A quote in the middle of a bare field, as in `12" single`, is an ordinary character.
            if byte == b'"' && (field_is_blank || field_is_quoted) {
                (field_is_quoted, inside_quotes) = (true, !inside_quotes);
            }
            field_is_blank = is_padding;
            at += 1;
        }
    }

    /// The fields of `line` as text, without their quotes.
    pub fn split(self, line: &[u8]) -> Vec<String> {
        let mut starts = Vec::new();
        self.find_starts(line, 0, true, &mut starts);
        let fields =
            starts.windows(2).map(|pair| &line[pair[0] as usize..pair[1] as usize - self.len()]);
        fields.map(|field| String::from_utf8_lossy(unquote(field)).into_owned()).collect()
    }
}
