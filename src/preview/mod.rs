//! Decides what a live preview shows, and when.
//!
//! ```text
//!          tool, reasoning              text                    End
//! empty ─────────────────▶ status ───────────▶ draft, rolling ─────▶ final ─▶ empty
//!   └────────────────────── text ──────────────▲  over to new pages
//! ```
//!
//! In `progress` mode there is no draft: the status stays until the final.
//!
//! A delta is only appended. A frame is built when it is polled for, so a slow chat skips frames.

mod display;
mod pages;
mod status;

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;

use self::pages::Pages;
use self::status::Status;
use crate::machine::earliest;
use crate::{
    Context, Machine, PreviewMode, PreviewProfile, Settings, SettingsError, SplitOptions, Time,
    Tool,
};

/// How long the first post waits for enough text, and a bare label for something to say.
const PATIENCE_MS: u64 = 1500;
/// Rate limits do not stretch the interval past this.
const MAX_INTERVAL_MS: u64 = 10_000;

/// What a [`Preview`] is told.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum PreviewEvent<'a> {
    /// More of the answer.
    Delta(&'a str),
    /// The answer starts over. The old draft stays in view until there is a new one.
    Restart,
    /// The answer has come to rest, so nothing of it is held back.
    Flush,
    /// The answer is finished. What follows goes into a new preview.
    End,
    /// A tool call starts or ends.
    Tool(Tool<&'a str>),
    /// A line for the status.
    Note(&'a str),
    /// More reasoning. Unless the context asks for it, only the fact that the model is thinking may show.
    Reasoning(&'a str),
    /// The last frame has arrived only now, so the interval counts from here.
    Shown,
    /// The platform has asked for a pause, so the interval doubles.
    SlowDown,
}

/// What the chat should show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    /// The preview is this one status message.
    Status(String),
    /// The preview is the answer so far, one message to a page.
    Draft {
        /// The index of the first of `pages`. Those before it stay, and none comes after them.
        first: usize,
        /// How many pages, from the very first, will not change unless the answer restarts.
        sealed: usize,
        /// Their text.
        pages: Vec<String>,
    },
    /// The preview becomes these messages, and stays. With none, it goes.
    Final(Vec<String>),
    /// A message beside the preview shows this, until the turn ends.
    Reasoning(String),
}

/// Turns a growing answer and its tool calls into paced frames that read well.
///
/// ```
/// use chatflume::{Context, Frame, Machine, Preview, PreviewEvent, Profile, Settings, Time};
///
/// let mut preview = Preview::new(&Settings::new(Profile::telegram()), &Context::new(1))?;
/// preview.handle(Time(0), PreviewEvent::Delta("The capital of France is, of course, **Par"));
/// let Some(Frame::Draft { pages, .. }) = preview.poll(Time(0)) else { panic!() };
/// assert_eq!(pages, ["The capital of France is, of course, **Par**"]);
///
/// preview.handle(Time(50), PreviewEvent::Delta("is**."));
/// assert_eq!(preview.deadline(), Some(Time(1000)));
/// # Ok::<(), chatflume::SettingsError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Preview {
    pub(crate) mode: PreviewMode,
    profile: PreviewProfile,
    pub(crate) options: SplitOptions,
    step: Option<(usize, SplitOptions)>,
    shows_reasoning: bool,
    /// The draft goes out as a stream, so each frame must start with the one before.
    pub(crate) appends: bool,
    pages: Pages,
    status: Status,
    finals: VecDeque<Frame>,
    now: Time,
    interval_ms: u64,
    /// No frame leaves before this.
    next_frame: Time,
    /// When the answer's first text came, and whether more has come since the last frame.
    first_text: Option<Time>,
    has_new_text: bool,
    /// When the status and the reasoning should next be looked at, and what they last showed.
    status_due: Option<Time>,
    last_status: Option<String>,
    reasoning_due: Option<Time>,
    last_reasoning: Option<String>,
}

impl Preview {
    /// A preview in the mode that `settings` give. In mode `off` it has only finals.
    ///
    /// # Errors
    ///
    /// As [`Settings::check`].
    pub fn new(settings: &Settings, context: &Context) -> Result<Self, SettingsError> {
        let options = settings.options_in(context)?;
        let profile = settings.profile.preview.clone().unwrap_or_default();
        let mode = settings.preview.mode;
        Ok(Self {
            mode,
            step: (mode == PreviewMode::Block).then(|| settings.preview.chunk.within(&options)),
            options,
            shows_reasoning: context.reasoning,
            appends: settings.stream(context).is_some(),
            pages: Pages::default(),
            status: Status::new(&settings.preview, context.seed),
            finals: VecDeque::new(),
            now: Time::ZERO,
            interval_ms: if context.group {
                profile.group_interval_ms
            } else {
                profile.interval_ms
            },
            profile,
            next_frame: Time::ZERO,
            first_text: None,
            has_new_text: false,
            status_due: None,
            last_status: None,
            reasoning_due: None,
            last_reasoning: None,
        })
    }

    /// Whether more text now would make no frame come sooner.
    pub(crate) fn can_wait_for_text(&self) -> bool {
        match self.mode {
            PreviewMode::Partial | PreviewMode::Block => {
                self.has_new_text && self.pages.has_shown()
            }
            PreviewMode::Progress | PreviewMode::Off => self.first_text.is_some(),
        }
    }

    pub(crate) fn shows_text(&self) -> bool {
        matches!(self.mode, PreviewMode::Partial | PreviewMode::Block)
    }

    fn add_text(&mut self, text: &str) {
        self.pages.text.push_str(text);
        if self.first_text.is_none() && !text.trim_start().is_empty() {
            self.first_text = Some(self.now);
            if self.shows_text() {
                self.status.clear_lines();
                self.status_due = None;
            } else if self.last_status.is_none() {
                self.status_due.get_or_insert(self.now + PATIENCE_MS);
            }
        }
        self.has_new_text = self.first_text.is_some() && self.shows_text();
    }

    fn restart(&mut self) {
        (self.pages, self.first_text, self.has_new_text) = (Pages::default(), None, false);
    }

    /// A status has changed. It shows unless there is a draft of the answer in its place.
    fn touch_status(&mut self, has_changed: bool) {
        if !(self.shows_text() && self.first_text.is_some())
            && (has_changed || self.mode == PreviewMode::Progress)
        {
            self.status_due = Some(self.now);
        }
    }

    /// The first post waits for enough text to make a useful notification.
    fn text_due(&self) -> Option<Time> {
        let first_text = self.first_text.filter(|_| self.has_new_text)?;
        let is_enough = self.pages.has_shown()
            || self.last_status.is_some()
            || self.pages.text.chars().take(self.profile.first_chars).count()
                == self.profile.first_chars;
        Some(if is_enough { Time::ZERO } else { first_text + PATIENCE_MS })
    }

    fn next_frame(&mut self, now: Time) -> Option<Frame> {
        let is_due = |due: Option<Time>| due.is_some_and(|due| due <= now);
        if is_due(self.text_due()) {
            self.has_new_text = false;
            self.pages.reveal(self.step.as_ref());
            if let Some(frame) = self.pages.frame(&self.options, self.appends) {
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

    fn frame_due(&self) -> Option<Time> {
        let due = earliest([self.text_due(), self.status_due, self.reasoning_due])?;
        (self.mode != PreviewMode::Off).then_some(due.max(self.next_frame))
    }
}

/// Returns `new`, and remembers it, if it is something else than `last`.
fn replace_if_new(last: &mut Option<String>, new: Option<String>) -> Option<String> {
    let new = new.filter(|new| last.as_ref() != Some(new))?;
    Some(last.insert(new).clone())
}

impl Machine for Preview {
    type Event<'a> = PreviewEvent<'a>;
    type Action = Frame;

    fn handle(&mut self, now: Time, event: PreviewEvent<'_>) {
        let now = self.now.advance(now);
        match event {
            PreviewEvent::Delta(text) => self.add_text(text),
            PreviewEvent::Restart => self.restart(),
            PreviewEvent::Flush => {
                self.pages.reveal_all();
                self.add_text("");
            }
            PreviewEvent::End => {
                self.finals.push_back(Frame::finished(&self.pages.text, &self.options));
                self.last_status = None;
                self.restart();
            }
            PreviewEvent::Tool(tool) => {
                let has_changed = self.status.tool(&tool);
                self.touch_status(has_changed);
            }
            PreviewEvent::Note(text) => {
                let has_changed = self.status.note(text);
                self.touch_status(has_changed);
            }
            PreviewEvent::Reasoning(text) => {
                self.status.reason(if self.shows_reasoning { text } else { "" });
                if self.shows_reasoning && self.profile.separates_reasoning {
                    self.reasoning_due = Some(now);
                } else {
                    self.touch_status(self.shows_reasoning || self.profile.shows_thinking);
                }
            }
            PreviewEvent::Shown if self.next_frame == Time::ZERO => {}
            PreviewEvent::Shown => self.next_frame = now + self.interval_ms,
            PreviewEvent::SlowDown => {
                self.interval_ms =
                    self.interval_ms.saturating_mul(2).min(MAX_INTERVAL_MS.max(self.interval_ms))
            }
        }
    }

    fn poll(&mut self, now: Time) -> Option<Frame> {
        let now = self.now.advance(now);
        if let Some(frame) = self.finals.pop_front() {
            return Some(frame);
        }
        self.frame_due().filter(|&due| due <= now)?;
        let frame = self.next_frame(now);
        // Text that changed nothing is looked at again sooner, but not for every delta.
        if frame.is_some() || self.pages.has_shown() {
            self.next_frame =
                now + if frame.is_some() { self.interval_ms } else { self.interval_ms / 8 };
        }
        frame
    }

    fn deadline(&self) -> Option<Time> {
        if self.finals.is_empty() { self.frame_due() } else { Some(Time::ZERO) }
    }
}
