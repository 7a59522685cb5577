//! The dispatcher, under the lock that replies and the driver share. Nothing here waits.
//!
//! ```text
//!          finish, abort            Action::Done              its last call is over
//! writing ──────────────▶ closing ───────────────▶ reported ───────────────────────▶ gone
//! ```

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::{Duration, Instant};

use chatflume::wire::Wire;
use chatflume::{Action, Destination, Dispatcher, Event, Machine, Outcome, Settings, Time, TurnId};
use futures::channel::mpsc::{self, UnboundedSender};
use futures::channel::oneshot;

use crate::call::Caller;
use crate::driver::Job;
use crate::media::Access;
use crate::trace::{Sink, Trace};
use crate::{Delivery, Error, FailedCall, Item, Target};

pub struct Hub {
    origin: Instant,
    jobs: UnboundedSender<Job>,
    state: Mutex<State>,
}

struct State {
    dispatcher: Dispatcher,
    turns: HashMap<TurnId, Entry>,
    /// Takes each new deadline, and `alarm` is the last that it took.
    alarms: UnboundedSender<Option<Time>>,
    alarm: Option<Time>,
    trace: Option<Trace>,
    is_stopped: bool,
}

struct Entry {
    /// While the turn takes text: the task that reads its stream.
    writer: Option<Waker>,
    /// The attachments that the host has named. An action does not say who named it.
    trusted: HashSet<String>,
    actions: UnboundedSender<Action>,
    delivery: Delivery,
    receipt: oneshot::Sender<Delivery>,
}

impl Hub {
    pub fn new(jobs: UnboundedSender<Job>, alarms: UnboundedSender<Option<Time>>) -> Self {
        let (dispatcher, turns) = (Dispatcher::new(), HashMap::new());
        let state =
            State { dispatcher, turns, alarms, alarm: None, trace: None, is_stopped: false };
        Self { origin: Instant::now(), jobs, state: Mutex::new(state) }
    }

    /// The clock is read under the lock, so that a trace never steps back.
    fn lock(&self) -> (MutexGuard<'_, State>, Time) {
        (self.state.lock().unwrap_or_else(PoisonError::into_inner), self.origin.elapsed().into())
    }

    pub fn until(&self, time: Time) -> Duration {
        Duration::from_millis(time.0).saturating_sub(self.origin.elapsed())
    }

    pub fn record(&self, sink: Sink) {
        self.lock().0.trace = Some(Trace::new(sink));
    }

    pub fn start(
        self: &Arc<Self>,
        settings: &Settings,
        Target { address, context, max_media_bytes, .. }: Target,
        wire: Wire,
    ) -> Result<(TurnId, oneshot::Receiver<Delivery>), Error> {
        let (mut state, now) = self.lock();
        if state.is_stopped {
            return Err(Error::Stopped);
        }
        let destination = Destination {
            chat: Some(&address.chat),
            thread: address.thread.as_deref(),
            ..Destination::default()
        };
        let id = state.dispatcher.start(settings, context.clone(), destination)?;
        if let Some(trace) = &mut state.trace {
            trace.start(id, settings, &context, destination);
        }
        let ((actions, queue), (receipt, delivery)) = (mpsc::unbounded(), oneshot::channel());
        let (writer, trusted) = (Some(Waker::noop().clone()), HashSet::new());
        let entry = Entry { writer, trusted, actions, delivery: Delivery::default(), receipt };
        state.turns.insert(id, entry);
        state.poll(now);

        let access = Access { roots: context.media_roots, max_bytes: max_media_bytes };

        let caller = Caller { hub: self.clone(), id, wire, access, retry: settings.retry };
        // If the driver is just being dropped, its `stop` ends this turn with the others.
        _ = self.jobs.unbounded_send(Job { caller, queue });
        Ok((id, delivery))
    }

