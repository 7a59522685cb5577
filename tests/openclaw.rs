//! What a config resolves to, and what is refused.

use chatflume::openclaw::{Config, Resolved};
use chatflume::{Context, Layer, PreviewMode, Profile, Settings};
use serde_json::{Value, json};

const MAX_BYTES: usize = 2 << 20;
const MAX_DEPTH: usize = 64;

fn resolve(config: Value, channel: &str, account: Option<&str>, agent: Option<&str>) -> Resolved {
    let resolve = |config: Config| config.resolve(channel, account, agent).unwrap();
    let resolved = resolve(Config::from_value(&config).unwrap());
    assert_eq!(resolve(Config::parse(&config.to_string()).unwrap()).settings, resolved.settings);
    resolved.settings.check().unwrap();
    resolved
}

#[track_caller]
fn assert_values(resolved: &Resolved, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        let found = resolved.values.iter().find(|it| it.name == *name).unwrap();
        assert_eq!(found.value, *value, "{name}");
    }
}

#[test]
fn an_empty_config_gives_the_defaults() {
    for channel in Profile::NAMES {
        let mut expected = Settings::new(Profile::named(channel).unwrap());
        if channel == "irc" {
            (expected.blocks.chunk.min_chars, expected.blocks.chunk.max_chars) = (350, 350);
            expected.preview.chunk.max_chars = 350;
        }
        let resolved = resolve(json!({}), channel, None, None);
        assert_eq!(resolved.settings, expected);
        assert!(resolved.values.iter().all(|value| value.source.is_none()));
    }
}

#[test]
fn one_layer_delivers_on_every_channel() {
    // The agents' default, the channel's switch, its mode, and the layer on each of these:
    // telegram, discord, slack, mattermost, matrix, msteams, and the four without previews.
    let table = [
        (None, None, None, "PFPPFPF"),
        (Some("on"), None, None, "BFPPFPF"),
        (Some("on"), None, Some("partial"), "PPPPPPF"),
        (Some("on"), None, Some("progress"), "PPPPPPF"),
        (Some("on"), None, Some("block"), "PPPPPBF"),
        (Some("on"), None, Some("off"), "BFFFFFF"),
        (Some("on"), Some(false), None, "PFPPFPF"),
        (Some("on"), Some(false), Some("off"), "FFFFFFF"),
        (Some("on"), Some(true), Some("partial"), "BBPPBBB"),
        (Some("off"), Some(true), None, "BBPPBBB"),
        (None, Some(true), None, "BBPPBBB"),
        (None, Some(true), Some("partial"), "BBPPBBB"),
        (None, Some(true), Some("off"), "BBBBBBB"),
        (None, Some(false), Some("block"), "PPPPPFF"),
        (None, None, Some("block"), "PPPPPBF"),
        (None, None, Some("off"), "FFFFFFF"),
    ];
    for (default, switch, mode, layers) in table {
        for (index, channel) in Profile::NAMES.into_iter().enumerate() {
            let (layer, words) = match layers.as_bytes()[index.min(6)] {
                b'B' => (Layer::Blocks, "So blocks deliver"),
                b'P' => (Layer::Preview, "So a live preview delivers"),
                _ => (Layer::Final, "So only the final"),
            };
            let keys = json!({"streaming": {"mode": mode, "block": {"enabled": switch}}});
            for keys in [json!({"accounts": {"default": keys}}), keys] {
                let config = json!({
                    "agents": {"defaults": {"blockStreamingDefault": default}},
                    "channels": {channel: keys},
                });
                let Resolved { settings, reason, .. } =
                    resolve(config.clone(), channel, None, None);
                assert_eq!(settings.layer(&Context::new(1)), layer, "{config}");
                assert!(reason.contains(words), "{reason}");
            }
        }
    }
}

