//! A driver whose HTTP client is a function, and the actions that the tests give it.

use chatflume::wire::{Account, Address, Step, Wire, http};
use chatflume::{Action, Op, Outcome, Profile, Report, Role, Settings, StreamText};
use serde_json::{Value, json};

pub type Request = http::Request<Vec<u8>>;
pub type Response = http::Response<String>;

pub const PLATFORMS: [&str; 6] =
    ["telegram", "discord", "slack", "mattermost", "matrix", "msteams"];
pub const TOKEN: &str = "123:hush-hush";
pub const KEY: &str = "00000000000000ab";

pub fn settings(platform: &str) -> Settings {
    Settings::new(Profile::named(platform).unwrap())
}

pub fn account() -> Account {
    Account::new(TOKEN).base_url("https://chat.test/")
}

pub fn wire_with(settings: &Settings) -> Wire {
    Wire::new(settings, &account(), Address::new("42")).unwrap()
}

pub fn wire(platform: &str) -> Wire {
    wire_with(&settings(platform))
}

/// An id that the platform could have made.
pub fn id(platform: &str) -> &'static str {
    if platform == "matrix" { "$7" } else { "7" }
}

pub fn send(text: &str) -> Action {
    send_as(text, Role::Final, None, false)
}

/// A status is silent.
pub fn send_as(text: &str, role: Role, reply_to: Option<&str>, plain: bool) -> Action {
    let (reply_to, silent) = (reply_to.map(String::from), role == Role::Status);
    Action::Send { op: Op(1), key: KEY.into(), role, text: text.into(), reply_to, silent, plain }
}

/// A draft is silent.
pub fn edit(message: &str, text: &str, is_final: bool) -> Action {
    let (key, message, text) = (KEY.into(), message.into(), text.into());
    Action::Edit { op: Op(1), key, message, text, is_final, silent: !is_final, plain: false }
}

pub fn delete(message: &str) -> Action {
    Action::Delete { op: Op(1), message: message.into() }
}

pub fn media(url: &str, voice: bool) -> Action {
    Action::SendMedia { op: Op(1), key: KEY.into(), url: url.into(), voice, reply_to: None }
}

pub fn stream_start(text: &str, status: Option<&str>) -> Action {
    let status = status.map(String::from);
    Action::StreamStart { op: Op(1), text: text.into(), status, reply_to: Some("5".into()) }
}

pub fn added(before: &str, text: &str, sequence: u32) -> StreamText {
    let full = Some(format!("{before}{text}"));
    StreamText { op: Op(1), message: "7".into(), text: text.into(), full, sequence: Some(sequence) }
}

pub fn append() -> Action {
    Action::StreamAppend(added("a", "b", 2))
}

pub fn done() -> Action {
    Action::Done { report: Report::default() }
}

pub fn response(status: u16, body: impl ToString) -> Response {
    http::Response::builder().status(status).body(body.to_string()).unwrap()
}

/// What the platform answers when `request` succeeds.
pub fn success(platform: &str, request: &Request) -> Response {
    let path = request.uri().path();
    let makes_nothing = request.method() == "DELETE"
        || ["typing", "Action", "deleteMessage"].iter().any(|end| path.ends_with(end));
    let body = match platform {
        "telegram" if makes_nothing => json!({"ok": true, "result": true}),
        "telegram" => json!({"ok": true, "result": {"message_id": 7}}),
        "discord" if makes_nothing => return response(204, ""),
        "slack" if path.ends_with("URLExternal") => {
            json!({"ok": true, "upload_url": "https://files.test/upload/ticket", "file_id": "F1"})
        }
        "slack" if path.starts_with("/upload") => return response(200, "OK - 5"),
        "slack" => json!({"ok": true, "ts": "7"}),
        "mattermost" if makes_nothing => json!({"status": "OK"}),
        "mattermost" if path.ends_with("files") => json!({"file_infos": [{"id": "f1"}]}),
        "matrix" if path.ends_with("upload") => json!({"content_uri": "mxc://chat.test/f1"}),
        "matrix" if path.ends_with("whoami") => json!({"user_id": "@bot:chat.test"}),
        "matrix" if path.contains("/typing/") => json!({}),
        "matrix" => json!({"event_id": "$7"}),
        "msteams" if makes_nothing => return response(200, ""),
        "msteams" if body_text(request).contains("streamId") => return response(202, "{}"),
        _ => json!({"id": "7"}),
    };
    response(200, body)
}

pub struct Exchange {
    pub requests: Vec<Request>,
    pub outcome: Outcome,
    pub reason: Option<String>,
}

/// Takes `action` to its end. Every local file holds `bytes`.
pub fn drive(
    wire: &Wire,
    action: &Action,
    mut server: impl FnMut(&Request) -> Response,
) -> Exchange {
    let (mut step, mut requests) = (wire.start(action), Vec::new());
    loop {
        assert!(!format!("{step:?} {wire:?}").contains("hush"), "{step:?}");
        step = match step {
            Step::Call(request, pending) => {
                let request = request.into_http();
                let response = server(&request);
                requests.push(request);
                pending.respond(&response)
            }
            Step::Read(file) => file.supply(b"bytes".into()),
            Step::Done { outcome, reason } => {
                assert_eq!(reason.is_none(), matches!(outcome, Outcome::Ok { .. }));
                return Exchange { requests, outcome, reason };
            }
        };
    }
}

pub fn succeed(platform: &str, wire: &Wire, action: &Action) -> Exchange {
    let exchange = drive(wire, action, |request| success(platform, request));
    assert_eq!(exchange.reason, None, "{platform}: {action:?}");
    exchange
}

pub fn body_text(request: &Request) -> &str {
    str::from_utf8(request.body()).unwrap()
}

pub fn body(request: &Request) -> Value {
    serde_json::from_slice(request.body()).unwrap()
}

pub fn ok(message: Option<&str>) -> Outcome {
    Outcome::Ok { message: message.map(String::from) }
}
