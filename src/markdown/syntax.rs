//! Small recognisers for single pieces of Markdown. They keep no state between calls.

use core::ops::Range;

use super::{Known, REACH, Source};

/// A position in a line's prefix, in columns, since a tab can be used up in parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a> {
    line: &'a [u8],
    /// Columns used up so far.
    column: usize,
    /// The offset of the next byte that is not a space or a tab.
    pub ink: usize,
    ink_column: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(line: &'a [u8]) -> Self {
        let mut cursor = Self { line, column: 0, ink: 0, ink_column: 0 };
        cursor.take_marker(0);
        cursor
    }

    /// Columns of white space before the next ink.
    pub fn indent(&self) -> usize {
        self.ink_column - self.column
    }

    /// The line from the next ink on.
    pub fn rest(&self) -> &'a [u8] {
        &self.line[self.ink..]
    }

    /// Uses up `columns` of the indent, or all of it if there is less.
    pub fn take_indent(&mut self, columns: usize) {
        self.column += columns.min(self.indent());
    }

    /// Uses up the indent and `len` bytes of ink.
    #[inline]
    pub fn take_marker(&mut self, len: usize) {
        self.ink += len;
        self.ink_column += len;
        self.column = self.ink_column;
        if self.line.get(self.ink).is_some_and(|&byte| byte > b' ') {
            return;
        }
        let spaces = run(self.rest(), b' ');
        (self.ink, self.ink_column) = (self.ink + spaces, self.ink_column + spaces);
        while let Some(&byte @ (b' ' | b'\t')) = self.line.get(self.ink) {
            self.ink += 1;
            self.ink_column = next_column(self.ink_column, byte);
        }
    }

    /// Uses up a `>` and its optional space, if one is next.
    #[inline]
    pub fn take_quote(&mut self) -> bool {
        let found = self.indent() < 4 && self.rest().first() == Some(&b'>');
        if found {
            self.take_marker(1);
            self.take_indent(1);
        }
        found
    }

    /// What is not used up: the columns left of a tab that is partly used, and the offset after it.
    pub fn unused(&self) -> (usize, usize) {
        let (mut column, mut offset) = (0, 0);
        while column < self.column {
            column = next_column(column, self.line[offset]);
            offset += 1;
        }
        (column - self.column, offset)
    }
}

fn next_column(column: usize, byte: u8) -> usize {
    1 + if byte == b'\t' { column | 3 } else { column }
}

/// The marker that opened a fenced code block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fence {
    pub byte: u8,
    pub len: usize,
    pub indent: usize,
}

impl Fence {
    pub fn opened_at(cursor: &Cursor<'_>) -> Option<Self> {
        let rest = cursor.rest();
        let byte = *rest.first().filter(|byte| matches!(byte, b'`' | b'~'))?;
        let len = run(rest, byte);
        let is_fence = len >= 3 && (byte == b'~' || !rest[len..].contains(&b'`'));
        is_fence.then_some(Self { byte, len, indent: cursor.indent() })
    }

    #[inline]
    pub fn closes_at(self, cursor: &Cursor<'_>) -> bool {
        let rest = cursor.rest();
        let len = run(rest, self.byte);
        len >= self.len && cursor.indent() < 4 && is_blank(&rest[len..])
    }
}

/// A bullet, or a number with its `.` or `)`.
#[derive(Clone, Copy, Debug)]
pub(super) struct ListMarker {
    /// The bullet or the delimiter. Items belong to one list while it stays the same.
    pub byte: u8,
    pub len: usize,
    pub number: Option<u32>,
}

#[inline]
pub(super) fn list_marker(rest: &[u8]) -> Option<ListMarker> {
    let digits = rest.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
    let byte = *rest.get(digits)?;
    let number = match (digits, byte) {
        (0, b'-' | b'+' | b'*') => None,
        (1.., b'.' | b')') => {
            Some(rest[..digits].iter().fold(0, |n, digit| n * 10 + u32::from(digit - b'0')))
        }
        _ => return None,
    };
    ends_word(rest, digits + 1).then_some(ListMarker { byte, len: digits + 1, number })
}

pub(super) fn is_heading(rest: &[u8]) -> bool {
    let level = run(rest, b'#');
    (1..=6).contains(&level) && ends_word(rest, level)
}

/// A row of `=` or `-` that turns the paragraph above it into a heading.
pub(super) fn is_underline(rest: &[u8]) -> bool {
    matches!(rest, [byte @ (b'=' | b'-'), ..] if is_blank(&rest[run(rest, *byte)..]))
}

pub(super) fn is_rule(rest: &[u8]) -> bool {
    matches!(rest, [mark @ (b'-' | b'*' | b'_'), ..]
        if rest.iter().all(|byte| byte == mark || is_space(*byte))
            && rest.iter().filter(|&byte| byte == mark).count() >= 3)
}

