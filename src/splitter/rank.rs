//! How good a cut at a given place would be.

use smallvec::SmallVec;
use unicode_segmentation::GraphemeCursor;

use super::{BreakPreference, SplitOptions};
use crate::markdown::{
    self, Blocks, Ending, Inline, Kind, Known, Line, REACH, Scanner, Source, Span, SpanKind,
};

/// The kinds of break, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// Inside a grapheme cluster.
    Char,
    /// Between two graphemes of something that no repair can keep whole.
    Broken,
    /// At a space in a line of code or a heading, or in a word of a span that can be repaired.
    Awkward,
    /// Between a heading and its text, or a table's header and its rows.
    Orphan,
    /// At a space in a table row, or in a span that can be closed and reopened.
    Mended,
    /// Inside a word of plain prose.
    Word,
    /// Between two lines of code, a table or display maths.
    Row,
    Space,
    Sentence,
    Line,
    Paragraph,
}

impl Rank {
    pub const BEST_FIRST: [Self; 11] = {
        use Rank::*;
        [Paragraph, Line, Sentence, Space, Row, Word, Mended, Orphan, Awkward, Broken, Char]
    };

    /// What it takes to make a break of this rank at the end of a line.
    pub fn ending(self) -> Ending {
        if self == Self::Paragraph { Ending::Blank } else { Ending::Any }
    }
}

impl From<BreakPreference> for Rank {
    fn from(preference: BreakPreference) -> Self {
        match preference {
            BreakPreference::Paragraph => Self::Paragraph,
            BreakPreference::Newline => Self::Line,
            BreakPreference::Sentence => Self::Sentence,
        }
    }
}

/// A text with what has been learnt about it, for the length of one call.
pub(super) struct Reader<'a> {
    pub source: Source<'a>,
    pub options: &'a SplitOptions,
    pub scanner: &'a mut Scanner,
    pub inline: &'a mut Inline,
    /// The text only pretends to be complete.
    pub is_provisional: bool,
}

