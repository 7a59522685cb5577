//! The text being written: its line prefixes, and the styles that are open in it.
//!
//! Line ends, spaces, prefixes and markers are all put off until something visible follows. So no
//! style is empty or has a space at its edge, and no message starts or ends with a blank line.

use std::string::String;
use std::vec::Vec;
use std::{iter, mem};

use super::syntax::{Family, Syntax};
use super::{Entity, EntityKind, Rendered, ZERO_WIDTH_SPACE, escape};
use crate::Unit;

/// What a quote or a list item puts before each of its lines.
pub(super) enum Prefix {
    Quote,
    /// An item's marker, which is still to be written.
    Marker(String),
    Indent(usize),
}

pub(super) struct Page {
    pub syntax: &'static Syntax,
    pub text: String,
    /// The marks that the next text is to have, the outermost first.
    pub wanted: Vec<EntityKind>,
    /// Those that the last text had, each with the index of its entity.
    open: Vec<(EntityKind, usize)>,
    entities: Vec<Entity>,
    /// An offset in bytes, and the same in UTF-16.
    counted: (usize, usize),
    prefixes: Vec<Prefix>,
    /// How many prefixes the last line shares with the next, and so with the blank lines between.
    shared: usize,
    line_ends: usize,
    pub spaces: String,
}

impl Page {
    pub fn new(syntax: &'static Syntax, capacity: usize) -> Self {
        Self {
            syntax,
            text: String::with_capacity(capacity),
            wanted: Vec::new(),
            open: Vec::new(),
            entities: Vec::new(),
            counted: (0, 0),
            prefixes: Vec::new(),
            shared: 0,
            line_ends: 1,
            spaces: String::new(),
        }
    }

    pub fn push_prefix(&mut self, prefix: Prefix) {
        self.prefixes.push(prefix);
    }

    pub fn pop_prefix(&mut self) {
        self.flush_marker();
        self.prefixes.pop();
        self.shared = self.shared.min(self.prefixes.len());
    }

    /// Writes the marker of an item that has no text of its own to start with.
    pub fn flush_marker(&mut self) {
        if self.prefixes.iter().any(|prefix| matches!(prefix, Prefix::Marker(_))) {
            self.start_line(true);
            self.text.truncate(self.text.trim_end_matches(' ').len());
            self.line_ends = 1;
        }
    }

    /// Puts at least `count` line ends before the next text.
    pub fn end_lines(&mut self, count: usize) {
        self.line_ends = self.line_ends.max(count);
        self.spaces.clear();
    }

    pub fn add_line_end(&mut self) {
        self.end_lines(self.line_ends + 1);
    }

    pub fn starts_line(&self) -> bool {
        self.line_ends > 0
    }

    /// Writes all that was put off, before a text that starts with `next`.
    pub fn ink(&mut self, next: char) {
        let ends_line = self.starts_line();
        // Most dialects end a style with its line.
        let stays = |((open, _), wanted): &(&(EntityKind, usize), &EntityKind)| {
            open == *wanted && (!ends_line || *open == EntityKind::Blockquote)
        };
        let kept = self.open.iter().zip(&self.wanted).take_while(stays).count();
        let (closes, opens) = (kept < self.open.len(), kept < self.wanted.len());
        let last = self.text.chars().next_back().filter(|_| !ends_line && self.spaces.is_empty());
        // Markers inside a word need a zero-width space: in CommonMark between them and any
        // punctuation that they enclose, and on Slack outside them.
        let family = self.syntax.family;
        let traps = |inner: char, outer: char| {
            family == Family::CommonMark && !inner.is_alphanumeric() && outer.is_alphanumeric()
        };
        self.separate(closes && last.is_some_and(|last| traps(last, next)));
        self.close(kept);
        if ends_line {
            self.start_line(true);
        }
        let touches = |last| closes && is_wordy(next) || opens && is_wordy(last);
        self.separate(family == Family::Slack && last.is_some_and(touches));
        if ends_line && family == Family::CommonMark {
            // Real spaces would be dropped, or start a code block.
            self.spaces = self.spaces.replace('\t', "    ").replace(' ', "\u{A0}");
        }
        self.text.push_str(&self.spaces);
        self.spaces.clear();
        for index in kept..self.wanted.len() {
            self.start(self.wanted[index].clone());
        }
        self.separate(opens && last.is_some_and(|last| traps(next, last)));
    }

