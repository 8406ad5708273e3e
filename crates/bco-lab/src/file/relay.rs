//! Passing a trial's rounds on to whatever saves or counts them.

use bco_game::Observer;

use super::outside::OutsideCount;
use crate::{AnyAdversary, Space};

/// Hears what happens in a trial, whatever the type of its decisions.
pub(crate) trait Listener {
    fn wants_rounds(&self) -> bool;
    fn round(&mut self, decision: &[f64], loss: f64);
    fn progress(&mut self, rounds: u64);
}

pub(super) struct Relay<'a, S: Space> {
    listener: &'a mut dyn Listener,
    saves_rounds: bool,
    decision: Vec<f64>,
    pub outside: Option<OutsideCount<S>>,
}

impl<'a, S: Space> Relay<'a, S> {
    pub fn new(listener: &'a mut dyn Listener, outside: Option<OutsideCount<S>>) -> Self {
        Self { saves_rounds: listener.wants_rounds(), listener, decision: Vec::new(), outside }
    }
}

impl<S: Space> Observer<AnyAdversary<S::Decision>> for Relay<'_, S> {
    fn is_watching(&self) -> bool {
        self.saves_rounds || self.outside.is_some()
    }

    fn before_round(&mut self, _: &AnyAdversary<S::Decision>, decision: &S::Decision) {
        if let Some(outside) = &mut self.outside {
            outside.play(decision);
        }
        if self.saves_rounds {
            self.decision.clear();
            S::write(decision, &mut self.decision);
        }
    }

    fn after_round(&mut self, loss: f64) {
        self.listener.round(&self.decision, loss);
    }

    fn progress(&mut self, rounds: u64) {
        if let Some(outside) = &mut self.outside {
            outside.reach_checkpoint();
        }
        self.listener.progress(rounds);
    }
}
