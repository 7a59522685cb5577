//! The guarantees of a whole turn.

use std::collections::{BTreeMap, BTreeSet};
use std::string::String;
use std::vec::Vec;

use super::split::{fits, reads_the_same, whole};
use super::{Violation, letters, require};
use crate::sim::{Chat, Fault, Message, Run, Script, Simulation, reading};
use crate::{
    Action, ChunkMode, CommandText, Context, Event, Finish, Layer, Outcome, PreviewMode, Report,
    Role, Settings, StreamText, Time, Tool,
};

const DIRECTIVES: [&str; 6] = ["MEDIA:", "[[reply_to", "[[audio_as", "NO_RE", "<thin", "</thin"];

impl Run {
    /// Checks G1 to G3 and G5 to G7. What the chat should hold is taken from the same events,
    /// delivered as a final to a chat with no limit and no faults.
    ///
    /// # Errors
    ///
    /// With the first guarantee that does not hold.
    pub fn check(&self) -> Result<(), Violation> {
        let Some(report) = &self.report else {
            return Err(Violation { guarantee: 6, detail: "the turn did not end".into() });
        };
        let unlimited = self.twin(|settings, context| {
            (settings.profile.max_len, settings.text_limit, settings.max_lines) =
                (usize::MAX, usize::MAX, 0);
            (settings.chunk_mode, context.measure) = (ChunkMode::Length, None);
        });
        let answer = answer_of(unlimited.messages()).join("\n\n");
        let kept: Vec<Message> = self
            .chat
            .messages()
            .iter()
            .filter(|message| report.messages.contains(&message.id))
            .cloned()
            .collect();
        self.check_calls(&answer)?;
        self.check_books(report, &kept)?;
        // An aborted turn does not write again, so it cannot put back what the reader has deleted.
        if self.is_aborted() && self.has_fault(|fault| fault == Fault::Deleted) {
            Ok(())
        } else if report.delivered {
            self.check_delivered(report, &kept, &unlimited, &answer)
        } else {
            check_undelivered(report, &kept, &unlimited, &answer)
        }
    }

    /// The chat that the same events leave when they are delivered as a final, without faults.
    fn twin(&self, change: impl FnOnce(&mut Settings, &mut Context)) -> Chat {
        let (mut settings, mut context) = (self.settings.clone(), self.context.clone());
        (settings.blocks.enabled, settings.preview.mode) = (false, PreviewMode::Off);
        change(&mut settings, &mut context);
        let cut_off = Event::Finish(Finish { error: Some(""), ..Finish::default() });
        let events = self
            .events
            .iter()
            .map(Event::as_ref)
            .take_while(|event| *event != Event::Abort)
            .chain([cut_off]);
        let script = events
            .filter(|event| !matches!(event, Event::Outcome { .. }))
            .fold(Script::new(), Script::event);
        Simulation::new(settings, context, script)
            .expect("the settings have been used before")
            .run()
            .chat
    }

    /// Whether the host aborted the turn, or the reader stopped it.
    pub fn is_aborted(&self) -> bool {
        self.events.contains(&Event::Abort) || self.has_fault(|fault| fault == Fault::Stopped)
    }

    /// Whether it was aborted, or gave the chat up.
    fn is_cut_off(&self) -> bool {
        let last = self.calls.iter().rfind(|call| call.action.op().is_some());
        self.is_aborted()
            || self.has_fault(|fault| fault == Fault::Fatal)
            || last.is_some_and(|call| matches!(call.fault, Some(Fault::RateLimit { .. })))
    }

    fn has_fault(&self, is_kind: impl Fn(Fault) -> bool) -> bool {
        self.calls.iter().any(|call| call.fault.is_some_and(&is_kind))
    }

    /// Halving a message that is short already can cut through a word, or through its repairs.
    fn halves_short_text(&self) -> bool {
        self.calls
            .iter()
            .any(|call| call.fault == Some(Fault::TooLong) && shown_by(&call.action).len() < 256)
    }

    /// Whether text may have been shown that the model or the settings then took back.
    fn may_revise(&self) -> bool {
        let restates = |event: &Event| {
            matches!(
                event,
                Event::TextSnapshot { .. } | Event::Finish(Finish { text: Some(_), .. })
            )
        };
        self.settings.hide_narration
            || self.settings.strict_silence
            || self.events.iter().any(restates)
    }

