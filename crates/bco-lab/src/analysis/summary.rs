use super::{Estimate, Sample, rate};
use crate::Results;
use crate::outline::{Outline, SeriesOutline};
use crate::results::{Record, SeriesResults};

pub(crate) const EXPONENT: &str = "exponent";
pub(crate) const RAW_EXPONENT: &str = "raw_exponent";
pub(crate) const THEORY_EXPONENT: &str = "theory_exponent";
pub(super) const DIVERGED_RUNS: &str = "diverged_runs";

/// One line of `summary.csv`.
#[derive(Debug, Clone, PartialEq)]
pub struct SummaryRow {
    /// The series' label.
    pub series: String,
    /// What was measured, at the series' longest horizon.
    pub metric: String,
    /// Its mean over the draws that finished.
    pub estimate: Estimate,
}

impl Results {
    /// The final value of every metric of every series.
    pub fn summary(&self) -> Vec<SummaryRow> {
        let rows = self.series().flat_map(|series| {
            let row = move |(metric, sample): (_, Sample)| SummaryRow {
                series: series.outline.label.clone(),
                metric,
                estimate: sample.estimate(),
            };
            measure(&self.outline, series).into_iter().map(row)
        });
        rows.collect()
    }

    /// The final value of one metric of one series.
    pub fn get(&self, series: &str, metric: &str) -> Option<Estimate> {
        self.sample(series, metric).map(|sample| sample.estimate())
    }

    pub(super) fn sample(&self, series: &str, metric: &str) -> Option<Sample> {
        let series = self.series().find(|other| other.outline.label == series)?;
        measure(&self.outline, series)
            .into_iter()
            .find(|(name, _)| name == metric)
            .map(|(_, sample)| sample)
    }
}

/// The metrics that the summary may hold for a series.
pub(super) fn metric_names(series: &SeriesOutline) -> Vec<String> {
    let regrets = series.regrets();
    let mut names = series.metrics.clone();
    names.extend(regrets.iter().map(|regret| format!("{regret}_gap")));
    names.push(DIVERGED_RUNS.to_owned());
    match series.has_rate() {
        true => names.extend([EXPONENT, RAW_EXPONENT].map(String::from)),
        false => names.extend(regrets.iter().map(|regret| format!("{regret}_growth"))),
    }
    if !series.bounds.is_empty() {
        names.push(THEORY_EXPONENT.to_owned());
        names.extend(bound_names(series).map(String::from));
    }
    names
}

/// A formula that no proof covers for these parameters must not pass for a guarantee.
fn bound_names(series: &SeriesOutline) -> [&'static str; 2] {
    match series.has_proved_bound() {
        true => ["regret_bound", "share_of_bound"],
        false => ["unproved_bound", "share_of_unproved_bound"],
    }
}

fn measure(outline: &Outline, series: SeriesResults<'_>) -> Vec<(String, Sample)> {
    let records = series.at_last_horizon();
    let mut rows = Vec::new();
    let mut add = |metric: &str, sample: Option<Sample>| {
        rows.extend(sample.map(|sample| (metric.to_owned(), sample)))
    };
    for (index, metric) in series.outline.metrics.iter().enumerate() {
        add(metric, final_mean(records, index));
        if index < series.outline.regrets().len() {
            add(&format!("{metric}_growth"), late_growth(outline, series, index));
            add(
                &format!("{metric}_gap"),
                Some(largest_gap(records, index)).filter(|&gap| gap > 0.0).map(Sample::exact),
            );
        }
    }

    let bound = series.outline.bounds.last();
    if series.outline.has_rate() {
        let seeds = series.outline.seeds as usize;
        let over_horizons = |draw| {
            series
                .by_horizon()
                .map(|(_, records): (_, &[Record])| records[draw as usize].last(0))
                .collect()
        };
        let draws: Vec<Vec<f64>> = (0..seeds as u64).filter_map(over_horizons).collect();
        add(
            EXPONENT,
            rate::exponent(
                &series.outline.horizons,
                &draws,
                bound.map_or(0.0, |bound| bound.log_power),
            ),
        );
        add(RAW_EXPONENT, rate::exponent(&series.outline.horizons, &draws, 0.0));
    }
    add(THEORY_EXPONENT, bound.map(|bound| Sample::exact(bound.exponent)));
    let [bound_name, share_name] = bound_names(series.outline);
    add(bound_name, bound.map(|bound| Sample::exact(bound.value)));
    add(share_name, share_of_bound(series));
    add(
        DIVERGED_RUNS,
        Some(series.diverged().count() as f64).filter(|&count| count > 0.0).map(Sample::exact),
    );
    rows
}

fn final_mean(records: &[Record], metric: usize) -> Option<Sample> {
    Sample::mean(records.iter().filter_map(|record| record.last(metric)))
}

fn largest_gap(records: &[Record], metric: usize) -> f64 {
    let gaps = records.iter().filter_map(|record| {
        if let Record::Finished { gaps, .. } = record { gaps.get(metric) } else { None }
    });
    gaps.copied().fold(0.0, f64::max)
}

/// The exponent of a regret over the second half of the run: 1 if it grows linearly.
fn late_growth(outline: &Outline, series: SeriesResults<'_>, metric: usize) -> Option<Sample> {
    let checkpoints = outline.checkpoints(*series.outline.horizons.last()?).ok()?;
    let (rounds, horizon) = (checkpoints.rounds(), checkpoints.horizon());
    let middle = rounds.iter().rposition(|&round| round <= horizon / 2)?;
    let ends =
        |record: &Record| Some(vec![*record.curve(metric)?.get(middle)?, record.last(metric)?]);
    rate::exponent(
        &[rounds[middle], horizon],
        &Vec::from_iter(series.at_last_horizon().iter().filter_map(ends)),
        0.0,
    )
}

/// The largest ratio, over the horizons, of the first metric to its bound.
fn share_of_bound(series: SeriesResults<'_>) -> Option<Sample> {
    let shares = series.by_horizon().zip(&series.outline.bounds).map(|((_, records), bound)| {
        let mean = final_mean(records, 0).filter(|_| bound.value > 0.0)?;
        Some(mean.affine(bound.value.recip(), 0.0))
    });
    shares.collect::<Option<Vec<_>>>()?.into_iter().max_by(|a, b| a.value.total_cmp(&b.value))
}
