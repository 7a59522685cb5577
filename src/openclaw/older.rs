//! What the older keys of a channel or an account mean. Reading and migrating both ask here.

use std::format;
use std::string::String;
use std::vec::Vec;

use serde_json::Value;

use super::schema::{self, CHUNK, CHUNK_MODE, COALESCE, Kind};
use super::tree::{Node, Object};
use super::{ConfigError, Place};

/// All but `streaming`, which is an older key only while it is not an object.
pub(super) const NAMES: [&str; 6] = [
    "streamMode",
    "nativeStreaming",
    "chunkMode",
    "blockStreaming",
    "blockStreamingCoalesce",
    "draftChunk",
];

/// An older key, and one thing that it stands for. A boolean `streaming` on Slack stands for two.
#[derive(Debug)]
pub(super) struct Older<'a> {
    pub node: &'a Node,
    pub place: Place,
    /// The current key, from the channel or account down.
    pub new: &'static str,
    pub kind: Kind,
    pub meaning: Meaning,
}

#[derive(Debug)]
pub(super) enum Meaning {
    /// The current key takes the value as it is written.
    Same,
    Becomes(Value),
    /// It is ignored, for this reason.
    Nothing(String),
}

/// The older keys among `members`. Of two for the same current key, the one that wins is first.
pub(super) fn find<'a>(
    channel: &str,
    parent: &Place,
    members: &'a Object,
) -> Result<Vec<Older<'a>>, ConfigError> {
    let get = |old: &str| {
        let node = members.get(old).filter(|node| !node.is_null())?;
        Some((node, node.place(parent, old)))
    };
    let mut found = Vec::new();
    let mut add =
        |key: Option<(&'a Node, Place)>, new, kind, meaning: &dyn Fn(&Value) -> Meaning| {
            if let Some((node, place)) = key {
                found.push(Older { node, place, new, kind, meaning: meaning(node.scalar()) });
            }
        };
    let same = |_: &Value| Meaning::Same;
    let boolean = get("streaming").filter(|(node, _)| node.scalar().is_boolean());
    let string = get("streaming").filter(|(node, _)| node.scalar().is_string());

    const MODE: &str = "streaming.mode";
    add(string, MODE, Kind::Mode, &|value| mode(channel, value));
    add(get("streamMode"), MODE, Kind::Mode, &|value| stream_mode(channel, value));
    add(boolean.clone(), MODE, Kind::Mode, &|value| {
        Meaning::Becomes(if value == true { "partial" } else { "off" }.into())
    });

    const NATIVE: &str = "streaming.nativeTransport";
    add(get("nativeStreaming"), NATIVE, Kind::Switch, &same);
    add(boolean.filter(|_| channel == "slack"), NATIVE, Kind::Switch, &same);

    let (blocks, word) = (get("blockStreaming"), |value: &_| schema::word(&["on", "off"], value));
    if let Some((node, place)) = &blocks
        && !node.scalar().is_boolean()
        && word(node.scalar()).is_none()
    {
        return Err(place.error("must be true, false, \"on\" or \"off\""));
    }
    add(blocks, "streaming.block.enabled", Kind::Switch, &|value| {
        word(value).map_or(Meaning::Same, |word| Meaning::Becomes((word == "on").into()))
    });
    add(get("blockStreamingCoalesce"), "streaming.block.coalesce", COALESCE, &same);
    add(get("chunkMode"), "streaming.chunkMode", CHUNK_MODE, &same);
    add(get("draftChunk"), "streaming.preview.chunk", CHUNK, &same);
    Ok(found)
}

fn mode(channel: &str, value: &Value) -> Meaning {
    let modes = schema::modes(channel);
    match schema::word(modes, value) {
        Some(mode) if value == mode => Meaning::Same,
        Some(mode) => Meaning::Becomes(mode.into()),
        None => Meaning::Nothing(format!("it is not {}", schema::one_of(modes))),
    }
}

fn stream_mode(channel: &str, value: &Value) -> Meaning {
    const SLACK: [&str; 3] = ["replace", "append", "status_final"];
    match (channel, schema::word(&SLACK, value)) {
        ("matrix", _) => Meaning::Nothing("Matrix takes its mode only from `streaming`".into()),
        ("slack", Some("replace")) => Meaning::Becomes("partial".into()),
        ("slack", Some("append")) => Meaning::Becomes("block".into()),
        ("slack", Some(_)) => Meaning::Becomes("progress".into()),
        ("slack", None) => Meaning::Nothing(format!("it is not {}", schema::one_of(&SLACK))),
        _ => mode(channel, value),
    }
}
