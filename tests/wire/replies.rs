//! Each platform's documented replies.

use chatflume::Outcome::{self, *};
use chatflume::{Action, Role};
use serde_json::json;

use crate::driver::*;

fn wait(ms: u64) -> Outcome {
    RateLimited { retry_after_ms: Some(ms) }
}

fn with_header(mut response: Response, name: &'static str, value: &str) -> Response {
    response.headers_mut().insert(name, value.parse().unwrap());
    response
}

/// Every request of a row's action gets the row's reply.
#[track_caller]
fn check<const N: usize>(platform: &str, rows: [(&Action, Response, Outcome); N]) {
    for (action, response, expected) in rows {
        let exchange = drive(&wire(platform), action, |_| response.clone());
        assert_eq!(exchange.outcome, expected, "{action:?}\n{response:?}");
    }
}

fn actions() -> [Action; 4] {
    [
        send_as("Hi", Role::Final, Some("5"), false),
        edit("7", "Hi", true),
        delete("7"),
        media("/a.png", false),
    ]
}

#[test]
fn telegram() {
    let [send, edit, delete, upload] = &actions();
    let error = |code: u16, words: &str| {
        response(code, json!({"ok": false, "error_code": code, "description": words}))
    };
    let bad = |words| error(400, &format!("Bad Request: {words}"));
    let forbidden = |words| error(403, &format!("Forbidden: {words}"));
    let flood = json!({"ok": false, "error_code": 429, "description": "Too Many Requests: retry after 7", "parameters": {"retry_after": 7}});
    check(
        "telegram",
        [
            (
                send,
                response(200, json!({"ok": true, "result": {"message_id": 812}})),
                ok(Some("812")),
            ),
            (send, response(200, json!({"ok": true, "result": true})), Unknown),
            (send, response(429, flood), wait(7000)),
            (
                edit,
                bad("message is not modified: specified new message content is the same"),
                ok(None),
            ),
            (edit, bad("message to edit not found"), Gone),
            (delete, bad("message to delete not found"), Gone),
            (send, bad("message to be replied not found"), Gone),
            (send, bad("message thread not found"), Fatal),
            (edit, bad("message can't be edited"), Rejected),
            (delete, bad("message can't be deleted"), Rejected),
            (send, bad("message is too long"), TooLong),
            (edit, bad("MESSAGE_TOO_LONG"), TooLong),
            (send, bad("text is too long"), TooLong),
            (send, bad("ENTITIES_TOO_LONG"), TooLong),
            (upload, bad("message caption is too long"), Rejected),
            (send, bad("can't parse entities: Unsupported start tag \"br\""), BadMarkup),
            (send, bad("message text is empty"), Rejected),
            (send, bad("text must be non-empty"), Rejected),
            (edit, forbidden("bot was blocked by the user"), Fatal),
            (edit, forbidden("user is deactivated"), Fatal),
            (edit, forbidden("bot was kicked from the group chat"), Fatal),
            (edit, forbidden("bot is not a member of the channel chat"), Fatal),
            (upload, forbidden("bot can't initiate conversation with a user"), Fatal),
            (send, bad("chat not found"), Fatal),
            (send, bad("group chat was upgraded to a supergroup chat"), Fatal),
            (send, error(413, "Request Entity Too Large"), TooLong),
            (send, error(401, "Unauthorized"), Fatal),
            (send, error(404, "Not Found"), Fatal),
            (send, error(502, "Bad Gateway"), Unknown),
        ],
    );
}

#[test]
fn telegram_names_a_migrated_chat() {
    let moved = json!({"ok": false, "description": "upgraded to a supergroup chat", "parameters": {"migrate_to_chat_id": -1001}});
    let reason = drive(&wire("telegram"), &send("Hi"), |_| response(400, &moved)).reason;
    assert_eq!(reason.unwrap(), "HTTP 400: upgraded to a supergroup chat (its id is now -1001)");
}

