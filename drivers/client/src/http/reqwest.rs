//! HTTP for tokio.

use std::io;
use std::time::Duration;

use chatflume::wire::{Failure, http};
use http_body_util::{BodyExt, Limited};

use super::{CONNECT_TIMEOUT, Http, HttpError, MAX_RESPONSE_BYTES, Request, Response, skips_proxy};
use crate::Error;

/// reqwest with rustls, the system's root certificates and the proxy that the environment names.
///
/// ```
/// # use chatflume_client::{Account, Client, Profile, Reqwest, Settings};
/// # let (settings, account) = (Settings::new(Profile::slack()), Account::new("token"));
/// let (bot, driver) = Client::new(settings, account, Reqwest::new()?, tokio::time::sleep);
/// # Ok::<(), chatflume_client::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reqwest {
    usual: reqwest::Client,
    direct: reqwest::Client,
}

impl Reqwest {
    /// A pool with no connections yet.
    ///
    /// # Errors
    ///
    /// If the system has no root certificates.
    pub fn new() -> Result<Self, Error> {
        let build = |builder: reqwest::ClientBuilder| {
            let builder = builder
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never())
                .connect_timeout(CONNECT_TIMEOUT);
            builder.build().map_err(|error| Error::Setup(io::Error::other(error)))
        };
        let builder = reqwest::Client::builder;
        Ok(Self { usual: build(builder())?, direct: build(builder().no_proxy())? })
    }
}

impl Http for Reqwest {
    /// Dropping the future closes its connection, so it needs no time-out of its own.
    async fn send(&self, request: Request, _: Duration) -> Result<Response, HttpError> {
        let client = if skips_proxy(request.uri()) { &self.direct } else { &self.usual };
        let response = client.execute(request.try_into().map_err(failed)?).await.map_err(failed)?;
        let (head, body) = http::Response::from(response).into_parts();
        let body = Limited::new(body, MAX_RESPONSE_BYTES).collect().await;
        let body = body.map_err(|error| HttpError::new(Failure::Unknown, &*error))?;
        Ok(Response::from_parts(head, body.to_bytes().into()))
    }
}

/// The URL stays out of the reason: one that a platform has handed out is itself a secret.
fn failed(error: reqwest::Error) -> HttpError {
    let never_left = error.is_connect() || error.is_builder();
    let failure = if never_left { Failure::NotSent } else { Failure::Unknown };
    HttpError::new(failure, &error.without_url())
}
