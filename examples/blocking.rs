//! The bare loop on a thread: wait for an event or the deadline, then carry out what is ready.

mod pretend;

use std::sync::mpsc;
use std::time::{Duration, Instant};

use chatflume::{Action, Context, Event, Machine, Profile, Settings, Time, Turn};

fn main() -> Result<(), chatflume::SettingsError> {
    let (model, events) = mpsc::channel();
    // `model` stays alive, so that the loop can go on waiting after the last event.
    pretend::model({
        let model = model.clone();
        move |event| _ = model.send(event)
    });

    let mut turn = Turn::new(&Settings::new(Profile::telegram()), Context::new(fastrand::u64(..)))?;
    let start = Instant::now();
    let now = || Time::from(start.elapsed());
    loop {
        let patience = turn
            .deadline()
            .map_or(Duration::MAX, |deadline| Duration::from_millis(deadline - now()));
        let event = events.recv_timeout(patience).unwrap_or(Event::Tick);
        turn.handle(now(), event.as_ref());
        while let Some(action) = turn.poll(now()) {
            if let Action::Done { report } = action {
                println!("{report:?}");
                return Ok(());
            }
            if let Some(outcome) = pretend::platform(&action) {
                turn.handle(now(), outcome.as_ref());
            }
        }
    }
}
