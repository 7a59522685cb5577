//! A channel as data. No machine asks for a platform's name; they all read these fields.

mod budgets;
mod channels;
mod markup;

use alloc::string::String;

pub use self::budgets::{Budgets, Rate};
pub use self::markup::{Dialect, Tables};
use crate::{PreviewMode, ReplyToMode, Unit};

/// What a platform takes and what it can do. Write one to add a platform.
///
/// ```
/// use chatflume::{Profile, Unit};
///
/// let sms = Profile { max_messages: Some(10), ..Profile::new("sms", 1500, Unit::Utf16) };
/// assert!(sms.preview.is_none());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Profile {
    /// Turns share a bot's budgets if they have the same name here, and the same account.
    pub name: String,
    /// What every length in the profile and the settings is counted in.
    pub unit: Unit,
    /// The longest message that the platform takes. Settings are clamped to it.
    pub max_len: usize,
    /// The default for [`Settings::text_limit`](crate::Settings::text_limit).
    pub text_limit: usize,
    /// The default for [`Settings::max_lines`](crate::Settings::max_lines).
    pub max_lines: usize,
    /// The default for [`CoalesceSettings::min_chars`](crate::CoalesceSettings::min_chars).
    pub coalesce_min: Option<usize>,
    /// The default for [`Settings::reply_to_mode`](crate::Settings::reply_to_mode).
    pub reply_to_mode: ReplyToMode,
    /// The form in which it takes formatted text.
    pub dialect: Dialect,
    /// The default for [`Settings::tables`](crate::Settings::tables).
    pub tables: Tables,
    /// How long the platform remembers a send's key, if it takes one.
    pub idempotency_ms: Option<u64>,
    /// How often "typing" must be said again, if the platform shows it.
    pub typing_ms: Option<u64>,
    /// "Typing" shows only in a thread.
    pub typing_needs_thread: bool,
    /// The rates that it allows.
    pub budgets: Budgets,
    /// How many messages it takes in one reply, if there is a cap. Nothing is streamed then, so
    /// that each can be full.
    pub max_messages: Option<u32>,
    /// How a live preview works, if there can be one.
    pub preview: Option<PreviewProfile>,
}

impl Profile {
    /// A platform that can only post messages, of at most `max_len`.
    pub fn new(name: &str, max_len: usize, unit: Unit) -> Self {
        Self {
            name: name.into(),
            unit,
            max_len,
            text_limit: max_len.min(4000),
            max_lines: 0,
            coalesce_min: None,
            reply_to_mode: ReplyToMode::All,
            dialect: Dialect::Plain,
            tables: Tables::Code,
            idempotency_ms: None,
            typing_ms: None,
            typing_needs_thread: false,
            budgets: Budgets::default(),
            max_messages: None,
            preview: None,
        }
    }
}

/// How a platform keeps a message up to date. The default is plain edits, once a second.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct PreviewProfile {
    /// The default for [`PreviewSettings::mode`](crate::PreviewSettings::mode).
    pub mode: PreviewMode,
    /// The default for [`Settings::preview_first`](crate::Settings::preview_first).
    pub displaces_blocks: bool,
    /// The pause between one frame's outcome and the next frame.
    pub interval_ms: u64,
    /// The same in a group.
    pub group_interval_ms: u64,
    /// The first post notifies the reader, so it waits a moment for this many characters.
    pub first_chars: usize,
    /// How often one message can be edited, if there is a cap. The last edit is kept for the final
    /// text.
    pub max_edits: Option<u32>,
    /// The platform's own kind of stream, if it has one.
    pub stream: Option<StreamProfile>,
    /// A draft is marked as one, so it needs a last edit even if its text is complete.
    pub marks_drafts: bool,
    /// In `progress` mode, the status draft is edited into the answer. Otherwise the answer is a
    /// new message.
    pub reuses_status: bool,
    /// A final that brings attachments is sent anew, and its preview removed.
    pub resends_with_media: bool,
    /// A turn that replies to a selected quote has no preview.
    pub yields_to_quote: bool,
    /// Reasoning has a preview of its own, and does not share the answer's.
    pub separates_reasoning: bool,
    /// The draft says that the model is thinking, even where the reasoning is hidden.
    pub shows_thinking: bool,
    /// With previews and blocks both off, tool summaries are left out too.
    pub off_is_quiet: bool,
}

impl Default for PreviewProfile {
    fn default() -> Self {
        Self {
            mode: PreviewMode::Partial,
            displaces_blocks: false,
            interval_ms: 1000,
            group_interval_ms: 1000,
            first_chars: 30,
            max_edits: None,
            stream: None,
            marks_drafts: false,
            reuses_status: true,
            resends_with_media: false,
            yields_to_quote: false,
            separates_reasoning: false,
            shows_thinking: false,
            off_is_quiet: false,
        }
    }
}

/// A platform's own kind of stream, which can add text and cannot take it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct StreamProfile {
    /// Each call carries the whole text and a sequence number.
    pub cumulative: bool,
    /// It can show a status until the text starts, so it serves `progress` mode too.
    pub has_status: bool,
    /// It works only in a thread.
    pub needs_thread: bool,
    /// It works only in a chat with one person.
    pub needs_direct: bool,
    /// A preview starts as a stream or not at all, and `block` mode means block streaming.
    pub is_only_preview: bool,
}
