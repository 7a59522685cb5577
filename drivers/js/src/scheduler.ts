/** Runs an engine on the real clock, with one timer for all of its replies. */

import { Engine, type Handle } from "./engine.js";
import type { Reply } from "./reply.js";
import type { Event } from "./types.js";

/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export class Scheduler {
  readonly engine = new Engine();
  readonly #replies = new Map<number, Reply>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** The deadline that the timer is set for. */
  #alarm = Infinity;
  #isPumpQueued = false;

  add(turn: Handle, reply: Reply): void {
    this.#replies.set(turn.number, reply);
  }

  /** The poll comes afterwards, so that a transport never runs inside the code that called this. */
  tell(turn: Handle, event: Event): void {
    const now = performance.now();
    this.engine.handle(turn, now, event);
    if (this.engine.deadline > now) {
      this.#setAlarm(now);
    } else if (!this.#isPumpQueued) {
      this.#isPumpQueued = true;
      queueMicrotask(() => this.#pump(performance.now()));
    }
  }

  #pump(now: number): void {
    this.#isPumpQueued = false;
    for (let polled = this.engine.poll(now); polled; polled = this.engine.poll(now)) {
      if (this.#replies.get(polled.turn)?.perform(polled)) this.#replies.delete(polled.turn);
      polled.free();
    }
    this.#setAlarm(performance.now());
  }

  /** With no deadline there is no timer, so an idle bot lets its process end. */
  #setAlarm(now: number): void {
    const { deadline } = this.engine;
    if (deadline === this.#alarm) return;
    clearTimeout(this.#timer);
    this.#alarm = deadline;
    if (deadline === Infinity) return;
    const ring = () => {
      this.#alarm = Infinity;
      this.#pump(performance.now());
    };
    this.#timer = setTimeout(ring, Math.min(Math.max(Math.ceil(deadline - now), 0), MAX_TIMER_MS));
  }
}
