//! Block structure, a line at a time: which quotes and list items are open, and what is in them.

use alloc::string::String;
use core::iter::repeat_n;
use core::ops::Range;

use smallvec::SmallVec;

use super::syntax::{self, Cursor, Fence, ListMarker};

/// Quotes and list items nest this deep. Deeper markers are read as text.
const MAX_DEPTH: usize = 32;

/// A block that holds other blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Container {
    Quote,
    Item {
        /// The columns by which the item's later lines are indented.
        width: u8,
        marker: u8,
        /// See [`Number::value`]. Zero for a bullet.
        number: u32,
        /// It was written with a 2, so a 1 after it ends a countdown.
        is_two: bool,
    },
}

/// The block that the next line may continue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Leaf {
    #[default]
    None,
    Paragraph,
    Table,
    Indented,
    Fenced(Fence),
    /// A list marker with nothing after it.
    EmptyItem,
    /// That marker and a blank line: the item is over, though its list is not.
    EndedItem,
}

/// What a line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Blank,
    /// The first line of a paragraph.
    Text,
    /// A later line of a paragraph.
    MoreText,
    Heading,
    Underline,
    Rule,
    FenceOpen,
    Code,
    FenceClose,
    IndentedCode,
    /// The `|---|` row of a table. The header above it was read as text.
    Delimiter,
    Row,
}

/// The markers of display maths whose opener has a line to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Maths {
    Dollars,
    Brackets,
}

impl Maths {
    pub fn opener(self) -> &'static str {
        if self == Self::Dollars { "$$" } else { "\\[" }
    }

    pub fn closer(self) -> &'static str {
        if self == Self::Dollars { "$$" } else { "\\]" }
    }
}

/// A line, as [`Blocks::read`] saw it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub kind: Kind,
    /// The offset of the first ink after the markers of quotes and list items.
    pub content: usize,
    /// How many containers the line continues.
    pub kept: u8,
    /// It starts a block at the top level: nothing above it changes how it reads, but for `number`.
    pub root: bool,
    /// It is in display maths that an earlier line opened.
    pub maths: Option<Maths>,
    /// That of its first new marker, if it has one.
    pub number: Option<Number>,
}

/// The number of a list item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    /// What it means: what was written, unless it counts up.
    pub value: u32,
    /// It is a 1 that stands for the next number.
    pub counts_up: bool,
    /// It is not the next number, which is what a CommonMark renderer would show.
    pub jumps: bool,
}

/// Everything that earlier lines mean for the next one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blocks {
    pub containers: SmallVec<[Container; 4]>,
    pub leaf: Leaf,
    /// Where the leaf's content begins: a paragraph's text, a fence's marker, a table's header.
    pub leaf_start: usize,
    maths: Option<Maths>,
    /// The content of the line above, unless that was fenced.
    above: Range<usize>,
}

impl Blocks {
    /// Reads `text[line]`, the next line, in time linear in its length.
    #[inline(never)]
    pub fn read(&mut self, text: &[u8], line: Range<usize>) -> Shape {
        self.read_inlined(text, line)
    }

    /// The same for the scanner's loop, where a copy of all this code pays.
    #[inline(always)]
    pub(super) fn read_inlined(&mut self, text: &[u8], line: Range<usize>) -> Shape {
        let mut cursor = Cursor::new(&text[line.clone()]);
        let depth = self.containers.len();
        let kept = if depth == 0 { 0 } else { self.enter(&mut cursor, depth) };
        let mut shape = Shape {
            kind: Kind::Blank,
            content: 0,
            kept: kept as u8,
            root: false,
            maths: None,
            number: None,
        };
        match self.leaf {
            Leaf::Fenced(fence) if kept == depth => shape.kind = self.read_code(fence, &cursor),
            _ if cursor.rest().is_empty() => self.read_blank(kept),
            _ => self.read_prose(text, line.clone(), &mut cursor, &mut shape),
        }
        shape.content = line.start + cursor.ink;
        shape
    }

    #[inline(always)]
    fn read_prose(
        &mut self,
        text: &[u8],
        line: Range<usize>,
        cursor: &mut Cursor<'_>,
        shape: &mut Shape,
    ) {
        let above = &text[self.above.clone()];
        self.track_maths(above);
        shape.kind = self.read_ink(cursor, shape, line.start, above);
        self.above = line.start + cursor.ink..line.end;
        if shape.kind == Kind::FenceOpen {
            (self.maths, self.above) = (None, 0..0);
        }
        shape.maths = self.maths;
    }

