//! What each event of the model's run means for a turn.

use alloc::string::String;
use alloc::vec::Vec;

use super::attachments::Origin;
use super::closed::strip_loosely;
use super::{Lane, Phase, Summaries, Turn};
use crate::directives::Found;
use crate::{Event, Finish, NoticeKind, Role, Tool, ToolState};

impl Turn {
    pub(super) fn run_event(&mut self, event: Event<&str>) {
        match event {
            Event::TextDelta { text: "" } => {}
            Event::TextDelta { text } => {
                self.resume_writing();
                self.append(text);
            }
            Event::TextSnapshot { text } => {
                self.resume_writing();
                self.read(false);
                self.restate(text, false);
            }
            Event::TextEnd => self.end_run(),
            Event::MessageEnd => self.end_message(),
            Event::ReasoningDelta { text } => self.reason(text),
            Event::Tool(tool) => self.tool(tool),
            Event::Media { url, voice } => self.media(url, voice),
            Event::Notice { text, kind } => self.notice(text, kind),
            Event::Finish(finish) => self.finish(finish),
            Event::Abort | Event::Outcome { .. } | Event::Tick => {}
        }
    }

    /// Text after the end of a message starts the next one.
    fn resume_writing(&mut self) {
        if self.phase == Phase::Paused {
            self.close_segment();
            self.has_open_reasoning |= self.transcript.tags().is_reasoning();
            self.transcript.start_message();
            self.update_reply();
            self.phase = Phase::Writing;
        }
    }

    fn append(&mut self, text: &str) {
        self.transcript.push(text);
        self.read(false);
    }

    /// Takes a snapshot or a final.
    fn restate(&mut self, text: &str, is_final: bool) {
        let tail = self.transcript.tail_of(text);
        if is_final && tail.is_some_and(|tail| tail.trim_start().is_empty()) {
            return;
        }
        if let (Lane::Blocks(lane), true) = (&mut self.lane, is_final) {
            lane.become_final();
        }
        if let Some(tail) = tail {
            return self.append(tail);
        }
        self.restart_lane();
        let old = self.transcript.replace(text, is_final);
        let mut sources = Vec::new();
        while let Some(found) = self.transcript.read(is_final) {
            if let Found::Media(named) = found {
                sources.extend(named.into_iter().map(String::from));
            }
        }
        self.revised |= self.transcript.drop_closed(&old, is_final);
        // A final that only lacks the `MEDIA:` lines is the host's cleaned copy, and takes none
        // back.
        if !is_final || strip_loosely(self.transcript.text(), &old).is_none() {
            self.attachments.drop_from_model();
        }
        sources.iter().for_each(|source| self.attachments.add(source, Origin::Model));
        self.update_reply();
        self.typing.work();
        self.read(false);
    }

    fn restart_lane(&mut self) {
        match &mut self.lane {
            Lane::Blocks(lane) => lane.restart(self.now, self.transcript.text()),
            Lane::Draft(lane) => lane.framer.restart(),
        }
    }

    /// Takes the directives out of the unread text, and passes the rest on to the lane.
    pub(super) fn read(&mut self, complete: bool) {
        let (len, reply) = (self.transcript.text().len(), self.transcript.tags().reply.clone());
        while let Some(found) = self.transcript.read(complete) {
            match found {
                Found::Reasoning(text) => {
                    let text = String::from(if self.reasoning.is_some() { text } else { "" });
                    self.reason(&text);
                }
                Found::Media(sources) => {
                    sources
                        .into_iter()
                        .for_each(|source| self.attachments.add(source, Origin::Model));
                    if matches!(&self.lane, Lane::Blocks(lane) if lane.is_eager) {
                        self.post_attachments(false);
                    }
                }
            }
        }
        self.transcript.share();
        if self.transcript.tags().reply != reply {
            self.update_reply();
        }
        if self.transcript.text().len() > len {
            self.typing.work();
        }
        match &mut self.lane {
            _ if self.strict_silence && self.transcript.tags().silence => {}
            Lane::Blocks(lane) if lane.is_eager => lane.feed(self.now, self.transcript.text()),
            Lane::Blocks(_) => {}
            Lane::Draft(lane) => lane.framer.grow(self.now, self.transcript.text()),
        }
    }

    /// Reads the open segment to its end, and empties it if it is not to be sent.
    fn read_all(&mut self, is_hidden: bool) {
        self.read(true);
        if is_hidden || self.strict_silence && self.transcript.tags().silence {
            self.restart_lane();
            self.transcript.hide_segment();
        }
    }

    fn end_run(&mut self) {
        self.read(false);
        // A run that ends inside a tag goes on in the next.
        if self.transcript.ends_in_broken_tag() {
            return;
        }
        self.read_all(false);
        match &mut self.lane {
            Lane::Blocks(lane) if lane.is_eager => {
                lane.end_run(self.now, self.transcript.text());
                self.transcript.end_run(true);
            }
            _ => self.transcript.end_run(false),
        }
    }

