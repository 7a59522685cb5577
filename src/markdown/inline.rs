//! The spans of one paragraph: emphasis, links, inline code and maths.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use smallvec::SmallVec;
use unicode_segmentation::UnicodeSegmentation;

use super::syntax::{find_backticks, link_target, run};
use super::{Known, Source};

/// The longest span, in bytes. A marker that is not closed within this reach is plain text.
pub(crate) const REACH: usize = 16 * 1024;
/// The same for a lone `$`, or a lone `*` in a word, which are more often a price or a product.
const SHORT_REACH: usize = 256;
/// How many markers can be open at once. One more makes the oldest plain text. So is a longer run.
const MAX_OPEN: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpanKind {
    Emphasis,
    Code,
    Link,
    Image,
    Maths,
}

/// A span, from its opening marker to its closing one. A link's closer holds its target.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub kind: SpanKind,
    pub opener: Range<usize>,
    pub closer: Range<usize>,
    /// How many places later the span that holds it comes.
    parent: Option<usize>,
}

/// A marker that may yet be closed.
#[derive(Clone, Debug)]
struct Opener {
    /// The marker's first byte, or for TeX's `\(` and `\[` the backslash.
    byte: u8,
    marker: Range<usize>,
    /// The length of the whole run if it could also have closed a span, for CommonMark's rule of
    /// three.
    run: usize,
    two_sided: bool,
}

impl Opener {
    fn reaches(&self, offset: usize) -> bool {
        let is_doubtful = self.run == 1 && (self.byte == b'$' || self.two_sided);
        let reach = if is_doubtful { SHORT_REACH } else { REACH };
        offset - self.marker.start <= reach
    }
}

/// Reads a paragraph once, from left to right, in linear time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inline {
    /// Where the paragraph starts.
    pub start: usize,
    next: usize,
    open: Vec<Opener>,
    /// In the order in which they close.
    spans: Vec<Span>,
    /// The spans that no other holds so far.
    outermost: Vec<usize>,
    /// For each length of backtick run, how far a search for one has come in vain.
    searched: BTreeMap<usize, usize>,
}

impl Inline {
    pub fn new(start: usize) -> Self {
        Self { start, next: start, ..Self::default() }
    }

    /// Reads the paragraph from `start` to the end of `text`, which may go on. With `is_spaced`, a
    /// space follows, which decides a marker at the very end.
    pub fn at_end(text: &str, start: usize, is_spaced: bool) -> Self {
        let (mut inline, padded) =
            (Self::new(start), [text, if is_spaced { " " } else { "" }].concat());
        inline.read(Source { text: &padded, complete: false });
        inline
    }

    /// No later text can put a span around an offset up to this one.
    pub fn settled(&self) -> usize {
        let live = self.open.iter().find(|opener| opener.reaches(self.next));
        live.map_or(self.next, |opener| opener.marker.start)
    }

    /// The spans that a cut at `offset` would go through, innermost first.
    pub fn around(&self, offset: usize) -> SmallVec<[&Span; 4]> {
        let first = Some(self.first_past(offset)).filter(|&index| index < self.spans.len());
        let chain = core::iter::successors(first, |&index| Some(index + self.spans[index].parent?));
        chain.map(|index| &self.spans[index]).filter(|span| span.opener.start < offset).collect()
    }

    fn first_past(&self, offset: usize) -> usize {
        self.spans.partition_point(|span| span.closer.end <= offset)
    }

    /// Notes that no cut before `offset` will be asked about.
    pub fn forget_before(&mut self, offset: usize) {
        let count = self.first_past(offset);
        if count > self.spans.len() / 2 {
            self.spans.drain(..count);
            self.outermost =
                self.outermost.iter().filter_map(|index| index.checked_sub(count)).collect();
        }
    }

    pub fn closes_at(&self, offset: usize) -> bool {
        self.spans.binary_search_by_key(&offset, |span| span.closer.end).is_ok()
    }

