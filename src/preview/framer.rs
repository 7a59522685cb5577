//! Which frame comes next, and when. It holds no answer text, so its owner keeps that just once.

use alloc::borrow::Cow;
use alloc::string::String;

use super::Frame;
use super::pages::Pages;
use super::status::Status;
use crate::machine::earliest;
use crate::{
    Context, Layer, PreviewMode, PreviewProfile, Settings, SettingsError, SplitOptions, Time, Tool,
};

/// How long the first post waits for enough text, and a bare label for something to say.
const PATIENCE_MS: u64 = 1500;
/// Rate limits do not stretch the interval past this.
const MAX_INTERVAL_MS: u64 = 10_000;

#[derive(Clone, Debug)]
pub(crate) struct Framer {
    pub mode: PreviewMode,
    profile: PreviewProfile,
    options: SplitOptions,
    step: Option<(usize, SplitOptions)>,
    shows_reasoning: bool,
    /// The draft goes out as a stream, so each frame must start with the one before.
    pub appends: bool,
    pages: Pages,
    status: Status,
    interval_ms: u64,
    /// No frame leaves before this.
    next_frame: Time,
    /// The answer's length, and from when on it is worth a first post.
    len: usize,
    first_post: Option<Time>,
    has_new_text: bool,
    /// When the status and the reasoning should next be looked at, and what they last showed.
    status_due: Option<Time>,
    last_status: Option<String>,
    reasoning_due: Option<Time>,
    last_reasoning: Option<String>,
}

impl Framer {
    pub fn new(settings: &Settings, context: &Context) -> Result<Self, SettingsError> {
        let mode = if settings.layer(context) == Layer::Preview {
            settings.preview.mode
        } else {
            PreviewMode::Off
        };
        let options = settings.options_in(context)?;
        let profile = settings.profile.preview.clone().unwrap_or_default();
        Ok(Self {
            mode,
            step: (mode == PreviewMode::Block).then(|| settings.preview.chunk.within(&options)),
            options,
            shows_reasoning: context.reasoning,
            appends: settings.stream(context).is_some(),
            pages: Pages::default(),
            status: Status::new(&settings.preview, context.seed),
            interval_ms: if context.group {
                profile.group_interval_ms
            } else {
                profile.interval_ms
            },
            profile,
            next_frame: Time::ZERO,
            len: 0,
            first_post: None,
            has_new_text: false,
            status_due: None,
            last_status: None,
            reasoning_due: None,
            last_reasoning: None,
        })
    }

    pub fn shows_text(&self) -> bool {
        matches!(self.mode, PreviewMode::Partial | PreviewMode::Block)
    }

    /// Whether more text now would make no frame come sooner.
    pub fn can_wait_for_text(&self) -> bool {
        if self.shows_text() {
            self.has_new_text && self.first_post == Some(Time::ZERO)
        } else {
            self.first_post.is_some()
        }
    }

    /// The answer is now `text`, which starts with what it was.
    pub fn grow(&mut self, now: Time, text: &str) {
        let new = &text[core::mem::replace(&mut self.len, text.len())..];
        if new.is_empty() || self.first_post.is_none() && new.trim_start().is_empty() {
            return;
        }
        if self.first_post.is_none() {
            self.first_post = Some(now + PATIENCE_MS);
            if self.shows_text() {
                self.status.clear_lines();
                self.status_due = None;
            } else if self.last_status.is_none() {
                self.status_due.get_or_insert(now + PATIENCE_MS);
            }
        }
        // The first post waits for enough text to make a useful notification. An edit notifies
        // nobody.
        let enough = self.profile.first_chars;
        if self.pages.has_shown()
            || self.last_status.is_some()
            || text.chars().take(enough).count() == enough
        {
            self.first_post = Some(Time::ZERO);
        }
        self.has_new_text = self.shows_text();
    }

    /// Nothing of the answer so far is held back.
    pub fn flush(&mut self) {
        self.pages.reveal_to(self.len);
        self.has_new_text = self.shows_text();
    }

