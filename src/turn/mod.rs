//! One reply, from the model's first event to the report.
//!
//! ```text
//!                  ┌ blocks: chunker → coalescer → delay ┐
//! transcript ──────┤                                     ├─▶ outbox ─▶ actions
//! (directives out) └ draft:  preview, or only its finals ┘      ▲───── outcomes
//!
//!          message_end           finish, abort, stop            report
//! writing ◀───────────▶ paused ──────────────────────▶ closing ────────▶ done
//!            more text
//! ```
//!
//! This file holds the clockwork, [`events`] what each event means, and [`posting`] the messages
//! beside the answer.

mod attachments;
mod blocks;
mod closed;
mod draft;
mod events;
mod posting;
mod quota;
mod revision;
mod transcript;
mod typing;

use alloc::boxed::Box;

use self::attachments::Attachments;
use self::blocks::BlockLane;
use self::draft::DraftLane;
use self::posting::Replies;
pub use self::quota::MAX_MESSAGES;
pub use self::transcript::MAX_REPLY_BYTES;
use self::transcript::Transcript;
use self::typing::Typing;
use crate::machine::earliest;
use crate::markdown::{Ending, Wait};
use crate::outbox::{Need, Outbox};
use crate::{
    Action, Context, Event, Layer, Machine, Op, Outcome, Report, Settings, SettingsError,
    SplitOptions, Time,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Writing,
    /// An assistant message has ended. Only the final can still change it.
    Paused,
    Closing,
    Done,
}

#[derive(Debug)]
enum Lane {
    Blocks(Box<BlockLane>),
    Draft(Box<DraftLane>),
}

/// Until when a delta can change nothing.
#[derive(Clone, Copy, Debug, Default)]
struct Quiet {
    /// In the raw text of the open segment.
    wait: Wait,
    /// A `MEDIA:` line ends the wait too.
    watches_media: bool,
}

/// What becomes of a tool summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Summaries {
    Posted,
    InPreview,
    Dropped,
}

/// Delivers one reply: the model's events go in, and the calls to the platform come out.
///
/// Carry out each [`Action`], and answer each that has an `op` with an [`Event::Outcome`]. Only one
/// is under way at a time. End the run with [`Event::Finish`] or [`Event::Abort`], and go on until
/// [`Action::Done`], which always comes. See [`Machine`] for when to poll.
///
/// ```
/// use chatflume::{Action, Context, Event, Finish, Machine, Outcome, Profile, Settings, Time, Turn};
///
/// let mut turn = Turn::new(&Settings::new(Profile::whatsapp()), Context::new(42))?;
/// turn.handle(Time(0), Event::TextDelta { text: "<think>Easy.</think>Paris." });
/// turn.handle(Time(5), Event::Finish(Finish::default()));
///
/// let Some(Action::Send { op, text, .. }) = turn.poll(Time(5)) else { panic!() };
/// assert_eq!(text, "Paris.");
/// turn.handle(Time(90), Event::Outcome { op, result: Outcome::Ok { message: Some("m1") } });
///
/// let Some(Action::Done { report }) = turn.poll(Time(90)) else { panic!() };
/// assert!(report.delivered);
/// # Ok::<(), chatflume::SettingsError>(())
/// ```
#[derive(Debug)]
pub struct Turn {
    transcript: Transcript,
    /// Until the transcript meets this, a delta is only appended.
    quiet: Quiet,
    /// Until then, a poll has nothing to give.
    due: Option<Time>,
    /// Until then, it has nothing but "typing".
    work_due: Option<Time>,
    now: Time,
    phase: Phase,
    lane: Lane,
    outbox: Outbox,
    attachments: Attachments,
    typing: Typing,
    /// The model's reasoning, if it may be shown. It can hold directives like any other text.
    reasoning: Option<Box<Transcript>>,
    options: SplitOptions,
    replies: Replies,
    /// How many more bytes of notices it takes, and how many it has refused.
    notice_room: usize,
    refused_bytes: u64,
    summaries: Summaries,
    hide_narration: bool,
    strict_silence: bool,
    /// A snapshot or the final has changed a segment that was closed.
    revised: bool,
    /// A message has ended inside a reasoning tag.
    has_open_reasoning: bool,
}

