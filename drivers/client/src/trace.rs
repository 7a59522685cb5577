//! Writes what the dispatcher is told as input for the line protocol.
//!
//! Each line also has the `actions` that followed it. A replay ignores them, and should give the
//! same.

use std::collections::HashMap;

use chatflume::{Action, Context, Destination, Event, Settings, Time, TurnId};
use serde_json::{Value, json};

pub type Sink = Box<dyn FnMut(&str) + Send>;

pub struct Trace {
    sink: Sink,
    /// The open turns, which are named by their number.
    names: HashMap<TurnId, String>,
    started: u64,
    /// The line that is being put together. Without an event, it is a tick.
    event: Option<Value>,
    actions: Vec<Value>,
}

impl Trace {
    pub fn new(sink: Sink) -> Self {
        Self { sink, names: HashMap::new(), started: 0, event: None, actions: Vec::new() }
    }

    pub fn start(
        &mut self,
        id: TurnId,
        settings: &Settings,
        context: &Context,
        to: Destination<'_>,
    ) {
        self.started += 1;
        self.names.insert(id, self.started.to_string());
        let start = json!({
            "type": "start",
            "channel": settings.profile.name,
            "settings": settings,
            "chat": to.chat, "thread_id": to.thread,
            "seed": context.seed,
            "reply_to": context.reply_to,
            "media_roots": context.media_roots,
            "group": context.group,
            "thread": context.thread,
            "quote": context.quote,
            "reasoning": context.reasoning,
            "batched": context.batched,
            "render": true,
        });
        self.event = self.named(id, start);
    }

    pub fn event(&mut self, id: TurnId, event: &Event) {
        self.event = self.named(id, json!(event));
    }

    pub fn action(&mut self, id: TurnId, action: &Action) {
        self.actions.extend(self.named(id, json!(action)));
        if let Action::Done { .. } = action {
            self.names.remove(&id);
        }
    }

    pub fn end_line(&mut self, now: Time) {
        let mut line = self.event.take().unwrap_or_else(|| json!({"type": "tick"}));
        line["at"] = json!(now);
        if !self.actions.is_empty() {
            line["actions"] = self.actions.drain(..).collect();
        }
        (self.sink)(&line.to_string());
    }

    fn named(&self, id: TurnId, mut object: Value) -> Option<Value> {
        object["turn"] = json!(self.names.get(&id)?);
        Some(object)
    }
}
