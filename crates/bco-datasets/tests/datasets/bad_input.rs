//! What cannot be read with certainty is refused, with its line and cause, and nothing is lost.

use std::fs;

use bco_datasets::{Error, Kind, Place, convert};

use crate::fixtures::*;

#[test]
fn a_bad_value_is_named_with_its_line() {
    for (kind, column, value, cause) in [
        (Kind::Ratings, 0, "", "user is missing"),
        (Kind::Ratings, 0, "1.5", "user is `1.5`, but should be a whole number"),
        (Kind::Ratings, 1, "9007199254740993.0", "item is `9007199254740993.0`"),
        (Kind::Ratings, 2, "NaN", "rating is `NaN`"),
        (Kind::Ratings, 2, "inf", "rating is `inf`"),
        (
            Kind::Ratings,
            2,
            "881250949",
            "rating is `881250949`, but should be a number from -1000 to 1000",
        ),
        (Kind::Ratings, 3, "01/02/2024", "timestamp is `01/02/2024`"),
        (Kind::Ratings, 3, "35768.66", "timestamp is `35768.66`"),
        (Kind::Ratings, 3, "2023-02-29", "timestamp is `2023-02-29`"),
        (Kind::Ratings, 3, "2024-01-02 03:04:05 CST", "timestamp is `2024-01-02 03:04:05 CST`"),
        (Kind::Ratings, 1, "2024-01-02", "item is `2024-01-02`"),
        (Kind::Clicks, 0, "2", "label is `2`, but should be 0 or 1"),
        (
            Kind::Clicks,
            5,
            "2147483648",
            "I5 is `2147483648`, but should be a whole number of at most 32 bits",
        ),
        (Kind::Clicks, 5, "0.25", "I5 is `0.25`"),
        (
            Kind::Clicks,
            5,
            "1.000",
            "I5 is `1.000`, where the mark could separate thousands or decimals",
        ),
        (Kind::Clicks, 14, "68fd1e6", "C1 is `68fd1e6`, but should be 8 hexadecimal digits"),
        (Kind::Clicks, 39, "1.23E+71", "C26 is `1.23E+71`"),
    ] {
        for row in [0, 63, 64, 99] {
            let mut rows = rows(kind, 100);
            rows[row][column] = value.to_owned();
            assert_refused(kind, join(&rows, "\t"), &format!("line {}: {cause}", row + 1));
        }
    }
}

#[test]
fn the_first_bad_line_is_counted_with_titles_and_empty_lines_far_into_a_file() {
    let mut rows = rows(Kind::Ratings, 200_000);
    rows[190_000][3] = "noon".to_owned();
    rows[190_001][0] = "me".to_owned();
    rows[190_002].pop();
    let text = format!(
        "Ratings\n{}\n{}",
        header(Kind::Ratings).join(","),
        join(&rows, ",").replace('\n', "\r\n\r\n")
    );
    let error = Folder::new().convert(Kind::Ratings, text, None).unwrap_err();
    assert!(matches!(error, Error::Read { place: Some(Place::Line(380_003)), .. }), "{error}");
}

#[test]
fn a_row_of_another_width_is_refused() {
    let good = text(Kind::Clicks, 5);
    assert_refused(
        Kind::Clicks,
        format!("{good}0\t1\t2\n"),
        "line 6: expected 40 fields separated by tabs",
    );
    assert_refused(Kind::Clicks, format!("{good}0{}\n", "\t".repeat(40)), "but found 41");
    assert_refused(
        Kind::Ratings,
        "user,item,rating\n\"1\",7,8,5\n",
        "line 2: field 4 holds a value, but belongs to no column",
    );
}

#[test]
fn a_damaged_first_row_is_not_taken_for_a_title() {
    for first in ["196\t242", "196 242", "oops\t242", "a\tb\t3\t881250949"] {
        assert_refused(
            Kind::Ratings,
            format!("{first}\n{}", text(Kind::Ratings, 5)),
            "line 1: this may be a damaged row",
        );
    }
}

