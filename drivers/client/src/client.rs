//! One bot, and the ways to set it running.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use chatflume::wire::{Account, Wire, WireError};
use chatflume::{Settings, StartError};
use futures::{FutureExt, Stream};

use crate::{Delivery, Http, Item, Reply, Target, driver, hub::Hub};

/// Why a client or a reply could not begin. What goes wrong after that is in the [`Delivery`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The account or the address cannot work on the platform.
    #[error(transparent)]
    Wire(#[from] WireError),
    /// A setting cannot work, or too many replies are open.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The system has no runtime, thread or root certificates to give.
    #[error("the client cannot be set up")]
    Setup(#[source] io::Error),
    /// The client's driver has been dropped, as when its runtime shuts down.
    #[error("the client's driver has stopped; make a new client on a running executor")]
    Stopped,
}

/// One bot on one platform. Make one, and clone it: its replies share the platform's rate limits,
/// and those to one chat arrive in the order in which they began.
///
/// ```no_run
/// use chatflume_client::{Account, Client, Profile, Settings};
///
/// let bot = Client::blocking(Settings::new(Profile::discord()), Account::new("token"))?;
/// let delivery = bot.start("81384788765712384")?.deliver_blocking(["Hello, ", "world."]);
/// # Ok::<(), chatflume_client::Error>(())
/// ```
#[derive(Clone)]
pub struct Client {
    hub: Arc<Hub>,
    bot: Arc<(Settings, Account)>,
}

impl Client {
    /// A client for any executor, and its driver: the future that makes all of its calls.
    ///
    /// Spawn the driver. It ends once the client is dropped and its last reply is over. If it is
    /// dropped before that, each open reply ends at once and reports what it could not deliver.
    ///
    /// ```
    /// use chatflume_client::{Account, Client, Profile, Settings, Ureq};
    ///
    /// let (settings, account) = (Settings::new(Profile::slack()), Account::new("xoxb-token"));
    /// let (bot, driver) = Client::new(settings, account, Ureq::new(), smol::Timer::after);
    /// smol::spawn(driver).detach();
    /// ```
    pub fn new<S: Future + Send + 'static>(
        settings: Settings,
        account: Account,
        http: impl Http,
        sleep: impl Fn(Duration) -> S + Send + Sync + 'static,
    ) -> (Self, impl Future<Output = ()> + Send + 'static) {
        let (hub, driver) = driver::new(http, Box::new(move |time| sleep(time).map(drop).boxed()));
        (Self { hub, bot: Arc::new((settings, account)) }, driver)
    }

    /// A client that runs on the current tokio runtime, which needs its I/O and time drivers.
    ///
    /// # Errors
    ///
    /// Outside a runtime, or as [`Reqwest::new`](crate::Reqwest::new).
    #[cfg(feature = "tokio")]
    pub fn tokio(settings: Settings, account: Account) -> Result<Self, Error> {
        let runtime = tokio::runtime::Handle::try_current();
        let runtime = runtime.map_err(|error| Error::Setup(io::Error::other(error)))?;
        let (client, driver) =
            Self::new(settings, account, crate::Reqwest::new()?, tokio::time::sleep);
        runtime.spawn(driver);
        Ok(client)
    }

    /// A client that runs on a thread of its own.
    ///
    /// # Errors
    ///
    /// If the thread cannot be started.
    #[cfg(feature = "blocking")]
    pub fn blocking(settings: Settings, account: Account) -> Result<Self, Error> {
        let (client, driver) =
            Self::new(settings, account, crate::Ureq::new(), futures_timer::Delay::new);
        let thread = std::thread::Builder::new().name("chatflume".into());
        thread.spawn(|| futures::executor::block_on(driver)).map_err(Error::Setup)?;
        Ok(client)
    }

    /// Delivers `stream` as one reply: [`start`](Self::start), and then [`Reply::deliver`].
    ///
    /// # Errors
    ///
    /// As [`start`](Self::start).
    pub async fn deliver(
        &self,
        to: impl Into<Target>,
        stream: impl Stream<Item: Into<Item>>,
    ) -> Result<Delivery, Error> {
        Ok(self.start(to)?.deliver(stream).await)
    }

    /// Begins a reply. Later ones to the same chat wait until it is over.
    ///
    /// # Errors
    ///
    /// If the settings, the account or the address cannot work, or the driver has stopped.
    pub fn start(&self, to: impl Into<Target>) -> Result<Reply, Error> {
        let (mut target, (settings, account)) = (to.into(), &*self.bot);
        let own_settings = target.settings.take();
        let settings = own_settings.as_ref().unwrap_or(settings);
        let wire = Wire::new(settings, account, target.address.clone())?;
        // The system's entropy keys this hasher, so two processes do not share idempotency keys.
        target.context.seed = RandomState::new().hash_one(());
        target.context.measure = Some(wire.measure());
        target.context.thread |= target.address.thread.is_some();
        let (id, delivery) = self.hub.start(settings, target, wire)?;
        Ok(Reply::new(self.hub.clone(), id, delivery))
    }

    /// Gives `sink` each line of a trace that `chatflume run` replays to the same actions.
    ///
    /// Call it before the first reply. The trace holds every event, hidden reasoning and tool
    /// commands included, but never the token. All replies wait while `sink` runs, so it must be
    /// quick, and must not use the client.
    ///
    /// ```
    /// # use chatflume_client::{Account, Client, Profile, Settings};
    /// # let bot = Client::blocking(Settings::new(Profile::slack()), Account::new("token"))?;
    /// bot.record(|line| eprintln!("{line}"));
    /// # Ok::<(), chatflume_client::Error>(())
    /// ```
    pub fn record(&self, sink: impl FnMut(&str) + Send + 'static) {
        self.hub.record(Box::new(sink));
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("profile", &self.bot.0.profile.name).finish_non_exhaustive()
    }
}
