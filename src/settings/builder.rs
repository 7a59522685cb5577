//! Settings in one expression.

use alloc::string::String;
use core::ops::RangeInclusive;

use crate::{
    BlockBreak, BreakPreference, ChunkMode, CommandText, DelaySettings, PreviewMode, Profile,
    ReplyToMode, Settings, SettingsError, Tables,
};

/// Builds [`Settings`], starting from a platform's defaults. Lengths are in the profile's unit.
///
/// ```
/// use chatflume::{Context, Layer, Profile, Settings};
///
/// let settings = Settings::builder(Profile::slack())
///     .blocks()
///     .block_size(300..=900)
///     .natural_delay()
///     .build()?;
/// assert_eq!(settings.layer(&Context::new(1)), Layer::Blocks);
/// # Ok::<(), chatflume::SettingsError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SettingsBuilder(Settings);

impl Settings {
    /// A builder that starts from [`Settings::new`].
    pub fn builder(profile: Profile) -> SettingsBuilder {
        SettingsBuilder(Self::new(profile))
    }
}

impl SettingsBuilder {
    /// The settings.
    ///
    /// # Errors
    ///
    /// As [`Settings::check`].
    pub fn build(self) -> Result<Settings, SettingsError> {
        self.0.check().map(|()| self.0)
    }

    /// Delivers in blocks, even where the platform would prefer its preview.
    pub fn blocks(self) -> Self {
        self.with(|it| (it.blocks.enabled, it.preview_first) = (true, false))
    }

    /// Delivers in a preview. After [`blocks`](Self::blocks), those serve the turns that cannot
    /// have one.
    pub fn preview(self, mode: PreviewMode) -> Self {
        self.with(|it| (it.preview.mode, it.preview_first) = (mode, true))
    }

    /// Sends only the finished answer.
    pub fn final_only(self) -> Self {
        self.with(|it| (it.blocks.enabled, it.preview.mode) = (false, PreviewMode::Off))
    }

    /// The least and the largest size of a block.
    pub fn block_size(self, size: RangeInclusive<usize>) -> Self {
        self.with(|it| (it.blocks.chunk.min_chars, it.blocks.chunk.max_chars) = size.into_inner())
    }

    /// The size at which a quiet spell ends a message of merged blocks, and its largest size.
    pub fn coalesce(self, size: RangeInclusive<usize>) -> Self {
        let sizes = (Some(*size.start()), Some(*size.end()));
        self.with(|it| (it.blocks.coalesce.min_chars, it.blocks.coalesce.max_chars) = sizes)
    }

    /// A random pause between blocks.
    pub fn delay_ms(self, pause: RangeInclusive<u64>) -> Self {
        self.with(|it| (it.blocks.delay.min_ms, it.blocks.delay.max_ms) = pause.into_inner())
    }

    /// Pauses between blocks as a person would: [`DelaySettings::NATURAL`].
    pub fn natural_delay(self) -> Self {
        self.with(|it| it.blocks.delay = DelaySettings::NATURAL)
    }

    /// The least and the largest step of a preview in `block` mode.
    pub fn preview_step(self, size: RangeInclusive<usize>) -> Self {
        self.with(|it| (it.preview.chunk.min_chars, it.preview.chunk.max_chars) = size.into_inner())
    }

    /// Which breaks blocks and a preview's steps prefer.
    pub fn break_preference(self, preference: BreakPreference) -> Self {
        self.with(|it| it.blocks.chunk.break_preference = preference)
            .with(|it| it.preview.chunk.break_preference = preference)
    }

    /// The first line of a status is one of these. With none, it has no such line.
    pub fn labels(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with(|it| it.preview.labels = Some(labels.into_iter().map(Into::into).collect()))
    }

    /// The pause after a first failure, and where its doubling stops.
    pub fn retry_delay_ms(self, pause: RangeInclusive<u64>) -> Self {
        self.with(|it| (it.retry.min_delay_ms, it.retry.max_delay_ms) = pause.into_inner())
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.0);
        self
    }
}

/// A method for each setting that stands alone.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty => $($field:ident).+;)*) => {
        impl SettingsBuilder {
            $($(#[$doc])*
            pub fn $name(self, value: $type) -> Self {
                self.with(|it| it.$($field).+ = value)
            })*
        }
    };
}

setters! {
    /// The hard cap on every message.
    text_limit: usize => text_limit;
    /// A soft cap on the lines of a message. Zero means none.
    max_lines: usize => max_lines;
    /// What makes a message end before it is full.
    chunk_mode: ChunkMode => chunk_mode;
    /// Which messages reply to the one that is being answered.
    reply_to_mode: ReplyToMode => reply_to_mode;
    /// Whether to leave out the text that a tool call follows.
    hide_narration: bool => hide_narration;
    /// Whether `NO_REPLY` beside other text silences the rest of that message.
    strict_silence: bool => strict_silence;
    /// Whether to say that the bot is typing.
    typing: bool => typing;
    /// How rendering shows a table.
    tables: Tables => tables;
    /// Whether the model's text may ping everyone, or a role.
    mass_mentions: bool => mass_mentions;
    /// How soon blocks are cut.
    break_at: BlockBreak => blocks.break_at;
    /// The quiet spell that ends a message of merged blocks.
    coalesce_idle_ms: u64 => blocks.coalesce.idle_ms;
    /// Whether a preview uses the platform's own stream where it can.
    native: bool => preview.native;
    /// Whether drafts notify nobody.
    quiet: bool => preview.quiet;
    /// Whether the answer arrives as a new message, in place of its draft.
    fresh_final: bool => preview.fresh_final;
    /// Whether a preview shows a line for each tool call.
    tool_progress: bool => preview.tool_progress;
    /// What such a line tells of a command.
    command_text: CommandText => preview.command_text;
    /// How many tool lines a status shows.
    status_lines: usize => preview.max_lines;
    /// The longest tool line, in characters.
    status_line_chars: usize => preview.max_line_chars;
    /// How often a part of the answer is tried.
    attempts: u32 => retry.attempts;
    /// How long to wait for an outcome.
    timeout_ms: u64 => retry.timeout_ms;
    /// How long rate limits in a row may add up to.
    max_wait_ms: u64 => retry.max_wait_ms;
    /// Whether a send with an unknown outcome is made once more, at the risk of a repeat.
    resend_unknown: bool => retry.resend_unknown;
}
