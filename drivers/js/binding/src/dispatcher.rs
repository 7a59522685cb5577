//! The turns of one bot, told apart by number.

use std::collections::BTreeMap;
use std::sync::Arc;

use chatflume::protocol::{self, Rendering, Start};
use chatflume::render::Rendered;
use chatflume::{Action, Event, Machine, Time, TurnId};
use wasm_bindgen::prelude::*;

use crate::channel::Channel;
use crate::to_json;

/// Times are milliseconds. Each event is answered with the deadline, so that the caller need not
/// cross the boundary for a poll that would give nothing.
#[wasm_bindgen]
#[derive(Default)]
pub struct Dispatcher {
    machine: chatflume::Dispatcher,
    ids: BTreeMap<u32, TurnId>,
    open: BTreeMap<TurnId, (u32, Option<Rendering>)>,
    last_turn: u32,
    /// Kept so that a short delta allocates nothing.
    scratch: String,
}

/// An action, kept on this side so that a wire need not read it back.
#[wasm_bindgen]
pub struct Polled {
    /// Whose it is.
    #[wasm_bindgen(readonly)]
    pub turn: u32,
    pub(crate) action: Action,
    rendered: Option<Rendered>,
}

#[wasm_bindgen]
impl Dispatcher {
    /// A dispatcher with no turns.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Begins a turn with the settings of `channel` and the context of `start`, and numbers it.
    pub fn start(&mut self, channel: &Channel, start: &str, seed: u64) -> Result<u32, JsError> {
        let start: Start = protocol::read(start)?;
        let (_, mut context) = start.resolve(seed)?;
        context.measure = start.render.then(|| Arc::new(channel.renderer()) as _);
        let id = self.machine.start(&channel.settings, context, start.destination())?;
        self.last_turn = self.last_turn.wrapping_add(1);
        self.ids.insert(self.last_turn, id);
        let rendering = start.render.then(|| Rendering::new(channel.renderer()));
        self.open.insert(id, (self.last_turn, rendering));
        Ok(self.last_turn)
    }

    /// Takes more of the answer.
    pub fn delta(&mut self, turn: u32, now: f64, text: &str) -> f64 {
        if let Some(&id) = self.ids.get(&turn) {
            self.machine.handle(Time(now as u64), (id, Event::TextDelta { text }));
        }
        self.deadline()
    }

    /// Takes up to four UTF-16 units, two to a number, which costs far less than a string to pass.
    pub fn short(&mut self, turn: u32, now: f64, len: usize, first: u32, second: u32) -> f64 {
        let units = [first as u16, (first >> 16) as u16, second as u16, (second >> 16) as u16];
        let mut text = std::mem::take(&mut self.scratch);
        text.clear();
        for decoded in char::decode_utf16(units[..len.min(4)].iter().copied()) {
            text.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        let deadline = self.delta(turn, now, &text);
        self.scratch = text;
        deadline
    }

    /// Takes any event, as JSON.
    pub fn event(&mut self, turn: u32, now: f64, event: &str) -> Result<f64, JsError> {
        let event: Event = protocol::read(event)?;
        if let Some(&id) = self.ids.get(&turn) {
            if let Some((_, Some(rendering))) = self.open.get_mut(&id) {
                rendering.observe(&event);
            }
            self.machine.handle(Time(now as u64), (id, event.as_ref()));
        }
        Ok(self.deadline())
    }

    /// The next action that is ready by `now`.
    pub fn poll(&mut self, now: f64) -> Option<Polled> {
        let (id, action) = self.machine.poll(Time(now as u64))?;
        let (turn, rendering) = self.open.get_mut(&id)?;
        let rendered = rendering.as_mut().and_then(|rendering| rendering.of(&action));
        let polled = Polled { turn: *turn, action, rendered };
        if let Action::Done { .. } = polled.action {
            self.open.remove(&id);
            self.ids.remove(&polled.turn);
        }
        Some(polled)
    }

    /// When to poll again. Infinity means never.
    pub fn deadline(&self) -> f64 {
        self.machine.deadline().map_or(f64::INFINITY, |due| due.0 as f64)
    }
}

#[wasm_bindgen]
impl Polled {
    /// The action and its rendered text, as a pair in JSON.
    pub fn json(&self) -> String {
        to_json(&(&self.action, &self.rendered))
    }
}
