//! `chatflume config show`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use chatflume::Context;
use chatflume::openclaw::{Explained, FindingKind, Place, Resolved};
use serde_json::{Map, Value, json};

#[derive(clap::Args)]
pub struct Args {
    /// An openclaw.json, or - for standard input
    file: PathBuf,
    /// OpenClaw's id of the channel, such as telegram
    #[arg(long)]
    channel: String,
    /// One of the channel's accounts [default: its defaultAccount, else the one called "default"]
    #[arg(long)]
    account: Option<String>,
    /// One of the agents [default: none, so only agents.defaults counts]
    #[arg(long)]
    agent: Option<String>,
    /// Print one flat object, with NAME_source beside each NAME
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<()> {
    let config = super::load(&args.file)?;
    let resolved = config.resolve(&args.channel, args.account.as_deref(), args.agent.as_deref())?;
    let (mut out, mut warnings) = (io::stdout().lock(), io::stderr().lock());
    let ids = [
        ("account", &args.account, resolved.has_account),
        ("agent", &args.agent, resolved.has_agent),
    ];
    for (what, id, is_known) in ids {
        if let (Some(id), false) = (id, is_known) {
            writeln!(warnings, "warning: there is no {what} {id:?}, so it overrides nothing")?;
        }
    }
    for finding in config.check().iter().filter(|it| it.kind != FindingKind::OlderKey) {
        writeln!(warnings, "warning: {finding}")?;
    }
    if args.json {
        return Ok(writeln!(out, "{:#}", flat(&resolved))?);
    }
    writeln!(out, "{}\n", resolved.reason.replace(". ", ".\n"))?;
    for Explained { name, value, source, clamp, .. } in &resolved.values {
        let position = source.as_ref().and_then(|place| place.position.as_ref());
        let position = position.map_or(String::new(), |position| format!(" ({position})"));
        let clamp = clamp.as_ref().map_or(String::new(), |clamp| format!("; {clamp}"));
        let (value, key) = (value.to_string(), key(source.as_ref()));
        writeln!(out, "{name:<30} {value:<13} {key}{position}{clamp}")?;
    }
    Ok(())
}

fn key(source: Option<&Place>) -> &str {
    source.map_or("built-in", |place| &place.key)
}

fn flat(Resolved { settings, values, reason, .. }: &Resolved) -> Value {
    let mut object = Map::from_iter([
        ("channel".into(), json!(settings.profile.name)),
        ("unit".into(), json!(settings.profile.unit)),
        ("layer".into(), json!(settings.layer(&Context::new(0)))),
        ("layer_reason".into(), json!(reason)),
    ]);
    for Explained { name, value, source, clamp, .. } in values {
        object.insert(name.clone(), value.clone());
        object.insert(format!("{name}_source"), key(source.as_ref()).into());
        object.extend(clamp.as_ref().map(|clamp| (format!("{name}_clamp"), json!(clamp))));
    }
    object.into()
}
