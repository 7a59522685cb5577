//! Matrix's client-server API, in rooms without encryption.

use std::format;
use std::string::String;

use http::Method;
use serde_json::{Value, json};

use super::{Message, Platform, done, upload_once};
use crate::Outcome;
use crate::wire::exchange::{Next, Plan};
use crate::wire::json::text;
use crate::wire::media::File;
use crate::wire::reply::{Fault, Reply};
use crate::wire::request::Draft;
use crate::wire::session::Session;

/// MSC4357: the message is still being written.
const LIVE: &str = "org.matrix.msc4357.live";
/// Longer than the profile's pause between two notices.
const TYPING_MS: u32 = 30_000;

pub(super) struct Matrix;

impl Platform for Matrix {
    fn send(&self, session: &Session, message: Message) -> Plan {
        let mut content = content(session, &message);
        content["m.relates_to"] = relation(session, message.reply_to.as_deref());
        put(session, &message.key, content, None)
    }

    fn edit(&self, session: &Session, id: &str, message: Message) -> Plan {
        let new = content(session, &message);
        // The outer mentions notify, so they hold only what this edit adds.
        let has_pinged = session.memory().pinged.iter().any(|pinged| pinged == id);
        let edit = json!({
            "msgtype": new["msgtype"],
            "body": format!("* {}", text(&new["body"])),
            "m.mentions": if has_pinged { json!({}) } else { new["m.mentions"].clone() },
            "m.relates_to": {"rel_type": "m.replace", "event_id": id},
            LIVE: new[LIVE],
            "m.new_content": new,
        });
        put(session, &message.key, edit, Some(id.into()))
    }

    /// A delete has no key. The event's id serves as one, since an event is redacted only once.
    fn delete(&self, session: &Session, id: &str) -> Plan {
        let route = "/_matrix/client/v3/rooms/{}/redact/{}/redact-{}";
        let draft = Draft::new(session, Method::PUT, route, &[&session.address.chat, id, id])?;
        draft.json(json!({})).then(|_, reply| done(reply, reply.id(&check(reply)?["event_id"])?))
    }

    fn upload(&self, session: &Session, file: File) -> Plan {
        let msgtype = match file.mime.split('/').next() {
            Some("image") => "m.image",
            Some("audio") => "m.audio",
            Some("video") => "m.video",
            _ => "m.file",
        };
        let voice = (file.voice && msgtype == "m.audio").then(|| json!({}));
        let mut content = json!({
            "msgtype": msgtype,
            "body": file.name,
            "info": {"mimetype": file.mime, "size": file.bytes.len()},
            "m.mentions": {},
            "m.relates_to": relation(session, file.reply_to.as_deref()),
            "org.matrix.msc1767.audio": voice,
            "org.matrix.msc3245.voice": voice,
        });
        let route = "/_matrix/media/v3/upload?filename={}";
        upload_once(
            session,
            file.key,
            Draft::new(session, Method::POST, route, &[&file.name])?.body(file.mime, file.bytes),
            |reply| reply.id(&check(reply)?["content_uri"]),
            move |session, key, url| {
                content["url"] = json!(url);
                put(session, key, content, None)
            },
        )
    }

    fn typing(&self, session: &Session) -> Plan {
        set_typing(session, json!({"typing": true, "timeout": TYPING_MS}))
    }

    fn stop_typing(&self, session: &Session) -> Plan {
        set_typing(session, json!({"typing": false}))
    }
}

/// Without `m.mentions`, a server looks for `@room` in the body.
fn content(session: &Session, message: &Message) -> Value {
    let rendered = message.render(&session.renderer);
    let mut words = rendered.text.split(|c: char| c != '@' && !c.is_alphanumeric());
    let pings = session.settings.mass_mentions && words.any(|word| word == "@room");
    json!({
        "msgtype": if message.silent { "m.notice" } else { "m.text" },
        "body": rendered.text,
        "format": rendered.html.as_ref().map(|_| "org.matrix.custom.html"),
        "formatted_body": rendered.html,
        "m.mentions": {"room": pings.then_some(true)},
        LIVE: message.is_draft.then(|| json!({})),
    })
}

/// A reply target can come from the model, so one that is no event id is left out.
fn relation(session: &Session, reply_to: Option<&str>) -> Value {
    match (&session.address.thread, reply_to.filter(|id| id.starts_with('$'))) {
        (Some(root), reply_to) => json!({
            "rel_type": "m.thread",
            "event_id": root,
            "is_falling_back": reply_to.is_none(),
            "m.in_reply_to": {"event_id": reply_to.unwrap_or(root)},
        }),
        (None, Some(id)) => json!({"m.in_reply_to": {"event_id": id}}),
        (None, None) => Value::Null,
    }
}

/// Sends a message, or an edit of the message `edited`.
fn put(session: &Session, key: &str, content: Value, edited: Option<String>) -> Plan {
    let pings = content["m.mentions"]["room"] == true;
    let route = "/_matrix/client/v3/rooms/{}/send/m.room.message/{}";
    let draft = Draft::new(session, Method::PUT, route, &[&session.address.chat, key])?;
    draft.json(content).then(move |session, reply| {
        let id = reply.id(&check(reply)?["event_id"])?;
        session.memory().pinged.extend(pings.then(|| edited.unwrap_or_else(|| id.clone())));
        done(reply, id)
    })
}

fn set_typing(session: &Session, body: Value) -> Plan {
    let bot = session.address.bot.clone().or_else(|| session.memory().bot.clone());
    let Some(bot) = bot else {
        let ask = Draft::new(session, Method::GET, "/_matrix/client/v3/account/whoami", &[])?;
        return ask.prepare(|session, reply| {
            session.memory().bot = Some(reply.id(&check(reply)?["user_id"])?);
            set_typing(session, body)
        });
    };
    let route = "/_matrix/client/v3/rooms/{}/typing/{}";
    let draft = Draft::new(session, Method::PUT, route, &[&session.address.chat, &bot])?;
    draft.json(body).then(|_, reply| check(reply).map(|_| Next::Done(None)))
}

fn check<'a>(reply: &'a Reply<'_>) -> Result<&'a Value, Fault> {
    let (code, words) = (text(&reply.json["errcode"]), text(&reply.json["error"]));
    let outcome = match code {
        "" if reply.status.is_success() && reply.json.is_object() => return Ok(&reply.json),
        "" => return Err(reply.unreadable()),
        "M_LIMIT_EXCEEDED" => {
            reply.rate_limited(reply.json["retry_after_ms"].as_f64().map(|ms| ms / 1000.0))
        }
        "M_TOO_LARGE" => Outcome::TooLong,
        "M_NOT_FOUND" => Outcome::Gone,
        // Synapse has no code for an edit of an event that it does not know.
        "M_UNKNOWN" if words.contains("unknown event") => Outcome::Gone,
        _ => reply.by_status(),
    };
    Err(reply.fault(outcome, &format!("{words} ({code})")))
}
