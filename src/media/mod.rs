//! Lets each attachment through once, and only if whoever named it may do so.

mod path;
mod url;

use alloc::collections::{BTreeSet, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;

use crate::{Machine, Time};

/// An attachment, by URL or local path, and who named it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum MediaEvent<'a> {
    /// The host named it, so it is trusted.
    FromHost(&'a str),
    /// The model's text named it. That text can be steered into naming any file.
    FromModel(&'a str),
}

/// What to do about an attachment that has not gone out before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MediaAction {
    /// Send this. A model's local path has been resolved against the roots.
    Send(String),
    /// The model may not name this.
    Refuse(String),
}

/// Remembers the attachments of one reply, so that none goes out twice.
///
/// The model may name a public `https` URL, or a local path under one of the roots. A relative path
/// is taken from the first root. The check reads names alone: a driver that opens the file must
/// resolve links, and one that fetches the URL must check where the name leads.
///
/// ```
/// use chatflume::{Machine, MediaAction, MediaDedup, MediaEvent, Time};
///
/// let mut media = MediaDedup::new(["/srv/out"]);
/// for source in ["chart.png", "file:///srv/out/chart.png", "/etc/passwd"] {
///     media.handle(Time::ZERO, MediaEvent::FromModel(source));
/// }
/// assert_eq!(media.poll(Time::ZERO), Some(MediaAction::Send("/srv/out/chart.png".into())));
/// assert_eq!(media.poll(Time::ZERO), Some(MediaAction::Refuse("/etc/passwd".into())));
/// assert_eq!(media.poll(Time::ZERO), None);
/// ```
#[derive(Clone, Debug, Default)]
pub struct MediaDedup {
    roots: Vec<String>,
    sent: BTreeSet<String>,
    refused: BTreeSet<String>,
    ready: VecDeque<MediaAction>,
}

/// The longest URL or path that the model may name, in bytes.
pub(crate) const MAX_SOURCE: usize = 4096;

/// Past this many attachments in a reply, the model may name no more. As many refusals are told.
const MAX_SENT: usize = 1000;

impl MediaDedup {
    /// Lets the model name local files under `roots`. With none, it can name no local file.
    pub fn new(roots: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let roots = roots.into_iter().filter(|root| !root.as_ref().trim().is_empty());
        Self {
            roots: roots.map(|root| path::normalize(root.as_ref())).collect(),
            ..Self::default()
        }
    }

    fn decide(&mut self, source: &str, is_trusted: bool) -> Option<MediaAction> {
        let local = path::local(source).map(|path| path::resolve(&path, self.roots.first()));
        let identity = local.as_deref().unwrap_or(source);
        if source.is_empty() || self.sent.contains(identity) {
            return None;
        }
        let is_allowed = match &local {
            Some(path) => self.roots.iter().any(|root| path::is_under(path, root)),
            None => url::is_public_https(source),
        };
        if is_trusted || is_allowed && source.len() <= MAX_SOURCE && self.sent.len() < MAX_SENT {
            self.sent.insert(identity.into());
            return Some(MediaAction::Send(if is_trusted { source } else { identity }.into()));
        }
        (self.refused.len() < MAX_SENT && self.refused.insert(identity.into()))
            .then(|| MediaAction::Refuse(source.into()))
    }
}

impl Machine for MediaDedup {
    type Event<'a> = MediaEvent<'a>;
    type Action = MediaAction;

    fn handle(&mut self, _: Time, event: MediaEvent<'_>) {
        let (MediaEvent::FromHost(source) | MediaEvent::FromModel(source)) = event;
        let action = self.decide(source.trim(), matches!(event, MediaEvent::FromHost(_)));
        self.ready.extend(action);
    }

    fn poll(&mut self, _: Time) -> Option<MediaAction> {
        self.ready.pop_front()
    }

    fn deadline(&self) -> Option<Time> {
        self.ready.front().map(|_| Time::ZERO)
    }
}

/// The extension of the file that `source` names, without a query or a fragment.
pub(crate) fn extension(source: &str) -> Option<&str> {
    let (stem, extension) = source.split(['?', '#']).next()?.rsplit_once('.')?;
    let is_word = (1..=10).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_word && !stem.is_empty() && !extension.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some(extension)
}

pub(crate) fn is_audio(source: &str) -> bool {
    const AUDIO: [&str; 10] =
        ["aac", "amr", "caf", "flac", "m4a", "mp3", "oga", "ogg", "opus", "wav"];
    extension(source)
        .is_some_and(|extension| AUDIO.iter().any(|audio| audio.eq_ignore_ascii_case(extension)))
}

/// Whether `source` can only be a URL or a path, whatever its extension.
pub(crate) fn is_anchored(source: &str) -> bool {
    let is_data = source.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
    is_data
        || source.contains("://")
        || source.starts_with("./")
        || source.starts_with("../")
        || path::is_absolute(source)
}
