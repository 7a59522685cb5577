//! The flags of `send`, and what they come to.

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use chatflume::{ReplyToMode, Settings};
use chatflume_client::{Account, Format, Target};

use crate::mode::Mode;

#[derive(clap::Args)]
#[command(after_help = "The token comes from the environment, never from a flag.

Exit status: 0 all was delivered; 1 it was not, and the missing text is on standard output;
2 bad flags; 3 all was delivered, but the input broke off; 130 interrupted.")]
pub struct Args {
    /// telegram, discord, slack, mattermost, matrix or msteams
    #[arg(long)]
    channel: String,
    /// The id of the chat, channel, room or conversation
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    chat: String,
    /// The server; Mattermost, Matrix and Teams need it [default: the platform's own]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The environment variable that holds the token
    #[arg(long, value_name = "NAME", default_value = "CHATFLUME_TOKEN")]
    token_env: String,
    /// Read a provider's server-sent events [default: plain text]
    #[arg(long, value_enum)]
    from: Option<Provider>,
    /// How the reply is delivered [default: as the config or the channel says]
    #[arg(long, value_enum)]
    mode: Option<Mode>,
    /// Take the settings from an openclaw.json
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// One of the config's accounts
    #[arg(long, requires = "config")]
    account: Option<String>,
    /// One of the config's agents
    #[arg(long, requires = "config")]
    agent: Option<String>,
    /// The id of a topic or thread, or of the message at its root
    #[arg(long, value_name = "ID")]
    thread: Option<String>,
    /// The id of the message that the answer replies to
    #[arg(long, value_name = "ID")]
    reply_to: Option<String>,
    /// The id of the user who is answered; a Slack stream needs it outside a direct message
    #[arg(long, value_name = "ID")]
    user: Option<String>,
    /// The id of that user's Slack workspace
    #[arg(long, value_name = "ID")]
    team: Option<String>,
    /// The chat has several people in it, so its pace is slower
    #[arg(long)]
    group: bool,
    /// Let a MEDIA: line in the text name files under this folder; may be repeated
    #[arg(long, value_name = "FOLDER")]
    media_root: Vec<PathBuf>,
    /// Write a trace that `chatflume run` replays
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Provider {
    /// OpenAI's chat completions, and the servers that imitate them
    OpenaiChat,
    /// OpenAI's Responses
    OpenaiResponses,
    /// Anthropic's Messages
    Anthropic,
}

impl Args {
    pub fn format(&self) -> Option<Format> {
        self.from.map(|provider| match provider {
            Provider::OpenaiChat => Format::OpenAiChat,
            Provider::OpenaiResponses => Format::OpenAiResponses,
            Provider::Anthropic => Format::Anthropic,
        })
    }

    /// The error does not repeat `--token-env`, which may have been given the token by mistake.
    pub fn account(&self) -> Result<Account> {
        let token = env::var(&self.token_env).ok().context(
            "there is no token; put it in CHATFLUME_TOKEN, or in the variable that --token-env names",
        )?;
        Ok(self.base_url.iter().fold(Account::new(token.trim()), Account::base_url))
    }

    pub fn settings(&self) -> Result<Settings> {
        let mut settings = match &self.config {
            Some(path) => self.configured(path)?,
            None => Settings::new(crate::profile(&self.channel)?),
        };
        if let Some(mode) = self.mode {
            mode.apply(&mut settings);
        }
        // Most channels reply only where the text asks for it, and the flag asks for it here.
        if self.reply_to.is_some() && settings.reply_to_mode != ReplyToMode::All {
            settings.reply_to_mode = ReplyToMode::First;
        }
        Ok(settings)
    }

    fn configured(&self, path: &Path) -> Result<Settings> {
        ensure!(path != "-", "standard input holds the reply; give --config a file");

        let (account, agent) = (self.account.as_deref(), self.agent.as_deref());
        let resolved = crate::config::load(path)?.resolve(&self.channel, account, agent)?;
        ensure!(account.is_none() || resolved.has_account, "the config has no such account");
        ensure!(agent.is_none() || resolved.has_agent, "the config has no such agent");
        Ok(resolved.settings)
    }

    pub fn target(&self) -> Result<Target> {
        let mut target = Target::from(self.chat.as_str());
        target.address.thread.clone_from(&self.thread);
        target.address.user.clone_from(&self.user);
        target.address.team.clone_from(&self.team);
        target.context.reply_to.clone_from(&self.reply_to);
        target.context.group = self.group;
        for root in &self.media_root {
            ensure!(root.is_dir(), "{} is not a folder; give --media-root one", root.display());
            target.context.media_roots.push(path::absolute(root)?.display().to_string());
        }
        Ok(target)
    }
}
