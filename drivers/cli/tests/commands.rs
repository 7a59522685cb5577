//! `demo`, `split` and `run`, as a user calls them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

fn spawn(args: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chatflume"));
    command
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Standard output, or standard error if the command failed.
fn chatflume(args: &[&str], input: impl AsRef<[u8]>) -> Result<String, String> {
    let mut child = spawn(args);
    // A command that refuses its arguments does not read its input.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// A `run` process. Each line is answered before the next is written.
fn session() -> impl FnMut(Value) -> Value {
    let mut child = spawn(&["run"]);
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    std::thread::spawn(move || child.wait());
    move |line| {
        writeln!(input, "{line}").unwrap();
        serde_json::from_str(&output.next().unwrap().unwrap()).unwrap()
    }
}

#[test]
fn the_demo_shows_code_a_table_and_an_attachment_in_every_mode() {
    for args in [
        &[][..],
        &["--channel", "Signal"],
        &["--channel", "slack", "--thread"],
        &["--mode", "blocks"],
        &["--mode", "progress", "--faults"],
    ] {
        let chat = chatflume(&[&["demo"], args].concat(), "").unwrap();
        for part in
            ["│ ```rust", "│ |---|---|---|", "│ 📎 https://example.com/backoff.png", "\ndelivered"]
        {
            assert!(chat.contains(part), "{args:?}: {chat}");
        }
    }
}

#[test]
fn split_gives_the_same_messages_however_the_text_was_saved() {
    let (text, expected) = (
        "Één twee.\n\nDrie vier.\n",
        "──── 1 of 2 ────\nÉén twee.\n──── 2 of 2 ────\nDrie vier.\n",
    );
    let utf16: Vec<u8> =
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in
        [text.into(), format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(), utf16]
    {
        assert_eq!(chatflume(&["split", "--max", "12"], saved).unwrap(), expected);
    }
}

#[test]
fn split_takes_its_limit_unit_and_line_cap_from_the_channel() {
    let count = |args: &[&str], text: String| {
        let output = chatflume(
            &[&["split", "--jsonl"], args].concat(),
            json!({ "id": 1, "text": text }).to_string(),
        )
        .unwrap();
        serde_json::from_str::<Value>(&output).unwrap()["chunks"].as_array().unwrap().len()
    };
    assert_eq!(
        [count(&[], "a\n".repeat(20)), count(&["--channel", "discord"], "a\n".repeat(20))],
        [1, 2]
    );
    assert_eq!(
        [
            count(&[], "é".repeat(1500)),
            count(&["--channel", "signal", "--max", "9000"], "é".repeat(1500))
        ],
        [1, 2]
    );
}

#[test]
fn errors_name_the_cause_and_the_mend() {
    let error = |args: &[&str], input: &[u8]| chatflume(args, input).unwrap_err();
    assert!(
        error(&["split", "--channel", "icq"], b"")
            .contains("no channel \"icq\"; use one of telegram, discord")
    );
    assert!(error(&["split", "--max", "0"], b"").contains("set it to 2 or more"));
    assert!(error(&["split"], b"caf\xE9").contains("save it as UTF-8"));
    assert!(
        error(&["split", "--jsonl"], b"{\"text\":\"a\"}\n{}").contains("line 2 is not of the form")
    );
    assert!(error(&["split", "no-such-file.md"], b"").contains("cannot open no-such-file.md"));
}

#[test]
fn run_answers_each_line_at_once() {
    let (mut run, text) = (session(), "Paris is the capital of France, and");
    let idle = json!({ "actions": [], "deadline": null });
    assert_eq!(run(json!({ "at": 0, "type": "start", "channel": "telegram" })), idle);
    let sent = run(json!({ "at": 40, "type": "text_delta", "text": text }));
    let send = json!({ "type": "send", "op": 1, "key": sent["actions"][0]["key"], "role": "preview", "text": text });
    assert_eq!(sent, json!({ "actions": [send], "deadline": 15040 }));
    assert_eq!(
        run(json!({ "at": 190, "type": "outcome", "op": 1, "result": "ok", "message": "812" })),
        idle
    );

    let edit = &run(json!({ "at": 200.5, "type": "finish", "text": format!("{text} more.") }))["actions"]
        [0];
    assert_eq!(
        (&edit["type"], &edit["message"], &edit["final"]),
        (&json!("edit"), &json!("812"), &json!(true))
    );
    assert_eq!(
        run(
            json!({ "at": 300, "type": "outcome", "op": 2, "result": "rate_limited", "retry_after_ms": 700 })
        )["deadline"],
        1000
    );
    assert_eq!(run(json!({ "at": 1000, "type": "tick" }))["actions"][0]["key"], edit["key"]);
    let report = &run(json!({ "at": 1100, "type": "outcome", "op": 3, "result": "ok" }))["actions"]
        [0]["report"];
    assert_eq!((&report["delivered"], &report["messages"]), (&json!(true), &json!(["812"])));
    assert_eq!(run(json!({ "at": 1200, "type": "text_delta", "text": "late" })), idle);
}

#[test]
fn a_bad_line_gets_an_error_and_changes_nothing() {
    let mut run = session();
    let start =
        json!({ "at": 0, "type": "start", "channel": "irc", "settings": { "text_limit": 5 } });
    let mut error = |line| run(line)["error"].as_str().map(String::from).unwrap_or_default();
    assert!(error(json!({ "type": "text_delta", "text": "a" })).contains("send `start` first"));
    assert!(error(json!({ "type": "start", "channel": "irc", "settings": { "blocks": { "enabeld": true } } })).contains("unknown field `enabeld`"));
    assert_eq!(error(start.clone()), "");
    assert!(error(start).contains("still open"));
    for (line, cause) in [
        (json!([1]), "must be an object"),
        (json!({ "type": "text_delta" }), "missing field `text`"),
        (json!({ "type": "shout" }), "expected one of"),
        (json!({ "at": "noon", "type": "tick" }), "`at`"),
    ] {
        assert!(error(line).contains(cause), "{cause}");
    }
    assert_eq!(
        run(json!({ "at": 1, "type": "finish", "text": "One. Two." }))["actions"][0]["text"],
        "One."
    );
    assert_eq!(chatflume(&["run"], b"\n\xFF\nnot json").unwrap().matches("{\"error\":").count(), 3);
}

#[test]
fn turns_share_a_process_by_name_and_a_name_can_be_used_again() {
    let (mut run, mut keys) = (session(), Vec::new());
    for _ in 0..2 {
        for turn in ["a", "b"] {
            run(json!({ "at": 0, "type": "start", "channel": "irc", "turn": turn }));
            let send = &run(json!({ "at": 0, "type": "finish", "text": "Same.", "turn": turn }))["actions"]
                [0];
            assert_eq!(send["turn"], turn);
            assert!(!keys.contains(&send["key"]));
            keys.push(send["key"].clone());
        }
        for turn in ["b", "a"] {
            let done = &run(
                json!({ "at": 0, "type": "outcome", "op": 1, "result": "ok", "message": "m", "turn": turn }),
            )["actions"][0];
            assert_eq!((&done["type"], &done["turn"]), (&json!("done"), &json!(turn)));
        }
    }
}

#[test]
fn a_misspelt_field_is_refused_and_a_thread_id_means_a_thread() {
    let mut run = session();
    let error = |answer: Value| answer["error"].as_str().unwrap().to_owned();
    assert!(
        error(run(json!({"type": "start", "channel": "slack", "setings": {}})))
            .contains("`setings`")
    );
    run(json!({"type": "start", "channel": "slack", "thread_id": 17, "turn": 5}));
    assert!(error(run(json!({"type": "finish", "txt": "Lost.", "turn": 5}))).contains("`txt`"));
    let answer = run(json!({"type": "text_delta", "text": "a".repeat(40), "turn": "5"}));
    assert_eq!(answer["actions"][0]["type"], "stream_start");
}

#[test]
fn a_line_past_the_limit_is_refused_and_the_next_is_read() {
    let answers = chatflume(&["run"], "a".repeat(65 << 20) + "\n{\"type\":\"tick\"}\n").unwrap();
    let [refusal, next] = Vec::from_iter(answers.lines())[..] else { panic!("{answers}") };
    assert!(refusal.contains("64 MiB") && next.contains("deadline"), "{answers}");
}

#[test]
fn a_wait_that_is_owed_outlasts_a_new_origin_of_the_clock() {
    let mut run = session();
    let start = |at| json!({"at": at, "type": "start", "channel": "telegram", "chat": 1});
    run(start(5000));
    run(json!({"at": 5000, "type": "finish", "text": "One."}));
    run(
        json!({"at": 5000, "type": "outcome", "op": 1, "result": "rate_limited", "retry_after_ms": 30_000}),
    );
    assert_eq!(run(json!({"at": 6000, "type": "abort"}))["actions"][0]["type"], "done");
    run(start(0));
    let answer = run(json!({"at": 0, "type": "finish", "text": "Two."}));
    assert_eq!(answer, json!({"actions": [], "deadline": 29_000}));
}
