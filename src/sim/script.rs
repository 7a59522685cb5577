//! A model's run, written out beforehand.

use std::string::String;
use std::vec::Vec;

use crate::{Event, Finish, Time, Tool, ToolState};

/// The model's events with their times.
#[derive(Clone, Debug)]
pub struct Script {
    pub(super) events: Vec<(Time, Event)>,
    now: Time,
    chars_per_delta: usize,
    ms_per_delta: u64,
}

impl Default for Script {
    fn default() -> Self {
        Self::new()
    }
}

impl Script {
    /// An empty script, for a model that writes 4 characters every 10 ms.
    pub fn new() -> Self {
        Self { events: Vec::new(), now: Time::ZERO, chars_per_delta: 4, ms_per_delta: 10 }
    }

    /// Sets how the text that follows is streamed.
    #[must_use]
    pub fn pace(self, chars_per_delta: usize, ms_per_delta: u64) -> Self {
        Self { chars_per_delta: chars_per_delta.max(1), ms_per_delta, ..self }
    }

    /// Streams `text` as deltas.
    #[must_use]
    pub fn stream(self, text: &str) -> Self {
        let (chars, ms): (Vec<char>, _) = (text.chars().collect(), self.ms_per_delta);
        chars.chunks(self.chars_per_delta).fold(self, |script, delta| {
            script.event(Event::TextDelta { text: String::from_iter(delta) }).wait(ms)
        })
    }

    /// Adds any event.
    #[must_use]
    pub fn event(mut self, event: Event<impl AsRef<str>>) -> Self {
        self.events.push((self.now, event.into_owned()));
        self
    }

    /// Lets time pass.
    #[must_use]
    pub fn wait(self, ms: u64) -> Self {
        Self { now: self.now + ms, ..self }
    }

    /// Calls a tool, which takes `ms` to succeed.
    #[must_use]
    pub fn tool(self, name: &str, detail: Option<&str>, ms: u64) -> Self {
        let id = std::format!("call-{}", self.events.len());
        let call =
            |state| Event::Tool(Tool { id: id.as_str(), name, state, detail, command: None });
        self.event(call(ToolState::Started)).wait(ms).event(call(ToolState::Done))
    }

    /// Ends the run, and lets the streamed text stand.
    #[must_use]
    pub fn finish(self) -> Self {
        self.event(Event::<&str>::Finish(Finish::default()))
    }
}
