//! What becomes of an answer that changes after some of it was posted.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use crate::{ChunkMode, SplitOptions, Unit, split};

/// The text that was posted before the answer was replaced.
#[derive(Debug)]
pub(super) struct Posted {
    text: String,
    /// The new answer is known to agree with it this far.
    agreed: usize,
}

/// Where the new answer goes on from.
pub(super) struct Resume {
    /// The chat holds the answer up to this offset.
    pub offset: usize,
    /// The chat also holds these paragraphs of the old answer. With any, the answer was revised.
    pub stale: BTreeSet<String>,
}

impl Posted {
    /// The start of `text` that holds `ink` bytes of ink.
    pub fn new(text: &str, ink: usize) -> Self {
        let mut left = ink;
        let len = text
            .bytes()
            .take_while(|byte| {
                left.checked_sub(1).inspect(|_| left -= usize::from(is_ink(*byte))).is_some()
            })
            .count();
        Self { text: text[..text.floor_char_boundary(len)].into(), agreed: 0 }
    }

    /// The answer has been replaced once more.
    pub fn rewind(&mut self) {
        self.agreed = 0;
    }

    /// Returns `None` while `answer` only repeats what was posted and may go on.
    pub fn resume(
        &mut self,
        answer: &str,
        is_complete: bool,
        options: &SplitOptions,
    ) -> Option<Resume> {
        let (old, new) = (&self.text.as_bytes()[self.agreed..], &answer.as_bytes()[self.agreed..]);
        self.agreed += old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let offset = match self.agreed {
            agreed if agreed == self.text.len() => agreed,
            agreed if agreed == answer.len() && !is_complete => return None,
            agreed if agreed >= answer.trim_end().len() => answer.floor_char_boundary(agreed),
            // The paragraph in which they part is sent whole.
            agreed => memchr::memmem::rfind(&answer.as_bytes()[..agreed], b"\n\n").unwrap_or(0),
        };
        let paragraphs = split(&self.text[offset..], &options.clone().mode(ChunkMode::Newline));
        Some(Resume { offset, stale: paragraphs.into_iter().map(String::from).collect() })
    }
}

/// `text` less the paragraphs that `held` has too, if those are most of `held` and so no coincidence.
pub(super) fn without_held(text: &str, held: &str) -> Option<String> {
    let options = SplitOptions::new(usize::MAX, Unit::Bytes)
        .ok()
        .filter(|_| !held.is_empty())?
        .mode(ChunkMode::Newline);
    let mut old: BTreeSet<_> = split(held, &options).into_iter().collect();
    let (same, new): (Vec<_>, Vec<_>) =
        split(text, &options).into_iter().partition(|paragraph| old.remove(paragraph));
    (2 * same.iter().map(|paragraph| paragraph.len()).sum::<usize>() > held.len())
        .then(|| new.join("\n\n"))
}

fn is_ink(byte: u8) -> bool {
    byte > b' '
}

/// A position in a text that stays the same when its white space is rejoined differently.
pub(super) fn ink(text: &str) -> usize {
    text.as_bytes()
        .chunks(192)
        .map(|bytes| usize::from(bytes.iter().map(|&byte| u8::from(is_ink(byte))).sum::<u8>()))
        .sum()
}
