//! Where one reply goes.

use chatflume::wire::Address;
use chatflume::{Context, Settings};

/// Where a reply goes, and what it answers. A chat's id or an [`Address`] converts into one.
///
/// ```
/// use chatflume_client::Target;
///
/// let mut to = Target::from("-1001234");
/// to.context.group = true;
/// to.context.media_roots.push("/srv/charts".into());
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Target {
    /// The chat, and the thread in it.
    pub address: Address,
    /// The client sets its `seed` and `measure`, and its `thread` if the address has one.
    pub context: Context,
    /// Replaces the client's settings for this reply.
    pub settings: Option<Settings>,
    /// The largest local file that is read, whoever named it: 50 MB by default.
    pub max_media_bytes: u64,
}

impl From<Address> for Target {
    fn from(address: Address) -> Self {
        Self { address, context: Context::new(0), settings: None, max_media_bytes: 50_000_000 }
    }
}

impl From<&str> for Target {
    fn from(chat: &str) -> Self {
        Address::new(chat).into()
    }
}

impl From<String> for Target {
    fn from(chat: String) -> Self {
        Address::new(chat).into()
    }
}
