//! A model's streamed response, read as [`Event`]s.
//!
//! A [`Decoder`] reads one response and never finishes the turn, since a tool call may lead to
//! another. Give each response a decoder of its own, and the turn the [`Ending`] of the last.
//!
//! ```
//! use chatflume::wire::model::{Decoder, Ending, Format};
//! use chatflume::{Event, Finish};
//!
//! let mut decoder = Decoder::new(Format::OpenAiChat);
//! let mut events = Vec::new();
//! events.extend(decoder.bytes(br#"data: {"choices":[{"delta":{"content":"Par"#));
//! events.extend(decoder.bytes(b"is\"}}]}\n\ndata: [DONE]\n\n"));
//! assert_eq!(events, [Event::TextDelta { text: "Paris".into() }, Event::MessageEnd]);
//!
//! let ending = decoder.end();
//! assert_eq!(ending, Ending::Done);
//! assert_eq!(ending.finish(), Event::Finish(Finish::default()));
//! ```

mod anthropic;
mod chat;
mod document;
mod ending;
mod output;
mod responses;

use std::num::NonZeroUsize;
use std::vec::Drain;

use serde_json::Value;
use sse_core::{SseDecoder, SseEvent};

use self::document::Document;
pub use self::ending::Ending;
use self::output::Output;
use super::json::text;
use crate::{Event, MAX_REPLY_BYTES};

/// The largest server-sent event that is read, in bytes. One event may repeat the whole reply.
const MAX_EVENT_BYTES: usize = MAX_REPLY_BYTES;

/// The API that a response comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Format {
    /// OpenAI's chat completions, and the servers that imitate them.
    #[serde(rename = "openai_chat")]
    OpenAiChat,
    /// OpenAI's Responses.
    #[serde(rename = "openai_responses")]
    OpenAiResponses,
    /// Anthropic's Messages.
    #[serde(rename = "anthropic")]
    Anthropic,
}

/// Reads one response, as bytes or as parsed chunks. No input makes it fail or panic: what goes
/// wrong is in its [`Ending`], and nothing after that is read.
#[derive(Debug)]
pub struct Decoder {
    sse: SseDecoder,
    body: Body,
    reader: Reader,
    output: Output,
}

#[derive(Debug)]
enum Body {
    /// White space is all that has come.
    Blank,
    Events,
    Json(Document),
    /// It has had its `[DONE]`, or its one value.
    Closed,
}

#[derive(Debug)]
enum Reader {
    Chat(chat::Reader),
    Responses(responses::Reader),
    Anthropic(anthropic::Reader),
}

impl Decoder {
    /// A decoder at the start of a response.
    pub fn new(format: Format) -> Self {
        let reader = match format {
            Format::OpenAiChat => Reader::Chat(Default::default()),
            Format::OpenAiResponses => Reader::Responses(Default::default()),
            Format::Anthropic => Reader::Anthropic(Default::default()),
        };
        let limit = const { NonZeroUsize::new(MAX_EVENT_BYTES).unwrap() };
        Self {
            sse: SseDecoder::with_limit(limit),
            body: Body::Blank,
            reader,
            output: Output::default(),
        }
    }

