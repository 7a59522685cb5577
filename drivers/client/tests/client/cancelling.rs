//! Replies that are aborted or dropped, and clients that lose their driver.

use std::thread;

use chatflume::{Event, PreviewMode, Tool};
use chatflume_client::{Client, Error, Item, Target, Ureq};
use futures::{FutureExt, StreamExt, stream};

use crate::mock::Mock;
use crate::{OPENING, bot, finish, quick};

#[test]
fn a_dropped_future_closes_its_stream_and_lets_the_next_turn_go() {
    let (mock, client) = bot("msteams");
    let model = stream::iter([OPENING]).chain(stream::pending());
    let mut first = Box::pin(client.deliver("42", model));
    assert!(first.as_mut().now_or_never().is_none());
    mock.until(|state| state.chat.messages().iter().any(|message| message.stream.is_some()));

    let second = client.start("42").unwrap();
    drop(first);
    assert!(second.deliver_blocking(["Next."]).report.delivered);
    let texts = mock.texts();
    assert!(texts.len() == 2 && OPENING.starts_with(&texts[0]) && texts[1] == "Next.", "{texts:?}");
    assert!(mock.with(|state| state.chat.messages()[0].stream.is_none()));
}

#[test]
fn a_status_draft_is_removed_though_reply_and_client_go_while_it_is_in_flight() {
    let ((mock, client), mut settings) = (bot("telegram"), quick("telegram"));
    settings.preview.mode = PreviewMode::Progress;
    let mut to = Target::from("42");
    to.settings = Some(settings);
    mock.with(|state| state.is_held = true);
    let reply = client.start(to).unwrap();
    reply.push(Event::Tool(Tool { id: "1".into(), name: "search".into(), ..Tool::default() }));
    mock.until(|state| state.calls.len() == 1);

    drop((reply, client));
    mock.with(|state| state.is_held = false);
    mock.until(|state| state.calls.len() == 2 && state.chat.messages().is_empty());
    assert!(mock.with(|state| matches!(state.calls[1], chatflume::Action::Delete { .. })));
}

#[test]
fn an_abort_from_another_thread_ends_a_stream_that_is_silent() {
    let (mock, client) = bot("discord");
    let reply = client.start("42").unwrap();
    let abort = reply.aborter();
    let model = stream::iter([OPENING]).chain(stream::pending());
    let delivering = thread::spawn(|| smol::block_on(reply.deliver(model)));
    mock.until_shown("answer begins");
    abort();
    let report = delivering.join().unwrap().report;
    assert_eq!((report.messages.len(), mock.texts().len()), (1, 1));
    let kept = format!("{} {}", mock.texts()[0], report.undelivered);
    assert!(kept.split_whitespace().eq(OPENING.split_whitespace()), "{kept}");
}

#[test]
fn an_aborted_reply_does_not_wait_for_its_place_in_the_chat() {
    let (mock, client) = bot("telegram");
    let [_first, second] = ["42"; 2].map(|chat| client.start(chat).unwrap());
    let delivery = second.deliver_blocking([Item::from(OPENING), Event::Abort.into()]);
    assert_eq!(delivery.report.undelivered, OPENING.trim_end());
    assert!(mock.texts().is_empty());
}

#[test]
fn without_its_driver_every_reply_reports_what_it_lost() {
    let mock = Mock::new("telegram");
    let (client, driver) =
        Client::new(quick("telegram"), mock.account(), Ureq::new(), smol::Timer::after);
    let replies = [OPENING, "Second."].map(|text| {
        let reply = client.start("42").unwrap();
        reply.push(text);
        reply
    });
    drop(driver);
    let lost = replies.map(|reply| finish(reply).report.undelivered);
    assert_eq!(lost, [OPENING.trim_end(), "Second."]);
    assert!(matches!(client.start("42"), Err(Error::Stopped)));
}

#[test]
fn a_tokio_client_outside_a_runtime_is_an_error() {
    let client = Client::tokio(quick("telegram"), Mock::new("telegram").account());
    assert!(matches!(client, Err(Error::Setup(_))));
}
