import { CHANNEL_KEYS, channelKey } from "./channel.js";
import { checkOptions } from "./check.js";
import { CONTEXT_KEYS, Engine, type Handle } from "./engine.js";
import type { Action, ChannelOptions, Context, Event } from "./types.js";

/** The fields of the line protocol's `start`. */
export interface TurnOptions extends ChannelOptions, Context {
  /** Actions carry `rendered`, and that form keeps the limit too. */
  render?: boolean;
}

const KEYS = [...CHANNEL_KEYS, ...CONTEXT_KEYS, "thread_id", "render"];

/**
 * Delivers one reply without doing any I/O: the model's events go in, and the calls come out.
 *
 * After each event, and at the {@link deadline}, {@link poll} until nothing comes. Answer each action
 * that has an `op` with an `outcome` event. End the run with `finish` or `abort`, and go on until
 * `done`, which always comes. `now` is in milliseconds from any origin. Nothing needs to be freed.
 */
export class Turn {
  /** Gone once the turn is done. */
  #engine: Engine | undefined;
  readonly #handle: Handle;

  /** @throws If an option cannot work. The message names it. */
  constructor(options: TurnOptions) {
    checkOptions(options, KEYS);
    const start = { ...options, settings: undefined, config: undefined };
    this.#engine = new Engine();
    this.#handle = this.#engine.start(channelKey(options), start);
  }

  /** Takes more of the answer. It is short for a `text_delta` event. */
  push(now: number, text: string): void {
    this.#engine?.delta(this.#handle, now, text);
  }

  /**
   * Takes an event. Those that come after `done` are ignored.
   *
   * @throws If it is not an event. The turn goes on without it.
   */
  handle(now: number, event: Event): void {
    this.#engine?.handle(this.#handle, now, event);
  }

  /** The next action that is ready by `now`. */
  poll(now: number): Action | undefined {
    const action = this.#engine?.pollAction(now);
    if (action?.type === "done") {
      this.#engine?.free();
      this.#engine = undefined;
    }
    return action;
  }

  /** When to poll again if no event comes first. It is already due while an action is ready. */
  get deadline(): number | null {
    const deadline = this.#engine?.deadline ?? Infinity;
    return deadline === Infinity ? null : deadline;
  }
}
