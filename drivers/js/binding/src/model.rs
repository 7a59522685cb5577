//! The chunks of a provider's SDK, as events.

use chatflume::wire::model::{self, Ending, Format};
use wasm_bindgen::prelude::*;

use crate::to_json;

/// Reads one response.
#[wasm_bindgen]
pub struct Decoder(model::Decoder);

#[wasm_bindgen]
impl Decoder {
    /// A decoder for `openai_chat`, `openai_responses` or `anthropic`.
    #[wasm_bindgen(constructor)]
    pub fn new(format: &str) -> Result<Self, JsError> {
        let format: Format = serde::Deserialize::deserialize(&serde_json::Value::from(format))?;
        Ok(Self(model::Decoder::new(format)))
    }

    /// Takes a chunk and gives a list of events, both as JSON.
    pub fn chunk(&mut self, chunk: &str) -> Result<String, JsError> {
        Ok(to_json(&self.0.chunk(&serde_json::from_str(chunk)?).as_slice()))
    }

    /// Takes more of the body and gives a list of events, as JSON.
    pub fn bytes(&mut self, bytes: &[u8]) -> String {
        to_json(&self.0.bytes(bytes).as_slice())
    }

    /// Whether the response has said its last.
    #[wasm_bindgen(js_name = isOver)]
    pub fn is_over(&self) -> bool {
        self.0.is_over()
    }

    /// The `finish` event and the provider's complaint, as a pair in JSON.
    pub fn end(self) -> String {
        let ending = self.0.end();
        let complaint = if let Ending::Failed(words) = &ending { Some(words) } else { None };
        to_json(&(ending.finish(), complaint))
    }
}

/// The `finish` event for one of the AI SDK's finish reasons, as JSON.
#[wasm_bindgen(js_name = finishFor)]
pub fn finish_for(reason: &str) -> String {
    let ending = match reason {
        "length" => Ending::Truncated,
        "content-filter" => Ending::Filtered,
        "tool-calls" => Ending::ToolCalls,
        "error" => Ending::Failed(String::new()),
        "unknown" => Ending::Interrupted,
        _ => Ending::Done,
    };
    to_json(&ending.finish())
}
