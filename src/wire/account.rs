//! Who speaks, and where.

use std::fmt;
use std::string::String;

/// A bot's token, and the server that takes it. `Debug` shows neither.
///
/// ```
/// use chatflume::wire::Account;
///
/// let account = Account::new("syt_secret").base_url("https://matrix.example.org");
/// assert_eq!(format!("{account:?}"), "Account { .. }");
/// ```
#[derive(Clone)]
pub struct Account {
    pub(super) token: Token,
    pub(super) base_url: Option<String>,
}

impl Account {
    /// An account on the platform's public server. The token has no `Bot` or `Bearer` before it.
    pub fn new(token: impl Into<String>) -> Self {
        Self { token: Token(token.into()), base_url: None }
    }

    /// Sets the server. Mattermost and Matrix need their root URL, and Teams the `serviceUrl`.
    ///
    /// On the others it replaces `https://api.telegram.org`, `https://discord.com/api/v10` or
    /// `https://slack.com/api`.
    #[must_use]
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }
}

impl fmt::Debug for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Account").finish_non_exhaustive()
    }
}

/// It has no `Debug`, so that nothing which holds it can derive one.
#[derive(Clone)]
pub(super) struct Token(pub String);

impl Token {
    /// `text` without the token. The part after a colon goes first, since a URL may spell that
    /// `%3A`.
    pub fn hide_in(&self, text: &str) -> String {
        let secret = self.0.rsplit(':').find(|part| !part.is_empty()).unwrap_or(&self.0);
        text.replace(secret, "<token>")
    }
}

/// The chat that a turn goes to.
///
/// ```
/// use chatflume::wire::Address;
///
/// let mut address = Address::new("C0123");
/// address.thread = Some("1700000000.000100".into());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Address {
    /// The id of the chat, channel, room or conversation.
    pub chat: String,
    /// The id of the topic or thread, or of the message at its root. Set
    /// [`Context::thread`](crate::Context::thread) with it. On Telegram, pass a message's
    /// `message_thread_id` only if its `is_topic_message` is true.
    pub thread: Option<String>,
    /// The id of the user who is answered. A Slack stream needs it outside a direct message.
    pub user: Option<String>,
    /// The id of that user's workspace, which such a stream needs too.
    pub team: Option<String>,
    /// The bot's own id. Teams is told it, and on Matrix it saves a request.
    pub bot: Option<String>,
}

impl Address {
    /// A chat, outside any thread.
    pub fn new(chat: impl Into<String>) -> Self {
        Self { chat: chat.into(), thread: None, user: None, team: None, bot: None }
    }
}

/// Why a [`Wire`](super::Wire) cannot be built. It never repeats a token or a URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    /// The profile's dialect belongs to none of the six platforms.
    #[error(
        "there are no requests for `{0}`; use telegram, discord, slack, mattermost, matrix or msteams"
    )]
    Unsupported(String),
    /// The platform has no public server.
    #[error("`{0}` has no public server; set the base URL")]
    NoBaseUrl(String),
    /// The base URL is not a plain one.
    #[error(
        "the base URL must start with http:// or https://, and have no login, query or fragment"
    )]
    BadBaseUrl,
    /// The token could not be put in a request as it is.
    #[error(
        "the token is empty, or has white space or a character that this platform's never have"
    )]
    BadToken,
    /// A field of the [`Address`] cannot be an id on the platform.
    #[error("the address's `{0}` is not an id on this platform")]
    BadAddress(&'static str),
}
