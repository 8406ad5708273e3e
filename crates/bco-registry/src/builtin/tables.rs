//! Games on a user's own table of numbers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bco_adversaries::{LossTable, Portfolio, Recording};
use bco_core::set::AnySet;
use bco_core::{Arms, Error, Result, vector};
use bco_datasets::NumberTable;

use crate::{Arguments, Component, Implied, Inputs, Key, Registry, Setting, Space, Vectors};

/// What the numbers of a table are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    AsWritten,
    Rewards,
    /// Price relatives, unless they look like something else.
    LikelyRelatives,
    Prices,
    Returns,
}

pub(super) fn register(registry: &mut Registry) {
    let mut table = Component::new(
        "table",
        "Your own losses: a CSV or Parquet file with a row for each round and a column for each arm.",
    );
    let source = Source::declare(&mut table);
    let meanings = [("losses", Meaning::AsWritten), ("rewards", Meaning::Rewards)];
    let meaning = table.choice(
        "values",
        &meanings,
        "What the numbers are. A reward is played as minus itself.",
    );
    let read = Arc::new(move |inputs: &Inputs, arguments: &Arguments| {
        source.read(inputs, arguments, arguments.get(&meaning))
    });
    registry.add_adversary(
        sized_by(table, read.clone()),
        move |setting: &Setting<'_, Arms>, arguments| {
            LossTable::new(fitting(read(setting.inputs, arguments)?, setting.set)?)
        },
    );

    let summary = "Your own market: minus the logarithm of each day's growth, on the simplex of a file's assets (Cover 1991).";
    let mut portfolio = Component::new("portfolio", summary);
    let source = Source::declare(&mut portfolio);
    let meaning = portfolio.optional_choice(
        "values",
        &[("relatives", Meaning::AsWritten), ("prices", Meaning::Prices), ("returns", Meaning::Returns)],
        "relatives, unless they look like prices or returns",
        "What the numbers are: each price over the day before's, the prices, or those ratios less 1.",
    );
    let cost = portfolio.parameter(
        "cost",
        0.0,
        "The share that is lost of whatever moves from one asset to another.",
    );
    let read = Arc::new(move |inputs: &Inputs, arguments: &Arguments| {
        source.read(inputs, arguments, arguments.get(&meaning).unwrap_or(Meaning::LikelyRelatives))
    });
    registry.add_adversary(
        sized_by(portfolio, read.clone()),
        move |setting: &Setting<'_, Vectors>, arguments| {
            if !matches!(setting.set, Vectors::Convex(AnySet::Simplex(_))) {
                return Err(Error::refused(
                    "the set must be `simplex`: the share of wealth in each asset",
                ));
            }
            Portfolio::new(
                fitting(read(setting.inputs, arguments)?, setting.set)?,
                arguments.get(&cost),
            )
        },
    );
}

fn sized_by(
    component: Component,
    read: Arc<impl Fn(&Inputs, &Arguments) -> Result<Arc<Recording>> + Send + Sync + 'static>,
) -> Component {
    component.implying(move |inputs, arguments| {
        let table = read(inputs, arguments)?;
        let (size, rounds) = (Some(table.columns()), Some(table.rounds() as u64));
        Ok(Implied { size, rounds, memory: None, ignores_seed: true })
    })
}

fn fitting(table: Arc<Recording>, set: &impl Space) -> Result<Arc<Recording>> {
    match (table.columns(), set.size()) {
        (columns, size) if columns == size => Ok(table),
        (columns, size) => Err(Error::refused(format!(
            "the file has {columns} columns of numbers, but the set's size is {size}; leave that out, or list `columns`"
        ))),
    }
}

struct Source {
    file: Key<PathBuf>,
    columns: Key<Option<Vec<String>>>,
}

impl Source {
    fn declare(component: &mut Component) -> Self {
        Self {
            file: component.required("file", "The CSV or Parquet file."),
            columns: declare_columns(component),
        }
    }

    fn read(
        &self,
        inputs: &Inputs,
        arguments: &Arguments,
        meaning: Meaning,
    ) -> Result<Arc<Recording>> {
        read(inputs, &arguments.get(&self.file), arguments.get(&self.columns), meaning)
    }
}

pub(super) fn declare_columns(component: &mut Component) -> Key<Option<Vec<String>>> {
    component.optional(
        "columns",
        "all that hold numbers, but for an index",
        "The file's columns to use.",
    )
}

pub(super) fn read(
    inputs: &Inputs,
    file: &Path,
    columns: Option<Vec<String>>,
    meaning: Meaning,
) -> Result<Arc<Recording>> {
    inputs.table(format!("{file:?} {columns:?} {meaning:?}"), || {
        let NumberTable { names, values, left_out, notes } =
            NumberTable::read(file, columns.as_deref())
                .map_err(|error| Error::refused(error.to_string()))?;
        let table = interpret(values, &names, meaning)
            .and_then(|values| Recording::new(values, names.len()));
        let table =
            table.map_err(|error| Error::refused(format!("{}: {error}", file.display())))?;
        let mut origin = format!(
            "The data is {} rounds of {} columns of {}",
            table.rounds(),
            names.len(),
            file.display()
        );
        if !left_out.is_empty() {
            origin += &format!(", without {:?}", &left_out[..left_out.len().min(10)]);
        }
        origin.extend(notes.iter().map(|note| format!("; {note}")));
        Ok((table, origin + "."))
    })
}

fn interpret(mut values: Vec<f64>, names: &[String], meaning: Meaning) -> Result<Vec<f64>> {
    let width = names.len();
    if meaning == Meaning::Returns {
        vector::map(&mut values, |change| 1.0 + change);
    }
    let needs_positive =
        matches!(meaning, Meaning::LikelyRelatives | Meaning::Prices | Meaning::Returns);
    if let Some(at) = values.iter().position(|&value| value <= 0.0).filter(|_| needs_positive) {
        let advice = if meaning == Meaning::LikelyRelatives {
            "; if these are returns, say values = \"returns\""
        } else {
            ""
        };
        let (name, row) = (&names[at % width], at / width + 1);
        return Err(Error::refused(format!(
            "row {row} of {name:?} gives a price that is not above 0{advice}"
        )));
    }
    match meaning {
        Meaning::Rewards => vector::map(&mut values, |reward| 0.0 - reward),
        Meaning::Prices => {
            return Ok(values
                .iter()
                .zip(&values[width..])
                .map(|(before, after)| after / before)
                .collect());
        }
        Meaning::LikelyRelatives
            if (0..width).any(|column| looks_like_prices(&values[column..], width)) =>
        {
            return Err(Error::refused(
                "these look like prices, and not like each day's price over the last; \
                 say values = \"prices\", or values = \"relatives\" if they are",
            ));
        }
        _ => {}
    }
    Ok(values)
}

/// Prices lie far from 1, or wander widely in small steps.
fn looks_like_prices(values: &[f64], stride: usize) -> bool {
    let logarithms: Vec<f64> = values.iter().step_by(stride).map(|value| value.ln()).collect();
    let days = logarithms.len() as f64;
    let mean = vector::sum(&logarithms) / days;
    let spread: f64 = logarithms.iter().map(|value| (value - mean).powi(2)).sum();
    let changes: f64 = logarithms.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    // For independent relatives the changes are twice the spread.
    mean.abs() > 1.0 || (days >= 30.0 && changes < 0.2 * spread && spread > 1e-4 * days)
}
