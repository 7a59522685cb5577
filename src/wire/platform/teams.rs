//! Microsoft Teams, through the Bot Connector API.

use std::format;
use std::string::String;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use serde_json::{Value, json};

use super::{Message, Platform, StreamCall, done, send_link};
use crate::wire::exchange::{Next, Plan};
use crate::wire::json::text;
use crate::wire::media::{Attachment, File};
use crate::wire::reply::{Fault, Purpose, Reply};
use crate::wire::request::Draft;
use crate::wire::session::{Session, Stream};
use crate::{Outcome, StreamText};

/// All that a bot can attach. Other files need the reader's consent, or Microsoft Graph.
const PICTURES: [&str; 3] = ["image/gif", "image/jpeg", "image/png"];
const MAX_PICTURE_BYTES: usize = 1 << 20;
/// Within the limit of 1 KB, whether that counts UTF-8 or UTF-16.
const MAX_STATUS_BYTES: usize = 500;

pub(super) struct Teams;

impl Platform for Teams {
    fn send(&self, session: &Session, message: Message) -> Plan {
        let activity = activity("message", &message.render(&session.renderer).text);
        post(session, activity, message.reply_to.as_deref())?.then(read)
    }

    fn edit(&self, session: &Session, id: &str, message: Message) -> Plan {
        update(session, id, &message.render(&session.renderer).text)
    }

    fn delete(&self, session: &Session, id: &str) -> Plan {
        call(session, Method::DELETE, id)?.then(read)
    }

    fn send_url(&self, session: &Session, attachment: Attachment) -> Plan {
        let mime = attachment.mime();
        if !PICTURES.contains(&mime) {
            return send_link(session, attachment);
        }
        let activity = picture(mime, &attachment.name(), &attachment.source);
        post(session, activity, attachment.reply_to.as_deref())?.then(read)
    }

    fn upload(&self, session: &Session, file: File) -> Plan {
        if !PICTURES.contains(&file.mime) || file.bytes.len() > MAX_PICTURE_BYTES {
            return Err(Fault::rejected(
                "Teams takes no file but a GIF, JPEG or PNG of up to 1 MB",
            ));
        }
        let url = format!("data:{};base64,{}", file.mime, BASE64_STANDARD.encode(&file.bytes));
        post(session, picture(file.mime, &file.name, &url), file.reply_to.as_deref())?.then(read)
    }

    fn stream(&self, session: &Session, call: StreamCall<'_>) -> Plan {
        let reply_to = || session.memory().stream.clone().unwrap_or_default().reply_to;
        match call {
            StreamCall::Start { text, status, reply_to } => {
                let (kind, text) =
                    status.map_or(("streaming", text), |status| ("informative", status));
                let stream = Stream { reply_to: reply_to.map(String::from), ..Stream::default() };
                post(session, frame(kind, text, None, Some(1)), reply_to)?.then(|session, reply| {
                    let id = reply.id(&check(reply)?["id"])?;
                    session.memory().stream = Some(stream);
                    Ok(Next::Done(Some(id)))
                })
            }
            StreamCall::Status { message, status, sequence } => {
                let frame = frame("informative", status, Some(message), sequence);
                post(session, frame, reply_to().as_deref())?.then(read)
            }
            StreamCall::Append(new) => {
                let frame = frame("streaming", whole(new)?, Some(&new.message), new.sequence);
                post(session, frame, reply_to().as_deref())?.then(read)
            }
            StreamCall::Stop(new) => {
                stop(session, &new.message, whole(new)?, reply_to().as_deref())
            }
        }
    }

    /// Teams allows no typing notice during a stream.
    fn typing(&self, session: &Session) -> Plan {
        if session.memory().stream.is_some() {
            return Ok(Next::Done(None));
        }
        post(session, json!({"type": "typing"}), None)?.then(read)
    }
}

/// A thread in a channel is a conversation of its own.
fn conversation(session: &Session) -> String {
    match (&session.address.chat, &session.address.thread) {
        (chat, Some(root)) if !chat.contains(";messageid=") => format!("{chat};messageid={root}"),
        (chat, _) => chat.clone(),
    }
}

fn call(session: &Session, method: Method, id: &str) -> Result<Draft, Fault> {
    Draft::new(session, method, "/v3/conversations/{}/activities/{}", &[&conversation(session), id])
}

fn post(session: &Session, mut activity: Value, reply_to: Option<&str>) -> Result<Draft, Fault> {
    let conversation = conversation(session);
    activity["replyToId"] = json!(reply_to);
    activity["conversation"] = json!({"id": conversation});
    activity["from"] = json!(session.address.bot.as_ref().map(|id| json!({"id": id})));
    let route = "/v3/conversations/{}/activities";
    Ok(Draft::new(session, Method::POST, route, &[&conversation])?.json(activity))
}

