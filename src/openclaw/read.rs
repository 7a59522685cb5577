//! Picks our keys out of the tree, validates them, and notes those that look like ours and are not.

use std::collections::BTreeMap;
use std::format;
use std::string::String;
use std::vec::Vec;

use super::FindingKind::{Misplaced, NoEffect, OlderKey, Repeated, UnknownKey, UnsetVariable};
use super::host::INCLUDE;
use super::levels::{self, Channel, Entry, Level, Levels};
use super::older::{self, Meaning, Older};
use super::schema::{AGENT, CHANNEL, Keys, Kind, likely, names};
use super::tree::{Data, Node, Object};
use super::{ConfigError, Finding, Place};
use crate::Profile;

/// Real keys of OpenClaw that are one slip away from ours. Signal keeps its number in `account`.
const LOOKALIKES: [&str; 1] = ["account"];

#[derive(Debug, Default)]
pub(super) struct Reading<'a> {
    pub levels: Levels,
    pub findings: Vec<Finding>,
    pub older: Vec<Older<'a>>,
    /// The one whose keys are being read.
    channel: &'static str,
}

type Result<T = ()> = core::result::Result<T, ConfigError>;

pub(super) fn read(root: &Node) -> Result<Reading<'_>> {
    let mut reading = Reading::default();
    let place = Place { key: String::new(), position: root.position.clone() };
    if !matches!(root.data, Data::Object(_)) {
        return Err(place.error("the config must be an object, such as { channels: {} }"));
    }
    let members = reading.open(root, &place, ["agents", "channels"].into_iter())?;
    if let Some((node, place)) = member(members, &place, "agents") {
        reading.agents(node, &place)?;
    }
    if let Some((node, place)) = member(members, &place, "channels") {
        reading.channels(node, &place)?;
    }
    Ok(reading)
}

fn member<'a>(members: &'a Object, parent: &Place, key: &str) -> Option<(&'a Node, Place)> {
    members.get(key).filter(|node| !node.is_null()).map(|node| (node, node.place(parent, key)))
}

impl<'a> Reading<'a> {
    fn agents(&mut self, node: &Node, place: &Place) -> Result {
        let members = self.open(node, place, ["defaults", "list", "entries"].into_iter())?;
        if let Some((node, place)) = member(members, place, "defaults") {
            self.levels.defaults = self.agent(node, &place)?;
        }
        let mut agents = BTreeMap::new();
        if let Some((node, place)) = member(members, place, "entries") {
            let entries = self.object(node, &place)?;
            for (id, (node, place)) in with_ids(entries, &place) {
                let level = self.agent(node, &place)?;
                self.name(&mut agents, id, level, &place);
            }
        }
        if let Some((node, place)) = member(members, place, "list") {
            let Data::List(items) = &node.data else {
                return Err(place.error("must be a list, such as [{ id: \"main\" }]"));
            };
            for (index, node) in items.iter().enumerate() {
                let place = node.place(&Place::default(), &format!("{}[{index}]", place.key));
                let level = self.agent(node, &place)?;
                let Data::Object(members) = &node.data else { continue };
                match members.get("id").and_then(|id| id.scalar().as_str()) {
                    Some(id) => self.name(&mut agents, id, level, &place),
                    None if level.is_empty() => {}
                    None => return Err(place.error("needs an `id`, such as \"main\"")),
                }
            }
        }
        self.levels.agents = agents;
        Ok(())
    }

    fn agent(&mut self, node: &Node, place: &Place) -> Result<Level> {
        let (members, mut level) = (self.open(node, place, names(AGENT))?, Level::new());
        self.members(&mut level, "", AGENT, members, place)?;
        Ok(level)
    }

    fn channels(&mut self, node: &'a Node, place: &Place) -> Result {
        let channels = self.open(node, place, Profile::NAMES.into_iter())?;
        for name in Profile::NAMES {
            let Some((node, place)) = member(channels, place, name) else { continue };
            self.channel = name;
            let (level, members) =
                self.channel_level(node, &place, &["accounts", "defaultAccount"])?;
            let mut accounts = BTreeMap::new();
            if let Some((node, place)) = member(members, &place, "accounts") {
                for (id, (node, place)) in with_ids(self.object(node, &place)?, &place) {
                    let (level, _) = self.channel_level(node, &place, &[])?;
                    self.name(&mut accounts, id, level, &place);
                }
            }
            let default_account =
                members.get("defaultAccount").and_then(|id| id.scalar().as_str()).map(String::from);
            self.levels.channels.insert(name, Channel { level, accounts, default_account });
        }
        Ok(())
    }

