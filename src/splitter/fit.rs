//! Finds the end of one piece, such that the message fits with its repairs.

use alloc::boxed::Box;
use alloc::string::String;
use core::ops::Range;

use super::opening::Opening;
use super::rank::{Rank, Reader};
use super::repair::Closing;
use super::ruler::Ruler;
use super::search::{Break, Place};
use super::{ChunkMode, SplitOptions};
use crate::markdown::{self, Kind, Known, Wait};

/// A piece whose end is not known yet.
#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub start: Place,
    pub opening: Option<Box<Opening>>,
    room: Ruler,
    /// Measures out the least length, if the piece ends at the first preferred break past that.
    minimum: Option<Ruler>,
    /// How far the search for that break has come.
    searched: Option<Place>,
}

impl Draft {
    pub fn new(
        start: Place,
        opening: Option<Box<Opening>>,
        options: &SplitOptions,
        min: Option<usize>,
    ) -> Self {
        let min = if options.mode == ChunkMode::Newline { Some(0) } else { min };
        let minimum = min.map(|min| Ruler::new(start.at, min.saturating_sub(1), options.unit));
        Self {
            start,
            room: room(start, opening.as_deref(), options),
            opening,
            minimum,
            searched: None,
        }
    }

    /// What must arrive before it could end, while it is short of its least length.
    pub fn wait(&self, options: &SplitOptions) -> Wait {
        let wait = self.room.wait();
        let Some(floor) = self.minimum.as_ref().map(|minimum| minimum.wait().most) else {
            return wait;
        };
        match preferred(options) {
            Rank::Sentence => wait.by(floor),
            rank => wait.or(rank.ending(), floor),
        }
    }
}

/// The least break at which a piece ends before it is full.
fn preferred(options: &SplitOptions) -> Rank {
    if options.mode == ChunkMode::Newline { Rank::Paragraph } else { options.preference.into() }
}

fn room(start: Place, opening: Option<&Opening>, options: &SplitOptions) -> Ruler {
    Ruler::message(start.at, opening.map_or("", |opening| &opening.lead), options)
}

/// A piece that fits.
pub(super) struct Fitted {
    pub cut: Break,
    pub source: Range<usize>,
    pub closing: Closing,
    /// The message, if it is not just the source.
    pub repaired: Option<String>,
}

