//! The settings of block streaming.

use crate::error::{SettingsError, at_least, in_order};
use crate::{BreakPreference, Profile, SplitOptions};

/// How finished blocks are posted while the model writes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub struct BlockSettings {
    /// Off by default.
    pub enabled: bool,
    /// How soon blocks are cut.
    pub break_at: BlockBreak,
    /// Their size: 800 to 1200 by default.
    pub chunk: ChunkSettings,
    /// How they are merged.
    pub coalesce: CoalesceSettings,
    /// The pause between them.
    pub delay: DelaySettings,
}

/// How soon blocks are cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum BlockBreak {
    /// As the text arrives, and at the end of each run of it.
    #[default]
    TextEnd,
    /// When the assistant message ends.
    MessageEnd,
}

/// The size of a block, or of a preview's step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct ChunkSettings {
    /// A cut comes at the first preferred break from here on.
    pub min_chars: usize,
    /// And by here in any case.
    pub max_chars: usize,
    /// Which breaks are preferred.
    pub break_preference: BreakPreference,
}

/// How consecutive blocks are merged into one message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct CoalesceSettings {
    /// A quiet spell ends a message only once it is this long. Without it, the blocks' own least
    /// size counts.
    pub min_chars: Option<usize>,
    /// Blocks are merged up to this size. Without it, up to the channel's limit.
    pub max_chars: Option<usize>,
    /// The length of a quiet spell. Zero means that only a full message or a flush ends one.
    pub idle_ms: u64,
}

/// The bounds of the random pause between blocks. By default there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct DelaySettings {
    /// The shortest pause.
    pub min_ms: u64,
    /// The longest pause.
    pub max_ms: u64,
}

impl DelaySettings {
    /// About the pace of a person.
    pub const NATURAL: Self = Self { min_ms: 800, max_ms: 2500 };
}

impl BlockSettings {
    pub(super) fn new(profile: &Profile) -> Self {
        Self {
            enabled: false,
            break_at: BlockBreak::TextEnd,
            chunk: ChunkSettings {
                min_chars: 800,
                max_chars: 1200,
                break_preference: BreakPreference::Paragraph,
            },
            coalesce: CoalesceSettings {
                min_chars: profile.coalesce_min,
                max_chars: None,
                idle_ms: 1000,
            },
            delay: DelaySettings::default(),
        }
    }

    pub(super) fn check(&self, widest: u64) -> Result<(), SettingsError> {
        self.chunk.check(["blocks.chunk.min_chars", "blocks.chunk.max_chars"], widest)?;
        let CoalesceSettings { min_chars, max_chars, .. } = self.coalesce;
        let max = ("blocks.coalesce.max_chars", max_chars.map_or(u64::MAX, |max| max as u64));
        at_least(max, widest)?;
        in_order(("blocks.coalesce.min_chars", min_chars.unwrap_or(0) as u64), max)?;
        in_order(
            ("blocks.delay.min_ms", self.delay.min_ms),
            ("blocks.delay.max_ms", self.delay.max_ms),
        )
    }
}

impl ChunkSettings {
    pub(super) fn check(
        &self,
        [min, max]: [&'static str; 2],
        widest: u64,
    ) -> Result<(), SettingsError> {
        at_least((max, self.max_chars as u64), widest)?;
        in_order((min, self.min_chars as u64), (max, self.max_chars as u64))
    }

    /// The least size and the options of a chunk, within those of a message.
    pub(crate) fn within(&self, message: &SplitOptions) -> (usize, SplitOptions) {
        let options = message.capped(self.max_chars).preference(self.break_preference);
        (self.min_chars.min(options.max), options)
    }
}
