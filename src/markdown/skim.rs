//! Finds the lines that a reader may pass over and still know what the next one is.
//!
//! Only a fence at the top level outlives a blank line that is followed by ink in the first column.
//! So between two fence markers, a reader can go straight to the last such line.

use core::ops::Range;

use super::syntax::run;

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
    memchr::memrchr2(b'\n', b'\r', &text[within.clone()]).map(|at| within.start + at + 1)
}

/// Where to go on in `within`, which is in no fence at the top level and has no marker.
///
/// It stops a block short, and a heading counts for none, since a cut is looked for above the last.
pub(super) fn last_root(text: &[u8], within: Range<usize>, looks_back: bool) -> Option<usize> {
    let starts = memchr::memrchr_iter(b'\n', &text[within.clone()]).map(|at| within.start + at + 1);
    // A number's value depends on the items above it.
    let is_root = |&start: &usize| {
        matches!(text[..start], [.., b'\n', b'\n'] | [.., b'\n', b'\r', b'\n'])
            && text.get(start).is_some_and(|byte| *byte > b' ' && !byte.is_ascii_digit())
    };
    starts.filter(is_root).skip(looks_back.into()).find(|&start| !looks_back || text[start] != b'#')
}

#[cfg(test)]
mod tests {
    use alloc::string::String;

    use crate::markdown::{Scanner, Source};

    #[test]
    fn a_skimmed_line_reads_as_it_does_after_every_line_above_it() {
        #[rustfmt::skip]
        const PARTS: [&str; 22] = [
            "\n", "\n", "\n\n", "\n\n", "\r\n\r\n", "\r", " ", "   ", "\t", "```", "````", "~~~", "> ",
            "- ", "1. ", "2. ", "# ", "|a|\n|-|", "$$", "=", "word", "a longer run of words on one line",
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
            assert_eq!(
                (found.1.start, found.1.shape),
                (expected.1.start, expected.1.shape),
                "{text:?} at {offset}"
            );
            skimmed += usize::from(found.0 < expected.0);
        }
        assert!(skimmed > 10_000, "{skimmed}");
    }
}
