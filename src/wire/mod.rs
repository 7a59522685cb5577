//! Actions as HTTP requests, and replies as outcomes, for Telegram, Discord, Slack, Mattermost,
//! Matrix and Teams. [`model`] reads the other side, a model's stream. Neither does any I/O.
//!
//! A [`Wire`] serves one turn. It turns each action into a series of [`Step`]s, and this loop is
//! all that a driver needs to know about any platform:
//!
//! ```
//! use chatflume::wire::{Account, Address, Failure, Step, Wire, http};
//! use chatflume::{Action, Op, Outcome, Profile, Settings};
//!
//! # fn send(request: http::Request<Vec<u8>>) -> std::io::Result<http::Response<&'static str>> {
//! #     assert_eq!(request.uri(), "https://slack.com/api/chat.delete");
//! #     Ok(http::Response::new(r#"{"ok":false,"error":"message_not_found"}"#))
//! # }
//! let settings = Settings::new(Profile::slack());
//! let wire = Wire::new(&settings, &Account::new("xoxb-secret"), Address::new("C123"))?;
//!
//! let mut step = wire.start(&Action::Delete { op: Op(1), message: "17.01".into() });
//! let (outcome, reason) = loop {
//!     step = match step {
//!         Step::Call(request, pending) => match send(request.into_http()) {
//!             Ok(response) => pending.respond(&response),
//!             Err(error) => pending.fail(Failure::Unknown, error),
//!         },
//!         Step::Read(file) => match std::fs::read(file.path()) {
//!             Ok(bytes) => file.supply(bytes),
//!             Err(error) => file.refuse(error),
//!         },
//!         Step::Done { outcome, reason } => break (outcome, reason),
//!     };
//! };
//! assert_eq!(outcome, Outcome::Gone);
//! assert_eq!(reason.as_deref(), Some("HTTP 200: message_not_found"));
//! # Ok::<(), chatflume::wire::WireError>(())
//! ```
//!
//! # Non-goals
//!
//! - Fetching a URL. A platform that will not fetch it gets a link.
//! - Obtaining or renewing a token, and end-to-end encryption.

mod account;
mod exchange;
mod json;
mod media;
pub mod model;
mod platform;
mod reply;
mod request;
mod session;

use std::fmt;
use std::sync::Arc;

pub use http;

pub use self::account::{Account, Address, WireError};
pub use self::exchange::{Failure, LocalFile, Pending, Step};
pub use self::request::Request;
use self::session::Session;
use crate::{Action, Measure, Settings};

/// One turn's way to its chat.
///
/// It remembers a little from one action to the next, such as the text of an open stream, so each
/// turn needs its own. Its steps own what they need, and typing may overlap another action.
pub struct Wire(Arc<Session>);

impl Wire {
    /// A wire to `address`, on the platform whose dialect the profile of `settings` has.
    ///
    /// # Errors
    ///
    /// If there is no such platform here, or the account or the address cannot work on it.
    pub fn new(
        settings: &Settings,
        account: &Account,
        address: Address,
    ) -> Result<Self, WireError> {
        Session::new(settings, account, address).map(|session| Self(Arc::new(session)))
    }

    /// The size of a message as this wire renders it, for
    /// [`Context::measure`](crate::Context::measure).
    pub fn measure(&self) -> Arc<dyn Measure> {
        Arc::new(self.0.renderer.clone())
    }

    /// The first step of `action`.
    ///
    /// Give it every action. [`Action::Typing`] and [`Action::Done`] want no outcome, but the last
    /// one takes down a typing notice that would otherwise stay.
    pub fn start(&self, action: &Action) -> Step {
        exchange::start(self.0.clone(), action)
    }
}

impl fmt::Debug for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wire").field("address", &self.0.address).finish_non_exhaustive()
    }
}
