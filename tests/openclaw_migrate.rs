//! Older keys: what they mean, and how they are rewritten.

use chatflume::openclaw::{Config, FindingKind, migrate};

fn on(channel: &str, keys: &str) -> String {
    format!("{{ channels: {{ {channel}: {{ {keys} }} }} }}")
}

/// The new text, in which nothing is left to do.
#[track_caller]
fn migrated(text: &str) -> String {
    let (new, changes) = migrate(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(!changes.is_empty(), "{text}");
    assert_eq!(migrate(&new).unwrap(), (new.clone(), vec![]));
    assert!(Config::parse(&new).unwrap().check().iter().all(|it| it.kind != FindingKind::OlderKey));
    new
}

#[test]
fn older_keys_mean_the_same_before_and_after() {
    #[rustfmt::skip]
    let table = [
        ("discord", "streaming: true", "mode: 'partial'"),
        ("telegram", "streaming: false", "mode: 'off'"),
        ("telegram", "streaming: ' Progress '", "mode: 'progress'"),
        ("telegram", "streaming: 'sideways'", ""),
        ("discord", "streamMode: 'BLOCK'", "mode: 'block'"),
        ("discord", "streamMode: 'block', streaming: 'progress'", "mode: 'progress'"),
        ("discord", "streamMode: 'block', streaming: false", "mode: 'block'"),
        ("discord", "streamMode: 'block', streaming: 'sideways'", "mode: 'block'"),
        ("discord", "streamMode: 'block', streaming: { mode: 'partial' }", "mode: 'partial'"),
        ("matrix", "streaming: 'quiet'", "mode: 'quiet'"),
        ("matrix", "streamMode: 'partial'", ""),
        ("slack", "streamMode: 'replace', streaming: false", "mode: 'partial', nativeTransport: false"),
        ("slack", "streamMode: 'append'", "mode: 'block'"),
        ("slack", "streamMode: 'status_final'", "mode: 'progress'"),
        ("slack", "streamMode: 'off'", ""),
        ("slack", "streaming: false", "mode: 'off', nativeTransport: false"),
        ("slack", "streaming: false, nativeStreaming: true", "mode: 'off'"),
        ("slack", "nativeStreaming: true, streaming: { nativeTransport: false }", "nativeTransport: false"),
        ("irc", "blockStreaming: true, chunkMode: 'newline'", "chunkMode: 'newline', block: { enabled: true }"),
        ("irc", "blockStreaming: 'on'", "block: { enabled: true }"),
        ("irc", "blockStreaming: true, blockStreaming: 'off'", "block: { enabled: false }"),
        ("irc", "blockStreaming: true, streaming: { block: { enabled: false } }", ""),
        ("signal", "blockStreamingCoalesce: { idleMs: 7 }", "block: { coalesce: { idleMs: 7 } }"),
        ("discord", "draftChunk: { minChars: 7 }", "preview: { chunk: { minChars: 7 } }"),
        ("discord", "draftChunk: { minChars: 7 }, streaming: { preview: { chunk: {} } }", ""),
        (
            "discord",
            "streaming: { mode: 'block', chunkMode: 'length' }, accounts: { default: { chunkMode: 'newline' } }",
            "mode: 'block', chunkMode: 'newline'",
        ),
    ];
    for (channel, old, new) in table {
        let settings = |text: &str| {
            Config::parse(text).unwrap().resolve(channel, None, None).unwrap().settings
        };
        let expected = settings(&on(channel, &format!("streaming: {{ {new} }}")));
        assert_eq!(settings(&on(channel, old)), expected, "{old}");
        assert_eq!(settings(&migrated(&on(channel, old))), expected, "{old}");
    }
}

const OLD: &str = r#"// My bot
{
  channels: {
    telegram: {
      botToken: '123:abc', // from BotFather
      // Steps are calmer.
      streamMode: "block", // since May
      draftChunk: {
        minChars: 0x40, // small
      },
      dmPolicy: "pairing",
    },
    feishu: { streaming: true },
  },
}
"#;

const NEW: &str = r#"// My bot
{
  channels: {
    telegram: {
      botToken: '123:abc', // from BotFather
      // Steps are calmer.
      streaming: {
        // since May
        mode: "block",
        preview: {
          chunk: {
            minChars: 0x40, // small
          },
        },
      },
      dmPolicy: "pairing",
    },
    feishu: { streaming: true },
  },
}
"#;

#[test]
fn the_rest_of_the_text_stays_as_it_is() {
    assert_eq!(migrated(OLD), NEW);
    let windows = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    assert_eq!(migrated(&windows(OLD)), windows(NEW));
}

#[test]
fn plain_json_stays_plain_json() {
    let old = serde_json::json!({"channels": {"irc": {"blockStreaming": "on", "nick": "n"}}});
    let new = serde_json::json!({"channels": {"irc": {"streaming": {"block": {"enabled": true}}, "nick": "n"}}});
    for text in [format!("{old}"), format!("{old:#}")] {
        assert_eq!(serde_json::from_str::<serde_json::Value>(&migrated(&text)).unwrap(), new);
    }
}

#[test]
fn a_comment_survives_wherever_it_stands() {
    for keys in [
        "streaming : true , token : 'kept' , draftChunk : { minChars : 5 } , chunkMode : 'length'",
        "streamMode : 'off' , token : 'kept' , blockStreaming : 'on' ,",
        "draftChunk : { minChars : 5 } , streaming : { preview : { chunk : { } } } , token : 'kept'",
        "token : 'kept' , streamMode : 'off'",
    ] {
        let text = on("slack", keys);
        for comment in [" /*note*/ ", " //note\n", "\n//note\n", "\n/*note\n*/"] {
            let one_gap =
                text.match_indices(' ').map(|(at, _)| [&text[..at], comment, &text[at..]].concat());
            for old in one_gap.chain([text.replace(' ', comment)]) {
                let new = migrated(&old);
                assert_eq!(
                    new.matches("note").count(),
                    old.matches("note").count(),
                    "{old}\n{new}"
                );
                assert!(new.contains("'kept'"), "{new}");
            }
        }
    }
}

#[test]
fn a_variable_is_never_dropped() {
    let error = migrate(&on("discord", "streamMode: '${MODE}'")).unwrap_err();
    assert!(error.message.ends_with("write `streaming.mode` by hand"), "{error}");
}
