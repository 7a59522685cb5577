//! One action's way from its first request to its outcome.
//!
//! ```text
//! start ──▶ Read, for a local file ──▶ Call ──▶ Done
//!                                      ▲  │
//!                                      └──┘ after an upload, or to fall back
//! ```

use std::boxed::Box;
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;
use std::{fmt, format};

use super::media::Attachment;
use super::reply::{Fault, Purpose, Reply};
use super::request::Draft;
use super::session::Session;
use super::{Request, platform};
use crate::{Action, Outcome};

/// A reason is one line of at most this many bytes.
const MAX_REASON_BYTES: usize = 400;

/// What a driver does next for an action.
#[derive(Debug)]
#[must_use]
#[allow(clippy::large_enum_variant, reason = "a step is matched at once, and never stored in bulk")]
pub enum Step {
    /// Send the request, and tell [`Pending`] what came of it.
    Call(Request, Pending),
    /// Read a local file.
    Read(LocalFile),
    /// The action is over.
    Done {
        /// For the turn, if the action has an `op`.
        outcome: Outcome,
        /// Why it failed, if it did: one line for people, without the token.
        reason: Option<String>,
    },
}

/// How a request failed to get a whole response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It surely never left, as when the name did not resolve or the connection was refused.
    NotSent,
    /// Anything else.
    Unknown,
}

/// A request's place in its action, while the driver sends it.
pub struct Pending {
    exchange: Exchange,
    is_preparation: bool,
    then: Then,
}

impl Pending {
    /// Takes the response, whatever its status.
    pub fn respond(self, response: &http::Response<impl AsRef<[u8]>>) -> Step {
        let (status, headers, body) =
            (response.status(), response.headers(), response.body().as_ref());
        let json = serde_json::from_slice(body).unwrap_or_default();
        let reply = Reply { purpose: self.exchange.purpose, status, headers, body, json };
        let plan = (self.then)(&self.exchange.session, &reply);
        self.exchange.step(plan, self.is_preparation)
    }

    /// Takes the lack of a response. `error` becomes the reason, less the token.
    pub fn fail(self, failure: Failure, error: impl fmt::Display) -> Step {
        let outcome = match failure {
            Failure::NotSent => Outcome::NotSent,
            Failure::Unknown => Outcome::Unknown,
        };
        self.exchange.step(Err(Fault { outcome, reason: error.to_string() }), self.is_preparation)
    }
}

impl fmt::Debug for Pending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}

/// An attachment that is not an `http` or `https` URL.
pub struct LocalFile {
    exchange: Exchange,
    attachment: Attachment,
}

impl LocalFile {
    /// The action's `url`. The driver resolves links in it, and bounds how much it reads.
    pub fn path(&self) -> &str {
        &self.attachment.source
    }

    /// Takes the file's contents.
    pub fn supply(self, bytes: Vec<u8>) -> Step {
        let session = &self.exchange.session;
        let plan = session.platform.upload(session, self.attachment.with(bytes));
        self.exchange.step(plan, false)
    }

    /// Gives the attachment up, because it cannot or may not be read.
    pub fn refuse(self, error: impl fmt::Display) -> Step {
        let reason = format!("{} was not read: {error}", self.path());
        self.exchange.step(Err(Fault::rejected(reason)), false)
    }
}

impl fmt::Debug for LocalFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LocalFile").field(&self.path()).finish()
    }
}

/// What a platform makes of an action or of a reply.
pub(super) type Plan = Result<Next, Fault>;
type Then = Box<dyn FnOnce(&Session, &Reply<'_>) -> Plan + Send + Sync>;

pub(super) enum Next {
    Call {
        draft: Box<Draft>,
        is_preparation: bool,
        then: Then,
    },
    Read(Attachment),
    /// With the id of the message, if one was made.
    Done(Option<String>),
}

impl Draft {
    /// Sends a request that may change the chat.
    pub fn then(
        self,
        then: impl FnOnce(&Session, &Reply<'_>) -> Plan + Send + Sync + 'static,
    ) -> Plan {
        Ok(Next::Call { draft: Box::new(self), is_preparation: false, then: Box::new(then) })
    }

    /// Sends a request that the reader sees nothing of, so that its failure leaves no doubt.
    pub fn prepare(
        self,
        then: impl FnOnce(&Session, &Reply<'_>) -> Plan + Send + Sync + 'static,
    ) -> Plan {
        Ok(Next::Call { draft: Box::new(self), is_preparation: true, then: Box::new(then) })
    }
}

struct Exchange {
    session: Arc<Session>,
    purpose: Purpose,
    /// If the action makes a message, what that replies to.
    post: Option<Option<String>>,
}

pub(super) fn start(session: Arc<Session>, action: &Action) -> Step {
    let (purpose, plan) = platform::plan(&session, action);
    let post = match action {
        Action::Send { reply_to, .. }
        | Action::SendMedia { reply_to, .. }
        | Action::StreamStart { reply_to, .. } => Some(reply_to.clone()),
        _ => None,
    };
    Exchange { session, purpose, post }.step(plan, false)
}

impl Exchange {
    fn step(self, plan: Plan, was_preparation: bool) -> Step {
        match plan {
            Ok(Next::Call { draft, is_preparation, then }) => match draft.build() {
                Ok(http) => {
                    let request = Request { http, token: self.session.token.clone() };
                    Step::Call(request, Pending { exchange: self, is_preparation, then })
                }
                Err(fault) => self.step(Err(fault), false),
            },
            Ok(Next::Read(attachment)) => Step::Read(LocalFile { exchange: self, attachment }),
            Ok(Next::Done(message)) => self.done(Outcome::Ok { message }, None),
            Err(Fault { outcome, reason }) => {
                let outcome = match outcome {
                    Outcome::Unknown if was_preparation => Outcome::NotSent,
                    // An attachment cannot be cut again.
                    Outcome::TooLong if self.purpose == Purpose::Media => Outcome::Rejected,
                    outcome => outcome,
                };
                let mut reason = self.session.token.hide_in(&reason).replace(char::is_control, " ");
                reason.truncate(reason.floor_char_boundary(MAX_REASON_BYTES));
                self.done(outcome, Some(reason))
            }
        }
    }

    fn done(self, mut outcome: Outcome, reason: Option<String>) -> Step {
        if let Some(reply_to) = self.post {
            outcome = self.session.after_post(reply_to, outcome);
        }
        Step::Done { outcome, reason }
    }
}