    /// How much of `text`, which has been read and will go on, can be shown, and the markers that
    /// close it. A link that began within `patience` bytes of the end is held back until it is
    /// whole.
    pub fn unfinished(&self, text: &str, patience: usize) -> (usize, String) {
        let (mut end, mut closers) = (self.next.min(text.len()), String::new());
        // Reading stops at backticks that nothing has closed yet.
        let ticks = run(&text.as_bytes()[end..], b'`');
        let code = text[end + ticks..].trim_end_matches(['`', ' ']);
        let link = self
            .open
            .iter()
            .find(|opener| opener.byte == b'[' && text.len() - opener.marker.start < patience);
        if let Some(link) = link {
            end = link.marker.start;
        } else if ticks > 0 && !code.is_empty() {
            closers.push_str(&text[end..end + ticks]);
            end += ticks + code.len();
        }
        for opener in
            self.open.iter().rev().filter(|opener| matches!(opener.byte, b'*' | b'_' | b'~'))
        {
            if opener.marker.end >= text[..end].trim_end().len() {
                end = end.min(opener.marker.start);
            // A lone star inside a word is more often a product than the start of emphasis.
            } else if !opener.two_sided || opener.marker.len() > 1 {
                closers.push_str(&text[opener.marker.clone()]);
            }
        }
        (end, closers)
    }

    /// Reads on as far as it can. `paragraph` is the text up to the paragraph's end so far.
    pub fn read(&mut self, paragraph: Source<'_>) {
        let text = paragraph.bytes();
        while let Some(rest) = text.get(self.next..) {
            let plain = rest.iter().position(|byte| {
                matches!(byte, b'\\' | b'`' | b'*' | b'_' | b'~' | b'[' | b']' | b'$')
            });
            self.next += plain.unwrap_or(rest.len());
            if plain.is_none() {
                break;
            }
            let Ok(next) = self.read_marker(paragraph, self.next) else { return };
            self.next = next;
        }
        if paragraph.complete {
            self.open.clear();
        }
    }

    /// Reads the marker at `at`, and returns where to go on.
    fn read_marker(&mut self, source: Source<'_>, at: usize) -> Known<usize> {
        let text = source.bytes();
        let byte = text[at];
        let end = at + if matches!(byte, b'\\' | b'[' | b']') { 1 } else { run(&text[at..], byte) };
        // A long run is passed over as far as it has come, so the rest of it must count what is behind.
        let behind =
            text[self.start..at].iter().rev().take(MAX_OPEN).take_while(|&&other| other == byte);
        if !matches!(byte, b'\\' | b'[' | b']') && behind.count() + end - at > MAX_OPEN {
            return Ok(end);
        }
        let after = match source.text[end..].chars().next() {
            Some(after) => after,
            None => source.if_complete(at, ' ')?,
        };
        let before = source.text[self.start..at].chars().next_back().unwrap_or(' ');
        match (byte, after) {
            (b'`', _) => return self.read_code(source, at..end),
            (b']', _) => return self.read_bracket(source, at),
            (b'[', _) => self.push(b'[', at - usize::from(before == '!')..end, false),
            (b'\\', '(' | '[') => self.push(b'\\', at..end + 1, false),
            (b'\\', ')' | ']') => _ = self.close_maths(b'\\', at..end + 1),
            (b'\\', _) => {}
            (b'$', _) => self.read_dollars(at..end, before, after),
            (b'~', _) if end - at != 2 => {}
            _ => self.read_emphasis(byte, at..end, before, after),
        }
        Ok(end + usize::from(byte == b'\\' && after.is_ascii_punctuation()))
    }

    fn read_code(&mut self, source: Source<'_>, opener: Range<usize>) -> Known<usize> {
        let (text, len) = (source.bytes(), opener.len());
        let limit = opener.end.saturating_add(REACH);
        let from = self.searched.get(&len).map_or(opener.end, |&searched| searched.max(opener.end));
        match find_backticks(text, from..limit, len) {
            Ok(closer) if closer.end < text.len() || source.complete => {
                let end = closer.end;
                self.add(SpanKind::Code, opener, closer);
                Ok(end)
            }
            Err(searched) if searched < text.len() || source.complete => {
                self.searched.insert(len, searched);
                Ok(opener.end)
            }
            _ => Err(source.wait(opener.start)),
        }
    }

