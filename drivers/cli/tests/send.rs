//! `send`, as a user calls it, against platforms on loopback.

#[path = "../../client/tests/mock/mod.rs"]
mod mock;

use std::fs;
use std::io::Write;
use std::process::{Child, Command, Stdio};

use chatflume::sim::Fault;
use serde_json::json;

use self::mock::{FILE, Mock, PLATFORMS, TOKEN};

const OPENING: &str = "This is how the answer begins, in plain words. ";

fn command(mock: &Mock, channel: &str, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chatflume"));
    command.args(["send", "--channel", channel, "--chat", "-42", "--base-url", &mock.url]);
    command.args(args).env("CHATFLUME_TOKEN", TOKEN);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A command that refuses its arguments does not read its input.
fn write(child: &mut Child, input: impl AsRef<[u8]>) {
    _ = child.stdin.as_mut().unwrap().write_all(input.as_ref());
}

/// Ends the input. Gives the exit status, standard output and standard error.
fn end(child: Child) -> (i32, String, String) {
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!err.contains("hush"), "{err}");
    (output.status.code().unwrap(), out, err)
}

fn send(command: &mut Command, input: &str) -> (i32, String, String) {
    let mut child = command.spawn().unwrap();
    write(&mut child, input);
    end(child)
}

#[test]
fn text_reaches_each_platform_and_nothing_is_printed() {
    for platform in PLATFORMS {
        let mock = Mock::new(platform);
        let result = send(&mut command(&mock, platform, &[]), "Paris.\n");
        assert_eq!(result, (0, String::new(), String::new()), "{platform}");
        assert_eq!(mock.texts(), ["Paris."]);
    }
}

#[test]
fn a_proxy_is_not_used_for_loopback() {
    let (mock, proxy) = (Mock::new("matrix"), mock::server::serve(|_| None));
    let mut command = command(&mock, "matrix", &[]);
    command.env("ALL_PROXY", proxy).env_remove("NO_PROXY").env_remove("no_proxy");
    assert_eq!((send(&mut command, "Paris.").0, mock.texts().len()), (0, 1));
}

#[test]
fn text_shows_as_it_arrives_and_a_character_may_straddle_two_reads() {
    let mock = Mock::new("mattermost");
    let mut child = command(&mock, "mattermost", &[]).spawn().unwrap();
    let (head, tail) = "🦀".as_bytes().split_at(2);
    write(&mut child, [OPENING.as_bytes(), head].concat());
    mock.until_shown("answer begins");
    write(&mut child, [tail, b" \xFF ", head].concat());
    assert_eq!(end(child).0, 0);
    assert_eq!(mock.texts(), [format!("{OPENING}🦀 \u{FFFD} \u{FFFD}")]);
}

#[test]
fn each_providers_events_are_read_and_its_error_goes_only_to_the_terminal() {
    let delta = json!({"type": "text_delta", "text": "Paris."});
    for (from, text, last) in [
        (
            "openai-chat",
            json!({"choices": [{"delta": {"content": "Paris."}}]}),
            json!({"choices": [{"finish_reason": "stop"}]}),
        ),
        (
            "openai-responses",
            json!({"type": "response.output_text.delta", "delta": "Paris."}),
            json!({"type": "response.completed"}),
        ),
        (
            "anthropic",
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "message_stop"}),
        ),
    ] {
        let failure = json!({"type": "error", "error": {"message": "bad key sk-42"}});
        for (last, status, messages) in [(last, 0, 1), (failure, 3, 2)] {
            let (mock, input) = (Mock::new("matrix"), format!("data: {text}\n\ndata: {last}\n\n"));
            let (code, _, err) = send(&mut command(&mock, "matrix", &["--from", from]), &input);
            assert_eq!((code, err.contains("sk-42")), (status, status == 3), "{from}: {err}");
            assert_eq!((&*mock.texts()[0], mock.texts().len()), ("Paris.", messages));
            assert!(!mock.texts().concat().contains("sk-42"));
        }
    }
}

#[test]
fn text_that_was_not_delivered_is_printed_even_if_it_came_after_the_failure() {
    let mock = Mock::new("telegram");
    mock.fail(&[Some(Fault::Fatal)]);
    let mut child = command(&mock, "telegram", &[]).spawn().unwrap();
    write(&mut child, OPENING);
    mock.until(|state| state.calls.len() == 1);
    write(&mut child, "And so it ends.");
    let (code, out, err) = end(child);
    assert_eq!((code, out), (1, format!("{OPENING}And so it ends.")));
    assert!(err.contains("HTTP 401: Unauthorized"), "{err}");
}

#[test]
fn a_config_and_the_flags_shape_the_reply() {
    let (mock, folder) = (Mock::new("telegram"), tempfile::tempdir().unwrap());
    let config = "{channels: {telegram: {accounts: {work: {textChunkLimit: 12}}}}}";
    fs::write(folder.path().join("openclaw.json"), config).unwrap();
    fs::write(folder.path().join("a.txt"), "CONTENTS").unwrap();
    let args = "--config openclaw.json --account work --reply-to 7 --media-root . --mode off";
    let mut command = command(&mock, "telegram", &args.split(' ').collect::<Vec<_>>());
    let input = "One part.\n\nAnother.\nMEDIA: ./a.txt\nMEDIA: /elsewhere/b.txt";
    let (code, _, err) = send(command.current_dir(&folder), input);
    assert!(code == 0 && err.contains("nor under a --media-root: /elsewhere/b.txt"), "{err}");
    assert_eq!(mock.texts(), ["One part.", "Another.", FILE]);
    mock.with(|state| {
        assert_eq!(state.chat.messages()[0].reply_to.as_deref(), Some("7"));
        assert!(state.bodies.contains("CONTENTS"));
    });
}