    pub fn restart(&mut self) {
        (self.pages, self.len, self.first_post, self.has_new_text) =
            (Pages::default(), 0, None, false);
    }

    /// The pages of the last frame of the answer `text`.
    pub fn end<'a>(&mut self, text: &'a str) -> impl Iterator<Item = Cow<'a, str>> {
        self.restart();
        self.last_status = None;
        crate::split(text, &self.options).into_iter()
    }

    pub fn tool(&mut self, now: Time, tool: &Tool<&str>) {
        let has_changed = self.status.tool(tool);
        self.touch_status(now, has_changed);
    }

    pub fn note(&mut self, now: Time, text: &str) {
        let has_changed = self.status.note(text);
        self.touch_status(now, has_changed);
    }

    pub fn reason(&mut self, now: Time, text: &str) {
        self.status.reason(if self.shows_reasoning { text } else { "" });
        if self.shows_reasoning && self.profile.separates_reasoning {
            self.reasoning_due = Some(now);
        } else {
            self.touch_status(now, self.shows_reasoning || self.profile.shows_thinking);
        }
    }

    /// A status shows unless there is a draft of the answer in its place.
    fn touch_status(&mut self, now: Time, has_changed: bool) {
        let has_draft = self.shows_text() && self.first_post.is_some();
        if !has_draft && (has_changed || self.mode == PreviewMode::Progress) {
            self.status_due = Some(now);
        }
    }

    /// A call has ended, so the interval counts from here. The very first frame has none.
    pub fn shown(&mut self, now: Time) {
        if self.next_frame > Time::ZERO {
            self.next_frame = now + self.interval_ms;
        }
    }

    pub fn slow_down(&mut self) {
        self.interval_ms =
            self.interval_ms.saturating_mul(2).min(MAX_INTERVAL_MS.max(self.interval_ms));
    }

    pub fn deadline(&self) -> Option<Time> {
        let due = earliest(self.text_due(), earliest(self.status_due, self.reasoning_due))?;
        (self.mode != PreviewMode::Off).then_some(due.max(self.next_frame))
    }

    fn text_due(&self) -> Option<Time> {
        self.first_post.filter(|_| self.has_new_text)
    }

    /// Builds the frame that is due. `text` is the answer.
    pub fn poll(&mut self, now: Time, text: &str) -> Option<Frame> {
        self.deadline().filter(|&due| due <= now)?;
        let frame = self.build(now, &text[..self.len]);
        // Text that changed nothing is looked at again sooner, but not for every delta.
        if frame.is_some() || self.pages.has_shown() {
            self.next_frame =
                now + if frame.is_some() { self.interval_ms } else { self.interval_ms / 8 };
        }
        frame
    }

    fn build(&mut self, now: Time, text: &str) -> Option<Frame> {
        if self.text_due().is_some_and(|due| due <= now) {
            self.has_new_text = false;
            self.pages.reveal(text, self.step.as_ref());
            if let Some(frame) = self.pages.frame(text, &self.options, self.appends) {
                self.last_status = None;
                return Some(frame);
            }
        }
        if self.status_due.take_if(|due| *due <= now).is_some() {
            let idle = self.profile.shows_thinking.then_some("Thinking…");
            let status = self.status.render(idle, !self.profile.separates_reasoning, &self.options);
            if let Some(status) = replace_if_new(&mut self.last_status, status) {
                return Some(Frame::Status(status));
            }
        }
        self.reasoning_due.take()?;
        replace_if_new(&mut self.last_reasoning, self.status.render_reasoning(&self.options))
            .map(Frame::Reasoning)
    }
}

/// Returns `new`, and remembers it, if it is something else than `last`.
fn replace_if_new(last: &mut Option<String>, new: Option<String>) -> Option<String> {
    let new = new.filter(|new| last.as_ref() != Some(new))?;
    Some(last.insert(new).clone())
}
