//! What a platform makes of Markdown. The `render` feature does the converting.

/// The form in which a platform takes formatted text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub enum Dialect {
    /// No formatting.
    #[default]
    Plain,
    /// Telegram's text with a list of entities, which cannot fail to parse.
    Telegram,
    /// Telegram's HTML.
    TelegramHtml,
    /// Telegram's rich messages, which have headings, lists and tables.
    TelegramRich,
    /// Discord's Markdown.
    Discord,
    /// Slack's mrkdwn.
    Slack,
    /// Mattermost's Markdown.
    Mattermost,
    /// Matrix's HTML, with a plain body beside it.
    Matrix,
    /// Teams' Markdown.
    Teams,
    /// WhatsApp's markers.
    #[cfg_attr(feature = "serde", serde(rename = "whatsapp"))]
    WhatsApp,
    /// Signal's text with a list of styled ranges.
    Signal,
}

/// How a table is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum Tables {
    /// As it was written, pipes and all.
    Off,
    /// As a code block with aligned columns.
    #[default]
    Code,
    /// As a list for each row.
    Bullets,
    /// As the platform's own table where it has one, and otherwise as code.
    Native,
}