impl Turn {
    /// Begins a turn.
    ///
    /// # Errors
    ///
    /// As [`Settings::check`].
    pub fn new(settings: &Settings, context: Context) -> Result<Self, SettingsError> {
        let (options, layer) = (settings.options_in(&context)?, settings.layer(&context));
        let lane = match layer {
            Layer::Blocks => {
                Lane::Blocks(Box::new(BlockLane::new(settings, &context, options.clone())?))
            }
            Layer::Preview | Layer::Final => {
                Lane::Draft(Box::new(DraftLane::new(settings, &context)?))
            }
        };
        let summaries = match layer {
            _ if settings.profile.max_messages.is_some() => Summaries::Dropped,
            Layer::Preview if settings.preview.tool_progress => Summaries::InPreview,
            Layer::Final
                if settings
                    .profile
                    .preview
                    .as_ref()
                    .is_some_and(|preview| preview.off_is_quiet) =>
            {
                Summaries::Dropped
            }
            _ => Summaries::Posted,
        };
        let mut turn = Self {
            transcript: Transcript::default(),
            quiet: Quiet::default(),
            due: None,
            work_due: None,
            now: Time::ZERO,
            phase: Phase::Writing,
            lane,
            outbox: Outbox::new(settings, &context, options.clone()),
            attachments: Attachments::new(&context.media_roots),
            typing: Typing::new(settings, &context),
            reasoning: (context.reasoning && layer == Layer::Preview).then(Box::default),
            options,
            replies: Replies::new(settings, context),
            notice_room: MAX_REPLY_BYTES,
            refused_bytes: 0,
            summaries,
            hide_narration: settings.hide_narration,
            strict_silence: settings.strict_silence,
            revised: false,
            has_open_reasoning: false,
        };
        turn.update_reply();
        Ok(turn)
    }

    /// Takes a delta the short way, if it can change nothing yet.
    #[inline(always)]
    pub(crate) fn append_quietly(&mut self, text: &str) -> bool {
        self.transcript.push_quietly(text, self.quiet.wait, self.quiet.watches_media)
    }

    /// The kind of action that a poll at `now` would give, unless it is a frame that changes
    /// nothing.
    pub(crate) fn need(&mut self, now: Time) -> Option<Need> {
        self.due.filter(|&due| due <= now)?;
        let now = self.catch_up(now);
        let is_due = |due: Option<Time>| due.is_some_and(|due| due <= now);
        self.outbox
            .need(now)
            .or_else(|| is_due(self.frame_due()).then_some(Need::Frame))
            .or_else(|| is_due(self.typing_due()).then_some(Need::Typing))
    }

    /// When it could next need something more urgent than "typing".
    pub(crate) fn work_due(&self) -> Option<Time> {
        self.work_due
    }

    /// The end of the last wait that the platform asked for.
    pub(crate) fn limited_until(&self) -> Time {
        self.outbox.limited_until()
    }

    /// Lets everything happen that only needed time to pass.
    fn catch_up(&mut self, now: Time) -> Time {
        let has_aged = self.now < now;
        self.now.advance(now);
        // Each event leaves the schedule up to date.
        if self.settle(None, Outcome::Unknown) || has_aged {
            self.schedule();
        }
        self.now
    }

    #[inline(never)]
    fn handle_fully(&mut self, now: Time, event: Event<&str>) {
        self.now.advance(now);
        match event {
            _ if self.phase == Phase::Done => return,
            Event::Tick => {}
            Event::Outcome { op, result } => _ = self.settle(Some(op), result),
            Event::Abort => self.abort(),
            _ if self.phase == Phase::Closing => {}
            event => self.run_event(event),
        }
        self.schedule();
    }

    #[inline(never)]
    fn poll_fully(&mut self, now: Time) -> Option<Action> {
        let now = self.catch_up(now);
        if self.frame_due().is_some_and(|due| due <= now) {
            self.read(false);
            if let Lane::Draft(lane) = &mut self.lane {
                lane.pump(now, self.transcript.text(), &mut self.outbox);
            }
        }
        let mut action = self.outbox.poll(now);
        if let Some(Action::Done { report }) = &mut action {
            self.complete(report);
            (self.phase, self.due) = (Phase::Done, None);
            return action;
        }
        if action.is_none() && self.typing_due().is_some_and(|due| due <= now) {
            self.typing.said(now);
            action = Some(Action::Typing);
        }
        self.schedule();
        action
    }