    /// G2, G6 and G7, for every call.
    fn check_calls(&self, answer: &str) -> Result<(), Violation> {
        let options =
            self.settings.options_in(&self.context).expect("the settings have been used before");
        let (secrets, mut answer_words) = (self.secrets(), words(answer));
        // A status may share words with the answer, and is meant to go.
        for event in &self.events {
            if let Event::Tool(Tool { detail: Some(text), .. })
            | Event::Notice { text, .. }
            | Event::ReasoningDelta { text } = event
            {
                answer_words.retain(|word| !text.contains(word));
            }
        }
        let (mut wait_over, mut busy_until) = (Time::ZERO, Time::ZERO);
        for call in &self.calls {
            require!(
                6,
                call.at >= wait_over,
                "a call at {:?}, in a wait until {wait_over:?}",
                call.at
            );
            require!(6, call.at >= busy_until, "a call at {:?}, with another in flight", call.at);
            if call.action.op().is_some() {
                let timeout = call.at + self.settings.retry.timeout_for(&call.action);
                busy_until = call.outcome.as_ref().map_or(timeout, |(at, _)| timeout.min(*at));
            }
            if let Some((at, Outcome::RateLimited { retry_after_ms: Some(ms) })) = call.outcome {
                wait_over = if at <= busy_until { at + ms } else { wait_over };
            }
            let erased = call.erased.iter().find(|word| answer_words.contains(word.as_str()));
            require!(
                6,
                erased.is_none() || self.may_revise() || self.halves_short_text(),
                "{erased:?} left the chat with {:?}",
                call.action
            );
            if let Action::Send { text, .. } | Action::Edit { text, .. } = &call.action {
                fits(text, &options)?;
            }
            let shown = shown_by(&call.action);
            // In code a directive is text, and an append alone does not tell what is code.
            let is_append = matches!(call.action, Action::StreamAppend(_) | Action::StreamStop(_));
            let is_code = |marker: &str| {
                DIRECTIVES.contains(&marker)
                    && self.may_revise()
                    && (is_append || !reading::prose(shown).contains(marker))
            };
            let leak = secrets.iter().find(|secret| {
                shown.contains(**secret) && !answer.contains(**secret) && !is_code(secret)
            });
            require!(7, leak.is_none(), "{leak:?} shows in {shown:?}");
        }
        Ok(())
    }

    /// What no call may show, unless the answer says the same.
    fn secrets(&self) -> Vec<&str> {
        let hides_commands = self.settings.preview.command_text == CommandText::Status;
        let hidden = self.events.iter().filter_map(|event| match event {
            Event::ReasoningDelta { text } if !self.context.reasoning => Some(text.trim()),
            Event::Tool(tool) if hides_commands => tool.command.as_deref(),
            _ => None,
        });
        hidden.filter(|secret| secret.len() >= 8).chain(DIRECTIVES).collect()
    }

    /// The report accounts for every message in the chat.
    fn check_books(&self, report: &Report, kept: &[Message]) -> Result<(), Violation> {
        let ids: Vec<&String> = kept.iter().map(|message| &message.id).collect();
        require!(
            1,
            ids.iter().copied().eq(&report.messages) || !report.delivered,
            "the report lists {:?}, and the chat has {ids:?}",
            report.messages
        );
        let is_stray = |message: &&Message| {
            !report.messages.contains(&message.id) && !report.leftover.contains(&message.id)
        };
        let strays: Vec<_> = self.chat.messages().iter().filter(is_stray).collect();
        require!(
            5,
            strays.len() <= report.uncertain as usize,
            "the report does not flag {strays:?}"
        );
        let is_clean = !self.calls.iter().any(|call| call.fault.is_some());
        require!(
            5,
            !is_clean
                || self.is_aborted()
                || report.uncertain == 0 && (report.leftover.is_empty() || !report.delivered),
            "{report:?} without any fault"
        );
        let marks_drafts =
            self.settings.profile.preview.as_ref().is_some_and(|preview| preview.marks_drafts);
        let draft = kept
            .iter()
            .find(|message| message.stream.is_some() || marks_drafts && message.is_draft);
        require!(5, draft.is_none() || !is_clean, "a draft remains: {draft:?}");
        Ok(())
    }

