//! Delivers a streamed LLM reply to a chat platform, without doing any I/O.
//!
//! A [`Turn`] takes the model's [`Event`]s and gives the [`Action`]s that put its answer in the
//! chat: whole, once, in messages that fit and still read as Markdown, whatever the platform does
//! to the calls. You make the calls and tell it the time, so it runs under any executor, or none.
//!
//! ```
//! use chatflume::{Action, Context, Event, Finish, Machine, Outcome, Profile, Settings, Time, Turn};
//!
//! let mut settings = Settings::new(Profile::discord());
//! settings.blocks.enabled = true;
//! let mut turn = Turn::new(&settings, Context::new(42))?;
//!
//! let now = Time(0);
//! turn.handle(now, Event::TextDelta { text: "Paris is the capital " });
//! turn.handle(now, Event::TextDelta { text: "of France." });
//! turn.handle(now, Event::Finish(Finish::default()));
//!
//! while let Some(action) = turn.poll(now) {
//!     match action {
//!         Action::Send { op, text, .. } => {
//!             assert_eq!(text, "Paris is the capital of France."); // Post it.
//!             turn.handle(now, Event::Outcome { op, result: Outcome::Ok { message: Some("m1") } });
//!         }
//!         Action::Done { report } => assert!(report.delivered),
//!         _ => {}
//!     }
//! }
//! # Ok::<(), chatflume::SettingsError>(())
//! ```
//!
//! # The parts
//!
//! Each is a [`Machine`], and can be used alone.
//!
//! | Machine | Does |
//! |---|---|
//! | [`Splitter`], and [`split`] | cuts Markdown into full messages, and repairs each cut |
//! | [`Chunker`] | cuts it into blocks as soon as they are long enough |
//! | [`Coalescer`] | merges small blocks |
//! | [`DelayScheduler`] | pauses between blocks |
//! | [`Preview`] | builds the frames of a live draft |
//! | [`MediaDedup`] | lets each attachment through once |
//! | [`Turn`] | all of these for one reply, with order, retries and rate limits |
//! | [`Dispatcher`] | many turns, within the budgets that they share |
//!
//! # Features
//!
//! The crate is `no_std` and needs `alloc`. No feature does I/O or moves a cut.
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | wider vector instructions, chosen at run time |
//! | `serde` | events, actions and settings in the shapes of the line protocol |
//! | `arbitrary` | events and settings for fuzzers |
//! | `openclaw` | settings from an `openclaw.json`, with where each came from |
//! | `protocol` | the line protocol, as a function from one line of JSON to another |
//! | `render` | Markdown in each platform's own form, and its size there |
//! | `sim` | a simulated chat, and the checker of the guarantees |
//! | `wire` | actions as HTTP requests, replies as outcomes, and model streams as events |
//!
//! # Non-goals
//!
//! - Sockets, files, clocks, threads and logs.
//! - Receiving messages, or calling a model.
//! - Surviving a restart of the process. A turn lives in memory.
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod action;
mod chunker;
mod coalescer;
mod delay;
mod directives;
mod dispatcher;
mod error;
mod event;
mod machine;
mod markdown;
mod measure;
mod media;
#[cfg(feature = "openclaw")]
pub mod openclaw;
mod outbox;
mod preview;
mod profile;
#[cfg(feature = "protocol")]
pub mod protocol;
#[cfg(feature = "render")]
pub mod render;
mod settings;
#[cfg(feature = "sim")]
pub mod sim;
mod splitter;
mod turn;
#[cfg(feature = "wire")]
pub mod wire;

pub use action::{Action, Op, Report, Role, StreamText};
pub use chunker::Chunker;
pub use coalescer::{Coalescer, CoalescerEvent};
pub use delay::{DelayEvent, DelayScheduler};
pub use dispatcher::{Destination, Dispatcher, MAX_OPEN_TURNS, StartError, TurnId};
pub use error::SettingsError;
pub use event::{Event, Finish, NoticeKind, Outcome, Tool, ToolState};
pub use machine::{Machine, Time};
pub use measure::{Measure, Unit};
pub use media::{MediaAction, MediaDedup, MediaEvent};
pub use preview::{Frame, Preview, PreviewEvent};
pub use profile::{Budgets, Dialect, PreviewProfile, Profile, Rate, StreamProfile, Tables};
pub use settings::{
    BlockBreak, BlockSettings, ChunkSettings, CoalesceSettings, CommandText, Context,
    DelaySettings, Layer, PreviewMode, PreviewSettings, ReplyToMode, RetrySettings, Settings,
    SettingsBuilder,
};
pub use splitter::{Block, BreakPreference, ChunkMode, SplitOptions, Splitter, TextEvent, split};
pub use turn::{MAX_MESSAGES, MAX_REPLY_BYTES, Turn};

/// Runs the examples of the manual.
#[cfg(all(doctest, feature = "sim"))]
#[doc = include_str!("../docs/using.md")]
struct Manual;
