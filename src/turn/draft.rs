//! The lane of previews, and of final-only turns, which are previews that never show.
//!
//! Both end a segment in the same frame, which is why they leave the same chat.

use alloc::string::String;
use alloc::vec::Vec;

use super::quota::Quota;
use crate::outbox::{Kind, Outbox, Post, Reply};
use crate::preview::Framer;
use crate::{Context, Frame, PreviewMode, Role, Settings, SettingsError, Time};

#[derive(Debug)]
pub(super) struct DraftLane {
    pub framer: Framer,
    pub reply: Reply,
    pub quota: Quota,
    /// Closed segments that wait for the end of the run, or for a message that must follow them.
    held: Vec<(Frame, Reply)>,
    /// Where messages are rationed, closed segments wait as one text, so that they can share
    /// messages.
    packed: Option<String>,
    /// No segment is edited into its draft.
    always_anew: bool,
    /// The last one is not.
    final_anew: bool,
    /// The last one is not if it has attachments.
    media_anew: bool,
}

impl DraftLane {
    pub fn new(settings: &Settings, context: &Context) -> Result<Self, SettingsError> {
        let framer = Framer::new(settings, context)?;
        let profile = settings.profile.preview.clone().unwrap_or_default();
        Ok(Self {
            always_anew: framer.mode == PreviewMode::Progress
                && (!profile.reuses_status || settings.preview.fresh_final),
            final_anew: settings.preview.fresh_final,
            media_anew: profile.resends_with_media,
            framer,
            quota: Quota::default(),
            reply: Reply::default(),
            held: Vec::new(),
            packed: settings.profile.max_messages.map(|_| String::new()),
        })
    }

    /// Ends the open segment while the run goes on. An empty one leaves a status in place.
    pub fn close(&mut self, text: &str, outbox: &mut Outbox) {
        self.end_segment(text);
        if self.framer.shows_text() {
            self.release(outbox, false);
        }
    }

    /// Ends the last segment, and with it every draft.
    pub fn finish(&mut self, text: &str, has_media: bool, outbox: &mut Outbox) {
        self.end_segment(text);
        self.release(outbox, self.final_anew || has_media && self.media_anew);
        outbox.show(Frame::Final(Vec::new()), &self.reply, false);
    }

    fn end_segment(&mut self, text: &str) {
        if text.trim_start().is_empty() {
            return self.framer.restart();
        }
        if let Some(packed) = &mut self.packed {
            packed.extend([text.trim_end(), "\n\n"]);
            return self.framer.restart();
        }
        self.hold(text);
    }

    fn hold(&mut self, text: &str) {
        let pages =
            self.framer.end(text).filter(|page| self.quota.admits(Kind::Text(Role::Final), page));
        self.held.push((Frame::Final(pages.map(String::from).collect()), self.reply.clone()));
    }

    /// Sends a message after the closed segments.
    pub fn post(&mut self, post: Post, outbox: &mut Outbox) {
        self.release(outbox, false);
        if self.quota.admits(post.kind, &post.text) {
            outbox.post(post);
        }
    }

    /// Lets the closed segments go.
    fn release(&mut self, outbox: &mut Outbox, anew: bool) {
        if let Some(packed) =
            self.packed.as_mut().map(core::mem::take).filter(|packed| !packed.is_empty())
        {
            self.hold(&packed);
        }
        for (frame, reply) in self.held.drain(..) {
            outbox.show(frame, &reply, anew || self.always_anew);
        }
    }

    /// When a frame is due and could leave, given that the outbox has nothing more urgent.
    pub fn deadline(&self, outbox: &Outbox) -> Option<Time> {
        let due = self.framer.deadline().filter(|_| outbox.takes_frames())?;
        Some(due.max(outbox.busy_until().unwrap_or(Time::ZERO)))
    }

    /// Builds the frame that is due.
    pub fn pump(&mut self, now: Time, text: &str, outbox: &mut Outbox) {
        self.framer.appends = outbox.streams();
        match self.framer.poll(now, text) {
            Some(Frame::Draft { first, pages, .. }) if first + pages.len() > self.quota.left() => {}
            Some(frame) => outbox.show(frame, &self.reply, false),
            None => {}
        }
    }
}
