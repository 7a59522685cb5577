/** The dispatcher, as JavaScript must call it. `Turn` and `Bot` are both built on this. */

import { Dispatcher, type Polled } from "../wasm/chatflume.js";
import { resolve } from "./channel.js";
import { checkString, isObject, wrong } from "./check.js";
import type { Action, Context, Event } from "./types.js";
import { Joiner, toJson } from "./unicode.js";

export const CONTEXT_KEYS = [
  "chat",
  "reply_to",
  "group",
  "thread",
  "quote",
  "reasoning",
  "batched",
  "media_roots",
  "seed",
];

/** An open turn. */
export interface Handle {
  readonly number: number;
  readonly text: Joiner;
  readonly reasoning: Joiner;
}

export class Engine {
  /** When to poll again. Infinity means never. */
  deadline = Infinity;
  readonly #dispatcher = new Dispatcher();
  #now = 0;
  #lastTurn = 0;

  /** Begins a turn with the settings that `key` stands for. */
  start(key: string, start: Context & { render?: boolean }): Handle {
    const number = (this.#lastTurn + 1) >>> 0;
    this.#lastTurn = number;
    this.#dispatcher.start(number, resolve(key), toJson(start), entropy());
    return { number, text: new Joiner(), reasoning: new Joiner() };
  }

  delta(turn: Handle, now: number, text: string): void {
    checkString("text", text);
    const at = this.#advance(now);
    if (text.length <= 4 && turn.text.isEmpty) {
      const first = pair(text, 0);
      const second = pair(text, 2);
      if (!hasSurrogate(first) && !hasSurrogate(second)) {
        this.deadline = this.#dispatcher.short(turn.number, at, text.length, first, second);
        return;
      }
    }
    this.deadline = this.#dispatcher.delta(turn.number, at, turn.text.join(text));
  }

  handle(turn: Handle, now: number, event: Event): void {
    if (!isObject(event)) throw wrong("event", 'an object, such as {type: "tick"}', event);
    if (event.type === "text_delta") {
      this.delta(turn, now, event.text);
      return;
    }
    const at = this.#advance(now);
    this.deadline = isUsualOutcome(event)
      ? this.#dispatcher.ok(turn.number, at, event.op, event.message)
      : this.#dispatcher.event(turn.number, at, toJson(this.#whole(turn, at, event)));
  }

  /** The next action that is ready by `now`. The caller frees it. */
  poll(now: number): Polled | undefined {
    if (this.#advance(now) < this.deadline) return undefined;
    const polled = this.#dispatcher.poll(this.#now);
    this.deadline = this.#dispatcher.deadline();
    return polled;
  }

  /** The same, for a caller that needs nothing but the action. */
  pollAction(now: number): Action | undefined {
    if (this.#advance(now) < this.deadline) return undefined;
    const written = this.#dispatcher.pollWritten(this.#now);
    this.deadline = this.#dispatcher.deadline();
    return written === undefined ? undefined : actionOf(written);
  }

  /** Frees the memory now. Otherwise that waits for the garbage collector. */
  free(): void {
    this.#dispatcher.free();
  }

  /** `event` with only whole characters. A half that can no longer be joined goes in as U+FFFD. */
  #whole(turn: Handle, now: number, event: Event): Event {
    switch (event.type) {
      case "reasoning_delta":
        checkString("text", event.text);
        return { ...event, text: turn.reasoning.join(event.text) };
      case "text_snapshot":
        checkString("text", event.text);
        turn.text.take();
        return { ...event, text: turn.text.join(event.text) };
      case "text_end":
      case "message_end":
      case "finish": {
        const half = turn.text.take();
        if (half) this.#dispatcher.delta(turn.number, now, half);
        return event;
      }
      default:
        return event;
    }
  }

  /** A clock that steps back is taken to have stood still, as it is on the other side. */
  #advance(now: number): number {
    if (!(typeof now === "number" && now >= 0 && now <= Number.MAX_SAFE_INTEGER)) {
      throw new RangeError("`now` must be a number of milliseconds, and not negative");
    }
    if (now > this.#now) this.#now = now;
    return this.#now;
  }
}

/** Two UTF-16 units in one number. A read past the end would leave the engine's fast path. */
function pair(text: string, at: number): number {
  const low = at < text.length ? text.charCodeAt(at) : 0;
  return at + 1 < text.length ? low | (text.charCodeAt(at + 1) << 16) : low;
}

/** Most events that are not deltas are this one, which crosses without JSON. */
function isUsualOutcome(event: Event): event is Event & { op: number; message: string } {
  if (event.type !== "outcome" || event.result !== "ok") return false;
  return (
    typeof event.message === "string" && typeof event.op === "number" && event.op >>> 0 === event.op
  );
}

function hasSurrogate(pair: number): boolean {
  return (pair & 0xf800) === 0xd800 || pair >>> 27 === 0x1b;
}

let seeds: BigUint64Array = new BigUint64Array(0);
let seedsLeft = 0;

/** Random bits, drawn many at a time, since each draw costs as much as a short reply. */
function entropy(): bigint {
  if (seedsLeft === 0) {
    seeds = crypto.getRandomValues(new BigUint64Array(64));
    seedsLeft = seeds.length;
  }
  return seeds[--seedsLeft] ?? 0n;
}

export function actionOf(written: string): Action {
  const end = written.indexOf("\n");
  const [action, rendered] = JSON.parse(written.slice(0, end));
  if (end + 1 < written.length) action.text = written.slice(end + 1);
  if (rendered) action.rendered = rendered;
  return action;
}
