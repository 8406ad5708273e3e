//! Experiments on a user's own table.

use std::fs;

use bco_lab::{Experiment, Registry, Results, RunOptions};

use crate::{no_data, value};

fn run_on(table: &str, experiment: &str) -> bco_lab::Result<Results> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("table.csv"), table).unwrap();
    fs::write(folder.path().join("own.toml"), format!("seeds = 2\n{experiment}")).unwrap();
    Experiment::read(folder.path().join("own.toml"), &Registry::builtin(), &no_data())?
        .run(RunOptions::default())
}

#[test]
fn a_table_gives_the_arms_and_the_horizon() {
    let table = "day,a,b\nMon,3,1\nTue,0,2\nWed,5,1\n";
    let regret = |values: &str| {
        let text = format!(
            "set = 'arms'\nlearner = 'constant'\nadversary = {{ name = 'table', file = 'table.csv', values = '{values}' }}"
        );
        value(&run_on(table, &text).unwrap(), "constant", "policy_regret")
    };
    assert_eq!([regret("losses"), regret("rewards")], [4.0, 0.0]);
}

#[test]
fn prices_relatives_and_returns_are_one_market() {
    // Cash, and a stock that triples and halves: the best share of stock is 3/4.
    let markets = [
        ("prices", "cash,stock\n1,20\n1,60\n1,30\n"),
        ("relatives", "cash,stock\n1,3\n1,0.5\n"),
        ("returns", "cash,stock\n0%,200%\n0%,-50%\n"),
    ];
    let text = |keys: &str| {
        format!(
            "set = 'simplex'\nlearner = 'centre'\nadversary = {{ name = 'portfolio', file = 'table.csv'{keys} }}"
        )
    };
    for (values, table) in markets {
        let results = run_on(table, &text(&format!(", values = '{values}'"))).unwrap();
        assert!(
            (value(&results, "centre", "policy_regret") - f64::ln(2.5 * 0.625 / 1.5)).abs() < 1e-5
        );
        match run_on(table, &text("")) {
            Ok(same) => assert_eq!((values, same.summary()), ("relatives", results.summary())),
            Err(error) => {
                assert!(error.to_string().contains(&format!("values = \"{values}\"")), "{error}")
            }
        }
    }
}

#[test]
fn recorded_disturbances_give_the_horizon_and_lqr_meets_them() {
    let text = "set = 'ball'\nlearner = 'lqr'\n\
        adversary = { name = 'control', transition = [[1]], effort = 1, file = 'table.csv' }";
    // One push of 1, whose whole cost under LQR is the Riccati equation's value: the golden ratio.
    let results = run_on(&format!("w\n1\n{}", "0\n".repeat(39)), text).unwrap();
    assert!((40.0 * value(&results, "lqr", "mean_loss") - (1.0 + 5f64.sqrt()) / 2.0).abs() < 1e-9);
}
