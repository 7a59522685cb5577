//! Live previews: which layer runs, what the frames show, and how they end.

mod common;

use chatflume::sim::{Faults, Run, Script};
use chatflume::{
    Action, Context, Event, Finish, Frame, Layer, Machine, NoticeKind, Preview, PreviewEvent,
    PreviewMode, ReplyToMode, Role, Settings, Time,
};
use common::{
    ABORT, MESSAGE_END, delta, finish_with, frames, kinds, ops, play, play_in, prose, settings,
};

const LONG_ENOUGH: &str = "This much is enough for a first post.";

fn partial(channel: &str) -> Settings {
    settings(channel, PreviewMode::Partial)
}

fn context(change: impl FnOnce(&mut Context)) -> Context {
    let mut context = Context::new(1);
    change(&mut context);
    context
}

/// A preview of `LONG_ENOUGH`, then more text that no frame has had time to show, then `end`.
fn ending_with(settings: &Settings, context: Context, end: Event<&str>) -> Run {
    play_in(
        settings,
        context,
        Script::new().event(delta(LONG_ENOUGH)).wait(200).event(delta(" More.")).event(end),
        Faults::default(),
    )
}

const FINISH: Event<&str> =
    Event::Finish(Finish { text: None, media: Vec::new(), error: None, reply_to: None });

#[test]
fn every_channel_in_every_mode() {
    for channel in ["telegram", "discord", "slack", "mattermost", "matrix", "msteams"] {
        for mode in
            [PreviewMode::Off, PreviewMode::Partial, PreviewMode::Block, PreviewMode::Progress]
        {
            let mut settings = settings(channel, mode);
            (settings.text_limit, settings.preview.chunk.min_chars) = (120, 20);
            let answer = "It is **sunny and warm** in Lisbon today.\n\n```text\nMon  24\nTue  26\nWed  23\nThu  22\n```\n\nTake a hat, and see [the forecast](https://example.com).";
            let script = Script::new()
                .pace(4, 120)
                .stream("Let me look that up.")
                .tool("weather", Some("Lisbon"), 2500)
                .stream(answer)
                .finish();
            let run = play_in(
                &settings,
                context(|context| context.thread = true),
                script,
                Faults::default(),
            );
            insta::assert_snapshot!(format!("{channel}_{mode:?}").to_lowercase(), run);
        }
    }
}

#[test]
fn one_layer_delivers_a_turn() {
    let layer = |channel, mode, has_blocks, context: &Context| {
        let mut settings = settings(channel, mode);
        (settings.blocks.enabled, settings.reply_to_mode) = (has_blocks, ReplyToMode::First);
        settings.layer(context)
    };
    let (plain, quote, group) = (
        Context::new(1),
        context(|context| context.quote = true),
        context(|context| context.group = true),
    );
    for channel in
        ["telegram", "discord", "matrix", "msteams", "whatsapp", "signal", "imessage", "irc"]
    {
        assert_eq!(layer(channel, PreviewMode::Partial, true, &plain), Layer::Blocks, "{channel}");
    }
    for channel in ["slack", "mattermost"] {
        assert_eq!(
            [PreviewMode::Partial, PreviewMode::Off].map(|mode| layer(channel, mode, true, &plain)),
            [Layer::Preview, Layer::Blocks]
        );
    }
    assert_eq!(layer("whatsapp", PreviewMode::Partial, false, &plain), Layer::Final);
    assert_eq!(layer("telegram", PreviewMode::Block, false, &plain), Layer::Preview);
    assert_eq!(layer("telegram", PreviewMode::Partial, false, &quote), Layer::Final);
    assert_eq!(
        partial("telegram").layer(&quote),
        Layer::Preview,
        "a quote matters only where replies are on"
    );
    assert_eq!(layer("msteams", PreviewMode::Block, false, &plain), Layer::Blocks);
    assert_eq!(layer("msteams", PreviewMode::Partial, false, &group), Layer::Final);

    let mut preferred = partial("telegram");
    (preferred.blocks.enabled, preferred.preview_first, preferred.reply_to_mode) =
        (true, true, ReplyToMode::All);
    assert_eq!(
        [&plain, &quote].map(|context| preferred.layer(context)),
        [Layer::Preview, Layer::Blocks]
    );
}

#[test]
fn the_final_edits_the_preview_in_place_without_waiting_for_a_frame() {
    for channel in ["telegram", "discord", "slack", "mattermost", "matrix"] {
        let run = ending_with(&partial(channel), Context::new(1), FINISH);
        assert!(
            matches!(
                ops(&run)[..],
                [
                    (0, Action::Send { role: Role::Preview, .. }),
                    (200, Action::Edit { is_final: true, .. })
                ]
            ),
            "{run}"
        );
    }
}

