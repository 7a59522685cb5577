//! The contract that every component follows, and the clock value that it takes.

use core::ops::{Add, Sub};

/// A synchronous state machine: events and a clock value go in, actions come out.
///
/// A driver repeats three steps:
///
/// 1. Give [`handle`](Self::handle) whatever has happened.
/// 2. Call [`poll`](Self::poll) until it returns `None`, and carry out each action.
/// 3. Sleep until the next event, or until the [`deadline`](Self::deadline).
///
/// The order is forgiving. Any number of events may come before a poll, a spare poll is harmless,
/// and a clock that steps back is taken to have stood still. No event fails or panics.
pub trait Machine {
    /// What the machine is told. Borrowed, because deltas are many and small.
    type Event<'a>;
    /// What the machine asks for. Owned, because actions are few and often cross an `await`.
    type Action;

    /// Takes note of an event.
    fn handle(&mut self, now: Time, event: Self::Event<'_>);

    /// Returns the next action that is ready by `now`.
    fn poll(&mut self, now: Time) -> Option<Self::Action>;

    /// When to poll again if no event comes first. It is already due while an action is ready.
    fn deadline(&self) -> Option<Time>;
}

/// Milliseconds from any origin that the driver likes. Sums and differences saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Time(pub u64);

impl Time {
    /// The origin. As a deadline, it is always due.
    pub const ZERO: Self = Self(0);

    /// Moves this clock forward to `now`, never back, and returns it.
    pub(crate) fn advance(&mut self, now: Self) -> Self {
        *self = now.max(*self);
        *self
    }
}

impl From<core::time::Duration> for Time {
    fn from(since_origin: core::time::Duration) -> Self {
        Self(since_origin.as_millis().try_into().unwrap_or(u64::MAX))
    }
}

impl Add<u64> for Time {
    type Output = Self;

    fn add(self, millis: u64) -> Self {
        Self(self.0.saturating_add(millis))
    }
}

impl Sub for Time {
    type Output = u64;

    fn sub(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

/// The first of two deadlines.
#[inline]
pub(crate) fn earliest(a: Option<Time>, b: Option<Time>) -> Option<Time> {
    a.zip(b).map(|(a, b)| a.min(b)).or(a).or(b)
}
