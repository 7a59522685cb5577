//! The keys that are ours, and the values that each can have.

use std::format;
use std::string::String;
use std::vec::Vec;

use serde_json::Value;

use self::Kind::{Group, Label, Labels, Millis, Mode, Size, Switch, Unsupported, Word};
use super::tree::{Data, Node};

pub(super) type Keys = &'static [(&'static str, Kind)];

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Switch,
    /// A whole number above zero.
    Size,
    /// A whole number.
    Millis,
    Word(&'static [&'static str]),
    /// One of the channel's [`modes`].
    Mode,
    Label,
    Labels,
    /// An object that holds only these keys.
    Group(Keys),
    /// OpenClaw has it, and nothing here answers to it.
    Unsupported,
}

pub(super) const CHUNK: Kind = Group(&[
    ("minChars", Size),
    ("maxChars", Size),
    ("breakPreference", Word(&["paragraph", "newline", "sentence"])),
]);
pub(super) const COALESCE: Kind =
    Group(&[("minChars", Size), ("maxChars", Size), ("idleMs", Millis)]);
pub(super) const CHUNK_MODE: Kind = Word(&["length", "newline"]);
const COMMAND_TEXT: Kind = Word(&["status", "raw"]);
const DELAY: Keys =
    &[("mode", Word(&["off", "natural", "custom"])), ("minMs", Millis), ("maxMs", Millis)];

/// Under `agents.defaults` and each agent.
pub(super) const AGENT: Keys = &[
    ("blockStreamingDefault", Word(&["on", "off"])),
    ("blockStreamingBreak", Word(&["text_end", "message_end"])),
    ("blockStreamingChunk", CHUNK),
    ("blockStreamingCoalesce", COALESCE),
    ("humanDelay", Group(DELAY)),
];

/// Under each channel and each of its accounts.
pub(super) const CHANNEL: Keys = &[
    ("textChunkLimit", Size),
    ("maxLinesPerMessage", Size),
    ("replyToMode", Word(&["off", "first", "all", "batched"])),
    ("markdown", Group(&[("tables", Word(&["off", "bullets", "code", "block"]))])),
    ("retry", Group(RETRY)),
    ("streaming", Group(STREAMING)),
];

const RETRY: Keys =
    &[("attempts", Size), ("minDelayMs", Millis), ("maxDelayMs", Millis), ("jitter", Unsupported)];

const STREAMING: Keys = &[
    ("mode", Mode),
    ("chunkMode", CHUNK_MODE),
    ("nativeTransport", Switch),
    ("block", Group(&[("enabled", Switch), ("coalesce", COALESCE)])),
    (
        "preview",
        Group(&[("chunk", CHUNK), ("toolProgress", Switch), ("commandText", COMMAND_TEXT)]),
    ),
    ("progress", Group(PROGRESS)),
];

const PROGRESS: Keys = &[
    ("toolProgress", Switch),
    ("commandText", COMMAND_TEXT),
    ("label", Label),
    ("labels", Labels),
    ("maxLines", Size),
    ("maxLineChars", Size),
    ("render", Unsupported),
    ("commentary", Unsupported),
    ("narration", Unsupported),
    ("style", Unsupported),
    ("nativeTaskCards", Unsupported),
];

pub(super) fn modes(channel: &str) -> &'static [&'static str] {
    const MODES: [&str; 5] = ["off", "partial", "block", "progress", "quiet"];
    if channel == "matrix" { &MODES } else { &MODES[..4] }
}

pub(super) fn names(keys: Keys) -> impl Iterator<Item = &'static str> + Clone {
    keys.iter().map(|(name, _)| *name)
}

/// The one of `words` that `value` is, whatever its letter case and padding.
pub(super) fn word(words: &[&'static str], value: &Value) -> Option<&'static str> {
    let text = value.as_str()?.trim();
    words.iter().copied().find(|word| word.eq_ignore_ascii_case(text))
}

pub(super) fn one_of(words: &[&str]) -> String {
    format!("one of \"{}\"", words.join("\", \""))
}

/// The one of `names` that `key` is likely a slip for: one edit away, or two from a long name.
pub(super) fn likely(key: &str, names: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let key = key.trim().replace(['_', '-'], "").to_ascii_lowercase();
    let near = names.filter(|name| name.len().abs_diff(key.len()) <= 2).filter_map(|name| {
        let distance = strsim::osa_distance(&key, &name.to_ascii_lowercase());
        (distance <= if name.len() < 7 { 1 } else { 2 }).then_some((distance, name))
    });
    near.min().map(|(_, name)| name)
}

impl Kind {
    /// The value of `node` in its standard spelling, or else what it must be. A group's is null.
    pub fn value(self, channel: &str, node: &Node) -> Result<Value, String> {
        let scalar = node.scalar();
        let number = |least: u8| {
            let number =
                scalar.as_f64().filter(|number| number.fract() == 0.0 && *number >= least.into());
            // The cast saturates, so that a number means the same on a 32-bit target.
            let number = number.map(|number| Value::from(number as u32));
            number.ok_or_else(|| format!("a whole number, {least} or more, without quotes"))
        };
        match (self, &node.data) {
            (Size, _) => number(1),
            (Millis, _) => number(0),
            (Word(words), _) => word(words, scalar).map(Value::from).ok_or_else(|| one_of(words)),
            (Mode, _) => Word(modes(channel)).value(channel, node),
            (Switch, Data::Scalar(Value::Bool(_))) => Ok(scalar.clone()),
            (Switch, _) => Err("true or false, without quotes".into()),
            (Label, Data::Scalar(Value::String(_) | Value::Bool(false))) => {
                Ok(word(&["auto"], scalar).map_or_else(|| scalar.clone(), Value::from))
            }
            (Label, _) => Err("a text, \"auto\" or false".into()),
            (Labels, Data::List(items)) if items.iter().all(|item| item.scalar().is_string()) => {
                Ok(items.iter().map(|item| item.scalar().clone()).collect())
            }
            (Labels, _) => Err("a list of texts".into()),
            (Group(_), Data::Object(_)) | (Unsupported, _) => Ok(Value::Null),
            (Group(keys), _) => {
                Err(format!("an object with any of {}", Vec::from_iter(names(keys)).join(", ")))
            }
        }
    }
}
