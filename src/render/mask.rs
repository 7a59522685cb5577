//! Keeps the parser from taking a model's text for markup.
//!
//! CommonMark swallows raw HTML and link definitions, and finds escapes and emphasis in TeX, sums
//! and addresses. So the parser is given a copy in which the characters at fault are replaced by
//! inert ones of the same length, and what it finds is read back from the original. A mask that
//! falls in code does no harm.

use std::borrow::Cow;
use std::ops::Range;
use std::string::String;
use std::vec::Vec;

use memchr::{memchr_iter, memchr2_iter, memmem};
use pulldown_cmark::CowStr;

use super::links;
use super::read::MAX_DEPTH;
use crate::markdown::{self, Blocks, Inline, Kind, Source, SpanKind};

/// Stands for ASCII punctuation. It is punctuation too, so emphasis beside it is read as before.
const INERT: u8 = b'%';
/// Stands for a wide punctuation mark, and counts as a letter.
const LETTER: char = 'ꙮ';

pub(super) struct Masked<'a> {
    source: &'a str,
    pub text: Cow<'a, str>,
}

impl<'a> Masked<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut mask = Mask { source, bytes: source.as_bytes().into() };
        mask.html_and_definitions();
        mask.wide_punctuation();
        mask.bare_urls();
        mask.operators();
        mask.special_names();
        mask.blocks();
        let text = match mask.bytes {
            Cow::Owned(bytes) => String::from_utf8(bytes).map_or(source.into(), Cow::Owned),
            Cow::Borrowed(_) => source.into(),
        };
        Self { source, text }
    }

    /// The original of `found`, which the parser made from `range`.
    pub fn restore(&self, found: &CowStr<'_>, range: Range<usize>) -> Cow<'a, str> {
        if let Some(range) = range_in(&self.text, found) {
            return self.source[range].into();
        }
        // The parser drops no stand-in, so they come in the same order on both sides.
        let stands_in = |c: char| c == char::from(INERT) || c == LETTER;
        let pairs = self.text[range.clone()].chars().zip(self.source[range].chars());
        let mut originals = pairs.filter(|&(c, _)| stands_in(c)).map(|(_, original)| original);
        found
            .chars()
            .map(|c| if stands_in(c) { originals.next().unwrap_or(c) } else { c })
            .collect()
    }
}

/// Where `part` lies in `whole`, if it is a slice of it.
pub(super) fn range_in(whole: &str, part: &str) -> Option<Range<usize>> {
    let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    whole.get(start..start + part.len()).map(|_| start..start + part.len())
}

struct Mask<'a> {
    source: &'a str,
    bytes: Cow<'a, [u8]>,
}

