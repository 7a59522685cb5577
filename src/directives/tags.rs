//! What the tags of a message ask for.

use alloc::string::String;

use super::parser::{Parser, Tag};
use crate::markdown::Source;

/// The message that a reply tag points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ReplyTag {
    Current,
    Id(String),
}

/// What the tags of one assistant message have said so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tags {
    pub reply: Option<ReplyTag>,
    pub voice: bool,
    pub silence: bool,
    /// How many reasoning tags are open.
    reasoning: u32,
}

impl Tags {
    pub(super) fn note(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::ReplyToCurrent => _ = self.reply.get_or_insert(ReplyTag::Current),
            Tag::ReplyTo(id) => self.reply = Some(ReplyTag::Id(id.into())),
            Tag::Voice => self.voice = true,
            Tag::Silence => self.silence = true,
            Tag::ReasoningOpen => self.reasoning = self.reasoning.saturating_add(1),
            Tag::ReasoningClose => self.reasoning = self.reasoning.saturating_sub(1),
            Tag::Empty => {}
        }
    }

    /// Whether a reasoning tag is open.
    pub fn is_reasoning(&self) -> bool {
        self.reasoning > 0
    }

    /// The tags with which `text` starts when it replaces a segment that started with `first`.
    /// What these ask of the delivery still holds.
    pub fn restated_by(&self, text: &str, first: &Self, is_final: bool) -> Self {
        let tag_at = |(at, _)| {
            Parser::new(Source { text: &text[at..], complete: true })
                .angle_tag()
                .ok()
                .filter(|tag| *tag != Tag::Empty)
        };
        // It starts inside the reasoning that was open, unless it restates that from its beginning.
        let is_inside = first.reasoning > 0
            && text
                .match_indices('<')
                .find_map(tag_at)
                .map_or(!is_final, |tag| tag == Tag::ReasoningClose);
        Self {
            reply: self.reply.clone(),
            voice: self.voice,
            silence: false,
            reasoning: if is_inside { first.reasoning } else { 0 },
        }
    }
}
