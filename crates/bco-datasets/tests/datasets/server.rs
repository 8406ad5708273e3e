//! A loopback HTTP server that misbehaves on cue.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;

/// How to answer one request.
#[derive(Debug, Clone, Copy)]
pub enum Reply {
    /// What was asked for.
    Honest,
    /// This many bytes of it, and then the connection closes.
    Drop(usize),
    /// This many bytes of it, and then silence.
    Stall(usize),
    /// Silence, without even a status.
    Silent,
    /// What was asked for, with one bit changed.
    Corrupt,
    /// The whole file, whatever range was asked for.
    IgnoreRange,
    /// A range that starts a byte early.
    WrongRange,
    /// Bytes without end.
    Endless,
    /// At most this many bytes of it, in a reply that gives no length.
    Unmeasured(usize),
    /// Too many requests, with these headers.
    Busy(&'static str),
    Redirect,
    Status(u16),
}

pub struct Server {
    pub address: String,
    starts: Receiver<usize>,
}

impl Server {
    /// Serves `file` with `replies` in turn, repeating the last for ever.
    pub fn start(file: &[u8], replies: &[Reply]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/file", listener.local_addr().unwrap());
        let (file, replies, (sender, starts)) = (file.to_vec(), replies.to_vec(), mpsc::channel());
        thread::spawn(move || {
            for (turn, stream) in listener.incoming().flatten().enumerate() {
                let start = requested_start(&stream);
                // Failures here are the client hanging up, which the tests judge from its side.
                let _ = sender.send(start);
                let _ = answer(stream, &file, start, replies[turn.min(replies.len() - 1)]);
            }
        });
        Self { address, starts }
    }

    /// The first byte asked for by each request since the last call.
    pub fn starts(&self) -> Vec<usize> {
        self.starts.try_iter().collect()
    }
}

fn requested_start(stream: &TcpStream) -> usize {
    let headers =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let starts = headers.filter_map(|line| {
        line.to_lowercase().strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok()
    });
    starts.last().unwrap_or(0)
}

fn answer(mut stream: TcpStream, file: &[u8], start: usize, reply: Reply) -> io::Result<()> {
    let mut head = |status: u16, headers: &str| {
        write!(stream, "HTTP/1.1 {status} Status\r\nConnection: close\r\n{headers}\r\n")
    };
    let start = match reply {
        Reply::Status(status) => return head(status, "Content-Length: 0\r\n"),
        Reply::Busy(headers) => return head(429, &format!("{headers}\r\nContent-Length: 0\r\n")),
        Reply::Redirect => return head(302, "Location: /moved\r\nContent-Length: 0\r\n"),
        Reply::Endless => {
            return head(200, "")
                .and_then(|()| io::copy(&mut io::repeat(b'x'), &mut stream).map(drop));
        }
        Reply::Silent => return wait_for_hang_up(stream),
        Reply::IgnoreRange => 0,
        Reply::WrongRange => start - 1,
        _ if start >= file.len() => return head(416, "Content-Length: 0\r\n"),
        _ => start,
    };
    let (mut body, total) = (file[start..].to_vec(), file.len());
    let (length, whole) = match reply {
        Reply::Unmeasured(_) => (String::new(), "*".to_owned()),
        _ => (format!("Content-Length: {}\r\n", body.len()), total.to_string()),
    };
    match start {
        0 => head(200, &length)?,
        _ => head(206, &format!("{length}Content-Range: bytes {start}-{}/{whole}\r\n", total - 1))?,
    }
    match reply {
        Reply::Drop(bytes) | Reply::Stall(bytes) | Reply::Unmeasured(bytes) => body.truncate(bytes),
        Reply::Corrupt => body[total / 2] ^= 1,
        _ => {}
    }
    stream.write_all(&body)?;
    if matches!(reply, Reply::Stall(_)) { wait_for_hang_up(stream) } else { Ok(()) }
}

fn wait_for_hang_up(mut stream: TcpStream) -> io::Result<()> {
    stream.read_to_end(&mut Vec::new()).map(drop)
}
