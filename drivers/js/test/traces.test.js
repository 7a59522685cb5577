import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Turn } from "chatflume";

const root = new URL("../../../", import.meta.url);
const command = process.env.CHATFLUME_BIN ?? new URL("target/debug/chatflume", root).pathname;
const deltas = readFileSync(new URL("tests/render/sample.md", root), "utf8")
  .repeat(6)
  .match(/.{1,7}/gsu);
const RESULTS = ["ok", "ok", "rate_limited", "ok", "unknown", "ok", "gone", "ok", "bad_markup"];

for (const channel of [
  "telegram",
  "discord",
  "slack",
  "mattermost",
  "matrix",
  "msteams",
  "whatsapp",
  "signal",
  "imessage",
  "irc",
]) {
  for (const mode of ["off", "partial", "block", "progress"]) {
    test(`${channel} with preview ${mode} replays natively to the same actions`, () => {
      const settings = {
        preview: { mode },
        blocks: { enabled: mode === "off", delay: { max_ms: 900 } },
      };
      const start = { channel, settings, seed: 5, chat: "1", thread: true, render: true };
      const turn = new Turn(start);
      const events = [...deltas.map((text) => ({ type: "text_delta", text })), { type: "finish" }];
      const [trace, answers] = [
        [{ at: 0, type: "start", ...start }],
        [{ actions: [], deadline: null }],
      ];
      for (
        let at = 30;
        answers.at(-1).actions.at(-1)?.type !== "done";
        at = events.length ? at + 30 : turn.deadline
      ) {
        const [event, actions] = [events.shift() ?? { type: "tick" }, []];
        turn.handle(at, event);
        for (let action = turn.poll(at); action; action = turn.poll(at)) {
          const { op } = action;
          if (op)
            events.unshift({
              type: "outcome",
              op,
              result: RESULTS[op % RESULTS.length],
              message: `m${op}`,
            });
          actions.push(action);
        }
        trace.push({ at, ...event });
        answers.push({ actions, deadline: turn.deadline });
      }
      const input = trace.map((line) => JSON.stringify(line)).join("\n");
      const native = execFileSync(command, ["run"], { input, encoding: "utf8", maxBuffer: 1e8 });
      assert.deepEqual(
        answers,
        native
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      );
    });
  }
}
