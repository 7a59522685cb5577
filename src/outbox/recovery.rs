//! What each verdict changes. Streams fall back to edits, edits to new messages, and those to the
//! report.

use alloc::string::String;
use alloc::vec::Vec;

use super::link::Verdict;
use super::plan::Target;
use super::slot::{Kind, Serial, Slot, Stage, Stream};
use super::{Health, Outbox};
use crate::{Action, Role, split};

/// A message that is refused as too long is halved, but not below this.
const SHORTEST_HALF: usize = 8;
/// After this many messages in a row for which no try got through, the chat counts as down.
const MAX_DEAD_ENDS: u32 = 2;
/// After this many drafts have vanished, somebody does not want them.
const MAX_VANISHED: u32 = 2;

impl Outbox {
    pub(super) fn recover(&mut self, serial: Serial, action: Action, verdict: Verdict) {
        let Some(target) = self.find(serial) else {
            // A late outcome names a message that was given up meanwhile.
            if let Verdict::Done(Some(id)) = verdict {
                self.report.leftover.push(id);
            }
            return;
        };
        let (is_working, order) = (self.health == Health::Working, self.link.last_op.0);
        let Some(slot) = self.slot_mut(target) else { return };
        let is_growing = slot.stage == Stage::Growing && matches!(target, Target::Chat(_));
        match (verdict, &action) {
            (Verdict::Later, _) => {}
            (Verdict::Unsure, _) => doubt(slot),
            (Verdict::Fatal, _) => self.worsen(Health::Dead),
            (Verdict::Stopped, _) => {
                end_stream(slot);
                self.halt();
            }
            (Verdict::Done(_) | Verdict::Gone, Action::Delete { .. }) => slot.shown = None,
            (_, Action::Delete { message, .. }) => {
                slot.shown = None;
                self.report.leftover.push(message.clone());
            }
            (Verdict::Done(id), _) => {
                // A stream that had to stop before its text did leaves the rest of the turn to
                // edits.
                let stopped_early = is_growing && matches!(action, Action::StreamStop(_));
                slot.confirm(action, id, order);
                self.rules.streams &= !stopped_early;
                self.dead_ends = 0;
            }
            (_, Action::StreamStart { .. }) => self.rules.streams = false,
            (
                verdict,
                Action::StreamAppend(_) | Action::StreamStop(_) | Action::StreamStatus { .. },
            ) => {
                let has_failed_before = slot.shown.as_ref().is_some_and(|shown| shown.unsure);
                let was_bare_stop =
                    matches!(&action, Action::StreamStop(stop) if stop.text.is_empty());
                doubt(slot);
                if verdict == Verdict::Gone
                    || has_failed_before
                    || was_bare_stop && slot.is_given_up
                {
                    end_stream(slot);
                }
                // The message may be gone, or only its stream closed. An edit will tell.
                if let Some(shown) =
                    slot.shown.as_mut().filter(|_| verdict == Verdict::Gone && is_working)
                {
                    shown.text.clear();
                }
                self.rules.streams = false;
            }
            (Verdict::BadMarkup, _) if !slot.plain && matches!(slot.kind, Kind::Text(_)) => {
                slot.plain = true
            }
            (verdict, _) => match target {
                Target::Chat(index) => self.recover_write(index, &verdict),
                Target::Aside => self.rules.aside = false,
                Target::Stale(_) => {}
            },
        }
    }

    /// A send or an edit has failed for good.
    fn recover_write(&mut self, index: usize, verdict: &Verdict) {
        let slot = &mut self.slots[index];
        // An edit that ran out of tries may have landed on the last one.
        if *verdict == Verdict::Exhausted {
            doubt(slot);
        }
        let was_streamed = slot.shown.as_ref().map(|shown| shown.stream != Stream::Never);
        match (verdict, was_streamed) {
            (Verdict::Gone, Some(was_streamed)) => {
                self.vanished += 1;
                self.rules.drafts &= self.vanished < MAX_VANISHED;
                self.replace(index, was_streamed);
            }
            (_, Some(_)) if self.health != Health::Working || slot.is_given_up => {
                self.give_up(index);
                self.slots[index].shown.iter_mut().for_each(|shown| shown.is_draft = false);
            }
            // What it replied to is gone.
            (Verdict::Gone, None) if slot.reply_to.is_some() => {
                self.gone_target = slot.reply_to.take();
                for slot in self.slots.range_mut(index..) {
                    slot.reply_to.take_if(|target| Some(&*target) == self.gone_target.as_ref());
                }
            }
            // What failed was a draft. The final text gets its own try.
            _ if slot.stage != Stage::Committed || slot.sent_as != slot.kind => {
                self.rules.drafts = false
            }
            (Verdict::TooLong, _) if self.halve(index) => {}
            (_, Some(_)) => self.replace(index, true),
            (_, None) => {
                // The pages above keep the text that was to move down to this one.
                let top = (0..=index).rfind(|&page| !self.slots[page].continues).unwrap_or(0);
                for page in top..=index {
                    if page == index || !self.slots[page].only_grows() {
                        self.give_up(page);
                    }
                }
                self.dead_ends += u32::from(*verdict == Verdict::Exhausted);
                if self.dead_ends >= MAX_DEAD_ENDS {
                    self.worsen(Health::Dead);
                }
            }
        }
    }

    /// Spreads the text of slot `index` over smaller messages, if it can be.
    fn halve(&mut self, index: usize) -> bool {
        let Slot { kind, ref text, plain, replies_once, .. } = self.slots[index];
        let reply_to = self.slots[index].reply_to.clone().filter(|_| !replies_once);
        let len = self.options.unit.count(text);
        if len < 2 * SHORTEST_HALF || !matches!(kind, Kind::Text(_)) {
            return false;
        }
        // A little over half, so that repairs and an uneven break do not make a third part.
        let parts: Vec<String> =
            split(text, &self.options.capped(len * 5 / 8)).into_iter().map(String::from).collect();
        self.misplace_pages_after(index);
        for (offset, text) in parts.into_iter().enumerate() {
            if offset == 0 {
                self.slots[index].text = text;
            } else {
                let part = Slot {
                    continues: true,
                    plain,
                    reply_to: reply_to.clone(),
                    ..self.new_slot(kind, text, Stage::Committed)
                };
                self.slots.insert(index + offset, part);
            }
        }
        true
    }
}

/// A write may have landed. If it was a stream's, it has used up its sequence number.
fn doubt(slot: &mut Slot) {
    if let Some(shown) = &mut slot.shown {
        shown.unsure = true;
        // A status may have turned into a part of the answer, and is as precious as one from here
        // on.
        if shown.is_status && slot.sent_as != Kind::Text(Role::Status) {
            (shown.is_status, shown.text) = (false, String::new());
        }
        if let Stream::Open(calls) = &mut shown.stream {
            *calls += 1;
        }
    }
}

fn end_stream(slot: &mut Slot) {
    if let Some(shown) = slot.shown.as_mut().filter(|shown| shown.stream != Stream::Never) {
        shown.stream = Stream::Closed;
    }
}
