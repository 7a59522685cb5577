//! What is taken out of the model's text, wherever the deltas fall.

mod common;

use chatflume::sim::{Faults, Run, Script};
use chatflume::{Action, Context, Event, Finish, PreviewMode, ReplyToMode, Settings};
use common::{MESSAGE_END, blocks, delta, final_only, frames, play, play_in, settings};

/// The chat for `text`. It must be the same with a delta boundary at any point, and no frame may
/// show more.
#[track_caller]
fn chat(text: &str) -> Vec<String> {
    let mut preview = settings("matrix", PreviewMode::Partial);
    preview.profile.preview.as_mut().unwrap().first_chars = 0;
    let whole = play(&final_only(), Script::new().event(delta(text)).finish());
    for at in (0..text.len()).filter(|&at| text.is_char_boundary(at)) {
        let run = play(
            &preview,
            Script::new()
                .event(delta(&text[..at]))
                .wait(5000)
                .event(delta(&text[at..]))
                .wait(5000)
                .finish(),
        );
        assert_eq!(run.chat.texts(), whole.chat.texts(), "cut at {at}");
        let is_start = |frame: &&str| {
            whole.chat.texts()[0].starts_with(frame.trim_end_matches(['`', '*', '\n']))
        };
        assert!(frames(&run).iter().all(is_start), "cut at {at}: {:?}", frames(&run));
    }
    assert_eq!(
        play(&preview, Script::new().pace(1, 0).stream(text).finish()).chat.texts(),
        whole.chat.texts()
    );
    whole.chat.texts().into_iter().map(String::from).collect()
}

#[test]
fn reasoning_never_shows() {
    assert_eq!(chat("Hi <think>plan</think>there"), ["Hi there"]);
    assert_eq!(chat("<THINKING mode=\"deep\">a<thought>b</thought>c</thinking>\n\nYes."), ["Yes."]);
    assert_eq!(chat("<think>an open\n```\nfence, and `</think>` quoted</think>Yes."), ["Yes."]);
    assert_eq!(chat("<final>Yes.</final>"), ["Yes."]);
}

#[test]
fn reasoning_that_never_closes_stays_hidden_until_the_next_message() {
    assert_eq!(chat("Hi. <think>plan"), ["Hi."]);
    let run = play(
        &final_only(),
        Script::new().stream("<think>plan").event(MESSAGE_END).stream("Yes.").finish(),
    );
    assert_eq!(run.chat.texts(), ["Yes."]);
}

#[test]
fn a_stray_closing_tag_takes_nothing_back() {
    assert_eq!(chat("One </think>two"), ["One two"]);
}

#[test]
fn what_only_looks_like_a_directive_is_text() {
    for text in [
        "a <b and <thinker> c",
        "if x <thought or y> z",
        "m[[1]] and [[reply",
        "Media: television and radio",
        "MEDIA: the press was there",
        "NOTE: hi",
        "A List<Thought> of them",
        "Dirs\nmedia: /var/www is where uploads go",
        "NO",
        "No reply",
        "Say NO_REPLY to be silent.",
    ] {
        assert_eq!(chat(text), [text]);
    }
}

#[test]
fn nothing_in_code_is_a_directive() {
    for text in [
        "Use `<think>` and ``[[audio_as_voice]]`` here",
        "Like so:\n```\nMEDIA:https://example.com/a.png\n<think>\nNO_REPLY\n```",
        "- a\n  > ~~~\n  > [[reply_to:1]]\n  > ~~~",
        "Like so:\n\n    MEDIA:https://example.com/a.png",
    ] {
        assert_eq!(chat(text), [text]);
    }
    let run = play(
        &final_only(),
        Script::new().pace(1, 0).stream("A lone ` and <think>plan</think>more\n`x`").finish(),
    );
    assert_eq!(run.chat.texts(), ["A lone ` and more\n`x`"]);
}

#[test]
fn the_silence_token_makes_no_call_at_all() {
    for text in [
        "NO_REPLY",
        " no_reply\n",
        "NO_REPLY.",
        "**NO_REPLY**",
        "{ \"action\": \"NO_REPLY\" }",
        "<think>hm</think>\nNO_REPLY",
    ] {
        for settings in [final_only(), blocks(1, 10), settings("telegram", PreviewMode::Partial)] {
            let run = play(&settings, Script::new().pace(2, 2000).stream(text).finish());
            assert!(
                common::ops(&run).is_empty() && (run.calls.is_empty() || text.contains("think")),
                "{run}"
            );
        }
    }
}

