//! OpenAI's Responses, which say a text up to four times: as deltas, and at the end of its part,
//! of its item and of the response.

use std::format;
use std::string::String;

use serde_json::Value;

use super::{Ending, Output, UNEXPLAINED, complaint};
use crate::ToolState;
use crate::wire::json::{items, text};

/// Calls that the provider runs itself, and that are over when their item is.
const HOSTED_CALLS: [&str; 5] =
    ["code_interpreter", "file_search", "image_generation", "mcp", "web_search"];

#[derive(Debug, Default)]
pub(super) struct Reader {
    /// The open part's `content_index`, and where it starts in its message.
    part: (u64, usize),
    /// Text or a tool call has come, so the output in the last event is a repeat.
    has_output: bool,
    reasoning: Reasoning,
    /// How many calls have no result in this response.
    open_calls: u64,
    has_refused: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Reasoning {
    #[default]
    None,
    InPart,
    AfterPart,
}

impl Reader {
    pub fn read(&mut self, chunk: &Value, output: &mut Output) {
        let kind = text(&chunk["type"]).strip_prefix("response.").unwrap_or("");
        self.has_refused |= kind.starts_with("refusal.");
        match kind {
            "output_text.delta" | "refusal.delta" => {
                self.enter_part(chunk, output);
                output.text(text(&chunk["delta"]));
            }
            "output_text.done" | "refusal.done" => {
                self.enter_part(chunk, output);
                let earlier = output.message().get(..self.part.1).unwrap_or("");
                if !words(chunk).is_empty() {
                    output.restate(&format!("{earlier}{}", words(chunk)));
                }
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                self.reason(text(&chunk["delta"]), output);
            }
            "reasoning_summary_text.done" | "reasoning_text.done" => {
                if self.reasoning != Reasoning::InPart {
                    self.reason(text(&chunk["text"]), output);
                }
                self.reasoning = Reasoning::AfterPart;
            }
            "output_item.added" => self.open_item(&chunk["item"], output),
            "output_item.done" => self.close_item(&chunk["item"], output),
            "completed" | "incomplete" => self.end(kind, &chunk["response"], output),
            "failed" => output.fail(complaint(&chunk["response"]).unwrap_or(UNEXPLAINED)),
            // An answer that was not streamed.
            "" if chunk["object"] == "response"
                && !matches!(text(&chunk["status"]), "queued" | "in_progress") =>
            {
                self.end(kind, chunk, output);
            }
            _ => {}
        }
    }

    fn enter_part(&mut self, chunk: &Value, output: &Output) {
        self.has_output = true;
        let index = chunk["content_index"].as_u64().unwrap_or(0);
        if index != self.part.0 {
            self.part = (index, output.message().len());
        }
    }

    fn reason(&mut self, text: &str, output: &mut Output) {
        if std::mem::replace(&mut self.reasoning, Reasoning::InPart) == Reasoning::AfterPart {
            output.reasoning("\n\n");
        }
        output.reasoning(text);
    }

    fn open_item(&mut self, item: &Value, output: &mut Output) {
        let kind = text(&item["type"]);
        if kind == "message" {
            output.end_message();
            self.part = (0, 0);
        } else if let Some(tool) = kind.strip_suffix("_call") {
            self.has_output = true;
            self.open_calls += u64::from(!HOSTED_CALLS.contains(&tool));
            report(item, tool, ToolState::Started, output);
        } else if kind == "mcp_approval_request" {
            self.open_calls += 1;
        }
    }

    fn close_item(&mut self, item: &Value, output: &mut Output) {
        let (kind, status) = (text(&item["type"]), text(&item["status"]));
        let has_failed = matches!(status, "failed" | "incomplete") || !item["error"].is_null();
        let state = if has_failed { ToolState::Failed } else { ToolState::Done };
        if kind == "message" {
            let parts = items(&item["content"]);
            self.has_refused |= parts.iter().any(|part| part["type"] == "refusal");
            output.restate(&parts.iter().map(words).collect::<String>());
            self.has_output |= !output.message().is_empty();
            if !has_failed {
                output.end_message();
                self.part = (0, 0);
            }
        } else if let Some(tool) = kind.strip_suffix("_call") {
            if HOSTED_CALLS.contains(&tool) {
                report(item, tool, state, output);
            }
        } else if let Some(tool) = kind
            .strip_suffix("_call_output")
            .or((kind == "tool_search_output").then_some("tool_search"))
        {
            self.open_calls = self.open_calls.saturating_sub(1);
            report(item, tool, state, output);
        }
    }

    fn end(&mut self, kind: &str, response: &Value, output: &mut Output) {
        if !self.has_output {
            for item in items(&response["output"]) {
                self.open_item(item, output);
                self.close_item(item, output);
            }
        }
        output.end(match (kind, text(&response["status"])) {
            (_, status @ ("failed" | "cancelled")) => {
                Ending::Failed(complaint(response).unwrap_or(status).into())
            }
            _ if response["incomplete_details"]["reason"] == "content_filter" => Ending::Filtered,
            ("incomplete", _) | (_, "incomplete") => Ending::Truncated,
            _ if self.open_calls > 0 => Ending::ToolCalls,
            _ if self.has_refused => Ending::Refused,
            _ => Ending::Done,
        });
    }
}

/// The text of a content part, or of the event that ends one.
fn words(part: &Value) -> &str {
    part["text"].as_str().unwrap_or_else(|| text(&part["refusal"]))
}

/// The id is `call_id` where there is one, since that is what the host answers to.
fn report(item: &Value, tool: &str, state: ToolState, output: &mut Output) {
    let id = item["call_id"].as_str().unwrap_or_else(|| text(&item["id"]));
    output.tool(id, item["name"].as_str().unwrap_or(tool), state);
}
