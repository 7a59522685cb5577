//! Makes an unfinished text fit to be seen.

use alloc::string::String;

use crate::markdown::{self, Inline, Kind};

/// Nothing is held back for longer than this many bytes.
const MAX_HELD: usize = 1024;

/// How much of `text` can be shown, by its lines. What is left could still change its kind.
///
/// That is a line that is only markers so far, a table row that is not finished, and a table's
/// header until the row under it makes it one.
pub(super) fn settled_lines(text: &str) -> usize {
    let near = text.ceil_char_boundary(text.len().saturating_sub(MAX_HELD));
    let line_start = |end: usize| {
        text[near.min(end)..end]
            .rfind('\n')
            .map(|offset| near.min(end) + offset + 1)
            .or((near == 0).then_some(0))
    };
    let is_row = |start: usize| text[start..].trim_start_matches([' ', '\t', '>']).starts_with('|');
    let above = |start: usize| line_start(start.checked_sub(1)?);
    let Some(last) = line_start(text.len()) else { return text.len() };
    if markdown::shows_its_kind(&text.as_bytes()[last..]) && !is_row(last) {
        return text.len();
    }
    match above(last) {
        Some(header) if is_row(header) && !above(header).is_some_and(is_row) => header,
        _ => last,
    }
}

/// `page` without a half-typed link or an empty fence at its end, and the markers that close its
/// open spans.
pub(super) fn trim_unfinished(page: &str, is_line_over: bool) -> (&str, String) {
    let plain = |len: usize| (page[..len].trim_end(), String::new());
    let Some(line) = markdown::last_line(page) else { return plain(page.len()) };
    match line.shape.kind {
        Kind::Text | Kind::MoreText | Kind::Heading => {}
        Kind::FenceClose => {
            let (above, fence) = page[..line.start].split_at(line.leaf_start);
            let is_empty =
                fence.lines().skip(1).all(|code| code.trim_matches(['>', ' ', '\t']).is_empty());
            return plain(if is_empty { above.rfind('\n').unwrap_or(0) } else { page.len() });
        }
        _ => return plain(page.len()),
    }
    // A page has lost its trailing white space.
    let inline = Inline::at_end(page, line.leaf_start, is_line_over);
    let (end, closers) = inline.unfinished(page, MAX_HELD);
    let shown = page[..end].trim_end();
    if shown.len() <= line.shape.content {
        return plain(line.start);
    }
    (shown, closers)
}
