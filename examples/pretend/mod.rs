//! Stand-ins for the two things that a real bot brings: a model and a platform.

use std::thread;
use std::time::Duration;

use chatflume::{Action, Event, Finish, Outcome};

const REPLY: &str = "A **sans-IO** library does no I/O of its own. It is told what has happened, and says what to do.";

/// Writes a reply word by word, on a thread of its own.
pub fn model(emit: impl Fn(Event) + Send + 'static) {
    thread::spawn(move || {
        for word in REPLY.split_inclusive(' ') {
            emit(Event::TextDelta { text: word.into() });
            thread::sleep(Duration::from_millis(100));
        }
        emit(Event::Finish(Finish::default()));
    });
}

/// Prints a call in place of making it, and returns its outcome if it wants one.
pub fn platform(action: &Action) -> Option<Event> {
    println!("{action:?}");
    let op = action.op()?;
    Some(Event::Outcome { op, result: Outcome::Ok { message: Some(format!("message-{}", op.0)) } })
}
