//! What a turn asks its driver to do.

use alloc::string::String;
use alloc::vec::Vec;

/// Names one try at an operation. Its [`Outcome`](crate::Outcome) must carry the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Op(pub u64);

/// A call to the platform, or the end of the turn.
///
/// An action with an `op` wants an [`Event::Outcome`](crate::Event::Outcome), and the next one
/// waits for it. Every `text` is Markdown. A `key` is the same on each retry of one request, and
/// differs between requests: pass it wherever the platform takes an idempotency key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "type", rename_all = "snake_case")
)]
pub enum Action {
    /// Post a message, and answer with its id.
    Send {
        /// This try.
        op: Op,
        /// This request.
        key: String,
        /// What the message is for.
        role: Role,
        /// What it says.
        text: String,
        /// The message that it replies to.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        reply_to: Option<String>,
        /// It should notify nobody.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "core::ops::Not::not"))]
        silent: bool,
        /// Its markup was refused, so send it without parsing.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "core::ops::Not::not"))]
        plain: bool,
    },
    /// Post an attachment, and answer with its id.
    SendMedia {
        /// This try.
        op: Op,
        /// This request.
        key: String,
        /// A URL or a local path.
        url: String,
        /// It is a voice note.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "core::ops::Not::not"))]
        voice: bool,
        /// The message that it replies to.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        reply_to: Option<String>,
    },
    /// Replace the text of a message.
    Edit {
        /// This try.
        op: Op,
        /// This request.
        key: String,
        /// The message's id.
        message: String,
        /// All of its new text.
        text: String,
        /// The message is no longer a draft.
        #[cfg_attr(feature = "serde", serde(rename = "final"))]
        is_final: bool,
        /// It was sent as `silent`, which some platforms must be told again.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "core::ops::Not::not"))]
        silent: bool,
        /// Its markup was refused, so send it without parsing.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "core::ops::Not::not"))]
        plain: bool,
    },
    /// Remove a message.
    Delete {
        /// This try.
        op: Op,
        /// The message's id.
        message: String,
    },
    /// Open the platform's own kind of stream, and answer with its id.
    StreamStart {
        /// This try.
        op: Op,
        /// The first text. It is empty if there is a status.
        text: String,
        /// What to show until there is text.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        status: Option<String>,
        /// The message that it replies to.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        reply_to: Option<String>,
    },
    /// Add to a stream.
    StreamAppend(StreamText),
    /// Add the last text to a stream, which may be none, and close it.
    StreamStop(StreamText),
    /// Replace the status of a stream that has no text yet.
    StreamStatus {
        /// This try.
        op: Op,
        /// The stream's id.
        message: String,
        /// What to show.
        status: String,
        /// As in [`StreamText`].
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        sequence: Option<u32>,
    },
    /// Show that the bot is typing. It wants no outcome.
    Typing,
    /// The turn is over. This is its last action.
    Done {
        /// How it went.
        report: Report,
    },
}

/// Text for an open stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StreamText {
    /// This try.
    pub op: Op,
    /// The stream's id.
    pub message: String,
    /// Only what is new.
    pub text: String,
    /// All of the text, where the platform wants that.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub full: Option<String>,
    /// The number of this call, where the platform wants that. The start was 1.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub sequence: Option<u32>,
}

impl Action {
    /// What its outcome must carry, if it wants one.
    pub fn op(&self) -> Option<Op> {
        match *self {
            Self::Send { op, .. }
            | Self::SendMedia { op, .. }
            | Self::Edit { op, .. }
            | Self::Delete { op, .. }
            | Self::StreamStart { op, .. }
            | Self::StreamAppend(StreamText { op, .. })
            | Self::StreamStop(StreamText { op, .. })
            | Self::StreamStatus { op, .. } => Some(op),
            Self::Typing | Self::Done { .. } => None,
        }
    }
}

/// What a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Role {
    /// A part of the answer, posted while the model writes.
    Block,
    /// A part of the answer that will be edited as it grows.
    Preview,
    /// Tool progress or reasoning, which will be replaced or removed.
    Status,
    /// A part of the finished answer.
    Final,
    /// A tool summary or a request for approval.
    Notice,
    /// What went wrong in the run.
    Error,
}

/// How a turn went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// All the text and attachments that the turn was given are in the chat.
    pub delivered: bool,
    /// The ids of the messages that stay, from the top down.
    pub messages: Vec<String>,
    /// The text that is not known to be in the chat, that of notices and of an error included.
    pub undelivered: String,
    /// The attachments that are not known to be in the chat.
    pub undelivered_media: Vec<String>,
    /// How many messages may repeat text, as a send with an unknown outcome can.
    pub uncertain: u32,
    /// The ids of drafts and repeats that are still in the chat and should not be.
    pub leftover: Vec<String>,
    /// The answer changed after a part of it was posted, so the chat also holds the old words.
    pub revised: bool,
    /// A reasoning tag was never closed, so the rest of its message stayed hidden.
    pub open_reasoning: bool,
    /// The attachments that the model named and may not send.
    pub refused_media: Vec<String>,
    /// How many bytes of text came after the limit on a reply's size, and were dropped.
    pub refused_bytes: u64,
}
