//! What block streaming does when the open segment changes after some of it was posted.

use alloc::collections::BTreeSet;
use alloc::string::String;

use crate::{ChunkMode, SplitOptions, split};

/// The text that was posted before the answer was replaced.
#[derive(Debug)]
pub(super) struct Posted {
    text: String,
    /// How far it and the new answer are known to agree, but for white space: an offset in each.
    agreed: (usize, usize),
    /// The same, at the last paragraph break before that.
    paragraph: (usize, usize),
    /// The new answer has only white space from where they agree to here.
    blank_to: usize,
}

/// Where the new answer goes on from.
pub(super) struct Resume {
    /// The chat holds the answer up to this offset.
    pub offset: usize,
    /// The chat also holds these paragraphs of the old answer. With any, the answer was revised.
    pub old_paragraphs: BTreeSet<String>,
}

impl Posted {
    /// The start of `text` that holds `ink` bytes of ink.
    pub fn new(text: &str, ink: usize) -> Self {
        let len = inked(text, 0).take(ink).last().map_or(0, |(at, _)| at + 1);
        Self {
            text: text[..text.floor_char_boundary(len)].into(),
            agreed: (0, 0),
            paragraph: (0, 0),
            blank_to: 0,
        }
    }

    /// The answer has been replaced once more.
    pub fn rewind(&mut self) {
        (self.agreed, self.paragraph, self.blank_to) = Default::default();
    }

    /// Returns `None` while `answer` only repeats what was posted and may go on.
    pub fn resume(
        &mut self,
        answer: &str,
        is_complete: bool,
        options: &SplitOptions,
    ) -> Option<Resume> {
        let mut new = inked(answer, self.agreed.1.max(self.blank_to)).peekable();
        if new.peek().is_none() && !is_complete && self.agreed.0 < self.text.len() {
            self.blank_to = answer.len();
            return None;
        }
        let mut old = inked(&self.text, self.agreed.0);
        let (posted, offset) = loop {
            let (Some((old_at, old_byte)), new) = (old.next(), new.next()) else {
                break self.agreed;
            };
            let Some((new_at, new_byte)) = new else {
                if is_complete {
                    break self.agreed;
                }
                return None;
            };
            if memchr::memchr_iter(b'\n', &answer.as_bytes()[self.agreed.1..new_at]).count() > 1 {
                self.paragraph = self.agreed;
            }
            // The paragraph in which they part is sent whole.
            if old_byte != new_byte {
                break self.paragraph;
            }
            self.agreed = (old_at + 1, new_at + 1);
        };
        Some(Resume { offset, old_paragraphs: paragraphs(&self.text[posted..], options) })
    }
}

/// The messages that `text` makes with one paragraph to each.
pub(super) fn paragraphs(text: &str, options: &SplitOptions) -> BTreeSet<String> {
    let mut paragraphs = BTreeSet::new();
    paragraphs.extend(
        split(text, &options.clone().mode(ChunkMode::Newline)).into_iter().map(String::from),
    );
    paragraphs
}

fn is_ink(byte: u8) -> bool {
    byte > b' '
}

/// The bytes of ink from offset `from` on, with their offsets.
fn inked(text: &str, from: usize) -> impl Iterator<Item = (usize, u8)> {
    (from..).zip(text.as_bytes()[from..].iter().copied()).filter(|&(_, byte)| is_ink(byte))
}

/// A position in a text that stays the same when its white space is rejoined differently.
pub(super) fn ink(text: &str) -> usize {
    let mut ink = 0;
    // A sum that stays in a byte lets the loop use vector instructions.
    for bytes in text.as_bytes().chunks(192) {
        let mut sum = 0_u8;
        for &byte in bytes {
            sum += u8::from(is_ink(byte));
        }
        ink += usize::from(sum);
    }
    ink
}
