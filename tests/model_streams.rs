//! Model streams as events. The chunks are written from the types of the providers' SDKs.

mod common;

use chatflume::sim::Script;
use chatflume::wire::model::{Decoder, Ending, Format};
use chatflume::{Event, MAX_REPLY_BYTES, PreviewMode, Tool};
use common::{final_only, frames, play, settings};
use serde_json::{Value, json};

fn sse(chunks: &[Value]) -> String {
    chunks.iter().map(|chunk| format!(": keep-alive\r\ndata: {chunk}\r\n\r\n")).collect()
}

fn read_bytes(format: Format, body: &[u8], width: usize) -> (Vec<Event>, Ending) {
    let (mut decoder, mut events) = (Decoder::new(format), Vec::new());
    body.chunks(width).for_each(|bytes| events.extend(decoder.bytes(bytes)));
    (events, decoder.end())
}

/// The events of `chunks`, which must be the same as SSE in pieces of any size.
#[track_caller]
fn read(format: Format, chunks: &[Value]) -> (Vec<Event>, Ending) {
    let (mut decoder, mut events) = (Decoder::new(format), Vec::new());
    chunks.iter().for_each(|chunk| events.extend(decoder.chunk(chunk)));
    let parsed = (events, decoder.end());
    for width in [1, 2, 7, usize::MAX] {
        assert_eq!(read_bytes(format, sse(chunks).as_bytes(), width), parsed, "pieces of {width}");
    }
    parsed
}

/// The same in a line: text as it is, and all else in brackets.
#[track_caller]
fn told(format: Format, chunks: &[Value]) -> String {
    let (events, ending) = read(format, chunks);
    let words = events.into_iter().map(|event| match event {
        Event::TextDelta { text } => text,
        Event::ReasoningDelta { text } => format!("({text})"),
        Event::Tool(Tool { id, name, state, detail: None, command: None }) => {
            format!("[{state:?} {name} {id}]")
        }
        other => format!("[{other:?}]"),
    });
    format!("{} => {ending:?}", words.collect::<String>())
}

fn delta(delta: Value) -> Value {
    json!({"object": "chat.completion.chunk", "error": null, "choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

fn stop(reason: &str) -> Value {
    json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
}

fn response(kind: &str, mut fields: Value) -> Value {
    fields["type"] = format!("response.{kind}").into();
    fields
}

fn item(stage: &str, item: Value) -> Value {
    response(&format!("output_item.{stage}"), json!({"item": item}))
}

fn message(text: &str) -> Value {
    json!({"type": "message", "status": "completed", "content": [{"type": "output_text", "text": text}]})
}

fn completed(output: Value) -> Value {
    response(
        "completed",
        json!({"response": {"status": "completed", "error": null, "output": output}}),
    )
}

fn block(block: Value) -> Value {
    json!({"type": "content_block_start", "index": 0, "content_block": block})
}

fn grow(delta: Value) -> Value {
    json!({"type": "content_block_delta", "index": 0, "delta": delta})
}

fn anthropic_stop(reason: &str) -> [Value; 2] {
    [
        json!({"type": "message_delta", "delta": {"stop_reason": reason}}),
        json!({"type": "message_stop"}),
    ]
}

/// A whole response that says `text`.
fn answer(format: Format, text: &str) -> Vec<Value> {
    match format {
        Format::OpenAiChat => vec![delta(json!({"content": text})), stop("stop")],
        Format::OpenAiResponses => vec![
            item("added", json!({"type": "message", "content": []})),
            response("output_text.delta", json!({"content_index": 0, "delta": text})),
            response("output_text.done", json!({"content_index": 0, "text": text})),
            response("content_part.done", json!({"part": {"type": "output_text", "text": text}})),
            item("done", message(text)),
            completed(json!([message(text)])),
        ],
        _ => [
            block(json!({"type": "text", "text": ""})),
            grow(json!({"type": "text_delta", "text": text})),
            json!({"type": "content_block_stop", "index": 0}),
        ]
        .into_iter()
        .chain(anthropic_stop("end_turn"))
        .collect(),
    }
}

const FORMATS: [Format; 3] = [Format::OpenAiChat, Format::OpenAiResponses, Format::Anthropic];

#[test]
fn an_answer_is_told_once_however_often_it_is_repeated() {
    for format in FORMATS {
        assert_eq!(told(format, &answer(format, "Grüße 🌍")), "Grüße 🌍[MessageEnd] => Done");
    }
}

#[test]
fn a_stream_that_is_cut_at_any_byte_is_no_finished_answer() {
    for format in FORMATS {
        let body = sse(&answer(format, "Paris"));
        // The last `\n` of a `\r\n` adds nothing.
        for len in 0..body.len() - 1 {
            let (_, ending) = read_bytes(format, &body.as_bytes()[..len], 16);
            assert_eq!(ending, Ending::Interrupted, "{format:?} cut at {len}");
        }
    }
    assert!(matches!(Ending::Interrupted.finish(), Event::Finish(end) if end.error.is_some()));
}

#[test]
fn done_ends_only_a_chat_completion() {
    let endings = FORMATS.map(|format| read_bytes(format, b"data: [DONE]\n\n", 3).1);
    assert_eq!(endings, [Ending::Done, Ending::Interrupted, Ending::Interrupted]);
}

#[test]
fn chat_imitators_are_understood() {
    let chunks = [
        json!({"choices": [], "prompt_filter_results": []}),
        delta(json!({"role": "assistant", "content": null, "reasoning_content": "a"})),
        delta(json!({"content": "", "reasoning": "b"})),
        delta(json!({"reasoning": "c", "reasoning_content": "c"})),
        delta(
            json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "d"}]}]}),
        ),
        json!({"choices": [{"index": 1, "delta": {"content": "another answer"}, "finish_reason": "stop"}]}),
        json!({"choices": [{"delta": {"content": "Pa"}, "finish_reason": ""}]}),
        delta(json!({"content": [{"type": "text", "text": "r"}]})),
        json!({"choices": [{"message": {"content": "Paris"}, "finish_reason": "eos"}]}),
        json!({"choices": [{"message": {"content": "Paris"}}]}),
        json!({"choices": null, "usage": {"total_tokens": 9}}),
    ];
    assert_eq!(told(Format::OpenAiChat, &chunks), "(a)(b)(c)(d)Paris[MessageEnd] => Done");
}