    /// Moves `cursor` past the first `depth` containers, and returns how many of them it got past.
    #[inline(always)]
    pub fn enter(&self, cursor: &mut Cursor<'_>, depth: usize) -> usize {
        let open = self.containers.len() - usize::from(self.leaf == Leaf::EndedItem);
        let containers = &self.containers[..depth.min(open)];
        for (kept, container) in containers.iter().enumerate() {
            match *container {
                Container::Quote if cursor.take_quote() => {}
                Container::Item { width, .. }
                    if cursor.indent() >= width.into() || cursor.rest().is_empty() =>
                {
                    cursor.take_indent(width.into())
                }
                _ => return kept,
            }
        }
        containers.len()
    }

    /// The state once `text[line]` has been read too.
    pub fn after(mut self, text: &[u8], line: Range<usize>) -> Self {
        self.read(text, line);
        self
    }

    /// Whether the two would read any text alike, given that they have read the same line last.
    pub fn agrees_with(&self, other: &Self) -> bool {
        (self.leaf, self.maths) == (other.leaf, other.maths) && self.containers == other.containers
    }

    /// What a line starts with in order to stay in every container.
    pub fn prefix(&self) -> String {
        let mut prefix = String::new();
        for container in &self.containers {
            match *container {
                Container::Quote => prefix.push_str("> "),
                Container::Item { width, .. } => prefix.extend(repeat_n(' ', width.into())),
            }
        }
        prefix
    }

    /// Notes that the line last read has grown.
    pub fn extend_line(&mut self, end: usize) {
        if !self.above.is_empty() {
            self.above.end = end;
        }
    }

    /// Goes on in another string, where `above` is what there is of the line last read.
    pub fn move_to(&mut self, above: Range<usize>) {
        self.above = above;
    }

    /// Corrects the number of the outermost list item.
    pub fn renumber(&mut self, to: u32) {
        if let Some(Container::Item { number, .. }) = self.containers.first_mut() {
            *number = to;
        }
    }

    /// Notes that the number just read was put in place of a 1, so that a 1 after it counts up.
    pub fn keep_counting(&mut self) {
        for container in &mut self.containers {
            if let Container::Item { is_two, .. } = container {
                *is_two = false;
            }
        }
    }

    /// Display maths is no part of CommonMark, so it lies over the blocks and changes none of them.
    #[inline(always)]
    fn track_maths(&mut self, above: &[u8]) {
        self.maths = match self.maths {
            Some(maths) => Some(maths)
                .filter(|maths| !above.windows(2).any(|pair| pair == maths.closer().as_bytes())),
            None if !matches!(above, [b'$' | b'\\', ..]) => None,
            None => [Maths::Dollars, Maths::Brackets]
                .into_iter()
                .find(|maths| above.trim_ascii() == maths.opener().as_bytes()),
        };
    }

    #[inline]
    fn read_code(&mut self, fence: Fence, cursor: &Cursor<'_>) -> Kind {
        if fence.closes_at(cursor) {
            self.leaf = Leaf::None;
            return Kind::FenceClose;
        }
        if cursor.rest().is_empty() { Kind::Blank } else { Kind::Code }
    }

    #[inline]
    fn read_blank(&mut self, kept: usize) {
        (self.maths, self.above) = (None, 0..0);
        let all_kept = kept == self.containers.len();
        match self.leaf {
            Leaf::EndedItem if kept + 1 == self.containers.len() => {}
            Leaf::EmptyItem if all_kept => self.leaf = Leaf::EndedItem,
            Leaf::Indented if all_kept => {}
            _ => {
                self.containers.truncate(kept);
                self.leaf = Leaf::None;
            }
        }
    }