    fn end_message(&mut self) {
        self.read_all(false);
        (self.phase, self.transcript.closed.has_ended) = (Phase::Paused, true);
        match &mut self.lane {
            Lane::Blocks(_) if self.hide_narration => {}
            Lane::Blocks(lane) => {
                lane.flush(self.now, self.transcript.text());
                self.post_attachments(true);
            }
            Lane::Draft(lane) => lane.framer.flush(),
        }
    }

    /// Lets the open segment go out, with its attachments after it. It can no longer be revised.
    fn close_segment(&mut self) {
        self.read_all(false);
        match &mut self.lane {
            Lane::Blocks(lane) => lane.close(self.now, self.transcript.text()),
            Lane::Draft(lane) => lane.close(self.transcript.text(), &mut self.outbox),
        }
        self.transcript.close_segment();
        self.post_attachments(true);
    }

    fn reason(&mut self, text: &str) {
        self.typing.work();
        let Lane::Draft(lane) = &mut self.lane else { return };
        let mut visible = "";
        if let Some(reasoning) = &mut self.reasoning {
            let len = reasoning.text().len();
            reasoning.push(text);
            while reasoning.read(false).is_some() {}
            reasoning.share();
            visible = &reasoning.text()[len..];
        }
        lane.framer.reason(self.now, visible);
    }

    fn tool(&mut self, tool: Tool<&str>) {
        if tool.state == ToolState::Started {
            self.read_all(self.hide_narration);
            self.close_segment();
            self.transcript.closed.tool_has_run = true;
        }
        self.typing.tool(self.now, tool.state == ToolState::Started);
        if let Lane::Draft(lane) = &mut self.lane {
            lane.framer.tool(self.now, &tool);
        }
    }

    /// An attachment follows the text that came before it, and waits for the end of that if it
    /// would cut something in two.
    fn media(&mut self, url: &str, voice: bool) {
        self.read(false);
        self.attachments.add(url, Origin::Host { voice });
        if !self.hide_narration && (self.phase == Phase::Paused || self.transcript.is_at_rest()) {
            self.close_segment();
        }
    }

    fn notice(&mut self, text: &str, kind: NoticeKind) {
        self.read(false);
        match (&mut self.lane, kind, self.summaries) {
            (_, NoticeKind::ToolSummary, Summaries::Dropped) => return,
            (Lane::Draft(lane), NoticeKind::ToolSummary, Summaries::InPreview) => {
                return lane.framer.note(self.now, text);
            }
            _ if self.phase == Phase::Paused && !self.hide_narration => self.close_segment(),
            (Lane::Blocks(lane), ..) if lane.is_eager && self.transcript.is_at_rest() => {
                lane.flush(self.now, self.transcript.text());
                self.transcript.end_run(true);
            }
            (Lane::Blocks(lane), ..) => lane.release(self.now),
            _ => {}
        }
        self.post_text(Role::Notice, text);
    }

    fn finish(&mut self, Finish { text, media, error, reply_to }: Finish<&str>) {
        self.read(false);
        self.replies.of_final = reply_to.map(String::from);
        self.update_reply();
        match text.filter(|text| !text.trim_start().is_empty()) {
            Some(text) => self.restate(text, true),
            None if error.is_some() => self.cut_off(),
            None => {}
        }
        let adds_media = !media.is_empty();
        media.into_iter().for_each(|url| self.attachments.add(url, Origin::Host { voice: false }));
        self.close();
        self.post_text(Role::Error, error.unwrap_or(""));
        if let (Lane::Blocks(lane), true) = (&mut self.lane, adds_media) {
            lane.hurry();
        }
    }

    pub(super) fn abort(&mut self) {
        self.outbox.halt();
        if self.phase < Phase::Closing {
            self.read(false);
            self.cut_off();
            self.close();
        }
        if let Lane::Blocks(lane) = &mut self.lane {
            lane.drain(&mut self.outbox);
        }
    }

    /// The model was stopped, perhaps in the middle of a directive.
    fn cut_off(&mut self) {
        self.attachments.refused.extend(self.transcript.drop_broken_tag());
    }

    fn close(&mut self) {
        self.read_all(false);
        self.has_open_reasoning |= self.transcript.tags().is_reasoning();
        let attachments = self.take_attachments(true);
        match &mut self.lane {
            Lane::Blocks(lane) => lane.close(self.now, self.transcript.text()),
            Lane::Draft(lane) => {
                lane.finish(self.transcript.text(), !attachments.is_empty(), &mut self.outbox)
            }
        }
        attachments.into_iter().for_each(|post| self.post(post));
        self.phase = Phase::Closing;
    }
}
