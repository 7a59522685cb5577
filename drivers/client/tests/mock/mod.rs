//! A platform on loopback, with a simulated chat behind its HTTP API.
#![allow(dead_code, reason = "each test crate uses a part")]

mod platforms;
pub mod server;

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use chatflume::sim::{Chat, Fault};
use chatflume::{Action, Outcome, Profile, Time};
use chatflume_client::{Account, Request, Response};
use serde_json::Value;

pub const PLATFORMS: [&str; 6] =
    ["telegram", "discord", "slack", "mattermost", "matrix", "msteams"];
pub const TOKEN: &str = "123:hush-hush";
/// What the chat shows for an attachment.
pub const FILE: &str = "[file]";
/// Only a test that has failed waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct State {
    pub chat: Chat,
    /// Every call that has arrived, less typing.
    pub calls: Vec<Action>,
    /// The body of every request.
    pub bodies: String,
    /// What goes wrong with the next calls, from the last to the first.
    pub faults: Vec<Option<Fault>>,
    /// Calls hang until this is cleared.
    pub is_held: bool,
}

#[derive(Clone)]
pub struct Mock {
    pub url: String,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Mock {
    pub fn new(platform: &'static str) -> Self {
        let chat = Chat::new(Profile::named(platform).unwrap(), None);
        let state =
            State { chat, calls: vec![], bodies: String::new(), faults: vec![], is_held: false };
        let shared = Arc::new((Mutex::new(state), Condvar::new()));
        let inside = Self { url: String::new(), shared: shared.clone() };
        Self { url: server::serve(move |request| inside.answer(platform, &request)), shared }
    }

    pub fn account(&self) -> Account {
        Account::new(TOKEN).base_url(&self.url)
    }

    pub fn with<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.shared.0.lock().unwrap());
        self.shared.1.notify_all();
        result
    }

    pub fn fail(&self, faults: &[Option<Fault>]) {
        self.with(|state| state.faults = faults.iter().rev().copied().collect());
    }

    pub fn texts(&self) -> Vec<String> {
        self.with(|state| state.chat.texts().into_iter().map(String::from).collect())
    }

    #[track_caller]
    pub fn until_shown(&self, words: &str) {
        self.until(|state| state.chat.texts().iter().any(|text| text.contains(words)));
    }

    #[track_caller]
    pub fn until(&self, is_met: impl Fn(&State) -> bool) {
        let (state, changed) = (self.shared.0.lock().unwrap(), &self.shared.1);
        let (state, _) = changed.wait_timeout_while(state, PATIENCE, |it| !is_met(it)).unwrap();
        assert!(is_met(&state), "it never happened: {:#?}", state.calls);
    }

    fn answer(&self, platform: &str, request: &Request) -> Option<Response> {
        let refusal = |outcome| Some(platforms::refusal(platform, &outcome, request.uri().path()));
        if !platforms::is_authorized(platform, request) {
            return refusal(Outcome::Fatal);
        }
        self.with(|state| state.bodies += &String::from_utf8_lossy(request.body()));
        let action = match platforms::read(platform, request) {
            Ok(Action::Typing) => return Some(platforms::success(platform, &Action::Typing, None)),
            Ok(action) => action,
            Err(response) => return Some(*response),
        };
        self.with(|state| state.calls.push(action.clone()));
        self.until(|state| !state.is_held);
        let outcome = self.with(|state| {
            let fault = state.faults.pop().flatten();
            state.chat.call(Time::ZERO, &action, fault)
        });
        match outcome? {
            Outcome::Ok { message } => Some(platforms::success(platform, &action, message)),
            Outcome::Unknown => None,
            outcome => refusal(outcome),
        }
    }
}

/// Checks the line protocol's `answer` to a line of a trace. Returns how many calls the line made.
#[track_caller]
pub fn same_actions(recorded: &Value, answer: &str) -> usize {
    let mut answer: Value = serde_json::from_str(answer).unwrap();
    let actions = answer["actions"].as_array_mut().expect("the line is taken");
    actions.iter_mut().for_each(|action| _ = action.as_object_mut().unwrap().remove("rendered"));
    assert_eq!(*actions, recorded["actions"].as_array().cloned().unwrap_or_default());
    actions.iter().filter(|action| action["op"].is_number()).count()
}
