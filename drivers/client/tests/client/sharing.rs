//! Several replies of one bot.

use std::sync::mpsc::{self, Receiver};

use chatflume::protocol::Session;
use chatflume::sim::Fault;
use chatflume::{Event, Finish, Rate, Time};
use chatflume_client::Client;
use futures::future::join_all;
use serde_json::Value;

use crate::mock::Mock;
use crate::{OPENING, bot, finish, quick};

fn record(client: &Client) -> Receiver<Value> {
    let (lines, trace) = mpsc::channel();
    client.record(move |line| _ = lines.send(serde_json::from_str(line).unwrap()));
    trace
}

fn whole(text: &str) -> Event {
    Event::Finish(Finish { text: Some(text.into()), ..Finish::default() })
}

#[test]
fn replies_to_one_chat_keep_their_order_and_do_not_hold_up_another() {
    let (mock, client) = bot("matrix");
    let [first, second, elsewhere] =
        ["a", "a", "b"].map(|chat| client.clone().start(chat).unwrap());
    second.push(whole("Second."));
    elsewhere.deliver_blocking(["Elsewhere."]);
    first.deliver_blocking(["First."]);
    finish(second);
    assert_eq!(mock.texts(), ["Elsewhere.", "First.", "Second."]);
}

#[test]
fn equal_replies_to_many_chats_share_one_budget_and_no_key() {
    let (mock, mut settings) = (Mock::new("matrix"), quick("matrix"));
    settings.profile.budgets.bot = vec![Rate { calls: 10, per_ms: 100 }];
    let client = Client::blocking(settings, mock.account()).unwrap();
    let trace = record(&client);
    let reply = |chat: u32| client.deliver(chat.to_string(), futures::stream::iter([whole("Hi.")]));
    let deliveries = smol::block_on(join_all((0..50).map(reply)));
    assert!(deliveries.into_iter().all(|delivery| delivery.unwrap().report.delivered));
    assert_eq!(mock.texts(), ["Hi."; 50]);

    let mut times = Vec::new();
    for line in trace.try_iter() {
        let actions = line["actions"].as_array().into_iter().flatten();
        times.extend(
            actions.filter(|it| it["type"] == "send").map(|_| line["at"].as_u64().unwrap()),
        );
    }
    assert!(times.len() == 50 && times.windows(11).all(|span| span[10] - span[0] >= 100));
}

#[test]
fn a_trace_of_overlapping_replies_replays_to_the_same_actions() {
    let (mock, client) = bot("telegram");
    let trace = record(&client);
    mock.fail(&[None, Some(Fault::Deleted), Some(Fault::LostRequest)]);
    let [first, second] = ["a", "b"].map(|chat| client.start(chat).unwrap());
    first.push(OPENING);
    mock.until_shown("answer begins");
    second.push(OPENING);
    mock.until(|state| state.chat.messages().len() == 2);
    smol::block_on(join_all([first, second].map(|it| it.deliver(futures::stream::iter(["End."])))));

    let (mut session, mut count) = (Session::new(0), 0);
    for line in trace.try_iter() {
        assert!(!line.to_string().contains("hush"));
        count += crate::mock::same_actions(&line, &session.line(Time::ZERO, &line.to_string()));
    }
    assert_eq!(count, mock.with(|state| state.calls.len()));
}
