/// The threshold c for which Σ max(vᵢ − c, 0) equals `total`, which must be positive.
///
/// Michelot's method: each pass sets the threshold as if the entries above the last threshold were the support.
/// The threshold only rises, so it ends when the support stops shrinking, in practice after a few passes.
/// It needs no sorting and no scratch space.
#[derive(Debug, Clone, Copy)]
pub(super) struct Threshold {
    /// Entries are measured from the largest, so that a huge one does not swallow `total`.
    largest: f64,
    below_largest: f64,
}

impl Threshold {
    /// The threshold for the entries `size(value)`.
    #[inline(always)]
    pub(super) fn find(values: &[f64], size: impl Fn(f64) -> f64, total: f64) -> Self {
        let largest = values.iter().map(|&value| size(value)).fold(f64::NEG_INFINITY, f64::max);
        let mut threshold = -total;
        let mut support = f64::INFINITY;
        loop {
            let over_support = |term: fn(f64) -> f64| {
                crate::vector::sum_by(values, values, |value, _| {
                    let entry = size(value) - largest;
                    if entry > threshold { term(entry) } else { 0.0 }
                })
            };
            let count = over_support(|_| 1.0);
            if count >= support || count == 0.0 {
                return Self { largest, below_largest: threshold };
            }
            (threshold, support) = ((over_support(|entry| entry) - total) / count, count);
        }
    }

    /// How far `entry` rises above the threshold.
    #[inline(always)]
    pub(super) fn excess(self, entry: f64) -> f64 {
        ((entry - self.largest) - self.below_largest).max(0.0)
    }
}
