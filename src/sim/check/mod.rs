//! The one checker of the guarantees in `SPEC.md`, for snapshots, property tests and fuzzers alike.

mod run;
mod split;

use std::string::String;

pub(super) use self::run::erased_words;
pub use self::split::check_split;

/// A guarantee that did not hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("G{guarantee} does not hold: {detail}")]
#[non_exhaustive]
pub struct Violation {
    /// Its number in `SPEC.md`.
    pub guarantee: u8,
    /// What was seen.
    pub detail: String,
}

/// Returns a [`Violation`] unless `$holds`.
macro_rules! require {
    ($guarantee:literal, $holds:expr, $($detail:tt)+) => {
        if !$holds {
            return Err(Violation { guarantee: $guarantee, detail: std::format!($($detail)+) });
        }
    };
}
use require;

/// What no repair adds or takes away, but for the few that [`check_split`] knows of.
fn letters(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !c.is_ascii_punctuation()).collect()
}
