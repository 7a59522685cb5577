//! How many calls a platform takes. A [`Dispatcher`](crate::Dispatcher) keeps within them.

use alloc::vec::Vec;

/// At most `calls` in any span of `per_ms`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Rate {
    /// How many.
    pub calls: u32,
    /// In how long.
    pub per_ms: u64,
}

/// The rates that a bot must keep. All of them hold at once. By default there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Budgets {
    /// For the calls to one chat, less "typing".
    pub chat: Vec<Rate>,
    /// For those too, if the chat is a group.
    pub group: Vec<Rate>,
    /// For all of a bot's calls.
    pub bot: Vec<Rate>,
    /// For the frames of all of a bot's previews.
    pub frames: Vec<Rate>,
    /// A rate limit is meant for the whole bot, and not only for the chat that it came from.
    pub limits_whole_bot: bool,
}

impl Budgets {
    pub(crate) fn rates(&self) -> impl Iterator<Item = &Rate> {
        [&self.chat, &self.group, &self.bot, &self.frames].into_iter().flatten()
    }
}

/// Rates from pairs of calls and seconds.
pub(super) fn rates(pairs: &[(u32, u64)]) -> Vec<Rate> {
    pairs.iter().map(|&(calls, seconds)| Rate { calls, per_ms: seconds * 1000 }).collect()
}
