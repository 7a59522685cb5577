/** The chunks of OpenAI's and Anthropic's SDKs, as events. Only their format is told here. */

import { Decoder } from "../wasm/chatflume.js";
import type { ModelEvent } from "./types.js";
import { ChunkWriter } from "./unicode.js";

/** The fields that tell a chunk's format, and where a response begins. */
export interface Chunk {
  type?: unknown;
  id?: unknown;
  choices?: { finish_reason?: unknown }[];
}

export const FORMATS = ["openai_chat", "openai_responses", "anthropic"] as const;

/** The API that a response comes from. */
export type Format = (typeof FORMATS)[number];

function formatOf({ type, choices }: Chunk): Format | undefined {
  if (Array.isArray(choices)) return "openai_chat";
  if (typeof type !== "string") return undefined;
  if (type.startsWith("response.")) return "openai_responses";
  return /^(message|content_block)_(start|delta|stop)$/.test(type) ? "anthropic" : undefined;
}

/** Reads any number of responses in a row, as a loop around tool calls yields them. */
export class ChunkReader {
  #response: { decoder: Decoder; writer: ChunkWriter } | undefined;
  /** The chunk that finished a chat completion. Those have no chunk that says that one begins. */
  #finished: Chunk | undefined;

  /** Whether `chunk` is a provider's. Inside a response, so is one that has no type. */
  takes(chunk: Chunk): boolean {
    return formatOf(chunk) !== undefined || (this.#response !== undefined && chunk.type == null);
  }

  /** @throws If it begins a response, and the one before has failed. */
  read(chunk: Chunk): ModelEvent[] {
    const events: ModelEvent[] = [];
    if (this.#begins(chunk) && this.end()) events.push({ type: "message_end" });
    const { decoder, writer } = this.#open(formatOf(chunk) ?? "openai_chat");
    if (chunk.choices?.[0]?.finish_reason) this.#finished = chunk;
    return events.concat(JSON.parse(decoder.chunk(writer.toJson(chunk))));
  }

  /** Reads more of one response's body. A server may keep that open after its last event. */
  *readBytes(bytes: Uint8Array, format: Format): Iterable<ModelEvent> {
    const { decoder } = this.#open(format);
    yield* JSON.parse(decoder.bytes(bytes));
    const finish = decoder.isOver() && this.end();
    if (finish) yield finish;
  }

  /**
   * The `finish` event, if a response was being read.
   *
   * @throws The provider's complaint, if it had one.
   */
  end(): ModelEvent | undefined {
    const ending = this.#response?.decoder.end();
    this.#response = this.#finished = undefined;
    const [finish, complaint] = ending ? JSON.parse(ending) : [];
    if (complaint != null) throw new Error(complaint);
    return finish;
  }

  free(): void {
    this.#response?.decoder.free();
    this.#response = undefined;
  }

  #open(format: Format): { decoder: Decoder; writer: ChunkWriter } {
    this.#response ??= { decoder: new Decoder(format), writer: new ChunkWriter() };
    return this.#response;
  }

  #begins({ type, id, choices }: Chunk): boolean {
    if (type === "message_start" || type === "response.created") return true;
    return Boolean(this.#finished && id && id !== this.#finished.id && choices?.length);
  }
}
