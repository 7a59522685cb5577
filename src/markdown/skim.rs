//! Finds the lines that a reader may pass over and still know what the next one is.
//!
//! Only a fence at the top level outlives a blank line that is followed by ink in the first column.
//! So between two fence markers, a reader can go straight to the last such line, or in a fence to
//! any line that its containers reach.

use core::ops::{Range, RangeInclusive};

use super::syntax::{is_markup, run};

/// Where the runs of three or more backticks or tildes start in `text`.
pub(crate) fn markers(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut from = 0;
    core::iter::from_fn(move || {
        loop {
            let start = from + memchr::memchr2(b'`', b'~', &text[from..])?;
            from = start + run(&text[start..], text[start]);
            if from - start >= 3 {
                return Some(start);
            }
        }
    })
}

/// The start of the line in which `within` ends, if it is not the first.
pub(super) fn last_line(text: &[u8], within: Range<usize>) -> Option<usize> {
    let at = within.start + memchr::memrchr2(b'\n', b'\r', &text[within])?;
    Some(at + 1 + usize::from(text[at..].starts_with(b"\r\n")))
}

/// Whether each line that starts `within` has `prefix`, or stops after the ink of that.
pub(super) fn all_start_with(text: &[u8], within: RangeInclusive<usize>, prefix: &str) -> bool {
    let ((from, to), ink) = (within.into_inner(), prefix.trim_end().len());
    let has_prefix = |start: usize| {
        let same = text[start..].iter().zip(prefix.as_bytes()).take_while(|(a, b)| a == b).count();
        same == prefix.len() || same >= ink && matches!(text.get(start + same), Some(b'\n' | b'\r'))
    };
    let later = memchr::memchr2_iter(b'\n', b'\r', &text[from..to]).map(|at| from + at + 1);
    has_prefix(from)
        && later.filter(|&start| !text[start - 1..].starts_with(b"\r\n")).all(has_prefix)
}

/// Where to go on in `within`, which has no marker and starts in no fence: at the last line of
/// prose above a blank line and a root. Read alone it may be misread, but not as anything that
/// would make the break after it less than a paragraph's.
pub(super) fn last_break(text: &[u8], within: Range<usize>) -> Option<usize> {
    let mut starts =
        memchr::memrchr_iter(b'\n', &text[within.clone()]).map(|at| within.start + at + 1);
    loop {
        let start = starts.next()?;
        // What a 1 means depends on the items above it.
        let is_root = matches!(text[..start], [.., b'\n', b'\n'] | [.., b'\n', b'\r', b'\n'])
            && !matches!(
                text[start..],
                [] | [..=b' ' | b'0', ..] | [b'1'] | [b'1', b'.' | b')', ..]
            );
        if is_root {
            let ink =
                text[within.start..start].iter().rposition(|byte| !b" \t\r\n".contains(byte))?;
            let end = within.start + ink + 1;
            let line = last_line(text, within.start..end)?;
            if text[line..end]
                .iter()
                .find(|&&byte| byte == b'#' || !is_markup(byte))
                .is_some_and(|&byte| byte != b'#')
            {
                return Some(line);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::String;

    use crate::markdown::{Scanner, Source};

    #[test]
    fn no_line_starts_inside_a_crlf() {
        assert_eq!(super::last_line(b"> a\r\n> b", 0..4), Some(5));
    }

    #[test]
    fn a_skimmed_line_reads_as_it_does_after_every_line_above_it() {
        #[rustfmt::skip]
        const PARTS: [&str; 27] = [
            "\n", "\n", "\n\n", "\n\n", "\r\n\r\n", "\r", " ", "   ", "\t", "```", "````", "~~~", "> ",
            "- ", "1. ", "2. ", "7. ", "# ", "|a|\n|-|", "$$", "=", "word", "a longer run of words on one line",
            "\n  ", "\n> ", "\n- ```\n  a\n\n  b\n  ", "\n> ```\n> a\n>\r\n> b\n> ",
        ];
        let mut skimmed = 0;
        for seed in 0..20_000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let text: String =
                ["a"].into_iter().chain((0..80).filter_map(|_| random.choice(PARTS))).collect();
            let (source, offset) =
                (Source { text: &text, complete: true }, random.usize(1..=text.len()));
            let (mut quick, mut thorough) = (Scanner::default(), Scanner::default());
            quick.line(source, 0).unwrap();
            thorough.line(source, text.len()).unwrap();
            let [found, expected] = [&mut quick, &mut thorough].map(|scanner| {
                let index = scanner
                    .line_before(source, offset)
                    .or_else(|_| scanner.line_before(source, offset));
                (index.unwrap(), scanner.known(index.unwrap()))
            });
            // Whether a number jumps is asked only of lines that are read again.
            let [own, other] = [found.1, expected.1].map(|mut line| {
                line.shape.number.iter_mut().for_each(|number| number.jumps = false);
                (line.start, line.shape)
            });
            assert_eq!(own, other, "{text:?} at {offset}");
            skimmed += usize::from(found.0 < expected.0);
        }
        assert!(skimmed > 10_000, "{skimmed}");
    }
}
