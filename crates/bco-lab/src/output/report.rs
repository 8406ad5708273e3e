use std::collections::{HashMap, HashSet};

use maud::{Markup, PreEscaped, html};

use super::figure::Panels;
use crate::Results;
use crate::analysis::{self, Claim, EXPONENT, RAW_EXPONENT, THEORY_EXPONENT, Verdict};

const ROW_LIMIT: usize = 500;

pub(super) fn page(title: &str, experiments: &[Results], sections: &[Markup]) -> String {
    let body = html! {
        p.aside {
            "Made by bco " (env!("CARGO_PKG_VERSION")) ". Bands and ± are 95% intervals for the mean over draws of "
            "the adversary. Lower is better. A verdict is undecided when the interval of its sides' difference holds zero; "
            "sides with equally many draws are paired by draw."
        }
        @if experiments.len() > 1 {
            nav { ol { @for (index, results) in experiments.iter().enumerate() {
                li { a href={ "#experiment-" (index + 1) } { (results.outline.title) } (tally(results)) }
            } } }
        }
        @for (index, (results, section)) in experiments.iter().zip(sections).enumerate() {
            section id={ "experiment-" (index + 1) } {
                @if results.outline.title != title { h2 { (results.outline.title) } }
                (section)
            }
        }
    };
    bco_report::page(title, &body)
}

pub(super) fn section(results: &Results, panels: &Panels) -> Markup {
    let outline = &results.outline;
    html! {
        @for paragraph in outline.description.split("\n\n").filter(|text| !text.trim().is_empty()) { p { (paragraph) } }
        @for origin in &outline.origins { p.aside { (origin) } }
        @for warning in results.warnings() { p.warning { strong { "Warning: " } (warning) } }
        figure role="img" aria-label=(outline.title) { (PreEscaped(panels.figure("").svg())) }
        @if panels.omitted > 0 { p.aside { (panels.omitted) " more panels are not drawn; their curves are in the Parquet file." } }
        @if !outline.claims.is_empty() {
            h3 { "Claims" }
            @for claim in &outline.claims { (judged(claim, results)) }
        }
        h3 { "Final values" }
        (final_values(results))
        @for sentence in results.unlike_games().iter().take(ROW_LIMIT) { p.aside { (sentence) "." } }
        @let chosen = results.chosen();
        @if !chosen.is_empty() {
            h3 { "Tuned values" }
            ul { @for (series, values) in chosen.iter().take(ROW_LIMIT) { li { code { (series) } ": " (values) } } }
        }
    }
}

fn tally(results: &Results) -> Markup {
    let mut verdicts: Vec<Verdict> =
        results.outline.claims.iter().map(|claim| claim.verdict(results)).collect();
    verdicts.sort_unstable();
    let counts: Vec<String> = verdicts
        .chunk_by(PartialEq::eq)
        .map(|same| format!("{} {}", same.len(), same[0].word()))
        .collect();
    html! { @if !counts.is_empty() { span.aside { " — claims: " (counts.join(", ")) } } }
}

fn judged(claim: &Claim, results: &Results) -> Markup {
    let overall = claim.verdict(results).word();
    html! {
        div class={ "claim " (overall) } {
            p { (claim.text) " " strong { "Measured: " (overall) "." } }
            ul { @for test in &claim.tests {
                @let (verdict, sides) = test.judge(results);
                li { code { (test.text) } " " (sides) ", " (verdict.word()) }
            } }
            @if !claim.note.is_empty() { p { (claim.note) } }
        }
    }
}

fn heading(metric: &str) -> String {
    match metric {
        EXPONENT => "exponent, less the bound's logarithms".to_owned(),
        RAW_EXPONENT => "exponent as it is".to_owned(),
        THEORY_EXPONENT => "exponent in theory".to_owned(),
        _ => metric
            .replace("_growth", ": exponent in the second half")
            .replace("_gap", ": solver's gap")
            .replace('_', " "),
    }
}

fn final_values(results: &Results) -> Markup {
    let (summary, comparisons) = (results.summary(), analysis::comparisons(results));
    let has_logarithms: HashSet<&str> = (results.outline.series.iter())
        .filter(|series| series.bounds.last().is_some_and(|bound| bound.log_power > 0.0))
        .map(|series| series.label.as_str())
        .collect();
    // An exponent with logarithms divided out must not share its column with one that has none to divide.
    let summary: Vec<_> = (summary.into_iter())
        .filter(|row| row.metric != EXPONENT || has_logarithms.contains(row.series.as_str()))
        .collect();
    let values: HashMap<_, _> = summary
        .iter()
        .map(|row| ((row.series.as_str(), row.metric.as_str()), row.estimate))
        .collect();
    let behind: HashMap<_, _> =
        comparisons.iter().map(|comparison| (comparison.series, comparison)).collect();
    let mut metrics: Vec<&str> = Vec::new();
    for row in &summary {
        if !metrics.contains(&row.metric.as_str()) {
            metrics.push(&row.metric);
        }
    }
    let series: Vec<_> = results
        .panels()
        .into_iter()
        .flat_map(|(_, members)| members)
        .map(|series| series.outline)
        .collect();
    html! {
        div.scroll { table {
            thead { tr {
                th { "series" }
                @for metric in &metrics { th { (heading(metric)) } }
                @if !behind.is_empty() { th { "more than the panel's best" } }
                th { "rounds" }
                th { "draws" }
            } }
            tbody { @for series in series.iter().take(ROW_LIMIT) { tr {
                th scope="row" { (series.label) }
                @for &metric in &metrics { td { @if let Some(value) = values.get(&(series.label.as_str(), metric)) { (value) } } }
                @if !behind.is_empty() {
                    td { @if let Some(comparison) = behind.get(series.label.as_str()) {
                        span title={ "against " (comparison.best) } { (comparison.difference) }
                        @if !comparison.unlike.is_empty() { " " span.aside title=(comparison.unlike) { "(on unlike terms)" } }
                    } }
                }
                td { @if let Some(horizon) = series.horizons.last() { (horizon) } }
                td { (series.seeds) @if series.repeats > 1 { " × " (series.repeats) " runs" } }
            } } }
        } }
        @if series.len() > ROW_LIMIT { p.aside { "The other " (series.len() - ROW_LIMIT) " series are in summary.csv." } }
    }
}
