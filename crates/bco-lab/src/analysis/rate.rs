use super::{Estimate, Sample};
use crate::outline::SeriesOutline;

/// The least-squares slope of ln(mean) against ln(rounds), after dividing each mean by ln(rounds)^`log_power`.
///
/// `draws` holds each draw's value at each of `rounds`. The error is that of sampling alone. It comes from
/// linearising the slope in each draw, which allows for the same seeds serving every horizon. There is no
/// slope unless every mean is positive.
pub(super) fn exponent(rounds: &[u64], draws: &[Vec<f64>], log_power: f64) -> Option<Sample> {
    let logs: Vec<f64> = rounds.iter().map(|&rounds| (rounds as f64).ln()).collect();
    let centre = Estimate::of(logs.iter().copied())?.value;
    let spread: f64 = logs.iter().map(|log| (log - centre).powi(2)).sum();

    let (mut slope, mut influences) = (0.0, vec![0.0; draws.len()]);
    for (point, log) in logs.iter().enumerate() {
        let mean = Estimate::of(draws.iter().map(|draw| draw[point]))?.value;
        let weight = (log - centre) / spread;
        slope += weight * (mean / log.max(1.0).powf(log_power)).ln();
        influences
            .iter_mut()
            .zip(draws)
            .for_each(|(influence, draw)| *influence += weight * draw[point] / mean);
    }
    slope.is_finite().then_some(Sample { value: slope, influences })
}

/// The same slope for the bound of a series, if it has one at several horizons.
pub(crate) fn bound_slope(series: &SeriesOutline) -> Option<f64> {
    let values = series.bounds.iter().map(|bound| bound.value).collect();
    Some(exponent(&series.horizons[..series.bounds.len()], &[values], 0.0)?.value)
}

#[cfg(test)]
mod tests {
    use bco_core::Stream;

    use super::*;

    const ROUNDS: [u64; 4] = [100, 1_000, 10_000, 100_000];

    #[test]
    fn an_exact_law_is_recovered_with_its_logarithm_divided_out() {
        let law = |scale: f64| {
            ROUNDS
                .map(|rounds| scale * (rounds as f64).powf(0.7) * (rounds as f64).ln().sqrt())
                .to_vec()
        };
        let fit = exponent(&ROUNDS, &[law(1.0), law(3.0)], 0.5).unwrap().estimate();
        assert!((fit.value - 0.7).abs() < 1e-12 && fit.stderr.unwrap() < 1e-12);
        assert!(exponent(&ROUNDS, &[law(1.0)], 0.0).unwrap().value > 0.75);
        assert_eq!(exponent(&ROUNDS, &[law(-1.0)], 0.0), None);
    }

    #[test]
    fn the_interval_covers_the_true_exponent_about_95_times_in_100() {
        let mut stream = Stream::new(3);
        let mut draw = || {
            ROUNDS.map(|rounds| (rounds as f64).sqrt() * (1.0 + 0.3 * stream.gaussian())).to_vec()
        };
        let covered = (0..1_000).filter(|_| {
            let fit = exponent(&ROUNDS, &Vec::from_iter((0..20).map(|_| draw())), 0.0)
                .unwrap()
                .estimate();
            (fit.value - 0.5).abs() <= fit.margin().unwrap()
        });
        assert!((925..=975).contains(&covered.count()));
    }
}
