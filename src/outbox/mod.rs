//! The only part that knows about acknowledgements, retries and rate limits.
//!
//! A turn says what the chat should show. The outbox knows what it is confirmed to show, and issues
//! the one operation that next closes the difference. A failure only changes what is confirmed, so
//! a deleted preview, a refused edit and an expired stream need no path of their own.
//!
//! ```text
//!        close                  nothing left to do
//! open ─────────▶ closed ─────────────────────────▶ the report
//!   │  abort, stop, fatal      ▲
//!   └───────────────────▶ halted: only cleans up, and reports the rest as undelivered
//! ```
//!
//! [`wanted`] takes the messages in, [`slot`] finds the step for one, [`plan`] orders the steps,
//! [`link`] times the tries, [`recovery`] takes their verdicts, and [`report`] keeps the books.

mod link;
mod plan;
mod recovery;
mod report;
mod slot;
mod wanted;

use alloc::collections::{BTreeSet, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;

use self::link::Link;
pub(crate) use self::slot::Kind;
use self::slot::{Serial, Slot, Stage};
use crate::{
    Action, Context, Op, Outcome, PreviewMode, Report, Settings, SplitOptions, StreamProfile, Time,
};

/// A finished message.
#[derive(Debug)]
pub(crate) struct Post {
    pub kind: Kind,
    /// Markdown, or an attachment's URL.
    pub text: String,
    pub reply: Reply,
}

/// What a message replies to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reply {
    pub to: Option<String>,
    /// Unless an earlier message has replied to the same.
    pub once: bool,
}

/// The kind of action that a turn has ready, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// It is no call.
    Report,
    /// A call for a finished message, or to clean up at the end.
    Message,
    Frame,
    Typing,
}

/// What the outbox may use. The first three are switched off when they fail.
#[derive(Debug)]
struct Rules {
    aside: bool,
    drafts: bool,
    streams: bool,
    stream: StreamProfile,
    max_edits: Option<u32>,
    max_messages: Option<u32>,
    marks_drafts: bool,
    silent_drafts: bool,
    silent_status: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Health {
    Working,
    /// Nothing new may go out.
    Halted,
    /// Nothing at all may go out.
    Dead,
}

/// A message that should no longer be in the chat.
#[derive(Debug)]
struct Stale {
    slot: Slot,
    /// [`Outbox::losses`] when it became so. If that has grown, this may be the only copy of some
    /// text.
    losses: u32,
}

#[derive(Debug)]
pub(crate) struct Outbox {
    rules: Rules,
    options: SplitOptions,
    link: Link,
    health: Health,
    closed: bool,
    /// The chat from the top down, less what is finished. The last `live` of them are the preview.
    slots: VecDeque<Slot>,
    live: usize,
    /// This many slots at the front are known to need no step.
    settled: usize,
    /// The reasoning preview, which has no place in that order.
    aside: Option<Slot>,
    stale: VecDeque<Stale>,
    last_serial: Serial,
    /// The target of the last reply.
    replied_to: Option<String>,
    /// A target that the platform no longer has.
    gone_target: Option<String>,
    /// How many finals were given up.
    losses: u32,
    /// For how many messages in a row no try got through.
    dead_ends: u32,
    /// How many drafts have vanished.
    vanished: u32,
    /// The order and the id of each finished message.
    retired: Vec<(u64, String)>,
    /// The ids of sends that turned out to have worked after they were given up.
    repeats: BTreeSet<String>,
    report: Report,
}

impl Outbox {
    pub fn new(settings: &Settings, context: &Context, options: SplitOptions) -> Self {
        let (profile, stream) = (settings.profile.preview.as_ref(), settings.stream(context));
        let silent_drafts = settings.preview.quiet || settings.preview.fresh_final;
        let is_throwaway = settings.preview.mode == PreviewMode::Progress
            && profile.is_some_and(|preview| !preview.reuses_status);
        let rules = Rules {
            aside: true,
            drafts: profile.is_none_or(|preview| preview.max_edits != Some(0)),
            streams: stream.is_some(),
            max_messages: settings.profile.max_messages,
            stream: stream.unwrap_or_default(),
            max_edits: profile.and_then(|preview| preview.max_edits),
            marks_drafts: profile.is_some_and(|preview| preview.marks_drafts),
            silent_drafts,
            silent_status: silent_drafts || is_throwaway,
        };
        Self {
            rules,
            options,
            link: Link::new(settings.retry, settings.profile.idempotency_ms, context.seed),
            health: Health::Working,
            closed: false,
            slots: VecDeque::new(),
            live: 0,
            settled: 0,
            aside: None,
            stale: VecDeque::new(),
            last_serial: 0,
            replied_to: None,
            gone_target: None,
            losses: 0,
            dead_ends: 0,
            vanished: 0,
            retired: Vec::new(),
            repeats: BTreeSet::new(),
            report: Report::default(),
        }
    }

