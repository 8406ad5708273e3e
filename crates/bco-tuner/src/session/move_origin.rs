//! The value from which a knob's greatest move is measured.
//!
//! As a rule it is the value last applied. But a system that rounds a knob more coarsely than the
//! greatest move would then never be asked for enough to move it. So while a knob stays put, moves
//! are measured from the value last asked for, unless the knob looks to have been set by hand.

use serde::{Deserialize, Serialize};

use crate::Knob;

/// No rounding is taken to change a value by more than this share of its range.
const GREATEST_ROUNDING: f64 = 0.25;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct MoveOrigin {
    pub value: f64,
    applied: f64,
    /// Whether the knob has ever made a move as small as the greatest move.
    has_moved_finely: bool,
    is_set_by_hand: bool,
}

impl MoveOrigin {
    pub fn new(start: f64) -> Self {
        Self { value: start, applied: start, has_moved_finely: false, is_set_by_hand: false }
    }

    pub fn observe(&mut self, knob: &Knob, asked: f64, applied: f64) {
        let (before, error) = (self.applied, (applied - asked).abs());
        if applied != before {
            let went_astray = self.has_moved_finely && error > (before - asked).abs();
            self.is_set_by_hand = went_astray || error > GREATEST_ROUNDING * (knob.high - knob.low);
            let most = knob.max_move.unwrap_or(f64::INFINITY);
            self.has_moved_finely |=
                error == 0.0 && (applied - before).abs() <= most * (1.0 + 1e-9);
        }
        self.value = if applied == before && !self.is_set_by_hand { asked } else { applied };
        self.applied = applied;
    }
}
