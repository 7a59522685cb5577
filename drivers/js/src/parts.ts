/** The parts of the AI SDK's `fullStream` and of its UI message stream, as events. */

import { finishFor } from "../wasm/chatflume.js";
import { checkString } from "./check.js";
import type { ModelEvent } from "./types.js";

/** The fields that are read, of all the kinds of part. */
export interface Part {
  type: string;
  id?: string;
  text?: string;
  delta?: string;

  toolCallId?: string;
  toolName?: string;
  preliminary?: boolean;
  finishReason?: string;
  url?: string;
  mediaType?: string;
  file?: { base64: string; mediaType: string };
}

/** After these, a message is left open, so that the turn drops a half-written directive. */
const CUT_SHORT = ["length", "content-filter", "error"];

/** The event that ends a turn for one of the AI SDK's finish reasons. */
export function finish(reason: string): ModelEvent & { type: "finish" } {
  return JSON.parse(finishFor(reason));
}

export class PartReader {
  /** The name of each call so far. The UI stream leaves it out of a result. */
  readonly #tools = new Map<string, string>();
  #files = 0;
  /** The stream has said that it starts, so it will say that it has finished. */
  hasStarted = false;

  /** Whether `item`, whose type an event could have too, is a part. */
  takes(item: Record<string, unknown>): boolean {
    return item.type === "finish" && ("finishReason" in item || "messageMetadata" in item);
  }

  /** Parts that say nothing to a chat give no event. A tool's arguments are never passed on. */
  read(part: Part): ModelEvent | undefined {
    const text = part.text ?? part.delta ?? "";
    const id = part.toolCallId ?? part.id ?? "";
    switch (part.type) {
      case "start":
        this.hasStarted = true;
        return undefined;
      case "text-delta":
        checkString("text", part.text ?? part.delta);
        return { type: "text_delta", text };
      case "text-end":
        return { type: "text_end" };
      case "reasoning-delta":
        return { type: "reasoning_delta", text };
      case "reasoning-end":
        return { type: "reasoning_delta", text: "\n\n" };
      case "tool-input-start":
      case "tool-input-available":
      case "tool-call":
        return this.#tools.has(id) ? undefined : this.#tool(id, part, "started");
      case "tool-result":
      case "tool-output-available":
        return part.preliminary ? undefined : this.#tool(id, part, "done");
      case "tool-error":
      case "tool-input-error":
      case "tool-output-error":
      case "tool-output-denied":
        return this.#tool(id, part, "failed");
      case "file":
        return this.#file(part);
      case "finish-step":
        this.#tools.clear();
        return CUT_SHORT.includes(part.finishReason ?? "") ? undefined : { type: "message_end" };
      case "finish":
        return finish(String(part.finishReason));
      default:
        // Its text would be lost without a word.
        if (!this.hasStarted && part.text)
          throw new TypeError(`there is no event \`${part.type}\``);
        return undefined;
    }
  }

  #tool(id: string, part: Part, state: "started" | "done" | "failed"): ModelEvent {
    const name = part.toolName ?? this.#tools.get(id) ?? "tool";
    this.#tools.set(id, name);
    return { type: "tool", id, name, state };
  }

  /** A `media` event is trusted, so a part may never name a local path. */
  #file({ file, url = "", mediaType = "" }: Part): ModelEvent | undefined {
    const data = file ? `data:${file.mediaType};base64,${file.base64}` : url;
    if (!data.startsWith("data:")) {
      return url.startsWith("https://") ? { type: "media", url } : undefined;
    }
    // Platforms go by a file's name, which is read from the end of its URL.
    const type = file?.mediaType ?? mediaType;
    const extension = type === "audio/mpeg" ? "mp3" : (/\/(\w+)/.exec(type)?.[1] ?? "bin");
    return { type: "media", url: `${data}#/file-${++this.#files}.${extension}` };
  }
}
