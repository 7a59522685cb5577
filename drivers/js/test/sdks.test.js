// The providers' own SDKs, reading responses that a stand-in for `fetch` gives them.
import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { jsonSchema, simulateReadableStream, stepCountIs, streamText } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { Bot } from "chatflume";
import OpenAI from "openai";

async function delivered(stream, options) {
  const posts = [];
  const transport = ({ op, text }) => op && { result: "ok", message: posts.push(text) };
  const report = await new Bot({ channel: "signal", transport }).deliver(stream, {
    chat: 1,
    ...options,
  });
  return { posts, report };
}

const sse = (chunks) =>
  chunks
    .map(
      (chunk) => `${chunk.type ? `event: ${chunk.type}\n` : ""}data: ${JSON.stringify(chunk)}\n\n`,
    )
    .join("");

const client = (Sdk, chunks) =>
  new Sdk({
    apiKey: "none",
    baseURL: "http://127.0.0.1",
    fetch: async () =>
      new Response(sse(chunks), { headers: { "content-type": "text/event-stream" } }),
  });

const chat = (id, content, finish_reason) => [
  { id, choices: [{ index: 0, delta: { reasoning_content: "SECRET" } }] },
  { id, choices: [{ index: 0, delta: { content } }] },
  { id, choices: [{ index: 0, delta: {}, finish_reason }] },
];

test("OpenAI's chat completions", async () => {
  const stream = client(OpenAI, chat("a", "Paris.", "stop")).chat.completions.create({
    stream: true,
  });
  assert.deepEqual((await delivered(await stream)).posts, ["Paris."]);
});

test("OpenAI's Responses", async () => {
  const chunks = [
    { type: "response.created", response: {} },
    { type: "response.reasoning_summary_text.delta", delta: "SECRET" },
    { type: "response.output_text.delta", delta: "Par" },
    {
      type: "response.incomplete",
      response: { incomplete_details: { reason: "max_output_tokens" } },
    },
  ];
  const { posts } = await delivered(
    await client(OpenAI, chunks).responses.create({ stream: true }),
  );
  assert.deepEqual(posts, ["Par", "The answer was cut off at the model's length limit."]);
});

test("Anthropic's Messages", async () => {
  const chunks = [
    { type: "message_start", message: { content: [], usage: {} } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Paris." } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: {} },
    { type: "message_stop" },
  ];
  const request = { model: "any", max_tokens: 9, messages: [] };
  const { messages } = client(Anthropic, chunks);
  for (const stream of [await messages.create({ ...request, stream: true }), null]) {
    assert.deepEqual((await delivered(stream ?? messages.stream(request))).posts, ["Paris."]);
  }
});

function agent() {
  const usage = { inputTokens: {}, outputTokens: {} };
  const step = (text, unified, ...parts) => ({
    stream: simulateReadableStream({
      chunks: [
        { type: "text-start", id: "t" },
        { type: "text-delta", id: "t", delta: text },
        { type: "text-end", id: "t" },
        ...parts,
        { type: "finish", finishReason: { unified }, usage },
      ],
    }),
  });
  const call = { type: "tool-call", toolCallId: "c", toolName: "search", input: '{"q":"SECRET"}' };
  const steps = [step("Let me look.", "tool-calls", call), step("Paris.", "stop")];
  return streamText({
    model: new MockLanguageModelV3({ doStream: async () => steps.shift() }),
    prompt: "?",
    tools: { search: { inputSchema: jsonSchema({}), execute: async () => "SECRET" } },
    stopWhen: stepCountIs(2),
  });
}

test("the AI SDK's streams, around a tool", async () => {
  for (const stream of [agent().fullStream, agent().toUIMessageStream()]) {
    assert.deepEqual((await delivered(stream)).posts, ["Let me look.", "Paris."]);
  }
});

test("parts that stop before their finish are an interrupted answer", async () => {
  const { posts } = await delivered([{ type: "start" }, { type: "text-delta", text: "Half" }]);
  assert.deepEqual(posts, ["Half", "The model's stream ended before its answer did."]);
});

test("an item of no known kind does not lose its text in silence", async () => {
  for (const item of [
    { type: "text", text: "a" },
    { type: "finish", txt: "a" },
  ]) {
    assert.match((await delivered([item])).report.error.message, /`text`|`txt`/);
  }
});

test("responses in a row are messages of their own, and an earlier failure is not lost", async () => {
  const { posts } = await delivered([...chat("a", "One.", "length"), ...chat("b", "Two.", "stop")]);
  assert.deepEqual(posts, ["One.", "Two."]);
  const failed = { type: "response.failed", response: { error: { message: "Overloaded" } } };
  const created = { type: "response.created", response: {} };
  assert.equal((await delivered([created, failed, created])).report.error.message, "Overloaded");
});

test("a raw body needs its format, and is not read past its end", async () => {
  const body = () =>
    new ReadableStream({
      start: (stream) =>
        stream.enqueue(Buffer.from(`${sse(chat("a", "Paris.", "stop"))}data: [DONE]\n\n`)),
    });
  assert.deepEqual((await delivered(body(), { format: "openai_chat" })).posts, ["Paris."]);
  assert.match((await delivered(body())).report.error.message, /`format`/);
});
