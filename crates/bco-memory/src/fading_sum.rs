use bco_core::{Result, check, vector};

/// The sum of `ratioᵏ · value(t − k)` over a window, or over all time, in amortised O(1) a round.
///
/// Nothing is ever subtracted, so a large value leaves no rounding error behind once it has left the
/// window, and a sum of non-negative values is never negative.
#[derive(Debug, Clone)]
pub struct FadingSum {
    ratio: f64,
    /// The sum over the values since the last turnover.
    recent: f64,
    /// Before `position`, the values since the last turnover. From it on, what the values before the
    /// turnover will contribute to each coming round. Empty when there is no window.
    slots: Vec<f64>,
    position: usize,
}

impl FadingSum {
    /// An empty sum.
    pub fn new(ratio: f64, window: Option<usize>) -> Result<Self> {
        let slots = vec![0.0; window.map_or(Ok(0), check::window)?];
        Ok(Self { ratio: check::fraction("ratio", ratio)?, recent: 0.0, slots, position: 0 })
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(self.slots.as_slice())
    }

    /// Takes this round's value and returns the sum.
    #[inline]
    pub fn push(&mut self, value: f64) -> f64 {
        self.recent = value + self.ratio * self.recent;
        let Some(slot) = self.slots.get_mut(self.position) else { return self.recent };
        let sum = self.recent + std::mem::replace(slot, value);
        self.position += 1;
        if self.position == self.slots.len() {
            self.turn_over();
        }
        sum
    }

    /// What [`push`](Self::push) would return, without taking the value.
    #[inline]
    pub fn peek(&self, value: f64) -> f64 {
        value + self.ratio * self.recent + self.slots.get(self.position).unwrap_or(&0.0)
    }

    /// Takes `value` once for each entry of `sums`, and writes the sum after each round.
    #[inline]
    pub fn push_repeated(&mut self, value: f64, sums: &mut [f64]) {
        if !self.slots.is_empty() {
            return sums.fill_with(|| self.push(value));
        }
        // The sum soon stops changing, and the rest is then a fill rather than a chain.
        let (mut recent, mut written) = (self.recent, 0);
        for four in sums.as_chunks_mut::<4>().0 {
            for sum in &mut *four {
                recent = value + self.ratio * recent;
                *sum = recent;
            }
            written += 4;
            if four[2] == four[3] {
                self.recent = recent;
                return vector::map(&mut sums[written..], move |_| recent);
            }
        }
        self.recent = recent;
        sums[written..].fill_with(|| self.push(value));
    }

    fn turn_over(&mut self) {
        // Slot i becomes the sum of the values after it, as weighted i + 1 rounds from now.
        let (mut later, mut weight) = (0.0, 1.0);
        for slot in self.slots.iter_mut().rev() {
            let value = std::mem::replace(slot, later);
            later += weight * value;
            weight = flush(weight * self.ratio);
        }
        let mut weight = 1.0;
        for slot in &mut self.slots {
            weight = flush(weight * self.ratio);
            *slot *= weight;
        }
        (self.recent, self.position) = (0.0, 0);
    }
}

/// Subnormal weights add nothing and are slow to multiply.
fn flush(weight: f64) -> f64 {
    if weight < f64::MIN_POSITIVE { 0.0 } else { weight }
}
