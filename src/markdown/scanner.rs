//! Finds and remembers the lines of a growing text, as far as it is asked to.

use alloc::vec::Vec;
use core::ops::Range;

use super::syntax::{self, is_markup};
use super::{Blocks, Kind, Known, Leaf, Shape, Source, Wait, skim};

/// A line that is not blank.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub start: usize,
    /// Before the line ending. While the line is still arriving, the end of the text.
    pub end: usize,
    /// The same without trailing white space.
    ink_end: usize,
    /// See [`Blocks::leaf_start`].
    pub leaf_start: usize,
    /// A blank line comes before it.
    pub after_blank: bool,
    pub shape: Shape,
}

impl Line {
    /// Where a piece that ends with it ends. Trailing spaces are part of code, and not of prose.
    #[inline]
    pub fn piece_end(&self) -> usize {
        if self.shape.kind == Kind::Code { self.end } else { self.ink_end }
    }
}

/// The lines of a text that have been read, numbered from zero. Each byte is read a bounded number
/// of times.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scanner {
    blocks: Blocks,
    lines: Vec<Line>,
    /// How many lines have been dropped from the front of `lines`.
    dropped: usize,
    /// Where the next line starts, or how far the last one has been read if it is `arriving`.
    next: usize,
    /// The last line has shown what kind it is, but has not ended.
    arriving: bool,
    after_blank: bool,
    /// The arguments of the last [`forget_before`](Self::forget_before).
    checkpoint: (usize, Option<Blocks>),
    /// The last line above which lines were passed over, and the same for lines outside a fence.
    skimmed_to: usize,
    skimmed_prose_to: usize,
    /// That went too far, so it is not done again before the next checkpoint.
    is_thorough: bool,
}

impl Scanner {
    /// A scanner for another text, with the memory of this one.
    pub fn emptied(mut self) -> Self {
        self.lines.clear();
        Self { lines: self.lines, ..Self::default() }
    }

    /// Line `index`, or `None` past the last one. Its end is final once the next line is known.
    #[inline]
    pub fn line(&mut self, source: Source<'_>, index: usize) -> Known<Option<Line>> {
        if index + usize::from(self.arriving) >= self.count() {
            self.read(source, usize::MAX, index + 1)?;
            if index >= self.count() {
                return source.if_complete(self.lines.last().map_or(0, |line| line.end), None);
            }
        }
        Ok(Some(self.known(index)))
    }

    /// A line that [`line`](Self::line) has returned before.
    #[inline]
    pub fn known(&self, index: usize) -> Line {
        self.lines[index - self.dropped]
    }

    /// Whether line `index` has not ended yet.
    pub fn is_arriving(&self, index: usize) -> bool {
        self.arriving && index + 1 == self.count()
    }

    /// Whether a blank line has been read after line `index`, which is the last one so far.
    pub fn ends_in_blank(&self, index: usize) -> bool {
        self.after_blank && index + 1 == self.count()
    }

    /// The index of the last line that starts before `offset`. There must be one. Lines well above
    /// it may be passed over, so look back only through [`above`](Self::above).
    pub fn line_before(&mut self, source: Source<'_>, offset: usize) -> Known<usize> {
        if self.arriving {
            self.extend_line(source);
        }
        if self.next < offset && !self.arriving && !self.is_thorough {
            self.skim(source, offset)?;
        }
        if self.next < offset {
            self.read(source, offset, usize::MAX)?;
        }
        let count = self.lines.partition_point(|line| line.start < offset);
        self.above(source, self.dropped + count.max(1), true)
    }

    /// The index of the line above line `index`, or unless it `wants_code`, perhaps of an earlier
    /// line of the same fence. If that was passed over, all indices past the checkpoint are void,
    /// and the answer is to start [again](Wait::AGAIN) from there.
    #[inline]
    pub fn above(&mut self, source: Source<'_>, index: usize, wants_code: bool) -> Known<usize> {
        if index > if wants_code { self.skimmed_to } else { self.skimmed_prose_to } {
            return Ok(index - 1);
        }
        self.rewind(source);
        Err(Wait::AGAIN)
    }

    /// Reads the lines before `offset` that hold a marker, and passes over what it can around them.
    fn skim(&mut self, source: Source<'_>, offset: usize) -> Known<()> {
        let (text, from) = (source.bytes(), self.next);
        for marker in skim::markers(&text[from..offset]).map(|at| from + at) {
            if marker >= self.next && !self.arriving {
                self.pass(text, marker, 0);
                self.read(source, marker + 1, usize::MAX)?;
            }
        }
        if self.next < offset && !self.arriving {
            // A cut in code is looked for a few lines up.
            self.pass(text, offset - 1, 128);
        }
        Ok(())
    }

    /// Moves on towards `offset`, with no marker in between. In code, it stops `short` of it.
    fn pass(&mut self, text: &[u8], offset: usize, short: usize) {
        let (from, count) = (self.next, self.count());
        if !matches!(self.blocks.leaf, Leaf::Fenced(_)) {
            let Some(line) = skim::last_break(text, from..offset) else { return };
            (self.next, self.blocks) = (line, Blocks::default());
            // That line is good only for the break after it.
            (self.skimmed_prose_to, self.skimmed_to) = (count, count + 1);
        } else if self.blocks.containers.is_empty()
            || skim::all_start_with(text, from..=offset, &self.blocks.prefix())
        {
            let end = offset.saturating_sub(short).max(from);
            let Some(line) = skim::last_line(text, from..end) else { return };
            (self.next, self.skimmed_to) = (line, count);
        }
    }

