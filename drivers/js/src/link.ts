/** A reply's way to its chat, and the one that goes through the user's own transport. */

import type { Polled } from "../wasm/chatflume.js";
import type { Attachments } from "./attachments.js";
import { describe } from "./check.js";
import type { Action, Call, Id, Outcome } from "./types.js";

/** How a call went, and why if it failed. */
export type Answer = [outcome: Outcome | undefined, reason?: string | null];

export interface Link {
  /** Carries out an action, and never rejects. `polled` is good until the first `await`. */
  perform(action: Action, polled: Polled, signal: AbortSignal): Promise<Answer>;
  close?(): void;
}

/** Where a call goes. */
export interface Target {
  chat: Id;
  thread?: Id;
  /** Fires when the reply no longer waits for this call. */
  signal: AbortSignal;
}

/** Makes one call to a platform. `typing` needs no outcome, and to throw means `unknown`. */
export type Transport = (
  action: Call,
  target: Target,
) => Outcome | undefined | Promise<Outcome | undefined>;

export function transportLink(
  transport: Transport,
  target: Omit<Target, "signal">,
  attachments: Attachments,
): Link {
  return {
    async perform(action, _, signal) {
      if (action.type === "done") return [undefined];
      if (action.type === "send_media") {
        try {
          action.url = await attachments.vet(action.url);
        } catch (error) {
          return [{ result: "rejected" }, `${action.url} was not sent: ${describe(error)}`];
        }
      }
      try {
        return [await transport(action, { ...target, signal })];
      } catch (error) {
        return [{ result: "unknown" }, describe(error)];
      }
    },
  };
}
