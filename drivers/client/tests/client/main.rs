//! The client against platforms on loopback.

mod cancelling;
mod http;
mod media;
#[path = "../mock/mod.rs"]
mod mock;
mod replies;
mod sharing;

use chatflume::{Budgets, PreviewMode};
use chatflume_client::{Client, Delivery, Profile, Reply, Settings};

use self::mock::Mock;

/// A platform's settings with previews on, and with its pauses cut short.
fn quick(platform: &str) -> Settings {
    let mut settings = Settings::new(Profile::named(platform).unwrap());
    settings.profile.budgets = Budgets::default();
    settings.profile.preview.as_mut().unwrap().interval_ms = 10;
    settings.preview.mode = PreviewMode::Partial;
    settings.retry.min_delay_ms = 5;
    settings
}

fn bot(platform: &'static str) -> (Mock, Client) {
    let mock = Mock::new(platform);
    let client = Client::blocking(quick(platform), mock.account()).unwrap();
    (mock, client)
}

fn finish(reply: Reply) -> Delivery {
    smol::block_on(reply.finish())
}

/// Long enough for a preview to show it.
const OPENING: &str = "This is how the answer begins, in plain words. ";
