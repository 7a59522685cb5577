//! Telegram's Bot API.

use std::format;
use std::string::{String, ToString};

use http::Method;
use serde_json::{Value, json};

use super::{Message, Platform, done, send_link};
use crate::render::{Rendered, Renderer};
use crate::wire::exchange::{Next, Plan};
use crate::wire::json::text;
use crate::wire::media::{Attachment, File};
use crate::wire::reply::{Fault, Purpose, Reply};
use crate::wire::request::Draft;
use crate::wire::session::Session;
use crate::wire::{Address, WireError};
use crate::{Dialect, Measure, Outcome, Profile};

/// A method that posts an attachment, and the field that holds it.
type MediaMethod = (&'static str, &'static str);
const DOCUMENT: MediaMethod = ("sendDocument", "document");

/// A forum's first topic. A message goes there by naming none, and is refused if it names this one.
const GENERAL: i64 = 1;

/// Telegram has no codes for these, only words. The first that a description holds decides.
const ERRORS: [(&str, Outcome); 17] = [
    ("can't parse", Outcome::BadMarkup),
    ("message to edit not found", Outcome::Gone),
    ("message to delete not found", Outcome::Gone),
    ("message to be replied not found", Outcome::Gone),
    ("message_id_invalid", Outcome::Gone),
    ("is too long", Outcome::TooLong),
    ("_too_long", Outcome::TooLong),
    ("too large", Outcome::TooLong),
    ("entity", Outcome::BadMarkup),
    ("chat not found", Outcome::Fatal),
    ("upgraded to a supergroup", Outcome::Fatal),
    ("message thread not found", Outcome::Fatal),
    ("bot was blocked", Outcome::Fatal),
    ("bot was kicked", Outcome::Fatal),
    ("bot is not a member", Outcome::Fatal),
    ("bot can't initiate", Outcome::Fatal),
    ("user is deactivated", Outcome::Fatal),
];

pub(super) struct Telegram;

impl Platform for Telegram {
    fn public_url(&self) -> Option<&'static str> {
        Some("https://api.telegram.org")
    }

    fn auth_scheme(&self) -> Option<&'static str> {
        None
    }

    fn check(&self, token: &str, address: &Address) -> Result<(), WireError> {
        // The token goes into the path as it is.
        if !token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":_-".contains(&byte)) {
            return Err(WireError::BadToken);
        }
        if address.thread.is_some() && number(address.thread.as_deref()).is_none() {
            return Err(WireError::BadAddress("thread"));
        }
        Ok(())
    }

    fn send(&self, session: &Session, message: Message) -> Plan {
        let mut body = place(session, message.reply_to.as_deref());
        body["disable_notification"] = json!(message.silent.then_some(true));
        write(session, ["sendRichMessage", "sendMessage"], body, message)
    }

    fn edit(&self, session: &Session, id: &str, message: Message) -> Plan {
        write(session, ["editMessageText"; 2], target(session, id)?, message)
    }

    fn delete(&self, session: &Session, id: &str) -> Plan {
        call(session, "deleteMessage")?.json(target(session, id)?).then(|_, reply| read(reply))
    }

    fn send_url(&self, session: &Session, attachment: Attachment) -> Plan {
        let (method, field) = media_method(attachment.mime(), attachment.voice);
        let mut body = place(session, attachment.reply_to.as_deref());
        body[field] = json!(attachment.source);
        call(session, method)?.json(body).then(|session, reply| match read(reply) {
            Err(fault) if is_refusal(&fault) => send_link(session, attachment),
            plan => plan,
        })
    }

    fn upload(&self, session: &Session, file: File) -> Plan {
        upload_as(session, media_method(file.mime, file.voice), file)
    }

    fn typing(&self, session: &Session) -> Plan {
        let topic = number(session.address.thread.as_deref());
        let body = json!({"chat_id": session.address.chat, "message_thread_id": topic, "action": "typing"});
        call(session, "sendChatAction")?.json(body).then(|_, reply| read(reply))
    }
}

fn call(session: &Session, method: &str) -> Result<Draft, Fault> {
    Draft::new(session, Method::POST, &format!("/bot{}/{method}", session.token.0), &[])
}

fn number(id: Option<&str>) -> Option<i64> {
    id?.parse().ok()
}

/// Where a new message goes. A reply target can come from the model, so a bad one is left out.
fn place(session: &Session, reply_to: Option<&str>) -> Value {
    json!({
        "chat_id": session.address.chat,
        "message_thread_id": number(session.address.thread.as_deref()).filter(|&id| id != GENERAL),
        "reply_parameters": number(reply_to)
            .map(|id| json!({"message_id": id, "allow_sending_without_reply": true})),
    })
}

fn target(session: &Session, id: &str) -> Result<Value, Fault> {
    let id = number(Some(id)).ok_or_else(|| Fault::rejected("a message's id is not a number"))?;
    Ok(json!({"chat_id": session.address.chat, "message_id": id}))
}

