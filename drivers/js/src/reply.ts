/** One delivery: the model's events go to the turn while its calls go to the link. */

import type { Polled } from "../wasm/chatflume.js";
import type { Attachments } from "./attachments.js";
import { describe } from "./check.js";
import { actionOf } from "./engine.js";
import type { Link } from "./link.js";
import { finish } from "./parts.js";
import type { Source } from "./source.js";
import type { Action, Event, Report } from "./types.js";

/** How a delivery went. */
export interface Delivery extends Report {
  /** Why calls failed, those that a retry made good too: the last 32, without the token. */
  failures: string[];
  /** What the model's stream threw or reported, if it failed. */
  error?: unknown;
}

const MAX_FAILURES = 32;
/** How long the report waits for a typing notice to be taken down. */
const CLEAN_UP_MS = 2000;

export interface ReplyParts {
  source: Source;
  link: Link;
  attachments: Attachments;
  /** Gives the turn an event. It throws if that is not one. */
  tell(event: Event): void;
  signal?: AbortSignal;
  errorText?(error: unknown): string | undefined;
}

export class Reply {
  readonly #parts: ReplyParts;
  readonly #notes: Pick<Delivery, "failures" | "error"> = { failures: [] };
  /** A turn has one call in flight, and a typing notice may overlap it. */
  readonly #flying: { call?: AbortController; typing?: AbortController } = {};
  #resolve: (delivery: Delivery) => void = () => {};

  constructor(parts: ReplyParts) {
    this.#parts = parts;
  }

  /** Reads the model, and resolves once the turn is done. */
  async run(): Promise<Delivery> {
    const { source, attachments, tell, signal } = this.#parts;
    const done = new Promise<Delivery>((resolve) => {
      this.#resolve = resolve;
    });
    const abort = () => {
      source.cancel();
      tell({ type: "abort" });
    };
    source
      .read((event) => {
        tell(event);
        attachments.observe(event);
      })
      .catch((error) => this.#fail(error));
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    const delivery = await done;
    signal?.removeEventListener("abort", abort);
    return delivery;
  }

  /** Begins an action of this reply's turn, and says whether it was the last. */
  perform(polled: Polled): boolean {
    const action = actionOf(polled.written());
    void (action.type === "done" ? this.#end(action, polled) : this.#call(action, polled));
    return action.type === "done";
  }

  async #call(action: Action, polled: Polled): Promise<void> {
    const op = "op" in action ? action.op : undefined;
    const lane = op === undefined ? "typing" : "call";
    // The turn has given up on the one before, which must not land after this one.
    this.#flying[lane]?.abort(new Error("no answer came in time"));
    const controller = new AbortController();
    this.#flying[lane] = controller;
    const [outcome, reason] = await this.#parts.link.perform(action, polled, controller.signal);
    if (this.#flying[lane] === controller) this.#flying[lane] = undefined;
    if (op === undefined) return;
    if (reason) this.#note(`${action.type}: ${reason}`);
    if (controller.signal.aborted && outcome?.result !== "ok") return;
    try {
      this.#parts.tell({ ...outcome, type: "outcome", op } as Event);
    } catch (error) {
      this.#note(`${action.type}: the transport gave no outcome: ${describe(error)}`);
      this.#parts.tell({ type: "outcome", op, result: "unknown" });
    }
  }

  async #end(action: Action & { type: "done" }, polled: Polled): Promise<void> {
    const { source, link } = this.#parts;
    source.cancel();
    this.#flying.call?.abort(new Error("no answer came in time"));
    this.#flying.typing?.abort();
    await link.perform(action, polled, AbortSignal.timeout(CLEAN_UP_MS));
    link.close?.();
    this.#resolve({ ...action.report, ...this.#notes, failures: [...this.#notes.failures] });
  }

  /** The error's own words stay out of the chat, since they can name keys and accounts. */
  #fail(error: unknown): void {
    const { tell, signal, errorText } = this.#parts;
    // A model that shares the signal throws because of it.
    if (signal?.aborted) return;
    this.#notes.error = error;
    const ending = finish("error");
    try {
      tell({ ...ending, error: errorText?.(error) ?? ending.error });
    } catch (mistake) {
      this.#note(`error_text: ${describe(mistake)}`);
      tell(ending);
    }
  }

  #note(failure: string): void {
    if (this.#notes.failures.push(failure) > MAX_FAILURES) this.#notes.failures.shift();
  }
}
