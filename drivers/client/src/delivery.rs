//! How a reply went.

use chatflume::wire::model::Ending;
use chatflume::{Op, Outcome, Report};

/// How a reply went.
///
/// ```
/// # let delivery = chatflume_client::Delivery::default();
/// if !delivery.report.delivered {
///     eprintln!("lost {:?}: {:?}", delivery.report.undelivered, delivery.failures.last());
/// }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    /// What is in the chat, and what is not.
    pub report: Report,
    /// How the model's stream ended, if it said. An error item is [`Ending::Failed`], with its
    /// words.
    pub ending: Option<Ending>,
    /// The last 32 calls that failed, the oldest first. A retry may have made up for any of them.
    pub failures: Vec<FailedCall>,
}

/// A call to the platform that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FailedCall {
    /// The action's `op`. A typing notice has none.
    pub op: Option<Op>,
    /// What the failure meant for the reply.
    pub outcome: Outcome,
    /// One line for people, without the token.
    pub reason: String,
}

impl Delivery {
    const MAX_FAILURES: usize = 32;

    pub(crate) fn note(&mut self, failure: FailedCall) {
        if self.failures.len() == Self::MAX_FAILURES {
            self.failures.remove(0);
        }
        self.failures.push(failure);
    }
}
