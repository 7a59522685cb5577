//! The messages beside the answer, and what each message replies to.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Lane, Turn};
use crate::directives::ReplyTag;
use crate::outbox::{Kind, Post, Reply};
use crate::{ChunkMode, Context, ReplyToMode, Role, Settings, split};

/// Decides what the messages of a turn reply to.
#[derive(Debug)]
pub(super) struct Replies {
    mode: ReplyToMode,
    /// The id of the message that is being answered.
    question: Option<String>,
    /// The answer replies to that without a tag.
    is_unasked: bool,
    /// The target that the final gave.
    pub of_final: Option<String>,
}

impl Replies {
    pub fn new(settings: &Settings, context: Context) -> Self {
        let mode = settings.reply_to_mode;
        let is_unasked = match mode {
            ReplyToMode::Off => false,
            ReplyToMode::First | ReplyToMode::All => true,
            ReplyToMode::Batched => context.batched,
        };
        Self { mode, question: context.reply_to, is_unasked, of_final: None }
    }

    /// The final's target, else the tag's, else the mode's.
    fn of_answer(&self, tag: Option<&ReplyTag>) -> Reply {
        let to = match (&self.of_final, tag) {
            (Some(id), _) | (None, Some(ReplyTag::Id(id))) => Some(id),
            (None, tag) => self.question.as_ref().filter(|_| tag.is_some() || self.is_unasked),
        };
        Reply {
            to: to.cloned(),
            once: matches!(self.mode, ReplyToMode::First | ReplyToMode::Batched),
        }
    }

    fn of_notice(&self) -> Reply {
        Reply { to: self.question.clone().filter(|_| self.mode == ReplyToMode::All), once: false }
    }
}

impl Turn {
    pub(super) fn take_attachments(&mut self, is_last_call: bool) -> Vec<Post> {
        self.attachments.take(self.transcript.tags().voice, is_last_call, &self.reply())
    }

    pub(super) fn post_attachments(&mut self, is_last_call: bool) {
        let attachments = self.take_attachments(is_last_call);
        if !attachments.is_empty() {
            self.update_reply();
            if let Lane::Blocks(lane) = &mut self.lane {
                lane.flush(self.now, self.transcript.text());
            }
        }
        attachments.into_iter().for_each(|post| self.post(post));
    }

    pub(super) fn post_text(&mut self, role: Role, text: &str) {
        let (text, refused) = text.split_at(text.floor_char_boundary(self.notice_room));
        self.notice_room -= text.len();
        self.refused_bytes = self.refused_bytes.saturating_add(refused.len() as u64);
        for text in split(text, &self.options.clone().mode(ChunkMode::Length)) {
            self.post(Post {
                kind: Kind::Text(role),
                text: text.into(),
                reply: self.replies.of_notice(),
            });
        }
    }

    /// Sends a message after all the text that has been let go.
    pub(super) fn post(&mut self, post: Post) {
        match &mut self.lane {
            Lane::Blocks(lane) => lane.post(self.now, post),
            Lane::Draft(lane) => lane.post(post, &mut self.outbox),
        }
    }

    fn reply(&self) -> Reply {
        self.replies.of_answer(self.transcript.tags().reply.as_ref())
    }

    pub(super) fn update_reply(&mut self) {
        let reply = self.reply();
        match &mut self.lane {
            Lane::Blocks(lane) => lane.reply = reply,
            Lane::Draft(lane) => lane.reply = reply,
        }
    }
}
