//! The one operation that may be under way, and when the next may start.
//!
//! ```text
//!         issue            done, or given up
//! free ──────────▶ flying ──────────────────▶ free
//!   ▲                 │ failed, rate-limited or timed out
//!   └──── resting ◀───┘
//! ```

use alloc::string::String;
use core::fmt::Write;

use super::slot::Serial;
use crate::{Action, Op, Outcome, RetrySettings, StreamText, Time};

/// Drafts and clean-up are tried no more often than this.
const MINOR_ATTEMPTS: u32 = 3;
/// A platform that sends this many rate limits in a row is not going to stop.
const MAX_RATE_LIMITS: u32 = 32;

#[derive(Clone, Copy, Debug)]
enum State {
    Free,
    Flying {
        until: Time,
    },
    /// After a time-out, the true outcome is still welcome until the next try leaves.
    Resting {
        until: Time,
        takes_late_outcome: bool,
    },
}

/// What is being tried, for whom, and how that has gone so far.
#[derive(Debug)]
struct Request {
    slot: Serial,
    /// Without its `op` and `key`, so that equal requests compare equal.
    action: Action,
    key: u64,
    is_minor: bool,
    failures: u32,
    /// When a try left that may have posted a message.
    doubt: Option<Time>,
    resent: bool,
}

/// What an outcome comes to, once retries are ruled out.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Done(Option<String>),
    /// It is tried again, and may have been done already.
    Unsure,
    /// The next try can wait until the rest is over.
    Later,
    Gone,
    TooLong,
    BadMarkup,
    Rejected,
    /// No try got through.
    Exhausted,
    Fatal,
    Stopped,
}

#[derive(Debug, Default)]
struct Limits {
    count: u32,
    waited_ms: u64,
}

#[derive(Debug)]
pub(super) struct Link {
    settings: RetrySettings,
    idempotency_ms: Option<u64>,
    random: fastrand::Rng,
    state: State,
    request: Option<Request>,
    pub last_op: Op,
    issued: Time,
    /// The rate limits since the last success.
    limits: Limits,
    /// The end of the last rate limit's wait, as far as anybody would sit it out.
    pub limited_until: Time,
    /// How many sends may have left a message that nobody knows the id of.
    uncertain: u32,
    /// The last of those. Its outcome may yet tell the id.
    doubted: Option<Op>,
}

impl Link {
    pub fn new(settings: RetrySettings, idempotency_ms: Option<u64>, seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self {
            settings,
            idempotency_ms,
            random,
            state: State::Free,
            request: None,
            last_op: Op(0),
            issued: Time::ZERO,
            limits: Limits::default(),
            limited_until: Time::ZERO,
            uncertain: 0,
            doubted: None,
        }
    }

    /// When the link is next free, or its operation times out.
    pub fn busy_until(&self) -> Option<Time> {
        match self.state {
            State::Free => None,
            State::Flying { until } | State::Resting { until, .. } => Some(until),
        }
    }

    pub fn is_free(&self, now: Time) -> bool {
        !self.is_flying() && self.busy_until().is_none_or(|until| until <= now)
    }

    pub fn is_flying(&self) -> bool {
        matches!(self.state, State::Flying { .. })
    }

    /// Whether a send is in doubt that the platform would still recognise by its key.
    pub fn can_replay(&self, now: Time) -> bool {
        self.request.as_ref().is_some_and(|request| self.is_recognised(request, now))
    }

    fn is_recognised(&self, request: &Request, now: Time) -> bool {
        // The margin is for the time that the request spends on its way.
        let remembers = |since: Time| {
            self.idempotency_ms.is_some_and(|window| now - since < window - window / 8)
        };
        request.doubt.is_some_and(remembers)
            && !matches!(request.action, Action::StreamStart { .. })
    }

