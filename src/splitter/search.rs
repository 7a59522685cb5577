//! Chooses the break at which a piece ends.

use super::rank::{Rank, Reader};
use super::ruler::Ruler;
use crate::markdown::{self, Ending, Kind, Known, Wait};

/// A place where a piece can end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Break {
    pub end: usize,
    /// The index of the line that `end` is in, or at the end of.
    pub line: usize,
    pub rank: Rank,
}

/// A place in the text, with the index of its line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub at: usize,
    pub line: usize,
}

impl Reader<'_> {
    /// Chooses where a piece from `start` ends, given that the text goes on past `edge`.
    ///
    /// It takes the last break of the best rank. But a break that leaves the message under three
    /// quarters full must earn that, by keeping whole what follows it: the paragraph after a
    /// paragraph break, the sentence after a sentence, the fence or link after a space. What has to
    /// be cut anyway might as well fill this message.
    ///
    /// Any break in prose past `floor` is better than one before it. Returns `None` if nothing
    /// ranks as high as `worst`.
    pub fn settle(
        &mut self,
        start: Place,
        floor: Option<usize>,
        edge: usize,
        worst: Rank,
    ) -> Known<Option<Break>> {
        let mut best = Rank::from(self.options.preference);
        if let Some(floor) = floor.filter(|&floor| floor + 1 < edge) {
            // A preferred break there would have ended the piece, and one fence has no other.
            let is_code = self.is_one_fence(floor, edge)?;
            for rank in ranks(best, Rank::Space).skip(1).filter(|_| !is_code) {
                if let Some(found) = self.last_break(rank, start, floor, edge)? {
                    return Ok(Some(found));
                }
            }
            best = Rank::Space;
        }
        let full = edge - (edge - start.at) / 4;
        for rank in ranks(best, worst) {
            let Some(found) = self.last_break(rank, start, start.at, edge)? else { continue };
            let earned = match rank {
                _ if rank == worst => true,
                // Or the next message might be so short that this one could have held it.
                Rank::Paragraph if found.end >= full => {
                    self.keeps_whole(found, Rank::Line, edge)?
                }
                _ if found.end >= full && rank != Rank::Orphan => true,
                _ => self.keeps_whole(found, rank, edge)?,
            };
            if earned {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Whether the lines from `floor` to `edge` are all code, in one fence.
    fn is_one_fence(&mut self, floor: usize, edge: usize) -> Known<bool> {
        let index = self.scanner.line_before(self.source, edge)?;
        let line = self.scanner.known(index);
        Ok(line.shape.kind == Kind::Code && line.leaf_start <= floor && line.end > edge)
    }

    /// Whether a message that starts at `cut` would reach a break of rank `least` past `edge`.
    fn keeps_whole(&mut self, cut: Break, least: Rank, edge: usize) -> Known<bool> {
        if self.is_provisional {
            return Ok(false);
        }
        let ink = self.source.skip(cut.end, char::is_whitespace)?;
        let mut room = Ruler::message(ink, "", self.options);
        if ink >= edge || self.source.complete && room.plainly_holds(self.source.text) {
            return Ok(true);
        }
        let mut from = Place { at: edge, line: self.scanner.line_before(self.source, edge)? };
        if least > Rank::Row && self.is_code_throughout(from.line, &mut room) {
            return Ok(false);
        }
        let found = self.first_break(least, ink, &mut from, &mut room);
        // Each new try starts the whole choice again, so it is not made for every line.
        let patient = self.source.wait(edge).most + 64;
        found.map(|found| found.is_some()).map_err(|wait| wait.not_before(patient.min(wait.most)))
    }

    /// Whether line `index` is plainly in a fence that goes on past `room`.
    fn is_code_throughout(&self, index: usize, room: &mut Ruler) -> bool {
        let (text, line) = (self.source.text, self.scanner.known(index));
        (line.shape.kind, line.shape.kept) == (Kind::Code, 0)
            && room.edge(text).is_some_and(|edge| {
                let code = &text.as_bytes()[line.start.min(edge)..edge];
                markdown::markers(code).next().is_none() && !text[edge..].trim_start().is_empty()
            })
    }

    /// The last break of rank `least` or better that is past `floor` and not past `edge`.
    pub fn last_break(
        &mut self,
        least: Rank,
        start: Place,
        floor: usize,
        edge: usize,
    ) -> Known<Option<Break>> {
        let mut index = self.scanner.line_before(self.source, edge)?;
        let (mut underlined, mut is_code_below, mut is_tight_below) = (None, false, false);
        loop {
            let line = self.scanner.known(index);
            let is_code = line.shape.kind == Kind::Code;
            // All the lines of a paragraph are a heading if it turns out to be underlined.
            let is_ruled_out = least > Rank::Row && is_code && is_code_below
                || least == Rank::Paragraph && is_tight_below
                || least > Rank::Awkward && underlined == Some(line.leaf_start);
            if !is_ruled_out
                && let Some(found) = self.last_in(index, least, start.at, floor, edge)?
            {
                return Ok(Some(found));
            }
            if index == start.line || line.start <= floor {
                return Ok(None);
            }
            if line.shape.kind == Kind::Underline {
                underlined = Some(line.leaf_start);
            }
            is_tight_below = !line.after_blank;
            (index, is_code_below) =
                (self.scanner.above(self.source, index, least <= Rank::Row)?, is_code);
        }
    }

    /// The same within line `index`, or at its end.
    #[inline]
    fn last_in(
        &mut self,
        index: usize,
        least: Rank,
        origin: usize,
        floor: usize,
        edge: usize,
    ) -> Known<Option<Break>> {
        let line = self.scanner.known(index);
        let end = line.piece_end();
        if floor < end && end <= edge {
            let rank = self.rank_after(index, least)?;
            if rank >= least {
                return Ok(Some(Break { end, line: index, rank }));
            }
        }
        if Self::may_cut_within(&line, least) {
            for at in (floor.max(line.start) + 1..end.min(edge + 1)).rev() {
                if let Some(found) = self.break_within(index, at, origin, least)? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    /// The first break of rank `least` or better that is past `from` and within `room`.
    /// `from` moves on as places are ruled out, so a search that has to wait loses no work.
    pub fn first_break(
        &mut self,
        least: Rank,
        origin: usize,
        from: &mut Place,
        room: &mut Ruler,
    ) -> Known<Option<Break>> {
        while let Some(line) = self.scanner.line(self.source, from.line)? {
            let (index, end) = (from.line, line.piece_end());
            let edge = room.edge(&self.source.text[..end]).unwrap_or(end);
            let within = Self::may_cut_within(&line, least);
            if within {
                for at in from.at.max(line.start) + 1..end.min(edge + 1) {
                    if let Some(found) = self.break_within(index, at, origin, least)? {
                        return Ok(Some(found));
                    }
                    from.at = at;
                }
            }
            if end > edge {
                break;
            }
            let patient =
                |soonest: Wait| room.wait().not_before(soonest.most).or(least.ending(), 0);
            if self.scanner.is_arriving(index) {
                let soonest = self.source.wait(end);
                return Err(if within { soonest.or(Ending::Any, 0) } else { patient(soonest) });
            }
            if end > from.at {
                let rank = self.rank_after(index, least).map_err(|wait| {
                    // Only the next line tells whether a blank one has ended such code.
                    let may_end = line.shape.kind == Kind::IndentedCode
                        || line.shape.kept > 0 && self.scanner.ends_in_blank(index);
                    if least == Rank::Paragraph && !may_end { patient(wait) } else { wait }
                })?;
                if rank >= least {
                    return Ok(Some(Break { end, line: index, rank }));
                }
            }
            from.line += 1;
        }
        Ok(None)
    }

    #[inline(always)]
    fn break_within(
        &mut self,
        line: usize,
        at: usize,
        origin: usize,
        least: Rank,
    ) -> Known<Option<Break>> {
        let bytes = self.source.bytes();
        let most = match (bytes[at - 1], bytes[at]) {
            (b' ', _) => Rank::Awkward,
            (before, next) if before.is_ascii_alphanumeric() && next.is_ascii_graphic() => {
                Rank::Word
            }
            (before, _) if before.is_ascii_alphanumeric() => Rank::Space,
            _ => Rank::Sentence,
        };
        if least > most || !self.source.text.is_char_boundary(at) {
            return Ok(None);
        }
        let rank = self.rank_within(line, at, origin, least)?;
        Ok((rank >= least).then_some(Break { end: at, line, rank }))
    }
}

fn ranks(best: Rank, worst: Rank) -> impl Iterator<Item = Rank> {
    Rank::BEST_FIRST.into_iter().filter(move |rank| (worst..=best).contains(rank))
}
