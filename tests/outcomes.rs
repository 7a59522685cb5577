//! What each outcome makes a turn do, and what the report then says.

mod common;

use chatflume::sim::{Fault, Faults, Run, Script};
use chatflume::{
    Action, Context, Event, Machine, Op, Outcome, PreviewMode, ReplyToMode, Settings, Time, Tool,
    ToolState, Turn,
};
use common::{
    ABORT, blocks, delta, final_only, finish_with, kinds, ops, play, play_in, play_with, report,
    settings,
};

fn three_blocks(faults: Faults) -> Run {
    play_with(&blocks(1, 6), Script::new().event(delta("One.\n\nTwo.\n\nThree.")).finish(), faults)
}

fn hello(settings: &Settings, faults: Faults) -> Run {
    play_with(settings, Script::new().event(finish_with("Hello.")), faults)
}

fn keys(run: &Run) -> Vec<&str> {
    ops(run)
        .iter()
        .filter_map(
            |(_, action)| {
                if let Action::Send { key, .. } = action { Some(key.as_str()) } else { None }
            },
        )
        .collect()
}

fn pauses(run: &Run) -> Vec<u64> {
    ops(run).windows(2).map(|pair| pair[1].0 - pair[0].0 - 80).collect()
}

#[test]
fn a_send_that_surely_failed_is_retried_with_its_key_after_a_growing_pause() {
    let run = hello(&final_only(), Faults::at((0..4).map(|call| (call, Fault::NotSent))));
    assert_eq!((run.chat.texts(), report(&run).uncertain), (vec!["Hello."], 0));
    assert_eq!(keys(&run), [keys(&run)[0]; 5]);
    for (pause, base) in pauses(&run).into_iter().zip([500, 1000, 2000, 4000]) {
        assert!((base..=base + base / 4).contains(&pause), "{pause} for {base}");
    }
    assert_ne!(pauses(&run), [500, 1000, 2000, 4000], "there is no jitter");
}

#[test]
fn a_rate_limit_is_waited_out_exactly() {
    let run = three_blocks(Faults::at([(1, Fault::RateLimit { ms: 20_000 })]));
    assert_eq!(
        (run.chat.texts(), pauses(&run)),
        (vec!["One.", "Two.", "Three."], vec![0, 20_000, 0])
    );
}

#[test]
fn a_lost_answer_is_retried_with_the_same_key_where_the_platform_has_one() {
    for fault in [Fault::LostResponse, Fault::Silence] {
        let run =
            hello(&settings("matrix", PreviewMode::Off), Faults::at([(0, fault), (1, fault)]));
        assert_eq!(
            (run.chat.texts(), report(&run).uncertain, keys(&run).len()),
            (vec!["Hello."], 0, 3)
        );
    }
}

#[test]
fn without_a_key_it_is_sent_once_more_and_the_report_says_so() {
    let run = hello(&final_only(), Faults::at([(0, Fault::LostResponse)]));
    assert_eq!(
        (run.chat.texts(), report(&run).uncertain, report(&run).delivered),
        (vec!["Hello."; 2], 1, true)
    );

    let run = hello(&final_only(), Faults::when(|_| Some(Fault::LostRequest)));
    assert_eq!(
        (ops(&run).len(), report(&run).uncertain, &*report(&run).undelivered),
        (2, 2, "Hello.")
    );

    let mut never_twice = final_only();
    never_twice.retry.resend_unknown = false;
    let run = hello(&never_twice, Faults::at([(0, Fault::LostResponse)]));
    assert_eq!(
        (run.chat.texts(), report(&run).uncertain, &*report(&run).undelivered),
        (vec!["Hello."], 1, "Hello.")
    );
}

#[test]
fn a_key_that_the_platform_has_forgotten_counts_as_none() {
    let run = hello(
        &settings("mattermost", PreviewMode::Off),
        Faults::at([(0, Fault::LostResponse), (1, Fault::RateLimit { ms: 60_000 })]),
    );
    assert_eq!((run.chat.texts().len(), report(&run).uncertain), (2, 1));
}

#[test]
fn an_outcome_that_comes_just_after_its_time_out_still_counts() {
    let run = hello(&final_only(), Faults::at([(0, Fault::Slow { ms: 15_100 })]));
    assert_eq!((ops(&run).len(), report(&run).uncertain, report(&run).delivered), (1, 0, true));
}

#[test]
fn keys_differ_between_messages_and_between_turns() {
    let key = |seed, text| {
        keys(&play_in(
            &final_only(),
            Context::new(seed),
            Script::new().event(finish_with(text)),
            Faults::default(),
        ))
        .concat()
    };
    assert_eq!(key(1, "Hello."), key(1, "Hello."));
    assert_ne!(key(1, "Hello."), key(2, "Hello."));
    assert_ne!(key(1, "Hello."), key(1, "Hello!"));
    let run = play(&blocks(1, 5), Script::new().stream("Yes.\n\nYes.").finish());
    assert_ne!(keys(&run)[0], keys(&run)[1]);
}

