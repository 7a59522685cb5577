//! A dispatcher with any settings, events, clock and outcomes: late, repeated, missing or for no
//! call. Every message fits, no deadline spins, and every turn ends.
#![no_main]

use chatflume::{
    Action, Context, Destination, Dispatcher, Event, Finish, Machine, Op, Outcome, Profile,
    Settings, Time, TurnId,
};
use chatflume_fuzz::Text;

#[derive(Debug, arbitrary::Arbitrary)]
enum Step {
    Start {
        channel: u8,
        chat: bool,
        has_blocks: bool,
        limit: u8,
        thread: bool,
    },
    StartWith(Box<Settings>),
    Event(u8, Event<Text>),
    /// Answers a call, counted back from the last.
    Answer(u8, Outcome<Text>),
    Wait(u16),
    SetClock(u64),
}

#[derive(Default)]
struct Host {
    dispatcher: Dispatcher,
    turns: Vec<(TurnId, Settings)>,
    calls: Vec<(TurnId, Op)>,
    now: Time,
    latest: Time,
}

impl Host {
    fn start(&mut self, settings: Settings, context: Context, chat: bool) {
        let thread = context.thread.then_some("thread");
        let turn = self.dispatcher.start(
            &settings,
            context,
            Destination { account: "", chat: chat.then_some("chat"), thread },
        );
        self.turns.extend(turn.ok().map(|turn| (turn, settings)));
    }

    fn poll(&mut self) {
        self.latest = self.latest.max(self.now);
        while let Some((turn, action)) = self.dispatcher.poll(self.now) {
            let settings = &self.turns.iter().find(|(id, _)| *id == turn).unwrap().1;
            if let Action::Send { text, .. } | Action::Edit { text, .. } = &action {
                assert!(
                    settings.profile.unit.count(text)
                        <= settings.text_limit.min(settings.profile.max_len),
                    "{text:?}"
                );
                assert!(!text.trim().is_empty());
            }
            self.calls.extend(action.op().map(|op| (turn, op)));
        }
        assert!(
            self.dispatcher
                .deadline()
                .is_none_or(|deadline| deadline > self.latest || deadline == Time(u64::MAX))
        );
    }
}

libfuzzer_sys::fuzz_target!(|steps: Vec<Step>| {
    let mut host = Host::default();
    for step in steps {
        match step {
            Step::Start { channel, chat, has_blocks, limit, thread } => {
                let profile =
                    Profile::named(Profile::NAMES[usize::from(channel) % Profile::NAMES.len()])
                        .unwrap();
                let (mut settings, mut context) = (Settings::new(profile), Context::new(1));
                (settings.blocks.enabled, settings.text_limit) = (has_blocks, limit.into());
                (context.thread, context.reasoning) = (thread, thread);
                host.start(settings, context, chat);
            }
            Step::StartWith(mut settings) => {
                // Four billion tries do end, but not within a fuzzer's patience.
                settings.retry.attempts %= 10;
                host.start(*settings, Context::new(1), true);
            }
            Step::Event(turn, event) if !host.turns.is_empty() => {
                host.dispatcher.handle(
                    host.now,
                    (host.turns[usize::from(turn) % host.turns.len()].0, event.as_ref()),
                );
            }
            Step::Answer(back, result) if !host.calls.is_empty() => {
                let (turn, op) =
                    host.calls[host.calls.len().saturating_sub(usize::from(back % 3) + 1)];
                host.dispatcher.handle(host.now, (turn, Event::Outcome { op, result }.as_ref()));
            }
            Step::Event(..) | Step::Answer(..) => {}
            Step::Wait(ms) => host.now = host.now + ms.into(),
            Step::SetClock(now) => host.now = Time(now),
        }
        host.poll();
    }
    for (turn, _) in &host.turns {
        host.dispatcher.handle(host.now, (*turn, Event::Finish(Finish::default())));
    }
    while let Some(deadline) = host.dispatcher.deadline() {
        host.now = deadline;
        host.poll();
    }
    assert_eq!(host.dispatcher.open_turns(), 0);
});
