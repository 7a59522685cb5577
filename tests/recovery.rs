//! A preview ends in the right chat whatever fails.

mod common;

use chatflume::sim::{Fault, Faults, Run, Script, Simulation};
use chatflume::{Action, Context, Event, PreviewMode, Profile, ReplyToMode, Settings};
use common::{ABORT, delta, finish_with, kinds, ops, play, play_in, play_with, report, settings};

const PARTS: [&str; 3] =
    ["This much is enough for a first post.", " Then there is more.", " And the end."];

/// Two frames and a final, in a thread.
fn three_parts(settings: &Settings, faults: Faults) -> Run {
    let mut context = Context::new(1);
    context.thread = true;
    let script = Script::new()
        .event(delta(PARTS[0]))
        .wait(360_000)
        .event(delta(PARTS[1]))
        .wait(60_000)
        .event(finish_with(&PARTS.concat()));
    play_in(settings, context, script, faults)
}

#[track_caller]
fn recovers(channel: &str, faults: Faults) -> String {
    let run = three_parts(&settings(channel, PreviewMode::Partial), faults);
    assert_eq!(run.chat.texts(), [PARTS.concat()], "{run}");
    kinds(&run).join(" ")
}

#[test]
fn a_deleted_preview_is_sent_again_whole() {
    assert_eq!(recovers("mattermost", Faults::at([(1, Fault::Deleted)])), "send edit send edit");
    assert_eq!(recovers("telegram", Faults::at([(2, Fault::Deleted)])), "send edit edit send");
    assert_eq!(
        recovers("slack", Faults::at([(1, Fault::Deleted)])),
        "stream_start stream_append edit send delete edit"
    );
}

#[test]
fn a_refused_final_edit_becomes_a_new_message_and_the_stale_preview_goes() {
    assert_eq!(
        recovers("telegram", Faults::at([(2, Fault::Rejected)])),
        "send edit edit send delete"
    );
    assert_eq!(
        recovers(
            "telegram",
            Faults::when(|action| matches!(action, Action::Edit { .. }).then_some(Fault::Rejected))
        ),
        "send edit edit send delete"
    );
}

#[test]
fn a_preview_stays_if_its_replacement_cannot_be_sent() {
    let run = three_parts(
        &settings("telegram", PreviewMode::Partial),
        Faults::at([(2, Fault::Rejected), (3, Fault::Rejected)]),
    );
    assert_eq!(
        (run.chat.texts().len(), &report(&run).leftover[..], &report(&run).undelivered),
        (1, &["1".to_owned()][..], &PARTS.concat())
    );
}

#[test]
fn a_rate_limited_final_edit_is_made_after_the_wait() {
    assert_eq!(
        recovers("telegram", Faults::at([(2, Fault::RateLimit { ms: 20_000 })])),
        "send edit edit edit"
    );
}

#[test]
fn after_a_rate_limit_the_latest_text_goes_and_frames_slow_down() {
    let script = Script::new().pace(4, 100).stream(&PARTS[0].repeat(20)).finish();
    let run = play_with(
        &settings("telegram", PreviewMode::Partial),
        script,
        Faults::at([(1, Fault::RateLimit { ms: 5000 })]),
    );
    let (ops, frames) = (ops(&run), common::frames(&run));
    assert_eq!([1, 2, 3].map(|call| ops[call].0 - ops[call - 1].0 - 80), [1000, 5000, 2000]);
    assert!(frames[2].len() > frames[1].len() + 190);
}

#[test]
fn an_expired_stream_goes_on_by_edits() {
    for channel in ["slack", "msteams"] {
        assert_eq!(
            recovers(channel, Faults::at([(1, Fault::Expired)])),
            "stream_start stream_append edit edit"
        );
    }
    let faults = Faults::at([(1, Fault::Expired), (2, Fault::Rejected), (3, Fault::Rejected)]);
    assert_eq!(recovers("slack", faults), "stream_start stream_append edit edit send delete");
}

#[test]
fn an_append_with_an_unknown_outcome_is_never_repeated() {
    for (channel, fault) in [
        ("slack", Fault::LostResponse),
        ("slack", Fault::LostRequest),
        ("msteams", Fault::LostResponse),
    ] {
        assert_eq!(
            recovers(channel, Faults::at([(1, fault)])),
            "stream_start stream_append stream_stop edit edit"
        );
    }
}

#[test]
fn a_stream_that_cannot_start_falls_back_to_edits() {
    assert_eq!(
        recovers("slack", Faults::at([(0, Fault::Rejected)])),
        "stream_start send edit edit"
    );
}

#[test]
fn a_stream_that_the_reader_stops_keeps_what_it_shows() {
    let run =
        three_parts(&settings("msteams", PreviewMode::Partial), Faults::at([(1, Fault::Stopped)]));
    assert_eq!(
        (run.chat.texts(), ops(&run).len(), &*report(&run).undelivered),
        (vec![PARTS[0]], 2, PARTS[1].trim())
    );
}

#[test]
fn where_edits_are_capped_the_last_one_is_kept_for_the_final() {
    let mut settings = settings("telegram", PreviewMode::Partial);
    settings.profile.preview.as_mut().unwrap().max_edits = Some(3);
    let run = play(&settings, Script::new().pace(40, 2000).stream(&PARTS[0].repeat(11)).finish());
    assert_eq!(
        (kinds(&run).join(" "), run.chat.texts()),
        ("send edit edit edit".into(), vec![&*PARTS[0].repeat(11)])
    );
}

