// CHATFLUME_CORPUS names a JSON Lines file of {"text": …}. OPENCLAW_SPEED names a command that takes
// that file and prints the nanoseconds per delta of OpenClaw's chunker.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { split, Turn } from "chatflume";

const { CHATFLUME_CORPUS: corpus, OPENCLAW_SPEED: peer } = process.env;
if (!corpus) throw new Error("set CHATFLUME_CORPUS");
const texts = readFileSync(corpus, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line).text);
const replies = texts.map((text) => text.match(/.{1,4}/gsu));
const options = {
  channel: "telegram",
  settings: { blocks: { enabled: true }, preview: { mode: "off" } },
};

/** Nanoseconds of CPU time: the median of five samples, after a second of warm-up. */
function time(work) {
  const sample = (micros) => {
    const start = process.cpuUsage();
    for (let passes = 1; ; passes++) {
      work();
      const { user, system } = process.cpuUsage(start);
      if (user + system >= micros) return ((user + system) * 1e3) / passes;
    }
  };
  sample(1e6);
  return Array.from({ length: 5 }, () => sample(3e5)).sort((a, b) => a - b)[2];
}

function drain(turn, now) {
  for (let action = turn.poll(now); action; action = turn.poll(now)) {
    if (action.op) turn.handle(now, { type: "outcome", op: action.op, result: "ok", message: "1" });
    if (action.report?.delivered === false) throw new Error("a reply was not delivered");
  }
}

const perDelta =
  time(() => {
    for (const deltas of replies) {
      const turn = new Turn(options);
      let now = 0;
      for (const delta of deltas) {
        now += 20;
        turn.push(now, delta);
        drain(turn, now);
      }
      turn.handle(now, { type: "finish" });
      while (turn.deadline !== null) drain(turn, turn.deadline);
    }
  }) / replies.flat().length;
console.log(`Turn, blocks: ${perDelta.toFixed(1)} ns per delta`);
if (peer) {
  const theirs = Number(execFileSync(peer, [corpus], { encoding: "utf8" }));
  console.log(
    `OpenClaw: ${theirs} ns per delta\nratio js_turn_to_openclaw ${(perDelta / theirs).toFixed(2)}`,
  );
}
for (const [length, times] of [
  [200, 1000],
  [1e6, 1],
]) {
  const text = texts.join("\n\n").slice(0, length);
  const ns = time(() => Array.from({ length: times }, () => split(text, { max: 2000 }))) / times;
  console.log(`split, ${text.length} characters: ${(ns / 1e3).toFixed(1)} µs`);
}
