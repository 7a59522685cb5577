//! What differs from one turn to the next.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::Measure;

/// Where a turn takes place, and what it answers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Context {
    /// Decides pauses, jitter and idempotency keys. Give each turn its own: a platform drops a
    /// message whose key it has seen.
    pub seed: u64,
    /// The id of the message that is being answered.
    pub reply_to: Option<String>,
    /// The turn answers several messages at once.
    pub batched: bool,
    /// The chat has more people in it than one.
    pub group: bool,
    /// The answer goes into a thread.
    pub thread: bool,
    /// The reader selected a quote, which the answer must carry.
    pub quote: bool,
    /// The reader has asked to see the model's reasoning.
    pub reasoning: bool,
    /// The folders whose files the model may name in a `MEDIA:` line.
    pub media_roots: Vec<String>,
    /// The size of a message as the driver will render it.
    pub measure: Option<Arc<dyn Measure>>,
}

impl Context {
    /// A turn in a chat with one person, outside any thread.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            reply_to: None,
            batched: false,
            group: false,
            thread: false,
            quote: false,
            reasoning: false,
            media_roots: Vec::new(),
            measure: None,
        }
    }
}
