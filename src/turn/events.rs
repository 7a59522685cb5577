//! What each event of the model's run means for a turn.

use alloc::string::String;
use alloc::vec::Vec;

use super::transcript::Change;
use super::{Lane, Phase, Summaries, Turn};
use crate::directives::{Found, ReplyTag};
use crate::outbox::{Kind, Post, Reply};
use crate::{
    ChunkMode, Event, Finish, Machine, NoticeKind, PreviewEvent, ReplyToMode, Role, Tool,
    ToolState, split,
};

impl Turn {
    pub(super) fn run_event(&mut self, event: Event<&str>) {
        match event {
            Event::TextDelta { text: "" } => {}
            Event::TextDelta { text } => {
                self.resume_writing();
                self.change(Change::Append(text), false);
            }
            Event::TextSnapshot { text } => {
                self.resume_writing();
                self.change(self.transcript.compare(text, false), false);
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
            self.transcript.start_message();
            self.update_reply();
            self.phase = Phase::Writing;
        }
    }

    fn change(&mut self, change: Change<'_>, is_final: bool) {
        let text = match &change {
            Change::Append(text) | Change::Replace(text) => text,
            Change::Revise(text) => text.as_str(),
        };
        self.revised |= matches!(change, Change::Revise(_));
        if !matches!(change, Change::Append(_)) {
            self.restart_lane();
            // A final is often the host's cleaned copy, which takes back no directive by lacking it.
            self.transcript.restart(is_final);
            if !is_final {
                self.attachments.forget_models();
            }
        }
        self.transcript.push(text);
        self.read(false);
    }

    fn restart_lane(&mut self) {
        match &mut self.lane {
            Lane::Blocks(lane) => lane.restart(self.now, self.transcript.text()),
            Lane::Draft(lane) => lane.restart(self.now),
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
                    sources.into_iter().for_each(|source| self.attachments.add_from_model(source));
                    if matches!(&self.lane, Lane::Blocks(lane) if lane.is_eager) {
                        self.post_attachments(false);
                    }
                }
            }
        }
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
            Lane::Draft(lane) => lane.feed(self.now, self.transcript.text()),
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
        self.read_all(false);
        match &mut self.lane {
            Lane::Blocks(lane) if lane.is_eager => {
                lane.end_run(self.now, self.transcript.text());
                self.transcript.end_run();
                lane.skip_separator(self.transcript.text());
            }
            _ => self.transcript.end_run(),
        }
    }

    fn end_message(&mut self) {
        self.read_all(false);
        self.phase = Phase::Paused;
        match &mut self.lane {
            Lane::Blocks(_) if self.hide_narration => {}
            Lane::Blocks(lane) => {
                lane.flush(self.now, self.transcript.text());
                self.post_attachments(true);
            }
            Lane::Draft(lane) => lane.preview.handle(self.now, PreviewEvent::Flush),
        }
    }

    /// Lets the open segment go out, with its attachments after it. It can no longer be revised.
    fn close_segment(&mut self) {
        self.read_all(false);
        match &mut self.lane {
            Lane::Blocks(lane) => lane.close(self.now, self.transcript.text()),
            Lane::Draft(lane) => lane.close(self.now, self.transcript.text(), &mut self.outbox),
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
            visible = &reasoning.text()[len..];
        }
        lane.preview.handle(self.now, PreviewEvent::Reasoning(visible));
    }

    fn tool(&mut self, tool: Tool<&str>) {
        if tool.state == ToolState::Started {
            self.read_all(self.hide_narration);
            self.close_segment();
        }
        self.typing.tool(self.now, tool.state == ToolState::Started);
        if let Lane::Draft(lane) = &mut self.lane {
            lane.preview.handle(self.now, PreviewEvent::Tool(tool));
        }
    }

    /// An attachment follows the text that came before it, and waits for that if it is in mid-fence or mid-tag.
    fn media(&mut self, url: &str, voice: bool) {
        self.read(false);
        self.attachments.add_from_host(url, voice);
        if self.transcript.is_at_rest() {
            self.close_segment();
        } else if matches!(&self.lane, Lane::Blocks(lane) if lane.is_eager) {
            self.post_attachments(false);
        }
    }

    fn notice(&mut self, text: &str, kind: NoticeKind) {
        self.read(false);
        match (&mut self.lane, kind, self.summaries) {
            (_, NoticeKind::ToolSummary, Summaries::Dropped) => return,
            (Lane::Draft(lane), NoticeKind::ToolSummary, Summaries::InPreview) => {
                return lane.preview.handle(self.now, PreviewEvent::Note(text));
            }
            _ if self.phase == Phase::Paused && !self.hide_narration => self.close_segment(),
            (Lane::Blocks(lane), ..) if lane.is_eager => {
                lane.flush(self.now, self.transcript.text())
            }

            _ => {}
        }
        self.post_text(Role::Notice, text);
    }

    fn finish(&mut self, Finish { text, media, error, reply_to }: Finish<&str>) {
        self.read(false);
        self.final_target = reply_to.map(String::from);
        self.update_reply();
        match text
            .filter(|text| !text.trim_start().is_empty())
            .map(|text| self.transcript.compare(text, true))
        {
            Some(Change::Append(tail)) if tail.trim_start().is_empty() => {}
            Some(change) => {
                if let Lane::Blocks(lane) = &mut self.lane {
                    lane.become_final();
                }
                self.change(change, true);
            }
            None if error.is_some() => self.transcript.drop_broken_tag(),
            None => {}
        }
        media.into_iter().for_each(|url| self.attachments.add_from_host(url, false));
        self.close();
        self.post_text(Role::Error, error.unwrap_or(""));
    }

    pub(super) fn abort(&mut self) {
        self.outbox.halt();
        if self.phase < Phase::Closing {
            self.read(false);
            self.transcript.drop_broken_tag();
            self.close();
        }
        if let Lane::Blocks(lane) = &mut self.lane {
            lane.drain(&mut self.outbox);
        }
    }

    fn close(&mut self) {
        self.read_all(false);
        let attachments = self.take_attachments(true);
        match &mut self.lane {
            Lane::Blocks(lane) => lane.close(self.now, self.transcript.text()),
            Lane::Draft(lane) => lane.finish(
                self.now,
                self.transcript.text(),
                !attachments.is_empty(),
                &mut self.outbox,
            ),
        }
        attachments.into_iter().for_each(|post| self.post(post));
        self.phase = Phase::Closing;
    }

    fn take_attachments(&mut self, is_last_call: bool) -> Vec<Post> {
        self.attachments.take(self.transcript.tags().voice, is_last_call, &self.reply())
    }

    fn post_attachments(&mut self, is_last_call: bool) {
        let attachments = self.take_attachments(is_last_call);
        if !attachments.is_empty() {
            self.update_reply();
            if let Lane::Blocks(lane) = &mut self.lane {
                lane.flush(self.now, self.transcript.text());
            }
        }
        attachments.into_iter().for_each(|post| self.post(post));
    }

    fn post_text(&mut self, role: Role, text: &str) {
        let to = self.answered.clone().filter(|_| self.reply_to_mode == ReplyToMode::All);
        for text in split(text, &self.options.clone().mode(ChunkMode::Length)) {
            self.post(Post {
                kind: Kind::Text(role),
                text: text.into(),
                reply: Reply { to: to.clone(), once: false },
            });
        }
    }

    /// Sends a message after all the text that has been let go.
    fn post(&mut self, post: Post) {
        match &mut self.lane {
            Lane::Blocks(lane) => lane.post(self.now, post),
            Lane::Draft(lane) => {
                lane.release(&mut self.outbox, false);
                self.outbox.post(post);
            }
        }
    }

    /// What the answer replies to: the final's target, else a tag's, else the mode's.
    fn reply(&self) -> Reply {
        let to = match (&self.final_target, &self.transcript.tags().reply) {
            (Some(id), _) | (None, Some(ReplyTag::Id(id))) => Some(id),
            (None, tag) => self.answered.as_ref().filter(|_| tag.is_some() || self.replies_unasked),
        };
        Reply {
            to: to.cloned(),
            once: matches!(self.reply_to_mode, ReplyToMode::First | ReplyToMode::Batched),
        }
    }

    pub(super) fn update_reply(&mut self) {
        let reply = self.reply();
        match &mut self.lane {
            Lane::Blocks(lane) => lane.reply = reply,
            Lane::Draft(lane) => lane.reply = reply,
        }
    }
}
