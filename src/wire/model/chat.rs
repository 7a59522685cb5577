//! OpenAI's chat completions, with the liberties that their imitators take.

use std::collections::BTreeMap;
use std::format;
use std::string::String;

use serde_json::Value;

use super::{Ending, Output, UNEXPLAINED, complaint};
use crate::ToolState;
use crate::wire::json::{items, text};

/// Calls at this index and above get no status line, which bounds what is remembered of them.
const MAX_CALLS: u64 = 1024;

#[derive(Debug, Default)]
pub(super) struct Reader {
    /// The latest tool call at each index.
    calls: BTreeMap<u64, Call>,
}

#[derive(Debug, Default)]
struct Call {
    id: String,
    is_announced: bool,
}

impl Reader {
    pub fn read(&mut self, chunk: &Value, output: &mut Output) {
        // Chunks about usage or moderation have no choices. Choices after the first are other
        // answers.
        let is_first = |choice: &&Value| choice["index"].as_u64().unwrap_or(0) == 0;
        let Some(choice) = items(&chunk["choices"]).iter().find(is_first) else { return };
        if choice["delta"].is_object() {
            self.read_delta(&choice["delta"], output);
        } else if output.has_ended() {
            // A summary of what was streamed.
            return;
        } else if output.message().is_empty() {
            self.read_delta(&choice["message"], output);
        } else {
            output.restate(text(&choice["message"]["content"]));
        }
        match text(&choice["finish_reason"]) {
            "" => {}
            "length" | "max_tokens" | "model_length" => output.end(Ending::Truncated),
            "content_filter" => output.end(Ending::Filtered),
            "tool_calls" | "function_call" => output.end(Ending::ToolCalls),
            "error" => output.fail(complaint(choice).unwrap_or(UNEXPLAINED)),
            reason @ ("abort" | "insufficient_system_resource") => output.fail(reason),
            _ => output.complete(),
        }
    }

    fn read_delta(&mut self, delta: &Value, output: &mut Output) {
        // A server that has both names puts the same text under each.
        let reasoning = [&delta["reasoning_content"], &delta["reasoning"]].map(text);
        output.reasoning(reasoning.into_iter().find(|text| !text.is_empty()).unwrap_or(""));
        output.text(text(&delta["content"]));
        for part in items(&delta["content"]) {
            items(&part["thinking"]).iter().for_each(|part| output.reasoning(text(&part["text"])));
            if part["type"] == "text" {
                output.text(text(&part["text"]));
            }
        }
        if !text(&delta["refusal"]).is_empty() {
            output.text(text(&delta["refusal"]));
            output.expect(Ending::Refused);
        }
        for (position, call) in (0..).zip(items(&delta["tool_calls"])) {
            let index = call["index"].as_u64().unwrap_or(position);
            let name = call["function"]["name"].as_str().or(call["custom"]["name"].as_str());
            self.read_call(index, text(&call["id"]), name.unwrap_or(""), output);
        }
        if delta["function_call"].is_object() {
            self.read_call(0, "", text(&delta["function_call"]["name"]), output);
        }
    }

    /// A call comes in fragments, which may repeat its id and name, or leave them out.
    fn read_call(&mut self, index: u64, id: &str, name: &str, output: &mut Output) {
        output.expect(Ending::ToolCalls);
        if index >= MAX_CALLS {
            return;
        }
        let call = self.calls.entry(index).or_default();
        if !id.is_empty() && id != call.id {
            *call = Call { id: id.into(), is_announced: false };
        }
        if !name.is_empty() && !std::mem::replace(&mut call.is_announced, true) {
            let id = if call.id.is_empty() { &format!("call-{index}") } else { &call.id };
            output.tool(id, name, ToolState::Started);
        }
    }
}
