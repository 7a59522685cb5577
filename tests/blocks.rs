//! Whole turns in block and final-only modes.

mod common;

use chatflume::sim::{Fault, Faults, Script};
use chatflume::{
    Action, BlockBreak, ChunkMode, Context, DelaySettings, Event, Finish, NoticeKind, PreviewMode,
    ReplyToMode, Role,
};
use common::{
    MESSAGE_END, TEXT_END, blocks, delta, final_only, finish_with, ops, play, play_in, play_with,
    settings,
};

fn times(run: &chatflume::sim::Run) -> Vec<u64> {
    ops(run).iter().map(|(at, _)| *at).collect()
}

#[test]
fn a_reply_with_tools_code_and_an_attachment_reads_well() {
    let mut settings = settings("discord", PreviewMode::Off);
    (settings.blocks.enabled, settings.blocks.chunk.min_chars, settings.blocks.chunk.max_chars) =
        (true, 40, 130);
    (settings.blocks.coalesce.min_chars, settings.blocks.coalesce.max_chars) = (None, Some(130));
    let reply = "<think>Two steps.</think>## Steps\n\n1. Save this as `sum.py`:\n   ```python\n   import sys\n\n   total = 0\n   for line in sys.stdin:\n       total += int(line)\n   print(total)\n   ```\n2. Run it.\n\nMEDIA:https://example.com/run.png\n| Input | Output |\n|---|---|\n| 1, 2 | 3 |";
    insta::assert_snapshot!(play(
        &settings,
        Script::new().stream("Let me try it.").tool("exec", None, 2000).stream(reply).finish()
    ));
}

#[test]
fn blocks_leave_while_the_model_writes() {
    let run = play(
        &blocks(5, 12),
        Script::new()
            .event(delta("One two.\n\nThree"))
            .wait(1000)
            .event(TEXT_END)
            .wait(1000)
            .finish(),
    );
    assert_eq!((run.chat.texts(), times(&run)), (vec!["One two.", "Three"], vec![1, 1001]));
}

#[test]
fn message_end_holds_everything_and_then_fills_blocks() {
    let mut settings = blocks(1, 12);
    settings.blocks.break_at = BlockBreak::MessageEnd;
    let run = play(
        &settings,
        Script::new()
            .event(delta("One.\n\nTwo.\n\nThree."))
            .event(TEXT_END)
            .wait(1000)
            .event(MESSAGE_END)
            .wait(1000)
            .finish(),
    );
    assert_eq!((run.chat.texts(), times(&run)), (vec!["One.\n\nTwo.", "Three."], vec![1000, 1080]));
}

#[test]
fn with_both_layers_off_nothing_leaves_before_the_end() {
    let run = play(
        &final_only(),
        Script::new()
            .pace(99, 0)
            .stream("One.")
            .tool("search", None, 1000)
            .stream("Two.")
            .event(MESSAGE_END)
            .wait(1000)
            .finish(),
    );
    assert_eq!((run.chat.texts(), times(&run)), (vec!["One.", "Two."], vec![2000, 2080]));
}

#[test]
fn a_model_that_gives_only_a_final_fills_whole_messages() {
    let mut settings = blocks(1, 10);
    (settings.text_limit, settings.blocks.delay) = (20, DelaySettings::NATURAL);
    let run = play(&settings, Script::new().event(finish_with("One.\n\nTwo.\n\nThree.\n\nFour.")));
    assert_eq!(
        (run.chat.texts(), times(&run)),
        (vec!["One.\n\nTwo.\n\nThree.", "Four."], vec![0, 80])
    );
    assert_eq!(run.chat.messages()[0].role, Some(Role::Final));
}

#[test]
fn the_coalescer_merges_past_the_chunkers_maximum_up_to_the_channels() {
    let mut settings = settings("discord", PreviewMode::Off);
    settings.blocks.enabled = true;
    let paragraph = "word ".repeat(180);
    let run = play(
        &settings,
        Script::new().pace(20, 100).stream(&[paragraph.trim(); 3].join("\n\n")).finish(),
    );
    assert_eq!(run.chat.texts().iter().map(|text| text.len()).collect::<Vec<_>>(), [1800, 899]);
}

#[test]
fn paragraphs_in_newline_mode_are_not_merged_again() {
    let mut settings = blocks(500, 1000);
    settings.chunk_mode = ChunkMode::Newline;
    assert_eq!(
        play(&settings, Script::new().event(delta("One.\n\n# Two\n\nThree.")).finish())
            .chat
            .texts(),
        ["One.", "# Two\n\nThree."]
    );
}

#[test]
fn two_blocks_that_read_alike_are_both_sent() {
    let run = play(
        &blocks(1, 5),
        Script::new()
            .stream("Yes.\n\nYes.")
            .event(MESSAGE_END)
            .stream("Yes.")
            .event(finish_with("Yes.")),
    );
    assert_eq!(run.chat.texts(), ["Yes."; 3]);
}

#[test]
fn a_block_waits_until_the_one_before_has_settled() {
    let run = play_with(
        &blocks(1, 5),
        Script::new().event(delta("One.\n\nTwo.")).finish(),
        Faults::at([(0, Fault::Slow { ms: 900 })]),
    );
    assert_eq!((run.chat.texts(), times(&run)), (vec!["One.", "Two."], vec![0, 900]));
}

