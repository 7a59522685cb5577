//! Reads [`Settings`](crate::Settings) from an OpenClaw config, and explains them.
//!
//! ```
//! use chatflume::openclaw::{Config, FindingKind};
//! use chatflume::{Context, Layer};
//!
//! let config = Config::parse(r#"{
//!     agents: { defaults: { blockStreamingDefault: "on" } },
//!     channels: { telegram: {}, discord: { token: "not ours, and never shown" } },
//! }"#)?;
//!
//! let telegram = config.resolve("telegram", None, None)?;
//! assert_eq!(telegram.settings.layer(&Context::new(1)), Layer::Blocks);
//! // Discord needs a switch of its own.
//! assert_eq!(config.check()[0].kind, FindingKind::MissingSwitch);
//! # Ok::<(), chatflume::openclaw::ConfigError>(())
//! ```
//!
//! Keys that have nothing to do with delivery are skipped. No error, finding or change quotes them.
//! Time and memory are linear in the size of the config. A file is at most 2 MiB, and nests at most
//! 64 deep.

// text ─ tree ─ host ─ read (schema, older) ─▶ levels ─ resolve (layer) ─▶ settings ─ check
//                        └─▶ older keys ─ migrate (edit) ─▶ text
mod check;
mod edit;
mod host;
mod layer;
mod levels;
mod migrate;
mod older;
mod read;
mod report;
mod resolve;
mod schema;
mod tree;

use std::format;
use std::vec::Vec;

use serde_json::Value;

pub use self::host::{File, Host};
use self::levels::Levels;
pub use self::migrate::{Change, Migration, migrate, migrate_files};
pub use self::report::{ConfigError, Finding, FindingKind, Place, Position};
pub use self::resolve::{Explained, Resolved};
use self::tree::Node;
use crate::Profile;

/// The keys of an `openclaw.json` that bear on delivery, validated. It keeps none of the others.
#[derive(Clone, Debug)]
pub struct Config {
    levels: Levels,
    /// Those that show without resolving anything.
    findings: Vec<Finding>,
}

impl Config {
    /// Reads JSON5 text. `${NAME}` stays as it is written.
    ///
    /// # Errors
    ///
    /// If the text is not JSON5 or is past a limit, if a key of ours has a value that it cannot
    /// have, or if an `$include` could hold such keys. [`load`](Self::load) follows those.
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        Self::read(&Node::parse(None, text)?)
    }

    /// Reads a config that is already parsed. Its places have a key and no position.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse).
    pub fn from_value(value: &Value) -> Result<Self, ConfigError> {
        Self::read(&Node::from_value(value, 0)?)
    }

    /// Reads a file, and asks `host` for what `$include` and `${NAME}` refer to.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse), and if includes cannot be read, form a cycle, are more than 10
    /// deep, or come to more than 1000 files or 8 MiB.
    pub fn load(file: &File, host: &mut dyn Host) -> Result<Self, ConfigError> {
        Self::read(&host::load(file, host)?)
    }

    fn read(root: &Node) -> Result<Self, ConfigError> {
        let read::Reading { levels, findings, .. } = read::read(root)?;
        Ok(Self { levels, findings })
    }

    /// The settings for a channel, with where each came from.
    ///
    /// Ids match in any ASCII letter case. No account means the channel's `defaultAccount`, else
    /// the one called `default`. An account or an agent that the config does not have overrides
    /// nothing.
    ///
    /// # Errors
    ///
    /// If `channel` is not one of [`Profile::NAMES`].
    pub fn resolve(
        &self,
        channel: &str,
        account: Option<&str>,
        agent: Option<&str>,
    ) -> Result<Resolved, ConfigError> {
        let profile = Profile::named(channel).ok_or_else(|| {
            let names = Profile::NAMES.join(", ");
            Place::default().error(format!("there is no channel {channel:?}; use one of {names}"))
        })?;
        Ok(resolve::resolve(&self.levels.stack(&profile.name, account, agent), profile))
    }

    /// What does nothing, or not what it seems to, in the order of the file.
    pub fn check(&self) -> Vec<Finding> {
        let mut findings = [self.findings.clone(), check::check(&self.levels)].concat();
        findings.sort_by(|a, b| a.place.position.cmp(&b.place.position));
        findings
    }
}
