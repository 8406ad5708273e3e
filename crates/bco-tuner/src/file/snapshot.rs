//! What a session has learnt, as bytes. No other module knows of bincode.

use bco_core::{Error, Result};
use bincode::config::standard;

use crate::session::Learnt;
use crate::strategy::Strategy;

/// Changes with the fields of [`Learnt`] other than the strategy.
const LAYOUT: u32 = 1;

pub(super) struct Snapshot {
    pub layout: String,
    pub checksum: i64,
    pub state: Vec<u8>,
}

impl Snapshot {
    pub fn new<S: Strategy>(learnt: &Learnt<S>) -> Result<Self> {
        let state = bincode::serde::encode_to_vec(learnt, standard())
            .map_err(|cause| Error::refused(format!("the state cannot be saved: {cause}")))?;
        Ok(Self { layout: layout::<S>(), checksum: crc32fast::hash(&state).into(), state })
    }

    /// There is none if the snapshot is damaged, or another version or strategy wrote it.
    pub fn learnt<S: Strategy>(&self) -> Option<Learnt<S>> {
        if self.layout != layout::<S>() || self.checksum != i64::from(crc32fast::hash(&self.state))
        {
            return None;
        }
        let (learnt, length) = bincode::serde::decode_from_slice(&self.state, standard()).ok()?;
        (length == self.state.len()).then_some(learnt)
    }
}

fn layout<S: Strategy>() -> String {
    format!("{LAYOUT} {}", S::SNAPSHOT)
}
