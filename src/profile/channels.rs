//! The platforms that are built in. `docs/platforms.md` gives the source of each figure.

use super::budgets::rates;
use super::{Budgets, Dialect, PreviewProfile, Profile, StreamProfile, Tables};
use crate::{PreviewMode, ReplyToMode, Unit};

impl Profile {
    /// The names of the built-in profiles.
    pub const NAMES: [&str; 10] = [
        "telegram",
        "discord",
        "slack",
        "mattermost",
        "matrix",
        "msteams",
        "whatsapp",
        "signal",
        "imessage",
        "irc",
    ];

    /// The built-in profile with one of the [`NAMES`](Self::NAMES), in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        const PROFILES: [fn() -> Profile; 10] = [
            Profile::telegram,
            Profile::discord,
            Profile::slack,
            Profile::mattermost,
            Profile::matrix,
            Profile::msteams,
            Profile::whatsapp,
            Profile::signal,
            Profile::imessage,
            Profile::irc,
        ];
        Self::NAMES
            .iter()
            .position(|known| known.eq_ignore_ascii_case(name))
            .map(|index| PROFILES[index]())
    }

    /// Telegram. Reports differ on whether it counts code points or UTF-16, and UTF-16 is safe for
    /// both.
    pub fn telegram() -> Self {
        let preview = PreviewProfile {
            group_interval_ms: 3000,
            reuses_status: false,
            yields_to_quote: true,
            separates_reasoning: true,
            off_is_quiet: true,
            ..PreviewProfile::default()
        };
        Self {
            reply_to_mode: ReplyToMode::Off,
            typing_ms: Some(4500),
            preview: Some(preview),
            dialect: Dialect::Telegram,
            budgets: Budgets {
                chat: rates(&[(1, 1)]),
                group: rates(&[(20, 60)]),
                bot: rates(&[(30, 1)]),
                ..Budgets::default()
            },
            ..Self::new("telegram", 4096, Unit::Utf16)
        }
    }

    /// Telegram with rich messages, which are longer and have headings, lists and tables.
    ///
    /// The `wire` feature falls back to an ordinary message where a rich one is refused.
    pub fn telegram_rich() -> Self {
        Self {
            max_len: 32_768,
            text_limit: 32_768,
            dialect: Dialect::TelegramRich,
            tables: Tables::Native,
            ..Self::telegram()
        }
    }

    /// Discord.
    pub fn discord() -> Self {
        let preview = PreviewProfile {
            mode: PreviewMode::Off,
            interval_ms: 1200,
            group_interval_ms: 1200,
            resends_with_media: true,
            ..PreviewProfile::default()
        };
        Self {
            max_lines: 17,
            coalesce_min: Some(1500),
            reply_to_mode: ReplyToMode::Off,
            idempotency_ms: Some(120_000),
            typing_ms: Some(9000),
            preview: Some(preview),
            dialect: Dialect::Discord,
            budgets: Budgets {
                chat: rates(&[(5, 5)]),
                bot: rates(&[(50, 1)]),
                ..Budgets::default()
            },
            ..Self::new("discord", 2000, Unit::Chars)
        }
    }

    /// Slack. It documents 4000 characters for an edit and is reported to count bytes, which is
    /// safe for both.
    pub fn slack() -> Self {
        let preview = PreviewProfile {
            displaces_blocks: true,
            interval_ms: 1200,
            group_interval_ms: 1200,
            stream: Some(StreamProfile { needs_thread: true, ..StreamProfile::default() }),
            ..PreviewProfile::default()
        };
        Self {
            coalesce_min: Some(1500),
            reply_to_mode: ReplyToMode::Off,
            typing_ms: Some(60_000),
            typing_needs_thread: true,
            preview: Some(preview),
            dialect: Dialect::Slack,
            budgets: Budgets {
                chat: rates(&[(1, 1)]),
                frames: rates(&[(50, 60)]),
                limits_whole_bot: true,
                ..Budgets::default()
            },
            ..Self::new("slack", 4000, Unit::Bytes)
        }
    }

    /// Mattermost.
    pub fn mattermost() -> Self {
        let preview = PreviewProfile {
            displaces_blocks: true,
            shows_thinking: true,
            ..PreviewProfile::default()
        };
        Self {
            coalesce_min: Some(1500),
            reply_to_mode: ReplyToMode::Off,
            idempotency_ms: Some(30_000),
            typing_ms: Some(4500),
            preview: Some(preview),
            dialect: Dialect::Mattermost,
            tables: Tables::Native,
            budgets: Budgets {
                bot: rates(&[(100, 10)]),
                limits_whole_bot: true,
                ..Budgets::default()
            },
            ..Self::new("mattermost", 16_383, Unit::Chars)
        }
    }

    /// Matrix. An event holds 65,536 bytes, and an edit has four copies of its text.
    pub fn matrix() -> Self {
        let preview = PreviewProfile {
            mode: PreviewMode::Off,
            marks_drafts: true,
            ..PreviewProfile::default()
        };
        Self {
            reply_to_mode: ReplyToMode::Off,
            idempotency_ms: Some(30 * 60_000),
            typing_ms: Some(25_000),
            preview: Some(preview),
            dialect: Dialect::Matrix,
            tables: Tables::Native,
            budgets: Budgets { limits_whole_bot: true, ..Budgets::default() },
            ..Self::new("matrix", 16_000, Unit::Utf16)
        }
    }

    /// Microsoft Teams.
    pub fn msteams() -> Self {
        let stream = StreamProfile {
            cumulative: true,
            has_status: true,
            needs_thread: false,
            needs_direct: true,
            is_only_preview: true,
        };
        let preview = PreviewProfile { stream: Some(stream), ..PreviewProfile::default() };
        Self {
            typing_ms: Some(3000),
            preview: Some(preview),
            dialect: Dialect::Teams,
            budgets: Budgets {
                chat: rates(&[(7, 1), (8, 2), (60, 30), (1800, 3600)]),
                bot: rates(&[(50, 1)]),
                ..Budgets::default()
            },
            ..Self::new("msteams", 20_000, Unit::Utf16)
        }
    }

    /// WhatsApp.
    pub fn whatsapp() -> Self {
        Self {
            typing_ms: Some(20_000),
            dialect: Dialect::WhatsApp,
            tables: Tables::Bullets,
            budgets: Budgets { chat: rates(&[(45, 270)]), ..Budgets::default() },
            ..Self::new("whatsapp", 4096, Unit::Utf16)
        }
    }

    /// Signal. Longer text would travel as an attachment.
    pub fn signal() -> Self {
        Self {
            coalesce_min: Some(1500),
            typing_ms: Some(12_000),
            dialect: Dialect::Signal,
            tables: Tables::Bullets,
            budgets: Budgets { limits_whole_bot: true, ..Budgets::default() },
            ..Self::new("signal", 2000, Unit::Bytes)
        }
    }

    /// iMessage, which publishes no limit.
    pub fn imessage() -> Self {
        Self::new("imessage", 20_000, Unit::Utf16)
    }

    /// IRC. A line holds 512 bytes, its command and the sender's prefix included.
    pub fn irc() -> Self {
        Self { text_limit: 350, ..Self::new("irc", 400, Unit::Bytes) }
    }
}
