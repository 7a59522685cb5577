//! What the client needs of an HTTP client.

#[cfg(feature = "tokio")]
mod reqwest;
#[cfg(feature = "blocking")]
mod ureq;

use std::error::Error;
use std::time::Duration;
use std::{fmt, iter};

use chatflume::wire::{Failure, http};

#[cfg(feature = "tokio")]
pub use self::reqwest::Reqwest;
#[cfg(feature = "blocking")]
pub use self::ureq::Ureq;

/// The most of a response's body that is read. A platform answers with one message at most.
pub const MAX_RESPONSE_BYTES: usize = 1 << 20;

/// Shorter than a call's default time-out, so that a host that cannot be reached leaves no doubt.
#[cfg(any(feature = "tokio", feature = "blocking"))]
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A proxy's loopback is not ours, and such a request seldom has TLS to hide its token.
#[cfg(any(feature = "tokio", feature = "blocking"))]
fn skips_proxy(url: &http::Uri) -> bool {
    let host = url.host().unwrap_or("").trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost")
        || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// A request to a platform. Do not log it: on Telegram its URL holds the token.
pub type Request = http::Request<Vec<u8>>;
/// A platform's response, whatever its status.
pub type Response = http::Response<Vec<u8>>;

/// An HTTP client. It must not follow redirects or retry, and should stop at
/// [`MAX_RESPONSE_BYTES`].
///
/// ```
/// use std::time::Duration;
///
/// use chatflume_client::{Http, HttpError, Request, Response};
///
/// struct Logged<H>(H);
///
/// impl<H: Http> Http for Logged<H> {
///     async fn send(&self, request: Request, timeout: Duration) -> Result<Response, HttpError> {
///         self.0.send(request, timeout).await.inspect(|response| eprintln!("{}", response.status()))
///     }
/// }
/// ```
pub trait Http: Send + Sync + 'static {
    /// Sends `request`. The future is dropped after `timeout`; whatever would outlive it must stop
    /// by then too.
    fn send(
        &self,
        request: Request,
        timeout: Duration,
    ) -> impl Future<Output = Result<Response, HttpError>> + Send;
}

/// A request got no whole response. `Debug` leaves out the words, which may hold the token.
pub struct HttpError {
    pub(crate) failure: Failure,
    pub(crate) reason: String,
}

impl HttpError {
    /// `error` and its sources become the reason, less the token. In doubt, say
    /// [`Failure::Unknown`].
    pub fn new(failure: Failure, error: &dyn Error) -> Self {
        let causes = iter::successors(Some(error), |&error| error.source());
        Self { failure, reason: causes.map(ToString::to_string).collect::<Vec<_>>().join(": ") }
    }
}

impl fmt::Debug for HttpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpError").field("failure", &self.failure).finish_non_exhaustive()
    }
}