    fn separate(&mut self, is_needed: bool) {
        self.text.extend(is_needed.then_some(ZERO_WIDTH_SPACE));
    }

    /// Ends the marks that are no longer wanted, before something that is not text.
    pub fn settle(&mut self) {
        self.close(self.open.iter().zip(&self.wanted).take_while(|(a, b)| a.0 == **b).count());
    }

    /// Writes the line ends that were put off, and the new line's prefix if it `has_prefix`.
    pub fn start_line(&mut self, has_prefix: bool) {
        let line_ends = mem::take(&mut self.line_ends);
        for index in 0..if self.text.is_empty() { 0 } else { line_ends } {
            if index > 0 {
                self.write_prefix(self.shared);
                // Discord shows a `>` that has no space after it.
                if self.syntax.family != Family::Discord || !self.text.ends_with("> ") {
                    self.text.truncate(self.text.trim_end_matches(' ').len());
                }
            }
            self.text.push('\n');
        }
        if has_prefix {
            self.write_prefix(self.prefixes.len());
        }
        self.shared = self.prefixes.len();
    }

    fn write_prefix(&mut self, depth: usize) {
        for prefix in &mut self.prefixes[..depth] {
            match prefix {
                Prefix::Quote => self.text.push_str(self.syntax.quote),
                Prefix::Indent(width) => self.text.extend(iter::repeat_n(' ', *width)),
                Prefix::Marker(marker) => {
                    self.text.push_str(marker);
                    *prefix = Prefix::Indent(marker.chars().count());
                }
            }
        }
    }

    /// Opens a mark at once.
    pub fn start(&mut self, kind: EntityKind) {
        self.open.push((kind.clone(), self.entities.len()));
        match (&kind, self.syntax.family) {
            (_, family) if family.has_entities() => {
                let offset = self.offset();
                self.entities.push(Entity { kind, offset, length: 0 });
            }
            (EntityKind::TextLink { url }, Family::Slack) => {
                self.text.push('<');
                escape::html(&mut self.text, url);
                self.text.push('|');
            }
            (EntityKind::TextLink { .. }, _) => {
                // That would be an image.
                if self.syntax.family == Family::CommonMark && self.text.ends_with('!') {
                    self.text.insert(self.text.len() - 1, '\\');
                }
                self.text.push('[');
            }
            _ => self.text.push_str(self.marker(&kind)),
        }
    }

    /// Ends all but the first `kept` marks.
    fn close(&mut self, kept: usize) {
        while self.open.len() > kept
            && let Some((kind, index)) = self.open.pop()
        {
            match (&kind, self.syntax.family) {
                (_, family) if family.has_entities() => {
                    self.entities[index].length = self.offset() - self.entities[index].offset;
                }
                (EntityKind::TextLink { .. }, Family::Slack) => self.text.push('>'),
                (EntityKind::TextLink { url }, _) => {
                    self.text.extend(["](", &url.replace('(', "%28").replace(')', "%29"), ")"]);
                }
                _ => self.text.push_str(self.marker(&kind)),
            }
        }
    }

    fn marker(&self, kind: &EntityKind) -> &'static str {
        let styles = [EntityKind::Bold, EntityKind::Italic, EntityKind::Strikethrough];
        styles.iter().position(|style| style == kind).map_or("", |index| self.syntax.styles[index])
    }

    /// The length so far, in UTF-16. Each byte is counted once.
    fn offset(&mut self) -> usize {
        let (bytes, units) = self.counted;
        self.counted = (self.text.len(), units + Unit::Utf16.count(&self.text[bytes..]));
        self.counted.1
    }

    pub fn finish(mut self) -> Rendered {
        self.close(0);
        // Code may end in white space, which platforms trim.
        let len = self.text.trim_end().len();
        if !self.entities.is_empty() {
            let end = self.offset() - Unit::Utf16.count(&self.text[len..]);
            self.entities.retain_mut(|entity| {
                entity.length = entity.length.min(end.saturating_sub(entity.offset));
                entity.length > 0
            });
        }
        self.text.truncate(len);
        Rendered { text: self.text, entities: self.entities, html: None }
    }
}

/// A letter, or a mark of a script that has no spaces.
fn is_wordy(c: char) -> bool {
    c.is_alphanumeric() || !c.is_ascii()
}
