//! The one future that keeps a client's time and makes its calls.
//!
//! No reply's future does either, so one that is dropped or never polled holds up no call.

use std::pin::pin;
use std::sync::{Arc, Weak};
use std::time::Duration;

use chatflume::{Action, Report, Time};
use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::future::{self, BoxFuture, Either};
use futures::{FutureExt, StreamExt};

use crate::Http;
use crate::call::Caller;
use crate::hub::Hub;

/// Some timers overflow on a deadline that is centuries away.
pub const MAX_SLEEP: Duration = Duration::from_secs(24 * 3600);

pub type Timer = Box<dyn Fn(Duration) -> BoxFuture<'static, ()> + Send + Sync>;

/// The calls of one turn. The queue closes when the turn has reported.
pub struct Job {
    pub caller: Caller,
    pub queue: UnboundedReceiver<Action>,
}

/// Ends the open turns when the driver goes, whether or not it was ever polled.
struct Guard(Weak<Hub>);

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.upgrade().inspect(|hub| hub.stop());
    }
}

/// Both channels close with the hub, which clients, replies and jobs keep alive.
pub fn new(http: impl Http, sleep: Timer) -> (Arc<Hub>, BoxFuture<'static, ()>) {
    let ((job_sender, jobs), (alarm_sender, alarms)) = (mpsc::unbounded(), mpsc::unbounded());
    let hub = Arc::new(Hub::new(job_sender, alarm_sender));
    let guard = Guard(Arc::downgrade(&hub));
    let driver = async move {
        let guard = guard;
        let calls = jobs.for_each_concurrent(None, |job| serve(job, &http, &sleep)).boxed();
        future::join(calls, keep_time(&guard.0, alarms, &sleep)).await;
    };
    (hub, Box::pin(driver))
}

async fn serve(job: Job, http: &impl Http, sleep: &Timer) {
    let Job { caller, queue } = job;
    // Unless it is boxed, the compiler cannot prove that a closure held across an `await` is
    // `Send`.
    let calls = queue.for_each_concurrent(None, |it| caller.perform(it, http, sleep)).boxed();
    calls.await;
    // This takes down the typing notice, so it must not overtake one that is on its way.
    caller.perform(Action::Done { report: Report::default() }, http, sleep).await;
    caller.hub.close(caller.id);
}

async fn keep_time(hub: &Weak<Hub>, mut alarms: UnboundedReceiver<Option<Time>>, sleep: &Timer) {
    let mut alarm = None;
    loop {
        let wait = alarm.take().and_then(|time| Some(hub.upgrade()?.until(time)));
        let ring = async {
            match wait {
                Some(wait) => sleep(wait.min(MAX_SLEEP)).await,
                None => future::pending().await,
            }
        };
        match future::select(alarms.next(), pin!(ring)).await {
            Either::Left((Some(next), _)) => alarm = next,
            Either::Left((None, _)) => return,
            Either::Right(_) => _ = hub.upgrade().inspect(|hub| hub.tick()),
        }
    }
}
