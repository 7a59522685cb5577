//! What is said about a config, and where in it.

use std::fmt::{self, Display, Formatter};
use std::string::String;
use std::sync::Arc;

/// A spot in the text of a config.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The [name](super::File::name) of the file, if it has one.
    pub file: Option<Arc<str>>,
    /// The first is 1.
    pub line: u32,
    /// In characters. The first is 1.
    pub column: u32,
    /// How many keys of the file come before, which is how an edit finds this one again.
    pub(super) keys_before: u32,
}

/// A key of a config.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// Its path as written, such as `channels.slack.streaming.mode`. Empty for the config as a
    /// whole.
    pub key: String,
    /// Where it stands, if the config was text.
    pub position: Option<Position>,
}

/// Why a config cannot be used. It quotes no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}{message}")]
#[non_exhaustive]
pub struct ConfigError {
    /// What is at fault.
    pub place: Place,
    /// The cause and the mend, worded to follow the key.
    pub message: String,
}

/// Something in a valid config that its owner would want to know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of thing.
    pub kind: FindingKind,
    /// The key that it is about.
    pub place: Place,
    /// The cause and the mend, worded to follow the key.
    pub message: String,
}

/// The sorts of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FindingKind {
    /// A key of ours stands where it is not read, such as `blockStreamingDefault` at the root.
    Misplaced,
    /// A key is nearly one of ours, or is a stranger in an object that holds only ours.
    UnknownKey,
    /// A key or an id is given twice, and only one counts.
    Repeated,
    /// `blockStreamingDefault` is `on`, and a channel lacks the switch that it needs as well.
    MissingSwitch,
    /// `mode: "block"` is a preview, and may have been meant as block streaming.
    PreviewNotBlocks,
    /// A preview is asked of a channel that has none.
    NoPreview,
    /// A layer is switched on, and the other delivers every turn.
    Displaced,
    /// A pause between blocks is set, and no blocks are posted.
    DelayWithoutBlocks,
    /// A number is out of bounds, and the nearest that works is used.
    Clamped,
    /// A key does nothing for some other reason.
    NoEffect,
    /// `${NAME}` has no value, and stays as it is written.
    UnsetVariable,
    /// An older key. It works, and [`migrate`](super::migrate) rewrites it.
    OlderKey,
}

impl Place {
    pub(super) fn error(&self, message: impl Into<String>) -> ConfigError {
        ConfigError { place: self.clone(), message: message.into() }
    }

    pub(super) fn finding(&self, kind: FindingKind, message: impl Into<String>) -> Finding {
        Finding { kind, place: self.clone(), message: message.into() }
    }
}

/// `file:3:14`, or `line 3, column 14`.
impl Display for Position {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file}:{}:{}", self.line, self.column),
            None => write!(f, "line {}, column {}", self.line, self.column),
        }
    }
}

/// The start of a message: the position and the key, each followed by a space.
impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.position.iter().try_for_each(|position| write!(f, "{position}: "))?;
        if self.key.is_empty() { Ok(()) } else { write!(f, "`{}` ", self.key) }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.place, self.message)
    }
}
