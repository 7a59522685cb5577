//! A message in a platform's own form.

use std::string::String;
use std::vec::Vec;

/// A message in a platform's own form.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rendered {
    /// What the platform receives and counts. It is bare text where `entities` or `html` hold the
    /// formatting, and otherwise marked up.
    pub text: String,
    /// The formatting of `text` for Telegram and Signal, by offset and with the outer one first.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub entities: Vec<Entity>,
    /// The same message for Telegram's HTML mode, or as Matrix's `formatted_body`.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub html: Option<String>,
}

/// A formatted range of a text. It serialises as Telegram's `MessageEntity`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Entity {
    /// How the range is shown.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub kind: EntityKind,
    /// Where it starts, in UTF-16 code units.
    pub offset: usize,
    /// How long it is, in UTF-16 code units. It is never zero.
    pub length: usize,
}

/// How a range is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "type", rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum EntityKind {
    /// Strong emphasis, or a heading.
    Bold,
    /// Emphasis.
    Italic,
    /// Struck-out text.
    Strikethrough,
    /// Inline code. On Signal it is `MONOSPACE`.
    Code,
    /// A code block. On Signal it is `MONOSPACE`.
    Pre {
        /// What to highlight it as.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        language: Option<String>,
    },
    /// A link with a label. Signal has none.
    TextLink {
        /// Where it leads.
        url: String,
    },
    /// A quote. Signal has none.
    Blockquote,
}
