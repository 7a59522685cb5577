//! What both HTTP clients make of servers that misbehave.

use std::net::TcpListener;
use std::thread;

use chatflume::{Outcome, PreviewMode};
use chatflume_client::{Account, Client, MAX_RESPONSE_BYTES};

use crate::mock::server::{response, serve};
use crate::mock::{Mock, PATIENCE, TOKEN};
use crate::quick;

/// Tries one send to `url` with each client, and checks how it fails.
#[track_caller]
fn fails(url: &str, timeout_ms: u64, outcome: &Outcome) {
    let (mut settings, account) = (quick("telegram"), Account::new(TOKEN).base_url(url));
    (settings.typing, settings.preview.mode) = (false, PreviewMode::Off);
    (settings.retry.attempts, settings.retry.timeout_ms) = (1, timeout_ms);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _inside = runtime.enter();
    for new in [Client::tokio, Client::blocking] {
        let client = new(settings.clone(), account.clone()).unwrap();
        let delivery = client.start("42").unwrap().deliver_blocking(["Paris."]);
        assert_eq!(delivery.report.undelivered, "Paris.");
        assert_eq!(delivery.failures[0].outcome, *outcome, "{delivery:?}");
        assert!(!format!("{delivery:?}").contains("hush"), "{delivery:?}");
    }
}

const AMPLE_MS: u64 = PATIENCE.as_millis() as u64;

#[test]
fn a_refused_connection_or_a_failed_handshake_was_not_sent() {
    // The local end of a connection holds a port on which nothing listens.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let held = std::net::TcpStream::connect(address).unwrap();
    fails(&format!("http://{}", held.local_addr().unwrap()), AMPLE_MS, &Outcome::NotSent);

    thread::spawn(move || listener.incoming().for_each(drop));
    fails(&format!("https://{address}"), AMPLE_MS, &Outcome::NotSent);
}

#[test]
fn a_hang_up_or_silence_is_unknown() {
    fails(&serve(|_| None), AMPLE_MS, &Outcome::Unknown);
    let silent = serve(|_| {
        thread::sleep(PATIENCE);
        None
    });
    fails(&silent, 1000, &Outcome::Unknown);
}

#[test]
fn an_oversized_response_is_not_believed() {
    let body =
        r#"{"ok":true,"result":{"message_id":1}}"#.to_owned() + &" ".repeat(MAX_RESPONSE_BYTES);
    fails(&serve(move |_| Some(response(200, &body))), AMPLE_MS, &Outcome::Unknown);
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::new("telegram");
    for status in [302, 307] {
        let url = elsewhere.url.clone();
        let redirecting = serve(move |request| {
            let mut response = response(status, "");
            let location = format!("{url}{}", request.uri());
            response.headers_mut().insert("location", location.parse().unwrap());
            Some(response)
        });
        fails(&redirecting, AMPLE_MS, &Outcome::Unknown);
    }
    assert_eq!(elsewhere.with(|state| state.bodies.clone()), "");
}