    /// Gives up a send in doubt that could only be made again as a new one, and may not be.
    pub fn expire(&mut self, now: Time) -> Option<(Serial, Action, Verdict)> {
        let request = self.request.as_ref().filter(|_| !self.is_flying())?;
        let then = now.max(self.busy_until().unwrap_or(now));
        let may_resend = self.settings.resend_unknown && !request.resent;
        if request.doubt.is_none() || may_resend || self.is_recognised(request, then) {
            return None;
        }
        self.give_up_doubt();
        // A rate limit's wait holds for the next request too.
        self.state = State::Resting { until: self.limited_until, takes_late_outcome: false };
        self.request.take().map(|request| (request.slot, request.action, Verdict::Rejected))
    }

    /// Repeats the send that is in doubt, with the same key and the same body.
    pub fn replay(&mut self, now: Time) -> Option<Action> {
        let request = self.request.as_ref()?;
        let timeout = self.settings.timeout_for(&request.action);
        self.last_op.0 += 1;
        (self.state, self.issued) = (State::Flying { until: now + timeout }, now);
        Some(stamped(request.action.clone(), self.last_op, request.key))
    }

    /// Starts a try at `action` for `slot`. A minor one is given up sooner.
    pub fn issue(
        &mut self,
        now: Time,
        slot: Serial,
        action: Action,
        is_minor: bool,
    ) -> Option<Action> {
        let doubted = self.give_up_doubt();
        let earlier = self.request.take().filter(|earlier| earlier.slot == slot);
        let key = match &earlier {
            Some(earlier) if earlier.action == action => earlier.key,
            _ => fingerprint(self.random.u64(..), &action),
        };
        let (failures, resent) =
            earlier.map_or((0, false), |earlier| (earlier.failures, earlier.resent || doubted));
        self.request = Some(Request { slot, action, key, is_minor, failures, doubt: None, resent });
        self.replay(now)
    }

    /// Counts the send that is in doubt as uncertain, if there is one.
    pub fn give_up_doubt(&mut self) -> bool {
        let doubted = self.request.as_mut().and_then(|request| request.doubt.take()).is_some();
        self.uncertain += u32::from(doubted);
        self.doubted = doubted.then_some(self.last_op).or(self.doubted);
        doubted
    }

    /// Whether `op` is the send that was last given up in doubt. It is so only once.
    pub fn resolve_doubt(&mut self, op: Option<Op>) -> bool {
        self.doubted.take_if(|doubted| Some(*doubted) == op).is_some()
    }

    pub fn uncertain(&self) -> u32 {
        self.uncertain
    }

    /// Takes the outcome of `op`, or of a time-out if that is `None`. Returns whose it was and what
    /// it comes to.
    pub fn settle(
        &mut self,
        now: Time,
        op: Option<Op>,
        outcome: Outcome<&str>,
    ) -> Option<(Serial, Action, Verdict)> {
        let is_awaited = match (self.state, op) {
            (State::Flying { until }, None) => until <= now,
            (State::Flying { .. }, Some(op)) => op == self.last_op,
            (State::Resting { takes_late_outcome, .. }, Some(op)) => {
                takes_late_outcome && op == self.last_op && outcome != Outcome::Unknown
            }
            _ => false,
        };
        let mut request = self.request.take_if(|_| is_awaited)?;
        if !self.is_flying() {
            // The try that timed out has an answer after all.
            request.doubt.take_if(|since| *since == self.issued);
        }
        let (verdict, rest) = self.judge(now, &mut request, outcome);
        self.state = rest.map_or(State::Free, |rest| State::Resting {
            until: now + rest,
            takes_late_outcome: op.is_none(),
        });
        if rest.is_some() {
            let settled = (request.slot, request.action.clone(), verdict);
            self.request = Some(request);
            return Some(settled);
        }
        self.uncertain +=
            u32::from(request.doubt.is_some() && !matches!(verdict, Verdict::Done(_)));
        Some((request.slot, request.action, verdict))
    }