#[test]
fn beside_text_the_silence_token_is_removed_or_by_a_setting_silences_it() {
    assert_eq!(chat("Done. NO_REPLY"), ["Done."]);
    assert_eq!(chat("NO_REPLYDone."), ["Done."]);
    assert_eq!(chat("NO_REPLY\nDone."), ["Done."]);
    let mut strict = final_only();
    strict.strict_silence = true;
    assert!(
        play(&strict, Script::new().stream("Nothing to add.\nNO_REPLY").finish())
            .chat
            .messages()
            .is_empty()
    );
}

#[test]
fn a_tag_leaves_no_hole_and_joins_no_words() {
    assert_eq!(
        chat("[[reply_to_current]] One [[ AUDIO_AS_VOICE ]] two[[reply_to: 7 ]]three"),
        ["One two three"]
    );
    assert_eq!(chat("One\n[[reply_to_current]]\ntwo"), ["One\ntwo"]);
}

#[test]
fn a_tag_in_which_the_model_was_cut_off_does_not_show() {
    let failed = Event::Finish(Finish { error: Some("Failed."), ..Finish::default() });
    for cut_off in [" [[reply_to_cur", " [[reply_to: 12", " <thi", "\nMEDI", " NO_RE"] {
        let run =
            play(&final_only(), Script::new().stream("One").stream(cut_off).event(failed.clone()));
        assert_eq!(run.chat.texts(), ["One", "Failed."]);
    }
}

#[test]
fn a_media_line_is_never_text() {
    assert_eq!(
        chat("One\n  media:https://example.com/a.png\r\ntwo"),
        ["One\ntwo", "https://example.com/a.png"]
    );
    assert_eq!(
        chat("One\nMEDIA: https://example.com/a.png nice pic"),
        ["One\nnice pic", "https://example.com/a.png"]
    );
    assert_eq!(chat("One\nMEDIA:"), ["One"]);
}

fn targets(settings: &Settings, text: &str) -> Vec<Option<String>> {
    let mut context = Context::new(1);
    context.reply_to = Some("asked".into());
    let run: Run =
        play_in(settings, context, Script::new().stream(text).finish(), Faults::default());
    run.chat.messages().iter().map(|message| message.reply_to.clone()).collect()
}

#[test]
fn the_reply_mode_and_tags_decide_what_each_message_replies_to() {
    let (asked, seven) = (Some("asked".to_owned()), Some("7".to_owned()));
    for mut settings in [blocks(1, 9), final_only(), settings("telegram", PreviewMode::Partial)] {
        settings.text_limit = 9;
        for (mode, tag, expected) in [
            (ReplyToMode::Off, "", [None, None]),
            (ReplyToMode::Batched, "", [None, None]),
            (ReplyToMode::First, "", [asked.clone(), None]),
            (ReplyToMode::All, "", [asked.clone(), asked.clone()]),
            (ReplyToMode::Off, "[[reply_to_current]]", [asked.clone(), asked.clone()]),
            (ReplyToMode::First, "[[reply_to:7]][[reply_to_current]]", [seven.clone(), None]),
        ] {
            settings.reply_to_mode = mode;
            assert_eq!(
                targets(&settings, &format!("{tag}First.\n\nSecond.")),
                expected,
                "{mode:?} {tag}"
            );
        }
    }
}

#[test]
fn a_voice_tag_reaches_audio_before_and_after_it() {
    let text = "MEDIA:https://example.com/a.ogg\nMEDIA:https://example.com/b.png\n[[audio_as_voice]]\nMEDIA:https://example.com/c.mp3";
    for settings in [blocks(1, 99), final_only()] {
        let run = play(&settings, Script::new().stream(text).finish());
        let voices = run.calls.iter().filter_map(|call| {
            if let Action::SendMedia { url, voice: true, .. } = &call.action {
                Some(&url[20..])
            } else {
                None
            }
        });
        assert_eq!(voices.collect::<Vec<_>>(), ["a.ogg", "c.mp3"]);
    }
}

#[test]
fn the_report_tells_of_a_reasoning_tag_that_never_closed() {
    for (text, is_open) in [("Use <reasoning> tags. Then", true), ("<think>a</think>Hi.", false)] {
        let run = play(&final_only(), Script::new().stream(text).finish());
        assert_eq!(common::report(&run).open_reasoning, is_open);
    }
}