#[test]
fn a_message_that_is_too_long_is_cut_smaller() {
    let refuse = |action: &Action| {
        matches!(action, Action::Send { text, .. } if text.len() * 5 > 100)
            .then_some(Fault::TooLong)
    };
    let run = play_with(
        &final_only(),
        Script::new().event(finish_with(&"&".repeat(90))),
        Faults::when(refuse),
    );
    assert_eq!((run.chat.texts().concat(), report(&run).delivered), ("&".repeat(90), true));
}

#[test]
fn a_message_with_refused_markup_is_sent_as_plain_text() {
    let run = hello(&final_only(), Faults::when(|_| Some(Fault::BadMarkup)));
    assert!(matches!(
        ops(&run)[..],
        [(_, Action::Send { plain: false, .. }), (_, Action::Send { plain: true, .. })]
    ));
    assert_eq!(run.chat.texts(), ["Hello."]);
}

#[test]
fn a_rejected_message_is_reported_and_the_rest_still_go() {
    let run = three_blocks(Faults::at([(1, Fault::Rejected)]));
    assert_eq!(
        (run.chat.texts(), &*report(&run).undelivered, report(&run).delivered),
        (vec!["One.", "Three."], "Two.", false)
    );
    let run = play_with(
        &final_only(),
        Script::new().event(Event::Media { url: "a.png", voice: false }).finish(),
        Faults::at([(0, Fault::Rejected)]),
    );
    assert_eq!(report(&run).undelivered_media, ["a.png"]);
}

#[test]
fn after_a_fatal_outcome_no_call_is_made_and_the_report_holds_the_whole_answer() {
    let run = play_with(
        &blocks(1, 6),
        Script::new().pace(1, 100).stream("One.\n\nTwo.\n\nThree.").finish(),
        Faults::at([(1, Fault::Fatal)]),
    );
    assert_eq!((ops(&run).len(), &*report(&run).undelivered), (2, "Two.\n\nThree."));
}

#[test]
fn the_readers_stop_ends_the_turn_at_once() {
    let run = play_with(
        &blocks(1, 6),
        Script::new().stream("One.\n\nTwo.\n\n").wait(60_000).stream("Three.").finish(),
        Faults::at([(1, Fault::Stopped)]),
    );
    assert_eq!((run.chat.texts(), &*report(&run).undelivered), (vec!["One."], "Two."));
}

#[test]
fn a_platform_that_never_works_ends_in_a_report() {
    let faults: [(fn(&Action) -> _, _); 4] = [
        (|_| Some(Fault::NotSent), 16),
        (|_| Some(Fault::LostRequest), 6),
        (|_| Some(Fault::RateLimit { ms: 0 }), 33),
        (|_| Some(Fault::RateLimit { ms: u64::MAX }), 1),
    ];
    for (fault, calls) in faults {
        let run = three_blocks(Faults::when(fault));
        assert_eq!(
            (ops(&run).len(), &*report(&run).undelivered),
            (calls, "One.\n\nTwo.\n\nThree.")
        );
    }
}

#[test]
fn an_abort_awaits_the_call_in_flight_and_starts_no_other() {
    let run = play(
        &blocks(1, 6),
        Script::new().event(delta("One.\n\nTwo.\n\nThree.")).wait(10).event(ABORT),
    );
    assert_eq!(
        (kinds(&run).len(), &report(&run).messages[..], &*report(&run).undelivered),
        (1, &["1".to_owned()][..], "Two.\n\nThree.")
    );
}

#[test]
fn typing_is_said_while_the_model_works_and_stops_by_itself() {
    let typing = |settings: &Settings, script| {
        let run = play(settings, script);
        run.calls
            .iter()
            .filter(|call| call.action == Action::Typing)
            .map(|call| call.at.0)
            .collect::<Vec<_>>()
    };
    let telegram = settings("telegram", PreviewMode::Off);
    assert_eq!(
        typing(&telegram, Script::new().pace(1, 1000).stream("abcdefgh").wait(60_000).finish()),
        [0, 4500, 9000]
    );
    assert_eq!(typing(&telegram, Script::new().tool("t", None, 10_000).finish()), [0, 4500, 9000]);
    assert_eq!(typing(&telegram, Script::new().tool("t", None, 3_600_000).finish()).len(), 28);
    assert_eq!(
        typing(&settings("slack", PreviewMode::Off), Script::new().stream("abc").finish()),
        [0; 0],
        "Slack needs a thread"
    );
}

#[test]
fn typing_goes_on_until_the_last_of_several_tools_has_ended() {
    let tool = |id, state| Event::Tool(Tool { id, name: "t", state, ..Tool::default() });
    let script = Script::new()
        .event(tool("a", ToolState::Started))
        .event(tool("b", ToolState::Started))
        .event(tool("a", ToolState::Done))
        .wait(20_000)
        .event(tool("b", ToolState::Done))
        .wait(60_000);
    let run = play(&settings("telegram", PreviewMode::Off), script.finish());
    assert_eq!(
        Vec::from_iter(run.calls.iter().map(|call| call.at.0)),
        [0, 4500, 9000, 13_500, 18_000, 22_500]
    );
}

