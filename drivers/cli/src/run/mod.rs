//! `chatflume run`: the line protocol. Each line in gets exactly one line out, at once.

mod rendering;
mod start;

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use chatflume::render::Rendered;
use chatflume::{Action, Event, Machine, Time, Turn};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::rendering::Rendering;
use self::start::Start;
use crate::input;

/// Past this many ended turns, an event for a turn that never began can no longer be told from a late one.
const MAX_ENDED: usize = 100_000;

#[derive(clap::Args)]
pub struct Args {
    /// A recorded trace to replay [default: standard input]
    file: Option<PathBuf>,
}

/// What any line may have beside its event.
#[derive(Deserialize)]
struct Envelope {
    at: Option<f64>,
    turn: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Response {
    Actions { actions: Vec<Addressed>, deadline: Option<Time> },
    Error { error: String },
}

#[derive(Serialize)]
struct Addressed {
    #[serde(flatten)]
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    rendered: Option<Rendered>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<String>,
}

struct Session {
    started: Instant,
    turns: BTreeMap<Option<String>, (Turn, Option<Rendering>)>,
    ended: HashSet<Option<String>>,
}

pub fn main(args: &Args) -> Result<()> {
    let mut session =
        Session { started: Instant::now(), turns: BTreeMap::new(), ended: HashSet::new() };
    let mut out = io::stdout().lock();
    for line in input::lines(args.file.as_deref())? {
        let response = line?.context("cannot read the line").and_then(|line| session.handle(&line));
        let mut json = serde_json::to_vec(
            &response.unwrap_or_else(|error| Response::Error { error: format!("{error:#}") }),
        )?;
        json.push(b'\n');
        out.write_all(&json)?;
        out.flush()?;
    }
    Ok(())
}

impl Session {
    /// Nothing changes unless the whole line is good.
    fn handle(&mut self, line: &str) -> Result<Response> {
        let line: Value = serde_json::from_str(line).context("the line is not JSON")?;
        ensure!(line.is_object(), r#"the line must be an object, such as {{"type": "tick"}}"#);
        let Envelope { at, turn: name } = parse(&line)?;
        ensure!(
            at.is_none_or(|at| at >= 0.0),
            "`at` is negative; give milliseconds from any origin"
        );
        let now = line["at"]
            .as_u64()
            .or(at.map(|at| at as u64))
            .map_or_else(|| self.started.elapsed().into(), Time);
        if line["type"] == "start" {
            ensure!(
                !self.turns.contains_key(&name),
                "this turn is still open; wait for its `done`, or give the new one another `turn` name"
            );
            self.turns.insert(name, parse::<Start>(&line)?.into_turn()?);
        } else {
            let event: Event = parse(&line)?;
            match self.turns.get_mut(&name) {
                Some((turn, rendering)) => {
                    rendering.iter_mut().for_each(|rendering| rendering.observe(&event));
                    turn.handle(now, event.as_ref());
                }
                None if event == Event::Tick
                    || self.ended.contains(&name)
                    || self.ended.len() == MAX_ENDED => {}
                None => {
                    bail!("this turn has not begun; send `start` first, with the same `turn` name")
                }
            }
        }
        Ok(self.poll(now))
    }

    fn poll(&mut self, now: Time) -> Response {
        let mut actions = Vec::new();
        self.turns.retain(|name, (turn, rendering)| {
            actions.extend(std::iter::from_fn(|| turn.poll(now)).map(|action| {
                let rendered = rendering.as_mut().and_then(|rendering| rendering.of(&action));
                Addressed { action, rendered, turn: name.clone() }
            }));
            let has_ended = actions.last().is_some_and(|last| {
                last.turn == *name && matches!(last.action, Action::Done { .. })
            });
            if has_ended && self.ended.len() < MAX_ENDED {
                self.ended.insert(name.clone());
            }
            !has_ended
        });
        Response::Actions {
            actions,
            deadline: self.turns.values().filter_map(|(turn, _)| turn.deadline()).min(),
        }
    }
}

/// An error names the field at fault.
fn parse<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T> {
    Ok(serde_path_to_error::deserialize(value)?)
}
