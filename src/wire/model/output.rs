//! What every format writes to: the events so far, and what is known of the ending.

use std::string::String;
use std::vec::{Drain, Vec};

use super::Ending;
use crate::{Event, MAX_REPLY_BYTES, Tool, ToolState};

#[derive(Debug, Default)]
pub(super) struct Output {
    events: Vec<Event>,
    /// The text of the open message, for when the provider repeats it. At most [`MAX_REPLY_BYTES`].
    message: String,
    /// The last thing written was text.
    is_in_run: bool,
    /// What a regular end would come to, if that is not [`Ending::Done`].
    expected: Option<Ending>,
    ending: Option<Ending>,
}

impl Output {
    pub fn drain(&mut self) -> Drain<'_, Event> {
        self.events.drain(..)
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn text(&mut self, text: &str) {
        if !text.is_empty() && self.keep(text) {
            self.events.push(Event::TextDelta { text: text.into() });
        }
    }

    /// Takes the whole of the open message, and passes on only what it adds or changes.
    pub fn restate(&mut self, whole: &str) {
        match whole.strip_prefix(&self.message) {
            Some(tail) => self.text(tail),
            // Some servers leave the text out of their closing events.
            None if whole.is_empty() => {}
            None => {
                self.message.clear();
                if self.keep(whole) {
                    self.events.push(Event::TextSnapshot { text: whole.into() });
                }
            }
        }
    }

    /// Adds to the open message if there is room. Text after an end needs an end of its own.
    fn keep(&mut self, text: &str) -> bool {
        self.ending.take_if(|ending| !matches!(ending, Ending::Failed(_)));
        if self.message.len() + text.len() > MAX_REPLY_BYTES {
            self.fail("the answer is over the size limit");
        }
        if !self.has_failed() {
            self.message.push_str(text);
            self.is_in_run = true;
        }
        !self.has_failed()
    }

    pub fn reasoning(&mut self, text: &str) {
        if !text.is_empty() {
            self.events.push(Event::ReasoningDelta { text: text.into() });
        }
    }

    /// Arguments are never passed on: they can hold secrets, and `detail` is shown in the chat.
    pub fn tool(&mut self, id: &str, name: &str, state: ToolState) {
        self.end_run();
        let tool = Tool { id: id.into(), name: name.into(), state, detail: None, command: None };
        self.events.push(Event::Tool(tool));
    }

    pub fn end_run(&mut self) {
        if std::mem::take(&mut self.is_in_run) {
            self.events.push(Event::TextEnd);
        }
    }

    pub fn end_message(&mut self) {
        if !self.message.is_empty() {
            self.events.push(Event::MessageEnd);
        }
        self.message.clear();
        self.is_in_run = false;
    }

    pub fn expect(&mut self, ending: Ending) {
        self.expected = Some(ending);
    }

    /// The stream has said that it is over, and nothing about why.
    pub fn complete(&mut self) {
        if !self.has_ended() {
            self.end(self.expected.clone().unwrap_or(Ending::Done));
        }
    }

    /// A message that was cut short is left open, so that the turn drops a half-written directive.
    pub fn end(&mut self, ending: Ending) {
        if self.has_failed() {
            return;
        }
        if ending.continues() || matches!(ending, Ending::Done | Ending::Refused) {
            self.end_message();
        }
        self.ending = Some(ending);
    }

    /// Trouble after the end takes nothing from the answer.
    pub fn fail(&mut self, reason: &str) {
        self.ending.get_or_insert_with(|| Ending::Failed(reason.into()));
    }

    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.ending, Some(Ending::Failed(_)))
    }

    pub fn into_ending(self) -> Ending {
        self.ending.unwrap_or(Ending::Interrupted)
    }
}
