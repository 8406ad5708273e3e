//! The tables of results. Each row is about one series, and ends in that series' swept values.

use std::collections::HashMap;

use toml::Value;

use super::table::ColumnType::{Count, Number, Text};
use super::{Cell, ColumnType, Table};
use crate::Results;
use crate::analysis::{self, SummaryRow};
use crate::outline::{swept, swept_word, without_words};
use crate::results::Record;

type Rows<'a> = Box<dyn Iterator<Item = Vec<Cell<'a>>> + 'a>;

/// One kind of table. Its rows have these columns, of which one is `series`.
pub(super) struct Kind {
    columns: &'static [(&'static str, ColumnType)],
    rows: for<'a> fn(&'a Results) -> Rows<'a>,
}

/// The tables that cover every experiment of a report, by the name of their files.
pub(super) const FILES: [(&str, Kind); 3] =
    [("summary.csv", SUMMARY), ("comparisons.csv", COMPARISONS), ("runs.csv", RUNS)];

const SUMMARY: Kind = Kind {
    columns: &[
        ("experiment", Text),
        ("series", Text),
        ("metric", Text),
        ("value", Number),
        ("stderr", Number),
    ],
    rows: |results| {
        Box::new(results.summary().into_iter().map(|SummaryRow { series, metric, estimate }| {
            vec![
                results.name().into(),
                series.into(),
                metric.into(),
                estimate.value.into(),
                estimate.stderr.into(),
            ]
        }))
    },
};

const COMPARISONS: Kind = Kind {
    columns: &[
        ("experiment", Text),
        ("series", Text),
        ("against", Text),
        ("metric", Text),
        ("difference", Number),
        ("stderr", Number),
        ("low", Number),
        ("high", Number),
        ("draws", Count),
        ("games_differ", Text),
    ],
    rows: |results| {
        Box::new(analysis::comparisons(results).into_iter().map(|comparison| {
            let names = [results.name(), comparison.series, comparison.best, comparison.metric]
                .map(Cell::from);
            let (difference, draws) = (comparison.difference, comparison.difference.draws as u64);
            let [low, high] = [-1.0, 1.0]
                .map(|side| difference.margin().map(|margin| difference.value + side * margin));
            let numbers = [Some(difference.value), difference.stderr, low, high].map(Cell::from);
            names
                .into_iter()
                .chain(numbers)
                .chain([draws.into(), comparison.unlike.into()])
                .collect()
        }))
    },
};

const RUNS: Kind = Kind {
    columns: &[
        ("experiment", Text),
        ("series", Text),
        ("horizon", Count),
        ("draw", Count),
        ("metric", Text),
        ("value", Number),
        ("diverged", Text),
        ("rounds_file", Text),
    ],
    rows: |results| {
        let outline = &results.outline;
        Box::new(outline.jobs().zip(&results.records).flat_map(move |(job, record)| {
            let series = &outline.series[job.series];
            let cause =
                if let Record::Diverged(cause) = record { Some(cause.as_str()) } else { None };
            let rounds_file = outline.save_rounds.then(|| outline.rounds_file(job));
            series.metrics.iter().enumerate().map(move |(index, metric)| {
                vec![
                    results.name().into(),
                    series.label.as_str().into(),
                    job.horizon.into(),
                    job.draw.into(),
                    metric.as_str().into(),
                    record.last(index).into(),
                    cause.into(),
                    rounds_file.clone().into(),
                ]
            })
        }))
    },
};

const CURVES: Kind = Kind {
    columns: &[
        ("series", Text),
        ("metric", Text),
        ("horizon", Count),
        ("round", Count),
        ("mean", Number),
        ("stderr", Number),
        ("low", Number),
        ("high", Number),
        ("draws", Count),
    ],
    rows: |results| {
        let metrics = results
            .series()
            .flat_map(|series| (0..series.outline.metrics.len()).map(move |index| (series, index)));
        Box::new(metrics.flat_map(|(series, index)| {
            let curve = analysis::curve(&results.outline, series, index);
            (0..curve.rounds.len()).map(move |at| {
                let (mean, margin) = (curve.means[at], curve.margins[at]);
                let [low, high] =
                    [-1.0, 1.0].map(|side| margin.map(|margin| mean.value + side * margin));
                vec![
                    series.outline.label.as_str().into(),
                    series.outline.metrics[index].as_str().into(),
                    curve.horizons[at].into(),
                    curve.rounds[at].into(),
                    mean.value.into(),
                    mean.stderr.into(),
                    low.into(),
                    high.into(),
                    (mean.draws as u64).into(),
                ]
            })
        }))
    },
};

