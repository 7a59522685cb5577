//! Writes code so that it arrives as it is, or as nearly as the platform allows.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::string::String;
use std::{format, iter};

use unicode_width::UnicodeWidthChar;

use super::syntax::Family;
use super::{ZERO_WIDTH_SPACE, escape};

const TAB_STOP: usize = 4;

/// Inline code, with its markers.
pub(super) fn inline(out: &mut String, code: &str, family: Family) {
    let has_tick = code.contains('`');
    let (ticks, code) = match family {
        Family::Bare | Family::Signal | Family::Telegram => (0, code.into()),
        Family::CommonMark if has_tick => (unused_run(code), code.into()),
        // Three would start a block, wherever they are.
        Family::Discord if has_tick => match unused_run(code) {
            ticks @ ..3 if !code.contains("```") => (ticks, code.into()),
            _ => (2, without_run(code, 2)),
        },
        Family::Slack | Family::WhatsApp if has_tick => (3, without_run(code, 3)),
        _ => (1, Cow::from(code)),
    };
    // CommonMark takes one space off each end, if both have one.
    let is_padded = code.starts_with(' ') && code.ends_with(' ') && !code.trim().is_empty();
    let pads = ticks > 0 && (code.starts_with('`') || code.ends_with('`'))
        || family == Family::CommonMark && is_padded;
    let pad = if pads { " " } else { "" };
    if ticks > 0 && out.ends_with('`') {
        out.push(ZERO_WIDTH_SPACE);
    }
    out.extend(iter::repeat_n("`", ticks).chain([pad]));
    content(out, &code, family);
    out.extend(iter::once(pad).chain(iter::repeat_n("`", ticks)));
}

/// The lines of a code block, with its fences.
pub(super) fn block<'a>(code: &'a str, language: &str, family: Family) -> Cow<'a, str> {
    let (ticks, language, code) = match family {
        Family::Bare | Family::Signal | Family::Telegram => return code.trim_matches('\n').into(),
        Family::CommonMark => (runs(code).fold(2, usize::max) + 1, language, code.into()),
        Family::Discord => (3, language, without_run(code, 3)),
        // A language would be shown as the first line.
        Family::Slack | Family::WhatsApp => (3, "", without_run(code, 3)),
    };
    let fence = "`".repeat(ticks);
    format!("{fence}{language}\n{}\n{fence}", code.strip_suffix('\n').unwrap_or(&code)).into()
}

/// What is between the markers of code. `code` starts a line.
pub(super) fn content(out: &mut String, code: &str, family: Family) {
    match family {
        Family::Slack => escape::html(out, code),
        // Telegram would turn each tab into one space.
        Family::Telegram if code.contains('\t') => {
            let mut column = 0;
            for c in code.chars() {
                let width =
                    if c == '\t' { TAB_STOP - column % TAB_STOP } else { c.width().unwrap_or(0) };
                out.extend(if c == '\t' {
                    iter::repeat_n(' ', width)
                } else {
                    iter::repeat_n(c, 1)
                });
                column = if c == '\n' { 0 } else { column + width };
            }
        }
        _ => out.push_str(code),
    }
}

/// `text` with no `len` backticks in a row, for a platform where nothing else stops them ending
/// code.
pub(super) fn without_run(text: &str, len: usize) -> Cow<'_, str> {
    if runs(text).all(|run| run < len) {
        return text.into();
    }
    let (mut out, mut run) = (String::new(), 0);
    for c in text.chars() {
        run = if c == '`' { run + 1 } else { 0 };
        if run == len {
            out.push(ZERO_WIDTH_SPACE);
            run = 1;
        }
        out.push(c);
    }
    out.into()
}

/// The length of each run of backticks.
fn runs(text: &str) -> impl Iterator<Item = usize> {
    let mut rest = text;
    iter::from_fn(move || {
        let run = &rest[rest.find('`')?..];
        rest = run.trim_start_matches('`');
        Some(run.len() - rest.len())
    })
}

fn unused_run(code: &str) -> usize {
    // `collect` would link a sort.
    let mut used = BTreeSet::new();
    used.extend(runs(code));
    1 + (1..).take_while(|len| used.contains(len)).count()
}
