//! What is added on each side of a cut, so that both sides read as they did together.

use alloc::borrow::Cow;
use alloc::string::String;
use core::iter::repeat_n;

use super::SplitOptions;
use super::rank::{Rank, Reader, is_space};
use super::search::Break;
use crate::markdown::{self, Blocks, Container, Kind, Known, Leaf, Line};

/// What ends a piece, and the inline markers with which the next one starts.
#[derive(Debug, Default)]
pub(super) struct Closing {
    /// Written as it would stand in the source, so that it is indented like the lines above it.
    pub text: String,
    pub reopen: String,
    pub in_fence: bool,
}

impl Reader<'_> {
    /// Closes whatever is open at `cut`.
    pub fn closing(&mut self, cut: Break) -> Known<Closing> {
        let (line, mut closing) = (self.scanner.known(cut.line), Closing::default());
        let in_fence = matches!(line.shape.kind, Kind::FenceOpen | Kind::Code);
        if cut.rank >= Rank::Space && !in_fence {
            return Ok(closing);
        }
        let next = if cut.end < line.piece_end() || in_fence {
            None
        } else {
            self.scanner.line(self.source, cut.line + 1)?
        };
        let maths = next.unwrap_or(line).shape.maths;
        if in_fence || maths.is_some() {
            let blocks = self.scanner.blocks_after(self.source.bytes(), cut.line);
            // A marker that would fill the message is not repeated, on either side of the cut.
            if matches!(blocks.leaf, Leaf::Fenced(fence) if fence.len > self.options.max / 2) {
                return Ok(closing);
            }
            closing.text.push('\n');
            closing.text.push_str(&blocks.prefix());
            match (blocks.leaf, maths) {
                (Leaf::Fenced(fence), _) => closing.text.extend(
                    repeat_n(' ', fence.indent).chain(repeat_n(char::from(fence.byte), fence.len)),
                ),
                (_, maths) => closing.text.extend(maths.map(markdown::Maths::closer)),
            }
            closing.in_fence = in_fence;
        } else if matches!(line.shape.kind, Kind::Text | Kind::MoreText | Kind::Row | Kind::Heading)
            && cut.end > line.shape.content
        {
            self.read_spans(cut.line, cut.end)?;
            let resume = match next {
                Some(next) => next.shape.content,
                None => self.source.skip(cut.end, is_space)?,
            };
            let spans = self.mendable_spans(cut.end, resume);
            closing.text.extend(spans.iter().map(|span| &self.source.text[span.closer.clone()]));
            closing
                .reopen
                .extend(spans.iter().rev().map(|span| &self.source.text[span.opener.clone()]));
        }
        Ok(closing)
    }
}

/// What goes before a piece that starts in `line`: the opening line of its fence or maths, or the
/// header of its table. If the piece starts in mid-line, that line's prefix follows.
///
/// Returns `None` if even the shortest form would leave too little room for the text.
pub(super) fn lead(
    text: &str,
    line: &Line,
    blocks: &Blocks,
    mid_line: bool,
    options: &SplitOptions,
) -> Option<String> {
    let mut prefix = "> ".repeat(
        blocks.containers.iter().filter(|&&container| container == Container::Quote).count(),
    );
    let with_prefix = |prefix: &str, lines: &[&str]| {
        let mut lead: String = lines.iter().flat_map(|line| [prefix, line, "\n"]).collect();
        lead.push_str(if mid_line { prefix } else { "" });
        lead
    };
    // Both leave a margin for a character of any width.
    let within = |share: usize| {
        move |lead: &String| options.unit.count(lead).saturating_add(options.unit.widest()) <= share
    };
    let (half, most) = (within(options.max / 2), within(options.max - options.max / 8));
    // The search for these lines is bounded, since a longer one could not be repeated anyway.
    let near = &text[..text
        .floor_char_boundary(blocks.leaf_start.saturating_add(options.max.saturating_mul(16)))];
    let mut opening_lines =
        markdown::lines(near.as_bytes(), blocks.leaf_start).map(|line| near[line].trim_end());
    match (line.shape.kind, blocks.leaf, line.shape.maths) {
        (Kind::FenceOpen, ..) if !mid_line => Some(String::new()),
        (Kind::FenceOpen | Kind::Code, Leaf::Fenced(fence), _) => {
            prefix.extend(repeat_n(' ', fence.indent));
            let opener = opening_lines.next()?;
            let (marker, info) = opener.split_at_checked(fence.len)?;
            let language = &opener[..opener.len()
                - info.trim_start().trim_start_matches(|c: char| !c.is_whitespace()).len()];
            let closer = 1 + prefix.len() + fence.len;
            let leaves_room = within((options.max - options.max / 8).saturating_sub(closer));
            let forms = if line.shape.kind == Kind::Code {
                [opener, language, marker]
            } else {
                [marker; 3]
            };
            forms.into_iter().map(|form| with_prefix(&prefix, &[form])).find(leaves_room)
        }
        (Kind::Row, Leaf::Table, _) => {
            let (header, delimiter) = (
                opening_lines.next()?,
                opening_lines.next().unwrap_or("").trim_start_matches(['>', ' ', '\t']),
            );
            let compact = || {
                with_prefix(
                    &prefix,
                    &[&squeeze(header, ' ', 1), &squeeze(&squeeze(delimiter, '-', 3), ' ', 1)],
                )
            };
            Some(with_prefix(&prefix, &[header, delimiter]))
                .filter(half)
                .or_else(|| Some(compact()).filter(most))
        }
        (_, _, Some(maths)) => Some(with_prefix(&prefix, &[maths.opener()])).filter(half),
        (Kind::IndentedCode, ..) => Some(with_prefix(&(prefix + "    "), &[])).filter(most),
        _ => Some(with_prefix(&prefix, &[])).filter(|lead| lead.is_empty() || half(lead)),
    }
}

/// `text` with each run of `filler` cut down to `keep`.
fn squeeze(text: &str, filler: char, keep: usize) -> Cow<'_, str> {
    let mut run = 0;
    text.chars()
        .filter(|&c| {
            run = if c == filler { run + 1 } else { 0 };
            run <= keep
        })
        .collect()
}
