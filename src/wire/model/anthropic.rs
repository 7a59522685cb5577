//! Anthropic's Messages.

use serde_json::Value;

use super::{Ending, Output};
use crate::ToolState;
use crate::wire::json::{items, text};

#[derive(Debug, Default)]
pub(super) struct Reader {
    has_reasoned: bool,
}

impl Reader {
    pub fn read(&mut self, chunk: &Value, output: &mut Output) {
        let delta = &chunk["delta"];
        match (text(&chunk["type"]), text(&delta["type"])) {
            ("content_block_start", _) => self.open_block(&chunk["content_block"], output),
            ("content_block_delta", "text_delta") => output.text(text(&delta["text"])),
            ("content_block_delta", "thinking_delta") => output.reasoning(text(&delta["thinking"])),
            ("message_delta", _) if delta["stop_reason"].is_string() => {
                output.expect(ending(text(&delta["stop_reason"])));
            }
            ("message_stop", _) => output.complete(),
            // An answer that was not streamed.
            ("message", _) if chunk["stop_reason"].is_string() => {
                items(&chunk["content"]).iter().for_each(|block| self.open_block(block, output));
                output.end(ending(text(&chunk["stop_reason"])));
            }
            _ => {}
        }
    }

    /// Citations cut one sentence into several text blocks, so only a block of another kind ends a
    /// run.
    fn open_block(&mut self, block: &Value, output: &mut Output) {
        let kind = text(&block["type"]);
        if kind == "text" {
            output.text(text(&block["text"]));
        } else if kind == "thinking" {
            output.end_run();
            if std::mem::replace(&mut self.has_reasoned, true) {
                output.reasoning("\n\n");
            }
            output.reasoning(text(&block["thinking"]));
        } else if kind.ends_with("tool_use") {
            output.tool(text(&block["id"]), text(&block["name"]), ToolState::Started);
        } else if let Some(tool) = kind.strip_suffix("_tool_result") {
            let has_failed =
                block["is_error"] == true || text(&block["content"]["type"]).ends_with("_error");
            let state = if has_failed { ToolState::Failed } else { ToolState::Done };
            output.tool(text(&block["tool_use_id"]), tool, state);
        }
    }
}

fn ending(stop_reason: &str) -> Ending {
    match stop_reason {
        "end_turn" | "stop_sequence" => Ending::Done,
        "tool_use" => Ending::ToolCalls,
        "pause_turn" | "compaction" => Ending::Paused,
        "max_tokens" | "model_context_window_exceeded" => Ending::Truncated,
        "refusal" => Ending::Filtered,
        other => Ending::Failed(other.into()),
    }
}