    /// Reads a line that is not blank and not in a fence: its new containers, then its leaf.
    #[inline(always)]
    fn read_ink(
        &mut self,
        cursor: &mut Cursor<'_>,
        shape: &mut Shape,
        start: usize,
        above: &[u8],
    ) -> Kind {
        let kept = usize::from(shape.kept);
        let mut depth = kept;
        let (kind, leaf) = loop {
            let rest = cursor.rest();
            // A paragraph goes on lazily, even in a line that lacks its containers' markers.
            let after_text = self.leaf == Leaf::Paragraph && depth == kept;
            let direct = depth == kept && kept == self.containers.len();
            let may_nest = depth < MAX_DEPTH;
            match rest.first() {
                None => break (Kind::Text, self.leaf_of_bare_marker()),
                Some(_) if cursor.indent() >= 4 && after_text => return Kind::MoreText,
                Some(_) if cursor.indent() >= 4 && direct && self.leaf == Leaf::Indented => {
                    return Kind::IndentedCode;
                }
                Some(_) if cursor.indent() >= 4 => break (Kind::IndentedCode, Leaf::Indented),
                Some(b'A'..) if !matches!(rest[0], b'_' | b'`' | b'|' | b'~') => {}
                Some(b'>') if may_nest && cursor.take_quote() => {
                    self.open(&mut depth, Container::Quote);
                    continue;
                }
                Some(b'#') if syntax::is_heading(rest) => break (Kind::Heading, Leaf::None),
                Some(b'`' | b'~') => {
                    if let Some(fence) = Fence::opened_at(cursor) {
                        break (Kind::FenceOpen, Leaf::Fenced(fence));
                    }
                }
                Some(b'|' | b'-' | b':')
                    if after_text && direct && syntax::is_delimiter_row(rest, above) =>
                {
                    (self.leaf, self.leaf_start) = (Leaf::Table, self.above.start);
                    return Kind::Delimiter;
                }
                Some(_) if after_text && direct && syntax::is_underline(rest) => {
                    self.leaf = Leaf::None;
                    return Kind::Underline;
                }
                Some(_) if syntax::is_rule(rest) => break (Kind::Rule, Leaf::None),
                Some(_) => {
                    let interrupts = |marker: &ListMarker| {
                        marker.number.is_none_or(|n| n == 1)
                            && !rest[marker.len..].trim_ascii().is_empty()
                    };
                    let marker = syntax::list_marker(rest).filter(|marker| {
                        may_nest && (!(after_text && direct) || interrupts(marker))
                    });
                    if let Some(marker) = marker {
                        let is_first = depth == kept;
                        let number = self.open_item(&mut depth, cursor, marker);
                        shape.number = if is_first { number } else { shape.number };
                        continue;
                    }
                }
            }
            match self.leaf {
                Leaf::Paragraph if after_text => return Kind::MoreText,
                Leaf::Table if direct => return Kind::Row,
                _ => break (Kind::Text, Leaf::Paragraph),
            }
        };
        self.containers.truncate(depth);
        self.leaf = leaf;
        self.leaf_start = start + cursor.ink;
        shape.root = kept == 0;
        kind
    }

    fn leaf_of_bare_marker(&self) -> Leaf {
        if self.containers.last() == Some(&Container::Quote) { Leaf::None } else { Leaf::EmptyItem }
    }

    #[inline]
    fn open(&mut self, depth: &mut usize, container: Container) {
        self.containers.truncate(*depth);
        self.containers.push(container);
        *depth += 1;
    }

    /// Opens a list item, and returns its number.
    #[inline]
    fn open_item(
        &mut self,
        depth: &mut usize,
        cursor: &mut Cursor<'_>,
        marker: ListMarker,
    ) -> Option<Number> {
        let number = marker.number.map(|written| match self.containers.get(*depth) {
            Some(&Container::Item { marker: byte, number, is_two, .. }) if byte == marker.byte => {
                let (next, counts_up) = (number.saturating_add(1), written <= 1 && !is_two);
                let value = if counts_up { next } else { written };
                Number { value, counts_up, jumps: value != next }
            }
            _ => Number { value: written, counts_up: false, jumps: false },
        });
        let indent = cursor.indent();
        cursor.take_marker(marker.len);
        let padding =
            if cursor.rest().is_empty() || cursor.indent() > 4 { 1 } else { cursor.indent() };
        cursor.take_indent(padding);
        let width = (indent + marker.len + padding) as u8; // At most 3 + 10 + 4.
        self.open(
            depth,
            Container::Item {
                width,
                marker: marker.byte,
                number: number.map_or(0, |number| number.value),
                is_two: marker.number == Some(2),
            },
        );
        number
    }
}
