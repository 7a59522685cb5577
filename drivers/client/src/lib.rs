//! Delivers a streamed LLM reply to Telegram, Discord, Slack, Mattermost, Matrix or Teams in one
//! call.
//!
//! ```no_run
//! use chatflume_client::{Account, Client, Profile, Settings};
//!
//! # async fn example() -> Result<(), chatflume_client::Error> {
//! let bot = Client::tokio(Settings::new(Profile::telegram()), Account::new("123:token"))?;
//! let model = futures::stream::iter(["Paris is the capital ", "of France."]);
//! let delivery = bot.deliver("42", model).await?;
//! assert!(delivery.report.delivered, "{:?}", delivery.failures);
//! # Ok(()) }
//! ```
//!
//! [`chatflume`] decides what is sent and when. This crate adds the clock, the sockets and the
//! files.
//!
//! | Constructor | Feature | Runs on |
//! |---|---|---|
//! | [`Client::tokio`] | `tokio` (default) | a task, with reqwest |
//! | [`Client::blocking`] | `blocking` | a thread, with ureq |
//! | [`Client::new`] | | any executor, with your [`Http`] and your timer |

// Reply ── events ──▶ hub (the dispatcher, under a lock) ── actions ──▶ driver ─▶ call ─▶ Http,
// media
//       ◀─ delivery ─                                    ◀─ outcomes ─

mod call;
mod client;
mod delivery;
mod driver;
mod http;
mod hub;
mod item;
mod media;
mod reply;
mod target;
mod trace;

pub use chatflume::wire::model::{Ending, Format};
pub use chatflume::wire::{Account, Address};
pub use chatflume::{self, Event, Profile, Settings};

pub use self::client::{Client, Error};
pub use self::delivery::{Delivery, FailedCall};
#[cfg(feature = "tokio")]
pub use self::http::Reqwest;
#[cfg(feature = "blocking")]
pub use self::http::Ureq;
pub use self::http::{Http, HttpError, MAX_RESPONSE_BYTES, Request, Response};
pub use self::item::{Item, decode};
pub use self::reply::Reply;
pub use self::target::Target;
