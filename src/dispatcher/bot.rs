//! One account on one platform: its budgets, its chats, and the turns that wait to call.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;

use super::TurnId;
use super::budget::Budget;
use crate::outbox::Need;
use crate::{Budgets, Time};

/// A place in the queue: the most urgent need first, and then whoever has waited longest.
pub(super) type Ticket = (Need, Time, TurnId);

#[derive(Debug)]
pub(super) struct Bot {
    calls: Budget,
    frames: Budget,
    limits_whole_bot: bool,
    chats: BTreeMap<Arc<str>, Chat>,
    /// Chats without a turn, by when their budget no longer matters.
    idle_chats: BTreeSet<(Time, Arc<str>)>,
    pub queue: BTreeSet<Ticket>,
    /// When the dispatcher next looks at the queue.
    pub alarm: Option<Time>,
}

#[derive(Debug)]
struct Chat {
    budget: Budget,
    turns: BTreeSet<Member>,
}

/// A turn with its thread. Only the oldest in a thread may call.
type Member = (Arc<str>, TurnId);

impl Chat {
    fn first_in(&self, thread: &Arc<str>) -> Option<TurnId> {
        let (found, turn) = self.turns.range((thread.clone(), TurnId::FIRST)..).next()?;
        (found == thread).then_some(*turn)
    }
}

impl Bot {
    pub fn new(budgets: &Budgets) -> Self {
        Self {
            calls: Budget::new(budgets.bot.iter().copied()),
            frames: Budget::new(budgets.frames.iter().copied()),
            limits_whole_bot: budgets.limits_whole_bot,
            chats: BTreeMap::new(),
            idle_chats: BTreeSet::new(),
            queue: BTreeSet::new(),
            alarm: None,
        }
    }

    pub fn join(&mut self, name: Arc<str>, member: Member, budgets: &Budgets, is_group: bool) {
        let rates = budgets.chat.iter().chain(budgets.group.iter().filter(|_| is_group)).copied();
        let chat = self
            .chats
            .entry(name.clone())
            .or_insert_with(|| Chat { budget: Budget::new(rates), turns: BTreeSet::new() });
        self.idle_chats.remove(&(chat.budget.expiry(), name));
        chat.turns.insert(member);
    }

    /// Takes an ended turn out of its chat, and returns the one that is first there now.
    pub fn leave(&mut self, now: Time, name: Arc<str>, member: Member) -> Option<TurnId> {
        let chat = self.chats.get_mut(&name)?;
        chat.turns.remove(&member);
        let next = chat.first_in(&member.0);
        if chat.turns.is_empty() {
            self.idle_chats.insert((chat.budget.expiry(), name));
        }
        while self.idle_chats.first().is_some_and(|(expiry, _)| *expiry <= now) {
            self.idle_chats.pop_first().and_then(|(_, name)| self.chats.remove(&name));
        }
        next
    }

    /// When its chat lets `turn` call for `need`, or `None` while an earlier turn is open there.
    pub fn chat_ready(
        &self,
        name: Option<&str>,
        thread: &Arc<str>,
        turn: TurnId,
        need: Need,
    ) -> Option<Time> {
        let Some(chat) = name.and_then(|name| self.chats.get(name)) else {
            return Some(Time::ZERO);
        };
        let ready = if need == Need::Typing { chat.budget.held_until } else { chat.budget.ready() };
        (chat.first_in(thread) == Some(turn)).then_some(ready)
    }

    /// The ticket that is served next, and when.
    pub fn next(&self) -> Option<(Ticket, Time)> {
        let &ticket @ (need, ..) = self.queue.first()?;
        Some((
            ticket,
            self.calls.ready().max(if need == Need::Frame {
                self.frames.ready()
            } else {
                Time::ZERO
            }),
        ))
    }

    pub fn spend(&mut self, now: Time, chat: Option<&str>, need: Need) {
        self.calls.spend(now);
        if need == Need::Frame {
            self.frames.spend(now);
        }
        if let Some(chat) =
            chat.filter(|_| need != Need::Typing).and_then(|name| self.chats.get_mut(name))
        {
            chat.budget.spend(now);
        }
    }

    /// A call to `chat` has met a rate limit.
    pub fn hold(&mut self, chat: Option<&str>, until: Time) {
        if self.limits_whole_bot {
            self.calls.hold(until);
        } else if let Some(chat) = chat.and_then(|name| self.chats.get_mut(name)) {
            chat.budget.hold(until);
        }
    }
}
