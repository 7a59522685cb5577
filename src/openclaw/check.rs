//! Finds the valid keys that do nothing, by resolving the config for whom it names.

use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::string::String;
use std::vec::Vec;

use serde_json::Value;

use super::FindingKind::{
    Clamped, DelayWithoutBlocks, Displaced, MissingSwitch, NoEffect, NoPreview, PreviewNotBlocks,
};
use super::layer::{self, DEFAULT, MODE, SWITCH};
use super::levels::{Channel, Levels, Stack};
use super::resolve::resolve;
use super::{Finding, FindingKind};
use crate::{Layer, PreviewMode, Profile, Settings};

const STEPS: &str = "streaming.preview.chunk";

pub(super) fn check(levels: &Levels) -> Vec<Finding> {
    let (mut survey, unnamed) = (Survey::default(), Channel::default());
    // With no channel named, the agents' keys are judged on the one that needs no keys of its own.
    let fallback = levels.channels.is_empty().then_some((&"telegram", &unnamed));
    for (name, channel) in levels.channels.iter().chain(fallback) {
        let Some(profile) = Profile::named(name) else { continue };
        // Every agent on every account would be quadratic, so one account stands for all that
        // choose their layer alike.
        let mut samples = BTreeMap::new();
        for account in channel.accounts.values().map(Some).chain([None]) {
            let (channel_level, defaults) = (Some(&channel.level), &levels.defaults);
            let stack = Stack { account, channel: channel_level, agent: None, defaults };
            let is_surely_used = account.is_some() || channel.accounts.is_empty();
            survey.visit(&stack, &profile, is_surely_used);
            let choice = (stack.value(MODE).as_str(), stack.value(SWITCH).as_bool());
            samples.entry(choice).or_insert((stack, is_surely_used));
        }
        for agent in levels.agents.values().filter(|level| !level.is_empty()) {
            for (stack, is_surely_used) in samples.values() {
                survey.visit(&Stack { agent: Some(agent), ..*stack }, &profile, *is_surely_used);
            }
        }
    }
    let idle = survey.idle.into_iter().filter(|(key, _)| !survey.useful.contains(key));
    survey.certain.into_values().chain(idle.map(|(_, finding)| finding)).collect()
}

/// A key as it is written, and the current key that it stands for.
type Key<'a> = (&'a str, &'a str);

#[derive(Default)]
struct Survey<'a> {
    /// What matters even if the key works elsewhere, once for each key and channel.
    certain: BTreeMap<(String, String), Finding>,
    /// What matters only if the key is never useful.
    idle: BTreeMap<Key<'a>, Finding>,
    useful: BTreeSet<Key<'a>>,
}

impl<'a> Survey<'a> {
    fn visit(&mut self, stack: &Stack<'a>, profile: &Profile, is_surely_used: bool) {
        let resolved = resolve(stack, profile.clone());
        let mut certain = |finding: Finding| {
            self.certain
                .entry((finding.place.key.clone(), profile.name.clone()))
                .or_insert(finding);
        };
        for value in &resolved.values {
            if let (Some(place), Some(clamp)) = (&value.source, &value.clamp) {
                certain(place.finding(Clamped, format!("is {clamp}, on {}", profile.name)));
            }
        }
        let layers = layer::layers(&resolved.settings).map(|(_, layer)| layer);
        let case = Case {
            stack,
            settings: &resolved.settings,
            has_blocks: layers.contains(&Layer::Blocks),
            has_preview: layers.contains(&Layer::Preview),
        };
        for (key, entry) in stack.levels().flatten() {
            if !stack.get(key).is_some_and(|winner| std::ptr::eq(winner, entry)) {
                continue;
            }
            let id = (entry.place.key.as_str(), key.as_str());
            match case.fault(key, &entry.value).map(|(kind, why)| entry.place.finding(kind, why)) {
                None => drop(self.useful.insert(id)),
                Some(finding) if finding.kind != MissingSwitch => {
                    self.idle.entry(id).or_insert(finding);
                }
                Some(finding) if is_surely_used => certain(finding),
                Some(_) => {}
            }
        }
    }
}

