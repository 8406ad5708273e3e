//! Downloads, from a loopback server and from local files.

use std::fs::{self, File};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use bco_datasets::{Dataset, Download, Expected, Kind, Stage};
use sha2::{Digest, Sha256};

use crate::fixtures::*;
use crate::server::Reply::*;
use crate::server::{Reply, Server};

const ROWS: usize = 500;

static FILE: LazyLock<Vec<u8>> =
    LazyLock::new(|| gzip(tar(&[("dac_sample.txt", text(Kind::Clicks, ROWS).as_bytes())])));

fn download(source: &str) -> Download {
    let (bytes, sha256) = (FILE.len() as u64, format!("{:x}", Sha256::digest(&*FILE)));
    Download {
        kind: Kind::Clicks,
        sources: vec![source.to_owned()],
        file_name: "set.tar.gz".to_owned(),
        expected: Expected { bytes: bytes..=bytes, sha256, rows: None, text_bytes: None },
        patience: Duration::from_secs(2),
    }
}

#[track_caller]
fn assert_fetches(download: &Download, folder: &Folder) {
    let fetched =
        download.fetch(folder.root(), |_, _| assert!(!folder.path("set.tar.gz").exists())).unwrap();
    assert!(!fetched.was_present && fs::read(fetched.path).unwrap() == *FILE);
    assert_eq!(folder.names(), ["set.tar.gz"]);
}

#[track_caller]
fn assert_fails(download: &Download, folder: &Folder, cause: &str, left: &[&str]) {
    let message = download.fetch(folder.root(), |_, _| ()).unwrap_err().to_string();
    assert!(message.contains(cause), "expected `{cause}` in: {message}");
    assert_eq!(folder.names(), left);
}

#[test]
fn a_download_survives_a_misbehaving_server_and_asks_only_for_what_it_lacks() {
    let cases: [(&[Reply], &[usize]); 9] = [
        (&[Unmeasured(400), Unmeasured(100), Unmeasured(usize::MAX)], &[0, 400, 500]),
        (&[Honest], &[0]),
        (&[Drop(1000), Drop(0), Drop(500), Honest], &[0, 1000, 1000, 1500]),
        (&[Drop(1), Drop(1), Drop(1), Drop(1), Drop(1), Honest], &[0, 1, 2, 3, 4, 5]),
        (&[Stall(700), Silent, Honest], &[0, 700, 700]),
        (&[Redirect, Drop(300), Redirect, Redirect, Honest], &[0, 0, 300, 300, 300]),
        (&[Drop(300), IgnoreRange], &[0, 300]),
        (&[Drop(300), WrongRange, Honest], &[0, 300, 0]),
        (&[Status(503), Status(429), Honest], &[0, 0, 0]),
    ];
    for (replies, starts) in cases {
        let server = Server::start(&FILE, replies);
        assert_fetches(&download(&server.address), &Folder::new());
        assert_eq!(server.starts(), starts, "{replies:?}");
    }
}

#[test]
fn a_hopeless_server_leaves_nothing() {
    for (reply, cause) in [
        (Corrupt, "its SHA-256 is"),
        (Status(404), "the server answered 404 Not Found"),
        (Status(500), "tried 4 times"),
        (Redirect, "too many redirects"),
        (Endless, "larger than the expected"),
    ] {
        assert_fails(
            &download(&Server::start(&FILE, &[reply]).address),
            &Folder::new(),
            cause,
            &[],
        );
    }
    assert_fails(
        &download(&Server::start(b"<html>", &[Honest]).address),
        &Folder::new(),
        "its size in bytes is 6",
        &[],
    );
}

#[test]
fn a_later_fetch_resumes_and_a_third_needs_no_server() {
    let (folder, server) = (
        Folder::new(),
        Server::start(&FILE, &[Drop(900), Drop(0), Drop(0), Drop(0), Drop(0), Honest]),
    );
    let download = download(&server.address);
    assert_fails(&download, &folder, "fetch again to resume", &["set.tar.gz.part"]);
    assert_fetches(&download, &folder);
    assert!(download.fetch(folder.root(), |_, _| ()).unwrap().was_present);
    assert_eq!(server.starts(), [0, 900, 900, 900, 900, 900]);
}

#[test]
fn what_an_earlier_run_left_is_used_only_if_it_is_right() {
    let cases: [(Vec<u8>, &[usize]); 3] =
        [(FILE.clone(), &[]), (vec![7; 100], &[100, 0]), (vec![7; FILE.len() + 1], &[0])];
    for (left, starts) in cases {
        let (folder, server) = (Folder::new(), Server::start(&FILE, &[Honest]));
        folder.write("set.tar.gz.part", left);
        assert_fetches(&download(&server.address), &folder);
        assert_eq!(server.starts(), starts);
    }
}

#[test]
fn a_whole_part_of_uncertain_size_is_confirmed_by_the_server() {
    let (folder, server) = (Folder::new(), Server::start(&FILE, &[Honest]));
    let mut download = download(&server.address);
    download.expected.bytes = 1..=1 << 30;
    folder.write("set.tar.gz.part", &*FILE);
    assert_fetches(&download, &folder);
    assert_eq!(server.starts(), [FILE.len()]);
}

#[test]
fn the_next_source_takes_over() {
    let (first, second) =
        (Server::start(&FILE, &[Drop(400), Status(404)]), Server::start(&FILE, &[Honest]));
    let sources = vec![first.address, second.address.clone()];
    assert_fetches(&Download { sources, ..download("") }, &Folder::new());
    assert_eq!(second.starts(), [400]);
}

