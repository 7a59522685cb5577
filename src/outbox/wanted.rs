//! Takes what the chat should show.

use alloc::string::String;

use super::slot::{Place, Stage};
use super::{Kind, Outbox, Post, Reply};
use crate::{Frame, Role};

impl Outbox {
    /// Adds a message after the finished ones. A preview that is in the chat ends up above it.
    pub fn post(&mut self, Post { kind, text, reply }: Post) {
        let mut slot = self.new_slot(kind, text, Stage::Committed);
        (slot.reply_to, slot.replies_once) = (self.reply_target(&reply, true), reply.once);
        let index = self.first_live();
        for draft in self.slots.range_mut(index..).filter(|draft| draft.place == Place::Right) {
            draft.place = Place::Buried;
        }
        self.slots.insert(index, slot);
        self.settled = self.settled.min(index);
    }

    /// Makes the preview show `frame`. With `anew`, in new messages.
    pub fn show(&mut self, frame: Frame, reply: &Reply, anew: bool) {
        let (role, first, sealed, pages) = match frame {
            Frame::Reasoning(text) => return self.show_aside(text),
            Frame::Status(text) => (Role::Status, 0, 0, alloc::vec![text]),
            Frame::Draft { first, sealed, pages } => (Role::Preview, first, sealed, pages),
            Frame::Final(pages) => (Role::Final, 0, 0, pages),
        };
        let (base, count) = (self.first_live(), first + pages.len());
        while self.slots.len() > base + count
            && let Some(spare) = self.slots.pop_back()
        {
            self.discard(spare);
        }
        let target = if count == 0 { None } else { self.reply_target(reply, role == Role::Final) };
        let mut moves = anew
            || self.slots.range(base..).next_back().is_some_and(|slot| slot.place == Place::Buried);
        moves |= self
            .slots
            .get(base)
            .is_some_and(|top| top.place == Place::Buried || top.reply_to != target);
        // A status that is an ordinary message cannot turn into a stream.
        let starts_stream = role == Role::Preview && self.rules.streams;
        moves |= starts_stream
            && self
                .slots
                .get(base)
                .is_some_and(|top| top.is_status() && !self.rules.stream.has_status);
        for (page, text) in (first..).zip(pages) {
            let stage = match role {
                Role::Final => Stage::Committed,
                _ if page < sealed => Stage::Sealed,
                _ if page + 1 < count => Stage::Full,
                _ => Stage::Growing,
            };
            if base + page == self.slots.len() {
                let slot = self.new_slot(Kind::Text(role), String::new(), stage);
                self.slots.push_back(slot);
            }
            let slot = &mut self.slots[base + page];
            slot.plain &= role != Role::Final;
            (slot.kind, slot.text, slot.stage, slot.continues) =
                (Kind::Text(role), text, stage, page > 0);
        }
        for (page, slot) in
            self.slots.range_mut(base..).enumerate().skip(if moves { 0 } else { first })
        {
            slot.reply_to = target.clone().filter(|_| page == 0 || !reply.once);
            slot.replies_once = reply.once;
            slot.place = if moves { Place::Wrong } else { slot.place };
        }
        self.live = if role == Role::Final { 0 } else { count };
        self.settled = self.settled.min(if moves { base } else { base + first });
    }

    fn show_aside(&mut self, text: String) {
        let mut aside = self
            .aside
            .take()
            .unwrap_or_else(|| self.new_slot(Kind::Text(Role::Status), String::new(), Stage::Full));
        aside.text = text;
        self.aside = Some(aside);
    }

    fn reply_target(&mut self, reply: &Reply, is_for_good: bool) -> Option<String> {
        let is_repeat = reply.once && self.replied_to == reply.to;
        let target = reply.to.clone().filter(|_| !is_repeat && self.gone_target != reply.to);
        if is_for_good && reply.once && target.is_some() {
            self.replied_to.clone_from(&target);
        }
        target
    }
}
