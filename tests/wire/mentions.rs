//! The model's text pings nobody at large, unless the settings allow it.

use chatflume::wire::Wire;
use chatflume::{Action, Role};
use serde_json::{Value, json};

use crate::driver::*;

const TEXT: &str =
    "Hey @everyone @here @channel @all @room <!channel> <!subteam^S1> <@&1> <at>all</at>";

/// The body of each request that can carry the model's words.
fn bodies(platform: &str) -> Vec<Value> {
    let actions = [
        send(TEXT),
        send_as(TEXT, Role::Preview, None, true),
        edit(id(platform), TEXT, false),
        edit(id(platform), TEXT, true),
        media("https://example.com/@channel/<!here>", false),
    ];
    actions
        .iter()
        .map(|action| body(&succeed(platform, &wire(platform), action).requests[0]))
        .collect()
}

fn allowing(platform: &str) -> Wire {
    let mut settings = settings(platform);
    settings.mass_mentions = true;
    wire_with(&settings)
}

#[test]
fn sends_and_edits() {
    for body in bodies("discord") {
        assert_eq!(body["allowed_mentions"], json!({"parse": []}));
    }
    for body in bodies("slack") {
        assert!(!body["text"].as_str().unwrap().contains("<!"), "{body}");
        assert_eq!((&body["parse"], &body["link_names"]), (&json!("none"), &json!(false)));
    }
    for body in bodies("mattermost") {
        let text = body["message"].as_str().unwrap();
        assert!(["@channel", "@all", "@here"].iter().all(|word| !text.contains(word)), "{text}");
    }
    for body in bodies("matrix") {
        let new = body.get("m.new_content").unwrap_or(&body);
        assert_eq!([&body["m.mentions"], &new["m.mentions"]], [&json!({}); 2]);
    }
    for body in bodies("msteams") {
        assert_eq!(body["entities"], Value::Null);
    }
}

#[test]
fn the_settings_can_allow_them() {
    let sent = |platform| body(&succeed(platform, &allowing(platform), &send(TEXT)).requests[0]);
    assert_eq!(sent("discord")["allowed_mentions"]["parse"], json!(["everyone", "roles", "users"]));
    assert_eq!(sent("slack")["link_names"], true);
    assert!(sent("mattermost")["message"].as_str().unwrap().contains("@channel"));
    assert_eq!(sent("matrix")["m.mentions"], json!({"room": true}));
    let start = succeed("slack", &allowing("slack"), &stream_start(TEXT, None));
    assert_eq!(body(&start.requests[0])["markdown_text"], TEXT);
}

#[test]
fn a_matrix_draft_pings_the_room_once() {
    let wire = allowing("matrix");
    let actions = [send("@roomy"), edit("$7", "@room", false), edit("$7", "@room, hi", true)];
    let bodies = actions.map(|action| body(&succeed("matrix", &wire, &action).requests[0]));
    assert_eq!(
        bodies.each_ref().map(|body| body["m.mentions"]["room"] == true),
        [false, true, false]
    );
    assert_eq!(bodies[2]["m.new_content"]["m.mentions"]["room"], true);
}

#[test]
fn a_slack_mention_is_broken_wherever_the_stream_cuts_it() {
    let text = "a <!channel> <!subteam^S1> @here";
    for (first, second) in
        (1..text.len()).flat_map(|first| (first..text.len()).map(move |second| (first, second)))
    {
        let wire = wire("slack");
        let calls = [
            stream_start(&text[..first], None),
            Action::StreamAppend(added("", &text[first..second], 2)),
            Action::StreamStop(added("", &text[second..], 3)),
        ];
        let mut shown = String::new();
        for call in calls {
            // A call that did not get through must not count as text before the next try.
            drive(&wire, &call, |_| response(429, ""));
            shown += body(&succeed("slack", &wire, &call).requests[0])["markdown_text"]
                .as_str()
                .unwrap_or("");
        }
        assert!(
            ["<!channel", "<!subteam", "@here"].iter().all(|word| !shown.contains(word)),
            "{shown}"
        );
        assert_eq!(shown.replace('\u{200B}', ""), text);
    }
}
