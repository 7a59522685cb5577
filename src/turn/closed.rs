//! The segments that can no longer change, and what a snapshot or a final says beyond them.
//!
//! Hosts differ in what they restate: the open segment, its whole message or the whole turn, with
//! its directives or without. So the visible texts are compared, and each reading is tried.

use alloc::string::String;
use alloc::vec::Vec;

use super::revision::paragraphs;
use crate::{ChunkMode, SplitOptions, Unit, split};

#[derive(Debug, Default)]
pub(super) struct Closed {
    text: String,
    /// Where the current assistant message starts, and the last segment.
    message: usize,
    last: usize,
    /// A tool has started since, so what comes next may well be a message of its own.
    pub tool_has_run: bool,
    /// The message has ended since.
    pub has_ended: bool,
}

impl Closed {
    pub fn push(&mut self, segment: &str) {
        if !segment.trim_start().is_empty() {
            (self.last, self.tool_has_run) = (self.text.len(), false);
            self.text.extend([segment.trim_end(), "\n\n"]);
        }
    }

    pub fn start_message(&mut self) {
        (self.message, self.has_ended) = (self.text.len(), false);
    }

    /// What `text` says that is not closed, and whether it changes what is, unless it is all new.
    /// `open` is the segment that it replaces.
    pub fn rest_of(&self, text: &str, open: &str, is_final: bool) -> Option<(String, bool)> {
        let is_blank = |text: &str| text.trim_start().is_empty();
        let restates_open = |text: &str| !is_blank(open) && strip_loosely(text, open).is_some();
        if restates_open(text) {
            return None;
        }
        let starts = if is_final { &[0, self.message, self.last][..] } else { &[self.message] };
        let rest = starts
            .iter()
            .map(|&start| self.text[start..].trim_end())
            .filter(|closed| !closed.is_empty())
            .find_map(|closed| {
                // `Surely` does not restate `Sure`, nor `1.5` a `1.`. Once a tool has run after the end
                // of a message, the next one may well start alike.
                let is_new = self.tool_has_run && self.has_ended;
                let parts_cleanly = |rest: &&str| {
                    is_blank(rest)
                        || restates_open(rest)
                        || rest.starts_with(['\r', '\n'])
                        || !is_new
                            && !closed.ends_with(char::is_alphanumeric)
                            && !rest.starts_with(char::is_numeric)
                };
                strip_loosely(text, closed).filter(parts_cleanly)
            });
        if let Some(rest) = rest {
            // One space parted it from the closed text. More are indentation.
            let rest = rest.strip_prefix(' ').filter(|rest| !rest.starts_with(' ')).unwrap_or(rest);
            return Some((rest.trim_start_matches(['\r', '\n']).into(), false));
        }
        self.new_paragraphs(text).map(|new| (new, true))
    }

    /// `text` less the paragraphs that the message has closed, if it is another version of that
    /// message.
    fn new_paragraphs(&self, text: &str) -> Option<String> {
        let closed = Some(&self.text[self.message..]).filter(|closed| !closed.is_empty())?;
        // Each call costs the length of what is closed, so a text that is too short to pay is spared.
        if self.tool_has_run && 2 * text.len() <= closed.len() {
            return None;
        }
        let options = SplitOptions::new(usize::MAX, Unit::Bytes).ok()?.mode(ChunkMode::Newline);
        let mut old = paragraphs(closed, &options);
        let (same, new): (Vec<_>, Vec<_>) =
            split(text, &options).into_iter().partition(|paragraph| old.remove(&**paragraph));
        let shared: usize = same.iter().map(|paragraph| paragraph.len()).sum();
        let is_version = if self.tool_has_run {
            2 * shared > closed.len()
        } else {
            shared > 0 || self.has_ended
        };
        is_version.then(|| new.join("\n\n"))
    }
}

/// What follows `prefix` in `text`, if they differ in white space at most.
pub(super) fn strip_loosely<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.strip_prefix(prefix).or_else(|| {
        let mut rest = text;
        for c in prefix.split_whitespace().flat_map(str::chars) {
            rest = rest.trim_start().strip_prefix(c)?;
        }
        Some(rest.strip_prefix(&prefix[prefix.trim_end().len()..]).unwrap_or(rest))
    })
}
