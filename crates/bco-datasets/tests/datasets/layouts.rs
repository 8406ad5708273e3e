//! The same rows give the same Parquet, however they were saved.

use std::fs::File;

use bco_datasets::{Click, Kind, Order, Ratings};
use parquet::basic::Compression;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::printer::print_schema;

use crate::fixtures::*;

const ROWS: usize = 150;

fn with_header(kind: Kind) -> Rows {
    [vec![header(kind)], rows(kind, ROWS)].concat()
}

fn map_rows(rows: &Rows, change: impl Fn(usize, Vec<String>) -> Vec<String>) -> Rows {
    rows.iter().cloned().enumerate().map(|(index, row)| change(index, row)).collect()
}

fn map_fields(rows: &Rows, change: impl Fn(&str) -> String) -> Rows {
    map_rows(rows, |_, row| row.iter().map(|field| change(field)).collect())
}

#[track_caller]
fn assert_same(kind: Kind, name: &str, bytes: impl AsRef<[u8]>) {
    let folder = Folder::new();
    folder.convert(kind, bytes, None).unwrap_or_else(|error| panic!("{kind}, {name}: {error}"));
    assert!(
        std::fs::read(folder.output()).unwrap() == converted(kind, text(kind, ROWS)),
        "{kind}, {name}"
    );
}

#[test]
fn separators_line_ends_titles_and_empty_rows_change_nothing() {
    for (kind, rows) in
        KINDS.into_iter().flat_map(|kind| [(kind, rows(kind, ROWS)), (kind, with_header(kind))])
    {
        for separator in ["\t", "::", ",", ";", "|", ", "] {
            let text = join(&rows, separator);
            let empty_row = separator.repeat(rows[0].len() - 1);
            let utf16: Vec<_> =
                format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_same(kind, &format!("UTF-16 and `{separator}`"), utf16);
            for (name, text) in [
                ("plain", text.clone()),
                ("CRLF", text.replace('\n', "\r\n")),
                ("CR", text.replace('\n', "\r")),
                ("no last line end", text[..text.len() - 1].to_owned()),
                ("byte-order mark", format!("\u{feff}{text}")),
                ("upper case", text.to_uppercase()),
                ("lower case", text.to_lowercase()),
                (
                    "titles",
                    format!(
                        "2024 export of the user rating data\nMade on 2024-05-01 at 12:00\n\n{text}"
                    ),
                ),
                ("padded title", format!("Export{empty_row}\n{empty_row}\n{text}")),
                (
                    "empty rows",
                    format!("\n{}", text.replace('\n', &format!("\n\n{empty_row}\n \n"))),
                ),
                ("trailing separator", text.replace('\n', &format!("{separator}\n"))),
                ("quotes", join(&map_fields(&rows, |field| format!("\"{field}\"")), separator)),
                (
                    "empty first column",
                    join(&map_rows(&rows, |_, row| [vec![String::new()], row].concat()), separator),
                ),
            ] {
                assert_same(kind, &format!("{name} and `{separator}`"), text);
            }
        }
    }
}

