//! The line protocol: a [`Dispatcher`](crate::Dispatcher) that reads and writes JSON.
//! `docs/protocol.md` describes it.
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
mod turns;

use std::collections::BTreeSet;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::start::Start;
pub use self::turns::Turns;
use crate::render::Rendered;
use crate::{Action, Event, MAX_OPEN_TURNS, Machine, Time};

/// Fields that hold an id, which platforms and models often give as a number.
const IDS: [&str; 6] = ["chat", "id", "message", "reply_to", "thread_id", "turn"];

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

type Name = Option<String>;

/// Any number of turns, told apart by name.
#[derive(Debug)]
pub struct Session {
    turns: Turns<Name>,
    now: Time,
    /// What is added to the host's clock, once that has started again from an earlier time.
    shift: u64,
    seeds: fastrand::Rng,
    /// Once this is full, an event for a turn that never began cannot be told from a late one.
    ended: BTreeSet<Name>,
}

impl Session {
    /// A session with no turns. Those without a `seed` draw theirs from `entropy`, which must be
    /// random: keys come from the seed, and a platform drops a message whose key it has seen.
    pub fn new(entropy: u64) -> Self {
        let seeds = fastrand::Rng::with_seed(entropy);
        Self { turns: Turns::default(), now: Time::ZERO, shift: 0, seeds, ended: BTreeSet::new() }
    }

    /// Answers one line. `clock` counts if it has no `at`. A bad line gets an error and changes
    /// nothing.
    pub fn line(&mut self, clock: Time, line: &str) -> String {
        self.handle(clock, line).map_or_else(|error| error.to_line(), |()| to_json(&self.poll()))
    }

    fn handle(&mut self, clock: Time, line: &str) -> Result<(), Error> {
        let mut line = tidied(line)?;
        let now = match line.remove("at") {
            None => clock,
            Some(at) => Time(at.as_u64().or(at.as_f64().filter(|at| *at >= 0.0).map(|at| at as u64)).ok_or_else(|| {
                Error::new("`at` must be a number of milliseconds from any origin, and not negative")
            })?),
        };
        let name = match line.remove("turn") {
            None => None,
            Some(Value::String(name)) => Some(name),
            Some(_) => return Err(Error::new("`turn` must be a string or a number")),
        };
        // A trace notes what followed each line.
        line.remove("actions");
        if line.get("type").is_some_and(|kind| kind == "start") {
            line.remove("type");
            self.start(now, name, &parse(&line.into())?)?;
        } else {
            self.event(now + self.shift, &name, &parse(&line.into())?)?;
        }
        self.now = self.now.max(now + self.shift);
        Ok(())
    }

    fn start(&mut self, now: Time, name: Name, start: &Start) -> Result<(), Error> {
        let settings = start.settings()?;
        let was_idle = self.turns.is_empty();
        self.turns.start(name, start, &settings, self.seeds.u64(..))?;
        // With no turn open, an earlier time is a new origin, as where two traces are replayed. The
        // waits that are owed go on from there.
        if was_idle {
            self.shift = self.shift.max(self.now - now);
        }
        Ok(())
    }

    fn event(&mut self, now: Time, name: &Name, event: &Event) -> Result<(), Error> {
        let may_be_late = || self.ended.contains(name) || self.ended.len() == MAX_OPEN_TURNS;
        if !self.turns.is_open(name) && *event != Event::Tick && !may_be_late() {
            return Err(Error::new(
                "this turn has not begun; send `start` first, with the same `turn` name",
            ));
        }
        self.turns.handle(now, (name, event.as_ref()));
        Ok(())
    }

    fn poll(&mut self) -> Response {
        let mut actions = Vec::new();
        while let Some((turn, action, rendered)) = self.turns.poll(self.now) {
            if matches!(action, Action::Done { .. }) && self.ended.len() < MAX_OPEN_TURNS {
                self.ended.insert(turn.clone());
            }
            actions.push(Addressed { action, rendered, turn });
        }
        Response {
            actions,
            deadline: self.turns.deadline().map(|due| Time(due - Time(self.shift))),
        }
    }
}

/// Reads the fields of a [`Start`], or an [`Event`], as a [`Session`] does.
///
/// # Errors
///
/// If the line is not JSON, or not of that shape.
pub fn read<T: DeserializeOwned>(line: &str) -> Result<T, Error> {
    parse(&tidied(line)?.into())
}

/// The line without its nulls, which mean what an absent field does, and with its ids as strings.
fn tidied(line: &str) -> Result<Map<String, Value>, Error> {
    let line = serde_json::from_str(line)
        .map_err(|error| Error::new(format!("the line is not JSON: {error}")))?;
    let Value::Object(mut fields) = line else {
        return Err(Error::new(r#"the line must be an object, such as {"type": "tick"}"#));
    };
    fields.retain(|key, value| {
        if (value.is_i64() || value.is_u64()) && IDS.contains(&key.as_str()) {
            *value = value.to_string().into();
        }
        !value.is_null()
    });
    Ok(fields)
}

/// An error names the field at fault.
fn parse<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(value).map_err(Error::new)
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}
