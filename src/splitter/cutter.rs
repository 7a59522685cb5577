//! Cuts a text into pieces, one at a time. It holds no text, so every caller keeps its own just
//! once.
//!
//! ```text
//!            first ink                a break that fits
//! between ─────────────▶ in a piece ─────────────────────▶ between
//! ```

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use core::ops::Range;

use super::fit::{Draft, Fitted};
use super::opening::Opening;
use super::rank::Reader;
use super::search::Place;
use super::{SplitOptions, repair};
use crate::markdown::{self, Inline, Kind, Known, Line, Scanner, Source, Wait};

/// A range of the source, and what makes it a message.
#[derive(Debug)]
pub(crate) struct Piece {
    /// What was left out between the piece before and this one.
    pub gap: Range<usize>,
    pub source: Range<usize>,
    pub(super) opening: Option<Box<Opening>>,
    pub(super) closing: String,
    /// The message, if it is not just the source.
    pub(super) repaired: Option<String>,
}

impl Piece {
    /// The message. `text` is what the piece was cut from.
    pub fn into_message(self, text: &str) -> Cow<'_, str> {
        self.repaired.map_or(Cow::Borrowed(&text[self.source]), Cow::Owned)
    }

    /// Whether something was added to close it.
    pub fn is_closed(&self) -> bool {
        !self.closing.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cutter {
    scanner: Scanner,
    inline: Inline,
    /// Where the last piece ended, the markers that it closed, and whether it closed a fence.
    from: usize,
    line: usize,
    reopen: String,
    pub in_fence: bool,
    /// Where the last piece with ink ended.
    gap_start: usize,
    draft: Option<Draft>,
    is_provisional: bool,
    /// A piece is begun as soon as it can be, and not only when it could end.
    pub begins_early: bool,
    /// How much text the last call to [`ready`](Self::ready) had, and what it had to wait for.
    seen: usize,
    wait: Wait,
}

impl Cutter {
    /// A cutter that takes the text before `offset` as already cut.
    pub fn starting_at(offset: usize) -> Self {
        Self { from: offset, gap_start: offset, ..Self::default() }
    }

    /// Starts on another text, and keeps its memory for it.
    pub fn reset(&mut self) {
        *self = Self { scanner: core::mem::take(&mut self.scanner).emptied(), ..Self::default() };
    }

    /// A copy for cutting a text as if it were complete. Its cuts are never earlier than the true
    /// ones will be, so text that is shown by them only ever moves on to a later message.
    pub fn provisional(&self) -> Self {
        Self { is_provisional: true, ..self.clone() }
    }

    /// Lets the next call use other options than the last one did.
    pub fn reconsider(&mut self, options: &SplitOptions, min: Option<usize>) {
        self.draft =
            self.draft.take().map(|draft| Draft::new(draft.start, draft.opening, options, min));
        self.wait = Wait::default();
    }

    /// The next piece of a text that goes on, if it is certain. For callers that ask at any time.
    pub fn ready(
        &mut self,
        text: &str,
        options: &SplitOptions,
        min: Option<usize>,
    ) -> Option<Piece> {
        let (seen, new) = text.split_at(core::mem::replace(&mut self.seen, text.len()));
        if !self.wait.is_over(seen, new) {
            return None;
        }
        let next = self.next(Source { text, complete: false }, options, min);
        self.wait = *next.as_ref().err().unwrap_or(&Wait::default());
        next.ok()?
    }

    /// How much more text it takes for [`ready`](Self::ready) to give anything.
    pub fn appetite(&self) -> Wait {
        self.wait.moved(self.seen, 0)
    }

    /// The next piece, if the text ends here.
    #[inline]
    pub fn rest(
        &mut self,
        text: &str,
        options: &SplitOptions,
        min: Option<usize>,
    ) -> Option<Piece> {
        self.wait = Wait::default();
        self.next(Source { text, complete: true }, options, min)
            .expect("a complete text needs no wait")
    }

    /// The gap before the next piece, if nothing up to its end matters to the rest of the text.
    pub fn clean_gap(&self) -> Option<Range<usize>> {
        let draft = self.draft.as_ref().filter(|draft| draft.opening.is_none())?;
        let line = self.scanner.known(draft.start.line);
        (line.shape.root && line.shape.maths.is_none() && line.start == draft.start.at)
            .then_some(self.gap_start..line.start)
    }

    /// How much of the text has been cut.
    pub fn position(&self) -> usize {
        self.from
    }

    /// The next piece, or `None` when a complete text is used up.
    ///
    /// With `min`, a piece ends at the first preferred break that makes it so long. Without, it is
    /// filled.
    pub(super) fn next(
        &mut self,
        source: Source<'_>,
        options: &SplitOptions,
        min: Option<usize>,
    ) -> Known<Option<Piece>> {
        loop {
            if self.draft.is_none() {
                let (start, opening) = match self.begin(source, options) {
                    Ok(Some(begun)) => begun,
                    Ok(None) => return Ok(None),
                    Err(wait) if self.begins_early => return Err(wait),
                    Err(wait) => {
                        let start = Place { at: self.from, line: self.line };
                        return Err(Draft::new(start, None, options, min)
                            .wait(options)
                            .not_before(wait.most));
                    }
                };
                self.draft = Some(Draft::new(start, opening, options, min));
            }
            let Some(draft) = &mut self.draft else { return Ok(None) };
            let mut reader = Reader {
                source,
                options,
                scanner: &mut self.scanner,
                inline: &mut self.inline,
                is_provisional: self.is_provisional,
            };
            let Fitted { cut, source: range, closing, repaired } = match reader.fit(draft) {
                Err(Wait::AGAIN) => {
                    self.reconsider(options, min);
                    continue;
                }
                fitted => fitted?,
            };
            let opening = self.draft.take().and_then(|draft| draft.opening);
            let gap = self.gap_start..range.start;
            (self.from, self.line, self.reopen, self.in_fence) =
                (cut.end, cut.line, closing.reopen, closing.in_fence);
            // Only an indent wider than a message makes a piece without ink.
            if !source.text[range.clone()].trim_start().is_empty() {
                (self.from, self.gap_start) = (range.end, range.end);
                return Ok(Some(Piece {
                    gap,
                    source: range,
                    opening,
                    closing: closing.text,
                    repaired,
                }));
            }
        }
    }

    /// Finds where the next piece starts, and what it needs in order to stand alone.
    #[inline(never)]
    fn begin(
        &mut self,
        source: Source<'_>,
        options: &SplitOptions,
    ) -> Known<Option<(Place, Option<Box<Opening>>)>> {
        let Some((line, ink)) = self.next_ink(source)? else { return Ok(None) };
        let (text, index, shape) = (source.text, self.line, line.shape);
        self.inline.forget_before(self.from);
        let mid_line = match shape.kind {
            // Spaces are part of code, so a modest number of them is kept.
            Kind::Code | Kind::IndentedCode
                if self.from > line.start && ink - self.from <= options.max / 4 =>
            {
                Some(self.from)
            }
            _ if self.from > line.start => Some(ink),
            Kind::MoreText => Some(ink.max(shape.content)),
            Kind::FenceOpen => overlong_info(text, &line, options),
            _ => None,
        };
        let counts_up = shape.number.is_some_and(|number| number.counts_up);
        if mid_line.is_none() && shape.root && shape.maths.is_none() && !counts_up {
            self.scanner.forget_before(index, None);
            return Ok(Some((Place { at: line.start, line: index }, None)));
        }
        let (blocks, after) = if mid_line.is_some() {
            let after = self.scanner.blocks_after(source.bytes(), index);
            (after.clone(), after)
        } else {
            let before = self.scanner.blocks_before(source.bytes(), index);
            (before.clone(), before.after(source.bytes(), line.start..line.end))
        };
        let opening = repair::lead(text, &line, &after, mid_line.is_some(), options).map(|lead| {
            Box::new(Opening { blocks, mid_line: mid_line.is_some(), lead: lead + &self.reopen })
        });
        let starts_quoted_code = shape.kind == Kind::FenceOpen
            && text[self.from.min(line.start)..line.start]
                .lines()
                .skip(1)
                .all(|blank| blank.trim() == ">");
        let at = match (&opening, mid_line) {
            (Some(_), Some(at)) => at,
            // In a quote, a fence keeps the bare `>` above it, as the code in it does.
            (Some(_), None) if shape.kind == Kind::Code || starts_quoted_code => {
                self.start_of_blanks(source, &line, options)
            }
            _ => self.from.max(line.start),
        };
        self.scanner.forget_before(index, Some(after));
        Ok(Some((Place { at, line: index }, opening)))
    }

    /// Moves on to the next line with something to show, and returns it and its first ink.
    fn next_ink(&mut self, source: Source<'_>) -> Known<Option<(Line, usize)>> {
        if source.complete && source.text[self.from..].trim_start().is_empty() {
            return Ok(None);
        }
        while let Some(line) = self.scanner.line(source, self.line)? {
            let rest =
                source.text.get(self.from.max(line.start)..line.end).unwrap_or("").trim_start();
            // The piece before has closed this fence already.
            let is_spare = line.shape.kind == Kind::FenceClose && self.in_fence;
            if !rest.is_empty() && !is_spare {
                return Ok(Some((line, line.end - rest.len())));
            }
            if self.scanner.is_arriving(self.line) {
                return Err(source.wait(self.from));
            }
            self.in_fence &= !is_spare;
            self.line += 1;
        }
        Ok(None)
    }

    /// The start of the few blank lines between the last piece and `line`, or else of `line`.
    fn start_of_blanks(&self, source: Source<'_>, line: &Line, options: &SplitOptions) -> usize {
        let mut blanks = markdown::lines(&source.bytes()[..line.start], self.from).skip(1);
        let few = options.max_lines.map_or(3, |max| (max.get() / 4).min(3));
        blanks
            .next()
            .filter(|first| {
                line.start - first.start <= options.max / 8 && blanks.take(few).count() < few
            })
            .map_or(line.start, |first| first.start)
    }
}

/// Where a fence's info string starts, if it would fill a message. That is no language, so it is
/// shown as code.
fn overlong_info(text: &str, line: &Line, options: &SplitOptions) -> Option<usize> {
    let opener = text[line.shape.content..line.end].trim_end();
    let info = opener.trim_start_matches(['`', '~']);
    let is_numbered = text[line.start..line.shape.content].contains(['.', ')']);
    // A message needs the closing marker too, two line ends and a character of code.
    let rest = opener.len() - info.len() + 2 + options.unit.widest();
    let is_overlong =
        !info.is_empty() && !is_numbered && options.unit.count(opener) + rest > options.max;
    is_overlong.then(|| line.shape.content + opener.len() - info.len())
}