    pub fn push(&self, id: TurnId, item: Item) {
        let (mut state, now) = self.lock();
        let Some(entry) = state.turns.get_mut(&id) else { return };
        let event = match item {
            Item::Event(Event::Abort) => Event::Abort,
            _ if entry.writer.is_none() => return,
            // Only the driver knows how a call went.
            Item::Event(Event::Outcome { .. }) => return,
            Item::Event(event) => event,
            Item::End(ending) => entry.delivery.ending.insert(ending).finish(),
        };
        let named = match &event {
            Event::Media { url, .. } => std::slice::from_ref(url),
            Event::Finish(finish) => &finish.media,
            _ => &[],
        };
        entry.trusted.extend(named.iter().map(|source| source.trim().into()));
        if matches!(event, Event::Finish(_) | Event::Abort) {
            entry.stop_writing();
        }
        state.handle(now, id, &event);
    }

    /// Whether the turn still takes text. If so, `waker` is woken when it no longer does.
    pub fn watch(&self, id: TurnId, waker: &Waker) -> bool {
        let mut state = self.lock().0;
        let writer = state.turns.get_mut(&id).and_then(|entry| entry.writer.as_mut());
        writer.map(|writer| writer.clone_from(waker)).is_some()
    }

    pub fn is_trusted(&self, id: TurnId, source: &str) -> bool {
        self.lock().0.turns.get(&id).is_some_and(|entry| entry.trusted.contains(source))
    }

    /// Takes what came of `action`.
    pub fn settle(&self, id: TurnId, action: &Action, outcome: Outcome, reason: Option<String>) {
        let ((mut state, now), op) = (self.lock(), action.op());
        if let (Some(entry), Some(reason)) = (state.turns.get_mut(&id), reason) {
            entry.delivery.note(FailedCall { op, outcome: outcome.clone(), reason });
        }
        if let Some(op) = op {
            state.handle(now, id, &Event::Outcome { op, result: outcome });
        }
    }

    /// The alarm has rung. If it was early, it is set again.
    pub fn tick(&self) {
        let (mut state, now) = self.lock();
        state.alarm = None;
        state.poll(now);
    }

    /// Hands over the delivery of a turn that has reported.
    pub fn close(&self, id: TurnId) {
        let entry = self.lock().0.turns.remove(&id);
        entry.into_iter().for_each(Entry::close);
    }

    /// No call can be made any more. The clock jumps ahead until each turn has said what it lost.
    pub fn stop(&self) {
        let (mut state, mut now) = self.lock();
        (state.is_stopped, state.trace) = (true, None);
        let State { dispatcher, turns, .. } = &mut *state;
        turns.keys().for_each(|&id| dispatcher.handle(now, (id, Event::Abort)));
        while let Some(deadline) = dispatcher.deadline() {
            now = now.max(deadline);
            let Some((id, action)) = dispatcher.poll(now) else { continue };
            if let Some(op) = action.op() {
                dispatcher.handle(now, (id, Event::Outcome { op, result: Outcome::Fatal }));
            } else if let Some(entry) = turns.get_mut(&id) {
                entry.take(action);
            }
        }
        turns.drain().for_each(|(_, entry)| entry.close());
    }
}

impl State {
    fn handle(&mut self, now: Time, id: TurnId, event: &Event) {
        if let Some(trace) = &mut self.trace {
            trace.event(id, event);
        }
        self.dispatcher.handle(now, (id, event.as_ref()));
        self.poll(now);
    }

    /// It follows every event, as in the line protocol, which is why a trace replays exactly.
    fn poll(&mut self, now: Time) {
        while let Some((id, action)) = self.dispatcher.poll(now) {
            if let Some(trace) = &mut self.trace {
                trace.action(id, &action);
            }
            if let Some(entry) = self.turns.get_mut(&id) {
                entry.take(action);
            }
        }
        if let Some(trace) = &mut self.trace {
            trace.end_line(now);
        }
        let deadline = self.dispatcher.deadline();
        if std::mem::replace(&mut self.alarm, deadline) != deadline {
            _ = self.alarms.unbounded_send(deadline);
        }
    }
}

impl Entry {
    fn take(&mut self, action: Action) {
        if let Action::Done { report } = action {
            self.delivery.report = report;
            self.actions.close_channel();
            self.stop_writing();
        } else {
            _ = self.actions.unbounded_send(action);
        }
    }

    fn stop_writing(&mut self) {
        self.writer.take().into_iter().for_each(Waker::wake);
    }

    fn close(self) {
        _ = self.receipt.send(self.delivery);
    }
}