/// Whether `rest` is the `|---|` row that turns the line above it into a table's header.
pub(super) fn is_delimiter_row(rest: &[u8], above: &[u8]) -> bool {
    fn is_dashes(cell: &[u8]) -> bool {
        let cell = &cell[cell.iter().take_while(|&&byte| is_space(byte)).count()..];
        let cell = cell.strip_prefix(b":").unwrap_or(cell);
        let (dashes, rest) = cell.split_at(run(cell, b'-'));
        !dashes.is_empty() && is_blank(rest.strip_prefix(b":").unwrap_or(rest))
    }
    !rest.starts_with(b"- ")
        && rest.contains(&b'|')
        && above.contains(&b'|')
        && cells(rest)
            .try_fold(0, |count, cell| is_dashes(cell).then_some(count + 1))
            .is_some_and(|count| count == cells(above).count())
}

fn cells(row: &[u8]) -> impl Iterator<Item = &[u8]> {
    let row = row.trim_ascii();
    let row = row.strip_prefix(b"|").unwrap_or(row);
    let row = row.strip_suffix(b"|").filter(|row| !row.ends_with(b"\\")).unwrap_or(row);
    let pipes = memchr::memchr_iter(b'|', row).filter(|&at| !row[..at].ends_with(b"\\"));
    let mut start = 0;
    pipes.chain([row.len()]).map(move |end| &row[core::mem::replace(&mut start, end + 1)..end])
}

/// The first run of exactly `len` backticks that starts `within`, or else where the search stopped.
pub(super) fn find_backticks(
    text: &[u8],
    within: Range<usize>,
    len: usize,
) -> Result<Range<usize>, usize> {
    let (mut from, limit) = (within.start, within.end.min(text.len()));
    while let Some(offset) = text.get(from..limit).and_then(|rest| memchr::memchr(b'`', rest)) {
        let start = from + offset;
        from = start + run(&text[start..], b'`');
        if from - start == len {
            return Ok(start..from);
        }
    }
    Err(from.max(limit))
}

/// The end of the `(url "title")` at `at`, if one is there.
pub(super) fn link_target(source: Source<'_>, at: usize) -> Known<Option<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Part {
        Start,
        Url { depth: u8 },
        Quoted { until: u8 },
        Space,
    }
    let text = &source.bytes()[at..];
    if !text.starts_with(b"(") {
        return Ok(None);
    }
    let (mut part, mut escaped) = (Part::Start, false);
    for (offset, &byte) in text.iter().enumerate().take(REACH).skip(1) {
        let byte = if escaped && byte.is_ascii_punctuation() { b'a' } else { byte };
        escaped = byte == b'\\';
        part = match (part, byte) {
            (Part::Quoted { until }, _) if byte == until => Part::Space,
            (Part::Quoted { until: b'>' }, b'<') => return Ok(None),
            (Part::Quoted { .. }, _) => part,
            (Part::Start | Part::Space | Part::Url { depth: 0 }, b')') => {
                return Ok(Some(at + offset + 1));
            }
            (Part::Start | Part::Space, ..=b' ') => part,
            (Part::Url { depth: 0 }, ..=b' ') => Part::Space,
            (Part::Start, b'<') => Part::Quoted { until: b'>' },
            (Part::Start, _) => Part::Url { depth: u8::from(byte == b'(') },
            (Part::Space, b'"' | b'\'') => Part::Quoted { until: byte },
            (Part::Url { depth: depth @ ..32 }, b'(') => Part::Url { depth: depth + 1 },
            (Part::Url { depth }, b')') => Part::Url { depth: depth - 1 },
            (Part::Space, _) | (Part::Url { .. }, ..=b' ' | b'(') => return Ok(None),
            (Part::Url { .. }, _) => part,
        };
    }
    if text.len() >= REACH { Ok(None) } else { source.if_complete(at, None) }
}

/// Whether a line that holds only such bytes so far could still become several kinds of line.
pub(crate) fn is_markup(byte: u8) -> bool {
    byte.is_ascii_digit() || b" \t>-+*_=#|:.)`~".contains(&byte)
}

/// How many times `byte` stands at the start of `bytes`.
#[inline]
pub(super) fn run(bytes: &[u8], byte: u8) -> usize {
    // Eight at a time, which spares an indent or a fence a branch for each byte.
    let mut len = 0;
    while let Some(&word) = bytes[len..].first_chunk() {
        let others = u64::from_le_bytes(word) ^ u64::from_le_bytes([byte; 8]);
        if others != 0 {
            return len + others.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + bytes[len..].iter().take_while(|&&other| other == byte).count()
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().copied().all(is_space)
}

fn ends_word(bytes: &[u8], at: usize) -> bool {
    bytes.get(at).copied().is_none_or(is_space)
}

/// The first line ending from `from` on: LF, CRLF or a lone CR.
#[inline]
pub(super) fn line_ending(text: &[u8], from: usize) -> Option<Range<usize>> {
    let at = from + memchr::memchr2(b'\n', b'\r', &text[from..])?;
    Some(at..at + if text[at..].starts_with(b"\r\n") { 2 } else { 1 })
}

/// The lines of `text` from offset `from` on, without their endings.
pub(crate) fn lines(text: &[u8], from: usize) -> impl Iterator<Item = Range<usize>> {
    let mut next = from;
    core::iter::from_fn(move || {
        let start = Some(next).filter(|&start| start < text.len())?;
        let ending = line_ending(text, start).unwrap_or(text.len()..text.len());
        next = ending.end;
        Some(start..ending.start)
    })
}
