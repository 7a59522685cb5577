//! Whole turns over the wire, where an outcome only works if the turn takes it as it is meant.

use chatflume::wire::{Address, Wire};
use chatflume::{
    Action, Context, Event, Finish, Machine, PreviewMode, Profile, ReplyToMode, Report, Settings,
    Time, Turn,
};
use serde_json::{Value, json};

use crate::driver::*;

/// Streams `text`, a paragraph every two seconds.
fn play(settings: &Settings, text: &str, mut server: impl FnMut(&Request) -> Response) -> Report {
    let (wire, mut context, mut now) = (wire_with(settings), Context::new(1), Time::ZERO);
    context.measure = Some(wire.measure());
    context.media_roots.push("/srv".into());
    let mut turn = Turn::new(settings, context).unwrap();
    let deltas = text.split_inclusive("\n\n").map(|text| Event::TextDelta { text });
    for event in deltas.chain([Event::Finish(Finish::default())]).chain(vec![Event::Tick; 100]) {
        now = now + 2000;
        turn.handle(now, event);
        while let Some(action) = turn.poll(now) {
            let result = drive(&wire, &action, &mut server).outcome;
            match (action.op(), action) {
                (Some(op), _) => turn.handle(now, Event::Outcome { op, result }.as_ref()),
                (_, Action::Done { report }) => return report,
                _ => {}
            }
        }
    }
    panic!("the turn did not end");
}

#[test]
fn text_and_a_local_file_are_delivered_once_on_every_platform() {
    for platform in PLATFORMS {
        let mut uploads = 0;
        let text = "Here is the chart that you asked for.\n\nMEDIA: /srv/a.png";
        let report = play(&settings(platform), text, |request| {
            uploads +=
                u32::from(["bytes", "base64"].iter().any(|part| body_text(request).contains(part)));
            success(platform, request)
        });
        assert!(report.delivered && report.leftover.is_empty(), "{platform}: {report:?}");
        assert_eq!((uploads, report.uncertain), (1, 0), "{platform}");
    }
}

#[test]
fn refused_rich_messages_arrive_as_ordinary_ones() {
    let text: String = (0..100).map(|n| format!("{}end{n}\n\n", "word ".repeat(62))).collect();
    assert!(text.len() > 31_000);
    for (status, words) in [(404, "Not Found"), (400, "Bad Request: RICH_MESSAGE_INVALID")] {
        let mut chat: Vec<String> = Vec::new();
        let report = play(&Settings::new(Profile::telegram_rich()), &text, |request| {
            let body = body(request);
            if body.get("rich_message").is_some() {
                return response(
                    status,
                    json!({"ok": false, "error_code": status, "description": words}),
                );
            }
            let index = body["message_id"].as_u64().map_or(chat.len(), |id| id as usize);
            if request.uri().path().ends_with("Action") {
                return success("telegram", request);
            }
            chat.resize(chat.len().max(index + 1), String::new());
            chat[index] = body["text"].as_str().unwrap_or("").into();
            assert!(chat[index].len() <= 4096);
            response(200, json!({"ok": true, "result": {"message_id": index}}))
        });
        assert!(report.delivered, "{report:?}");
        assert!(chat.join(" ").split_whitespace().eq(text.split_whitespace()), "{words}");
    }
}

#[test]
fn a_teams_stream_only_grows_and_ends_as_rendered() {
    let text = "# A title that is long enough to start\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n`Vec<u8>` it is.";
    let settings = settings("msteams");
    for failing_edits in [0, 1] {
        let (mut shown, mut is_closed, mut edits) = (String::new(), false, 0);
        let report = play(&settings, text, |request| {
            let body = body(request);
            let (kind, text) = (&body["entities"][0]["streamType"], body["text"].as_str());
            edits += u32::from(request.method() == "PUT");
            if *kind == Value::Null && text.is_some() && edits <= failing_edits {
                return response(502, "");
            } else if kind.is_string() && is_closed {
                let error =
                    json!({"code": "ContentStreamNotAllowed", "message": "already completed"});
                return response(403, json!({"error": error}));
            } else if let Some(text) = text {
                assert!(is_closed || text.starts_with(&shown), "{shown:?} became {text:?}");
                (shown, is_closed) = (text.into(), is_closed || kind == "final");
            }
            success("msteams", request)
        });
        assert!(report.delivered && is_closed, "{report:?}");
        assert_eq!(shown, chatflume::render::Renderer::for_settings(&settings).render(text).text);
    }
}

#[test]
fn the_rest_of_a_turn_follows_a_reply_into_its_thread_while_that_exists() {
    for (platform, field, gone) in [
        ("slack", "thread_ts", json!({"ok": false, "error": "thread_not_found"})),
        ("mattermost", "root_id", json!({"id": "api.post.create_post.root_id.app_error"})),
    ] {
        let mut settings = settings(platform);
        (settings.reply_to_mode, settings.preview.mode) = (ReplyToMode::First, PreviewMode::Off);
        settings.text_limit = 8;
        let mut roots = Vec::new();
        let report = play(&settings, "[[reply_to:5]] First.\n\nSecond.\n\nThird.", |request| {
            if request.uri().path().ends_with("typing") {
                return success(platform, request);
            }
            roots.push(body(request)[field].clone());
            if roots.len() == 3 { response(400, &gone) } else { success(platform, request) }
        });
        assert!(report.delivered, "{platform}: {report:?}");
        assert_eq!(json!(roots), json!(["5", "5", "5", null]), "{platform}");
    }
}

#[test]
fn a_message_to_telegrams_general_topic_names_none() {
    let mut address = Address::new("-42");
    address.thread = Some("1".into());
    let wire = Wire::new(&settings("telegram"), &account(), address).unwrap();
    for action in [send("Hi"), media("a.png", false), media("https://a.test/a.png", false)] {
        let request = &succeed("telegram", &wire, &action).requests[0];
        assert!(!body_text(request).contains("message_thread_id"), "{action:?}");
    }
}
