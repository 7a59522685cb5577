//! The attachments of a turn, from where they are named to where they can go out.

use alloc::string::String;
use alloc::vec::Vec;

use crate::media::{extension, is_audio};
use crate::outbox::{Kind, Post, Reply};
use crate::{Machine, MediaAction, MediaDedup, MediaEvent, Time};

#[derive(Debug)]
pub(super) struct Attachments {
    dedup: MediaDedup,
    /// Those that wait for the text before them.
    waiting: Vec<(String, Origin)>,
    /// This many at the front are the model's audio, and wait for a voice tag after them.
    audio: usize,
    pub refused: Vec<String>,
}

/// Who named an attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Model,
    Host { voice: bool },
}

impl Attachments {
    pub fn new(roots: &[String]) -> Self {
        Self { dedup: MediaDedup::new(roots), waiting: Vec::new(), audio: 0, refused: Vec::new() }
    }

    pub fn add(&mut self, source: &str, origin: Origin) {
        self.waiting.push((source.into(), origin));
    }

    /// The model has taken back what it wrote.
    pub fn drop_from_model(&mut self) {
        self.waiting.retain(|(_, origin)| *origin != Origin::Model);
        self.audio = 0;
    }

    /// The waiting attachments that are new and allowed. Unless `is_last_call`, the model's audio
    /// stays behind, since a voice tag may yet follow it.
    pub fn take(&mut self, has_voice_tag: bool, is_last_call: bool, reply: &Reply) -> Vec<Post> {
        let takes_audio = is_last_call || has_voice_tag;
        let can_go = |(source, origin): &mut (String, Origin)| {
            takes_audio || *origin != Origin::Model || !is_audio(source)
        };
        let mut posts = Vec::new();
        let from = if takes_audio { 0 } else { self.audio };
        for (source, origin) in self.waiting.extract_if(from.., can_go) {
            let event = match origin {
                Origin::Model => MediaEvent::FromModel(&source),
                Origin::Host { .. } => MediaEvent::FromHost(&source),
            };
            self.dedup.handle(Time::ZERO, event);
            let voice = origin == Origin::Host { voice: true }
                || has_voice_tag && (is_audio(&source) || extension(&source).is_none());
            match self.dedup.poll(Time::ZERO) {
                Some(MediaAction::Send(text)) => {
                    posts.push(Post { kind: Kind::Media { voice }, text, reply: reply.clone() })
                }
                Some(MediaAction::Refuse(source)) => self.refused.push(source),
                None => {}
            }
        }
        self.audio = self.waiting.len();
        posts
    }
}