    /// Reads more of the body, which may be cut anywhere: a `text/event-stream`, or else the JSON
    /// of an error or of a whole answer.
    #[must_use = "the events are dropped unless they are taken"]
    pub fn bytes(&mut self, mut bytes: &[u8]) -> Drain<'_, Event> {
        if let Body::Blank = self.body {
            bytes = bytes.trim_ascii_start();
            self.body = match bytes.first() {
                None => Body::Blank,
                Some(b'{' | b'[') => Body::Json(Document::default()),
                Some(_) => Body::Events,
            };
        }
        if let Body::Json(document) = &mut self.body {
            let room = MAX_EVENT_BYTES - document.bytes.len();
            if bytes.iter().take(room).any(|&byte| document.push(byte)) {
                let whole = std::mem::take(&mut document.bytes);
                self.body = Body::Closed;
                self.read_document(&whole);
            } else if bytes.len() > room {
                self.output.fail("the body is over the size limit");
            }
            return self.output.drain();
        }
        while !self.is_over()
            && let Some(event) = self.sse.next(&mut bytes)
        {
            match event {
                Ok(SseEvent::Message(message)) => self.read_event(&message.event, &message.data),
                Ok(SseEvent::Retry(_)) => {}
                Err(_) => self.output.fail("an event is over the size limit"),
            }
        }
        self.output.drain()
    }

    /// Whether the response has said its last, or has failed. A server may keep the connection
    /// open after that, so stop reading.
    pub fn is_over(&self) -> bool {
        // Some imitators of chat completions send more text after a `finish_reason`.
        let has_ended = self.output.has_ended() && !matches!(self.reader, Reader::Chat(_));
        has_ended || self.output.has_failed() || matches!(self.body, Body::Closed)
    }

    /// Reads the `data` of one event, which is what a provider's SDK yields.
    ///
    /// ```
    /// use chatflume::Event;
    /// use chatflume::wire::model::{Decoder, Ending, Format};
    ///
    /// let mut decoder = Decoder::new(Format::OpenAiResponses);
    /// let chunk = serde_json::json!({"type": "response.output_text.delta", "delta": "Par"});
    /// assert!(decoder.chunk(&chunk).eq([Event::TextDelta { text: "Par".into() }]));
    /// assert_eq!(decoder.end(), Ending::Interrupted);
    /// ```
    #[must_use = "the events are dropped unless they are taken"]
    pub fn chunk(&mut self, chunk: &Value) -> Drain<'_, Event> {
        self.read_chunk(chunk);
        self.output.drain()
    }

    /// How the response ended. Call it when it [is over](Self::is_over), or the body has ended or
    /// failed.
    pub fn end(self) -> Ending {
        self.output.into_ending()
    }

    fn read_event(&mut self, name: &str, data: &str) {
        match (data.trim(), serde_json::from_str(data)) {
            (data, chunk) if name == "error" => {
                self.output.fail(chunk.as_ref().ok().and_then(complaint).unwrap_or(data));
            }
            (_, Ok(chunk)) => self.read_chunk(&chunk),
            ("[DONE]", _) => {
                self.body = Body::Closed;
                if let Reader::Chat(_) = self.reader {
                    self.output.complete();
                }
            }
            ("", _) => {}
            _ if name == "ping" => {}
            // It may have held text, so what follows would be an answer with a hole in it.
            _ => self.output.fail("an event is not JSON"),
        }
    }

    fn read_document(&mut self, bytes: &[u8]) {
        let json: Value = serde_json::from_slice(bytes).unwrap_or_default();
        // Some servers put their error in a list.
        let json = json.get(0).unwrap_or(&json);
        self.read_chunk(json);
        if json["choices"][0]["message"].is_object() && matches!(self.reader, Reader::Chat(_)) {
            self.output.complete();
        }
        self.output.fail(complaint(json).unwrap_or("the body is neither events nor an answer"));
    }

    fn read_chunk(&mut self, chunk: &Value) {
        let is_error = chunk["type"] == "error"
            || chunk["object"] == "error"
            || chunk["error"].is_object()
            || !text(&chunk["error"]).is_empty();
        match &mut self.reader {
            _ if self.output.has_failed() => {}
            _ if is_error => self.output.fail(complaint(chunk).unwrap_or(UNEXPLAINED)),
            Reader::Chat(reader) => reader.read(chunk, &mut self.output),
            Reader::Responses(reader) => reader.read(chunk, &mut self.output),
            Reader::Anthropic(reader) => reader.read(chunk, &mut self.output),
        }
    }
}

const UNEXPLAINED: &str = "the provider gave no reason";

/// The words of an error, in any of the places where servers put them.
fn complaint(holder: &Value) -> Option<&str> {
    let error = &holder["error"];
    [&error["message"], error, &holder["message"], &holder["detail"], &error["type"]]
        .into_iter()
        .find_map(Value::as_str)
}
