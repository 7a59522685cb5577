//! The lane of previews, and of final-only turns, which are previews that never show.
//!
//! Both end a segment in the same frame, which is why they leave the same chat.

use alloc::string::String;
use alloc::vec::Vec;

use crate::outbox::{Outbox, Reply};
use crate::preview::Framer;
use crate::{Context, Frame, Layer, PreviewMode, Settings, SettingsError, Time};

#[derive(Debug)]
pub(super) struct DraftLane {
    pub framer: Framer,
    pub reply: Reply,

    /// Closed segments that wait for the end of the run, or for a message that must follow them.
    held: Vec<(Frame, Reply)>,
    /// Where messages are rationed, closed segments wait as one text, so that they can share
    /// messages.
    packed: Option<String>,
    /// The answer is never edited into its draft; or not if it is the last segment; or not if that
    /// has attachments.
    always_anew: bool,
    final_anew: bool,
    media_anew: bool,
}

impl DraftLane {
    pub fn new(settings: &Settings, context: &Context) -> Result<Self, SettingsError> {
        let mode = if settings.layer(context) == Layer::Preview {
            settings.preview.mode
        } else {
            PreviewMode::Off
        };
        let profile = settings.profile.preview.clone().unwrap_or_default();
        Ok(Self {
            always_anew: mode == PreviewMode::Progress
                && (!profile.reuses_status || settings.preview.fresh_final),
            final_anew: settings.preview.fresh_final,
            media_anew: profile.resends_with_media,
            framer: Framer::new(settings, context, mode)?,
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
        self.held.push((self.framer.end(text), self.reply.clone()));
    }

    /// Lets the closed segments go.
    pub fn release(&mut self, outbox: &mut Outbox, anew: bool) {
        if let Some(packed) =
            self.packed.as_mut().map(core::mem::take).filter(|packed| !packed.is_empty())
        {
            self.held.push((self.framer.end(&packed), self.reply.clone()));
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
        if let Some(frame) = self.framer.poll(now, text) {
            outbox.show(frame, &self.reply, false);
        }
    }
}
