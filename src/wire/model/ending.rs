//! How a response ended, and what that means for the turn.

use std::string::String;

use crate::{Event, Finish};

/// Why a model's response is over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The answer is complete.
    Done,
    /// The model waits for the results of its tool calls.
    ToolCalls,
    /// The provider paused a long run, and goes on if the response is sent back.
    Paused,
    /// The model declined, and its words for that were passed on as the answer.
    Refused,
    /// The model ran out of tokens.
    Truncated,
    /// The provider's safeguards stopped the answer.
    Filtered,
    /// The provider reported an error, or sent what cannot be read. The words are for a log.
    Failed(String),
    /// The stream stopped before it said that it was over.
    Interrupted,
}

impl Ending {
    /// Whether the model expects another request in the same turn.
    pub fn continues(&self) -> bool {
        matches!(self, Self::ToolCalls | Self::Paused)
    }

    /// The event that ends the turn here. If the answer is incomplete, its `error` tells the reader
    /// so.
    ///
    /// The provider's own words stay out of it, since they can name keys and accounts.
    ///
    /// ```
    /// use chatflume::Event;
    /// use chatflume::wire::model::Ending;
    ///
    /// let Event::Finish(finish) = Ending::Failed("Bad key sk-1".into()).finish() else { panic!() };
    /// assert_eq!(finish.error.as_deref(), Some("The model failed before it finished its answer."));
    /// ```
    pub fn finish(&self) -> Event {
        let error = match self {
            Self::Done | Self::Refused => None,
            Self::ToolCalls | Self::Paused => {
                Some("The model had more to do, and was not resumed.")
            }
            Self::Truncated => Some("The answer was cut off at the model's length limit."),
            Self::Filtered => Some("The answer was stopped by the provider's safeguards."),
            Self::Failed(_) => Some("The model failed before it finished its answer."),
            Self::Interrupted => Some("The model's stream ended before its answer did."),
        };
        Event::Finish(Finish { error: error.map(String::from), ..Finish::default() })
    }
}
