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

  /** Begins a turn with the settings that `key` stands for. */
  start(key: string, start: Context & { channel: string; render?: boolean }): Handle {
    const [seed = 0n] = crypto.getRandomValues(new BigUint64Array(1));
    const number = this.#dispatcher.start(resolve(key), toJson(start), seed);
    return { number, text: new Joiner(), reasoning: new Joiner() };
  }

  delta(turn: Handle, now: number, text: string): void {
    checkString("text", text);
    this.#append(turn, this.#advance(now), turn.text.join(text));
  }

  handle(turn: Handle, now: number, event: Event): void {
    if (!isObject(event)) throw wrong("event", 'an object, such as {type: "tick"}', event);
    if (event.type === "text_delta") {
      this.delta(turn, now, event.text);
      return;
    }
    const at = this.#advance(now);
    const json = toJson(this.#whole(turn, at, event));
    this.deadline = this.#dispatcher.event(turn.number, at, json);
  }

  /** The next action that is ready by `now`. The caller frees it. */
  poll(now: number): Polled | undefined {
    if (this.#advance(now) < this.deadline) return undefined;
    const polled = this.#dispatcher.poll(this.#now);
    this.deadline = this.#dispatcher.deadline();
    return polled;
  }

  /** Frees the memory now. Otherwise that waits for the garbage collector. */
  free(): void {
    this.#dispatcher.free();
  }

  #append(turn: Handle, now: number, text: string): void {
    this.deadline =
      text.length <= 4
        ? this.#dispatcher.short(turn.number, now, text.length, pair(text, 0), pair(text, 2))
        : this.#dispatcher.delta(turn.number, now, text);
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
        if (half) this.#append(turn, now, half);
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

export function actionOf(polled: Polled): Action {
  const [action, rendered] = JSON.parse(polled.json());
  if (rendered) action.rendered = rendered;
  return action;
}
