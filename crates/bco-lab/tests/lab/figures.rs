//! What a paper takes from a run: figures, tables and the constants that were used.

use std::fs;

use crate::outputs::{outputs, read, rows};
use crate::{SMALL, run, value};

#[test]
fn each_swept_parameter_has_a_column() {
    let out = outputs(&SMALL.replace("name = \"fkm\"", "name = \"fkm\"\nstep = [0.01, 0.1]"));
    assert!(
        read(&out, "summary.csv").starts_with("experiment,series,metric,value,stderr,learner,")
    );
    let mut summary = csv::Reader::from_path(out.path().join("summary.csv")).unwrap();
    let place = |name| summary.headers().unwrap().iter().position(|header| header == name).unwrap();
    let places = ["learner", "rho", "step"].map(place);
    let cells = |series: &str| {
        let row = rows(&out, "summary.csv").into_iter().find(|row| &row[1] == series).unwrap();
        places.map(|place| row[place].to_owned())
    };
    assert_eq!(cells("fkm + batching step=0.01 rho=0.7"), ["fkm + batching", "0.7", "0.01"]);
    assert_eq!(cells("centre rho=0.3"), ["centre", "0.3", ""]);
}

#[test]
fn the_resolved_file_has_the_derived_constants() {
    let resolved: toml::Table = read(&outputs(SMALL), "test.resolved.toml").parse().unwrap();
    let derived = &resolved["learner"][1]["derived"][0];
    // 0.7¹⁶ is the first power below 1/300, and a batch outlasts that window.
    assert!(derived["size"].as_integer().is_some_and(|size| size > 16), "{derived}");
    assert!(
        ["step", "probe"]
            .iter()
            .all(|key| derived[key].as_float().is_some_and(|value| value > 0.0))
    );
}

#[test]
fn a_figure_has_the_size_and_labels_asked_for_and_one_legend() {
    let keys =
        "plot_against = 'rho'\nwidth = 3.25\nheight = 2\nx_label = 'discount'\ny_label = 'R_T'";
    let out = outputs(&format!("{keys}\n{SMALL}"));
    let svg = read(&out, "test.svg");
    for text in [">discount<", ">R_T<", ">fkm + batching<", ">centre<"] {
        assert_eq!(svg.matches(text).count(), 1, "{text}");
    }
    let pdf = String::from_utf8_lossy(&fs::read(out.path().join("test.pdf")).unwrap()).into_owned();
    assert!(pdf.starts_with("%PDF") && pdf.contains("[0 0 234 144]"));
}

#[test]
fn the_latex_table_has_the_final_values_and_escapes_labels() {
    let text = format!("{SMALL}label = '50% a_b & \\c'");
    let (latex, results) = (read(&outputs(&text), "test.tex"), run(&text));
    assert!(latex.contains(r"50\% a\_b \& \textbackslash{}c"), "{latex}");
    let regret = value(&results, "fkm + batching rho=0.7", "policy_regret");
    let shown = latex.split(['$', ' ']).filter_map(|word| word.parse::<f64>().ok());
    assert!(
        shown.into_iter().any(|number| (number / regret - 1.0).abs() < 0.02),
        "{regret} in {latex}"
    );
}
