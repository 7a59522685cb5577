//! Writes text so that a platform does not read it as markup.

use std::string::String;

use super::syntax::{Family, Syntax};
use super::{code, links};

/// Where a text is written.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub starts_line: bool,
    pub in_link: bool,
    pub in_cell: bool,
    pub may_ping_all: bool,
}

pub(super) fn text(out: &mut String, text: &str, syntax: &Syntax, place: Place) {
    match syntax.family {
        Family::Bare | Family::Signal | Family::Telegram => out.push_str(text),
        Family::WhatsApp => out.push_str(&code::without_run(text, 3)),
        Family::Slack => slack(out, &code::without_run(text, 3), place),
        Family::Discord | Family::CommonMark => markdown(out, text, syntax, place),
    }
}

/// Escapes `&`, `<` and `>`, as both HTML and Slack want.
pub(super) fn html(out: &mut String, text: &str) {
    let mut done = 0;
    for at in memchr::memchr3_iter(b'&', b'<', b'>', text.as_bytes()) {
        out.push_str(&text[done..at]);
        out.push_str(match text.as_bytes()[at] {
            b'&' => "&amp;",
            b'<' => "&lt;",
            _ => "&gt;",
        });
        done = at + 1;
    }
    out.push_str(&text[done..]);
}

/// Slack's tokens for one person or one channel stay live, as those of other platforms do.
fn slack(out: &mut String, text: &str, place: Place) {
    let mut done = 0;
    for (at, _) in text.match_indices('<').filter(|_| !place.in_link) {
        let rest = &text[at + 1..];
        let is_live = ["@U", "@W", "#C"].iter().any(|kind| rest.starts_with(kind))
            || place.may_ping_all
                && ["!channel", "!here", "!everyone", "!subteam^"]
                    .iter()
                    .any(|kind| rest.starts_with(kind));
        if let Some(len) = is_live.then(|| rest.find(['<', '>', '&', ' '])).flatten()
            && rest[len..].starts_with('>')
        {
            html(out, &text[done..at]);
            done = at + len + 2;
            out.push_str(&text[at..done]);
        }
    }
    html(out, &text[done..]);
}

/// Escapes only what could be markup where it stands, since each backslash counts against the
/// limit.
fn markdown(out: &mut String, text: &str, syntax: &Syntax, place: Place) {
    let (bytes, is_common) = (text.as_bytes(), syntax.family == Family::CommonMark);
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (mut done, mut in_url) = (0, links::in_bare_url(text));
    for (at, &byte) in bytes.iter().enumerate().filter(|(_, byte)| byte.is_ascii_punctuation()) {
        // `None` is whatever the next node writes.
        let (before, after) = (bytes[..at].last().copied(), bytes.get(at + 1).copied());
        let between =
            |is: fn(&u8) -> bool| [before, after].iter().all(|side| side.as_ref().is_some_and(is));
        let is_doubled = before == Some(byte) || after == Some(byte);
        let is_markup = match byte {
            b'#' | b'>' | b'-' | b'+' | b'=' | b'|' | b':' if place.starts_line && at == 0 => {
                is_common || matches!(byte, b'#' | b'>' | b'-')
            }
            b'.' | b')' if place.starts_line && at == digits => {
                at > 0 && after.is_none_or(|after| after.is_ascii_whitespace())
            }
            b'`' | b'~' => true,
            b'\\' => !after.is_some_and(|after| after.is_ascii_alphanumeric()),
            b'*' => !between(|&side| side == b' '),
            b'_' => !between(u8::is_ascii_alphanumeric),
            b'|' => is_doubled || place.in_cell,
            b'[' | b']' => place.in_link,
            b'(' => before == Some(b']'),
            b':' => is_common && before == Some(b']'),
            b'#' => is_common && after.is_none() && matches!(before, None | Some(b' ' | b'#')),
            b'<' => is_common && after != Some(b' '),
            b'&' => is_common && is_reference(&bytes[at + 1..]),
            b'$' => syntax.has_maths,
            b'=' => syntax.has_maths && is_doubled,
            _ => false,
        };
        if is_markup && (place.in_link || byte == b'&' || !in_url(at)) {
            out.push_str(&text[done..at]);
            let (escape, replaces) = match byte {
                b'<' => ("&lt;", 1),
                b'&' => ("&amp;", 1),
                _ => ("\\", 0),
            };
            out.push_str(escape);
            done = at + replaces;
        }
    }
    out.push_str(&text[done..]);
}

/// Whether a character reference could go on like this after its `&`.
fn is_reference(rest: &[u8]) -> bool {
    rest.iter().find(|&&byte| byte != b'#' && !byte.is_ascii_alphanumeric()) == Some(&b';')
}
