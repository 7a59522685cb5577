//! A chat that behaves as its profile says.

use std::collections::BTreeMap;
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;

use super::Fault;
use crate::{Action, Measure, Outcome, Profile, Role, StreamText, Time};

/// A message in a [`Chat`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The chat's name for it.
    pub id: String,
    /// What it was sent as. An attachment has no role.
    pub role: Option<Role>,
    /// Markdown, or an attachment's URL.
    pub text: String,
    /// The message that it replies to.
    pub reply_to: Option<String>,
    /// It is a voice note.
    pub voice: bool,
    /// How often it has been edited.
    pub edits: u32,
    /// It was last written as a draft.
    pub is_draft: bool,
    /// If it is a stream that is still open, the last sequence number.
    pub stream: Option<u32>,
    /// What a stream shows until it has text.
    pub status: Option<String>,
}

/// One chat on a platform. It refuses what the platform would, and remembers keys as long as it
/// would.
#[derive(Clone, Debug)]
pub struct Chat {
    profile: Profile,
    measure: Option<Arc<dyn Measure>>,
    messages: Vec<Message>,
    last_id: u64,
    keys: BTreeMap<String, (Time, Outcome)>,
}

impl Chat {
    /// An empty chat. With `measure`, lengths are counted as that renders them.
    pub fn new(profile: Profile, measure: Option<Arc<dyn Measure>>) -> Self {
        Self { profile, measure, messages: Vec::new(), last_id: 0, keys: BTreeMap::new() }
    }

    /// The messages, from the top down.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The text or URL of each.
    pub fn texts(&self) -> Vec<&str> {
        self.messages.iter().map(|message| message.text.as_str()).collect()
    }

    /// Makes a call. Returns what a driver would answer, which for some calls and faults is
    /// nothing.
    pub fn call(&mut self, now: Time, action: &Action, fault: Option<Fault>) -> Option<Outcome> {
        action.op()?;
        let is_reply = matches!(
            action,
            Action::Send { reply_to: Some(_), .. } | Action::SendMedia { reply_to: Some(_), .. }
        );
        let has_markup =
            matches!(action, Action::Send { plain: false, .. } | Action::Edit { plain: false, .. });
        let has_text = !matches!(action, Action::Delete { .. } | Action::SendMedia { .. });
        let is_repeat = matches!(action, Action::Edit { key, .. } if self.keys.contains_key(key));
        match (fault, self.target(action)) {
            (Some(Fault::RateLimit { ms }), _) => {
                return Some(Outcome::RateLimited { retry_after_ms: Some(ms) });
            }
            (Some(Fault::NotSent), _) => return Some(Outcome::NotSent),
            (Some(Fault::LostRequest), _) => return Some(Outcome::Unknown),
            (Some(Fault::TooLong), _) if has_text => return Some(Outcome::TooLong),
            (Some(Fault::BadMarkup), _) if has_markup => return Some(Outcome::BadMarkup),
            (Some(Fault::Rejected), _) => return Some(Outcome::Rejected),
            (Some(Fault::Fatal), _) => return Some(Outcome::Fatal),
            (Some(Fault::Stopped), target) => {
                target.into_iter().for_each(|index| self.messages[index].stream = None);
                return Some(Outcome::Stopped);
            }
            // A repeated request is answered from memory, so nothing would tell the turn of the
            // deletion.
            (Some(Fault::Deleted), Some(index)) if !is_repeat => _ = self.messages.remove(index),
            (Some(Fault::Deleted), None) if is_reply && !is_repeat => return Some(Outcome::Gone),
            (Some(Fault::Expired), Some(index)) => self.messages[index].stream = None,
            _ => {}
        }
        let outcome = self.apply_once(now, action);
        match fault {
            Some(Fault::LostResponse) => Some(Outcome::Unknown),
            Some(Fault::Silence) => None,
            _ => Some(outcome),
        }
    }

    /// The text that `action` would replace or remove.
    pub(super) fn text_at_stake(&self, action: &Action) -> Option<String> {
        let index = self
            .target(action)
            .filter(|_| matches!(action, Action::Edit { .. } | Action::Delete { .. }))?;
        Some(self.messages[index].text.clone())
    }

    fn target(&self, action: &Action) -> Option<usize> {
        let (Action::Edit { message, .. }
        | Action::Delete { message, .. }
        | Action::StreamStatus { message, .. }
        | Action::StreamAppend(StreamText { message, .. })
        | Action::StreamStop(StreamText { message, .. })) = action
        else {
            return None;
        };
        self.messages.iter().rposition(|known| known.id == *message)
    }

