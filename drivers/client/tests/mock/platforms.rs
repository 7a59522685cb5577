//! Each platform's requests as the actions that they stand for, and outcomes as its responses.

use chatflume::{Action, Op, Outcome, Role, StreamText};
use chatflume_client::{Request, Response};
use serde_json::{Value, json};

use super::server::response;
use super::{FILE, TOKEN};

pub fn is_authorized(platform: &str, request: &Request) -> bool {
    let (path, header) = (request.uri().path(), request.headers().get("authorization"));
    match platform {
        "telegram" => path.starts_with(&format!("/bot{TOKEN}/")),
        "slack" if path == "/bytes" => header.is_none(),
        "discord" => header.is_some_and(|header| *header == format!("Bot {TOKEN}")),
        _ => header.is_some_and(|header| *header == format!("Bearer {TOKEN}")),
    }
}

/// The action, or the response to a request that changes no message.
pub fn read(platform: &str, request: &Request) -> Result<Action, Box<Response>> {
    let body: Value = serde_json::from_slice(request.body()).unwrap_or_default();
    let path: Vec<&str> = request.uri().path().split('/').skip(1).collect();
    let ok = |body: Value| Err(Box::new(response(200, body)));
    let (none, new) = (&Value::Null, &body["m.new_content"]);
    Ok(match (platform, request.method().as_str(), &path[..]) {
        ("telegram", "POST", [_, "sendMessage"]) => {
            send(none, &body["text"], &body["reply_parameters"]["message_id"])
        }
        ("telegram", "POST", [_, "editMessageText"]) => {
            edit(&text(&body["message_id"]), &body["text"])
        }
        ("telegram", "POST", [_, "deleteMessage"]) => delete(&text(&body["message_id"])),
        ("telegram", "POST", [_, "sendPhoto" | "sendDocument"]) => file(none),
        ("telegram", "POST", [_, "sendChatAction"]) => Action::Typing,

        ("discord", "POST", ["channels", _, "messages"]) if body.is_null() => file(none),
        ("discord", "POST", ["channels", _, "messages"]) => {
            send(&body["nonce"], &body["content"], none)
        }
        ("discord", "PATCH", ["channels", _, "messages", id]) => edit(id, &body["content"]),
        ("discord", "DELETE", ["channels", _, "messages", id]) => delete(id),
        ("discord", "POST", ["channels", _, "typing"]) => Action::Typing,

        ("slack", "POST", ["chat.postMessage"]) => send(none, &body["text"], none),
        ("slack", "POST", ["chat.update"]) => edit(&text(&body["ts"]), &body["text"]),
        ("slack", "POST", ["chat.delete"]) => delete(&text(&body["ts"])),
        ("slack", "POST", ["chat.startStream"]) => start(text(&body["markdown_text"]), None),
        ("slack", "POST", ["chat.appendStream"]) => Action::StreamAppend(added(&body)),
        ("slack", "POST", ["chat.stopStream"]) => Action::StreamStop(added(&body)),
        ("slack", "POST", ["files.getUploadURLExternal"]) => {
            let url = format!("http://{}/bytes", request.headers()["host"].to_str().unwrap());
            return ok(json!({"ok": true, "file_id": "F1", "upload_url": url}));
        }
        ("slack", "POST", ["bytes"]) => return ok(json!("OK")),
        ("slack", "POST", ["files.completeUploadExternal"]) => file(none),
        ("slack", "POST", ["agents.sessions.setStatus"]) => Action::Typing,

        ("mattermost", "POST", ["api", "v4", "posts"]) if body["file_ids"][0] == "f1" => {
            file(&body["pending_post_id"])
        }
        ("mattermost", "POST", ["api", "v4", "posts"]) => {
            send(&body["pending_post_id"], &body["message"], none)
        }
        ("mattermost", "PUT", ["api", "v4", "posts", id, "patch"]) => edit(id, &body["message"]),
        ("mattermost", "DELETE", ["api", "v4", "posts", id]) => delete(id),
        ("mattermost", "POST", ["api", "v4", "files"]) => {
            return ok(json!({"file_infos": [{"id": "f1"}]}));
        }
        ("mattermost", "POST", ["api", "v4", "users", "me", "typing"]) => Action::Typing,

        ("matrix", "PUT", [.., "send", "m.room.message", _]) if new.is_object() => {
            edit(&text(&body["m.relates_to"]["event_id"]), &new["body"])
        }
        ("matrix", "PUT", [.., "send", "m.room.message", key]) => match body["url"].as_str() {
            Some("mxc://mock/f1") => file(&json!(key)),
            _ => send(&json!(key), &body["body"], none),
        },
        ("matrix", "PUT", [.., "redact", id, _]) => delete(id),
        ("matrix", "POST", [.., "upload"]) => return ok(json!({"content_uri": "mxc://mock/f1"})),
        ("matrix", "GET", [.., "whoami"]) => return ok(json!({"user_id": "@bot:mock"})),
        ("matrix", "PUT", [.., "typing", _]) => Action::Typing,

        ("msteams", "POST", ["v3", "conversations", _, "activities"]) => activity(&body),
        ("msteams", "PUT", ["v3", "conversations", _, "activities", id]) => edit(id, &body["text"]),
        ("msteams", "DELETE", ["v3", "conversations", _, "activities", id]) => delete(id),
        unknown => panic!("no such route: {unknown:?}"),
    })
}

