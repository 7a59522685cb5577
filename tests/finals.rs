//! How snapshots and finals compare with what was streamed.

mod common;

use chatflume::sim::Script;
use chatflume::{Event, PreviewMode, Settings};
use common::{
    MESSAGE_END, TEXT_END, blocks, delta, final_only, finish_with, kinds, play, report, settings,
    snapshot,
};

fn every_layer() -> [Settings; 3] {
    [blocks(1, 8), final_only(), settings("telegram", PreviewMode::Partial)]
}

#[test]
fn a_final_that_repeats_the_blocks_sends_nothing_and_one_that_extends_them_its_tail() {
    let script = || {
        Script::new()
            .stream("Red.\n\nBlue.")
            .event(snapshot("Red.\n\nBlue."))
            .event(MESSAGE_END)
            .tool("t", None, 500)
            .stream("Green.")
            .event(MESSAGE_END)
            .wait(500)
    };
    assert_eq!(
        play(&blocks(1, 8), script().event(finish_with("Green.\n"))).chat.texts(),
        ["Red.", "Blue.", "Green."]
    );
    let run = play(&blocks(1, 8), script().event(finish_with("Green.\n\nPink.")));
    assert_eq!(run.chat.texts(), ["Red.", "Blue.", "Green.", "Pink."]);
    assert!(!report(&run).revised);
}

#[test]
fn a_final_may_restate_the_last_segment_the_message_or_the_whole_turn() {
    for settings in every_layer() {
        for last in ["Two.", "One.Two.", "One.\n\nTwo.", "Zero. One. Two."] {
            let script = Script::new()
                .stream("Zero.")
                .event(MESSAGE_END)
                .stream("One.")
                .tool("t", None, 500)
                .stream("Two.")
                .wait(2000);
            assert_eq!(
                play(&settings, script.clone().event(finish_with(last))).chat.texts(),
                ["Zero.", "One.", "Two."],
                "{last}"
            );
            assert_eq!(
                play(&settings, script.tool("t", None, 9).event(finish_with(last))).chat.texts(),
                ["Zero.", "One.", "Two."],
                "{last}"
            );
        }
    }
}

#[test]
fn a_final_need_not_repeat_the_directives_or_the_space_between_runs() {
    for settings in every_layer() {
        let run = play(
            &settings,
            Script::new()
                .stream("[[reply_to:7]]One two.")
                .event(TEXT_END)
                .wait(2000)
                .event(finish_with("One two.")),
        );
        assert_eq!(
            (run.chat.texts(), run.chat.messages()[0].reply_to.as_deref(), report(&run).revised),
            (vec!["One two."], Some("7"), false)
        );
        let run = play(
            &settings,
            Script::new()
                .stream("One two.")
                .event(TEXT_END)
                .stream("Three.")
                .wait(2000)
                .event(finish_with("One two. Three.")),
        );
        assert_eq!(run.chat.texts().join("\n\n"), "One two.\n\nThree.");
    }
}

#[test]
fn the_events_type_says_whether_text_is_appended_or_replaced() {
    for settings in [blocks(50, 99), final_only(), settings("telegram", PreviewMode::Partial)] {
        let events = [delta("Tea"), snapshot("Tea is"), delta(" hot"), snapshot("Tea is hot")];
        let script =
            events.into_iter().fold(Script::new(), |script, event| script.event(event).wait(2000));
        assert_eq!(play(&settings, script.finish()).chat.texts(), ["Tea is hot"]);
    }
}

#[test]
fn a_restarted_model_leaves_one_message_with_the_second_attempt() {
    let script = || {
        Script::new()
            .stream("The cause is 🇯🇵👩‍👩‍👧")
            .wait(3000)
            .event(snapshot(""))
            .wait(3000)
            .stream("Try a reboot.")
            .finish()
    };
    let run = play(&settings("telegram", PreviewMode::Partial), script());
    assert_eq!(
        (run.chat.texts(), kinds(&run)),
        (vec!["Try a reboot."], vec!["send".into(), "edit".into()])
    );
    let run = play(&blocks(50, 99), script());
    assert_eq!((run.chat.texts(), report(&run).revised), (vec!["Try a reboot."], false));
}

