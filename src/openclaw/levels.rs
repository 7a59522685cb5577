//! Our keys in their current form, sorted by whom they apply to.

use std::collections::BTreeMap;
use std::string::String;
use std::vec::Vec;

use serde_json::Value;

use super::Place;

/// The keys of one agent, channel or account, by their path from there down.
pub(super) type Level = BTreeMap<String, Entry>;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// Null for a group, whose members are entries of their own.
    pub value: Value,
    pub place: Place,
}

/// Ids are in lower case.
#[derive(Clone, Debug, Default)]
pub(super) struct Levels {
    pub defaults: Level,
    pub agents: BTreeMap<String, Level>,
    pub channels: BTreeMap<&'static str, Channel>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Channel {
    pub level: Level,
    pub accounts: BTreeMap<String, Level>,
    pub default_account: Option<String>,
}

impl Channel {
    /// As in OpenClaw, a `defaultAccount` counts only if there is such an account.
    fn account(&self, name: Option<&str>) -> Option<&Level> {
        let named = |name: &str| self.accounts.get(&id(name));
        match name {
            Some(name) => named(name),
            None => self.default_account.as_deref().and_then(named).or_else(|| named("default")),
        }
    }
}

/// The levels that apply to one turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stack<'a> {
    pub account: Option<&'a Level>,
    pub channel: Option<&'a Level>,
    pub agent: Option<&'a Level>,
    pub defaults: &'a Level,
}

pub(super) fn id(written: &str) -> String {
    written.trim().to_ascii_lowercase()
}

impl Levels {
    pub fn stack(&self, channel: &str, account: Option<&str>, agent: Option<&str>) -> Stack<'_> {
        let channel = self.channels.get(channel);
        Stack {
            account: channel.and_then(|channel| channel.account(account)),
            channel: channel.map(|channel| &channel.level),
            agent: agent.and_then(|agent| self.agents.get(&id(agent))),
            defaults: &self.defaults,
        }
    }

    /// What each channel and account says, however it was written.
    pub fn channel_values(&self) -> Vec<Vec<(&String, &Value)>> {
        let levels = self.channels.values().flat_map(|it| it.accounts.values().chain([&it.level]));
        let values = levels.map(|level| level.iter().map(|(key, entry)| (key, &entry.value)));
        values.map(|values| values.filter(|(_, value)| !value.is_null()).collect()).collect()
    }
}

impl<'a> Stack<'a> {
    /// The strongest first.
    pub fn levels(&self) -> impl Iterator<Item = &'a Level> + use<'a> {
        [self.account, self.channel, self.agent, Some(self.defaults)].into_iter().flatten()
    }

    pub fn get(&self, key: &str) -> Option<&'a Entry> {
        self.levels().find_map(|level| level.get(key))
    }

    /// Null if no level has the key.
    pub fn value(&self, key: &str) -> &'a Value {
        self.get(key).map_or(&Value::Null, |entry| &entry.value)
    }
}
