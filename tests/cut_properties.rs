//! G1 to G4 on generated Markdown, with pulldown-cmark as the oracle.

mod common;

use chatflume::sim::check_split;
use chatflume::{
    BreakPreference, ChunkMode, Chunker, Coalescer, CoalescerEvent, Machine, SplitOptions,
    Splitter, Time, Unit, split,
};
use common::{blocks_of, prose, seeds, texts};
use fastrand::Rng;

fn any_options(random: &mut Rng, max: usize) -> SplitOptions {
    let preferences =
        [BreakPreference::Paragraph, BreakPreference::Newline, BreakPreference::Sentence];
    SplitOptions::new(max, random.choice([Unit::Utf16, Unit::Chars, Unit::Bytes]).unwrap())
        .unwrap()
        .preference(random.choice(preferences).unwrap())
        .mode(if random.u8(..6) == 0 { ChunkMode::Newline } else { ChunkMode::Length })
        .max_lines(random.choice([0, 0, 0, 5, 17]).unwrap())
}

/// Cuts `text` in one call and as a stream, and checks both.
fn check(seed: u64, text: &str, max: usize) {
    let mut random = Rng::with_seed(seed);
    let (options, min, width) =
        (any_options(&mut random, max), random.usize(..=max), random.usize(1..9));
    let context = format!("seed {seed}, min {min}, {options:?}");

    let messages = split(text, &options);
    check_split(text, &messages, &options)
        .unwrap_or_else(|violation| panic!("split, {context}: {violation}"));
    assert_eq!(
        texts(blocks_of(Splitter::new(options.clone()), text, width)),
        messages,
        "{context}"
    );

    let chunk = |width| texts(blocks_of(Chunker::new(min, options.clone()).unwrap(), text, width));
    let blocks = chunk(usize::MAX);
    check_split(text, &blocks, &options)
        .unwrap_or_else(|violation| panic!("chunker, {context}: {violation}"));
    assert_eq!(chunk(width), blocks, "{context}");
}

#[test]
fn replies_are_whole_fit_read_the_same_and_are_cut_alike_for_any_deltas() {
    for seed in seeds(2000) {
        let text = prose::reply(seed, 3000);
        let text = if seed % 7 == 0 { text.replace('\n', "\r\n") } else { text };
        check(seed, &text, Rng::with_seed(!seed).usize(200..1200));
    }
}

#[test]
fn tiny_limits_lose_nothing() {
    for seed in seeds(600) {
        check(seed, &prose::reply(seed, 600), Rng::with_seed(!seed).usize(4..120));
    }
}

#[test]
fn a_soup_of_markers_loses_nothing() {
    let parts = [
        "\n", "\n", "\n\n", "\r\n", "\r", " ", " ", "    ", "\t", "```", "~~~", "`", "*", "**",
        "_", "> ", "- ", "1. ", "# ", "|", "|-|", "---", "$$", "\\[", "\\", "[", "](u)", "a",
        "word", "。", "é", "🚀", "\u{301}", "\u{a0}", ". ",
    ];
    for seed in seeds(6000) {
        let mut random = Rng::with_seed(seed);
        let text: String =
            (0..random.usize(..120)).map(|_| random.choice(parts).unwrap()).collect();
        // The long word switches G3 off: CommonMark's rarest corners are not promised.
        check(seed, &(text + &"w".repeat(21)), random.usize(4..80));
    }
}

#[test]
fn coalescing_undoes_every_cut() {
    for seed in seeds(600) {
        let (text, mut random) = (prose::reply(seed, 2000), Rng::with_seed(seed));
        let max = random.usize(20..600);
        let blocks = blocks_of(
            Chunker::new(random.usize(..max), any_options(&mut random, max)).unwrap(),
            &text,
            5,
        );
        let merge = |options: SplitOptions| {
            let mut coalescer = Coalescer::new(0, 0, options).unwrap();
            let events =
                blocks.iter().cloned().map(CoalescerEvent::Block).chain([CoalescerEvent::Flush]);
            events.for_each(|event| coalescer.handle(Time::ZERO, event));
            texts(std::iter::from_fn(|| coalescer.poll(Time::ZERO)).collect())
        };
        assert_eq!(merge(common::options(usize::MAX)), [text.as_str()], "seed {seed}");
        if max >= 400 {
            check_split(&text, &merge(common::options(max * 3 / 2)), &common::options(max * 3 / 2))
                .unwrap_or_else(|violation| panic!("seed {seed}: {violation}"));
        }
    }
}

/// The guarantees leave the choice among good cuts open. Each line is one cut, at the bar.
#[test]
#[cfg(target_pointer_width = "64")] // A seed gives other lengths elsewhere.
fn where_generated_replies_are_cut() {
    let mut told = String::new();
    for seed in 0..48 {
        let mut random = Rng::with_seed(seed);
        let max = [48, 90, 200, 400][seed as usize % 4];
        let (text, options) = (prose::reply(seed, 8 * max), any_options(&mut random, max));
        let messages = match seed % 3 {
            0 => texts(blocks_of(Chunker::new(max / 2, options).unwrap(), &text, 4)),
            _ => split(&text, &options).into_iter().map(String::from).collect(),
        };
        told += &format!("── {seed}\n");
        for [before, after] in messages.array_windows() {
            let before = &before[before.ceil_char_boundary(before.len().saturating_sub(24))..];
            told += &format!("{before:?} ┃ {:?}\n", &after[..after.floor_char_boundary(24)]);
        }
    }
    insta::assert_snapshot!(told);
}