    fn read_bracket(&mut self, source: Source<'_>, at: usize) -> Known<usize> {
        let Some(index) =
            self.open.iter().rposition(|opener| opener.byte == b'[' && opener.reaches(at))
        else {
            return Ok(at + 1);
        };
        let end = link_target(source, at + 1)?;
        let opener = self.open.remove(index).marker;
        let Some(end) = end else { return Ok(at + 1) };
        self.open.truncate(index);
        self.add(if opener.len() == 1 { SpanKind::Link } else { SpanKind::Image }, opener, at..end);
        Ok(end)
    }

    /// Pandoc's rule: the inner sides of `$…$` are not spaces, and no digit follows it.
    fn read_dollars(&mut self, marker: Range<usize>, before: char, after: char) {
        let double = marker.len() > 1;
        let closed = (double || !before.is_whitespace() && !after.is_ascii_digit())
            && self.close_maths(b'$', marker.clone());
        if !closed && (double || !after.is_whitespace()) {
            self.open.retain(|opener| opener.byte != b'$');
            self.push(b'$', marker, false);
        }
    }

    fn close_maths(&mut self, byte: u8, closer: Range<usize>) -> bool {
        let pairs = |opener: &Opener| {
            opener.byte == byte
                && opener.marker.len() == closer.len()
                && opener.reaches(closer.start)
        };
        let Some(index) = self.open.iter().rposition(pairs) else { return false };
        let opener = self.open.remove(index).marker;
        self.add(SpanKind::Maths, opener, closer);
        true
    }

    /// CommonMark's delimiter runs, matched as each closer arrives.
    fn read_emphasis(&mut self, byte: u8, mut marker: Range<usize>, before: char, after: char) {
        let flanks = |inner: char, outer: char| {
            !inner.is_whitespace()
                && (!is_punctuation(inner) || outer.is_whitespace() || is_punctuation(outer))
        };
        let (left, right) = (flanks(after, before), flanks(before, after));
        let opens = left && (byte != b'_' || !right || is_punctuation(before));
        let closes = right && (byte != b'_' || !left || is_punctuation(after));
        let run = marker.len();
        while closes && !marker.is_empty() {
            let pairs = |opener: &Opener| {
                let by_three = (opens || opener.two_sided)
                    && (run + opener.run).is_multiple_of(3)
                    && !run.is_multiple_of(3);
                opener.byte == byte && opener.reaches(marker.start) && !by_three
            };
            let Some(index) = self.open.iter().rposition(pairs) else { break };
            let opener = &mut self.open[index].marker;
            let used = opener.len().min(marker.len()).min(2);
            opener.end -= used;
            let (inner, spent) = (opener.end..opener.end + used, opener.start == opener.end);
            let first_dropped = index + usize::from(!spent);
            self.open
                .extract_if(first_dropped.., |opener| matches!(opener.byte, b'*' | b'_' | b'~'))
                .for_each(drop);
            self.add(SpanKind::Emphasis, inner, marker.start..marker.start + used);
            marker.start += used;
        }
        if opens && !marker.is_empty() {
            self.push(byte, marker, closes);
            self.open.last_mut().into_iter().for_each(|opener| opener.run = run);
        }
    }

    fn push(&mut self, byte: u8, marker: Range<usize>, two_sided: bool) {
        if self.open.len() == MAX_OPEN {
            self.open.remove(0);
        }
        self.open.push(Opener { byte, run: marker.len(), marker, two_sided });
    }

    fn add(&mut self, kind: SpanKind, opener: Range<usize>, closer: Range<usize>) {
        let index = self.spans.len();
        while let Some(inner) =
            self.outermost.pop_if(|inner| self.spans[*inner].closer.end > opener.start)
        {
            self.spans[inner].parent = Some(index - inner);
        }
        self.outermost.push(index);
        self.spans.push(Span { kind, opener, closer, parent: None });
    }
}

/// Punctuation or a symbol: whatever is not a letter, a digit, a space or a combining mark.
fn is_punctuation(c: char) -> bool {
    let combines = || {
        let mut pair = [b'a'; 5];
        let len = 1 + c.encode_utf8(&mut pair[1..]).len();
        str::from_utf8(&pair[..len]).is_ok_and(|pair| pair.graphemes(true).count() == 1)
    };
    c.is_ascii_punctuation()
        || !c.is_ascii() && !c.is_alphanumeric() && !c.is_whitespace() && !combines()
}
