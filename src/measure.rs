//! How the length of a message is counted.

use core::fmt;

/// What a platform counts when it states a limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum Unit {
    /// UTF-16 code units, as JavaScript's `length`.
    #[default]
    Utf16,
    /// Code points, as Rust's `char`.
    Chars,
    /// UTF-8 bytes.
    Bytes,
}

impl Unit {
    /// The length of `text` in this unit. It is never more than `text.len()`.
    #[inline]
    pub fn count(self, text: &str) -> usize {
        match self {
            Self::Bytes => text.len(),
            _ if text.is_ascii() => text.len(),
            Self::Chars => text.chars().count(),
            Self::Utf16 => text.as_bytes().chunks(32 * 127).map(utf16_len).sum(),
        }
    }

    /// The length of the widest character, and so the least limit that can carry any text.
    pub(crate) fn widest(self) -> usize {
        match self {
            Self::Utf16 => 2,
            Self::Chars => 1,
            Self::Bytes => 4,
        }
    }
}

/// Counts at most 127 rows of 32 bytes, so that the sum of each column stays in a byte. That lets
/// the loop use vector instructions.
fn utf16_len(utf8: &[u8]) -> usize {
    let (rows, rest) = utf8.as_chunks::<32>();
    // The filler starts no character.
    let (mut columns, mut last) = ([0; 32], [0x80; 32]);
    last[..rest.len()].copy_from_slice(rest);
    for part in [rows, &[last]] {
        for row in part {
            for at in 0..32 {
                columns[at] += u8::from(row[at] as i8 >= -0x40) + u8::from(row[at] >= 0xF0);
            }
        }
    }
    columns.into_iter().map(u16::from).sum::<u16>().into()
}

/// The size of a Markdown message once it is rendered for a platform.
///
/// Rendering can make a text longer, as when `&` becomes `&amp;`. With a measure, a message must
/// be within the limit both as Markdown and as measured, so the `text` of an action always is. Any
/// `Fn(&str) -> usize` is a measure.
pub trait Measure: Send + Sync {
    /// The size that the platform counts for `markdown`. Equal texts must give equal sizes.
    fn size(&self, markdown: &str) -> usize;
}

impl<F: Fn(&str) -> usize + Send + Sync> Measure for F {
    fn size(&self, markdown: &str) -> usize {
        self(markdown)
    }
}

impl fmt::Debug for dyn Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Measure")
    }
}
