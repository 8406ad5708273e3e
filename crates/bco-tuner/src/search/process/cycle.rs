//! Finds the period of a cycle in the level.

use std::f64::consts::TAU;
use std::iter::zip;

use super::fit::{STEP, Sweep};
use super::hyperparameters::{Hyperparameters, Name::*, OFF};

/// The periodogram has two frequencies for each row, and a sum of sines and one of cosines for each.
pub(super) const SUMS_PER_ROW: usize = 4;
/// With fewer rows no period is looked for.
const LEAST_ROWS: usize = 12;

/// The nearest frequency whose period is a whole number of rounds, as most real ones are.
fn whole(frequency: f64) -> f64 {
    frequency.recip().round().recip()
}

impl Sweep<'_> {
    /// Tries the period that was hinted and the strongest one in the residuals, and refines the best.
    pub(super) fn fit_cycle(&mut self) {
        if let Some(period) = self.process.period_hint {
            self.attempt_cycle(period.recip(), 0.0);
        }
        if let Some(peak) = self.strongest_frequency() {
            let frequency =
                if (whole(peak) - peak).abs() * self.duration < 0.3 { whole(peak) } else { peak };
            // The periodogram has had many chances to find a peak in noise.
            let is_new = !self.process.hyper.is_on(Cycle);
            self.attempt_cycle(
                frequency,
                if is_new { (self.process.len() as f64).ln() } else { 0.0 },
            );
        }
        if self.process.hyper.is_on(Cycle) && !self.attempt(|hyper| hyper[Cycle] = OFF) {
            self.search(Frequency, 0.03 / self.duration);
            self.search(Frequency, 0.005 / self.duration);
            self.attempt(|hyper| hyper[Frequency] = whole(hyper[Frequency]));
            self.search(Cycle, STEP);
            self.search(CycleSmoothness, STEP);
        }
    }

    /// Tries a cycle in place of the season, and beside it. It must gain `handicap` nats.
    fn attempt_cycle(&mut self, frequency: f64, handicap: f64) {
        let old = self.process.hyper;
        let size = old[Cycle].max(old[Season]).max(self.row_noise() + 0.3);
        let with_season = |season| {
            move |hyper: &mut Hyperparameters| {
                (hyper[Cycle], hyper[Frequency], hyper[Season]) = (size, frequency, season)
            }
        };
        self.cost -= handicap;
        if !(self.attempt(with_season(OFF))
            || (old.is_on(Season) && self.attempt(with_season(old[Season]))))
        {
            self.cost += handicap;
        }
    }

    /// The peak of the periodogram of what the knobs and the context leave unexplained.
    fn strongest_frequency(&mut self) -> Option<f64> {
        let process = &mut *self.process;
        if process.len() < LEAST_ROWS {
            return None;
        }
        // With the season and the cycle counted as noise, the weights are the residuals.
        let hyper = process.hyper;
        process.hyper[Noise] = hyper[Noise].max(hyper[Season]).max(hyper[Cycle]);
        (process.hyper[Season], process.hyper[Cycle]) = (OFF, OFF);
        process.condition_afresh(self.evidence);
        process.posterior.solve_weights();
        process.hyper = hyper;

        // From one and a half cycles in all to one in two rows, with four steps across a peak.
        let (lowest, step) = (1.5 / self.duration, 0.25 / self.duration);
        let mut sums = std::mem::take(&mut process.scratch);
        sums.clear();
        sums.resize(SUMS_PER_ROW * process.len(), 0.0);
        let rows = self.evidence.rows().filter(|&row| process.value(row).count > 0.0);
        for (row, weight) in zip(rows, &*process.posterior.weights) {
            let time = row.summary.time.value - process.frame.first_time;
            let ((mut sine, mut cosine), turn) =
                ((TAU * lowest * time).sin_cos(), (TAU * step * time).sin_cos());
            for sum in sums.chunks_exact_mut(2) {
                sum[0] += weight * sine;
                sum[1] += weight * cosine;
                (sine, cosine) = (sine * turn.1 + cosine * turn.0, cosine * turn.1 - sine * turn.0);
            }
        }
        let powers = sums.chunks_exact(2).map(|sum| sum[0] * sum[0] + sum[1] * sum[1]);
        let frequencies = (0..).map(|index| lowest + step * f64::from(index));
        let peak = zip(frequencies.take_while(|&frequency| frequency <= 0.5), powers)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        process.scratch = sums;
        peak.map(|(frequency, _)| frequency)
    }
}
