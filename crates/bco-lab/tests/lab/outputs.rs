use std::fs::{self, File};
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use bco_lab::{RunOptions, write_report};
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use tempfile::TempDir;

use crate::{SMALL, parse, run, value};

pub fn outputs(text: &str) -> TempDir {
    let out = tempfile::tempdir().unwrap();
    let results = parse(text)
        .unwrap()
        .run(RunOptions { out: Some(out.path()), ..RunOptions::default() })
        .unwrap();
    write_report("Report", &[results], out.path()).unwrap();
    out
}

pub fn read(out: &TempDir, name: &str) -> String {
    fs::read_to_string(out.path().join(name)).unwrap()
}

pub fn rows(out: &TempDir, name: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_path(out.path().join(name)).unwrap().records().map(Result::unwrap).collect()
}

pub fn table(path: &Path) -> RecordBatch {
    ParquetRecordBatchReader::try_new(File::open(path).unwrap(), 1 << 20)
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
}

fn numbers(table: &RecordBatch, column: &str) -> Vec<f64> {
    table[column].as_primitive::<Float64Type>().values().to_vec()
}

#[test]
fn the_tables_agree_with_each_other() {
    let out = outputs(SMALL);
    assert!(read(&out, "summary.csv").starts_with("experiment,series,metric,value,stderr,"));
    let finals = |series: &str| -> Vec<f64> {
        let runs = rows(&out, "runs.csv");
        runs.iter()
            .filter(|row| &row[1] == series && &row[4] == "policy_regret")
            .map(|row| row[5].parse().unwrap())
            .collect()
    };
    let mean_and_error = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / 6.0;
        (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 30.0).sqrt())
    };
    let close = |cell: &str, expected: f64| (cell.parse::<f64>().unwrap() - expected).abs() < 1e-9;

    let summary = &rows(&out, "summary.csv")[0];
    let (mean, error) = mean_and_error(&finals(&summary[1]));
    assert!(close(&summary[3], mean) && close(&summary[4], error));
    let curves = table(&out.path().join("test.parquet"));
    assert_eq!(curves.num_rows(), 4 * 2 * 200);
    assert!(close(&summary[3], numbers(&curves, "mean")[199]));
    assert!((numbers(&curves, "high")[199] - mean - 2.5706 * error).abs() < 1e-3 * error);

    let comparison = &rows(&out, "comparisons.csv")[0];
    let differences: Vec<f64> = finals(&comparison[1])
        .iter()
        .zip(finals(&comparison[2]))
        .map(|(own, best)| own - best)
        .collect();
    let (mean, error) = mean_and_error(&differences);
    assert!(mean > 0.0 && close(&comparison[4], mean) && close(&comparison[5], error));
}

#[test]
fn the_resolved_file_repeats_the_run_and_its_plot() {
    let out = outputs(SMALL);
    let resolved = read(&out, "test.resolved.toml");
    assert!(resolved.contains("baseline = 0.25") && resolved.contains(env!("CARGO_PKG_VERSION")));
    let again = outputs(&resolved);
    for name in ["summary.csv", "runs.csv", "test.svg", "test.resolved.toml", "report.html"] {
        assert_eq!(read(&out, name), read(&again, name), "{name}");
    }
    assert!(fs::read(out.path().join("test.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn saved_rounds_add_up_to_the_result_and_do_not_change_it() {
    let out = outputs(&format!("save_rounds = true\n{SMALL}"));
    assert_eq!(read(&out, "summary.csv"), read(&outputs(SMALL), "summary.csv"));
    let run = &rows(&out, "runs.csv")[0];
    let rounds = table(&out.path().join(&run[7]));
    assert_eq!((rounds.num_rows(), rounds["decision"].as_list::<i32>().value(0).len()), (300, 2));
    assert!(
        (numbers(&rounds, "loss").iter().sum::<f64>() - run[5].parse::<f64>().unwrap()).abs()
            < 1e-9
    );
}

#[test]
fn names_stay_plain_text() {
    let name = r#"=1+1 <script>alert("x")</script> & $\alpha$"#;
    let out = outputs(&format!(
        "title = '{name}'\ndescription = '{name}'\n{SMALL}label = '{name}'\npanel = '{name}'"
    ));
    for file in ["report.html", "test.svg"] {
        let text = read(&out, file);
        assert!(
            !text.contains("<script")
                && text.contains(r"&lt;/script&gt; &amp; $\alpha$")
                && !text.contains('α'),
            "{file}"
        );
    }
    assert!(rows(&out, "summary.csv").iter().any(|row| row[1] == format!("'{name} rho=0.3")));
}

#[test]
fn a_claim_is_judged_by_what_was_measured() {
    let regret = value(&run(SMALL), "centre rho=0.3", "policy_regret");
    for (limit, verdict) in
        [(10.0 * regret, "confirmed"), (regret, "undecided"), (0.0, "contradicted")]
    {
        let claim = format!(
            "{SMALL}[[claim]]\ntext = 'It is low.'\ntests = ['0 < 1', '2 * policy_regret(centre rho=0.3) + -1 < {}']",
            2.0 * limit
        );
        assert!(
            read(&outputs(&claim), "report.html")
                .contains(&format!("It is low. <strong>Measured: {verdict}."))
        );
    }
}

#[test]
fn degenerate_curves_still_plot() {
    for settings in
        ["horizon = 1\nseeds = 1", "horizon = 50\nlog_x = true\nlog_y = true", "horizon = [1, 2]"]
    {
        let out = outputs(&format!(
            "{settings}\nset = {{ name = 'box', dimension = 1 }}\nadversary = 'tracking'\nlearner = 'best-constant'"
        ));
        assert!(!read(&out, "test.svg").contains("NaN"), "{settings}");
    }
}

#[test]
fn series_with_unequal_draws_are_compared_on_all_of_them_and_one_draw_decides_nothing() {
    let out = outputs(&format!(
        "{SMALL}seeds = 1\n[[claim]]\ntext = 'Low.'\ntests = 'policy_regret(centre rho=0.3) < 1e9'"
    ));
    let mean = |series: &str| -> f64 {
        rows(&out, "summary.csv").iter().find(|row| &row[1] == series).unwrap()[3].parse().unwrap()
    };
    let comparison = &rows(&out, "comparisons.csv")[0];
    assert_eq!(comparison[4].parse(), Ok(mean(&comparison[1]) - mean(&comparison[2])));
    assert!(read(&out, "report.html").contains("Measured: undecided"));
}
