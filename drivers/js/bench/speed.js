// CHATFLUME_CORPUS names a JSON Lines file of {"text": …}. OPENCLAW_SPEED names a command that takes
// that file and prints the nanoseconds per delta of OpenClaw's chunker.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { render, split, Turn } from "chatflume";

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

/** Nanoseconds of CPU time: the median of five samples, after a warm-up. */
function time(work, micros = 3e5) {
  const sample = (micros) => {
    const start = process.cpuUsage();
    for (let passes = 1; ; passes++) {
      work();
      const { user, system } = process.cpuUsage(start);
      if (user + system >= micros) return ((user + system) * 1e3) / passes;
    }
  };
  sample(3 * micros);
  return Array.from({ length: 5 }, () => sample(micros)).sort((a, b) => a - b)[2];
}

function drain(turn, now) {
  for (let action = turn.poll(now); action; action = turn.poll(now)) {
    if (action.op) turn.handle(now, { type: "outcome", op: action.op, result: "ok", message: "1" });
    if (action.report?.delivered === false) throw new Error("a reply was not delivered");
  }
}

function play(deltas) {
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

const perDelta = time(() => replies.map(play)) / replies.flat().length;
console.log(`Turn, blocks: ${perDelta.toFixed(1)} ns per delta`);
if (peer) {
  const theirs = Number(execFileSync(peer, [corpus], { encoding: "utf8" }));
  console.log(
    `OpenClaw: ${theirs} ns per delta\nratio js_turn_to_openclaw ${(perDelta / theirs).toFixed(2)}`,
  );
}

// The same work on a short and a huge reply, in nanoseconds per character.
const kinds = {
  English: texts.filter((text) => /^[\s -~]*$/.test(text) && !text.includes("```")),
  Chinese: texts.filter((text) => /[的是].*[，。]/u.test(text) && !/[ぁ-ん]/u.test(text)),
  code: texts.filter((text) => text.includes("```")),
};
const table = {};
for (const length of [100, 1e6]) {
  for (const [kind, some] of Object.entries(kinds).filter(([, some]) => some.length > 0)) {
    const text = "".padEnd(length, `${some.join("\n\n")}\n\n`).toWellFormed();
    const messages = split(text, { max: 2000 });
    const perCharacter = (work) =>
      Number(
        (
          time(() => Array.from({ length: Math.ceil(1e4 / length) }, work), 1e5) /
          Math.max(length, 1e4)
        ).toFixed(1),
      );
    const row = {
      split: perCharacter(() => split(text, { max: 2000 })),
      render: perCharacter(() => messages.map((text) => render(text, { channel: "telegram" }))),
    };
    for (const width of [1, 4, 64]) {
      const deltas = text.match(new RegExp(`.{1,${width}}`, "gsu"));
      row[`deltas of ${width}`] = perCharacter(() => play(deltas));
    }
    table[`${length}, ${kind}`] = row;
  }
}
console.table(table);