fn update(session: &Session, id: &str, rendered: &str) -> Plan {
    let mut activity = activity("message", rendered);
    activity["id"] = json!(id);
    call(session, Method::PUT, id)?.json(activity).then(read)
}

/// It has no mention entity, and without one no text pings anybody.
fn activity(kind: &str, text: &str) -> Value {
    json!({"type": kind, "text": text, "textFormat": "markdown"})
}

fn picture(mime: &str, name: &str, url: &str) -> Value {
    json!({"type": "message", "attachments": [{"contentType": mime, "contentUrl": url, "name": name}]})
}

fn whole(new: &StreamText) -> Result<&str, Fault> {
    new.full.as_deref().ok_or_else(|| Fault::rejected("a Teams stream must be `cumulative`"))
}

/// Each frame must start with the one before, which rendered text does not. So a stream carries
/// the Markdown as written, with a zero-width space in what would be a tag or load a picture.
fn frame(kind: &str, text: &str, stream: Option<&str>, sequence: Option<u32>) -> Value {
    let mut text = text.replace('<', "<\u{200B}").replace("![", "!\u{200B}[");
    if kind == "informative" {
        text.truncate(text.floor_char_boundary(MAX_STATUS_BYTES));
    }
    // A stream that only had a status must still end in some text. The turn then replaces or
    // deletes it.
    let text = if text.is_empty() { "…" } else { &text };
    let mut frame = activity(if kind == "final" { "message" } else { "typing" }, text);
    frame["entities"] = json!([
        {"type": "streaminfo", "streamType": kind, "streamId": stream, "streamSequence": sequence},
    ]);
    frame
}

/// Closes a stream, and then edits it to its rendered form if that is another.
fn stop(session: &Session, id: &str, markdown: &str, reply_to: Option<&str>) -> Plan {
    let frame = frame("final", markdown, Some(id), None);
    let rendered = session.renderer.render(markdown).text;
    let (id, is_as_rendered) = (String::from(id), rendered.is_empty() || frame["text"] == rendered);
    post(session, frame, reply_to)?.then(move |session, reply| {
        read(session, reply)?;
        session.memory().stream = None;
        // If the edit fails, the turn stops the stream again, hears that it is gone, and edits it
        // itself.
        if is_as_rendered { Ok(Next::Done(None)) } else { update(session, &id, &rendered) }
    })
}

fn read(session: &Session, reply: &Reply<'_>) -> Plan {
    let json = check(reply).inspect_err(|fault| {
        if reply.purpose == Purpose::Stream && fault.outcome == Outcome::Gone {
            session.memory().stream = None;
        }
    })?;
    match reply.purpose {
        Purpose::Send | Purpose::Media => done(reply, reply.id(&json["id"])?),
        _ => Ok(Next::Done(None)),
    }
}

/// An error can come with status 202, and a success with no body.
fn check<'a>(reply: &'a Reply<'_>) -> Result<&'a Value, Fault> {
    let error = &reply.json["error"];
    let (code, words) = (
        text(&error["code"]),
        error["message"].as_str().unwrap_or_else(|| text(&reply.json["message"])),
    );
    let may_be_blank =
        reply.status != 200 || matches!(reply.purpose, Purpose::Delete | Purpose::Typing);
    let is_whole =
        reply.json.as_object().is_some_and(|json| json.is_empty() || json.contains_key("id"))
            || may_be_blank && reply.is_blank();
    let says = |part: &str| words.to_ascii_lowercase().contains(part);
    let outcome = match code {
        _ if reply.status.is_success() && error.is_null() && is_whole => return Ok(&reply.json),
        // A bad token gets a message and no code.
        "" if reply.status == 401 && !words.is_empty() => Outcome::Fatal,
        "" => return Err(reply.unreadable()),
        "ContentStreamNotAllowed" if says("cancel") => Outcome::Stopped,
        "ContentStreamNotAllowed"
            if says("exceeded streaming time") || says("already completed") =>
        {
            Outcome::Gone
        }
        "ContentStreamNotAllowed" if says("too large") => Outcome::TooLong,
        "ContentStreamNotAllowed" | "ContentStreamSequenceOrderPreConditionFailed" => {
            Outcome::Rejected
        }
        "ActivityNotFoundInConversation" => Outcome::Gone,
        "ConversationNotFound" | "ConversationBlockedByUser" => Outcome::Fatal,
        "MessageSizeTooBig" => Outcome::TooLong,
        "PreconditionFailed" => Outcome::NotSent,
        _ => reply.by_status(),
    };
    Err(reply.fault(outcome, &format!("{words} ({code})")))
}
