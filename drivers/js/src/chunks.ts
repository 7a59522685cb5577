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

function formatOf({ type, choices }: Chunk): string | undefined {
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

  read(chunk: Chunk): ModelEvent[] {
    if (!this.#response || this.#begins(chunk)) {
      this.end();
      this.#response = { decoder: new Decoder(formatOf(chunk) ?? ""), writer: new ChunkWriter() };
    }
    if (chunk.choices?.[0]?.finish_reason) this.#finished = chunk;
    return JSON.parse(this.#response.decoder.chunk(this.#response.writer.toJson(chunk)));
  }

  /** The `finish` event and the provider's complaint, if a response was being read. */
  end(): [finish: ModelEvent, complaint: string | null] | undefined {
    const ending = this.#response?.decoder.end();
    this.#response = this.#finished = undefined;
    return ending ? JSON.parse(ending) : undefined;
  }

  #begins({ type, id, choices }: Chunk): boolean {
    if (type === "message_start" || type === "response.created") return true;
    return Boolean(this.#finished && id && id !== this.#finished.id && choices?.length);
  }
}
