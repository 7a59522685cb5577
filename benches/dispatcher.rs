//! The cost of an event, and the memory of a turn, with few and with many turns open.

mod common;

use std::hint::black_box;

use chatflume::{
    Action, Context, Destination, Dispatcher, Event, Finish, Machine, Outcome, PreviewMode,
    Profile, Settings, Time, TurnId,
};

/// How much each turn writes, in deltas of 4 characters: about as much as a typical reply. Each
/// gets one every 20 ms.
const DELTAS: usize = 750;

fn main() {
    let replies: Vec<String> =
        (0..100).map(|seed| common::prose::reply(seed, 5 * DELTAS)).collect();
    let streams: Vec<Vec<&str>> =
        replies.iter().map(|reply| common::deltas(reply, 4)[..DELTAS].into()).collect();
    let text = streams.iter().flatten().map(|delta| delta.len()).sum::<usize>() as f64 / 100.0;
    for (name, has_blocks, mode) in
        [("blocks", true, PreviewMode::Off), ("partial", false, PreviewMode::Partial)]
    {
        // Without budgets, a turn makes as many calls among many as among few.
        let mut settings =
            Settings::new(Profile { budgets: Default::default(), ..Profile::telegram() });
        (settings.blocks.enabled, settings.preview.mode) = (has_blocks, mode);
        let [few, many] = [100, 10_000].map(|turns| {
            common::time(|| finish(write(&settings, &streams, turns))) / (turns * DELTAS) as f64
        });
        let mut open = None;
        let bytes = allocation_counter::measure(|| open = Some(write(&settings, &streams, 10_000)))
            .bytes_current as f64
            / 10_000.0;
        println!(
            "{name}: {few:.1} ns per event with 100 turns, {many:.1} ns with 10,000; {:.1} KB per turn beyond its text",
            (bytes - text) / 1000.0
        );
        println!("ratio {name}/10000-over-100 {:.2}", many / few);
    }
}

/// Opens the turns, each in a chat of its own, and streams their text side by side.
fn write(settings: &Settings, streams: &[Vec<&str>], count: usize) -> (Dispatcher, Vec<TurnId>) {
    let mut dispatcher = Dispatcher::new();
    let start = |n: usize| {
        dispatcher
            .start(
                settings,
                Context::new(n as u64),
                Destination { chat: Some(&n.to_string()), ..Destination::default() },
            )
            .unwrap()
    };
    let turns: Vec<TurnId> = (0..count).map(start).collect();
    for step in 0..DELTAS {
        for (&turn, deltas) in turns.iter().zip(streams.iter().cycle()) {
            handle(
                &mut dispatcher,
                Time(step as u64 * 20),
                turn,
                Event::TextDelta { text: deltas[step] },
            );
        }
    }
    (dispatcher, turns)
}

fn finish((mut dispatcher, turns): (Dispatcher, Vec<TurnId>)) {
    for turn in turns {
        handle(&mut dispatcher, Time(DELTAS as u64 * 20), turn, Event::Finish(Finish::default()));
    }
    assert_eq!(dispatcher.open_turns(), 0);
}

#[inline]
fn handle(dispatcher: &mut Dispatcher, now: Time, turn: TurnId, event: Event<&str>) {
    dispatcher.handle(now, (turn, event));
    while let Some((turn, action)) = dispatcher.poll(now) {
        match (action.op(), black_box(action)) {
            (Some(op), _) => dispatcher.handle(
                now,
                (turn, Event::Outcome { op, result: Outcome::Ok { message: Some("1") } }),
            ),
            (_, Action::Done { report }) => assert!(report.delivered),
            _ => {}
        }
    }
}