impl Reader<'_> {
    /// Ends `draft`.
    pub fn fit(&mut self, draft: &mut Draft) -> Known<Fitted> {
        let (text, options) = (self.source.text, self.options);
        let floor = draft.minimum.as_mut().and_then(|minimum| minimum.edge(text));
        if let Some(minimum) = &draft.minimum {
            draft.room.catch_up(minimum);
        }
        let cut = match self.natural_end(draft, floor)? {
            Some(cut) => cut,
            None => {
                let edge = draft.room.edge(text).unwrap_or(text.len());
                self.forced_end(draft, floor, edge, options.max_lines.is_some())?
            }
        };
        self.repair(draft, floor, cut)
    }

    /// Repairs and rendering take room too, so `cut` moves back until all of it fits.
    #[inline(never)]
    fn repair(&mut self, draft: &mut Draft, floor: Option<usize>, mut cut: Break) -> Known<Fitted> {
        let (text, options, start) = (self.source.text, self.options, draft.start);
        let first_char = self.first_char(start);
        // Every round ends the piece sooner, so at worst one character is left.
        loop {
            let closing = self.closing(cut)?;
            let source = &text[start.at..cut.end];
            let source = if closing.text.is_empty() { source.trim_end() } else { source };
            let closed = (!closing.text.is_empty()).then(|| [source, &closing.text].concat());
            let repaired = match &draft.opening {
                Some(opening) => opening.apply(closed.as_deref().unwrap_or(source)).map(Some),
                None => Ok(closed),
            };
            let edge = match repaired {
                Err(misread) => {
                    let edge = cut.end.min(start.at + misread).saturating_sub(1);
                    if let Some(before) = self.last_break(Rank::Row, start, start.at, edge)? {
                        cut = before;
                        continue;
                    }
                    edge
                }
                Ok(repaired) => {
                    let message = repaired.as_deref().unwrap_or(source);
                    let size = if repaired.is_none() && options.measure.is_none() {
                        0
                    } else {
                        options.size(message)
                    };
                    if size <= options.max {
                        if repaired.is_some()
                            && options.is_too_tall(message)
                            && let last = self.scanner.line_before(self.source, cut.end)?
                            && let edge = self.scanner.known(last).start.max(start.at)
                            && let Some(shorter) = self.settle(start, floor, edge, Rank::Row)?
                        {
                            cut = shorter;
                            continue;
                        }
                        return Ok(Fitted {
                            cut,
                            source: start.at..start.at + source.len(),
                            closing,
                            repaired,
                        });
                    }
                    start.at + shortened(cut.end - start.at, size, options.max)
                }
            };
            if cut.end <= first_char.end {
                draft.opening = None;
                return Ok(Fitted {
                    cut,
                    source: first_char,
                    closing: Closing::default(),
                    repaired: None,
                });
            }
            cut = self.forced_end(draft, floor, text.floor_char_boundary(edge), false)?;
        }
    }

    /// The end that the piece comes to by itself, or `None` if its room runs out first.
    fn natural_end(&mut self, draft: &mut Draft, floor: Option<usize>) -> Known<Option<Break>> {
        let (text, start) = (self.source.text, draft.start);
        if let Some(floor) = floor {
            let least = preferred(self.options);
            let searched = match &mut draft.searched {
                Some(searched) => searched,
                none => none.insert(Place {
                    at: floor,
                    line: self.scanner.line_before(self.source, floor + 1)?.max(start.line),
                }),
            };
            if let Some(found) = self.first_break(least, start.at, searched, &mut draft.room)? {
                return Ok(Some(found));
            }
        }
        if draft.room.edge(text).is_some() {
            return Ok(None);
        }
        if !self.source.complete {
            return Err(draft.wait(self.options));
        }
        // The rest fits. Its lines are read only as far as they might leave a fence open.
        let (end, mut line) = (text.trim_end().len(), start.line);
        if let Some(marker) = markdown::markers(&text.as_bytes()[start.at..]).last() {
            line = self.scanner.line_before(self.source, start.at + marker + 3)?;
        }
        if matches!(self.scanner.known(line).shape.kind, Kind::FenceOpen | Kind::Code) {
            line = self.scanner.line_before(self.source, end)?;
        }
        Ok(Some(Break { end, line, rank: Rank::Paragraph }))
    }

    /// The best end by `edge`. A line cap gives way where keeping it would break something.
    fn forced_end(
        &mut self,
        draft: &Draft,
        floor: Option<usize>,
        mut edge: usize,
        is_line_cap: bool,
    ) -> Known<Break> {
        let (text, start) = (self.source.text, draft.start);
        let floor = floor.filter(|_| self.options.mode == ChunkMode::Length);
        if is_line_cap && text.as_bytes().get(edge) == Some(&b'\n') {
            let mut room = room(start, draft.opening.as_deref(), self.options).without_line_cap();
            if let Some(found) = self.settle(start, floor, edge, Rank::Row)? {
                return Ok(found);
            }
            let mut from = Place { at: edge, line: self.scanner.line_before(self.source, edge)? };
            if let Some(found) = self.first_break(Rank::Row, start.at, &mut from, &mut room)? {
                // A line that is begun costs no more if it is finished.
                let is_mid_line = matches!(found.rank, Rank::Space | Rank::Sentence);
                let later = if is_mid_line {
                    self.first_break(Rank::Line, start.at, &mut from, &mut room)?
                } else {
                    None
                };
                return Ok(later.unwrap_or(found));
            }
            edge = room.edge(text).unwrap_or(text.len());
        }
        let one_char =
            Break { end: self.first_char(start).end, line: start.line, rank: Rank::Char };
        Ok(self.settle(start, floor, edge, Rank::Char)?.unwrap_or(one_char))
    }

    /// The first character of a piece, past the blank lines of code that it may start with.
    fn first_char(&self, start: Place) -> Range<usize> {
        let at = start.at.max(self.scanner.known(start.line).start);
        at..self.source.text.ceil_char_boundary(at + 1)
    }
}

/// How many of `len` bytes to try next, when they came to `size` and only `max` is allowed.
fn shortened(len: usize, size: usize, max: usize) -> usize {
    let in_proportion = (len as u128 * max as u128 / size as u128) as usize;
    // A measure may jump, so no single step trusts it with more than half of the text.
    in_proportion.max(len / 2)
}
