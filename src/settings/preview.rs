//! The settings of live previews.

use alloc::string::String;
use alloc::vec::Vec;

use crate::error::{SettingsError, at_least};
use crate::{BreakPreference, ChunkSettings, Profile};

/// How a draft is kept up to date while the model works.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub struct PreviewSettings {
    /// What the draft shows. The default is the profile's.
    pub mode: PreviewMode,
    /// Uses the platform's own stream where it can. On by default.
    pub native: bool,
    /// The size of a step in `block` mode: 200 to 800 by default.
    pub chunk: ChunkSettings,
    /// Drafts notify nobody. Matrix posts them as notices.
    pub quiet: bool,
    /// The answer arrives as a new message, which notifies, and its quiet draft is removed.
    pub fresh_final: bool,
    /// Shows a line for each tool call. On by default.
    pub tool_progress: bool,
    /// What such a line tells of a command.
    pub command_text: CommandText,
    /// The first line of a status: one of these, drawn for each turn. Without any, it has no such
    /// line. `None` means "Working…" in `progress` mode, and no line in the others.
    pub labels: Option<Vec<String>>,
    /// How many of the latest tool lines a status shows: 8 by default.
    pub max_lines: usize,
    /// The longest tool line, in characters: 120 by default.
    pub max_line_chars: usize,
}

/// What a preview shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum PreviewMode {
    /// There is no preview.
    Off,
    /// The latest text.
    Partial,
    /// The text, a chunk at a time. This is not block streaming.
    Block,
    /// A status during the work, and then the answer.
    Progress,
}

/// What a tool's line tells of the command that it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum CommandText {
    /// Only the tool's name, since a command can hold secrets.
    #[default]
    Status,
    /// The command itself.
    Raw,
}

impl PreviewSettings {
    pub(super) fn new(profile: &Profile) -> Self {
        Self {
            mode: profile.preview.as_ref().map_or(PreviewMode::Off, |preview| preview.mode),
            native: true,
            chunk: ChunkSettings {
                min_chars: 200,
                max_chars: 800,
                break_preference: BreakPreference::Paragraph,
            },
            quiet: false,
            fresh_final: false,
            tool_progress: true,
            command_text: CommandText::Status,
            labels: None,
            max_lines: 8,
            max_line_chars: 120,
        }
    }

    pub(super) fn check(&self, widest: u64) -> Result<(), SettingsError> {
        self.chunk.check(["preview.chunk.min_chars", "preview.chunk.max_chars"], widest)?;
        at_least(("preview.max_lines", self.max_lines as u64), 1)?;
        at_least(("preview.max_line_chars", self.max_line_chars as u64), 1)
    }
}