#[test]
fn the_pause_comes_between_blocks_and_not_before_a_notice_or_a_final() {
    let mut settings = blocks(1, 6);
    settings.blocks.delay = DelaySettings { min_ms: 2000, max_ms: 2000 };
    let summary = Event::Notice { text: "Ran.", kind: NoticeKind::ToolSummary };
    let run = play(
        &settings,
        Script::new()
            .event(delta("One.\n\nTwo.\n\nThree."))
            .tool("exec", None, 3000)
            .event(summary)
            .event(finish_with("Done.")),
    );
    assert_eq!(
        (run.chat.texts(), times(&run)),
        (vec!["One.", "Two.", "Three.", "Ran.", "Done."], vec![0, 2080, 3000, 3080, 3160])
    );
}

#[test]
fn natural_pauses_vary_within_their_bounds() {
    let mut settings = blocks(1, 5);
    settings.blocks.delay = DelaySettings::NATURAL;
    let run = play(&settings, Script::new().event(delta(&"Yes.\n\n".repeat(50))).finish());
    let pauses: Vec<u64> = times(&run).windows(2).map(|pair| pair[1] - pair[0] - 80).collect();
    assert!(pauses.iter().all(|pause| (800..=2500).contains(pause)), "{pauses:?}");
    assert!(
        pauses.iter().any(|&pause| pause < 1200) && pauses.iter().any(|&pause| pause > 2100),
        "{pauses:?}"
    );
}

#[test]
fn text_between_tools_is_kept_unless_a_setting_hides_it() {
    let script = || {
        Script::new()
            .stream("Checking, which takes a good while.")
            .wait(2000)
            .tool("a", None, 2000)
            .stream("Once more.")
            .event(MESSAGE_END)
            .tool("b", None, 9)
            .stream("It is 7.")
            .finish()
    };
    for mut settings in [
        blocks(1, 99),
        final_only(),
        settings("telegram", PreviewMode::Partial),
        settings("discord", PreviewMode::Progress),
    ] {
        assert_eq!(
            play(&settings, script()).chat.texts(),
            ["Checking, which takes a good while.", "Once more.", "It is 7."]
        );
        settings.hide_narration = true;
        assert_eq!(play(&settings, script()).chat.texts(), ["It is 7."]);
    }
}

#[test]
fn an_error_follows_the_answer_as_a_message_of_its_own() {
    for settings in [
        blocks(500, 999),
        final_only(),
        settings("discord", PreviewMode::Partial),
        settings("msteams", PreviewMode::Partial),
    ] {
        let failed =
            Event::Finish(Finish { error: Some("The model failed."), ..Finish::default() });
        let run = play(
            &settings,
            Script::new().stream("Two files changed.").wait(3000).stream(" More").event(failed),
        );
        assert_eq!(run.chat.texts(), ["Two files changed. More", "The model failed."]);
        assert!(!ops(&run).iter().any(|(_, action)| matches!(action, Action::Delete { .. })));
    }
}

#[test]
fn the_line_cap_the_delay_and_the_reply_target_hold_in_every_mode() {
    let text = [["line"; 30].join("\n").as_str(); 3].join("\n\n");
    for (has_blocks, mode) in [
        (true, PreviewMode::Off),
        (false, PreviewMode::Off),
        (false, PreviewMode::Partial),
        (false, PreviewMode::Block),
        (false, PreviewMode::Progress),
    ] {
        let (mut settings, mut context) = (settings("discord", mode), Context::new(1));
        (settings.max_lines, settings.reply_to_mode, context.reply_to) =
            (40, ReplyToMode::All, Some("7".into()));
        (settings.blocks.enabled, settings.blocks.delay) =
            (has_blocks, DelaySettings { min_ms: 2000, max_ms: 2000 });
        let run = play_in(
            &settings,
            context,
            Script::new().pace(4, 40).stream(&text).finish(),
            Faults::default(),
        );
        assert!(common::frames(&run).iter().all(|frame| frame.lines().count() <= 40));
        assert_eq!(
            run.chat
                .messages()
                .iter()
                .map(|message| message.reply_to.as_deref())
                .collect::<Vec<_>>(),
            [Some("7"); 3]
        );
        assert!(!has_blocks || times(&run).windows(2).all(|pair| pair[1] - pair[0] >= 2000));
    }
}

#[test]
fn a_text_end_in_mid_sentence_leaves_no_break_in_a_final() {
    let joined = |runs: &[&str]| {
        play(
            &final_only(),
            runs.iter()
                .fold(Script::new(), |script, run| script.stream(run).event(TEXT_END))
                .finish(),
        )
        .chat
        .texts()
        .concat()
    };
    assert_eq!(
        joined(&["It is ", "Paris", ", of course.", "Next"]),
        "It is Paris, of course.\n\nNext"
    );
    assert_eq!(joined(&["```\nx = fo", "o(1)\n```", "Done"]), "```\nx = foo(1)\n```\n\nDone");
    assert_eq!(joined(&["It is $5.", "|a|\n|-|\n", "|1|"]), "It is $5.\n\n|a|\n|-|\n|1|");
    assert_eq!(joined(&["Hi <th", "ink>plan</think>there"]), "Hi there");
}
