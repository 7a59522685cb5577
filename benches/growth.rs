//! Times hostile texts of 1 MB and 10 MB through each interface. Linear time makes the ratio 10.
//!
//! An argument keeps only the rows whose name holds it.

mod common;

use std::hint::black_box;

use chatflume::render::Renderer;
use chatflume::{Dialect, PreviewMode, Profile, Settings, split};
use cpu_time::ProcessTime;

/// Each is a name, how the text starts, and what it goes on with. A `…` parts its two halves.
const SHAPES: [(&str, &str, &str); 23] = [
    ("open fence", "```\n", "let a = 1;\n\n"),
    ("one word", "", "a"),
    ("backticks", "", "`"),
    ("newlines", "a", "\n"),
    ("spaces", "a", " "),
    ("stars", "", "*"),
    ("stars in a word", "a", "*"),
    ("trailing spaces", "", "word … "),
    ("brackets", "", "[["),
    ("quotes", "", ">"),
    ("pipes", "", "|"),
    ("combining marks", "a", "\u{301}"),
    ("open reasoning", "<think>", "so <b "),
    ("media line", "MEDIA:/", "a"),
    ("audio lines", "", "MEDIA:a.mp3\n"),
    ("short paragraphs", "", "a\n\n"),
    ("many fences", "", "```\na\n```\n\n"),
    ("one paragraph", "", "a *b `c\n"),
    ("one list item", "- a\n", "  - b\n"),
    ("one table", "|a|\n|-|\n", "|b|\n"),
    ("headings", "", "# a\n"),
    ("links", "", "[a](b "),
    ("tags", "", "a[[reply_to:1]]`"),
];
const LIMIT: f64 = 15.0;

/// Takes a text, and the same as deltas.
type Work<'a> = &'a dyn Fn(&str, &[&str]);

fn main() {
    let filter = common::filter();
    let telegram = |mode, has_blocks| {
        let mut settings = Settings::new(Profile::telegram());
        (settings.preview.mode, settings.blocks.enabled) = (mode, has_blocks);
        settings
    };
    let options = telegram(PreviewMode::Off, false).split_options().unwrap();
    // A frame for every 800 bytes.
    let turn = |mode, has_blocks| {
        move |_: &str, deltas: &[&str]| {
            common::turn(&telegram(mode, has_blocks), deltas, 20, |_, text| drop(black_box(text)))
        }
    };
    let render = |dialect| {
        let options = options.clone().measure(std::sync::Arc::new(Renderer::new(dialect)));
        move |text: &str, _: &[&str]| {
            split(text, &options)
                .iter()
                .for_each(|message| drop(black_box(Renderer::new(dialect).render(message))))
        }
    };
    let interfaces: [(&str, Work<'_>); 8] = [
        ("split", &|text, _| drop(black_box(split(text, &options)))),
        ("blocks", &turn(PreviewMode::Off, true)),
        ("off", &turn(PreviewMode::Off, false)),
        ("partial", &turn(PreviewMode::Partial, false)),
        ("block", &turn(PreviewMode::Block, false)),
        ("progress", &turn(PreviewMode::Progress, false)),
        ("render telegram", &render(Dialect::Telegram)),
        ("render matrix", &render(Dialect::Matrix)),
    ];

    let mut worst = 0.0_f64;
    for (shape, start, unit) in SHAPES {
        let texts = [1_000_000, 10_000_000].map(|len| {
            let len = len / unit.split('…').count();
            unit.split('…')
                .fold(start.to_owned(), |text, unit| text + &unit.repeat(len / unit.len()))
        });
        let streams = texts.each_ref().map(|text| common::deltas(text, 16));
        for (interface, work) in interfaces
            .iter()
            .filter(|(interface, _)| format!("{shape}/{interface}").contains(&filter))
        {
            let [small, large] = [0, 1].map(|size| best_ms(|| work(&texts[size], &streams[size])));
            println!(
                "{:<34}{small:>9.2} ms{large:>10.1} ms{:>7.1}",
                format!("{shape}/{interface}"),
                large / small
            );
            worst = worst.max(large / small);
        }
    }
    println!(
        "worst ratio {worst:.1}, {} the limit of {LIMIT}",
        if worst <= LIMIT { "within" } else { "over" }
    );
}

/// The least CPU time of as many runs as fit in a fifth of a second.
fn best_ms(work: impl Fn()) -> f64 {
    let (mut best, mut total) = (f64::MAX, 0.0);
    while total < 200.0 {
        let start = ProcessTime::now();
        work();
        let ms = start.elapsed().as_secs_f64() * 1e3;
        (best, total) = (best.min(ms), total + ms);
    }
    best
}
