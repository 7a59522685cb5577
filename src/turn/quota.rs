//! The cap on the messages of one turn, which bounds every queue that they wait in.

use crate::outbox::Kind;
use crate::{Report, Role};

/// The most messages that one turn sends.
pub const MAX_MESSAGES: usize = 100_000;

#[derive(Debug, Default)]
pub(super) struct Quota {
    used: usize,
    /// What came past the cap. From the first of that on nothing is let in, so the chat has no hole.
    refused: Option<Report>,
}

impl Quota {
    pub fn left(&self) -> usize {
        if self.refused.is_some() { 0 } else { MAX_MESSAGES - self.used }
    }

    /// Whether there is room for a message. If not, it is kept for the report.
    pub fn admits(&mut self, kind: Kind, text: &str) -> bool {
        let has_room = self.left() > 0;
        if has_room {
            self.used += 1;
        } else {
            self.refused.get_or_insert_default().lacks(kind, text);
        }
        has_room
    }

    /// A message that was let in will not be sent after all.
    pub fn refund(&mut self) {
        self.used -= 1;
    }

    pub fn report(&mut self, report: &mut Report) {
        let Some(refused) = self.refused.take() else { return };
        report.lacks(Kind::Text(Role::Final), &refused.undelivered);
        report.undelivered_media.extend(refused.undelivered_media);
    }
}