#[test]
fn posted_blocks_stay_and_only_what_they_lack_is_sent() {
    let revise = |text| {
        let run = play(
            &blocks(1, 8),
            Script::new()
                .stream("Red.\n\nBlue.\n\nGreen.\n\nGr")
                .wait(1000)
                .event(finish_with(text)),
        );
        (run.chat.texts()[3..].join("|"), report(&run).revised)
    };
    assert_eq!(revise("Red.\n\nBlue.\n\nGreen.\n\nPink."), ("Pink.".into(), false));
    assert_eq!(revise("Red.\n\nBlack.\n\nGreen.\n\nPink."), ("Black.|Pink.".into(), true));
    assert_eq!(revise("Red."), (String::new(), true));
}

#[test]
fn a_restart_that_writes_the_same_again_repeats_no_block() {
    let run = play(
        &blocks(1, 8),
        Script::new()
            .stream("Red.\n\nBlue.\n\nG")
            .wait(1000)
            .event(snapshot(""))
            .stream("Red.\n\nBlue.\n\nPink.")
            .finish(),
    );
    assert_eq!((run.chat.texts(), report(&run).revised), (vec!["Red.", "Blue.", "Pink."], false));
}

#[test]
fn a_final_that_mends_text_above_an_attachment_does_not_repeat_the_rest() {
    for settings in [blocks(50, 99), final_only(), settings("telegram", PreviewMode::Partial)] {
        let script = Script::new()
            .stream("Teh plan.\n\nIt has a long second paragraph.")
            .event(Event::Media { url: "a.png", voice: false })
            .stream("Done.");
        let run = play(
            &settings,
            script.event(finish_with("The plan.\n\nIt has a long second paragraph.\n\nDone.")),
        );
        assert_eq!(
            (&run.chat.texts()[1..], report(&run).revised),
            (&["a.png", "The plan.\n\nDone."][..], true)
        );
    }
}

#[test]
fn an_empty_final_lets_the_streamed_text_stand_and_a_silent_one_removes_its_preview() {
    let script = || Script::new().stream("Something.").wait(3000);
    assert_eq!(
        play(&settings("telegram", PreviewMode::Partial), script().event(finish_with("")))
            .chat
            .texts(),
        ["Something."]
    );
    assert_eq!(
        kinds(&play(
            &settings("telegram", PreviewMode::Partial),
            script().event(finish_with("NO_REPLY"))
        )),
        ["send", "delete"]
    );
}

const IMAGE: Event<&str> = Event::Media { url: "a.png", voice: false };

#[test]
fn a_cleaned_final_repeats_no_closed_segment() {
    for settings in every_layer() {
        let script =
            || Script::new().stream("<think>hm</think>[[reply_to:7]] It is 7.").event(MESSAGE_END);
        assert_eq!(
            play(&settings, script().tool("t", None, 9).event(finish_with("It is 7.")))
                .chat
                .texts(),
            ["It is 7."]
        );
        assert_eq!(
            play(&settings, script().event(IMAGE).event(finish_with("It is 7."))).chat.texts(),
            ["It is 7.", "a.png"]
        );
    }
}

#[test]
fn a_final_that_only_begins_like_a_closed_segment_arrives_whole() {
    for settings in every_layer() {
        for (first, last) in [("Sure", "Surely."), ("1", "12 files"), ("No", "No way.")] {
            let run = play(
                &settings,
                Script::new()
                    .stream(first)
                    .event(MESSAGE_END)
                    .tool("t", None, 9)
                    .event(finish_with(last)),
            );
            assert_eq!(run.chat.texts(), [first, last]);
        }
    }
}