#[test]
fn blocks_serve_a_turn_that_cannot_have_its_preview() {
    let config = json!({
        "agents": {"defaults": {"blockStreamingDefault": "on"}},
        "channels": {"telegram": {"replyToMode": "first", "streaming": {"mode": "partial"}}},
    });
    let (resolved, mut quoted) = (resolve(config, "telegram", None, None), Context::new(1));
    quoted.quote = true;
    assert_eq!(resolved.settings.layer(&quoted), Layer::Blocks);
    assert!(resolved.reason.ends_with("quote there is no preview, and blocks deliver the answer."));
}

#[test]
fn each_field_comes_from_the_strongest_level_that_has_it() {
    let coalesce = |fields| json!({"block": {"coalesce": fields}});
    let config = json!({
        "agents": {
            "defaults": {
                "blockStreamingCoalesce": {"minChars": 1, "maxChars": 901, "idleMs": 1},
                "humanDelay": {"mode": "custom", "minMs": 30, "maxMs": 70},
            },
            "list": [{"id": "Night", "blockStreamingCoalesce": {"maxChars": 902, "idleMs": 2}}],
            "entries": {"day": {"humanDelay": {"maxMs": 50}}},
        },
        "channels": {"discord": {
            "streaming": coalesce(json!({"minChars": 3, "idleMs": 3})),
            "accounts": {"Shop": {"streaming": coalesce(json!({"minChars": 4}))}},
        }},
    });
    let resolved = resolve(config.clone(), "Discord", Some("SHOP"), Some("night"));
    let source = |name| {
        let value = resolved.values.iter().find(|it| it.name == name).unwrap();
        format!("{} {}", value.value, value.source.as_ref().unwrap().key)
    };
    assert_eq!(
        ["coalesce_min_chars", "coalesce_idle_ms", "coalesce_max_chars", "human_delay_max_ms"]
            .map(source),
        [
            "4 channels.discord.accounts.Shop.streaming.block.coalesce.minChars",
            "3 channels.discord.streaming.block.coalesce.idleMs",
            "902 agents.list[0].blockStreamingCoalesce.maxChars",
            "70 agents.defaults.humanDelay.maxMs",
        ]
    );
    let other = resolve(config, "discord", Some("unknown"), Some("DAY"));
    assert!(other.has_agent && !other.has_account);
    assert_values(
        &other,
        json!({"coalesce_min_chars": 3, "human_delay_min_ms": 30, "human_delay_max_ms": 50}),
    );
}

#[test]
fn every_key_reaches_its_setting() {
    let config = json!({
        "agents": {"defaults": {
            "blockStreamingBreak": "message_end",
            "blockStreamingChunk": {"minChars": 11, "maxChars": 12, "breakPreference": "sentence"},
            "humanDelay": {"mode": "custom", "minMs": 13, "maxMs": 14},
        }},
        "channels": {"matrix": {
            "textChunkLimit": 999, "maxLinesPerMessage": 15, "replyToMode": "batched",
            "markdown": {"tables": "bullets"},
            "retry": {"attempts": 16, "minDelayMs": 17, "maxDelayMs": 18},
            "streaming": {
                "mode": "quiet", "chunkMode": "newline", "nativeTransport": false,
                "block": {"enabled": true, "coalesce": {"minChars": 19, "maxChars": 20, "idleMs": 0}},
                "preview": {
                    "chunk": {"minChars": 21, "maxChars": 22, "breakPreference": "newline"},
                    "toolProgress": false, "commandText": "raw",
                },
                "progress": {"labels": ["a", "b"], "maxLines": 23, "maxLineChars": 24},
            },
        }},
    });
    use chatflume::*;
    let mut expected = Settings::builder(Profile::matrix())
        .preview(PreviewMode::Partial)
        .blocks()
        .break_at(BlockBreak::MessageEnd)
        .block_size(11..=12)
        .break_preference(BreakPreference::Sentence)
        .delay_ms(13..=14)
        .text_limit(999)
        .max_lines(15)
        .reply_to_mode(ReplyToMode::Batched)
        .tables(Tables::Bullets)
        .attempts(16)
        .retry_delay_ms(17..=18)
        .quiet(true)
        .chunk_mode(ChunkMode::Newline)
        .native(false)
        .coalesce(19..=20)
        .coalesce_idle_ms(0)
        .preview_step(21..=22)
        .tool_progress(false)
        .command_text(CommandText::Raw)
        .labels(["a", "b"])
        .status_lines(23)
        .status_line_chars(24)
        .build()
        .unwrap();
    expected.preview.chunk.break_preference = BreakPreference::Newline;
    let resolved = resolve(config, "matrix", None, None);
    assert_eq!(resolved.settings, expected);
    assert_values(&resolved, json!({"preview_mode": "quiet", "coalesce_joiner": " "}));
}

