//! Running statistics of some rounds.

use std::iter::zip;

use serde::{Deserialize, Serialize};

/// A round that gave no ordinary loss.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Event {
    Failure,
    Skip,
    /// A loss far above all the others.
    Spike,
    /// A loss far below all the others.
    Dip,
}

impl Event {
    pub const ALL: [Self; 4] = [Self::Failure, Self::Skip, Self::Spike, Self::Dip];
}

/// A running mean.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Mean {
    pub value: f64,
    pub count: f64,
}

impl Mean {
    pub fn of(value: f64) -> Self {
        if value.is_nan() { Self::default() } else { Self { value, count: 1.0 } }
    }

    pub fn merge(&mut self, other: Self) {
        if other.count > 0.0 {
            self.count += other.count;
            self.value += (other.value - self.value) * (other.count / self.count);
        }
    }

    /// Merges two root mean squares, without the overflow that squaring risks.
    pub fn merge_squares(&mut self, other: Self) {
        let larger = self.value.max(other.value);
        self.count += other.count;
        if larger > 0.0 && other.count > 0.0 {
            let (own, new) = ((self.value / larger).powi(2), (other.value / larger).powi(2));
            self.value = larger * (own + (new - own) * (other.count / self.count)).sqrt();
        }
    }

    pub fn get(self) -> Option<f64> {
        (self.count > 0.0).then_some(self.value)
    }
}

/// Leaves out any NaN.
impl FromIterator<f64> for Mean {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut mean = Self::default();
        values.into_iter().for_each(|value| mean.merge(Self::of(value)));
        mean
    }
}

/// The least and the greatest of some losses.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Extent {
    pub least: f64,
    pub most: f64,
}

impl Default for Extent {
    fn default() -> Self {
        Self { least: f64::MAX, most: f64::MIN }
    }
}

impl Extent {
    pub fn of(loss: f64) -> Self {
        Self { least: loss, most: loss }
    }

    pub fn join(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    pub fn width(self) -> f64 {
        (self.most - self.least).max(0.0)
    }

    /// Whether a loss lies over `fence` widths outside. Nothing does while the width is zero.
    pub fn outlier(self, loss: f64, fence: f64) -> Option<Event> {
        let margin = fence * self.width();
        if margin == 0.0 {
            None
        } else if loss > self.most + margin {
            Some(Event::Spike)
        } else {
            (loss < self.least - margin).then_some(Event::Dip)
        }
    }
}

/// What is kept of some rounds, besides where they were played.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Summary {
    pub replica: usize,
    /// The mean time of the rounds, and their number.
    pub time: Mean,
    /// The ordinary losses.
    pub loss: Mean,
    pub extent: Extent,
    /// By how much they exceed the loss of the round before.
    pub rise: Mean,
    /// The root mean square of that.
    pub jitter: Mean,
    /// For each kind of event, how many there were, and their mean loss.
    pub events: [Mean; 4],
    /// The rounds in which one could have happened, those of the wait included.
    pub trials: f64,
}

impl Summary {
    pub fn merge(&mut self, other: &Self) {
        self.time.merge(other.time);
        self.trials += other.trials;
        self.loss.merge(other.loss);
        self.rise.merge(other.rise);
        self.jitter.merge_squares(other.jitter);
        self.extent = self.extent.join(other.extent);
        zip(&mut self.events, other.events).for_each(|(mean, new)| mean.merge(new));
    }
}
