//! Finding a named data set in a folder.

use bco_datasets::{Dataset, Kind, Order, Ratings};

use crate::fixtures::*;

#[test]
fn each_file_serves_exactly_the_sets_that_it_is() {
    const KAGGLE: &str = "criteo-sample criteo-kaggle";
    for (name, sets) in [
        ("u.data", "ml-100k"),
        ("movielens/ml-100k/u.data", "ml-100k"),
        ("ML-100K (1).zip", "ml-100k"),
        ("ml-100k.parquet", "ml-100k"),
        ("ml-100k/ml-100k.inter", "ml-100k"),
        ("ml-1m/ratings.dat", "ml-1m"),
        ("ml-10M100K/ratings.dat", "ml-10m"),
        ("a/b/ml-latest-small/ratings.parquet", "ml-latest-small"),
        ("dac_sample.tar.gz", "criteo-sample"),
        ("criteo/kaggle_train_10000.txt", "criteo-sample"),
        ("criteo/train.txt", KAGGLE),
        ("kaggle-display-advertising-challenge-dataset.tar.gz", KAGGLE),
        ("day_0", "criteo-terabyte"),
        ("data/day=2015-02-15/part-00079.snappy.parquet", "criteo-terabyte"),
        ("ratings.csv", ""),
        ("ml-100k/u1.base", ""),
        ("ml-1m/movies.dat", ""),
        ("criteo/test.txt", ""),
        ("ml-100k.zip.part", ""),
        ("ml-100k.zip.md5", ""),
        (".trash/u.data", ""),
    ] {
        let folder = Folder::new();
        let path = folder.write(name, "");
        let found = Dataset::ALL
            .into_iter()
            .filter(|set| set.locate(folder.root()).unwrap().is_some_and(|found| found == path));
        assert_eq!(found.map(Dataset::name).collect::<Vec<_>>().join(" "), sets, "{name}");
    }
}

#[test]
fn the_published_name_wins_and_then_the_shallowest_file() {
    let folder = Folder::new();
    for better in ["ml-100k.zip", "a/b/u.data", "z/u.data", "y/u.data"] {
        let path = folder.write(better, "");
        assert_eq!(Dataset::MovieLens100K.locate(folder.root()).unwrap(), Some(path));
    }
    let path = folder.write("ml-1m/ratings.dat", "");
    assert_eq!(Dataset::MovieLens1M.locate(folder.path("ml-1m")).unwrap(), Some(path.clone()));
    assert!(Dataset::MovieLens1M.locate(path).is_err());
}

#[test]
fn prepare_converts_the_real_set_or_writes_a_stand_in() {
    let (data, scratch) = (Folder::new(), Folder::new());
    let source = data.write("train.txt", text(Kind::Clicks, 30));
    assert_eq!(
        Dataset::CriteoSample.prepare(data.root(), scratch.output(), Some(7)).unwrap(),
        Some(source)
    );
    assert_eq!(read_clicks(scratch.output(), Order::File, None), clicks(7));

    assert_eq!(
        Dataset::CriteoTerabyte.prepare(data.root(), scratch.output(), Some(9)).unwrap(),
        None
    );
    assert_eq!(read_clicks(scratch.output(), Order::File, None).len(), 9);
    assert_eq!(
        Dataset::MovieLens100K.prepare(data.path("absent"), scratch.output(), None).unwrap(),
        None
    );
    assert_eq!(Ratings::read(scratch.output(), Order::File, None).unwrap().users(), 943);
    assert_eq!(data.names(), ["train.txt"]);
}

#[test]
fn a_damaged_file_is_not_passed_over_for_a_stand_in() {
    let folder = Folder::new();
    folder.write("u.data", "");
    let message = Dataset::MovieLens100K
        .prepare(folder.root(), folder.output(), None)
        .unwrap_err()
        .to_string();
    assert!(message.contains("u.data: the file is empty"), "{message}");
}

#[test]
fn names_parse_in_any_case_and_a_wrong_one_lists_the_right_ones() {
    for dataset in Dataset::ALL {
        assert_eq!(dataset.name().to_uppercase().parse::<Dataset>().unwrap(), dataset);
    }
    assert!(
        "netflix"
            .parse::<Dataset>()
            .unwrap_err()
            .to_string()
            .contains("expected one of ml-100k, ml-1m")
    );
}

#[test]
fn notes_are_not_taken_for_the_data() {
    const NOTES: &str = "About these ratings\n\nThey are in this order:\nuser id | item id | rating\n1 | 2 | 3\nCite us.\n";
    let folder = Folder::new();
    let locate = || Dataset::MovieLens100K.locate(folder.root()).unwrap();
    folder.write("ml-100k-README.txt", NOTES);
    folder.write("ml-100k-LICENSE", "All rights reserved.");
    assert_eq!(locate(), None);

    let misnamed = folder.write("ml-100k.txt", NOTES);
    assert_eq!(locate(), Some(misnamed));
    let rows = text(Kind::Ratings, 5);
    for (better, bytes) in [
        (
            "downloads/ml-100k-export.txt",
            format!("Our\nown\ncopy\n{}", text(Kind::Ratings, 1)).into_bytes(),
        ),
        ("ml-100k-tags.zip", zip(&[("tags.csv", b"tag")])),
        ("ml-100k.zip", zip(&[("u.data", rows.as_bytes())])),
    ] {
        let path = folder.write(better, bytes);
        assert_eq!(locate(), Some(path));
    }
}
