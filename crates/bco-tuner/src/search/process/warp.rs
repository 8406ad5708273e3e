//! A monotone change of scale that compresses high values.

use serde::{Deserialize, Serialize};

/// The knee lies at least this many times a round's noise above the origin. Compressing the noise
/// itself would tune the typical loss, where the user pays the mean.
const NOISE_KEPT: f64 = 4.0;

/// It is linear up to `origin`, and logarithmic from about `knee` units above it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Warp {
    pub origin: f64,
    pub unit: f64,
    pub knee: f64,
    least_knee: f64,
    /// The greatest value seen.
    most: f64,
}

impl Default for Warp {
    fn default() -> Self {
        Self { origin: 0.0, unit: 1.0, knee: 1.0, least_knee: 0.0, most: 0.0 }
    }
}

impl Warp {
    /// A warp with its origin among the low `values`, and their spread as its unit. It sorts them.
    pub fn around(values: &mut [f64], noise: f64) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        let Some(last) = values.len().checked_sub(1) else { return Self::default() };
        let quantile = |share: f64| values[(share * last as f64).round() as usize];
        let (origin, most) = (quantile(0.1), values[last]);
        let range = most - values[0];
        let is_usable = |spread: &f64| *spread > 1e-40 * range && spread.is_normal();
        let spreads = [quantile(0.75) - origin, range, origin.abs()];
        let unit = spreads.into_iter().find(is_usable).unwrap_or(1.0);
        Self { origin, unit, knee: 1.0, least_knee: NOISE_KEPT * noise / unit, most }
    }

    pub fn bend_at(&mut self, knee: f64) {
        self.knee = knee.max(self.least_knee);
    }

    pub fn apply(&self, value: f64) -> f64 {
        let above = ((value - self.origin) / self.unit).clamp(-1e60, 1e60);
        if above > 0.0 { self.knee * (above / self.knee).ln_1p() } else { above }
    }

    pub fn invert(&self, warped: f64) -> f64 {
        self.invert_up_to(warped, warped)
    }

    /// The inverse for a prediction. Past the greatest value seen it goes on in a straight line, as
    /// nothing there supports a curve.
    pub fn extrapolate(&self, warped: f64) -> f64 {
        self.invert_up_to(warped, self.apply(self.most))
    }

    fn invert_up_to(&self, warped: f64, last_curved: f64) -> f64 {
        let curved = warped.min(last_curved).max(0.0);
        let growth = (curved / self.knee).exp_m1();
        self.origin + self.unit * (self.knee * growth + (1.0 + growth) * (warped - curved))
    }

    /// The logarithm of the slope, in units, where the result is `warped`.
    pub fn log_slope(&self, warped: f64) -> f64 {
        -warped.max(0.0) / self.knee
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_and_the_slope_belong_to_the_warp() {
        let mut warp = Warp::around(&mut [7.0, 1e4, 3.0, 5.0, 20.0], 0.0);
        warp.bend_at(0.5);
        for value in [-40.0, 3.5, 6.0, 900.0, 9e3] {
            let warped = warp.apply(value);
            assert!((warp.invert(warped) - value).abs() < 1e-9, "{value}");
            let slope = (warp.apply(value + 1e-5) - warped) / 1e-5 * warp.unit;
            assert!((slope.ln() - warp.log_slope(warped)).abs() < 1e-4, "{value}");
        }
    }
}
