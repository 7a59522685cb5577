//! What the model has written in this turn, and how a snapshot or a final compares with it.
//!
//! The text falls into segments, each of which becomes messages of its own. A segment is closed by a
//! tool call, or by the first text of the next assistant message. Only the open one can be revised.

use alloc::string::String;

use super::revision::without_held;
use crate::directives::{Directives, Found, Tags};
use crate::markdown::Source;

/// The most text that one turn takes, in bytes.
pub const MAX_REPLY_BYTES: usize = 16 << 20;

#[derive(Debug, Default)]
pub(super) struct Transcript {
    raw: String,
    /// Where the current message, the last closed segment and the open one start.
    message: usize,
    previous: usize,
    segment: usize,
    /// How far the directives have read.
    read: usize,
    /// The open segment has a text end in it, where a host may or may not put white space.
    has_seam: bool,
    directives: Directives,
    pub refused_bytes: u64,
}

/// What a snapshot or a final means for the open segment.
pub(super) enum Change<'a> {
    Append(&'a str),
    Replace(&'a str),
    /// It also changes what is closed. This is what the chat lacks of it.
    Revise(String),
}

impl Transcript {
    /// The length of all the raw text.
    #[inline]
    pub fn len(&self) -> usize {
        self.raw.len()
    }

    pub fn unread(&self) -> &str {
        &self.raw[self.read..]
    }

    /// The visible text of the open segment, as far as it has been read.
    pub fn text(&self) -> &str {
        self.directives.text()
    }

    pub fn tags(&self) -> &Tags {
        &self.directives.tags
    }

    /// Whether `delta`, which has a colon, could hold the end of `MEDIA:`.
    pub fn could_name_media(&self, delta: &str) -> bool {
        let before = self.raw.bytes().next_back().or(Some(0)).into_iter().chain(delta.bytes());
        before.zip(delta.bytes()).any(|pair| matches!(pair, (b'A' | b'a', b':')))
    }

    /// Appends text that is known to be within the limit.
    #[inline]
    pub fn push_unchecked(&mut self, text: &str) {
        self.raw.push_str(text);
    }

    pub fn push(&mut self, text: &str) {
        let room = if self.refused_bytes > 0 { 0 } else { MAX_REPLY_BYTES - self.raw.len() };
        let (taken, refused) = text.split_at(text.floor_char_boundary(room));
        self.raw.push_str(taken);
        self.refused_bytes = self.refused_bytes.saturating_add(refused.len() as u64);
    }

    /// Reads on to the next thing found. Unless the text is `complete`, what could still become a directive stays unread.
    pub fn read(&mut self, complete: bool) -> Option<Found<'_>> {
        let mut input = Source { text: &self.raw[self.read..], complete };
        let found = self.directives.read(&mut input);
        self.read = self.raw.len() - input.text.len();
        found
    }

    /// Drops the start of a tag in which the model was cut off.
    pub fn drop_broken_tag(&mut self) {
        let tail = self.unread();
        if tail.len() >= 3
            && !tail.contains(' ')
            && ["[[", "<", "NO_"].iter().any(|start| tail.starts_with(start))
        {
            self.read = self.raw.len();
        }
    }

    /// Whether the segment could end here and nothing be cut in two.
    pub fn is_at_rest(&mut self) -> bool {
        self.unread().trim_start().is_empty() && !self.directives.in_fence()
    }

    pub fn end_run(&mut self) {
        self.directives.end_run();
        self.has_seam = true;
    }

    pub fn close_segment(&mut self) {
        if !self.raw[self.segment..].trim_start().is_empty() {
            self.previous = self.segment;
        }
        (self.segment, self.read, self.has_seam) = (self.raw.len(), self.raw.len(), false);
        self.hide_segment();
    }

    /// Takes away the visible text of the open segment. A final still compares with what was written.
    pub fn hide_segment(&mut self) {
        self.directives = Directives::continuing(self.directives.tags.clone());
    }

    /// The open segment, which must be empty, starts a new assistant message.
    pub fn start_message(&mut self) {
        (self.message, self.directives) = (self.segment, Directives::default());
    }

    /// Empties the open segment. With `keeps_tags`, what its tags have asked for still holds.
    pub fn restart(&mut self, keeps_tags: bool) {
        self.raw.truncate(self.segment);
        (self.read, self.has_seam, self.refused_bytes) = (self.segment, false, 0);
        self.directives = Directives::continuing(if keeps_tags {
            self.directives.tags.requests()
        } else {
            Tags::default()
        });
    }

    /// Compares `text` with the message that it restates.
    ///
    /// Hosts differ in whether that takes in the segments before the open one, so both readings are
    /// tried. A final may also be the last closed segment, or the whole turn.
    pub fn compare<'a>(&self, text: &'a str, is_final: bool) -> Change<'a> {
        let open = &self.raw[self.segment..];
        let extends = |text: &'a str| match text.strip_prefix(open) {
            None if self.has_seam => strip_loosely(text, open),
            None => (text.trim() == open.trim()).then_some(""),
            tail => tail,
        };
        let is_blank = open.trim_start().is_empty();
        if !is_blank && let Some(tail) = extends(text) {
            return Change::Append(tail);
        }
        let starts = if is_final { &[0, self.message, self.previous][..] } else { &[self.message] };
        let mut closed = starts
            .iter()
            .map(|&start| &self.raw[start..self.segment])
            .filter(|closed| !closed.trim_start().is_empty());
        match closed.find_map(|closed| strip_loosely(text, closed)) {
            Some(rest) => match strip_loosely(rest, open) {
                Some(tail) => Change::Append(if is_blank { without_gap(tail) } else { tail }),
                None => Change::Replace(without_gap(rest)),
            },
            None => without_held(text, &self.raw[self.message..self.segment])
                .map_or(Change::Replace(text), Change::Revise),
        }
    }
}

/// `text` without the space that parted it from a closed segment. More than one is indentation.
fn without_gap(text: &str) -> &str {
    text.strip_prefix(' ').filter(|rest| !rest.starts_with(' ')).unwrap_or(text)
}

/// What follows `prefix` in `text`, if they differ in white space at most.
fn strip_loosely<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.strip_prefix(prefix).or_else(|| {
        let mut rest = text;
        for word in prefix.split_whitespace().flat_map(str::chars) {
            rest = rest.trim_start().strip_prefix(word)?;
        }
        Some(rest.strip_prefix(&prefix[prefix.trim_end().len()..]).unwrap_or(rest))
    })
}
