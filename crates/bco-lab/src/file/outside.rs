//! Counting the plays that lie outside the set.

use std::borrow::Borrow;

use bco_game::Checkpoints;

use crate::Space;

/// Counts over the repeats of one draw, which come one after another.
pub(super) struct OutsideCount<S: Space> {
    set: S,
    /// The latest decision, and whether it lies outside. Asking the set costs a projection.
    latest: Option<(<S::Decision as ToOwned>::Owned, bool)>,
    /// The plays outside between each checkpoint and the one before.
    counts: Vec<u64>,
    next: usize,
}

impl<S: Space> OutsideCount<S> {
    pub fn new(set: &S, checkpoints: &Checkpoints) -> Self {
        Self {
            set: set.clone(),
            latest: None,
            counts: vec![0; checkpoints.rounds().len()],
            next: 0,
        }
    }

    pub fn play(&mut self, decision: &S::Decision) {
        let is_outside = match &mut self.latest {
            Some((latest, is_outside)) if Borrow::<S::Decision>::borrow(latest) == decision => {
                *is_outside
            }
            slot => slot.insert((decision.to_owned(), self.set.excludes(decision))).1,
        };
        self.counts[self.next] += u64::from(is_outside);
    }

    pub fn reach_checkpoint(&mut self) {
        self.next = (self.next + 1) % self.counts.len();
    }

    /// The share of all plays up to each checkpoint.
    pub fn shares(&self, checkpoints: &Checkpoints, repeats: u64) -> Vec<f64> {
        let mut total = 0;
        let share = |(count, &rounds): (&u64, &u64)| {
            total += count;
            total as f64 / (rounds * repeats) as f64
        };
        self.counts.iter().zip(checkpoints.rounds()).map(share).collect()
    }
}
