//! Pauses between blocks, as a person who types them would.

use alloc::collections::VecDeque;
use core::ops::RangeInclusive;

use crate::error::{SettingsError, in_order};
use crate::{Machine, Time};

/// What a [`DelayScheduler`] is told.
#[derive(Clone, Debug)]
pub enum DelayEvent<T> {
    /// An item that keeps a pause from the paced item before it.
    Paced(T),
    /// An item that waits only for its turn, such as a final reply or a tool summary.
    Prompt(T),
    /// The last item has reached the reader only now, so the pause counts from here.
    Delivered,
}

/// Lets items through in order, with a random pause between the paced ones.
///
/// Time in which there was nothing to send counts towards the pause.
///
/// ```
/// use chatflume::{DelayEvent, DelayScheduler, Machine, Time};
///
/// let mut delay = DelayScheduler::new(800..=2500, 7)?;
/// delay.handle(Time(0), DelayEvent::Paced("first"));
/// delay.handle(Time(0), DelayEvent::Paced("second"));
/// assert_eq!(delay.poll(Time(0)), Some("first"));
/// assert_eq!(delay.poll(Time(799)), None);
/// assert_eq!(delay.poll(Time(2500)), Some("second"));
/// # Ok::<(), chatflume::SettingsError>(())
/// ```
#[derive(Clone, Debug)]
pub struct DelayScheduler<T> {
    millis: RangeInclusive<u64>,
    random: fastrand::Rng,
    now: Time,
    queue: VecDeque<Queued<T>>,
    /// This many at its front have no pause.
    skipped: usize,
    /// When the last item left, and the pause that follows it. There is none before the first paced
    /// item.
    pause: Option<(Time, u64)>,
}

#[derive(Clone, Debug)]
struct Queued<T> {
    item: T,
    paced: bool,
}

impl<T> DelayScheduler<T> {
    /// A scheduler whose pauses are drawn evenly from `millis`, in an order that `seed` decides.
    ///
    /// # Errors
    ///
    /// If the range is empty.
    pub fn new(millis: RangeInclusive<u64>, seed: u64) -> Result<Self, SettingsError> {
        in_order(("min_ms", *millis.start()), ("max_ms", *millis.end()))?;
        Ok(Self {
            millis,
            random: fastrand::Rng::with_seed(seed),
            now: Time::ZERO,
            queue: VecDeque::new(),
            skipped: 0,
            pause: None,
        })
    }

    /// Lets the items that are waiting go without a pause.
    pub(crate) fn skip_pauses(&mut self) {
        self.skipped = self.queue.len();
    }

    /// Takes out the waiting items that are not `kept`.
    pub(crate) fn retain(&mut self, mut kept: impl FnMut(&T) -> bool) {
        self.queue.retain(|queued| kept(&queued.item));
        self.skipped = self.skipped.min(self.queue.len());
    }

    /// Takes out every waiting item.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = T> {
        self.queue.drain(..).map(|queued| queued.item)
    }
}

impl<T> Machine for DelayScheduler<T> {
    type Event<'a> = DelayEvent<T>;
    type Action = T;

    fn handle(&mut self, now: Time, event: DelayEvent<T>) {
        let now = self.now.advance(now);
        match event {
            DelayEvent::Paced(item) => self.queue.push_back(Queued { item, paced: true }),
            DelayEvent::Prompt(item) => self.queue.push_back(Queued { item, paced: false }),
            DelayEvent::Delivered => self.pause = self.pause.map(|(_, millis)| (now, millis)),
        }
    }

    fn poll(&mut self, now: Time) -> Option<T> {
        let now = self.now.advance(now);
        self.deadline().filter(|&due| due <= now)?;
        let Queued { item, paced } = self.queue.pop_front()?;
        self.skipped = self.skipped.saturating_sub(1);
        if paced {
            self.pause = Some((now, self.random.u64(self.millis.clone())));
        }
        Some(item)
    }

    fn deadline(&self) -> Option<Time> {
        let pause = if self.queue.front()?.paced && self.skipped == 0 { self.pause } else { None };
        Some(pause.map_or(Time::ZERO, |(since, millis)| since + millis))
    }
}
