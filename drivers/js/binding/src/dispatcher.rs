//! The turns of one bot, told apart by number.

use chatflume::protocol::{self, Turns};
use chatflume::render::Rendered;
use chatflume::{Action, Event, Machine, Op, Outcome, Time};
use wasm_bindgen::prelude::*;

use crate::channel::Channel;
use crate::to_json;

/// Times are milliseconds. Each event is answered with the deadline, so that the caller need not
/// cross the boundary for a poll that would give nothing.
#[wasm_bindgen]
#[derive(Default)]
pub struct Dispatcher {
    turns: Turns<u32>,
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

    /// Begins a turn with the settings of `channel` and the context of `start`.
    pub fn start(
        &mut self,
        turn: u32,
        channel: &Channel,
        start: &str,
        seed: u64,
    ) -> Result<(), JsError> {
        Ok(self.turns.start(turn, &protocol::read(start)?, &channel.settings, seed)?)
    }

    /// Takes more of the answer.
    pub fn delta(&mut self, turn: u32, now: f64, text: &str) -> f64 {
        self.take(turn, now, Event::TextDelta { text })
    }

    /// Takes up to four UTF-16 units, two to a number, which costs far less than a string to pass.
    /// They may hold no surrogate.
    pub fn short(&mut self, turn: u32, now: f64, len: u32, first: u32, second: u32) -> f64 {
        let units = u64::from(second) << 32 | u64::from(first);
        self.scratch.clear();
        for at in 0..len.min(4) {
            match (units >> (16 * at)) as u16 {
                unit @ ..0x80 => self.scratch.push(char::from(unit as u8 & 0x7F)),
                unit => self.scratch.extend(char::from_u32(unit.into())),
            }
        }
        self.turns.handle(Time(now as u64), (&turn, Event::TextDelta { text: &self.scratch }));
        self.deadline()
    }

    /// Takes the usual outcome.
    pub fn ok(&mut self, turn: u32, now: f64, op: u32, message: &str) -> f64 {
        let result = Outcome::Ok { message: Some(message) };
        self.take(turn, now, Event::Outcome { op: Op(op.into()), result })
    }

    /// Takes any event, as JSON.
    pub fn event(&mut self, turn: u32, now: f64, event: &str) -> Result<f64, JsError> {
        let event: Event = protocol::read(event)?;
        Ok(self.take(turn, now, event.as_ref()))
    }

    fn take(&mut self, turn: u32, now: f64, event: Event<&str>) -> f64 {
        self.turns.handle(Time(now as u64), (&turn, event));
        self.deadline()
    }

    /// The next action that is ready by `now`.
    pub fn poll(&mut self, now: f64) -> Option<Polled> {
        let (turn, action, rendered) = self.turns.poll(Time(now as u64))?;
        Some(Polled { turn, action, rendered })
    }

    /// The same, [written](Polled::written), for a caller that has one turn and no wire.
    #[wasm_bindgen(js_name = pollWritten)]
    pub fn poll_written(&mut self, now: f64) -> Option<String> {
        self.poll(now).map(|mut polled| polled.written())
    }

    /// When to poll again. Infinity means never.
    pub fn deadline(&self) -> f64 {
        self.turns.deadline().map_or(f64::INFINITY, |due| due.0 as f64)
    }
}

#[wasm_bindgen]
impl Polled {
    /// A line with the action and its rendered text, as a pair in JSON. A message's own text follows
    /// as it is, which saves escaping and parsing it.
    pub fn written(&mut self) -> String {
        let text = self.text().map(std::mem::take);
        let written =
            [&to_json(&(&self.action, &self.rendered)), "\n", text.as_deref().unwrap_or("")]
                .concat();
        if let Some((place, text)) = self.text().zip(text) {
            *place = text;
        }
        written
    }

    fn text(&mut self) -> Option<&mut String> {
        let (Action::Send { text, .. } | Action::Edit { text, .. }) = &mut self.action else {
            return None;
        };
        Some(text)
    }
}
