//! What can go wrong with a call, and when it does.

use std::collections::BTreeMap;
use std::vec::Vec;

use crate::Action;

/// Something that goes wrong with one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub enum Fault {
    /// The platform wants a pause.
    RateLimit {
        /// How long.
        ms: u64,
    },
    /// The connection fails before anything is sent.
    NotSent,
    /// The request is lost, and the driver cannot tell.
    LostRequest,
    /// The call is made and its answer lost, and the driver cannot tell.
    LostResponse,
    /// The call is made, and the driver never answers.
    Silence,
    /// The call is made, and its answer takes this long.
    Slow {
        /// How long.
        ms: u64,
    },
    /// The reader has just deleted the message, or the one that it replies to.
    Deleted,
    /// The stream has just expired.
    Expired,
    /// The text is refused for its length.
    TooLong,
    /// The text is refused for its markup.
    BadMarkup,
    /// The call is refused for good.
    Rejected,
    /// The bot has been removed from the chat.
    Fatal,
    /// The reader has pressed stop.
    Stopped,
}

impl Fault {
    /// One of each kind after which the chat is still there, and the reader still wants the answer.
    pub const SURVIVABLE: [Self; 11] = [
        Self::RateLimit { ms: 3000 },
        Self::NotSent,
        Self::LostRequest,
        Self::LostResponse,
        Self::Silence,
        Self::Slow { ms: 15_200 },
        Self::Deleted,
        Self::Expired,
        Self::TooLong,
        Self::BadMarkup,
        Self::Rejected,
    ];
}

/// Which calls fail. By default, none.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    plan: Plan,
    calls: usize,
}

#[derive(Clone, Debug, Default)]
enum Plan {
    #[default]
    None,
    At(BTreeMap<usize, Fault>),
    Random(fastrand::Rng, u8, Vec<Fault>),
    Rule(fn(&Action) -> Option<Fault>),
}

impl Faults {
    /// Faults for the calls with these numbers. The first call that wants an outcome is number
    /// zero.
    pub fn at(faults: impl IntoIterator<Item = (usize, Fault)>) -> Self {
        Self { plan: Plan::At(faults.into_iter().collect()), calls: 0 }
    }

    /// One of `kinds` for `percent` of the calls, as `seed` decides.
    pub fn random(seed: u64, percent: u8, kinds: &[Fault]) -> Self {
        Self { plan: Plan::Random(fastrand::Rng::with_seed(seed), percent, kinds.into()), calls: 0 }
    }

    /// Whatever `rule` says for each call.
    pub fn when(rule: fn(&Action) -> Option<Fault>) -> Self {
        Self { plan: Plan::Rule(rule), calls: 0 }
    }

    /// The fault of the next call, if it has one.
    pub fn next(&mut self, action: &Action) -> Option<Fault> {
        self.calls += 1;
        match &mut self.plan {
            Plan::None => None,
            Plan::At(faults) => faults.remove(&(self.calls - 1)),
            Plan::Random(random, percent, kinds) => {
                (random.u8(..100) < *percent).then(|| random.choice(kinds.iter().copied()))?
            }
            Plan::Rule(rule) => rule(action),
        }
    }
}
