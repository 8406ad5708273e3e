//! Getting the rest of a file from a server.

use std::thread;
use std::time::{Duration, SystemTime};

use ureq::Agent;
use ureq::http::header::{CONTENT_RANGE, DATE, RANGE, RETRY_AFTER};
use ureq::http::{HeaderMap, StatusCode};

use super::part::Part;
use super::{Download, Failure, Reporter, tls};

/// Requests in a row that may bring nothing new. The pause after each doubles from a sixtieth of
/// the patience.
const FRUITLESS_REQUESTS: u32 = 4;

/// The longest `Retry-After` that is waited for, as a multiple of the patience.
const LONGEST_PAUSE: u32 = 10;

/// Adds to `part` until the server has no more, asking again for as long as that gets further.
pub(super) fn complete(
    download: &Download,
    part: &mut Part<'_>,
    address: &str,
    progress: &mut Reporter<'_>,
) -> Result<(), Failure> {
    let (patience, wait) = (download.patience, Some(download.patience));
    let config =
        Agent::config_builder().timeout_resolve(wait).timeout_connect(wait).timeout_per_read(wait);
    let agent = config.http_status_as_error(false).tls_config(tls::config()).build().new_agent();
    let (mut furthest, mut fruitless) = (part.bytes(), 0);
    while !part.is_full() {
        let (cause, retry_after) = match request(&agent, address, part, progress) {
            Ok(End::Unknown) if !part.is_full() => match download.verify(part.file(), progress) {
                Ok(()) => break,
                Err(cause) => (format!("the reply ended, but {cause}"), Duration::ZERO),
            },
            Err(Failure::Passing { cause, retry_after }) => (cause, retry_after),
            outcome => return outcome.map(drop),
        };
        if part.bytes() > furthest {
            (furthest, fruitless) = (part.bytes(), 0);
            continue;
        }
        if retry_after > patience.saturating_mul(LONGEST_PAUSE) {
            let seconds = retry_after.as_secs();
            return Err(Failure::Lasting(format!(
                "{cause}, and asks to be tried again in {seconds} s"
            )));
        }
        fruitless += 1;
        if fruitless == FRUITLESS_REQUESTS {
            let kept = if part.bytes() > 0 { "; fetch again to resume" } else { "" };
            return Err(Failure::Lasting(format!("{cause} (tried {fruitless} times{kept})")));
        }
        thread::sleep(retry_after.max(patience / 60 * (1 << (fruitless - 1))));
    }
    Ok(())
}

/// How a reply ended.
enum End {
    OfFile,
    /// The reply did not say how long the file is, so a dropped connection looks like its end.
    Unknown,
}

fn request(
    agent: &Agent,
    address: &str,
    part: &mut Part<'_>,
    progress: &mut Reporter<'_>,
) -> Result<End, Failure> {
    let start = part.bytes();
    let request = agent.get(address);
    let request =
        if start > 0 { request.header(RANGE, format!("bytes={start}-")) } else { request };
    let response = request.call().map_err(|error| match error {
        ureq::Error::Io(error) if tls::is_refusal(&error) => Failure::Lasting(error.to_string()),
        ureq::Error::Io(_) | ureq::Error::Timeout(_) | ureq::Error::ConnectionFailed => {
            Failure::passing(error)
        }
        _ => Failure::Lasting(error.to_string()),
    })?;
    let status = response.status();
    let range =
        response.headers().get(CONTENT_RANGE).and_then(|range| parse_range(range.to_str().ok()?));
    let total = match (status, range) {
        (StatusCode::PARTIAL_CONTENT, Some((first, total))) if first == start => total,
        (StatusCode::PARTIAL_CONTENT, _) => {
            part.clear()?;
            return Err(Failure::passing("the server sent another part than was asked for"));
        }
        // A server that cannot resume sends everything again.
        (StatusCode::OK, _) => part.clear().map(|()| response.body().content_length())?,
        // There is nothing past what we have; verification tells whether that is the file.
        (StatusCode::RANGE_NOT_SATISFIABLE, _) if start > 0 => return Ok(End::OfFile),
        _ => {
            let is_busy = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
            let cause = format!("the server answered {status}");
            let retry_after = retry_after(response.headers()).unwrap_or_default();
            return Err(if is_busy {
                Failure::Passing { cause, retry_after }
            } else {
                Failure::Lasting(cause)
            });
        }
    };
    part.append(response.into_body().into_reader(), total.unwrap_or(0), progress)?;
    match total {
        Some(total) if part.bytes() < total => Err(Failure::passing("the reply ended early")),
        Some(_) => Ok(End::OfFile),
        None => Ok(End::Unknown),
    }
}

/// The pause that a server asks for, in seconds or as a date on its own clock.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    match text(RETRY_AFTER)?.parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => {
            date(RETRY_AFTER)?.duration_since(date(DATE).unwrap_or_else(SystemTime::now)).ok()
        }
    }
}

/// The first byte and the total in `bytes 100-199/200`, where the total may be `*`.
fn parse_range(range: &str) -> Option<(u64, Option<u64>)> {
    let (span, total) = range.strip_prefix("bytes ")?.split_once('/')?;
    Some((span.split_once('-')?.0.parse().ok()?, total.parse().ok()))
}