#[test]
fn chat_tool_calls_are_announced_once_and_without_arguments() {
    let call = |call: Value| delta(json!({"tool_calls": [call]}));
    let chunks = [
        delta(json!({"content": "Looking."})),
        call(json!({"index": 0, "id": "a", "function": {"name": "exec", "arguments": ""}})),
        call(json!({"index": 1, "id": "b"})),
        call(json!({"index": 0, "id": "", "function": {"name": "exec", "arguments": "secret"}})),
        call(json!({"index": 1, "function": {"name": "read"}})),
        call(json!({"index": 1, "id": "c", "function": {"name": "read"}})),
        call(json!({"index": 2, "function": {"name": "list"}})),
        stop("stop"),
    ];
    assert_eq!(
        told(Format::OpenAiChat, &chunks),
        "Looking.[TextEnd][Started exec a][Started read b][Started read c][Started list call-2][MessageEnd] => ToolCalls"
    );
}

#[test]
fn chat_endings() {
    let words = || delta(json!({"content": "So"}));
    for (chunks, expected) in [
        ([words(), stop("length")], "So => Truncated"),
        ([words(), stop("content_filter")], "So => Filtered"),
        ([words(), stop("abort")], "So => Failed(\"abort\")"),
        ([words(), stop("error")], "So => Failed(\"the provider gave no reason\")"),
        ([delta(json!({"refusal": "No."})), stop("stop")], "No.[MessageEnd] => Refused"),
        ([stop("stop"), words()], "So => Interrupted"),
        (
            [delta(json!({"function_call": {"name": "f"}})), stop("function_call")],
            "[Started f call-0] => ToolCalls",
        ),
    ] {
        assert_eq!(told(Format::OpenAiChat, &chunks), expected);
    }
}

#[test]
fn nothing_is_read_after_an_error() {
    for format in FORMATS {
        for error in [
            json!({"error": {"message": "Overloaded", "type": "server_error"}}),
            json!({"error": "Overloaded"}),
            json!({"object": "error", "message": "Overloaded"}),
            json!({"type": "error", "code": null, "message": "Overloaded"}),
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
        ] {
            let chunks = [vec![error], answer(format, "late")].concat();
            assert_eq!(told(format, &chunks), " => Failed(\"Overloaded\")");
        }
    }
}

#[test]
fn an_unreadable_or_oversized_event_fails_the_response() {
    let huge = format!("data: \"{}\"\n\n", "x".repeat(MAX_REPLY_BYTES));
    let huge_json = format!("[{}]", &huge[6..]);
    for (start, reason) in [
        ("data: {\"choices\":[{\"del\n\n", "an event is not JSON"),
        ("event: error\ndata: upstream closed\n\n", "upstream closed"),
        (&huge, "an event is over the size limit"),
        (&huge_json, "the body is over the size limit"),
    ] {
        let body = format!("{start}{}data: [DONE]\n\n", sse(&answer(Format::OpenAiChat, "late")));
        let read = read_bytes(Format::OpenAiChat, body.as_bytes(), 1 << 16);
        assert_eq!(read, (vec![], Ending::Failed(reason.into())));
    }
}

