//! Reading components from the tables of a TOML text, with the place of each mistake.

mod part;
mod stack;
mod table;

use std::ops::Range;

pub use part::{Part, Setup, Slot, blame};
pub use stack::{Stack, WithoutCharge};
pub use table::{Node, Table, items};

/// A stretch of the text, in bytes.
pub type Span = Range<usize>;

/// What is wrong with a text, and where. It displays without the place.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Mistake {
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
}

impl Mistake {
    /// The mistake at `span`.
    pub fn new(span: &Span, message: impl ToString) -> Self {
        Self { span: span.clone(), message: message.to_string() }
    }
}
