//! Whole replies, on each platform and each executor.

use std::fs;
use std::time::Duration;

use chatflume::sim::Fault;
use chatflume::{Action, Outcome};
use chatflume_client::{Account, Client, Ending, Format, Target, Ureq, decode};
use futures::{StreamExt, stream};

use crate::mock::{FILE, Mock, PLATFORMS};
use crate::{OPENING, bot, finish, quick};

fn paragraphs() -> Vec<String> {
    (0..40).map(|n| format!("{}größe {n}.\n\n", "word ".repeat(30))).collect()
}

#[test]
fn each_platform_shows_a_preview_and_then_the_whole_reply_and_its_file() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("chart.png"), "PNGBYTES!").unwrap();
    let chats = PLATFORMS.map(|platform| (platform, None));
    for (platform, thread) in chats.into_iter().chain([("slack", Some("17.01".into()))]) {
        let ((mock, client), mut to) = (bot(platform), Target::from("42"));
        let is_native = platform == "msteams" || thread.is_some();
        to.address.thread = thread;
        to.context.media_roots.push(root.path().display().to_string());
        mock.fail(&[Some(Fault::RateLimit { ms: 0 })]);

        let reply = client.start(to).unwrap();
        reply.push(OPENING);
        mock.until_shown("answer begins");
        let rest = paragraphs().into_iter().chain(["MEDIA: chart.png".into()]);
        let delivery = reply.deliver_blocking(rest);

        assert!(delivery.report.delivered, "{platform}: {delivery:?}");
        assert!(matches!(delivery.failures[0].outcome, Outcome::RateLimited { .. }), "{platform}");
        let (shown, meant) =
            (mock.texts().join(" "), [OPENING, &paragraphs().concat(), FILE].concat());
        assert!(shown.split_whitespace().eq(meant.split_whitespace()), "{platform}: {shown}");
        mock.with(|state| {
            assert_eq!(matches!(state.calls[0], Action::StreamStart { .. }), is_native);
            assert!(state.chat.messages().iter().all(|message| message.stream.is_none()));
            let bytes = if platform == "msteams" { "UE5HQllURVMh" } else { "PNGBYTES!" };
            assert_eq!(state.bodies.matches(bytes).count(), 1, "{platform}");
        });
    }
}

#[test]
fn a_lost_response_repeats_nothing_where_there_is_a_key_and_is_reported_elsewhere() {
    for platform in PLATFORMS {
        let (mock, client) = bot(platform);
        mock.fail(&[Some(Fault::LostResponse)]);
        let reply = client.start("42").unwrap();
        reply.push(chatflume::Event::Finish(chatflume::Finish {
            text: Some("Paris.".into()),
            ..Default::default()
        }));
        let delivery = finish(reply);
        let repeats = u32::from(quick(platform).profile.idempotency_ms.is_none());
        assert_eq!(mock.texts(), vec!["Paris."; 1 + repeats as usize], "{platform}");
        assert_eq!((delivery.report.delivered, delivery.report.uncertain), (true, repeats));
    }
}

#[test]
fn the_same_turn_gives_the_same_chat_on_tokio_smol_and_blocking_io() {
    for platform in PLATFORMS {
        let mocks = [(); 3].map(|()| Mock::new(platform));
        let model = || {
            stream::iter(paragraphs()).then(|text| async {
                smol::Timer::after(Duration::from_millis(1)).await;
                text
            })
        };

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let (account, stream) = (mocks[0].account(), model());
        let on_tokio = runtime.block_on(runtime.spawn(async move {
            Client::tokio(quick(platform), account)?.deliver("42", stream).await
        }));

        let (client, driver) =
            Client::new(quick(platform), mocks[1].account(), Ureq::new(), smol::Timer::after);
        let (driver, on_smol) =
            (smol::spawn(driver), smol::block_on(client.deliver("42", model())));
        // The driver ends with its last client.
        drop(client);
        smol::block_on(driver);

        let client = Client::blocking(quick(platform), mocks[2].account()).unwrap();
        let blocking =
            client.start("42").unwrap().deliver_blocking(smol::stream::block_on(Box::pin(model())));

        for delivery in [on_tokio.unwrap().unwrap(), on_smol.unwrap(), blocking] {
            assert!(delivery.report.delivered && delivery.failures.is_empty(), "{delivery:?}");
        }
        // A native stream cannot take text back, so timing may move its cuts.
        let [tokio, smol, blocking] = mocks.map(|mock| match platform {
            "msteams" => mock.texts().join(" ").split_whitespace().map(String::from).collect(),
            _ => mock.texts(),
        });
        assert!(tokio.len() > 1 && tokio == smol && smol == blocking, "{platform}");
    }
}

#[test]
fn the_stream_is_read_to_its_end_while_a_call_hangs() {
    let (mock, client) = bot("telegram");
    mock.with(|state| state.is_held = true);
    let model = (0..1000).map(|n| {
        match n {
            1 => mock.until(|state| state.calls.len() == 1),
            999 => assert!(mock.with(|state| std::mem::take(&mut state.is_held))),
            _ => {}
        }
        if n == 0 { OPENING } else { "a " }
    });
    let delivery = smol::block_on(client.deliver("42", stream::iter(model))).unwrap();
    assert_eq!(delivery.failures, []);
    assert_eq!(mock.texts(), [[OPENING, &"a ".repeat(999)].concat().trim_end()]);
}

#[test]
fn an_error_item_keeps_the_text_and_its_own_words_stay_out_of_the_chat() {
    let (mock, client) = bot("discord");
    let model = stream::iter([Ok("Half an answer"), Err("bad key sk-42"), Ok("never read")]);
    let delivery = smol::block_on(client.deliver("42", model.chain(stream::pending()))).unwrap();
    assert_eq!(mock.texts(), ["Half an answer", "The model failed before it finished its answer."]);
    assert_eq!(delivery.ending, Some(Ending::Failed("bad key sk-42".into())));
    assert!(mock.with(|state| !state.bodies.contains("sk-42")));
}

#[test]
fn a_broken_connection_fails_a_response_only_if_it_was_not_over() {
    let chunk = r#"data: {"choices":[{"delta":{"content":"Paris."}}]}"#;
    for (end, ending) in [("", Ending::Failed("reset".into())), ("data: [DONE]\n\n", Ending::Done)]
    {
        let (mock, client) = bot("discord");
        let body = stream::iter([Ok(chunk), Ok("\n\n"), Ok(end), Err("reset")]);
        let delivery = smol::block_on(client.deliver("42", decode(Format::OpenAiChat, body)));
        assert_eq!(delivery.unwrap().ending, Some(ending));
        assert_eq!(mock.texts()[0], "Paris.");
    }
}

#[test]
fn a_bad_token_gives_back_the_text_and_a_reason_and_is_shown_nowhere() {
    for platform in PLATFORMS {
        let account = Account::new("9:wrong-secret").base_url(Mock::new(platform).url);
        let client = Client::blocking(quick(platform), account).unwrap();
        let reply = client.start("42").unwrap();
        let mut shown = format!("{client:?} {reply:?}");
        let delivery = reply.deliver_blocking(["Paris", "."]);
        assert_eq!((delivery.report.delivered, &*delivery.report.undelivered), (false, "Paris."));
        let failure = delivery.failures.iter().find(|failure| failure.op.is_some()).unwrap();
        assert!(failure.outcome == Outcome::Fatal && failure.reason.starts_with("HTTP 401"));
        shown += &format!("{delivery:?}");
        assert!(!shown.contains("wrong-secret"), "{shown}");
    }
}
