//! The font of every figure, and the room that text takes in it.

use std::sync::LazyLock;

use ttf_parser::Face;

pub(crate) const FAMILY: &str = "DejaVu Sans";

pub(crate) fn bytes() -> &'static [u8] {
    dejavu::sans::regular()
}

static FACE: LazyLock<Option<Face<'static>>> = LazyLock::new(|| Face::parse(bytes(), 0).ok());

/// The width of `text` at the font `size`. A character that the font lacks is taken to be square.
pub(crate) fn width(text: &str, size: f64) -> f64 {
    let advance = |letter| {
        let face = FACE.as_ref()?;
        Some(
            f64::from(face.glyph_hor_advance(face.glyph_index(letter)?)?)
                / f64::from(face.units_per_em()),
        )
    };
    size * text.chars().map(|letter| advance(letter).unwrap_or(1.0)).sum::<f64>()
}

/// `text` in lines that are no wider than `room`. A word that is too long for a line is broken, after its `=`
/// if it has one.
pub(crate) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let is_too_long = |word| width(word, size) > room + 1e-6;
    let words = text.split_whitespace().flat_map(|word| {
        let is_broken = is_too_long(word);
        word.split_inclusive(move |letter| is_broken && letter == '=')
    });
    for word in words {
        match lines.last_mut() {
            Some(line) if width(&format!("{line} {word}"), size) <= room + 1e-6 => line.push(' '),
            _ => lines.push(String::new()),
        }
        for letter in word.chars() {
            match lines.last_mut() {
                Some(line)
                    if line.is_empty()
                        || width(&format!("{line}{letter}"), size) <= room + 1e-6 =>
                {
                    line.push(letter)
                }
                _ => lines.push(letter.into()),
            }
        }
    }
    lines
}
