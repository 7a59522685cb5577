//! Reads what follows `MEDIA:` on a line.

use alloc::string::String;
use alloc::vec::Vec;

use crate::media::{extension, is_anchored};

/// The attachments that a line names, and its other words.
#[derive(Debug, Default)]
pub(super) struct MediaLine<'a> {
    pub sources: Vec<&'a str>,
    pub words: String,
}

/// Returns `None` for prose, such as `Media: television and radio`.
pub(super) fn parse<'a>(marker: &str, payload: &'a str) -> Option<MediaLine<'a>> {
    let is_shouted = marker == "MEDIA:";
    let is_deliberate = is_shouted || !payload.starts_with(char::is_whitespace);
    let payload = payload.trim();
    let words = words(payload);
    let is_source = |word: &Word<'_>| {
        is_anchored(word.bare)
            || is_deliberate && (word.is_quoted || extension(word.bare).is_some())
    };
    let sources = match &words[..] {
        // `media: /var/www is where uploads go` is a sentence.
        _ if !is_deliberate
            && !words.iter().all(|word| {
                is_anchored(word.bare)
                    && (word.bare.contains("://") || extension(word.bare).is_some())
            }) =>
        {
            return None;
        }
        [] | [_] if is_shouted => words.iter().map(|word| word.bare).collect(),
        // A path with spaces: only its last word has an extension, and no later word starts a path.
        [first, middle @ .., last]
            if !first.bare.contains("://")
                && !words.iter().any(|word| word.is_quoted)
                && extension(last.bare).is_some()
                && !is_anchored(last.bare)
                && extension(first.bare).is_none()
                && !middle.iter().any(is_source) =>
        {
            Vec::from([bare(payload)])
        }
        _ if !words.iter().any(is_source) => return None,
        _ => {
            let (sources, others): (Vec<_>, Vec<_>) = words.into_iter().partition(is_source);
            let words = others.iter().map(|word| word.written).collect::<Vec<_>>().join(" ");
            return Some(MediaLine {
                sources: sources.iter().map(|word| word.bare).collect(),
                words,
            });
        }
    };
    Some(MediaLine { sources, words: String::new() })
}

struct Word<'a> {
    written: &'a str,
    bare: &'a str,
    is_quoted: bool,
}

/// Splits at white space that is not inside quotes.
fn words(mut rest: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    while let Some(first) = rest.chars().next() {
        let quoted = matches!(first, '"' | '\'' | '`').then(|| rest[1..].find(first)).flatten();
        let from = quoted.unwrap_or(0) + first.len_utf8();
        let (written, after) = rest
            .split_at(rest[from..].find(char::is_whitespace).map_or(rest.len(), |len| from + len));
        words.push(Word { written, bare: bare(written), is_quoted: quoted.is_some() });
        rest = after.trim_start();
    }
    words
}

/// `word` without the quotes, brackets and commas that a model leaves around a source.
fn bare(word: &str) -> &str {
    let word = word.trim_start_matches(['"', '\'', '`', '[', '{', '(', '<']);
    let word = word.split('"').next().unwrap_or(word);
    let keeps_parenthesis = word.matches('(').count() >= word.matches(')').count();
    word.trim_end_matches(|c| {
        matches!(c, '\'' | '`' | '\\' | '}' | ']' | '>' | ',') || c == ')' && !keeps_parenthesis
    })
}
