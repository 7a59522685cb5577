//! The event that begins a turn.

use std::format;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use serde::Deserialize;
use serde_json::Value;

use super::{Error, parse};
use crate::openclaw::Config;
use crate::render::Renderer;
use crate::{Context, Destination, Profile, Settings};

/// The fields of a `start` line. Only `channel` is needed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Start {
    /// One of [`Profile::NAMES`].
    pub channel: String,
    /// Shaped like an `openclaw.json`, and resolved for `account` and `agent`.
    pub config: Option<Value>,
    /// Also tells apart the budgets of several bots on one platform.
    pub account: Option<String>,
    /// The agent in `config`.
    pub agent: Option<String>,
    /// Any part of [`Settings`], laid over those of `config` or the channel's defaults.
    pub settings: Option<Value>,
    /// See [`Destination::chat`].
    pub chat: Option<String>,
    /// See [`Destination::thread`]. It implies `thread`.
    pub thread_id: Option<String>,
    /// See [`Context::seed`]. Without it, each turn gets its own.
    pub seed: Option<u64>,
    /// See [`Context::reply_to`].
    pub reply_to: Option<String>,
    /// See [`Context::media_roots`].
    pub media_roots: Vec<String>,
    /// See [`Context::group`].
    pub group: bool,
    /// See [`Context::thread`].
    pub thread: bool,
    /// See [`Context::quote`].
    pub quote: bool,
    /// See [`Context::reasoning`].
    pub reasoning: bool,
    /// See [`Context::batched`].
    pub batched: bool,
    /// Actions carry the platform's own form of their text, and that form keeps the limit too.
    pub render: bool,
}

impl Start {
    /// `spare_seed` serves if it has no seed of its own.
    pub(super) fn context(&self, settings: &Settings, spare_seed: u64) -> Context {
        Context {
            seed: self.seed.unwrap_or(spare_seed),
            reply_to: self.reply_to.clone(),
            batched: self.batched,
            group: self.group,
            thread: self.thread || self.thread_id.is_some(),
            quote: self.quote,
            reasoning: self.reasoning,
            media_roots: self.media_roots.clone(),
            measure: self.render.then(|| Arc::new(Renderer::for_settings(settings)) as _),
        }
    }

    /// Whose budgets the turn shares.
    pub(super) fn destination(&self) -> Destination<'_> {
        Destination {
            account: self.account.as_deref().unwrap_or("default"),
            chat: self.chat.as_deref(),
            thread: self.thread_id.as_deref(),
        }
    }

    /// The settings of the turn.
    ///
    /// # Errors
    ///
    /// If the channel, the config or the settings cannot be read, or cannot work.
    pub fn settings(&self) -> Result<Settings, Error> {
        let unknown = || {
            Error::new(format!(
                "there is no channel {:?}; set `channel` to one of {}",
                self.channel,
                Profile::NAMES.join(", ")
            ))
        };
        let mut settings = Settings::new(Profile::named(&self.channel).ok_or_else(unknown)?);
        if let Some(config) = &self.config {
            let resolved = Config::from_value(config).and_then(|config| {
                config.resolve(&self.channel, self.account.as_deref(), self.agent.as_deref())
            });
            settings =
                resolved.map_err(|error| Error::new(format!("in `config`: {error}")))?.settings;
        }
        if let Some(changes) = &self.settings {
            let mut merged = serde_json::to_value(settings).map_err(Error::new)?;
            merge(&mut merged, changes);
            settings =
                parse(&merged).map_err(|error| Error::new(format!("in `settings`: {error}")))?;
        }
        settings.check().map_err(Error::new)?;
        Ok(settings)
    }
}

fn merge(base: &mut Value, changes: &Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            for (key, change) in changes {
                merge(base.entry(key).or_insert(Value::Null), change);
            }
        }
        (base, changes) => base.clone_from(changes),
    }
}
