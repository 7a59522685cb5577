//! A config either gets an error or gives settings that work, and migrating it changes none of
//! them.
#![no_main]

use chatflume::Profile;
use chatflume::openclaw::{Config, migrate};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "agents", "defaults", "channels", "telegram", "slack", "matrix", "msteams", "accounts", "default", "streaming", "mode", "block",
    "enabled", "coalesce", "preview", "chunk", "progress", "label", "minChars", "maxChars", "textChunkLimit", "streamMode",
    "nativeStreaming", "blockStreaming", "blockStreamingCoalesce", "blockStreamingDefault", "chunkMode", "draftChunk", "humanDelay",
];
const VALUES: &[&str] = &[
    "true",
    "false",
    "null",
    "0",
    "1",
    "900",
    "1e99",
    "-1",
    "'on'",
    "'off'",
    "'partial'",
    "' BLOCK '",
    "'append'",
    "'quiet'",
    "'newline'",
    "[]",
];

#[derive(Debug, arbitrary::Arbitrary)]
enum Json {
    Value(u8),
    Object(Vec<(u8, Json)>),
    Raw(String),
}

impl Json {
    fn text(&self) -> String {
        match self {
            Self::Value(index) => VALUES[usize::from(*index) % VALUES.len()].into(),
            Self::Object(members) => {
                let members = members.iter().map(|(key, value)| {
                    format!("{}: {}, // note\n", KEYS[usize::from(*key) % KEYS.len()], value.text())
                });
                format!("{{{}}}", members.collect::<String>())
            }
            Self::Raw(text) => text.clone(),
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: (Option<u8>, Json)| {
    let text = match input {
        (Some(channel), json) => format!(
            "{{channels: {{{}: {}}}}}",
            Profile::NAMES[usize::from(channel) % Profile::NAMES.len()],
            json.text()
        ),
        (None, json) => json.text(),
    };
    let Ok(config) = Config::parse(&text) else { return };
    let resolve = |config: &Config| {
        Profile::NAMES.map(|channel| config.resolve(channel, None, None).unwrap().settings)
    };
    let settings = resolve(&config);
    settings.iter().for_each(|settings| settings.check().unwrap());
    config.check();
    if let Ok((migrated, _)) = migrate(&text) {
        assert_eq!(resolve(&Config::parse(&migrated).unwrap()), settings);
        assert_eq!(migrate(&migrated).unwrap().0, migrated);
    }
});