#[test]
fn an_unchanged_frame_is_not_sent_but_a_marked_draft_is_ended() {
    let script = || {
        Script::new().event(delta(LONG_ENOUGH)).wait(3000).event(delta("\n\n")).wait(3000).finish()
    };
    assert_eq!(kinds(&play(&partial("telegram"), script())), ["send"]);
    assert_eq!(kinds(&play(&partial("matrix"), script())), ["send", "edit"]);
}

#[test]
fn a_long_final_keeps_the_preview_as_its_first_message() {
    let (mut settings, text) =
        (partial("telegram"), "Ten words or so make up each sentence in here. ".repeat(5));
    settings.text_limit = 100;
    let run = play(
        &settings,
        Script::new().event(delta(&text[..40])).wait(200).event(finish_with(&text)),
    );
    assert_eq!(
        (kinds(&run), run.chat.texts().join(" ")),
        (["send", "edit", "send", "send"].map(String::from).into(), text.trim().into())
    );
}

#[test]
fn a_preview_rolls_over_and_the_new_message_comes_before_the_trim() {
    let mut settings = partial("telegram");
    settings.text_limit = 50;
    let script = Script::new()
        .event(delta("The first paragraph is this.\n\nAnd the second"))
        .wait(2000)
        .event(delta(" goes on.\n\nEnd"))
        .wait(2000)
        .finish();
    assert_eq!(
        frames(&play(&settings, script)),
        [
            "The first paragraph is this.\n\nAnd the second",
            "And the second goes on.\n\nEnd",
            "The first paragraph is this."
        ]
    );
}

#[test]
fn frames_close_what_is_open_and_hold_back_what_is_half_typed() {
    for (typed, shown) in [
        (" **bold *and", " **bold *and***"),
        (" **bold*", " **bold**"),
        (" **", ""),
        (" `let a", " `let a`"),
        (" 2*3", " 2*3"),
        (" see [the do", " see"),
        (" see [the docs](https://exa", " see"),
        (" see [1] and", " see [1] and"),
        ("\n```rust\nlet a", "\n```rust\nlet a\n```"),
        ("\n```rust\nlet a;\n``", "\n```rust\nlet a;\n```"),
        ("\n```rust\n", ""),
        ("\n-", ""),
        ("\n\n| a | b |\n|--", ""),
        ("\n\n| a |\n|---|\n| 1 |\n| 2", "\n\n| a |\n|---|\n| 1 |"),
    ] {
        let run = play(
            &partial("telegram"),
            Script::new().event(delta(&format!("{LONG_ENOUGH}{typed}"))).wait(100).finish(),
        );
        assert_eq!(frames(&run)[0], format!("{LONG_ENOUGH}{shown}"), "{typed:?}");
    }
}

#[test]
fn the_shown_text_only_grows() {
    let mut settings = partial("telegram");
    settings.profile.preview.as_mut().unwrap().interval_ms = 0;
    for seed in 0..30 {
        let run =
            play(&settings, Script::new().pace(1, 100).stream(&prose::reply(seed, 1000)).finish());
        let letters: Vec<String> = frames(&run)
            .iter()
            .map(|frame| frame.replace(|c: char| !c.is_alphabetic(), ""))
            .collect();
        let backwards = letters.windows(2).position(|pair| !pair[1].starts_with(&pair[0]));
        assert!(
            run.chat.texts().len() > 1 || backwards.is_none(),
            "{:?}",
            &frames(&run)[backwards.unwrap()..][..2]
        );
    }
}

#[test]
fn the_first_post_waits_for_enough_text_but_not_for_long() {
    let first = |script: Script| ops(&play(&partial("telegram"), script.wait(9000).finish()))[0].0;
    assert_eq!(first(Script::new().pace(10, 100).stream(LONG_ENOUGH)), 200);
    assert_eq!(first(Script::new().stream("Hm.")), 1500);
}

#[test]
fn frames_keep_the_profiles_pace() {
    let gap = |channel, group| {
        let run = play_in(
            &partial(channel),
            context(|context| context.group = group),
            Script::new().stream(&LONG_ENOUGH.repeat(40)).finish(),
            Faults::default(),
        );
        ops(&run)[1].0 - ops(&run)[0].0 - 80
    };
    assert_eq!(
        [gap("telegram", false), gap("telegram", true), gap("discord", false)],
        [1000, 3000, 1200]
    );
}

