//! How a reader hands over its rows, and what it reports afterwards.

use std::ops::ControlFlow;

use crate::table::Table;

/// Takes rows in order, and breaks when it wants no more.
pub(crate) type Sink<'a> = dyn FnMut(Table) -> ControlFlow<()> + Send + 'a;

/// What an input turned out to be.
pub(crate) struct Found {
    /// Its wrappings and layout, outermost first.
    pub notes: Vec<String>,
    pub stopped_early: bool,
    /// The size of its text once unpacked, unless it is Parquet.
    #[cfg_attr(not(feature = "fetch"), expect(dead_code))]
    pub text_bytes: Option<u64>,
}

impl Found {
    pub fn inside(mut self, wrapping: Option<String>) -> Self {
        self.notes.splice(..0, wrapping);
        self
    }
}
