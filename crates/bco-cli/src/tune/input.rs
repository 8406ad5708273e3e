//! Lines from another program.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, ensure};
use bco_tuner::{Request, Settings};

/// The longest line of input, in bytes: room to name every knob.
pub(super) const LINE_LIMIT: usize = 16 << 20;

/// Some Windows programs begin their output with a byte-order mark.
pub(super) fn content(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}

/// Standard input, for the rounds of one replica.
pub(super) struct Input {
    line: String,
    has_context: bool,
    replica: Option<String>,
}

impl Input {
    pub fn new(settings: &Settings, replica: Option<String>) -> Self {
        Self { line: String::new(), has_context: !settings.context.is_empty(), replica }
    }

    /// The next line that is not blank, unless the input has ended.
    pub fn line(&mut self) -> Result<Option<&str>> {
        loop {
            self.line.clear();
            let mut input = io::stdin().lock().take(LINE_LIMIT as u64 + 1);
            let length = input.read_line(&mut self.line).context("cannot read standard input")?;
            ensure!(length <= LINE_LIMIT, "a line is longer than the limit of {LINE_LIMIT} bytes");
            if length == 0 || !content(&self.line).is_empty() {
                return Ok((length > 0).then(|| content(&self.line)));
            }
        }
    }

    /// The request for the next round. With a context that takes a line, so the input may have ended.
    pub fn request(&mut self) -> Result<Option<Request>> {
        let request = match self.has_context {
            true => self.line()?.map(str::parse).transpose().context("cannot read the context")?,
            false => Some(Request::default()),
        };
        Ok(request.map(|request| Request { replica: self.replica.clone(), ..request }))
    }
}
