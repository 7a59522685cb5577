//! Mattermost's API, version 4.

use std::format;

use http::Method;
use serde_json::{Value, json};

use super::{Message, Platform, done, upload_once};
use crate::Outcome;
use crate::wire::exchange::{Next, Plan};
use crate::wire::json::text;
use crate::wire::media::File;
use crate::wire::reply::{Fault, Purpose, Reply};
use crate::wire::request::Draft;
use crate::wire::session::Session;

pub(super) struct Mattermost;

impl Platform for Mattermost {
    fn replies_in_threads(&self) -> bool {
        true
    }

    fn send(&self, session: &Session, message: Message) -> Plan {
        let body = json!({"message": message.render(&session.renderer).text});
        post(session, &message.key, message.reply_to.as_deref(), body)
    }

    fn edit(&self, session: &Session, id: &str, message: Message) -> Plan {
        let body = json!({"message": message.render(&session.renderer).text});
        Draft::new(session, Method::PUT, "/api/v4/posts/{}/patch", &[id])?.json(body).then(read)
    }

    fn delete(&self, session: &Session, id: &str) -> Plan {
        Draft::new(session, Method::DELETE, "/api/v4/posts/{}", &[id])?.then(read)
    }

    fn upload(&self, session: &Session, file: File) -> Plan {
        let route = "/api/v4/files?channel_id={}&filename={}";
        let upload =
            Draft::new(session, Method::POST, route, &[&session.address.chat, &file.name])?;
        upload_once(
            session,
            file.key,
            upload.body(file.mime, file.bytes),
            |reply| reply.id(&check(reply)?["file_infos"][0]["id"]),
            move |session, key, id| {
                post(
                    session,
                    key,
                    file.reply_to.as_deref(),
                    json!({"message": "", "file_ids": [id]}),
                )
            },
        )
    }

    fn typing(&self, session: &Session) -> Plan {
        let body = json!({"channel_id": session.address.chat, "parent_id": session.address.thread});
        Draft::new(session, Method::POST, "/api/v4/users/me/typing", &[])?.json(body).then(read)
    }
}

fn post(session: &Session, key: &str, reply_to: Option<&str>, mut body: Value) -> Plan {
    body["channel_id"] = json!(session.address.chat);
    body["root_id"] = json!(session.thread(reply_to));
    body["pending_post_id"] = json!(key);
    Draft::new(session, Method::POST, "/api/v4/posts", &[])?.json(body).then(read)
}

fn read(_: &Session, reply: &Reply<'_>) -> Plan {
    let json = check(reply)?;
    if json["status"] == "OK" && matches!(reply.purpose, Purpose::Delete | Purpose::Typing) {
        return Ok(Next::Done(None));
    }
    done(reply, reply.id(&json["id"])?)
}

/// An error has an `id` as a post does, and a `status_code` as a post does not.
fn check<'a>(reply: &'a Reply<'_>) -> Result<&'a Value, Fault> {
    let id = text(&reply.json["id"]);
    let outcome = match id {
        _ if reply.status.is_success() && reply.json["status_code"].is_null() => {
            return Ok(&reply.json);
        }
        // Its body is plain text.
        _ if reply.status == 429 => {
            let pause = reply
                .rate_limited(reply.seconds("retry-after").or(reply.seconds("x-ratelimit-reset")));
            return Err(reply.fault(pause, "limit exceeded"));
        }
        "" => return Err(reply.unreadable()),
        // A failing database gives these two with status 500.
        "app.post.get.app_error" | "app.post.delete.app_error" if reply.status == 404 => {
            Outcome::Gone
        }
        "api.post.create_post.root_id.app_error"
        | "api.post.create_post.channel_root_id.app_error"
        | "model.post.is_valid.root_id.app_error" => Outcome::Gone,
        "model.post.is_valid.message_length.app_error" => Outcome::TooLong,
        "api.post.create_post.can_not_post_to_deleted.error" => Outcome::Fatal,
        // The server takes no files.
        _ if reply.status == 501 => Outcome::Rejected,
        _ => reply.by_status(),
    };
    let words = format!("{} ({id})", text(&reply.json["message"]));
    Err(reply.fault(outcome, &words))
}
