//! Serving the page to its own browser, and to nobody else.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Mutex;
use std::time::Duration;

use oxhttp::model::{Body, Method, Request, Response, StatusCode};
use oxhttp::{ListeningServer, Server};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Desk;
use crate::pages;
use npcstat_core::error::{Error, Result, refuse};

/// Enough for a decision about every monster of the largest server.
const LARGEST_REQUEST: u64 = 4 << 20;
const MOST_CONNECTIONS: usize = 64;
const IDLE_TIME: Duration = Duration::from_secs(60);

pub(crate) struct Listening {
    /// With the token.
    pub address: String,
    server: ListeningServer,
}

impl Listening {
    pub fn wait(self) -> Result<()> {
        self.server.join().map_err(Error::io("the review server".as_ref()))
    }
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
        "list" => desk.list(),
        "detail" => Ok(desk.detail(&parsed::<Keys>(body)?.keys)),
        "decide" => {
            let decision = parsed(body)?;
            desk.decide(&decision)?;
            Ok(desk.detail(&decision.keys))
        }
        "undo" => desk.undo().map(|()| Json::Null),
        "diff" => desk.diff(),
        "write" => desk.write(parsed::<Version>(body)?.version),
        _ => refuse!("there is no such action"),
    }
}

fn reply(status: StatusCode, content_type: &'static str, body: impl Into<Body>) -> Response<Body> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    let headers = [
        ("content-type", content_type),
        ("cache-control", "no-store"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
        ("x-frame-options", "DENY"),
    ];
    for (name, value) in headers {
        response.headers_mut().insert(name, oxhttp::model::HeaderValue::from_static(value));
    }
    response
}

fn refusal(status: StatusCode) -> Response<Body> {
    reply(status, "text/plain", "Open the address that `npcstat review` printed.\n")
}

fn answer(
    request: &mut Request<Body>,
    host: &str,
    token: &str,
    desk: &Mutex<Desk>,
) -> Response<Body> {
    let header = |name: &str| request.headers().get(name).map(|value| value.as_bytes());
    // Another host is a site whose name was pointed at this machine, and another origin is its page.
    let is_own = header("host") == Some(host.as_bytes())
        && header("origin").is_none_or(|origin| origin == format!("http://{host}").as_bytes());
    let (true, Some(action)) =
        (is_own, request.uri().path().strip_prefix(&format!("/{token}/")).map(str::to_owned))
    else {
        return refusal(StatusCode::FORBIDDEN);
    };
    let mut body = Vec::new();
    let is_too_large = request.body().len() > Some(LARGEST_REQUEST);
    if is_too_large
        || !matches!(request.body_mut().take(LARGEST_REQUEST + 1).read_to_end(&mut body), Ok(count) if count as u64 <= LARGEST_REQUEST)
    {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE);
    }
    let Ok(mut desk) = desk.lock() else { return refusal(StatusCode::INTERNAL_SERVER_ERROR) };
    if request.method() == Method::GET && action.is_empty() {
        let mut page = Vec::new();
        // Writing to memory cannot fail.
        let _ = pages::write_review(&desk.page_data(), &mut page);
        return reply(StatusCode::OK, "text/html; charset=utf-8", page);
    }
    if request.method() != Method::POST {
        return refusal(StatusCode::NOT_FOUND);
    }
    let outcome = match act(&mut desk, &action, &body) {
        Ok(value) => json!({ "value": value }),
        Err(error) => json!({ "error": error.to_string() }),
    };
    reply(StatusCode::OK, "application/json", outcome.to_string())
}

pub(crate) fn listen(desk: Desk, port: Option<u16>) -> Result<Listening> {
    let cannot_listen = |error: std::io::Error| {
        let port = port.map_or("a port".into(), |port| format!("port {port}"));
        Error::Invalid(format!(
            "cannot listen on {port} ({error}); give another with --port, or leave that out"
        ))
    };
    // The library cannot tell which port it was given, so a free one is found first.
    let probe = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0)));
    let socket = probe.and_then(|probe| probe.local_addr()).map_err(cannot_listen)?;
    let mut random = [0; 16];
    getrandom::fill(&mut random)
        .map_err(|error| Error::Invalid(format!("no random token can be made: {error}")))?;
    let (host, token, desk) =
        (socket.to_string(), format!("{:032x}", u128::from_ne_bytes(random)), Mutex::new(desk));
    let address = format!("http://{host}/{token}/");
    let server = Server::new(move |request| answer(request, &host, &token, &desk))
        .bind(socket)
        .with_global_timeout(IDLE_TIME)
        .with_max_concurrent_connections(MOST_CONNECTIONS);
    Ok(Listening { address, server: server.spawn().map_err(cannot_listen)? })
}
