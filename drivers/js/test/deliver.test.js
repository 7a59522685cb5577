import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { Bot, render, split, Turn } from "chatflume";

async function delivered(stream, options) {
  const posts = [];
  const transport = (action) =>
    action.op && { result: "ok", message: posts.push(action.text ?? action.url) };
  const report = await new Bot({ channel: "signal", transport }).deliver(stream, {
    chat: 1,
    ...options,
  });
  return { posts, report };
}

test("fetch delivers, follows no redirect, and hides the token", async (t) => {
  const texts = [];
  const server = createServer(async (request, response) => {
    const { text, chat_id } = await json(request);
    if (chat_id === "2") return response.writeHead(307, { location: "/moved" }).end(request.url);
    if (text) texts.push(text);
    response.end('{"ok":true,"result":{"message_id":7}}');
  }).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  const base_url = `http://127.0.0.1:${server.address().port}`;
  const settings = { preview: { mode: "off" }, retry: { attempts: 1 } };
  const bot = new Bot({ channel: "telegram", token: "1:secret", base_url, settings });
  const report = await bot.deliver(
    new Blob(["**Hi**"]).stream().pipeThrough(new TextDecoderStream()),
    { chat: 1 },
  );
  assert.deepEqual([texts, report.messages], [["Hi"], ["7"]]);
  const { failures } = await bot.deliver("Hi", { chat: 2 });
  assert.match(failures[0], /307/);
  assert.doesNotMatch(failures.join(), /secret/);
});

const halves = ["a\ud83d", "\ude00"];
for (const [name, stream] of Object.entries({
  strings: halves,
  events: halves.map((text) => ({ type: "text_delta", text })),
  parts: [
    { type: "start" },
    ...halves.map((delta) => ({ type: "text-delta", delta })),
    { type: "finish", finishReason: "stop" },
  ],
  openai: halves.map((content, last) => ({
    choices: [{ delta: { content }, finish_reason: last ? "stop" : null }],
  })),
  anthropic: [
    ...halves.map((text) => ({ type: "content_block_delta", delta: { type: "text_delta", text } })),
    { type: "message_stop" },
  ],
})) {
  test(`a pair cut between ${name} arrives whole`, async () =>
    assert.deepEqual((await delivered(stream)).posts, ["a😀"]));
}

test("a stream that throws keeps its text, and its error stays out of the chat", async () => {
  const { posts, report } = await delivered(
    (async function* () {
      yield "So far.";
      throw new Error("sk-1");
    })(),
  );
  assert.deepEqual(posts, ["So far.", "The model failed before it finished its answer."]);
  assert.equal(report.error.message, "sk-1");
});

test("a signal ends the reply and cancels the stream", async () => {
  let cancelled = false;
  const controller = new AbortController();
  const pending = delivered(
    new ReadableStream({
      cancel() {
        cancelled = true;
      },
    }),
    { signal: controller.signal },
  );
  controller.abort();
  assert.deepEqual([(await pending).posts, cancelled], [[], true]);
});

test("a link out of the roots is refused", async (t) => {
  const root = mkdtempSync(`${tmpdir()}/chatflume-`);
  t.after(() => rmSync(root, { recursive: true }));
  writeFileSync(`${root}/in.png`, "x");
  symlinkSync(import.meta.filename, `${root}/out.png`);
  const { posts, report } = await delivered("MEDIA:in.png\nMEDIA:out.png", { media_roots: [root] });
  assert.deepEqual([posts[0], report.undelivered_media], [`${root}/in.png`, [`${root}/out.png`]]);
});

test("bad arguments name their cause, and leave everything usable", () => {
  assert.throws(() => split(1), /`text`/);
  assert.throws(() => new Turn({ channel: "nope" }), /no channel/);
  const turn = new Turn({ channel: "irc" });
  assert.throws(() => turn.handle(0, { type: "nope" }), /nope/);
  turn.handle(0, { type: "finish", text: "Hi." });
  assert.equal(turn.poll(0).text, "Hi.");
  assert.deepEqual(split("One.\n\nTwo.", { max: 6 }), ["One.", "Two."]);
  assert.equal(render("**a**", { channel: "slack" }).text, "*a*");
});

