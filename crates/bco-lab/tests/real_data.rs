//! Published facts and our own targets, on the real data in the folder that `BCO_DATA` names.
//!
//! The usual harness cannot skip a test once it is compiled, and would count it as passed.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bco_datasets::{Clicks, Dataset, Order, Ratings};
use bco_lab::{DataFolder, Experiment, Registry, RunOptions, papers};
use libtest_mimic::{Arguments, Completion, Trial};

/// A test's name, the data set that it needs, and its body, which is given the data folder.
type Test = (&'static str, Dataset, fn(&Path));

const TESTS: [Test; 7] = [
    ("ml_100k_has_its_published_counts", Dataset::MovieLens100K, |data| {
        assert_ratings(data, Dataset::MovieLens100K, (943, 1_682, 100_000), 3.52986);
    }),
    ("ml_latest_small_has_its_published_counts", Dataset::MovieLensLatestSmall, |data| {
        assert_ratings(data, Dataset::MovieLensLatestSmall, (610, 9_724, 100_836), 3.50156);
    }),
    ("the_kaggle_rows_begin_as_published", Dataset::CriteoSample, |data| {
        assert_eq!(clicks_among(data, Dataset::CriteoSample, 10_000), 2_182);
    }),
    ("the_terabyte_rows_are_a_few_per_cent_clicks", Dataset::CriteoTerabyte, |data| {
        assert!((10..70).contains(&clicks_among(data, Dataset::CriteoTerabyte, 1_000)));
    }),
    (
        "predicting_zero_on_movielens_costs_the_mean_squared_rating",
        Dataset::MovieLens100K,
        |data| {
            let problem = embedded("figure3-movielens").split("[[learner]]").next().unwrap();
            let [loss] = mean_losses(data, &format!("{problem}learner = 'centre'"), ["centre"]);
            assert!((loss - 13.978).abs() < 5e-4, "{loss}");
        },
    ),
    ("the_targets_are_met_on_movielens", Dataset::MovieLens100K, |data| {
        assert_targets(data, "learning-movielens", 1.267, [1.31, 1.20, 0.93]);
    }),
    ("the_targets_are_met_on_criteo", Dataset::CriteoSample, |data| {
        assert_targets(data, "learning-criteo", 0.0853, [0.089, 0.085, 0.076]);
    }),
];

fn main() -> ExitCode {
    let trials = TESTS.map(|(name, dataset, body)| {
        let run = move || match data_folder() {
            Some(data) if dataset.locate(&data)?.is_some() => {
                body(&data);
                Ok(Completion::Completed)
            }
            _ => Ok(Completion::ignored_with(format!("BCO_DATA names no folder with {dataset}"))),
        };
        Trial::ignorable_test(name, run).with_ignored_flag(data_folder().is_none())
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}

fn data_folder() -> Option<PathBuf> {
    // Cargo runs tests in the crate's folder, but a relative path is meant from the workspace's.
    Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(std::env::var_os("BCO_DATA")?))
}

/// The first `limit` rows of `dataset` as Parquet.
fn prepared(data: &Path, dataset: Dataset, limit: Option<u64>) -> tempfile::TempPath {
    let parquet = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    dataset.prepare(data, &parquet, limit).unwrap();
    parquet
}

fn assert_ratings(data: &Path, dataset: Dataset, counts: (usize, usize, usize), mean: f64) {
    let ratings = Ratings::read(prepared(data, dataset, None), Order::Time, None).unwrap();
    assert_eq!((ratings.users(), ratings.items(), ratings.rows().len()), counts);
    let total: f64 = ratings.into_iter().map(|row| row.rating).sum();
    assert!((total / counts.2 as f64 - mean).abs() < 1e-5);
}

fn clicks_among(data: &Path, dataset: Dataset, rows: u64) -> usize {
    let parquet = prepared(data, dataset, Some(rows));
    let clicks = Clicks::read(&parquet, Order::File, None).unwrap();
    assert_eq!(clicks.remaining(), rows);
    clicks.map(Result::unwrap).filter(|click| click.clicked).count()
}

fn embedded(name: &str) -> &'static str {
    papers::select(&[name]).unwrap()[0].1
}

fn mean_losses<const N: usize>(data: &Path, text: &str, series: [&str; N]) -> [f64; N] {
    let experiment = Experiment::parse("real", text, &Registry::builtin(), &DataFolder::new(data));
    let results = experiment.unwrap().run(RunOptions::default()).unwrap();
    series.map(|series| results.get(series, "mean_loss").expect(series).value)
}

fn assert_targets(data: &Path, name: &str, best: f64, targets: [f64; 3]) {
    let [constant, learners @ ..] =
        mean_losses(data, embedded(name), ["best-constant", "bandit", "bandit-context", "full"]);
    assert!((constant / best - 1.0).abs() < 1e-3, "{constant}");
    assert!(learners.iter().zip(targets).all(|(&loss, most)| loss <= most), "{learners:?}");
}