#[test]
fn a_local_file_is_copied_and_verified_too() {
    let mirror = Folder::new();
    let (good, bad) = (mirror.write("good", &*FILE), mirror.write("bad", &FILE[1..]));
    assert_fetches(&download(good.to_str().unwrap()), &Folder::new());
    assert_fetches(&download(&format!("file://{}", good.display())), &Folder::new());
    assert_fails(&download(bad.to_str().unwrap()), &Folder::new(), "its size in bytes is", &[]);
    assert_eq!(mirror.names(), ["bad", "good"]);
}

#[test]
fn without_a_checksum_sizes_and_rows_are_checked() {
    let text_bytes = text(Kind::Clicks, ROWS).len() as u64;
    let without_checksum = |reply, rows, text_bytes| {
        let mut download = download(&Server::start(&FILE, &[reply]).address);
        download.expected = Expected {
            sha256: String::new(),
            rows: Some(rows),
            text_bytes: Some(text_bytes),
            ..download.expected
        };
        download
    };
    assert_fetches(&without_checksum(Honest, 500, text_bytes), &Folder::new());
    assert_fails(
        &without_checksum(Honest, 501, text_bytes),
        &Folder::new(),
        "number of rows is 500, not 501",
        &[],
    );
    assert_fails(&without_checksum(Honest, 500, 1), &Folder::new(), "unpacked size", &[]);
    assert_fails(
        &without_checksum(Corrupt, 500, text_bytes),
        &Folder::new(),
        "cannot fetch set.tar.gz",
        &[],
    );
}

#[test]
fn other_files_and_other_fetches_are_left_alone() {
    let (folder, server) = (Folder::new(), Server::start(&FILE, &[Honest]));
    let other_fetch = File::open(folder.write("set.tar.gz.part", "theirs")).unwrap();
    other_fetch.lock().unwrap();
    assert_fails(
        &download(&server.address),
        &folder,
        "another process is fetching it",
        &["set.tar.gz.part"],
    );

    let mine = folder.write("set.tar.gz", "mine");
    assert_fails(
        &download(&server.address),
        &folder,
        "a different file is there",
        &["set.tar.gz", "set.tar.gz.part"],
    );
    assert_eq!((fs::read_to_string(mine).unwrap(), server.starts()), ("mine".to_owned(), vec![]));
}

#[test]
fn progress_covers_both_stages() {
    let (server, total, mut finished) =
        (Server::start(&FILE, &[Drop(100), Honest]), FILE.len() as u64, Vec::new());
    let fetched = download(&server.address).fetch(Folder::new().root(), |stage, progress| {
        assert_eq!(progress.total, total);
        finished.extend((progress.done == total).then_some(stage));
    });
    finished.dedup();
    assert_eq!((fetched.is_ok(), finished), (true, vec![Stage::Receiving, Stage::Verifying]));
}

#[test]
fn every_published_set_is_found_under_the_name_it_is_fetched_to_and_says_how_it_is_checked() {
    for dataset in Dataset::ALL {
        let (folder, download) = (Folder::new(), dataset.download());
        let path = folder.write(&download.file_name, "");
        assert_eq!(dataset.locate(folder.root()).unwrap(), Some(path));
        let proof = match dataset {
            Dataset::CriteoSample => "no checksum is published",
            Dataset::CriteoTerabyte => "only the first 16 digits",
            _ => "its size and SHA-256 match",
        };
        assert!(download.expected.to_string().starts_with(proof), "{dataset}");
    }
}

#[test]
fn a_reply_without_a_length_is_resumed_even_if_the_size_is_uncertain() {
    let server = Server::start(&FILE, &[Unmeasured(400), Unmeasured(usize::MAX)]);
    let mut download = download(&server.address);
    download.expected.bytes = 1..=1 << 30;
    assert_fetches(&download, &Folder::new());
    assert_eq!(server.starts(), [0, 400]);
}

#[test]
fn a_busy_server_gets_the_pause_that_it_asks_for_within_reason() {
    for headers in [
        "Retry-After: 1",
        "Date: Thu, 04 Dec 1997 15:55:49 GMT\r\nRetry-After: Thu, 04 Dec 1997 15:55:50 GMT",
    ] {
        let (server, start) = (Server::start(&FILE, &[Busy(headers), Honest]), Instant::now());
        assert_fetches(&download(&server.address), &Folder::new());
        assert!(start.elapsed() >= Duration::from_secs(1), "{headers}");
    }
    let server = Server::start(&FILE, &[Busy("Retry-After: 3600")]);
    assert_fails(&download(&server.address), &Folder::new(), "tried again in 3600 s", &[]);
    assert_eq!(server.starts(), [0]);
}

/// On Windows and SMB the lock bars any second handle. Hiding the name bars one everywhere.
#[test]
fn a_download_is_verified_through_the_handle_that_holds_its_lock() {
    let (folder, server) = (Folder::new(), Server::start(&FILE, &[Honest]));
    let (part, hidden) = (folder.path("set.tar.gz.part"), folder.path("hidden"));
    let fetched = download(&server.address).fetch(folder.root(), |stage, _| match stage {
        Stage::Receiving if part.exists() => fs::rename(&part, &hidden).unwrap(),
        Stage::Verifying if hidden.exists() => fs::rename(&hidden, &part).unwrap(),
        _ => {}
    });
    assert!(fs::read(fetched.unwrap().path).unwrap() == *FILE);
}

#[test]
fn a_file_that_takes_the_name_during_a_fetch_is_left_alone() {
    let (folder, server) = (Folder::new(), Server::start(&FILE, &[Honest]));
    let fetched = download(&server.address)
        .fetch(folder.root(), |_, _| drop(folder.write("set.tar.gz", "mine")));
    assert!(fetched.unwrap_err().to_string().contains("another file took this name"));
    assert_eq!(fs::read_to_string(folder.path("set.tar.gz")).unwrap(), "mine");
}
