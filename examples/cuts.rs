//! Shows how replies are cut, for a program that judges the cuts.
//!
//! Each input line `{"text": …}` gives a line with its `chunks`, and as `variants` those for deltas
//! of 1, 4 and 64 characters. The argument is `MAX` to split, or `MIN/MAX` to stream.

use std::error::Error;

use chatflume::{Block, Chunker, Machine, SplitOptions, Splitter, TextEvent, Time, Unit, split};
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let sizes = std::env::args().nth(1).ok_or("give MAX or MIN/MAX")?;
    let (min, max) = sizes.split_once('/').map_or((None, &*sizes), |(min, max)| (Some(min), max));
    let max: usize = max.parse()?;
    let options = SplitOptions::new(max, Unit::Utf16)?;
    let chunker = min
        .map(str::parse)
        .transpose()?
        .map(|min| Chunker::new(min, options.clone()))
        .transpose()?;
    for line in std::io::stdin().lines() {
        let reply: Value = serde_json::from_str(&line?)?;
        let text = reply["text"].as_str().ok_or("a line has no `text`")?;
        let streamed = |width| match &chunker {
            Some(chunker) => stream(chunker.clone(), text, width),
            None => stream(Splitter::new(options.clone()), text, width),
        };
        let chunks = if chunker.is_some() {
            json!(streamed(usize::MAX))
        } else {
            json!(split(text, &options))
        };
        println!(
            "{}",
            json!({ "id": reply["id"], "text": text, "max": max, "chunks": chunks, "variants": ([1, 4, 64].map(streamed)) })
        );
    }
    Ok(())
}

fn stream(
    mut machine: impl for<'a> Machine<Event<'a> = TextEvent<'a>, Action = Block>,
    text: &str,
    width: usize,
) -> Vec<String> {
    for delta in Vec::from_iter(text.chars()).chunks(width) {
        machine.handle(Time::ZERO, TextEvent::Delta(&String::from_iter(delta)));
    }
    machine.handle(Time::ZERO, TextEvent::End);
    std::iter::from_fn(|| machine.poll(Time::ZERO)).map(String::from).collect()
}
