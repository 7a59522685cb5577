//! The lane of previews, and of final-only turns, which are previews that never show.
//!
//! Both end a segment in the same frame, which is why they leave the same chat.

use alloc::string::String;
use alloc::vec::Vec;

use crate::outbox::{Outbox, Reply};
use crate::{
    Context, Frame, Layer, Machine, Preview, PreviewEvent, PreviewMode, Settings, SettingsError,
    Time,
};

#[derive(Debug)]
pub(super) struct DraftLane {
    pub preview: Preview,
    pub reply: Reply,
    /// How much of the open segment the preview has had.
    fed: usize,
    /// Closed segments that wait for the end of the run, or for a message that must follow them.
    held: Vec<(Frame, Reply)>,
    /// Where messages are rationed, closed segments wait as one text, so that they can share messages.
    packed: Option<String>,
    /// The answer is never edited into its draft; or not if it is the last segment; or not if that has attachments.
    always_anew: bool,
    final_anew: bool,
    media_anew: bool,
}

impl DraftLane {
    pub fn new(settings: &Settings, context: &Context) -> Result<Self, SettingsError> {
        let mut preview = Preview::new(settings, context)?;
        if settings.layer(context) != Layer::Preview {
            preview.mode = PreviewMode::Off;
        }
        let profile = settings.profile.preview.clone().unwrap_or_default();
        Ok(Self {
            always_anew: preview.mode == PreviewMode::Progress
                && (!profile.reuses_status || settings.preview.fresh_final),
            final_anew: settings.preview.fresh_final,
            media_anew: profile.resends_with_media,
            preview,
            reply: Reply::default(),
            fed: 0,
            held: Vec::new(),
            packed: settings.profile.max_messages.map(|_| String::new()),
        })
    }

    /// Takes what is new in `text`, the open segment.
    pub fn feed(&mut self, now: Time, text: &str) {
        if self.fed < text.len() {
            self.preview.handle(now, PreviewEvent::Delta(&text[self.fed..]));
            self.fed = text.len();
        }
    }

    pub fn restart(&mut self, now: Time) {
        self.preview.handle(now, PreviewEvent::Restart);
        self.fed = 0;
    }

    /// Ends the open segment while the run goes on. An empty one leaves a status in place.
    pub fn close(&mut self, now: Time, text: &str, outbox: &mut Outbox) {
        self.end_segment(now, text);
        if self.preview.shows_text() {
            self.release(outbox, false);
        }
    }

    /// Ends the last segment, and with it every draft.
    pub fn finish(&mut self, now: Time, text: &str, has_media: bool, outbox: &mut Outbox) {
        self.end_segment(now, text);
        self.release(outbox, self.final_anew || has_media && self.media_anew);
        outbox.show(Frame::Final(Vec::new()), &self.reply, false);
    }

    fn end_segment(&mut self, now: Time, text: &str) {
        if text.trim_start().is_empty() {
            return self.restart(now);
        }
        if let Some(packed) = &mut self.packed {
            packed.extend([text.trim_end(), "\n\n"]);
            return self.restart(now);
        }
        self.feed(now, text);
        self.preview.handle(now, PreviewEvent::End);
        self.held.extend(self.preview.poll(now).map(|frame| (frame, self.reply.clone())));
        self.fed = 0;
    }

    /// Lets the closed segments go.
    pub fn release(&mut self, outbox: &mut Outbox, anew: bool) {
        if let Some(packed) = self.packed.as_mut().map(core::mem::take) {
            self.held.push((Frame::finished(&packed, &self.preview.options), self.reply.clone()));
        }
        for (frame, reply) in self.held.drain(..) {
            outbox.show(frame, &reply, anew || self.always_anew);
        }
    }

    /// When a frame is due and could leave, given that the outbox has nothing more urgent.
    pub fn deadline(&self, outbox: &Outbox) -> Option<Time> {
        let due = self.preview.deadline().filter(|_| outbox.takes_frames())?;
        Some(due.max(outbox.busy_until().unwrap_or(Time::ZERO)))
    }

    /// Builds the frame that is due.
    pub fn pump(&mut self, now: Time, outbox: &mut Outbox) {
        self.preview.appends = outbox.streams();
        if let Some(frame) = self.preview.poll(now) {
            outbox.show(frame, &self.reply, false);
        }
    }
}
