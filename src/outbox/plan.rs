//! Which message is worked on next.
//!
//! The order is what keeps the chat whole at every moment: messages go from the top down, text is
//! trimmed from one page only once the next shows it, and nothing is deleted before its replacement
//! is confirmed.

use alloc::string::String;

use super::slot::{Place, Serial, Slot, Stage, Step};
use super::{Health, Outbox, Stale};
use crate::{Action, Time};

/// Where a slot is kept.
#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Chat(usize),
    Aside,
    Stale(usize),
}

impl Outbox {
    /// Brings the books up to date and finds the next step. No operation may be in flight.
    pub(super) fn plan(&mut self) -> Option<(Target, Step)> {
        let next = self.plan_chat();
        // A platform may allow one stream at a time, so an abandoned one is closed first.
        if let Some(index) = self
            .stale
            .iter()
            .position(|stale| stale.slot.is_streaming() && !stale.slot.lacks_id())
            .filter(|_| self.health != Health::Dead)
        {
            return Some((Target::Stale(index), Step::Stop));
        }
        let aside = || {
            self.aside
                .as_ref()
                .filter(|_| self.health == Health::Working && self.rules.aside)?
                .step(&self.rules)
                .map(|step| (Target::Aside, step))
        };
        next.or_else(aside).or_else(|| self.plan_deletion())
    }

    fn plan_chat(&mut self) -> Option<(Target, Step)> {
        let (mut index, mut step) = loop {
            let index = self.settled;
            self.slots.get(index)?;
            match self.step_at(index) {
                Some(step) => break (index, step),
                None if self.slots[index].stage == Stage::Committed && index == 0 => self.retire(),
                None => self.settled += 1,
            }
        };
        // The page above is saving its last edit, so it may lack text that has moved up to it.
        let slot = &self.slots[index];
        let above = index.checked_sub(1).filter(|_| slot.continues).map(|above| &self.slots[above]);
        if step == Step::Edit
            && !slot.only_grows()
            && above.is_some_and(|above| above.stage < Stage::Sealed && !above.is_current())
        {
            return None;
        }
        let mut later = index + 1;
        while step == Step::Edit
            && !self.slots[index].keeps_words()
            && self.slots.get(later).is_some_and(|slot| slot.continues)
        {
            match self.step_at(later) {
                Some(first) => (index, step) = (later, first),
                // That page is saving its last edit, so it cannot take the text over yet.
                None if self.slots[later].stage < Stage::Committed
                    && !self.slots[later].takes_over(&self.slots[later - 1]) =>
                {
                    return None;
                }
                None => {}
            }
            later += 1;
        }
        Some((Target::Chat(index), step))
    }

    fn step_at(&mut self, index: usize) -> Option<Step> {
        if self.health != Health::Working {
            return self.wind_down(index);
        }
        if self
            .rules
            .max_messages
            .is_some_and(|max| self.retired.len() + self.link.uncertain() as usize >= max as usize)
        {
            self.give_up(index);
        }
        let slot = &self.slots[index];
        let step = slot.step(&self.rules);
        let shown = slot.shown.as_ref();
        let is_out_of_edits = step == Some(Step::Edit)
            && shown.zip(self.rules.max_edits).is_some_and(|(shown, max)| shown.edits >= max);
        let has_no_id = step.is_some() && slot.lacks_id();
        if shown.is_none() || !(slot.place == Place::Wrong || is_out_of_edits || has_no_id) {
            return step;
        }
        self.rules.drafts &= !has_no_id;
        self.replace(index, true);
        self.slots[index].step(&self.rules)
    }

    /// Has slot `index` sent anew, and its later pages after it. With `deletes`, the old message
    /// goes.
    pub(super) fn replace(&mut self, index: usize, deletes: bool) {
        self.misplace_pages_after(index);
        if let Some(shown) = self.slots[index].shown.take().filter(|_| deletes) {
            let slot = Slot {
                shown: Some(shown),
                ..self.new_slot(self.slots[index].kind, String::new(), Stage::Committed)
            };
            self.discard(slot);
        }
    }

