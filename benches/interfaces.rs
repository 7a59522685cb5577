//! Times each interface of the crate on a short and a huge reply, in three kinds of text.
//!
//! An argument keeps only the rows whose name holds it.

mod common;

use std::hint::black_box;
use std::sync::Arc;

use chatflume::openclaw::Config;
use chatflume::protocol::Session;
use chatflume::render::Renderer;
use chatflume::wire::model::{Decoder, Format};
use chatflume::wire::{Account, Address, Wire};
use chatflume::{Action, Dialect, Op, PreviewMode, Profile, Role, Settings, Time, split};
use common::time;
use serde_json::json;

/// Each is a name, how the text starts, and what it goes on with.
const TEXTS: [(&str, &str, &str); 3] = [
    (
        "English",
        "",
        "## Retries\n\nA retry helps only when the failure may pass, so **tell the failures apart** first. A time-out may have been carried out, and is safe to repeat only with a `key`.\n\n- Bound the attempts.\n- Add jitter, or the clients come back together.\n\n",
    ),
    (
        "Chinese",
        "",
        "## 重试\n\n只有当故障可能消失时，重试才有意义，所以要先**区分故障**。超时的请求可能已经执行，只有带上 `key` 才能安全地重复。\n\n- 限制尝试的次数。\n- 加入随机延迟，否则客户端会同时回来。\n\n",
    ),
    (
        "code",
        "```rust\n",
        "fn backoff(attempt: u32) -> Vec<u64> {\n    let delay = 500 * 2_u64.pow(attempt);\n    vec![delay, delay + jitter(delay / 4)]\n}\n\n",
    ),
];
const LENGTHS: [usize; 2] = [100, 1_000_000];

fn main() {
    let filter = common::filter();
    let texts = LENGTHS.map(|len| {
        TEXTS.map(|(_, start, unit)| {
            start.chars().chain(unit.chars().cycle()).take(len).collect::<String>()
        })
    });
    println!("{:<30}{:^27}{:^27}", "ns per character", "100 characters", "1,000,000");
    println!("{:<30}{}", "", TEXTS.map(|(name, ..)| format!("{name:>9}")).concat().repeat(2));
    // `measure` prepares its input, and gives the nanoseconds that the work on it takes.
    let row = |name: &str, measure: &dyn Fn(&str) -> f64| {
        if name.contains(&filter) {
            let cells =
                texts.as_flattened().iter().map(|text| measure(text) / text.chars().count() as f64);
            println!("{name:<30}{}", String::from_iter(cells.map(|ns| format!("{ns:>9.1}"))));
        }
    };

    let preview = Settings::new(Profile::telegram());
    let mut blocks = preview.clone();
    (blocks.blocks.enabled, blocks.preview.mode) = (true, PreviewMode::Off);
    let options = preview.split_options().unwrap();
    row("split", &|text| time(|| split(text, &options)));
    for dialect in [Dialect::Telegram, Dialect::Discord, Dialect::Matrix] {
        let renderer = Renderer::new(dialect);
        let options = options.clone().measure(Arc::new(renderer.clone()));
        row(&format!("split and render, {dialect:?}"), &|text| {
            time(|| Vec::from_iter(split(text, &options).iter().map(|text| renderer.render(text))))
        });
    }
    let wire = Wire::new(&preview, &Account::new("1:token"), Address::new("1")).unwrap();
    row("requests, Telegram", &|text| {
        let sends = Vec::from_iter(split(text, &options).into_iter().map(|text| send(text.into())));
        time(|| sends.iter().for_each(|send| drop(black_box(wire.start(send)))))
    });
    for width in [1, 4, 64] {
        for (name, settings) in [("blocks", &blocks), ("partial", &preview)] {
            row(&format!("{name}, deltas of {width}"), &|text| {
                let deltas = common::deltas(text, width);
                // A frame for every 200 characters.
                let ms = 5 * width as u64;
                time(|| common::turn(settings, &deltas, ms, |_, text| drop(black_box(text))))
            });
        }
        row(&format!("model stream, deltas of {width}"), &|text| model_stream(text, width));
        row(&format!("protocol, deltas of {width}"), &|text| protocol(text, width));
    }
    if "config".contains(&filter) {
        let file = r#"{ agents: { defaults: { blockStreamingDefault: "on" } }, // A comment.
            channels: { telegram: { textChunkLimit: 3000, streaming: { mode: "partial" } } } }"#;
        let ns = time(|| Config::parse(file).unwrap().resolve("telegram", None, None).unwrap());
        println!("config, read and resolved: {:.1} µs", ns / 1e3);
    }
}

fn send(text: String) -> Action {
    let (op, key, role) = (Op(1), "key".into(), Role::Final);
    Action::Send { op, key, role, text, reply_to: None, silent: false, plain: false }
}

fn model_stream(text: &str, width: usize) -> f64 {
    let event = |content| {
        let choice = json!({"index": 0, "delta": {"content": content}, "finish_reason": null});
        let chunk = json!({"id": "c", "object": "chat.completion.chunk", "model": "m", "choices": [choice]});
        format!("data: {chunk}\n\n")
    };
    let events = Vec::from_iter(common::deltas(text, width).into_iter().map(event));
    time(|| {
        let mut decoder = Decoder::new(Format::OpenAiChat);
        let count: usize = events.iter().map(|event| decoder.bytes(event.as_bytes()).count()).sum();
        assert_eq!(count, events.len());
    })
}

fn protocol(text: &str, width: usize) -> f64 {
    let deltas = common::deltas(text, width)
        .into_iter()
        .map(|text| json!({"type": "text_delta", "text": text}));
    let (start, finish) =
        (json!({"type": "start", "channel": "signal"}), json!({"type": "finish"}));
    let lines = Vec::from_iter(
        [start].into_iter().chain(deltas).chain([finish]).map(|line| line.to_string()),
    );
    time(|| {
        let mut session = Session::new(1);
        let last = lines.iter().fold(String::new(), |_, line| session.line(Time::ZERO, line));
        assert!(last.contains(r#""type":"send""#));
    })
}