    /// Current keys go in first, so that an older one fills only a gap.
    fn channel_level(
        &mut self,
        node: &'a Node,
        place: &Place,
        extra: &[&'static str],
    ) -> Result<(Level, &'a Object)> {
        let members = self.open(
            node,
            place,
            names(CHANNEL).chain(older::NAMES).chain(extra.iter().copied()),
        )?;
        let (found, mut level) = (older::find(self.channel, place, members)?, Level::new());
        for key in CHANNEL {
            let is_older = |node: &Node| found.iter().any(|older| std::ptr::eq(older.node, node));
            if !members.get(key.0).is_some_and(is_older) {
                self.members(&mut level, "", std::slice::from_ref(key), members, place)?;
            }
        }
        for mut older in found {
            let Older { node, place, new, kind, meaning } = &mut older;
            if let Some(winner) = level.get(*new) {
                *meaning = Meaning::Nothing(format!("`{}` overrides it", winner.place.key));
            } else if let Some(name) = &node.unset {
                return Err(place.error(format!("needs ${{{name}}}, which is not set; set it")));
            }
            match meaning {
                Meaning::Same => self.entry(&mut level, new, *kind, node, place)?,
                Meaning::Becomes(value) => {
                    level.insert(
                        (*new).into(),
                        Entry { value: value.clone(), place: place.clone() },
                    );
                }
                Meaning::Nothing(_) => {}
            }
            self.findings.push(match meaning {
                // Half of a boolean `streaming` may be overridden while the other half counts.
                Meaning::Nothing(why) => place.finding(
                    NoEffect,
                    format!("does not set `{new}`, since {why}; correct it or remove it"),
                ),
                _ => place.finding(OlderKey, format!("is an older form of `{new}`")),
            });
            self.older.push(older);
        }
        Ok((level, members))
    }

    fn members(
        &mut self,
        level: &mut Level,
        prefix: &str,
        keys: Keys,
        members: &Object,
        parent: &Place,
    ) -> Result {
        keys.iter().try_for_each(|(name, kind)| match member(members, parent, name) {
            Some((node, at)) => self.entry(level, &format!("{prefix}{name}"), *kind, node, &at),
            None => Ok(()),
        })
    }

    fn entry(
        &mut self,
        level: &mut Level,
        key: &str,
        kind: Kind,
        node: &Node,
        at: &Place,
    ) -> Result {
        let items = if let Data::List(items) = &node.data { items.as_slice() } else { &[] };
        let unset = [node].into_iter().chain(items).find_map(|node| node.unset.as_ref());
        let unset = unset.map(|name| format!("needs ${{{name}}}, which is not set"));
        let value = kind.value(self.channel, node).map_err(|allowed| match &unset {
            Some(unset) => at.error(format!("{unset}; it must be {allowed}")),
            None => at.error(format!("must be {allowed}")),
        })?;
        match kind {
            Kind::Unsupported => {
                self.findings.push(at.finding(NoEffect, "is an option that only OpenClaw has"));
                return Ok(());
            }
            Kind::Group(keys) => {
                let members = self.object(node, at)?;
                self.members(level, &format!("{key}."), keys, members, at)?;
                self.strangers(members, at, keys);
            }
            _ => self.note_repeat(node, at),
        }
        self.findings.extend(unset.map(|unset| at.finding(UnsetVariable, unset + "; set it")));
        level.insert(key.into(), Entry { value, place: at.clone() });
        Ok(())
    }

    fn object<'n>(&mut self, node: &'n Node, place: &Place) -> Result<&'n Object> {
        let Data::Object(members) = &node.data else {
            return Err(place.error("must be an object"));
        };
        if let Some((_, place)) = member(members, place, INCLUDE) {
            return Err(place.error(
                "is followed only when the config is loaded from its file; \
                 load it that way, or put the included keys in its place",
            ));
        }
        self.note_repeat(node, place);
        Ok(members)
    }

    /// An object in which only the `known` keys are ours.
    fn open<'n>(
        &mut self,
        node: &'n Node,
        place: &Place,
        known: impl Iterator<Item = &'static str> + Clone,
    ) -> Result<&'n Object> {
        let members = self.object(node, place)?;
        for (key, node) in members {
            if known.clone().chain(LOOKALIKES).any(|name| name == key) {
                continue;
            }
            let (kind, message) = if let Some(home) = home(key) {
                (Misplaced, format!("is not read here; move it under {home}"))
            } else if let Some(name) = likely(key, known.clone()) {
                (UnknownKey, format!("is ignored; did you mean `{name}`?"))
            } else {
                continue;
            };
            self.findings.push(node.place(place, key).finding(kind, message));
        }
        Ok(members)
    }

    /// Notes each key that is not one of `keys`, in an object that should hold no others.
    fn strangers(&mut self, members: &Object, place: &Place, keys: Keys) {
        for (key, node) in members.iter().filter(|(key, _)| !names(keys).any(|name| name == *key)) {
            let mend = match likely(key, names(keys)) {
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("the keys here are {}", Vec::from_iter(names(keys)).join(", ")),
            };
            let finding = node.place(place, key).finding(UnknownKey, format!("is ignored; {mend}"));
            self.findings.push(finding);
        }
    }

    fn note_repeat(&mut self, node: &Node, place: &Place) {
        if node.is_repeated {
            let message = "is given twice, and only this one counts; merge the two";
            self.findings.push(place.finding(Repeated, message));
        }
    }

    fn name(&mut self, named: &mut BTreeMap<String, Level>, id: &str, level: Level, place: &Place) {
        let id = levels::id(id);
        if named.contains_key(&id) {
            let message = "is ignored, since another has the same id; merge the two";
            self.findings.push(place.finding(Repeated, message));
        }
        named.entry(id).or_insert(level);
    }
}

fn with_ids<'n>(
    members: &'n Object,
    parent: &Place,
) -> impl Iterator<Item = (&'n String, (&'n Node, Place))> {
    members.keys().filter_map(move |id| Some((id, member(members, parent, id)?)))
}

/// Where a key of ours is read.
fn home(key: &str) -> Option<&'static str> {
    // Other parts of OpenClaw have keys of these names too.
    let is_distinct = !matches!(key, "markdown" | "retry");
    if names(AGENT).any(|name| name == key) {
        Some("`agents.defaults`")
    } else if names(CHANNEL).chain(older::NAMES).any(|name| name == key) && is_distinct {
        Some("a channel, such as `channels.telegram`")
    } else {
        None
    }
}
