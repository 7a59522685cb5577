//! Discord's HTTP API, for a bot.

use std::format;
use std::vec::Vec;

use http::Method;
use serde_json::{Value, json};

use super::{Message, Platform, done};
use crate::Outcome;
use crate::wire::exchange::{Next, Plan};
use crate::wire::json::{items, text};
use crate::wire::media::File;
use crate::wire::reply::{Fault, Purpose, Reply};
use crate::wire::request::Draft;
use crate::wire::session::Session;

/// Discord may block a request whose agent does not have this form.
const AGENT: &str = concat!("DiscordBot (chatflume, ", env!("CARGO_PKG_VERSION"), ")");
const SUPPRESS_NOTIFICATIONS: u32 = 1 << 12;

pub(super) struct Discord;

impl Platform for Discord {
    fn public_url(&self) -> Option<&'static str> {
        Some("https://discord.com/api/v10")
    }

    fn auth_scheme(&self) -> Option<&'static str> {
        Some("Bot")
    }

    fn send(&self, session: &Session, message: Message) -> Plan {
        let mut body = new_message(session, &message.key, message.reply_to.as_deref());
        body["content"] = json!(message.render(&session.renderer).text);
        body["flags"] = json!(message.silent.then_some(SUPPRESS_NOTIFICATIONS));
        call(session, Method::POST, "messages", None)?.json(body).then(read)
    }

    fn edit(&self, session: &Session, id: &str, message: Message) -> Plan {
        // An edit that says nothing about mentions allows them all.
        let content = message.render(&session.renderer).text;
        let body = json!({"content": content, "allowed_mentions": allowed_mentions(session)});
        call(session, Method::PATCH, "messages/{}", Some(id))?.json(body).then(read)
    }

    fn delete(&self, session: &Session, id: &str) -> Plan {
        call(session, Method::DELETE, "messages/{}", Some(id))?.then(read)
    }

    /// A voice message needs its duration and waveform, so a voice note goes as an audio file.
    fn upload(&self, session: &Session, file: File) -> Plan {
        let mut body = new_message(session, &file.key, file.reply_to.as_deref());
        body["attachments"] = json!([{"id": 0, "filename": file.name}]);
        let draft = call(session, Method::POST, "messages", None)?;
        draft.multipart(json!({"payload_json": body}), "files[0]", &file).then(read)
    }

    fn typing(&self, session: &Session) -> Plan {
        call(session, Method::POST, "typing", None)?.json(json!({})).then(read)
    }
}

/// A thread is a channel of its own.
fn call(session: &Session, method: Method, route: &str, id: Option<&str>) -> Result<Draft, Fault> {
    let channel = session.address.thread.as_ref().unwrap_or(&session.address.chat);
    let ids: Vec<&str> = [channel.as_str()].into_iter().chain(id).collect();
    Ok(Draft::new(session, method, &format!("/channels/{{}}/{route}"), &ids)?.user_agent(AGENT))
}

fn allowed_mentions(session: &Session) -> Value {
    let all = ["everyone", "roles", "users"];
    json!({"parse": if session.settings.mass_mentions { &all[..] } else { &[] }})
}

/// A reply target can come from the model, so one that is no snowflake is left out.
fn new_message(session: &Session, key: &str, reply_to: Option<&str>) -> Value {
    json!({
        "nonce": key,
        "enforce_nonce": true,
        "allowed_mentions": allowed_mentions(session),
        "message_reference": reply_to
            .filter(|id| id.parse::<u64>().is_ok())
            .map(|id| json!({"message_id": id, "fail_if_not_exists": false})),
    })
}

fn read(_: &Session, reply: &Reply<'_>) -> Plan {
    let json = &reply.json;
    if reply.status == 204 && matches!(reply.purpose, Purpose::Delete | Purpose::Typing) {
        return Ok(Next::Done(None));
    }
    if reply.status.is_success() {
        return done(reply, reply.id(&json["id"])?);
    }
    let pause = || {
        let stated = json["retry_after"].as_f64().or(reply.seconds("retry-after"));
        reply.rate_limited(stated.or(reply.seconds("x-ratelimit-reset-after")))
    };
    let about_content =
        items(&json["errors"]["content"]["_errors"]).first().unwrap_or(&Value::Null);
    let outcome = match json["code"].as_u64() {
        // The cap on edits of an old message, which no wait of a useful length lifts.
        Some(30046) => Outcome::Rejected,
        _ if reply.status == 429 => pause(),
        None => return Err(reply.unreadable()),
        // Slow mode.
        Some(20016) => pause(),
        // An unknown message, and a reply without the right to read the history.
        Some(10008 | 160002) => Outcome::Gone,
        // An unknown channel, no access, a user who takes no messages, a closed thread.
        Some(10003 | 50001 | 50007 | 50278 | 50083 | 160005) => Outcome::Fatal,
        Some(50013) => reply.forbidden(),
        Some(50035) if about_content["code"] == "BASE_TYPE_MAX_LENGTH" => Outcome::TooLong,
        Some(50035) if json["errors"]["message_reference"].is_object() => Outcome::Gone,
        // An empty message, and blocked content.
        Some(50006 | 200000 | 240000) => Outcome::Rejected,
        Some(_) => reply.by_status(),
    };
    let code = json["code"].as_u64().map(|code| format!("({code})")).unwrap_or_default();
    Err(reply.fault(
        outcome,
        &[text(&json["message"]), &code, text(&about_content["message"])].join(" "),
    ))
}
