//! Rendering, through the public API.

mod caps;
#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod dialects;
mod hostile;
mod mentions;

use std::sync::Arc;

use chatflume::render::{Entity, Rendered, Renderer};
use chatflume::{Dialect, Profile, Settings, Tables, Unit, split};

/// Each dialect, with the channel that speaks it.
const DIALECTS: [(Dialect, &str); 11] = [
    (Dialect::Plain, "irc"),
    (Dialect::Telegram, "telegram"),
    (Dialect::TelegramHtml, "telegram"),
    (Dialect::TelegramRich, "telegram"),
    (Dialect::Discord, "discord"),
    (Dialect::Slack, "slack"),
    (Dialect::Mattermost, "mattermost"),
    (Dialect::Matrix, "matrix"),
    (Dialect::Teams, "msteams"),
    (Dialect::WhatsApp, "whatsapp"),
    (Dialect::Signal, "signal"),
];

fn dialects() -> impl Iterator<Item = Dialect> {
    DIALECTS.into_iter().map(|(dialect, _)| dialect)
}

/// The channel of `dialect`, with messages as long as it takes.
fn settings(dialect: Dialect) -> Settings {
    let (_, channel) = DIALECTS.into_iter().find(|(own, _)| *own == dialect).unwrap();
    let profile = match dialect {
        Dialect::TelegramRich => {
            Profile { tables: Tables::Native, ..Profile::new(channel, 32_768, Unit::Utf16) }
        }
        _ => Profile::named(channel).unwrap(),
    };
    Settings::new(Profile { dialect, text_limit: profile.max_len, ..profile })
}

/// The messages of a reply, as Markdown and rendered.
fn messages(settings: &Settings, reply: &str) -> Vec<(String, Rendered)> {
    let renderer = Renderer::for_settings(settings);
    let options = settings.split_options().unwrap().measure(Arc::new(renderer.clone()));
    split(reply, &options).iter().map(|text| (text.to_string(), renderer.render(text))).collect()
}

fn text(dialect: Dialect, markdown: &str) -> String {
    Renderer::new(dialect).render(markdown).text
}

fn html(dialect: Dialect, markdown: &str) -> String {
    Renderer::new(dialect).render(markdown).html.unwrap()
}

/// The text that `entity` covers.
fn covered(rendered: &Rendered, entity: &Entity) -> String {
    let units: Vec<_> = rendered.text.encode_utf16().collect();
    String::from_utf16(&units[entity.offset..][..entity.length]).unwrap()
}
