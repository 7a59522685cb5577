//! What a platform must say about itself, and which action asks what of it.

mod discord;
mod matrix;
mod mattermost;
mod slack;
mod teams;
mod telegram;

use std::string::String;

use super::exchange::{Next, Plan};
use super::media::{Attachment, File};
use super::reply::{Fault, Purpose, Reply};
use super::request::Draft;
use super::session::Session;
use super::{Address, WireError};
use crate::render::{Rendered, Renderer};
use crate::{Action, Dialect, Role, StreamText};

/// The text of a send or an edit.
pub(super) struct Message {
    key: String,
    /// Markdown.
    text: String,
    reply_to: Option<String>,
    is_draft: bool,
    silent: bool,
    plain: bool,
}

impl Message {
    fn render(&self, renderer: &Renderer) -> Rendered {
        if self.plain { renderer.verbatim(&self.text) } else { renderer.render(&self.text) }
    }
}

/// A call to a native stream.
pub(super) enum StreamCall<'a> {
    Start { text: &'a str, status: Option<&'a str>, reply_to: Option<&'a str> },
    Status { message: &'a str, status: &'a str, sequence: Option<u32> },
    Append(&'a StreamText),
    Stop(&'a StreamText),
}

pub(super) trait Platform: Sync {
    fn public_url(&self) -> Option<&'static str> {
        None
    }

    /// What comes before the token in `Authorization`, if it goes there.
    fn auth_scheme(&self) -> Option<&'static str> {
        Some("Bearer")
    }

    /// Refuses a token or an address that would do on other platforms.
    fn check(&self, _token: &str, _address: &Address) -> Result<(), WireError> {
        Ok(())
    }

    /// A reply opens a thread under its target.
    fn replies_in_threads(&self) -> bool {
        false
    }

    fn send(&self, session: &Session, message: Message) -> Plan;

    fn edit(&self, session: &Session, id: &str, message: Message) -> Plan;

    fn delete(&self, session: &Session, id: &str) -> Plan;

    fn send_url(&self, session: &Session, attachment: Attachment) -> Plan {
        send_link(session, attachment)
    }

    fn upload(&self, session: &Session, file: File) -> Plan;

    fn stream(&self, _session: &Session, _call: StreamCall<'_>) -> Plan {
        Err(Fault::rejected("the platform has no stream of its own"))
    }

    fn typing(&self, session: &Session) -> Plan;

    /// Takes down a typing notice that would outlast the turn.
    fn stop_typing(&self, _session: &Session) -> Plan {
        Ok(Next::Done(None))
    }
}

pub(super) fn of(dialect: Dialect) -> Option<&'static dyn Platform> {
    Some(match dialect {
        Dialect::Telegram | Dialect::TelegramHtml | Dialect::TelegramRich => &telegram::Telegram,
        Dialect::Discord => &discord::Discord,
        Dialect::Slack => &slack::Slack,
        Dialect::Mattermost => &mattermost::Mattermost,
        Dialect::Matrix => &matrix::Matrix,
        Dialect::Teams => &teams::Teams,
        Dialect::Plain | Dialect::WhatsApp | Dialect::Signal => return None,
    })
}

pub(super) fn plan(session: &Session, action: &Action) -> (Purpose, Plan) {
    let platform = session.platform;
    let stream = |call: StreamCall<'_>| (Purpose::Stream, platform.stream(session, call));
    match action.clone() {
        Action::Send { key, role, text, reply_to, silent, plain, .. } => {
            let is_draft = matches!(role, Role::Preview | Role::Status);
            let message = Message { key, text, reply_to, is_draft, silent, plain };
            (Purpose::Send, platform.send(session, message))
        }
        Action::Edit { key, message: id, text, is_final, silent, plain, .. } => {
            let message = Message { key, text, reply_to: None, is_draft: !is_final, silent, plain };
            (Purpose::Edit, platform.edit(session, &id, message))
        }
        Action::SendMedia { key, url, voice, reply_to, .. } => {
            let attachment = Attachment { key, source: url, voice, reply_to };
            let plan = if attachment.is_url() {
                platform.send_url(session, attachment)
            } else {
                Ok(Next::Read(attachment))
            };
            (Purpose::Media, plan)
        }
        Action::Delete { message, .. } => (Purpose::Delete, platform.delete(session, &message)),
        Action::StreamStart { ref text, ref status, ref reply_to, .. } => {
            stream(StreamCall::Start {
                text,
                status: status.as_deref(),
                reply_to: reply_to.as_deref(),
            })
        }
        Action::StreamStatus { ref message, ref status, sequence, .. } => {
            stream(StreamCall::Status { message, status, sequence })
        }
        Action::StreamAppend(ref text) => stream(StreamCall::Append(text)),
        Action::StreamStop(ref text) => stream(StreamCall::Stop(text)),
        Action::Typing => {
            session.memory().has_typed = true;
            (Purpose::Typing, platform.typing(session))
        }
        Action::Done { .. } => {
            let has_typed = std::mem::take(&mut session.memory().has_typed);
            (
                Purpose::Typing,
                if has_typed { platform.stop_typing(session) } else { Ok(Next::Done(None)) },
            )
        }
    }
}

/// Posts an attachment's URL as a message.
fn send_link(session: &Session, attachment: Attachment) -> Plan {
    let (text, Attachment { key, reply_to, .. }) = (attachment.link(), attachment);
    let message = Message { key, text, reply_to, is_draft: false, silent: false, plain: false };
    session.platform.send(session, message)
}

/// Uploads a file with `upload`, unless an earlier try with its `key` has, and posts the id that
/// `read` finds.
fn upload_once(
    session: &Session,
    key: String,
    upload: Draft,
    read: fn(&Reply<'_>) -> Result<String, Fault>,
    post: impl FnOnce(&Session, &str, &str) -> Plan + Send + Sync + 'static,
) -> Plan {
    let earlier = session.memory().upload.clone().filter(|(earlier, _)| *earlier == key);
    if let Some((_, id)) = earlier {
        return post(session, &key, &id);
    }
    upload.prepare(move |session, reply| {
        let id = read(reply)?;
        session.memory().upload = Some((key.clone(), id.clone()));
        post(session, &key, &id)
    })
}

/// A success, with the message's `id` if the action made one.
fn done(reply: &Reply<'_>, id: String) -> Plan {
    Ok(Next::Done(matches!(reply.purpose, Purpose::Send | Purpose::Media).then_some(id)))
}
