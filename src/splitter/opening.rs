//! Makes a piece that starts inside some block stand on its own.
//!
//! A piece that starts inside a list item has lost the marker that explained its indentation, and
//! four spaces alone would turn it into code. So the indentation of every item that began before
//! the piece is taken off. Each line is then read twice, as part of the source and as part of the
//! piece, and the piece must end before the first line whose two readings differ.

use alloc::string::{String, ToString};
use core::iter::repeat_n;

use crate::markdown::{self, Blocks, Container, Cursor, Kind, Leaf, Shape};

/// What a piece needs to know about the text before it.
#[derive(Clone, Debug)]
pub(super) struct Opening {
    /// The state before the piece's first line, or after it if the piece starts in mid-line.
    pub blocks: Blocks,
    pub mid_line: bool,
    pub lead: String,
}

impl Opening {
    /// The message for `source`, or the offset of a line in it that must start a new message.
    pub fn apply(&self, source: &str) -> Result<String, usize> {
        let mut message = String::with_capacity(self.lead.len() + source.len() + 1);
        message.push_str(&self.lead);
        // A reopened fence or table at the top level puts everything after it right.
        let is_reopened = self.blocks.containers.is_empty()
            && matches!(self.blocks.leaf, Leaf::Fenced(_) | Leaf::Table);
        let copied = if is_reopened { 0 } else { self.mend(source, &mut message)? };
        message.push_str(&source[copied..]);
        message.truncate(message.trim_end().len());
        Ok(message)
    }

    /// Appends lines of `source` until the rest of it needs no change, and returns where that is.
    fn mend(&self, source: &str, message: &mut String) -> Result<usize, usize> {
        let mut lines = markdown::lines(source.as_bytes(), 0);
        let (mut original, mut alone) = (self.blocks.clone(), Blocks::default());
        let first = if self.mid_line { lines.next().unwrap_or(0..0) } else { 0..0 };
        original.move_to(first.clone());
        message.push_str(&source[first.clone()]);
        for line in markdown::lines(message.as_bytes(), 0) {
            alone.read(message.as_bytes(), line);
        }
        let (mut copied, mut inherited) = (first.end, original.containers.len());
        for line in lines {
            message.push_str(&source[copied..line.start]);
            copied = line.end;
            let start = message.len();
            push_dedented(message, &source[line.clone()], &original, inherited);
            let was = original.read(source.as_bytes(), line.clone());
            if was.kind != Kind::MoreText {
                inherited = inherited.min(was.kept.into());
            }
            read_alike(message, start, &mut alone, &was, line.start == 0).ok_or(line.start)?;
            let mut outer = original.containers.iter().take(inherited);
            if outer.all(|&container| container == Container::Quote) && alone.agrees_with(&original)
            {
                break;
            }
        }
        Ok(copied)
    }
}

/// Appends `line` without the indentation of the list items among the first `inherited` containers.
fn push_dedented(message: &mut String, line: &str, blocks: &Blocks, inherited: usize) {
    let mut cursor = Cursor::new(line.as_bytes());
    let entered = &blocks.containers[..blocks.enter(&mut cursor, inherited)];
    let quotes = entered.iter().filter(|&&container| container == Container::Quote).count();
    if quotes == entered.len() {
        return message.push_str(line);
    }
    message.extend(repeat_n("> ", quotes));
    // A tab is as wide as its column makes it, so one that is structure becomes spaces. In code it
    // stays.
    let structure = match blocks.leaf {
        Leaf::Fenced(fence) if entered.len() == blocks.containers.len() => {
            fence.indent.min(cursor.indent())
        }
        _ if entered.len() == blocks.containers.len() => cursor.indent().min(4),
        _ => cursor.indent(),
    };
    cursor.take_indent(structure);
    let (part_of_tab, rest) = cursor.unused();
    message.extend(repeat_n(' ', structure + part_of_tab));
    message.push_str(&line[rest..]);
}

/// Reads the line of `message` from `start` on, after mending it if it does not read as it `was`.
fn read_alike(
    message: &mut String,
    start: usize,
    alone: &mut Blocks,
    was: &Shape,
    is_first: bool,
) -> Option<()> {
    let before = alone.clone();
    let now = alone.read(message.as_bytes(), start..message.len());
    if is_first {
        // A list is numbered from its first item, so this one must say what it showed.
        if let Some(number) = was.number.filter(|number| start == 0 && number.counts_up)
            && let Some(digits) = message.find(|c: char| c.is_ascii_digit())
        {
            let len = message[digits..].bytes().take_while(u8::is_ascii_digit).count();
            message.replace_range(digits..digits + len, &number.value.to_string());
            *alone = before.after(message.as_bytes(), 0..message.len());
            alone.keep_counting();
        }
        return Some(());
    }
    if reads_alike(was, &now) {
        return Some(());
    }
    // Text that has lost its indentation would take in the next item, but for a blank line.
    let quotes = message[start..].bytes().take_while(|byte| matches!(byte, b'>' | b' ')).count();
    let blank = message[start..start + quotes].trim_end().to_string() + "\n";
    message.insert_str(start, &blank);
    *alone = before.after(message.as_bytes(), start..start + blank.len() - 1);
    let now = alone.read(message.as_bytes(), start + blank.len()..message.len());
    (was.kind != Kind::MoreText && reads_alike(was, &now)).then_some(())
}

fn reads_alike(was: &Shape, now: &Shape) -> bool {
    match was.kind {
        Kind::MoreText => matches!(now.kind, Kind::Text | Kind::MoreText),
        kind => {
            kind == now.kind
                && match (was.number, now.number) {
                    (Some(was), Some(now)) => was.value == now.value && (was.jumps || !now.jumps),
                    (was, now) => was == now,
                }
        }
    }
}
