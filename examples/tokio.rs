//! The bare loop on tokio. Each call runs as a task of its own, so the model is never kept waiting.

mod pretend;

use std::time::{Duration, Instant};

use chatflume::{Action, Context, Event, Machine, Profile, Settings, Time, Turn};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), chatflume::SettingsError> {
    let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
    let model = sender.clone();
    pretend::model(move |event| _ = model.send(event));

    let mut turn = Turn::new(&Settings::new(Profile::telegram()), Context::new(fastrand::u64(..)))?;
    let start = Instant::now();
    let now = || Time::from(start.elapsed());
    loop {
        let patience = turn
            .deadline()
            .map_or(Duration::MAX, |deadline| Duration::from_millis(deadline - now()));
        let event = tokio::time::timeout(patience, events.recv()).await.ok().flatten();
        turn.handle(now(), event.unwrap_or(Event::Tick).as_ref());
        while let Some(action) = turn.poll(now()) {
            if let Action::Done { report } = action {
                println!("{report:?}");
                return Ok(());
            }
            let sender = sender.clone();
            tokio::spawn(
                async move { pretend::platform(&action).map(|outcome| sender.send(outcome)) },
            );
        }
    }
}
