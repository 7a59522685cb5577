//! Where sentences end.

/// Full stops that belong to a word. Any other is taken to end a sentence if a space follows it.
const ABBREVIATIONS: [&str; 11] =
    ["e.g.", "i.e.", "cf.", "vs.", "Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.", "z.B."];

/// Whether `before`, which a space follows, ends a sentence. So `3.14` holds no sentence end.
pub(crate) fn ends_sentence(before: &str) -> bool {
    let before = without_closers(before);
    let abbreviates = |word: &&str| {
        before.strip_suffix(*word).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
    };
    // After the Latin marks: the Arabic question mark, Urdu full stop, Armenian and Ethiopic stops.
    before.ends_with(is_unspaced_stop)
        || before.ends_with(['.', '!', '?', '…', '؟', '۔', '։', '።'])
            && !ABBREVIATIONS.iter().any(abbreviates)
}

/// Whether a sentence ends between `before` and `next` in a script that needs no space there.
pub(crate) fn ends_unspaced_sentence(before: &str, next: char) -> bool {
    !is_closer(next)
        && !is_unspaced_stop(next)
        && without_closers(before).ends_with(is_unspaced_stop)
}

/// The CJK stops and the Devanagari dandas.
fn is_unspaced_stop(c: char) -> bool {
    matches!(c, '。' | '！' | '？' | '｡' | '।' | '॥')
}

/// What may stand between a sentence's last mark and its end.
fn is_closer(c: char) -> bool {
    matches!(
        c,
        '"' | '\''
            | ')'
            | ']'
            | '*'
            | '_'
            | '~'
            | '”'
            | '’'
            | '»'
            | '」'
            | '』'
            | '）'
            | '》'
            | '】'
            | '\u{200E}'
            | '\u{200F}'
    )
}

fn without_closers(text: &str) -> &str {
    let closers = text.chars().rev().take(6).take_while(|&c| is_closer(c));
    &text[..text.len() - closers.map(char::len_utf8).sum::<usize>()]
}
