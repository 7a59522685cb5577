//! Attachments go out once, in their place, and only where they are allowed.

mod common;

use chatflume::sim::{Faults, Run, Script};
use chatflume::{
    Context, Event, Finish, Machine, MediaAction, MediaDedup, MediaEvent, PreviewMode, Settings,
    Time,
};
use common::{blocks, final_only, finish_with, play, play_in, report, settings};

fn play_under_root(settings: &Settings, script: Script) -> Run {
    let mut context = Context::new(1);
    context.media_roots = vec!["/out".into()];
    play_in(settings, context, script, Faults::default())
}

fn decide(roots: &[&str], source: &str) -> Option<String> {
    let mut media = MediaDedup::new(roots);
    media.handle(Time::ZERO, MediaEvent::FromModel(source));
    match media.poll(Time::ZERO).unwrap() {
        MediaAction::Send(source) => Some(source),
        MediaAction::Refuse(_) => None,
    }
}

#[test]
fn a_final_that_adds_text_around_streamed_media_sends_only_the_text() {
    let run = play_under_root(
        &blocks(1, 99),
        Script::new().stream("MEDIA:a.ogg\n").wait(500).event(finish_with("Listen.\nMEDIA:a.ogg")),
    );
    assert_eq!(run.chat.texts(), ["Listen.", "/out/a.ogg"]);
    let run = play_under_root(
        &blocks(1, 99),
        Script::new()
            .stream("MEDIA:a.png\n")
            .wait(500)
            .event(finish_with("Look.\nMEDIA:file:///out/a.png")),
    );
    assert_eq!(run.chat.texts(), ["/out/a.png", "Look."]);
}

#[test]
fn text_and_image_arrive_once_each_without_streaming() {
    let run = play_under_root(
        &final_only(),
        Script::new().event(finish_with("Sales chart:\nMEDIA:c.png")),
    );
    assert_eq!(run.chat.texts(), ["Sales chart:", "/out/c.png"]);
}

#[test]
fn a_tools_image_follows_the_sentence_that_introduces_it() {
    let mut patient = blocks(500, 1000);
    patient.blocks.coalesce.min_chars = Some(500);
    for settings in [patient, final_only(), settings("telegram", PreviewMode::Partial)] {
        let image = Event::Media { url: "/tmp/p.png", voice: false };
        let finish = Event::Finish(Finish {
            text: Some("Nice."),
            media: vec!["/tmp/p.png"],
            ..Finish::default()
        });
        let run = play(
            &settings,
            Script::new()
                .stream("Photo next.")
                .tool("camera", None, 0)
                .event(image)
                .wait(5000)
                .event(finish),
        );
        assert_eq!(run.chat.texts(), ["Photo next.", "/tmp/p.png", "Nice."]);
    }
}

#[test]
fn in_block_streaming_media_keeps_its_place_in_the_text() {
    let run = play(
        &blocks(500, 1000),
        Script::new().stream("Before.\nMEDIA:https://example.com/a.png\nAfter.").finish(),
    );
    assert_eq!(run.chat.texts(), ["Before.", "https://example.com/a.png", "After."]);
}

#[test]
fn a_line_may_name_several_sources_or_one_with_spaces() {
    for (payload, expected) in [
        ("/out/a.png /out/b.png", &["/out/a.png", "/out/b.png"][..]),
        ("/out/my dir/my file.png", &["/out/my dir/my file.png"]),
        ("\"/out/a b.png\" '/out/c d.png'", &["/out/a b.png", "/out/c d.png"]),
        ("`a (1).png`", &["/out/a (1).png"]),
        ("(/out/a.png),", &["/out/a.png"]),
        ("/out/a.png\"},\"more\":1", &["/out/a.png"]),
        ("file:///out/a%20b.png", &["/out/a b.png"]),
    ] {
        assert_eq!(
            play_under_root(
                &final_only(),
                Script::new().stream(&format!("MEDIA:{payload}")).finish()
            )
            .chat
            .texts(),
            expected
        );
    }
}

#[test]
fn a_refusal_is_in_the_report_and_not_in_the_chat() {
    let run = play_under_root(
        &final_only(),
        Script::new().stream("Here.\nMEDIA:/etc/passwd\nMEDIA:http://example.com/a.png").finish(),
    );
    assert_eq!(run.chat.texts(), ["Here."]);
    assert_eq!(report(&run).refused_media, ["/etc/passwd", "http://example.com/a.png"]);
}

