import { Wire } from "../wasm/chatflume.js";
import { Attachments } from "./attachments.js";
import { CHANNEL_KEYS, channelKey, resolve } from "./channel.js";
import { checkOptional, checkOptions, checkString, wrong } from "./check.js";
import type { Format } from "./chunks.js";
import { CONTEXT_KEYS } from "./engine.js";
import { type Fetch, httpLink } from "./http.js";
import { type Link, type Transport, transportLink } from "./link.js";
import { type Delivery, Reply } from "./reply.js";
import { Scheduler } from "./scheduler.js";
import { Source, type Stream } from "./source.js";
import type { ChannelOptions, Context, Id } from "./types.js";
import { toJson } from "./unicode.js";

/** A bot's channel and its way there: either a `token` or a `transport`. */
export interface BotOptions extends ChannelOptions {
  /** For Telegram, Discord, Slack, Mattermost, Matrix or Teams. It has no `Bot` or `Bearer` before it. */
  token?: string;
  /** The server. Mattermost and Matrix need their root URL, and Teams the `serviceUrl`. */
  base_url?: string;
  /** The bot's own id. Teams is told it, and on Matrix it saves a request. */
  bot?: string;
  /** Takes the place of the global `fetch`. */
  fetch?: Fetch;
  /** Makes the calls, on any channel. */
  transport?: Transport;
  /** The transport's actions carry `rendered`, and that form keeps the limit too. */
  render?: boolean;
}

/** Where one reply goes, and what it answers. */
export interface DeliverOptions extends Omit<Context, "thread" | "thread_id"> {
  /** The id of the chat, channel, room or conversation. */
  chat: Id;
  /** The id of the topic or thread, or of the message at its root. */
  thread?: Id;
  /** The id of the user who is answered. A Slack stream needs it outside a direct message. */
  user?: string;
  /** The id of that user's workspace, which such a stream needs too. */
  team?: string;
  /** The API whose raw response the stream is, if it yields bytes. */
  format?: Format;
  /** Ends the reply early. The text in the chat stays, and the report still comes. */
  signal?: AbortSignal;
  /** What the chat is told when the stream fails. By default, a sentence that says only that. */
  error_text?: (error: unknown) => string | undefined;
}

const BOT_KEYS = [...CHANNEL_KEYS, "token", "base_url", "bot", "fetch", "transport", "render"];
const DELIVER_KEYS = [...CONTEXT_KEYS, "user", "team", "format", "signal", "error_text"];

/**
 * Delivers replies as one bot. They share its rate budgets, and those to one chat keep their order,
 * so keep one `Bot` for each account. Nothing needs to be freed or closed.
 */
export class Bot {
  readonly #options: BotOptions;
  readonly #key: string;
  readonly #scheduler = new Scheduler();

  /** @throws If an option cannot work. The message names it, and never holds the token. */
  constructor(options: BotOptions) {
    checkOptions(options, BOT_KEYS);
    checkString("channel", options.channel);
    for (const name of ["token", "base_url"] as const) checkOptional(name, options[name], "string");
    for (const name of ["fetch", "transport"] as const)
      checkOptional(name, options[name], "function");
    if ((options.token == null) === (options.transport == null)) {
      throw new TypeError("give either a `token` or a `transport`");
    }
    this.#options = { ...options };
    this.#key = channelKey(options);
    resolve(this.#key);
    // The wire checks the token and the server.
    this.#link({ chat: "1" }, new Attachments([])).close?.();
  }

  /**
   * Delivers a model's output as it arrives, and resolves to the report when the chat has it.
   *
   * It rejects only for a bad argument, before anything is read or sent. What goes wrong with the
   * platform or the stream is in the report.
   */
  async deliver(stream: Stream, options: DeliverOptions): Promise<Delivery> {
    checkOptions(options, DELIVER_KEYS);
    const { signal, error_text: errorText, format, user, team, thread, ...context } = options;
    checkId("chat", context.chat);
    if (thread != null) checkId("thread", thread);
    checkOptional("error_text", errorText, "function");
    if (signal != null && typeof signal.addEventListener !== "function") {
      throw wrong("signal", "an AbortSignal", signal);
    }
    const roots = context.media_roots ?? [];
    if (!Array.isArray(roots) || roots.some((root) => typeof root !== "string")) {
      throw wrong("media_roots", "an array of strings", roots);
    }
    const source = new Source(stream, format);
    const attachments = new Attachments(roots);
    const link = this.#link(options, attachments);

    const { transport, render } = this.#options;
    const start = { ...context, thread_id: thread, render: !transport || render };
    const turn = this.#scheduler.engine.start(this.#key, start);
    const reply = new Reply({
      source,
      link,
      attachments,
      tell: (event) => this.#scheduler.tell(turn, event),
      signal,
      errorText,
    });
    this.#scheduler.add(turn, reply);
    return reply.run();
  }

  #link({ chat, thread, user, team }: DeliverOptions, attachments: Attachments): Link {
    const { transport, token = "", base_url, bot } = this.#options;
    if (transport) return transportLink(transport, { chat, thread }, attachments);
    const address = toJson({ chat, thread: thread?.toString(), user, team, bot });
    const wire = new Wire(resolve(this.#key), token, base_url, address);
    return httpLink(wire, this.#options.fetch ?? fetch, attachments);
  }
}

/** A larger number has already lost digits, and would name another chat. */
function checkId(name: string, id: unknown): void {
  if (typeof id !== "string" && !Number.isSafeInteger(id)) {
    throw wrong(name, "a string, or a whole number below 2^53", id);
  }
}
