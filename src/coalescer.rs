//! Merges small blocks, so that a chat is not flooded with one-liners.
//!
//! ```text
//!         block                 block that would not fit: the held ones leave, and it is held
//! empty ─────────▶ holding ◀─┐  block that fits: merged
//!   ▲                 │  └───┘
//!   └─────────────────┘ a flush, or a quiet spell once the least length is held
//! ```

use alloc::collections::VecDeque;

use crate::error::{SettingsError, in_order};
use crate::machine::earliest;
use crate::{Block, Machine, SplitOptions, Time};

/// What a [`Coalescer`] is told.
#[derive(Clone, Debug)]
pub enum CoalescerEvent {
    /// The next block.
    Block(Block),
    /// What is held goes out now, however short it is.
    Flush,
}

/// Merges consecutive blocks for as long as they fit in one message.
///
/// Blocks that were cut from one run of text are rejoined exactly as the source had them, with
/// their repairs undone. Others get the joiner of the options'
/// [`BreakPreference`](crate::BreakPreference) between two paragraphs, and a blank line anywhere
/// else.
///
/// ```
/// use chatflume::{Coalescer, CoalescerEvent, Machine, SplitOptions, Time, Unit};
///
/// let mut coalescer = Coalescer::new(5, 1000, SplitOptions::new(100, Unit::Utf16)?)?;
/// coalescer.handle(Time(0), CoalescerEvent::Block("One.".into()));
/// coalescer.handle(Time(200), CoalescerEvent::Block("Two.".into()));
/// assert_eq!(coalescer.deadline(), Some(Time(1200)));
/// assert_eq!(coalescer.poll(Time(1200)).unwrap().text(), "One.\n\nTwo.");
/// # Ok::<(), chatflume::SettingsError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Coalescer {
    options: SplitOptions,
    min: usize,
    idle_ms: u64,
    now: Time,
    held: Option<Held>,
    ready: VecDeque<Block>,
}

#[derive(Clone, Debug)]
struct Held {
    block: Block,
    /// When it leaves by itself, if it is long enough to.
    due: Option<Time>,
}

impl Coalescer {
    /// A coalescer that lets go after `idle_ms` without a block, once it holds `min`.
    /// With an `idle_ms` of zero, it lets go only when it is full or flushed.
    ///
    /// # Errors
    ///
    /// If `min` is above the limit.
    pub fn new(min: usize, idle_ms: u64, options: SplitOptions) -> Result<Self, SettingsError> {
        in_order(("min", min as u64), ("max", options.max as u64))?;
        Ok(Self { options, min, idle_ms, now: Time::ZERO, held: None, ready: VecDeque::new() })
    }

    fn push(&mut self, mut block: Block) {
        if let Some(held) = self.held.take() {
            match held.block.joined(&block, &self.options) {
                Some(joined) => block = joined,
                None => self.ready.push_back(held.block),
            }
        }
        let len = self.options.unit.count(block.text());
        if len >= self.options.max {
            self.ready.push_back(block);
        } else {
            let due = (len >= self.min && self.idle_ms > 0).then(|| self.now + self.idle_ms);
            self.held = Some(Held { block, due });
        }
    }

    /// A quiet spell ends a message whether or not anybody polled during it.
    fn advance(&mut self, now: Time) {
        let now = self.now.advance(now);
        if let Some(idle) = self.held.take_if(|held| held.due.is_some_and(|due| due <= now)) {
            self.ready.push_back(idle.block);
        }
    }
}

impl Machine for Coalescer {
    type Event<'a> = CoalescerEvent;
    type Action = Block;

    fn handle(&mut self, now: Time, event: CoalescerEvent) {
        self.advance(now);
        match event {
            CoalescerEvent::Block(block) if block.text().trim_start().is_empty() => {}
            CoalescerEvent::Block(block) => self.push(block),
            CoalescerEvent::Flush => self.ready.extend(self.held.take().map(|held| held.block)),
        }
    }

    fn poll(&mut self, now: Time) -> Option<Block> {
        self.advance(now);
        self.ready.pop_front()
    }

    fn deadline(&self) -> Option<Time> {
        earliest(
            self.ready.front().map(|_| Time::ZERO),
            self.held.as_ref().and_then(|held| held.due),
        )
    }
}
