//! Replies that cannot be read, and actions of several requests.

use chatflume::wire::{Failure, Step, http};
use chatflume::{Action, Outcome};
use serde_json::json;

use crate::driver::*;

fn every_action(platform: &str) -> Vec<Action> {
    let id = id(platform);
    let mut actions = vec![send("Hi"), edit(id, "Hi", true), delete(id), media("/a.png", false)];
    actions.push(media("https://example.com/a.png", false));
    if matches!(platform, "slack" | "msteams") {
        actions.extend([stream_start("a", None), append(), Action::StreamStop(added("a", "", 2))]);
    }
    actions
}

#[test]
fn a_reply_that_is_not_the_platforms_is_retried() {
    for platform in PLATFORMS {
        for action in every_action(platform) {
            for status in [200, 201, 302, 400, 401, 403, 404, 500, 502, 503] {
                for body in
                    ["<html>Bad Gateway</html>", "", "null", "[]", "7", r#"{"detail":"proxy"}"#]
                {
                    // This is how Teams says yes where it makes no id.
                    if platform == "msteams" && status < 300 && body.is_empty() {
                        continue;
                    }
                    let exchange = drive(&wire(platform), &action, |_| response(status, body));
                    let is_upload = exchange.requests[0].uri().to_string().contains("file");
                    let is_undone = is_upload || (400..500).contains(&status);
                    let expected = if is_undone { Outcome::NotSent } else { Outcome::Unknown };
                    assert_eq!(exchange.outcome, expected, "{platform} {status} {body} {action:?}");
                }
            }
        }
    }
}

#[test]
fn a_success_that_is_cut_at_any_byte_is_unknown() {
    for platform in PLATFORMS {
        for action in every_action(platform) {
            let requests = succeed(platform, &wire(platform), &action).requests;
            let last = requests.last().unwrap();
            let whole = success(platform, last);
            for len in 0..whole.body().len() {
                let exchange = drive(&wire(platform), &action, |request| {
                    let mut response = success(platform, request);
                    if request.uri() == last.uri() {
                        response.headers_mut().insert("content-length", whole.body().len().into());
                        response.body_mut().truncate(len);
                    }
                    response
                });
                assert_eq!(exchange.outcome, Outcome::Unknown, "{platform} {len} {action:?}");
            }
        }
    }
}

#[test]
fn only_the_request_that_posts_can_be_unknown() {
    for (platform, calls) in PLATFORMS.into_iter().zip([1, 1, 3, 2, 2, 1]) {
        for (failing, failure) in
            (0..calls).flat_map(|n| [(n, Failure::Unknown), (n, Failure::NotSent)])
        {
            let Step::Read(file) = wire(platform).start(&media("/a.png", false)) else { panic!() };
            let mut step = file.supply(vec![0xFF]);
            for call in 0..=failing {
                let Step::Call(request, pending) = step else { panic!("{platform}: {step:?}") };
                step = match call == failing {
                    true => pending.fail(failure, "reset"),
                    false => pending.respond(&success(platform, &request.into_http())),
                };
            }
            let is_unknown = failure == Failure::Unknown && failing == calls - 1;
            let expected = if is_unknown { Outcome::Unknown } else { Outcome::NotSent };
            assert!(
                matches!(&step, Step::Done { outcome, .. } if *outcome == expected),
                "{platform} {step:?}"
            );
        }
    }
}

#[test]
fn a_retried_attachment_is_not_uploaded_again() {
    for platform in ["mattermost", "matrix"] {
        let (wire, action) = (wire(platform), media("/a.png", false));
        let first = drive(&wire, &action, |request| match request.uri().query() {
            Some(_) => success(platform, request),
            None => response(502, ""),
        });
        let second = succeed(platform, &wire, &action);
        assert_eq!((first.outcome, second.requests.len()), (Outcome::Unknown, 1));
        assert_eq!(format!("{:?}", first.requests[1]), format!("{:?}", second.requests[0]));
    }
}

#[test]
fn a_file_that_is_not_read_is_rejected() {
    let Step::Read(file) = wire("matrix").start(&media("/a.png", false)) else { panic!() };
    let Step::Done { outcome, reason } = file.refuse("too large") else { panic!() };
    assert_eq!(
        (outcome, reason.unwrap().as_str()),
        (Outcome::Rejected, "/a.png was not read: too large")
    );
}

#[test]
fn telegram_sends_a_refused_photo_in_another_form() {
    for (source, method) in
        [("/a.png", "sendDocument"), ("https://example.com/a.png", "sendMessage")]
    {
        let exchange = drive(&wire("telegram"), &media(source, false), |request| {
            match request.uri().path().ends_with("sendPhoto") {
                true => response(
                    400,
                    json!({"ok": false, "description": "Bad Request: IMAGE_PROCESS_FAILED"}),
                ),
                false => success("telegram", request),
            }
        });
        assert_eq!(exchange.outcome, ok(Some("7")));
        assert!(exchange.requests[1].uri().path().ends_with(method));
    }
}

#[test]
fn a_pause_that_makes_no_sense_is_left_to_the_turn() {
    let date = "Fri, 31 Dec 2027 23:59:59 GMT";
    for (header, retry_after_ms) in
        [("-1", None), ("NaN", None), ("inf", None), (date, None), ("0", Some(0))]
    {
        let reply = http::Response::builder().status(429).header("retry-after", header);
        let reply = reply.body(String::new()).unwrap();
        for platform in PLATFORMS {
            let outcome = drive(&wire(platform), &send("Hi"), |_| reply.clone()).outcome;
            assert_eq!(outcome, Outcome::RateLimited { retry_after_ms }, "{platform} {header}");
        }
    }
}
