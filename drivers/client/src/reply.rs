//! The caller's end of one turn.

use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use chatflume::{Event, Finish, TurnId};
use futures::channel::oneshot;
use futures::future::poll_fn;
use futures::{Stream, StreamExt};

use crate::hub::Hub;
use crate::{Delivery, Item};

/// A stream that is always ready gives way after this many items, so that calls go out meanwhile.
const ITEMS_PER_POLL: usize = 64;

/// A reply that is being written.
///
/// Dropping it, or a future that holds it, aborts it: answer text in the chat stays, and the
/// client's driver closes streams and removes status drafts. To wait for that, as before the
/// process exits, push [`Event::Abort`] and [`finish`](Self::finish).
///
/// ```no_run
/// # async fn example(bot: chatflume_client::Client) -> Result<(), chatflume_client::Error> {
/// let reply = bot.start("42")?;
/// reply.push("Paris is the capital ");
/// reply.push("of France.");
/// assert!(reply.finish().await.report.delivered);
/// # Ok(()) }
/// ```
#[must_use = "dropping a reply aborts it"]
pub struct Reply {
    hub: Arc<Hub>,
    id: TurnId,
    delivery: oneshot::Receiver<Delivery>,
}

impl Reply {
    pub(crate) fn new(hub: Arc<Hub>, id: TurnId, delivery: oneshot::Receiver<Delivery>) -> Self {
        Self { hub, id, delivery }
    }

    /// Adds text or an event. It never waits on the network. After a finish, only an abort counts.
    pub fn push(&self, item: impl Into<Item>) {
        self.hub.push(self.id, item.into());
    }

    /// A function that aborts the reply from any task or thread. It does nothing once the reply is
    /// over.
    pub fn aborter(&self) -> impl Fn() + Clone + Send + Sync + use<> {
        let (hub, id) = (Arc::downgrade(&self.hub), self.id);
        move || hub.upgrade().into_iter().for_each(|hub| hub.push(id, Event::Abort.into()))
    }

    /// Says that the text is complete, unless an item has ended it, and waits until the reply is
    /// over.
    pub async fn finish(self) -> Delivery {
        self.deliver(futures::stream::empty::<Item>()).await
    }

    /// Pushes each item as it comes, also while a call is in flight, and then finishes.
    ///
    /// `stream` is dropped as soon as an item ends the reply, or the reply is aborted or stopped.
    pub async fn deliver(mut self, stream: impl Stream<Item: Into<Item>>) -> Delivery {
        {
            let mut stream = pin!(stream);
            let reading = poll_fn(|cx| {
                for _ in 0..ITEMS_PER_POLL {
                    if !self.hub.watch(self.id, cx.waker()) {
                        return Poll::Ready(());
                    }
                    match std::task::ready!(stream.poll_next_unpin(cx)) {
                        Some(item) => self.push(item),
                        None => self.push(Event::Finish(Finish::default())),
                    }
                }
                cx.waker().wake_by_ref();
                Poll::Pending
            });
            reading.await;
        }
        // The hub, which this keeps alive, hands over a delivery for every turn.
        (&mut self.delivery).await.unwrap_or_default()
    }

    /// As [`deliver`](Self::deliver), on this thread. An abort is noticed between two items, though
    /// the chat is tidied at once. With no items, it is a blocking [`finish`](Self::finish).
    #[cfg(feature = "blocking")]
    pub fn deliver_blocking(self, items: impl IntoIterator<Item: Into<Item>>) -> Delivery {
        // The items are taken outside the executor, since an iterator may run one of its own.
        let mut items = items.into_iter();
        while self.hub.watch(self.id, std::task::Waker::noop())
            && let Some(item) = items.next()
        {
            self.push(item);
        }
        drop(items);
        futures::executor::block_on(self.finish())
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.push(Event::Abort);
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reply").field(&self.id).finish()
    }
}
