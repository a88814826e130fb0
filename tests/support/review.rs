//! A running `npcstat review`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::Scratch;

pub struct Review {
    process: Child,
    pub address: String,
}

impl Review {
    pub fn start(scratch: &Scratch, flags: &str) -> Self {
        let mut process = scratch
            .process(&format!("review --no-open {flags}"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut address = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut address).unwrap();
        assert!(address.starts_with("http://127.0.0.1:"), "{address}");
        Self { process, address: address.trim().into() }
    }

    /// What a browser's script is given: its address and its process.
    pub fn arguments(&self) -> [String; 2] {
        [self.address.clone(), self.process.id().to_string()]
    }

    /// `HOST` and `TOKEN` in the head stand for the right ones.
    pub fn send(&self, head: &str, body: &str) -> String {
        let [_, _, host, token, _] = self.address.split('/').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let mut stream = TcpStream::connect(host).unwrap();
        let length = format!("Content-Length: {}\r\n", body.len());
        write!(
            stream,
            "{}\r\n{length}Connection: close\r\n\r\n{body}",
            head.replace("HOST", host).replace("TOKEN", token)
        )
        .unwrap();
        stream.shutdown(std::net::Shutdown::Write).unwrap();
        let mut answer = String::new();
        let _ = stream.read_to_string(&mut answer);
        answer
    }

    pub fn ask(&self, action: &str, body: Value) -> Value {
        let answer =
            self.send(&format!("POST /TOKEN/{action} HTTP/1.1\r\nHost: HOST"), &body.to_string());
        serde_json::Deserializer::from_str(answer.split_once("\r\n\r\n").unwrap().1)
            .into_iter()
            .next()
            .unwrap()
            .unwrap()
    }

    pub fn edit(&self, id: u32, field: &str, text: &str) -> Value {
        self.ask(
            "decide",
            json!({ "verb": "edit", "keys": [id.to_string()], "field": field, "text": text }),
        )
    }

    pub fn write(&self) -> Value {
        self.ask("write", json!({ "version": self.ask("diff", json!({}))["value"]["version"] }))
    }
}

impl Drop for Review {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
