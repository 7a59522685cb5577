//! What must arrive before a question about a growing text is worth asking again.

/// The answer depends on text that has not arrived. Lengths are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wait {
    /// Until the text is this long, nothing can happen.
    pub least: usize,
    /// From there on, ask again at this.
    pub ending: Ending,
    /// Or when the text is this long, if that is sooner.
    pub most: usize,
}

/// The end of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ending {
    /// Of one that may be blank.
    #[default]
    Blank,
    Any,
}

impl Wait {
    /// No more text is needed, only another try.
    pub const AGAIN: Self = Self::until(0);

    /// Waits for a length, and nothing else.
    pub const fn until(len: usize) -> Self {
        Self { least: len, ending: Ending::Blank, most: len }
    }

    /// The same, but not over before the text is `len` long.
    pub fn not_before(self, len: usize) -> Self {
        Self { least: self.least.max(len), most: self.most.max(len), ..self }
    }

    /// The same, but over when the text is `len` long at the latest.
    pub fn by(self, len: usize) -> Self {
        Self { least: self.least.min(len), most: self.most.min(len), ..self }
    }

    /// The same, but over at `ending` too once the text is `from` long.
    pub fn or(self, ending: Ending, from: usize) -> Self {
        Self { least: self.least.min(from), ending: self.ending.max(ending), ..self }
    }

    /// The same wait, where the offset `from` is called `to`.
    pub fn moved(self, from: usize, to: usize) -> Self {
        let moved = |len: usize| len.saturating_sub(from).saturating_add(to);
        Self { least: moved(self.least), most: moved(self.most), ..self }
    }

    /// Whether it is time to ask again once `delta` follows `text`.
    #[inline(always)]
    pub fn is_over(self, text: &str, delta: &str) -> bool {
        let len = text.len() + delta.len();
        len >= self.least
            && (len >= self.most || contains(delta, b'\n') && self.ending.is_in(text, delta))
    }
}

impl Ending {
    #[inline(never)]
    fn is_in(self, text: &str, delta: &str) -> bool {
        // Asking again costs less than going through a long delta.
        self == Self::Any
            || delta.len() > 32
            || pairs(text, delta)
                .any(|(before, byte)| byte == b'\n' && (before <= b' ' || before == b'>'))
    }
}

/// Whether `delta` has `byte`. For a token's few bytes, this takes no loop and no call.
#[inline(always)]
pub(crate) fn contains(delta: &str, byte: u8) -> bool {
    let delta = delta.as_bytes();
    let has = |bytes: &[u8]| bytes.iter().fold(false, |has, &other| has | (other == byte));
    match (delta.first_chunk::<4>(), delta.last_chunk::<4>()) {
        (Some(head), Some(tail)) if delta.len() <= 8 => has(head) | has(tail),
        _ => has(delta),
    }
}

/// Each byte of `delta` with the one before it, when it follows `text`.
pub(crate) fn pairs(text: &str, delta: &str) -> impl Iterator<Item = (u8, u8)> {
    core::iter::once(text.bytes().next_back().unwrap_or(0)).chain(delta.bytes()).zip(delta.bytes())
}
