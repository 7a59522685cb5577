//! What the model has written in this turn, and how a snapshot or a final compares with it.
//!
//! The text falls into segments, each of which becomes messages of its own. A segment is closed by
//! a tool call, an attachment, or the first text of the next assistant message. Only the open one
//! can be revised.

use alloc::string::String;

use super::closed::{Closed, strip_loosely};
use crate::directives::{Directives, Found, Tags};
use crate::markdown::{Source, Wait, contains, pairs};
use crate::media::{extension, is_anchored};

/// The most text that one turn takes, in bytes.
pub const MAX_REPLY_BYTES: usize = 16 << 20;

#[derive(Debug, Default)]
pub(super) struct Transcript {
    /// The open segment as the model wrote it is the first `shared` bytes of its visible text, and
    /// then `raw`. So a text without directives is kept once. The directives have `read` this much
    /// of `raw`.
    shared: usize,
    raw: String,
    read: usize,
    /// How much they held back when they last read.
    held: usize,
    directives: Directives,
    /// The tags as they stood when it began.
    first_tags: Tags,
    /// It has a text end in it, where a host may or may not put white space.
    has_seam: bool,
    pub closed: Closed,
    /// The raw length of the closed segments.
    spent: usize,
    /// How much came past the limit, in the open segment and in the closed ones.
    refused: u64,
    refused_before: u64,
}

impl Transcript {
    /// How many more bytes it takes.
    pub fn room(&self) -> usize {
        let len = self.spent + self.shared + self.raw.len();
        if self.refused_bytes() > 0 { 0 } else { MAX_REPLY_BYTES - len }
    }

    pub fn refused_bytes(&self) -> u64 {
        self.refused.saturating_add(self.refused_before)
    }

    /// The length that the `wait` of [`push_quietly`](Self::push_quietly) is about.
    pub fn raw_len(&self) -> usize {
        self.raw.len()
    }

    pub fn unread(&self) -> &str {
        &self.raw[self.read..]
    }

    /// Whether what was last held back may be a `MEDIA:` line, which the next line end completes.
    pub fn holds_a_line(&self) -> bool {
        self.held > "MEDIA".len()
    }

    /// The visible text of the open segment, as far as it has been read.
    pub fn text(&self) -> &str {
        self.directives.text()
    }

    pub fn tags(&self) -> &Tags {
        &self.directives.tags
    }

    /// Appends `delta` if that does not end `wait`, and could not hold the end of `MEDIA:`.
    /// Without `watches_media`, only the wait counts.
    #[inline(always)]
    pub fn push_quietly(&mut self, delta: &str, wait: Wait, watches_media: bool) -> bool {
        let ends_marker = || contains(delta, b':') && self.could_end_marker(delta);
        let is_quiet = !(wait.is_over(&self.raw, delta) || watches_media && ends_marker());
        if is_quiet {
            self.raw.push_str(delta);
        }
        is_quiet
    }

    #[inline(never)]
    fn could_end_marker(&self, delta: &str) -> bool {
        pairs(&self.raw, delta).any(|pair| matches!(pair, (b'A' | b'a', b':')))
    }

    pub fn push(&mut self, text: &str) {
        let (taken, refused) = text.split_at(text.floor_char_boundary(self.room()));
        // Doubling from nothing would take eight allocations to get this far.
        self.raw.reserve(1024_usize.saturating_sub(self.raw.len()));
        self.raw.push_str(taken);
        self.refused = self.refused.saturating_add(refused.len() as u64);
    }