    fn check_delivered(
        &self,
        report: &Report,
        kept: &[Message],
        unlimited: &Chat,
        answer: &str,
    ) -> Result<(), Violation> {
        let (media, expected) = (media_of(kept), media_of(unlimited.messages()));
        let layer = self.settings.layer(&self.context);
        // Blocks cannot take back an attachment that a later snapshot does not name.
        require!(
            1,
            media == expected
                || layer == Layer::Blocks && self.may_revise() && media.is_superset(&expected),
            "the chat has {media:?} for {expected:?}"
        );
        require!(
            1,
            media.len() == kept.iter().filter(|message| message.role.is_none()).count(),
            "an attachment is repeated"
        );
        let messages = answer_of(kept);
        let is_untrimmed = report.uncertain > 0 && self.is_cut_off();
        if report.revised || is_untrimmed || self.halves_short_text() {
            return holds_letters(answer, &messages.concat());
        }
        whole(answer, &messages)?;
        // These leave the cuts elsewhere than a final would.
        if self.is_cut_off() || self.has_fault(|fault| fault == Fault::TooLong) {
            return Ok(());
        }
        if layer == Layer::Preview {
            let final_only = self.twin(|_, _| {});
            require!(
                5,
                messages == answer_of(final_only.messages()),
                "{messages:?} where a final leaves {:?}",
                final_only.texts()
            );
            let [own, others] = [kept, final_only.messages()].map(targets_of);
            require!(
                5,
                own == others || self.has_fault(|fault| fault == Fault::Deleted),
                "the answer replies to {own:?}, and a final to {others:?}"
            );
        }
        let is_one_text = self.events.iter().all(|event| {
            matches!(event, Event::TextDelta { .. } | Event::Finish(Finish { text: None, .. }))
        }) && media.is_empty();
        let mut options =
            self.settings.options_in(&self.context).expect("the settings have been used before");
        if layer == Layer::Blocks {
            options = options
                .capped(self.settings.blocks.chunk.max_chars)
                .capped(self.settings.blocks.coalesce.max_chars.unwrap_or(usize::MAX));
        }
        if is_one_text { reads_the_same(answer, &messages, &options) } else { Ok(()) }
    }
}

/// What the chat lacks is in the report.
fn check_undelivered(
    report: &Report,
    kept: &[Message],
    unlimited: &Chat,
    answer: &str,
) -> Result<(), Violation> {
    let says_why = !report.undelivered.is_empty()
        || !report.undelivered_media.is_empty()
        || report.refused_bytes > 0;
    require!(1, says_why, "nothing is missing from {report:?}");
    let media = media_of(kept);
    let lost = media_of(unlimited.messages()).into_iter().find(|url| {
        !media.contains(url) && !report.undelivered_media.iter().any(|missing| missing == url)
    });
    require!(1, lost.is_none(), "{lost:?} is neither in the chat nor in the report");
    holds_letters(answer, &(answer_of(kept).concat() + &report.undelivered))
}

/// Every letter of `answer` is in `found`, in any order. Digits are left out, as lists are
/// renumbered.
fn holds_letters(answer: &str, found: &str) -> Result<(), Violation> {
    let mut counts = BTreeMap::<char, isize>::new();
    for (text, by) in [(answer, -1), (found, 1)] {
        letters(text)
            .chars()
            .filter(|c| !c.is_ascii_digit())
            .for_each(|c| *counts.entry(c).or_default() += by);
    }
    let lost = counts.iter().find(|(_, count)| **count < 0);
    require!(1, lost.is_none(), "{lost:?} of {answer:?} is not in {found:?}");
    Ok(())
}

fn is_answer(message: &&Message) -> bool {
    !matches!(message.role, None | Some(Role::Notice | Role::Error))
}

fn targets_of(messages: &[Message]) -> Vec<Option<&str>> {
    messages.iter().filter(is_answer).map(|message| message.reply_to.as_deref()).collect()
}

fn answer_of(messages: &[Message]) -> Vec<&str> {
    messages.iter().filter(is_answer).map(|message| message.text.as_str()).collect()
}

fn media_of(messages: &[Message]) -> BTreeSet<&str> {
    messages
        .iter()
        .filter(|message| message.role.is_none())
        .map(|message| message.text.as_str())
        .collect()
}

fn shown_by(action: &Action) -> &str {
    match action {
        Action::Send { role: Role::Notice | Role::Error, .. } => "",
        Action::StreamStart { status: Some(text), .. }
        | Action::StreamStatus { status: text, .. }
        | Action::Send { text, .. }
        | Action::Edit { text, .. }
        | Action::StreamStart { text, .. }
        | Action::StreamAppend(StreamText { text, .. })
        | Action::StreamStop(StreamText { text, .. }) => text,
        _ => "",
    }
}

fn words(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() >= 6).collect()
}

/// The longer words of `old`, a message's text until now, that are no longer anywhere in `chat`.
pub(in crate::sim) fn erased_words(old: &str, chat: &Chat) -> Vec<String> {
    let shown = chat.texts().concat();
    if shown.contains(old) {
        return Vec::new();
    }
    words(old).into_iter().filter(|word| !shown.contains(word)).map(String::from).collect()
}
