//! The final values as a LaTeX table.

use std::collections::HashMap;
use std::fmt::Write;

use crate::analysis::RAW_EXPONENT;
use crate::{Estimate, Results};

impl Results {
    /// A `tabular` of each series' final values with their 95% intervals. It needs no package.
    pub fn latex(&self) -> String {
        let summary = self.summary();
        let values: HashMap<_, _> = summary
            .iter()
            .map(|row| ((row.series.as_str(), row.metric.as_str()), row.estimate))
            .collect();
        let mut metrics: Vec<&str> = Vec::new();
        for metric in self.outline.series.iter().flat_map(|series| &series.metrics) {
            metrics.extend(Some(metric.as_str()).filter(|metric| !metrics.contains(metric)));
        }
        metrics.extend(self.outline.has_rates().then_some(RAW_EXPONENT));

        let headings: String = metrics
            .iter()
            .map(|metric| format!(" & {}", escaped(&metric.replace('_', " "))))
            .collect();
        let mut text = format!(
            "% {}: means over draws, with 95% intervals.\n\\begin{{tabular}}{{l{}}}\n\\hline\nseries{headings} \\\\\n\\hline\n",
            self.title(),
            "r".repeat(metrics.len())
        );
        for (_, members) in self.panels() {
            for series in members {
                let label = series.outline.label.as_str();
                let cell = |&metric: &&str| {
                    format!(
                        " & {}",
                        values.get(&(label, metric)).map_or(String::new(), mathematics)
                    )
                };
                let diverged = match series.diverged().count() {
                    0 => String::new(),
                    count => format!(" ({count} of {} runs diverged)", series.records.len()),
                };
                // The braces keep a leading `[` or `*` from being taken for an option of the line break before.
                let _ = writeln!(
                    text,
                    "{{{}{diverged}}}{} \\\\",
                    escaped(label),
                    String::from_iter(metrics.iter().map(cell))
                );
            }
            text += "\\hline\n";
        }
        text + "\\end{tabular}\n"
    }
}

fn mathematics(estimate: &Estimate) -> String {
    let number = |digits: &str| match digits.split_once('e') {
        Some((digits, power)) => format!("{digits} \\times 10^{{{power}}}"),
        None => digits.to_owned(),
    };
    format!("${}$", Vec::from_iter(estimate.to_string().split(" ± ").map(number)).join(" \\pm "))
}

fn escaped(text: &str) -> String {
    let escape = |letter| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' | '>' | '|' => format!("${letter}$"),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}
