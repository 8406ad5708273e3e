//! Arithmetic on sixteen points at once, which the compiler turns into vector instructions.

pub(crate) const LANES: usize = 16;

pub(crate) type Lanes = [f64; LANES];

#[inline(always)]
pub(super) fn lanes(value: impl Fn(usize) -> f64) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (lane, entry) in lanes.iter_mut().enumerate() {
        *entry = value(lane);
    }
    lanes
}

/// The sum of `weights[i]` times `rows[i]`.
#[inline(always)]
pub(super) fn weighted_sum(weights: &[f64], rows: &[Lanes]) -> Lanes {
    // Two sums, so that each addition need not wait for the one before.
    let (mut even, mut odd) = ([0.0; LANES], [0.0; LANES]);
    let (weights, last_weight) = weights.as_chunks::<2>();
    let (pairs, last_row) = rows[..2 * weights.len() + last_weight.len()].as_chunks::<2>();
    for (weights, rows) in weights.iter().zip(pairs) {
        even = lanes(|lane| even[lane] + weights[0] * rows[0][lane]);
        odd = lanes(|lane| odd[lane] + weights[1] * rows[1][lane]);
    }
    if let ([weight], [row]) = (last_weight, last_row) {
        even = lanes(|lane| even[lane] + weight * row[lane]);
    }
    lanes(|lane| even[lane] + odd[lane])
}

/// e⁻ˣ for x ≥ 0, to within 10⁻¹³. The standard library's cannot be vectorised.
#[inline(always)]
pub(super) fn decay(x: f64) -> f64 {
    let x = if x < 40.0 { x } else { 40.0 } / -64.0;
    let mut series = 1.0 / 5040.0;
    for coefficient in [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series * x + coefficient;
    }
    for _ in 0..6 {
        series *= series;
    }
    series
}

/// The Matérn 5/2 correlation at √5 times the distance in length scales.
#[inline(always)]
pub(super) fn matern(distance: f64) -> f64 {
    (1.0 + distance * (1.0 + distance * (1.0 / 3.0))) * decay(distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_is_the_exponential() {
        for step in 0..1000 {
            let x = f64::from(step) / 10.0;
            assert!((decay(x) - (-x).exp()).abs() < 1e-13, "{x}");
        }
    }
}