impl Kind {
    /// The table of `experiments`. If any sweeps a parameter, it gains the column `learner`, which is the series'
    /// label without the swept values, and one for each such parameter.
    pub fn table<'a>(&self, experiments: &'a [Results]) -> Table<'a> {
        let tables: Vec<_> = experiments.iter().map(|results| results.outline.tables()).collect();
        let mut names: Vec<&String> = Vec::new();
        for (name, _) in tables.iter().flatten().flat_map(swept) {
            names.extend(Some(name).filter(|name| !names.contains(name)));
        }
        let cells_of = |label: &str, table: &toml::Table| -> Vec<Cell<'a>> {
            let learner = swept(table).fold(label.to_owned(), |label, (name, value)| {
                without_words(&label, &swept_word(name, value))
            });
            let values = names.iter().map(|&name| {
                swept(table).find(|(own, _)| *own == name).map(|(_, value)| cell(value)).into()
            });
            (!names.is_empty()).then(|| learner.into()).into_iter().chain(values).collect()
        };
        let by_label = |(results, tables): (&'a Results, &Vec<toml::Table>)| {
            let labels = results.outline.series.iter().map(|series| series.label.as_str());
            labels.zip(tables).map(|(label, table)| (label, cells_of(label, table))).collect()
        };
        let added: Vec<HashMap<&str, Vec<Cell<'a>>>> =
            experiments.iter().zip(&tables).map(by_label).collect();

        let mut columns: Vec<_> =
            self.columns.iter().map(|&(name, column)| (name.to_owned(), column)).collect();
        columns.extend((!names.is_empty()).then(|| ("learner".to_owned(), Text)));
        columns.extend((1..).zip(names).map(|(place, name)| {
            (
                column_name(name),
                ColumnType::holding(
                    added.iter().flat_map(HashMap::values).map(|cells| &cells[place]),
                ),
            )
        }));
        let (rows, series) =
            (self.rows, self.columns.iter().position(|&(name, _)| name == "series").unwrap_or(0));
        let rows = experiments.iter().zip(added).flat_map(move |(results, added)| {
            rows(results).map(move |mut row| {
                if let Cell::Text(label) = &row[series]
                    && let Some(cells) = added.get(&**label)
                {
                    row.extend_from_slice(cells);
                }
                row
            })
        });
        Table { columns, rows: Box::new(rows) }
    }
}

/// A parameter such as a box's `low` must not take the name of a column that any table has already.
fn column_name(parameter: &str) -> String {
    let mut taken = [SUMMARY, COMPARISONS, RUNS, CURVES].into_iter().flat_map(|kind| kind.columns);
    match parameter == "learner" || taken.any(|&(name, _)| name == parameter) {
        true => format!("swept_{parameter}"),
        false => parameter.to_owned(),
    }
}

fn cell(value: &Value) -> Cell<'static> {
    match value {
        Value::Integer(integer) => Cell::Integer(*integer),
        Value::Float(number) => Cell::Number(*number),
        Value::String(text) => text.clone().into(),
        other => other.to_string().into(),
    }
}

impl Results {
    /// The rows of `summary.csv`: the final value of each metric of each series.
    pub fn summary_table(&self) -> Table<'_> {
        SUMMARY.table(std::slice::from_ref(self))
    }

    /// The rows of `comparisons.csv`: each series against the best of its panel.
    pub fn comparisons_table(&self) -> Table<'_> {
        COMPARISONS.table(std::slice::from_ref(self))
    }

    /// The rows of `runs.csv`: each draw's final values.
    pub fn runs_table(&self) -> Table<'_> {
        RUNS.table(std::slice::from_ref(self))
    }

    /// The rows of `NAME.parquet`: each metric of each series at each checkpoint.
    pub fn curves_table(&self) -> Table<'_> {
        CURVES.table(std::slice::from_ref(self))
    }
}
