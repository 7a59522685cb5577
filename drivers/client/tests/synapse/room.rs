//! A room on the server that `.ci/synapse` has started, and what its second member sees there.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use chatflume::wire::http;
use chatflume_client::{Http, Request, Response, Ureq};
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(90);

pub fn url() -> String {
    let url = env::var("SYNAPSE_URL").expect("run these tests with .ci/synapse");
    assert!(url.starts_with("http://127.0.0.1:"), "the server must be on loopback");
    url
}

/// Sends a request, whose URL is only a path, to the server.
pub fn forward(mut request: Request) -> Option<Response> {
    *request.uri_mut() = format!("{}{}", url(), request.uri()).parse().unwrap();
    smol::block_on(Ureq::new().send(request, PATIENCE)).ok()
}

/// Kills the server without warning. The script starts it again.
pub fn crash() {
    let pid = fs::read_to_string(env::var("SYNAPSE_PID_FILE").unwrap()).unwrap();
    let kill = format!("kill -KILL {}", pid.parse::<u32>().unwrap());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[track_caller]
pub fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(200));
    }
}

/// A `GET` if there is no body. It waits for a server that is starting.
fn fetch(token: &str, path: &str, body: Option<Value>) -> Vec<u8> {
    let mut request = http::Request::builder().uri(format!("/_matrix/client/{path}"));
    if !token.is_empty() {
        request = request.header("authorization", format!("Bearer {token}"));
    }
    let request = request.method(if body.is_some() { "POST" } else { "GET" });
    let request = request.body(body.map_or(vec![], |body| body.to_string().into())).unwrap();
    let response = until(|| forward(request.clone()));
    assert_eq!(response.status(), 200, "{path}: {}", String::from_utf8_lossy(response.body()));
    response.into_body()
}

fn call(token: &str, path: &str, body: Option<Value>) -> Value {
    serde_json::from_slice(&fetch(token, path, body)).unwrap()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

/// A new user's token. Each has a rate limit of its own.
fn register() -> String {
    let name = format!("user{}", fastrand::u64(..));
    let body = json!({"username": name, "password": name, "auth": {"type": "m.login.dummy"}});
    text(&call("", "v3/register", Some(body))["access_token"])
}

pub struct Room {
    pub id: String,
    /// The token of the room's creator, who has the right to ping everyone.
    pub bot: String,
    reader: String,
}

impl Room {
    pub fn new() -> Self {
        let (bot, reader) = (register(), register());
        let room = call(&bot, "v3/createRoom", Some(json!({"preset": "public_chat"})));
        let id = text(&room["room_id"]);
        call(&reader, &format!("v3/join/{id}"), Some(json!({})));
        Self { id, bot, reader }
    }

    /// Each message's event, in order, edits included.
    pub fn events(&self) -> Vec<Value> {
        let path = format!("v3/rooms/{}/messages?dir=f&limit=1000", self.id);
        let page = call(&self.reader, &path, None);
        let events = page["chunk"].as_array().unwrap().iter();
        events.filter(|event| event["type"] == "m.room.message").cloned().collect()
    }

    /// The content of each message as a client shows it: with its last edit, unless it is redacted.
    pub fn messages(&self) -> Vec<Value> {
        let (edits, originals): (Vec<_>, Vec<_>) = self
            .events()
            .into_iter()
            .partition(|event| event["content"]["m.relates_to"]["rel_type"] == "m.replace");
        let shown = |original: &Value| {
            let mut edits = edits.iter().map(|edit| &edit["content"]);
            let last = edits.rfind(|edit| edit["m.relates_to"]["event_id"] == original["event_id"]);
            last.map_or(&original["content"], |edit| &edit["m.new_content"]).clone()
        };
        originals.iter().filter(|event| event["content"]["body"].is_string()).map(shown).collect()
    }

    pub fn until_shown(&self, words: &str) {
        until(|| self.messages().into_iter().find(|it| text(&it["body"]).contains(words)));
    }

    pub fn download(&self, message: &Value) -> Vec<u8> {
        let path = text(&message["url"]).replace("mxc://", "v1/media/download/");
        fetch(&self.reader, &path, None)
    }

    /// How often the reader has been pinged.
    pub fn highlights(&self) -> usize {
        let found = call(&self.reader, "v3/notifications?only=highlight", None);
        found["notifications"].as_array().unwrap().len()
    }
}
