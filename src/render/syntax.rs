//! What differs between dialects, as data.

use super::mentions::Mentions;
use crate::{Dialect, Profile, Tables, Unit};

/// Dialects of one family escape text, and mark code and links, in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    /// Text without formatting.
    Bare,
    /// Text with entities, for styles and code.
    Signal,
    /// Text with entities, for links and quotes too.
    Telegram,
    WhatsApp,
    Slack,
    Discord,
    CommonMark,
}

impl Family {
    pub fn has_entities(self) -> bool {
        matches!(self, Self::Signal | Self::Telegram)
    }

    /// The platform parses it as Markdown, so it numbers lists and finds addresses by itself.
    pub fn is_markdown(self) -> bool {
        matches!(self, Self::Discord | Self::CommonMark)
    }
}

pub(super) struct Syntax {
    pub family: Family,
    /// The platform that speaks it.
    pub profile: fn() -> Profile,
    /// The markers of bold, italic and struck text.
    pub styles: [&'static str; 3],
    /// The deepest heading that it has. A deeper one is a bold line.
    pub headings: usize,
    pub bullet: &'static str,
    pub quote: &'static str,
    pub rule: &'static str,
    /// What makes the end of a line a line break.
    pub hard_break: &'static str,
    /// The most columns that a table of its own can have.
    pub columns: usize,
    /// It reads `$…$` as a formula.
    pub has_maths: bool,
    pub mentions: Mentions,
}

const PLAIN: Syntax = Syntax {
    family: Family::Bare,
    profile: Profile::imessage,
    // Without its tildes, struck text would say the opposite.
    styles: ["", "", "~~"],
    headings: 0,
    bullet: "• ",
    quote: "> ",
    rule: "───",
    hard_break: "",
    columns: 0,
    has_maths: false,
    mentions: Mentions::words(&[]),
};

const TELEGRAM: Syntax = Syntax { family: Family::Telegram, profile: Profile::telegram, ..PLAIN };

const SIGNAL: Syntax = Syntax { family: Family::Signal, profile: Profile::signal, ..PLAIN };

/// The plain body.
const MATRIX: Syntax =
    Syntax { profile: Profile::matrix, mentions: Mentions::words(&["@room"]), ..PLAIN };

const WHATSAPP: Syntax = Syntax {
    family: Family::WhatsApp,
    profile: Profile::whatsapp,
    styles: ["*", "_", "~"],
    ..PLAIN
};

const SLACK: Syntax = Syntax {
    family: Family::Slack,
    profile: Profile::slack,
    mentions: Mentions {
        in_streams: &["<!channel", "<!here", "<!everyone", "<!group", "<!subteam"],
        ..Mentions::words(&["@channel", "@here", "@everyone"])
    },
    ..WHATSAPP
};

const DISCORD: Syntax = Syntax {
    family: Family::Discord,
    profile: Profile::discord,
    styles: ["**", "*", "~~"],
    headings: 3,
    bullet: "- ",
    mentions: Mentions { inside_words: true, ..Mentions::words(&["@everyone", "@here", "@&"]) },
    ..PLAIN
};

const MATTERMOST: Syntax = Syntax {
    family: Family::CommonMark,
    profile: Profile::mattermost,
    headings: 6,
    // Dashes would make a heading of the line above.
    rule: "___",
    columns: usize::MAX,
    has_maths: true,
    mentions: Mentions::words(&["@channel", "@all", "@here"]),
    ..DISCORD
};

const TEAMS: Syntax = Syntax {
    profile: Profile::msteams,
    headings: 0,
    rule: PLAIN.rule,
    hard_break: "  ",
    columns: 0,
    has_maths: false,
    mentions: PLAIN.mentions,
    ..MATTERMOST
};

const TELEGRAM_RICH: Syntax = Syntax {
    profile: || Profile { tables: Tables::Native, ..Profile::new("telegram", 32_768, Unit::Utf16) },
    hard_break: "  ",
    columns: 20,
    mentions: PLAIN.mentions,
    ..MATTERMOST
};

impl Syntax {
    pub fn of(dialect: Dialect) -> &'static Self {
        match dialect {
            Dialect::Plain => &PLAIN,
            Dialect::Telegram | Dialect::TelegramHtml => &TELEGRAM,
            Dialect::TelegramRich => &TELEGRAM_RICH,
            Dialect::Discord => &DISCORD,
            Dialect::Slack => &SLACK,
            Dialect::Mattermost => &MATTERMOST,
            Dialect::Matrix => &MATRIX,
            Dialect::Teams => &TEAMS,
            Dialect::WhatsApp => &WHATSAPP,
            Dialect::Signal => &SIGNAL,
        }
    }
}