impl Reader<'_> {
    /// The rank of a cut after line `index`. A rank below `least` need not be exact.
    #[inline]
    pub fn rank_after(&mut self, index: usize, least: Rank) -> Known<Rank> {
        use Kind::*;
        let kind = self.scanner.known(index).shape.kind;
        let next = match self.scanner.line(self.source, index + 1) {
            Ok(Some(next)) => next,
            Ok(None) => return Ok(Rank::Paragraph),
            Err(_)
                if matches!(kind, Text | MoreText | Rule | FenceClose | Delimiter | Row)
                    && self.scanner.ends_in_blank(index) =>
            {
                return Ok(Rank::Paragraph);
            }
            // The line may be long with trailing spaces, which are gone over for each try.
            Err(_) if self.scanner.is_arriving(index) => {
                return Err(self.source.wait(self.scanner.known(index).piece_end()));
            }
            Err(wait) => return Err(wait),
        };
        Ok(match (kind, next.shape.kind) {
            (Code, Code) | (IndentedCode, IndentedCode) | (Row, Row) => Rank::Row,
            (Heading | Underline, _) | (Delimiter, Row) | (Code, FenceClose) => Rank::Orphan,
            (FenceOpen, Code | FenceClose) => Rank::Broken,
            _ if next.after_blank => Rank::Paragraph,
            _ if least > Rank::Line => Rank::Line,
            _ if next.shape.maths.is_some() => self.rank_in_maths(index, &next)?,
            (_, Delimiter | Underline) => Rank::Broken,
            (_, MoreText) => self.rank_of_soft_break(index, &next)?,
            _ => Rank::Line,
        })
    }

    /// Maths is not cut where one side would be left with only its markers.
    fn rank_in_maths(&mut self, index: usize, next: &Line) -> Known<Rank> {
        let head = &self.source.bytes()[next.shape.content..];
        if head.len() < 2 {
            self.source.if_complete(next.shape.content, ())?;
        }
        let closes =
            next.shape.maths.is_some_and(|maths| head.starts_with(maths.closer().as_bytes()));
        Ok(if closes || self.scanner.known(index).shape.maths.is_none() {
            Rank::Broken
        } else {
            Rank::Row
        })
    }

    fn rank_of_soft_break(&mut self, index: usize, next: &Line) -> Known<Rank> {
        // `2. Then` is a paragraph's line after text and a list item alone, and looks the same as
        // both.
        if self.kind_alone(next.shape.content)?.0 != Kind::Text {
            return Ok(Rank::Broken);
        }
        let end = self.scanner.known(index).piece_end();
        self.rank_among_spans(index, end, next.shape.content, Rank::Line)
    }

    /// Whether some cut inside `line` could have the rank `least`.
    pub fn may_cut_within(line: &Line, least: Rank) -> bool {
        least
            <= match line.shape.kind {
                Kind::Text | Kind::MoreText => Rank::Sentence,
                Kind::Row => Rank::Mended,
                _ => Rank::Awkward,
            }
    }

    /// The rank of a cut at `at`, inside line `index`. A rank below `least` need not be exact.
    /// `origin` is an earlier boundary between graphemes.
    pub fn rank_within(
        &mut self,
        index: usize,
        at: usize,
        origin: usize,
        least: Rank,
    ) -> Known<Rank> {
        let (text, line) = (self.source.text, self.scanner.known(index));
        let (head, tail) = text.split_at(at);
        let (Some(before), Some(next)) = (head.chars().next_back(), tail.chars().next()) else {
            return Ok(Rank::Char);
        };
        let is_code = matches!(line.shape.kind, Kind::Code | Kind::IndentedCode);
        let is_prose =
            matches!(line.shape.kind, Kind::Text | Kind::MoreText | Kind::Row | Kind::Heading);
        let mut rank = match at > line.shape.content {
            true if is_code && before == ' ' && next != ' ' => Rank::Awkward,
            true if is_prose => rank_in_prose(&head[line.shape.content..], before, next),
            _ => Rank::Broken,
        };
        if rank < least {
            return Ok(rank);
        }
        let resume = if is_prose { self.source.skip(at, is_space)? } else { at };
        if !is_grapheme_boundary(&text[origin..], at - origin)
            || !is_grapheme_boundary(&text[origin..], resume - origin)
        {
            return Ok(Rank::Char);
        }
        if rank <= Rank::Awkward {
            return Ok(rank);
        }
        if self.kind_alone(resume)? != (Kind::Text, 0)
            || could_be_markup(&head[line.shape.content..])
        {
            return Ok(Rank::Broken);
        }
        rank = self.rank_among_spans(index, at, resume, rank)?;
        // `。**` ends a sentence only where the stars end a span.
        if resume == at && matches!(before, '*' | '_' | '~') && !self.inline.closes_at(at) {
            return Ok(Rank::Broken);
        }
        Ok(match (line.shape.kind, rank) {
            _ if rank <= Rank::Awkward => rank,
            _ if line.shape.maths.is_some() || line.shape.kind == Kind::Heading => {
                Rank::Awkward.min(rank)
            }
            _ if rank < Rank::Sentence && self.heads_next_line(index)? => Rank::Awkward,
            (kind, _) if kind != Kind::Row && !self.is_header(index, at)? => rank,
            (_, Rank::Word | Rank::Mended) => Rank::Awkward,
            _ => Rank::Mended,
        })
    }

    /// Whether the line under line `index` makes it a heading or a header. Only a short line waits
    /// to find out.
    fn heads_next_line(&mut self, index: usize) -> Known<bool> {
        let longest = self.options.max / 4;
        let is_short = |line: Line| line.end - line.shape.content <= longest;
        if !is_short(self.scanner.known(index)) {
            return Ok(false);
        }
        let next = self.scanner.line(self.source, index + 1)?;
        Ok(next.is_some_and(|next| matches!(next.shape.kind, Kind::Underline | Kind::Delimiter)))
    }

    /// Whether line `index` is a table's header. Only a line that fits in a message, with a pipe
    /// before `at`, waits to find out.
    fn is_header(&mut self, index: usize, at: usize) -> Known<bool> {
        let line = self.scanner.known(index);
        let (content, end) = (line.shape.content, line.end);
        if end - content > self.options.max
            || !self.source.bytes()[content..at.min(content + 128)].contains(&b'|')
        {
            return Ok(false);
        }
        let next = self.scanner.line(self.source, index + 1)?;
        Ok(next.is_some_and(|next| next.shape.kind == Kind::Delimiter))
    }

    /// The kind of the text at `at`, and how many containers it would open, if a message began with
    /// it.
    fn kind_alone(&self, at: usize) -> Known<(Kind, usize)> {
        // A list marker, the longest, has nine digits, a stop and a space.
        const ENOUGH: usize = 11;
        let rest = &self.source.bytes()[at..];
        let markup =
            rest.iter().take(ENOUGH).take_while(|&&byte| markdown::is_markup(byte)).count();
        let len = match rest.get(markup) {
            Some(b'\n' | b'\r') => markup,
            Some(_) => markup + 1,
            None => self.source.if_complete(at, markup)?,
        };
        let mut blocks = Blocks::default();
        Ok((blocks.read(rest, 0..len).kind, blocks.containers.len()))
    }

    /// Lowers `rank` if a cut that ends a piece at `end` and starts the next at `resume` is in a
    /// span.
    fn rank_among_spans(
        &mut self,
        index: usize,
        end: usize,
        resume: usize,
        rank: Rank,
    ) -> Known<Rank> {
        self.read_spans(index, end)?;
        Ok(match (self.inline.around(end).is_empty(), rank) {
            (true, _) => rank,
            _ if self.mendable_spans(end, resume).is_empty() => Rank::Broken,
            (_, Rank::Word) => Rank::Awkward,
            _ => Rank::Mended,
        })
    }

    /// The spans around `end`, innermost first, if all of them can be closed there and reopened at
    /// `resume`.
    pub fn mendable_spans(&self, end: usize, resume: usize) -> SmallVec<[&Span; 4]> {
        let (text, mut spans) = (self.source.bytes(), self.inline.around(end));
        let mendable = |span: &&Span| {
            let touches_backtick = span.kind == SpanKind::Code
                && (text[end - 1] == b'`' || text.get(resume) == Some(&b'`'));
            let leaves_text = span.opener.end < end && resume < span.closer.start;
            leaves_text
                && !touches_backtick
                && !matches!(span.kind, SpanKind::Image | SpanKind::Maths)
        };
        let markers: usize = spans.iter().map(|span| span.opener.len() + span.closer.len()).sum();
        if markers > self.options.max / 2 || !spans.iter().all(mendable) {
            spans.clear();
        }
        spans
    }

    /// Reads the paragraph of line `index` until the spans around `at` are known.
    pub fn read_spans(&mut self, index: usize, at: usize) -> Known<()> {
        let line = self.scanner.known(index);
        let start = if line.shape.kind == Kind::Row { line.shape.content } else { line.leaf_start };
        if self.inline.start != start {
            *self.inline = Inline::new(start);
        }
        let (mut last, mut ended) = (index, false);
        while self.inline.settled() < at {
            // Reading is bounded, so that a paragraph of many megabytes costs no more per cut.
            let end = self.scanner.known(last).end;
            let bound = self.source.text.floor_char_boundary(end.min(at + 3 * REACH));
            self.inline
                .read(Source { text: &self.source.text[..bound], complete: ended && bound == end });
            if ended || bound < end || self.inline.settled() >= at {
                break;
            }
            // A span that is still open costs a read for each doubling of the text after it.
            while !ended && self.scanner.known(last).end <= end + (end - at.min(end)) {
                match self.scanner.line(self.source, last + 1) {
                    Ok(Some(next)) if next.shape.kind == Kind::MoreText => last += 1,
                    Err(_) if self.scanner.known(last).end > end => break,
                    Err(_) if !self.scanner.ends_in_blank(last) => {
                        return Err(self.source.wait(at));
                    }
                    _ => ended = true,
                }
            }
        }
        Ok(())
    }
}

