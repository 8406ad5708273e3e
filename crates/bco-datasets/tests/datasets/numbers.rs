//! A user's own table of numbers, as people save it.

use bco_datasets::{NumberTable, Result};

use crate::parquet_input::parquet;

const VALUES: [f64; 10] = [0.5, 1.0, 0.25, 0.0, 1.5, -2.0, 0.75, 3.0, 1250.5, 0.125];

fn read(contents: impl AsRef<[u8]>, names: Option<&[String]>) -> Result<NumberTable> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    NumberTable::read(file.path(), names)
}

/// The table as text, each row led by its `label`.
fn text(header: &str, separator: &str, label: impl Fn(usize) -> String) -> String {
    let rows = VALUES
        .chunks(2)
        .enumerate()
        .map(|(row, pair)| format!("{}{}{separator}{}\n", label(row), pair[0], pair[1]));
    format!("{header}\n{}", String::from_iter(rows))
}

fn newest_first(text: &str) -> String {
    let mut lines = Vec::from_iter(text.lines());
    lines[1..].reverse();
    lines.join("\n")
}

#[test]
fn labels_of_rows_are_left_out_however_the_file_is_saved() {
    let plain = text("left,right", ",", |_| String::new());
    let dated = text("Date,left,right", ",", |row| format!("2024-01-0{},", row + 1));
    let files = [
        plain.clone(),
        dated.clone(),
        text(",left,right", ",", |row| format!("{row},")),
        text("Unnamed: 0,when,left,right", ",", |row| format!("{row},1/{}/2024,", row + 1)),
        text("year\tleft\tright", "\t", |row| format!("{}\t", 1990 + 5 * row)),
        text("day;left;right", ";", |row| format!("0{}/01/2024;", row + 1)).replace('.', ","),
        format!("\u{feff}Losses by day\n\n{}\n,,\n", dated.replace('\n', "\r\n")),
        plain.replace("1250.5", "\"1,250.5\"").replace("0.25", "25%"),
        plain.replace('\n', ",\n"),
        format!("{dated}Total,1253.5,2.125\n\nSource: a broker\n"),
        newest_first(&dated),
        newest_first(&text("date,left,right", ",", |row| format!("2024010{},", row + 1))),
        newest_first(&text("Date,left,right", ",", |row| {
            format!("\"{} 05, 2024\",", ["Jan", "Feb", "Mar", "Apr", "May"][row])
        })),
        text(",left,right", ",", |row| format!("{},", [3, 0, 4, 1, 2][row])),
        newest_first(&text("Date,left,right", ",", |row| {
            format!("{}/{}/2024,", 1 + row / 3, 1 + (row + 9) % 12)
        })),
        text("Date,left,right", ",", |row| format!("{}/{}/2024,", 25 - row, 1 + row)),
    ];
    for file in files {
        let table = read(&file, None).unwrap_or_else(|error| panic!("{error}\n{file}"));
        assert_eq!(
            (table.names, table.values),
            (vec!["left".into(), "right".into()], VALUES.into()),
            "{file}"
        );
    }
    let bare = read(text("", ",", |_| String::new()), None).unwrap();
    assert_eq!((bare.names[1].as_str(), bare.values), ("column 2", VALUES.into()));
}

#[test]
fn numbers_may_name_the_columns_and_a_ticker_is_no_index() {
    let rates =
        read(text("date,0.1,0.01", ",", |row| format!("2024-01-0{},", row + 1)), None).unwrap();
    assert_eq!((rates.names, rates.values), (vec!["0.1".into(), "0.01".into()], VALUES.into()));
    assert_eq!(read(text("T,KO", ",", |_| String::new()), None).unwrap().values, VALUES);
}

#[test]
fn parquet_reads_like_text() {
    let columns =
        ["int64 when (TIMESTAMP_MILLIS)", "double left", "double right", "int64 __index_level_0__"];
    let row = |(row, pair): (usize, &[f64])| {
        [row as f64 * 1e6, pair[0], pair[1], row as f64].map(|cell| cell.to_string()).into()
    };
    let table =
        read(parquet(&columns, &Vec::from_iter(VALUES.chunks(2).enumerate().map(row))), None)
            .unwrap();
    assert_eq!(
        (table.values, table.left_out),
        (VALUES.into(), vec!["when".into(), "__index_level_0__".into()])
    );
    let backwards = Vec::from_iter(VALUES.chunks(2).enumerate().map(row).rev());
    assert_eq!(read(parquet(&columns, &backwards), None).unwrap().values, VALUES);
}

#[test]
fn named_columns_come_in_the_order_asked_for() {
    let names = ["B", "day"].map(String::from);
    assert_eq!(read("day,a,b\n1,,3\n2,x,4\n", Some(&names)).unwrap().values, [3.0, 1.0, 4.0, 2.0]);
    assert!(
        read("a,b\n1,2\n", Some(&names)).unwrap_err().to_string().contains("no column \"day\"")
    );
}

#[test]
fn a_cell_that_is_no_number_is_named_and_never_dropped() {
    for (file, cause) in [
        ("a,b\n1,2\n3,\n", "line 3: \"b\" has no value"),
        ("a,b\n1,2\n3,NaN\n", "line 3: \"b\" has no value"),
        ("a,b\n1,2\n3,inf\n", "line 3: \"b\" is \"inf\""),
        ("a,b\n1,2\nten,4\n", "line 3: \"a\" is \"ten\""),
        ("date,a,b\n2024-01-01,$1.50,2\n2024-01-02,$1.75,4\n", "\"a\" is \"$1.50\""),
        ("a,b\n1,2\n3,4,5\n", "line 3"),
        ("name,place\nann,here\n", "no row of numbers"),
    ] {
        let message = read(file, None).expect_err(file).to_string();
        assert!(message.contains(cause), "{message}");
    }
}