/// Adds the text to `body`: as a rich message where the profile asks for that and it is taken.
fn write(
    session: &Session,
    [rich, ordinary]: [&'static str; 2],
    body: Value,
    message: Message,
) -> Plan {
    let is_rich = session.settings.profile.dialect == Dialect::TelegramRich;
    if !is_rich || message.plain || session.memory().lacks_rich {
        return write_ordinary(session, ordinary, body, &message);
    }
    let mut rich_body = body.clone();
    rich_body["rich_message"] = json!({"markdown": message.render(&session.renderer).text});
    call(session, rich)?.json(rich_body).then(move |session, reply| {
        let is_unknown_method = reply.json["error_code"] == 404;
        session.memory().lacks_rich |= is_unknown_method;
        match read(reply) {
            Err(fault) if is_unknown_method || is_refusal(&fault) => {
                write_ordinary(session, ordinary, body, &message)
            }
            plan => plan,
        }
    })
}

fn write_ordinary(session: &Session, method: &str, mut body: Value, message: &Message) -> Plan {
    let Rendered { text, entities, html } = match session.settings.profile.dialect {
        Dialect::TelegramRich => fall_back(session, message)?,
        _ => message.render(&session.renderer),
    };
    body["parse_mode"] = json!(html.as_ref().map(|_| "HTML"));
    body["entities"] = json!((html.is_none() && !entities.is_empty()).then_some(entities));
    body["text"] = json!(html.unwrap_or(text));
    call(session, method)?.json(body).then(|_, reply| read(reply))
}

/// A text that was cut for a rich message may not fit an ordinary one. The turn then cuts it again.
fn fall_back(session: &Session, message: &Message) -> Result<Rendered, Fault> {
    let Profile { dialect, unit, max_len, .. } = Profile::telegram();
    let renderer = Renderer::new(dialect).tables(session.settings.tables);
    let size = if message.plain { unit.count(&message.text) } else { renderer.size(&message.text) };
    if size > max_len {
        let reason = "the text cannot go as a rich message, and is too long for an ordinary one";
        return Err(Fault { outcome: Outcome::TooLong, reason: reason.into() });
    }
    Ok(message.render(&renderer))
}

fn media_method(mime: &str, voice: bool) -> MediaMethod {
    match mime {
        _ if voice && mime.starts_with("audio/") => ("sendVoice", "voice"),
        "image/jpeg" | "image/png" | "image/webp" => ("sendPhoto", "photo"),
        "image/gif" => ("sendAnimation", "animation"),
        "video/mp4" => ("sendVideo", "video"),
        "audio/mpeg" | "audio/mp4" => ("sendAudio", "audio"),
        _ => DOCUMENT,
    }
}

/// A photo that is too large, or a voice note to someone who takes none, still goes as a document.
fn upload_as(session: &Session, method: MediaMethod, file: File) -> Plan {
    let fields = place(session, file.reply_to.as_deref());
    let draft = call(session, method.0)?.multipart(fields, method.1, &file);
    draft.then(move |session, reply| match read(reply) {
        Err(fault) if is_refusal(&fault) && method != DOCUMENT => {
            upload_as(session, DOCUMENT, file)
        }
        plan => plan,
    })
}

/// Whether nothing was posted, and the same content might pass in another form.
fn is_refusal(fault: &Fault) -> bool {
    matches!(fault.outcome, Outcome::Rejected | Outcome::BadMarkup | Outcome::TooLong)
}

fn read(reply: &Reply<'_>) -> Plan {
    let result = &reply.json["result"];
    match (reply.json["ok"].as_bool(), result["message_id"].as_i64()) {
        (Some(false), _) => read_error(reply),
        (Some(true), Some(id)) if reply.status.is_success() => done(reply, id.to_string()),
        (Some(true), None)
            if reply.status.is_success()
                && *result == true
                && !matches!(reply.purpose, Purpose::Send | Purpose::Media) =>
        {
            Ok(Next::Done(None))
        }
        _ => Err(reply.unreadable()),
    }
}

fn read_error(reply: &Reply<'_>) -> Plan {
    let (mut words, hints) =
        (String::from(text(&reply.json["description"])), &reply.json["parameters"]);
    let lower = words.to_ascii_lowercase();
    if reply.purpose == Purpose::Edit && lower.contains("message is not modified") {
        return Ok(Next::Done(None));
    }
    let outcome = match ERRORS.into_iter().find(|(part, _)| lower.contains(part)) {
        _ if hints["retry_after"].is_number() => reply.rate_limited(hints["retry_after"].as_f64()),
        Some((_, outcome)) if reply.status.is_client_error() => outcome,
        // This is what a token of the wrong form gets.
        _ if reply.status == 404 => Outcome::Fatal,
        _ => reply.by_status(),
    };
    words.extend(hints["migrate_to_chat_id"].as_i64().map(|id| format!(" (its id is now {id})")));
    Err(reply.fault(outcome, &words))
}
