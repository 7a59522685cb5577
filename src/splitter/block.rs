//! A message's worth of text that remembers how it was cut.

use alloc::boxed::Box;
use alloc::string::String;

use super::SplitOptions;
use super::cutter::Piece;
use super::opening::Opening;
use crate::markdown::{self, Blocks, Kind};

/// A well-formed Markdown message.
///
/// It also remembers what stood before it in the source and what was added to repair the cuts, so
/// that a [`Coalescer`](crate::Coalescer) can undo a cut exactly. Any string converts into one.
#[derive(Clone, Debug)]
pub struct Block {
    /// The source between the block before and this one, unless they come from different texts.
    gap: Option<String>,
    /// A flush came before it, so the gap was made up.
    after_flush: bool,
    /// The source, and then `closing` bytes that close what the cut left open.
    closed: String,
    closing: usize,
    /// For a block that starts inside something: how it is reopened, and the result.
    reopened: Option<(Box<Opening>, String)>,
}

impl Block {
    /// `earlier_gap` is the gap before `text`, if the piece is its first and that is not the start
    /// of all.
    pub(crate) fn new(text: &str, piece: Piece, earlier_gap: &str, after_flush: bool) -> Self {
        let has_gap = piece.gap.start > 0 || !earlier_gap.is_empty();
        let gap = has_gap.then(|| [earlier_gap, &text[piece.gap]].concat());

        let close = || [&text[piece.source.clone()], &piece.closing].concat();
        let (closed, reopened) = match (piece.opening, piece.repaired) {
            (Some(opening), Some(message)) => (close(), Some((opening, message))),
            (_, repaired) => (repaired.unwrap_or_else(close), None),
        };
        Self { gap, after_flush, closed, closing: piece.closing.len(), reopened }
    }

    /// The message.
    pub fn text(&self) -> &str {
        self.reopened.as_ref().map_or(&self.closed, |reopened| &reopened.1)
    }

    /// The source that it covers: what was left out before it, and its own part without repairs.
    pub(crate) fn source(&self) -> [&str; 2] {
        [self.gap.as_deref().unwrap_or("\n\n"), &self.closed[..self.closed.len() - self.closing]]
    }

    /// This block and the next as one, if they fit in a message and read the same there.
    pub(crate) fn joined(&self, next: &Self, options: &SplitOptions) -> Option<Self> {
        let joiner = options.preference.joiner();
        let is_seam = next.after_flush || next.gap.is_none();
        let parts = match &next.gap {
            _ if is_seam && joiner != "\n\n" && is_prose_seam(self.text(), next) => {
                [&self.closed, joiner, &next.closed]
            }
            Some(gap) => [self.source()[1], gap, &next.closed],
            None => [&self.closed, "\n\n", next.text()],
        };
        let closed = parts.concat();
        let reopened = match &self.reopened {
            Some((opening, _)) => Some((opening.clone(), opening.apply(&closed).ok()?)),
            None => None,
        };
        let joined = Self {
            gap: self.gap.clone(),
            after_flush: self.after_flush,
            closed,
            closing: next.closing,
            reopened,
        };
        options.fits(joined.text()).then_some(joined)
    }
}

/// Whether `before` ends, and `after` starts, with a plain paragraph, so that any joiner is safe.
fn is_prose_seam(before: &str, after: &Block) -> bool {
    let is_plain = |text: &str, lines: usize| {
        let mut blocks = Blocks::default();
        let last = markdown::lines(text.as_bytes(), 0)
            .take(lines)
            .map(|line| blocks.read(text.as_bytes(), line).kind)
            .last();
        matches!(last, Some(Kind::Text | Kind::MoreText)) && blocks.containers.is_empty()
    };
    let paragraph = after.text().split("\n\n").next().unwrap_or("");
    after.reopened.is_none()
        && is_plain(before, usize::MAX)
        && is_plain(paragraph, 1)
        && is_plain(paragraph, 2)
}

impl From<String> for Block {
    fn from(text: String) -> Self {
        Self { gap: None, after_flush: false, closed: text, closing: 0, reopened: None }
    }
}

impl From<&str> for Block {
    fn from(text: &str) -> Self {
        String::from(text).into()
    }
}

impl From<Block> for String {
    fn from(block: Block) -> Self {
        block.reopened.map_or(block.closed, |reopened| reopened.1)
    }
}