#[test]
fn a_send_in_doubt_is_not_made_anew_more_often_when_its_key_has_expired() {
    let mut settings = settings("mattermost", PreviewMode::Off);
    for (resend_unknown, copies) in [(false, 1), (true, 2)] {
        settings.retry.resend_unknown = resend_unknown;
        let run = hello(&settings, Faults::when(|_| Some(Fault::Silence)));
        assert_eq!(
            (run.chat.texts().len(), report(&run).uncertain),
            (copies, copies as u32),
            "{run}"
        );
    }
}

#[test]
fn a_rate_limit_of_no_length_is_not_retried_without_a_pause_for_long() {
    let run =
        hello(&final_only(), Faults::at((0..4).map(|call| (call, Fault::RateLimit { ms: 0 }))));
    assert_eq!(
        Vec::from_iter(pauses(&run).iter().map(|pause| pause / 500 * 500))[..3],
        [0, 500, 1000]
    );
}

#[test]
fn a_repeat_whose_id_comes_late_is_in_the_report() {
    let faults = Faults::at([(0, Fault::Slow { ms: 17_000 }), (1, Fault::Slow { ms: 9000 })]);
    let run = hello(&final_only(), faults);
    assert_eq!(
        (&report(&run).leftover[..], &report(&run).messages[..]),
        (&["1".to_owned()][..], &["2".to_owned()][..])
    );
}

#[test]
fn the_parts_of_a_message_that_was_too_long_reply_as_the_mode_says() {
    for (mode, second) in [(ReplyToMode::All, Some("q")), (ReplyToMode::First, None)] {
        let (mut settings, mut context) = (final_only(), Context::new(1));
        (settings.reply_to_mode, context.reply_to) = (mode, Some("q".into()));
        let script = Script::new().event(finish_with("The first half.\n\nThe other half."));
        let run = play_in(&settings, context, script, Faults::at([(0, Fault::TooLong)]));
        let targets = run.chat.messages().iter().map(|message| message.reply_to.as_deref());
        assert_eq!(Vec::from_iter(targets), [Some("q"), second]);
    }
}

#[test]
fn plain_text_that_is_refused_too_is_reported() {
    let mut turn = Turn::new(&final_only(), Context::new(1)).unwrap();
    turn.handle(Time::ZERO, finish_with("Hello."));
    for op in [1, 2] {
        assert!(
            matches!(turn.poll(Time::ZERO), Some(Action::Send { plain, .. }) if plain == (op == 2))
        );
        turn.handle(Time::ZERO, Event::Outcome { op: Op(op), result: Outcome::BadMarkup });
    }
    assert!(
        matches!(turn.poll(Time::ZERO), Some(Action::Done { report }) if report.undelivered == "Hello.")
    );
}

#[test]
fn no_later_message_tries_a_reply_target_that_is_gone() {
    let (mut settings, mut context) = (final_only(), Context::new(1));
    (settings.text_limit, settings.reply_to_mode, context.reply_to) =
        (6, ReplyToMode::All, Some("q".into()));
    let script = Script::new().event(finish_with("One.\n\nTwo."));
    let run = play_in(&settings, context, script, Faults::when(|_| Some(Fault::Deleted)));
    assert_eq!((run.chat.texts(), ops(&run).len()), (vec!["One.", "Two."], 3));
}

#[test]
fn a_few_words_that_are_too_long_are_reported_and_not_cut() {
    let script = Script::new().event(finish_with("Hello there."));
    let run = play_with(&final_only(), script, Faults::at([(0, Fault::TooLong)]));
    assert_eq!(report(&run).undelivered, "Hello there.");
}

#[test]
fn between_two_tries_no_stray_or_repeated_outcome_counts() {
    let ok = |op| Event::Outcome { op, result: Outcome::Ok { message: Some("stray") } };
    for has_timed_out in [false, true] {
        let mut turn = Turn::new(&final_only(), Context::new(1)).unwrap();
        turn.handle(Time::ZERO, finish_with("Hello."));
        let op = turn.poll(Time::ZERO).unwrap().op().unwrap();
        let now = if has_timed_out { turn.deadline().unwrap() } else { Time::ZERO };
        if has_timed_out {
            assert_eq!(turn.poll(now), None);
            turn.handle(now, ok(Op(op.0 + 7)));
        } else {
            turn.handle(now, Event::Outcome { op, result: Outcome::NotSent });
            turn.handle(now, ok(op));
        }
        assert!(matches!(turn.poll(turn.deadline().unwrap()), Some(Action::Send { .. })));
    }
}

#[test]
fn a_send_in_doubt_counts_against_a_ration_of_messages() {
    let mut settings = final_only();
    (settings.text_limit, settings.profile.max_messages) = (6, Some(2));
    let script = Script::new().event(finish_with("One.\n\nTwo."));
    let run = play_with(&settings, script, Faults::at([(0, Fault::Slow { ms: 60_000 })]));
    assert_eq!((ops(&run).len(), &*report(&run).undelivered), (2, "Two."));
}