    /// Those not shown too, since a late outcome may yet put one in the chat.
    pub(super) fn misplace_pages_after(&mut self, index: usize) {
        let later = self
            .slots
            .range_mut(index + 1..)
            .take_while(|slot| slot.continues && slot.place != Place::Wrong);
        later.for_each(|slot| slot.place = Place::Wrong);
    }

    /// The page that goes on from slot `index`, if the chat shows it.
    pub(super) fn next_page(&self, index: usize) -> Option<&Slot> {
        self.slots.get(index + 1).filter(|next| next.continues && next.shows_answer())
    }

    /// Settles for what slot `index` shows. All that is left is to trim it, or to close its stream
    /// or draft.
    fn wind_down(&mut self, index: usize) -> Option<Step> {
        let slot = &self.slots[index];
        let may_call = self.health == Health::Halted && !slot.lacks_id();
        let can_trim =
            !slot.is_given_up && self.next_page(index).is_some_and(|next| next.takes_over(slot));
        if slot.stage != Stage::Committed {
            return None;
        }
        if !may_call || !can_trim || slot.only_grows() {
            self.give_up(index);
        }
        self.slots[index].step(&self.rules).filter(|_| may_call)
    }

    fn plan_deletion(&mut self) -> Option<(Target, Step)> {
        while let Some(Stale { slot, losses }) = self.stale.front() {
            let is_only_copy = slot.shows_answer() && *losses != self.losses;
            match &slot.shown {
                None => {}
                Some(shown) if shown.id.is_empty() => self.report.uncertain += 1,
                Some(shown) if is_only_copy || self.health == Health::Dead => {
                    self.report.leftover.push(shown.id.clone())
                }
                Some(_) if slot.shows_answer() && !self.slots.iter().all(Slot::is_current) => {
                    return None;
                }
                Some(_) => return Some((Target::Stale(0), Step::Delete)),
            }
            self.stale.pop_front();
        }
        None
    }

    pub(super) fn issue(&mut self, now: Time, target: Target, step: Step) -> Option<Action> {
        let slot = self.slot_mut(target)?;
        slot.sent_as = slot.kind;
        match &mut slot.shown {
            Some(shown) => shown.longest = shown.longest.max(shown.text.len()).max(slot.text.len()),
            None => slot.place = Place::Right,
        }
        let slot = self.slot(target)?;
        let is_minor = slot.stage != Stage::Committed || !matches!(step, Step::Send | Step::Edit);
        let (serial, action) = (slot.serial, slot.action(step, &self.rules));
        self.link.issue(now, serial, action, is_minor)
    }

    pub(super) fn find(&self, serial: Serial) -> Option<Target> {
        // The slot that was worked on is almost always the first that is not settled.
        let mut order = (self.settled..self.slots.len()).chain(0..self.slots.len());
        let aside =
            || self.aside.as_ref().filter(|aside| aside.serial == serial).map(|_| Target::Aside);
        let stale =
            || self.stale.iter().position(|stale| stale.slot.serial == serial).map(Target::Stale);
        order
            .find(|&index| self.slots[index].serial == serial)
            .map(Target::Chat)
            .or_else(aside)
            .or_else(stale)
    }

    fn slot(&self, target: Target) -> Option<&Slot> {
        match target {
            Target::Chat(index) => self.slots.get(index),
            Target::Aside => self.aside.as_ref(),
            Target::Stale(index) => self.stale.get(index).map(|stale| &stale.slot),
        }
    }

    pub(super) fn slot_mut(&mut self, target: Target) -> Option<&mut Slot> {
        match target {
            Target::Chat(index) => self.slots.get_mut(index),
            Target::Aside => self.aside.as_mut(),
            Target::Stale(index) => self.stale.get_mut(index).map(|stale| &mut stale.slot),
        }
    }
}
