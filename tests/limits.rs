//! Past each cap comes a refusal, and what came before it is delivered.

mod common;

use chatflume::{
    Action, ChunkMode, Context, Event, Finish, MAX_MESSAGES, MAX_REPLY_BYTES, Machine, NoticeKind,
    Outcome, PreviewMode, Profile, Report, Settings, Time, Turn, Unit, split,
};
use common::{MESSAGE_END, blocks, delta, final_only, options, settings, snapshot};

/// Plays `events` and a finish against a platform that takes everything, and returns what was sent.
fn deliver(settings: &Settings, events: &[Event<&str>]) -> (Vec<String>, Report) {
    let (mut turn, mut sent) = (Turn::new(settings, Context::new(1)).unwrap(), Vec::new());
    events.iter().for_each(|event| turn.handle(Time::ZERO, event.clone()));
    turn.handle(Time::ZERO, Event::Finish(Finish::default()));
    loop {
        let now = turn.deadline().unwrap();
        match turn.poll(now) {
            Some(Action::Done { report }) => return (sent, report),
            Some(Action::Send { op, text, .. } | Action::SendMedia { op, url: text, .. }) => {
                sent.push(text);
                turn.handle(now, Event::Outcome { op, result: Outcome::Ok { message: Some("m") } });
            }
            _ => {}
        }
    }
}

fn unlimited() -> Settings {
    let mut settings = Settings::new(Profile::new("any", usize::MAX, Unit::Bytes));
    settings.text_limit = usize::MAX;
    settings
}

#[test]
fn text_past_the_cap_is_refused_and_the_rest_delivered() {
    let text = "a".repeat(MAX_REPLY_BYTES - 1);
    let (sent, report) = deliver(&unlimited(), &[delta(&text), delta("é"), delta("b")]);
    assert!(sent == [text]);
    assert_eq!((report.delivered, report.refused_bytes), (false, 3));
}

#[test]
fn a_refusal_outlasts_its_segment() {
    let text = "a".repeat(MAX_REPLY_BYTES + 5);
    let (_, report) = deliver(&unlimited(), &[delta(&text), MESSAGE_END, snapshot("")]);
    assert_eq!((report.delivered, report.refused_bytes), (false, 5));
}

#[test]
fn notices_have_a_cap_of_their_own() {
    let text = "a".repeat(MAX_REPLY_BYTES / 2 + 1);
    let notice = Event::Notice { text: text.as_str(), kind: NoticeKind::Approval };
    let (sent, report) = deliver(&unlimited(), &[notice.clone(), notice, delta("Hi.")]);
    assert_eq!((sent.len(), sent[2].as_str()), (3, "Hi."));
    assert_eq!((report.delivered, report.refused_bytes), (false, 2));
}

#[test]
fn messages_past_the_cap_are_in_the_report() {
    let text = "a\n\n".repeat(MAX_MESSAGES) + "b\n\nc";
    for mut settings in [final_only(), blocks(1, 99), settings("telegram", PreviewMode::Partial)] {
        settings.chunk_mode = ChunkMode::Newline;
        let (sent, report) =
            deliver(&settings, &[delta(&text), Event::Media { url: "d.png", voice: false }]);
        assert!(sent == vec!["a"; MAX_MESSAGES]);
        assert_eq!((report.delivered, report.undelivered.as_str()), (false, "b\n\nc"));
        assert_eq!(report.undelivered_media, ["d.png"]);
    }
}

#[test]
fn blocks_that_a_snapshot_takes_back_do_not_count() {
    let texts = ["a\n\n", "b\n\n"].map(|paragraph| paragraph.repeat(MAX_MESSAGES * 2 / 3));
    let (_, report) = deliver(&blocks(1, 2), &[delta(&texts[0]), snapshot(&texts[1])]);
    assert!(report.delivered);
}

#[test]
fn the_model_may_name_a_thousand_attachments() {
    let text: String =
        (0..3000).map(|name| format!("MEDIA:https://example.com/{name}.png\n")).collect();
    let (sent, report) = deliver(&final_only(), &[delta(&text)]);
    assert_eq!((sent.len(), report.refused_media.len()), (1000, 1000));
    assert_eq!(report.refused_media[0], "https://example.com/1000.png");
}

#[test]
fn the_rest_of_an_overlong_media_line_is_text() {
    let words = "word ".repeat(4000) + "end";
    let (sent, _) =
        deliver(&unlimited(), &[delta(&format!("MEDIA:https://example.com/a.png {words}"))]);
    assert!(sent == [&words, "https://example.com/a.png"]);

    let endless = format!("MEDIA:https://example.com/{}\nHi.", "a".repeat(50_000));
    let (sent, report) = deliver(&unlimited(), &[delta(&endless)]);
    assert_eq!((sent, report.refused_media.len()), (vec!["Hi.".to_owned()], 1));
}

#[test]
fn the_largest_settings_work() {
    let mut settings = unlimited();
    (settings.max_lines, settings.retry.timeout_ms) = (usize::MAX, u64::MAX);
    (settings.blocks.chunk.min_chars, settings.blocks.chunk.max_chars) = (usize::MAX, usize::MAX);
    (settings.blocks.coalesce.idle_ms, settings.blocks.delay.max_ms) = (u64::MAX, u64::MAX);
    for has_blocks in [false, true] {
        settings.blocks.enabled = has_blocks;
        let (sent, report) = deliver(&settings, &[delta("One.\n\n```\ntwo"), delta("\n\nthree")]);
        assert_eq!(
            (sent, report.delivered),
            (vec!["One.\n\n```\ntwo\n\nthree\n```".to_owned()], true)
        );
    }
}

#[test]
fn what_is_too_long_for_a_directive_or_a_span_is_text() {
    let sent = |text: String| deliver(&unlimited(), &[delta(&text)]).0.concat();
    let tag = |len| format!("a [[reply_to:{}]]", "1".repeat(len));
    assert_eq!([sent(tag(200)), sent(tag(300))], ["a".to_owned(), tag(300)]);
    let code =
        |len| sent(format!("`NO_REPLY [[audio_as_voice]] {}`", "a".repeat(len))).contains("voice");
    assert_eq!([code(900), code(1100)], [true, false]);

    let frame = |len| {
        let mut turn =
            Turn::new(&settings("telegram", PreviewMode::Partial), Context::new(1)).unwrap();
        turn.handle(
            Time::ZERO,
            delta(&format!("This much is enough for a post. [{}", "a".repeat(len))),
        );
        matches!(turn.poll(Time::ZERO), Some(Action::Send { text, .. }) if text.contains('['))
    };
    assert_eq!([frame(900), frame(1100)], [false, true]);

    let is_mended =
        |words| split(&format!("**{}b**", "a ".repeat(words)), &options(4000))[0].ends_with("**");
    assert_eq!([is_mended(8000), is_mended(9000)], [true, false]);
    let is_fence =
        |depth| split(&format!("{}```", "> ".repeat(depth)), &options(4000))[0].contains('\n');
    assert_eq!([is_fence(32), is_fence(33)], [true, false]);
}
