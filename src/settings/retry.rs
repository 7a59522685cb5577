//! The settings for calls that fail.

use crate::Action;
use crate::error::{SettingsError, at_least, in_order};

/// What to do when a call fails. Each bound makes sure that a turn ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub struct RetrySettings {
    /// How often a part of the answer is tried: 8 by default. Drafts and clean-up are tried at most
    /// 3 times.
    pub attempts: u32,
    /// The pause after a first failure: 500 by default. It doubles each time, plus up to a quarter
    /// of jitter.
    pub min_delay_ms: u64,
    /// Where the doubling stops: 30,000 by default.
    pub max_delay_ms: u64,
    /// With no outcome after this long, the outcome is unknown: 15,000 by default. An attachment
    /// has four times as long.
    pub timeout_ms: u64,
    /// The turn gives up on the chat when rate limits in a row add up to more: 15 minutes by
    /// default.
    pub max_wait_ms: u64,
    /// Where the platform takes no key, a send with an unknown outcome is made once more, at the
    /// risk of a repeat. On by default, since losing an answer is worse.
    pub resend_unknown: bool,
}

impl Default for RetrySettings {
    fn default() -> Self {
        Self {
            attempts: 8,
            min_delay_ms: 500,
            max_delay_ms: 30_000,
            timeout_ms: 15_000,
            max_wait_ms: 15 * 60_000,
            resend_unknown: true,
        }
    }
}

impl RetrySettings {
    /// How long a turn waits for the outcome of `action`, in milliseconds. A driver should cut the
    /// call off by then.
    pub fn timeout_for(&self, action: &Action) -> u64 {
        self.timeout_ms.saturating_mul(if matches!(action, Action::SendMedia { .. }) {
            4
        } else {
            1
        })
    }
    pub(super) fn check(&self) -> Result<(), SettingsError> {
        at_least(("retry.attempts", self.attempts.into()), 1)?;
        at_least(("retry.timeout_ms", self.timeout_ms), 1)?;
        in_order(
            ("retry.min_delay_ms", self.min_delay_ms),
            ("retry.max_delay_ms", self.max_delay_ms),
        )
    }
}
