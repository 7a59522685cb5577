//! HTTP on a pool of threads.

use std::io::ErrorKind;
use std::time::Duration;

use chatflume::wire::Failure;
use chatflume::wire::http::header::CONTENT_LENGTH;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Error, SendBody, Timeout};

use super::{CONNECT_TIMEOUT, Http, HttpError, MAX_RESPONSE_BYTES, Request, Response, skips_proxy};

/// ureq with rustls, the system's root certificates and the proxy that the environment names.
///
/// Each call takes a thread from a pool, so it works under any executor.
/// [`Client::new`](crate::Client::new) has an example.
#[derive(Clone, Debug)]
pub struct Ureq(Agent);

impl Ureq {
    /// A pool with no connections yet.
    pub fn new() -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        Self(config.build().into())
    }

    fn call(&self, request: Request, timeout: Duration) -> Result<Response, HttpError> {
        let (mut head, body) = request.into_parts();
        let mut unsent = body.as_slice();
        let response = if body.is_empty() && head.method != "POST" {
            self.run(ureq::http::Request::from_parts(head, ()), timeout)
        } else {
            head.headers.insert(CONTENT_LENGTH, body.len().into());
            let body = SendBody::from_reader(&mut unsent);
            self.run(ureq::http::Request::from_parts(head, body), timeout)
        };
        response.map_err(|error| {
            // A failed look-up or handshake is an I/O error like any other, but leaves the body
            // unread.
            let is_unread = !body.is_empty() && unsent.len() == body.len();
            let never_left = is_unread || is_about_connecting(&error);
            HttpError::new(if never_left { Failure::NotSent } else { Failure::Unknown }, &error)
        })
    }

    fn run(
        &self,
        request: ureq::http::Request<impl AsSendBody>,
        timeout: Duration,
    ) -> Result<Response, Error> {
        let proxy = self.0.config().proxy().filter(|_| !skips_proxy(request.uri())).cloned();
        let request =
            self.0.configure_request(request).proxy(proxy).timeout_global(Some(timeout)).build();
        let (head, body) = self.0.run(request)?.into_parts();
        let body = body.into_with_config().limit(MAX_RESPONSE_BYTES as u64).read_to_vec()?;
        Ok(Response::from_parts(head, body))
    }
}

impl Default for Ureq {
    fn default() -> Self {
        Self::new()
    }
}

impl Http for Ureq {
    async fn send(&self, request: Request, timeout: Duration) -> Result<Response, HttpError> {
        let this = self.clone();
        blocking::unblock(move || this.call(request, timeout)).await
    }
}

fn is_about_connecting(error: &Error) -> bool {
    match error {
        Error::Io(error) => error.kind() == ErrorKind::ConnectionRefused,
        Error::Timeout(timeout) => matches!(timeout, Timeout::Resolve | Timeout::Connect),
        error => matches!(error, Error::HostNotFound | Error::ConnectionFailed),
    }
}
