//! What a turn is told.

use alloc::string::String;
use alloc::vec::Vec;

use crate::Op;

/// Something that happened in the model's run, or the answer to an [`Action`](crate::Action).
///
/// A turn takes `Event<&str>`. The owned form can cross a channel or be read from JSON, and lends
/// itself with [`as_ref`](Self::as_ref).
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "type", rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum Event<S = String> {
    /// More of the answer.
    TextDelta {
        /// What is new.
        text: S,
    },
    /// The current assistant message so far. It may extend or replace what was streamed.
    TextSnapshot {
        /// All of it.
        text: S,
    },
    /// A run of text ends. More may follow in the same assistant message.
    TextEnd,
    /// An assistant message ends. More may follow in the same turn.
    MessageEnd,
    /// More of the model's reasoning. It is shown only where the turn asks for it.
    ReasoningDelta {
        /// What is new.
        text: S,
    },
    /// A tool call starts or ends.
    Tool(Tool<S>),
    /// An attachment from the host or a tool. It is trusted.
    Media {
        /// A URL or a local path.
        url: S,
        /// It is a voice note.
        #[cfg_attr(feature = "serde", serde(default))]
        voice: bool,
    },
    /// A message of its own, beside the answer.
    Notice {
        /// Markdown.
        text: S,
        /// Why it is sent.
        kind: NoticeKind,
    },
    /// The run is over.
    Finish(Finish<S>),
    /// Nothing new goes out. Answer text in the chat stays, status drafts go, and streams close.
    Abort,
    /// The answer to an action. A late or repeated one is harmless.
    Outcome {
        /// The action's `op`.
        op: Op,
        /// How it went.
        #[cfg_attr(feature = "serde", serde(flatten))]
        result: Outcome<S>,
    },
    /// Time has passed. Polling does as much.
    Tick,
}

/// The state of one tool call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Tool<S = String> {
    /// The same in every event of this call.
    pub id: S,
    /// What the tool is called.
    pub name: S,
    /// How far it has come.
    pub state: ToolState,
    /// A few words on what it is doing, for the reader.
    pub detail: Option<S>,
    /// The command that it runs. It may hold secrets, so it is hidden unless the settings say
    /// otherwise.
    pub command: Option<S>,
}

/// How far a tool call has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum ToolState {
    /// It has begun, so the text before it is complete.
    #[default]
    Started,
    /// It has succeeded.
    Done,
    /// It has failed.
    Failed,
}

/// Why a notice is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum NoticeKind {
    /// It tells what a tool did. It is left out where a preview shows tool progress.
    ToolSummary,
    /// It asks the reader for a decision, and always goes out.
    Approval,
}

/// How a run ended. The default says that the streamed text stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Finish<S = String> {
    /// The last assistant message, completed. Only what it adds or changes is sent.
    pub text: Option<S>,
    /// Trusted attachments. Those that have gone out already are skipped.
    #[cfg_attr(feature = "serde", serde(default = "Vec::new"))]
    pub media: Vec<S>,
    /// What went wrong. It follows the answer as a message of its own.
    pub error: Option<S>,
    /// The message that the answer replies to, in place of any reply tag.
    pub reply_to: Option<S>,
}

/// How an operation went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "result", rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum Outcome<S = String> {
    /// It is done. "Not modified" counts.
    Ok {
        /// The id of the message, if the operation made one.
        message: Option<S>,
    },
    /// It is not done, and the platform wants a pause.
    RateLimited {
        /// How long, if the platform said.
        retry_after_ms: Option<u64>,
    },
    /// It is surely not done, and worth another try.
    NotSent,
    /// It may have been done, as after a time-out or a reset.
    Unknown,
    /// The message is deleted, or the stream closed.
    Gone,
    /// The text was refused for its length.
    TooLong,
    /// The text was refused for its markup.
    BadMarkup,
    /// This operation will never work.
    Rejected,
    /// Nothing will work in this chat.
    Fatal,
    /// The reader pressed stop.
    Stopped,
}

impl<S: AsRef<str>> Event<S> {
    /// The same event with borrowed text.
    pub fn as_ref(&self) -> Event<&str> {
        self.map(S::as_ref)
    }

    /// The same event with text of its own.
    pub fn into_owned(self) -> Event {
        self.map(|text| text.as_ref().into())
    }

    fn map<'a, T>(&'a self, to: impl Fn(&'a S) -> T + Copy) -> Event<T> {
        let maybe = |text: &'a Option<S>| text.as_ref().map(to);
        match self {
            Self::TextDelta { text } => Event::TextDelta { text: to(text) },
            Self::TextSnapshot { text } => Event::TextSnapshot { text: to(text) },
            Self::TextEnd => Event::TextEnd,
            Self::MessageEnd => Event::MessageEnd,
            Self::ReasoningDelta { text } => Event::ReasoningDelta { text: to(text) },
            Self::Tool(Tool { id, name, state, detail, command }) => Event::Tool(Tool {
                id: to(id),
                name: to(name),
                state: *state,
                detail: maybe(detail),
                command: maybe(command),
            }),
            Self::Media { url, voice } => Event::Media { url: to(url), voice: *voice },
            Self::Notice { text, kind } => Event::Notice { text: to(text), kind: *kind },
            Self::Finish(Finish { text, media, error, reply_to }) => Event::Finish(Finish {
                text: maybe(text),
                media: media.iter().map(to).collect(),
                error: maybe(error),
                reply_to: maybe(reply_to),
            }),
            Self::Abort => Event::Abort,
            Self::Outcome { op, result } => {
                let result = match *result {
                    Outcome::Ok { ref message } => Outcome::Ok { message: maybe(message) },
                    Outcome::RateLimited { retry_after_ms } => {
                        Outcome::RateLimited { retry_after_ms }
                    }
                    Outcome::NotSent => Outcome::NotSent,
                    Outcome::Unknown => Outcome::Unknown,
                    Outcome::Gone => Outcome::Gone,
                    Outcome::TooLong => Outcome::TooLong,
                    Outcome::BadMarkup => Outcome::BadMarkup,
                    Outcome::Rejected => Outcome::Rejected,
                    Outcome::Fatal => Outcome::Fatal,
                    Outcome::Stopped => Outcome::Stopped,
                };
                Event::Outcome { op: *op, result }
            }
            Self::Tick => Event::Tick,
        }
    }
}
