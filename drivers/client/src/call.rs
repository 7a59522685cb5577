//! Takes one action through its requests to its outcome.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chatflume::wire::{Failure, Step, Wire};
use chatflume::{Action, RetrySettings, TurnId};
use futures::future::{self, Either};

use crate::Http;
use crate::driver::{MAX_SLEEP, Timer};
use crate::hub::Hub;
use crate::media::Access;

const TIMED_OUT: &str = "there was no answer in time";

/// What the calls of one turn need.
pub struct Caller {
    pub hub: Arc<Hub>,
    pub id: TurnId,
    pub wire: Wire,
    pub access: Access,
    pub retry: RetrySettings,
}

impl Caller {
    pub async fn perform(&self, action: Action, http: &impl Http, sleep: &Timer) {
        let (started, allowed) = (Instant::now(), self.time_for(&action));
        let mut step = self.wire.start(&action);
        loop {
            let left = allowed.saturating_sub(started.elapsed());
            step = match step {
                Step::Call(_, pending) if left.is_zero() => {
                    pending.fail(Failure::Unknown, TIMED_OUT)
                }
                Step::Call(request, pending) => {
                    match before(sleep(left), http.send(request.into_http(), left)).await {
                        Some(Ok(response)) => pending.respond(&response),
                        Some(Err(error)) => pending.fail(error.failure, error.reason),
                        None => pending.fail(Failure::Unknown, TIMED_OUT),
                    }
                }
                Step::Read(file) => {
                    let (access, source) = (self.access.clone(), String::from(file.path()));
                    let is_trusted = self.hub.is_trusted(self.id, &source);
                    let read = blocking::unblock(move || access.read(&source, is_trusted));
                    match before(sleep(left), read).await {
                        Some(Ok(bytes)) => file.supply(bytes),
                        Some(Err(error)) => file.refuse(error),
                        None => file.refuse(TIMED_OUT),
                    }
                }
                Step::Done { outcome, reason } => {
                    return self.hub.settle(self.id, &action, outcome, reason);
                }
            };
        }
    }

    /// A call is cut off when its turn stops waiting for it, lest it land after the next one.
    fn time_for(&self, action: &Action) -> Duration {
        let time = Duration::from_millis(self.retry.timeout_for(action));
        // The delivery also waits for the calls without an outcome, and they matter little.
        (if action.op().is_some() { time } else { time / 4 }).min(MAX_SLEEP)
    }
}

/// The output of `work`, unless `limit` is over first.
async fn before<T>(limit: impl Future, work: impl Future<Output = T>) -> Option<T> {
    match future::select(pin!(work), pin!(limit)).await {
        Either::Left((output, _)) => Some(output),
        Either::Right(_) => None,
    }
}
