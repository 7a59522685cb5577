//! Runs many turns on one clock, within the budgets that they share.
//!
//! ```text
//!           due, and first in its chat,         the bot's budget allows
//!           whose budget allows a call          a call, and it is next
//! asleep ─────────────────────────────▶ queued ─────────────────────────▶ polled ─▶ asleep, or gone
//! ```
//!
//! A turn tells what kind of call it needs without building it, so a frame that has waited in the
//! queue still leaves with the latest text. A delta costs a look-up more than in a [`Turn`] alone,
//! and anything else is logarithmic in the number of turns.

mod bot;
mod budget;
mod slab;

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use self::bot::{Bot, Ticket};
use self::slab::Slab;
pub use self::slab::TurnId;
use crate::machine::earliest;
use crate::outbox::Need;
use crate::{Action, Context, Event, Machine, Settings, SettingsError, Time, Turn};

/// The most turns that can be open in one dispatcher.
pub const MAX_OPEN_TURNS: usize = 100_000;

/// Whose budgets a turn shares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Destination<'a> {
    /// Tells apart several bots on one platform.
    pub account: &'a str,
    /// Turns in one chat keep their order. A turn without a chat shares only its bot's budgets.
    pub chat: Option<&'a str>,
    /// Turns in different threads of a chat share its budget, and do not wait for each other.
    pub thread: Option<&'a str>,
}

/// Why a turn could not begin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// A setting cannot work.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// [`MAX_OPEN_TURNS`] are open already.
    #[error("{MAX_OPEN_TURNS} turns are open; finish or abort each turn that you start")]
    TooManyTurns,
}

/// Many [`Turn`]s as one machine, with one deadline.
///
/// - No call goes over the [`Budgets`](crate::Budgets) of its chat or its bot. Those of the first
///   turn count.
/// - A rate limit on one turn holds back all that share it.
/// - A turn makes no call until those before it in its chat and thread have ended.
/// - Finished messages come before frames, and frames before "typing". Equals take turns, so no
///   chat starves, and previews slow down as the load grows.
///
/// ```
/// use chatflume::{Action, Context, Destination, Dispatcher, Event, Finish, Machine, Outcome, Profile, Settings, Time};
///
/// let (settings, mut dispatcher) = (Settings::new(Profile::telegram()), Dispatcher::new());
/// let chat = Destination { chat: Some("42"), ..Destination::default() };
/// for (seed, text) in [(1, "First."), (2, "Second.")] {
///     let turn = dispatcher.start(&settings, Context::new(seed), chat)?;
///     dispatcher.handle(Time(0), (turn, Event::Finish(Finish { text: Some(text), ..Finish::default() })));
/// }
/// let Some((first, Action::Send { op, .. })) = dispatcher.poll(Time(0)) else { panic!() };
/// dispatcher.handle(Time(80), (first, Event::Outcome { op, result: Outcome::Ok { message: Some("7") } }));
/// assert!(matches!(dispatcher.poll(Time(80)), Some((_, Action::Done { .. }))));
///
/// // Telegram takes one message a second in a chat.
/// assert_eq!((dispatcher.poll(Time(80)), dispatcher.deadline()), (None, Some(Time(1000))));
/// # Ok::<(), chatflume::StartError>(())
/// ```
#[derive(Debug, Default)]
pub struct Dispatcher {
    now: Time,
    turns: Slab<Box<Entry>>,
    bots: Vec<Bot>,
    /// The index of each bot, by platform and account.
    bot_names: BTreeMap<(String, String), usize>,
    turn_alarms: BTreeSet<(Time, TurnId)>,
    bot_alarms: BTreeSet<(Time, usize)>,
    /// The first of all the alarms.
    due: Option<Time>,
}

#[derive(Debug)]
struct Entry {
    turn: Turn,
    bot: usize,
    chat: Option<Arc<str>>,
    thread: Arc<str>,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    /// Until then, or until an event, or until the turn before it in its chat ends.
    Asleep(Option<Time>),
    /// Until it is served, or until then, when it may have a more urgent need.
    Queued(Ticket, Option<Time>),
}

impl State {
    fn alarm(self) -> Option<Time> {
        let (Self::Asleep(alarm) | Self::Queued(_, alarm)) = self;
        alarm
    }

    fn ticket(self) -> Option<Ticket> {
        if let Self::Queued(ticket, _) = self { Some(ticket) } else { None }
    }
}

impl Dispatcher {
    /// A dispatcher with no turns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Begins a turn. Its id is good until its [`Action::Done`]; later events for it are ignored.
    ///
    /// # Errors
    ///
    /// If a setting cannot work, or too many turns are open.
    pub fn start(
        &mut self,
        settings: &Settings,
        context: Context,
        destination: Destination<'_>,
    ) -> Result<TurnId, StartError> {
        if self.open_turns() == MAX_OPEN_TURNS {
            return Err(StartError::TooManyTurns);
        }
        let (budgets, is_group) = (&settings.profile.budgets, context.group);
        let turn = Turn::new(settings, context)?;
        let bot = *self
            .bot_names
            .entry((settings.profile.name.clone(), destination.account.into()))
            .or_insert_with(|| {
                self.bots.push(Bot::new(budgets));
                self.bots.len() - 1
            });
        let chat: Option<Arc<str>> = destination.chat.map(Arc::from);
        let thread: Arc<str> = destination.thread.unwrap_or("").into();
        let id = self.turns.insert(Box::new(Entry {
            turn,
            bot,
            chat: chat.clone(),
            thread: thread.clone(),
            state: State::Asleep(None),
        }));
        if let Some(chat) = chat {
            self.bots[bot].join(chat, (thread, id), budgets, is_group);
        }
        Ok(id)
    }

