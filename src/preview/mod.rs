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
mod framer;
mod pages;
mod status;

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;

pub(crate) use self::framer::Framer;
use crate::{Context, Machine, Settings, SettingsError, Time, Tool};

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
    /// More reasoning. Unless the context asks for it, only the fact that the model is thinking may
    /// show.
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
    text: String,
    framer: Framer,
    finals: VecDeque<Frame>,
    now: Time,
}

impl Preview {
    /// A preview in the mode that `settings` give. Where a turn would have none, it has only finals.
    ///
    /// # Errors
    ///
    /// As [`Settings::check`].
    pub fn new(settings: &Settings, context: &Context) -> Result<Self, SettingsError> {
        let framer = Framer::new(settings, context)?;
        Ok(Self { text: String::new(), framer, finals: VecDeque::new(), now: Time::ZERO })
    }
}

impl Machine for Preview {
    type Event<'a> = PreviewEvent<'a>;
    type Action = Frame;

    fn handle(&mut self, now: Time, event: PreviewEvent<'_>) {
        let now = self.now.advance(now);
        match event {
            PreviewEvent::Delta(delta) => {
                self.text.push_str(delta);
                self.framer.grow(now, &self.text);
            }
            PreviewEvent::Restart => {
                self.text.clear();
                self.framer.restart();
            }
            PreviewEvent::Flush => self.framer.flush(),
            PreviewEvent::End => {
                self.finals.push_back(Frame::Final(
                    self.framer.end(&self.text).map(String::from).collect(),
                ));
                self.text.clear();
            }
            PreviewEvent::Tool(tool) => self.framer.tool(now, &tool),
            PreviewEvent::Note(text) => self.framer.note(now, text),
            PreviewEvent::Reasoning(text) => self.framer.reason(now, text),
            PreviewEvent::Shown => self.framer.shown(now),
            PreviewEvent::SlowDown => self.framer.slow_down(),
        }
    }

    fn poll(&mut self, now: Time) -> Option<Frame> {
        let now = self.now.advance(now);
        self.finals.pop_front().or_else(|| self.framer.poll(now, &self.text))
    }

    fn deadline(&self) -> Option<Time> {
        if self.finals.is_empty() { self.framer.deadline() } else { Some(Time::ZERO) }
    }
}