#[test]
fn block_mode_grows_by_whole_chunks() {
    let mut settings = settings("slack", PreviewMode::Block);
    settings.preview.chunk.min_chars = 10;
    let run = play(
        &settings,
        Script::new().pace(1, 200).stream("The first one.\n\nThe second one.\n\nLast").finish(),
    );
    assert_eq!(
        frames(&run),
        [
            "The first one.",
            "The first one.\n\nThe second one.",
            "The first one.\n\nThe second one.\n\nLast"
        ]
    );
}

#[test]
fn a_message_that_is_not_yet_acknowledged_survives_the_next_one() {
    let script =
        Script::new().event(delta(LONG_ENOUGH)).event(MESSAGE_END).event(delta("Second.")).finish();
    let run = play(&partial("telegram"), script);
    assert_eq!(
        (run.chat.texts(), kinds(&run)),
        (vec![LONG_ENOUGH, "Second."], vec!["send".into(); 2])
    );
}

#[test]
fn the_final_ends_up_below_messages_that_were_posted_under_its_preview() {
    let ask = |text| Event::Notice { text, kind: NoticeKind::Approval };
    for text in ["Fixed.", LONG_ENOUGH] {
        let run = play(
            &partial("telegram"),
            Script::new()
                .event(delta(LONG_ENOUGH))
                .event(ask("One?"))
                .event(ask("Two?"))
                .wait(900)
                .event(finish_with(text)),
        );
        assert_eq!(run.chat.texts(), ["One?", "Two?", text]);
    }
}

#[test]
fn a_fresh_final_notifies_and_its_quiet_preview_goes_only_then() {
    let mut settings = partial("telegram");
    settings.preview.fresh_final = true;
    let run = ending_with(&settings, Context::new(1), FINISH);
    assert!(matches!(
        ops(&run)[..],
        [
            (_, Action::Send { silent: true, .. }),
            (200, Action::Send { role: Role::Final, silent: false, .. }),
            (280, Action::Delete { .. })
        ]
    ));
}

#[test]
fn quiet_drafts_are_silent_until_the_final() {
    let mut settings = partial("matrix");
    settings.preview.quiet = true;
    let run = ending_with(&settings, Context::new(1), FINISH);
    assert!(matches!(
        ops(&run)[..],
        [
            (_, Action::Send { silent: true, .. }),
            (_, Action::Edit { is_final: true, silent: false, .. })
        ]
    ));
}

#[test]
fn a_final_with_media_or_a_new_reply_target_flushes_no_draft() {
    let with_media = || Event::Finish(Finish { media: vec!["a.png"], ..Finish::default() });
    assert_eq!(
        kinds(&ending_with(&partial("discord"), Context::new(1), with_media())),
        ["send", "send", "send_media", "delete"]
    );
    for channel in ["slack", "mattermost", "matrix"] {
        assert_eq!(
            kinds(&ending_with(&partial(channel), Context::new(1), with_media())),
            ["send", "edit", "send_media"]
        );
        assert_eq!(
            kinds(&play(&partial(channel), Script::new().stream("Hm.").event(with_media()))),
            ["send", "send_media"]
        );
    }
    for channel in ["discord", "matrix"] {
        let run = ending_with(
            &partial(channel),
            Context::new(1),
            Event::Finish(Finish { reply_to: Some("7"), ..Finish::default() }),
        );
        assert_eq!(
            (kinds(&run), run.chat.messages()[0].reply_to.as_deref()),
            (["send", "send", "delete"].map(String::from).into(), Some("7"))
        );
    }
}

#[test]
fn a_media_only_final_removes_a_stale_status() {
    let finish = Event::Finish(Finish { media: vec!["a.png"], ..Finish::default() });
    assert_eq!(
        kinds(&play(&partial("matrix"), Script::new().tool("draw", None, 200).event(finish))),
        ["send", "send_media", "delete"]
    );
}

#[test]
fn slack_streams_natively_in_a_thread_and_edits_elsewhere() {
    let (thread, mut drafts) = (context(|context| context.thread = true), partial("slack"));
    assert_eq!(
        kinds(&ending_with(&drafts, thread.clone(), FINISH)),
        ["stream_start", "stream_stop"]
    );
    assert_eq!(kinds(&ending_with(&drafts, Context::new(1), FINISH)), ["send", "edit"]);
    drafts.preview.native = false;
    assert_eq!(kinds(&ending_with(&drafts, thread, FINISH)), ["send", "edit"]);
}