fn activity(body: &Value) -> Action {
    let (info, said) = (&body["entities"][0], text(&body["text"]));
    let (message, sequence) = (text(&info["streamId"]), info["streamSequence"].as_u64());
    let sequence = sequence.map(|sequence| sequence as u32);
    let whole = StreamText { full: Some(said.clone()), sequence, message, ..added(body) };
    match (info["streamType"].as_str(), info["streamId"].is_null()) {
        (None, _) if body["type"] == "typing" => Action::Typing,
        (None, _) if body["attachments"].is_array() => file(&Value::Null),
        (None, _) => send(&Value::Null, &body["text"], &body["replyToId"]),
        (Some("informative"), true) => start(String::new(), Some(said)),
        (Some("informative"), false) => {
            Action::StreamStatus { op: Op(0), message: whole.message, status: said, sequence }
        }
        (Some(_), true) => start(said, None),
        (Some("final"), false) => Action::StreamStop(whole),
        (Some(_), false) => Action::StreamAppend(whole),
    }
}

pub fn success(platform: &str, action: &Action, id: Option<String>) -> Response {
    let makes_nothing = matches!(action, Action::Delete { .. } | Action::Typing);
    let id = id.unwrap_or_else(|| "0".into());
    let body = match platform {
        "telegram" if makes_nothing => json!({"ok": true, "result": true}),
        "telegram" => json!({"ok": true, "result": {"message_id": id.parse::<u64>().unwrap()}}),
        "discord" if makes_nothing => return response(204, ""),
        "slack" => json!({"ok": true, "ts": id}),
        "mattermost" if makes_nothing => json!({"status": "OK"}),
        "matrix" => json!({"event_id": id}),
        _ => json!({"id": id}),
    };
    response(200, body)
}

/// An error in the platform's shape. Its words repeat the request's path, as a careless server's
/// might.
pub fn refusal(platform: &str, outcome: &Outcome, path: &str) -> Response {
    let (status, [telegram, slack, matrix, teams], discord) = match outcome {
        Outcome::RateLimited { .. } => {
            (429, ["Too Many Requests", "ratelimited", "M_LIMIT_EXCEEDED", "Throttled"], 0)
        }
        Outcome::Gone => {
            let telegram = "message to edit not found";
            let teams = "ActivityNotFoundInConversation";
            (404, [telegram, "message_not_found", "M_NOT_FOUND", teams], 10008)
        }
        Outcome::Fatal => (401, ["Unauthorized", "invalid_auth", "M_UNKNOWN_TOKEN", "Denied"], 0),
        _ => (400, ["Bad Request", "invalid_arguments", "M_BAD_JSON", "BadArgument"], 50006),
    };
    let body = match platform {
        "telegram" => json!({"ok": false, "description": format!("{telegram} at {path}")}),
        "discord" => json!({"code": discord, "message": path}),
        "slack" => json!({"ok": false, "error": slack}),
        "mattermost" => json!({"id": "app.post.get.app_error", "status_code": status}),
        "matrix" => json!({"errcode": matrix, "error": path}),
        _ => json!({"error": {"code": teams, "message": path}}),
    };
    let mut response = response(status, body);
    if let Outcome::RateLimited { retry_after_ms: Some(ms) } = outcome {
        response.headers_mut().insert("retry-after", (ms / 1000).into());
    }
    response
}

fn text(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        value => value.as_str().unwrap_or("").into(),
    }
}

/// A request without a key is never taken for a repeat.
fn key(value: &Value) -> String {
    value.as_str().map_or_else(|| fastrand::u64(..).to_string(), String::from)
}

fn send(id: &Value, said: &Value, reply_to: &Value) -> Action {
    let (key, reply_to) = (key(id), Some(text(reply_to)).filter(|id| !id.is_empty()));
    let (op, role, text) = (Op(0), Role::Final, text(said));
    Action::Send { op, key, role, text, reply_to, silent: false, plain: false }
}

fn edit(message: &str, said: &Value) -> Action {
    let (key, message, text) = (key(&Value::Null), message.into(), text(said));
    Action::Edit { op: Op(0), key, message, text, is_final: true, silent: false, plain: false }
}

fn delete(message: &str) -> Action {
    Action::Delete { op: Op(0), message: message.into() }
}

fn file(id: &Value) -> Action {
    Action::SendMedia { op: Op(0), key: key(id), url: FILE.into(), voice: false, reply_to: None }
}

fn start(text: String, status: Option<String>) -> Action {
    Action::StreamStart { op: Op(0), text, status, reply_to: None }
}

fn added(body: &Value) -> StreamText {
    let (message, text) = (text(&body["ts"]), text(&body["markdown_text"]));
    StreamText { op: Op(0), message, text, full: None, sequence: None }
}