#[test]
fn a_status_that_cannot_be_deleted_is_handed_to_the_host() {
    let script = Script::new().tool("search", None, 100).stream("Done.").finish();
    let faults =
        Faults::when(|action| matches!(action, Action::Delete { .. }).then_some(Fault::NotSent));
    let run = play_with(&settings("telegram", PreviewMode::Progress), script, faults);
    assert_eq!(
        (kinds(&run).join(" "), &report(&run).leftover[..], report(&run).delivered),
        ("send send delete delete delete".into(), &["1".to_owned()][..], true)
    );
}

/// 9,000 characters with a fence of 95 lines and a table of 40 rows.
fn long_reply() -> String {
    let code: String =
        (0..95).map(|n| format!("    v{n} = f(a_b * 2, **kw)  # step {n}\n")).collect();
    let rows: String = (0..40).map(|n| format!("| item {n} | {} | in stock |\n", n * 37)).collect();
    let prose =
        format!("{}\n\n", "A sentence of some length stands here. ".repeat(8).trim()).repeat(7);
    let mut reply = format!(
        "{prose}```python\n{code}```\n\n| Item | Count | State |\n|---|---|---|\n{rows}\n{prose}"
    );
    reply.truncate(9000);
    reply
}

#[test]
fn a_long_reply_with_a_rate_limit_arrives_whole_in_few_calls() {
    assert_eq!(long_reply().len(), 9000);
    for channel in ["telegram", "discord"] {
        // The checker holds it to the text of a final, and to no call inside the wait.
        let script = Script::new().pace(4, 10).stream(&long_reply()).finish();
        let run = play_with(
            &settings(channel, PreviewMode::Partial),
            script,
            Faults::at([(2, Fault::RateLimit { ms: 3000 })]),
        );
        println!("{channel}: {} calls, {} messages", run.calls.len(), run.chat.messages().len());
        assert!(report(&run).delivered && run.calls.len() <= 30, "{run}");
    }
}

#[test]
fn a_page_that_cannot_be_trimmed_is_flagged() {
    let mut settings = settings("telegram", PreviewMode::Partial);
    settings.text_limit = 50;
    let script = Script::new()
        .event(delta("The first paragraph is this.\n\nAnd the second"))
        .wait(200)
        .event(delta(" goes on."))
        .finish();
    let run = play_with(&settings, script, Faults::at([(2, Fault::Fatal)]));
    assert_eq!((kinds(&run).join(" "), report(&run).uncertain), ("send send edit".into(), 1));
}

#[test]
fn a_reply_target_that_is_gone_is_tried_only_once() {
    let (mut settings, mut context) = (settings("telegram", PreviewMode::Partial), Context::new(1));
    (settings.reply_to_mode, context.reply_to) = (ReplyToMode::All, Some("q".into()));
    let script =
        PARTS.iter().fold(Script::new(), |script, part| script.event(delta(part)).wait(2000));
    let run = play_in(&settings, context, script.finish(), Faults::at([(0, Fault::Deleted)]));
    assert_eq!(kinds(&run), ["send", "send", "edit", "edit"]);
}

#[test]
fn a_reasoning_preview_that_fails_leaves_the_answer_its_own() {
    let mut context = Context::new(1);
    context.reasoning = true;
    let script = Script::new().event(Event::ReasoningDelta { text: "Let me see." }).wait(2000);
    let script = script.event(delta(PARTS[0])).wait(2000).event(delta(PARTS[1])).finish();
    let settings = settings("telegram", PreviewMode::Partial);
    let run = play_in(&settings, context, script, Faults::at([(0, Fault::Rejected)]));
    assert_eq!(kinds(&run), ["send", "send", "edit"]);
}

#[test]
fn every_turn_ends_whatever_fails_for_good_from_whatever_call_on() {
    for channel in Profile::NAMES {
        for fault in Fault::SURVIVABLE {
            for (first, end) in (0..3).flat_map(|first| [(first, ABORT), (first, finish_with(""))])
            {
                let mut context = Context::new(1);
                context.thread = true;
                let script = Script::new().event(delta(PARTS[0])).wait(2000).event(delta(PARTS[1]));
                let settings = settings(channel, PreviewMode::Partial);
                let run = Simulation::new(settings, context, script.wait(2000).event(end)).unwrap();
                let run = run.faults(Faults::at((first..200).map(|call| (call, fault)))).run();
                assert!(
                    run.report.is_some() && ops(&run).len() < 100,
                    "{channel}, {fault:?}\n{run}"
                );
            }
        }
    }
}

#[test]
fn an_abort_trims_no_page_before_the_next_shows_all_that_it_gives_up() {
    let mut settings = settings("telegram", PreviewMode::Partial);
    let rows: String = (0..9).map(|row| format!("| number{row} | **amount{row}** |\n")).collect();
    let text = format!("| a | b |\n|-|-|\n{rows}\nThe end.");
    for limit in 60..120 {
        settings.text_limit = limit;
        for cut in (30..text.len()).step_by(7) {
            let script =
                Script::new().event(delta(&text[..cut])).wait(900).event(delta(&text[cut..]));
            play(&settings, script.event(ABORT));
        }
    }
}

#[test]
fn the_final_gets_a_new_try_with_markup_after_a_draft_went_plain() {
    let run = three_parts(
        &settings("telegram", PreviewMode::Partial),
        Faults::at([(0, Fault::BadMarkup)]),
    );
    let is_plain = |(_, action): (u64, &Action)| {
        matches!(action, Action::Send { plain: true, .. } | Action::Edit { plain: true, .. })
    };
    assert_eq!(Vec::from_iter(ops(&run).into_iter().map(is_plain)), [false, true, true, false]);
}
