//! Inputs that the fuzz targets share. Random bytes seldom spell Markdown, so text is made of
//! parts.

use arbitrary::{Arbitrary, Result, Unstructured};
use chatflume::{BreakPreference, ChunkMode, SplitOptions, Unit};

#[rustfmt::skip]
const PARTS: &[&str] = &[
    "\n", "\n\n", "\r\n", " ", "  ", "    ", "\t", "```", "~~~", "`", "*", "**", "_", "~~", "> ", "- ", "1. ", "7) ",
    "# ", "|", "|-|", "---", "=", "$$", "$", "\\[", "\\]", "\\", "[", "](u)", "](https://example.com)", "!", "<b>", "&amp;",
    "word", "a", ". ", "。", "é", "🚀", "\u{301}", "\u{200D}", "\u{a0}", "@everyone", "<!channel>", "@room",
    "<think>", "</think>", "[[reply_to:1]]", "[[audio_as_voice]]", "MEDIA:", "https://example.com/a.png", "NO_REPLY",
];

/// A soup of markers, directives and any characters.
#[derive(Clone, Debug)]
pub struct Text(pub String);

impl<'a> Arbitrary<'a> for Text {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let mut text = String::new();
        loop {
            match usize::from(input.arbitrary::<u8>()?) {
                0 => return Ok(Self(text)),
                part @ 1..224 => text.push_str(PARTS[part % PARTS.len()]),
                _ => text.push(input.arbitrary()?),
            }
        }
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Text {
    /// The text in deltas whose lengths in characters go round `widths`.
    pub fn deltas(&self, widths: [u8; 4]) -> Vec<String> {
        let mut chars = self.0.chars();
        let deltas = widths
            .into_iter()
            .cycle()
            .map(|width| chars.by_ref().take(usize::from(width % 16) + 1).collect());
        deltas.take_while(|delta: &String| !delta.is_empty()).collect()
    }
}

/// The limits of a message.
#[derive(Clone, Copy, Debug, Arbitrary)]
pub struct Limits {
    max: u8,
    lines: u8,
    unit: Unit,
    preference: BreakPreference,
    mode: ChunkMode,
}

impl Limits {
    /// The longest message.
    pub fn max(self) -> usize {
        usize::from(self.max) + 4
    }

    /// The options that they make.
    pub fn options(self) -> SplitOptions {
        let options = SplitOptions::new(self.max(), self.unit).unwrap();
        options.max_lines(usize::from(self.lines % 8)).preference(self.preference).mode(self.mode)
    }
}
