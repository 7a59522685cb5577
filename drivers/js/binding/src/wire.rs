//! An action's requests, one step at a time. Each step is used up by its answer.

use chatflume::protocol;
use chatflume::wire::{self, Account, Failure, LocalFile, Pending, http};
use wasm_bindgen::prelude::*;

use crate::channel::Channel;
use crate::dispatcher::Polled;
use crate::to_json;

/// One turn's way to its chat.
#[wasm_bindgen]
pub struct Wire(wire::Wire);

#[wasm_bindgen]
impl Wire {
    /// A wire to `address`, which is JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(
        channel: &Channel,
        token: &str,
        base_url: Option<String>,
        address: &str,
    ) -> Result<Self, JsError> {
        let account = base_url.into_iter().fold(Account::new(token), Account::base_url);
        Ok(Self(wire::Wire::new(&channel.settings, &account, protocol::read(address)?)?))
    }

    /// The first step of an action.
    #[wasm_bindgen(unchecked_return_type = "Call | Read | string")]
    pub fn start(&self, polled: &Polled) -> JsValue {
        step(self.0.start(&polled.action))
    }
}

/// A request to send.
#[wasm_bindgen]
pub struct Call {
    request: http::Request<Vec<u8>>,
    pending: Pending,
}

#[wasm_bindgen]
impl Call {
    /// The method, the URL and the pairs of headers, as a list in JSON. It holds the token.
    pub fn head(&self) -> String {
        let headers = self.request.headers().iter();
        let headers: Vec<_> =
            headers.map(|(name, value)| (name.as_str(), value.to_str().unwrap_or(""))).collect();
        to_json(&(self.request.method().as_str(), self.request.uri().to_string(), headers))
    }

    /// Gives up the body.
    pub fn body(&mut self) -> Vec<u8> {
        std::mem::take(self.request.body_mut())
    }

    /// Takes the response. Each line of `headers` is `name:value`, and one that is not valid is
    /// left out.
    #[wasm_bindgen(unchecked_return_type = "Call | Read | string")]
    pub fn respond(self, status: u16, headers: &str, body: &[u8]) -> JsValue {
        let Ok(status) = http::StatusCode::from_u16(status) else {
            return self.fail(true, "the response has no status");
        };
        let mut response = http::Response::new(body);
        *response.status_mut() = status;
        for (name, value) in headers.lines().filter_map(|line| line.split_once(':')) {
            if let (Ok(name), Ok(value)) = (name.parse::<http::HeaderName>(), value.parse()) {
                _ = response.headers_mut().try_insert(name, value);
            }
        }
        step(self.pending.respond(&response))
    }

    /// Takes the lack of a response.
    #[wasm_bindgen(unchecked_return_type = "Call | Read | string")]
    pub fn fail(self, may_have_left: bool, error: &str) -> JsValue {
        let failure = if may_have_left { Failure::Unknown } else { Failure::NotSent };
        step(self.pending.fail(failure, error))
    }
}

/// A local file to read.
#[wasm_bindgen]
pub struct Read(LocalFile);

#[wasm_bindgen]
impl Read {
    /// The action's `url`.
    pub fn path(&self) -> String {
        self.0.path().into()
    }

    /// Takes the file's contents.
    #[wasm_bindgen(unchecked_return_type = "Call | Read | string")]
    pub fn supply(self, bytes: Vec<u8>) -> JsValue {
        step(self.0.supply(bytes))
    }

    /// Gives the attachment up.
    #[wasm_bindgen(unchecked_return_type = "Call | Read | string")]
    pub fn refuse(self, error: &str) -> JsValue {
        step(self.0.refuse(error))
    }
}

/// The last step is the outcome and its reason, as a pair in JSON.
fn step(step: wire::Step) -> JsValue {
    match step {
        wire::Step::Call(request, pending) => Call { request: request.into_http(), pending }.into(),
        wire::Step::Read(file) => Read(file).into(),
        wire::Step::Done { outcome, reason } => to_json(&(outcome, reason)).into(),
    }
}
