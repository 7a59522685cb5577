/** JavaScript's strings can hold half of a character, and Rust's cannot. */

/** `JSON.stringify` writes a surrogate as an escape only if it has no partner. */
const LONE_SURROGATE = /\\ud[89a-f]/;

/** Holds back the first half of a surrogate pair until the next piece of a text brings the second. */
export class Joiner {
  #held = "";

  get isEmpty(): boolean {
    return this.#held === "";
  }

  /** What was held and `piece`, less any half that must wait. */
  join(piece: string): string {
    const text = this.#held === "" ? piece : this.take() + piece;
    if (text === "" || (text.charCodeAt(text.length - 1) & 0xfc00) !== 0xd800) return text;
    this.#held = text.slice(-1);
    return text.slice(0, -1);
  }

  /** Gives up what is held. */
  take(): string {
    const held = this.#held;
    this.#held = "";
    return held;
  }
}

/** JSON that Rust can read: a surrogate without its partner becomes U+FFFD. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  return LONE_SURROGATE.test(json) ? mended(value, (_, text) => text) : json;
}

/** Writes the chunks of one response as JSON, and joins pairs that are cut between fields of one name. */
export class ChunkWriter {
  #joiners: Map<string, Joiner> | undefined;

  toJson(chunk: object): string {
    const json = JSON.stringify(chunk);
    if (!this.#joiners && !LONE_SURROGATE.test(json)) return json;
    this.#joiners ??= new Map();
    const joiners = this.#joiners;
    return mended(chunk, (key, text) => {
      const joiner = joiners.get(key) ?? new Joiner();
      joiners.set(key, joiner);
      return joiner.join(text);
    });
  }
}

function mended(value: unknown, change: (key: string, text: string) => string): string {
  return JSON.stringify(value, (key, field) =>
    typeof field === "string" ? change(key, field).toWellFormed() : field,
  );
}