#[test]
fn a_mistake_is_named_before_anything_is_sent() {
    let mock = Mock::new("telegram");
    for (channel, args, words) in [
        ("telegram", &["--token-env", TOKEN][..], "there is no token"),
        ("irc", &[], "no requests for `irc`"),
        ("fax", &[], "there is no channel"),
        ("telegram", &["--config", "-"], "give --config a file"),
        ("telegram", &["--media-root", "Cargo.toml"], "is not a folder"),
        ("telegram", &["--record", "."], "cannot write"),
    ] {
        let (code, _, err) = send(&mut command(&mock, channel, args), "Paris.");
        assert!(code == 1 && err.contains(words), "{err}");
    }
    assert_eq!(mock.with(|state| state.bodies.clone()), "");
}

#[test]
fn a_recorded_trace_replays_to_the_same_actions() {
    let (mock, folder) = (Mock::new("discord"), tempfile::tempdir().unwrap());
    let path = folder.path().join("trace.jsonl").display().to_string();
    mock.fail(&[Some(Fault::LostResponse), None, Some(Fault::RateLimit { ms: 0 })]);
    let args = ["--record", &path, "--mode", "partial"];
    let mut child = command(&mock, "discord", &args).spawn().unwrap();
    write(&mut child, OPENING);
    mock.until(|state| state.calls.len() == 2);
    write(&mut child, "A *line* with `code`.\n".repeat(30));
    assert_eq!(end(child).0, 0);

    let trace = fs::read_to_string(&path).unwrap();
    let replay = Command::new(env!("CARGO_BIN_EXE_chatflume")).args(["run", &path]).output();
    let replay = String::from_utf8(replay.unwrap().stdout).unwrap();
    let calls = trace.lines().zip(replay.lines());
    let calls = calls.map(|(line, answer)| mock::same_actions(&line.parse().unwrap(), answer));
    assert_eq!(calls.sum::<usize>(), mock.with(|state| state.calls.len()));
    assert!(replay.contains(r#""delivered":true"#) && !trace.contains("hush"));
}

#[cfg(unix)]
#[test]
fn a_trace_is_private_and_replaces_another_only_if_the_reply_begins() {
    use std::os::unix::fs::PermissionsExt;

    let (mock, folder) = (Mock::new("telegram"), tempfile::tempdir().unwrap());
    let path = folder.path().join("trace.jsonl").display().to_string();
    let earlier = "earlier\n".repeat(10_000);
    fs::write(&path, &earlier).unwrap();
    let record = |topic| {
        let mut command = command(&mock, "telegram", &["--record", &path, "--thread", topic]);
        (send(&mut command, "Paris.").0, fs::read_to_string(&path).unwrap())
    };
    assert_eq!(record("general"), (1, earlier));
    assert!(matches!(record("2"), (0, trace) if !trace.contains("earlier")));
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_reply_ends_with_the_response_though_the_input_stays_open() {
    let mock = Mock::new("matrix");
    let mut child = command(&mock, "matrix", &["--from", "openai-chat"]).spawn().unwrap();
    let chunk = json!({"choices": [{"delta": {"content": "Paris."}}]});
    write(&mut child, format!("data: {chunk}\n\ndata: [DONE]\n\n"));
    let _still_open = child.stdin.take();
    mock.until_shown("Paris.");
    assert_eq!(end(child).0, 0);
}

#[test]
fn a_slack_stream_is_told_whom_it_answers() {
    let mock = Mock::new("slack");
    let args = ["--thread", "7", "--user", "U1", "--team", "T1"];
    let mut child = command(&mock, "slack", &args).spawn().unwrap();
    write(&mut child, OPENING);
    mock.until_shown("answer begins");
    assert_eq!(end(child).0, 0);
    let bodies = mock.with(|state| state.bodies.clone());
    assert!(bodies.contains(r#""recipient_team_id":"T1","recipient_user_id":"U1""#), "{bodies}");
}

#[cfg(unix)]
fn interrupt(child: &Child, signal: &str) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[cfg(unix)]
#[test]
fn an_interrupt_closes_the_stream_and_keeps_its_text() {
    let mock = Mock::new("msteams");
    let mut child = command(&mock, "msteams", &[]).spawn().unwrap();
    write(&mut child, OPENING);
    mock.until(|state| state.chat.messages().iter().any(|message| message.stream.is_some()));
    let _still_open = child.stdin.take();
    interrupt(&child, "INT");
    let (code, out, _) = end(child);
    assert_eq!(code, 130);
    assert!(mock.with(|state| state.chat.messages()[0].stream.is_none()));
    let kept = format!("{} {out}", mock.texts().concat());
    assert!(kept.split_whitespace().eq(OPENING.split_whitespace()), "{kept}");
}

#[cfg(unix)]
#[test]
fn a_second_signal_does_not_wait_for_the_platform() {
    let mock = Mock::new("telegram");
    mock.with(|state| state.is_held = true);
    let mut child = command(&mock, "telegram", &[]).spawn().unwrap();
    write(&mut child, OPENING);
    mock.until(|state| state.calls.len() == 1);
    // Two of one kind could be merged.
    interrupt(&child, "INT");
    interrupt(&child, "TERM");
    // After a time-out, it would have printed the text.
    assert_eq!(end(child), (130, String::new(), String::new()));
}