#[test]
fn progress_options_fall_back_on_those_of_the_preview() {
    let preview = |mode, progress| {
        let preview = json!({"toolProgress": false, "commandText": "status"});
        let streaming = json!({"mode": mode, "preview": preview, "progress": progress});
        let config = json!({"channels": {"slack": {"streaming": streaming}}});
        resolve(config, "slack", None, None).settings.preview
    };
    let shown = json!({"toolProgress": true, "commandText": "raw"});
    assert!(preview("progress", shown.clone()).tool_progress);
    assert!(!preview("partial", shown.clone()).tool_progress);
    assert!(!preview("progress", json!({})).tool_progress);
    assert_eq!(preview("partial", shown).command_text, chatflume::CommandText::Raw);
    let labels =
        |label: Value| preview("progress", json!({"label": label, "labels": ["x"]})).labels;
    assert_eq!(labels(json!("auto")).unwrap(), ["x"]);
    assert_eq!(labels(json!("Hm")).unwrap(), ["Hm"]);
    assert_eq!(labels(json!(false)), Some(vec![]));
}

#[test]
fn numbers_are_clamped_until_they_work() {
    let on = |channel: &str, limit: u64, defaults: Value| {
        let channels = json!({channel: {"textChunkLimit": limit}});
        resolve(
            json!({"agents": {"defaults": defaults}, "channels": channels}),
            channel,
            None,
            None,
        )
    };
    assert_values(&on("slack", 8000, json!({})), json!({"text_chunk_limit": 4000}));
    assert_values(&on("signal", u64::MAX, json!({})), json!({"text_chunk_limit": 2000}));
    assert_values(&on("irc", 1, json!({})), json!({"text_chunk_limit": 4, "chunk_min_chars": 4}));
    assert_values(
        &on("discord", 1000, json!({"blockStreamingChunk": {"minChars": 1100, "maxChars": 5000}})),
        json!({"chunk_min_chars": 1000, "chunk_max_chars": 1000, "coalesce_min_chars": 1000}),
    );
    assert_values(
        &on("whatsapp", 4000, json!({"blockStreamingChunk": {"maxChars": 300}})),
        json!({"chunk_min_chars": 300, "coalesce_min_chars": 300, "coalesce_max_chars": 4000}),
    );
    assert_values(
        &on("signal", 2000, json!({"humanDelay": {"mode": "custom", "minMs": 3000}})),
        json!({"human_delay_min_ms": 3000, "human_delay_max_ms": 3000}),
    );
    assert_values(
        &on("signal", 2000, json!({"humanDelay": {"mode": "natural", "minMs": 3000}})),
        json!({"human_delay_min_ms": 800, "human_delay_max_ms": 2500}),
    );
}

#[test]
fn all_of_json5_is_read() {
    let text = "\u{FEFF}// top\r\n{ 'channels': { irc: { textChunkLimit: +0xC8, /* x */\r\n\
        streaming: { chunkMode: ' NewLine ', }, }, }, other: [.5, 5., NaN, -Infinity, 'a\\\nb\\x41'] }";
    let resolved = Config::parse(text).unwrap().resolve("irc", None, None).unwrap();
    assert_values(&resolved, json!({"text_chunk_limit": 200, "chunk_mode": "newline"}));
    let empty = Config::parse("{} // nothing yet").unwrap().resolve("slack", None, None).unwrap();
    assert_eq!(empty.settings.preview.mode, PreviewMode::Partial);
}