#[test]
fn reasoning_stays_hidden_when_a_segment_that_began_inside_it_is_restated() {
    for settings in every_layer() {
        for text in ["<think>one two</think>It is 8.", "two</think>It is 8."] {
            let script = || {
                Script::new().stream("<think>one ").tool("t", None, 9).stream("two</think>It is 7")
            };
            assert_eq!(
                play(&settings, script().event(finish_with(text))).chat.texts(),
                ["It is 8."]
            );
            assert_eq!(
                play(&settings, script().event(snapshot(text)).finish()).chat.texts(),
                ["It is 8."]
            );
        }
    }
}

#[test]
fn a_final_that_changes_an_ended_message_above_an_attachment_is_flagged() {
    for settings in [blocks(50, 99), final_only(), settings("telegram", PreviewMode::Partial)] {
        let script =
            Script::new().stream("Well.\n\nThe total is 41.").event(MESSAGE_END).event(IMAGE);
        let run = play(&settings, script.event(finish_with("Well.\n\nThe total is 42.")));
        assert_eq!(
            (&run.chat.texts()[1..], report(&run).revised),
            (&["a.png", "The total is 42."][..], true)
        );
    }
}

#[test]
fn other_white_space_is_no_revision_of_posted_blocks() {
    for streamed in [" One.\nTwo.", "One.\r\nTwo.", "One.  \nTwo."] {
        let run = play(
            &blocks(50, 99),
            Script::new()
                .stream(streamed)
                .event(MESSAGE_END)
                .wait(500)
                .event(finish_with("One.\nTwo. More.")),
        );
        assert_eq!((run.chat.texts(), report(&run).revised), (vec![streamed, "More."], false));
    }
}

#[test]
fn a_final_takes_back_the_attachments_of_the_text_that_it_replaces() {
    let chat = |text| {
        play(
            &final_only(),
            Script::new()
                .stream("Old.\nMEDIA:https://example.com/a.png\n")
                .event(finish_with(text)),
        )
        .chat
        .texts()
        .len()
    };
    assert_eq!([chat("New."), chat("Old.")], [1, 2]);
}

#[test]
fn a_final_that_only_starts_like_an_earlier_message_is_sent_whole() {
    for (earlier, last) in [("1.", "1.5 is the answer."), ("Yes.", "Yes. It is.")] {
        let script = Script::new().event(delta(earlier)).event(MESSAGE_END).tool("t", None, 10);
        assert_eq!(
            play(&final_only(), script.event(finish_with(last))).chat.texts(),
            [earlier, last]
        );
    }
}

#[test]
fn a_second_snapshot_knows_what_was_posted_after_the_first() {
    let script = Script::new()
        .event(delta("First one.\n\nSecond"))
        .wait(1000)
        .event(snapshot("First one.\n\nOther one.\n\nThird one.\n\nx"))
        .wait(1000)
        .event(snapshot("First one.\n\nOther one.\n\nThird one.\n\nLast one."));
    let mut settings = blocks(1, 12);
    (settings.blocks.delay.min_ms, settings.blocks.delay.max_ms) = (1500, 1500);
    let run = play(
        &settings,
        script
            .wait(1000)
            .event(snapshot("First one.\n\nOther one.\n\nThird one.\n\nEnd."))
            .finish(),
    );
    assert_eq!(run.chat.texts(), ["First one.", "Other one.", "Third one.", "End."]);
}

#[test]
fn a_final_may_go_on_with_the_last_line_of_a_message_that_has_ended() {
    for (streamed, tail, rest) in
        [("- One", " and two.", "and two."), ("```\na", "b\nc\n```", "```\nb\nc\n```")]
    {
        let script = Script::new().event(delta(streamed)).event(MESSAGE_END).wait(1000);
        let run = play(&blocks(1, 99), script.event(finish_with(&format!("{streamed}{tail}"))));
        assert_eq!(run.chat.texts()[1], rest);
    }
}
