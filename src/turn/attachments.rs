//! The attachments of a turn, from where they are named to where they can go out.

use alloc::string::String;
use alloc::vec::Vec;

use crate::media::{extension, is_audio};
use crate::outbox::{Kind, Post, Reply};
use crate::{Machine, MediaAction, MediaDedup, MediaEvent, Time};

#[derive(Debug)]
pub(super) struct Attachments {
    dedup: MediaDedup,
    /// Those that wait for the text before them, or for a voice tag after them.
    waiting: Vec<Attachment>,
    pub refused: Vec<String>,
}

#[derive(Debug)]
struct Attachment {
    source: String,
    /// If the host named it: whether it is a voice note.
    from_host: Option<bool>,
}

impl Attachments {
    pub fn new(roots: &[String]) -> Self {
        Self { dedup: MediaDedup::new(roots), waiting: Vec::new(), refused: Vec::new() }
    }

    pub fn add_from_model(&mut self, source: &str) {
        self.waiting.push(Attachment { source: source.into(), from_host: None });
    }

    pub fn add_from_host(&mut self, source: &str, voice: bool) {
        self.waiting.push(Attachment { source: source.into(), from_host: Some(voice) });
    }

    /// The model has taken back what it wrote.
    pub fn forget_models(&mut self) {
        self.waiting.retain(|attachment| attachment.from_host.is_some());
    }

    /// The waiting attachments that are new and allowed. Unless `is_last_call`, the model's audio
    /// stays behind, since a voice tag may yet follow it.
    pub fn take(&mut self, has_voice_tag: bool, is_last_call: bool, reply: &Reply) -> Vec<Post> {
        let can_go = |attachment: &mut Attachment| {
            is_last_call
                || has_voice_tag
                || attachment.from_host.is_some()
                || !is_audio(&attachment.source)
        };
        let mut posts = Vec::new();
        for Attachment { source, from_host } in self.waiting.extract_if(.., can_go) {
            self.dedup.handle(
                Time::ZERO,
                if from_host.is_some() {
                    MediaEvent::FromHost(&source)
                } else {
                    MediaEvent::FromModel(&source)
                },
            );
            let voice = from_host == Some(true)
                || has_voice_tag && (is_audio(&source) || extension(&source).is_none());
            match self.dedup.poll(Time::ZERO) {
                Some(MediaAction::Send(text)) => {
                    posts.push(Post { kind: Kind::Media { voice }, text, reply: reply.clone() })
                }
                Some(MediaAction::Refuse(source)) => self.refused.push(source),
                None => {}
            }
        }
        posts
    }
}
