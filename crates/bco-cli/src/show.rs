//! What the commands that run experiments print.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use bco_lab::{Experiment, Results};

const SERIES_SHOWN: usize = 40;

pub fn plan(experiment: &Experiment) -> Result<()> {
    writeln!(io::stdout(), "{}: {}", experiment.name(), experiment.size())?;
    experiment
        .data_origins()
        .iter()
        .try_for_each(|origin| Ok(writeln!(io::stdout(), "  {origin}")?))
}

/// The first metric of each series with its exponent, what was tuned or differs, the verdicts, and any warning.
pub fn headline(results: &Results) -> Result<()> {
    let summary = results.summary();
    let series: Vec<_> = summary.chunk_by(|a, b| a.series == b.series).collect();
    let width = summary.iter().map(|row| row.series.chars().count()).max().unwrap_or(0);
    for rows in series.iter().take(SERIES_SHOWN) {
        let also = |metric: &str| {
            let row = rows.iter().find(|row| row.metric == metric);
            row.map(|row| format!(", {metric} {}", row.estimate)).unwrap_or_default()
        };
        let (row, more) = (&rows[0], also("raw_exponent") + &also("share_outside"));
        writeln!(io::stdout(), "  {:width$}  {} {}{more}", row.series, row.metric, row.estimate)?;
    }
    if series.len() > SERIES_SHOWN {
        writeln!(io::stdout(), "  and {} more series", series.len() - SERIES_SHOWN)?;
    }
    let chosen =
        results.chosen().into_iter().map(|(series, values)| format!("`{series}` has {values}"));
    for note in
        chosen.take(SERIES_SHOWN).chain(results.unlike_games().into_iter().take(SERIES_SHOWN))
    {
        writeln!(io::stdout(), "  {}", note.replace(char::is_control, " "))?;
    }
    for (claim, verdict) in results.verdicts() {
        writeln!(io::stdout(), "  {verdict}: {}", claim.replace(char::is_control, " "))?;
    }
    results
        .warnings()
        .iter()
        .try_for_each(|warning| Ok(writeln!(io::stderr(), "warning: {warning}")?))
}

pub fn report(title: &str, results: &[Results], out: &Path) -> Result<()> {
    let path = bco_lab::write_report(title, results, out)?;
    Ok(writeln!(io::stdout(), "Wrote {}", path.display())?)
}
