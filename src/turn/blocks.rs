//! The lane of block streaming: chunker, then coalescer, then delay.

use alloc::collections::BTreeSet;
use alloc::string::String;

use super::quota::Quota;
use super::revision::{Posted, Resume, ink};
use crate::machine::earliest;
use crate::markdown::Wait;
use crate::outbox::{Kind, Outbox, Post, Reply};
use crate::{
    Block, BlockBreak, ChunkMode, Chunker, Coalescer, CoalescerEvent, Context, DelayEvent,
    DelayScheduler, Machine, Role, Settings, SettingsError, SplitOptions, Splitter, TextEvent,
    Time,
};

#[derive(Debug)]
pub(super) struct BlockLane {
    /// The limits of a whole message.
    options: SplitOptions,
    /// A chunker that has seen no text.
    fresh_chunker: Chunker,
    chunker: Chunker,
    /// In `newline` mode, paragraphs are not merged again.
    merges: bool,
    coalescer: Coalescer,
    delay: DelayScheduler<Queued>,
    /// Text is cut as it arrives, and not only when its segment is over.
    pub is_eager: bool,
    pub reply: Reply,
    role: Role,
    segment: u64,
    /// How much of the open segment the chunker has had.
    fed: usize,
    /// How much ink of it has gone to the outbox.
    posted_ink: usize,
    /// After a revision: what was posted, until the new text has passed it, and then its old
    /// paragraphs.
    posted: Option<Posted>,
    old_paragraphs: BTreeSet<String>,
    pub revised: bool,
    pub quota: Quota,
}

#[derive(Debug)]
struct Queued {
    post: Post,
    /// For a block: its segment, and how much of that it covers.
    source: Option<(u64, usize)>,
}

impl BlockLane {
    pub fn new(
        settings: &Settings,
        context: &Context,
        options: SplitOptions,
    ) -> Result<Self, SettingsError> {
        let blocks = &settings.blocks;
        let (min, chunk) = blocks.chunk.within(&options);
        let is_eager = blocks.break_at == BlockBreak::TextEnd;
        let chunker =
            if is_eager { Chunker::new(min, chunk)? } else { Chunker(Splitter::new(chunk)) };
        let merged = options
            .capped(blocks.coalesce.max_chars.unwrap_or(usize::MAX))
            .preference(blocks.chunk.break_preference);
        let coalescer = Coalescer::new(
            blocks.coalesce.min_chars.unwrap_or(min).min(merged.max),
            blocks.coalesce.idle_ms,
            merged,
        )?;
        Ok(Self {
            merges: options.mode == ChunkMode::Length,
            options,
            fresh_chunker: chunker.clone(),
            chunker,
            coalescer,
            // The seed is turned over, so that the pauses do not follow the keys.
            delay: DelayScheduler::new(blocks.delay.min_ms..=blocks.delay.max_ms, !context.seed)?,
            is_eager: is_eager && !settings.hide_narration,
            reply: Reply::default(),
            role: Role::Block,
            segment: 0,
            fed: 0,
            posted_ink: 0,
            posted: None,
            old_paragraphs: BTreeSet::new(),
            revised: false,
            quota: Quota::default(),
        })
    }

    /// How much more text it takes for a block to be cut.
    pub fn appetite(&self) -> Wait {
        if self.posted.is_some() { Wait::default() } else { self.chunker.0.appetite() }
    }

    /// Takes what is new in `text`, the open segment.
    pub fn feed(&mut self, now: Time, text: &str) {
        if self.catch_up(text, false) {
            // In slices, so that the blocks of a huge delta meet the quota before they pile up.
            while self.fed < text.len() {
                let end = text.floor_char_boundary(self.fed + (1 << 16));
                self.chunker.handle(now, TextEvent::Delta(&text[self.fed..end]));
                self.fed = end;
                self.collect(now);
            }
        }
    }

    /// Cuts all of `text` that is left. The blocks may still be merged with later ones.
    pub fn end_run(&mut self, now: Time, text: &str) {
        self.feed(now, text);
        self.chunker.handle(now, TextEvent::Flush);
        self.collect(now);
    }

    /// Takes the white space that `text` has gained between two runs as read. The chunker adds its
    /// own.
    pub fn skip_separator(&mut self, text: &str) {
        self.fed = text.len();
    }

    /// Lets all of `text` go out.
    pub fn flush(&mut self, now: Time, text: &str) {
        self.end_run(now, text);
        self.release(now);
    }

    /// Lets the blocks that have been cut go out.
    pub fn release(&mut self, now: Time) {
        self.coalescer.handle(now, CoalescerEvent::Flush);
        self.collect(now);
    }

    /// Lets all of `text` go out, and starts a new segment.
    pub fn close(&mut self, now: Time, text: &str) {
        self.catch_up(text, true);
        self.flush(now, text);
        self.chunker = self.fresh_chunker.clone();
        (self.segment, self.fed, self.posted_ink) = (self.segment + 1, 0, 0);
        self.old_paragraphs.clear();
    }

