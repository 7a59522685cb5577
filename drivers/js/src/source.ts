/** A model's stream of any kind, as events. */

import { isObject, wrong } from "./check.js";
import { ChunkReader, FORMATS, type Format } from "./chunks.js";
import { finish, type Part, PartReader } from "./parts.js";
import type { ModelEvent } from "./types.js";

/** Text, an event, a part of the AI SDK, or a chunk of OpenAI's or Anthropic's SDK. Bytes need a `format`. */
export type Item =
  string | Uint8Array | ModelEvent | { type: string } | { choices: readonly unknown[] };

/** A model's output. A string is a whole answer. */
export type Stream = AsyncIterable<Item> | Iterable<Item> | ReadableStream<Item> | string;

interface Reader {
  next(): IteratorResult<unknown> | Promise<{ done?: boolean; value?: unknown }>;
  return?(): unknown;
}

/** The events whose names have no `_`. No part of the AI SDK has one. */
const PLAIN_EVENTS = ["tool", "media", "notice", "abort", "finish"];

/** Checks `stream` at once, and gives the function that begins to read it. */
function opener(stream: Stream): () => Reader {
  if (typeof stream === "string") return () => [stream].values();
  if (typeof stream === "object" && stream !== null) {
    // Not every browser can iterate over one, and only its reader can cancel a read that is waiting.
    if ("getReader" in stream) {
      if (stream.locked) throw new TypeError("`stream` is locked: something else is reading it");
      return () => {
        const reader = stream.getReader();
        return { next: () => reader.read(), return: () => reader.cancel() };
      };
    }
    if (Symbol.asyncIterator in stream) return () => stream[Symbol.asyncIterator]();
    if (Symbol.iterator in stream) return () => stream[Symbol.iterator]();
  }
  const hint = stream && "then" in Object(stream) ? "; await it first" : "";
  throw wrong("stream", `an async iterable, a ReadableStream or a string${hint}`, stream);
}

export class Source {
  readonly #open: () => Reader;
  readonly #format: Format | undefined;
  readonly #chunks = new ChunkReader();
  readonly #parts = new PartReader();
  #reader: Reader | undefined;
  /** It is `ending` once the stream has yielded its own last event. */
  #state: "reading" | "ending" | "closed" = "reading";

  constructor(stream: Stream, format?: Format) {
    if (format != null && !FORMATS.includes(format))
      throw wrong("format", `one of ${FORMATS.join(", ")}`, format);
    this.#format = format;
    this.#open = opener(stream);
  }

  /**
   * Gives `take` each event as it comes. The last is `finish` or `abort`.
   *
   * @throws Instead of that last event, if the stream throws or reports an error.
   */
  async read(take: (event: ModelEvent) => void): Promise<void> {
    try {
      this.#reader = this.#open();
      while (this.#state === "reading") {
        const { done, value } = await this.#reader.next();
        if (this.#state !== "reading") return;
        if (done) this.#reader = undefined;
        for (const event of done ? [this.#ending()] : this.#events(value)) {
          if (event.type === "finish" || event.type === "abort") this.#state = "ending";
          take(event);
        }
        if (!this.#reader) return;
      }
      // An SDK runs its callbacks when its stream is read to the end, which is one step on.
      if (!this.#format) await (async () => this.#reader?.next())().catch(() => {});
    } finally {
      this.#chunks.free();
      this.#state = "reading";
      this.cancel();
    }
  }

  /** Tells the stream that no more is wanted, unless it is ending by itself. */
  cancel(): void {
    if (this.#state !== "reading") return;
    this.#state = "closed";
    const reader = this.#reader;
    this.#reader = undefined;
    // A generator answers only when it next yields, and its failure to stop changes nothing here.
    (async () => reader?.return?.())().catch(() => {});
  }

  #events(item: unknown): Iterable<ModelEvent> {
    if (this.#format) {
      if (!(item instanceof Uint8Array))
        throw wrong("item", "bytes, since there is a `format`", item);
      return this.#chunks.readBytes(item, this.#format);
    }
    if (typeof item === "string") return [{ type: "text_delta", text: item }];
    if (ArrayBuffer.isView(item)) {
      throw new TypeError("the stream yields bytes; name the model's API as `format`");
    }
    if (!isObject(item)) throw wrong("item", "text, an event, a part or a chunk", item);
    const { type } = item;
    if (type === "error") throw item.error ?? new Error(String(item.errorText ?? item.message));
    if (this.#chunks.takes(item)) return this.#chunks.read(item);
    if (typeof type !== "string") throw wrong("item.type", "a string", type);
    if (type.startsWith("data-")) return [];
    const isEvent = type.includes("_") || (PLAIN_EVENTS.includes(type) && !this.#parts.takes(item));
    const event = isEvent ? (item as ModelEvent) : this.#parts.read(item as unknown as Part);
    return event ? [event] : [];
  }

  #ending(): ModelEvent {
    const cutShort = this.#format || this.#parts.hasStarted ? finish("unknown") : undefined;
    return this.#chunks.end() ?? cutShort ?? { type: "finish" };
  }
}
