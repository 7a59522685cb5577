//! Many turns that share a bot's budgets.

mod common;

use std::collections::BTreeMap;

use chatflume::sim::{Chat, Fault, Faults, Script, check_split};
use chatflume::{
    Action, Budgets, Context, Destination, Dispatcher, Event, Finish, MAX_OPEN_TURNS, Machine,
    PreviewMode, Rate, Report, Settings, StartError, Time, TurnId,
};
use common::{ABORT, final_only, play, prose, report, settings};

/// A bot with its chats, on a virtual clock.
struct World {
    settings: Settings,
    dispatcher: Dispatcher,
    faults: Faults,
    /// What is still to happen, by time and then in order.
    events: BTreeMap<(Time, usize), (TurnId, Event)>,
    queued: usize,
    /// The thread of the turns that are added next.
    thread: Option<&'static str>,
    chat_of: BTreeMap<TurnId, usize>,
    chats: BTreeMap<usize, Chat>,
    calls: Vec<(u64, usize, Action)>,
    reports: Vec<(u64, Report)>,
}

impl World {
    fn new(settings: Settings, faults: Faults) -> Self {
        let (events, chat_of, chats) = Default::default();
        Self {
            settings,
            dispatcher: Dispatcher::new(),
            faults,
            events,
            queued: 0,
            thread: None,
            chat_of,
            chats,
            calls: Vec::new(),
            reports: Vec::new(),
        }
    }

    fn schedule(&mut self, at: Time, turn: TurnId, event: Event) {
        self.queued += 1;
        self.events.insert((at, self.queued), (turn, event));
    }

    /// Adds a turn that writes 20 characters every `ms` from `at` on. Odd chats are groups.
    fn turn(&mut self, chat: usize, at: u64, ms: u64, text: &str) -> TurnId {
        let mut context = Context::new(self.chat_of.len() as u64);
        context.group = chat % 2 == 1;
        let turn = self
            .dispatcher
            .start(
                &self.settings,
                context,
                Destination { account: "bot", chat: Some(&chat.to_string()), thread: self.thread },
            )
            .unwrap();
        self.chat_of.insert(turn, chat);
        self.chats.entry(chat).or_insert_with(|| Chat::new(self.settings.profile.clone(), None));
        let chars: Vec<char> = text.chars().collect();
        let deltas =
            chars.chunks(20).map(|delta| Event::TextDelta { text: String::from_iter(delta) });
        for (step, event) in (0..).zip(deltas.chain([Event::Finish(Finish::default())])) {
            self.schedule(Time(at + step * ms), turn, event);
        }
        turn
    }

    fn run(mut self) -> Self {
        while let Some(now) = self
            .events
            .keys()
            .next()
            .map(|key| key.0)
            .into_iter()
            .chain(self.dispatcher.deadline())
            .min()
        {
            if let Some(entry) = self.events.first_entry().filter(|entry| entry.key().0 <= now) {
                let (turn, event) = entry.remove();
                self.dispatcher.handle(now, (turn, event.as_ref()));
            }
            while let Some((turn, action)) = self.dispatcher.poll(now) {
                self.carry_out(now, turn, action);
            }
            assert!(self.dispatcher.deadline().is_none_or(|deadline| deadline > now));
        }
        assert_eq!((self.dispatcher.open_turns(), self.reports.len()), (0, self.chat_of.len()));
        self
    }

    fn carry_out(&mut self, now: Time, turn: TurnId, action: Action) {
        if let Action::Done { report } = action {
            return self.reports.push((now.0, report));
        }
        let (chat, fault) =
            (self.chat_of[&turn], action.op().and_then(|_| self.faults.next(&action)));
        if let Some((op, result)) =
            action.op().zip(self.chats.get_mut(&chat).unwrap().call(now, &action, fault))
        {
            self.schedule(now + 80, turn, Event::Outcome { op, result });
        }
        self.calls.push((now.0, chat, action));
    }

    fn times(&self, counts: impl Fn(usize, &Action) -> bool) -> Vec<u64> {
        self.calls
            .iter()
            .filter(|(_, chat, action)| counts(*chat, action))
            .map(|(at, ..)| *at)
            .collect()
    }
}

fn keeps_rate(times: &[u64], calls: usize, per_ms: u64) -> bool {
    times.windows(calls + 1).all(|window| window[calls] - window[0] >= per_ms)
}

#[test]
fn a_thousand_turns_on_one_telegram_bot_arrive_whole_and_within_its_budgets() {
    let telegram = settings("telegram", PreviewMode::Partial);
    let mut world = World::new(telegram.clone(), Faults::default());
    let texts: Vec<String> = (0..1000)
        .map(|seed| prose::reply(seed, if seed % 10 == 1 { 9000 } else { 1500 }))
        .collect();
    for (chat, text) in texts.iter().enumerate() {
        world.turn(chat, chat as u64, 200, text);
    }
    let world = world.run();
    assert!(world.reports.iter().all(|(_, report)| report.delivered && report.uncertain == 0));
    assert!(keeps_rate(&world.times(|_, _| true), 30, 1000));
    for (chat, text) in texts.iter().enumerate() {
        check_split(text, &world.chats[&chat].texts(), &telegram.split_options().unwrap()).unwrap();
        let times = world.times(|other, action| other == chat && action.op().is_some());
        assert!(keeps_rate(&times, 1, 1000) && (chat % 2 == 0 || keeps_rate(&times, 20, 60_000)));
    }
    println!("{} calls, the last at {} ms", world.calls.len(), world.calls.last().unwrap().0);
}

