//! The line that begins a turn.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use chatflume::openclaw::Config;
use chatflume::render::Renderer;
use chatflume::{Context, Settings, Turn};
use serde::Deserialize;
use serde_json::Value;

use super::rendering::Rendering;

#[derive(Deserialize)]
pub struct Start {
    channel: String,
    /// Shaped like an `openclaw.json`, and resolved for `account` and `agent`.
    config: Option<Value>,
    account: Option<String>,
    agent: Option<String>,
    /// Any part of [`Settings`], laid over those of `config` or the channel's defaults.
    settings: Option<Value>,
    seed: Option<u64>,
    reply_to: Option<String>,
    #[serde(default)]
    media_roots: Vec<String>,
    #[serde(default)]
    group: bool,
    #[serde(default)]
    thread: bool,
    #[serde(default)]
    quote: bool,
    #[serde(default)]
    reasoning: bool,
    #[serde(default)]
    batched: bool,
    #[serde(default)]
    render: bool,
}

impl Start {
    pub fn into_turn(self) -> Result<(Turn, Option<Rendering>)> {
        let mut settings = Settings::new(crate::profile(&self.channel)?);
        if let Some(config) = &self.config {
            let config = Config::from_value(config).context("in `config`")?;
            let (account, agent) = (self.account.as_deref(), self.agent.as_deref());
            settings = config.resolve(&self.channel, account, agent)?.settings;
        }
        if let Some(changes) = self.settings {
            let mut merged = serde_json::to_value(settings)?;
            merge(&mut merged, changes);
            settings = super::parse(&merged).context("in `settings`")?;
        }
        // Keys come from the seed, and a platform drops a message whose key it has seen.
        let mut context = Context::new(self.seed.unwrap_or_else(|| fastrand::u64(..)));
        (context.reply_to, context.media_roots) = (self.reply_to, self.media_roots);
        (context.group, context.thread, context.quote) = (self.group, self.thread, self.quote);
        (context.reasoning, context.batched) = (self.reasoning, self.batched);
        let renderer = self.render.then(|| Renderer::for_settings(&settings));
        context.measure = renderer.clone().map(|renderer| Arc::new(renderer) as _);
        Ok((Turn::new(&settings, context)?, renderer.map(Rendering::new)))
    }
}

fn merge(base: &mut Value, changes: Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            for (key, change) in changes {
                merge(base.entry(key).or_insert(Value::Null), change);
            }
        }
        (base, changes) => *base = changes,
    }
}