    fn apply_once(&mut self, now: Time, action: &Action) -> Outcome {
        let (
            Action::Send { key, .. } | Action::SendMedia { key, .. } | Action::Edit { key, .. },
            Some(window),
        ) = (action, self.profile.idempotency_ms)
        else {
            return self.apply(action).unwrap_or_else(|refusal| refusal);
        };
        if let Some((_, outcome)) = self.keys.get(key).filter(|(at, _)| now - *at < window) {
            return outcome.clone();
        }
        let done = self
            .apply(action)
            .inspect(|outcome| _ = self.keys.insert(key.clone(), (now, outcome.clone())));
        done.unwrap_or_else(|refusal| refusal)
    }

    fn apply(&mut self, action: &Action) -> Result<Outcome, Outcome> {
        let new = match action.clone() {
            Action::Send { role, text, reply_to, .. } => {
                self.accept(&text)?;
                Message {
                    role: Some(role),
                    text,
                    reply_to,
                    is_draft: matches!(role, Role::Preview | Role::Status),
                    ..Message::default()
                }
            }
            Action::SendMedia { url, voice, reply_to, .. } => {
                Message { text: url, voice, reply_to, ..Message::default() }
            }
            Action::StreamStart { text, status, reply_to, .. } => {
                self.profile
                    .preview
                    .as_ref()
                    .and_then(|preview| preview.stream)
                    .ok_or(Outcome::Rejected)?;
                self.accept(status.as_ref().unwrap_or(&text))?;
                Message {
                    role: Some(Role::Preview),
                    text,
                    status,
                    reply_to,
                    stream: Some(1),
                    ..Message::default()
                }
            }
            _ => {
                let index = self.target(action).ok_or(Outcome::Gone)?;
                match self.changed(self.messages[index].clone(), action)? {
                    Some(message) => self.messages[index] = message,
                    None => _ = self.messages.remove(index),
                }
                return Ok(Outcome::Ok { message: None });
            }
        };
        self.last_id += 1;
        self.messages.push(Message { id: self.last_id.to_string(), ..new });
        Ok(Outcome::Ok { message: Some(self.last_id.to_string()) })
    }

    /// What `action` makes of `old`.
    fn changed(&self, old: Message, action: &Action) -> Result<Option<Message>, Outcome> {
        let preview = self.profile.preview.as_ref().ok_or(Outcome::Rejected)?;
        let next_sequence = |given: Option<u32>| match (old.stream, given) {
            (None, _) => Err(Outcome::Gone),
            (Some(last), Some(given)) if given <= last => Err(Outcome::Rejected),
            (Some(last), given) => Ok(Some(given.unwrap_or(last + 1))),
        };
        Ok(Some(match action {
            Action::Edit { .. }
                if old.stream.is_some()
                    || preview.max_edits.is_some_and(|max| old.edits >= max) =>
            {
                return Err(Outcome::Rejected);
            }
            Action::Edit { text, is_final, .. } => {
                self.accept(text)?;
                Message {
                    text: text.clone(),
                    status: None,
                    edits: old.edits + 1,
                    is_draft: !is_final,
                    ..old
                }
            }
            Action::StreamStatus { status, sequence, .. } => {
                Message { stream: next_sequence(*sequence)?, status: Some(status.clone()), ..old }
            }
            Action::StreamAppend(added) | Action::StreamStop(added) => {
                let stream = next_sequence(added.sequence)?
                    .filter(|_| matches!(action, Action::StreamAppend(_)));
                let text = added.full.clone().unwrap_or_else(|| [&*old.text, &added.text].concat());
                if !text.starts_with(&old.text) {
                    return Err(Outcome::Rejected);
                }
                if !text.is_empty() {
                    self.accept(&text)?;
                }
                Message {
                    status: old.status.clone().filter(|_| text.is_empty()),
                    text,
                    stream,
                    ..old
                }
            }
            _ => return Ok(None),
        }))
    }

    fn accept(&self, text: &str) -> Result<(), Outcome> {
        let len = self
            .measure
            .as_ref()
            .map_or_else(|| self.profile.unit.count(text), |measure| measure.size(text));
        match len {
            _ if text.trim().is_empty() => Err(Outcome::Rejected),
            _ if len > self.profile.max_len => Err(Outcome::TooLong),
            _ => Ok(()),
        }
    }
}
