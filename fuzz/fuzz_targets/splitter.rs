//! G1 to G4 for the splitter and the chunker, with any delta boundaries.
#![no_main]

#[path = "../../tests/common/prose.rs"]
mod prose;

use chatflume::sim::check_split;
use chatflume::{Block, Chunker, Machine, SplitOptions, Splitter, TextEvent, Time, Unit, split};
use chatflume_fuzz::{Limits, Text};

fn cut(
    mut machine: impl for<'a> Machine<Event<'a> = TextEvent<'a>, Action = Block>,
    deltas: &[String],
) -> Vec<String> {
    for event in deltas.iter().map(|delta| TextEvent::Delta(delta)).chain([TextEvent::End]) {
        machine.handle(Time::ZERO, event);
    }
    std::iter::from_fn(|| machine.poll(Time::ZERO)).map(String::from).collect()
}

libfuzzer_sys::fuzz_target!(|input: (Limits, u8, [u8; 4], Result<Text, u32>)| {
    let (limits, min, widths, text) = input;
    let (text, options) = match text {
        // The long word switches G3 off, which is not promised for CommonMark's rarest corners.
        Ok(soup) => (Text(soup.0 + &"w".repeat(limits.max() / 4 + 1)), limits.options()),
        Err(seed) => (
            Text(prose::reply(seed.into(), 600)),
            SplitOptions::new(limits.max() + 200, Unit::Utf16).unwrap(),
        ),
    };
    let (deltas, min) = (text.deltas(widths), usize::from(min).min(limits.max()));

    let messages = split(&text.0, &options);
    check_split(&text.0, &messages, &options).unwrap();
    assert_eq!(cut(Splitter::new(options.clone()), &deltas), messages);

    let blocks = cut(Chunker::new(min, options.clone()).unwrap(), &deltas);
    check_split(&text.0, &blocks, &options).unwrap();
    assert_eq!(cut(Chunker::new(min, options).unwrap(), &[text.0]), blocks);
});