#[test]
fn turns_in_one_chat_keep_their_order_through_faults() {
    let faults = [
        Fault::RateLimit { ms: 3000 },
        Fault::NotSent,
        Fault::LostResponse,
        Fault::Silence,
        Fault::Deleted,
    ];
    for seed in 0..50 {
        let mut world =
            World::new(settings("matrix", PreviewMode::Partial), Faults::random(seed, 15, &faults));
        let texts = [
            ("The first turn is slow to write.".repeat(9), 900),
            ("The second is quick.".into(), 0),
            ("So is the third.".repeat(5), 50),
        ];
        for chat in 0..4 {
            texts.iter().for_each(|(text, ms)| _ = world.turn(chat, 0, *ms, text));
        }
        let world = world.run();
        assert!(
            world
                .chats
                .values()
                .all(|chat| chat.texts().into_iter().eq(texts.iter().map(|(text, _)| text))),
            "seed {seed}"
        );
    }
}

#[test]
fn threads_share_their_chats_budget_and_do_not_wait_for_each_other() {
    let mut world = World::new(settings("slack", PreviewMode::Off), Faults::default());
    for (thread, ms, text) in [("a", 60_000, "Slow."), ("b", 0, "Quick."), ("c", 0, "Quick too.")] {
        world.thread = Some(thread);
        world.turn(0, 0, ms, text);
    }
    assert_eq!(world.run().times(|_, action| action.op().is_some()), [0, 1000, 60_000]);
}

#[test]
fn a_rate_limit_holds_back_the_whole_chat_and_then_the_latest_text_goes_by_edit() {
    let mut world = World::new(
        settings("telegram", PreviewMode::Partial),
        Faults::at([(1, Fault::RateLimit { ms: 30_000 })]),
    );
    let text = "Twenty characters. ".repeat(100);
    world.turn(0, 0, 400, &text);
    world.turn(0, 0, 400, "Another turn in the same chat.");
    world.turn(2, 5000, 0, "Another chat.");
    let world = world.run();
    let limited = world.times(|_, action| action.op().is_some())[1] + 80;
    let mut later = world.calls.iter().filter(|(at, chat, _)| *at > limited && *chat == 0);
    assert!(
        matches!(later.next(), Some((at, _, Action::Edit { text, .. })) if *at == limited + 30_000 && text.len() > 1500)
    );
    assert_eq!(world.times(|chat, action| chat == 2 && action.op().is_some()), [5000]);
    assert_eq!(world.chats[&0].texts(), [text.trim(), "Another turn in the same chat."]);
}

#[test]
fn a_rate_limit_outlasts_its_turn_and_on_some_platforms_holds_back_every_chat() {
    for (channel, other_chat) in [("discord", 1000), ("matrix", 20_080)] {
        let mut world = World::new(
            settings(channel, PreviewMode::Off),
            Faults::at([(0, Fault::RateLimit { ms: 20_000 })]),
        );
        let first = world.turn(0, 0, 0, "First.");
        world.schedule(Time(500), first, ABORT.into_owned());
        world.turn(0, 1000, 0, "Second.");
        world.turn(2, 1000, 0, "Elsewhere.");
        let world = world.run();
        let sends = |chat| world.times(|other, action| other == chat && action.op().is_some());
        assert_eq!((sends(0), sends(2)), (vec![0, 20_080], vec![other_chat]), "{channel}");
    }
}

#[test]
fn under_load_finals_come_first_and_previews_slow_down_evenly() {
    let frames_of_each = |load: usize| {
        let mut world = World::new(settings("telegram", PreviewMode::Partial), Faults::default());
        (0..load)
            .for_each(|chat| _ = world.turn(2 * chat, 0, 500, &"Twenty characters. ".repeat(120)));
        world.turn(1, 30_000, 0, "Quick.");
        let world = world.run();
        assert!(world.times(|chat, action| chat == 1 && action.op().is_some())[0] <= 31_000);
        let frames: Vec<usize> = (0..load)
            .map(|chat| {
                world.times(|other, action| other == 2 * chat && action.op().is_some()).len()
            })
            .collect();
        (*frames.iter().min().unwrap(), *frames.iter().max().unwrap())
    };
    let (light, heavy) = (frames_of_each(10), frames_of_each(300));
    assert!(light.0 > 40 && heavy.1 < 10 && heavy.1 - heavy.0 <= 1, "{light:?} {heavy:?}");
}