    /// The verdict, and how long to rest if there is to be another try.
    fn judge(
        &mut self,
        now: Time,
        request: &mut Request,
        outcome: Outcome<&str>,
    ) -> (Verdict, Option<u64>) {
        let verdict = match outcome {
            Outcome::Ok { message } => {
                self.limits = Limits::default();
                Verdict::Done(message.map(String::from))
            }
            Outcome::RateLimited { retry_after_ms } => {
                self.limits.count += 1;
                let wait = match retry_after_ms {
                    // Tries with no pause between them would all be spent at once.
                    Some(0) if self.limits.count > 1 => self.backoff(self.limits.count - 2),
                    Some(wait) => wait,
                    None => self.backoff(self.limits.count),
                };
                self.limited_until = now + wait.min(self.settings.max_wait_ms);
                self.limits.waited_ms = self.limits.waited_ms.saturating_add(wait);
                if self.limits.count <= MAX_RATE_LIMITS
                    && self.limits.waited_ms <= self.settings.max_wait_ms
                {
                    return (Verdict::Later, Some(wait));
                }
                Verdict::Fatal
            }
            Outcome::NotSent | Outcome::Unknown => {
                let is_unknown = outcome == Outcome::Unknown;
                if is_unknown
                    && matches!(
                        request.action,
                        Action::Send { .. } | Action::SendMedia { .. } | Action::StreamStart { .. }
                    )
                {
                    request.doubt.get_or_insert(self.issued);
                }
                request.failures += 1;
                if request.failures
                    < self.settings.attempts.min(if request.is_minor {
                        MINOR_ATTEMPTS
                    } else {
                        u32::MAX
                    })
                {
                    return (
                        if is_unknown { Verdict::Unsure } else { Verdict::Later },
                        Some(self.backoff(request.failures - 1)),
                    );
                }
                Verdict::Exhausted
            }
            Outcome::Gone => Verdict::Gone,
            Outcome::TooLong => Verdict::TooLong,
            Outcome::BadMarkup => Verdict::BadMarkup,
            Outcome::Rejected => Verdict::Rejected,
            Outcome::Fatal => Verdict::Fatal,
            Outcome::Stopped => Verdict::Stopped,
        };
        (verdict, None)
    }

    fn backoff(&mut self, doublings: u32) -> u64 {
        let delay = self
            .settings
            .min_delay_ms
            .saturating_mul(1 << doublings.min(32))
            .min(self.settings.max_delay_ms);
        delay.saturating_add(self.random.u64(..=delay / 4))
    }
}

/// Mixes a request's text into its key, so that two turns with one seed share keys only where they
/// say the same.
fn fingerprint(random: u64, action: &Action) -> u64 {
    let (Action::Send { text, .. }
    | Action::Edit { text, .. }
    | Action::SendMedia { url: text, .. }) = action
    else {
        return random;
    };
    // The multiplication is kept out of the chain from word to word, which it would slow down.
    let mix = |hash: u64, word: u64| {
        hash.rotate_left(23).wrapping_add(word.wrapping_mul(0x9E37_79B9_7F4A_7C15))
    };
    let (words, tail) = text.as_bytes().as_chunks();
    let hash = words.iter().fold(random, |hash, &word| mix(hash, u64::from_le_bytes(word)));
    tail.iter().fold(hash, |hash, &byte| mix(hash, byte.into()))
}

fn stamped(mut action: Action, this_op: Op, this_key: u64) -> Action {
    match &mut action {
        Action::Send { op, key, .. }
        | Action::SendMedia { op, key, .. }
        | Action::Edit { op, key, .. } => {
            *op = this_op;
            key.reserve_exact(16);
            _ = write!(key, "{this_key:016x}");
        }
        Action::Delete { op, .. }
        | Action::StreamStart { op, .. }
        | Action::StreamAppend(StreamText { op, .. })
        | Action::StreamStop(StreamText { op, .. })
        | Action::StreamStatus { op, .. } => *op = this_op,
        Action::Typing | Action::Done { .. } => {}
    }
    action
}