    /// Reads on to the next thing found. Unless the text is `complete`, what could still become a
    /// directive stays unread.
    pub fn read(&mut self, complete: bool) -> Option<Found<'_>> {
        let mut input = Source { text: &self.raw[self.read..], complete };
        let found = self.directives.read(&mut input);
        (self.read, self.held) = (self.raw.len() - input.text.len(), input.text.len());
        found
    }

    /// Lets go of the raw text that has been read, if the visible text is the same.
    pub fn share(&mut self) {
        if self.directives.is_verbatim(self.shared + self.read) {
            self.raw.drain(..self.read);
            self.shared += core::mem::take(&mut self.read);
        }
    }

    /// The visible text is about to be taken away.
    fn unshare(&mut self) {
        self.raw.insert_str(0, &self.directives.text()[..self.shared]);
        self.read += core::mem::take(&mut self.shared);
    }

    /// Whether what is unread is plainly the start of a directive, and not a word that might have
    /// become one.
    pub fn ends_in_broken_tag(&self) -> bool {
        let tail = self.unread().trim_start();
        let is_tag = (tail.starts_with("[[") || tail.starts_with('<'))
            && !tail.contains("]]")
            && !tail.contains('>');
        tail.len() >= 3 && (is_tag || "NO_REPLY".starts_with(tail) || "MEDIA:".starts_with(tail))
    }

    /// Drops the start of a directive in which the model was cut off. If that is the last word of a
    /// `MEDIA:` line, it may be half of a name, and is returned.
    pub fn drop_broken_tag(&mut self) -> Option<String> {
        let unread = self.unread();
        if let Some((marker, names)) = unread.split_once(':')
            && marker.trim_start().eq_ignore_ascii_case("MEDIA")
            && !names.ends_with(char::is_whitespace)
        {
            // `Media: radio` is prose.
            let word = names
                .split_whitespace()
                .next_back()
                .filter(|word| marker.ends_with("MEDIA") || is_anchored(word));
            if let Some(word) =
                word.filter(|word| extension(word).is_none_or(|_| word.contains(['?', '#'])))
            {
                return Some(self.raw.split_off(self.raw.len() - word.len()));
            }
        }
        if self.ends_in_broken_tag() {
            self.read = self.raw.len();
        }
        None
    }

    /// Whether the segment could end here and nothing be cut in two.
    pub fn is_at_rest(&mut self) -> bool {
        self.unread().trim_start().is_empty() && self.directives.is_at_rest()
    }

    /// Ends a run of text. Unless it `parts` the runs in any case, the next one may go on with its
    /// sentence.
    pub fn end_run(&mut self, parts: bool) {
        self.directives.end_run(parts);
        self.has_seam = true;
    }

    pub fn close_segment(&mut self) {
        self.spent += self.shared + self.raw.len();
        (self.refused_before, self.refused) = (self.refused_bytes(), 0);
        (self.shared, self.raw) = Default::default();
        self.hide_segment();
        (self.read, self.has_seam, self.first_tags) = (0, false, self.tags().clone());
    }

    /// Takes away the visible text of the open segment. A final that repeats it does not bring it
    /// back.
    pub fn hide_segment(&mut self) {
        self.unshare();
        self.closed.push(self.directives.text());
        self.directives = Directives::continuing(self.tags().clone());
    }

    /// The open segment, which must be empty, starts a new assistant message.
    pub fn start_message(&mut self) {
        self.closed.start_message();
        (self.directives, self.first_tags) = Default::default();
    }

    /// What `text` adds to the open segment, if it restates that and changes nothing.
    pub fn tail_of<'a>(&self, text: &'a str) -> Option<&'a str> {
        let shared = &self.text()[..self.shared];
        // With nothing to go by, it might be restating what is closed.
        if shared.trim_start().is_empty() && self.raw.trim_start().is_empty() && self.spent > 0 {
            return None;
        }
        text.strip_prefix(shared).and_then(|rest| rest.strip_prefix(&self.raw)).or_else(|| {
            let written = [shared, &self.raw].concat();
            if self.has_seam {
                strip_loosely(text, &written)
            } else {
                (text.trim() == written.trim()).then_some("")
            }
        })
    }

    /// Makes `text` the open segment, unread, and returns the visible text that it replaces.
    pub fn replace(&mut self, text: &str, is_final: bool) -> String {
        // A final is often the host's cleaned copy, which takes back no tag by lacking it.
        let requests = if is_final { self.tags() } else { &self.first_tags };
        let tags = requests.restated_by(text, &self.first_tags, is_final);
        let old = core::mem::replace(&mut self.directives, Directives::continuing(tags));
        self.raw.clear();
        (self.shared, self.read, self.has_seam, self.refused) = (0, 0, false, 0);
        self.push(text);
        old.into_text()
    }

    /// Takes what the closed segments hold out of a text that has replaced `old` and been read.
    /// Returns whether it has changed them.
    pub fn drop_closed(&mut self, old: &str, is_final: bool) -> bool {
        let Some((rest, is_revision)) = self.closed.rest_of(self.text(), old, is_final) else {
            return false;
        };
        self.unshare();
        self.directives.set_text(rest);
        is_revision
    }
}