fn rank_in_prose(head: &str, before: char, next: char) -> Rank {
    let is_marker = |c| matches!(c, '*' | '_' | '~' | '`' | '\\' | '!' | '$' | '>');
    match (before.is_whitespace(), is_space(next)) {
        (true, _) => Rank::Broken,
        (false, true) if markdown::ends_sentence(head) => Rank::Sentence,
        (false, true) => Rank::Space,
        _ if before.is_ascii_alphanumeric() && next.is_ascii_alphanumeric() => Rank::Word,
        _ if markdown::ends_unspaced_sentence(head, next) => Rank::Sentence,
        // A marker's meaning depends on both of its neighbours.
        _ if is_marker(before) || is_marker(next) => Rank::Broken,
        _ => Rank::Word,
    }
}

/// A space at which a line may break.
pub(super) fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{3000}')
}

/// Whether the start of a line, cut off from the rest, could turn into a rule or an underline.
fn could_be_markup(head: &str) -> bool {
    head.len() <= 24 && head.bytes().all(|byte| b"-=*_ ".contains(&byte))
}

fn is_grapheme_boundary(text: &str, at: usize) -> bool {
    let is_ascii = at > 0 && text.as_bytes().get(at - 1..=at).is_some_and(<[u8]>::is_ascii);
    is_ascii || GraphemeCursor::new(at, text.len(), true).is_boundary(text, 0).unwrap_or(true)
}
