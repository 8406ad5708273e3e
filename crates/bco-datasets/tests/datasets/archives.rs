//! Gzip, zip and tar, whole and cut off.

use bco_datasets::Kind;

use crate::fixtures::*;

/// `text` in each wrapping, beside members that are not it.
pub fn wrappings(text: &str) -> [Vec<u8>; 6] {
    let members = [
        ("set/README", b"Read me.\n".as_slice()),
        ("set/._rows", b"\0\x05"),
        ("set/rows", text.as_bytes()),
    ];
    let (first, second) = text.as_bytes().split_at(text.len() / 2);
    [
        gzip(text),
        [gzip(first), gzip(second)].concat(),
        zip(&members),
        tar(&members),
        gzip(tar(&members)),
        tar(&[("day_0.gz", &gzip(text))]),
    ]
}

#[test]
fn every_wrapping_gives_the_same_parquet() {
    for kind in KINDS {
        let text = text(kind, 2_000);
        let expected = converted(kind, &text);
        for (index, wrapped) in wrappings(&text).iter().enumerate() {
            assert!(converted(kind, wrapped) == expected, "{kind} in wrapping {index}");
        }
    }
}

#[test]
fn the_published_member_beats_splits_that_look_like_it() {
    let (whole, split) = (text(Kind::Ratings, 50), text(Kind::Ratings, 10));
    let (whole, split) = (whole.as_bytes(), split.as_bytes());
    let members =
        [("ml-100k/u1.base", split), ("ml-100k/u.data", whole), ("ml-100k/u1.test", split)];
    for (archive, layout) in [
        (zip(&members), "zip member ml-100k/u.data"),
        (gzip(tar(&members)), "gzip, tar member ml-100k/u.data"),
    ] {
        let summary = Folder::new().convert(Kind::Ratings, archive, None).unwrap();
        assert!(summary.rows == 50 && summary.layout.starts_with(layout), "{summary}");
    }
}

#[test]
fn an_archive_must_hold_exactly_one_set() {
    let ratings = text(Kind::Ratings, 10).into_bytes();
    for names in [["a.csv", "b.csv"], ["a/ratings.csv", "b/ratings.csv"]] {
        let archive = zip(&names.map(|name| (name, &ratings[..])));
        assert_refused(
            Kind::Ratings,
            archive,
            &format!("several members hold ratings, among them {}", names.join(", ")),
        );
    }
    assert_refused(
        Kind::Clicks,
        zip(&[("a", &ratings), ("b", b"")]),
        "no member of the archive holds Criteo rows; member a, line 1",
    );
    assert_refused(Kind::Ratings, zip(&[]), "no member of the archive holds ratings");
    assert_refused(
        Kind::Ratings,
        zip(&[("u.data", b"1\t2\t3\t4\n1\t2\n")]),
        "member u.data, line 2: expected 4 fields",
    );
}

#[test]
fn a_cut_off_archive_is_refused_wherever_it_ends() {
    for wrapped in wrappings(&text(Kind::Clicks, 2_000)) {
        for length in [300, wrapped.len() / 3, wrapped.len() * 9 / 10] {
            assert_refused(Kind::Clicks, &wrapped[..length], "cut off");
        }
    }
}

#[test]
fn a_wrong_checksum_after_the_last_row_is_refused() {
    let text = text(Kind::Clicks, 10);
    for mut archive in [gzip(&text), gzip(tar(&[("train.txt", text.as_bytes())]))] {
        assert_refused(Kind::Clicks, &archive[..archive.len() - 1], "cut off or damaged");
        let checksum = archive.len() - 8;
        archive[checksum] ^= 1;
        assert_refused(Kind::Clicks, archive, "cut off or damaged");
    }
}

#[test]
fn a_limit_needs_only_the_head_to_be_sound() {
    let (text, expected) =
        (text(Kind::Clicks, 3_000), converted(Kind::Clicks, text(Kind::Clicks, 1_500)));
    let cut = |archive: Vec<u8>| archive[..archive.len() * 3 / 4].to_vec();
    let bad_next_row = crate::fixtures::text(Kind::Clicks, 1_500) + "nonsense\n";
    for input in [
        cut(gzip(&text)),
        cut(gzip(tar(&[("train.txt", text.as_bytes())]))),
        bad_next_row.into(),
        converted(Kind::Clicks, &text),
    ] {
        let folder = Folder::new();
        assert_eq!(folder.convert(Kind::Clicks, input, Some(1_500)).unwrap().rows, 1_500);
        assert!(std::fs::read(folder.output()).unwrap() == expected);
    }
}

#[test]
fn formats_that_are_not_read_say_so() {
    assert_refused(Kind::Ratings, b"BZh91AY&SY", "bzip2 compression is not read");
    assert_refused(
        Kind::Ratings,
        gzip(converted(Kind::Ratings, "1,2,3")),
        "unpack the outer one first",
    );
    assert_refused(Kind::Ratings, zip(&[("xl/workbook.xml", b"<workbook/>")]), "Excel workbook");
    assert_refused(Kind::Ratings, b"\x7fELF\0\0\0", "this is not text");
}

#[test]
fn zeros_may_follow_an_archive_but_not_stand_for_a_part_of_it() {
    let (text, zeros) = (text(Kind::Ratings, 50), vec![0; 40_000]);
    for wrapped in wrappings(&text) {
        let padded = [wrapped, zeros.clone()].concat();
        assert!(converted(Kind::Ratings, padded) == converted(Kind::Ratings, &text));
    }
    assert_refused(Kind::Ratings, [gzip(&text), zeros, gzip(&text)].concat(), "cut off or damaged");
}

/// `archive` with its first member said to be compressed by `method`.
fn relabelled(mut archive: Vec<u8>, method: u8) -> Vec<u8> {
    let listed = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    (archive[8], archive[listed + 10]) = (method, method);
    archive
}

#[test]
fn deflate64_is_read_and_other_methods_are_named_if_they_hide_the_rows() {
    // A stream with no match of 258 bytes means the same in Deflate and Deflate64.
    let text = text(Kind::Ratings, 500);
    let (rows, notes) = (("u.data", text.as_bytes()), ("README", b"Read me.".as_slice()));
    for archive in [relabelled(zip(&[rows]), 9), relabelled(zip(&[notes, rows]), 14)] {
        assert!(converted(Kind::Ratings, archive) == converted(Kind::Ratings, &text));
    }
    assert_refused(
        Kind::Ratings,
        relabelled(zip(&[rows, notes]), 14),
        "member u.data: Lzma compression is not read",
    );
    assert_refused(Kind::Ratings, b"7z\xbc\xaf\x27\x1c", "a 7z archive is not read");
}
