//! Parquet that other programs wrote.

use std::fs;
use std::sync::Arc;

use arrow_array::{ArrayRef, Date64Array, Int64Array, RecordBatch};
use arrow_schema::{DataType, TimeUnit};
use bco_datasets::{Dataset, Kind, Order, Ratings, convert};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::Int96;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::fixtures::*;

/// Seconds since 1970 as Spark stores them: nanoseconds into the day, and the Julian day.
fn int96(seconds: i64) -> Int96 {
    let nanoseconds = seconds.rem_euclid(86_400) * 1_000_000_000;
    let day = seconds.div_euclid(86_400) + 2_440_588;
    vec![nanoseconds as u32, (nanoseconds >> 32) as u32, day as u32].into()
}

/// A file whose nullable columns are declared as in `int32 user`, with an empty field as null.
pub fn parquet(columns: &[impl AsRef<str>], rows: &[Vec<String>]) -> Vec<u8> {
    fn parsed<T: std::str::FromStr<Err: std::fmt::Debug>>(fields: &[&str]) -> Vec<T> {
        fields.iter().map(|field| field.parse().unwrap()).collect()
    }

    let fields: String =
        columns.iter().map(|column| format!("optional {};", column.as_ref())).collect();
    let schema = Arc::new(parse_message_type(&format!("message rows {{ {fields} }}")).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    for rows in rows.chunks(7) {
        let mut group = file.next_row_group().unwrap();
        for index in 0..columns.len() {
            let levels: Vec<_> = rows.iter().map(|row| i16::from(!row[index].is_empty())).collect();
            let fields: Vec<_> = rows
                .iter()
                .map(|row| row[index].as_str())
                .filter(|field| !field.is_empty())
                .collect();
            let (mut column, levels) = (group.next_column().unwrap().unwrap(), Some(&levels[..]));
            match column.untyped() {
                ColumnWriter::Int32ColumnWriter(writer) => {
                    writer.write_batch(&parsed(&fields), levels, None)
                }
                ColumnWriter::Int64ColumnWriter(writer) => {
                    writer.write_batch(&parsed(&fields), levels, None)
                }
                ColumnWriter::Int96ColumnWriter(writer) => writer.write_batch(
                    &Vec::from_iter(parsed(&fields).into_iter().map(int96)),
                    levels,
                    None,
                ),
                ColumnWriter::DoubleColumnWriter(writer) => {
                    writer.write_batch(&parsed(&fields), levels, None)
                }
                ColumnWriter::ByteArrayColumnWriter(writer) => writer.write_batch(
                    &Vec::from_iter(fields.into_iter().map(Into::into)),
                    levels,
                    None,
                ),
                _ => unreachable!("no test declares another type"),
            }
            .unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

fn one_row(columns: [&str; 4], row: [&str; 4]) -> Vec<u8> {
    parquet(&columns, &[row.map(String::from).into()])
}

#[test]
fn a_terabyte_shard_gives_the_same_parquet_as_its_text() {
    let integers = (1..=13).map(|number| format!("int32 integer_feature_{number}"));
    let hashes = (1..=26).map(|number| format!("binary categorical_feature_{number} (STRING)"));
    let columns: Vec<_> =
        ["int32 label".to_owned()].into_iter().chain(integers).chain(hashes).collect();
    let mut rows = rows(Kind::Clicks, 30);
    assert!(
        converted(Kind::Clicks, parquet(&columns, &rows))
            == converted(Kind::Clicks, join(&rows, "\t"))
    );

    rows[20][15] = "zz".to_owned();
    assert_refused(Kind::Clicks, parquet(&columns, &rows), "row 21: C2 is `zz`");
    assert_refused(Kind::Clicks, parquet(&columns[1..], &[]), "unlabelled");
    assert_refused(Kind::Clicks, parquet(&columns, &[]), "no rows");
}

#[test]
fn decimals_and_times_are_read_in_their_units() {
    for (unit, ticks) in
        [("MILLIS", "881250949500"), ("MICROS", "881250949000000"), ("NANOS", "881250949000000000")]
    {
        let time = format!("int64 timestamp (TIMESTAMP({unit},true))");
        let file = one_row(
            ["double Movie_ID", "binary user (STRING)", "int32 rating (DECIMAL(2,1))", &time],
            ["2", "1", "35", ticks],
        );
        assert!(
            converted(Kind::Ratings, file) == converted(Kind::Ratings, "1,2,3.5,881250949"),
            "{unit}"
        );
    }
}

#[test]
fn values_that_would_change_meaning_are_refused() {
    let file = |user, time, row| one_row([user, "int32 item", "double rating", time], row);
    assert_refused(
        Kind::Ratings,
        file("int32 user (DATE)", "int32 time", ["1"; 4]),
        "user is stored as Date32, which is not read",
    );
    assert_refused(
        Kind::Ratings,
        file("int32 user", "int64 time (UINT_64)", ["1", "1", "1", "-1"]),
        "timestamp is `18446744073709551615`",
    );
    assert_refused(
        Kind::Ratings,
        file("int32 user (DECIMAL(2,1))", "int32 time", ["15"; 4]),
        "user is `1.5`",
    );
    assert_refused(
        Kind::Ratings,
        file("int64 user (UINT_64)", "int64 time", ["-1"; 4]),
        "row 1: user is",
    );
    assert_refused(
        Kind::Ratings,
        file("int32 user", "int64 time", ["1", "1", "", "1"]),
        "row 1: rating is missing",
    );
    let whole = converted(Kind::Ratings, "1,2,3");
    assert_refused(Kind::Ratings, &whole[..whole.len() - 10], "the Parquet file is cut off");
}

#[test]
fn a_dictionary_that_claims_more_than_it_holds_is_refused() {
    /// In Thrift: a dictionary page's header (field 7), and its count of 1 value.
    const ONE_VALUE: [u8; 3] = [0x4c, 0x15, 0x02];

    let mut file = one_row(["int32 user", "int32 item", "int32 rating", "int32 time"], ["1"; 4]);
    let header = file.windows(3).position(|bytes| bytes == ONE_VALUE).unwrap();
    file[header + 2] = 0x7e;
    assert_refused(Kind::Ratings, file, "a dictionary is shorter than it claims");
}

/// A file as Arrow writes it.
fn from_arrays(columns: &[(&str, ArrayRef)], codec: Compression) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns.iter().cloned()).unwrap();
    let properties = WriterProperties::builder().set_compression(codec).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn integers(values: &[i64]) -> ArrayRef {
    Arc::new(Int64Array::from(values.to_vec()))
}

#[test]
fn every_codec_gives_the_same_rows() {
    let columns =
        ["rating", "note", "item", "user"].map(|name| (name, integers(&[name.len() as i64, 1])));
    for codec in [
        Compression::GZIP(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::ZSTD(Default::default()),
        Compression::LZ4,
        Compression::LZ4_RAW,
    ] {
        let file = from_arrays(&columns, codec);
        assert!(
            converted(Kind::Ratings, file) == converted(Kind::Ratings, "4,4,6\n1,1,1"),
            "{codec}"
        );
    }
}

#[test]
fn every_type_that_can_hold_a_number_gives_that_number() {
    let dictionary = DataType::Dictionary(DataType::Int8.into(), DataType::Utf8.into());
    for stored in [
        DataType::UInt8,
        DataType::Float32,
        DataType::Decimal128(10, 3),
        DataType::Decimal256(50, 20),
        DataType::LargeUtf8,
        DataType::Utf8View,
        dictionary,
    ] {
        let column =
            |(name, value)| (name, arrow_cast::cast(&integers(&[value]), &stored).unwrap());
        let columns = [("user", 1), ("item", 2), ("rating", 3), ("time", 4)].map(column);
        let file = from_arrays(&columns, Compression::SNAPPY);
        assert!(converted(Kind::Ratings, file) == converted(Kind::Ratings, "1,2,3,4"), "{stored}");
    }
}

#[test]
fn long_decimals_and_every_kind_of_time_are_exact() {
    for (time, stored, seconds) in [
        ("int96 time", "881250949", "881250949"),
        ("int96 time", "253402300799", "253402300799"),
        ("int96 time", "-1", "-1"),
        ("int32 time (DATE)", "10199", "881193600"),
        ("int64 time (TIMESTAMP(MILLIS,true))", "-1", "-1"),
        ("binary time (STRING)", "1997-12-04T15:55:49Z", "881250949"),
    ] {
        let file = one_row(
            ["int64 user (DECIMAL(18,1))", "int32 item", "int32 rating (DECIMAL(4,3))", time],
            ["90071992547409930", "2", "3125", stored],
        );
        let text = format!("9007199254740993,2,3.125,{seconds}");
        assert!(
            converted(Kind::Ratings, file) == converted(Kind::Ratings, text),
            "{time} {stored}"
        );
    }
    let seconds = arrow_cast::cast(
        &integers(&[86_400]),
        &DataType::Timestamp(TimeUnit::Second, Some("+02:00".into())),
    );
    for time in [Arc::new(Date64Array::from(vec![86_400_000])), seconds.unwrap()] {
        let columns = [
            ("user", integers(&[1])),
            ("item", integers(&[2])),
            ("rating", integers(&[3])),
            ("time", time),
        ];
        let file = from_arrays(&columns, Compression::SNAPPY);
        assert!(converted(Kind::Ratings, file) == converted(Kind::Ratings, "1,2,3,86400"));
    }
}

#[test]
fn no_flipped_bit_in_the_pages_of_a_conversion_changes_its_rows() {
    let folder = Folder::new();
    let sound = converted(Kind::Ratings, text(Kind::Ratings, 100));
    let read = |bytes: &[u8]| Ratings::read(folder.write("file", bytes), Order::File, None);
    let expected = read(&sound).unwrap();
    let footer = u32::from_le_bytes(*sound[sound.len() - 8..].first_chunk().unwrap()) as usize;
    let (pages, mut mismatches) = (4..sound.len() - footer - 8, 0);
    for at in pages.clone() {
        let mut damaged = sound.clone();
        damaged[at] ^= 1 << (at % 8);
        match read(&damaged) {
            Ok(ratings) => assert_eq!(ratings, expected, "byte {at}"),
            Err(error) => {
                mismatches += usize::from(error.to_string().contains("checksum mismatch"))
            }
        }
    }
    assert!(mismatches > pages.len() * 3 / 4, "{mismatches} of {pages:?}");
}

/// Writes `files` into the folder `table.parquet`, and converts that.
fn convert_parts(files: &[(&str, Vec<u8>)]) -> Result<Vec<u8>, String> {
    let folder = Folder::new();
    for (name, bytes) in files {
        folder.write(&format!("table.parquet/{name}"), bytes);
    }
    let summary =
        convert(Kind::Ratings, folder.path("table.parquet"), folder.output(), None, |_| ());
    summary.map(|_| fs::read(folder.output()).unwrap()).map_err(|error| error.to_string())
}

#[test]
fn a_folder_of_parts_is_read_in_the_order_of_their_numbers() {
    let part = |text: &str| converted(Kind::Ratings, text);
    let files = [
        ("_SUCCESS", Vec::new()),
        ("_metadata", part("9,9,9")),
        (".part-2.parquet.crc", b"crc".to_vec()),
        ("README.md", b"Ratings.".to_vec()),
        ("part-10.parquet", part("3,3,3")),
        ("part-2.parquet", part("1,1,1\n2,2,2")),
        ("part-3.parquet", parquet(&["int32 other"], &[])),
    ];
    assert_eq!(convert_parts(&files), Ok(part("1,1,1\n2,2,2\n3,3,3")));

    let data = Folder::new();
    for (name, bytes) in &files {
        data.write(&format!("ml-100k.parquet/{name}"), bytes);
    }
    let found = Dataset::MovieLens100K.locate(data.root()).unwrap().unwrap();
    assert_eq!(Ratings::read(&found, Order::File, None).unwrap().user_ids(), [1, 2, 3]);
    let inside = convert(Kind::Ratings, &found, found.join("new/all.parquet"), None, |_| ());
    assert!(inside.unwrap_err().to_string().contains("it lies inside the input"));
}

#[test]
fn the_folders_of_a_partitioned_table_give_its_other_columns() {
    let pair = || parquet(&["int32 item", "int32 user"], &[vec!["2".into(), "1".into()]]);
    let files = [
        ("rating=3.5/ts=1970-01-01 00%3A01%3A00/part-0.parquet", pair()),
        ("rating=4/ts=__HIVE_DEFAULT_PARTITION__/part-0.parquet", pair()),
        ("rating=5/time=1997/part-0.parquet", converted(Kind::Ratings, "1,2,5,7")),
    ];
    assert_eq!(convert_parts(&files), Ok(converted(Kind::Ratings, "1,2,3.5,60\n1,2,4,\n1,2,5,7")));
}

#[test]
fn a_folder_that_may_lack_rows_or_hold_others_is_refused() {
    let sound = converted(Kind::Ratings, "1,2,3");
    let bad_row = one_row(["int32 user", "int32 item", "int32 rating", "int32 time"], ["9999"; 4]);
    for (name, bytes, cause) in [
        ("part-1.parquet", Vec::new(), "member part-1.parquet: this part is damaged"),
        ("part-1.parquet", sound[..50].to_vec(), "member part-1.parquet: the Parquet file is cut"),
        ("part-1.parquet", bad_row, "member part-1.parquet, row 1: rating is `9999`"),
        ("_temporary/0/part-1.parquet", sound.clone(), "has not finished"),
        ("_delta_log/0.json", Vec::new(), "a Delta table"),
    ] {
        let message =
            convert_parts(&[("part-0.parquet", sound.clone()), (name, bytes)]).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert!(
        convert_parts(&[("u.data", b"1,2,3".to_vec())]).unwrap_err().contains("no Parquet files")
    );
}

#[test]
fn another_programs_parquet_is_not_replaced_even_with_the_same_columns() {
    let folder = Folder::new();
    let columns = ["user", "item", "rating", "timestamp"].map(|name| (name, integers(&[1])));
    let theirs = from_arrays(&columns, Compression::SNAPPY);
    fs::write(folder.output(), &theirs).unwrap();
    let message = folder.convert(Kind::Ratings, "1,2,3", None).unwrap_err().to_string();
    assert!(message.contains("not a Parquet file that bco converted"), "{message}");
    assert_eq!(fs::read(folder.output()).unwrap(), theirs);
}
