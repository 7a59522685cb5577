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
mod skim;
mod syntax;
mod wait;

pub(crate) use blocks::{Blocks, Container, Kind, Leaf, Maths, Shape};
pub(crate) use code::CodeProbe;
pub(crate) use inline::{Inline, REACH, Span, SpanKind};
pub(crate) use scanner::{Line, Scanner, shows_its_kind};
pub(crate) use sentence::{ends_sentence, ends_unspaced_sentence};
pub(crate) use skim::markers;
pub(crate) use syntax::{Cursor, is_markup, lines};
pub(crate) use wait::{Ending, Wait, contains, pairs};

/// The text so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Source<'a> {
    pub text: &'a str,
    /// No more will be appended.
    pub complete: bool,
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
        Wait::until(len + 1 + len.saturating_sub(about) / 16)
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

/// The last line of `text` that is not blank.
pub(crate) fn last_line(text: &str) -> Option<Line> {
    let (source, mut scanner) = (Source { text, complete: true }, Scanner::default());
    scanner.line(source, 0).ok()??;
    let mut last = || scanner.line_before(source, text.trim_end().len());
    // A first try may pass over too much.
    let index = last().or_else(|_| last()).ok()?;
    Some(scanner.known(index))
}

/// Whether `text` ends in the middle of a word, a span, a table or display maths.
pub(crate) fn is_unfinished(text: &str) -> bool {
    let near = text.ceil_char_boundary(text.len().saturating_sub(REACH));
    let block = text[near..].rsplit("\n\n").next().unwrap_or("");
    let Some(line) = last_line(block) else { return false };
    text.ends_with(char::is_alphanumeric)
        || block[line.shape.content..].starts_with('|')
        || match line.shape.kind {
            Kind::Delimiter | Kind::Row => true,
            Kind::Text | Kind::MoreText => {
                Inline::at_end(block, line.leaf_start, true).settled() <= block.len()
            }
            _ => false,
        }
}