#[test]
fn each_budget_binds_the_calls_that_it_is_for() {
    let calls = |change: fn(&mut Budgets, Rate)| {
        let mut settings = settings("matrix", PreviewMode::Partial);
        change(&mut settings.profile.budgets, Rate { calls: 1, per_ms: 60_000 });
        let mut world = World::new(settings, Faults::default());
        (0..2).for_each(|chat| _ = world.turn(chat, 0, 1000, &"Twenty characters.. ".repeat(5)));
        let world = world.run();
        [0, 1].map(|chat| {
            world
                .times(|other, action| other == chat && action.op().is_some())
                .iter()
                .filter(|&&at| at < 60_000)
                .count()
        })
    };
    assert_eq!(calls(|_, _| {}), [5, 5]);
    assert_eq!(calls(|budgets, rate| budgets.chat.push(rate)), [1, 1]);
    assert_eq!(calls(|budgets, rate| budgets.group.push(rate)), [5, 1]);
    assert_eq!(calls(|budgets, rate| budgets.frames.push(rate)), [2, 1]);
    assert_eq!(calls(|budgets, rate| budgets.bot.push(rate)), [0, 0], "typing has spent it");
}

#[test]
fn where_messages_are_rationed_they_are_filled_and_the_overflow_is_reported() {
    let mut settings = common::blocks(1, 20);
    (settings.profile.max_messages, settings.text_limit, settings.blocks.coalesce.max_chars) =
        (Some(3), 100, None);
    let paragraphs = |count| {
        (0..count)
            .fold(Script::new(), |script, _| {
                script.stream("Twenty characters ok\n\n").tool("t", None, 2000)
            })
            .finish()
    };
    assert_eq!(play(&settings, paragraphs(8)).chat.texts().len(), 2);
    let run = play(&settings, paragraphs(13));
    assert_eq!((run.chat.texts().len(), &*report(&run).undelivered), (3, "Twenty characters ok"));
}

#[test]
fn a_late_event_never_reaches_a_newer_turn() {
    let mut dispatcher = Dispatcher::new();
    let old = dispatcher.start(&final_only(), Context::new(1), Destination::default()).unwrap();
    dispatcher.handle(Time(0), (old, ABORT));
    assert!(matches!(dispatcher.poll(Time(0)), Some((_, Action::Done { .. }))));
    let new = dispatcher.start(&final_only(), Context::new(2), Destination::default()).unwrap();
    dispatcher.handle(Time(0), (old, ABORT));
    assert_eq!((new == old, dispatcher.poll(Time(0)), dispatcher.open_turns()), (false, None, 1));
}

#[test]
fn one_turn_past_the_cap_is_refused() {
    let (settings, mut dispatcher) = (final_only(), Dispatcher::new());
    let started = (0..=MAX_OPEN_TURNS)
        .map(|_| dispatcher.start(&settings, Context::new(1), Destination::default()));
    assert_eq!(started.filter_map(Result::err).collect::<Vec<_>>(), [StartError::TooManyTurns]);
}

#[test]
fn a_turn_with_no_budgets_makes_the_calls_that_it_would_alone() {
    for seed in 0..300 {
        let mut settings =
            settings(["telegram", "discord", "matrix"][seed as usize % 3], PreviewMode::Partial);
        (settings.text_limit, settings.blocks.enabled) = (300, seed % 4 == 0);
        settings.profile.budgets = Budgets::default();
        let (text, faults) = (
            prose::reply(seed, 600),
            Faults::random(seed, 20, &[Fault::NotSent, Fault::Deleted, Fault::Rejected]),
        );
        let script = Script::new().pace(20, 150).stream(&text).finish();
        let alone = common::play_in(&settings, Context::new(0), script, faults.clone());
        let mut world = World::new(settings, faults);
        world.turn(0, 0, 150, &text);
        let calls = world.run().calls.into_iter().map(|(at, _, action)| (at, action));
        assert!(
            calls.eq(alone.calls.into_iter().map(|call| (call.at.0, call.action))),
            "seed {seed}"
        );
    }
}

#[test]
fn a_finished_block_goes_before_frames_while_its_turn_is_still_open() {
    let mut world = World::new(settings("telegram", PreviewMode::Partial), Faults::default());
    world.settings.profile.budgets =
        Budgets { bot: vec![Rate { calls: 1, per_ms: 500 }], ..Budgets::default() };
    (0..4).for_each(|chat| _ = world.turn(2 * chat, 0, 200, &"word ".repeat(400)));
    world.settings.blocks = common::blocks(1, 30).blocks;
    world.turn(8, 5000, 1000, &"A block of twenty.\n\n".repeat(5));
    let sent = world.run().times(|chat, action| chat == 8 && action.op().is_some());
    assert!(sent[0] <= 5600, "{sent:?}");
}

#[test]
fn every_call_of_a_frame_that_rolls_over_counts_as_a_frame() {
    let mut world = World::new(settings("telegram", PreviewMode::Partial), Faults::default());
    world.settings.text_limit = 100;
    world.settings.profile.budgets =
        Budgets { frames: vec![Rate { calls: 1, per_ms: 700 }], ..Budgets::default() };
    world.turn(0, 0, 200, &"word ".repeat(200));
    let drafts = world.run().times(|_, action| action.op().is_some());
    assert!(keeps_rate(&Vec::from_iter(drafts.into_iter().filter(|&at| at < 10_000)), 1, 700));
}
