//! The incremental Markdown scanner: the only code that knows what a fence is.
//!
//! It follows CommonMark with GitHub's tables and strikethrough, adds TeX maths, and reads raw HTML
//! as text. It finds where things begin and end, and builds no tree.
//!
//! Nothing is scanned until somebody asks. Each question about a text that is still arriving gets
//! either the answer that every continuation of that text would give, or a [`Wait`]. That one rule
//! is why cuts never depend on how the deltas fell.

mod blocks;
mod code;
mod inline;
mod scanner;
mod sentence;
mod syntax;

pub(crate) use blocks::{Blocks, Container, Kind, Leaf, Maths, Shape};
pub(crate) use code::CodeProbe;
pub(crate) use inline::{Inline, REACH, Span, SpanKind};
pub(crate) use scanner::{Line, Scanner, shows_its_kind};
pub(crate) use sentence::{ends_sentence, ends_unspaced_sentence};
pub(crate) use syntax::{Cursor, has_fence_marker, is_markup, lines};

/// The text so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Source<'a> {
    pub text: &'a str,
    /// No more will be appended.
    pub complete: bool,
}

/// The answer depends on text that has not arrived.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wait {
    /// Ask again when the text is this long, in bytes.
    pub len: usize,
    /// Or at this, if that is sooner.
    pub or: Option<Ending>,
}

/// The end of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ending {
    /// Of one that may be blank.
    Blank,
    Any,
}

impl Wait {
    /// Whether it is time to ask again once `delta` follows `text`.
    #[inline]
    pub fn is_over(self, text: &str, delta: &str) -> bool {
        text.len() + delta.len() >= self.len
            || self.or.is_some_and(|ending| {
                delta.bytes().any(|byte| byte == b'\n') && ending.is_in(text, delta)
            })
    }
}

impl Ending {
    fn is_in(self, text: &str, delta: &str) -> bool {
        self == Self::Any
            || pairs(text, delta)
                .any(|(before, byte)| byte == b'\n' && (before <= b' ' || before == b'>'))
    }
}

/// Each byte of `delta` with the one before it, when it follows `text`.
pub(crate) fn pairs(text: &str, delta: &str) -> impl Iterator<Item = (u8, u8)> {
    core::iter::once(text.bytes().next_back().unwrap_or(0)).chain(delta.bytes()).zip(delta.bytes())
}

/// An answer that no later text can change.
pub(crate) type Known<T> = Result<T, Wait>;

impl<'a> Source<'a> {
    pub fn bytes(self) -> &'a [u8] {
        self.text.as_bytes()
    }

    /// Waits for the text that decides a question about offset `about`.
    ///
    /// The longer a question has been open, the less often it is asked again. A question that costs
    /// its own length to ask thus costs linear time in all, however small the deltas are.
    pub fn wait(self, about: usize) -> Wait {
        let len = self.text.len();
        Wait { len: len + 1 + len.saturating_sub(about) / 16, or: None }
    }

    /// Gives `answer` if the text is complete, and waits if it is not.
    pub fn if_complete<T>(self, about: usize, answer: T) -> Known<T> {
        if self.complete { Ok(answer) } else { Err(self.wait(about)) }
    }

    /// The offset of the first character from `from` on that is not `skipped`, or the text's end.
    pub fn skip(self, from: usize, skipped: impl Fn(char) -> bool) -> Known<usize> {
        match self.text[from..].find(|c| !skipped(c)) {
            Some(offset) => Ok(from + offset),
            None => self.if_complete(from, self.text.len()),
        }
    }
}

/// What must follow `text` so that the next run of text starts a paragraph, or a line of open code.
pub(crate) fn separator(text: &str, in_fence: bool) -> &'static str {
    let present = text.bytes().rev().take(2).take_while(|&byte| byte == b'\n').count();
    if text.is_empty() { "" } else { &"\n\n"[(present + usize::from(in_fence)).min(2)..] }
}

/// Whether `text` ends in the middle of a word, a span, a table or display maths.
pub(crate) fn is_unfinished(text: &str) -> bool {
    let near = text.ceil_char_boundary(text.len().saturating_sub(REACH));
    let paragraph = text[near..].rsplit("\n\n").next().unwrap_or("");
    let (mut blocks, mut inline) = (Blocks::default(), Inline::new(0));
    lines(paragraph.as_bytes(), 0).for_each(|line| _ = blocks.read(paragraph.as_bytes(), line));
    // The space decides a marker at the very end.
    let padded = [
        paragraph.get(blocks.leaf_start..).filter(|_| blocks.leaf == Leaf::Paragraph).unwrap_or(""),
        " ",
    ]
    .concat();
    inline.read(Source { text: &padded, complete: false });
    let is_row =
        paragraph.lines().next_back().is_some_and(|line| line.trim_start().starts_with('|'));
    text.ends_with(char::is_alphanumeric)
        || is_row
        || blocks.leaf == Leaf::Table
        || inline.settled() < padded.len()
}
