//! Cuts Markdown into messages that each read as their part of the whole did.
//!
//! The [`cutter`] drives the work for one piece after another: [`ruler`] finds how much fits,
//! [`rank`] says how good each break is, [`search`] picks one, [`repair`] and [`opening`] make both
//! sides of it well-formed, and [`fit`] holds the result to the limits. Time is linear in the text,
//! for any text and any size of delta.

mod block;
mod cutter;
mod fit;
mod opening;
mod options;
mod rank;
mod repair;
mod ruler;
mod search;

use alloc::borrow::Cow;
use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;

pub use block::Block;
pub(crate) use cutter::{Cutter, Piece};
pub use options::{BreakPreference, ChunkMode, SplitOptions};

use crate::markdown::{self, Source, Wait};
use crate::{Machine, Time};

/// Splits a finished text into messages. Those that needed no repair borrow from it.
///
/// ```
/// use chatflume::{SplitOptions, Unit, split};
///
/// let reply = "```rust\nlet a = 1;\nlet b = 2;\n```";
/// let messages = split(reply, &SplitOptions::new(30, Unit::Utf16)?);
/// assert_eq!(messages, ["```rust\nlet a = 1;\n```", "```rust\nlet b = 2;\n```"]);
/// # Ok::<(), chatflume::SettingsError>(())
/// ```
pub fn split<'a>(text: &'a str, options: &SplitOptions) -> Vec<Cow<'a, str>> {
    let mut cutter = Cutter::default();
    core::iter::from_fn(|| cutter.rest(text, options, None))
        .map(|piece| piece.into_message(text))
        .collect()
}

/// What a [`Splitter`] or a [`Chunker`](crate::Chunker) is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum TextEvent<'a> {
    /// More text.
    Delta(&'a str),
    /// A run of text is over, so all of it goes out. The next run starts a new paragraph of the
    /// same text, or a new line if a fence is open.
    Flush,
    /// The text is over, so all of it goes out. What follows is a new text.
    End,
}

/// Cuts a text into full messages while it is still arriving, exactly where [`split`] would.
///
/// It lets go of the text that it has cut whenever a block starts at the top level. The clock plays
/// no part.
///
/// ```
/// use chatflume::{Machine, SplitOptions, Splitter, TextEvent, Time, Unit};
///
/// let mut splitter = Splitter::new(SplitOptions::new(20, Unit::Utf16)?);
/// splitter.handle(Time::ZERO, TextEvent::Delta("One.\n\nTwo.\n\nThree and"));
/// splitter.handle(Time::ZERO, TextEvent::Delta(" four."));
/// splitter.handle(Time::ZERO, TextEvent::End);
/// assert_eq!(splitter.poll(Time::ZERO).unwrap().text(), "One.\n\nTwo.");
/// assert_eq!(splitter.poll(Time::ZERO).unwrap().text(), "Three and four.");
/// # Ok::<(), chatflume::SettingsError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Splitter {
    text: String,
    /// Until this is met, a delta costs an append and a comparison.
    wait: Wait,
    ready: VecDeque<Block>,
    options: SplitOptions,
    min: Option<usize>,
    cutter: Cutter,
    after_flush: bool,
    /// What stood between the last block and the start of `text`, once the text before has been let
    /// go.
    gap: String,
}

impl Splitter {
    /// A splitter with no text yet.
    pub fn new(options: SplitOptions) -> Self {
        Self::with_min(options, None)
    }

    /// With `min`, it cuts at the first preferred break from there on, and does not fill messages.
    pub(crate) fn with_min(options: SplitOptions, min: Option<usize>) -> Self {
        Self {
            text: String::new(),
            wait: Wait::default(),
            ready: VecDeque::new(),
            options,
            min,
            cutter: Cutter::default(),
            after_flush: false,
            gap: String::new(),
        }
    }

    #[inline(never)]
    fn cut(&mut self, complete: bool) {
        let source = Source { text: &self.text, complete };
        // Only at the start of a piece can the text before it be let go.
        self.cutter.begins_early = self.text.len() / 2 > self.options.max;
        self.wait = loop {
            match self.cutter.next(source, &self.options, self.min) {
                Ok(Some(piece)) => {
                    let after_flush = core::mem::take(&mut self.after_flush);
                    self.ready.push_back(Block::new(&self.text, piece, &self.gap, after_flush));
                    self.gap.clear();
                }
                Ok(None) => break Wait::default(),
                Err(wait) => break wait,
            }
        };
        // Waiting for half of the text keeps the cost of moving the rest constant per byte.
        if let Some(gap) =
            self.cutter.clean_gap().filter(|gap| gap.start > 0 && gap.end > self.text.len() / 2)
        {
            self.gap.push_str(&self.text[gap.clone()]);
            self.text.drain(..gap.end);
            self.cutter.reset();
            self.wait = self.wait.moved(gap.end, 0);
        }
        // One allocation for the whole wait, where doubling would make several.
        self.text.reserve(self.wait.most.saturating_sub(self.text.len()).min(4096));
    }

    fn flush(&mut self) {
        self.cut(true);
        self.text.push_str(markdown::separator(&self.text, self.cutter.in_fence));
        self.after_flush = true;
    }

    fn end(&mut self) {
        self.cut(true);
        self.text.clear();
        self.cutter.reset();
        self.after_flush = false;
    }
}

impl Machine for Splitter {
    type Event<'a> = TextEvent<'a>;
    type Action = Block;

    #[inline(always)]
    fn handle(&mut self, _: Time, event: TextEvent<'_>) {
        match event {
            TextEvent::Delta(delta) => {
                let is_due = self.wait.is_over(&self.text, delta);
                self.text.push_str(delta);
                if is_due {
                    self.cut(false);
                }
            }
            TextEvent::Flush => self.flush(),
            TextEvent::End => self.end(),
        }
    }

    #[inline]
    fn poll(&mut self, _: Time) -> Option<Block> {
        self.ready.pop_front()
    }

    fn deadline(&self) -> Option<Time> {
        (!self.ready.is_empty()).then_some(Time::ZERO)
    }
}