    #[cold]
    fn rewind(&mut self, source: Source<'_>) {
        let first = self.checkpoint.0;
        self.blocks = self.blocks_after(source.bytes(), first);
        self.lines.truncate(first + 1 - self.dropped);
        (self.next, self.after_blank) = (self.known(first).end, false);
        self.extend_line(source);
        (self.skimmed_to, self.skimmed_prose_to, self.is_thorough) = (0, 0, true);
    }

    /// The state of the blocks after line `index`, worked out again from a line above it.
    pub fn blocks_after(&self, text: &[u8], index: usize) -> Blocks {
        let line = self.known(index);
        let (first, saved) = &self.checkpoint;
        let root = self.lines[first - self.dropped..=index - self.dropped]
            .iter()
            .rfind(|line| line.shape.root && line.shape.maths.is_none());
        let (mut blocks, read) = match (root, saved) {
            (Some(root), None) => (blocks_after_root(text, root), *root),
            (Some(root), _) if root.start > self.known(*first).start => {
                (blocks_after_root(text, root), *root)
            }
            _ => (saved.clone().unwrap_or_default(), self.known(*first)),
        };
        blocks.extend_line(read.end);
        // Lines of code change nothing, so the line that opened their fence is far enough.
        let until = if line.shape.kind == Kind::Code { line.leaf_start } else { line.start };
        if read.start < until {
            for line in syntax::lines(&text[..line.end], read.end)
                .skip(1)
                .take_while(|line| line.start <= until)
            {
                blocks.read(text, line);
            }
        }
        blocks
    }

    /// The state of the blocks before line `index`. The line above it must still be remembered.
    pub fn blocks_before(&self, text: &[u8], index: usize) -> Blocks {
        if index == 0 {
            return Blocks::default();
        }
        let mut blocks = self.blocks_after(text, index - 1);
        for blank in
            syntax::lines(&text[..self.known(index).start], self.known(index - 1).end).skip(1)
        {
            blocks.read(text, blank);
        }
        blocks
    }

    /// Notes that no line before `index` will be asked for again. `after` is the state of the
    /// blocks after that line, and can be left out if it is a root.
    pub fn forget_before(&mut self, index: usize, after: Option<Blocks>) {
        (self.checkpoint, self.is_thorough) = ((index, after), false);
        let count = index - self.dropped;
        // Waiting for half of them keeps the cost of moving the rest constant per line.
        if count > self.lines.len() / 2 {
            self.lines.drain(..count);
            self.dropped = index;
        }
    }

    #[inline]
    fn count(&self) -> usize {
        self.dropped + self.lines.len()
    }

    /// Reads the lines that start before `offset`, until `count` are known.
    fn read(&mut self, source: Source<'_>, offset: usize, count: usize) -> Known<()> {
        if self.arriving {
            self.extend_line(source);
        }
        if self.lines.capacity() == 0 {
            self.lines.reserve((source.text.len() / 32).min(64));
        }
        let (text, offset) = (source.bytes(), offset.min(source.text.len()));
        while self.next < offset && !self.arriving && self.count() < count {
            let start = self.next;
            // An empty line needs no search for its end.
            if text[start] == b'\n' {
                self.blocks.read_inlined(b"", 0..0);
                (self.next, self.after_blank) = (start + 1, true);
                continue;
            }
            let (end, next) = line_end(source, start);
            if next.is_none() && !shows_its_kind(&text[start..end]) {
                return Err(source.wait(start));
            }
            let shape = self.blocks.read_inlined(text, start..end);
            (self.arriving, self.next) = (next.is_none(), next.unwrap_or(end));
            let after_blank = core::mem::replace(&mut self.after_blank, shape.kind == Kind::Blank);
            if shape.kind != Kind::Blank {
                let leaf_start = self.blocks.leaf_start;
                let ink_end = ink_end(source, start..end).unwrap_or(start);
                self.lines.push(Line { start, end, ink_end, leaf_start, after_blank, shape });
            }
        }
        Ok(())
    }

    fn extend_line(&mut self, source: Source<'_>) {
        let (end, next) = line_end(source, self.next);
        (self.arriving, self.next) = (next.is_none(), next.unwrap_or(end));
        self.blocks.extend_line(end);
        if let Some(line) = self.lines.last_mut() {
            line.ink_end = ink_end(source, line.end..end).unwrap_or(line.ink_end);
            line.end = end;
        }
    }
}

fn blocks_after_root(text: &[u8], root: &Line) -> Blocks {
    let mut blocks = Blocks::default();
    blocks.read(text, root.start..root.end);
    if let Some(number) = root.shape.number {
        blocks.renumber(number.value);
    }
    blocks
}

/// The end of the last ink `within` the text.
#[inline]
fn ink_end(source: Source<'_>, within: Range<usize>) -> Option<usize> {
    if source.bytes()[within.clone()].last()?.is_ascii_graphic() {
        return Some(within.end);
    }
    let len = source.text[within.clone()].trim_end().len();
    (len > 0).then_some(within.start + len)
}

/// Where the line at `from` ends so far, and where the next one starts if that is known.
#[inline]
fn line_end(source: Source<'_>, from: usize) -> (usize, Option<usize>) {
    let text = source.bytes();
    match syntax::line_ending(text, from) {
        None => (text.len(), source.complete.then_some(text.len())),
        // The LF of a CRLF may be in the next delta.
        Some(ending) if !source.complete && &text[ending.start..] == b"\r" => (ending.start, None),
        Some(ending) => (ending.start, Some(ending.end)),
    }
}

/// Whether the start of a line settles what kind of line it is.
pub(crate) fn shows_its_kind(start: &[u8]) -> bool {
    let markup = start.iter().take_while(|&&byte| is_markup(byte)).count();
    markup < start.len()
        && !start[..markup].windows(3).any(|three| three == b"```" || three == b"~~~")
}
