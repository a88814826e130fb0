//! A stand-in for a web service, on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use super::store::Store;

pub fn reply(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}Content-Length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

pub struct Server {
    pub url: String,
    /// The head of each request so far.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets the path with its query, and how often that was asked before.
    pub fn start(answer: impl Fn(&str, usize) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let mut requests = requests.lock().unwrap();
                let earlier = requests.iter().filter(|other| **other == head).count();
                let _ =
                    stream.write_all(&answer(head.split(' ').nth(1).unwrap_or_default(), earlier));
                requests.push(head);
            }
        });
        server
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

/// Cache 5 is the best of build 727.
const CACHES: &str = r#"[
  null,
  {"id":1,"scope":"runescape","game":"runescape","environment":"live","language":"en","builds":[{"major":718,"minor":null}],"timestamp":null,"valid_indexes":3,"indexes":3,"valid_groups":9,"groups":9},
  {"id":2,"scope":"runescape","game":"runescape","environment":"live","language":"en","builds":[{"major":727,"minor":1}],"timestamp":null,"valid_indexes":null,"indexes":null,"valid_groups":null,"groups":null,"size":null},
  {"id":3,"scope":"runescape","game":"runescape","environment":"beta","language":"en","builds":[{"major":727,"minor":null}],"valid_indexes":3,"indexes":3,"valid_groups":100,"groups":100},
  {"id":4,"scope":"runescape","game":"runescape","environment":"live","language":"de","builds":[{"major":727,"minor":null}],"valid_indexes":3,"indexes":3,"valid_groups":100,"groups":100},
  {"id":5,"scope":"runescape","game":"runescape","environment":"live","language":"en","builds":[{"major":726,"minor":null},{"major":727,"minor":null}],"timestamp":"2012-08-07T00:00:00Z","valid_indexes":3,"indexes":3,"valid_groups":99,"groups":100},
  {"id":6,"scope":"runescape","game":"runescape","environment":"live","language":"en","builds":[{"major":727,"minor":null}],"valid_indexes":3,"indexes":3,"valid_groups":50,"groups":100},
  {"id":7,"scope":"runescape","game":"oldschool","environment":"live","language":"en","builds":[{"major":208,"minor":null}],"valid_indexes":3,"indexes":3,"valid_groups":9,"groups":9},
  {"id":8,"scope":"runescape","game":"runescape","environment":"live","language":"en","builds":[]}
]"#;

/// What the OpenRS2 Archive would answer if every cache were `store`.
pub fn archive_reply(store: &Store, path: &str) -> Vec<u8> {
    if path == "/caches.json" {
        return reply(200, "", CACHES.as_bytes());
    }
    let parts: Vec<&str> =
        path.trim_end_matches(".dat").split('/').skip_while(|part| *part != "archives").collect();
    let (archive, group) = (parts[1].parse().unwrap(), parts[3].parse().unwrap());
    let listed = store.tables.get(&archive).into_iter().flatten().find(|listed| listed.id == group);
    let has_right_crc = parts
        .get(7)
        .is_none_or(|crc| crc.parse().ok() == listed.map(|listed| listed.crc.cast_signed()));
    match store.entries.get(&(archive, group)).filter(|_| has_right_crc) {
        Some(entry) => reply(200, "", entry),
        None => reply(404, "", b""),
    }
}