#[test]
fn a_json_body_gives_its_error() {
    for format in FORMATS {
        for (body, reason) in [
            (r#" {"error":{"message":"Incorrect \"}\" key\\"}}"#, r#"Incorrect "}" key\"#),
            (r#"[{"error":{"message":"No quota"}}]"#, "No quota"),
            (r#"{"detail":"Not Found"}"#, "Not Found"),
            (
                r#"{"object":"response","status":"queued"}"#,
                "the body is neither events nor an answer",
            ),
            ("{]]", "the body is neither events nor an answer"),
        ] {
            for width in [1, usize::MAX] {
                let read = read_bytes(format, body.as_bytes(), width);
                assert_eq!(read, (vec![], Ending::Failed(reason.into())));
            }
        }
    }
}

#[test]
fn a_json_body_gives_its_answer() {
    let bodies = [
        json!({"choices": [{"message": {"content": "Paris"}, "finish_reason": null}]}),
        json!({"object": "response", "status": "completed", "error": null, "output": [message("Paris")]}),
        json!({"type": "message", "content": [{"type": "text", "text": "Paris"}], "stop_reason": "end_turn"}),
    ];
    for (format, body) in FORMATS.into_iter().zip(bodies) {
        for width in [1, usize::MAX] {
            let whole = read_bytes(format, format!("\n{body:#}\n").as_bytes(), width);
            assert_eq!(whole, read(format, &answer(format, "Paris")));
        }
    }
}

#[test]
fn a_response_is_over_at_its_last_event_or_its_failure() {
    for format in FORMATS {
        let done = if format == Format::OpenAiChat { "data: [DONE]\n\n" } else { "" };
        for body in [sse(&answer(format, "Paris")) + done, sse(&[json!({"error": "Oops"})])] {
            let mut decoder = Decoder::new(format);
            for part in body.trim_end().split_inclusive('\n').chain(["\n\n"]) {
                assert!(!decoder.is_over(), "{format:?} before {part:?}");
                decoder.bytes(part.as_bytes()).for_each(drop);
            }
            assert!(decoder.is_over(), "{format:?}");
        }
    }
}

#[test]
fn chunks_of_any_shape_are_harmless() {
    let odd = [json!(null), json!(7), json!("x"), json!([[]]), json!({"type": 1, "choices": [3]})];
    for format in FORMATS {
        assert_eq!(told(format, &odd), " => Interrupted");
    }
}

#[test]
fn responses_with_reasoning_tools_and_two_messages() {
    let search = |status| json!({"type": "web_search_call", "id": "ws", "status": status, "action": {"query": "secret"}});
    let mcp = json!({"type": "mcp_call", "id": "m", "name": "wiki", "error": "down"});
    let call = json!({"type": "function_call", "id": "fc", "call_id": "c", "name": "exec", "arguments": "secret"});
    let chunks = [
        response("reasoning_summary_text.delta", json!({"delta": "a"})),
        response("reasoning_summary_text.done", json!({"text": "a"})),
        response("reasoning_summary_text.done", json!({"text": "b"})),
        item("done", message("Looking.")),
        item("added", search("in_progress")),
        item("done", search("completed")),
        item("added", mcp.clone()),
        item("done", mcp),
        item("added", json!({"type": "message"})),
        response("output_text.delta", json!({"content_index": 0, "delta": "One"})),
        response("output_text.done", json!({"content_index": 0, "text": "One, "})),
        response("output_text.done", json!({"content_index": 1, "text": "two."})),
        item("done", message("One, two.")),
        item("added", call.clone()),
        response("function_call_arguments.delta", json!({"delta": "secret"})),
        item("done", call),
        completed(json!([])),
    ];
    assert_eq!(
        told(Format::OpenAiResponses, &chunks),
        "(a)(\n\n)(b)Looking.[MessageEnd][Started web_search ws][Done web_search ws][Started wiki m][Failed wiki m]One, two.[MessageEnd][Started exec c] => ToolCalls"
    );
}

#[test]
fn responses_endings() {
    let words = || response("output_text.delta", json!({"delta": "So"}));
    let incomplete = |reason| {
        response("incomplete", json!({"response": {"incomplete_details": {"reason": reason}}}))
    };
    let shell = |kind| json!({"type": kind, "call_id": "s"});
    let failed = response("failed", json!({"response": {"error": {"message": "Oops"}}}));
    for (chunks, expected) in [
        (vec![words(), incomplete("max_output_tokens")], "So => Truncated"),
        (vec![words(), incomplete("content_filter")], "So => Filtered"),
        (vec![words(), failed], "So => Failed(\"Oops\")"),
        (vec![completed(json!([message("All at once")]))], "All at once[MessageEnd] => Done"),
        (
            vec![response("refusal.done", json!({"refusal": "No."})), completed(json!([]))],
            "No.[MessageEnd] => Refused",
        ),
        (
            vec![words(), item("done", message("Thus")), completed(json!([]))],
            "So[TextSnapshot { text: \"Thus\" }][MessageEnd] => Done",
        ),
        (
            vec![completed(json!([shell("shell_call"), shell("shell_call_output")]))],
            "[Started shell s][Done shell s] => Done",
        ),
    ] {
        assert_eq!(told(Format::OpenAiResponses, &chunks), expected);
    }
}

#[test]
fn anthropic_blocks() {
    let error = json!({"type": "web_search_tool_result_error", "error_code": "unavailable"});
    let mut chunks = vec![
        json!({"type": "message_start", "message": {"content": []}}),
        json!({"type": "ping"}),
        block(json!({"type": "thinking", "thinking": ""})),
        grow(json!({"type": "thinking_delta", "thinking": "a"})),
        grow(json!({"type": "signature_delta", "signature": "secret"})),
        block(json!({"type": "redacted_thinking", "data": "secret"})),
        block(json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}})),
        grow(json!({"type": "input_json_delta", "partial_json": "secret"})),
        block(json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": error})),
        block(json!({"type": "text", "text": "It is "})),
        json!({"type": "content_block_stop", "index": 0}),
        block(json!({"type": "text", "text": ""})),
        grow(json!({"type": "citations_delta", "citation": {"cited_text": "secret"}})),
        grow(json!({"type": "text_delta", "text": "Paris."})),
        block(json!({"type": "tool_use", "id": "t", "name": "exec", "input": {"a": "secret"}})),
    ];
    chunks.extend(anthropic_stop("tool_use"));
    assert_eq!(
        told(Format::Anthropic, &chunks),
        "(a)[Started web_search s][Failed web_search s]It is Paris.[TextEnd][Started exec t][MessageEnd] => ToolCalls"
    );
}

#[test]
fn anthropic_endings() {
    for (reason, expected) in [
        ("stop_sequence", Ending::Done),
        ("pause_turn", Ending::Paused),
        ("max_tokens", Ending::Truncated),
        ("model_context_window_exceeded", Ending::Truncated),
        ("refusal", Ending::Filtered),
        ("server_timeout", Ending::Failed("server_timeout".into())),
    ] {
        assert_eq!(read(Format::Anthropic, &anthropic_stop(reason)).1, expected);
    }
}

fn script(responses: &[(Format, Vec<Value>)]) -> Script {
    let mut script = Script::new();
    for (format, chunks) in responses {
        let (events, ending) = read(*format, chunks);
        script = events.into_iter().fold(script, |script, event| script.event(event).wait(1500));
        if !ending.continues() {
            script = script.event(ending.finish());
        }
    }
    script
}

#[test]
fn several_responses_make_one_turn() {
    let paused = [
        vec![block(json!({"type": "text", "text": "Searching."}))],
        anthropic_stop("pause_turn").into(),
    ];
    let call =
        json!({"index": 0, "id": "a", "function": {"name": "lookup", "arguments": "secret"}});
    let calling =
        vec![delta(json!({"content": "Checking.", "tool_calls": [call]})), stop("tool_calls")];
    let script = script(&[
        (Format::Anthropic, paused.concat()),
        (Format::OpenAiChat, calling),
        (Format::OpenAiResponses, answer(Format::OpenAiResponses, "Paris.")),
    ]);
    let run = play(&settings("telegram", PreviewMode::Partial), script);
    assert_eq!(run.chat.texts(), ["Searching.", "Checking.", "Paris."]);
    assert!(frames(&run).iter().all(|frame| !frame.contains("secret")));
}

#[test]
fn a_truncated_answer_stays_and_says_so_without_its_broken_directive() {
    let chunks = vec![delta(json!({"content": "Paris is [[reply_to"})), stop("length")];
    let run = play(&final_only(), script(&[(Format::OpenAiChat, chunks)]));
    assert_eq!(
        run.chat.texts(),
        ["Paris is", "The answer was cut off at the model's length limit."]
    );
}