#[test]
fn an_error_gives_the_key_its_position_and_what_is_allowed() {
    let error = |text: &str| Config::parse(text).unwrap_err().to_string();
    for newline in ["\n", "\r\n", "\r"] {
        assert_eq!(
            error(
                &"{ channels: { slack: {\n é: 1, streaming: { mode: 'quiet' } } } }"
                    .replace('\n', newline)
            ),
            "line 2, column 21: `channels.slack.streaming.mode` must be one of \
             \"off\", \"partial\", \"block\", \"progress\""
        );
    }
    for (keys, end) in [
        ("textChunkLimit: 0", "Limit` must be a whole number, 1 or more, without quotes"),
        ("textChunkLimit: '9'", "Limit` must be a whole number, 1 or more, without quotes"),
        ("textChunkLimit: 1.5", "Limit` must be a whole number, 1 or more, without quotes"),
        ("retry: { minDelayMs: -1 }", "Ms` must be a whole number, 0 or more, without quotes"),
        ("blockStreaming: 'yes'", "Streaming` must be true, false, \"on\" or \"off\""),
        (
            "draftChunk: 5",
            "Chunk` must be an object with any of minChars, maxChars, breakPreference",
        ),
        ("accounts: []", "accounts` must be an object"),
        ("$include: 'a'", "or put the included keys in its place"),
    ] {
        let error = error(&format!("{{ channels: {{ irc: {{ {keys} }} }} }}"));
        assert!(error.ends_with(end), "{error}");
    }
    assert!(error(" ").contains("is empty; write {}"));
    assert!(error("```json\n{}\n```").contains("Markdown fence"));
    assert!(error("[]").contains("must be an object"));
    assert!(error("{ a: 1 b: 2 }").ends_with("expected comma"));
    assert!(error("{ a: “b” }").contains("curly quote"));
    assert!(error("{ agents: { list: [{ humanDelay: {} }] } }").contains("needs an `id`"));
    let unknown = Config::parse("{}").unwrap().resolve("fax", None, None).unwrap_err();
    assert!(unknown.to_string().contains("use one of telegram, discord"));
}

#[test]
fn no_damage_to_a_file_makes_it_give_away_a_value() {
    let text = r#"{ t: "SECRET\ud83d\ude00", channels: { slack: { botToken: 'SECRET', chunkMode: "length" } } }"#;
    let mut refused = 0;
    for index in 0..text.len() {
        for damaged in [text[..index].to_owned(), [&text[..index], &text[index + 1..]].concat()] {
            let outcome = Config::parse(&damaged).map(|config| (config.check(), config));
            refused += usize::from(outcome.is_err());
            let said = format!("{outcome:?}").to_uppercase();
            assert!(!said.contains("ECRE") && !said.contains("D83D"), "{said}");
        }
    }
    assert!(refused > text.len());
}

#[test]
fn size_and_depth_have_limits() {
    let nested = |depth| format!("{{a:{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert!(Config::parse(&nested(MAX_DEPTH)).is_ok());
    for depth in [MAX_DEPTH + 1, 500_000] {
        assert!(Config::parse(&nested(depth)).unwrap_err().message.contains("64 deep"));
    }
    let deep = (0..=MAX_DEPTH).fold(json!(1), |inner, _| json!({"a": inner}));
    assert!(Config::from_value(&deep).unwrap_err().message.contains("64 deep"));
    assert!(Config::parse(&(" ".repeat(MAX_BYTES - 2) + "{}")).is_ok());
    assert!(Config::parse(&" ".repeat(MAX_BYTES + 1)).unwrap_err().message.contains("2 MiB"));
}

#[test]
fn no_account_means_the_default_account_if_there_is_such_a_one() {
    let accounts = json!({"work": {"textChunkLimit": 100}, "default": {"textChunkLimit": 200}});
    for (default, account, limit) in
        [("Work", None, 100), ("gone", None, 200), ("work", Some("default"), 200)]
    {
        let config =
            json!({"channels": {"slack": {"defaultAccount": default, "accounts": accounts}}});
        assert_eq!(resolve(config, "slack", account, None).settings.text_limit, limit);
    }
}
