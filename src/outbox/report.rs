//! Keeps the books: which messages are in the chat, and what it lacks.

use super::{Kind, Outbox};
use crate::{Report, Role};

impl Outbox {
    /// Stops working on slot `index`, and reports what the chat lacks of it.
    pub(super) fn give_up(&mut self, index: usize) {
        let is_handed_down = self.next_page(index).is_some();
        let slot = &mut self.slots[index];
        let missing = if slot.shows_answer() {
            slot.missing().trim_start_matches([' ', '\n'])
        } else {
            &slot.text
        };
        let is_loss =
            !missing.is_empty() && matches!(slot.kind, Kind::Text(Role::Final | Role::Preview));
        self.report.lacks(slot.kind, missing);
        // A page that was never trimmed repeats what the next one starts with.
        self.report.uncertain += u32::from(is_handed_down && !slot.only_grows());
        slot.text.clear();
        slot.is_given_up = true;
        match &mut slot.shown {
            Some(shown) if !shown.answer().is_empty() => {
                // An edit that ends a draft must not undo a write that may have landed.
                shown.is_draft &= !core::mem::take(&mut shown.unsure);
                slot.text.clone_from(&shown.text);
            }
            _ => self.replace(index, true),
        }
        self.losses += u32::from(is_loss);
    }

    /// Takes the finished slot at the front off the books.
    pub(super) fn retire(&mut self) {
        let shown = self.slots.pop_front().and_then(|slot| slot.shown);
        if let Some(shown) = shown {
            // It is nearly always the last, so this moves nothing.
            let index = self.retired.partition_point(|(order, _)| *order < shown.order);
            self.retired.insert(index, (shown.order, shown.id));
        }
    }

    pub(super) fn take_report(&mut self) -> Report {
        self.link.give_up_doubt();
        let mut report = core::mem::take(&mut self.report);
        report.messages =
            self.retired.drain(..).map(|(_, id)| id).filter(|id| !id.is_empty()).collect();
        // A platform that knew the key after all gave the same id twice.
        report.messages.iter().for_each(|id| _ = self.repeats.remove(id));
        report.leftover.extend(core::mem::take(&mut self.repeats));
        report.uncertain += self.link.uncertain();
        report
    }
}

impl Report {
    /// Notes that the chat lacks `text`, which for an attachment is its URL.
    pub(crate) fn lacks(&mut self, kind: Kind, text: &str) {
        match kind {
            _ if text.is_empty() => {}
            Kind::Text(Role::Status) => {}
            Kind::Media { .. } => self.undelivered_media.push(text.into()),
            Kind::Text(_) if self.undelivered.is_empty() => self.undelivered.push_str(text),
            Kind::Text(_) => self.undelivered.extend(["\n\n", text]),
        }
    }
}