#[test]
fn a_header_that_leaves_doubt_is_refused() {
    assert_refused(Kind::Ratings, "0,1,2\n0,5,4\n", "line 1: 0, 1, 2 could be a row");
    assert_refused(
        Kind::Ratings,
        "film,kunde,note,zeit\n1,2,3,4\n",
        "line 1: taken as a header, no column is called `user`",
    );
    assert_refused(
        Kind::Ratings,
        "userId,movieId,tag,timestamp\n1,2,fun,4\n",
        "no column is called `rating`",
    );
    assert_refused(Kind::Ratings, "user,item,rating,score\n1,2,3,4\n", "both `rating` and `score`");
}

#[test]
fn unlabelled_rows_are_refused_even_with_forty_fields() {
    let mut rows = [vec![header(Kind::Clicks)], rows(Kind::Clicks, 20)].concat();
    rows.iter_mut().zip(60_000_000..).for_each(|(row, id)| row[0] = id.to_string());
    rows[0][0] = "Id".to_owned();
    let without_ids: Rows = rows.iter().map(|row| row[1..].to_vec()).collect();
    for rows in [&rows[..], &rows[1..], &without_ids[..], &without_ids[1..]] {
        assert_refused(Kind::Clicks, join(rows, ","), "unlabelled");
    }
}

#[test]
fn a_file_without_rows_of_the_kind_is_refused() {
    for kind in KINDS {
        for empty in [Vec::new(), b"\n \r\n,,,\n".into(), "\u{feff}".into(), gzip("")] {
            assert_refused(kind, empty, "the file is empty");
        }
        assert_refused(kind, header(kind).join(","), "no rows follow the header");
        assert_refused(kind, "<html>\n<p>404 Not Found</p>\n", "found neither a header nor");
    }
    assert_refused(Kind::Ratings, text(Kind::Clicks, 5), "found 40 fields, but ratings");
    assert_refused(Kind::Clicks, text(Kind::Ratings, 5), "found 4 fields, but Criteo rows");
}

#[test]
fn a_line_may_be_as_long_as_the_limit_and_no_longer() {
    let line = |length: usize| format!("user,item,rating,note\n1,2,3,{}\n", "x".repeat(length - 6));
    assert_eq!(Folder::new().convert(Kind::Ratings, line(65_536), None).unwrap().rows, 1);
    for length in [65_537, 3_000_000] {
        assert_refused(
            Kind::Ratings,
            line(length),
            "line 2: the line is longer than the limit of 65536 bytes",
        );
        assert_refused(Kind::Clicks, "7".repeat(length), "line 1: the line is longer");
    }
}

#[test]
fn nothing_but_an_earlier_conversion_is_overwritten() {
    let folder = Folder::new();
    let (text, parquet) =
        (text(Kind::Ratings, 5), converted(Kind::Ratings, text(Kind::Ratings, 9)));
    let (raw, done) = (folder.write("raw", &text), folder.write("done", &parquet));
    fs::hard_link(&done, folder.path("link")).unwrap();
    for (input, output, cause) in [
        (&raw, &raw, "it is the input"),
        (&done, &folder.path("./done"), "it is the input"),
        (&done, &folder.path("link"), "it is the input"),
        (&done, &raw, "it exists and is not a Parquet file"),
        (&raw, &folder.root().to_owned(), "it exists and is not a Parquet file"),
        (&folder.write("bad", "1,2,3\n1,2\n"), &done, "line 2"),
        (&folder.root().to_owned(), &done, "it lies inside the input"),
    ] {
        let message = convert(Kind::Ratings, input, output, None, |_| ()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(folder.names(), ["bad", "done", "link", "raw"]);
    assert!(fs::read(&raw).unwrap() == text.as_bytes() && fs::read(&done).unwrap() == parquet);

    convert(Kind::Ratings, &raw, &done, None, |_| ()).unwrap();
    assert!(fs::read(&done).unwrap() == converted(Kind::Ratings, text));
}
