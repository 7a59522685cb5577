//! What a message may hold, and where a cut is welcome.

use alloc::sync::Arc;
use core::num::NonZeroUsize;

use crate::error::{SettingsError, at_least};
use crate::{Measure, Unit};

/// The least break that is good enough. A better one always is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum BreakPreference {
    /// A blank line.
    #[default]
    Paragraph,
    /// The end of a line.
    Newline,
    /// The end of a sentence.
    Sentence,
}

impl BreakPreference {
    /// What goes between two blocks that have no separator of their own.
    pub fn joiner(self) -> &'static str {
        match self {
            Self::Paragraph => "\n\n",
            Self::Newline => "\n",
            Self::Sentence => " ",
        }
    }
}

/// What makes a message end before it is full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum ChunkMode {
    /// Nothing: only length causes a cut.
    #[default]
    Length,
    /// Every blank line, so that each paragraph is a message. A heading stays with what follows it.
    Newline,
}

/// The limits of one message, and how to choose among the cuts that keep them.
#[derive(Clone, Debug)]
pub struct SplitOptions {
    pub(crate) max: usize,
    pub(crate) unit: Unit,
    pub(crate) max_lines: Option<NonZeroUsize>,
    pub(crate) preference: BreakPreference,
    pub(crate) mode: ChunkMode,
    pub(crate) measure: Option<Arc<dyn Measure>>,
}

impl SplitOptions {
    /// Messages of at most `max` in `unit`, repairs included.
    ///
    /// # Errors
    ///
    /// If `max` is too small to hold every character.
    pub fn new(max: usize, unit: Unit) -> Result<Self, SettingsError> {
        at_least(("max", max as u64), unit.widest() as u64)?;
        Ok(Self {
            max,
            unit,
            max_lines: None,
            preference: BreakPreference::default(),
            mode: ChunkMode::default(),
            measure: None,
        })
    }

    /// Also cuts messages taller than `lines`, where that breaks nothing. Zero means no cap.
    #[must_use]
    pub fn max_lines(self, lines: usize) -> Self {
        Self { max_lines: NonZeroUsize::new(lines), ..self }
    }

    /// Sets the least break that is good enough.
    #[must_use]
    pub fn preference(self, preference: BreakPreference) -> Self {
        Self { preference, ..self }
    }

    /// Sets what makes a message end before it is full.
    #[must_use]
    pub fn mode(self, mode: ChunkMode) -> Self {
        Self { mode, ..self }
    }

    /// Holds each message to the limit as `measure` counts it, too.
    #[must_use]
    pub fn measure(self, measure: Arc<dyn Measure>) -> Self {
        Self { measure: Some(measure), ..self }
    }

    /// The same options with a limit of at most `max`.
    pub(crate) fn capped(&self, max: usize) -> Self {
        Self { max: max.clamp(self.unit.widest(), self.max), ..self.clone() }
    }

    /// The size of `text`, to compare with `max`.
    pub(crate) fn size(&self, text: &str) -> usize {
        self.unit.count(text).max(self.measure.as_ref().map_or(0, |measure| measure.size(text)))
    }

    pub(crate) fn is_too_tall(&self, text: &str) -> bool {
        self.max_lines
            .is_some_and(|max| memchr::memchr_iter(b'\n', text.as_bytes()).count() >= max.get())
    }

    pub(crate) fn fits(&self, text: &str) -> bool {
        !self.is_too_tall(text) && self.size(text) <= self.max
    }
}
