use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, StringArray, UInt64Array};
use bco_datasets::Draft;

use super::{Output, OutputFolder, ParquetFile};
use crate::analysis::{self, Curve, SummaryRow};
use crate::error::InFile;
use crate::results::Record;
use crate::{Result, Results};

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text.
fn text_cell(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

type Csv = csv::Writer<Draft>;

type Rows = fn(&Results, &mut Csv) -> csv::Result<()>;

/// Each table's name, header and rows.
pub(super) const FILES: [(&str, &str, Rows); 3] = [
    ("summary.csv", "experiment,series,metric,value,stderr", summary),
    (
        "comparisons.csv",
        "experiment,series,against,metric,difference,stderr,low,high,draws,games_differ",
        comparisons,
    ),
    ("runs.csv", "experiment,series,horizon,draw,metric,value,diverged,rounds_file", runs),
];

pub(super) fn draft_csv_files(
    experiments: &[Results],
    folder: &OutputFolder,
) -> Result<Vec<(Output<'static>, Draft)>> {
    let draft = |(name, header, rows): (_, &str, Rows)| {
        let output = Output::Table(name);
        let (mut file, path) = (Csv::from_writer(folder.draft(&output)?), folder.path(&output));
        file.write_record(header.split(',')).in_file(&path)?;
        experiments.iter().try_for_each(|results| rows(results, &mut file)).in_file(&path)?;
        Ok((output, file.into_inner().map_err(|error| error.into_error()).in_file(&path)?))
    };
    FILES.into_iter().map(draft).collect()
}

fn summary(results: &Results, file: &mut Csv) -> csv::Result<()> {
    results.summary().iter().try_for_each(|SummaryRow { series, metric, estimate }| {
        file.serialize((
            text_cell(results.name()),
            text_cell(series),
            metric,
            estimate.value,
            estimate.stderr,
        ))
    })
}

fn comparisons(results: &Results, file: &mut Csv) -> csv::Result<()> {
    analysis::comparisons(results).iter().try_for_each(|comparison| {
        let names =
            [results.name(), comparison.series, comparison.best, comparison.metric].map(text_cell);
        let difference = comparison.difference;
        let interval = [-1.0, 1.0]
            .map(|side| difference.margin().map(|margin| difference.value + side * margin));
        file.serialize((
            names,
            difference.value,
            difference.stderr,
            interval,
            difference.draws,
            text_cell(&comparison.unlike),
        ))
    })
}

fn runs(results: &Results, file: &mut Csv) -> csv::Result<()> {
    let outline = &results.outline;
    for (job, record) in outline.jobs().zip(&results.records) {
        let series = &outline.series[job.series];
        let names = [results.name(), &series.label].map(text_cell);
        let cause = if let Record::Diverged(cause) = record { cause } else { "" };
        let rounds_file = outline.save_rounds.then(|| outline.rounds_file(job));
        for (index, metric) in series.metrics.iter().enumerate() {
            file.serialize((
                &names,
                job.horizon,
                job.draw,
                metric,
                record.last(index),
                cause,
                &rounds_file,
            ))?;
        }
    }
    Ok(())
}

pub(super) fn draft_curves<'a>(
    results: &'a Results,
    folder: &OutputFolder,
) -> Result<(Output<'a>, Draft)> {
    let curves = results.series().flat_map(|series| {
        let named = move |(index, metric)| {
            (&series.outline.label, metric, analysis::curve(&results.outline, series, index))
        };
        series.outline.metrics.iter().enumerate().map(named)
    });
    let curves: Vec<(&String, &String, Curve)> = curves.collect();
    let points = || {
        curves.iter().flat_map(|(label, metric, curve)| {
            (0..curve.rounds.len()).map(move |at| (label, metric, curve, at))
        })
    };
    let whole = |value: fn(&Curve, usize) -> u64| -> ArrayRef {
        Arc::new(UInt64Array::from_iter_values(points().map(|(.., curve, at)| value(curve, at))))
    };
    let real = |value: fn(&Curve, usize) -> Option<f64>| -> ArrayRef {
        Arc::new(Float64Array::from_iter(points().map(|(.., curve, at)| value(curve, at))))
    };
    let columns = [
        (
            "series",
            Arc::new(StringArray::from_iter(points().map(|(label, ..)| Some(label)))) as ArrayRef,
        ),
        ("metric", Arc::new(StringArray::from_iter(points().map(|(_, metric, ..)| Some(metric))))),
        ("horizon", whole(|curve, at| curve.horizons[at])),
        ("round", whole(|curve, at| curve.rounds[at])),
        ("mean", real(|curve, at| Some(curve.means[at].value))),
        ("stderr", real(|curve, at| curve.means[at].stderr)),
        ("low", real(|curve, at| Some(curve.means[at].value - curve.margins[at]?))),
        ("high", real(|curve, at| Some(curve.means[at].value + curve.margins[at]?))),
        ("draws", whole(|curve, at| curve.means[at].draws as u64)),
    ];
    let output = Output::Curves(results.name());
    let draft = ParquetFile::new(folder.draft(&output)?, columns).and_then(ParquetFile::finish);
    let draft = draft.in_file(&folder.path(&output))?;
    Ok((output, draft))
}
