//! Whether a config asks for blocks or a preview, and the same in words.

use std::format;
use std::string::String;

use super::levels::{Entry, Stack};
use super::resolve::typed;
use crate::{Context, Layer, PreviewMode, Profile, Settings};

pub(super) const MODE: &str = "streaming.mode";
pub(super) const SWITCH: &str = "streaming.block.enabled";
pub(super) const DEFAULT: &str = "blockStreamingDefault";

/// The key that says whether blocks are on. Only Telegram takes the agent's word for it.
pub(super) fn switch<'a>(stack: &Stack<'a>, profile: &Profile) -> Option<&'a Entry> {
    stack.get(SWITCH).or(stack.get(DEFAULT).filter(|_| profile.name == "telegram"))
}

/// `block` mode means block streaming here, for want of a draft to edit.
pub(super) fn has_only_stream(profile: &Profile) -> bool {
    profile.preview.as_ref().and_then(|it| it.stream).is_some_and(|stream| stream.is_only_preview)
}

/// Sets what [`Settings::layer`] goes by.
pub(super) fn choose(stack: &Stack<'_>, settings: &mut Settings) {
    let Settings { profile, blocks, preview, preview_first, .. } = settings;
    blocks.enabled = switch(stack, profile).is_some_and(|it| it.value == true || it.value == "on");
    let Some(mode) = stack.get(MODE).filter(|_| profile.preview.is_some()) else { return };
    preview.quiet = mode.value == "quiet";
    preview.mode = typed(mode).unwrap_or(PreviewMode::Partial);
    // A mode that is spelt out beats blocks that are only inherited.
    *preview_first |= blocks.enabled && stack.get(SWITCH).is_none();
    if has_only_stream(profile) && mode.value == "block" && stack.value(SWITCH) == false {
        preview.mode = PreviewMode::Off;
    }
}

/// The layer of an ordinary turn, then those of the turns that can differ from it.
pub(super) fn layers(settings: &Settings) -> [(&'static str, Layer); 3] {
    let plain = Context::new(0);
    [
        ("", plain.clone()),
        ("In a group", Context { group: true, ..plain.clone() }),
        ("In reply to a selected quote", Context { quote: true, ..plain }),
    ]
    .map(|(when, context)| (when, settings.layer(&context)))
}

pub(super) fn reason(stack: &Stack<'_>, settings: &Settings) -> String {
    let [(_, layer), others @ ..] = layers(settings);
    let (preview, blocks) = (preview_state(stack, settings), blocks_state(stack, settings));
    let name = &settings.profile.name;
    let has_both = settings.blocks.enabled && settings.preview.mode != PreviewMode::Off;
    let verdict = match layer {
        Layer::Blocks if has_only_stream(&settings.profile) && stack.value(MODE) == "block" => {
            format!("On {name} that mode means block streaming. ")
        }
        Layer::Blocks if has_both && stack.get(SWITCH).is_some() => {
            format!("On {name}, blocks that are switched on displace the preview. ")
        }
        Layer::Blocks if has_both => "An inherited `on` beats a default mode. ".into(),
        Layer::Preview if has_both && stack.get(SWITCH).is_some() => {
            format!("On {name} a preview displaces blocks. ")
        }
        Layer::Preview if has_both => "An explicit mode beats an inherited `on`. ".into(),
        Layer::Final if settings.preview.mode != PreviewMode::Off => {
            format!("A preview on {name} needs the native stream, which is off. ")
        }
        _ => String::new(),
    };
    let mut reason = format!("{preview}. {blocks}. {verdict}So {}.", outcome(layer));
    for (when, other) in others.into_iter().filter(|(_, other)| *other != layer) {
        reason += &format!(" {when} there is no preview, and {}.", outcome(other));
    }
    reason
}

fn outcome(layer: Layer) -> &'static str {
    match layer {
        Layer::Blocks => "blocks deliver the answer",
        Layer::Preview => "a live preview delivers the answer",
        Layer::Final => "only the final answer is sent",
    }
}

fn preview_state(stack: &Stack<'_>, settings: &Settings) -> String {
    let name = &settings.profile.name;
    match stack.get(MODE) {
        _ if settings.profile.preview.is_none() => format!("There are no previews on {name}"),
        Some(Entry { value, place }) => format!("The preview mode is {value}, by `{}`", place.key),
        None => {
            let mode = serde_json::json!(settings.preview.mode);
            format!("The preview mode is {mode}, the default on {name}")
        }
    }
}

fn blocks_state(stack: &Stack<'_>, settings: &Settings) -> String {
    let state = if settings.blocks.enabled { "on" } else { "off" };
    match switch(stack, &settings.profile) {
        Some(entry) => format!("Blocks are {state}, by `{}`", entry.place.key),
        None if stack.value(DEFAULT) == "on" => {
            format!("Blocks are not switched on: `{DEFAULT}` is enough only on telegram")
        }
        None => "Blocks are not switched on".into(),
    }
}
