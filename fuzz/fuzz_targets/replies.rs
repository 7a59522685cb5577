//! Any reply of a platform ends in an outcome that keeps the token to itself, and a model's stream
//! gives the same events however its bytes fall.
#![no_main]

use chatflume::wire::model::{Decoder, Format};
use chatflume::wire::{Account, Address, Step, Wire, http};
use chatflume::{Action, Event, Op, Outcome, Profile, Role, Settings};

const TOKEN: &str = "12:verysecrettoken";

#[rustfmt::skip]
const PARTS: &[&str] = &[
    "{", "}", "[", "]", ":", ",", "true", "false", "null", "1", "-1", "1e99", "\"a\"", "\"ok\"", "\"result\"", "\"message_id\"", "\"id\"",
    "\"ts\"", "\"event_id\"", "\"error\"", "\"errcode\"", "\"description\"", "\"retry_after\"", "\"parameters\"", "\"code\"", TOKEN,
    "data: ", "\n\n", "[DONE]", "\"type\"", "\"choices\"", "\"delta\"", "\"content\"", "\"text\"", "\"index\"", "\"finish_reason\"",
    "\"content_block_delta\"", "\"text_delta\"", "\"message_stop\"", "\"response.output_text.delta\"", "\"response.completed\"",
];

/// JSON's and SSE's own words, or any byte.
fn body(parts: &[u8]) -> Vec<u8> {
    parts
        .iter()
        .flat_map(|part| {
            PARTS
                .get(usize::from(*part) / 3)
                .map_or(vec![part.wrapping_mul(2)], |word| word.as_bytes().into())
        })
        .collect()
}

#[derive(Debug, arbitrary::Arbitrary)]
enum Input<'a> {
    Platform { channel: u8, deletes: bool, status: u16, retry_after: &'a str, parts: &'a [u8] },
    Model { format: u8, width: u8, parts: &'a [u8] },
}

libfuzzer_sys::fuzz_target!(|input: Input<'_>| match input {
    Input::Platform { channel, deletes, status, retry_after, parts } => {
        let settings =
            Settings::new(Profile::named(Profile::NAMES[usize::from(channel) % 6]).unwrap());
        let wire = Wire::new(
            &settings,
            &Account::new(TOKEN).base_url("https://example.com"),
            Address::new("1"),
        )
        .unwrap();
        let (op, status, body) = (Op(1), 100 + status % 500, body(parts));
        let send = Action::Send {
            op,
            key: "k".into(),
            role: Role::Final,
            text: "Hi".into(),
            reply_to: None,
            silent: false,
            plain: false,
        };
        let Ok(response) =
            http::Response::builder().status(status).header("retry-after", retry_after).body(body)
        else {
            return;
        };
        let mut step =
            wire.start(&if deletes { Action::Delete { op, message: "1".into() } } else { send });
        for _ in 0..4 {
            step = match step {
                Step::Call(_, pending) => pending.respond(&response),
                step => step,
            };
        }
        let Step::Done { outcome, reason } = step else { panic!("the exchange does not end") };
        assert!(!reason.unwrap_or_default().contains(TOKEN));
        assert!(
            deletes
                || !matches!(outcome, Outcome::Ok { .. })
                || status < 300 && outcome != Outcome::Ok { message: None }
        );
    }
    Input::Model { format, width, parts } => {
        let format = [Format::OpenAiChat, Format::OpenAiResponses, Format::Anthropic]
            [usize::from(format % 3)];
        let decode = |width| {
            let mut decoder = Decoder::new(format);
            let events: Vec<Event> = body(parts)
                .chunks(width)
                .flat_map(|bytes| Vec::from_iter(decoder.bytes(bytes)))
                .collect();
            (events, decoder.end())
        };
        assert_eq!(decode(usize::from(width) + 1), decode(usize::MAX));
    }
});
