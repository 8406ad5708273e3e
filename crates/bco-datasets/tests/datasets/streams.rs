//! Typed rows back from Parquet, in each order.

use std::collections::HashMap;
use std::fs;

use bco_datasets::{Clicks, Kind, Order, Ratings};
use bytes::Bytes;
use parquet::file::metadata::{ParquetMetaDataReader, ParquetMetaDataWriter};

use crate::fixtures::*;

fn folder_with(kind: Kind, text: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.convert(kind, text, None).unwrap();
    folder
}

/// A small file whose footer claims that it has `rows` rows.
fn claiming(kind: Kind, rows: u64) -> Vec<u8> {
    let mut file = converted(kind, text(kind, 3));
    let mut footer = ParquetMetaDataReader::new()
        .parse_and_finish(&Bytes::from(file.clone()))
        .unwrap()
        .into_builder();
    let group = footer
        .take_row_groups()
        .remove(0)
        .into_builder()
        .set_num_rows(rows as i64)
        .build()
        .unwrap();
    ParquetMetaDataWriter::new(&mut file, &footer.add_row_group(group).build()).finish().unwrap();
    file
}

#[test]
fn ids_are_dense_over_the_whole_file_whatever_the_order_and_limit() {
    let folder = folder_with(Kind::Ratings, "50,900,1,30\n7,900,2,10\n50,12,3,30\n8,5,4,20\n");
    let read = |order, limit| {
        let ratings = Ratings::read(folder.output(), order, limit).unwrap();
        assert_eq!((ratings.user_ids(), ratings.item_ids()), (&[7, 8, 50][..], &[5, 12, 900][..]));
        ratings.into_iter().map(|row| (row.user, row.item, row.rating)).collect::<Vec<_>>()
    };
    assert_eq!(read(Order::File, Some(9)), [(2, 2, 1.0), (0, 2, 2.0), (2, 1, 3.0), (1, 0, 4.0)]);
    assert_eq!(read(Order::File, Some(1)), [(2, 2, 1.0)]);
    assert_eq!(read(Order::Time, Some(3)), [(0, 2, 2.0), (1, 0, 4.0), (2, 2, 1.0)]);
    assert_eq!(read(Order::Shuffled { seed: 1 }, Some(0)), []);
}

#[test]
fn ratings_without_times_have_no_time_order() {
    let folder = folder_with(Kind::Ratings, "item,user,rating\n1,2,3\n");
    assert_eq!(
        published(&Ratings::read(folder.output(), Order::File, None).unwrap()),
        [(2, 1, 3.0, None)]
    );
    let message = Ratings::read(folder.output(), Order::Time, None).unwrap_err().to_string();
    assert!(message.ends_with("row 1: time order needs a timestamp in every row"), "{message}");
}

#[test]
fn a_shuffle_of_ratings_is_a_permutation_fixed_by_its_seed() {
    let folder =
        folder_with(Kind::Ratings, (0..10).map(|user| format!("{user},5,5\n")).collect::<String>());
    let users = |seed| {
        let ratings = Ratings::read(folder.output(), Order::Shuffled { seed }, None).unwrap();
        ratings.into_iter().map(|row| row.user).collect::<Vec<_>>()
    };
    // A change here changes every published result that shuffles.
    assert_eq!(users(1), [5, 9, 7, 2, 8, 3, 6, 4, 0, 1]);
    let mut other = users(2);
    assert_ne!(other, users(1));
    other.sort_unstable();
    assert_eq!(other, Vec::from_iter(0..10));
}

#[test]
fn a_shuffle_of_clicks_samples_the_whole_file_without_replacement() {
    let clicks = clicks(10_000);
    let places: HashMap<_, _> = clicks.iter().map(|click| click.categories).zip(0..).collect();
    let folder = folder_with(Kind::Clicks, text(Kind::Clicks, 10_000));
    let drawn = |seed, limit| -> Vec<usize> {
        let rows = read_clicks(folder.output(), Order::Shuffled { seed }, limit);
        rows.iter().map(|click| places[&click.categories]).collect()
    };
    let mut all = drawn(1, None);
    assert!(all == drawn(1, None) && all != drawn(2, None) && !all.is_sorted());
    all.sort_unstable();
    assert!(all.into_iter().eq(0..10_000));

    let sample = drawn(1, Some(400));
    let late = sample.iter().filter(|&&place| place >= 5_000).count();
    assert!(sample.len() == 400 && (160..240).contains(&late), "{late}");

    assert_eq!(read_clicks(folder.output(), Order::Time, Some(4_097)), clicks[..4_097]);
    assert_eq!(
        Clicks::read(folder.output(), Order::File, Some(20_000)).unwrap().remaining(),
        10_000
    );
}

#[test]
fn files_over_the_limits_are_refused_before_they_are_read() {
    let folder = Folder::new();
    let ratings = folder.write("ratings", claiming(Kind::Ratings, Ratings::MAX_ROWS + 1));
    assert!(
        Ratings::read(ratings, Order::File, None)
            .unwrap_err()
            .to_string()
            .contains("over the limit of 200000000")
    );
    let clicks = folder.write("clicks", claiming(Kind::Clicks, Clicks::MAX_SHUFFLED_ROWS + 1));
    let message = Clicks::read(clicks, Order::Shuffled { seed: 0 }, None).unwrap_err().to_string();
    assert!(message.contains("over the limit of 10000000"), "{message}");
}

#[test]
fn a_stream_ends_after_its_first_error() {
    let folder = Folder::new();
    let rows: Vec<_> =
        Clicks::read(folder.write("clicks", claiming(Kind::Clicks, 9)), Order::File, None)
            .unwrap()
            .collect();
    assert!(
        matches!(&rows[..], [Ok(_), Ok(_), Ok(_), Err(error)] if error.to_string().contains("not as long as it says")),
        "{rows:?}"
    );
}

#[test]
fn streams_take_only_parquet_of_their_kind() {
    let folder = folder_with(Kind::Ratings, text(Kind::Ratings, 3));
    let refusal =
        |name| Clicks::read(folder.path(name), Order::File, None).unwrap_err().to_string();
    assert!(refusal("input").ends_with("convert it first"));
    assert!(
        refusal("output.parquet").ends_with("no column is called `label`, which Criteo rows need")
    );
    assert!(
        refusal("absent").ends_with(&fs::metadata(folder.path("absent")).unwrap_err().to_string())
    );
}