/// One channel, account and agent.
struct Case<'a> {
    stack: &'a Stack<'a>,
    settings: &'a Settings,
    has_blocks: bool,
    has_preview: bool,
}

impl Case<'_> {
    /// Why a key that is in effect does nothing in this case.
    fn fault(&self, key: &str, value: &Value) -> Option<(FindingKind, String)> {
        let Self { stack, settings, has_blocks, has_preview } = *self;
        let (name, mode) = (&settings.profile.name, settings.preview.mode);
        let switch = format_args!("`channels.{name}.{SWITCH}`");
        let get_blocks = || match settings.preview_first && has_preview {
            true => format!("set {switch} to true and `channels.{name}.{MODE}` to \"off\""),
            false => format!("set {switch} to true"),
        };
        let lacks_switch = stack.get(SWITCH).is_none();
        let needless = |why: &str| (NoEffect, format!("does nothing {why}"));
        Some(match key {
            DEFAULT if value == "on" && lacks_switch && !has_blocks => {
                match settings.blocks.enabled {
                    true => (
                        Displaced,
                        format!("loses to the preview mode of {name}; set {switch} to true"),
                    ),
                    false => (MissingSwitch, format!("is not enough on {name}; {}", get_blocks())),
                }
            }
            SWITCH if value == true && !has_blocks => {
                (Displaced, format!("loses to the preview on {name}; set `{MODE}` to \"off\""))
            }
            MODE if value == "off" => return None,
            MODE if settings.profile.preview.is_none() => {
                let mend = get_blocks();
                (NoPreview, format!("does nothing: {name} has no previews; to stream, {mend}"))
            }
            MODE if value == "block" && layer::has_only_stream(&settings.profile) => {
                let why = format!("means block streaming on {name}, and `{SWITCH}` is false");
                return (!has_blocks).then(|| (Displaced, why + "; remove one of the two"));
            }
            MODE if !has_preview && has_blocks => {
                (Displaced, format!("loses to blocks on {name}; remove it, or switch them off"))
            }
            MODE if !has_preview => needless("while `streaming.nativeTransport` is false"),
            // Whoever sizes the steps, or mentions the switch, knows the difference.
            MODE if value == "block" && lacks_switch && stack.get(STEPS).is_none() => {
                let why = "is a preview that grows in steps, not block streaming";
                let mend = format!("set `{SWITCH}` to false if a preview is meant");
                (PreviewNotBlocks, format!("{why}; for blocks, {}, or {mend}", get_blocks()))
            }
            "humanDelay.mode" if value != "off" && !has_blocks => {
                let why = "pauses only between blocks, and none are posted";
                (DelayWithoutBlocks, format!("{why}; {}", get_blocks()))
            }
            "humanDelay.minMs" | "humanDelay.maxMs"
                if stack.value("humanDelay.mode") != "custom" =>
            {
                needless("unless `humanDelay.mode` is \"custom\"")
            }
            "blockStreamingBreak"
            | "blockStreamingChunk"
            | "blockStreamingCoalesce"
            | "streaming.block.coalesce"
                if !has_blocks =>
            {
                needless(&format!("while no blocks are posted; {}", get_blocks()))
            }
            "streaming.preview" | "streaming.progress" if !has_preview => {
                needless(&format!("while {name} shows no preview"))
            }
            STEPS if mode != PreviewMode::Block => needless("unless `streaming.mode` is \"block\""),
            "streaming.progress.toolProgress" if has_preview && mode != PreviewMode::Progress => {
                needless("outside \"progress\" mode; use `streaming.preview.toolProgress`")
            }
            "streaming.progress.labels"
                if stack.get("streaming.progress.label").is_some_and(|it| it.value != "auto") =>
            {
                needless("unless `streaming.progress.label` is \"auto\"")
            }
            "streaming.nativeTransport"
                if settings.profile.preview.as_ref().is_none_or(|it| it.stream.is_none()) =>
            {
                needless(&format!("on {name}, which has no native stream"))
            }
            _ => return None,
        })
    }
}
