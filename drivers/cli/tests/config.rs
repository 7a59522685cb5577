//! `chatflume config`, and `config` in the line protocol.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const SAMPLE: &str = include_str!("config.json5");

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Standard output, or on failure all output. Neither may hold a token.
    fn run(&self, line: &str) -> Result<String, String> {
        let output = Command::new(env!("CARGO_BIN_EXE_chatflume"))
            .args(line.split(' '))
            .current_dir(&self.0)
            .envs([("BOT_MODE", "progress"), ("BOT_OLD", "append"), ("BOT_TOKEN", "SECRET")])
            .env("BOT_EMPTY", "")
            .output()
            .unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let all = format!("{out}{errors}");
        assert!(!all.contains("SECRET"), "{all}");
        if output.status.success() { Ok(out) } else { Err(all) }
    }

    fn show(&self, channel: &str) -> Value {
        let line = format!("config show c.json --json --channel {channel}");
        serde_json::from_str(&self.run(&line).unwrap()).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, words: &str) {
        let error = self.run(line).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn show_gives_values_sources_and_the_layer() {
    let folder = Folder::with(&[("c.json", SAMPLE)]);
    let shown = folder.show("discord --account Shop --agent night");
    assert_eq!(shown["layer"], "blocks");
    assert_eq!(shown["text_chunk_limit"], 1500);
    assert_eq!(shown["text_chunk_limit_source"], "channels.discord.accounts.shop.textChunkLimit");
    assert_eq!(shown["human_delay_max_ms"], 0);
    assert!(shown.as_object().unwrap().values().all(|value| !value.is_object()));
    let text = folder.run("config show c.json --channel discord").unwrap();
    assert!(text.contains("Blocks are on, by `channels.discord.blockStreaming`."), "{text}");
    assert!(text.contains("agents.defaults.blockStreamingChunk.maxChars (c.json:7:45)"), "{text}");
    folder.refuses("config show c.json --channel fax", "use one of telegram");
}

#[test]
fn check_fails_on_problems_and_not_on_older_keys() {
    let folder =
        Folder::with(&[("c.json", SAMPLE), ("bad.json", "{ blockStreamingDefault: 'on' }")]);
    assert!(folder.run("config check c.json").unwrap().ends_with("No problems found.\n"));
    folder.refuses("config check bad.json", "bad.json:1:3: `blockStreamingDefault` is not read");
    folder.refuses("config check none.json", "cannot open none.json");
}

#[test]
fn includes_merge_in_order_and_siblings_win() {
    let folder = Folder::with(&[
        (
            "c.json",
            "{ $include: ['parts/a.json', 'b.json'], channels: { irc: { maxLinesPerMessage: 3 } } }",
        ),
        (
            "parts/a.json",
            "{ channels: { irc: { $include: 'irc.json' } }, agents: { list: [{ id: 'a', blockStreamingBreak: 'message_end' }] } }",
        ),
        ("parts/irc.json", "{ textChunkLimit: 101, replyToMode: 'off', maxLinesPerMessage: 1 }"),
        (
            "b.json",
            "{ channels: { irc: { textChunkLimit: 102, maxLinesPerMessage: 2 } }, agents: { list: [{ id: 'b' }] } }",
        ),
    ]);
    let shown = folder.show("irc --agent a");
    let names = ["reply_to_mode", "text_chunk_limit", "max_lines_per_message", "block_break"];
    assert_eq!(json!(names.map(|name| &shown[name])), json!(["off", 102, 3, "message_end"]));
    folder.write("parts/irc.json", "\n{ replyToMode: 1 }");
    folder.refuses("config check c.json", "irc.json:2:3: `channels.irc.replyToMode` must be");
}

#[test]
fn includes_have_bounds() {
    let folder = Folder::with(&[("outside.json", "{}"), ("in/empty.json", "{}")]);
    folder.write("in/big.json", " ".repeat(1 << 20) + "{}");
    for depth in 0..12 {
        folder.write(&format!("in/{depth}.json"), format!("{{ $include: '{}.json' }}", depth + 1));
    }
    for (paths, words) in [
        (json!("../outside.json"), "leads out of"),
        (json!("c.json"), "cycle"),
        (json!("none.json"), "cannot open"),
        (json!("."), "not a file"),
        (json!(7), "must be a path"),
        (json!("0.json"), "10 includes deep"),
        (json!(vec!["empty.json"; 1001]), "more than 1000"),
        (json!(vec!["big.json"; 9]), "past 8 MiB"),
    ] {
        folder.write("in/c.json", json!({"$include": paths}).to_string());
        folder.refuses("config check in/c.json", words);
    }
}

#[test]
fn variables_expand() {
    let slack = |keys: &str| {
        Folder::with(&[("c.json", &format!("{{ channels: {{ slack: {{ {keys} }} }} }}"))])
    };
    let label = "${BOT_MODE} $${BOT_MODE} ${lower} ${BOT_EMPTY}";
    let folder =
        slack(&format!("streaming: {{ mode: '${{BOT_MODE}}', progress: {{ label: '{label}' }} }}"));
    assert_eq!(folder.show("slack")["preview_mode"], "progress");
    assert_eq!(
        folder.show("slack")["progress_label"],
        "progress ${BOT_MODE} ${lower} ${BOT_EMPTY}"
    );
    folder.refuses("config check c.json", "needs ${BOT_EMPTY}, which is not set");
    slack("replyToMode: '${BOT_TOKEN}'").refuses("config check c.json", "must be one of");
    slack("replyToMode: '${BOT_EMPTY}'").refuses("config check c.json", "not set");
    slack("streamMode: '${BOT_OLD}'").refuses("config migrate c.json --write", "by hand");

    let folder = slack("streaming: '${BOT_MODE}', botToken: '${BOT_EMPTY}'");
    folder.run("config migrate c.json --write").unwrap();
    assert!(String::from_utf8(folder.read("c.json")).unwrap().contains("mode: '${BOT_MODE}'"));
    folder.run("config check c.json").unwrap();
}

#[test]
fn migrate_writes_only_when_told_and_only_once() {
    let folder = Folder::with(&[("c.json", SAMPLE), ("c.json.bak", "an earlier backup")]);
    let changes = folder.run("config migrate c.json").unwrap();
    assert!(changes.contains("`channels.signal.chunkMode` becomes `streaming.chunkMode`"));
    assert_eq!(folder.read("c.json"), SAMPLE.as_bytes());

    folder.run("config migrate c.json --write").unwrap();
    let new = String::from_utf8(folder.read("c.json")).unwrap();
    assert!(new.contains("// quieter in groups") && !new.contains("streamMode"));
    assert_eq!(new.matches("SECRET").count(), 4);
    assert_eq!(folder.read("c.json.bak"), b"an earlier backup");
    assert_eq!(folder.read("c.json.bak.1"), SAMPLE.as_bytes());

    assert!(folder.run("config migrate c.json --write").unwrap().starts_with("No older keys"));
    assert_eq!(folder.read("c.json"), new.as_bytes());
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
}

#[test]
fn migrate_keeps_the_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{FEFF}{text}").replace('\n', "\r\n").into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let (new, _) = chatflume::openclaw::migrate(SAMPLE).unwrap();
    for encode in encodings {
        let folder = Folder::with(&[]);
        folder.write("c.json", encode(SAMPLE));
        assert_eq!(folder.show("telegram")["progress_label"], "Un café…");
        folder.run("config migrate c.json --write").unwrap();
        assert_eq!(folder.read("c.json"), encode(&new));
    }
}

