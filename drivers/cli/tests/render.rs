//! `split --render`, and `run` with `render: true`.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// The line that the command writes for each of `lines`.
fn chatflume(args: &str, lines: &[Value]) -> Vec<Value> {
    let mut child = Command::new(env!("CARGO_BIN_EXE_chatflume"))
        .args(args.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let input: String = lines.iter().map(|line| format!("{line}\n")).collect();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

/// The actions of a turn that have text.
fn run(lines: &[Value]) -> Vec<Value> {
    let responses = chatflume("run", lines);
    let actions = responses.iter().flat_map(|response| response["actions"].as_array().unwrap());
    actions.filter(|action| action["text"].is_string()).cloned().collect()
}

#[test]
fn only_asking_for_rendering_moves_a_cut() {
    let request = [json!({"text": "a & b & c"})];
    assert_eq!(
        chatflume("split --jsonl --channel slack --max 10", &request),
        [json!({"chunks": ["a & b & c"]})]
    );
    assert_eq!(
        chatflume("split --jsonl --channel slack --max 10 --render", &request),
        [
            json!({"chunks": ["a & b", "& c"], "rendered": [{"text": "a &amp; b"}, {"text": "&amp; c"}]})
        ]
    );
}

#[test]
fn the_dialect_can_be_chosen() {
    let lines =
        chatflume("split --jsonl --render --dialect telegram_html", &[json!({"text": "*a*"})]);
    let entities = json!([{"type": "italic", "offset": 0, "length": 1}]);
    assert_eq!(
        lines[0]["rendered"],
        json!([{"text": "a", "entities": entities, "html": "<i>a</i>"}])
    );
}

#[test]
fn a_turn_is_rendered_and_measured_on_request() {
    let first = |render| {
        let start = json!({"at": 0, "type": "start", "channel": "slack", "render": render});
        run(&[start, json!({"at": 1, "type": "finish", "text": "&".repeat(1000)})]).remove(0)
    };
    assert_eq!(
        (&first(false)["text"], first(false).get("rendered")),
        (&json!("&".repeat(1000)), None)
    );
    let (action, len) = (first(true), first(true)["text"].as_str().unwrap().len());
    assert!(len <= 800);
    assert_eq!(action["rendered"], json!({"text": "&amp;".repeat(len)}));
}

#[test]
fn refused_markup_is_sent_again_unparsed() {
    let actions = run(&[
        json!({"at": 0, "type": "start", "channel": "telegram", "render": true}),
        json!({"at": 1, "type": "finish", "text": "**a**"}),
        json!({"at": 2, "type": "outcome", "op": 1, "result": "bad_markup"}),
        json!({"at": 5000, "type": "tick"}),
    ]);
    assert_eq!(actions[0]["rendered"]["text"], "a");
    assert_eq!(actions[1]["rendered"], json!({"text": "**a**"}));
}

#[test]
fn a_stream_carries_markdown_without_mass_mentions() {
    let actions = run(&[
        json!({"at": 0, "type": "start", "channel": "slack", "thread": true, "render": true}),
        json!({"at": 1, "type": "text_delta", "text": "A **long** enough start for a stream, @he"}),
        json!({"at": 2, "type": "outcome", "op": 1, "result": "ok", "message": "m"}),
        json!({"at": 3, "type": "text_delta", "text": "re and <!channel> too"}),
        json!({"at": 4, "type": "finish"}),
        json!({"at": 5000, "type": "tick"}),
    ]);
    assert_eq!(actions[0]["type"], "stream_start");
    let shown: String =
        actions.iter().map(|action| action["rendered"]["text"].as_str().unwrap()).collect();
    assert_eq!(
        shown,
        "A **long** enough start for a stream, @her\u{200B}e and <!channe\u{200B}l> too"
    );
}
