//! Tokens stay out of sight, and ids stay in their place.

use chatflume::wire::{Account, Address, Failure, LocalFile, Pending, Step, Wire, WireError};
use chatflume::{Outcome, Role};
use serde_json::json;

use crate::driver::*;

#[test]
fn a_reason_is_one_short_line_without_the_token() {
    for platform in PLATFORMS {
        let echo = format!("{}\n/bot{TOKEN}/ /bot123%3Ahush-hush/", "é".repeat(190));
        let Step::Call(request, pending) = wire(platform).start(&send("Hi")) else { panic!() };
        assert!(
            request
                .into_http()
                .headers()
                .get("authorization")
                .is_none_or(|value| value.is_sensitive())
        );
        let Step::Done { reason, .. } = pending.fail(Failure::NotSent, &echo) else { panic!() };
        let error = json!({"ok": false, "description": echo, "code": 0, "message": echo, "error": echo, "id": "x", "errcode": "x"});
        let echoed = drive(&wire(platform), &send("Hi"), |_| response(401, &error)).reason;
        for reason in [reason.unwrap(), echoed.unwrap()] {
            assert!(reason.contains('é') && reason.len() <= 400, "{reason}");
            assert!(!reason.contains("hu") && !reason.contains('\n'), "{reason}");
        }
    }
}

#[test]
fn what_cannot_work_is_refused_at_once() {
    let error = |platform, account: Account, address| {
        Wire::new(&settings(platform), &account, address).unwrap_err()
    };
    let chat = || Address::new("42");
    assert_eq!(error("signal", account(), chat()), WireError::Unsupported("signal".into()));
    assert_eq!(error("matrix", Account::new(TOKEN), chat()), WireError::NoBaseUrl("matrix".into()));
    for url in [
        "",
        "chat.test",
        "ftp://chat.test",
        "https://",
        "https://a:b@chat.test",
        "https://chat.test/?a",
        "https://chat.test/#a",
    ] {
        assert_eq!(
            error("matrix", account().base_url(url), chat()),
            WireError::BadBaseUrl,
            "{url}"
        );
    }
    for (platform, token) in [
        ("slack", ""),
        ("slack", "a\r\nX: y"),
        ("discord", "Bot a"),
        ("telegram", "1:a/../b"),
        ("telegram", "1:a?"),
    ] {
        assert_eq!(error(platform, Account::new(token), chat()), WireError::BadToken, "{token}");
    }
    assert_eq!(error("discord", account(), Address::new("..")), WireError::BadAddress("chat"));
    let mut topic = chat();
    topic.thread = Some("general".into());
    assert_eq!(error("telegram", account(), topic), WireError::BadAddress("thread"));
}

#[test]
fn an_id_stays_one_segment_of_the_path() {
    for platform in ["discord", "mattermost", "matrix", "msteams"] {
        let wire = Wire::new(&settings(platform), &account(), Address::new("a/{}?")).unwrap();
        let uri = succeed(platform, &wire, &delete("../b?c#d é")).requests[0].uri().to_string();
        assert!(uri.contains("/..%2Fb%3Fc%23d%20%C3%A9") && !uri.contains(['?', '{']), "{uri}");
    }
    for platform in ["telegram", "discord", "mattermost", "matrix", "msteams"] {
        for id in ["", ".", ".."] {
            let exchange = drive(&wire(platform), &delete(id), |_| panic!("{platform} got {id:?}"));
            assert_eq!(exchange.outcome, Outcome::Rejected);
        }
    }
}

#[test]
fn a_reply_target_that_is_no_id_does_not_cost_the_message() {
    for platform in ["telegram", "discord", "matrix"] {
        let action = send_as("Hi", Role::Final, Some("the last one"), false);
        let sent = |action| body(&succeed(platform, &wire(platform), &action).requests[0]);
        assert_eq!(sent(action), sent(send("Hi")));
    }
}

#[test]
fn a_file_cannot_end_its_own_part_of_a_form() {
    let form = |bytes: &[u8]| {
        let Step::Read(file) = wire("discord").start(&media("/a\r\nX: y.txt", false)) else {
            panic!()
        };
        let Step::Call(request, _) = file.supply(bytes.into()) else { panic!() };
        let request = request.into_http();
        let (_, boundary) =
            request.headers()["content-type"].to_str().unwrap().split_once('=').unwrap();
        (boundary.to_owned(), body_text(&request).to_owned())
    };
    let (boundary, body) = form(form(b"").1.as_bytes());
    assert_eq!(body.matches(&boundary).count(), 3);
    assert!(!body.contains("\nX: y"));
}

#[test]
fn a_slack_upload_goes_only_to_https_and_without_the_token() {
    let action = media("/a.png", false);
    assert!(
        !succeed("slack", &wire("slack"), &action).requests[1]
            .headers()
            .contains_key("authorization")
    );
    for url in ["http://files.test/a", "file:///a", "https://a@files.test/", "/a"] {
        let ticket = json!({"ok": true, "upload_url": url, "file_id": "F1"});
        let exchange = drive(&wire("slack"), &action, |_| response(200, &ticket));
        assert_eq!((exchange.outcome, exchange.requests.len()), (Outcome::Rejected, 1), "{url}");
    }
}

/// A driver holds each of these across an `await`.
const _: () = {
    const fn crosses_threads<T: Send + Sync + 'static>() {}
    crosses_threads::<(Wire, Step, Pending, LocalFile)>();
};
