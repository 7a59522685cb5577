//! Says "typing" while the model works, and falls silent by itself when it does not.

use crate::{Context, Settings, Time};

/// A tool that runs for longer than this no longer counts as work.
const TOOL_PATIENCE_MS: u64 = 120_000;

#[derive(Debug)]
pub(super) struct Typing {
    interval_ms: Option<u64>,
    /// It is not said again before this.
    next: Time,
    /// The model has worked since it was last said.
    has_worked: bool,
    /// How many tools have started and not ended, and until when they count as work.
    tools: usize,
    busy_until: Time,
}

impl Typing {
    pub fn new(settings: &Settings, context: &Context) -> Self {
        let is_shown = settings.typing && (context.thread || !settings.profile.typing_needs_thread);
        Self {
            interval_ms: settings.profile.typing_ms.filter(|_| is_shown),
            next: Time::ZERO,
            has_worked: false,
            tools: 0,
            busy_until: Time::ZERO,
        }
    }

    pub fn work(&mut self) {
        self.has_worked = true;
    }

    pub fn tool(&mut self, now: Time, is_running: bool) {
        self.work();
        if is_running {
            (self.tools, self.busy_until) = (self.tools.saturating_add(1), now + TOOL_PATIENCE_MS);
        } else {
            self.tools = self.tools.saturating_sub(1);
        }
    }

    /// Whether more work would make a difference.
    pub fn is_idle(&self) -> bool {
        self.interval_ms.is_some() && !self.has_worked
    }

    pub fn deadline(&self) -> Option<Time> {
        self.interval_ms.and(Some(self.next)).filter(|&next| {
            next < Time(u64::MAX) && (self.has_worked || self.tools > 0 && next < self.busy_until)
        })
    }

    pub fn said(&mut self, now: Time) {
        (self.next, self.has_worked) = (now + self.interval_ms.unwrap_or(0), false);
    }
}