#[test]
fn a_header_allows_any_order_and_other_columns() {
    for kind in KINDS {
        let rows = with_header(kind);
        assert_same(
            kind,
            "reversed",
            join(&map_rows(&rows, |_, row| row.into_iter().rev().collect()), ","),
        );
        let notes = map_rows(&rows, |index, row| {
            let extra = if index == 0 {
                ["Note", "Size"]
            } else {
                [r#""Good, ""bad"", ugly""#, r#"12" single"#]
            };
            [extra.map(String::from).into(), row].concat()
        });
        assert_same(kind, "notes", join(&notes, ","));
        assert!(
            Folder::new()
                .convert(kind, join(&notes, ","), None)
                .unwrap()
                .layout
                .ends_with("ignoring Note, Size")
        );
        assert_same(
            kind,
            "a title that lists columns",
            format!("By day, item, time, I1, I2\n{}", join(&rows, ",")),
        );
    }
}

#[test]
fn what_pandas_and_r_write_is_read() {
    for kind in KINDS {
        let numbers = (0..header(kind).len()).map(|column| column.to_string()).collect();
        assert_same(
            kind,
            "numbered columns",
            join(&[vec![numbers], rows(kind, ROWS)].concat(), ","),
        );
        let index = |row: usize| row.checked_sub(1).map(|row| row.to_string()).unwrap_or_default();
        assert_same(
            kind,
            "index",
            join(&map_rows(&with_header(kind), |at, row| [vec![index(at)], row].concat()), ","),
        );
    }
    let clicks = rows(Kind::Clicks, ROWS);
    let floats = map_rows(&clicks, |_, mut row| {
        row[..14]
            .iter_mut()
            .filter(|field| !field.is_empty())
            .for_each(|field| field.push_str(".0"));
        row
    });
    assert_same(Kind::Clicks, "floats", join(&floats, ","));
    assert_same(
        Kind::Clicks,
        "NA",
        join(&map_fields(&clicks, |field| if field.is_empty() { "NA" } else { field }.into()), " "),
    );
    for first_id in [0, 10_000_000] {
        let with_ids =
            map_rows(&clicks, |index, row| [vec![(first_id + index).to_string()], row].concat());
        assert_same(Kind::Clicks, "ids without a header", join(&with_ids, ","));
    }
}

#[test]
fn aligned_columns_and_local_number_formats_are_read() {
    let rows = rows(Kind::Ratings, ROWS);
    assert_same(
        Kind::Ratings,
        "aligned",
        join(&map_fields(&rows, |field| format!("{field:>10} ")), " "),
    );
    assert_same(Kind::Ratings, "decimal commas", join(&rows, ";").replace('.', ","));
    for mark in [",", ".", "\u{a0}"] {
        let grouped = map_rows(&rows, |_, mut row| {
            row[3] = [&row[3][..3], &row[3][3..6], &row[3][6..]].join(mark);
            row
        });
        assert_same(Kind::Ratings, "grouped timestamps", join(&grouped, ";"));
    }
}

#[test]
fn ratings_keep_their_published_values() {
    let folder = Folder::new();
    let summary = folder
        .convert(Kind::Ratings, "7::9007199254740993::3.125::978300760\n0::-2::-0.0::\n", None)
        .unwrap();
    assert_eq!(
        summary.to_string(),
        "2 ratings with mean 1.56250 (text separated by `::`, no header)"
    );
    let ratings = Ratings::read(folder.output(), Order::File, None).unwrap();
    assert_eq!(
        published(&ratings),
        [(7, 9_007_199_254_740_993, 3.125, Some(978_300_760)), (0, -2, 0.0, None)]
    );
}

#[test]
fn clicks_keep_their_values_across_blocks() {
    let mut clicks = clicks(6_000);
    clicks[0] = Click {
        clicked: true,
        integers: [Some(i32::MIN); 13],
        categories: [Some(0x1234_5e67); 26],
    };
    clicks[1] =
        Click { clicked: false, integers: [Some(i32::MAX); 13], categories: [Some(u32::MAX); 26] };
    clicks[2] = Click::default();
    let folder = Folder::new();
    let summary = folder
        .convert(Kind::Clicks, join(&Vec::from_iter(clicks.iter().map(click_fields)), "\t"), None)
        .unwrap();
    assert_eq!(read_clicks(folder.output(), Order::File, None), clicks);
    assert_eq!(summary.mean, clicks.iter().filter(|click| click.clicked).count() as f64 / 6_000.0);
}

#[test]
fn row_groups_do_not_depend_on_the_layout() {
    let text = text(Kind::Ratings, 300_000);
    let parquet = converted(Kind::Ratings, &text);
    assert!(converted(Kind::Ratings, text.replace('\t', "::").replace('\n', "\r\n")) == parquet);
    assert!(converted(Kind::Ratings, &parquet) == parquet);

    let ratings =
        Ratings::read(Folder::new().write("ratings", parquet), Order::File, None).unwrap();
    let lines = published(&ratings)
        .into_iter()
        .map(|(user, item, rating, time)| format!("{user}\t{item}\t{rating}\t{}\n", time.unwrap()));
    assert!(lines.collect::<String>() == text);
}

#[test]
fn the_output_is_snappy_with_the_documented_columns() {
    let schema = |kind| {
        let folder = Folder::new();
        folder.convert(kind, text(kind, 3), None).unwrap();
        let file = SerializedFileReader::new(File::open(folder.output()).unwrap()).unwrap();
        assert!(
            file.metadata()
                .row_group(0)
                .columns()
                .iter()
                .all(|column| column.compression() == Compression::SNAPPY)
        );
        let mut printed = Vec::new();
        print_schema(&mut printed, file.metadata().file_metadata().schema());
        let lines = str::from_utf8(&printed).unwrap().lines();
        lines.filter_map(|line| Some(line.trim().strip_suffix(';')?.to_owned())).collect::<Vec<_>>()
    };
    let ratings = [
        "REQUIRED INT64 user",
        "REQUIRED INT64 item",
        "REQUIRED DOUBLE rating",
        "OPTIONAL INT64 timestamp",
    ];
    assert_eq!(schema(Kind::Ratings), ratings);
    let clicks = header(Kind::Clicks).into_iter().map(|name| match &name[..1] {
        "I" => format!("OPTIONAL INT32 {name}"),
        "C" => format!("OPTIONAL INT32 {name} (INTEGER(32,false))"),
        _ => format!("REQUIRED INT32 {name}"),
    });
    assert_eq!(schema(Kind::Clicks), clicks.collect::<Vec<_>>());
}

#[test]
fn progress_rises_to_the_size_of_the_input() {
    let (folder, text, mut reports) = (Folder::new(), text(Kind::Ratings, 30_000), Vec::new());
    bco_datasets::convert(
        Kind::Ratings,
        folder.write("input", &text),
        folder.output(),
        None,
        |at| reports.push(at),
    )
    .unwrap();
    assert!(reports.len() > 2 && reports.is_sorted_by_key(|report| report.done));
    assert_eq!(reports.last().map(|last| [last.done, last.total]), Some([text.len() as u64; 2]));
}

#[test]
fn a_header_may_give_types_as_recbole_does() {
    let text = text(Kind::Ratings, 20);
    let typed = format!("user_id:token\titem_id:token\trating:float\ttimestamp:float\n{text}");
    assert!(converted(Kind::Ratings, typed) == converted(Kind::Ratings, text));
}

#[test]
fn a_timestamp_may_be_a_date_or_have_a_fraction() {
    for (date, seconds) in [
        ("1997-12-04", 881_193_600),
        ("1997/12/04", 881_193_600),
        ("881250949.75", 881_250_949),
        ("1997-12-04 15:55", 881_250_900),
        ("1997-12-04 15:55:49", 881_250_949),
        ("1997-12-04T15:55:49.999Z", 881_250_949),
        ("1997-12-04T17:55:49+02:00", 881_250_949),
        ("1997-12-04 10:55:49-05", 881_250_949),
        ("1997-12-04 10:55:49 -0500", 881_250_949),
        ("\"1997-12-04 15:55:49 UTC\"", 881_250_949),
        ("1969-12-31T23:59:59.5", -1),
    ] {
        let expected = converted(Kind::Ratings, format!("1,2,3,{seconds}"));
        for text in [format!("1::2::3::{date}"), format!("user,item,rating,time\n1,2,3,{date}")] {
            assert!(converted(Kind::Ratings, &text) == expected, "{text}");
        }
    }
}
