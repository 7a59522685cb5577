//! G1 to G3, for the messages that one text was cut into.

use std::collections::BTreeSet;
use std::string::String;
use std::vec::Vec;

use unicode_segmentation::UnicodeSegmentation;

use super::{Violation, letters, require};
use crate::SplitOptions;
use crate::sim::reading::{self, Glyph};

/// Checks that `messages` hold `source` once and in order (G1), fit (G2), and read as it does (G3).
///
/// G3 holds only for what fits in a message with its repairs, so it is checked if every word, link,
/// heading, table row and line of code is within a quarter of the limit. It is not checked for raw
/// HTML or link references.
///
/// # Errors
///
/// With the first guarantee that does not hold.
pub fn check_split(
    source: &str,
    messages: &[impl AsRef<str>],
    options: &SplitOptions,
) -> Result<(), Violation> {
    let messages: Vec<&str> = messages.iter().map(AsRef::as_ref).collect();
    whole(source, &messages)?;
    messages.iter().try_for_each(|message| fits(message, options))?;
    reads_the_same(source, &messages, options)
}

pub(super) fn fits(message: &str, options: &SplitOptions) -> Result<(), Violation> {
    let size = options.size(message);
    require!(
        2,
        size <= options.max || message.chars().count() == 1,
        "{size} is over the limit of {}: {message:?}",
        options.max
    );
    let first_line = message.split(['\n', '\r']).next().unwrap_or("");
    require!(2, !first_line.trim().is_empty(), "a message starts with a blank line: {message:?}");
    require!(2, message.trim_end() == message, "a message ends in white space: {message:?}");
    Ok(())
}

/// Aligns the letters of the messages with those of the source, trying each way to read a repair.
pub(super) fn whole(source: &str, messages: &[&str]) -> Result<(), Violation> {
    let source = letters(source);
    let mut offsets = BTreeSet::from([0]);
    for message in messages {
        // The first number may have been rewritten.
        let ink = message.trim_start_matches([' ', '\t', '>']);
        let digits = ink.bytes().take_while(u8::is_ascii_digit).count();
        let mut next = BTreeSet::new();
        for own in own_letters(message) {
            for rest in offsets.iter().map(|&offset| &source[offset..]) {
                let written = if digits > 0 {
                    rest.bytes().take(9).take_while(u8::is_ascii_digit).count()
                } else {
                    0
                };
                let renumbered =
                    (1..=written).filter_map(|len| rest[len..].strip_prefix(own.get(digits..)?));
                next.extend(
                    renumbered.chain(rest.strip_prefix(&own)).map(|rest| source.len() - rest.len()),
                );
            }
        }
        let expected =
            || offsets.last().map(|&offset| source[offset..].chars().take(40).collect::<String>());
        require!(
            1,
            !next.is_empty(),
            "{message:?} stands where the source goes on with {:?}",
            expected()
        );
        offsets = next;
    }
    require!(
        1,
        offsets.contains(&source.len()),
        "the end of the source is missing: {:?}",
        offsets.last().map(|&offset| &source[offset..])
    );
    Ok(())
}

/// The letters of `message`, with and without a reopened fence, a repeated header and closed links.
fn own_letters(message: &str) -> Vec<String> {
    let mut lines = message.splitn(3, '\n').map(|line| line.trim_start_matches([' ', '>']));
    let (first, second) = (lines.next().unwrap_or(""), lines.next().unwrap_or(""));
    let is_fence = first.starts_with("```") || first.starts_with("~~~");
    let is_table = second.contains('-') && letters(second).is_empty();
    let bodies = [
        Some(message),
        message.split_once('\n').filter(|_| is_fence || is_table).map(|(_, rest)| rest),
    ];
    let ends_in_link = message.trim_end_matches(['*', '_', '~']).ends_with(')');
    let without_targets = |body: &str| {
        body.match_indices("](")
            .filter(|_| ends_in_link)
            .map(|(at, _)| at)
            .chain([body.len()])
            .map(|end| letters(&body[..end]))
            .collect::<Vec<_>>()
    };
    bodies.into_iter().flatten().flat_map(without_targets).collect()
}

pub(super) fn reads_the_same(
    source: &str,
    messages: &[&str],
    options: &SplitOptions,
) -> Result<(), Violation> {
    let whole = reading::read(source);
    if whole.is_foreign || whole.longest_atom > options.max / 4 {
        return Ok(());
    }
    let mut rest = whole.glyphs.as_slice();
    for (index, message) in messages.iter().enumerate() {
        let glyphs = own_glyphs(message, rest);
        let same = glyphs.iter().zip(rest).take_while(|(now, was)| now == was).count();
        require!(
            3,
            same == glyphs.len(),
            "{:?} has become {:?} in {message:?}",
            rest.get(same),
            glyphs[same]
        );
        rest = &rest[same..];
        require!(
            3,
            rest.is_empty() || !glyphs.last().is_some_and(|last| last.setting.heading),
            "{message:?} ends in a heading"
        );
        let seam: String = [
            message.chars().next_back(),
            messages.get(index + 1).and_then(|next| next.chars().next()),
        ]
        .into_iter()
        .flatten()
        .collect();
        require!(
            3,
            seam.chars().count() < 2
                || seam.graphemes(true).count() == 2
                || !source.contains(&seam)
                || is_flag(&seam),
            "a cut goes through {seam:?}"
        );
    }
    require!(3, rest.is_empty(), "{:?} is no longer shown", rest[0]);
    Ok(())
}

/// Two flags side by side look like one at their seam.
fn is_flag(seam: &str) -> bool {
    seam.chars().all(|c| ('\u{1F1E6}'..='\u{1F1FF}').contains(&c))
}

/// The glyphs of `message`, less a repeated header and the markers of maths that was cut.
fn own_glyphs(message: &str, rest: &[Glyph]) -> Vec<Glyph> {
    let mut glyphs = reading::read(message).glyphs;
    if !rest.first().is_some_and(|next| next.setting.table_header) {
        glyphs.drain(..glyphs.iter().take_while(|glyph| glyph.setting.table_header).count());
    }
    let marker = |line: Option<&str>| match line.map(|line| line.trim_matches([' ', '>'])) {
        Some("$$") => 2,
        Some("\\[" | "\\]") => 1,
        _ => 0,
    };
    let agrees = |glyphs: &[Glyph]| {
        glyphs
            .iter()
            .map(|glyph| glyph.char)
            .eq(rest.iter().map(|glyph| glyph.char).take(glyphs.len()))
    };
    let (opener, closer) = (marker(message.lines().next()), marker(message.lines().next_back()));
    let trims = [(0, 0), (0, closer), (opener, 0), (opener, closer)]
        .map(|(front, back)| glyphs.get(front..glyphs.len().saturating_sub(back)));
    trims.into_iter().flatten().find(|own| agrees(own)).unwrap_or(&glyphs).to_vec()
}
