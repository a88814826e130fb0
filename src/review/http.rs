//! Serving the page to its own browser, and to nobody else.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Desk;
use crate::pages;
use npcstat_core::error::{Error, Result, refuse};

/// Enough for a decision about every monster of the largest server.
const LARGEST_REQUEST: u64 = 4 << 20;
const MOST_CONNECTIONS: usize = 64;
const IDLE_TIME: Duration = Duration::from_secs(60);

const LONGEST_HEAD: u64 = 1 << 16;

pub(crate) struct Listening {
    listener: TcpListener,
    /// As a browser sends it, which leaves out port 80.
    host: String,
    token: String,
    desk: Mutex<Desk>,
}

#[derive(Deserialize)]
struct Tab {
    #[serde(default)]
    tab: String,
}

#[derive(Deserialize)]
struct Keys {
    keys: Vec<String>,
}

#[derive(Deserialize)]
struct Version {
    version: u64,
}

fn parsed<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T> {
    serde_json::from_slice(body)
        .map_err(|error| Error::Invalid(format!("the request is not understood: {error}")))
}

fn act(desk: &mut Desk, action: &str, body: &[u8]) -> Result<Json> {
    match action {
        "version" => desk.refresh().map(Json::from),
        "list" => desk.list(&parsed::<Tab>(body)?.tab).map(|list| json!(list)),
        "detail" => Ok(desk.detail(&parsed::<Keys>(body)?.keys)),
        "decide" => {
            let decision = parsed(body)?;
            let remark = desk.decide(&decision)?;
            let mut detail = desk.detail(&decision.keys);
            if let (Some(detail), Some(remark)) = (detail.as_object_mut(), remark) {
                detail.insert("remark".into(), remark.into());
            }
            Ok(detail)
        }
        "undo" => desk.undo(&parsed::<Tab>(body)?.tab).map(Json::from),
        "diff" => desk.diff().map(|diff| json!(diff)),
        "write" => desk.write(parsed::<Version>(body)?.version),
        _ => refuse!("there is no such action"),
    }
}

/// A status, a content type and a body.
type Reply = (&'static str, &'static str, Vec<u8>);

fn refusal(status: &'static str) -> Reply {
    (status, "text/plain", b"Open the address that `npcstat review` printed.\n".into())
}

fn host_of(port: u16) -> String {
    if port == 80 { "127.0.0.1".into() } else { format!("127.0.0.1:{port}") }
}

impl Listening {
    pub fn new(desk: Desk, port: Option<u16>) -> Result<Self> {
        let cannot_listen = |error: io::Error| {
            let port = port.map_or("a port".into(), |port| format!("port {port}"));
            Error::Invalid(format!(
                "cannot listen on {port} ({error}); give another with --port, or leave that out"
            ))
        };
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0))).map_err(cannot_listen)?;
        let mut random = [0; 16];
        getrandom::fill(&mut random)
            .map_err(|error| Error::Invalid(format!("no random token can be made: {error}")))?;
        let host = host_of(listener.local_addr().map_err(cannot_listen)?.port());
        Ok(Self {
            listener,
            host,
            token: format!("{:032x}", u128::from_ne_bytes(random)),
            desk: Mutex::new(desk),
        })
    }

    /// With the token.
    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.token)
    }

    fn answer(
        &self,
        request: &httparse::Request<'_, '_>,
        rest: &mut dyn Read,
    ) -> io::Result<Reply> {
        let header = |name: &str| {
            let found =
                request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
            found.map(|header| str::from_utf8(header.value).unwrap_or_default())
        };
        let length: u64 =
            header("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
        let mut body = Vec::new();
        rest.take(length.min(LARGEST_REQUEST)).read_to_end(&mut body)?;
        // A client that is still sending would not hear the answer.
        io::copy(
            &mut rest.take(length.min(4 * LARGEST_REQUEST).saturating_sub(LARGEST_REQUEST)),
            &mut io::sink(),
        )?;

        // Another host is a site whose name was pointed at this machine, and another origin is its page.
        // A tunnel may have any port.
        let host = header("host").unwrap_or_default();
        let name = host
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(host, |(name, _)| name);
        let is_own =
            ["127.0.0.1", "localhost", "[::1]"].iter().any(|own| own.eq_ignore_ascii_case(name))
                && header("origin").is_none_or(|origin| {
                    origin == format!("http://{}", host.strip_suffix(":80").unwrap_or(host))
                });
        let action = request
            .path
            .and_then(|path| path.split('?').next()?.strip_prefix(&format!("/{}/", self.token)));
        let Some(action) = action.filter(|_| is_own) else { return Ok(refusal("403 Forbidden")) };
        let Ok(mut desk) = self.desk.lock() else {
            return Ok(refusal("500 Internal Server Error"));
        };
        Ok(match (request.method, action) {
            _ if length > LARGEST_REQUEST => refusal("413 Content Too Large"),
            (Some("GET"), "") => {
                let mut page = Vec::new();
                pages::write_review(&desk.page_data(), &mut page)?;
                ("200 OK", "text/html; charset=utf-8", page)
            }
            (Some("POST"), _) => {
                let outcome = match act(&mut desk, action, &body) {
                    Ok(value) => format!("{{\"value\":{value}}}"),
                    Err(error) => json!({ "error": error.to_string() }).to_string(),
                };
                ("200 OK", "application/json", outcome.into())
            }
            _ => refusal("404 Not Found"),
        })
    }

    /// Answers one request. A connection that stays idle or breaks is closed without a word.
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_read_timeout(Some(IDLE_TIME))?;
        stream.set_write_timeout(Some(IDLE_TIME))?;
        let (mut reader, mut head) = (BufReader::new(stream), Vec::new());
        while !head.ends_with(b"\r\n\r\n") {
            if (&mut reader).take(LONGEST_HEAD - head.len() as u64).read_until(b'\n', &mut head)?
                == 0
            {
                return Ok(());
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut request = httparse::Request::new(&mut headers);
        let (status, content_type, body) = match request.parse(&head) {
            Ok(_) => self.answer(&request, &mut reader)?,
            Err(_) => refusal("400 Bad Request"),
        };
        let head = format!(
            "HTTP/1.1 {status}\r\ncontent-type: {content_type}\r\ncontent-length: {}\r\nconnection: close\r\ncache-control: no-store\r\n\
             referrer-policy: same-origin\r\nx-content-type-options: nosniff\r\nx-frame-options: DENY\r\n\r\n",
            body.len()
        );
        stream.write_all(&[head.as_bytes(), &body].concat())
    }

    /// Serves the page until the process ends.
    pub fn run(&self) {
        let open = &AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for stream in self
                .listener
                .incoming()
                .flatten()
                .filter(|_| open.load(Ordering::Relaxed) < MOST_CONNECTIONS)
            {
                open.fetch_add(1, Ordering::Relaxed);
                scope.spawn(move || {
                    let _ = self.serve(&stream);
                    open.fetch_sub(1, Ordering::Relaxed);
                });
            }
        });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_host_is_spelled_as_browsers_do() {
        assert_eq!([80, 8080].map(super::host_of), ["127.0.0.1", "127.0.0.1:8080"]);
    }
}