    /// Nothing more will be posted or shown.
    pub fn close(&mut self) {
        self.closed = true;
        if let Some(aside) = self.aside.take() {
            self.discard(aside);
        }
    }

    /// Nothing new goes out from here on.
    pub fn halt(&mut self) {
        self.worsen(Health::Halted);
    }

    fn worsen(&mut self, health: Health) {
        (self.health, self.settled) = (self.health.max(health), 0);
    }

    /// Whether the reader has stopped the reply, or the host has.
    pub fn is_halted(&self) -> bool {
        self.health == Health::Halted
    }

    /// Whether a new frame could be shown at all.
    pub fn takes_frames(&self) -> bool {
        self.health == Health::Working && self.rules.drafts
    }

    /// Whether the preview goes out as a stream, which can take no text back.
    pub fn streams(&self) -> bool {
        self.rules.streams
    }

    /// Whether "typing" could be said, and would tell the reader something that no draft does.
    pub fn can_type(&self) -> bool {
        let shows_draft = self.live > 0 && (self.rules.drafts || self.rules.streams);
        self.health == Health::Working && !self.link.is_flying() && !shows_draft
    }

    /// Whether finished messages are still on their way.
    pub fn has_backlog(&mut self, now: Time) -> bool {
        // Planning takes the finished ones off the books, so they are counted again after it.
        self.first_live() > 0
            && (self.link.is_flying()
                || self.must_replay(now)
                || self.plan().is_some() && self.first_live() > 0)
    }

    pub fn is_flying(&self) -> bool {
        self.link.is_flying()
    }

    /// When the operation in flight times out, or the rest after a failure is over.
    pub fn busy_until(&self) -> Option<Time> {
        self.link.busy_until()
    }

    pub fn limited_until(&self) -> Time {
        self.link.limited_until
    }

    /// Takes the outcome of `op`, or with `None` checks for a time-out. Returns whether one was
    /// awaited.
    pub fn settle(&mut self, now: Time, op: Option<Op>, outcome: Outcome<&str>) -> bool {
        let made = if let Outcome::Ok { message } = outcome { message } else { None };
        let Some((serial, action, verdict)) = self.link.settle(now, op, outcome) else {
            if let Some(id) = made.filter(|_| self.link.resolve_doubt(op)) {
                self.repeats.insert(id.into());
            }
            return self.expire(now);
        };
        self.recover(serial, action, verdict);
        self.expire(now);
        true
    }

    fn expire(&mut self, now: Time) -> bool {
        let expired = self.link.expire(now);
        expired.map(|(serial, action, verdict)| self.recover(serial, action, verdict)).is_some()
    }

    /// When there is next something to do. It builds no action.
    pub fn due(&mut self, now: Time) -> Option<Time> {
        if self.link.is_flying() {
            return self.link.busy_until();
        }
        if self.must_replay(now) || self.plan().is_some() {
            return Some(self.link.busy_until().unwrap_or(Time::ZERO));
        }
        self.closed.then_some(Time::ZERO)
    }

    /// What a poll at `now` would give. It builds no action.
    pub fn need(&mut self, now: Time) -> Option<Need> {
        self.due(now).filter(|&due| due <= now && !self.link.is_flying())?;
        Some(match self.must_replay(now) || self.plan().is_some() {
            true if self.closed || self.first_live() > 0 => Need::Message,
            true => Need::Frame,
            false => Need::Report,
        })
    }

    /// The next operation, or at the very end the report.
    pub fn poll(&mut self, now: Time) -> Option<Action> {
        if self.link.is_flying() {
            return None;
        }
        if self.must_replay(now) {
            return self.link.is_free(now).then(|| self.link.replay(now))?;
        }
        match self.plan() {
            Some((target, step)) => {
                self.link.is_free(now).then(|| self.issue(now, target, step))?
            }
            None if self.closed => Some(Action::Done { report: self.take_report() }),
            None => None,
        }
    }

    fn must_replay(&self, now: Time) -> bool {
        self.health == Health::Working && self.link.can_replay(now)
    }

    fn first_live(&self) -> usize {
        self.slots.len() - self.live
    }

    fn new_slot(&mut self, kind: Kind, text: String, stage: Stage) -> Slot {
        self.last_serial += 1;
        Slot::new(self.last_serial, kind, text, stage)
    }

    fn discard(&mut self, slot: Slot) {
        self.stale.push_back(Stale { slot, losses: self.losses });
    }
}