#[test]
fn discord() {
    let [send, edit, delete, upload] = &actions();
    let error = |status, code: u32| response(status, json!({"code": code, "message": "No"}));
    let invalid = |field: &str, code| {
        response(400, json!({"code": 50035, "errors": {field: {"_errors": [{"code": code}]}}}))
    };
    let limit = |code: Option<u32>| {
        response(
            429,
            json!({"code": code, "message": "Slow down", "retry_after": 1.337, "global": false}),
        )
    };
    check(
        "discord",
        [
            (send, response(200, json!({"id": "99"})), ok(Some("99"))),
            (send, response(204, ""), Unknown),
            (delete, response(204, ""), ok(None)),
            (send, with_header(limit(None), "retry-after", "2"), wait(1337)),
            (send, with_header(response(429, "<html>"), "retry-after", "600"), wait(600_000)),
            (send, with_header(response(429, ""), "x-ratelimit-reset-after", "0.5"), wait(500)),
            (send, limit(Some(20016)), wait(1337)),
            (edit, limit(Some(30046)), Rejected),
            (edit, error(404, 10008), Gone),
            (send, error(404, 10003), Fatal),
            (send, invalid("content", "BASE_TYPE_MAX_LENGTH"), TooLong),
            (send, invalid("nonce", "BASE_TYPE_MAX_LENGTH"), Rejected),
            (send, invalid("message_reference", "REPLIES_UNKNOWN_MESSAGE"), Gone),
            (send, error(400, 50006), Rejected),
            (send, error(403, 50001), Fatal),
            (send, error(403, 50013), Fatal),
            (upload, error(403, 50013), Rejected),
            (upload, error(413, 40005), Rejected),
            (send, error(403, 50007), Fatal),
            (send, error(403, 50278), Fatal),
            (edit, error(400, 50083), Fatal),
            (send, error(403, 160005), Fatal),
            (send, error(400, 200000), Rejected),
            (send, error(403, 240000), Rejected),
            (send, error(401, 0), Fatal),
            (send, error(500, 0), Unknown),
        ],
    );
}

#[test]
fn slack() {
    let ([send, edit, delete, upload], append) = (&actions(), &append());
    let reply = |status, error| response(status, json!({"ok": false, "error": error}));
    let error = |error| reply(200, error);
    check(
        "slack",
        [
            (
                send,
                response(200, json!({"ok": true, "channel": "42", "ts": "1.2"})),
                ok(Some("1.2")),
            ),
            (send, response(200, json!({"ok": true})), Unknown),
            (send, with_header(reply(429, "ratelimited"), "retry-after", "30"), wait(30_000)),
            (send, error("rate_limited"), RateLimited { retry_after_ms: None }),
            (delete, error("message_not_found"), Gone),
            (send, error("channel_not_found"), Fatal),
            (edit, error("msg_too_long"), TooLong),
            (send, error("msg_blocks_too_long"), TooLong),
            (send, error("no_text"), Rejected),
            (send, error("markdown_text_conflict"), Rejected),
            (send, error("not_in_channel"), Fatal),
            (upload, error("not_in_channel"), Rejected),
            (send, error("is_archived"), Fatal),
            (send, error("restricted_action"), Fatal),
            (upload, error("missing_scope"), Rejected),
            (edit, error("cant_update_message"), Rejected),
            (edit, error("edit_window_closed"), Rejected),
            (edit, error("streaming_state_conflict"), Rejected),
            (append, error("stopped_by_user"), Stopped),
            (append, error("message_not_in_streaming_state"), Gone),
            (append, error("message_not_owned_by_app"), Rejected),
            (append, error("streaming_mode_mismatch"), Rejected),
            (send, error("invalid_auth"), Fatal),
            (send, error("internal_error"), Unknown),
        ],
    );
}

