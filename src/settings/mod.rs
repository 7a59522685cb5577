//! What a bot's owner chooses. [`Context`] holds what differs from one turn to the next.

mod blocks;
mod builder;
mod context;
mod preview;
mod retry;

pub use blocks::{BlockBreak, BlockSettings, ChunkSettings, CoalesceSettings, DelaySettings};
pub use builder::SettingsBuilder;
pub use context::Context;
pub use preview::{CommandText, PreviewMode, PreviewSettings};
pub use retry::RetrySettings;

use crate::error::{SettingsError, at_least};
use crate::{ChunkMode, Profile, SplitOptions, StreamProfile, Tables};

/// How replies are delivered on one channel.
///
/// Every length is in the profile's unit, and one above the channel's limit counts as that limit.
///
/// ```
/// use chatflume::{Profile, Settings};
///
/// let mut settings = Settings::new(Profile::discord());
/// settings.blocks.enabled = true;
/// settings.blocks.chunk.max_chars = 500;
/// assert_eq!(
///     settings.check().unwrap_err().to_string(),
///     "`blocks.chunk.min_chars` (800) is above `blocks.chunk.max_chars` (500); lower the first or raise the second",
/// );
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub struct Settings {
    /// The platform.
    pub profile: Profile,
    /// The hard cap on every message. It is clamped to what the platform takes.
    pub text_limit: usize,
    /// A soft cap on the lines of a message. Zero means none.
    pub max_lines: usize,
    /// What makes a message end before it is full.
    pub chunk_mode: ChunkMode,
    /// Finished blocks, posted while the model writes.
    pub blocks: BlockSettings,
    /// A draft that is kept up to date.
    pub preview: PreviewSettings,
    /// Where a turn could have both, the preview delivers it and the blocks do not.
    pub preview_first: bool,
    /// Which messages reply to the one that is being answered.
    pub reply_to_mode: ReplyToMode,
    /// Leaves out the text that a tool call follows. Blocks then wait for the end of their
    /// segment, and so do the host's attachments.
    pub hide_narration: bool,
    /// `NO_REPLY` beside other text silences the text that has not gone out of that message. By default it
    /// is only removed.
    pub strict_silence: bool,
    /// Says that the bot is typing while it works with nothing to show.
    pub typing: bool,
    /// How rendering shows a table.
    pub tables: Tables,
    /// Rendering and requests let the model's text ping everyone, or a role. Off by default.
    pub mass_mentions: bool,
    /// What to do when a call fails.
    pub retry: RetrySettings,
}

/// Which messages reply to the one that is being answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum ReplyToMode {
    /// Only those that a reply tag or the final asks for.
    Off,
    /// The first.
    First,
    /// All of them.
    All,
    /// The first, if the turn answers a [batch](Context::batched) of messages.
    Batched,
}

/// What delivers the answer of a turn. There is always exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Layer {
    /// Finished blocks, while the model writes.
    Blocks,
    /// A draft that becomes the answer.
    Preview,
    /// Only the finished answer.
    Final,
}

impl Settings {
    /// The defaults for a platform.
    pub fn new(profile: Profile) -> Self {
        Self {
            text_limit: profile.text_limit,
            max_lines: profile.max_lines,
            chunk_mode: ChunkMode::Length,
            blocks: BlockSettings::new(&profile),
            preview: PreviewSettings::new(&profile),
            preview_first: profile.preview.as_ref().is_some_and(|preview| preview.displaces_blocks),
            reply_to_mode: profile.reply_to_mode,
            hide_narration: false,
            strict_silence: false,
            typing: true,
            tables: profile.tables,
            mass_mentions: false,
            retry: RetrySettings::default(),
            profile,
        }
    }

    /// Finds the first setting that cannot work. [`Turn::new`](crate::Turn::new) does the same.
    ///
    /// # Errors
    ///
    /// With the name of that setting, and how to mend it.
    pub fn check(&self) -> Result<(), SettingsError> {
        let widest = self.profile.unit.widest() as u64;
        at_least(("profile.max_len", self.profile.max_len as u64), widest)?;
        at_least(("profile.typing_ms", self.profile.typing_ms.unwrap_or(1)), 1)?;
        at_least(("profile.max_messages", self.profile.max_messages.unwrap_or(1).into()), 1)?;
        self.profile
            .budgets
            .rates()
            .try_for_each(|rate| at_least(("profile.budgets.calls", rate.calls.into()), 1))?;
        at_least(("text_limit", self.text_limit as u64), widest)?;
        self.blocks.check(widest)?;
        self.preview.check(widest)?;
        self.retry.check()
    }

    /// The limits of one message, for [`split`](crate::split) and the other machines.
    ///
    /// # Errors
    ///
    /// As [`check`](Self::check).
    pub fn split_options(&self) -> Result<SplitOptions, SettingsError> {
        self.check()?;
        let options =
            SplitOptions::new(self.text_limit.min(self.profile.max_len), self.profile.unit)?;
        // Where messages are rationed, nothing but length may end one.
        Ok(if self.profile.max_messages.is_some() {
            options
        } else {
            options.max_lines(self.max_lines).mode(self.chunk_mode)
        })
    }

    /// The limits of one message of a turn in `context`.
    pub(crate) fn options_in(&self, context: &Context) -> Result<SplitOptions, SettingsError> {
        Ok(SplitOptions { measure: context.measure.clone(), ..self.split_options()? })
    }

    /// Which layer delivers a turn in `context`.
    pub fn layer(&self, context: &Context) -> Layer {
        let profile = self.profile.preview.as_ref();
        let needs_stream =
            profile.and_then(|preview| preview.stream).is_some_and(|stream| stream.is_only_preview);
        let quotes = context.quote && self.reply_to_mode != ReplyToMode::Off;
        let previews = self.preview.mode != PreviewMode::Off
            && profile.is_some_and(|preview| !(preview.yields_to_quote && quotes))
            && (!needs_stream || self.stream(context).is_some());
        let blocks = self.blocks.enabled || needs_stream && self.preview.mode == PreviewMode::Block;
        match (previews, blocks) {
            _ if self.profile.max_messages.is_some() => Layer::Final,
            (true, false) => Layer::Preview,
            (true, true) if self.preview_first => Layer::Preview,
            (_, true) => Layer::Blocks,
            (false, false) => Layer::Final,
        }
    }

    /// The platform's own stream, if a preview in `context` would use it.
    pub(crate) fn stream(&self, context: &Context) -> Option<StreamProfile> {
        let stream = self.profile.preview.as_ref()?.stream?;
        let serves_mode = self.preview.mode == PreviewMode::Partial
            || self.preview.mode == PreviewMode::Progress && stream.has_status;
        let serves_chat =
            (context.thread || !stream.needs_thread) && !(context.group && stream.needs_direct);
        (self.preview.native && serves_mode && serves_chat).then_some(stream)
    }
}