#[test]
fn migrate_rewrites_included_files_unless_a_setting_would_change() {
    let main = "{ channels: { discord: { $include: 'd.json', draftChunk: { minChars: 7 } } } }";
    let folder = Folder::with(&[("c.json", main), ("d.json", "{ draftChunk: { maxChars: 9 } }")]);
    folder.refuses("config migrate c.json --write", "spread over files");
    assert_eq!(folder.read("c.json"), main.as_bytes());

    folder.write("d.json", "{ streaming: 'block' }");
    assert_eq!(folder.run("config migrate c.json --write").unwrap().matches("Rewrote").count(), 2);
    let shown = folder.show("discord");
    assert_eq!(shown["preview_mode_source"], "channels.discord.streaming.mode");
    assert_eq!(shown["preview_chunk_min_chars"], 7);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("real.json", SAMPLE), ("in/c.json", "{ $include: 'link.json' }")]);
    let path = |name| folder.0.path().join(name);
    symlink("../real.json", path("in/link.json")).unwrap();
    folder.refuses("config check in/c.json", "leads out of");

    fs::set_permissions(path("real.json"), PermissionsExt::from_mode(0o640)).unwrap();
    folder.run("config migrate in/link.json --write").unwrap();
    assert!(path("in/link.json").is_symlink());
    assert_ne!(folder.read("real.json"), SAMPLE.as_bytes());
    for name in ["real.json", "real.json.bak"] {
        assert_eq!(path(name).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn start_takes_a_config_with_settings_laid_over_it() {
    let first_message = |mut start: Value| {
        let accounts = json!({"a": {"textChunkLimit": 8, "password": "SECRET"}});
        (start["type"], start["channel"]) = (json!("start"), json!("irc"));
        start["config"]["channels"] = json!({"irc": {"textChunkLimit": 14, "accounts": accounts}});
        let finish = json!({"type": "finish", "text": "one two three four five"});
        let out = Folder::with(&[("t", &format!("{start}\n{finish}\n"))]).run("run t").unwrap();
        let lines: Vec<Value> = out.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
        lines[0]
            .get("error")
            .unwrap_or(&lines[1]["actions"][0]["text"])
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(first_message(json!({})), "one two three");
    assert_eq!(first_message(json!({"account": "A"})), "one two");
    assert_eq!(first_message(json!({"account": "A", "settings": {"text_limit": 4}})), "one");
    let agents = json!({"entries": {"g": {"humanDelay": {"mode": "SECRET"}}}});
    let error = first_message(json!({"config": {"agents": agents}}));
    assert!(
        error.starts_with("in `config`: `agents.entries.g.humanDelay.mode` must be"),
        "{error}"
    );
}
