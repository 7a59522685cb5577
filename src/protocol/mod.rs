//! The line protocol: a [`Dispatcher`] that reads and writes JSON. `docs/protocol.md` describes it.
//!
//! ```
//! use chatflume::Time;
//! use chatflume::protocol::Session;
//!
//! let mut session = Session::new(7);
//! let answer = session.line(Time(0), r#"{"type": "start", "channel": "irc"}"#);
//! assert_eq!(answer, r#"{"actions":[],"deadline":null}"#);
//! assert!(session.line(Time(9), r#"{"type": "finish", "text": "Hi."}"#).contains(r#""text":"Hi.""#));
//! ```

mod rendering;
mod start;

use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::rendering::Rendering;
pub use self::start::Start;
use crate::render::{Rendered, Renderer};
use crate::{Action, Dispatcher, Event, MAX_OPEN_TURNS, Machine, Time, TurnId};

/// Fields that hold an id, which platforms and models often give as a number.
const IDS: [&str; 5] = ["chat", "id", "message", "reply_to", "thread_id"];

/// Why a line was refused. It names the cause and the mend.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{error}")]
pub struct Error {
    error: String,
}

impl Error {
    /// An error that says `cause`.
    pub fn new(cause: impl ToString) -> Self {
        Self { error: cause.to_string() }
    }

    /// The line that answers with it.
    pub fn to_line(&self) -> String {
        to_json(self)
    }
}

#[derive(Serialize)]
struct Response {
    actions: Vec<Addressed>,
    deadline: Option<Time>,
}

#[derive(Serialize)]
struct Addressed {
    #[serde(flatten)]
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    rendered: Option<Rendered>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Name,
}

/// What any line may have beside its event.
#[derive(Deserialize)]
struct Envelope {
    at: Option<f64>,
    turn: Name,
}

type Name = Option<String>;

/// Any number of turns, told apart by name.
#[derive(Debug)]
pub struct Session {
    dispatcher: Dispatcher,
    now: Time,
    seeds: fastrand::Rng,
    ids: BTreeMap<Name, TurnId>,
    open: BTreeMap<TurnId, (Name, Option<Rendering>)>,
    /// Once this is full, an event for a turn that never began cannot be told from a late one.
    ended: BTreeSet<Name>,
}

impl Session {
    /// A session with no turns. Those without a `seed` draw theirs from `entropy`, which must be
    /// random: keys come from the seed, and a platform drops a message whose key it has seen.
    pub fn new(entropy: u64) -> Self {
        let seeds = fastrand::Rng::with_seed(entropy);
        Self {
            dispatcher: Dispatcher::new(),
            now: Time::ZERO,
            seeds,
            ids: BTreeMap::new(),
            open: BTreeMap::new(),
            ended: BTreeSet::new(),
        }
    }

    /// Answers one line. `clock` counts if it has no `at`. A bad line gets an error and changes
    /// nothing.
    pub fn line(&mut self, clock: Time, line: &str) -> String {
        self.handle(clock, line).map_or_else(|error| error.to_line(), |()| to_json(&self.poll()))
    }

    fn handle(&mut self, clock: Time, line: &str) -> Result<(), Error> {
        let line = tidied(line)?;
        let Envelope { at, turn: name } = parse(&line)?;
        let now = match (line["at"].as_u64(), at) {
            (Some(exact), _) => Time(exact),
            (None, Some(at)) if at >= 0.0 => Time(at as u64),
            (None, Some(_)) => {
                return Err(Error::new("`at` is negative; give milliseconds from any origin"));
            }
            (None, None) => clock,
        };
        if line["type"] == "start" {
            self.start(now, name, &parse(&line)?)?;
        } else {
            self.event(now, &name, &parse(&line)?)?;
        }
        self.now = now;
        Ok(())
    }

    fn start(&mut self, now: Time, name: Name, start: &Start) -> Result<(), Error> {
        if self.ids.contains_key(&name) {
            return Err(Error::new(
                "this turn is still open; wait for its `done`, or give the new one another `turn` name",
            ));
        }
        let (settings, context) = start.resolve(self.seeds.u64(..))?;
        settings.check().map_err(Error::new)?;
        // With no turn open, an earlier time is a new origin, as where two traces are replayed in a
        // row.
        if self.open.is_empty() && now < self.now {
            self.dispatcher = Dispatcher::new();
        }
        let id =
            self.dispatcher.start(&settings, context, start.destination()).map_err(Error::new)?;
        self.ids.insert(name.clone(), id);
        self.open.insert(
            id,
            (name, start.render.then(|| Rendering::new(Renderer::for_settings(&settings)))),
        );
        Ok(())
    }

    fn event(&mut self, now: Time, name: &Name, event: &Event) -> Result<(), Error> {
        if let Some(&id) = self.ids.get(name) {
            if let Some((_, Some(rendering))) = self.open.get_mut(&id) {
                rendering.observe(event);
            }
            self.dispatcher.handle(now, (id, event.as_ref()));
        } else if *event != Event::Tick
            && !self.ended.contains(name)
            && self.ended.len() < MAX_OPEN_TURNS
        {
            return Err(Error::new(
                "this turn has not begun; send `start` first, with the same `turn` name",
            ));
        }
        Ok(())
    }

    fn poll(&mut self) -> Response {
        let mut actions = Vec::new();
        while let Some((id, action)) = self.dispatcher.poll(self.now) {
            let Some((name, rendering)) = self.open.get_mut(&id) else { continue };
            let (turn, rendered) =
                (name.clone(), rendering.as_mut().and_then(|rendering| rendering.of(&action)));
            if let Action::Done { .. } = action {
                self.open.remove(&id);
                self.ids.remove(&turn);
                self.ended.extend((self.ended.len() < MAX_OPEN_TURNS).then(|| turn.clone()));
            }
            actions.push(Addressed { action, rendered, turn });
        }
        Response { actions, deadline: self.dispatcher.deadline() }
    }
}

/// Reads a [`Start`] or an [`Event`] as a [`Session`] does, for a host that runs the machines
/// itself.
///
/// # Errors
///
/// If the line is not JSON, or not of that shape.
pub fn read<T: DeserializeOwned>(line: &str) -> Result<T, Error> {
    parse(&tidied(line)?)
}

/// The line without its nulls, which mean what an absent field does, and with its ids as strings.
fn tidied(line: &str) -> Result<Value, Error> {
    let mut line: Value = serde_json::from_str(line)
        .map_err(|error| Error::new(format!("the line is not JSON: {error}")))?;
    let fields = line
        .as_object_mut()
        .ok_or_else(|| Error::new(r#"the line must be an object, such as {"type": "tick"}"#))?;
    fields.retain(|key, value| {
        if (value.is_i64() || value.is_u64()) && IDS.contains(&key.as_str()) {
            *value = value.to_string().into();
        }
        !value.is_null()
    });
    Ok(line)
}

/// An error names the field at fault.
fn parse<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(value).map_err(Error::new)
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}