    /// What is cut from here on is the final reply: it fills messages and is never delayed.
    pub fn become_final(&mut self) {
        self.role = Role::Final;
        self.fresh_chunker.0.fill_to(self.options.clone());
        if self.old_paragraphs.is_empty() {
            self.chunker.0.fill_to(self.options.clone());
        }
    }

    /// The open segment, which was `old`, starts over. What has not been posted of it never will
    /// be.
    pub fn restart(&mut self, now: Time, old: &str) {
        self.release(now);
        self.delay.retain(|queued| {
            let is_void = queued.source.is_some_and(|(segment, _)| segment == self.segment);
            if is_void {
                self.quota.refund();
            }
            !is_void
        });
        (self.chunker, self.fed) = (self.fresh_chunker.clone(), 0);
        match &mut self.posted {
            Some(posted) => posted.rewind(),
            None => self.posted = (self.posted_ink > 0).then(|| Posted::new(old, self.posted_ink)),
        }
    }

    /// Skips what was posted before a revision. Returns `false` while `text` holds nothing else.
    fn catch_up(&mut self, text: &str, is_complete: bool) -> bool {
        let Some(posted) = &mut self.posted else { return true };
        let Some(Resume { offset, old_paragraphs }) =
            posted.resume(text, is_complete, &self.options)
        else {
            return false;
        };
        (self.posted, self.fed, self.posted_ink) = (None, offset, ink(&text[..offset]));
        self.chunker.0.resume_after(&text[..offset]);
        self.revised |= !old_paragraphs.is_empty();
        self.old_paragraphs.extend(old_paragraphs);
        if !self.old_paragraphs.is_empty() {
            // One block to a paragraph, so that those which the chat holds can be left out.
            self.chunker.0.fill_to(self.options.clone().mode(ChunkMode::Newline));
        }
        true
    }

    /// Queues a message that is no block, behind the blocks that have been flushed.
    pub fn post(&mut self, now: Time, post: Post) {
        if !self.quota.admits(post.kind, &post.text) {
            return;
        }
        let is_text = matches!(post.kind, Kind::Text(_));
        self.delay.handle(now, DelayEvent::Prompt(Queued { post, source: None }));
        if is_text {
            self.hurry();
        }
    }

    /// What has just been queued must not wait, so neither do the blocks before it.
    pub fn hurry(&mut self) {
        self.delay.skip_pauses();
    }

    /// Moves blocks from the chunker through the coalescer to the delay.
    fn collect(&mut self, now: Time) {
        while let Some(block) = self.chunker.poll(now) {
            if self.old_paragraphs.remove(block.text()) {
                self.coalescer.handle(now, CoalescerEvent::Flush);
                continue;
            }
            self.coalescer.handle(now, CoalescerEvent::Block(block));
            if !self.merges {
                self.coalescer.handle(now, CoalescerEvent::Flush);
            }
        }
        while let Some(block) = self.coalescer.poll(now) {
            self.queue(now, block);
        }
    }

    fn queue(&mut self, now: Time, block: Block) {
        if !self.quota.admits(Kind::Text(self.role), block.text()) {
            return;
        }
        let source = Some((self.segment, block.source().into_iter().map(ink).sum()));
        let queued = Queued {
            post: Post {
                kind: Kind::Text(self.role),
                text: block.into(),
                reply: self.reply.clone(),
            },
            source,
        };
        self.delay.handle(
            now,
            if self.role == Role::Block {
                DelayEvent::Paced(queued)
            } else {
                DelayEvent::Prompt(queued)
            },
        );
        if self.role == Role::Final {
            self.hurry();
        }
    }

    /// Gives the outbox the next message that is due. One at a time, so that the rest can still be
    /// revised.
    pub fn pump(&mut self, now: Time, outbox: &mut Outbox) {
        if self.coalescer.deadline().is_some_and(|due| due <= now) {
            self.collect(now);
        }
        while !self.is_empty()
            && !outbox.has_backlog(now)
            && let Some(Queued { post, source }) = self.delay.poll(now)
        {
            self.posted_ink +=
                source.filter(|&(segment, _)| segment == self.segment).map_or(0, |(_, ink)| ink);
            outbox.post(post);
        }
    }

    /// Gives the outbox everything, due or not.
    pub fn drain(&mut self, outbox: &mut Outbox) {
        self.delay.drain().for_each(|queued| outbox.post(queued.post));
    }

    pub fn delivered(&mut self, now: Time) {
        self.delay.handle(now, DelayEvent::Delivered);
    }

    pub fn is_empty(&self) -> bool {
        self.delay.deadline().is_none()
    }

    /// While the outbox has a backlog, it is the outbox's deadline that lets the next message go.
    pub fn deadline(&self, has_backlog: bool) -> Option<Time> {
        earliest(self.coalescer.deadline(), self.delay.deadline().filter(|_| !has_backlog))
    }
}