    /// How many turns have begun and not yet given their report.
    pub fn open_turns(&self) -> usize {
        self.turns.len()
    }

    #[inline(never)]
    fn handle_fully(&mut self, id: TurnId, event: Event<&str>) -> Option<()> {
        let entry = self.turns.get_mut(id)?;
        entry.turn.handle(self.now, event);
        let bot = entry.bot;
        self.bots[bot].hold(entry.chat.as_deref(), entry.turn.limited_until());
        self.place(id);
        self.set_alarm(bot);
        Some(())
    }

    /// Works out what turn `id` waits for. One that has only its report left is due at once.
    fn place(&mut self, id: TurnId) -> Option<()> {
        let (now, entry) = (self.now, self.turns.get_mut(id)?);
        let bot = &mut self.bots[entry.bot];
        let state = match entry.turn.need(now) {
            None => State::Asleep(entry.turn.deadline()),
            Some(Need::Report) => State::Asleep(Some(now)),
            Some(need) => {
                let since =
                    if let State::Queued((_, since, _), _) = entry.state { since } else { now };
                match bot.chat_ready(entry.chat.as_deref(), &entry.thread, id, need) {
                    Some(ready) if ready <= now => State::Queued(
                        (need, since, id),
                        entry.turn.work_due().filter(|&due| due > now),
                    ),
                    ready => State::Asleep(ready),
                }
            }
        };
        self.set_state(id, state)
    }

    fn set_state(&mut self, id: TurnId, state: State) -> Option<()> {
        let entry = self.turns.get_mut(id)?;
        let (bot, queue) = (entry.bot, &mut self.bots[entry.bot].queue);
        let old = core::mem::replace(&mut entry.state, state);
        if old == state {
            return Some(());
        }
        old.alarm().map(|alarm| self.turn_alarms.remove(&(alarm, id)));
        old.ticket().map(|ticket| queue.remove(&ticket));
        self.turn_alarms.extend(state.alarm().map(|alarm| (alarm, id)));
        queue.extend(state.ticket());
        self.set_alarm(bot);
        Some(())
    }

    fn set_alarm(&mut self, index: usize) {
        let bot = &mut self.bots[index];
        let alarm = bot.next().map(|(_, ready)| ready);
        if alarm != bot.alarm {
            bot.alarm.map(|old| self.bot_alarms.remove(&(old, index)));
            self.bot_alarms.extend(alarm.map(|new| (new, index)));
            bot.alarm = alarm;
        }
        self.due = earliest(
            self.turn_alarms.first().map(|alarm| alarm.0),
            self.bot_alarms.first().map(|alarm| alarm.0),
        );
    }

    #[inline(never)]
    fn poll_fully(&mut self) -> Option<(TurnId, Action)> {
        let now = self.now;
        loop {
            // Every turn that is due joins its queue before any queue is served.
            let (id, need) = if let Some(&(_, id)) =
                self.turn_alarms.first().filter(|(alarm, _)| *alarm <= now)
            {
                if self.turns.get_mut(id)?.turn.need(now) != Some(Need::Report) {
                    self.place(id);
                    continue;
                }
                (id, Need::Report)
            } else {
                let &(_, bot) = self.bot_alarms.first().filter(|(alarm, _)| *alarm <= now)?;
                let (ticket @ (need, _, id), _) = self.bots[bot].next()?;
                // While it waited, its need may have changed, or another thread have spent its
                // chat's budget.
                self.place(id);
                if self.turns.get_mut(id)?.state.ticket() != Some(ticket) {
                    continue;
                }
                (id, need)
            };
            if let Some(action) = self.serve(id, need) {
                return Some((id, action));
            }
        }
    }

    /// Polls a turn. A frame can turn out to change nothing, and then costs nothing.
    fn serve(&mut self, id: TurnId, need: Need) -> Option<Action> {
        self.set_state(id, State::Asleep(None));
        let entry = self.turns.get_mut(id)?;
        let (action, bot) = (entry.turn.poll(self.now), entry.bot);
        match action {
            Some(Action::Done { .. }) => {
                let Entry { chat, thread, .. } = *self.turns.remove(id)?;
                chat.and_then(|chat| self.bots[bot].leave(self.now, chat, (thread, id)))
                    .and_then(|next| self.place(next));
            }
            Some(Action::Typing) => {
                self.bots[bot].spend(self.now, entry.chat.as_deref(), Need::Typing)
            }
            Some(_) => self.bots[bot].spend(self.now, entry.chat.as_deref(), need),
            None => {}
        }
        self.place(id);
        self.set_alarm(bot);
        action
    }
}

impl Machine for Dispatcher {
    type Event<'a> = (TurnId, Event<&'a str>);
    type Action = (TurnId, Action);

    #[inline(always)]
    fn handle(&mut self, now: Time, (id, event): (TurnId, Event<&str>)) {
        self.now.advance(now);
        match event {
            Event::TextDelta { text }
                if let Some(entry) = self.turns.get_mut(id)
                    && entry.turn.append_quietly(text) => {}
            event => _ = self.handle_fully(id, event),
        }
    }

    #[inline]
    fn poll(&mut self, now: Time) -> Option<(TurnId, Action)> {
        let now = self.now.advance(now);
        self.due.filter(|&due| due <= now)?;
        self.poll_fully()
    }

    fn deadline(&self) -> Option<Time> {
        self.due.map(|due| due.max(self.now))
    }
}
