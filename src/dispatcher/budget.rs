//! The calls that a chat or a bot has had lately, and when it may have the next.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use crate::{Rate, Time};

#[derive(Debug, Default)]
pub(super) struct Budget {
    rates: Vec<Rate>,
    /// The times of the calls that some rate still counts, the oldest first.
    calls: VecDeque<Time>,
    /// The end of a rate limit's wait.
    pub held_until: Time,
}

impl Budget {
    pub fn new(rates: impl IntoIterator<Item = Rate>) -> Self {
        Self { rates: rates.into_iter().collect(), ..Self::default() }
    }

    /// The earliest time of the next call.
    pub fn ready(&self) -> Time {
        let frees = |rate: &Rate| {
            Some(self.calls[self.calls.len().checked_sub(rate.calls as usize)?] + rate.per_ms)
        };
        self.rates.iter().filter_map(frees).fold(self.held_until, Time::max)
    }

    pub fn spend(&mut self, now: Time) {
        self.calls.push_back(now);
        let memory = self.memory_ms();
        while self.calls.pop_front_if(|call| *call + memory <= now).is_some() {}
    }

    pub fn hold(&mut self, until: Time) {
        self.held_until = self.held_until.max(until);
    }

    /// From when on it is as good as new.
    pub fn expiry(&self) -> Time {
        self.held_until.max(self.calls.back().map_or(Time::ZERO, |&last| last + self.memory_ms()))
    }

    fn memory_ms(&self) -> u64 {
        self.rates.iter().map(|rate| rate.per_ms).max().unwrap_or(0)
    }
}
