//! No text costs more than its length.

use std::time::{Duration, Instant};

use chatflume::render::Renderer;
use chatflume::{Dialect, Tables};

use crate::{common, covered, dialects};

/// Texts of about `len` bytes.
fn shapes(len: usize) -> Vec<String> {
    let fill = |unit: &str, share: usize| unit.repeat(len / share / unit.len());
    let units = [
        "*",
        ">",
        "[",
        "|",
        "`",
        "<",
        "@",
        "&",
        "\\(",
        "$a",
        "- ",
        "> - ",
        "*a ",
        "![",
        "[a](",
        "a\n",
        "http://",
        "@*a*",
        "`a` ",
        "a]:",
        "<@U",
        "[a](b)",
        "|a|\n|-|\n\n",
        "_a *b ",
        "www.a`b`",
        "__a.",
        "2. a\n1. b\n",
    ];
    let mut shapes: Vec<_> = units.iter().map(|unit| fill(unit, 1) + "a").collect();
    shapes.extend([
        fill("*", 2) + "a" + &fill("*", 2),
        fill("![", 4) + "a" + &fill("](http://a.b)", 2),
        fill("![", 4) + "a" + &fill("](&#37;)", 2),
        fill(">", 2) + &fill("a\n", 2),
        fill("1. ", 2) + "a" + &fill("\n", 2),
        format!("|a|b|\n|-|-|\n|{}|c|\n{}", fill("x", 2), fill("|d|e|\n", 2)),
        format!("|{}|b|\n|-|-|\n{}", fill("x", 2), fill("|d|e|\n", 2)),
        format!("{}\n{}\n{}", fill("|a", 3), fill("|-", 3), fill("b\n", 3)),
        format!("[{}](http://a.b/{})", fill("a\n", 2), fill("x", 2)),
        format!("[{}](http://a.b/{})", fill("*a* `b` ", 2), fill("x", 2)),
        format!("*a **b [{}](http://a.b/{})***", fill("`b` ", 2), fill("x", 2)),
    ]);
    shapes
}

/// A megabyte takes well under a second, and would take minutes in quadratic time.
#[test]
fn time_and_size_are_linear() {
    let renderers = [
        Renderer::new(Dialect::TelegramHtml),
        Renderer::new(Dialect::Mattermost),
        Renderer::new(Dialect::Slack).tables(Tables::Bullets),
    ];
    for shape in shapes(1 << 20) {
        for renderer in &renderers {
            let started = Instant::now();
            let len = renderer.render(&shape).text.len();
            let (time, head) = (started.elapsed(), &shape[..20]);
            assert!(time < Duration::from_secs(10), "{head:?} took {time:?} in {renderer:?}");
            assert!((1..20 * shape.len()).contains(&len), "{head:?} gave {len} in {renderer:?}");
        }
    }
}

#[test]
fn any_text_gives_a_sound_message() {
    const PIECES: [&str; 37] = [
        "a",
        "é",
        "🎉",
        " ",
        "\n",
        "\n",
        "\n\n",
        "\t",
        "\r",
        "*",
        "**",
        "_",
        "~~",
        "`",
        "```",
        "> ",
        "- ",
        "1. ",
        "3. ",
        "# ",
        "|",
        "|-|",
        "[",
        "](",
        "http://a.b",
        ")",
        "<",
        "&",
        "$",
        "$$",
        "\\",
        "\\[",
        "\\]",
        "：",
        "@all",
        "%",
        "    ",
    ];
    for seed in common::seeds(20_000) {
        let mut random = fastrand::Rng::with_seed(seed);
        let source: String =
            (0..random.usize(1..24)).map(|_| random.choice(PIECES).unwrap()).collect();
        for dialect in dialects() {
            let rendered = Renderer::new(dialect).render(&source);
            let text = &rendered.text;
            assert_eq!(text.is_empty(), source.trim().is_empty(), "{dialect:?} {source:?}");
            assert!(!text.starts_with('\n') && text.trim_end() == text, "{dialect:?} {source:?}");
            assert!(!text.contains('ꙮ'), "{dialect:?} {source:?}");
            for entity in &rendered.entities {
                assert_ne!(covered(&rendered, entity), "", "{dialect:?} {source:?}");
            }
            if dialect == Dialect::Mattermost {
                assert!(
                    !crate::corpus::read(text)
                        .prose
                        .split(|c: char| !c.is_alphanumeric() && c != '@')
                        .any(|word| word == "@all"),
                    "{source:?}"
                );
            }
        }
    }
}
