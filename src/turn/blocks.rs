//! The lane of block streaming: chunker, then coalescer, then delay.

use alloc::collections::BTreeSet;
use alloc::string::String;

use super::quota::Quota;
use super::revision::{Posted, Resume, ink};
use crate::machine::earliest;
use crate::markdown::Wait;
use crate::outbox::{Kind, Outbox, Post, Reply};
use crate::splitter::{Cutter, Piece};
use crate::{
    Block, BlockBreak, ChunkMode, Coalescer, CoalescerEvent, Context, DelayEvent, DelayScheduler,
    Machine, Role, Settings, SettingsError, SplitOptions, Time,
};

#[derive(Debug)]
pub(super) struct BlockLane {
    /// The limits of a whole message.
    options: SplitOptions,
    /// How a segment starts to be cut, and how the open one is cut now.
    first_sizes: Sizes,
    sizes: Sizes,
    /// What a [`Chunker`](crate::Chunker) runs, here over the text that the turn holds anyway.
    cutter: Cutter,
    after_flush: bool,
    /// In `newline` mode, paragraphs are not merged again.
    merges: bool,
    coalescer: Coalescer,
    delay: DelayScheduler<Queued>,
    /// Text is cut as it arrives, and not only when its segment is over.
    pub is_eager: bool,
    pub reply: Reply,
    role: Role,
    segment: u64,
    /// How much ink of the open segment has gone to the outbox.
    posted_ink: usize,
    /// After a revision: what was posted, until the new text has passed it, and then its old
    /// paragraphs.
    posted: Option<Posted>,
    old_paragraphs: BTreeSet<String>,
    pub revised: bool,
    pub quota: Quota,
}

/// The limits of a block, and its least length unless it is filled.
type Sizes = (SplitOptions, Option<usize>);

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
        let sizes = (chunk, is_eager.then_some(min));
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
            first_sizes: sizes.clone(),
            sizes,
            cutter: Cutter::default(),
            after_flush: false,
            coalescer,
            // The seed is turned over, so that the pauses do not follow the keys.
            delay: DelayScheduler::new(blocks.delay.min_ms..=blocks.delay.max_ms, !context.seed)?,
            is_eager: is_eager && !settings.hide_narration,
            reply: Reply::default(),
            role: Role::Block,
            segment: 0,

            posted_ink: 0,
            posted: None,
            old_paragraphs: BTreeSet::new(),
            revised: false,
            quota: Quota::default(),
        })
    }

    /// How much more text it takes for a block to be cut.
    pub fn appetite(&self) -> Wait {
        if self.posted.is_some() { Wait::default() } else { self.cutter.appetite() }
    }

    /// Takes what is new in `text`, the open segment.
    pub fn feed(&mut self, now: Time, text: &str) {
        if self.catch_up(text, false) {
            while let Some(piece) = self.cutter.ready(text, &self.sizes.0, self.sizes.1) {
                self.take(now, text, piece);
            }
        }
    }

    /// Cuts all of `text` that is left. The blocks may still be merged with later ones. What follows
    /// is read as a new line.
    pub fn end_run(&mut self, now: Time, text: &str) {
        if self.catch_up(text, false) {
            while let Some(piece) = self.cutter.rest(text, &self.sizes.0, self.sizes.1) {
                self.take(now, text, piece);
            }
            self.after_flush = true;
        }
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
        self.start_over(0);
        (self.segment, self.posted_ink) = (self.segment + 1, 0);
        self.old_paragraphs.clear();
    }

    /// What is cut from here on is the final reply: it fills messages and is never delayed.
    pub fn become_final(&mut self) {
        self.role = Role::Final;
        self.first_sizes = (self.options.clone(), None);
        if self.old_paragraphs.is_empty() {
            self.sizes = self.first_sizes.clone();
            self.cutter.reconsider(&self.options, None);
        }
    }

    /// Cuts the open segment from `offset` on.
    fn start_over(&mut self, offset: usize) {
        (self.cutter, self.after_flush) = (Cutter::starting_at(offset), false);
        self.sizes = self.first_sizes.clone();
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
        self.start_over(0);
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
        (self.posted, self.posted_ink) = (None, ink(&text[..offset]));
        self.start_over(offset);
        self.revised |= !old_paragraphs.is_empty();
        self.old_paragraphs.extend(old_paragraphs);
        if !self.old_paragraphs.is_empty() {
            // One block to a paragraph, so that those which the chat holds can be left out.
            self.sizes = (self.options.clone().mode(ChunkMode::Newline), None);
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

    /// Gives the coalescer a piece of `text`.
    fn take(&mut self, now: Time, text: &str, piece: Piece) {
        let block = Block::new(text, piece, "", core::mem::take(&mut self.after_flush));
        let is_new = !self.old_paragraphs.remove(block.text());
        if is_new {
            self.coalescer.handle(now, CoalescerEvent::Block(block));
        }
        if !is_new || !self.merges {
            self.coalescer.handle(now, CoalescerEvent::Flush);
        }
        self.collect(now);
    }

    /// Moves blocks from the coalescer to the delay.
    fn collect(&mut self, now: Time) {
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
