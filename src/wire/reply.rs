//! What is the same in every platform's replies, and in those of whatever stands in front of it.

use std::format;
use std::string::String;

use http::header::CONTENT_LENGTH;
use http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::json::text;
use crate::Outcome;

/// What an action does, as far as that changes the meaning of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Send,
    Media,
    Edit,
    Delete,
    Stream,
    Typing,
}

/// A failure, with words for it that may still hold the token.
pub(super) struct Fault {
    pub outcome: Outcome,
    pub reason: String,
}

impl Fault {
    pub fn rejected(reason: impl Into<String>) -> Self {
        Self { outcome: Outcome::Rejected, reason: reason.into() }
    }
}

pub(super) struct Reply<'a> {
    pub purpose: Purpose,
    pub status: StatusCode,
    pub headers: &'a HeaderMap,
    pub body: &'a [u8],
    /// `null` if the body is not JSON.
    pub json: Value,
}

impl Reply<'_> {
    /// Whether the body is empty, and was not cut short to be so.
    pub fn is_blank(&self) -> bool {
        self.body.is_empty() && self.headers.get(CONTENT_LENGTH).is_none_or(|len| len == "0")
    }

    /// The id that a success must carry.
    pub fn id(&self, id: &Value) -> Result<String, Fault> {
        Some(text(id))
            .filter(|id| !id.is_empty())
            .map(String::from)
            .ok_or_else(|| self.unreadable())
    }

    pub fn fault(&self, outcome: Outcome, words: &str) -> Fault {
        Fault { outcome, reason: format!("HTTP {}: {}", self.status.as_u16(), words.trim()) }
    }

    /// A reply that is not the platform's own says nothing about the message or the chat.
    pub fn unreadable(&self) -> Fault {
        let outcome = match self.by_status() {
            Outcome::Rejected | Outcome::Fatal => Outcome::NotSent,
            outcome => outcome,
        };
        self.fault(outcome, "the reply is not one of the platform's own")
    }

    /// What an error of the platform means when its code is not known.
    pub fn by_status(&self) -> Outcome {
        match self.status.as_u16() {
            401 => Outcome::Fatal,
            403 => self.forbidden(),
            408 => Outcome::NotSent,
            413 => Outcome::TooLong,
            429 => self.rate_limited(None),
            400..500 => Outcome::Rejected,
            _ => Outcome::Unknown,
        }
    }

    /// A bot that may not upload, edit or delete can often still post.
    pub fn forbidden(&self) -> Outcome {
        if self.purpose == Purpose::Send { Outcome::Fatal } else { Outcome::Rejected }
    }

    /// A pause of `seconds`, which a body states more exactly than `Retry-After` does.
    pub fn rate_limited(&self, seconds: Option<f64>) -> Outcome {
        let seconds = [seconds, self.seconds("retry-after")]
            .into_iter()
            .flatten()
            .find(|seconds| (0.0..f64::INFINITY).contains(seconds));
        // Rounding to microseconds first keeps a float's last digit from adding a millisecond.
        let millis = |seconds: f64| ((seconds * 1e6).round() as u64).div_ceil(1000);
        Outcome::RateLimited { retry_after_ms: seconds.map(millis) }
    }

    pub fn seconds(&self, header: &str) -> Option<f64> {
        // `str::parse` would link a second parser of floats.
        serde_json::from_slice(self.headers.get(header)?.as_bytes()).ok()
    }
}
