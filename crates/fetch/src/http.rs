//! Polite requests: one at a time, bounded in size and time, and retried a few times.

use std::cell::Cell;
use std::io::{ErrorKind, Read};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use backon::{BackoffBuilder, BlockingRetryable, ExponentialBuilder};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use npcstat_core::error::{Error, Result, refuse};

const ATTEMPTS: usize = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const USER_AGENT: &str = concat!(
    "npcstat/",
    env!("CARGO_PKG_VERSION"),
    " (command-line tool that reads NPC stats for RuneScape server developers)"
);

/// Why a reply is of no use.
#[derive(Debug)]
pub(super) enum Failure {
    /// This reply was wrong, as with a bad CRC, and others may still be right.
    Damaged(String),
    /// The service is busy or out of reach.
    Unavailable(String),
    /// Asking again will not help.
    Refused(String),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (Failure::Damaged(why) | Failure::Unavailable(why) | Failure::Refused(why)) = failure;
        Self::Invalid(why)
    }
}

pub struct Client {
    agent: Agent,
    base: String,
    /// Until the service has answered once, a failure that will not pass means that there is no network.
    has_answered: Cell<bool>,
}

fn retry_after(header: &str) -> Option<Duration> {
    let from_date = || {
        let date = httpdate::parse_http_date(header).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    header.trim().parse().ok().map(Duration::from_secs).or_else(from_date)
}

/// A reset or a time-out may pass. A refusal or an unknown host will not.
fn is_passing(error: &ureq::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof};
    match error {
        ureq::Error::Timeout(timeout) => *timeout != ureq::Timeout::Resolve,
        ureq::Error::Io(error) => matches!(
            error.kind(),
            BrokenPipe | ConnectionAborted | ConnectionReset | TimedOut | UnexpectedEof
        ),
        _ => false,
    }
}

impl Client {
    /// The wiki asks for a way to reach whoever runs a tool. Without `contact`, that is `NPCSTAT_CONTACT`.
    pub fn new(base: &str, contact: Option<&str>) -> Result<Self> {
        let from_environment = std::env::var("NPCSTAT_CONTACT").ok();
        let agent = match contact.or(from_environment.as_deref()).map(str::trim) {
            None | Some("") => USER_AGENT.to_owned(),
            Some(contact)
                if contact.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) =>
            {
                format!("{USER_AGENT} {contact}")
            }
            Some(_) => {
                refuse!("a contact must be one line of plain ASCII, such as an email address")
            }
        };
        if !["http://", "https://"].iter().any(|scheme| base.starts_with(scheme)) {
            refuse!("--base-url {base} must start with http:// or https://");
        }
        #[allow(deprecated, reason = "ring builds in seconds, and only public files are fetched")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        // A company or an antivirus program may add its own certificate to the system's.
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .user_agent(agent)
            .http_status_as_error(false)
            .timeout_resolve(Some(Duration::from_secs(5)))
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_recv_response(Some(Duration::from_secs(30)))
            .timeout_global(Some(Duration::from_secs(120)))
            .tls_config(tls.unversioned_rustls_crypto_provider(provider).build());
        let base = base.trim_end_matches('/').to_owned();
        Ok(Self { agent: config.build().into(), base, has_answered: Cell::new(false) })
    }

    pub(super) fn base(&self) -> &str {
        &self.base
    }

    /// What `read` makes of the reply, or `None` for a 404. The reply has at most `mebibytes`.
    pub(super) fn get<T>(
        &self,
        path: &str,
        query: &[(&str, &str)],
        mebibytes: u64,
        read: impl Fn(Vec<u8>) -> Result<T, Failure>,
    ) -> Result<Option<T>, Failure> {
        let url = format!("{}{path}", self.base);
        // A wait that the service asks for takes the place of our own.
        let asked = Mutex::new(None);
        let waits = ExponentialBuilder::default()
            .with_min_delay(FIRST_WAIT)
            .with_max_times(ATTEMPTS - 1)
            .build();
        let waits =
            waits.map(|own| asked.lock().ok().and_then(|mut asked| asked.take()).unwrap_or(own));
        let attempt = || {
            let outcome = self
                .ask(&url, query, mebibytes, &asked)
                .and_then(|body| body.map(&read).transpose());
            match asked.lock().ok().and_then(|asked| *asked) {
                Some(wait)
                    if wait > LONGEST_WAIT
                        && matches!(
                            outcome,
                            Err(Failure::Damaged(_) | Failure::Unavailable(_))
                        ) =>
                {
                    Err(Failure::Refused(format!(
                        "the service asks for a wait of {} s; run this again later",
                        wait.as_secs()
                    )))
                }
                _ => outcome,
            }
        };
        let may_pass = |failure: &Failure| !matches!(failure, Failure::Refused(_));
        let gave_up = |why| format!("{url}: {why}, after {ATTEMPTS} tries");
        attempt.retry(waits).when(may_pass).call().map_err(|failure| match failure {
            Failure::Refused(why) => Failure::Refused(format!("{url}: {why}")),
            Failure::Damaged(why) => Failure::Damaged(gave_up(why)),
            Failure::Unavailable(why) => Failure::Unavailable(gave_up(why)),
        })
    }

    fn ask(
        &self,
        url: &str,
        query: &[(&str, &str)],
        mebibytes: u64,
        asked: &Mutex<Option<Duration>>,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let mut reply =
            self.agent.get(url).query_pairs(query.iter().copied()).call().map_err(|error| {
                match self.has_answered.get() || is_passing(&error) {
                    true => Failure::Unavailable(error.to_string()),
                    false => Failure::Refused(format!(
                        "cannot connect ({error}); check the network and --base-url"
                    )),
                }
            })?;
        self.has_answered.set(true);
        let wait =
            reply.headers().get("retry-after").and_then(|value| retry_after(value.to_str().ok()?));
        if let Ok(mut asked) = asked.lock() {
            *asked = wait;
        }
        match reply.status().as_u16() {
            200 => {}
            404 => return Ok(None),
            status @ (408 | 429 | 500..) => {
                return Err(Failure::Unavailable(format!("HTTP {status}")));
            }
            status => return Err(Failure::Refused(format!("HTTP {status}"))),
        }
        let limit = mebibytes << 20;
        let too_large =
            || Failure::Refused(format!("the reply is past the limit of {mebibytes} MiB"));
        if reply.body().content_length() > Some(limit) {
            return Err(too_large());
        }
        let mut body = Vec::new();
        let read = reply.body_mut().as_reader().take(limit + 1).read_to_end(&mut body);
        read.map_err(|error| Failure::Damaged(format!("the reply was cut short ({error})")))?;
        if body.len() as u64 > limit { Err(too_large()) } else { Ok(Some(body)) }
    }
}
