//! A simulated chat on a virtual clock, and the one checker of the guarantees.
//!
//! ```
//! use chatflume::sim::{Fault, Faults, Script, Simulation};
//! use chatflume::{Context, Profile, Settings};
//!
//! let script = Script::new().stream("A reply that is long enough to be seen as it grows.").finish();
//! let run = Simulation::new(Settings::new(Profile::telegram()), Context::new(1), script)?
//!     .faults(Faults::at([(1, Fault::Deleted)]))
//!     .run();
//! assert_eq!(run.chat.texts(), ["A reply that is long enough to be seen as it grows."]);
//! run.check()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chat;
mod check;
mod fault;
mod reading;
mod script;
mod transcript;

use std::collections::VecDeque;
use std::string::String;
use std::vec::Vec;

pub use self::chat::{Chat, Message};
pub use self::check::{Violation, check_split};
pub use self::fault::{Fault, Faults};
pub use self::script::Script;
use crate::{
    Action, Context, Event, Machine, Outcome, Report, Settings, SettingsError, Time, Turn,
};

/// A turn that makes this many calls with no event of the model's is taken to be in a loop.
const MAX_CALLS: usize = 20_000;

/// One action, and what became of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// When it left.
    pub at: Time,
    /// What was asked.
    pub action: Action,
    /// What went wrong.
    pub fault: Option<Fault>,
    /// When it was answered and how, if it was.
    pub outcome: Option<(Time, Outcome)>,
    /// For an edit or a delete, the words that it left nowhere in the chat.
    erased: Vec<String>,
}

/// What a simulation has come to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// What the reader sees.
    pub chat: Chat,
    /// Every action but the last, in order.
    pub calls: Vec<Call>,
    /// The report, once the turn has ended.
    pub report: Option<Report>,
    settings: Settings,
    context: Context,
    /// The model's events, up to where the turn was stopped.
    events: Vec<Event>,
}

/// Plays a [`Script`] through a [`Turn`] into a [`Chat`]. The clock jumps to whatever happens next.
#[derive(Debug)]
pub struct Simulation {
    turn: Turn,
    script: VecDeque<(Time, Event)>,
    /// Outcomes that are on their way, the earliest first.
    outcomes: VecDeque<(Time, Event)>,
    faults: Faults,
    latency_ms: u64,
    is_stopped: bool,
    calls_since_event: usize,
    run: Run,
}

impl Simulation {
    /// A simulation without faults, in which each call takes 80 ms.
    ///
    /// # Errors
    ///
    /// As [`Settings::check`].
    pub fn new(
        settings: Settings,
        context: Context,
        script: Script,
    ) -> Result<Self, SettingsError> {
        let turn = Turn::new(&settings, context.clone())?;
        let chat = Chat::new(settings.profile.clone(), context.measure.clone());
        let run =
            Run { chat, calls: Vec::new(), report: None, settings, context, events: Vec::new() };
        Ok(Self {
            turn,
            script: script.events.into(),
            outcomes: VecDeque::new(),
            faults: Faults::default(),
            latency_ms: 80,
            is_stopped: false,
            calls_since_event: 0,
            run,
        })
    }

    /// Makes calls fail.
    #[must_use]
    pub fn faults(self, faults: Faults) -> Self {
        Self { faults, ..self }
    }

    /// Sets how long a call takes.
    #[must_use]
    pub fn latency(self, latency_ms: u64) -> Self {
        Self { latency_ms, ..self }
    }

    /// What has happened so far.
    pub fn so_far(&self) -> &Run {
        &self.run
    }

    /// When something next happens, if anything does.
    pub fn next_time(&self) -> Option<Time> {
        let due = [self.script.front(), self.outcomes.front()].map(|next| next.map(|(at, _)| *at));
        due.into_iter()
            .chain([self.turn.deadline()])
            .flatten()
            .min()
            .filter(|_| self.run.report.is_none())
    }

    /// Lets the next thing happen. Returns `false` if nothing is left to.
    ///
    /// # Panics
    ///
    /// If the turn asks to be polled and then has nothing to do, which would make a driver spin,
    /// or if it goes on calling long after the model has fallen silent.
    pub fn step(&mut self) -> bool {
        let Some(now) = self.next_time() else { return false };
        if let Some((_, outcome)) = self.outcomes.pop_front_if(|(at, _)| *at <= now) {
            self.is_stopped |= matches!(outcome, Event::Outcome { result: Outcome::Stopped, .. });
            self.turn.handle(now, outcome.as_ref());
        } else if let Some((_, event)) = self.script.pop_front_if(|(at, _)| *at <= now) {
            self.turn.handle(now, event.as_ref());
            self.calls_since_event = 0;
            self.run.events.extend((!self.is_stopped).then_some(event));
        }
        while let Some(action) = self.turn.poll(now) {
            match action {
                Action::Done { report } => self.run.report = Some(report),
                action => self.call(now, action),
            }
        }
        assert!(
            self.turn.deadline().is_none_or(|deadline| deadline > now),
            "the deadline is due at {now:?}, with no action ready"
        );
        true
    }

    /// Lets everything happen.
    pub fn run(mut self) -> Run {
        while self.step() {}
        self.run
    }

    fn call(&mut self, now: Time, action: Action) {
        let fault = action.op().and_then(|_| self.faults.next(&action));
        let old = self.run.chat.text_at_stake(&action).filter(|_| fault != Some(Fault::Deleted));
        let outcome = self.run.chat.call(now, &action, fault);
        let erased = old.map_or_else(Vec::new, |old| check::erased_words(&old, &self.run.chat));
        let outcome = outcome.map(|outcome| {
            (now + if let Some(Fault::Slow { ms }) = fault { ms } else { self.latency_ms }, outcome)
        });
        if let (Some(op), Some((at, result))) = (action.op(), outcome.clone()) {
            let index = self.outcomes.partition_point(|(other, _)| *other <= at);
            self.outcomes.insert(index, (at, Event::Outcome { op, result }));
        }
        self.calls_since_event += 1;
        assert!(self.calls_since_event < MAX_CALLS, "the turn does not end: {action:?}");
        self.run.calls.push(Call { at: now, action, fault, outcome, erased });
    }
}