#[test]
fn mattermost() {
    let [send, edit, delete, upload] = &actions();
    let error = |status: u16, id| {
        response(status, json!({"id": id, "message": "No", "status_code": status}))
    };
    let limit = |header| with_header(response(429, "limit exceeded\n"), header, "1");
    check(
        "mattermost",
        [
            (send, response(201, json!({"id": "abc"})), ok(Some("abc"))),
            (delete, response(200, json!({"status": "OK"})), ok(None)),
            (send, limit("retry-after"), wait(1000)),
            (send, limit("x-ratelimit-reset"), wait(1000)),
            (send, error(500, "api.post.deduplicate_create_post.pending"), Unknown),
            (edit, error(404, "app.post.get.app_error"), Gone),
            (edit, error(500, "app.post.get.app_error"), Unknown),
            (send, error(400, "api.post.create_post.root_id.app_error"), Gone),
            (send, error(500, "api.post.create_post.channel_root_id.app_error"), Gone),
            (send, error(400, "model.post.is_valid.message_length.app_error"), TooLong),
            (send, error(403, "api.context.permissions.app_error"), Fatal),
            (edit, error(403, "api.context.permissions.app_error"), Rejected),
            (edit, error(400, "api.post.update_post.permissions_time_limit.app_error"), Rejected),
            (upload, error(501, "api.file.attachments.disabled.app_error"), Rejected),
            (send, error(401, "api.context.session_expired.app_error"), Fatal),
        ],
    );
}

#[test]
fn matrix() {
    let [send, edit, delete, upload] = &actions();
    let error = |status, code, words| response(status, json!({"errcode": code, "error": words}));
    let limit = json!({"errcode": "M_LIMIT_EXCEEDED", "error": "Too Many Requests", "retry_after_ms": 4569});
    check(
        "matrix",
        [
            (send, response(200, json!({"event_id": "$a"})), ok(Some("$a"))),
            (edit, response(200, json!({"event_id": "$b"})), ok(None)),
            (send, with_header(response(429, limit), "retry-after", "5"), wait(4569)),
            (send, with_header(error(429, "M_LIMIT_EXCEEDED", ""), "retry-after", "5"), wait(5000)),
            (send, error(413, "M_TOO_LARGE", "event too large"), TooLong),
            (upload, error(413, "M_TOO_LARGE", "upload too large"), Rejected),
            (edit, error(400, "M_UNKNOWN", "Can't send relation to unknown event"), Gone),
            (delete, error(404, "M_NOT_FOUND", ""), Gone),
            (send, error(403, "M_FORBIDDEN", "not in room"), Fatal),
            (delete, error(403, "M_FORBIDDEN", "may not redact"), Rejected),
            (edit, error(401, "M_UNKNOWN_TOKEN", ""), Fatal),
            (send, error(500, "M_UNKNOWN", "Internal server error"), Unknown),
        ],
    );
}

#[test]
fn teams() {
    let ([send, edit, delete, _], append) = (&actions(), &append());
    let error = |status, code, words: &str| {
        response(status, json!({"error": {"code": code, "message": words}}))
    };
    let stream = |words| error(403, "ContentStreamNotAllowed", words);
    check(
        "msteams",
        [
            (send, response(201, json!({"id": "1:a"})), ok(Some("1:a"))),
            (&stream_start("a", None), response(201, json!({"id": "a-1"})), ok(Some("a-1"))),
            (append, response(202, "{}"), ok(None)),
            (append, response(202, ""), ok(None)),
            (delete, response(200, ""), ok(None)),
            (delete, with_header(response(200, ""), "content-length", "80"), Unknown),
            (send, with_header(error(429, "Throttled", ""), "retry-after", "2"), wait(2000)),
            (edit, error(404, "ActivityNotFoundInConversation", ""), Gone),
            (edit, error(404, "ConversationNotFound", ""), Fatal),
            (send, error(413, "MessageSizeTooBig", ""), TooLong),
            (edit, error(403, "ConversationBlockedByUser", ""), Fatal),
            (send, error(403, "NotEnoughPermissions", ""), Fatal),
            (send, error(412, "PreconditionFailed", ""), NotSent),
            (send, response(401, json!({"message": "Authorization has been denied"})), Fatal),
            (append, error(202, "ContentStreamSequenceOrderPreConditionFailed", ""), Rejected),
            (append, stream("Content stream finished due to exceeded streaming time."), Gone),
            (append, stream("Content stream was canceled by user."), Stopped),
            (
                append,
                stream("Content stream is not allowed on an already completed streamed message"),
                Gone,
            ),
            (append, stream("Message size too large"), TooLong),
            (append, stream("Request should contain the previously streamed content"), Rejected),
            (append, stream("Content stream is not allowed"), Rejected),
        ],
    );
}
