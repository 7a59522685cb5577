//! What all the requests of one turn share.

use std::string::String;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec::Vec;

use super::account::Token;
use super::platform::{self, Platform};
use super::request::{is_segment, web_url};
use super::{Account, Address, WireError};
use crate::render::Renderer;
use crate::{Outcome, Settings};

pub(super) struct Session {
    pub platform: &'static dyn Platform,
    pub settings: Settings,
    pub renderer: Renderer,
    pub token: Token,
    /// Without a slash at its end.
    pub base_url: String,
    pub address: Address,
    memory: Mutex<Memory>,
}

/// What a platform needs to know of earlier actions.
#[derive(Default)]
pub(super) struct Memory {
    /// A typing notice may be showing.
    pub has_typed: bool,
    /// The bot's id, once the platform has told it.
    pub bot: Option<String>,
    /// The key of the latest attachment and the id of its upload, so that a retry has the same
    /// body.
    pub upload: Option<(String, String)>,
    pub stream: Option<Stream>,
    /// The thread that a reply has opened, where the rest of the turn belongs.
    pub thread: Option<String>,
    /// The messages that have pinged everyone, which an edit must not do again.
    pub pinged: Vec<String>,
    /// The server does not know rich messages.
    pub lacks_rich: bool,
}

/// The open stream. A turn has one at a time.
#[derive(Clone, Default)]
pub(super) struct Stream {
    pub reply_to: Option<String>,
    /// The Markdown that it is confirmed to hold, where calls carry only what is new.
    pub text: String,
}

impl Session {
    pub fn new(
        settings: &Settings,
        account: &Account,
        address: Address,
    ) -> Result<Self, WireError> {
        let name = || settings.profile.name.clone();
        let platform =
            platform::of(settings.profile.dialect).ok_or_else(|| WireError::Unsupported(name()))?;
        let base_url = account.base_url.as_deref().or(platform.public_url());
        let base_url = base_url.ok_or_else(|| WireError::NoBaseUrl(name()))?.trim_end_matches('/');
        if base_url.contains(['?', '#']) || web_url(base_url).is_none() {
            return Err(WireError::BadBaseUrl);
        }
        let token = &account.token.0;
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(WireError::BadToken);
        }
        for (field, id) in [("chat", Some(&address.chat)), ("thread", address.thread.as_ref())] {
            if id.is_some_and(|id| !is_segment(id)) {
                return Err(WireError::BadAddress(field));
            }
        }
        platform.check(token, &address)?;
        Ok(Self {
            platform,
            settings: settings.clone(),
            renderer: Renderer::for_settings(settings),
            token: account.token.clone(),
            base_url: base_url.into(),
            address,
            memory: Mutex::default(),
        })
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a reply means a thread: the turn's own, else the one under `reply_to`, else the one
    /// that an earlier reply opened.
    pub fn thread(&self, reply_to: Option<&str>) -> Option<String> {
        let named = self.address.thread.as_deref().or(reply_to);
        named.map(String::from).or_else(|| self.memory().thread.clone())
    }

    /// Follows the thread that a new message opened, or leaves one that it found gone.
    pub fn after_post(&self, reply_to: Option<String>, outcome: Outcome) -> Outcome {
        if !self.platform.replies_in_threads() || self.address.thread.is_some() {
            return outcome;
        }
        match (&outcome, reply_to) {
            (Outcome::Ok { .. }, Some(root)) => self.memory().thread = Some(root),
            // The turn has no target to drop, so it must just try again.
            (Outcome::Gone, None) if self.memory().thread.take().is_some() => {
                return Outcome::NotSent;
            }
            _ => {}
        }
        outcome
    }
}