impl Mask<'_> {
    fn html_and_definitions(&mut self) {
        for at in memchr2_iter(b'<', b':', self.source.as_bytes()) {
            let (before, rest) = self.source.split_at(at);
            let hides = match rest.strip_prefix('<') {
                Some(rest) => !links::is_safe(rest),
                None => before.ends_with(']'),
            };
            if hides {
                self.bytes.to_mut()[at] = INERT;
            }
        }
    }

    /// The underscores and stars of `https://example.com/*/_a_/b` are a part of the address.
    fn bare_urls(&mut self) {
        for url in links::bare_urls(self.source) {
            let before = &self.source[..url.start];
            if before.ends_with("](") {
                continue;
            }
            // Those at its end may close emphasis, as may a star in a script without spaces.
            let inner = self.source[url.clone()]
                .trim_end_matches(|c: char| c != '/' && !c.is_alphanumeric())
                .as_bytes();
            for at in memchr2_iter(b'_', b'*', inner) {
                if inner[at] == b'_' || !before.ends_with('*') && inner[at + 1].is_ascii() {
                    self.bytes.to_mut()[url.start + at] = INERT;
                }
            }
        }
    }

    /// The stars of `2*3*4` and `x**2 + y**2` are operators.
    fn operators(&mut self) {
        let text = self.source.as_bytes();
        for at in memchr_iter(b'*', text) {
            let Some(&before) = text[..at].last() else { continue };
            let len = match text[at + 1..] {
                _ if !before.is_ascii_alphanumeric() && !b")]".contains(&before) => continue,
                [b'*', b'0'..=b'9', ..] => 2,
                [b'(', ..] if before == b')' => 1,
                [after, ..] if after.is_ascii_alphanumeric() => 1,
                _ => continue,
            };
            self.bytes.to_mut()[at..at + len].fill(INERT);
        }
    }

    /// The underscores of `__init__.py`, `a.__len__` and `__call__()` are a part of the name.
    fn special_names(&mut self) {
        for at in memmem::find_iter(self.source.as_bytes(), "__") {
            let Some((name, after)) = self.source[at + 2..].split_once("__") else { break };
            let is_code = self.source[..at].ends_with(['.', '/'])
                || matches!(after.as_bytes(), [b'(' | b'/', ..] | [b'.', b'a'..=b'z' | b'_', ..])
                || matches!(name, "init" | "main" | "name");
            let is_name =
                !name.is_empty() && name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
            if is_code && is_name {
                self.punctuation(at..at + name.len() + 4);
            }
        }
    }

    /// CommonMark wants a space outside `**重点：**`, and Chinese and Japanese have none.
    fn wide_punctuation(&mut self) {
        let is_wide =
            |c: char| matches!(c, '‘'..='”' | '、'..='〿' | '！'..='･') && !c.is_alphanumeric();
        for at in memmem::find_iter(self.source.as_bytes(), "**") {
            let (before, after) = (self.source[..at].chars().next_back(), &self.source[at + 2..]);
            let start = match before.zip(after.chars().next()) {
                Some((mark, c)) if is_wide(mark) && c.is_alphanumeric() => at - mark.len_utf8(),
                Some((c, mark)) if is_wide(mark) && c.is_alphanumeric() => at + 2,
                _ => continue,
            };
            LETTER.encode_utf8(&mut self.bytes.to_mut()[start..]);
        }
    }

    /// Asks the scanner where maths, tables and the deepest blocks are.
    fn blocks(&mut self) {
        let text = self.source.as_bytes();
        let (mut blocks, mut paragraph) = (Blocks::default(), 0..0);
        let (mut delimiter, mut columns, mut cells) = (0..0, 0, 0);
        for line in markdown::lines(text, 0) {
            let shape = blocks.read(text, line.clone());
            if shape.maths.is_some() {
                let content = self.source[line.clone()].trim_start_matches([' ', '\t', '>']);
                self.punctuation(line.end - content.len()..line.end);
            } else if let Some(b"\\[" | b"\\]") =
                text.get(shape.content..line.end).map(<[u8]>::trim_ascii)
            {
                self.punctuation(shape.content..line.end);
            }
            if shape.kind != Kind::MoreText {
                self.inline_maths(paragraph);
                paragraph = shape.content.min(line.end)..line.end;
            }
            paragraph.end = line.end;
            match shape.kind {
                Kind::Code | Kind::IndentedCode | Kind::FenceOpen => paragraph = 0..0,
                Kind::Delimiter => {
                    delimiter = shape.content..line.end;
                    (columns, cells) = (memchr_iter(b'|', &text[line]).count(), 0);
                }
                Kind::Text | Kind::MoreText if blocks.containers.len() > MAX_DEPTH => {
                    self.container_marker(shape.content);
                }
                // The parser fills up short rows, which is quadratic in a wide table. One that has
                // far more cells than bytes is left as text.
                Kind::Row => {
                    cells += columns;
                    if cells > 4 * (line.end - delimiter.start) {
                        self.punctuation(delimiter.clone());
                        columns = 0;
                        cells = 0;
                    }
                }
                _ => {}
            }
        }
        self.inline_maths(paragraph);
    }

    /// The scanner stops nesting at some depth. The parser would go on, and spend it on every line.
    fn container_marker(&mut self, content: usize) {
        let rest = self.source[content..].trim_start_matches(|c: char| c.is_ascii_digit());
        if let [b'>', ..] | [b'-' | b'+' | b'*' | b'.' | b')', b' ' | b'\t' | b'\n', ..] =
            rest.as_bytes()
        {
            self.bytes.to_mut()[self.source.len() - rest.len()] = INERT;
        }
    }

    fn inline_maths(&mut self, paragraph: Range<usize>) {
        let openers: Vec<_> =
            memchr2_iter(b'$', b'\\', &self.source.as_bytes()[paragraph.clone()]).collect();
        if openers.len() < 2 {
            return;
        }
        let mut inline = Inline::new(paragraph.start);
        inline.read(Source { text: &self.source[..paragraph.end], complete: true });
        let mut done = 0;
        for at in openers.into_iter().map(|offset| paragraph.start + offset) {
            let rest = &self.source[at..];
            if at < done || !["$", "\\(", "\\["].iter().any(|opener| rest.starts_with(opener)) {
                continue;
            }
            let around = inline.around(at + 1);
            let Some(maths) = around.iter().find(|span| span.kind == SpanKind::Maths) else {
                continue;
            };
            let span = maths.opener.start..maths.closer.end;
            done = span.end;
            // Two prices in bold look like a formula.
            if maths.opener.len() > 1 || !self.source[span.clone()].contains("**") {
                self.punctuation(span);
            }
        }
    }

    /// Hides the markup in `range`, except what marks code, table cells and the lines of a quote.
    fn punctuation(&mut self, range: Range<usize>) {
        let (source, bytes) = (self.source.as_bytes(), self.bytes.to_mut());
        for at in range {
            let hides = match source[at] {
                b'`' | b'>' => false,
                b'|' => source[..at].ends_with(b"\\"),
                byte => byte.is_ascii_punctuation(),
            };
            if hides {
                bytes[at] = INERT;
            }
        }
    }
}