#[test]
fn a_local_path_passes_only_under_a_root() {
    assert_eq!(decide(&["/out/"], "./a//b.png").unwrap(), "/out/a/b.png");
    assert_eq!(decide(&["/a", "C:\\out"], "C:\\out\\b.png").unwrap(), "C:/out/b.png");
    assert_eq!(decide(&["."], "b.png").unwrap(), "b.png");
    for source in [
        "/outside/a.png",
        "/out",
        "../a.png",
        "/out/../etc/passwd",
        "/out/..\\a",
        "/out/.. /a",
        "file:///out/%2e%2e/a",
        "~/a.png",
        "\\\\host\\out\\a",
        "file://host/out/a",
        "C:a.png",
        "/out/a\0",
    ] {
        assert_eq!(decide(&["/out"], source), None, "{source}");
    }
    for roots in [&[][..], &[""], &["."]] {
        assert_eq!(decide(roots, "/a.png"), None);
    }
}

#[test]
fn a_url_passes_only_if_it_is_public_https() {
    for url in [
        "https://example.com/a.png?x=1",
        "HTTPS://cdn.example.com:8443/a",
        "https://8.8.8.8/a",
        "https://[2606:4700::1]/a",
    ] {
        assert_eq!(decide(&[], url).as_deref(), Some(url));
    }
    let hosts = [
        "localhost",
        "a.localhost.",
        "printer",
        "nas.LOCAL",
        "db.internal",
        "127.0.0.1",
        "10.0.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "0x7f.1",
        "0177.0.0.1",
        "2130706433",
        "[::1]",
        "[::ffff:10.0.0.1]",
        "[fd00::1]",
        "user@example.com",
        "example.com\\@a",
        "%6cocalhost.com",
        "",
    ];
    for url in hosts.map(|host| format!("https://{host}/a.png")).iter().map(String::as_str).chain([
        "http://example.com/a",
        "data:image/png;base64,AA",
        "ftp://example.com/a",
    ]) {
        assert_eq!(decide(&["/"], url), None, "{url}");
    }
}

#[test]
fn a_hosts_attachment_or_notice_cuts_nothing_in_two() {
    let image = Event::Media { url: "a.png", voice: false };
    let notice = Event::Notice { text: "a.png", kind: chatflume::NoticeKind::Approval };
    for (before, after) in [
        ("Use `", "<think>` here."),
        ("See [this](https://example.", "com) now."),
        ("A **cha", "rt** here."),
        ("One wo", "rd."),
        ("|a|\n|-|\n|1|\n", "|2|"),
        ("```\na.\n", "b\n```"),
    ] {
        for (settings, event) in
            [(blocks(50, 99), &image), (final_only(), &image), (blocks(50, 99), &notice)]
        {
            let run = play(
                &settings,
                Script::new().stream(before).event(event.clone()).stream(after).finish(),
            );
            assert!(
                run.chat.texts().len() == 2
                    && run.chat.texts().contains(&&*[before, after].concat()),
                "{run}"
            );
        }
    }
}

#[test]
fn the_model_may_name_only_so_many_attachments() {
    let lines: String = (0..1001).map(|n| format!("MEDIA:https://example.com/{n}.png\n")).collect();
    let run = play(&final_only(), Script::new().event(finish_with(&lines)));
    assert_eq!(
        (run.chat.messages().len(), &report(&run).refused_media[..]),
        (1000, &["https://example.com/1000.png".to_owned()][..])
    );
    assert_eq!(decide(&[], &format!("https://example.com/{}", "a".repeat(4096))), None);
}

#[test]
fn a_name_in_which_the_model_was_cut_off_is_refused() {
    let failed = Event::Finish(Finish { error: Some("Cut."), ..Finish::default() });
    for (marker, name, is_whole) in
        [("MEDIA", "chart-20", false), ("media", "a.png?size=1", false), ("MEDIA", "a.png", true)]
    {
        let url = format!("https://example.com/{name}");
        let run = play(
            &final_only(),
            Script::new().stream(&format!("Hi\n{marker}:{url}")).event(failed.clone()),
        );
        let (sent, refused) =
            (run.chat.texts().contains(&url.as_str()), &report(&run).refused_media);
        assert_eq!((sent, refused.contains(&url)), (is_whole, !is_whole));
    }
}

#[test]
fn the_hosts_attachment_lets_no_hidden_narration_out() {
    let mut settings = final_only();
    settings.hide_narration = true;
    let script =
        Script::new().stream("Let me look.").event(Event::Media { url: "a.png", voice: false });
    assert_eq!(
        play(&settings, script.tool("t", None, 10).stream("Done.").finish()).chat.texts(),
        ["a.png", "Done."]
    );
}

#[test]
fn after_a_text_end_the_hosts_attachment_closes_the_segment_in_any_layer() {
    for settings in [final_only(), blocks(1, 99)] {
        let script = Script::new()
            .stream("Here it is")
            .event(common::TEXT_END)
            .event(Event::Media { url: "a.png", voice: false });
        let run = play(&settings, script.event(common::snapshot("")).stream("More.").finish());
        assert_eq!(run.chat.texts(), ["Here it is", "a.png", "More."]);
    }
}
