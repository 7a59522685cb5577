//! Tells whether the next character of a text would be code.

use smallvec::SmallVec;

use super::syntax::{find_backticks, line_ending, run};
use super::{Blocks, Kind, Known, Leaf, Source};

/// How far ahead the end of inline code is looked for, in bytes. It must also be on the same line.
const LOOK_AHEAD: usize = 1024;
/// How much of an unfinished line is read to tell its kind, in bytes.
const LINE_HEAD: usize = 127;

/// Follows a text that only grows. Each byte is read a bounded number of times, and only on demand.
#[derive(Clone, Debug, Default)]
pub(crate) struct CodeProbe {
    blocks: Blocks,
    /// Where the unfinished line starts, and how far it is known to have no ending.
    line: usize,
    searched: usize,
    /// No inline code is open at this offset.
    clear: usize,
}

impl CodeProbe {
    /// Whether a character appended to `text` would be code. `ahead` is that character and what
    /// follows.
    pub fn is_code(&mut self, text: &str, ahead: Source<'_>) -> Known<bool> {
        Ok(self.is_code_block(text, "") || self.in_span(text.as_bytes(), ahead)?)
    }

    /// Whether a character appended to `text` and `indent` would be in a code block.
    pub fn is_code_block(&mut self, text: &str, indent: &str) -> bool {
        matches!(self.next_kind(text, indent), Kind::FenceOpen | Kind::Code | Kind::IndentedCode)
    }

    /// Whether `text` leaves a fence open.
    pub fn in_fence(&mut self, text: &str) -> bool {
        self.read_lines(text.as_bytes());
        let mut blocks = self.blocks.clone();
        blocks.read(text.as_bytes(), self.line..text.len().min(self.line + LINE_HEAD));
        matches!(blocks.leaf, Leaf::Fenced(_))
    }

    fn next_kind(&mut self, text: &str, indent: &str) -> Kind {
        self.read_lines(text.as_bytes());
        let line = text.as_bytes()[self.line..].iter().chain(indent.as_bytes());
        let head: SmallVec<[u8; LINE_HEAD + 1]> =
            line.take(LINE_HEAD).chain(b"x").copied().collect();
        let mut blocks = self.blocks.clone();
        blocks.move_to(0..0);
        blocks.read(&head, 0..head.len()).kind
    }

    fn read_lines(&mut self, text: &[u8]) {
        while let Some(ending) = line_ending(text, self.searched) {
            self.blocks.read(text, self.line..ending.start);
            (self.line, self.searched) = (ending.end, ending.end);
        }
        self.searched = text.len();
        self.clear = self.clear.max(self.line);
    }

    fn in_span(&mut self, text: &[u8], ahead: Source<'_>) -> Known<bool> {
        while let Some(offset) =
            text.get(self.clear..).and_then(|rest| memchr::memchr2(b'`', b'\\', rest))
        {
            let at = self.clear + offset;
            if text[at] == b'\\' {
                self.clear = at + 2;
                continue;
            }
            let opener = at..at + run(&text[at..], b'`');
            let reach = opener.end.saturating_add(LOOK_AHEAD);
            self.clear = at;
            match find_backticks(text, opener.end..reach, opener.len()) {
                Ok(closer) => self.clear = closer.end,
                Err(_)
                    if reach > text.len()
                        && closes_ahead(ahead, reach - text.len(), opener.len())? =>
                {
                    return Ok(true);
                }
                Err(_) => self.clear = opener.end,
            }
        }
        self.clear = self.clear.max(text.len());
        Ok(false)
    }
}

fn closes_ahead(ahead: Source<'_>, reach: usize, len: usize) -> Known<bool> {
    let text = ahead.bytes();
    let limit = line_ending(&text[..reach.min(text.len())], 0).map_or(reach, |ending| ending.start);
    match find_backticks(text, 0..limit, len) {
        Ok(closer) if closer.end < text.len() => Ok(true),
        Err(searched) if searched < text.len() => Ok(false),
        found => ahead.if_complete(0, found.is_ok()),
    }
}
