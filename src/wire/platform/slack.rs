//! Slack's Web API.

use std::format;
use std::string::String;

use http::Method;
use serde_json::{Value, json};

use super::{Message, Platform, StreamCall};
use crate::Outcome;
use crate::wire::exchange::{Next, Plan};
use crate::wire::json::text;
use crate::wire::media::File;
use crate::wire::reply::{Fault, Reply};
use crate::wire::request::{Draft, escaped};
use crate::wire::session::{Session, Stream};

pub(super) struct Slack;

impl Platform for Slack {
    fn public_url(&self) -> Option<&'static str> {
        Some("https://slack.com/api")
    }

    fn replies_in_threads(&self) -> bool {
        true
    }

    fn send(&self, session: &Session, message: Message) -> Plan {
        let mut body = content(session, &message);
        body["thread_ts"] = json!(session.thread(message.reply_to.as_deref()));
        body["mrkdwn"] = json!(!message.plain);
        call(session, "chat.postMessage")?
            .json(body)
            .then(|_, reply| Ok(Next::Done(Some(reply.id(&check(reply)?["ts"])?))))
    }

    fn edit(&self, session: &Session, id: &str, message: Message) -> Plan {
        let mut body = content(session, &message);
        // What a stream wrote is in blocks, which would be shown in place of the text.
        (body["ts"], body["blocks"]) = (json!(id), json!([]));
        call(session, "chat.update")?.json(body).then(read)
    }

    fn delete(&self, session: &Session, id: &str) -> Plan {
        let body = json!({"channel": session.address.chat, "ts": id});
        call(session, "chat.delete")?.json(body).then(read)
    }

    /// Slack hands out a URL, takes the bytes there, and then posts the file without naming the
    /// message.
    fn upload(&self, session: &Session, file: File) -> Plan {
        // This method takes no JSON.
        let form = format!("filename={}&length={}", escaped(&file.name), file.bytes.len());
        let ask = call(session, "files.getUploadURLExternal")?;
        ask.body("application/x-www-form-urlencoded", form.into()).prepare(move |session, reply| {
            let ticket = check(reply)?;
            let share = json!({
                "files": [{"id": reply.id(&ticket["file_id"])?, "title": file.name}],
                "channel_id": session.address.chat,
                "thread_ts": session.thread(file.reply_to.as_deref()),
            });
            let upload = Draft::handed_out(session, &reply.id(&ticket["upload_url"])?)?;
            upload.body("application/octet-stream", file.bytes).prepare(|session, reply| {
                if reply.status != 200 || reply.body.trim_ascii_start().starts_with(b"<") {
                    return Err(reply.unreadable());
                }
                call(session, "files.completeUploadExternal")?.json(share).then(read)
            })
        })
    }

    /// A mention can straddle two calls, so each is rendered after the text that is confirmed.
    fn stream(&self, session: &Session, stream: StreamCall<'_>) -> Plan {
        let address = &session.address;
        let held = session.memory().stream.clone().unwrap_or_default().text;
        let is_start = matches!(stream, StreamCall::Start { .. });
        let (method, mut body, before, new) = match stream {
            StreamCall::Start { text, status: None, reply_to } => {
                let thread = session.thread(reply_to);
                let body = json!({
                    "thread_ts": thread.ok_or_else(|| Fault::rejected("a stream needs a thread"))?,
                    "recipient_user_id": address.user,
                    "recipient_team_id": address.team,
                });
                ("chat.startStream", body, "", text)
            }
            StreamCall::Append(new) => {
                ("chat.appendStream", json!({"ts": new.message}), &*held, &*new.text)
            }
            StreamCall::Stop(new) => {
                ("chat.stopStream", json!({"ts": new.message}), &*held, &*new.text)
            }
            StreamCall::Start { .. } | StreamCall::Status { .. } => {
                return Err(Fault::rejected("a stream has no status here"));
            }
        };
        let (new, text) = (session.renderer.streamed(before, new).text, [before, new].concat());
        body["channel"] = json!(address.chat);
        body["markdown_text"] = json!(Some(new).filter(|new| !new.is_empty()));
        call(session, method)?.json(body).then(move |session, reply| {
            let id = &check(reply)?["ts"];
            let id = is_start.then(|| reply.id(id)).transpose()?;
            session.memory().stream = Some(Stream { text, ..Stream::default() });
            Ok(Next::Done(id))
        })
    }

    fn typing(&self, session: &Session) -> Plan {
        set_status(session, "processing")
    }

    fn stop_typing(&self, session: &Session) -> Plan {
        set_status(session, "active")
    }
}

fn call(session: &Session, method: &str) -> Result<Draft, Fault> {
    Draft::new(session, Method::POST, "/{}", &[method])
}

/// `parse` has another default on an update than on a post, so both say it.
fn content(session: &Session, message: &Message) -> Value {
    json!({
        "channel": session.address.chat,
        "text": message.render(&session.renderer).text,
        "parse": "none",
        "link_names": session.settings.mass_mentions,
    })
}

fn set_status(session: &Session, status: &str) -> Plan {
    let Some(thread) = &session.address.thread else { return Ok(Next::Done(None)) };
    let body = json!({"channel_id": session.address.chat, "thread_ts": thread, "status": status});
    call(session, "agents.sessions.setStatus")?.json(body).then(read)
}

fn read(_: &Session, reply: &Reply<'_>) -> Plan {
    check(reply).map(|_| Next::Done(None))
}

/// Errors come with status 200 too.
fn check<'a>(reply: &'a Reply<'_>) -> Result<&'a Value, Fault> {
    let error = text(&reply.json["error"]);
    let outcome = match (reply.json["ok"].as_bool(), error) {
        (Some(true), _) if reply.status.is_success() => return Ok(&reply.json),
        (None | Some(true), _) | (_, "") => return Err(reply.unreadable()),
        (_, "ratelimited" | "rate_limited") => reply.rate_limited(None),
        (
            _,
            "message_not_found"
            | "message_not_in_streaming_state"
            | "thread_not_found"
            | "invalid_thread_ts"
            | "cannot_reply_to_message",
        ) => Outcome::Gone,
        (_, "msg_too_long" | "msg_blocks_too_long") => Outcome::TooLong,
        (_, "invalid_blocks") => Outcome::BadMarkup,
        (_, "stopped_by_user") => Outcome::Stopped,
        (_, "channel_not_found" | "is_archived") => Outcome::Fatal,
        (
            _,
            "invalid_auth" | "not_authed" | "token_expired" | "token_revoked" | "account_inactive",
        ) => Outcome::Fatal,
        (_, "not_in_channel" | "restricted_action" | "missing_scope" | "no_permission") => {
            reply.forbidden()
        }
        (_, "internal_error" | "fatal_error" | "request_timeout" | "service_unavailable") => {
            Outcome::Unknown
        }
        _ if reply.status.is_success() => Outcome::Rejected,
        _ => reply.by_status(),
    };
    let mut words = String::from(error);
    words.extend(reply.json["needed"].as_str().map(|scope| format!(" ({scope})")));
    Err(reply.fault(outcome, &words))
}
