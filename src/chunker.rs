//! Cuts a streamed text into blocks as soon as each is long enough.

use crate::error::{SettingsError, in_order};
use crate::{Block, Machine, SplitOptions, Splitter, TextEvent, Time};

/// A [`Splitter`] in a hurry: it cuts at the first preferred break at or past a least length.
///
/// It waits for such a break until the limit makes it settle for a lesser one. A block is shorter
/// than the least length only at a flush, or to keep a fence, a table or a span whole. The cuts
/// depend on the text, the flushes and the settings, and never on how the deltas fell.
///
/// ```
/// use chatflume::{Chunker, Machine, SplitOptions, TextEvent, Time, Unit};
///
/// let mut chunker = Chunker::new(10, SplitOptions::new(100, Unit::Utf16)?)?;
/// chunker.handle(Time::ZERO, TextEvent::Delta("Hi.\n\nHere is the pl"));
/// assert!(chunker.poll(Time::ZERO).is_none());
/// chunker.handle(Time::ZERO, TextEvent::Delta("an.\n\nFirst,"));
/// assert_eq!(chunker.poll(Time::ZERO).unwrap().text(), "Hi.\n\nHere is the plan.");
/// # Ok::<(), chatflume::SettingsError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Chunker(Splitter);

impl Chunker {
    /// A chunker whose blocks are at least `min` long, in the unit of `options`.
    ///
    /// # Errors
    ///
    /// If `min` is above the limit.
    pub fn new(min: usize, options: SplitOptions) -> Result<Self, SettingsError> {
        in_order(("min", min as u64), ("max", options.max as u64))?;
        Ok(Self(Splitter::with_min(options, Some(min))))
    }
}

impl Machine for Chunker {
    type Event<'a> = TextEvent<'a>;
    type Action = Block;

    #[inline(always)]
    fn handle(&mut self, now: Time, event: TextEvent<'_>) {
        self.0.handle(now, event);
    }

    #[inline]
    fn poll(&mut self, now: Time) -> Option<Block> {
        self.0.poll(now)
    }

    fn deadline(&self) -> Option<Time> {
        self.0.deadline()
    }
}
