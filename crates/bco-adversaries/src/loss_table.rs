use std::sync::Arc;

use bco_core::{LossRange, Result};

use crate::{Adversary, Recording};

/// Recorded losses, with a row for each round and a column for each arm. There is no memory.
///
/// ```
/// use bco_adversaries::{Adversary, LossTable, Recording};
///
/// let mut adversary = LossTable::new(Recording::new(vec![0.1, 0.9, 0.7, 0.3], 2)?.into())?;
/// assert_eq!([0, 1].map(|arm| adversary.play(&arm)), [0.1, 0.3]);
/// assert_eq!(adversary.rounds_left(), Some(0));
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct LossTable {
    table: Arc<Recording>,
    losses: LossRange,
    round: usize,
}

impl LossTable {
    /// Plays `table`. The range of the losses is that of its numbers.
    pub fn new(table: Arc<Recording>) -> Result<Self> {
        let (least, most) = table.extremes();
        // A range must have some width, even if every loss is the same.
        let most = if most > least { most } else { least + least.abs().max(1.0) };
        Ok(Self { losses: LossRange::new(least, most)?, table, round: 0 })
    }
}

impl Adversary for LossTable {
    type Decision = usize;
    no_context!();
    oblivious!();

    #[inline]
    fn play(&mut self, arm: &usize) -> f64 {
        let loss = self.peek(arm);
        self.round += 1;
        loss
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    #[inline]
    fn peek(&self, &arm: &usize) -> f64 {
        self.table.row(self.round).and_then(|row| row.get(arm)).map_or(f64::NAN, |&loss| loss)
    }

    fn rounds_left(&self) -> Option<u64> {
        self.table.rounds_from(self.round)
    }
}
