//! `bco data`, run as a user runs it. Every fetch here names a local file or a loopback server.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use bco_datasets::{Order, Ratings};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use tempfile::TempDir;

const RATINGS: &str =
    "userId,movieId,rating,timestamp\r\n1,10,4.0,964982703\r\n2,30,2.5,964981247\r\n";

/// Runs `bco data` in `folder`, and returns what it printed: `Ok` with standard output if it
/// succeeded, and otherwise `Err` with both streams.
fn bco_data(folder: &Path, arguments: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bco"));
    command.current_dir(folder).env("BCO_DATA", "downloads").arg("data").args(arguments.split(' '));
    command.env("SSL_CERT_FILE", "trusted.pem").env("NO_PROXY", "127.0.0.1");
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(stdout) } else { Err(stdout + &stderr) }
}

fn folder_with(name: &str, text: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    folder
}

#[test]
fn convert_prints_what_it_found() {
    let folder = folder_with("ratings.txt", RATINGS);
    assert_eq!(
        bco_data(folder.path(), "convert movielens ratings.txt out.parquet").unwrap(),
        "Read 2 ratings with mean 3.25000 (text separated by commas, a header).\nWrote out.parquet.\n"
    );
    let ratings = Ratings::read(folder.path().join("out.parquet"), Order::File, None).unwrap();
    assert_eq!(ratings.item_ids(), [10, 30]);
}

#[test]
fn convert_stops_at_the_limit() {
    let folder = folder_with("day_0", &format!("1{}\n", "\t".repeat(39)).repeat(5));
    let printed =
        bco_data(folder.path(), "convert criteo day_0 new/out.parquet --limit 3").unwrap();
    assert!(printed.starts_with("Read 3 Criteo rows with 3 clicks"), "{printed}");
}

#[test]
fn a_bad_row_fails_with_its_file_and_line_and_leaves_nothing() {
    let folder = folder_with("ratings.csv", &format!("{RATINGS}3,10,good,964982224\r\n"));
    let printed = bco_data(folder.path(), "convert movielens ratings.csv out.parquet").unwrap_err();
    assert!(printed.contains("ratings.csv, line 4: rating is `good`"), "{printed}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn fetch_shows_the_licence_and_refuses_a_different_file() {
    let folder = folder_with("mirror.zip", "not MovieLens");
    for (option, destination) in [("", "downloads"), (" --data elsewhere", "elsewhere")] {
        let printed = bco_data(folder.path(), &format!("fetch ML-100K --from mirror.zip{option}"))
            .unwrap_err();
        assert!(
            printed.contains("GroupLens") && printed.contains("Licence: for research"),
            "{printed}"
        );
        assert!(
            printed.contains("cannot fetch ml-100k.zip from mirror.zip: its size in bytes is 13"),
            "{printed}"
        );
        assert_eq!(folder.path().join(destination).read_dir().unwrap().count(), 0);
    }
}

#[test]
fn fetch_lists_the_names_that_it_knows() {
    let folder = folder_with("mirror.zip", "");
    let printed = bco_data(folder.path(), "fetch netflix --from mirror.zip").unwrap_err();
    assert!(printed.contains("ml-100k") && printed.contains("criteo-terabyte"), "{printed}");
}

/// Serves four bytes over TLS, and returns its address and the certificate that it signed itself.
fn private_mirror() -> (String, String) {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
    #[expect(deprecated, reason = "it takes the one provider that is compiled in")]
    let config = ServerConfig::builder().with_no_client_auth();
    let config = std::sync::Arc::new(
        config.with_single_cert(vec![identity.cert.der().clone()], key).unwrap(),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("https://{}/ml-100k.zip", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            // A failure is the client refusing the certificate, which the test judges from its side.
            let _ = stream.read(&mut [0; 4096]).and_then(|_| {
                stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nrows")
            });
        }
    });
    (address, identity.cert.pem())
}

#[test]
fn a_private_certificate_is_trusted_once_it_is_named_and_a_failure_says_how_to_go_on() {
    let (address, certificate) = private_mirror();
    let fetch = |trusted: &str| {
        bco_data(
            folder_with("trusted.pem", trusted).path(),
            &format!("fetch ml-100k --from {address}"),
        )
        .unwrap_err()
    };
    let printed = fetch("");
    assert!(
        printed.contains("invalid peer certificate") && !printed.contains("tried 4 times"),
        "{printed}"
    );
    assert!(
        printed.contains("`bco data fetch ml-100k --data downloads --from URL_OR_FILE`"),
        "{printed}"
    );
    let printed = fetch(&certificate);
    assert!(printed.contains("its size in bytes is 4"), "{printed}");
}