    /// Adds to the outbox's report what never got as far as the outbox.
    fn complete(&mut self, report: &mut Report) {
        let (quota, is_revised) = match &mut self.lane {
            Lane::Blocks(lane) => (&mut lane.quota, lane.revised),
            Lane::Draft(lane) => (&mut lane.quota, false),
        };
        quota.report(report);
        report.revised = self.revised || is_revised;
        report.open_reasoning = self.has_open_reasoning;
        report.refused_media = core::mem::take(&mut self.attachments.refused);
        report.refused_bytes = self.refused_bytes.saturating_add(self.transcript.refused_bytes());
        report.delivered = report.undelivered.is_empty()
            && report.undelivered_media.is_empty()
            && report.refused_bytes == 0;
    }

    /// Takes the outcome of `op`, or with `None` checks for a time-out. Returns whether one was
    /// awaited.
    fn settle(&mut self, op: Option<Op>, outcome: Outcome<&str>) -> bool {
        let is_rate_limit = matches!(outcome, Outcome::RateLimited { .. });
        if !self.outbox.settle(self.now, op, outcome) {
            return false;
        }
        match &mut self.lane {
            Lane::Blocks(lane) => lane.delivered(self.now),
            Lane::Draft(lane) if is_rate_limit => lane.framer.slow_down(),
            Lane::Draft(lane) => lane.framer.shown(self.now),
        }
        if self.outbox.is_halted() {
            self.abort();
        }
        true
    }

    /// Moves on what is due, and works out how long deltas and polls can take the short way.
    fn schedule(&mut self) {
        let now = self.now;
        let lane_due = match &mut self.lane {
            Lane::Blocks(lane) => {
                lane.pump(now, &mut self.outbox);
                if self.phase == Phase::Closing && lane.is_empty() {
                    self.outbox.close();
                }
                lane.deadline(self.outbox.has_backlog(now))
            }
            Lane::Draft(_) if self.phase == Phase::Closing => {
                self.outbox.close();
                None
            }
            Lane::Draft(_) => self.frame_due(),
        };
        self.work_due = earliest(self.outbox.due(now), lane_due);
        let due = earliest(self.work_due, self.typing_due());
        // What is due by this clock is due for a caller whose clock has stepped back, too.
        self.due = due.map(|due| if due <= now { Time::ZERO } else { due });
        self.quiet = self.quiet_until();
    }

    fn quiet_until(&self) -> Quiet {
        let is_alert =
            self.phase != Phase::Writing || self.typing.is_idle() || self.reasoning.is_some();
        let (len, unread) = (self.transcript.raw_len(), self.transcript.unread().len());
        let full = len + self.transcript.room();
        match &self.lane {
            _ if is_alert => Quiet::default(),
            Lane::Blocks(lane) if lane.is_eager => {
                // Visible text is never longer than the raw.
                let wait = lane.appetite().moved(0, len - unread).by(full);
                let wait =
                    if self.transcript.holds_a_line() { wait.or(Ending::Any, 0) } else { wait };
                Quiet { wait, watches_media: true }
            }
            Lane::Draft(lane) if !lane.framer.can_wait_for_text() => Quiet::default(),
            Lane::Blocks(_) | Lane::Draft(_) => {
                Quiet { wait: Wait::until(full), watches_media: false }
            }
        }
    }

    /// Finished messages come before any frame.
    fn frame_due(&mut self) -> Option<Time> {
        let Lane::Draft(lane) = &self.lane else { return None };
        let is_clear = self.phase < Phase::Closing
            && !self.outbox.is_flying()
            && !self.outbox.has_backlog(self.now);
        lane.deadline(&self.outbox).filter(|_| is_clear)
    }

    fn typing_due(&self) -> Option<Time> {
        let due = self
            .typing
            .deadline()
            .filter(|_| self.phase < Phase::Closing && self.outbox.can_type())?;
        Some(due.max(self.outbox.busy_until().unwrap_or(Time::ZERO)))
    }
}

impl Machine for Turn {
    type Event<'a> = Event<&'a str>;
    type Action = Action;

    #[inline(always)]
    fn handle(&mut self, now: Time, event: Event<&str>) {
        match event {
            Event::TextDelta { text } if self.append_quietly(text) => {}
            event => self.handle_fully(now, event),
        }
    }

    #[inline]
    fn poll(&mut self, now: Time) -> Option<Action> {
        self.due.filter(|&due| due <= now)?;
        self.poll_fully(now)
    }

    fn deadline(&self) -> Option<Time> {
        self.due.map(|due| due.max(self.now))
    }
}