test("files are uploaded, but not through a link out of the roots", async (t) => {
  const root = mkdtempSync(`${tmpdir()}/chatflume-`);
  t.after(() => rmSync(root, { recursive: true }));
  writeFileSync(`${root}/in.png`, "contents");
  symlinkSync(import.meta.filename, `${root}/out.png`);
  const uploads = [];
  const fetch = async (url, { headers, body }) => {
    if (url.endsWith("sendPhoto"))
      uploads.push(await (await new Response(body, { headers }).formData()).get("photo").text());
    return Response.json({ ok: true, result: { message_id: uploads.length } });
  };
  const settings = { profile: { budgets: { chat: [] } } };
  const bot = new Bot({
    channel: "telegram",
    token: "1:secret",
    base_url: "http://127.0.0.1",
    fetch,
    settings,
  });
  const made = { type: "file", file: { base64: btoa("drawn"), mediaType: "image/png" } };
  const report = await bot.deliver(["MEDIA:in.png\nMEDIA:out.png\n", made], {
    chat: 1,
    media_roots: [root],
  });
  assert.deepEqual(uploads.sort(), ["contents", "drawn"]);
  assert.match(report.failures.join(), /leads out/);
});

test("the model is read while a call is in flight, and replies to one chat keep their order", async () => {
  const [calls, signals] = [[], new EventTarget()];
  const transport = async ({ op, type, text }) => {
    if (!op) return;
    calls.push(text);
    if (calls.length === 1) {
      const read = once(signals, "read");
      signals.dispatchEvent(new Event("sent"));
      await read;
    }
    return { result: "ok", message: `${type}${calls.length}` };
  };
  async function* first() {
    const sent = once(signals, "sent");
    yield { type: "notice", kind: "approval", text: "May I?" };
    await sent;
    yield "First.";
    signals.dispatchEvent(new Event("read"));
  }
  const bot = new Bot({
    channel: "irc",
    transport,
    settings: { profile: { budgets: { chat: [], bot: [] } } },
  });
  await Promise.all([bot.deliver(first(), { chat: 1 }), bot.deliver("Second.", { chat: 1 })]);
  assert.deepEqual(calls, ["May I?", "First.", "Second."]);
});

test("a bot that cannot work, and a stream that is in use, are refused at once", async () => {
  assert.throws(() => new Bot({ channel: "matrix", token: "t" }), /URL/);
  assert.throws(() => new Bot({ channel: "whatsapp", token: "t" }), /whatsapp/);
  const stream = new ReadableStream();
  stream.getReader();
  await assert.rejects(delivered(stream), /locked/);
});

test("replies keep to the chat's budget, and one thread does not wait for another", async () => {
  const calls = [];
  const transport = ({ op, text }) =>
    op && { result: "ok", message: calls.push([text, performance.now()]) };
  const settings = { profile: { budgets: { chat: [{ calls: 1, per_ms: 50 }] } } };
  const bot = new Bot({ channel: "signal", transport, settings });
  const quick = Promise.resolve().then(() => bot.deliver("Quick.", { chat: 1, thread: 2 }));
  async function* slow() {
    await quick;
    yield "Slow.";
  }
  await bot.deliver(slow(), { chat: 1, thread: 1 });
  assert.deepEqual(
    calls.map(([text]) => text),
    ["Quick.", "Slow."],
  );
  assert.ok(calls[1][1] - calls[0][1] >= 25, "the second call did not wait");
});

test("a call that never answers is cancelled and tried again", async () => {
  const signals = [];
  const transport = ({ op }, { signal }) =>
    op && (signals.push(signal) === 1 ? new Promise(() => {}) : { result: "ok", message: 2 });
  const settings = { retry: { timeout_ms: 20, min_delay_ms: 1 } };
  const report = await new Bot({ channel: "signal", transport, settings }).deliver("Hi.", {
    chat: 1,
  });
  assert.deepEqual([report.messages, report.uncertain, signals[0].aborted], [["2"], 1, true]);
});

for (const [channel, answer] of Object.entries({
  discord: { id: "7" },
  slack: { ok: true, ts: "7" },
  mattermost: { id: "7" },
  matrix: { event_id: "7" },
  msteams: { id: "7" },
})) {
  test(`${channel} is reached through fetch`, async () => {
    const bodies = [];
    const fetch = async (_, { body }) => {
      bodies.push(Buffer.from(body ?? "").toString());
      return Response.json(answer);
    };
    const bot = new Bot({ channel, token: "secret", base_url: "http://127.0.0.1", fetch });
    assert.deepEqual((await bot.deliver("Paris", { chat: "1" })).messages, ["7"]);
    assert.match(bodies.join(), /Paris/);
  });
}
