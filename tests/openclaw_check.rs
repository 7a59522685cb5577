//! What `check` finds, and what it leaves alone.

use chatflume::openclaw::Config;
use chatflume::openclaw::FindingKind::{self, *};

fn config(defaults: &str, channels: &str) -> String {
    format!("{{ agents: {{ defaults: {{ {defaults} }} }}, channels: {{ {channels} }} }}")
}

/// There is one finding, and it has these words.
#[track_caller]
fn finds(text: &str, kind: FindingKind, words: &str) {
    let findings = Config::parse(text).unwrap().check();
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.kind)), [kind], "{findings:#?}");
    assert!(findings[0].to_string().contains(words), "{}", findings[0]);
}

const ON: &str = "blockStreamingDefault: 'on'";
const BLOCKS: &str = "streaming: { block: { enabled: true } }";
const DELAY: &str = "humanDelay: { mode: 'natural' }";

#[test]
fn keys_in_the_wrong_place() {
    finds(&format!("{{ {ON} }}"), Misplaced, "move it under `agents.defaults`");
    finds("{ blockStreaming: true }", Misplaced, "line 1, column 3: `blockStreaming` is not read");
    finds(&config("", &format!("irc: {{ {DELAY} }}")), Misplaced, "`agents.defaults`");
    finds(&config("textChunkLimit: 9", ""), Misplaced, "under a channel");
}

#[test]
fn misspelt_keys() {
    finds(&config("blockStreamingDefualt: 'on'", ""), UnknownKey, "mean `blockStreamingDefault`?");
    finds(&config("", "irc: { text_chunk_limit: 9 }"), UnknownKey, "mean `textChunkLimit`?");
    finds(&config("", "Telegram: {}"), UnknownKey, "mean `telegram`?");
    finds(&config("", "teams: {}"), UnknownKey, "mean `msteams`?");
    finds(&config("", "irc: { streaming: { mdoe: 'off' } }"), UnknownKey, "mean `mode`?");
    finds(&config("", "irc: { streaming: { on: true } }"), UnknownKey, "keys here are mode, ");
    finds(&config("", "irc: { textChunkLimit: 9 }, irc: {}"), Repeated, "`channels.irc` is given");
    finds(&config("", "irc: { accounts: { a: {}, A: {} } }"), Repeated, "same id");
}

#[test]
fn layers_that_never_run() {
    finds(&config(ON, "telegram: {}, discord: {}"), MissingSwitch, "not enough on discord");
    finds(&config(ON, "slack: {}"), MissingSwitch, "`channels.slack.streaming.mode` to \"off\"");
    finds(&config(ON, "telegram: { streaming: { mode: 'partial' } }"), Displaced, "loses to");
    finds(&config("", &format!("slack: {{ {BLOCKS} }}")), Displaced, "loses to the preview");
    let both = "discord: { streaming: { mode: 'partial', block: { enabled: true } } }";
    finds(&config("", both), Displaced, "loses to blocks");
    finds(&config("", "discord: { streaming: { mode: 'block' } }"), PreviewNotBlocks, "not block");
    finds(&config("", "signal: { streaming: { mode: 'partial' } }"), NoPreview, "signal has no");
    finds(&config(DELAY, "signal: {}"), DelayWithoutBlocks, "signal.streaming.block.enabled");
    let agent = format!("{{ agents: {{ list: [{{ id: 'a', {DELAY} }}] }} }}");
    finds(&agent, DelayWithoutBlocks, "`agents.list[0].humanDelay.mode`");
}

#[test]
fn options_that_do_nothing() {
    finds(&config("blockStreamingChunk: { minChars: 9 }", ""), NoEffect, "no blocks are posted");
    finds(&config("humanDelay: { minMs: 9 }", ""), NoEffect, "\"custom\"");
    for (streaming, words) in [
        ("preview: { chunk: {} }", "is \"block\""),
        ("mode: 'off', progress: {}", "no preview"),
        ("progress: { toolProgress: false }", "outside \"progress\""),
        ("progress: { label: 'a', labels: ['b'] }", "is \"auto\""),
        ("progress: { commentary: true }", "only OpenClaw"),
        ("nativeTransport: true", "no native stream"),
    ] {
        finds(
            &config("", &format!("telegram: {{ streaming: {{ {streaming} }} }}")),
            NoEffect,
            words,
        );
    }
    finds(&config("", "slack: { streamMode: 'off' }"), NoEffect, "not one of \"replace\"");
    finds(&config("", "irc: { chunkMode: 'newline' }"), OlderKey, "`streaming.chunkMode`");
}

#[test]
fn clamps() {
    finds(&config("", "slack: { textChunkLimit: 8000 }"), Clamped, "lowered from 8000 to 4000");
    let chunk = format!("{ON}, blockStreamingChunk: {{ minChars: 900, maxChars: 600 }}");
    finds(&config(&chunk, ""), Clamped, "minChars` is lowered from 900 to 600, the largest chunk");
}

#[test]
fn a_key_that_works_somewhere_is_left_alone() {
    for text in [
        config(DELAY, &format!("signal: {{ {BLOCKS} }}, slack: {{}}")),
        config(ON, &format!("irc: {{ accounts: {{ a: {{ {BLOCKS} }} }} }}")),
        config(ON, "discord: { streaming: { block: { enabled: false } } }"),
        config("", "msteams: { streaming: { mode: 'block' } }"),
        config("", "discord: { streaming: { mode: 'block', preview: { chunk: {} } } }"),
        config(
            "model: 'm'",
            "signal: { account: '+1555' }, feishu: { streaming: 7 }, defaults: {}",
        ),
    ] {
        assert_eq!(Config::parse(&text).unwrap().check(), [], "{text}");
    }
}
