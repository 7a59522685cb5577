//! The bare loop on smol. Each call runs as a task of its own, so the model is never kept waiting.

mod pretend;

use std::time::{Duration, Instant};

use chatflume::{Action, Context, Event, Machine, Profile, Settings, Time, Turn};
use smol::Timer;
use smol::future::FutureExt;

fn main() -> Result<(), chatflume::SettingsError> {
    let (sender, events) = smol::channel::unbounded();
    let model = sender.clone();
    pretend::model(move |event| _ = model.try_send(event));

    let mut turn = Turn::new(&Settings::new(Profile::telegram()), Context::new(fastrand::u64(..)))?;
    let start = Instant::now();
    let now = || Time::from(start.elapsed());
    smol::block_on(async {
        loop {
            let timer = turn.deadline().map_or_else(Timer::never, |deadline| {
                Timer::after(Duration::from_millis(deadline - now()))
            });
            let tick = async {
                timer.await;
                Ok(Event::Tick)
            };
            let event = events.recv().or(tick).await.unwrap_or(Event::Abort);
            turn.handle(now(), event.as_ref());
            while let Some(action) = turn.poll(now()) {
                if let Action::Done { report } = action {
                    println!("{report:?}");
                    return Ok(());
                }
                let sender = sender.clone();
                smol::spawn(async move {
                    pretend::platform(&action).map(|outcome| sender.try_send(outcome))
                })
                .detach();
            }
        }
    })
}