#[test]
fn teams_gets_the_growing_text_with_sequence_numbers() {
    let run = play(
        &partial("msteams"),
        Script::new()
            .tool("search", None, 100)
            .event(delta("One"))
            .wait(2000)
            .event(delta(" two"))
            .finish(),
    );
    let [
        (_, Action::StreamStart { status: Some(_), .. }),
        (_, Action::StreamAppend(one)),
        (_, Action::StreamStop(two)),
    ] = ops(&run)[..]
    else {
        panic!("{run}")
    };
    assert_eq!((&*one.text, one.full.as_deref(), one.sequence), ("One", Some("One"), Some(2)));
    assert_eq!((&*two.text, two.full.as_deref(), two.sequence), (" two", Some("One two"), Some(3)));
}

#[test]
fn an_abort_keeps_the_answer_closes_streams_and_removes_a_status() {
    let run = ending_with(&partial("telegram"), Context::new(1), ABORT);
    assert_eq!(
        (run.chat.texts(), kinds(&run).len(), &*common::report(&run).undelivered),
        (vec![LONG_ENOUGH], 1, "More.")
    );
    let run = ending_with(&partial("msteams"), Context::new(1), ABORT);
    assert_eq!((run.chat.texts(), run.chat.messages()[0].stream), (vec![LONG_ENOUGH], None));
    assert_eq!(
        kinds(&play(&partial("telegram"), Script::new().tool("search", None, 10).event(ABORT))),
        ["send", "delete"]
    );
}

#[test]
fn right_to_left_text_keeps_its_marks_and_shares_no_frame_with_a_status() {
    let (mut settings, text) = (
        partial("telegram"),
        "\u{200F}שלום עולם, מה שלומך היום?\n\n\u{200F}הכל טוב מאוד, תודה רבה.",
    );
    settings.text_limit = 30;
    let run = play(
        &settings,
        Script::new().tool("search", None, 2000).pace(2, 200).stream(text).finish(),
    );
    assert_eq!(run.chat.texts().join("\n\n"), text);
    assert!(
        frames(&run).iter().all(|frame| frame.contains("search") != frame.starts_with('\u{200F}')),
        "{run}"
    );
}

#[test]
fn the_report_lists_messages_as_they_stand_after_an_abort() {
    let ask = Event::Notice { text: "Go on?", kind: NoticeKind::Approval };
    let run = play(
        &partial("telegram"),
        Script::new().event(delta(LONG_ENOUGH)).event(ask).wait(500).event(ABORT),
    );
    assert_eq!(common::report(&run).messages, ["1", "2"]);
}

#[test]
fn a_long_fence_is_not_taken_for_an_empty_one() {
    let text = format!("Here:\n\n```\n{}```", "let a = 1;\n".repeat(40));
    let run = play(
        &partial("telegram"),
        Script::new().event(delta(&text)).event(delta("\n")).wait(2000).finish(),
    );
    assert_eq!(frames(&run), [text]);
}

#[test]
fn a_preview_alone_gives_frames_and_then_the_final() {
    let mut preview = Preview::new(&partial("telegram"), &Context::new(1)).unwrap();
    preview.handle(Time(0), PreviewEvent::Delta("This much is enough for a *first"));
    let pages = vec!["This much is enough for a *first*".to_owned()];
    assert_eq!(preview.poll(Time(0)), Some(Frame::Draft { first: 0, sealed: 0, pages }));
    preview.handle(Time(100), PreviewEvent::Shown);
    preview.handle(Time(100), PreviewEvent::Restart);
    preview.handle(Time(100), PreviewEvent::Delta("This is a second try, and as long as it."));
    assert_eq!((preview.poll(Time(100)), preview.deadline()), (None, Some(Time(1100))));
    preview.handle(Time(200), PreviewEvent::End);
    assert_eq!(preview.deadline(), Some(Time::ZERO));
    let pages = vec!["This is a second try, and as long as it.".to_owned()];
    assert_eq!((preview.poll(Time(200)), preview.deadline()), (Some(Frame::Final(pages)), None));
}

#[test]
fn a_table_header_at_the_very_start_waits_for_its_second_row() {
    let script = Script::new().event(delta("| A first column | A second column |")).wait(3000);
    let run = play(&partial("telegram"), script.event(delta("\n|-|-|\n")).finish());
    assert_eq!(frames(&run), ["| A first column | A second column |\n|-|-|"]);
}

#[test]
fn the_end_of_a_message_shows_all_that_a_preview_in_blocks_held_back() {
    let script = Script::new().event(delta(LONG_ENOUGH)).wait(3000).event(MESSAGE_END).wait(9000);
    let run = play(&settings("telegram", PreviewMode::Block), script.finish());
    assert_eq!((ops(&run)[0].0, frames(&run)[0]), (3000, LONG_ENOUGH));
}
